package sim

import (
	"slices"
	"time"

	"github.com/squall-k8s/squall/internal/cluster"
)

// stopsControlPlane reports whether the nodes that have failed leave no majority of the control-plane nodes.
func (s *Simulator) stopsControlPlane() bool {
	if !slices.ContainsFunc(s.scenario.Nodes, func(n cluster.NodeID) bool { return s.c.Nodes[n].ControlPlane && !s.alive(n) }) {
		return false
	}
	all, left := 0, 0
	for n := range cluster.NodeID(s.c.NodeCount) {
		if s.c.Nodes[n].ControlPlane {
			all++
			if s.alive(n) {
				left++
			}
		}
	}
	return left <= all/2
}

// takeover is how long nobody runs the controllers, if the scenario takes the node that leads them.
func (s *Simulator) takeover() time.Duration {
	if _, lost := slices.BinarySearch(s.scenario.Nodes, s.c.Leader); lost {
		return s.c.LeaderLease
	}
	return 0
}
