package sched

import (
	"cmp"
	"math"
	"slices"

	"github.com/squall-k8s/squall/internal/cluster"
)

// preemptionCandidates is how many nodes DefaultPreemption compares at the least.
const preemptionCandidates = 100

// Preemption is a node on which a pod fits once the victims are gone.
type Preemption struct {
	Node cluster.NodeID
	// Victims are in order of importance, highest first.
	Victims []cluster.PodID
	// violations is how many of them a budget would have protected.
	violations int
}

// Preempt mirrors the DefaultPreemption plugin in 1.34 for a pod that fits nowhere. It changes nothing.
// allowed returns how many evictions a budget permits now, which only makes a victim less welcome.
func (s *State) Preempt(class *cluster.Class, pin cluster.NodeID, luck uint64, allowed func(cluster.BudgetID) int32) (best Preemption, ok bool) {
	if class.NeverPreempts || class.Priority <= s.c.LowestPriority {
		return best, false
	}
	s.begin(class, pin)
	s.prepare()
	found := 0
	var pods []cluster.PodID
	s.scan(luck, func(n cluster.NodeID) bool {
		pods = slices.DeleteFunc(s.AppendPodsOn(pods[:0], n), func(id cluster.PodID) bool { return s.pods[id].priority >= class.Priority })
		if !s.mayHelp(n, pods) {
			return true
		}
		if ok && s.cannotBeat(best, pods) {
			found++
			return found < preemptionCandidates
		}
		option, fits := s.selectVictims(n, pods, allowed)
		s.prepare()
		if fits {
			if found++; !ok || s.compare(option, best) < 0 {
				best, ok = option, true
			}
		}
		return found < preemptionCandidates || best.violations > 0
	})
	return best, ok
}

// mayHelp is a cheap test that spares most nodes the real one.
func (s *State) mayHelp(n cluster.NodeID, lower []cluster.PodID) bool {
	filter, _ := s.check(n)
	if len(lower) == 0 || filter&(SpreadLabel|Affinity) != 0 || !s.enoughWithout(n, lower) {
		return false
	}
	if filter&Room != 0 {
		return true
	}
	for tally := range s.Consulted(s.class) {
		if slices.ContainsFunc(lower, func(id cluster.PodID) bool { return slices.Contains(s.pods[id].class.Tallies, tally) }) {
			return true
		}
	}
	return false
}

// enoughWithout reports whether n would have the CPU and memory for the pod without some others.
func (s *State) enoughWithout(n cluster.NodeID, pods []cluster.PodID) bool {
	used, allocatable := s.usedOn(n), s.allocatableOn(n)
	cpu, memory := allocatable[cluster.CPU]-used[cluster.CPU], allocatable[cluster.Memory]-used[cluster.Memory]
	for _, id := range pods {
		cpu, memory = cpu+s.pods[id].class.CPU, memory+s.pods[id].class.Memory
	}
	return (s.class.CPU == 0 || s.class.CPU <= cpu) && (s.class.Memory == 0 || s.class.Memory <= memory)
}

// cannotBeat reports whether taking any of the pods would cost more than best does.
func (s *State) cannotBeat(best Preemption, pods []cluster.PodID) bool {
	top := &s.pods[best.Victims[0]]
	return best.violations == 0 && !slices.ContainsFunc(pods, func(id cluster.PodID) bool {
		p := &s.pods[id]
		if p.priority != top.priority {
			return p.priority < top.priority
		}
		return len(best.Victims) > 1 || p.started > top.started
	})
}

// selectVictims takes all the lower pods off the node, then puts back as many as it can, most important first.
func (s *State) selectVictims(n cluster.NodeID, lower []cluster.PodID, allowed func(cluster.BudgetID) int32) (Preemption, bool) {
	fits := func() bool {
		s.prepare()
		filter, _ := s.check(n)
		return filter == 0
	}
	for _, id := range lower {
		s.count(&s.pods[id], -1)
	}
	option := Preemption{Node: n}
	possible := fits()
	slices.SortFunc(lower, s.byImportance)
	protected, others := s.splitByBudget(lower, allowed)
	for i, id := range slices.Concat(protected, others) {
		if s.count(&s.pods[id], 1); !possible || fits() {
			continue
		}
		s.count(&s.pods[id], -1)
		option.Victims = append(option.Victims, id)
		if i < len(protected) {
			option.violations++
		}
	}
	for _, id := range option.Victims {
		s.count(&s.pods[id], 1)
	}
	slices.SortFunc(option.Victims, s.byImportance)
	return option, possible && len(option.Victims) > 0
}

func (s *State) byImportance(a, b cluster.PodID) int {
	x, y := &s.pods[a], &s.pods[b]
	return cmp.Or(cmp.Compare(y.priority, x.priority), cmp.Compare(x.started, y.started), cmp.Compare(s.tieRank(a), s.tieRank(b)))
}

// ShuffleTies picks one of the orders of pods that are equally important. Start times are in whole seconds, so
// there are many such, and the real scheduler takes them as they come. 0, as at first, is the order of IDs.
func (s *State) ShuffleTies(seed uint32) { s.tieSeed = seed }

func (s *State) tieRank(id cluster.PodID) uint32 {
	if s.tieSeed == 0 {
		return uint32(id)
	}
	// Each step is one to one, so no two pods get the same rank.
	rank := (uint32(id) + s.tieSeed*0x85ebca6b) * 0x9e3779b1
	return (rank ^ rank>>15) * 0xc2b2ae35
}

func (s *State) splitByBudget(pods []cluster.PodID, allowed func(cluster.BudgetID) int32) (protected, others []cluster.PodID) {
	spent := map[cluster.BudgetID]int32{}
	for _, id := range pods {
		violates := false
		for _, budget := range s.pods[id].class.Budgets {
			if !s.c.Budgets[budget].SelectsAll {
				spent[budget]++
				violates = violates || spent[budget] > allowed(budget)
			}
		}
		if violates {
			protected = append(protected, id)
		} else {
			others = append(others, id)
		}
	}
	return protected, others
}

// compare is pickOneNodeForPreemption: the better option is the smaller.
func (s *State) compare(a, b Preemption) int {
	sum := func(p Preemption) (total int64) {
		for _, id := range p.Victims {
			total += int64(s.pods[id].priority) + math.MaxInt32 + 1 // so that more victims never weigh less
		}
		return total
	}
	x, y := &s.pods[a.Victims[0]], &s.pods[b.Victims[0]]
	return cmp.Or(
		cmp.Compare(a.violations, b.violations),
		cmp.Compare(x.priority, y.priority),
		cmp.Compare(sum(a), sum(b)),
		cmp.Compare(len(a.Victims), len(b.Victims)),
		cmp.Compare(y.started, x.started),
	)
}
