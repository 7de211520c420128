package change

import (
	"context"
	"crypto/tls"
	"errors"
	"net/http"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
)

// firstPause is short because the garbage collector and the StatefulSet controller mostly answer within milliseconds.
const firstPause = 5 * time.Millisecond

var errTimedOut = errors.New("timed out")

// poll calls done, ever less often, until it is true or fails. It returns errTimedOut once limit has passed.
func (c *Changer) poll(ctx context.Context, limit time.Duration, done func() (bool, error)) error {
	deadline := time.Now().Add(limit)
	for pause := firstPause; ; pause = min(pause+pause/4, c.timings.Poll) {
		if ok, err := done(); ok || err != nil {
			return err
		}
		if time.Now().After(deadline) {
			return errTimedOut
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(pause):
		}
	}
}

// retry repeats a request that got no verdict. It may have taken effect all the same, so each must be safe to repeat.
func (c *Changer) retry(ctx context.Context, request func() error) (err error) {
	// The time runs from the first failure, since a request that hangs would use it all up.
	if err = request(); !transient(err) {
		return err
	}
	_ = c.poll(ctx, c.timings.Retry, func() (bool, error) { // the request's own error says more
		err = request()
		return !transient(err), nil
	})
	if err != nil && ctx.Err() != nil {
		return ctx.Err()
	}
	return err
}

// impatient is for while nothing is at stake, when a wrong address should not keep the user waiting.
func (c *Changer) impatient() *Changer {
	hasty := *c
	hasty.timings.Retry /= 5
	return &hasty
}

func fetch[T any](ctx context.Context, c *Changer, request func() (T, error)) (value T, err error) {
	err = c.retry(ctx, func() (err error) {
		value, err = request()
		return err
	})
	return value, err
}

// transient reports whether err leaves open what the server thinks of the request.
func transient(err error) bool {
	if status, ok := errors.AsType[*apierrors.StatusError](err); ok {
		code := status.Status().Code
		return code >= http.StatusInternalServerError || code == http.StatusTooManyRequests || code == http.StatusRequestTimeout
	}
	if _, untrusted := errors.AsType[*tls.CertificateVerificationError](err); untrusted {
		return false
	}
	return err != nil && !errors.Is(err, errTakenOver)
}

// rejected reports whether the server understood the request, and said no.
func rejected(err error) bool {
	_, answered := errors.AsType[*apierrors.StatusError](err)
	return answered && !transient(err) && !apierrors.IsUnauthorized(err)
}
