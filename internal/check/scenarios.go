package check

import (
	"maps"
	"slices"

	"github.com/squall-k8s/squall/internal/cluster"
	"github.com/squall-k8s/squall/internal/sim"
)

// Scope is how much of the cluster a scenario takes.
type Scope uint8

// The scopes, from the most everyday.
const (
	OneNode Scope = iota
	OneZone
	// Everything stops all at once, so only what never comes back counts.
	Everything
	// Chosen is whatever the user named.
	Chosen
)

// Scenario is a failure with the targets that name it.
type Scenario struct {
	sim.Scenario
	Targets []string
	Scope   Scope
	// rank is its place among the scenarios of a check, which settles ties.
	rank int
}

// scenarios lists every single failure of c.
func scenarios(c *cluster.Cluster) []*Scenario {
	var list []*Scenario
	add := func(mode sim.Mode, scope Scope, target string, nodes []cluster.NodeID) {
		// A drain has no timeout here: one that is merely slow is not blocked.
		list = append(list, &Scenario{sim.Scenario{Mode: mode, Nodes: nodes, After: sim.DefaultAfter}, []string{target}, scope, len(list)})
	}
	var living, workers []cluster.NodeID
	zones := map[string][]cluster.NodeID{}
	for n := range cluster.NodeID(c.NodeCount) {
		node := &c.Nodes[n]
		if node.Placeholder() || !node.Ready {
			continue // a node that is down has failed already
		}
		living = append(living, n)
		if !node.ControlPlane {
			workers = append(workers, n)
		}
		if zone := node.ZoneName(); zone != "" {
			zones[zone] = append(zones[zone], n)
		}
	}
	for _, mode := range []sim.Mode{sim.Crash, sim.Drain} {
		for i, n := range living {
			add(mode, OneNode, "node/"+c.Nodes[n].Name, living[i:i+1])
		}
	}
	for _, zone := range slices.Sorted(maps.Keys(zones)) {
		if len(zones[zone]) < len(living) {
			add(sim.Crash, OneZone, "zone/"+zone, zones[zone])
		}
	}
	if len(living) > 0 {
		add(sim.Reboot, Everything, cluster.AllTarget, living)
	}
	// Without Nodes there is no telling which are the control plane's.
	if len(workers) > 0 && !c.NodesUnread {
		add(sim.Replace, Everything, cluster.WorkersTarget, workers)
	}
	return list
}

// soleDomain returns the node or zone that holds the whole cluster, as a kind and a name, if there is one.
func soleDomain(c *cluster.Cluster) (kind, name string) {
	if c.NodeCount == 0 || c.PlacementDoubts&cluster.DoubtNodes != 0 {
		return "", ""
	}
	if c.NodeCount == 1 {
		return "Node", c.Nodes[0].Name
	}
	zone := ""
	for i := range c.Nodes[:c.NodeCount] {
		node := &c.Nodes[i]
		if !node.Ready {
			continue
		}
		if node.ZoneName() == "" || zone != "" && node.ZoneName() != zone {
			return "", ""
		}
		zone = node.ZoneName()
	}
	if zone == "" {
		return "", ""
	}
	return "Zone", zone
}
