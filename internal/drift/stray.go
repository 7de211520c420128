package drift

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/squall-k8s/squall/internal/finding"
	"github.com/squall-k8s/squall/internal/object"
	"github.com/squall-k8s/squall/internal/source/tree"
	"github.com/squall-k8s/squall/internal/source/whole"
)

// Stray is an object that no source accounts for.
type Stray struct {
	// Application is what it is part of, by its marks and labels, or else its namespace.
	Application string
	// Release is the Helm release that installed it, or zero.
	Release object.Key
	// ChartInGit says that the repository has that release's chart, which does not render it.
	ChartInGit bool
	// Deployer once applied it, or is zero. With Gone that is no more, and otherwise it no longer has the object.
	Deployer object.ID
	Gone     bool
	// Maker is the field manager that owns the most of it, or "".
	Maker string
}

func (c *comparison) addStrays() {
	unsure, inUse, told := c.unsureHomes(), map[string]bool{}, maps.Clone(c.report.Hidden.Made)
	for _, o := range c.report.Hidden.Orphans {
		told[o.ID] = true
	}
	for _, w := range c.wanted {
		inUse[w.id.Namespace] = inUse[w.id.Namespace] || w.release == ""
	}
	for _, d := range c.deployersByID {
		inUse[d.home()] = true
		if d.applies && !d.inGit {
			// It is the root, which something has to make by hand.
			source := d.Spec.SourceRef
			told[d.id], told[object.ID{Group: "source.toolkit.fluxcd.io", Kind: source.Kind, Namespace: cmp.Or(source.Namespace, d.id.Namespace), Name: source.Name}] = true, true
		}
	}
	makers := newMakers(c)
	var strays []Finding
	for _, o := range c.live {
		if w := c.byID[o.ID]; w != nil && w.release == "" || told[o.ID] || makers.isAutomatic(o) {
			continue
		}
		if c.mayBeDistributions(o) {
			if o.Is(object.Deployments, object.StatefulSets, object.DaemonSets) {
				c.omit(o.ID, Unsigned, "")
			}
		} else if stray := c.strayOf(o, unsure); stray != nil {
			strays = append(strays, Finding{Rule: finding.DriftUnmanaged, Severity: finding.Low, ID: o.ID, Stray: stray})
		} else {
			inUse[o.Namespace] = true
		}
	}
	// Tools make the namespace that they deploy to, and deleting it would take along what they manage.
	strays = slices.DeleteFunc(strays, func(f Finding) bool { return f.Is(object.Namespaces) && inUse[f.Name] })
	first, serving := map[string]*Stray{}, map[string]bool{}
	for _, f := range strays {
		f.Stray.Application = applicationOf(c.cluster.Get(f.ID), f.Stray, inUse[f.Namespace])
		first[f.Namespace] = cmp.Or(first[f.Namespace], f.Stray)
		serving[f.Stray.Application] = serving[f.Stray.Application] || c.serves(f.ID)
	}
	// The views for people keep an application together, so it takes its namespace along, and has one severity.
	for i := range strays {
		if f := &strays[i]; f.Is(object.Namespaces) && f.Stray.Application == f.Name {
			f.Stray = cmp.Or(first[f.Name], f.Stray)
		}
		if serving[strays[i].Stray.Application] {
			strays[i].Severity = finding.Medium
		}
	}
	c.report.Findings = append(c.report.Findings, strays...)
}

// unsureHomes returns the namespaces in which an object with no marks may come from what was not rendered. "" stands for all.
func (c *comparison) unsureHomes() map[string]bool {
	unsure := map[string]bool{}
	if slices.ContainsFunc(c.gaps, func(g tree.Gap) bool { return g.Of.Name == "" }) {
		unsure[""] = true
	}
	for _, d := range c.deployersByID {
		if !d.isRendered() && !d.marks && len(d.Status.Resources)+len(d.Status.Inventory.Entries) == 0 && (d.home() != "" || d.inGit) {
			unsure[d.home()] = true
		}
	}
	return unsure
}

// strayOf returns nil for an object that has a source, or may have, and then records that it was not compared.
func (c *comparison) strayOf(o *whole.Object, unsure map[string]bool) *Stray {
	d, gone := c.deployerOf(o)
	s := &Stray{Release: releaseOf(&o.Meta), Maker: makerOf(o)}
	switch {
	case d != nil && (d.released || d.isRendered() && d.id.Is(object.HelmReleases) && o.GroupKind() == definitionKind):
		return nil // Helm's record has no definitions, and it never removes one
	case d != nil && !d.isRendered():
		c.omit(o.ID, Unrendered, d.id.Kind+" "+d.id.Namespace+"/"+d.id.Name)
		return nil
	case d != nil && d.tracks && !object.TrackedByArgo(marksOf(o)) && c.inventory[o.ID] != d:
		// It only has a label that happens to name the Application.
	case d != nil:
		s.Deployer = d.id
	case gone.Name != "" && !c.witness(gone.Kind.ID(gone.Namespace, gone.Name)):
		c.omit(o.ID, Unrendered, gone.Kind.Info().Kind+" "+strings.TrimPrefix(gone.Namespace+"/"+gone.Name, "/"))
		return nil
	case gone.Name != "":
		s.Deployer, s.Gone = gone.Kind.ID(gone.Namespace, gone.Name), true
	}
	if d == nil && (unsure[""] || unsure[o.Namespace] || o.Namespace == "" && len(unsure) > 0 && s.Release.Name == "") {
		c.omit(o.ID, Unattributed, "")
		return nil
	}
	s.ChartInGit = c.helm[s.Release].inGit
	return s
}

// applicationOf goes by the labels that name one component only in a namespace that several applications share.
func applicationOf(o *whole.Object, s *Stray, sharesNamespace bool) string {
	labels, component := o.Meta.Labels, ""
	if sharesNamespace || o.Namespace == "" || o.Namespace == "default" || isSystem(o.Namespace) {
		component = cmp.Or(labels["app.kubernetes.io/name"], labels["app"], labels["k8s-app"])
	}
	return cmp.Or(s.Release.Name, s.Deployer.Name, labels["app.kubernetes.io/part-of"], labels["app.kubernetes.io/instance"], component, o.Namespace, o.Name)
}
