package sched

import (
	"math"
	"math/bits"
	"slices"

	"github.com/squall-k8s/squall/internal/cluster"
)

// gauged is how many resources have a gauge: those that every cluster has.
const gauged = cluster.PodSlots + 1

// room is what each node has left for a pod, once the pods of less than some priority are gone. It answers for
// 64 nodes at once, so that a pod which fits nowhere does not look at every node.
type room struct {
	// below is that priority. For room as it is, no pod is below it.
	below  int32
	gauges [gauged]gauge
	// lower sums up those pods, for each node.
	lower []lowerPods
	// stale holds the nodes that have changed. Each is measured again only when a pod asks for it.
	stale cluster.NodeSet
}

// lowerPods is the best that a preemptor could hope for on a node.
type lowerPods struct {
	pods int32
	// priority is the lowest, and started the latest of that priority.
	priority int32
	started  int64
	// cpu and memory are the largest requests.
	cpu, memory int64
}

func (l *lowerPods) add(p *rung) {
	if l.pods == 0 || p.priority < l.priority || p.priority == l.priority && p.started > l.started {
		l.priority, l.started = p.priority, p.started
	}
	l.pods, l.cpu, l.memory = l.pods+1, max(l.cpu, p.cpu), max(l.memory, p.memory)
}

// gauge sorts the nodes by how much of one resource they have left, into levels that are about a tenth apart.
type gauge struct {
	free []int64
	// atLeast holds a set of nodes for each level, and an empty one above the top.
	atLeast []uint64
	words   int
	// shift drops the bits of an amount that are too small to matter beside the largest node.
	shift int
}

// Amounts are cut to gaugeBits, which makes topLevel the highest.
const (
	gaugeBits = 15
	topLevel  = 8*(gaugeBits-4) + 15
)

// newGauge starts with nothing free on any node.
func newGauge(size int, largest int64) gauge {
	lowest := everyNode(size)
	g := gauge{free: make([]int64, size), words: len(lowest), shift: max(bits.Len64(uint64(largest))-gaugeBits, 0)}
	g.atLeast = append(lowest, make([]uint64, (topLevel+1)*g.words)...)
	return g
}

// everyNode may also hold some bits past the last node.
func everyNode(size int) cluster.NodeSet {
	return slices.Repeat(cluster.NodeSet{math.MaxUint64}, (size+63)/64)
}

// level never falls as the amount grows. It is the amount's length and its first four bits.
func (g *gauge) level(amount int64) int {
	cut := uint64(min(max(amount, 0)>>g.shift, 1<<gaugeBits-1))
	dropped := max(bits.Len64(cut)-4, 0)
	return 8*dropped + int(cut>>dropped)
}

func (g *gauge) set(n cluster.NodeID, free int64) {
	from, to := g.level(g.free[n]), g.level(free)
	for level := min(from, to) + 1; level <= max(from, to); level++ {
		g.atLeast[level*g.words+int(n>>6)] ^= 1 << (n & 63)
	}
	g.free[n] = free
}

// lacking returns those of the nodes in one word of a NodeSet that have less than an amount.
func (g *gauge) lacking(word int, nodes uint64, amount int64) uint64 {
	at := g.level(amount)*g.words + word
	lacking := nodes &^ g.atLeast[at+g.words]
	for n := range cluster.NodesIn(word, lacking&g.atLeast[at]) { // the level cannot tell
		if g.free[n] >= amount {
			lacking &^= 1 << (n & 63)
		}
	}
	return lacking
}

// roomAsItIs is the priority for which no pod makes way.
const roomAsItIs = math.MinInt32

func (s *State) roomFor(priority int32) *room {
	for _, r := range s.rooms {
		if r.below == priority {
			return r
		}
	}
	size := len(s.c.Nodes)
	r := &room{below: priority, stale: everyNode(size)}
	if priority != roomAsItIs {
		r.lower = make([]lowerPods, size)
	}
	for resource := range gauged {
		var largest int64
		for n := range cluster.NodeID(size) {
			largest = max(largest, s.allocatableOn(n)[resource])
		}
		r.gauges[resource] = newGauge(size, largest)
	}
	s.rooms = append(s.rooms, r)
	return r
}

// measure brings some nodes of one word up to date.
func (s *State) measure(r *room, word int, nodes uint64) {
	for n := range cluster.NodesIn(word, nodes&r.stale[word]) {
		var free [gauged]int64
		for resource := range gauged {
			free[resource] = s.Free(n, resource)
		}
		if r.below != roomAsItIs {
			r.lower[n] = lowerPods{}
			rungs := s.ladderOf(n).rungs
			for i := range rungs {
				if p := &rungs[i]; p.priority < r.below {
					free[cluster.CPU], free[cluster.Memory], free[cluster.PodSlots] = free[cluster.CPU]+p.cpu, free[cluster.Memory]+p.memory, free[cluster.PodSlots]+1
					r.lower[n].add(p)
				}
			}
		}
		for resource := range gauged {
			r.gauges[resource].set(n, free[resource])
		}
	}
	r.stale[word] &^= nodes
}

// Free returns how much of a resource a node has left.
func (s *State) Free(n cluster.NodeID, resource cluster.ResourceID) int64 {
	at := int(n)*len(s.c.Resources) + int(resource)
	return s.c.Allocatable[at] - s.used[at]
}
