package cluster

import (
	"encoding/binary"
	"iter"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/squall-k8s/squall/internal/memo"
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

	groups                 map[string]*group
	namespaceSelections    map[string][]string
	validKeys, validValues map[string]bool
	// scopes holds those of affinity terms by how they are written, and scopeKeys a short key for each list of names.
	scopes    map[string]scope
	scopeKeys map[string]string
	// namespacesByLabel is nil until a selector spans namespaces.
	namespacesByLabel map[label][]string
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
	b.classesByNamespace, b.classesByLabel = map[string][]*Class{}, make(map[namespacedLabel][]*Class, 2*len(b.classes))
	b.groups = make(map[string]*group, len(b.classes))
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
		key = selectorKey(in, selector)
	}
	return memo.Get(&b.groups, key, func() *group {
		g := &group{key: key, tally: None}
		if selector == nil {
			return g
		}
		// Upstream would check each label against its regular expressions again for every selector that has it.
		expressions, err := metav1.LabelSelectorAsSelector(&metav1.LabelSelector{MatchExpressions: selector.MatchExpressions})
		if g.invalid = err != nil || !b.validLabels(selector.MatchLabels); g.invalid {
			return g
		}
		for _, namespace := range b.candidateNamespaces(selector, in.namespaces) {
			for _, c := range b.candidateClasses(selector, namespace) {
				if set := labels.Set(c.template.Labels.Set); labels.ValidatedSetSelector(selector.MatchLabels).Matches(set) && expressions.Matches(set) {
					g.members = append(g.members, c)
				}
			}
		}
		return g
	})
}

// selectorKey is keyOf, at a fraction of its cost for the usual selector, which has only labels.
func selectorKey(in scope, selector *metav1.LabelSelector) string {
	if len(selector.MatchExpressions) > 0 {
		return in.key + "|" + keyOf(selector)
	}
	keys := make([]string, 0, 8)
	for key := range selector.MatchLabels {
		keys = append(keys, key)
	}
	slices.Sort(keys)
	text := append(append(make([]byte, 0, 256), in.key...), '=')
	for _, key := range keys {
		for _, word := range [...]string{key, selector.MatchLabels[key]} {
			text = append(binary.AppendUvarint(text, uint64(len(word))), word...)
		}
	}
	return string(text)
}

func (b *builder) validLabels(set map[string]string) bool {
	for key, value := range set {
		if !memo.Get(&b.validKeys, key, func() bool { return len(validation.IsQualifiedName(key)) == 0 }) ||
			!memo.Get(&b.validValues, value, func() bool { return len(validation.IsValidLabelValue(value)) == 0 }) {
			return false
		}
	}
	return true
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
	return memo.Get(&b.groups, key, func() *group {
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
