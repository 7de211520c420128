package drift

import (
	"cmp"
	"context"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/squall-k8s/squall/internal/fields"
	"github.com/squall-k8s/squall/internal/finding"
	"github.com/squall-k8s/squall/internal/object"
	"github.com/squall-k8s/squall/internal/profile"
	"github.com/squall-k8s/squall/internal/source/tree"
	"github.com/squall-k8s/squall/internal/source/whole"
)

// comparison is one environment against the cluster.
type comparison struct {
	cluster  *whole.Cluster
	live     []*whole.Object
	witness  func(object.ID) bool
	options  Options
	profiles profile.Set
	gaps     []tree.Gap
	// wanted holds what the repository and Helm's releases define, in order, and byID the same.
	wanted []*wanted
	byID   map[object.ID]*wanted
	deployers
	helm        map[object.Key]helmRelease
	controllers map[string]bool
	report      *Report
	omitted     map[omission][]object.ID
}

type omission struct {
	reason  Reason
	subject string
}

func newComparison(cluster *whole.Cluster, manifests tree.Manifests, options Options) *comparison {
	c := &comparison{
		cluster: cluster, live: cluster.Objects(), witness: cluster.Witness(), options: options, profiles: options.Settings.Profiles.WithBuiltIn(), gaps: manifests.Gaps,
		byID: map[object.ID]*wanted{}, omitted: map[omission][]object.ID{},
		report: &Report{Namespace: options.Namespace, Environment: manifests.Name, Problems: slices.Clone(manifests.Problems)},
	}
	c.controllers, c.helm = controllersOf(c.live), helmReleasesOf(c.live)
	c.addManifests(manifests.Objects)
	c.indexDeployers()
	return c
}

func (c *comparison) omit(id object.ID, reason Reason, subject string) {
	c.omitted[omission{reason, subject}] = append(c.omitted[omission{reason, subject}], id)
}

// likeness is greater the more of an environment is in the cluster as it is written.
func (c *comparison) likeness() int { return 2*c.report.Compared - len(c.report.Findings) }

func (c *comparison) compareAll(ctx context.Context) error {
	c.addReleases(ctx)
	c.convert(ctx)
	schemas, scaled := fields.NewSchemas(c.definitions()), c.scaled()
	var work errgroup.Group
	work.SetLimit(runtime.GOMAXPROCS(0))
	var compared []*wanted
	for _, w := range c.wanted {
		if w.isPassing() {
			continue
		}
		c.report.Defined++
		switch live := c.cluster.Get(w.id); {
		case w.id.GroupKind() == schema.GroupKind{Kind: "Secret"}:
			c.omit(w.id, Secret, "")
		case w.Doubt != "":
			c.omit(w.id, Doubted, w.Doubt)
		case live != nil:
			compared = append(compared, w)
			work.Go(func() error {
				w.compare(schemas, c.pair(w, live.As(w.APIVersion), scaled[w.id]))
				return ctx.Err()
			})
		case !c.witness(w.id) || c.mayBeElsewhere(w):
			c.omit(w.id, Unread, w.Kind)
		case !w.isCleanedUp():
			c.addMissing(w)
		}
	}
	if err := work.Wait(); err != nil {
		return err
	}
	for _, w := range compared {
		c.addDifferences(ctx, w)
	}
	return nil
}

// mayBeElsewhere reports whether a chart has no release in sight, while some namespaces are out of it.
func (c *comparison) mayBeElsewhere(w *wanted) bool {
	return w.installed.Name != "" && w.release == "" && !c.helm[w.installed].inCluster && !c.witness(object.ID{Group: w.id.Group, Kind: w.Kind})
}

// convert fetches each kind in the versions that its manifests are written in.
func (c *comparison) convert(ctx context.Context) {
	done := map[schema.GroupVersionKind]bool{}
	for _, w := range c.wanted {
		if live, kind := c.cluster.Get(w.id), w.GroupVersionKind(); live != nil && live.As(w.APIVersion).APIVersion != w.APIVersion && !done[kind] {
			done[kind] = true
			c.cluster.Convert(ctx, kind)
		}
	}
}

var definitionKind = schema.GroupKind{Group: "apiextensions.k8s.io", Kind: "CustomResourceDefinition"}

// definitions prefers the cluster's, as those gave the defaults.
func (c *comparison) definitions() map[schema.GroupKind][]byte {
	definitions := map[schema.GroupKind][]byte{}
	add := func(id object.ID, text []byte) {
		if id.GroupKind() == definitionKind {
			spec := profile.ValueOf(text).Get("spec")
			definitions[schema.GroupKind{Group: spec.Get("group").String(), Kind: spec.Get("names", "kind").String()}] = text
		}
	}
	for _, w := range c.wanted {
		add(w.id, w.JSON)
	}
	for _, o := range c.live {
		add(o.ID, o.JSON)
	}
	return definitions
}

