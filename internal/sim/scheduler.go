package sim

import (
	"cmp"
	"context"
	"slices"

	"github.com/squall-k8s/squall/internal/cluster"
	"github.com/squall-k8s/squall/internal/sched"
)

// rankedPod has its rank at hand, which a sort would otherwise look up many times.
type rankedPod struct {
	rank  int64
	place int32
	pod   cluster.PodID
}

// runScheduler places the active pods: DaemonSet pods first, as a new node gets those before it takes others,
// and then by priority. That holds only within the active queue. In 1.34 a woken pod that is still backing off goes
// to the backoff queue, which comes second and is sorted by expiry. The expiry turns on how often and when the pod
// was tried, which no dump shows, so some orders take such pods last and at random.
func (s *Simulator) runScheduler(ctx context.Context) {
	q := &s.queue
	batch := q.active
	q.active = q.spare[:0]
	arrange(&s.order, batch)
	if len(batch) > 1 {
		rank := func(id cluster.PodID) int64 {
			rank := 4 * int64(s.pods[id].class.Priority)
			if s.order.retriesByBackoff && s.pods[id].refusal.Filters != 0 && !s.pods[id].nominee {
				rank = -1 << 34 // below every priority
			}
			if s.pods[id].nominee && s.order.backsOff {
				rank += 1 << 35
			} else if s.pods[id].nominee {
				rank++
			} else if s.pods[id].workload == s.order.loser {
				rank--
			}
			if s.source(id).Pin != cluster.None {
				rank += 1 << 35
			}
			return rank
		}
		q.ranked = q.ranked[:0]
		for i, id := range batch {
			q.ranked = append(q.ranked, rankedPod{rank(id), int32(i), id})
		}
		slices.SortFunc(q.ranked, func(a, b rankedPod) int { return cmp.Or(cmp.Compare(b.rank, a.rank), cmp.Compare(a.place, b.place)) })
		for i := range batch {
			batch[i] = q.ranked[i].pod
		}
	}
	for _, id := range batch {
		if s.interrupted(ctx) { // one batch can be most of a cluster
			break
		}
		if s.pods[id].phase == queued {
			s.schedule(id)
		}
	}
	q.spare = batch
	s.offerAgain()
}

func (s *Simulator) schedule(id cluster.PodID) {
	p, pin, last := s.edit(id), s.pin(id), &s.queue.lastRefusal
	if p.attempts == 0 {
		s.countNewcomer(id)
	}
	p.attempts, p.triedAt, p.triedIn = min(p.attempts, 8)+1, s.now, s.placement.Version()
	if !p.nominee && last.class == p.class && last.pin == pin && last.version == p.triedIn {
		s.park(id, last.refusal) // its twin was refused a moment ago
		return
	}
	n, refusal := cluster.NodeID(cluster.None), sched.Refusal{}
	if p.nominee {
		n, _ = s.placement.Schedule(p.class, p.nominatedTo, 0)
	}
	if p.nominee = false; n == cluster.None {
		n, refusal = s.placement.Schedule(p.class, pin, s.order.luck())
	}
	if n != cluster.None {
		// Pods that are Pending today are not among the rivals, yet any of them may be retried ahead of this one.
		p.crowded = p.crowded || p.refusal.Filters != 0 && len(s.stranded) > 0
		// A pod that tolerates a dead or cordoned node may be sent there or not, by a tie.
		p.crowded = p.crowded || p.generation != 1 || !s.placement.Roomy(&s.rivals) ||
			pin == cluster.None && p.class.Tolerates&(cluster.UnreachableNoSchedule|cluster.Cordoned) != 0
		s.bind(id, n)
		s.arrive(id)
		return
	}
	if preemption, ok := s.placement.Preempt(p.class, pin, s.order.luck(), s.allowedAsSeen); ok {
		s.preempt(id, preemption)
		return
	}
	*last = refused{p.class, pin, p.triedIn, refusal}
	s.park(id, refusal)
}

// allowedAsSeen is what the scheduler reads in a budget's status. That lags behind a burst of evictions, so
// in some orders it may still be what it was before the failure. And of two budgets over one pod the controller
// updates only one when the pod changes, so the other may allow nothing for minutes.
func (s *Simulator) allowedAsSeen(id cluster.BudgetID) int32 {
	switch budget := &s.c.Budgets[id]; {
	case s.order.neglectsOverlaps && budget.Overlaps:
		return 0
	case s.order.seesStaleBudgets:
		return budget.Allowed(budget.Healthy)
	}
	return s.allowed(id)
}

func (s *Simulator) countNewcomer(id cluster.PodID) {
	s.queue.tried = append(s.queue.tried, id)
	if s.scenario.Timeout > 0 {
		for _, budget := range s.pods[id].class.Budgets {
			appendTo(&s.drain.arrivals, budget, id)
		}
	}
	for _, tally := range s.pods[id].class.Tallies {
		count, fresh := s.newcomers.touch(tally)
		if fresh {
			*count = 0
		}
		*count++
	}
}

func (s *Simulator) bind(id cluster.PodID, n cluster.NodeID) {
	s.edit(id).node = n
	s.placement.Bind(id, n)
	s.podBound(id)
}
