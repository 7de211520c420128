package coverage

import (
	"path"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/squall-k8s/squall/internal/object"
)

// scope is which objects a backup takes. It follows pkg/util/collections.
type scope struct {
	included, excluded []string
	// selectors is empty if labels do not matter. Otherwise one must match.
	selectors []labels.Selector
	// These say which resources the filters let in.
	takesPods, takesClaims, takesVolumes bool
}

func scopeOf(spec *object.VeleroSpec, policies *object.ResourcePolicies) scope {
	s := scope{included: spec.IncludedNamespaces, excluded: spec.ExcludedNamespaces}
	stated := spec.OrLabelSelectors
	if spec.LabelSelector != nil {
		stated = []metav1.LabelSelector{*spec.LabelSelector}
	}
	for i := range stated {
		selector, err := metav1.LabelSelectorAsSelector(&stated[i])
		if err != nil {
			selector = labels.Nothing()
		}
		s.selectors = append(s.selectors, selector)
	}
	pod, claim, volume := []string{"pods", "pod", "po"}, []string{"persistentvolumeclaims", "persistentvolumeclaim", "pvc"}, []string{"persistentvolumes", "persistentvolume", "pv"}
	if spec.IncludeClusterResources != nil || len(spec.IncludedResources)+len(spec.ExcludedResources) > 0 {
		lets := func(names []string) bool { return admits(spec.IncludedResources, spec.ExcludedResources, names...) }
		s.takesPods, s.takesClaims, s.takesVolumes = lets(pod), lets(claim), lets(volume)
		if all := spec.IncludeClusterResources; all != nil {
			s.takesVolumes = *all && !matches(spec.ExcludedResources, volume...)
		}
		return s
	}
	var shared object.ScopedResources
	if policies != nil {
		shared = policies.Resources
	}
	// What the backup itself names wins over the policy.
	lets := func(names []string) bool {
		return admits(slices.Concat(spec.IncludedNamespaceScoped, shared.IncludedNamespaceScoped), spec.ExcludedNamespaceScoped, names...) &&
			(matches(spec.IncludedNamespaceScoped, names...) || !matches(shared.ExcludedNamespaceScoped, names...))
	}
	s.takesPods, s.takesClaims = lets(pod), lets(claim)
	// A claim pulls in its volume, unless that is excluded.
	s.takesVolumes = !matches(spec.ExcludedClusterScoped, volume...) &&
		(matches(spec.IncludedClusterScoped, volume...) || !matches(shared.ExcludedClusterScoped, volume...))
	return s
}

func admits(included, excluded []string, names ...string) bool {
	return (len(included) == 0 || matches(included, names...)) && !matches(excluded, names...)
}

func matches(patterns []string, names ...string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		return slices.ContainsFunc(names, func(name string) bool {
			matched, _ := path.Match(strings.ToLower(pattern), name) // a bad pattern matches nothing
			return matched
		})
	})
}

// candidates spares a schedule for each namespace from being tried on every other.
func (s *scope) candidates(all map[string][]*claim) map[string][]*claim {
	if len(s.included) == 0 || strings.ContainsAny(strings.Join(s.included, ""), `*?[\`) {
		return all
	}
	named := map[string][]*claim{}
	for _, name := range s.included {
		named[strings.ToLower(name)] = all[strings.ToLower(name)]
	}
	return named
}

// leavesOut takes the Namespace, if that was read.
func (s *scope) leavesOut(name string, namespace *corev1.Namespace) (Cause, bool) {
	switch {
	case !admits(s.included, nil, name):
		return NamespaceLeftOut, true
	case matches(s.excluded, name), namespace != nil && labelledOut(namespace.Labels):
		return NamespaceExcluded, true
	}
	return 0, false
}

func (s *scope) selects(set map[string]string) bool {
	return len(s.selectors) == 0 || slices.ContainsFunc(s.selectors, func(selector labels.Selector) bool { return selector.Matches(labels.Set(set)) })
}

func labelledOut(set map[string]string) bool { return set["velero.io/exclude-from-backup"] == "true" }
