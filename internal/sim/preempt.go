package sim

import (
	"math"
	"slices"

	"github.com/squall-k8s/squall/internal/cluster"
	"github.com/squall-k8s/squall/internal/sched"
)

// nomination is a preemptor whose room is held for it while its victims stop. It is held only against pods of
// no higher priority, so a more important one may take it, and the preemptor must then find new victims.
type nomination struct {
	pod     cluster.PodID
	victims []cluster.PodID
}

func (s *Simulator) preempt(id cluster.PodID, preemption sched.Preemption) {
	s.edit(id).crowded = true
	s.bind(id, preemption.Node)
	s.edit(id).phase = nominated
	victims := slices.DeleteFunc(preemption.Victims, func(victim cluster.PodID) bool {
		if s.pods[victim].phase != nominated {
			return false
		}
		s.withdraw(victim) // it is not running yet, so it loses only its nomination
		s.enqueue(victim)
		return true
	})
	appendTo(&s.queue.nominations, preemption.Node, nomination{id, victims})
	for _, victim := range victims {
		s.unprove(victim)
		if !s.pods[victim].terminating {
			origin := s.edit(s.pods[victim].origin)
			origin.preemptor, origin.preemptions = s.pods[id].origin, origin.preemptions+1
		}
		s.deletePod(victim, Preempted)
	}
	s.releaseNominees(preemption.Node)
}

// withdraw gives up the room that was held for a pod. The scheduler will still try that node first.
func (s *Simulator) withdraw(id cluster.PodID) {
	held := s.queue.nominations.peek(s.pods[id].node)
	*held = slices.DeleteFunc(*held, func(n nomination) bool { return n.pod == id })
	s.placement.Unbind(id)
	p := s.edit(id)
	p.phase, p.nominatedTo, p.node, p.nominee = queued, p.node, cluster.None, true
}

// releaseNominees withdraws the preemptors of a node whose last victim has gone, and queues them to be scheduled.
func (s *Simulator) releaseNominees(n cluster.NodeID) {
	held := s.queue.nominations.peek(n)
	if held == nil {
		return
	}
	var freed []cluster.PodID
	lowest := int32(math.MaxInt32)
	for _, each := range *held {
		if p := &s.pods[each.pod]; p.phase == nominated && !slices.ContainsFunc(each.victims, func(victim cluster.PodID) bool { return s.pods[victim].phase != gone }) {
			freed, lowest = append(freed, each.pod), min(lowest, p.class.Priority)
		}
	}
	if len(freed) == 0 {
		return
	}
	for _, id := range freed {
		s.withdraw(id)
	}
	s.offerRoom(n, int64(lowest)) // the room is still held against the others
	for _, id := range freed {
		s.enqueue(id)
	}
}
