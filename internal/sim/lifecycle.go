package sim

import (
	"slices"
	"time"

	"github.com/squall-k8s/squall/internal/cluster"
	"github.com/squall-k8s/squall/internal/timing"
)

// This file mirrors pkg/controller/nodelifecycle and pkg/controller/tainteviction in 1.34.

// node is the state of a node that the scenario has touched.
type node struct {
	// alive is what is true, and ready what the API believes.
	alive, ready bool
	// noticedAt is when it and its pods were marked not Ready, or 0.
	noticedAt time.Duration
}

// maxBounces bounds how often a pod's replacements are evicted from a dead node that they keep going back to.
const maxBounces = 2

func (s *Simulator) node(n cluster.NodeID) *node {
	state, fresh := s.nodes.touch(n)
	if fresh {
		*state = node{alive: s.c.Nodes[n].Ready, ready: s.c.Nodes[n].Ready}
	}
	return state
}

func (s *Simulator) alive(n cluster.NodeID) bool {
	if state := s.nodes.peek(n); state != nil {
		return state.alive
	}
	return s.c.Nodes[n].Ready
}

func (s *Simulator) addMarks(n cluster.NodeID, marks cluster.Marks) {
	s.placement.SetNode(n, true, s.placement.Marks(n)|marks)
}

// stopMachines silences them all before anything answers.
func (s *Simulator) stopMachines(nodes []cluster.NodeID, what What) {
	for _, n := range nodes {
		s.noteNode(what, n)
		s.node(n).alive = false
	}
	s.setMachinesDown(!s.scenario.Mode.Drains())
	for _, n := range nodes {
		for _, id := range s.placement.AppendPodsOn(nil, n) {
			s.setServing(id, false)
		}
		s.refresh(s.c.Nodes[n].Provides)
	}
}

func (s *Simulator) setMachinesDown(down bool) {
	if s.machinesDown == down {
		return
	}
	s.machinesDown = down
	for _, m := range s.scenario.Machines {
		s.noteMachine(m)
	}
	for _, m := range s.scenario.Machines {
		s.refresh(s.c.Machines[m].Provides)
	}
}

func (s *Simulator) setFailed(nodes []cluster.NodeID) {
	s.failed, s.leaderFailed = nodes, slices.Contains(nodes, s.c.Leader)
}

func (s *Simulator) crashNodes(nodes []cluster.NodeID) {
	s.setFailed(nodes)
	s.stopMachines(nodes, Failed)
	for _, n := range nodes {
		if s.scenario.Mode == Fence {
			s.fence(n)
		} else {
			s.applyTaints(n) // a node that is down already has some
		}
	}
	detection := s.takeover() + s.c.Timings.Detection()
	if s.scenario.Mode == Reboot || s.scenario.Mode == Upgrade {
		after(s, s.scenario.After, returnNodes, int32(0))
		// Whether a pod is evicted before its node returns can turn on when the last heartbeat was.
		detection -= s.order.upTo(s.c.Timings.NodeMonitorGracePeriod / 5)
		if s.headless() == cluster.None {
			s.doubtEvictionsBeforeReturn()
		}
	}
	s.detectAt = s.now + detection
	after(s, detection, detectNodes, int32(0))
	if s.scenario.Repair != NoRepair {
		after(s, s.c.Timings.NodeRepair, repairNodes, int32(0))
	}
}

func (s *Simulator) fence(n cluster.NodeID) {
	s.noteNode(Fenced, n)
	s.addMarks(n, cluster.OutOfService)
	s.applyTaints(n)
}

func (s *Simulator) applyTaints(n cluster.NodeID) {
	for _, id := range s.placement.AppendPodsOn(nil, n) {
		s.startToleration(id)
	}
	s.collectFenced(n)
}

func (s *Simulator) doubtEvictionsBeforeReturn() {
	earliest := s.c.Timings.Detection() - s.c.Timings.NodeMonitorGracePeriod/5
	for _, n := range s.failed {
		for _, id := range s.placement.AppendPodsOn(nil, n) {
			if stay := s.pods[id].class.EvictUnreachable; stay != cluster.Never && earliest+stay < s.scenario.After {
				s.unprove(id)
			}
		}
	}
}

