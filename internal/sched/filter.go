package sched

import "github.com/squall-k8s/squall/internal/cluster"

// Filter is a reason for which a node refuses a pod, or a set of them.
type Filter uint16

// The filters, in the order that the scheduler runs them.
const (
	Cordon Filter = 1 << iota
	Taints
	NodeAffinity
	Ports
	Resources
	Disks
	SinglePodVolume
	AttachLimit
	VolumeAffinity
	SpreadLabel
	Spread
	Affinity
	AntiAffinity
	Repelled

	// Room is the filters that pass once a node holds less.
	Room = Resources | AttachLimit
)

// Refusal says why a pod found no node.
type Refusal struct {
	// Filters holds, for each node that got past the fixed filters, the first that failed. Room comes last
	// here, so it is set only if room is all that some node lacks. With no such node it holds one fixed filter.
	Filters Filter
	// Short is a resource that such a node lacks.
	Short cluster.ResourceID
}

// check runs the filters that depend on other pods. It returns 0 if the pod fits.
func (s *State) check(n cluster.NodeID) (Filter, cluster.ResourceID) {
	if s.refusesAll != 0 {
		return s.refusesAll, cluster.None
	}
	for i := range s.rules {
		if filter := s.rules[i].check(n); filter != 0 {
			return filter, cluster.None
		}
	}
	used, allocatable := s.usedOn(n), s.allocatableOn(n)
	for _, r := range s.class.Requests {
		if used[r.Resource]+r.Amount > allocatable[r.Resource] {
			return s.shortOf(r.Resource), r.Resource
		}
	}
	if slot := s.missingSlot(n); slot != cluster.None {
		return AttachLimit, slot
	}
	return 0, cluster.None
}

func (s *State) shortOf(resource cluster.ResourceID) Filter {
	if s.c.Resources[resource].Attach {
		return AttachLimit
	}
	return Resources
}

// missingSlot mirrors the NodeVolumeLimits plugin. It returns the limit that the pod's volumes would exceed.
func (s *State) missingSlot(n cluster.NodeID) cluster.ResourceID {
	for _, id := range s.class.Volumes {
		slot := s.c.Volumes[id].Slot
		if slot == cluster.None {
			continue
		}
		var needed int64
		for _, other := range s.class.Volumes {
			if v := &s.c.Volumes[other]; v.Slot == slot && !s.holds(v.Tally, n) {
				needed++
			}
		}
		for _, r := range s.class.Requests {
			if r.Resource == slot {
				needed += r.Amount
			}
		}
		if needed > 0 && s.usedOn(n)[slot]+needed > s.allocatableOn(n)[slot] {
			return slot
		}
	}
	return cluster.None
}

// fixedRefusal names the filter that leaves the pod no candidate: the volumes or the selector, if there is
// a usable node at all.
func (s *State) fixedRefusal(pin cluster.NodeID) Filter {
	usable := s.eligible
	copy(usable, s.present)
	s.keepTolerated(usable, s.class)
	switch {
	case usable.Count() == 0:
		return Taints
	case !usable.Meets(s.class.Reachable):
		return VolumeAffinity
	case pin != cluster.None || !usable.Meets(s.class.Selected):
		return NodeAffinity
	}
	return VolumeAffinity
}

// Confined returns the fixed filter that leaves a pod of the class no node at all, or 0.
func (s *State) Confined(class *cluster.Class) Filter {
	if s.begin(class, cluster.None); s.candidates.Count() > 0 {
		return 0
	}
	return s.fixedRefusal(cluster.None)
}

// AnyOpen reports whether any of the nodes exists, is healthy and is not cordoned.
func (s *State) AnyOpen(nodes cluster.NodeSet) bool {
	copy(s.eligible, s.present)
	for _, marked := range s.marked {
		s.eligible.Drop(marked)
	}
	return s.eligible.Meets(nodes)
}
