package cli

import (
	"context"
	"errors"
	"os"
	"os/signal"
	"syscall"
	"time"
)

// untilInterrupted ends at a signal or after limit, unless that is 0, so that deferred clean-ups run. A second signal
// ends the process at once.
func untilInterrupted(ctx context.Context, limit time.Duration, flag string) (context.Context, context.CancelFunc) {
	signals := []os.Signal{os.Interrupt, syscall.SIGTERM}
	if !signal.Ignored(syscall.SIGHUP) { // asking for it would undo nohup
		signals = append(signals, syscall.SIGHUP)
	}
	ctx, stop := signal.NotifyContext(ctx, signals...)
	context.AfterFunc(ctx, stop)
	if limit <= 0 {
		return ctx, stop
	}
	// A deadline would be passed on to etcd, whose word of it could come first and pass for a fault of the member.
	ctx, cancel := context.WithCancelCause(ctx)
	timer := time.AfterFunc(limit, func() { cancel(errors.New("it took longer than " + flag)) })
	return ctx, func() {
		timer.Stop()
		cancel(nil)
		stop()
	}
}