func (s *Simulator) detectNodes() {
	if s.now < s.detectAt {
		return // the node that this was due for is back, and another has gone
	}
	// Zone by zone: how many more are down, and which of them wait for the NoExecute taint.
	down, waiting := map[int32]int{}, map[int32][]cluster.NodeID{}
	var zones []int32
	for _, n := range s.failed {
		state, zone := s.node(n), s.c.Nodes[n].Zone
		if state.alive || !s.placement.Present(n) {
			continue // it came back in time, or was deleted
		}
		if state.ready {
			s.markNotReady(n)
			if !s.c.Nodes[n].Uncounted {
				down[zone]++
			}
		}
		if s.placement.Marks(n)&(cluster.UnreachableNoExecute|cluster.NotReadyNoExecute) == 0 {
			if len(waiting[zone]) == 0 {
				zones = append(zones, zone)
			}
			waiting[zone] = append(waiting[zone], n)
		}
	}
	allDown := true
	for zone := range s.c.Zones {
		z := &s.c.Zones[zone]
		allDown = allDown && z.NotReady+down[int32(zone)] == z.Counted
	}
	for _, zone := range zones {
		if allDown {
			s.haltTaints(waiting[zone]) // the controller suspects its own network
		} else {
			s.queueTaints(waiting[zone], s.evictionRate(&s.c.Zones[zone], down[zone]))
		}
	}
	s.nodesChanged()
}

func (s *Simulator) markNotReady(n cluster.NodeID) {
	s.noteNode(Detected, n)
	s.node(n).ready, s.node(n).noticedAt = false, s.now
	s.addMarks(n, cluster.UnreachableNoSchedule)
	for _, id := range s.placement.AppendPodsOn(nil, n) {
		s.setReady(id, false)
	}
	s.collectFenced(n)
}

// evictionRate is ComputeZoneState and setLimiterInZone. A wholly dead zone is evicted at the normal rate,
// and a mostly dead one slowly or not at all.
func (s *Simulator) evictionRate(zone *cluster.Zone, newlyDown int) float64 {
	t, down := &s.c.Timings, zone.NotReady+newlyDown
	switch {
	case down == zone.Counted || down <= 2 || float32(down)/float32(zone.Counted) < float32(t.UnhealthyZoneThreshold):
		return t.NodeEvictionRate
	case zone.Counted > t.LargeClusterSizeThreshold:
		return t.SecondaryNodeEvictionRate
	}
	return 0
}

func (s *Simulator) queueTaints(nodes []cluster.NodeID, rate float64) {
	if rate <= 0 {
		s.haltTaints(nodes)
		for _, n := range nodes {
			for _, id := range s.c.Nodes[n].Pods {
				if style := s.styleOf(id); s.scenario.Mode == Crash && s.pods[id].class.EvictUnreachable != cluster.Never &&
					(style == cluster.Replicated || style == cluster.Batch) {
					s.workloadOf(id).certainty = Depends
				}
			}
		}
		return
	}
	s.taintOrderMatters = s.taintOrderMatters || len(nodes) > 1
	arrange(&s.order, nodes)
	for i, n := range nodes {
		after(s, time.Duration(min(float64(i)/rate*float64(time.Second), float64(timing.Longest))), taintNode, n)
	}
}

// haltTaints taints no node in order 0, which is the bad case. Nodes really time out on different polls, so
// one or two get their taint before the controller sees how many are down. The other orders take turns at that.
func (s *Simulator) haltTaints(nodes []cluster.NodeID) {
	lucky := func(i int) bool {
		turn := s.order.number - 1
		return turn >= 0 && (i == turn%len(nodes) || turn >= len(nodes) && i == (turn+turn/len(nodes))%len(nodes))
	}
	for i, n := range nodes {
		if lucky(i) && s.c.Timings.NodeEvictionRate > 0 {
			after(s, s.order.race(), taintNode, n)
			continue
		}
		s.noteNode(TaintHalted, n)
	}
}

