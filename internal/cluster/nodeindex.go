package cluster

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"

	"github.com/squall-k8s/squall/internal/memo"
)

// Topology divides the nodes into domains by the value of one label.
type Topology struct {
	Key string
	// Domain holds each node's domain, or None if it lacks the label.
	Domain  []int32
	Members [][]NodeID
	// Sets repeats Members where the domains are few. Otherwise it is nil.
	Sets []NodeSet
	// Labelled holds the nodes that have the label.
	Labelled NodeSet
	// PerNode says that no two nodes share a domain.
	PerNode bool
}

// fewDomains is the most that are worth a NodeSet each.
const fewDomains = 16

// Image is a container image that some nodes hold already.
type Image struct {
	Nodes NodeSet
	Bytes int64
	// Count is the number of nodes that hold it.
	Count int
}

type label struct{ key, value string }

type nodeIndex struct {
	apiNodes     []*corev1.Node
	nodesByLabel map[label][]NodeID
	nodesByImage map[string][]NodeID
	imageBytes   map[string]int64
	taintGroups  []taintGroup

	selections    map[string]NodeSet
	intersections map[[2]*uint64]NodeSet
	topologies    map[string]*Topology
	images        map[string]*Image
}

// taintGroup is the nodes that have exactly these taints.
type taintGroup struct {
	taints []corev1.Taint
	nodes  NodeSet
}

func (b *builder) indexNodes(nodes []*corev1.Node) {
	b.nodesByLabel, b.nodesByImage, b.imageBytes = map[label][]NodeID{}, map[string][]NodeID{}, map[string]int64{}
	b.EachNode = &Topology{Labelled: b.everyNode, PerNode: true}
	var groups map[string]int
	for id := range b.Nodes {
		node := &b.Nodes[id]
		b.EachNode.Domain, b.EachNode.Members = append(b.EachNode.Domain, int32(id)), append(b.EachNode.Members, []NodeID{NodeID(id)})
		b.apiNodes = append(b.apiNodes, apiNode(node))
		for key, value := range node.Labels {
			b.nodesByLabel[label{key, value}] = append(b.nodesByLabel[label{key, value}], NodeID(id))
		}
		if len(node.Taints) > 0 {
			group := memo.Get(&groups, keyOf(&corev1.NodeSpec{Taints: node.Taints}), func() int {
				b.taintGroups = append(b.taintGroups, taintGroup{node.Taints, NewNodeSet(len(b.Nodes))})
				return len(b.taintGroups) - 1
			})
			b.taintGroups[group].nodes.Add(NodeID(id))
		}
	}
	for _, n := range nodes {
		for _, image := range n.Status.Images {
			for _, name := range image.Names {
				b.nodesByImage[name] = append(b.nodesByImage[name], b.nodeIDs[n.Name])
				b.imageBytes[name] = image.SizeBytes
			}
		}
	}
}

// selectNodes returns the nodes that match any of the terms. The index only narrows the search, and
// upstream's matcher decides.
func (b *builder) selectNodes(terms ...corev1.NodeSelectorTerm) NodeSet {
	return memo.Get(&b.selections, keyOf(&corev1.NodeSelector{NodeSelectorTerms: terms}), func() NodeSet {
		selected := NewNodeSet(len(b.Nodes))
		for _, term := range terms {
			if b.madeUp() {
				if term = b.assumeNodes(term); len(term.MatchExpressions) == 0 {
					return b.everyNode
				}
			} else if b.NodesUnread {
				// Only names are known, so any other label is taken to match.
				term.MatchExpressions = slices.DeleteFunc(slices.Clone(term.MatchExpressions), func(r corev1.NodeSelectorRequirement) bool {
					return r.Key != corev1.LabelHostname
				})
				if len(term.MatchExpressions)+len(term.MatchFields) == 0 {
					return b.everyNode
				}
			}
			matcher := nodeaffinity.NewLazyErrorNodeSelector(&corev1.NodeSelector{NodeSelectorTerms: []corev1.NodeSelectorTerm{term}})
			for _, n := range b.candidateNodes(term) {
				if matches, _ := matcher.Match(b.apiNodes[n]); matches { // like the scheduler, take an invalid term to match nothing
					selected.Add(n)
				}
			}
		}
		return selected
	})
}

func (b *builder) candidateNodes(term corev1.NodeSelectorTerm) []NodeID {
	var fewest []NodeID
	narrowed := false
	for _, r := range term.MatchExpressions {
		if r.Operator != corev1.NodeSelectorOpIn {
			continue
		}
		var nodes []NodeID
		for _, value := range r.Values {
			nodes = append(nodes, b.nodesByLabel[label{r.Key, value}]...)
		}
		if !narrowed || len(nodes) < len(fewest) {
			fewest, narrowed = nodes, true
		}
	}
	if !narrowed {
		return slices.Collect(b.everyNode.All())
	}
	return fewest
}

func labelIn(key string, values ...string) corev1.NodeSelectorTerm {
	return corev1.NodeSelectorTerm{MatchExpressions: []corev1.NodeSelectorRequirement{{Key: key, Operator: corev1.NodeSelectorOpIn, Values: values}}}
}

func (b *builder) topology(key string) *Topology {
	return memo.Get(&b.topologies, key, func() *Topology {
		t := &Topology{Key: key, Domain: make([]int32, len(b.Nodes)), Labelled: NewNodeSet(len(b.Nodes))}
		var domains map[string]int32
		key := key
		if b.madeUp() && key != corev1.LabelHostname {
			key = corev1.LabelTopologyZone
		}
		for id := range b.Nodes {
			value, ok := b.Nodes[id].Labels[key]
			if !ok {
				t.Domain[id] = None
				continue
			}
			domain := memo.Get(&domains, value, func() int32 {
				t.Members = append(t.Members, nil)
				return int32(len(t.Members) - 1)
			})
			t.Domain[id] = domain
			t.Members[domain] = append(t.Members[domain], NodeID(id))
			t.Labelled.Add(NodeID(id))
		}
		t.PerNode = len(t.Members) == t.Labelled.Count()
		if len(t.Members) > fewDomains {
			return t
		}
		for _, members := range t.Members {
			set := NewNodeSet(len(b.Nodes))
			for _, n := range members {
				set.Add(n)
			}
			t.Sets = append(t.Sets, set)
		}
		return t
	})
}

// image returns nil for an image that no node holds.
func (b *builder) image(name string) *Image {
	if strings.LastIndexByte(name, ':') <= strings.LastIndexByte(name, '/') {
		name += ":latest"
	}
	if len(b.nodesByImage[name]) == 0 {
		return nil
	}
	return memo.Get(&b.images, name, func() *Image {
		image := &Image{Nodes: NewNodeSet(len(b.Nodes)), Bytes: b.imageBytes[name]}
		for _, n := range b.nodesByImage[name] {
			image.Nodes.Add(n)
		}
		image.Count = image.Nodes.Count()
		return image
	})
}
