package serve

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/squall-k8s/squall/internal/check"
	"github.com/squall-k8s/squall/internal/object"
	"github.com/squall-k8s/squall/internal/report"
	"github.com/squall-k8s/squall/internal/workers"
)

// running gives a test a loop on a fake clock, once its first check has ended or is blocked.
func running(t *testing.T, first checkFunc, test func(*rig)) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t, first)
		go func() {
			if err := r.loop(t.Context()); err != nil {
				t.Error(err)
			}
		}()
		synctest.Wait()
		test(r)
	})
}

func pass(d time.Duration) {
	time.Sleep(d)
	synctest.Wait()
}

func forbidden() object.Problem { return object.Problem{Source: "nodes", Cause: "forbidden to list"} }

func TestFailedAndPartialChecksKeepTheLastGoodResult(t *testing.T) {
	old, partial, fresh := finds(t, "old"), finds(t, "half", forbidden()), finds(t, "new")
	running(t, old, func(r *rig) {
		r.expect("", "old")
		succeeded := r.metric("squall_check_last_success_timestamp_seconds")

		r.then(fails("connect: <b>refused</b>"))
		pass(interval)
		r.expect("failed", "old")
		if page := r.get("/").Body.String(); !strings.Contains(page, "connect: &lt;b&gt;refused") {
			t.Error("the page lacks the cause, as text")
		}
		r.expectStatus("/readyz", 200)
		r.expectStatus("/healthz", 200)

		r.then(partial)
		pass(firstRetry)
		r.expect("partial", "old")
		if newest := r.get("/report.json?partial").Body.String(); !strings.Contains(newest, `"name": "half"`) || !strings.Contains(newest, `"stale": true`) {
			t.Errorf("the partial result is %s", newest)
		}
		if r.metric("squall_input_incomplete") != 1 || r.metric("squall_check_last_success_timestamp_seconds") != succeeded || succeeded <= 0 {
			t.Errorf("the metrics are\n%s", r.get("/metrics").Body)
		}

		r.then(fresh)
		pass(2 * firstRetry)
		r.expect("", "new")
		for series, want := range map[string]float64{
			`squall_checks_total{result="ok"}`: 2, `squall_checks_total{result="partial"}`: 1, `squall_checks_total{result="failed"}`: 1,
			"squall_input_incomplete": 0, "squall_check_interval_seconds": 300, "squall_check_last_success_timestamp_seconds": succeeded + 330,
		} {
			if got := r.metric(series); got != want {
				t.Errorf("%s is %v, want %v", series, got, want)
			}
		}
		if strings.Contains(r.get("/report.json?partial").Body.String(), "half") {
			t.Error("the partial result outlasts a complete one")
		}
	})
}

func TestRightsThatLackAKindGiveFindingsButNeverHealth(t *testing.T) {
	first, second := finds(t, "first", forbidden()), finds(t, "second", forbidden())
	running(t, first, func(r *rig) {
		r.expect("partial", "first")
		r.then(second)
		pass(interval)
		r.expect("partial", "second")
		r.then(fails("down"))
		pass(interval)
		r.expect("failed", "second")
		if r.metric("squall_check_last_success_timestamp_seconds") != 0 || r.metric("squall_input_incomplete") != 1 {
			t.Errorf("the metrics are\n%s", r.get("/metrics").Body)
		}
	})
}

func TestRetriesBackOffToTheInterval(t *testing.T) {
	running(t, fails("down"), func(r *rig) {
		pass(1000 * time.Second)
		r.expect("failed", "")
		var gaps []float64
		for i := 1; i < len(r.starts); i++ {
			gaps = append(gaps, r.starts[i].Sub(r.starts[i-1]).Seconds())
		}
		if want := []float64{10, 20, 40, 80, 160, 300, 300}; !slices.Equal(gaps, want) {
			t.Errorf("the checks are %v s apart, want %v", gaps, want)
		}
	})
}

