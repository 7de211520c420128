package sim

import (
	"slices"

	"github.com/squall-k8s/squall/internal/cluster"
	"github.com/squall-k8s/squall/internal/sched"
)

// An upgrade drains, restarts and uncordons one node at a time, and waits for nothing else in between. Only
// budgets hold it back for pods that are not Ready yet.

// upgradeOrder puts the control plane first, as its version may not fall behind a kubelet's. A node that is
// down has nothing to drain, and is not brought back by this.
func (s *Simulator) upgradeOrder() (nodes []cluster.NodeID) {
	for _, controlPlane := range []bool{true, false} {
		for _, n := range s.scenario.Nodes {
			if node := &s.c.Nodes[n]; node.Ready && node.ControlPlane == controlPlane {
				nodes = append(nodes, n)
			}
		}
	}
	return nodes
}

// restartNode follows a drain. A node that could not be emptied is passed over, so that later hangs show too.
func (s *Simulator) restartNode() {
	n := s.drain.nodes[s.drain.index]
	if s.drain.failed {
		s.uncordonNode()
		return
	}
	s.crashNodes([]cluster.NodeID{n})
}

func (s *Simulator) uncordonNode() {
	n := s.drain.nodes[s.drain.index]
	if s.c.Nodes[n].Marks&cluster.Cordoned == 0 {
		s.noteNode(Uncordoned, n)
		s.placement.SetNode(n, true, s.placement.Marks(n)&^cluster.Cordoned)
	}
	s.pruneRefused()
	s.nodesChanged()
	after(s, raceWindow+s.variation(), drainNode, int32(s.drain.index+1))
}

// pruneRefused keeps each node from looking at every pod that was ever refused, and from trying again a long queue
// of pods that no node could take.
func (s *Simulator) pruneRefused() {
	q := &s.queue
	long := len(q.refused) > q.room.long
	q.refused = slices.DeleteFunc(q.refused, func(id cluster.PodID) bool {
		p := &s.pods[id]
		if long && p.parked && p.refusal.Filters&sched.Room == 0 && sched.Hopeless(p.class) {
			q.hopeless = append(q.hopeless, id)
			return true
		}
		return p.phase > nominated
	})
}
