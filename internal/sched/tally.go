package sched

import (
	"slices"

	"github.com/squall-k8s/squall/internal/cluster"
)

// largeTally is the number of nodes from which a tally's sums are kept up to date, and not made anew for each pod.
const largeTally = 96

// tally is where the pods of one set are. It is sparse, as most count a handful of pods.
type tally struct {
	// nodes is in order.
	nodes []nodeCount
	kept  []*counter
}

// nodeCount is one node's share of a tally.
type nodeCount struct {
	node cluster.NodeID
	// all includes terminating pods, and live leaves them out.
	all, live int32
}

// newTallies cuts them from one array, as a workload's tallies are neighbours and are read together. Each has room
// for its pods and one replacement.
func newTallies(c *cluster.Cluster) []tally {
	sizes, total := make([]int, c.TallyCount), c.TallyCount
	for id := range c.Pods {
		for _, tally := range c.Pods[id].Class.Tallies {
			if sizes[tally] < c.NodeCount {
				sizes[tally]++
				total++
			}
		}
	}
	tallies, rest := make([]tally, c.TallyCount), make([]nodeCount, total)
	for id, size := range sizes {
		tallies[id].nodes, rest = rest[:0:size+1], rest[size+1:]
	}
	return tallies
}

// find is slices.BinarySearchFunc without the call for each step, which would be most of its cost.
func (t *tally) find(n cluster.NodeID) (int, bool) {
	low, high := 0, len(t.nodes)
	for low < high {
		if middle := (low + high) >> 1; t.nodes[middle].node < n {
			low = middle + 1
		} else {
			high = middle
		}
	}
	return low, low < len(t.nodes) && t.nodes[low].node == n
}

func (t *tally) on(n cluster.NodeID) nodeCount {
	if i, found := t.find(n); found {
		return t.nodes[i]
	}
	return nodeCount{node: n}
}

func (t *tally) add(change nodeCount) {
	i, found := t.find(change.node)
	if !found {
		t.nodes = slices.Insert(t.nodes, i, nodeCount{node: change.node})
	}
	count := &t.nodes[i]
	count.all, count.live = count.all+change.all, count.live+change.live
	for _, sums := range t.kept {
		if sums.covers(change.node) {
			sums.add(change.node, sums.share(change), sums.share(*count) > 0)
		}
	}
	if count.all == 0 {
		t.nodes = slices.Delete(t.nodes, i, i+1)
	}
}

// census says how to sum a tally: by which domains, and on which nodes.
type census struct {
	topology *cluster.Topology
	// A node counts if it is in both. All of within have the topology's label.
	within cluster.NodeSet
	open   *opening
	// live leaves out terminating pods.
	live bool
}

func (c *census) covers(n cluster.NodeID) bool { return c.within.Has(n) && c.open.nodes.Has(n) }

func (c *census) share(count nodeCount) int32 {
	if c.live {
		return count.live
	}
	return count.all
}

// same goes by the identity of the sets, as the cluster shares those that are made alike.
func (c *census) same(other *census) bool {
	return c.topology == other.topology && &c.within[0] == &other.within[0] && c.open == other.open && c.live == other.live
}

// counter is the sums of a census, one for each domain.
type counter struct {
	census
	tally  cluster.TallyID
	counts []int32
	// holders are the nodes that add to a sum, and filled is how many sums are not 0.
	holders cluster.NodeSet
	filled  int
	// touched lists the holders of a scratch counter, so that clearing it costs what was set.
	touched []cluster.NodeID
}

func (c *counter) add(n cluster.NodeID, amount int32, holds bool) {
	count := &c.counts[c.topology.Domain[n]]
	if *count == 0 {
		c.filled++
	}
	if *count += amount; *count == 0 {
		c.filled--
	}
	c.holders.Put(n, holds)
}

// note adds a node's whole share to a scratch counter.
func (c *counter) note(count nodeCount) {
	if share := c.share(count); share > 0 && c.covers(count.node) {
		c.add(count.node, share, true)
		c.touched = append(c.touched, count.node)
	}
}

// scratchCounter returns an empty counter that is good until the next prepare.
func (s *State) scratchCounter(id cluster.TallyID, by census) *counter {
	if s.inUse == len(s.counters) {
		s.counters = append(s.counters, &counter{counts: make([]int32, len(s.c.Nodes)), holders: cluster.NewNodeSet(len(s.c.Nodes))})
	}
	next := s.counters[s.inUse]
	s.inUse++
	for _, n := range next.touched {
		next.counts[next.topology.Domain[n]] = 0
		next.holders.Remove(n)
	}
	next.census, next.tally, next.touched, next.filled = by, id, next.touched[:0], 0
	return next
}

// sum takes a census. A workload with a pod on every node would otherwise cost each of its pods the whole cluster.
func (s *State) sum(id cluster.TallyID, by census) *counter {
	t := &s.tallies[id]
	for _, sums := range t.kept {
		if sums.same(&by) {
			return sums
		}
	}
	var sums *counter
	if len(t.nodes) < s.largeTally {
		sums = s.scratchCounter(id, by)
	} else {
		sums = &counter{census: by, tally: id, counts: make([]int32, len(by.topology.Members)), holders: cluster.NewNodeSet(len(s.c.Nodes))}
		t.kept, by.open.kept = append(t.kept, sums), append(by.open.kept, sums)
	}
	for _, count := range t.nodes {
		sums.note(count)
	}
	return sums
}
