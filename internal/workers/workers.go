// Package workers runs the parts of a check side by side, so that a server outlives a panic in one of them.
package workers

import (
	"context"
	"fmt"
	"runtime/debug"
	"sync/atomic"

	"golang.org/x/sync/errgroup"
)

// Group is an errgroup whose panics come out of Wait. On a goroutine of its own a panic ends the process.
type Group struct {
	group    *errgroup.Group
	panicked atomic.Pointer[workerPanic]
}

// workerPanic keeps the stack, which the second panic would lose.
type workerPanic struct{ text string }

func (p *workerPanic) Error() string { return p.text }

// New runs at most limit at once, or any number for -1. The context ends when one of them fails.
func New(ctx context.Context, limit int) (*Group, context.Context) {
	group, working := errgroup.WithContext(ctx)
	group.SetLimit(limit)
	return &Group{group: group}, working
}

// Go starts work, once the limit allows.
func (g *Group) Go(work func() error) {
	g.group.Go(func() (err error) {
		defer func() {
			if value := recover(); value != nil {
				p := &workerPanic{fmt.Sprintf("%v\n\n%s", value, debug.Stack())}
				g.panicked.CompareAndSwap(nil, p)
				err = p
			}
		}()
		return work()
	})
}

// Wait returns the first error once all have ended, or panics if one of them did.
func (g *Group) Wait() error {
	err := g.group.Wait()
	if p := g.panicked.Load(); p != nil {
		panic(p)
	}
	return err
}
