package drift

import (
	"cmp"
	"context"
	"maps"
	"path"
	"path/filepath"
	"slices"

	"github.com/go-json-experiment/json"
	jsonv1 "github.com/go-json-experiment/json/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/squall-k8s/squall/internal/fields"
	"github.com/squall-k8s/squall/internal/object"
	"github.com/squall-k8s/squall/internal/profile"
	"github.com/squall-k8s/squall/internal/source/dump"
	"github.com/squall-k8s/squall/internal/source/render"
	"github.com/squall-k8s/squall/internal/source/whole"
)

// wanted is an object that some source defines.
type wanted struct {
	render.Object
	// id has the namespace that it has, or would have, in the cluster.
	id   object.ID
	meta whole.Meta
	// release is the namespace and name of the Helm release that defines it, where the repository does not.
	release string
	// installed is that release, or the one that a person makes of its chart. revision is of the former.
	installed   object.Key
	revision    int
	differences []fields.Difference
	fault       error
}

func newWanted(o render.Object) *wanted {
	return &wanted{Object: o, id: object.ID(o.ID()), meta: whole.MetaOf(o.JSON)}
}

func (w *wanted) compare(schemas *fields.Schemas, pair fields.Pair) {
	w.differences, w.fault = schemas.Compare(pair)
}

func isHook(meta *whole.Meta) bool {
	return meta.Annotations["helm.sh/hook"] != "" || meta.Annotations["argocd.argoproj.io/hook"] != ""
}

// isPassing reports whether it is never meant to stay in this cluster.
func (w *wanted) isPassing() bool {
	return w.Remote || w.Name == "" || isHook(&w.meta) || w.meta.Annotations["config.kubernetes.io/local-config"] == "true" ||
		w.meta.Annotations["kustomize.toolkit.fluxcd.io/ssa"] == "Ignore"
}

// isCleanedUp reports whether Kubernetes deletes it once it has run.
func (w *wanted) isCleanedUp() bool {
	return w.id.Is(object.Jobs) && profile.ValueOf(w.JSON).Get("spec", "ttlSecondsAfterFinished") != nil
}

func (c *comparison) want(w *wanted) {
	if c.byID[w.id] == nil {
		c.wanted, c.byID[w.id] = append(c.wanted, w), w
	}
}

// addManifests settles each object's namespace. Manifests that name none were given one when they were applied,
// and the cluster tells which: the one that has the most objects of the same file, or else of the repository.
func (c *comparison) addManifests(objects []render.Object) {
	homes, clusterWide, namespaced := map[object.ID][]string{}, map[[2]string]bool{}, map[[2]string]bool{}
	for _, o := range c.live {
		nameOnly := object.ID{Group: o.Group, Kind: o.Kind, Name: o.Name}
		homes[nameOnly] = append(homes[nameOnly], o.Namespace)
		kind := [2]string{o.Group, o.Kind}
		clusterWide[kind], namespaced[kind] = clusterWide[kind] || o.Namespace == "", namespaced[kind] || o.Namespace != ""
	}
	var homeless []*wanted
	for _, o := range objects {
		w := newWanted(o)
		if install := o.Trail.Install; install != nil && o.Applier.Name == "" && len(o.Trail.Kustomizations) == 0 {
			c.report.Charts = append(c.report.Charts, filepath.Base(install.Chart.Path))
			w.installed = object.Key{Namespace: cmp.Or(install.Namespace, metav1.NamespaceDefault), Name: cmp.Or(install.Release, filepath.Base(install.Chart.Path))}
			release := c.helm[w.installed]
			release.inGit = true
			c.helm[w.installed] = release
		}
		kind := [2]string{w.id.Group, w.Kind}
		switch {
		case clusterWide[kind] && !namespaced[kind] || w.id.Namespace == "" && !namespaced[kind] && !o.Namespaced():
			w.id.Namespace = ""
		case w.id.Namespace == "":
			homeless = append(homeless, w)
			continue
		}
		c.want(w)
	}
	votes := map[string]map[string]int{"": {}}
	for _, w := range homeless {
		unit := unitOf(w)
		if votes[unit] == nil {
			votes[unit] = map[string]int{}
		}
		for _, namespace := range homes[w.id] {
			if c.byID[object.ID{Group: w.id.Group, Kind: w.Kind, Namespace: namespace, Name: w.Name}] == nil {
				votes[unit][namespace]++
				votes[""][namespace]++
			}
		}
	}
	winners := map[string]string{}
	for unit, tally := range votes {
		winners[unit] = c.winner(tally)
	}
	for _, w := range homeless {
		w.id.Namespace = cmp.Or(winners[unitOf(w)], winners[""], c.options.Namespace, metav1.NamespaceDefault)
		if c.want(w); !slices.Contains(c.report.Inferred, w.id.Namespace) {
			c.report.Inferred = append(c.report.Inferred, w.id.Namespace)
		}
	}
	slices.Sort(c.report.Inferred)
	c.report.Charts = slices.Compact(slices.Sorted(slices.Values(c.report.Charts)))
}

// unitOf names what is applied with one command.
func unitOf(w *wanted) string {
	if len(w.Trail.Kustomizations) > 0 {
		return w.Trail.Kustomizations[0]
	}
	return w.Origin.File
}

// winner favours the namespace that the user named, then the default one, in a tie.
func (c *comparison) winner(tally map[string]int) (best string) {
	for _, namespace := range append([]string{c.options.Namespace, metav1.NamespaceDefault}, slices.Sorted(maps.Keys(tally))...) {
		if tally[namespace] > tally[best] {
			best = namespace
		}
	}
	return best
}

// addReleases lets what Helm installed stand in for the charts that were not rendered.
func (c *comparison) addReleases(ctx context.Context) {
	for _, release := range c.cluster.Releases() {
		name, by := path.Join(release.Namespace, release.Name), c.releases[object.Key{Namespace: release.Namespace, Name: release.Name}]
		if by != nil && by.isRendered() {
			continue
		}
		var out render.Output
		if out.AddFile(dump.Parse(ctx, "Helm release "+name, []byte(release.Manifest))); len(out.Problems) > 0 && len(out.Objects) > 0 {
			// The parser's own message can quote the text.
			c.report.Problems = append(c.report.Problems, object.Problem{Source: "Helm release " + name, Cause: "part of its manifest cannot be read"})
		}
		out.DefaultNamespace(release.Namespace)
		for _, o := range out.Objects {
			w := newWanted(o)
			w.installed, w.revision = object.Key{Namespace: release.Namespace, Name: release.Name}, release.Version
			if w.release, w.Origin = name, (object.Origin{}); c.cluster.Get(w.id) == nil && c.cluster.Get(object.ID{Group: w.id.Group, Kind: w.Kind, Name: w.Name}) != nil {
				w.id.Namespace = ""
			}
			c.want(w)
		}
		if by != nil {
			by.released = true
			c.report.Problems = slices.DeleteFunc(c.report.Problems, func(p object.Problem) bool { return slices.Contains(by.problems, p) })
		}
	}
}

// trimmed returns as much of a manifest as a snapshot would keep, or nil.
func trimmed(d dump.Document, text []byte) []byte {
	kind, known := object.Lookup(d.APIVersion, d.Kind)
	if d.JSON = text; !known || text == nil {
		return text
	}
	obj := kind.Info().New()
	if d.Decode(obj) != nil {
		return []byte("{")
	}
	_, _ = object.Trim(kind, obj, new(object.Coverage))    // what it would refuse is compared all the same
	text, _ = json.Marshal(obj, jsonv1.DefaultOptionsV1()) // of types that have no failing path
	return text
}
