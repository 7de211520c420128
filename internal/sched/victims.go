package sched

import (
	"math"
	"slices"

	"github.com/squall-k8s/squall/internal/cluster"
)

// selectVictims takes all the lower pods off the node, then puts back as many as it can, most important first.
// It leaves the victims in s.victims: the protected by importance, then the others likewise. The node must have the CPU
// and memory once it is cleared.
func (s *State) selectVictims(n cluster.NodeID, cleared *room, allowed func(cluster.BudgetID) int32) (price price, ok bool) {
	lower := s.lesserPods(n, cleared)
	// Most victims matter only for their CPU, memory and pod slot, which takes no more than these sums.
	cpu, memory := cleared.gauges[cluster.CPU].free[n]-s.class.CPU, cleared.gauges[cluster.Memory].free[n]-s.class.Memory
	slots := cleared.gauges[cluster.PodSlots].free[n] - 1
	entangled := s.countsLower && slices.ContainsFunc(lower, s.counted)
	trial := trial{s, n, entangled || s.asksMore, entangled}
	for i := range lower {
		trial.count(lower[i].id, -1)
	}
	possible := slots >= 0 && trial.fits()
	protected := s.orderByBudget(lower, allowed)
	s.victims = s.victims[:0]
	for i, at := range s.ordered {
		p := &lower[at]
		trial.count(p.id, 1)
		if !possible || (s.class.CPU == 0 || p.cpu <= cpu) && (s.class.Memory == 0 || p.memory <= memory) && slots > 0 && trial.fits() {
			cpu, memory, slots = cpu-p.cpu, memory-p.memory, slots-1
			continue
		}
		trial.count(p.id, -1)
		s.victims = append(s.victims, *p)
		if i < protected {
			price.violations++
		}
	}
	for i := range s.victims {
		trial.count(s.victims[i].id, 1)
		price.sum += weight(s.victims[i].priority)
	}
	if entangled {
		s.prepare()
	}
	if len(s.victims) == 0 {
		return price, false
	}
	first := &s.victims[0]
	if price.violations > 0 && price.violations < len(s.victims) && byImportance(s.victims[price.violations], *first) < 0 {
		first = &s.victims[price.violations]
	}
	price.victims, price.priority, price.started = len(s.victims), first.priority, first.started
	return price, true
}

// weight is shifted, so that more victims never weigh less.
func weight(priority int32) int64 { return int64(priority) + math.MaxInt32 + 1 }

// trial really takes pods off a node and puts them back, for a preemptor that is after more than those sums tell.
type trial struct {
	s    *State
	node cluster.NodeID
	// entangled says that its filters count some of the pods.
	needed, entangled bool
}

func (t *trial) count(id cluster.PodID, sign int32) {
	if t.needed {
		t.s.occupy(&t.s.pods[id], sign, t.entangled)
	}
}

func (t *trial) fits() bool { return !t.needed || t.passes() }

func (t *trial) passes() bool {
	s, n := t.s, t.node
	if !s.HasRoom(s.class, n) || s.missingSlot(n) != cluster.None {
		return false
	}
	if t.entangled {
		s.prepare()
	}
	return !t.entangled || s.passRules(int(n>>6), 1<<(n&63), new(Refusal)) != 0
}

// orderByBudget fills s.ordered with indexes into pods, those that a budget protects first, and returns how many they are.
func (s *State) orderByBudget(pods []rung, allowed func(cluster.BudgetID) int32) (protected int) {
	s.ordered, s.unprotected, s.spent = s.ordered[:0], s.unprotected[:0], s.spent[:0]
	for i := range pods {
		violates := false
		switch budget := pods[i].budget; budget {
		case cluster.None:
		case severalBudgets:
			for _, each := range s.pods[pods[i].id].class.Budgets {
				violates = !s.c.Budgets[each].SelectsAll && s.spend(each) > allowed(each) || violates
			}
		default:
			violates = s.spend(budget) > allowed(budget)
		}
		if violates {
			s.ordered = append(s.ordered, i)
		} else {
			s.unprotected = append(s.unprotected, i)
		}
	}
	protected, s.ordered = len(s.ordered), append(s.ordered, s.unprotected...)
	return protected
}

// spend counts one more pod against a budget, and returns how many that makes.
func (s *State) spend(budget cluster.BudgetID) (spent int32) {
	s.spent = append(s.spent, budget)
	for _, each := range s.spent {
		if each == budget {
			spent++
		}
	}
	return spent
}
