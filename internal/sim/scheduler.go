package sim

import (
	"cmp"
	"slices"

	"github.com/squall-k8s/squall/internal/cluster"
	"github.com/squall-k8s/squall/internal/sched"
)

// runScheduler places the active pods: DaemonSet pods first, as a new node gets those before it takes others,
// and then by priority.
func (s *Simulator) runScheduler() {
	q := &s.queue
	batch := q.active
	q.active = q.spare[:0]
	arrange(&s.order, batch)
	if len(batch) > 1 {
		rank := func(id cluster.PodID) int64 {
			rank := 2 * int64(s.pods[id].class.Priority)
			if s.source(id).Workload == s.order.loser {
				rank--
			}
			if s.source(id).Pin != cluster.None {
				rank += 1 << 34
			}
			return rank
		}
		slices.SortStableFunc(batch, func(a, b cluster.PodID) int { return cmp.Compare(rank(b), rank(a)) })
	}
	for _, id := range batch {
		if s.pods[id].phase == queued {
			s.schedule(id)
		}
	}
	q.spare = batch
}

func (s *Simulator) schedule(id cluster.PodID) {
	p, pin, last := s.edit(id), s.pin(id), &s.queue.lastRefusal
	if p.attempts == 0 {
		s.countNewcomer(id)
	}
	p.attempts, p.triedAt, p.triedIn = min(p.attempts, 8)+1, s.now, s.placement.Version()
	if last.class == p.class && last.pin == pin && last.version == p.triedIn {
		s.park(id, last.refusal) // its twin was refused a moment ago
		return
	}
	n, refusal := s.placement.Schedule(p.class, pin, s.order.luck())
	if n != cluster.None {
		// A pod that tolerates a dead or cordoned node may be sent there or not, by a tie.
		p.crowded = !s.placement.Roomy(&s.rivals) || p.generation != 1 ||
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
// in some orders it may still be what it was before the failure.
func (s *Simulator) allowedAsSeen(id cluster.BudgetID) int32 {
	if budget := &s.c.Budgets[id]; s.order.seesStaleBudgets {
		return budget.Allowed(budget.Healthy)
	}
	return s.allowed(id)
}

func (s *Simulator) countNewcomer(id cluster.PodID) {
	s.queue.tried = append(s.queue.tried, id)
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

// nomination is a preemptor whose room is held for it while its victims stop.
type nomination struct {
	pod     cluster.PodID
	victims []cluster.PodID
}

func (s *Simulator) preempt(id cluster.PodID, preemption sched.Preemption) {
	s.edit(id).crowded = true
	s.bind(id, preemption.Node)
	s.edit(id).phase = nominated
	s.queue.nominations = append(s.queue.nominations, nomination{id, preemption.Victims})
	for _, victim := range preemption.Victims {
		s.unprove(victim)
		if !s.pods[victim].terminating {
			s.edit(s.pods[victim].origin).preemptor = s.pods[id].origin
		}
		s.deletePod(victim, Preempted)
	}
}

// admitNominated starts the preemptors whose last victim has gone.
func (s *Simulator) admitNominated() {
	var admitted []cluster.PodID
	s.queue.nominations = slices.DeleteFunc(s.queue.nominations, func(n nomination) bool {
		if slices.ContainsFunc(n.victims, func(victim cluster.PodID) bool { return s.pods[victim].phase != gone }) {
			return false
		}
		admitted = append(admitted, n.pod)
		return true
	})
	for _, id := range admitted {
		if s.pods[id].phase == nominated {
			s.arrive(id)
		}
	}
}
