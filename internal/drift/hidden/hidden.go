// Package hidden holds a cluster against itself: what a resource or a StatefulSet declares against what was made of
// it, and volumes against what uses them. It needs no repository, and shows Git's side where it is given one.
package hidden

import (
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/squall-k8s/squall/internal/finding"
	"github.com/squall-k8s/squall/internal/object"
	"github.com/squall-k8s/squall/internal/profile"
)

// Input is a cluster, with what a caller that reads whole objects knows beyond it.
type Input struct {
	Objects  *object.Set
	Profiles profile.Set
	// Whole holds the JSON of operators' resources and of ConfigMaps, and outranks what Objects keeps of them.
	// Git holds that of what a repository defines. Either may be nil.
	Whole, Git map[object.ID][]byte
	// Named reports whether something that Objects does not hold names a claim. It may be nil.
	Named func(claim object.Key) bool
}

// Report has each list in order of namespace and name.
type Report struct {
	Drifts  []*Drift
	Orphans []Orphan
	// Made holds the controllers, claims and ConfigMaps that a profile expects of the operators' resources.
	Made map[object.ID]bool
	// Unread lists the kinds that the input does not speak for, and that might mount a claim among the Orphans.
	Unread []object.Kind
	// Outdated says that the input is a snapshot of a format that kept no sizes.
	Outdated bool
}

// Drift is all that differs down the chain from one object, which is the one that a person would edit.
type Drift struct {
	object.ID
	// Operator is nil unless a profile knows the object.
	Operator  *profile.Operator
	Volumes   []Volume
	Counts    []Count
	Options   []Options
	Revisions []Revision
	// Immutable holds the paths of other fields in which Git differs, and that the API server will not change.
	Immutable []string
}

// Rule names the rule.
func (*Drift) Rule() finding.Rule { return finding.DriftHidden }

// Severity is high where a disk fills sooner than anyone believes, or where every apply is refused.
func (d *Drift) Severity() finding.Severity {
	if len(d.Immutable) > 0 || slices.ContainsFunc(d.Volumes, func(v Volume) bool { return len(v.Short()) > 0 || v.Refused }) {
		return finding.High
	}
	return finding.Medium
}

type search struct {
	Input
	drifts map[object.ID]*Drift
	// claims holds those that are named as a StatefulSet's are, under the part before the ordinal.
	claims map[object.Key][]numberedClaim
	// pods holds those of each namespace.
	pods map[string][]*object.Pod
	// parents holds the resource of each StatefulSet that a profile accounts for.
	parents map[object.Key]parent
	made    map[object.ID]bool
}

// Find looks through a cluster.
func Find(in Input) Report {
	in.Profiles = in.Profiles.WithBuiltIn()
	s := &search{Input: in, drifts: map[object.ID]*Drift{}, claims: numberedClaims(in.Objects), pods: map[string][]*object.Pod{}, parents: map[object.Key]parent{}, made: map[object.ID]bool{}}
	for _, pod := range in.Objects.Pods() {
		s.pods[pod.Namespace] = append(s.pods[pod.Namespace], pod)
	}
	s.compareResources()
	s.compareStatefulSets()
	s.compareLoneClaims()
	s.compareRevisions()
	r := Report{Outdated: in.Objects.Coverage().BeforeVolumes(), Made: s.made}
	for _, id := range slices.SortedFunc(maps.Keys(s.drifts), object.ID.Compare) {
		r.Drifts = append(r.Drifts, s.drifts[id])
	}
	r.Orphans, r.Unread = s.orphans()
	return r
}

func (s *search) of(id object.ID, operator *profile.Operator) *Drift {
	if s.drifts[id] == nil {
		s.drifts[id] = &Drift{ID: id, Operator: operator}
	}
	return s.drifts[id]
}

// top returns the finding of whatever a person would edit in order to change a controller.
func (s *search) top(c *object.Controller) *Drift {
	if p, ok := s.parents[object.Key{Namespace: c.Namespace, Name: c.Name}]; ok && c.Kind == object.StatefulSets {
		return s.of(p.ID, p.operator)
	}
	if c.Operator.Name != "" {
		return s.of(object.ID{Group: c.Operator.Group(), Kind: c.Operator.Kind, Namespace: c.Namespace, Name: c.Operator.Name}, nil)
	}
	return s.of(c.Kind.ID(c.Namespace, c.Name), nil)
}

// whole reports whether the input has every object of a kind in a namespace.
func (s *search) whole(kind object.Kind, namespace string) bool {
	coverage := s.Objects.Coverage()
	return coverage.Listed(kind) && !coverage.Damage(kind)(namespace)
}

func (s *search) claim(namespace, name string) *corev1.PersistentVolumeClaim {
	return object.Get[*corev1.PersistentVolumeClaim](s.Objects, object.Claims, namespace, name)
}
