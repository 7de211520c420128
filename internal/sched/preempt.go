package sched

import (
	"cmp"
	"math"
	"slices"

	"github.com/squall-k8s/squall/internal/cluster"
)

// preemptionCandidates is how many nodes DefaultPreemption compares at the least. It goes on until it has one whose
// victims no budget protects. A large failure uses those up, and then each of its pods would search every node in
// vain. So after vainSearches, the first preemptionCandidates have to do.
const (
	preemptionCandidates = 100
	vainSearches         = 32
)

// Preemption is a node on which a pod fits once the victims are gone.
type Preemption struct {
	Node cluster.NodeID
	// Victims are in order of importance, highest first.
	Victims []cluster.PodID
}

// price is what pickOneNodeForPreemption goes by.
type price struct {
	// violations is how many of the victims a budget would have protected, and sum is that of their weights.
	violations, victims int
	sum                 int64
	// priority and started are those of the most important victim.
	priority int32
	started  int64
}

func (p *price) below(other *price) bool {
	if p.violations != other.violations {
		return p.violations < other.violations
	}
	if p.priority != other.priority {
		return p.priority < other.priority
	}
	return cmp.Or(cmp.Compare(p.sum, other.sum), cmp.Compare(p.victims, other.victims), cmp.Compare(other.started, p.started)) < 0
}

// Preempt mirrors the DefaultPreemption plugin in 1.34 for a pod that fits nowhere. It moves no pod.
// allowed returns how many evictions a budget permits now, which only makes a victim less welcome.
func (s *State) Preempt(class *cluster.Class, pin cluster.NodeID, luck uint64, allowed func(cluster.BudgetID) int32) (best Preemption, ok bool) {
	if class.NeverPreempts || class.Priority <= s.c.LowestPriority {
		return best, false
	}
	s.beginPreemption(class, pin)
	var lowest price
	found, cleared := 0, s.roomFor(class.Priority)
	for word, nodes := range s.candidates(luck) {
		passing := s.passRules(word, nodes, new(Refusal))
		if nodes &= passing | s.holdingLower(word); nodes == 0 {
			continue
		}
		for n := range inTurn(word, s.roomOnceCleared(cleared, word, nodes), luck) {
			if cleared.lower[n].pods == 0 || passing&(1<<(n&63)) == 0 && !s.mayUnblock(n, cleared) {
				continue
			}
			if ok && !s.mayBeat(&lowest, cleared, n) {
				found++
			} else if price, fits := s.selectVictims(n, cleared, allowed); fits {
				if found++; !ok || price.below(&lowest) {
					best.Node, best.Victims, lowest, ok = n, best.Victims[:0], price, true
					slices.SortFunc(s.victims, byImportance)
					for i := range s.victims {
						best.Victims = append(best.Victims, s.victims[i].id)
					}
				}
			}
			if found >= preemptionCandidates && (lowest.violations == 0 || s.searchedInVain >= vainSearches) {
				return best, ok
			}
		}
	}
	if lowest.violations > 0 {
		s.searchedInVain++
	}
	return best, ok
}

func (s *State) beginPreemption(class *cluster.Class, pin cluster.NodeID) {
	s.begin(class, pin)
	s.prepare()
	s.countsLower = false
	for tally := range s.Consulted(class) {
		s.countsLower = s.countsLower || s.c.LowestIn[tally] < class.Priority
	}
	s.asksMore = slices.ContainsFunc(class.Requests, func(r cluster.Request) bool { return r.Resource >= gauged }) ||
		slices.ContainsFunc(class.Volumes, func(id cluster.VolumeID) bool { return s.c.Volumes[id].Slot != cluster.None })
}

// holdingLower returns the nodes in one word of a NodeSet that may hold a lesser pod which a filter counts. Any other
// node that such a filter refuses stays refused.
func (s *State) holdingLower(word int) (nodes uint64) {
	if !s.countsLower {
		return 0
	} else if s.refusesAll != 0 {
		return math.MaxUint64
	}
	for i := range s.rules {
		if sums := s.rules[i].sums; s.c.LowestIn[sums.tally] < s.class.Priority {
			nodes |= sums.holders[word]
		}
	}
	return nodes
}

// roomOnceCleared returns those of the nodes in one word that would have the CPU and memory without their lesser pods.
func (s *State) roomOnceCleared(cleared *room, word int, nodes uint64) uint64 {
	s.measure(cleared, word, nodes)
	for _, r := range s.class.Requests {
		if r.Resource == cluster.CPU || r.Resource == cluster.Memory {
			nodes &^= cleared.gauges[r.Resource].lacking(word, nodes, r.Amount)
		}
	}
	return nodes
}

// mayUnblock is a cheap test, for a node that a filter on other pods refuses, which spares most the real one.
func (s *State) mayUnblock(n cluster.NodeID, cleared *room) bool {
	var refusal Refusal
	s.passRules(int(n>>6), 1<<(n&63), &refusal)
	return refusal.Filters&(SpreadLabel|Affinity) == 0 && slices.ContainsFunc(s.lesserPods(n, cleared), s.counted)
}

// counted reports whether the filters of the pod in hand count a lesser one.
func (s *State) counted(other rung) bool {
	for tally := range s.Consulted(s.class) {
		if s.c.LowestIn[tally] <= other.priority && slices.Contains(s.pods[other.id].class.Tallies, tally) {
			return true
		}
	}
	return false
}

// mayBeat works out the least that a node could cost: as few victims as its largest would allow, each as
// unimportant as its weakest.
func (s *State) mayBeat(lowest *price, cleared *room, n cluster.NodeID) bool {
	lower, victims := &cleared.lower[n], int64(1)
	if lowest.violations == 0 && lower.priority == lowest.priority && lowest.victims > 1 {
		if short := s.class.CPU - s.Free(n, cluster.CPU); s.class.CPU > 0 && short > 0 {
			victims = max(victims, (short-1)/lower.cpu+1)
		}
		if short := s.class.Memory - s.Free(n, cluster.Memory); s.class.Memory > 0 && short > 0 {
			victims = max(victims, (short-1)/lower.memory+1)
		}
	}
	least := price{victims: int(victims), sum: victims * weight(lower.priority), priority: lower.priority, started: lower.started}
	return least.below(lowest)
}
