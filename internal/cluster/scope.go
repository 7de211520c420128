package cluster

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/squall-k8s/squall/internal/memo"
	"github.com/squall-k8s/squall/internal/object"
)

// scope is some namespaces, in order. Its key is short however many they are.
type scope struct {
	key        string
	namespaces []string
}

func onlyIn(namespace string) scope { return scope{namespace, []string{namespace}} }

func (b *builder) scopeOf(namespaces []string) scope {
	if len(namespaces) == 1 {
		return onlyIn(namespaces[0])
	}
	return scope{memo.Get(&b.scopeKeys, strings.Join(namespaces, ","), func() string { return "#" + strconv.Itoa(len(b.scopeKeys)) }), namespaces}
}

// candidateNamespaces spares a selector that spans the cluster a look into every namespace.
func (b *builder) candidateNamespaces(selector *metav1.LabelSelector, namespaces []string) []string {
	if len(namespaces) < 2 {
		return namespaces
	}
	if b.namespacesByLabel == nil {
		b.namespacesByLabel = map[label][]string{}
		for l := range b.classesByLabel {
			b.namespacesByLabel[l.label] = append(b.namespacesByLabel[l.label], l.namespace)
		}
	}
	fewest := namespaces
	for l := range requiredLabels(selector) {
		if having := b.namespacesByLabel[l]; len(having) < len(fewest) {
			fewest = having
		}
	}
	return slices.DeleteFunc(slices.Sorted(slices.Values(fewest)), func(name string) bool {
		_, found := slices.BinarySearch(namespaces, name)
		return !found
	})
}

// termScope returns the namespaces in which an affinity term of c looks for pods.
func (b *builder) termScope(c *Class, term *corev1.PodAffinityTerm) scope {
	selector := term.NamespaceSelector
	if selector == nil && len(term.Namespaces) == 0 {
		return onlyIn(c.Namespace)
	}
	c.Doubts |= doubtIf(selector != nil && !selectsAll(selector) && !b.coverage.Listed(object.Namespaces), DoubtNamespaces)
	return memo.Get(&b.scopes, keyOf(&corev1.PodAffinityTerm{Namespaces: term.Namespaces, NamespaceSelector: selector}), func() scope {
		namespaces := slices.Clone(term.Namespaces)
		if selector != nil {
			namespaces = append(namespaces, b.selectNamespaces(selector)...)
		}
		slices.Sort(namespaces)
		return b.scopeOf(slices.Compact(namespaces))
	})
}

func (b *builder) selectNamespaces(selector *metav1.LabelSelector) []string {
	return memo.Get(&b.namespaceSelections, keyOf(selector), func() []string {
		matcher, err := metav1.LabelSelectorAsSelector(selector)
		if err != nil {
			return nil
		}
		return slices.DeleteFunc(slices.Clone(b.namespaces), func(name string) bool {
			set := labels.Set{corev1.LabelMetadataName: name}
			if namespace := object.Get[*corev1.Namespace](b.set, object.Namespaces, "", name); namespace != nil {
				maps.Copy(set, namespace.Labels)
			}
			return !matcher.Matches(set)
		})
	})
}
