package change

import (
	"context"
	"errors"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
)

var (
	// errRefused means that the result's plan says why.
	errRefused = errors.New("refused")
	errAgain   = errors.New("the cluster has changed since it was observed")
)

// run is one process's turn at a journal.
type run struct {
	*lease
	journal *journal
	result  Result
	// touched says that something other than the journal may have been written, by this run or an earlier one.
	touched bool
	// paused are the pauses that this run made, and settled the claims that it has waited for.
	paused  []Pause
	settled map[string]Claim
	// deleted is when this run sent the delete.
	deleted time.Time
}

// Apply carries out a plan that has no refusals. If ctx ends while the pods have no owner, it gives them one first.
func (c *Changer) Apply(ctx context.Context, p *Plan) *Result {
	if len(p.Refusals) > 0 {
		return &Result{Plan: p, Outcome: Refused}
	}
	r := &run{lease: c.newLease(p.Request.Namespace, p.Request.Name), journal: newJournal(p), result: Result{Plan: p}, settled: map[string]Claim{}}
	// Interrupted in flight, the create would leave a journal that nobody releases.
	if err := r.create(context.WithoutCancel(ctx), r.journal); err != nil {
		return r.notStarted(err)
	}
	c.Progress(Event{Step: Journaled})
	return r.end(ctx, r.change(ctx))
}

// change plans afresh after everything that takes time: the question, a pause, the growth of claims. So the
// StatefulSet is deleted only on the strength of what was seen a moment before, and only if it has not changed since.
func (r *run) change(ctx context.Context) error {
	var unsettled time.Time
	for {
		err := r.step(ctx)
		passing := errors.Is(err, errRefused) && r.touched && !slices.ContainsFunc(r.result.Refusals, func(r Reason) bool { return !r.passes() })
		switch {
		case errors.Is(err, errAgain):
			continue
		case !passing && !apierrors.IsConflict(err):
			return err
		case unsettled.IsZero():
			unsettled = time.Now()
		case time.Since(unsettled) > r.timings.Settle:
			return err
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(r.timings.Poll):
		}
	}
}

func (r *run) step(ctx context.Context) error {
	live, err := r.getSet(ctx, r.namespace, r.name)
	if err != nil {
		return err
	}
	p, rejection, err := r.plan(ctx, r.journal.Request, live)
	if err != nil {
		return err
	}
	if rejection != nil {
		p.refuse(p.rejection(CreateStep, rejection))
	}
	for _, pause := range p.Pauses {
		if slices.ContainsFunc(r.paused, pause.sameField) {
			p.refuse(Reason{Cause: PauseUndone, Owner: pause.Owner})
		}
	}
	for i, claim := range p.Claims {
		if claim.Growth == FileSystemPending && r.settled[claim.Name].Growth == NeedsRestart {
			p.Claims[i].Growth = NeedsRestart
		}
	}
	if r.result.Plan = p; len(p.Refusals) > 0 {
		return errRefused
	}
	if len(p.Pauses) > 0 || slices.ContainsFunc(p.Claims, Claim.unfinished) {
		r.journal.record(p)
		if err := r.pause(ctx, p.Pauses); err != nil {
			return err
		}
		if err := r.expand(ctx, p.Claims); err != nil {
			return err
		}
		return errAgain
	}
	if len(p.Changes) == 0 {
		if r.result.Outcome = Unchanged; r.touched {
			r.result.Outcome = Changed
		}
		return nil
	}
	return r.replace(ctx, p)
}

func (r *run) save(ctx context.Context) error { return r.store(ctx, r.journal) }

func (r *run) notStarted(err error) *Result {
	if busy, ok := errors.AsType[busyError](err); ok {
		return &Result{Plan: &Plan{Request: r.result.Request, Refusals: []Reason{{Cause: Busy, Subject: busy.holder}}}, Outcome: Refused}
	}
	r.stop(err)
	return &r.result
}

// end puts the owners back as they were, whatever happened, unless they would find the StatefulSet missing.
func (r *run) end(ctx context.Context, err error) *Result {
	ctx = context.WithoutCancel(ctx)
	defer r.stopBeating()
	r.result.Pauses = slices.Clone(r.journal.Paused)
	// The notes of the last plan take squall's own pauses for someone else's.
	r.result.Notes = slices.DeleteFunc(r.result.Notes, func(n Reason) bool { return n.Cause == AlreadyPaused && len(r.result.Pauses) > 0 })
	if errors.Is(err, errRefused) && !r.touched {
		r.result.Outcome, err = Refused, nil
	}
	var tidyErr error
	if !r.result.Exposed && !errors.Is(err, errTakenOver) {
		// After a long silence the owners and the journal may be another run's.
		if tidyErr = r.save(ctx); tidyErr == nil {
			tidyErr = r.unpause(ctx)
		}
		if err == nil && tidyErr == nil {
			if tidyErr = r.remove(ctx); tidyErr == nil {
				r.result.Paused = r.journal.Paused
				return &r.result
			}
		}
	}
	if err == nil {
		err = tidyErr
	}
	r.release(ctx, r.journal)
	r.result.Paused = r.journal.Paused
	r.stop(err)
	return &r.result
}

func (r *run) stop(err error) {
	r.result.Outcome = Stopped
	switch {
	case errors.Is(err, context.Canceled):
		r.result.Interrupted = true
	case errors.Is(err, errStalled):
		r.result.Stalled = true
	case !errors.Is(err, errRefused):
		r.result.Failure = r.scrubbed(err)
	}
}

func (r *run) scrubbed(err error) string {
	if r.journal == nil {
		return scrub(err.Error())
	}
	return scrub(err.Error(), r.journal.original, r.journal.prepared, r.journal.Request.Source)
}
