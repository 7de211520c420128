package cluster

import (
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/utils/ptr"

	"github.com/squall-k8s/squall/internal/memo"
)

// hardAffinityWeight is how much a pod's required affinity draws the pods that it names. It is the default
// of the InterPodAffinity plugin.
const hardAffinityWeight = 1

// heldTerm identifies an affinity term, whichever pods hold it. A weight of 0 is a required anti-affinity.
type heldTerm struct {
	group    *group
	topology *Topology
	weight   int32
	// repeat counts the equal terms that the same pod holds before this one. Each adds its weight again.
	repeat int
}

type constraintBuilder struct {
	*builder
	holders map[heldTerm]TallyID
}

// addConstraints turns affinity and spread into tallies, once all classes are known.
func (b *builder) addConstraints() {
	b.indexClasses()
	if b.NodesUnread {
		return // with no topology to judge by, they would only refuse every node
	}
	constraints := constraintBuilder{builder: b}
	for _, c := range b.classes {
		if affinity := c.template.Spec.Affinity; affinity != nil {
			constraints.addAffinity(c, ptr.Deref(affinity.PodAffinity, corev1.PodAffinity{}))
			constraints.addAntiAffinity(c, ptr.Deref(affinity.PodAntiAffinity, corev1.PodAntiAffinity{}))
		}
		b.addSpread(c)
	}
}

// addAffinity mirrors the InterPodAffinity plugin in 1.34, where one pod must satisfy all required terms.
func (b *constraintBuilder) addAffinity(c *Class, affinity corev1.PodAffinity) {
	var all *group
	required := affinity.RequiredDuringSchedulingIgnoredDuringExecution
	for i := range required {
		g := b.termGroup(c, &required[i])
		b.hold(c, heldTerm{group: g, topology: b.topology(required[i].TopologyKey), weight: hardAffinityWeight})
		if all == nil {
			all = g
		}
		all = b.both(all, g)
	}
	for i := range required {
		c.Affinity = append(c.Affinity, Term{Tally: b.tallyOf(all), Topology: b.topology(required[i].TopologyKey)})
		c.SelfAffine = slices.Contains(c.Tallies, all.tally)
	}
	b.addPreferred(c, affinity.PreferredDuringSchedulingIgnoredDuringExecution, 1)
}

func (b *constraintBuilder) addAntiAffinity(c *Class, anti corev1.PodAntiAffinity) {
	for i := range anti.RequiredDuringSchedulingIgnoredDuringExecution {
		term := &anti.RequiredDuringSchedulingIgnoredDuringExecution[i]
		g, topology := b.termGroup(c, term), b.topology(term.TopologyKey)
		c.AntiAffinity = append(c.AntiAffinity, Term{Tally: b.tallyOf(g), Topology: topology})
		b.hold(c, heldTerm{group: g, topology: topology})
	}
	b.addPreferred(c, anti.PreferredDuringSchedulingIgnoredDuringExecution, -1)
}

func (b *constraintBuilder) addPreferred(c *Class, terms []corev1.WeightedPodAffinityTerm, sign int32) {
	for i := range terms {
		term, weight := &terms[i].PodAffinityTerm, sign*terms[i].Weight
		if weight == 0 {
			continue
		}
		g, topology := b.termGroup(c, term), b.topology(term.TopologyKey)
		c.Preferred = append(c.Preferred, Term{b.tallyOf(g), topology, weight})
		b.hold(c, heldTerm{group: g, topology: topology, weight: weight})
	}
}

func (b *builder) termGroup(c *Class, term *corev1.PodAffinityTerm) *group {
	selector := withLabelKeys(term.LabelSelector, c, metav1.LabelSelectorOpIn, term.MatchLabelKeys)
	selector = withLabelKeys(selector, c, metav1.LabelSelectorOpNotIn, term.MismatchLabelKeys)
	g := b.selectClassesIn(selector, b.termScope(c, term))
	c.Doubts |= doubtIf(g.invalid, DoubtSelector)
	return g
}

