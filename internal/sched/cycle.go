package sched

import (
	"iter"
	"math"

	"github.com/squall-k8s/squall/internal/cluster"
)

// cycle is the scratch space for placing one pod. Nothing in it outlives the next call.
type cycle struct {
	class *cluster.Class
	pin   cluster.NodeID
	open  *opening
	rules []rule
	// refusesAll is a filter that fails whatever the node.
	refusesAll Filter
	feasible   []cluster.NodeID
	scores     []int64
	raw        []int64
	crowding   []float64
	// pinned holds at most one node.
	pinned cluster.NodeSet

	counters []*counter
	inUse    int

	// countsLower says that a preemptor's filters may count a lesser pod, and asksMore that it needs a resource with no gauge.
	countsLower, asksMore bool
	victims               []rung
	ordered, unprotected  []int
	spent                 []cluster.BudgetID
}

// rule is a filter on other pods: the count in a node's domain must lie within bounds.
type rule struct {
	filter      Filter
	sums        *counter
	least, most int32
	// unlabelled is the verdict on a node that is in no domain.
	unlabelled Filter
}

func (r *rule) allows(count int32) bool { return r.least <= count && count <= r.most }

// refused returns those of the nodes in one word of a NodeSet whose domain is out of bounds.
func (r *rule) refused(word int, nodes uint64) (refused uint64) {
	topology := r.sums.topology
	nodes &= topology.Labelled[word]
	switch {
	case topology.PerNode:
		holders := nodes & r.sums.holders[word]
		if !r.allows(0) {
			refused = nodes &^ holders
		}
		if r.most == 0 {
			return refused | holders
		}
		nodes = holders
	case topology.Sets != nil:
		for domain, members := range topology.Sets {
			if !r.allows(r.sums.counts[domain]) {
				refused |= members[word]
			}
		}
		return refused & nodes
	}
	for n := range cluster.NodesIn(word, nodes) {
		if !r.allows(r.sums.counts[topology.Domain[n]]) {
			refused |= 1 << (n & 63)
		}
	}
	return refused
}

// begin starts a cycle.
func (s *State) begin(class *cluster.Class, pin cluster.NodeID) {
	s.class, s.pin, s.open = class, pin, s.openTo(class.Tolerates)
}

// candidates yields the nodes that pass the filters in which no other pod has a say, one word of a NodeSet at a
// time, from a word that luck picks. A pod that soon finds enough nodes never pays for the rest.
func (s *State) candidates(luck uint64) iter.Seq2[int, uint64] {
	return func(yield func(int, uint64) bool) {
		open, tolerated, selected, reachable := s.open.nodes, s.class.Tolerated, s.class.Selected, s.class.Reachable
		word, words, only := int(luck>>8%uint64(len(open))), len(open), uint64(math.MaxUint64)
		if s.pin != cluster.None {
			word, words, only = int(s.pin>>6), 1, 1<<(s.pin&63)
		}
		for range words {
			if nodes := open[word] & only; nodes != 0 {
				if nodes &= tolerated[word] & selected[word] & reachable[word]; nodes != 0 && !yield(word, nodes) {
					return
				}
			}
			if word++; word == len(open) {
				word = 0
			}
		}
	}
}

// prepare works out the filters that depend on other pods, like the plugins' PreFilter.
func (s *State) prepare() {
	class := s.class
	s.rules, s.inUse, s.refusesAll = s.rules[:0], 0, 0
	for _, id := range class.Volumes {
		if v := &s.c.Volumes[id]; v.SinglePod && s.anyPresent(v.Tally) {
			s.refusesAll = SinglePodVolume
		}
	}
	for _, id := range class.Ports {
		s.forbid(Ports, cluster.Term{Tally: id, Topology: s.c.EachNode})
	}
	for _, id := range class.Disks {
		s.forbid(Disks, cluster.Term{Tally: id, Topology: s.c.EachNode})
	}
	for i := range class.Spread {
		s.prepareSpread(&class.Spread[i])
	}
	s.prepareAffinity()
	s.forbid(AntiAffinity, class.AntiAffinity...)
	s.forbid(Repelled, class.Repelled...)
}

// anyPresent reports whether a tally counts a pod that the scheduler sees: it forgets those of a deleted node.
func (s *State) anyPresent(id cluster.TallyID) bool {
	for _, count := range s.tallies[id].nodes {
		if s.Present(count.node) {
			return true
		}
	}
	return false
}

func (s *State) forbid(filter Filter, terms ...cluster.Term) {
	for _, term := range terms {
		if len(s.tallies[term.Tally].nodes) > 0 {
			s.rules = append(s.rules, rule{filter: filter, sums: s.countAll(term)})
		}
	}
}

// countAll counts as pod affinity does: terminating pods too, and those on dead nodes, but not on deleted ones.
func (s *State) countAll(term cluster.Term) *counter {
	return s.sum(term.Tally, census{topology: term.Topology, within: term.Topology.Labelled, open: s.present})
}

func (s *State) prepareAffinity() {
	first, anyPod := len(s.rules), false
	for _, term := range s.class.Affinity {
		sums := s.countAll(term)
		anyPod = anyPod || sums.filled > 0
		s.rules = append(s.rules, rule{Affinity, sums, 1, math.MaxInt32, Affinity})
	}
	if !anyPod && s.class.SelfAffine { // or the first pod of such a group could never start
		for i := first; i < len(s.rules); i++ {
			s.rules[i].least = 0
		}
	}
}

// countLive counts as spread does: no terminating pods, and only on eligible nodes. A dead or cordoned node
// is eligible unless the constraint honours taints.
func (s *State) countLive(spread *cluster.Spread) *counter {
	by := census{topology: spread.Topology, within: spread.Eligible, open: s.present, live: true}
	if spread.HonorTaints {
		by.open = s.open
	}
	if !spread.HonorAffinity || s.pin == cluster.None {
		return s.sum(spread.Tally, by)
	}
	// A DaemonSet's pin is part of its node affinity.
	clear(s.pinned)
	s.pinned.Put(s.pin, spread.Eligible.Has(s.pin))
	by.within = s.pinned
	sums := s.scratchCounter(spread.Tally, by)
	sums.note(s.tallies[spread.Tally].on(s.pin))
	return sums
}

func (s *State) prepareSpread(spread *cluster.Spread) {
	sums := s.countLive(spread)
	var fewest int32
	if sums.filled >= max(int(spread.MinDomains), 1) && !sums.anyEmpty() {
		fewest = sums.fewest()
	}
	most := int32(min(int64(fewest)+int64(spread.MaxSkew-spread.Self), math.MaxInt32))
	s.rules = append(s.rules, rule{Spread, sums, 0, most, SpreadLabel})
}

// anyEmpty reports whether a node that the census covers is in a domain with no pod.
func (c *counter) anyEmpty() bool {
	if c.filled == len(c.topology.Members) {
		return false
	}
	occupied := rule{sums: c, least: 1, most: math.MaxInt32}
	for word, nodes := range c.within {
		if nodes &= c.open.nodes[word]; nodes != 0 && occupied.refused(word, nodes) != 0 {
			return true
		}
	}
	return false
}

// fewest returns the smallest sum that is not 0.
func (c *counter) fewest() int32 {
	fewest := int32(math.MaxInt32)
	if c.topology.Sets == nil {
		for n := range c.holders.All() {
			fewest = min(fewest, c.counts[c.topology.Domain[n]])
		}
	}
	for domain := range c.topology.Sets {
		if count := c.counts[domain]; count > 0 {
			fewest = min(fewest, count)
		}
	}
	return fewest
}
