// Package drift holds a repository against a cluster: what differs, what is missing, what no source accounts for,
// and what in the repository nothing applies.
package drift

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/squall-k8s/squall/internal/declared"
	"github.com/squall-k8s/squall/internal/finding"
	"github.com/squall-k8s/squall/internal/object"
	"github.com/squall-k8s/squall/internal/source/gitops"
	"github.com/squall-k8s/squall/internal/source/tree"
	"github.com/squall-k8s/squall/internal/source/whole"
)

// Options say what to compare and report.
type Options struct {
	Settings declared.Settings
	// Namespace narrows the report, and takes the manifests that name none unless the cluster has them elsewhere.
	Namespace string
	// Environment chooses among the clusters that the repository describes. With "", the one most like this does.
	Environment string
	// Beneath is a directory that the report leaves out of paths, or "".
	Beneath string
}

// Run compares. repository is nil if there is none.
func Run(ctx context.Context, cluster *whole.Cluster, repository *tree.Repository, options Options) (*Report, error) {
	c := newComparison(cluster, tree.Manifests{}, options)
	if repository != nil {
		var err error
		if c, err = compareClosest(ctx, cluster, repository.Environments, options); err != nil {
			return nil, err
		}
	}
	c.addHidden()
	if repository != nil {
		c.addStrays()
		c.addRepository(repository)
	}
	return c.finish(), ctx.Err()
}

// compareClosest compares the environment that is asked for, or each, and returns the one with the most in common.
func compareClosest(ctx context.Context, cluster *whole.Cluster, environments []tree.Manifests, options Options) (best *comparison, err error) {
	var names []string
	for _, e := range environments {
		if e.Name != "" {
			names = append(names, e.Name)
		}
		if options.Environment != "" && e.Name != options.Environment {
			continue
		}
		c := newComparison(cluster, e, options)
		if err := c.compareAll(ctx); err != nil {
			return nil, err
		}
		if best == nil || c.likeness() > best.likeness() {
			best = c
		}
	}
	switch {
	case best == nil && len(names) == 0:
		return nil, fmt.Errorf("there is no environment %q: the repository describes one cluster", options.Environment)
	case best == nil:
		return nil, fmt.Errorf("there is no environment %q\nthe repository has: %s", options.Environment, strings.Join(names, ", "))
	}
	best.report.Environments = names
	return best, nil
}

func (c *comparison) addRepository(repository *tree.Repository) {
	r := c.report
	r.HasRepository, r.WholeRepository, r.Unjudged = true, !repository.Rooted, repository.Unjudged
	for i := range repository.Dead {
		dead, kind := &repository.Dead[i], "File"
		if dead.Dir {
			kind = "Directory"
		}
		r.Findings = append(r.Findings, Finding{
			Rule: finding.DriftDeadPath, Severity: finding.Low, ID: object.ID{Kind: kind, Name: dead.Path}, Origin: object.Origin{File: dead.Path}, Dead: dead,
		})
	}
}

func (c *comparison) finish() *Report {
	r := c.report
	for i := range r.Findings {
		r.Findings[i].shorten(c.options.Beneath)
	}
	outside := func(f Finding) bool { return r.Namespace != "" && f.Namespace != r.Namespace }
	r.Findings, r.Ignored = slices.DeleteFunc(r.Findings, outside), slices.DeleteFunc(r.Ignored, outside)
	slices.SortFunc(r.Findings, func(a, b Finding) int {
		return cmp.Or(cmp.Compare(b.Severity, a.Severity), cmp.Compare(slices.Index(order, a.Rule), slices.Index(order, b.Rule)), a.Compare(b.ID))
	})
	slices.SortFunc(r.Ignored, func(a, b Finding) int { return a.Compare(b.ID) })
	now := c.cluster.Coverage().SavedAt()
	r.Findings = slices.DeleteFunc(r.Findings, func(f Finding) bool {
		by, waived := c.waiverOf(&f, now)
		if waived {
			r.Waived = append(r.Waived, Waived{f, by})
		}
		return waived
	})
	for key, ids := range c.omitted {
		if ids = slices.DeleteFunc(ids, func(id object.ID) bool { return outside(Finding{ID: id}) }); len(ids) > 0 {
			slices.SortFunc(ids, object.ID.Compare)
			r.Omissions = append(r.Omissions, Omission{key.reason, key.subject, ids})
		}
	}
	slices.SortFunc(r.Omissions, func(a, b Omission) int {
		return cmp.Or(cmp.Compare(a.Reason, b.Reason), cmp.Compare(a.Subject, b.Subject))
	})
	r.Problems = slices.DeleteFunc(append(r.Problems, c.cluster.Coverage().Problems()...), func(p object.Problem) bool {
		// What the cluster deploys from elsewhere is no part of the input, and nobody keeps metrics in Git.
		if p.Source == gitops.ClusterOrigin.File {
			r.Elsewhere = append(r.Elsewhere, p)
		}
		return p.Source == gitops.ClusterOrigin.File || strings.HasPrefix(p.Source, "API group ") && strings.Contains(p.Source, "metrics.k8s.io")
	})
	r.Nodes, r.PodsUnread = len(object.All[object.Object](&c.cluster.Set, object.Nodes)), !c.cluster.Coverage().Listed(object.Pods)
	for _, kind := range []object.Kind{object.Deployments, object.StatefulSets, object.DaemonSets} {
		r.Workloads += len(c.cluster.Controllers(kind))
	}
	return r
}

func (f *Finding) shorten(beneath string) {
	paths := []*string{&f.Origin.File, &f.Source.File, &f.Source.Chart, &f.Source.Kustomization}
	if f.Dead != nil {
		paths = append(paths, &f.Name, &f.Dead.Path, &f.Dead.Listing)
	}
	for _, path := range paths {
		if beneath != "" {
			*path = strings.TrimPrefix(*path, beneath+string(filepath.Separator))
		}
	}
}

var order = []finding.Rule{finding.DriftHidden, finding.DriftMissing, finding.DriftField, finding.DriftUnmanaged, finding.DriftDeadPath, finding.VolumeOrphan}

// waiverOf looks in the config, and then at the annotations of the object and its namespace.
func (c *comparison) waiverOf(f *Finding, now time.Time) (declared.Waiver, bool) {
	waivers := slices.Clip(c.options.Settings.Waivers)
	for _, id := range []object.ID{f.ID, object.Namespaces.ID("", f.Namespace)} {
		if o := c.cluster.Get(id); o != nil && o.Meta.Annotations[object.WaiveAnnotation] != "" {
			own, _ := declared.WaiversOf(o.Meta.Annotations[object.WaiveAnnotation], declared.Selector{}) // check tells of one that cannot be read
			waivers = append(waivers, own...)
		}
	}
	i := slices.IndexFunc(waivers, func(w declared.Waiver) bool { return w.Covers(f.Rule, f.Kind, f.Namespace, f.Name, now) })
	if i < 0 {
		return declared.Waiver{}, false
	}
	return waivers[i], true
}
