package cluster

import (
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/squall-k8s/squall/internal/declared"
	"github.com/squall-k8s/squall/internal/memo"
	"github.com/squall-k8s/squall/internal/object"
)

// Plan says what part of a model does not run yet, but is made from manifests.
type Plan struct {
	// Imagined says that there is no cluster, so every pod was put in the worst place that it is allowed.
	Imagined bool
	// Topology is the nodes that were made up, unless Nodes were given. Stated says that the user chose them.
	Topology *declared.Topology
	Stated   bool
	// Origin returns where an object is written, or the zero value.
	Origin func(kind, namespace, name string) object.Origin
	// Aliases gives each zone and node that manifests name its stand-in among those that were made up.
	Aliases map[Place]string
	// Allowed holds, with no cluster, the nodes that each pod or any of its siblings could have been put on. The model
	// no longer shows that once their volumes are made.
	Allowed map[object.Key]NodeSet
	// GuessedClasses are the storage classes of new claims that nothing describes.
	GuessedClasses []GuessedClass
	// Unexpanded are the resources whose pods could not be told.
	Unexpanded []Unexpanded
}

// Place is a value of the zone or hostname label.
type Place struct{ Key, Value string }

// GuessedClass has no Name if it is the default class, and no Driver if nothing tells it.
type GuessedClass struct{ Name, Driver string }

// Unexpanded is a custom resource that has pods of which nothing is known.
type Unexpanded struct {
	Kind, Namespace, Name string
	Origin                object.Origin
}

// Imagined reports whether the model is made from manifests alone.
func (c *Cluster) Imagined() bool { return c.Plan != nil && c.Plan.Imagined }

// Sized reports whether its nodes have sizes, without which nothing is known of capacity.
func (c *Cluster) Sized() bool { return !c.NodesUnread && (!c.madeUp() || c.Plan.Topology.Sized()) }

// madeUp reports whether its nodes were made up. They are then taken to have whatever label a pod asks for.
func (c *Cluster) madeUp() bool { return c.Plan != nil && c.Plan.Topology != nil }

// Origin returns where an object is written. One that was read from a cluster has the zero value.
func (c *Cluster) Origin(kind, namespace, name string) object.Origin {
	if c.Plan == nil {
		return object.Origin{}
	}
	return c.Plan.Origin(kind, namespace, name)
}

// AllowedNodes returns those that the pods of a workload from manifests could have been put on.
func (c *Cluster) AllowedNodes(w *Workload) NodeSet {
	return c.Plan.Allowed[object.Key{Namespace: w.Namespace, Name: c.Pods[w.Pods[0]].Name}]
}

// assumeNodes returns what a term asks of nodes that are made up: only which zone or node, and that by stand-ins.
func (b *builder) assumeNodes(term corev1.NodeSelectorTerm) (kept corev1.NodeSelectorTerm) {
	for _, r := range slices.Concat(term.MatchExpressions, term.MatchFields) {
		key := placeKey(r.Key)
		if key == "" || r.Operator != corev1.NodeSelectorOpIn {
			continue
		}
		values := make([]string, len(r.Values))
		for i, value := range r.Values {
			values[i] = b.standIn(Place{key, value})
		}
		kept.MatchExpressions = append(kept.MatchExpressions, labelIn(key, values...).MatchExpressions...)
	}
	return kept
}

// placeKey returns the label of a made-up node that stands for another, or "".
func placeKey(key string) string {
	switch {
	case key == corev1.LabelHostname, key == "metadata.name":
		return corev1.LabelHostname
	case key == corev1.LabelFailureDomainBetaZone, strings.HasPrefix(key, "topology.") && strings.HasSuffix(key, "/zone"): // CSI drivers have their own
		return corev1.LabelTopologyZone
	}
	return ""
}

// standIn deals out the made-up zones or nodes in turn.
func (b *builder) standIn(place Place) string {
	if len(b.nodesByLabel[label{place.Key, place.Value}]) > 0 {
		return place.Value
	}
	return memo.Get(&b.Plan.Aliases, place, func() string {
		taken, shape := 0, b.Plan.Topology
		for other := range maps.Keys(b.Plan.Aliases) {
			if other.Key == place.Key {
				taken++
			}
		}
		// Nodes are in order of zone, and two that are named are not known to share one.
		n := taken%shape.Zones*shape.NodesPerZone + taken/shape.Zones%shape.NodesPerZone
		return b.Nodes[n].Labels[place.Key]
	})
}

// nodeNamed is nodeID for a name that a template gives.
func (b *builder) nodeNamed(name string) NodeID {
	if b.madeUp() {
		name = b.standIn(Place{corev1.LabelHostname, name})
	}
	return b.nodeID(name)
}
