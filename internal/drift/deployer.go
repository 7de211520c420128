package drift

import (
	"cmp"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/squall-k8s/squall/internal/object"
	"github.com/squall-k8s/squall/internal/source/dump"
	"github.com/squall-k8s/squall/internal/source/gitops"
	"github.com/squall-k8s/squall/internal/source/whole"
)

// deployer is an Application, a Kustomization, a HelmRelease or one of k3s's HelmCharts.
type deployer struct {
	id object.ID
	// deployment is the cluster's copy if there is one, as that is what acts.
	deployment
	inGit, inCluster bool
	// applies says that some of the repository's objects are its, and released that Helm's record stands in for its chart.
	applies, released bool
	// marks says that the cluster tells which objects are its, and tracks that it does by more than the instance label.
	marks, tracks bool
	problems      []object.Problem
}

// isRendered reports whether all that it applies is known.
func (d *deployer) isRendered() bool {
	return d.released || len(d.problems) == 0 && (d.applies || d.inGit) && d.id.GroupKind() != k3sChart.GroupKind()
}

// deployment has the fields of all those kinds.
type deployment struct {
	Metadata whole.Meta `json:"metadata"`
	Spec     struct {
		Destination struct {
			Namespace string `json:"namespace"`
		} `json:"destination"`
		SyncPolicy struct {
			Automated *struct {
				Enabled  *bool `json:"enabled"`
				SelfHeal bool  `json:"selfHeal"`
			} `json:"automated"`
			SyncOptions []string `json:"syncOptions"`
		} `json:"syncPolicy"`
		IgnoreDifferences []argoIgnore `json:"ignoreDifferences"`

		Suspend         bool             `json:"suspend"`
		Force           bool             `json:"force"`
		TargetNamespace string           `json:"targetNamespace"`
		ReleaseName     string           `json:"releaseName"`
		SourceRef       object.Reference `json:"sourceRef"`
		Ignore          []fluxIgnore     `json:"ignore"`
		DriftDetection  struct {
			Mode   string       `json:"mode"`
			Ignore []fluxIgnore `json:"ignore"`
		} `json:"driftDetection"`
	} `json:"spec"`
	Status struct {
		Sync struct {
			Status string `json:"status"`
		} `json:"sync"`
		Resources []object.Reference `json:"resources"`
		Inventory struct {
			Entries []struct {
				ID string `json:"id"`
			} `json:"entries"`
		} `json:"inventory"`
	} `json:"status"`
}

// home is the namespace that it deploys to, or "".
func (d *deployer) home() string {
	if d.id.Is(object.Applications, object.FluxKustomizations) {
		return cmp.Or(d.Spec.Destination.Namespace, d.Spec.TargetNamespace)
	}
	return cmp.Or(d.Spec.TargetNamespace, d.id.Namespace)
}

var k3sChart = object.ID{Group: "helm.cattle.io", Kind: "HelmChart"}

func isDeployer(id object.ID) bool {
	return id.Is(object.Applications, object.FluxKustomizations, object.HelmReleases) || id.GroupKind() == k3sChart.GroupKind()
}

// Wiring returns the cluster's objects that say how a repository is rendered. A snapshot has too little of them.
func Wiring(cluster *whole.Cluster) (documents []dump.Document) {
	for _, o := range cluster.Objects() {
		if !cluster.Trimmed() && (o.Group == "argoproj.io" && strings.HasPrefix(o.Kind, "Application") || strings.HasSuffix(o.Group, ".fluxcd.io") || o.Is(object.ConfigMaps)) {
			objectType := metav1.TypeMeta{APIVersion: o.APIVersion, Kind: o.Kind}
			documents = append(documents, dump.Document{TypeMeta: objectType, Namespace: o.Namespace, Name: o.Name, Served: true, JSON: o.JSON})
		}
	}
	return documents
}

type deployers struct {
	deployersByID map[object.ID]*deployer
	// applications holds them by name alone, as marks leave out Argo CD's own namespace.
	applications map[string]*deployer
	releases     map[object.Key]*deployer
	inventory    map[object.ID]*deployer
}

