package cluster

import (
	"maps"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/squall-k8s/squall/internal/memo"
	"github.com/squall-k8s/squall/internal/timing"
)

// Shape is what follows from a pod's spec alone, whatever its labels, namespace and volumes.
type Shape struct {
	*Tolerance
	demand
	Priority      int32
	NeverPreempts bool
	// Selected holds the nodes that its node selector and required node affinity allow.
	Selected NodeSet
	// NamesNodes says that those pick nodes by name.
	NamesNodes     bool
	PreferredNodes []WeightedNodes
	Images         []*Image
	Pulls          []Pull
	Containers     int
	// Start runs from having a node and volumes until Ready. Stop runs from deletion until the object is gone.
	Start, Stop, Grace time.Duration
	// NeverRestarts says that its containers do not come back with their node.
	NeverRestarts bool

	doubts Doubts
}

// Request is an amount of one resource.
type Request struct {
	Resource ResourceID
	Amount   int64
}

// WeightedNodes is one term of a preferred node affinity.
type WeightedNodes struct {
	Nodes  NodeSet
	Weight int64
}

func (b *builder) shape(spec *corev1.PodSpec) *Shape {
	return memo.Get(&b.shapes, spec, func() *Shape {
		s := &Shape{
			Tolerance:     b.tolerance(spec.Tolerations),
			demand:        b.demandOf(spec),
			Containers:    len(spec.InitContainers) + len(spec.Containers),
			Priority:      ptr.Deref(spec.Priority, 0),
			NeverPreempts: ptr.Deref(spec.PreemptionPolicy, "") == corev1.PreemptNever,
			NeverRestarts: spec.RestartPolicy == corev1.RestartPolicyNever,
			doubts: doubtIf(len(spec.ResourceClaims) > 0, DoubtDevices) |
				doubtIf(spec.SchedulerName != "" && spec.SchedulerName != corev1.DefaultSchedulerName || len(spec.SchedulingGates) > 0, DoubtScheduler),
		}
		b.LowestPriority = min(b.LowestPriority, s.Priority)
		b.addNodeAffinity(s, spec)
		b.addDelays(s, spec)
		for _, containers := range [][]corev1.Container{spec.InitContainers, spec.Containers} {
			for i := range containers {
				if image := b.image(containers[i].Image); image != nil {
					s.Images = append(s.Images, image)
				}
			}
		}
		return s
	})
}

func (b *builder) addNodeAffinity(s *Shape, spec *corev1.PodSpec) {
	s.Selected = b.everyNode
	if len(spec.NodeSelector) > 0 {
		var term corev1.NodeSelectorTerm
		for _, key := range slices.Sorted(maps.Keys(spec.NodeSelector)) {
			term.MatchExpressions = append(term.MatchExpressions, labelIn(key, spec.NodeSelector[key]).MatchExpressions...)
		}
		s.Selected, s.NamesNodes = b.selectNodes(term), namesNodes(term)
	}
	if spec.Affinity == nil || spec.Affinity.NodeAffinity == nil {
		return
	}
	if required := spec.Affinity.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution; required != nil {
		s.Selected = b.intersect(s.Selected, b.selectNodes(required.NodeSelectorTerms...))
		s.NamesNodes = s.NamesNodes || slices.ContainsFunc(required.NodeSelectorTerms, namesNodes)
	}
	for _, term := range spec.Affinity.NodeAffinity.PreferredDuringSchedulingIgnoredDuringExecution {
		s.PreferredNodes = append(s.PreferredNodes, WeightedNodes{b.selectNodes(term.Preference), int64(term.Weight)})
	}
}

func namesNodes(term corev1.NodeSelectorTerm) bool {
	return slices.ContainsFunc(term.MatchFields, func(r corev1.NodeSelectorRequirement) bool { return r.Operator == corev1.NodeSelectorOpIn }) ||
		slices.ContainsFunc(term.MatchExpressions, func(r corev1.NodeSelectorRequirement) bool {
			return r.Key == corev1.LabelHostname && r.Operator == corev1.NodeSelectorOpIn
		})
}

// addDelays counts only the waits that the spec states. How long the program itself takes is a setting.
func (b *builder) addDelays(s *Shape, spec *corev1.PodSpec) {
	delayOf := func(p *corev1.Probe) time.Duration {
		if p == nil {
			return 0
		}
		return timing.Seconds(int64(p.InitialDelaySeconds))
	}
	var beforeMain, untilReady, preStop time.Duration
	for i := range spec.InitContainers {
		// A sidecar holds up the containers after it until its startup probe passes.
		sidecar := &spec.InitContainers[i]
		untilReady = max(untilReady, beforeMain+delayOf(sidecar.ReadinessProbe))
		beforeMain = min(beforeMain+delayOf(sidecar.StartupProbe), timing.Longest)
	}
	for i := range spec.Containers {
		c := &spec.Containers[i]
		untilReady = max(untilReady, beforeMain+max(delayOf(c.ReadinessProbe), delayOf(c.StartupProbe)))
		if c.Lifecycle != nil {
			preStop = max(preStop, timing.Seconds(c.Lifecycle.PreStop.Sleep.Seconds))
		}
	}
	s.Grace = timing.Seconds(ptr.Deref(spec.TerminationGracePeriodSeconds, corev1.DefaultTerminationGracePeriodSeconds))
	s.Start, s.Stop = b.Timings.PodStart+untilReady, min(b.Timings.PodStop+preStop, s.Grace)
}
