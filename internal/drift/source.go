package drift

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"k8s.io/utils/ptr"

	"github.com/squall-k8s/squall/internal/fields"
	"github.com/squall-k8s/squall/internal/object"
)

// Source is what applies an object, and what that does about drift.
type Source struct {
	// Deployer is zero if no GitOps object is known to apply it.
	Deployer object.ID
	Policy   Policy
	// Status is what Argo CD says of the Application, such as "Synced", or "".
	Status string
	// Release is the Helm release that it was compared with, in place of the repository. Otherwise one of Chart,
	// Kustomization and File is what a person would apply.
	Release, Chart, Kustomization, File string
	// Homeless says that its manifest names no namespace.
	Homeless bool
}

// Policy is a GitOps tool's answer to a change by hand. The values appear in JSON output.
type Policy string

// The policies.
const (
	// ByHand is for what no tool applies.
	ByHand  Policy = "none"
	Reverts Policy = "reverts"
	// NoSelfHeal syncs by itself only when Git changes, and Manual never.
	NoSelfHeal Policy = "no-self-heal"
	Manual     Policy = "manual"
	Suspended  Policy = "suspended"
	// NoDetection is a HelmRelease's default, and with Warns it only tells of drift.
	NoDetection Policy = "drift-detection-off"
	Warns       Policy = "drift-detection-warns"
	// Exempt is for an object whose annotation keeps the tool's hands off it.
	Exempt Policy = "exempt"
	// Absent is for a GitOps object that is not in the cluster, or was not read.
	Absent Policy = "unknown"
)

// deployerFor goes by the repository, and failing that by the marks in the cluster.
func (c *comparison) deployerFor(w *wanted) *deployer {
	if d := c.named(w.Applier); d != nil {
		return d
	}
	if live := c.cluster.Get(w.id); live != nil {
		d, _ := c.deployerOf(live)
		return d
	}
	namespace, name, _ := strings.Cut(w.release, "/")
	return cmp.Or(c.inventory[w.id], c.releases[object.Key{Namespace: namespace, Name: name}])
}

func (c *comparison) sourceOf(w *wanted) Source {
	s := Source{Policy: ByHand, Release: w.release, Homeless: w.Namespace == "" && w.id.Namespace != ""}
	switch {
	case w.Trail.Install != nil:
		s.Chart = filepath.Base(cmp.Or(w.Trail.Install.Chart.Name, w.Trail.Install.Chart.Path))
	case len(w.Trail.Kustomizations) > 0:
		s.Kustomization = w.Trail.Kustomizations[0]
	default:
		s.File = w.Origin.File
	}
	if d := c.deployerFor(w); d != nil && d.id.GroupKind() != k3sChart.GroupKind() {
		s.Deployer, s.Status = d.id, d.Status.Sync.Status
		if s.Policy = c.policyOf(d, w); !d.inCluster && c.cluster.Coverage().Listed(kindOf(d.id)) {
			s.Policy = Absent
		}
	}
	return s
}

func (c *comparison) policyOf(d *deployer, w *wanted) Policy {
	says := func(key string, values ...string) bool {
		all := []string{w.meta.Annotations[key], w.meta.Labels[key]}
		if live := c.cluster.Get(w.id); live != nil {
			all = append(all, live.Meta.Annotations[key], live.Meta.Labels[key])
		}
		return slices.ContainsFunc(all, func(said string) bool {
			return slices.ContainsFunc(values, func(value string) bool { return strings.EqualFold(said, value) })
		})
	}
	automated, isArgo, isHelm := d.Spec.SyncPolicy.Automated, d.id.Is(object.Applications), d.id.Is(object.HelmReleases)
	switch {
	case d.Spec.Suspend || d.Metadata.Annotations["argocd.argoproj.io/skip-reconcile"] == "true":
		return Suspended
	case isArgo && (automated == nil || !ptr.Deref(automated.Enabled, true)):
		return Manual
	case isArgo && !automated.SelfHeal:
		return NoSelfHeal
	case isHelm && d.Spec.DriftDetection.Mode == "warn":
		return Warns
	case isHelm && d.Spec.DriftDetection.Mode != "enabled":
		return NoDetection
	case isHelm && says("helm.toolkit.fluxcd.io/driftDetection", "disabled"),
		!isArgo && !isHelm && c.cluster.Get(w.id) != nil && (says("kustomize.toolkit.fluxcd.io/reconcile", "disabled") || says("kustomize.toolkit.fluxcd.io/ssa", "IfNotPresent")):
		return Exempt
	}
	return Reverts
}

// Notices reports whether the tool sees a difference at all. All of them compare only the fields that Git has, but
// kustomize-controller also takes away those that kubectl added.
func (s *Source) Notices(d *fields.Difference) bool {
	byKubectl := slices.ContainsFunc(d.Managers, func(m string) bool { return strings.HasPrefix(m, "kubectl") })
	return d.Change != fields.Added || d.Replaced || s.Deployer.Is(object.FluxKustomizations) && (byKubectl || len(d.Managers) == 0)
}
