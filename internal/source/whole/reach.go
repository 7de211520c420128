package whole

import (
	"context"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/rest"

	"github.com/squall-k8s/squall/internal/object"
	"github.com/squall-k8s/squall/internal/source/live"
)

// ReadLive fills c from a running cluster.
func (c *Cluster) ReadLive(ctx context.Context, config *rest.Config, options live.Options) (err error) {
	c.typed, options.HelmReleases = true, c.HelmReleases
	c.catalog, err = live.ReadWhole(ctx, config, options, c)
	return err
}

// Convert has a live cluster give the objects of a kind in another API version. A saved one has only the one.
func (c *Cluster) Convert(ctx context.Context, kind schema.GroupVersionKind) {
	if c.catalog != nil {
		c.catalog.Reread(ctx, kind)
	}
}

// Trimmed reports whether the objects come from a snapshot, which keeps only some of their fields.
func (c *Cluster) Trimmed() bool { return c.Coverage().OldestFormat() > 0 }

// Lacks reports whether the cluster is known to serve no such kind.
func (c *Cluster) Lacks(kind schema.GroupKind) bool { return c.catalog != nil && c.catalog.Lacks(kind) }

// dropsSome holds the kinds of which a snapshot keeps only the objects that bear on failure.
var dropsSome = []object.Kind{
	object.Pods, object.ReplicaSets, object.ReplicationControllers, object.Jobs, object.ConfigMaps, object.EndpointSlices, object.APIServices, object.LonghornSettings,
}

// Witness returns a test of whether the input would hold an object if the cluster had it.
func (c *Cluster) Witness() func(object.ID) bool {
	coverage := c.Coverage()
	anyDamage := slices.ContainsFunc(coverage.Problems(), func(p object.Problem) bool { return p.Affects == object.AnyKind })
	var damage [object.KindCount]func(string) bool
	for kind := range object.KindCount {
		damage[kind] = coverage.Damage(kind)
	}
	homes := len(c.homes)
	if c.homes[""] {
		homes--
	}
	hasNamespaces := len(object.All[object.Object](&c.Set, object.Namespaces)) > 1
	isSelection := homes == 1 || c.isSelection()
	return func(id object.ID) bool {
		kind, known := object.Lookup(schema.GroupVersion{Group: id.Group, Version: "v1"}.String(), id.Kind)
		switch {
		case c.Lacks(id.GroupKind()):
			return true
		case anyDamage || known && damage[kind](id.Namespace) || slices.Contains(records, id.GroupKind().String()) || id.Group+id.Kind == "Secret":
			return false
		case c.Trimmed():
			return known && coverage.Listed(kind) && !slices.Contains(dropsSome, kind)
		case !c.listed[scope{id.GroupKind(), ""}] && !c.listed[scope{id.GroupKind(), id.Namespace}] && (!isNumerous(id.GroupKind()) || !coverage.Listed(kind)):
			return false
		}
		// A dump of one namespace says nothing of the others, unless its list of Namespaces does.
		isGone := homes == 1 && hasNamespaces && c.Get(object.Namespaces.ID("", id.Namespace)) == nil
		return c.catalog != nil || !isSelection || id.Namespace == "" || c.homes[id.Namespace] || isGone
	}
}

// isSelection knows the dumps that leave out people's namespaces unless they are asked for: OpenShift's must-gather,
// by having no others than its own, and kubectl cluster-info dump, by the kinds that it lists.
func (c *Cluster) isSelection() bool {
	isOpenShift := false
	for home := range c.homes {
		if strings.HasPrefix(home, "openshift") {
			isOpenShift = true
		} else if home != "" && home != "default" && !strings.HasPrefix(home, "kube-") {
			return false
		}
	}
	listed := c.Coverage().Listed
	return isOpenShift || listed(object.ReplicationControllers) && !listed(object.StatefulSets) && !listed(object.Namespaces)
}

// Empty reports whether the input spoke for nothing at all.
func (c *Cluster) Empty() bool {
	return len(c.listed) == 0 && !c.Coverage().Listed(object.Pods) && !c.Coverage().Listed(object.Nodes)
}

// Version returns the API server's, or else the first kubelet's, or "".
func (c *Cluster) Version() string {
	version := c.Coverage().ServerVersion()
	if nodes := object.All[*corev1.Node](&c.Set, object.Nodes); version == "" && len(nodes) > 0 {
		return nodes[0].Status.NodeInfo.KubeletVersion
	}
	return version
}

// APIVersions returns what a chart would find in .Capabilities. A saved cluster shows only the kinds that it has objects of.
func (c *Cluster) APIVersions() (served []string) {
	add := func(apiVersion, kind string) { served = append(served, apiVersion, apiVersion+"/"+kind) }
	if c.catalog != nil {
		for _, kind := range c.catalog.Kinds() {
			add(kind.ToAPIVersionAndKind())
		}
	} else {
		for _, o := range c.objects {
			add(o.APIVersion, o.Kind)
		}
	}
	slices.Sort(served)
	return slices.Compact(served)
}
