package gitops

import (
	"cmp"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/squall-k8s/squall/internal/object"
	"github.com/squall-k8s/squall/internal/source/dump"
	"github.com/squall-k8s/squall/internal/source/render"
)

// ClusterOrigin is the origin of all that InCluster holds.
var ClusterOrigin = object.Origin{File: "the cluster"}

// InCluster is a cluster's own GitOps objects, sources and ConfigMaps.
type InCluster struct {
	// Entries can be followed as if they were written in a file.
	Entries       []ClusterEntry
	listed        map[listing][]render.Object
	hasConfigMaps bool
}

// ClusterEntry is a GitOps object in a cluster.
type ClusterEntry struct {
	render.Object
	// Set names the ApplicationSet that generated it, if one did.
	Set string
	// Applied says that it has the marks of another GitOps object.
	Applied bool
}

// NewInCluster passes over Secrets, and all that nothing could refer to.
func NewInCluster(documents []dump.Document) *InCluster {
	c := &InCluster{listed: map[listing][]render.Object{}}
	for _, d := range documents {
		d.Served, d.Origin = false, ClusterOrigin
		obj := render.Object{Document: d}
		if obj.Is("", "Secret") {
			continue
		}
		c.hasConfigMaps = c.hasConfigMaps || obj.Is("", "ConfigMap")
		for _, key := range listingsOf(obj) {
			// An ExternalArtifact is found by its generator.
			if obj.Kind != "ExternalArtifact" {
				c.listed[key] = append(c.listed[key], obj)
			}
		}
		if IsEntry(obj) {
			c.Entries = append(c.Entries, newClusterEntry(obj))
		}
	}
	return c
}

func newClusterEntry(obj render.Object) ClusterEntry {
	var fields struct {
		Metadata metav1.ObjectMeta `json:"metadata"`
	}
	_ = decode(obj.JSON, &fields) // a server has checked it
	meta := &fields.Metadata
	entry := ClusterEntry{Object: obj, Applied: object.TrackedByArgo(meta) || meta.Labels["kustomize.toolkit.fluxcd.io/name"] != ""}
	if i := slices.IndexFunc(meta.OwnerReferences, func(owner metav1.OwnerReference) bool { return owner.Kind == "ApplicationSet" }); i >= 0 {
		entry.Set = meta.OwnerReferences[i].Name
	}
	return entry
}

// find needs a namespace, unless only one has such an object.
func (c *InCluster) find(ref object.Reference, namespace string) (render.Object, bool) {
	if c == nil {
		return render.Object{}, false
	}
	candidates := c.listed[listing{ref.Kind, ref.Name}]
	for _, candidate := range candidates {
		if candidate.Namespace == namespace || namespace == "" && len(candidates) == 1 {
			return candidate, true
		}
	}
	return render.Object{}, false
}

// chartVersion narrows a range of versions to the one that the cluster's copy of an entry has installed. The newest
// in the cache may be older or newer.
func (c *InCluster) chartVersion(entry render.Object, wanted string) string {
	allowed, err := semver.NewConstraint(cmp.Or(wanted, "*"))
	if _, notExact := semver.StrictNewVersion(strings.TrimPrefix(wanted, "v")); c == nil || err != nil || notExact == nil {
		return wanted
	}
	i := slices.IndexFunc(c.Entries, func(e ClusterEntry) bool { return e.ID() == entry.ID() })
	if i < 0 {
		return wanted
	}
	var fields struct {
		Status struct {
			History []struct {
				ChartVersion string `json:"chartVersion"`
			} `json:"history"`
			Sync struct {
				Revision  string   `json:"revision"`
				Revisions []string `json:"revisions"`
			} `json:"sync"`
		} `json:"status"`
	}
	_ = c.Entries[i].Decode(&fields) // a server has checked it
	installed := append(fields.Status.Sync.Revisions, fields.Status.Sync.Revision)
	if history := fields.Status.History; len(history) > 0 {
		installed = append(installed, history[0].ChartVersion)
	}
	for _, text := range installed {
		text, _, _ = strings.Cut(text, "+") // Flux adds a digest
		if version, err := semver.StrictNewVersion(strings.TrimPrefix(text, "v")); err == nil && allowed.Check(version) {
			return text
		}
	}
	return wanted
}

// isSurelyAbsent takes a reference to what was not found. Secrets are never read, and not every dump has ConfigMaps.
func (c *Catalog) isSurelyAbsent(ref dataReference) bool {
	return ref.Kind == "ConfigMap" && c.inCluster != nil && c.inCluster.hasConfigMaps
}
