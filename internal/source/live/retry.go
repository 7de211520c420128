package live

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"sync/atomic"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	utilnet "k8s.io/apimachinery/pkg/util/net"
)

// docs/inputs.md states these.
const (
	// patience is how long after its first failure a request is still tried again. An API server restarts in less.
	patience = 30 * time.Second
	// The second try comes at once. After it the pauses double, unless the server names one.
	shortestPause, longestPause = 250 * time.Millisecond, 2 * time.Second
	longestRetryAfter           = time.Minute
	// mostTimeouts lets a short --request-timeout end a read soon.
	mostTimeouts = 3

	// Time that is spent on requests which never succeed is summed, or a sick server would cost it for every kind.
	// Past wasteOfRetries a request has one try, and past wasteOfRead none.
	wasteOfRetries = parallelLists * patience
	wasteOfRead    = 3 * wasteOfRetries
)

var errGivenUp = errors.New("not tried, as too many requests before it got no answer")

// garbled is an answer that calls itself a success and is not what was asked for: it is cut, or a proxy's page. It
// names what it should be, as a decoder's own message can quote the body.
type garbled string

func (g garbled) Error() string { return "the answer is not " + string(g) }

// persist calls try until it succeeds, or has failed for as long as patienceFor allows.
func (r *reader) persist(ctx context.Context, patienceFor func(error) time.Duration, try func(context.Context) error) error {
	if time.Duration(r.wasted.Load()) >= wasteOfRead {
		return errGivenUp
	}
	var asked atomic.Int64
	ctx = context.WithValue(ctx, retryAfterKey{}, &asked)
	var firstFailure time.Time
	timeouts := 0
	for start, backOff := time.Now(), time.Duration(0); ; backOff = min(max(2*backOff, shortestPause), longestPause) {
		err := try(ctx)
		if err == nil {
			return nil
		}
		if firstFailure.IsZero() {
			firstFailure = time.Now()
		}
		if timedOut(err) {
			timeouts++
		}
		pause := time.Duration(asked.Swap(0))
		if pause <= 0 {
			pause = backOff
		}
		lasts := pause > longestRetryAfter || timeouts == mostTimeouts || time.Since(firstFailure) >= patienceFor(err)
		if lasts || time.Duration(r.wasted.Load()) >= wasteOfRetries {
			if patienceFor(err) > 0 {
				r.wasted.Add(int64(time.Since(start)))
			}
			return err
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(pause):
		}
	}
}

// patienceWith returns 0 for a fault that will not pass.
func patienceWith(err error) time.Duration {
	_, isGarbled := errors.AsType[garbled](err)
	_, isUnreachable := errors.AsType[unreachable](err)
	switch code := statusOf(err); {
	case isGarbled, isUnreachable, isBusy(code), timedOut(err), errors.Is(err, errDropped):
		return patience
	case code == http.StatusUnauthorized:
		return shortestPause // a credential plugin is asked for a new token on the next request
	}
	return 0
}

// statusOf returns 0 if the server did not answer with an error.
func statusOf(err error) int {
	if status, ok := errors.AsType[*apierrors.StatusError](err); ok {
		return int(status.ErrStatus.Code)
	}
	return 0
}

func isBusy(code int) bool {
	return code == http.StatusTooManyRequests || code == http.StatusRequestTimeout || code >= http.StatusInternalServerError
}

func describe(err error) string {
	switch {
	case apierrors.IsForbidden(err):
		return Forbidden
	case apierrors.IsNotFound(err):
		return "not served by this cluster"
	}
	return "list failed: " + causeOf(err).Error()
}

// causeOf leaves out the request's URL, whose continue token would make each run's report differ.
func causeOf(err error) error {
	if code := statusOf(err); code != 0 {
		// What answers in place of an API server can say anything, and may repeat the request's credentials.
		if apierrors.IsUnexpectedServerError(err) {
			return fmt.Errorf("HTTP status %d (%s)", code, http.StatusText(code))
		}
		return fmt.Errorf("HTTP status %d (%s): %w", code, http.StatusText(code), err)
	}
	if failure, ok := errors.AsType[unreachable](err); ok {
		return failure
	}
	if timedOut(err) {
		return errSilent
	}
	for _, known := range []error{errDropped, errTooLarge} {
		if errors.Is(err, known) {
			return known
		}
	}
	return err
}

func timedOut(err error) bool { return errors.Is(err, errSilent) || utilnet.IsTimeout(err) }

// Forbidden is the cause of a problem with a list that the user has no right to.
const Forbidden = "forbidden to list"
