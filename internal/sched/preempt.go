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
	found, cleared := 0, s.roomFor(class.Priority)
	for word, nodes := range s.candidates(luck) {
		passing := s.passRules(word, nodes, new(Refusal))
		if nodes &= passing | s.holdingLower(word); nodes == 0 {
			continue
		}
		for n := range inTurn(word, s.roomOnceCleared(cleared, word, nodes), luck) {
			if cleared.weakest[n] == cluster.None || passing&(1<<(n&63)) == 0 && !s.mayUnblock(n) {
				continue
			}
			if ok && s.cannotBeat(best, cleared.weakest[n]) {
				found++
			} else if option, fits := s.selectVictims(n, allowed); fits {
				if found++; !ok || s.compare(option, best) < 0 {
					option.Victims = append(best.Victims[:0], option.Victims...)
					best, ok = option, true
				}
			}
			if found >= preemptionCandidates && best.violations == 0 {
				return best, ok
			}
		}
	}
	return best, ok
}

// holdingLower returns the nodes in one word of a NodeSet that may hold a lesser pod which a filter counts. Any other
// node that such a filter refuses stays refused.
func (s *State) holdingLower(word int) (nodes uint64) {
	if s.refusesAll != 0 {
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
func (s *State) mayUnblock(n cluster.NodeID) bool {
	var refusal Refusal
	s.passRules(int(n>>6), 1<<(n&63), &refusal)
	s.lower = s.appendPodsBelow(s.lower[:0], n, s.class.Priority)
	return refusal.Filters&(SpreadLabel|Affinity) == 0 && slices.ContainsFunc(s.lower, s.counted)
}

// counted reports whether the filters of the pod in hand count another.
func (s *State) counted(id cluster.PodID) bool {
	for tally := range s.Consulted(s.class) {
		if s.c.LowestIn[tally] < s.class.Priority && slices.Contains(s.pods[id].class.Tallies, tally) {
			return true
		}
	}
	return false
}

func (s *State) appendPodsBelow(pods []cluster.PodID, n cluster.NodeID, priority int32) []cluster.PodID {
	return slices.DeleteFunc(s.AppendPodsOn(pods, n), func(id cluster.PodID) bool { return s.pods[id].priority >= priority })
}

// cannotBeat reports whether even the weakest pod of a node would cost more than best does.
func (s *State) cannotBeat(best Preemption, weakest cluster.PodID) bool {
	top, p := &s.pods[best.Victims[0]], &s.pods[weakest]
	return best.violations == 0 && (p.priority > top.priority || p.priority == top.priority && len(best.Victims) == 1 && p.started <= top.started)
}

// selectVictims takes all the lower pods off the node, then puts back as many as it can, most important first.
// The victims are good until the next call.
func (s *State) selectVictims(n cluster.NodeID, allowed func(cluster.BudgetID) int32) (Preemption, bool) {
	s.lower = s.appendPodsBelow(s.lower[:0], n, s.class.Priority)
	// Most victims matter only for their requests, and then the other filters stay as they are.
	entangled := slices.ContainsFunc(s.lower, s.counted)
	slots := len(s.class.Volumes) > 0 || slices.ContainsFunc(s.class.Requests, func(r cluster.Request) bool { return s.c.Resources[r.Resource].Attach })
	count := func(id cluster.PodID, sign int32) {
		p := &s.pods[id]
		if s.countRequests(p, sign); entangled || slots && len(p.class.Volumes) > 0 {
			s.countTallies(p, sign)
		}
	}
	fits := func() bool {
		if !s.HasRoom(s.class, n) || s.missingSlot(n) != cluster.None {
			return false
		}
		if entangled {
			s.prepare()
		}
		return !entangled || s.passRules(int(n>>6), 1<<(n&63), new(Refusal)) != 0
	}
	for _, id := range s.lower {
		count(id, -1)
	}
	option := Preemption{Node: n, Victims: s.victims[:0]}
	possible := fits()
	slices.SortFunc(s.lower, s.byImportance)
	protected := s.orderByBudget(allowed)
	for i, id := range s.ordered {
		if count(id, 1); !possible || fits() {
			continue
		}
		count(id, -1)
		option.Victims = append(option.Victims, id)
		if i < protected {
			option.violations++
		}
	}
	for _, id := range option.Victims {
		count(id, 1)
	}
	if s.victims = option.Victims; entangled {
		s.prepare()
	}
	slices.SortFunc(option.Victims, s.byImportance)
	return option, possible && len(option.Victims) > 0
}

func (s *State) byImportance(a, b cluster.PodID) int {
	if order := byStanding(&s.pods[a], &s.pods[b]); order != 0 {
		return order
	}
	return cmp.Compare(s.tieRank(a), s.tieRank(b))
}

// byStanding puts the higher priority first, and then the older pod.
func byStanding(x, y *placement) int {
	if x.priority != y.priority {
		return cmp.Compare(y.priority, x.priority)
	}
	return cmp.Compare(x.started, y.started)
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

// orderByBudget fills s.ordered from s.lower, with those that a budget protects first, and returns how many they are.
func (s *State) orderByBudget(allowed func(cluster.BudgetID) int32) (protected int) {
	s.ordered, s.spent = s.ordered[:0], s.spent[:0]
	for _, id := range s.lower {
		violates := false
		for _, budget := range s.pods[id].class.Budgets {
			if s.c.Budgets[budget].SelectsAll {
				continue
			}
			s.spent = append(s.spent, budget)
			left := allowed(budget)
			for _, spent := range s.spent {
				if spent == budget {
					left--
				}
			}
			violates = violates || left < 0
		}
		if violates {
			s.ordered = slices.Insert(s.ordered, protected, id)
			protected++
		} else {
			s.ordered = append(s.ordered, id)
		}
	}
	return protected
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
