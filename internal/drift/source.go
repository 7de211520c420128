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
	// Recreates says that the tool deletes the object and makes it again where a field cannot be changed, and
	// Merges that Flux is told to leave what kubectl added.
	Recreates, Merges bool
	// Release is the Helm release that it was compared with, in place of the repository. Otherwise one of Chart,
	// Kustomization and File is what a person would apply.
	Release, Chart, Kustomization, File string
	// Helm is set with Release, and with a Chart whose release is in the cluster.
	Helm Installation
	// Homeless says that its manifest names no namespace.
	Homeless bool
	// isFlux says that the object is itself one of Flux's.
	isFlux bool
}

// Installation is a release that a person manages with helm.
type Installation struct {
	object.Key
	// Revision is 0 unless Helm's record was read.
	Revision int
	// ServerSide says that Helm applies it so, and stops at a field that another manager has taken.
	ServerSide bool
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
	return cmp.Or(c.inventory[w.id], c.releases[w.installed])
}

func (c *comparison) sourceOf(w *wanted) Source {
	s := Source{Policy: ByHand, Release: w.release, Homeless: w.Namespace == "" && w.id.Namespace != "", isFlux: strings.HasSuffix(w.id.Group, ".fluxcd.io")}
	switch {
	case len(w.Trail.Kustomizations) > 0:
		s.Kustomization = w.Trail.Kustomizations[0]
	case w.Trail.Install != nil:
		s.Chart = speltAs(w.Origin.File, w.Trail.Install.Chart.Path)
	default:
		s.File = w.Origin.File
	}
	if release := c.helm[w.installed]; release.inCluster || w.release != "" {
		s.Helm = Installation{w.installed, w.revision, release.serverSide}
	}
	if d := c.deployerFor(w); d != nil && d.id.GroupKind() != k3sChart.GroupKind() {
		s.Deployer, s.Status, s.Merges = d.id, d.Status.Sync.Status, c.says(w, "kustomize.toolkit.fluxcd.io/ssa", "Merge")
		options := w.meta.Annotations["argocd.argoproj.io/sync-options"] + strings.Join(d.Spec.SyncPolicy.SyncOptions, ",")
		s.Recreates = d.id.Is(object.FluxKustomizations) && (d.Spec.Force || c.says(w, "kustomize.toolkit.fluxcd.io/force", "enabled")) ||
			d.id.Is(object.Applications) && strings.Contains(options, "Force=true") && strings.Contains(options, "Replace=true")
		if s.Policy = c.policyOf(d, w); !d.inCluster && c.cluster.Coverage().Listed(kindOf(d.id)) {
			s.Policy = Absent
		}
	}
	return s
}

// speltAs returns a directory as it is spelt in the path of a file under it.
func speltAs(file, dir string) string {
	for ; file != filepath.Dir(file); file = filepath.Dir(file) {
		if full, _ := filepath.Abs(filepath.Dir(file)); full == dir {
			return filepath.Dir(file)
		}
	}
	return dir
}

// says reports whether either side has a label or an annotation.
func (c *comparison) says(w *wanted, key, value string) bool {
	all := []string{w.meta.Annotations[key], w.meta.Labels[key]}
	if live := c.cluster.Get(w.id); live != nil {
		all = append(all, live.Meta.Annotations[key], live.Meta.Labels[key])
	}
	return slices.ContainsFunc(all, func(said string) bool { return strings.EqualFold(said, value) })
}

func (c *comparison) policyOf(d *deployer, w *wanted) Policy {
	says := func(key, value string) bool { return c.says(w, key, value) }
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
		!isArgo && !isHelm && c.cluster.Get(w.id) != nil && (says("kustomize.toolkit.fluxcd.io/reconcile", "disabled") ||
			says("kustomize.toolkit.fluxcd.io/ssa", "IfNotPresent") || says("kustomize.toolkit.fluxcd.io/ssa", "Ignore")):
		return Exempt
	}
	return Reverts
}

// Notices reports whether the tool sees a difference at all. Each compares the fields that Git has, and those that
// were applied before. kustomize-controller also takes over what kubectl owns, but for the scale subresource.
func (s *Source) Notices(d *fields.Difference) bool {
	ownedBy := func(is func(manager string) bool) bool {
		return len(d.Managers) > 0 && !slices.ContainsFunc(d.Managers, func(m string) bool { return !is(m) })
	}
	switch {
	case d.Change != fields.Added || d.Replaced || d.Immutable || s.Deployer.Name != "" && ownedBy(fields.IsGitOps):
		return true
	case !s.Deployer.Is(object.FluxKustomizations):
		return s.Deployer.Is(object.Applications) && d.Recorded
	case s.Merges || d.Scaled:
		return false
	case len(d.Managers) == 0: // "flux suspend" goes by a name that is left alone
		return d.Path != "spec.suspend" || !s.isFlux
	}
	return ownedBy(func(m string) bool { return strings.HasPrefix(m, "kubectl") || m == "before-first-apply" })
}