func (c *comparison) indexDeployers() {
	c.deployers = deployers{map[object.ID]*deployer{}, map[string]*deployer{}, map[object.Key]*deployer{}, map[object.ID]*deployer{}}
	for _, o := range c.live {
		if isDeployer(o.ID) {
			c.addDeployer(o.ID, o.JSON).inCluster = true
		}
	}
	for _, w := range c.wanted {
		if isDeployer(w.id) {
			d := c.addDeployer(w.id, w.JSON)
			if d.inGit = true; c.cluster.Trimmed() {
				d.deployment = whole.Decode[deployment](w.JSON)
			}
		}
	}
	for _, w := range c.wanted {
		if d := c.named(w.Applier); d != nil {
			d.applies = true
		}
	}
	for _, gap := range c.gaps {
		if d := c.named(object.Deployer{Kind: kindOf(object.ID(gap.Of)), Namespace: gap.Of.Namespace, Name: gap.Of.Name}); d != nil && isDeployer(object.ID(gap.Of)) {
			d.problems = append(d.problems, gap.Problem)
		}
	}
	for _, o := range c.live {
		if d, _ := c.deployerOf(o); d != nil {
			d.tracks = d.tracks || object.TrackedByArgo(marksOf(o))
			// A root that was made by hand applies the repository as surely as one that is in it.
			d.marks, d.applies = true, d.applies || c.byID[o.ID] != nil && c.byID[o.ID].Applier.Name == "" && !d.id.Is(object.HelmReleases)
		}
	}
}

func kindOf(id object.ID) object.Kind {
	kind, _ := object.Lookup(id.Group+"/v1", id.Kind)
	return kind
}

func (c *comparison) addDeployer(id object.ID, text []byte) *deployer {
	if d := c.deployersByID[id]; d != nil {
		return d
	}
	d := &deployer{id: id, deployment: whole.Decode[deployment](text)}
	switch c.deployersByID[id] = d; {
	case id.Is(object.Applications):
		c.applications[id.Name] = cmp.Or(c.applications[id.Name], d)
	case id.Is(object.HelmReleases):
		c.releases[object.Key{Namespace: d.home(), Name: gitops.ReleaseName(id.Name, d.Spec.ReleaseName, d.Spec.TargetNamespace)}] = d
	case !id.Is(object.FluxKustomizations):
		c.releases[object.Key{Namespace: d.home(), Name: id.Name}] = d
	}
	for _, r := range d.Status.Resources {
		c.inventory[object.ID(r)] = d
	}
	for _, entry := range d.Status.Inventory.Entries {
		// A name with a colon, as roles have, is written with two underscores.
		if parts := strings.Split(entry.ID, "_"); len(parts) >= 4 {
			last := len(parts) - 1
			name := strings.ReplaceAll(strings.Join(parts[1:last-1], "_"), "__", ":")
			c.inventory[object.ID{Group: parts[last-1], Kind: parts[last], Namespace: parts[0], Name: name}] = d
		}
	}
	return d
}

// named returns nil for one that neither side has.
func (c *comparison) named(name object.Deployer) *deployer {
	if d := c.deployersByID[name.Kind.ID(name.Namespace, name.Name)]; d != nil || name.Kind != object.Applications {
		return d
	}
	return c.applications[name.Name]
}

// marksOf has none for an object with another's tracking ID, as Argo CD takes no copy for its own.
func marksOf(o *whole.Object) *metav1.ObjectMeta {
	if id := strings.SplitN(o.Meta.Annotations["argocd.argoproj.io/tracking-id"], ":", 3); len(id) == 3 {
		// An object in no namespace is tracked under that of the destination.
		namespace, name, _ := strings.Cut(id[2], "/")
		if !strings.HasSuffix("/"+id[1], "/"+o.Kind) || name != o.Name || o.Namespace != "" && namespace != o.Namespace {
			return &metav1.ObjectMeta{}
		}
	}
	return &metav1.ObjectMeta{Labels: o.Meta.Labels, Annotations: o.Meta.Annotations}
}

// deployerOf returns what deployed an object. Where its marks name one that neither side has, it returns that name.
func (c *comparison) deployerOf(o *whole.Object) (d *deployer, gone object.Deployer) {
	meta := marksOf(o)
	name, release := object.DeployerOf(meta), releaseOf(&o.Meta)
	// Charts also set the label that Argo CD once went by.
	isFirm := name.Kind != object.Applications || object.TrackedByArgo(meta)
	if name.Name != "" && (isFirm || release.Name == "") {
		d = c.named(name)
	}
	if d = cmp.Or(c.releases[release], d, c.inventory[o.ID]); d == nil && isFirm {
		return nil, name
	}
	return d, object.Deployer{}
}
