package sched

import (
	"math"

	"github.com/squall-k8s/squall/internal/cluster"
)

// cycle is the scratch space for placing one pod. Nothing in it outlives the next call.
type cycle struct {
	class *cluster.Class
	pin   cluster.NodeID
	// candidates pass the filters that no other pod has a say in.
	candidates cluster.NodeSet
	// eligible is the nodes that one spread constraint counts.
	eligible cluster.NodeSet
	rules    []rule
	// refusesAll is a filter that fails whatever the node.
	refusesAll Filter
	feasible   []cluster.NodeID
	scores     []int64
	raw        []int64
	crowding   []float64

	counters []*counter
	inUse    int
	size     int
}

func newCycle(size int) cycle {
	return cycle{candidates: cluster.NewNodeSet(size), eligible: cluster.NewNodeSet(size), size: size}
}

// counter is a dense count per domain that is cleared at the cost of what was set.
type counter struct {
	counts  []int32
	touched []int32
}

func (c *counter) add(domain, amount int32) {
	if c.counts[domain] == 0 {
		c.touched = append(c.touched, domain)
	}
	c.counts[domain] += amount
}

func (c *cycle) newCounter() *counter {
	if c.inUse == len(c.counters) {
		c.counters = append(c.counters, &counter{counts: make([]int32, c.size)})
	}
	next := c.counters[c.inUse]
	c.inUse++
	for _, domain := range next.touched {
		next.counts[domain] = 0
	}
	next.touched = next.touched[:0]
	return next
}

// rule is a filter on other pods: the count in a node's domain must lie within bounds.
type rule struct {
	filter Filter
	// domain is nil where each node is its own.
	domain      []int32
	counts      []int32
	least, most int32
	// unlabelled is the verdict on a node that is in no domain.
	unlabelled Filter
}

func (r *rule) check(n cluster.NodeID) Filter {
	domain := int32(n)
	if r.domain != nil {
		if domain = r.domain[n]; domain == cluster.None {
			return r.unlabelled
		}
	}
	if count := r.counts[domain]; count < r.least || count > r.most {
		return r.filter
	}
	return 0
}

// keepTolerated removes the nodes whose taints keep class out.
func (s *State) keepTolerated(nodes cluster.NodeSet, class *cluster.Class) {
	nodes.Keep(class.Tolerated)
	for bit, marked := range s.marked {
		if class.Tolerates&(1<<bit) == 0 {
			nodes.Drop(marked)
		}
	}
}

// keepSelected removes the nodes that the pod's node affinity rules out. A DaemonSet's pin is part of that.
func (s *State) keepSelected(nodes cluster.NodeSet) {
	if s.pin != cluster.None {
		had := nodes.Has(s.pin)
		if clear(nodes); had {
			nodes.Add(s.pin)
		}
	}
	nodes.Keep(s.class.Selected)
}

// begin starts a cycle with the filters that depend on the node alone.
func (s *State) begin(class *cluster.Class, pin cluster.NodeID) {
	s.class, s.pin = class, pin
	copy(s.candidates, s.present)
	s.keepTolerated(s.candidates, class)
	s.keepSelected(s.candidates)
	s.candidates.Keep(class.Reachable)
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
	s.forbidNodes(Ports, class.Ports)
	s.forbidNodes(Disks, class.Disks)
	for i := range class.Spread {
		s.prepareSpread(&class.Spread[i])
	}
	s.prepareAffinity()
	s.forbidDomains(AntiAffinity, class.AntiAffinity)
	s.forbidDomains(Repelled, class.Repelled)
}

// anyPresent reports whether a tally counts a pod that the scheduler sees: it forgets those of a deleted node.
func (s *State) anyPresent(tally cluster.TallyID) bool {
	for _, count := range s.tallies[tally] {
		if s.present.Has(count.node) {
			return true
		}
	}
	return false
}

func (s *State) forbidNodes(filter Filter, tallies []cluster.TallyID) {
	if len(tallies) == 0 {
		return
	}
	held := s.newCounter()
	for _, tally := range tallies {
		for _, count := range s.tallies[tally] {
			held.add(int32(count.node), 1)
		}
	}
	s.rules = append(s.rules, rule{filter: filter, counts: held.counts})
}

func (s *State) forbidDomains(filter Filter, terms []cluster.Term) {
	for _, term := range terms {
		if len(s.tallies[term.Tally]) > 0 {
			s.rules = append(s.rules, rule{filter: filter, domain: term.Topology.Domain, counts: s.countAll(term).counts})
		}
	}
}

// countAll counts as pod affinity does: terminating pods too, and those on dead nodes, but not on deleted ones.
func (s *State) countAll(term cluster.Term) *counter {
	sums := s.newCounter()
	for _, count := range s.tallies[term.Tally] {
		if domain := term.Topology.Domain[count.node]; domain != cluster.None && s.present.Has(count.node) {
			sums.add(domain, count.all)
		}
	}
	return sums
}

func (s *State) prepareAffinity() {
	first, anyPod := len(s.rules), false
	for _, term := range s.class.Affinity {
		sums := s.countAll(term)
		anyPod = anyPod || len(sums.touched) > 0
		s.rules = append(s.rules, rule{Affinity, term.Topology.Domain, sums.counts, 1, math.MaxInt32, Affinity})
	}
	if !anyPod && s.class.SelfAffine { // or the first pod of such a group could never start
		for i := first; i < len(s.rules); i++ {
			s.rules[i].least = 0
		}
	}
}

// countLive counts as spread does: no terminating pods, and only on eligible nodes. A dead or cordoned node
// is eligible unless the constraint honours taints. Nodes must carry the keys of all the given constraints.
func (s *State) countLive(spread *cluster.Spread, all []cluster.Spread) *counter {
	copy(s.eligible, s.present)
	s.eligible.Keep(spread.Topology.Labelled)
	for i := range all {
		s.eligible.Keep(all[i].Topology.Labelled)
	}
	if spread.HonorAffinity {
		s.keepSelected(s.eligible)
	}
	if spread.HonorTaints {
		s.keepTolerated(s.eligible, s.class)
	}
	sums := s.newCounter()
	for _, count := range s.tallies[spread.Tally] {
		if count.live > 0 && s.eligible.Has(count.node) {
			sums.add(spread.Topology.Domain[count.node], count.live)
		}
	}
	return sums
}

func (s *State) prepareSpread(spread *cluster.Spread) {
	sums := s.countLive(spread, s.class.Spread)
	var fewest int32
	if domains := s.eligibleDomains(spread.Topology); domains >= int(spread.MinDomains) && len(sums.touched) == domains && domains > 0 {
		fewest = math.MaxInt32
		for _, domain := range sums.touched {
			fewest = min(fewest, sums.counts[domain])
		}
	}
	most := int32(min(int64(fewest)+int64(spread.MaxSkew-spread.Self), math.MaxInt32))
	s.rules = append(s.rules, rule{Spread, spread.Topology.Domain, sums.counts, 0, most, SpreadLabel})
}

func (s *State) eligibleDomains(topology *cluster.Topology) (domains int) {
	if topology.PerNode {
		return s.eligible.Count()
	}
	for _, members := range topology.Members {
		for _, n := range members {
			if s.eligible.Has(n) {
				domains++
				break
			}
		}
	}
	return domains
}
