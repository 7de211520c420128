package cluster

import (
	"iter"
	"maps"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/squall-k8s/squall/internal/object"
)

type namespacedLabel struct {
	namespace string
	label
}

type selectorIndex struct {
	namespaces         []string
	classesByNamespace map[string][]*Class
	classesByLabel     map[namespacedLabel][]*Class
	// servicesByLabel files each Service's selector under one of its labels.
	servicesByLabel map[namespacedLabel][]map[string]string

	groups              map[string]*group
	namespaceSelections map[string][]string
	// scopes holds those of affinity terms by how they are written, and scopeKeys a short key for each list of names.
	scopes    map[string]scope
	scopeKeys map[string]string
	// namespacesByLabel is nil until a selector spans namespaces.
	namespacesByLabel map[label][]string
}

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
	return scope{memo(&b.scopeKeys, strings.Join(namespaces, ","), func() string { return "#" + strconv.Itoa(len(b.scopeKeys)) }), namespaces}
}

// group is the classes that a selector matches, with the tally that counts their pods.
type group struct {
	key     string
	members []*Class
	invalid bool
	// tally is None until a constraint needs it.
	tally TallyID
}

func (b *builder) indexClasses() {
	b.classesByNamespace, b.classesByLabel = map[string][]*Class{}, map[namespacedLabel][]*Class{}
	for _, c := range b.classes {
		b.classesByNamespace[c.Namespace] = append(b.classesByNamespace[c.Namespace], c)
		for key, value := range c.template.Labels.Set {
			l := namespacedLabel{c.Namespace, label{key, value}}
			b.classesByLabel[l] = append(b.classesByLabel[l], c)
		}
	}
	b.namespaces = slices.Sorted(maps.Keys(b.classesByNamespace))
	b.servicesByLabel = map[namespacedLabel][]map[string]string{}
	for _, service := range object.All[*corev1.Service](b.set, object.Services) {
		if len(service.Spec.Selector) == 0 {
			continue
		}
		var rarest namespacedLabel
		for _, key := range slices.Sorted(maps.Keys(service.Spec.Selector)) {
			l := namespacedLabel{service.Namespace, label{key, service.Spec.Selector[key]}}
			if rarest.key == "" || len(b.classesByLabel[l]) < len(b.classesByLabel[rarest]) {
				rarest = l
			}
		}
		b.servicesByLabel[rarest] = append(b.servicesByLabel[rarest], service.Spec.Selector)
	}
}

// selectClasses matches a selector in a namespace. A nil selector matches nothing.
func (b *builder) selectClasses(selector *metav1.LabelSelector, namespace string) *group {
	return b.selectClassesIn(selector, onlyIn(namespace))
}

func (b *builder) selectClassesIn(selector *metav1.LabelSelector, in scope) *group {
	key := ""
	if selector != nil {
		key = in.key + "|" + keyOf(selector)
	}
	return memo(&b.groups, key, func() *group {
		g := &group{key: key, tally: None}
		matcher, err := metav1.LabelSelectorAsSelector(selector)
		if g.invalid = err != nil; g.invalid || selector == nil {
			return g
		}
		for _, namespace := range b.candidateNamespaces(selector, in.namespaces) {
			for _, c := range b.candidateClasses(selector, namespace) {
				if matcher.Matches(labels.Set(c.template.Labels.Set)) {
					g.members = append(g.members, c)
				}
			}
		}
		return g
	})
}

// requiredLabels yields those that a pod must have to match.
func requiredLabels(selector *metav1.LabelSelector) iter.Seq[label] {
	return func(yield func(label) bool) {
		for key, value := range selector.MatchLabels {
			if !yield(label{key, value}) {
				return
			}
		}
		for _, r := range selector.MatchExpressions {
			if r.Operator == metav1.LabelSelectorOpIn && len(r.Values) == 1 && !yield(label{r.Key, r.Values[0]}) {
				return
			}
		}
	}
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

func (b *builder) candidateClasses(selector *metav1.LabelSelector, namespace string) []*Class {
	fewest := b.classesByNamespace[namespace]
	for l := range requiredLabels(selector) {
		if classes := b.classesByLabel[namespacedLabel{namespace, l}]; len(classes) < len(fewest) {
			fewest = classes
		}
	}
	return fewest
}

// both returns the classes that are in two groups.
func (b *builder) both(x, y *group) *group {
	if x == y {
		return x
	}
	key := "(" + x.key + ")&(" + y.key + ")"
	return memo(&b.groups, key, func() *group {
		inY := make(map[*Class]bool, len(y.members))
		for _, c := range y.members {
			inY[c] = true
		}
		members := slices.DeleteFunc(slices.Clone(x.members), func(c *Class) bool { return !inY[c] })
		return &group{key: key, members: members, invalid: x.invalid || y.invalid, tally: None}
	})
}

func (b *builder) tallyOf(g *group) TallyID {
	if g.tally == None {
		g.tally = b.newTally()
		for _, c := range g.members {
			c.Tallies = append(c.Tallies, g.tally)
		}
	}
	return g.tally
}

// termScope returns the namespaces in which an affinity term of c looks for pods.
func (b *builder) termScope(c *Class, term *corev1.PodAffinityTerm) scope {
	selector := term.NamespaceSelector
	if selector == nil && len(term.Namespaces) == 0 {
		return onlyIn(c.Namespace)
	}
	c.Doubts |= doubtIf(selector != nil && !selectsAll(selector) && !b.coverage.Listed(object.Namespaces), DoubtNamespaces)
	return memo(&b.scopes, keyOf(&corev1.PodAffinityTerm{Namespaces: term.Namespaces, NamespaceSelector: selector}), func() scope {
		namespaces := slices.Clone(term.Namespaces)
		if selector != nil {
			namespaces = append(namespaces, b.selectNamespaces(selector)...)
		}
		slices.Sort(namespaces)
		return b.scopeOf(slices.Compact(namespaces))
	})
}

func (b *builder) selectNamespaces(selector *metav1.LabelSelector) []string {
	return memo(&b.namespaceSelections, keyOf(selector), func() []string {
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

func selectsAll(selector *metav1.LabelSelector) bool {
	return selector != nil && len(selector.MatchLabels)+len(selector.MatchExpressions) == 0
}

// withLabelKeys narrows a selector by the pod's own values for some keys. Newer API servers have done so
// already, and doing it twice changes nothing.
func withLabelKeys(selector *metav1.LabelSelector, c *Class, operator metav1.LabelSelectorOperator, keys []string) *metav1.LabelSelector {
	if selector == nil || len(keys) == 0 {
		return selector
	}
	selector = selector.DeepCopy()
	for _, key := range keys {
		if value, ok := c.template.Labels.Set[key]; ok {
			selector.MatchExpressions = append(selector.MatchExpressions, metav1.LabelSelectorRequirement{Key: key, Operator: operator, Values: []string{value}})
		}
	}
	return selector
}
