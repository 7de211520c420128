// Package plan gives a place to pods that do not run yet: those of manifests alone, and those of a change that
// is laid over a cluster.
package plan

import (
	"cmp"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/squall-k8s/squall/internal/admit"
	"github.com/squall-k8s/squall/internal/cluster"
	"github.com/squall-k8s/squall/internal/declared"
	"github.com/squall-k8s/squall/internal/object"
)

// Model is a cluster with what could not be placed in it.
type Model struct {
	*cluster.Cluster
	Stranded []Stranded
}

// Imagine puts each pod of some manifests in the worst place that its hard constraints allow: with as many of its
// siblings as can be, and on the targets if there are any. now stands in for the moment that a cluster is read.
func Imagine(manifests *admit.Input, settings declared.Settings, now time.Time, targets ...string) (Model, error) {
	set := new(object.Set)
	p := &cluster.Plan{Imagined: true, Stated: true}
	if len(object.All[*corev1.Node](manifests.Set(), object.Nodes)) == 0 {
		if p.Topology, p.Stated = &settings.Topology, settings.Topology.Zones > 0; !p.Stated {
			p.Topology = new(declared.DefaultTopology())
		}
		for _, node := range nodesOf(p.Topology) {
			if err := set.Add(object.Nodes, node); err != nil {
				return Model{}, err
			}
		}
	}
	// What manifests do not hold does not exist, except for the drivers and volumes that a cluster supplies.
	for kind := range object.KindCount {
		if !kind.Info().Custom && kind != object.CSIDrivers && kind != object.Volumes {
			set.Coverage().MarkListed(kind)
		}
	}
	set.Coverage().SawTime(now)
	return lay(manifests, set, settings, p, targets)
}

// Overlay applies a change to the objects of a cluster, and rolls it out. today is the model of those objects,
// which stays as it is.
func Overlay(change *admit.Input, set *object.Set, today *cluster.Cluster) (Model, error) {
	change.DefaultToleration = today.Timings.DefaultToleration
	return lay(change, set, today.Declared, &cluster.Plan{}, nil)
}

// lay builds the model twice: once to ask the scheduler where pods may go, and again once they are there.
func lay(in *admit.Input, set *object.Set, settings declared.Settings, p *cluster.Plan, targets []string) (Model, error) {
	rollouts := in.Apply(set)
	p.Origin = in.Origin
	for _, resource := range in.Unexpanded() {
		p.Unexpanded = append(p.Unexpanded, cluster.Unexpanded(resource))
	}
	storage := newStorage(set, settings, p, rollouts)
	draft, err := cluster.BuildPlanned(set, settings, p)
	if err != nil {
		return Model{}, err
	}
	// A target that names nothing is the caller's to report.
	focus, _ := draft.Resolve(targets...)
	if p.Imagined {
		p.Allowed = allowedNodes(draft)
	}
	placer := newPlacer(draft, set, storage, newNeeds(in, set, draft), focus.Nodes)
	placer.roll(rollouts)
	c, err := cluster.BuildPlanned(set, settings, p)
	return Model{c, placer.stranded}, cmp.Or(storage.err, err)
}

// allowedNodes goes by what does not depend on other pods: selectors, node names and where volumes are or may be.
func allowedNodes(draft *cluster.Cluster) map[object.Key]cluster.NodeSet {
	allowed := make(map[object.Key]cluster.NodeSet, len(draft.Pods))
	for i := range draft.Workloads {
		nodes := cluster.NewNodeSet(len(draft.Nodes))
		var added *cluster.Class
		for _, id := range draft.Workloads[i].Pods {
			pod := &draft.Pods[id]
			allowed[object.Key{Namespace: pod.Class.Namespace, Name: pod.Name}] = nodes
			if pod.Pin != cluster.None {
				nodes.Add(pod.Pin)
				continue
			}
			if pod.Class == added {
				continue
			}
			added = pod.Class
			for n := range pod.Class.Selected.All() {
				if int(n) < draft.NodeCount && pod.Class.Reachable.Has(n) {
					nodes.Add(n)
				}
			}
		}
	}
	return allowed
}
