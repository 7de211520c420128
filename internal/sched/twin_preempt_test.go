package sched

import (
	"cmp"
	"math"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"
)

func priority(pod *corev1.Pod) int64 { return int64(ptr.Deref(pod.Spec.Priority, 0)) }

// started takes a pod that has not started to start now, which is after all others.
func started(pod *corev1.Pod) int64 {
	if pod.Status.StartTime == nil {
		return math.MaxInt64
	}
	return pod.Status.StartTime.Unix()
}

// moreImportant leaves ties in the order of twin.pods when a stable sort uses it.
func moreImportant(x, y *corev1.Pod) int {
	return cmp.Or(cmp.Compare(priority(y), priority(x)), cmp.Compare(started(x), started(y)))
}

// preemptions returns the victims on each of the nodes that are equally good to preempt on.
func (a *attempt) preemptions() map[string][]*corev1.Pod {
	best := map[string][]*corev1.Pod{}
	if ptr.Deref(a.pod.Spec.PreemptionPolicy, "") == corev1.PreemptNever {
		return best
	}
	var lowest []int64
	for _, node := range a.nodes {
		const beyondHelp = Cordon | Taints | NodeAffinity | VolumeAffinity | SpreadLabel | Affinity
		if a.refusal(node)&beyondHelp != 0 {
			continue
		}
		victims, violations := a.victims(node)
		if len(victims) == 0 {
			continue
		}
		var sum int64
		for _, victim := range victims {
			sum += priority(victim) + 1<<31
		}
		cost := []int64{violations, priority(victims[0]), sum, int64(len(victims)), -started(victims[0])}
		if lowest == nil || slices.Compare(cost, lowest) < 0 {
			lowest = cost
			clear(best)
		}
		if slices.Equal(cost, lowest) {
			best[node.Name] = victims
		}
	}
	return best
}

func (a *attempt) victims(node *corev1.Node) (victims []*corev1.Pod, violations int64) {
	fitsWithout := func(gone []*corev1.Pod) bool {
		trial := *a
		trial.pods = slices.DeleteFunc(slices.Clone(a.pods), func(p *corev1.Pod) bool { return slices.Contains(gone, p) })
		return trial.refusal(node) == 0
	}
	victims = slices.DeleteFunc(a.podsOn(node), func(p *corev1.Pod) bool { return priority(p) >= priority(a.pod) })
	if !fitsWithout(victims) {
		return nil, 0
	}
	slices.SortStableFunc(victims, moreImportant)
	candidates, protected := slices.Clone(victims), a.protected(victims)
	for _, protectedTurn := range []bool{true, false} {
		for _, pod := range candidates {
			if protected[pod] != protectedTurn {
				continue
			}
			if rest := slices.DeleteFunc(slices.Clone(victims), func(p *corev1.Pod) bool { return p == pod }); fitsWithout(rest) {
				victims = rest
			} else if protectedTurn {
				violations++
			}
		}
	}
	return victims, violations
}

// protected returns the pods that some budget has no eviction left for, if they go in the given order.
func (w *twin) protected(pods []*corev1.Pod) map[*corev1.Pod]bool {
	protected := map[*corev1.Pod]bool{}
	for _, budget := range w.budgets {
		left := budget.Status.DisruptionsAllowed
		for _, pod := range pods {
			if pod.Namespace == budget.Namespace && !isEmpty(budget.Spec.Selector) && selects(budget.Spec.Selector, pod.Labels) {
				left--
				protected[pod] = protected[pod] || left < 0
			}
		}
	}
	return protected
}
