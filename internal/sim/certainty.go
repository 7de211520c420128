package sim

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/squall-k8s/squall/internal/cluster"
)

// A scenario whose outcome is not proved is tried in more orders: up to maxOrders, and fewer as it grows,
// so that the nodes looked at stay near orderBudget. It always gets the reverse order.
const (
	maxOrders   = 32
	orderBudget = 20_000
)

// run is a scenario played in one order. The Certainty of an impact is Certain if it is proved to hold for
// every order, Depends if it is known not to, and otherwise Likely.
type run struct {
	impacts      []Impact
	drainBlocked bool
	// unsettled says that another order could differ, perhaps for a workload that this one left alone.
	unsettled bool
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
	result.Timeline = s.timeline
	return result, nil
}

// tryOrders also returns the order that left the fewest pods serving.
func (s *Simulator) tryOrders(ctx context.Context, scenario Scenario) (result *Result, worst int, err error) {
	first, err := s.play(ctx, scenario, 0)
	if err != nil {
		return nil, 0, err
	}
	result = &Result{Impacts: first.impacts, DrainBlocked: first.drainBlocked, Averaged: s.taintOrderMatters && scenario.Mode != Reboot}
	if s.takesControlPlane() {
		result.Doubts = cluster.DoubtControlPlane
	}
	if first.unsettled || result.Averaged {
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
			result.DrainBlocked = result.DrainBlocked || next.drainBlocked
		}
		result.Impacts = merged.impacts(result.Averaged)
	}
	for i := range result.Impacts {
		impact := &result.Impacts[i]
		if impact.Varies = impact.Certainty == Depends; impact.Doubts != 0 {
			impact.Certainty = Unknown
		}
	}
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

// merger keeps each workload's worst impact over several runs.
type merger struct {
	c     *cluster.Cluster
	runs  int
	index map[cluster.WorkloadID]int
	seen  []tried
}

type tried struct {
	Impact
	// runs counts those that touched the workload, and alike those that came out as badly as Impact.
	runs, alike        int
	recovery, downtime time.Duration
}

func newMerger(c *cluster.Cluster, first *run) *merger {
	m := &merger{c: c, index: make(map[cluster.WorkloadID]int, len(first.impacts)), seen: make([]tried, 0, len(first.impacts))}
	m.add(first)
	return m
}

func (m *merger) add(r *run) {
	m.runs++
	for _, impact := range r.impacts {
		i, ok := m.index[impact.Workload]
		if !ok {
			i = len(m.seen)
			m.index[impact.Workload], m.seen = i, append(m.seen, tried{Impact: impact})
		}
		t := &m.seen[i]
		t.runs++
		certainty, doubts := max(t.Certainty, impact.Certainty), t.Doubts|impact.Doubts
		order := compareHarm(&impact, &t.Impact)
		if order != 0 {
			certainty = Depends
		}
		if order > 0 {
			*t = tried{Impact: impact, runs: t.runs}
		}
		if order >= 0 {
			t.alike, t.recovery, t.downtime = t.alike+1, t.recovery+max(impact.Recovery, 0), t.downtime+impact.Downtime
		}
		t.Certainty, t.Doubts = certainty, doubts
	}
}

func (m *merger) impacts(average bool) []Impact {
	impacts := make([]Impact, len(m.seen))
	for i, t := range m.seen {
		if t.runs < m.runs && (t.Min < t.Before || t.blocksDrain()) {
			t.Certainty = Depends
		}
		if average && t.Recovery != cluster.Never {
			t.Recovery = (t.recovery / time.Duration(t.alike)).Round(time.Second)
			t.Downtime = (t.downtime / time.Duration(t.alike)).Round(time.Second)
		}
		impacts[i] = t.Impact
	}
	slices.SortFunc(impacts, byWorkload)
	return impacts
}

func byWorkload(a, b Impact) int { return cmp.Compare(a.Workload, b.Workload) }

// compareHarm is positive if a is the worse of two impacts on one workload.
func compareHarm(a, b *Impact) int {
	blocks := func(i *Impact) int {
		if i.blocksDrain() {
			return 1
		}
		return 0
	}
	return cmp.Or(cmp.Compare(a.Outcome, b.Outcome), cmp.Compare(b.After, a.After), cmp.Compare(b.Min, a.Min),
		cmp.Compare(a.Data, b.Data), cmp.Compare(blocks(a), blocks(b)))
}
