package sim

import (
	"cmp"
	"context"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/squall-k8s/squall/internal/cluster"
	"github.com/squall-k8s/squall/internal/sched"
)

// Shortfall is how many more nodes of one pool would take the pods that are left without room.
type Shortfall struct {
	Pool string
	// Like is one of the pool's nodes.
	Like        cluster.NodeID
	Nodes, Pods int
}

// Shortfalls tells whether all that the nodes run fits on the rest. It fences them, so that no pod stays behind.
func (s *Simulator) Shortfalls(ctx context.Context, nodes []cluster.NodeID) ([]Shortfall, error) {
	if err := s.playOut(ctx, Scenario{Mode: Fence, Extent: cluster.Extent{Nodes: nodes}, Isolated: true}, 0); err != nil {
		return nil, err
	}
	return s.shortfalls(), nil
}

// WorstShortfalls keeps the larger need of each pool.
func WorstShortfalls(kept, more []Shortfall) []Shortfall {
	for _, short := range more {
		i, ok := slices.BinarySearchFunc(kept, short, func(a, b Shortfall) int { return cmp.Compare(a.Pool, b.Pool) })
		if !ok {
			kept = slices.Insert(kept, i, short)
		} else if cmp.Or(cmp.Compare(short.Nodes, kept[i].Nodes), cmp.Compare(short.Pods, kept[i].Pods)) > 0 {
			kept[i] = short
		}
	}
	return kept
}

// addedNode is a node that does not exist, as it fills.
type addedNode struct {
	free []int64
	// loners are the workloads that put no second pod there.
	loners []cluster.WorkloadID
}

// openNodes bounds how many of the added nodes a pod tries, which keeps the loss of a large zone linear.
const openNodes = 32

// shortfalls packs the pods that found no room onto fresh nodes like those that they came from. It takes them as
// they came, as the scheduler would: largest first would flatter the cluster.
func (s *Simulator) shortfalls() (list []Shortfall) {
	var added map[string][]addedNode
	for _, id := range s.queue.refused {
		p, source := &s.pods[id], s.source(id)
		if p.phase != queued || p.origin == id || source.Node == cluster.None || !wantsNode(p) {
			continue
		}
		if added == nil {
			added = map[string][]addedNode{}
		}
		pool := s.c.Nodes[source.Node].Pool
		nodes := added[pool]
		open := nodes[max(len(nodes)-openNodes, 0):]
		if !slices.ContainsFunc(open, func(n addedNode) bool { return n.fits(p.class, source.Workload) }) {
			nodes = append(nodes, s.freshLike(source.Node))
			added[pool], open = nodes, nodes[len(nodes)-1:]
		}
		open[max(slices.IndexFunc(open, func(n addedNode) bool { return n.fits(p.class, source.Workload) }), 0)].take(p.class, source.Workload)
		i := slices.IndexFunc(list, func(short Shortfall) bool { return short.Pool == pool })
		if i < 0 {
			i, list = len(list), append(list, Shortfall{Pool: pool, Like: source.Node})
		}
		list[i].Nodes, list[i].Pods = len(nodes), list[i].Pods+1
	}
	return WorstShortfalls(nil, list)
}

// wantsNode reports whether one more node of its pool is all that a Pending pod lacks.
func wantsNode(p *pod) bool {
	filters := p.refusal.Filters
	byNode := filters&sched.AntiAffinity != 0 && !slices.ContainsFunc(p.class.AntiAffinity, func(t cluster.Term) bool { return t.Topology.Key != corev1.LabelHostname })
	return filters&(sched.Room|sched.Taints|sched.Ports) != 0 || byNode || filters == sched.NodeAffinity && !p.class.NamesNodes
}

// freshLike returns a node like n that runs only what every such node does.
func (s *Simulator) freshLike(n cluster.NodeID) addedNode {
	width := len(s.c.Resources)
	fresh := addedNode{free: slices.Clone(s.c.Allocatable[int(n)*width:][:width])}
	for _, id := range s.c.Nodes[n].Pods {
		if style := s.styleOf(id); style == cluster.Daemon || style == cluster.Static {
			fresh.take(s.c.Pods[id].Class, s.c.Pods[id].Workload)
		}
	}
	return fresh
}

func (n *addedNode) fits(class *cluster.Class, owner cluster.WorkloadID) bool {
	return !slices.Contains(n.loners, owner) && !slices.ContainsFunc(class.Requests, func(r cluster.Request) bool { return r.Amount > n.free[r.Resource] })
}

func (n *addedNode) take(class *cluster.Class, owner cluster.WorkloadID) {
	for _, r := range class.Requests {
		n.free[r.Resource] -= r.Amount
	}
	if len(class.AntiAffinity)+len(class.Ports) > 0 {
		n.loners = append(n.loners, owner)
	}
}
