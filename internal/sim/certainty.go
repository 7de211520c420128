package sim

import (
	"context"
	"slices"

	"github.com/squall-k8s/squall/internal/cluster"
)

// A scenario whose outcome is not proved is tried in more orders: up to maxOrders, and fewer as it grows,
// so that the nodes looked at stay near orderBudget. It always gets the reverse order.
const (
	maxOrders   = 128
	orderBudget = 20_000
)

// run is a scenario played in one order. The Certainty of an impact is Certain if it is proved to hold for
// every order, Depends if it is known not to, and otherwise Likely.
type run struct {
	impacts    []Impact
	hung       []cluster.NodeID
	outages    []ProviderOutage
	shortfalls []Shortfall
}

// Run predicts what a scenario does. It fails only if ctx ends.
func (s *Simulator) Run(ctx context.Context, scenario Scenario) (*Result, error) {
	result, _, err := s.tryOrders(ctx, scenario)
	return result, err
}

// Narrate is Run with a timeline, and the scheduler's verdict on each pod that is left Pending.
func (s *Simulator) Narrate(ctx context.Context, scenario Scenario) (*Result, error) {
	s.narrating = true
	defer func() { s.narrating = false }()
	result, worst, err := s.tryOrders(ctx, scenario)
	if err == nil && worst != s.order.number {
		_, err = s.play(ctx, scenario, worst)
	}
	if err != nil {
		return nil, err
	}
	result.Timeline = slices.Clone(s.timeline)
	s.addImpaired(result)
	return result, nil
}

// tryOrders also returns the order that left the fewest pods serving.
func (s *Simulator) tryOrders(ctx context.Context, scenario Scenario) (result *Result, worst int, err error) {
	first, err := s.play(ctx, scenario, 0)
	if err != nil {
		return nil, 0, err
	}
	result = &Result{Impacts: first.impacts, Hung: first.hung, Outages: first.outages, Shortfalls: first.shortfalls, Averaged: s.taintOrderMatters && scenario.Mode == Crash}
	result.IdleDisksLost = s.idleDisksLost()
	s.suspects = s.suspects[:0]
	for _, impact := range first.impacts {
		if impact.Certainty != Certain {
			s.suspects = append(s.suspects, impact.Workload)
		}
	}
	if len(s.suspects) > 0 || result.Averaged {
		orders := min(max(orderBudget/(1+s.rivals.Pods*min(s.c.NodeCount, 32)), 2), maxOrders)
		merged := newMerger(s.c, first)
		for number, worstLoss := 1, first.loss(); number < orders; number++ {
			next, err := s.play(ctx, scenario, number)
			if err != nil {
				return nil, 0, err
			}
			if loss := next.loss(); loss > worstLoss {
				worst, worstLoss = number, loss
			}
			merged.add(next)
			result.Outages, result.Shortfalls = worstOutages(result.Outages, next.outages), WorstShortfalls(result.Shortfalls, next.shortfalls)
			if len(next.hung) > len(result.Hung) {
				result.Hung = next.hung
			}
		}
		result.Impacts = merged.impacts(result.Averaged, !scenario.drains())
	}
	for i := range result.Impacts {
		impact := &result.Impacts[i]
		if impact.Varies = impact.Certainty == Depends; impact.Doubts != 0 {
			impact.Certainty = Unknown
		} else if scenario.Repair != NoRepair { // nothing in the cluster says how soon a repair really comes
			impact.Certainty = max(impact.Certainty, Likely)
		}
	}
	s.followOutages(result)
	return result, worst, nil
}

// loss ranks runs: by workloads left down, then by pods left missing, then by pods missing at the worst moment.
func (r *run) loss() (loss int64) {
	for i := range r.impacts {
		impact := &r.impacts[i]
		loss += int64(impact.Before-impact.After)<<20 + int64(impact.Before-impact.Min)
		if impact.Outcome == Stuck {
			loss += 1 << 40
		}
	}
	return loss
}
