package cluster

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// The targets that take no name.
const (
	AllTarget = "all"
	// WorkersTarget is every node outside the control plane.
	WorkersTarget = "workers"
)

// UnknownTargetError is a target that names no node.
type UnknownTargetError struct {
	Target string
	// Known lists the targets that exist, from which a caller can pick the near matches.
	Known []string
}

func (e *UnknownTargetError) Error() string {
	return fmt.Sprintf("target %q matches no node", e.Target)
}

// Resolve returns the nodes that any of the targets names, in order.
func (c *Cluster) Resolve(targets ...string) ([]NodeID, error) {
	var nodes []NodeID
	for _, target := range targets {
		found := false
		for n := range NodeID(c.NodeCount) {
			if c.Nodes[n].isIn(target) {
				nodes, found = append(nodes, n), true
			}
		}
		if !found {
			return nil, &UnknownTargetError{target, c.Targets(strings.HasPrefix(target, "label/"))}
		}
	}
	slices.Sort(nodes)
	return slices.Compact(nodes), nil
}

func (n *Node) isIn(target string) bool {
	if n.Placeholder() {
		return false
	}
	kind, name, _ := strings.Cut(target, "/")
	switch {
	case target == AllTarget:
		return true
	case target == WorkersTarget:
		return !n.ControlPlane
	case kind == "node":
		return n.Name == name
	case kind == "zone":
		return name != "" && n.ZoneName() == name
	case kind == "label":
		key, value, _ := strings.Cut(name, "=")
		actual, ok := n.Labels[key]
		return ok && actual == value
	}
	return false
}

// Targets lists the cluster's node and zone targets, or else its label targets.
func (c *Cluster) Targets(labels bool) []string {
	known := map[string]bool{}
	for i := range c.Nodes[:c.NodeCount] {
		switch node := &c.Nodes[i]; {
		case node.Placeholder():
		case labels:
			for key, value := range node.Labels {
				known["label/"+key+"="+value] = true
			}
		default:
			known[AllTarget], known["node/"+node.Name] = true, true
			if zone := node.ZoneName(); zone != "" {
				known["zone/"+zone] = true
			}
			if !node.ControlPlane {
				known[WorkersTarget] = true
			}
		}
	}
	return slices.Sorted(maps.Keys(known))
}
