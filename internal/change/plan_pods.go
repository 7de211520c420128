package change

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/ptr"
)

// Pod is a pod as it was before the change.
type Pod struct {
	Name     string    `json:"name"`
	UID      types.UID `json:"uid"`
	Revision string    `json:"revision"`
	Restarts int32     `json:"restarts"`
	// Fate is set once the change has been verified.
	Fate Fate `json:"fate,omitempty"`
}

// ordinalOf returns the number that follows prefix and a dash, if it is written as the controller would write it.
func ordinalOf(name, prefix string) (int, bool) {
	digits, ok := strings.CutPrefix(name, prefix+"-")
	ordinal, err := strconv.Atoi(digits)
	return ordinal, ok && err == nil && ordinal >= 0 && strconv.Itoa(ordinal) == digits
}

func byOrdinal(a, b string) int { return cmp.Or(cmp.Compare(len(a), len(b)), cmp.Compare(a, b)) }

func recordPods(live *set, pods []corev1.Pod) (records []Pod) {
	for i := range pods {
		if pod := &pods[i]; metav1.IsControlledBy(pod, live) {
			records = append(records, Pod{Name: pod.Name, UID: pod.UID, Revision: revisionOf(pod), Restarts: restartsOf(pod)})
		}
	}
	slices.SortFunc(records, func(a, b Pod) int { return byOrdinal(a.Name, b.Name) })
	return records
}

func revisionOf(pod *corev1.Pod) string { return pod.Labels[appsv1.ControllerRevisionHashLabelKey] }

func restartsOf(pod *corev1.Pod) (restarts int32) {
	for _, status := range slices.Concat(pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses) {
		restarts += status.RestartCount
	}
	return restarts
}

func isReady(pod *corev1.Pod) bool {
	return pod.DeletionTimestamp == nil && slices.ContainsFunc(pod.Status.Conditions, func(c corev1.PodCondition) bool {
		return c.Type == corev1.PodReady && c.Status == corev1.ConditionTrue
	})
}

// checkPods holds the pods to what the StatefulSet controller needs in order to adopt them and leave them alone.
func (p *Plan) checkPods(o *observed) {
	live := o.live
	start, end := live.ordinals()
	newStart, newEnd := o.stored.ordinals()
	selector, err := metav1.LabelSelectorAsSelector(o.stored.Spec.Selector)
	if err != nil {
		selector = labels.Nothing()
	}
	var outdated, unready, missed, doomed []string
	ready := map[int]bool{}
	for i := range o.pods {
		pod := &o.pods[i]
		ordinal, named := ordinalOf(pod.Name, live.Name)
		selected, ours := selector.Matches(labels.Set(pod.Labels)), metav1.IsControlledBy(pod, live)
		if !named || !ours && (!selected || metav1.GetControllerOf(pod) != nil) {
			continue
		}
		ready[ordinal] = ours && isReady(pod)
		// status.currentRevision is no guide: it lags for ever under OnDelete.
		if ours && (revisionOf(pod) != live.Status.UpdateRevision || ordinal < start || ordinal >= end) {
			outdated = append(outdated, pod.Name)
		} else if ordinal < newStart || ordinal >= newEnd {
			doomed = append(doomed, pod.Name)
		}
		if !selected {
			missed = append(missed, pod.Name)
		}
	}
	for ordinal := start; ordinal < end; ordinal++ {
		if !ready[ordinal] {
			unready = append(unready, live.Name+"-"+strconv.Itoa(ordinal))
		}
	}

	// A partition that holds nothing back is no rollout: some charts and operators leave one in place between rollouts.
	holdsBack := len(outdated) > 0 || live.Status.CurrentRevision != live.Status.UpdateRevision
	if update := live.Spec.UpdateStrategy.RollingUpdate; holdsBack && update != nil && ptr.Deref(update.Partition, 0) > 0 {
		p.refuse(Reason{Cause: Partition, Have: strconv.Itoa(int(*update.Partition))})
	} else if len(outdated) > 0 || live.Status.ObservedGeneration < live.Generation {
		slices.SortFunc(outdated, byOrdinal)
		p.refuse(Reason{Cause: Rollout, Names: outdated, Subject: string(live.Spec.UpdateStrategy.Type)})
	}
	for _, reason := range []Reason{{Cause: PodsUnready, Names: unready}, {Cause: SelectorMisses, Names: missed}, {Cause: WouldDeletePods, Names: doomed}} {
		if slices.SortFunc(reason.Names, byOrdinal); len(reason.Names) > 0 {
			p.refuse(reason)
		}
	}
}
