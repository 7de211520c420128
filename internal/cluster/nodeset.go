package cluster

import (
	"iter"
	"math/bits"
	"slices"

	"github.com/squall-k8s/squall/internal/memo"
)

// NodeSet is a bitset over a cluster's nodes and their spares.
type NodeSet []uint64

// NewNodeSet returns an empty set with room for size nodes.
func NewNodeSet(size int) NodeSet { return make(NodeSet, (size+63)/64) }

// Has reports whether n is in the set.
func (s NodeSet) Has(n NodeID) bool { return s[n>>6]&(1<<(n&63)) != 0 }

// Add puts n in the set.
func (s NodeSet) Add(n NodeID) { s[n>>6] |= 1 << (n & 63) }

// Remove takes n out of the set.
func (s NodeSet) Remove(n NodeID) { s[n>>6] &^= 1 << (n & 63) }

// Put adds n or removes it.
func (s NodeSet) Put(n NodeID, member bool) {
	if member {
		s.Add(n)
	} else {
		s.Remove(n)
	}
}

// Keep removes the nodes that are not in other.
func (s NodeSet) Keep(other NodeSet) {
	for i := range s {
		s[i] &= other[i]
	}
}

// Drop removes the nodes that are in other.
func (s NodeSet) Drop(other NodeSet) {
	for i := range s {
		s[i] &^= other[i]
	}
}

// Meets reports whether the sets share a node.
func (s NodeSet) Meets(other NodeSet) bool {
	for i := range s {
		if s[i]&other[i] != 0 {
			return true
		}
	}
	return false
}

// Count returns the number of nodes in the set.
func (s NodeSet) Count() (count int) {
	for _, word := range s {
		count += bits.OnesCount64(word)
	}
	return count
}

// CountOutside returns the number of nodes in the set that are not in other.
func (s NodeSet) CountOutside(other NodeSet) (count int) {
	for i, word := range s {
		count += bits.OnesCount64(word &^ other[i])
	}
	return count
}

// All yields the nodes in order.
func (s NodeSet) All() iter.Seq[NodeID] {
	return func(yield func(NodeID) bool) {
		for i, word := range s {
			for n := range NodesIn(i, word) {
				if !yield(n) {
					return
				}
			}
		}
	}
}

// NodesIn yields, in order, the nodes that word i of a NodeSet would hold.
func NodesIn(i int, word uint64) iter.Seq[NodeID] {
	return func(yield func(NodeID) bool) {
		for rest := word; rest != 0; rest &= rest - 1 {
			if !yield(NodeID(i<<6 + bits.TrailingZeros64(rest))) {
				return
			}
		}
	}
}

// intersect returns the nodes in both sets. It shares a set where it can, as most are "every node".
func (b *builder) intersect(x, y NodeSet) NodeSet {
	switch {
	case &x[0] == &b.everyNode[0]:
		return y
	case &y[0] == &b.everyNode[0]:
		return x
	}
	return memo.Get(&b.intersections, [2]*uint64{&x[0], &y[0]}, func() NodeSet {
		both := slices.Clone(x)
		both.Keep(y)
		return both
	})
}
