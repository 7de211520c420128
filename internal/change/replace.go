package change

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// replace deletes the StatefulSet exactly as the plan saw it, or returns a conflict.
func (r *run) replace(ctx context.Context, p *Plan) error {
	r.Progress(Event{Step: Replacing})
	j := r.journal
	j.record(p)
	j.Deleted = time.Now()
	if err := errors.Join(r.save(ctx), ctx.Err()); err != nil {
		j.Deleted = time.Time{}
		return err
	}

	// From here to the create, an interrupt must wait.
	steady := context.WithoutCancel(ctx)
	r.deleted, r.result.Exposed = time.Now(), true
	err := r.retry(steady, func() error {
		return r.sets(r.namespace).Delete(steady, r.name, metav1.DeleteOptions{
			PropagationPolicy: new(metav1.DeletePropagationOrphan),
			Preconditions:     &metav1.Preconditions{UID: &p.live.UID, ResourceVersion: &p.live.ResourceVersion},
		})
	})
	if err != nil {
		// An earlier try may have arrived although its answer did not, so only the object can tell.
		live, getErr := r.getSet(steady, r.namespace, r.name)
		if getErr != nil {
			return getErr
		}
		if live != nil && live.UID == j.UID && live.DeletionTimestamp == nil {
			// With no verdict the request may yet arrive, and the journal must go on saying so.
			if r.result.Exposed = false; !transient(err) {
				j.Deleted = time.Time{}
			}
			return fmt.Errorf("delete the StatefulSet: %w", err)
		}
	}
	r.touched = true
	return r.recreate(ctx, false)
}

// recreate gives the pods an owner again, from wherever in the window the cluster is.
func (r *run) recreate(ctx context.Context, abort bool) error {
	steady := context.WithoutCancel(ctx)
	manifests := []*unstructured.Unstructured{r.journal.prepared, r.journal.original}
	if abort {
		manifests = manifests[1:]
	}
	var live *set
	var failure error
	for _, manifest := range manifests {
		var err error
		if live, err = r.put(steady, manifest); err == nil {
			break
		}
		// The original fares no better while the old object lingers or the server cannot be reached.
		if _, answered := errors.AsType[createError](err); !answered {
			return err
		}
		if failure == nil {
			failure = err
		}
	}
	if live == nil {
		return failure
	}
	r.result.Exposed = false
	r.judge(live, abort, failure)
	return r.verify(ctx, live)
}

// createError is the API server's own answer to a create, such as that of a webhook or a quota.
type createError struct{ error }

func (e createError) Error() string { return "create the StatefulSet: " + e.error.Error() }

// put waits for the old StatefulSet to go, creates manifest, and returns what then has the name, whoever made it.
func (r *run) put(ctx context.Context, manifest *unstructured.Unstructured) (live *set, err error) {
	err = r.poll(ctx, r.timings.Settle, func() (bool, error) {
		// A create while the garbage collector is still releasing the pods gets 409.
		if live, err = r.getSet(ctx, r.namespace, r.name); err != nil || live != nil {
			return live != nil && live.UID != r.journal.UID && live.DeletionTimestamp == nil, err
		}
		created, err := r.createUnrolled(ctx, manifest)
		// A conflict is over the count of a quota, which the delete has just changed.
		if apierrors.IsAlreadyExists(err) || apierrors.IsConflict(err) {
			return false, nil
		} else if _, answered := errors.AsType[*apierrors.StatusError](err); answered {
			return false, createError{err}
		} else if err != nil {
			return false, fmt.Errorf("create the StatefulSet: %w", err)
		}
		live, err = setOf(created)
		return true, err
	})
	if errors.Is(err, errTimedOut) {
		err = errors.New("the old StatefulSet is still being deleted: a finalizer holds it, or the garbage collector is not running")
	}
	if err != nil {
		return nil, err
	}
	return live, nil
}

// createUnrolled makes one last dry run, the first that can bear the real name and be answered in full. If a webhook
// now changes the pod template, only OnDelete keeps the controller from replacing every pod.
func (r *run) createUnrolled(ctx context.Context, manifest *unstructured.Unstructured) (*unstructured.Unstructured, error) {
	stored, err := r.createSet(ctx, manifest, dryRun())
	if err != nil {
		return nil, err
	}
	if paths := pathsOf(differences(r.journal.original, stored), Difference.inPodTemplate); len(paths) > 0 {
		manifest = manifest.DeepCopy()
		_ = unstructured.SetNestedField(manifest.Object, map[string]any{"type": string(appsv1.OnDeleteStatefulSetStrategyType)}, "spec", "updateStrategy") // spec is an object
	}
	return r.createSet(ctx, manifest, nil)
}

// judge tells whose StatefulSet live is, and whether it has the change.
func (r *run) judge(live *set, abort bool, failure error) {
	j, result := r.journal, &r.result
	ours := live.UID == j.Created || slices.ContainsFunc(live.ManagedFields, func(e metav1.ManagedFieldsEntry) bool { return e.Manager == fieldManager })
	if ours {
		j.Created = live.UID
	} else {
		result.Rival = []string{}
		for _, entry := range live.ManagedFields {
			if entry.Subresource == "" {
				result.Rival = append(result.Rival, entry.Manager)
			}
		}
	}
	made := differences(j.original, live.whole)
	if paths := pathsOf(made, Difference.inPodTemplate); ours && len(paths) > 0 && live.Spec.UpdateStrategy.Type == appsv1.OnDeleteStatefulSetStrategyType {
		result.note(Reason{Cause: HeldByOnDelete, Names: paths})
	}
	// What is mutable may have been changed again since.
	wanted := slices.DeleteFunc(slices.Clone(j.Changes), func(d Difference) bool { return !d.Immutable() })
	if len(wanted) == 0 {
		wanted = j.Changes
	}
	hasChange := !slices.ContainsFunc(wanted, func(want Difference) bool {
		return !slices.ContainsFunc(made, func(d Difference) bool { return d == want || d.Path == want.Path && sameSize(d.To, want.To) })
	})
	switch {
	case hasChange:
		result.Outcome = Changed
	case abort:
		result.Outcome = Aborted
	case ours:
		if result.Outcome = Restored; failure != nil {
			result.Failure = r.scrubbed(failure)
		}
	default:
		result.Outcome = Overtaken
	}
}
