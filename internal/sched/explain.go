package sched

import (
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
	verdict := Verdict{Nodes: s.present.Count()}
	note := func(filter Filter, resource cluster.ResourceID) {
		i := slices.IndexFunc(verdict.Reasons, func(r Reason) bool { return r.Filter == filter && r.Resource == resource })
		if i < 0 {
			i, verdict.Reasons = len(verdict.Reasons), append(verdict.Reasons, Reason{filter, resource, 0})
		}
		verdict.Reasons[i].Nodes++
	}
	for n := range s.present.All() {
		failed := s.failing(n)
		if first := failed & -failed; first == Resources {
			// This plugin names every resource that is short.
			for _, r := range class.Requests {
				if s.lacks(n, r) == Resources {
					note(Resources, r.Resource)
				}
			}
		} else if first != 0 {
			note(first, cluster.None)
		}
	}
	return verdict
}

// failing returns filters that refuse the pod on n. The lowest bit is the one that the scheduler would name.
func (s *State) failing(n cluster.NodeID) Filter {
	if s.pin != cluster.None && s.pin != n {
		return NodeAffinity // PreFilter rules the node out before any filter runs
	}
	class, failed := s.class, s.refusesAll
	fail := func(filter Filter, fails bool) {
		if fails {
			failed |= filter
		}
	}
	untolerated := s.marks[n] &^ class.Tolerates
	fail(Cordon, untolerated&cluster.Cordoned != 0)
	fail(Taints, untolerated != 0 || !class.Tolerated.Has(n))
	fail(NodeAffinity, !class.Selected.Has(n))
	fail(VolumeAffinity, !class.Reachable.Has(n))
	fail(AttachLimit, s.missingSlot(n) != cluster.None)
	for _, r := range class.Requests {
		failed |= s.lacks(n, r)
	}
	for i := range s.rules {
		// The rules are in the scheduler's order. Bits alone would put a later constraint's missing label first.
		if filter := s.rules[i].check(n); filter != 0 {
			return failed | filter
		}
	}
	return failed
}

func (s *State) lacks(n cluster.NodeID, r cluster.Request) Filter {
	if s.usedOn(n)[r.Resource]+r.Amount > s.allocatableOn(n)[r.Resource] {
		return s.shortOf(r.Resource)
	}
	return 0
}
