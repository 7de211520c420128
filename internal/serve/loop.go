package serve

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"strings"
	"sync/atomic"
	"time"

	"github.com/squall-k8s/squall/internal/object"
	"github.com/squall-k8s/squall/internal/report"
)

const (
	// firstRetry is the wait after a check that was not complete. It doubles up to the interval, so that a restart of
	// the API server does not cost a whole one.
	firstRetry = 10 * time.Second
	// mostAbandoned bounds the checks that were given up on and run on all the same, each with its memory.
	mostAbandoned = 2
)

var (
	errPanicked = errors.New("squall has a bug; its log has the details to report")
	errWedged   = errors.New("earlier checks passed --timeout and still have not ended, so no other is started\nrestart squall")
)

// checker runs the checks.
type checker struct {
	*Options
	*state
	abandoned atomic.Int32
}

// wedged reports whether only a restart is likely to help.
func (c *checker) wedged() bool { return c.abandoned.Load() >= mostAbandoned }

// loop checks until ctx ends, or a check fails with Fatal. An interval runs from start to start.
func (c *checker) loop(ctx context.Context) error {
	retry, healthy := min(firstRetry, c.Interval), false
	for {
		started := time.Now()
		result := c.attempt(ctx)
		if result.err != nil && errors.Is(result.err, c.Fatal) {
			return result.err
		} else if ctx.Err() != nil {
			return nil //nolint:nilerr // being told to stop is no failure
		}
		attempt := result.attempt(started)
		c.record(attempt, result.served)
		wait := c.Interval - attempt.Duration
		if attempt.Ending == report.EndedOK {
			if retry = min(firstRetry, c.Interval); !healthy {
				c.Log(fmt.Sprintf("the check is complete, and took %v", attempt.Duration.Round(time.Millisecond)))
			}
		} else {
			wait, retry = min(wait, retry), min(2*retry, c.Interval)
			c.Log("stale: " + c.watch(time.Now(), false).Sentence() + "\n" + strings.Join(attempt.Causes(), "\n"))
		}
		healthy = attempt.Ending == report.EndedOK
		next := time.After(wait)
		// An idle process collects seldom, and would hold the whole model's memory until the next check.
		debug.FreeOSMemory()
		select {
		case <-ctx.Done():
			return nil
		case <-next:
		}
	}
}

type outcome struct {
	served *report.Served
	unread []object.Problem
	err    error
}

func (o outcome) attempt(started time.Time) report.Attempt {
	a := report.Attempt{Ending: report.EndedOK, EndedAt: time.Now(), Duration: time.Since(started)}
	if o.err != nil {
		a.Ending, a.Failure = report.EndedFailed, o.err.Error()
	} else if len(o.unread) > 0 {
		a.Ending, a.Unread = report.EndedPartial, o.unread
	}
	return a
}

// attempt returns by the time limit, whether or not the check heeds it: a credential plugin or a dead mount does not.
func (c *checker) attempt(ctx context.Context) outcome {
	if c.wedged() {
		return outcome{err: errWedged}
	}
	ctx, cancel := context.WithTimeout(ctx, c.Timeout)
	defer cancel()
	done := make(chan outcome, 1)
	go func() { done <- c.checkOnce(ctx) }()
	select {
	case result := <-done:
		if ctx.Err() == nil {
			return result
		}
	case <-ctx.Done():
		c.abandoned.Add(1)
		go func() {
			<-done
			c.abandoned.Add(-1)
		}()
	}
	return outcome{err: fmt.Errorf("it took longer than --timeout %v", c.Timeout)}
}

func (c *checker) checkOnce(ctx context.Context) (result outcome) {
	defer func() {
		if value := recover(); value != nil {
			// The value may quote anything, so it stays off the page.
			c.Log(fmt.Sprintf("panic: %v\n%s", value, debug.Stack()))
			result = outcome{err: errPanicked}
		}
	}()
	reports, err := c.Check(ctx)
	if err != nil {
		return outcome{err: err}
	}
	told := map[object.Problem]bool{} // environments that share a file each have its problems
	for _, r := range reports {
		for _, problem := range r.Cluster.Problems {
			if !told[problem] {
				told[problem], result.unread = true, append(result.unread, problem)
			}
		}
	}
	result.served, result.err = report.Serve(reports, c.Style, c.MostSeries)
	return result
}
