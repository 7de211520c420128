package cluster

import corev1 "k8s.io/api/core/v1"

// Marks is a set of the taints that come and go as nodes fail.
type Marks uint8

// The marks.
const (
	Cordoned Marks = 1 << iota
	UnreachableNoSchedule
	UnreachableNoExecute
	NotReadyNoSchedule
	NotReadyNoExecute
	OutOfService

	// MarkCount is the number of marks.
	MarkCount = iota
	// Unhealthy is the marks that the node lifecycle controller sets and clears.
	Unhealthy = UnreachableNoSchedule | UnreachableNoExecute | NotReadyNoSchedule | NotReadyNoExecute
)

// markTaints holds the taint for each mark, by bit.
var markTaints = [MarkCount]corev1.Taint{
	{Key: corev1.TaintNodeUnschedulable, Effect: corev1.TaintEffectNoSchedule},
	{Key: corev1.TaintNodeUnreachable, Effect: corev1.TaintEffectNoSchedule},
	{Key: corev1.TaintNodeUnreachable, Effect: corev1.TaintEffectNoExecute},
	{Key: corev1.TaintNodeNotReady, Effect: corev1.TaintEffectNoSchedule},
	{Key: corev1.TaintNodeNotReady, Effect: corev1.TaintEffectNoExecute},
	{Key: corev1.TaintNodeOutOfService, Value: "nodeshutdown", Effect: corev1.TaintEffectNoExecute},
}

// Taints returns the taints that the marks stand for.
func (m Marks) Taints() (taints []corev1.Taint) {
	for bit, taint := range markTaints {
		if m&(1<<bit) != 0 {
			taints = append(taints, taint)
		}
	}
	return taints
}

// markOf returns 0 for a taint that no scenario changes.
func markOf(taint *corev1.Taint) Marks {
	for bit := range markTaints {
		if markTaints[bit].MatchTaint(taint) {
			return 1 << bit
		}
	}
	return 0
}
