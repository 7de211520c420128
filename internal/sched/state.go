// Package sched mirrors kube-scheduler's default profile: filters, scores and preemption. A State is one
// worker's picture of where pods are. It changes in place and goes back to the start at the cost of what changed.
package sched

import (
	"cmp"
	"math"
	"slices"

	"github.com/squall-k8s/squall/internal/cluster"
)

// State is not safe for concurrent use.
type State struct {
	c    *cluster.Cluster
	pods []placement
	// joined lists, for each node, the pods that were bound to it since the start and did not start on it.
	joined  [][]cluster.PodID
	used    []int64
	scored  []scoredUse
	tallies []tally
	// largeTally is the constant, but for tests.
	largeTally int
	rooms      []*room
	ladders    []ladder

	// present is the first of openings, and tolerates every mark.
	present  *opening
	openings []*opening
	marks    []cluster.Marks
	// received holds the nodes that got a pod since the start.
	received cluster.NodeSet

	changedPods  []cluster.PodID
	changedNodes []cluster.NodeID
	tieSeed      uint32
	version      int
	// searchedInVain counts the preemptors since the start that found no victim but those that a budget protects.
	searchedInVain int
	cycle
}

type placement struct {
	class       *cluster.Class
	started     int64
	node        cluster.NodeID
	terminating bool
	changed     bool
	// rebound says that it has been bound since the start, and so may be among those that joined a node.
	rebound bool
}

// notStarted is the start time of a pod that has none. Preemption takes such a pod to be the youngest.
const notStarted = math.MaxInt64

// scoredUse is a node's CPU and memory in use, with defaults for containers that request none.
type scoredUse struct{ cpu, memory int64 }

// NewState places the cluster's pods where they are.
func NewState(c *cluster.Cluster) *State {
	size := len(c.Nodes)
	s := &State{
		c:          c,
		pods:       make([]placement, len(c.Pods)),
		joined:     make([][]cluster.PodID, size),
		used:       slices.Clone(c.Reserved),
		scored:     make([]scoredUse, size),
		tallies:    newTallies(c),
		largeTally: largeTally,
		ladders:    make([]ladder, size),
		present:    &opening{tolerates: everyMark, nodes: cluster.NewNodeSet(size)},
		marks:      make([]cluster.Marks, size),
		received:   cluster.NewNodeSet(size),
		cycle:      cycle{pinned: cluster.NewNodeSet(size)},
	}
	s.openings = []*opening{s.present}
	for n := range c.NodeCount {
		s.restoreNode(cluster.NodeID(n))
	}
	for id := range c.Pods {
		p := &c.Pods[id]
		s.pods[id] = placement{class: p.Class, started: cmp.Or(p.Started, notStarted), node: p.Node, terminating: p.Terminating}
		s.count(cluster.PodID(id), 1)
	}
	s.roomFor(roomAsItIs)
	return s
}

// Reset undoes every change.
func (s *State) Reset() {
	cluster.Sweep(s.changedPods, len(s.pods))
	for _, id := range s.changedPods {
		if p := &s.pods[id]; int(id) < len(s.c.Pods) {
			s.move(id, s.c.Pods[id].Node, s.c.Pods[id].Terminating)
			p.changed, p.rebound = false, false
		} else {
			s.count(id, -1)
		}
	}
	for _, n := range s.changedNodes {
		s.restoreNode(n)
	}
	s.pods, s.changedPods, s.changedNodes = s.pods[:len(s.c.Pods)], s.changedPods[:0], s.changedNodes[:0]
	s.searchedInVain = 0
	s.version++
}

func (s *State) restoreNode(n cluster.NodeID) {
	s.setNode(n, int(n) < s.c.NodeCount, s.c.Nodes[n].Marks)
	s.joined[n] = s.joined[n][:0]
	s.received.Remove(n)
}

// Expect makes room for more pods than the cluster's own.
func (s *State) Expect(pods int) { s.pods = slices.Grow(s.pods, pods) }

// Version changes whenever the state does.
func (s *State) Version() int { return s.version }

// AddPod adds a pod that has no node yet. IDs go on from the cluster's own.
func (s *State) AddPod(class *cluster.Class) cluster.PodID {
	id := cluster.PodID(len(s.pods))
	s.pods = append(s.pods, placement{class: class, node: cluster.None, started: notStarted})
	return id
}

