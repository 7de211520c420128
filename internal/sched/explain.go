package sched

import (
	"math/bits"
	"slices"

	"github.com/squall-k8s/squall/internal/cluster"
)

// Verdict is the scheduler's account of a pod that it cannot place.
type Verdict struct {
	Nodes   int
	Reasons []Reason
}

// Reason is a filter, and how many nodes it refused.
type Reason struct {
	Filter Filter
	// Resource is the one that is short, or None.
	Resource cluster.ResourceID
	Nodes    int
}

// Explain gives each node's refusal as the scheduler would: by the first plugin that fails.
func (s *State) Explain(class *cluster.Class, pin cluster.NodeID) Verdict {
	s.begin(class, pin)
	s.prepare()
	verdict := Verdict{Nodes: s.present.nodes.Count()}
	for word, nodes := range s.present.nodes {
		if nodes != 0 {
			s.explain(&verdict, word, nodes)
		}
	}
	return verdict
}

// explain runs the filters in the scheduler's order, on the nodes in one word of a NodeSet.
func (s *State) explain(verdict *Verdict, word int, left uint64) {
	class := s.class
	refuse := func(filter Filter, nodes uint64) {
		verdict.add(filter, cluster.None, left&nodes)
		left &^= nodes
	}
	applyRules := func(filters Filter) {
		for i := range s.rules {
			if r := &s.rules[i]; r.filter&filters != 0 {
				if r.unlabelled != 0 {
					refuse(r.unlabelled, ^r.sums.topology.Labelled[word])
				}
				refuse(r.filter, r.refused(word, left))
			}
		}
	}
	if s.pin != cluster.None { // PreFilter rules the others out before any filter runs
		var pinned uint64
		if int(s.pin>>6) == word {
			pinned = 1 << (s.pin & 63)
		}
		refuse(NodeAffinity, ^pinned)
	}
	refuse(Cordon, ^s.openTo(class.Tolerates | everyMark&^cluster.Cordoned).nodes[word])
	refuse(Taints, ^(s.open.nodes[word] & class.Tolerated[word]))
	refuse(NodeAffinity, ^class.Selected[word])
	applyRules(Ports)
	var short, noSlot uint64
	for _, r := range class.Requests {
		if lacking := s.lacking(word, left, r); s.shortOf(r.Resource) == AttachLimit {
			noSlot |= lacking
		} else {
			verdict.add(Resources, r.Resource, lacking) // this plugin names every resource that is short
			short |= lacking
		}
	}
	left &^= short
	applyRules(Disks)
	if s.refusesAll != 0 {
		refuse(s.refusesAll, left)
	}
	refuse(AttachLimit, noSlot|s.lackingSlots(word, left, new(Refusal)))
	refuse(VolumeAffinity, ^class.Reachable[word])
	applyRules(Spread | Affinity | AntiAffinity | Repelled)
}

func (v *Verdict) add(filter Filter, resource cluster.ResourceID, nodes uint64) {
	if nodes == 0 {
		return
	}
	i := slices.IndexFunc(v.Reasons, func(r Reason) bool { return r.Filter == filter && r.Resource == resource })
	if i < 0 {
		i, v.Reasons = len(v.Reasons), append(v.Reasons, Reason{filter, resource, 0})
	}
	v.Reasons[i].Nodes += bits.OnesCount64(nodes)
}
