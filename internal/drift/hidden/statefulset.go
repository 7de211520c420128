package hidden

import (
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/squall-k8s/squall/internal/object"
	"github.com/squall-k8s/squall/internal/profile"
)

func (s *search) compareStatefulSets() {
	for _, set := range s.Objects.Controllers(object.StatefulSets) {
		p := s.parents[object.Key{Namespace: set.Namespace, Name: set.Name}]
		var written []corev1.PersistentVolumeClaim
		if len(set.StatefulSet.Claims) > 0 {
			// What does not fit is told of field by field.
			_ = profile.Decode(profile.ValueOf(s.Git[object.StatefulSets.ID(set.Namespace, set.Name)]).Get("spec", "volumeClaimTemplates"), &written, quantities)
		}
		for i := range set.StatefulSet.Claims {
			template := &set.StatefulSet.Claims[i]
			v := Volume{
				Set: set.Name, Template: template.Name, Several: len(set.StatefulSet.Claims) > 1, SwitchedOff: p.switchedOff,
				Git: p.git[template.Name], Resource: p.live[template.Name], Applied: storageOf(template),
			}
			if at := slices.IndexFunc(written, func(c corev1.PersistentVolumeClaim) bool { return c.Name == template.Name }); at >= 0 {
				v.Git = storageOf(&written[at])
				v.Refused = v.Applied.Contradicts(v.Git)
			}
			for _, claim := range s.claimsOf(set, template.Name) {
				if hasOrdinal(set, claim.ordinal, set.Replicas) {
					s.addClaim(&v, claim.PersistentVolumeClaim)
				}
			}
			if v.differs(p.operator) {
				d := s.top(set)
				d.Volumes = append(d.Volumes, v)
			}
		}
	}
}

// compareLoneClaims finds the other claims that were made larger, and never grew.
func (s *search) compareLoneClaims() {
	told := map[object.Key]bool{}
	for _, d := range s.drifts {
		for _, v := range d.Volumes {
			for _, c := range v.Claims {
				told[object.Key{Namespace: d.Namespace, Name: c.Name}] = true
			}
		}
	}
	for _, claim := range object.All[*corev1.PersistentVolumeClaim](s.Objects, object.Claims) {
		v := Volume{Template: claim.Name, Applied: storageOf(claim)}
		if s.addClaim(&v, claim); len(v.Stalled()) > 0 && !told[object.Key{Namespace: claim.Namespace, Name: claim.Name}] {
			s.of(object.Claims.ID(claim.Namespace, claim.Name), nil).Volumes = []Volume{v}
		}
	}
}

// Revision is the pods of a controller that nothing will bring up to its template.
type Revision struct {
	Kind object.Kind
	Name string
	// Partition says that a partition holds them back. Otherwise the strategy is OnDelete.
	Partition bool
	// Current is a StatefulSet's newest revision, and Pods are those that lack it, from the highest ordinal down.
	Current string
	Pods    []OldPod
	// Old of Total pods are behind.
	Old, Total int
}

// OldPod is a pod, and the revision that it runs.
type OldPod struct{ Name, Revision string }

func (s *search) compareRevisions() {
	held := map[object.Key]*Revision{}
	sets := slices.DeleteFunc(s.Objects.Controllers(object.StatefulSets), func(set *object.Controller) bool {
		policy := set.StatefulSet
		return policy.UpdateRevision == "" || !policy.OnDelete && policy.FirstUpdated <= policy.FirstOrdinal
	})
	for _, set := range sets {
		held[object.Key{Namespace: set.Namespace, Name: set.Name}] = &Revision{
			Kind: set.Kind, Name: set.Name, Partition: !set.StatefulSet.OnDelete, Current: set.StatefulSet.UpdateRevision,
		}
	}
	for namespace, pods := range s.pods {
		for _, pod := range pods {
			if r := held[object.Key{Namespace: namespace, Name: pod.Owner.Name}]; r != nil && pod.Owner.Is(object.StatefulSets) && !pod.Terminating {
				r.Total++
				if revision := pod.Labels.Set[appsv1.StatefulSetRevisionLabel]; revision != "" && revision != r.Current {
					r.Pods = append(r.Pods, OldPod{pod.Name, revision})
				}
			}
		}
	}
	for _, set := range sets {
		if r := held[object.Key{Namespace: set.Namespace, Name: set.Name}]; len(r.Pods) > 0 {
			slices.SortStableFunc(r.Pods, func(a, b OldPod) int { return len(a.Name) - len(b.Name) })
			slices.Reverse(r.Pods)
			r.Old = len(r.Pods)
			d := s.top(set)
			d.Revisions = append(d.Revisions, *r)
		}
	}
	for _, set := range s.Objects.Controllers(object.DaemonSets) {
		if set.Outdated > 0 {
			d := s.top(set)
			d.Revisions = append(d.Revisions, Revision{Kind: set.Kind, Name: set.Name, Old: int(set.Outdated), Total: int(set.Pods)})
		}
	}
}