// scaled holds what an autoscaler sets the count of, by kind and name.
func (c *comparison) scaled() map[object.ID]bool {
	type target struct{ kind, namespace, name string }
	targets := map[target]bool{}
	add := func(id object.ID, text []byte) {
		if id.Is(object.Autoscalers, object.ScaledObjects) {
			ref := profile.ValueOf(text).Get("spec", "scaleTargetRef")
			targets[target{cmp.Or(ref.Get("kind").String(), "Deployment"), id.Namespace, ref.Get("name").String()}] = true
		}
	}
	for _, w := range c.wanted {
		add(w.id, w.JSON)
	}
	for _, o := range c.live {
		add(o.ID, o.JSON)
	}
	scaled := map[object.ID]bool{}
	for _, w := range c.wanted {
		scaled[w.id] = targets[target{w.Kind, w.id.Namespace, w.id.Name}]
	}
	return scaled
}

func (c *comparison) pair(w *wanted, live *whole.Object, scaled bool) fields.Pair {
	p := fields.Pair{
		Kind: w.GroupVersionKind(), Git: w.JSON, Twin: w.Twin, Live: live.JSON, Shared: live.APIVersion != w.APIVersion,
		Trimmed: c.cluster.Trimmed(), Scaled: scaled, Private: w.release != "", Controllers: c.controllers,
	}
	if p.Trimmed {
		p.Git, p.Twin = trimmed(w.Document, w.JSON), trimmed(w.Document, w.Twin)
	}
	return p
}

func (c *comparison) addMissing(w *wanted) {
	f := Finding{Rule: finding.DriftMissing, Severity: finding.Medium, ID: w.id, Origin: w.Origin, Source: c.sourceOf(w), Unserved: c.cluster.Lacks(w.id.GroupKind())}
	if c.serves(w.id) {
		f.Severity = finding.High
	}
	c.report.Findings = append(c.report.Findings, f)
}

// serves reports whether something is down for as long as an object is gone.
func (c *comparison) serves(id object.ID) bool {
	return id.Is(object.Deployments, object.StatefulSets, object.DaemonSets, object.CronJobs, object.Services, object.Ingresses, object.Claims,
		object.HTTPRoutes, object.Rollouts, object.HelmReleases, object.Applications, object.FluxKustomizations) || c.profiles.OperatorFor(id.Group, id.Kind) != nil
}

func (c *comparison) addDifferences(ctx context.Context, w *wanted) {
	live := c.cluster.Get(w.id).As(w.APIVersion)
	switch {
	case w.fault != nil:
		c.report.Problems = append(c.report.Problems, object.Problem{Source: w.Origin.File, Line: w.Origin.Line, Cause: w.fault.Error()})
		return
	case c.cluster.Trimmed():
		c.omit(w.id, Trimmed, "")
	case live.APIVersion != w.APIVersion:
		c.omit(w.id, OtherVersion, "")
	}
	if c.report.Compared++; len(w.differences) == 0 {
		return
	}
	c.excuse(ctx, w, live)
	f := Finding{Rule: finding.DriftField, Severity: finding.Low, ID: w.id, Origin: w.Origin, Source: c.sourceOf(w)}
	ignored := f
	for _, d := range w.differences {
		if d.Excuse == "" {
			f.Fields = append(f.Fields, d)
		} else {
			ignored.Fields = append(ignored.Fields, d)
		}
	}
	for excuse, reason := range map[fields.Excuse]Reason{fields.Unsure: UnsureFields, fields.Unjudged: UnjudgedFields} {
		if slices.ContainsFunc(ignored.Fields, func(d fields.Difference) bool { return d.Excuse == excuse }) {
			c.omit(w.id, reason, "")
		}
	}
	if len(ignored.Fields) > 0 {
		c.report.Ignored = append(c.report.Ignored, ignored)
	}
	if len(f.Fields) > 0 {
		f.Severity = severityOf(f.Fields)
		c.report.Findings = append(c.report.Findings, f)
	}
}

// severityOf is low for an object's own labels, which seldom do anything. Its annotations often configure a controller.
func severityOf(differences []fields.Difference) finding.Severity {
	if slices.ContainsFunc(differences, func(d fields.Difference) bool { return !strings.HasPrefix(d.Path, "metadata.labels") }) {
		return finding.Medium
	}
	return finding.Low
}

// controllersOf returns the field managers that write some status, or that are named after a program in the cluster.
func controllersOf(live []*whole.Object) map[string]bool {
	controllers := map[string]bool{}
	for _, o := range live {
		for _, m := range o.Meta.ManagedFields {
			if m.Subresource == "status" {
				controllers[m.Name] = true
			}
		}
		if o.Is(object.Deployments, object.StatefulSets, object.DaemonSets) {
			controllers[o.Name] = true
		}
	}
	return controllers
}