// hold gives a term its other direction: the pods that it selects must reckon with the pods that hold it.
func (b *constraintBuilder) hold(c *Class, held heldTerm) {
	for tally, ok := b.holders[held]; ok && slices.Contains(c.Tallies, tally); tally, ok = b.holders[held] {
		held.repeat++
	}
	c.countIn(memo.Get(&b.holders, held, func() TallyID {
		term := Term{b.newTally(), held.topology, held.weight}
		for _, selected := range held.group.members {
			if held.weight == 0 {
				selected.Repelled = append(selected.Repelled, term)
			} else {
				selected.Preferred = append(selected.Preferred, term)
			}
		}
		return term.Tally
	}))
}

// addSpread mirrors the PodTopologySpread plugin in 1.34.
func (b *builder) addSpread(c *Class) {
	constraints := c.template.Spec.TopologySpreadConstraints
	if len(constraints) == 0 {
		c.DefaultSpread = true
		constraints = b.defaultConstraints(c)
	}
	for i := range constraints {
		constraint := &constraints[i]
		selector := withLabelKeys(constraint.LabelSelector, c, metav1.LabelSelectorOpIn, constraint.MatchLabelKeys)
		spread := Spread{
			MaxSkew:       constraint.MaxSkew,
			MinDomains:    ptr.Deref(constraint.MinDomains, 1),
			HonorAffinity: ptr.Deref(constraint.NodeAffinityPolicy, corev1.NodeInclusionPolicyHonor) == corev1.NodeInclusionPolicyHonor,
			HonorTaints:   ptr.Deref(constraint.NodeTaintsPolicy, corev1.NodeInclusionPolicyIgnore) == corev1.NodeInclusionPolicyHonor,
		}
		if selectsAll(selector) { // such a selector matches the pod itself, yet counts no other
			selector, spread.Self = nil, 1
		}
		g := b.selectClasses(selector, c.Namespace)
		c.Doubts |= doubtIf(g.invalid, DoubtSelector)
		spread.Term = Term{Tally: b.tallyOf(g), Topology: b.topology(constraint.TopologyKey)}
		if slices.Contains(c.Tallies, g.tally) {
			spread.Self = 1
		}
		if constraint.WhenUnsatisfiable == corev1.ScheduleAnyway {
			c.SoftSpread = append(c.SoftSpread, spread)
		} else {
			c.Spread = append(c.Spread, spread)
		}
	}
	b.findEligible(c, c.Spread)
	b.findEligible(c, c.SoftSpread)
}

// findEligible wants a node to carry the keys of all the constraints, unless they are the scheduler's own.
func (b *builder) findEligible(c *Class, constraints []Spread) {
	for i := range constraints {
		spread := &constraints[i]
		spread.Eligible = spread.Topology.Labelled
		for j := range constraints {
			if j != i && !c.DefaultSpread {
				spread.Eligible = b.intersect(spread.Eligible, constraints[j].Topology.Labelled)
			}
		}
		if spread.HonorAffinity {
			spread.Eligible = b.intersect(spread.Eligible, c.Selected)
		}
		if spread.HonorTaints {
			spread.Eligible = b.intersect(spread.Eligible, c.Tolerated)
		}
	}
}

// defaultConstraints spreads a pod from those that share its controller and all its Services.
func (b *builder) defaultConstraints(c *Class) []corev1.TopologySpreadConstraint {
	selector := &metav1.LabelSelector{MatchLabels: map[string]string{}}
	podLabels := labels.Set(c.template.Labels.Set)
	for key, value := range podLabels {
		for _, service := range b.servicesByLabel[namespacedLabel{c.Namespace, label{key, value}}] {
			if labels.SelectorFromValidatedSet(service).Matches(podLabels) {
				maps.Copy(selector.MatchLabels, service)
			}
		}
	}
	if c.ownerSelector != nil {
		maps.Copy(selector.MatchLabels, c.ownerSelector.MatchLabels)
		selector.MatchExpressions = c.ownerSelector.MatchExpressions
	}
	if selectsAll(selector) {
		return nil
	}
	return []corev1.TopologySpreadConstraint{
		{TopologyKey: corev1.LabelHostname, MaxSkew: 3, WhenUnsatisfiable: corev1.ScheduleAnyway, LabelSelector: selector},
		{TopologyKey: corev1.LabelTopologyZone, MaxSkew: 5, WhenUnsatisfiable: corev1.ScheduleAnyway, LabelSelector: selector},
	}
}
