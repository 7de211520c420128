package sched

import (
	"cmp"

	"github.com/squall-k8s/squall/internal/cluster"
)

// ladder is a node's pods in order of importance, with what preemption needs to know of each. A preemptor weighs
// the pods of a hundred nodes, and following pointers to them would be most of its cost.
type ladder struct {
	rungs []rung
	// built says that it follows the node's pods. sorted says that they are in order, with ties broken by seed.
	built, sorted bool
	seed          uint32
}

type rung struct {
	id       cluster.PodID
	priority int32
	tieRank  uint32
	// budget is the one that preemption heeds for it, or None, or severalBudgets.
	budget      cluster.BudgetID
	started     int64
	cpu, memory int64
}

const severalBudgets = cluster.None - 1

func (s *State) rungOf(id cluster.PodID) rung {
	p := &s.pods[id]
	r := rung{id: id, priority: p.class.Priority, budget: cluster.None, started: p.started, cpu: p.class.CPU, memory: p.class.Memory}
	if budgets := p.class.Budgets; len(budgets) > 1 {
		r.budget = severalBudgets
	} else if len(budgets) == 1 && !s.c.Budgets[budgets[0]].SelectsAll {
		r.budget = budgets[0]
	}
	return r
}

// byImportance puts the higher priority first, and then the older pod.
func byImportance(a, b rung) int {
	switch {
	case a.priority != b.priority:
		return cmp.Compare(b.priority, a.priority)
	case a.started != b.started:
		return cmp.Compare(a.started, b.started)
	}
	return cmp.Compare(a.tieRank, b.tieRank)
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

// ladderOf is in any order.
func (s *State) ladderOf(n cluster.NodeID) *ladder {
	l := &s.ladders[n]
	if !l.built {
		pods := s.AppendPodsOn(nil, n)
		l.rungs, l.built = make([]rung, len(pods)), true
		for i, id := range pods {
			l.rungs[i] = s.rungOf(id)
		}
	}
	return l
}

// lesserPods returns those of a node's pods that its room is measured without, most important first. That measure
// must be up to date. They are good until the node changes.
func (s *State) lesserPods(n cluster.NodeID, cleared *room) []rung {
	l := s.ladderOf(n)
	rungs := l.rungs
	if !l.sorted || l.seed != s.tieSeed {
		l.sorted, l.seed = true, s.tieSeed
		for i := range rungs { // by insertion, as only newcomers and ties are out of place
			next, at := rungs[i], i
			for next.tieRank = s.tieRank(next.id); at > 0 && byImportance(next, rungs[at-1]) < 0; at-- {
				rungs[at] = rungs[at-1]
			}
			rungs[at] = next
		}
	}
	return rungs[len(rungs)-int(cleared.lower[n].pods):]
}

// follow is for a pod that has come to a node, or with sign -1 has left it.
func (s *State) follow(l *ladder, id cluster.PodID, sign int32) {
	if sign > 0 {
		l.rungs, l.sorted = append(l.rungs, s.rungOf(id)), false
		return
	}
	for i := range l.rungs {
		if l.rungs[i].id == id {
			l.rungs = append(l.rungs[:i], l.rungs[i+1:]...)
			return
		}
	}
}