// Bind puts a pod on a node, whether or not it fits.
func (s *State) Bind(id cluster.PodID, n cluster.NodeID) {
	again := s.pods[id].rebound
	s.change(id, n, s.pods[id].terminating)
	s.pods[id].rebound = true
	if atHome := int(id) < len(s.c.Pods) && s.c.Pods[id].Node == n; !atHome && (!again || !slices.Contains(s.joined[n], id)) {
		s.joined[n] = append(s.joined[n], id)
	}
	if !s.received.Has(n) {
		s.received.Add(n)
		s.changedNodes = append(s.changedNodes, n)
	}
}

// Terminate marks a pod for deletion. It keeps its room and its affinities, but no longer counts toward spread.
func (s *State) Terminate(id cluster.PodID) { s.change(id, s.pods[id].node, true) }

// Unbind takes a pod off its node.
func (s *State) Unbind(id cluster.PodID) { s.change(id, cluster.None, s.pods[id].terminating) }

func (s *State) change(id cluster.PodID, n cluster.NodeID, terminating bool) {
	p := &s.pods[id]
	if !p.changed {
		s.changedPods = append(s.changedPods, id)
	}
	s.move(id, n, terminating)
	p.changed = true
	s.version++
}

func (s *State) move(id cluster.PodID, n cluster.NodeID, terminating bool) {
	p := &s.pods[id]
	if n != p.node {
		s.count(id, -1)
		p.node, p.terminating = n, terminating
		s.count(id, 1)
		return
	}
	if n != cluster.None && terminating != p.terminating {
		change := nodeCount{node: n, live: 1}
		if terminating {
			change.live = -1
		}
		for _, tally := range p.class.Tallies {
			s.tallies[tally].add(change)
		}
	}
	p.terminating = terminating
}

// count adds a pod to its node's totals, or with sign -1 takes it out.
func (s *State) count(id cluster.PodID, sign int32) {
	p := &s.pods[id]
	if p.node == cluster.None {
		return
	}
	s.occupy(p, sign, true)
	if l := &s.ladders[p.node]; l.built {
		s.follow(l, id, sign)
	}
	s.scored[p.node].cpu += int64(sign) * p.class.ScoredCPU
	s.scored[p.node].memory += int64(sign) * p.class.ScoredMemory
	for _, r := range s.rooms {
		r.stale.Add(p.node)
	}
}

// occupy is the part of count that filters see. Without tallies, it leaves out those of a pod that has no volume.
func (s *State) occupy(p *placement, sign int32, tallies bool) {
	used := s.usedOn(p.node)
	for _, r := range p.class.Requests {
		used[r.Resource] += int64(sign) * r.Amount
	}
	if !tallies && len(p.class.Volumes) == 0 {
		return
	}
	// A volume takes one attach slot however many pods on the node use it.
	if sign > 0 {
		s.countSlots(p, 1)
	}
	change := nodeCount{node: p.node, all: sign}
	if !p.terminating {
		change.live = sign
	}
	for _, id := range p.class.Tallies {
		s.tallies[id].add(change)
	}
	if sign < 0 {
		s.countSlots(p, -1)
	}
}

func (s *State) countSlots(p *placement, delta int64) {
	for _, id := range p.class.Volumes {
		if v := &s.c.Volumes[id]; v.Slot != cluster.None && !s.holds(v.Tally, p.node) {
			s.usedOn(p.node)[v.Slot] += delta
		}
	}
}

func (s *State) holds(id cluster.TallyID, n cluster.NodeID) bool {
	_, found := s.tallies[id].find(n)
	return found
}

func (s *State) usedOn(n cluster.NodeID) []int64 {
	width := len(s.c.Resources)
	return s.used[int(n)*width:][:width]
}

func (s *State) allocatableOn(n cluster.NodeID) []int64 {
	width := len(s.c.Resources)
	return s.c.Allocatable[int(n)*width:][:width]
}

// AppendPodsOn appends the pods that are bound to a node.
func (s *State) AppendPodsOn(pods []cluster.PodID, n cluster.NodeID) []cluster.PodID {
	if int(n) < s.c.NodeCount {
		for _, id := range s.c.Nodes[n].Pods {
			if s.pods[id].node == n {
				pods = append(pods, id)
			}
		}
	}
	for _, id := range s.joined[n] {
		if s.pods[id].node == n {
			pods = append(pods, id)
		}
	}
	return pods
}
