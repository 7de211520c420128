package cluster

import (
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	schedulinghelper "k8s.io/component-helpers/scheduling/corev1"
	"k8s.io/klog/v2"

	"github.com/squall-k8s/squall/internal/memo"
	"github.com/squall-k8s/squall/internal/timing"
)

// Tolerance is what follows from a list of tolerations.
type Tolerance struct {
	// Tolerated holds the nodes whose lasting taints let the pod in, and Tolerates the marks that do.
	Tolerated NodeSet
	Tolerates Marks
	// Shunned holds one set for each PreferNoSchedule taint that it does not tolerate.
	Shunned []NodeSet
	// How long it stays on a node with that NoExecute taint, or Never if it is not evicted.
	EvictUnreachable, EvictNotReady, EvictOutOfService time.Duration
}

// EvictAfter returns how long the pod stays on a node with the given marks, or Never.
func (t *Tolerance) EvictAfter(marks Marks) time.Duration {
	after := Never
	consider := func(mark Marks, d time.Duration) {
		if marks&mark != 0 && d != Never && (after == Never || d < after) {
			after = d
		}
	}
	consider(UnreachableNoExecute, t.EvictUnreachable)
	consider(NotReadyNoExecute, t.EvictNotReady)
	consider(OutOfService, t.EvictOutOfService)
	return after
}

func tolerates(tolerations []corev1.Toleration, taint corev1.Taint) bool {
	// An object can hold the Lt and Gt operators only where the cluster has them switched on.
	return schedulinghelper.TolerationsTolerateTaint(klog.Logger{}, tolerations, &taint, true)
}

func (b *builder) tolerance(tolerations []corev1.Toleration) *Tolerance {
	return memo.Get(&b.tolerances, keyOf(&corev1.PodSpec{Tolerations: tolerations}), func() *Tolerance {
		t := &Tolerance{
			Tolerated:         slices.Clone(b.everyNode),
			EvictUnreachable:  evictAfter(tolerations, UnreachableNoExecute),
			EvictNotReady:     evictAfter(tolerations, NotReadyNoExecute),
			EvictOutOfService: evictAfter(tolerations, OutOfService),
		}
		for bit, taint := range markTaints {
			if tolerates(tolerations, taint) {
				t.Tolerates |= 1 << bit
			}
		}
		for _, group := range b.taintGroups {
			for _, taint := range group.taints {
				switch {
				case tolerates(tolerations, taint):
				case taint.Effect == corev1.TaintEffectPreferNoSchedule:
					t.Shunned = append(t.Shunned, group.nodes)
				default:
					t.Tolerated.Drop(group.nodes)
				}
			}
		}
		return t
	})
}

// evictAfter mirrors pkg/controller/tainteviction in 1.34. Of several tolerations that match one taint,
// GetMatchingTolerations takes the first, not the shortest.
func evictAfter(tolerations []corev1.Toleration, mark Marks) time.Duration {
	taint := mark.Taints()[0]
	for i := range tolerations {
		if !tolerates(tolerations[i:i+1], taint) {
			continue
		}
		if tolerations[i].TolerationSeconds == nil {
			return Never
		}
		return timing.Seconds(*tolerations[i].TolerationSeconds)
	}
	return 0
}
