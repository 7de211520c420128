package sched

import (
	"math"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/squall-k8s/squall/internal/cluster"
)

// The weights of pkg/scheduler/apis/config/v1/default_plugins.go. The others are 1.
const (
	maxScore           = 100
	taintWeight        = 3
	nodeAffinityWeight = 2
	spreadWeight       = 2
	podAffinityWeight  = 2
)

// score fills s.scores for s.feasible. A plugin that would give every node the same is left out.
func (s *State) score() {
	s.scores, s.raw = s.scores[:0], slices.Grow(s.raw[:0], len(s.feasible))[:len(s.feasible)]
	for _, n := range s.feasible {
		s.scores = append(s.scores, s.resourceScore(n))
	}
	s.scoreImages()
	s.scoreTaints()
	s.scoreNodeAffinity()
	s.scoreSpread()
	s.scorePodAffinity()
}

// resourceScore is NodeResourcesFit with LeastAllocated, plus NodeResourcesBalancedAllocation.
func (s *State) resourceScore(n cluster.NodeID) int64 {
	class, used, allocatable := s.class, s.usedOn(n), s.allocatableOn(n)
	cpu, memory := allocatable[cluster.CPU], allocatable[cluster.Memory]
	free := func(allocatable, requested int64) int64 {
		if requested >= allocatable {
			return 0
		}
		return (allocatable - requested) * maxScore / allocatable
	}
	score := free(cpu, s.scored[n].cpu+class.ScoredCPU) + free(memory, s.scored[n].memory+class.ScoredMemory)
	if cpu != 0 && memory != 0 {
		score /= 2
	}
	if class.CPU == 0 && class.Memory == 0 && s.c.Minor >= 33 {
		return score
	}
	balance := func(usedCPU, usedMemory int64) int64 {
		if cpu == 0 || memory == 0 {
			return maxScore
		}
		return int64((1 - math.Abs(min(float64(usedCPU)/float64(cpu), 1)-min(float64(usedMemory)/float64(memory), 1))/2) * maxScore)
	}
	after := balance(used[cluster.CPU]+class.CPU, used[cluster.Memory]+class.Memory)
	if s.c.Minor < 36 {
		return score + after
	}
	// From 1.36 it is the change in balance that counts.
	return score + maxScore/2 + (maxScore/2+after-balance(used[cluster.CPU], used[cluster.Memory]))/2
}

// scoreImages is ImageLocality. An image weighs more, the more of the nodes hold it.
func (s *State) scoreImages() {
	if len(s.class.Images) == 0 {
		return
	}
	clear(s.raw)
	nodes := float64(s.present.nodes.Count())
	for _, image := range s.class.Images {
		holders := image.Count - image.Nodes.CountOutside(s.present.nodes)
		s.addRaw(image.Nodes, int64(float64(image.Bytes)*(float64(holders)/nodes)))
	}
	const least, mostPerContainer = 23 << 20, 1000 << 20
	most := mostPerContainer * int64(s.class.Containers)
	for i, held := range s.raw {
		s.scores[i] += maxScore * (min(max(held, least), most) - least) / (most - least)
	}
}

func (s *State) addRaw(nodes cluster.NodeSet, amount int64) {
	for i, n := range s.feasible {
		if nodes.Has(n) {
			s.raw[i] += amount
		}
	}
}

// addScaled adds the raw scores, scaled so that the largest is maxScore.
func (s *State) addScaled(weight int64, reverse bool) {
	top := slices.Max(s.raw)
	if top <= 0 {
		return
	}
	for i, raw := range s.raw {
		score := maxScore * raw / top
		if reverse {
			score = maxScore - score
		}
		s.scores[i] += weight * score
	}
}

func (s *State) scoreTaints() {
	if len(s.class.Shunned) == 0 {
		return
	}
	clear(s.raw)
	for _, nodes := range s.class.Shunned {
		s.addRaw(nodes, 1)
	}
	s.addScaled(taintWeight, true)
}

func (s *State) scoreNodeAffinity() {
	if len(s.class.PreferredNodes) == 0 {
		return
	}
	clear(s.raw)
	for _, term := range s.class.PreferredNodes {
		s.addRaw(term.Nodes, term.Weight)
	}
	s.addScaled(nodeAffinityWeight, false)
}

func (s *State) scorePodAffinity() {
	if len(s.class.Preferred) == 0 {
		return
	}
	clear(s.raw)
	for _, term := range s.class.Preferred {
		sums := s.countAll(term)
		for i, n := range s.feasible {
			if domain := term.Topology.Domain[n]; domain != cluster.None {
				s.raw[i] += int64(term.Weight) * int64(sums.counts[domain])
			}
		}
	}
	low, high := slices.Min(s.raw), slices.Max(s.raw)
	if low == high {
		return
	}
	for i, raw := range s.raw {
		s.scores[i] += podAffinityWeight * int64(maxScore*(float64(raw-low)/float64(high-low)))
	}
}

// scoreSpread is PodTopologySpread. A node that lacks a key of the pod's own constraints scores nothing,
// while the scheduler's default constraints apply as far as the node has their keys.
func (s *State) scoreSpread() {
	constraints := s.class.SoftSpread
	if len(constraints) == 0 {
		return
	}
	required := constraints
	if s.class.DefaultSpread {
		required = nil
	}
	const ignored = -1
	clear(s.raw)
	s.crowding = slices.Grow(s.crowding[:0], len(s.feasible))[:len(s.feasible)]
	clear(s.crowding)
	for c := range required {
		for i, n := range s.feasible {
			if required[c].Topology.Domain[n] == cluster.None {
				s.raw[i] = ignored
			}
		}
	}
	for c := range constraints {
		spread := &constraints[c]
		sums, weight := s.countLive(spread), math.Log(float64(s.scoredDomains(spread.Topology)+2))
		for i, n := range s.feasible {
			if domain := spread.Topology.Domain[n]; domain != cluster.None {
				s.crowding[i] += float64(sums.counts[domain])*weight + float64(spread.MaxSkew-1)
			}
		}
	}
	low, high := int64(math.MaxInt64), int64(0)
	for i := range s.raw {
		if s.raw[i] != ignored {
			s.raw[i] = int64(math.Round(s.crowding[i]))
			low, high = min(low, s.raw[i]), max(high, s.raw[i])
		}
	}
	for i, raw := range s.raw {
		switch {
		case raw == ignored:
		case high == 0:
			s.scores[i] += spreadWeight * maxScore
		default:
			s.scores[i] += spreadWeight * (maxScore * (high + low - raw) / high)
		}
	}
}

// scoredDomains counts the domains among the nodes being scored, which are those whose raw score is still 0.
// Nodes without the label form one more.
func (s *State) scoredDomains(topology *cluster.Topology) int {
	seen, domains, unlabelled := s.scratchCounter(cluster.None, census{topology: topology, within: topology.Labelled, open: s.present}), 0, 0
	hostname := topology.Key == corev1.LabelHostname
	for i, n := range s.feasible {
		switch {
		case s.raw[i] != 0:
		case hostname:
			domains++
		case topology.Domain[n] == cluster.None:
			unlabelled = 1
		case seen.counts[topology.Domain[n]] == 0:
			seen.note(nodeCount{node: n, all: 1})
			domains++
		}
	}
	return domains + unlabelled
}
