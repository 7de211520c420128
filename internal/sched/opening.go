package sched

import "github.com/squall-k8s/squall/internal/cluster"

const everyMark cluster.Marks = 1<<cluster.MarkCount - 1

// opening is the nodes that exist, and have no mark but those that some pods tolerate.
type opening struct {
	tolerates cluster.Marks
	nodes     cluster.NodeSet
	// kept are the counters that count only on these nodes.
	kept []*counter
}

func (s *State) openTo(tolerates cluster.Marks) *opening {
	for _, o := range s.openings {
		if o.tolerates == tolerates {
			return o
		}
	}
	o := &opening{tolerates: tolerates, nodes: cluster.NewNodeSet(len(s.c.Nodes))}
	for n := range s.present.nodes.All() {
		o.nodes.Put(n, s.marks[n]&^tolerates == 0)
	}
	s.openings = append(s.openings, o)
	return o
}

// Present reports whether a node has a Node object.
func (s *State) Present(n cluster.NodeID) bool { return s.present.nodes.Has(n) }

// Marks returns a node's marks.
func (s *State) Marks(n cluster.NodeID) cluster.Marks { return s.marks[n] }

// SetNode says whether a node has a Node object, and with which marks.
func (s *State) SetNode(n cluster.NodeID, present bool, marks cluster.Marks) {
	s.setNode(n, present, marks)
	s.changedNodes = append(s.changedNodes, n)
	s.version++
}

func (s *State) setNode(n cluster.NodeID, present bool, marks cluster.Marks) {
	s.marks[n] = marks
	for _, o := range s.openings {
		open := present && marks&^o.tolerates == 0
		if open == o.nodes.Has(n) {
			continue
		}
		o.nodes.Put(n, open)
		for _, sums := range o.kept {
			if share := sums.share(s.tallies[sums.tally].on(n)); share > 0 && sums.within.Has(n) {
				if !open {
					share = -share
				}
				sums.add(n, share, open)
			}
		}
	}
}
