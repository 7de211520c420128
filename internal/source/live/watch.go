package live

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptrace"
	"strconv"
	"sync/atomic"
	"time"

	utilnet "k8s.io/apimachinery/pkg/util/net"
)

// maxAnswerBytes is above a page of the largest objects that an API server takes.
const maxAnswerBytes = 1 << 30

var (
	errSilent   = errors.New("the request timed out; if the server is only slow, give a longer --request-timeout")
	errDropped  = errors.New("the connection was dropped")
	errTooLarge = fmt.Errorf("one answer is larger than %d GiB", maxAnswerBytes>>30)
)

// unreachable is a failure to connect. It does not unwrap, so that client-go finds nothing in it to try again.
type unreachable struct{ error }

// watched is a transport that ends a request on which nothing comes. It also hides from client-go all that would
// make it try again by itself, which it does ten times, and for as long as a server asks.
type watched struct {
	next    http.RoundTripper
	silence time.Duration
}

// retryAfterKey finds an *atomic.Int64 in a request's context, which takes the wait that a server asks for.
type retryAfterKey struct{}

func (t watched) RoundTrip(request *http.Request) (*http.Response, error) {
	ctx, cancel := context.WithCancelCause(request.Context())
	body := &watchedBody{ctx: ctx, cancel: cancel, silence: t.silence, timer: time.AfterFunc(t.silence, func() { cancel(errSilent) })}
	body.timer.Stop() // connecting has timeouts of its own
	trace := &httptrace.ClientTrace{GotConn: func(httptrace.GotConnInfo) { body.timer.Reset(t.silence) }}
	response, err := t.next.RoundTrip(request.WithContext(httptrace.WithClientTrace(ctx, trace)))
	if err != nil {
		defer body.release()
		return nil, body.explain(err, unreachable{err})
	}
	if asked, ok := ctx.Value(retryAfterKey{}).(*atomic.Int64); ok && response.StatusCode >= http.StatusBadRequest {
		asked.Store(int64(retryAfter(response.Header.Get("Retry-After"))))
	}
	response.Header.Del("Retry-After")
	body.ReadCloser, response.Body = response.Body, body
	return response, nil
}

func retryAfter(header string) time.Duration {
	if date, err := http.ParseTime(header); err == nil {
		return time.Until(date)
	}
	seconds, _ := strconv.ParseInt(header, 10, 32) // 0 if there is none, and the largest if it is larger
	return time.Duration(seconds) * time.Second
}

type watchedBody struct {
	io.ReadCloser
	ctx     context.Context
	cancel  context.CancelCauseFunc
	silence time.Duration
	timer   *time.Timer
	bytes   int
}

func (b *watchedBody) Read(p []byte) (int, error) {
	b.timer.Reset(b.silence)
	n, err := b.ReadCloser.Read(p)
	if b.bytes += n; b.bytes > maxAnswerBytes {
		return 0, errTooLarge
	}
	if err != nil && !errors.Is(err, io.EOF) {
		err = b.explain(err, errDropped)
	}
	return n, err
}

func (b *watchedBody) Close() error {
	defer b.release()
	return b.ReadCloser.Close()
}

func (b *watchedBody) release() {
	b.timer.Stop()
	b.cancel(nil)
}

func (b *watchedBody) explain(err, otherwise error) error {
	failure, isNet := errors.AsType[*net.OpError](err)
	switch {
	case b.ctx.Err() != nil:
		return context.Cause(b.ctx)
	case isNet && failure.Op == "dial":
		return otherwise
	case utilnet.IsTimeout(err):
		return errSilent
	case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF), utilnet.IsProbableEOF(err), utilnet.IsConnectionReset(err), utilnet.IsHTTP2ConnectionLost(err):
		return errDropped
	}
	return otherwise
}