func TestIntervalRunsFromStartToStart(t *testing.T) {
	good := finds(t, "web")
	slow := func(ctx context.Context) ([]*check.Report, error) {
		time.Sleep(timeout / 2)
		return good(ctx)
	}
	running(t, slow, func(r *rig) {
		r.expect("starting", "")
		r.expectStatus("/readyz", 503)
		r.expectStatus("/healthz", 200)
		pass(interval)
		if r.expect("", "web"); len(r.starts) != 2 || r.metric("squall_check_duration_seconds") != 30 {
			t.Errorf("checks began at %v", r.starts)
		}
		pass(timeout) // no goroutine may outlast the fake clock
	})
}

func TestChecksThatHang(t *testing.T) {
	good := finds(t, "web")
	running(t, good, func(r *rig) {
		// One that heeds its context can do so for ever.
		r.then(func(ctx context.Context) ([]*check.Report, error) {
			<-ctx.Done()
			return nil, ctx.Err()
		})
		pass(interval + timeout)
		if r.expect("failed", "web"); !strings.Contains(r.get("/").Body.String(), "it took longer than --timeout 1m0s") {
			t.Error("the page does not name the limit")
		}
		pass(10 * interval)
		r.expectStatus("/healthz", 200)

		release, before := make(chan struct{}), len(r.starts)
		r.then(func(ctx context.Context) ([]*check.Report, error) {
			<-release
			return good(ctx)
		})
		pass(10 * interval)
		r.expect("failed", "web")
		r.expectStatus("/healthz", 503)
		r.expectStatus("/readyz", 200)
		if hung := len(r.starts) - before; hung != mostAbandoned {
			t.Errorf("%d checks hang at once", hung)
		}

		// What they read is old by now.
		close(release)
		synctest.Wait()
		r.expect("failed", "web")
		r.expectStatus("/healthz", 200)
		pass(interval)
		r.expect("", "web")
	})
}

func TestPanicFailsOneCheck(t *testing.T) {
	good := finds(t, "web")
	for name, bug := range map[string]checkFunc{
		"in the check": func(context.Context) ([]*check.Report, error) { panic("hunter2") },
		"in a worker": func(ctx context.Context) ([]*check.Report, error) {
			group, _ := workers.New(ctx, -1)
			group.Go(func() error { panic("hunter2") })
			_ = group.Wait() // it panics
			return good(ctx)
		},
	} {
		running(t, good, func(r *rig) {
			r.then(bug)
			pass(interval)
			r.expect("failed", "web")
			if !strings.Contains(r.log, "loop_test.go") || strings.Contains(r.get("/").Body.String()+r.get("/report.json").Body.String(), "hunter2") {
				t.Errorf("%s: want the stack in the log and the value off the page; the log is %s", name, r.log)
			}
			r.then(good)
			pass(firstRetry)
			r.expect("", "web")
		})
	}
}

func TestOnlyAFatalErrorEndsTheLoop(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t, fails("refused"))
		r.Fatal = errors.New("runaway")
		ended := make(chan error, 1)
		go func() { ended <- r.loop(t.Context()) }()
		if pass(interval); len(ended) > 0 {
			t.Fatal("an ordinary failure ended it")
		}
		r.then(func(context.Context) ([]*check.Report, error) { return nil, fmt.Errorf("apps: %w", r.Fatal) })
		if err := <-ended; err == nil || err.Error() != "apps: runaway" {
			t.Errorf("it ended with %v", err)
		}
	})
}

func TestResultGrowsStaleWithNoCheckAtAll(t *testing.T) {
	good := finds(t, "web")
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t, good)
		r.record(report.Attempt{Ending: report.EndedOK, EndedAt: time.Now()}, r.attempt(t.Context()).served)
		pass(interval + timeout)
		r.expect("", "web")
		pass(time.Second)
		r.expect("overdue", "web")
	})
}
