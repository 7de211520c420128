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

// add records that a filter refused some nodes, for want of a resource or of None.
func (r *Refusal) add(filter Filter, short cluster.ResourceID) {
	if r.Filters |= filter; short != cluster.None && (r.Short == cluster.None || short < r.Short) {
		r.Short = short
	}
}

// passRules returns those of the nodes in one word of a NodeSet that pass the filters which count other pods.
func (s *State) passRules(word int, nodes uint64, refusal *Refusal) uint64 {
	if s.refusesAll != 0 {
		refusal.Filters |= s.refusesAll
		return 0
	}
	for i := 0; i < len(s.rules) && nodes != 0; i++ {
		r := &s.rules[i]
		if unlabelled := nodes &^ r.sums.topology.Labelled[word]; unlabelled != 0 && r.unlabelled != 0 {
			refusal.Filters |= r.unlabelled
			nodes &^= unlabelled
		}
		if refused := r.refused(word, nodes); refused != 0 {
			refusal.Filters |= r.filter
			nodes &^= refused
		}
	}
	return nodes
}

// passRoom returns those of the nodes in one word of a NodeSet that have room for the pod.
func (s *State) passRoom(word int, nodes uint64, refusal *Refusal) uint64 {
	for _, r := range s.class.Requests {
		if nodes == 0 {
			return 0
		}
		if lacking := s.lacking(word, nodes, r); lacking != 0 {
			refusal.add(s.shortOf(r.Resource), r.Resource)
			nodes &^= lacking
		}
	}
	return nodes &^ s.lackingSlots(word, nodes, refusal)
}

func (s *State) lackingSlots(word int, nodes uint64, refusal *Refusal) (lacking uint64) {
	if len(s.class.Volumes) == 0 {
		return 0
	}
	for n := range cluster.NodesIn(word, nodes) {
		if slot := s.missingSlot(n); slot != cluster.None {
			refusal.add(AttachLimit, slot)
			lacking |= 1 << (n & 63)
		}
	}
	return lacking
}

func (s *State) lacking(word int, nodes uint64, r cluster.Request) (lacking uint64) {
	if r.Resource < gauged {
		asItIs := s.rooms[0]
		if nodes&asItIs.stale[word] != 0 {
			s.measure(asItIs, word, nodes)
		}
		return asItIs.gauges[r.Resource].lacking(word, nodes, r.Amount)
	}
	for n := range cluster.NodesIn(word, nodes) {
		if s.Free(n, r.Resource) < r.Amount {
			lacking |= 1 << (n & 63)
		}
	}
	return lacking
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
		if needed > 0 && needed > s.Free(n, slot) {
			return slot
		}
	}
	return cluster.None
}

// fixedRefusal names the filter that leaves the pod no candidate: the volumes or the selector, if there is
// a usable node at all.
func (s *State) fixedRefusal(pin cluster.NodeID) Filter {
	var usable, reachable, selected uint64
	for word, nodes := range s.open.nodes {
		nodes &= s.class.Tolerated[word]
		usable, reachable, selected = usable|nodes, reachable|nodes&s.class.Reachable[word], selected|nodes&s.class.Selected[word]
	}
	switch {
	case usable == 0:
		return Taints
	case reachable == 0:
		return VolumeAffinity
	case pin != cluster.None || selected == 0:
		return NodeAffinity
	}
	return VolumeAffinity
}

// Confined returns the fixed filter that leaves a pod of the class no node at all, or 0.
func (s *State) Confined(class *cluster.Class) Filter {
	s.begin(class, cluster.None)
	for range s.candidates(0) {
		return 0
	}
	return s.fixedRefusal(cluster.None)
}

// Hopeless reports whether no node has the labels and taints for a pod of the class, whatever fails or returns.
func Hopeless(class *cluster.Class) bool {
	for word, nodes := range class.Selected {
		nodes &= class.Tolerated[word] & class.Reachable[word]
		for i := range class.Spread {
			nodes &= class.Spread[i].Topology.Labelled[word]
		}
		if nodes != 0 {
			return false
		}
	}
	return true
}

// AnyOpen reports whether any of the nodes exists, is healthy and is not cordoned.
func (s *State) AnyOpen(nodes cluster.NodeSet) bool { return s.openTo(0).nodes.Meets(nodes) }