func (s *Simulator) taintNode(n cluster.NodeID) {
	if s.node(n).ready || !s.placement.Present(n) {
		return
	}
	if gate := s.firstDown(s.c.NodeGates); gate != cluster.None {
		await(s, gate, taintNode, n)
		for _, id := range s.placement.AppendPodsOn(nil, n) {
			if s.pods[id].class.EvictUnreachable != cluster.Never {
				s.markHeld(id, gate)
			}
		}
		return
	}
	s.noteNode(Tainted, n)
	s.addMarks(n, cluster.UnreachableNoExecute)
	for _, id := range s.placement.AppendPodsOn(nil, n) {
		s.startToleration(id)
	}
	s.nodeTainted()
}

// startToleration sets the time at which the taint manager deletes a pod, unless an earlier one is set.
func (s *Simulator) startToleration(id cluster.PodID) {
	p := &s.pods[id]
	stay := p.class.EvictAfter(s.placement.Marks(p.node))
	if stay == cluster.Never || p.terminating || s.styleOf(id) == cluster.Static {
		return
	}
	if p.bounces >= maxBounces {
		if !s.source(id).Bypasses { // it goes on, and one of them may land on a living node
			s.workloadOf(id).certainty = Depends
		}
		return
	}
	if delay := stay + s.race(id); p.due == cluster.Never || s.now+delay < p.due {
		p = s.edit(id)
		p.due, p.tolerated = s.now+delay, stay
		after(s, delay, expireToleration, id)
	}
}

// expireToleration is the taint manager deleting a pod. If a webhook refuses, it tries five times in 50 ms and
// then forgets the pod, until the node's NoExecute taints change and startToleration runs again.
func (s *Simulator) expireToleration(id cluster.PodID) {
	p := s.edit(id)
	if p.due == cluster.Never || p.due > s.now || p.terminating {
		return // it has been called off, or overtaken
	}
	gate := s.firstDown(p.class.Gates.Delete)
	if gate == cluster.None {
		s.deletePod(id, Evicted)
		return
	}
	s.noteAwaited(EvictionRefused, id, gate)
	p.due, p.heldBy, p.keptBy = cluster.Never, gate, gate
	s.workloadOf(id).doubts |= s.c.Providers[gate].Doubts
}

func (s *Simulator) returnNodes() {
	for _, n := range s.failed {
		s.noteNode(Returned, n)
		*s.node(n) = node{alive: true, ready: true}
		s.placement.SetNode(n, true, s.placement.Marks(n)&^cluster.Unhealthy)
	}
	s.setMachinesDown(false)
	for _, n := range s.failed {
		s.refresh(s.c.Nodes[n].Provides)
	}
	for _, n := range s.failed {
		s.restartPods(n)
	}
	s.rouseStranded(cluster.None)
	s.nodesChanged()
	if s.scenario.Mode == Upgrade {
		s.uncordonNode()
	}
}

// deleteNodes takes away the Node objects of machines that have stopped.
func (s *Simulator) deleteNodes(nodes []cluster.NodeID) {
	s.deleted = nodes
	for _, n := range nodes {
		s.node(n).ready = false
		s.placement.SetNode(n, false, 0)
		for _, id := range s.placement.AppendPodsOn(nil, n) {
			s.collectOrphan(id)
		}
	}
	for _, id := range s.podsOn(nodes) {
		s.placement.Unbind(id) // the scheduler forgets a deleted node's pods at once
	}
	s.rouseStranded(cluster.None)
	s.nodesChanged()
}

// repairNodes is a node group or a remediation controller giving up on its dead machines.
func (s *Simulator) repairNodes() {
	var nodes []cluster.NodeID
	for _, n := range s.failed {
		switch node := &s.c.Nodes[n]; {
		case node.OnlyFenced:
			s.fence(n)
			for _, id := range node.Pods { // those that are gone may still hold their volumes
				s.releaseVolumes(id)
			}
		case node.Repaired:
			s.noteNode(NodeDeleted, n)
			nodes = append(nodes, n)
		}
	}
	s.deleteNodes(nodes)
	if s.scenario.Repair == RepairReplaces {
		after(s, s.c.Timings.NodeJoin, joinNodes, int32(0))
	}
}

func (s *Simulator) joinNodes() {
	for _, n := range s.deleted {
		s.noteNode(Joined, s.c.Spare(n))
		s.placement.SetNode(s.c.Spare(n), true, 0)
	}
	for _, n := range s.deleted {
		s.createDaemonPods(n)
	}
	s.nodesChanged()
}
