package check

import (
	"slices"

	"github.com/squall-k8s/squall/internal/cluster"
	"github.com/squall-k8s/squall/internal/sim"
)

// Scope is how much of the cluster a scenario takes.
type Scope uint8

// The scopes, from the most everyday.
const (
	OneNode Scope = iota
	// OneMachine is one outside the cluster.
	OneMachine
	// OneDomain is a zone, or a domain that the config declares.
	OneDomain
	// TwoNodes is a crash during a drain.
	TwoNodes
	// Everything stops all at once, so only what never comes back counts.
	Everything
	// Chosen is whatever the user named.
	Chosen
)

// Scenario is a failure with the targets that name it.
type Scenario struct {
	sim.Scenario
	// Targets name its Extent, and DrainTargets the nodes that are Draining.
	Targets, DrainTargets []string
	Scope                 Scope
	// Domain is the one that it takes, or nil.
	Domain *cluster.Domain
	// rank is its place among the scenarios of a check, which settles ties.
	rank int
}

// single reports whether it is one failure, or one routine drain.
func (s *Scenario) single() bool { return s.Scope <= OneDomain }

// scenarios lists every single failure of c.
func scenarios(c *cluster.Cluster) []*Scenario {
	var list []*Scenario
	add := func(mode sim.Mode, scope Scope, target string, extent cluster.Extent) *Scenario {
		// A drain has no timeout here: one that is merely slow is not blocked.
		s := &Scenario{Scenario: sim.Scenario{Mode: mode, Extent: extent, After: sim.DefaultAfter}, Targets: []string{target}, Scope: scope, rank: len(list)}
		if mode == sim.Crash && slices.ContainsFunc(extent.Nodes, func(n cluster.NodeID) bool { return c.Nodes[n].Repaired }) {
			s.Repair = map[Scope]sim.Repair{OneNode: sim.RepairReplaces, OneDomain: sim.RepairDeletes}[scope]
		}
		list = append(list, s)
		return s
	}
	var all []cluster.NodeID
	for n := range cluster.NodeID(c.NodeCount) {
		all = append(all, n)
	}
	all = living(c, all)
	for _, mode := range []sim.Mode{sim.Crash, sim.Drain} {
		for i, n := range all {
			add(mode, OneNode, "node/"+c.Nodes[n].Name, cluster.Extent{Nodes: all[i : i+1]})
		}
	}
	for id, machine := range c.Machines {
		add(sim.Crash, OneMachine, cluster.ExternalKind+"/"+machine.Name, cluster.Extent{Machines: []cluster.MachineID{cluster.MachineID(id)}})
	}
	for i := range c.Domains {
		domain := &c.Domains[i]
		if nodes := living(c, domain.Nodes); len(nodes) < len(all) && len(nodes)+len(domain.Machines) > 0 {
			add(sim.Crash, OneDomain, domain.Target(), cluster.Extent{Nodes: nodes, Machines: domain.Machines}).Domain = domain
		}
	}
	if len(all) > 0 {
		add(sim.Reboot, Everything, cluster.AllTarget, cluster.Extent{Nodes: all})
	}
	// Without Nodes there is no telling which are the control plane's.
	if workers := slices.DeleteFunc(slices.Clone(all), func(n cluster.NodeID) bool { return c.Nodes[n].ControlPlane }); len(workers) > 0 && !c.NodesUnread {
		add(sim.Replace, Everything, cluster.WorkersTarget, cluster.Extent{Nodes: workers})
	}
	return list
}

// inBatches has the largest scenarios first, so that no core is left alone with one. Those of one node are a
// batch, as the second then finds the node's pods in the processor's cache.
func inBatches(list []*Scenario) (batches [][]*Scenario) {
	ofNode := map[cluster.NodeID]int{}
	for _, s := range slices.Backward(list) {
		if s.Scope == OneNode {
			if i, ok := ofNode[s.Nodes[0]]; ok {
				batches[i] = append(batches[i], s)
				continue
			}
			ofNode[s.Nodes[0]] = len(batches)
		}
		batches = append(batches, []*Scenario{s})
	}
	return batches
}

// living leaves out the nodes that are down, which have failed already.
func living(c *cluster.Cluster, nodes []cluster.NodeID) []cluster.NodeID {
	return slices.DeleteFunc(slices.Clone(nodes), func(n cluster.NodeID) bool { return c.Nodes[n].Placeholder() || !c.Nodes[n].Ready })
}

// SoleDomains returns the node, or else the domains, that hold the whole cluster.
func SoleDomains(c *cluster.Cluster) (sole []cluster.Domain) {
	if c.NodeCount == 1 && !c.Nodes[0].Unread {
		return []cluster.Domain{{Kind: "node", Name: c.Nodes[0].Name}}
	}
	if c.PlacementDoubts&cluster.DoubtNodes != 0 || c.Imagined() { // one zone is then what the user asked for
		return nil
	}
	alive := 0
	for n := range c.NodeCount {
		if c.Nodes[n].Ready {
			alive++
		}
	}
	return slices.DeleteFunc(slices.Clone(c.Domains), func(d cluster.Domain) bool { return len(living(c, d.Nodes)) < alive })
}
