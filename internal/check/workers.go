package check

import (
	"context"
	"fmt"
	"runtime/debug"
	"sync/atomic"

	"golang.org/x/sync/errgroup"
)

// Workers is an errgroup whose panics come out of Wait. On a goroutine of its own a panic ends the process, and a
// server must outlive one bad check.
type Workers struct {
	group    *errgroup.Group
	panicked atomic.Pointer[workerPanic]
}

// workerPanic keeps the stack, which the second panic would lose.
type workerPanic struct{ text string }

func (p *workerPanic) Error() string { return p.text }

// NewWorkers runs at most limit at once, or any number for -1. The context ends when one of them fails.
func NewWorkers(ctx context.Context, limit int) (*Workers, context.Context) {
	group, working := errgroup.WithContext(ctx)
	group.SetLimit(limit)
	return &Workers{group: group}, working
}

// Go starts work, once the limit allows.
func (w *Workers) Go(work func() error) {
	w.group.Go(func() (err error) {
		defer func() {
			if value := recover(); value != nil {
				p := &workerPanic{fmt.Sprintf("%v\n\n%s", value, debug.Stack())}
				w.panicked.CompareAndSwap(nil, p)
				err = p
			}
		}()
		return work()
	})
}

// Wait returns the first error once all have ended, or panics if one of them did.
func (w *Workers) Wait() error {
	err := w.group.Wait()
	if p := w.panicked.Load(); p != nil {
		panic(p)
	}
	return err
}
