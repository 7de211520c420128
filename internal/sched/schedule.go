package sched

import (
	"iter"
	"math"
	"math/bits"

	"github.com/squall-k8s/squall/internal/cluster"
)

// Up to exhaustiveNodes, the real scheduler scores every node that fits. In larger clusters it scores a
// sample that starts wherever the last one ended, so there the choice is arbitrary, and sampleNodes will do.
const (
	exhaustiveNodes = 100
	sampleNodes     = 32
)

// Schedule picks a node for a pod, or returns None and the reason. It binds nothing. pin, unless None, is the
// only node allowed. luck settles what the real scheduler leaves to chance: the sample, and ties.
func (s *State) Schedule(class *cluster.Class, pin cluster.NodeID, luck uint64) (cluster.NodeID, Refusal) {
	enough := math.MaxInt
	if s.c.NodeCount > exhaustiveNodes {
		enough = sampleNodes
	}
	switch refusal := s.filter(class, pin, luck, enough); len(s.feasible) {
	case 0:
		return cluster.None, refusal
	case 1:
		return s.feasible[0], Refusal{}
	}
	return s.best(luck), Refusal{}
}

// Feasible returns every node that passes the filters, in order, or else the reason why none does.
// The list is good until the next call of any method.
func (s *State) Feasible(class *cluster.Class, pin cluster.NodeID) ([]cluster.NodeID, Refusal) {
	if refusal := s.filter(class, pin, 0, math.MaxInt); len(s.feasible) == 0 {
		return nil, refusal
	}
	return s.feasible, Refusal{}
}

// filter fills s.feasible until it has enough nodes. The refusal means something only if it finds none.
func (s *State) filter(class *cluster.Class, pin cluster.NodeID, luck uint64, enough int) Refusal {
	s.begin(class, pin)
	refusal, prepared := Refusal{Short: cluster.None}, false
	s.feasible = s.feasible[:0]
	for word, nodes := range s.candidates(luck) {
		if !prepared { // a pod with no candidate is spared it
			s.prepare()
			prepared = true
		}
		if nodes = s.passRules(word, nodes, &refusal); nodes == 0 {
			continue
		}
		for n := range inTurn(word, s.passRoom(word, nodes, &refusal), luck) {
			if s.feasible = append(s.feasible, n); len(s.feasible) == enough {
				return refusal
			}
		}
	}
	if len(s.feasible) == 0 && refusal.Filters == 0 {
		refusal.Filters = s.fixedRefusal(pin)
	}
	return refusal
}

// inTurn yields the nodes in one word of a NodeSet, from one that luck picks.
func inTurn(word int, nodes, luck uint64) iter.Seq[cluster.NodeID] {
	return func(yield func(cluster.NodeID) bool) {
		shift := int(luck & 63)
		for rest := bits.RotateLeft64(nodes, -shift); rest != 0; rest &= rest - 1 {
			if !yield(cluster.NodeID(word<<6 + (bits.TrailingZeros64(rest)+shift)&63)) {
				return
			}
		}
	}
}

func (s *State) best(luck uint64) cluster.NodeID {
	s.score()
	top, ties := int64(-1), uint64(0)
	for _, score := range s.scores {
		if score > top {
			top, ties = score, 0
		}
		if score == top {
			ties++
		}
	}
	skip := luck >> 32 % ties
	for i, score := range s.scores {
		if score == top {
			if skip == 0 {
				return s.feasible[i]
			}
			skip--
		}
	}
	return cluster.None // not reached: the top score belongs to some node
}
