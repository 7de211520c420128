package sched

import (
	"iter"

	"github.com/squall-k8s/squall/internal/cluster"
)

// Rivals is all the pods that a scenario may have to place.
type Rivals struct {
	Pods int
	// Demand is their total for each resource.
	Demand []int64
}

// Add counts one more pod.
func (r *Rivals) Add(c *cluster.Cluster, class *cluster.Class) {
	r.Pods++
	for _, request := range class.Requests {
		r.Demand[request.Resource] += request.Amount
	}
	for _, id := range class.Volumes {
		if slot := c.Volumes[id].Slot; slot != cluster.None {
			r.Demand[slot]++
		}
	}
}

// Roomy reports whether the pod that Schedule just placed would have found room in any order.
//
// To shut it out, its rivals must fill each node that it fits on, in one resource or another. That takes at
// least one of them per node. It also takes a share of their total demand for that resource, and they have
// one whole share of each resource to spend.
func (s *State) Roomy(rivals *Rivals) bool {
	if len(s.feasible) >= rivals.Pods {
		return true
	}
	var shares float64
	for _, n := range s.feasible {
		used, allocatable := s.usedOn(n), s.allocatableOn(n)
		cheapest := 1.0
		consider := func(resource cluster.ResourceID, amount int64) {
			if others := rivals.Demand[resource] - amount; others > 0 {
				cheapest = min(cheapest, float64(allocatable[resource]-used[resource]-amount)/float64(others))
			}
		}
		for _, r := range s.class.Requests {
			consider(r.Resource, r.Amount)
		}
		for _, id := range s.class.Volumes {
			if slot := s.c.Volumes[id].Slot; slot != cluster.None {
				consider(slot, 1)
			}
		}
		if shares += max(cheapest, 0); cheapest >= 1 || shares >= float64(len(s.class.Requests)+len(s.class.Volumes)) {
			return true
		}
	}
	return false
}

// Contested reports whether any node that the pod could use has been given another pod since the start.
func (s *State) Contested(class *cluster.Class, pin cluster.NodeID) bool {
	s.begin(class, pin)
	for word, nodes := range s.candidates(0) {
		if nodes&s.received[word] != 0 {
			return true
		}
	}
	return false
}

// Admits reports whether the filters that depend on the node alone let a pod onto n.
func (s *State) Admits(class *cluster.Class, n cluster.NodeID) bool {
	return s.Present(n) && s.marks[n]&^class.Tolerates == 0 && class.Tolerated.Has(n) && class.Selected.Has(n) && class.Reachable.Has(n)
}

// HasRoom reports whether n has enough left of every resource that a pod requests.
func (s *State) HasRoom(class *cluster.Class, n cluster.NodeID) bool {
	for _, r := range class.Requests {
		if s.Free(n, r.Resource) < r.Amount {
			return false
		}
	}
	return true
}

// Consulted yields the tallies that decide where a pod of the class can run, each with the filter that reads it.
func (s *State) Consulted(class *cluster.Class) iter.Seq2[cluster.TallyID, Filter] {
	return func(yield func(cluster.TallyID, Filter) bool) {
		for i, tallies := range [...][]cluster.TallyID{class.Ports, class.Disks} {
			for _, tally := range tallies {
				if !yield(tally, [...]Filter{Ports, Disks}[i]) {
					return
				}
			}
		}
		for i, terms := range [...][]cluster.Term{class.Affinity, class.AntiAffinity, class.Repelled} {
			for _, term := range terms {
				if !yield(term.Tally, [...]Filter{Affinity, AntiAffinity, Repelled}[i]) {
					return
				}
			}
		}
		for i := range class.Spread {
			if !yield(class.Spread[i].Tally, Spread) {
				return
			}
		}
		for _, id := range class.Volumes {
			if v := &s.c.Volumes[id]; (v.SinglePod || v.Exclusive) && !yield(v.Tally, SinglePodVolume) {
				return
			}
		}
	}
}
