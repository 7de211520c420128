package change

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Fate is what became of a pod.
type Fate string

// The fates.
const (
	// Kept has its old UID, is adopted, ready and up to date, and no container of it has restarted.
	Kept      Fate = "kept"
	Restarted Fate = "container-restarted"
	// Replaced is a new pod of the same name, and ready.
	Replaced  Fate = "replaced"
	Missing   Fate = "missing"
	Unadopted Fate = "not-adopted"
	Unready   Fate = "not-ready"
	// Outdated is not of the new StatefulSet's template.
	Outdated Fate = "outdated"
)

// ownPods lists by the old selector, which the pods match whatever the new one is.
func (r *run) ownPods(ctx context.Context) ([]corev1.Pod, error) {
	original, err := setOf(r.journal.original)
	if err != nil {
		return nil, err
	}
	selector, err := metav1.LabelSelectorAsSelector(original.Spec.Selector)
	if err != nil {
		return nil, err
	}
	return r.listPods(ctx, r.namespace, selector.String())
}

func (r *run) survivors(ctx context.Context) (bool, error) {
	pods, err := r.ownPods(ctx)
	return slices.ContainsFunc(pods, func(pod corev1.Pod) bool {
		return pod.DeletionTimestamp == nil && len(pod.OwnerReferences) == 0 && slices.ContainsFunc(r.journal.Pods, func(p Pod) bool { return p.UID == pod.UID })
	}), err
}

func fateOf(before Pod, pods []corev1.Pod, live *set) Fate {
	at := slices.IndexFunc(pods, func(pod corev1.Pod) bool { return pod.Name == before.Name })
	if at < 0 || pods[at].DeletionTimestamp != nil {
		return Missing
	}
	switch pod := &pods[at]; {
	case !metav1.IsControlledBy(pod, live) || live.Status.ObservedGeneration == 0:
		return Unadopted
	case !isReady(pod):
		return Unready
	case pod.UID != before.UID:
		return Replaced
	case revisionOf(pod) != live.Status.UpdateRevision:
		return Outdated
	case restartsOf(pod) > before.Restarts:
		return Restarted
	}
	return Kept
}

// verify waits for the new StatefulSet to own ready pods, and records what became of each pod and claim.
// An interrupt cuts short only the wait for pods that are on their way back.
func (r *run) verify(ctx context.Context, live *set) error {
	steady, j, result := context.WithoutCancel(ctx), r.journal, &r.result
	if err := r.timeAdoption(steady, live); err != nil {
		return err
	}
	r.Progress(Event{Step: Verifying})
	if live.UID == j.Created {
		// The journal must know the object for squall's own before the field manager no longer says so.
		if err := r.save(steady); err != nil {
			return err
		}
		if err := r.restoreManagers(steady); rejected(err) || errors.Is(err, errMutatesOnUpdate) {
			result.note(Reason{Cause: ManagersLost, Detail: r.scrubbed(err)})
		} else if err != nil {
			return fmt.Errorf("hand the fields back to their managers: %w", err)
		}
	}

	result.Pods = slices.Clone(j.Pods)
	err := r.poll(steady, r.timings.Settle, func() (bool, error) {
		live, err := r.getSet(steady, r.namespace, r.name)
		if err != nil {
			return false, err
		} else if live == nil {
			result.Exposed = true
			return false, errors.New("someone has deleted the new StatefulSet")
		}
		pods, err := r.ownPods(steady)
		if err != nil {
			return false, err
		}
		settled := true
		for i, pod := range j.Pods {
			fate := fateOf(pod, pods, live)
			result.Pods[i].Fate = fate
			settled = settled && fate != Unadopted && (ctx.Err() != nil || fate != Missing && fate != Unready)
		}
		return settled, nil
	})
	if err != nil && !errors.Is(err, errTimedOut) {
		return err
	}

	claims, err := r.listClaims(steady, r.namespace)
	result.Claims = slices.Clone(j.Claims)
	for i, claim := range result.Claims {
		if err == nil && claim.Growth != Foreign {
			if result.Claims[i] = claim.foundIn(claims); result.Claims[i].Growth == FileSystemPending && claim.Growth == NeedsRestart {
				result.Claims[i].Growth = NeedsRestart
			}
		}
	}
	return err
}

func (r *run) timeAdoption(ctx context.Context, live *set) error {
	waited := false
	err := r.poll(ctx, r.timings.Retry, func() (bool, error) {
		pods, err := r.ownPods(ctx)
		adopted := !slices.ContainsFunc(pods, func(pod corev1.Pod) bool {
			return pod.DeletionTimestamp == nil && !metav1.IsControlledBy(&pod, live) && slices.ContainsFunc(r.journal.Pods, func(p Pod) bool { return p.UID == pod.UID })
		})
		waited = waited || !adopted
		return adopted, err
	})
	if err != nil && !errors.Is(err, errTimedOut) {
		return err
	}
	switch deleted := r.journal.Deleted; {
	case !r.deleted.IsZero():
		r.result.Unowned = time.Since(r.deleted)
	case deleted.IsZero(): // someone else deleted it, and nobody knows when
	case waited:
		r.result.Unowned, r.result.Approximate = max(time.Since(deleted), time.Second), true
	default:
		// The server cuts its timestamps to whole seconds.
		r.result.Unowned, r.result.Approximate = max(live.CreationTimestamp.Add(time.Second).Sub(deleted), time.Second), true
	}
	return nil
}
