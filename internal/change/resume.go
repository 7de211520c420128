package change

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Resume finishes a pending run once its holder has let go or died. With abort it gives up the change instead, and
// puts the original back if the StatefulSet is missing.
func (c *Changer) Resume(ctx context.Context, pending *Pending, abort bool) *Result {
	request := pending.Plan.Request
	r := &run{lease: c.newLease(request.Namespace, request.Name), result: Result{Plan: pending.Plan}, settled: map[string]Claim{}, touched: true}
	j, err := r.takeOver(ctx)
	if err != nil {
		r.result.Exposed = pending.Unowned
		return r.notStarted(err)
	} else if j == nil {
		return &Result{Plan: &Plan{Request: request}, Outcome: NothingToResume}
	}
	r.journal, r.result.Plan, r.result.Exposed = j, j.plan(), !j.Deleted.IsZero()
	return r.end(ctx, r.resume(ctx, abort))
}

// NothingPending is the result of resuming a StatefulSet that has no journal. It notes one that does not exist, since
// a wrong name or namespace would otherwise pass for good news.
func (c *Changer) NothingPending(ctx context.Context, request Request) *Result {
	p := &Plan{Request: request}
	if live, err := c.impatient().getSet(ctx, request.Namespace, request.Name); live == nil && err == nil {
		p.note(Reason{Cause: NotFound})
	}
	return &Result{Plan: p, Outcome: NothingToResume}
}

func (r *run) resume(ctx context.Context, abort bool) error {
	j := r.journal
	live, err := r.getSet(ctx, r.namespace, r.name)
	if err != nil {
		return err
	}
	intact := live != nil && live.UID == j.UID && live.DeletionTimestamp == nil
	deletedAgain := live == nil && j.Created != ""
	if !intact && !j.Deleted.IsZero() && !deletedAgain {
		return r.revive(ctx, abort)
	}
	j.Deleted, r.result.Exposed = time.Time{}, false
	if live == nil {
		// Someone else deleted it. If they took the pods as well, they meant it.
		if orphans, err := r.survivors(ctx); err != nil {
			return err
		} else if orphans {
			r.result.Exposed = true
			return r.revive(ctx, abort)
		}
	}
	if abort {
		r.result.Outcome = Aborted
		return nil
	}
	return r.change(ctx)
}

// revive creates the StatefulSet from a journal of any age. Where someone else deleted it, claims may be still to grow.
func (r *run) revive(ctx context.Context, abort bool) error {
	if err := r.dropDeadOwners(context.WithoutCancel(ctx)); err != nil {
		return err
	}
	if err := r.recreate(ctx, abort); err != nil || abort || r.result.Outcome != Changed {
		return err
	}
	return r.expand(ctx, r.result.Claims)
}

// dropDeadOwners keeps the manifests from naming an owner that has gone meanwhile, or may have. The garbage collector
// would delete the new StatefulSet at once, with the pods and claims that it had adopted.
func (r *run) dropDeadOwners(ctx context.Context) error {
	for _, owner := range r.journal.original.GetOwnerReferences() {
		ref := Ref{Kind: owner.Kind, Namespace: r.namespace, Name: owner.Name}
		cause, err := r.doubtOwner(ctx, owner, ref)
		if err != nil {
			return fmt.Errorf("read %s %s: %w", ref.Kind, ref.Name, err)
		} else if cause == "" {
			continue
		}
		left := slices.DeleteFunc(r.journal.original.GetOwnerReferences(), func(o metav1.OwnerReference) bool { return o.UID == owner.UID })
		r.journal.original.SetOwnerReferences(left)
		r.journal.prepared.SetOwnerReferences(left)
		reference, _ := json.Marshal(owner)
		r.result.note(Reason{Cause: cause, Owner: ref, Subject: string(reference)})
	}
	return nil
}

// doubtOwner returns "" for an owner that it is safe to name.
func (r *run) doubtOwner(ctx context.Context, owner metav1.OwnerReference, ref Ref) (Cause, error) {
	ref, err := r.resolveIn(ctx, owner.APIVersion, ref)
	if rejected(err) {
		return OwnerUnconfirmed, nil
	} else if err != nil || ref.Resource == "" {
		return "", err // the collector leaves alone what names a kind that is not served
	}
	switch object, err := r.getOwner(ctx, ref); {
	case absent(err), err == nil && (object.GetUID() != owner.UID || object.GetDeletionTimestamp() != nil):
		return OwnerGone, nil
	case rejected(err):
		return OwnerUnconfirmed, nil
	default:
		return "", err
	}
}
