package sched

import (
	"maps"
	"math"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"
)

// scores returns the weighted sum of all score plugins for each of the nodes, by name.
func (a *attempt) scores(nodes []*corev1.Node) map[string]int64 {
	each := func(score func(*corev1.Node) int64) (raw []int64) {
		for _, node := range nodes {
			raw = append(raw, score(node))
		}
		return raw
	}
	shunned, preferred := shareOfTop(each(a.shunningTaints)), shareOfTop(each(a.nodePreference))
	spread, company := a.spreadScores(nodes), shareOfRange(each(a.podPreference))
	total := map[string]int64{}
	for i, node := range nodes {
		total[node.Name] = 3*(100-shunned[i]) + 2*(preferred[i]+spread[i]+company[i]) + a.leastAllocated(node) + a.balance(node) + a.imageLocality(node)
	}
	return total
}

func shareOfTop(raw []int64) []int64 {
	top := max(slices.Max(raw), 1)
	for i := range raw {
		raw[i] = 100 * raw[i] / top
	}
	return raw
}

func shareOfRange(raw []int64) []int64 {
	low, width := slices.Min(raw), max(slices.Max(raw)-slices.Min(raw), 1)
	for i := range raw {
		raw[i] = int64(100 * (float64(raw[i]-low) / float64(width)))
	}
	return raw
}

func (a *attempt) shunningTaints(node *corev1.Node) (count int64) {
	for _, taint := range node.Spec.Taints {
		if taint.Effect == corev1.TaintEffectPreferNoSchedule && !a.tolerates(taint) {
			count++
		}
	}
	return count
}

func (a *attempt) nodePreference(node *corev1.Node) int64 {
	if a.pod.Spec.Affinity == nil || a.pod.Spec.Affinity.NodeAffinity == nil {
		return 0
	}
	return must(nodeaffinity.NewPreferredSchedulingTerms(a.pod.Spec.Affinity.NodeAffinity.PreferredDuringSchedulingIgnoredDuringExecution)).Score(node)
}

func (a *attempt) leastAllocated(node *corev1.Node) int64 {
	defaults := corev1.ResourceList{corev1.ResourceCPU: resource.MustParse("100m"), corev1.ResourceMemory: resource.MustParse("200Mi")}
	used := requested(defaults, append(a.podsOn(node), a.pod)...)
	var sum, count int64
	for name := range defaults {
		if size := amount(node.Status.Allocatable, name); size > 0 {
			sum, count = sum+max(size-used[name], 0)*100/size, count+1
		}
	}
	return sum / max(count, 1)
}

func (a *attempt) balance(node *corev1.Node) int64 {
	if own := requested(nil, a.pod); own[corev1.ResourceCPU] == 0 && own[corev1.ResourceMemory] == 0 && a.minor >= 33 {
		return 0
	}
	evenness := func(pods []*corev1.Pod) int64 {
		var shares []float64
		for _, name := range []corev1.ResourceName{corev1.ResourceCPU, corev1.ResourceMemory} {
			if size := amount(node.Status.Allocatable, name); size > 0 {
				shares = append(shares, min(float64(requested(nil, pods...)[name])/float64(size), 1))
			}
		}
		if len(shares) < 2 {
			return 100
		}
		return int64((1 - math.Abs(shares[0]-shares[1])/2) * 100)
	}
	before, after := evenness(a.podsOn(node)), evenness(append(a.podsOn(node), a.pod))
	if a.minor < 36 {
		return after
	}
	return 50 + (50+after-before)/2
}

func (a *attempt) imageLocality(node *corev1.Node) int64 {
	sizeOn := func(node *corev1.Node, name string) int64 {
		for _, image := range node.Status.Images {
			if slices.Contains(image.Names, name) {
				return image.SizeBytes
			}
		}
		return 0
	}
	containers := slices.Concat(a.pod.Spec.InitContainers, a.pod.Spec.Containers)
	var sum int64
	for _, c := range containers {
		if !strings.Contains(c.Image, ":") {
			c.Image += ":latest"
		}
		holders := slices.DeleteFunc(slices.Clone(a.nodes), func(n *corev1.Node) bool { return sizeOn(n, c.Image) == 0 })
		sum += int64(float64(sizeOn(node, c.Image)) * (float64(len(holders)) / float64(len(a.nodes))))
	}
	low, high := int64(23<<20), int64(len(containers))*1000<<20
	return 100 * (min(max(sum, low), high) - low) / (high - low)
}

func (a *attempt) podPreference(node *corev1.Node) (sum int64) {
	for _, other := range a.placed() {
		add := func(term corev1.PodAffinityTerm, weight int32, holder, target *corev1.Pod) {
			if sameDomain(term.TopologyKey, node, other.node) && a.termMatches(term, holder, target) {
				sum += int64(weight)
			}
		}
		for _, pair := range [][2]*corev1.Pod{{a.pod, other.Pod}, {other.Pod, a.pod}} {
			affinity, anti := affinityOf(pair[0])
			for _, term := range affinity.PreferredDuringSchedulingIgnoredDuringExecution {
				add(term.PodAffinityTerm, term.Weight, pair[0], pair[1])
			}
			for _, term := range anti.PreferredDuringSchedulingIgnoredDuringExecution {
				add(term.PodAffinityTerm, -term.Weight, pair[0], pair[1])
			}
		}
		theirs, _ := affinityOf(other.Pod)
		for _, term := range theirs.RequiredDuringSchedulingIgnoredDuringExecution {
			add(term, 1, other.Pod, a.pod)
		}
	}
	return sum
}

func (a *attempt) defaultConstraints() []corev1.TopologySpreadConstraint {
	selector := &metav1.LabelSelector{MatchLabels: map[string]string{}}
	for _, service := range a.services {
		if service.Namespace == a.pod.Namespace && labels.SelectorFromSet(service.Spec.Selector).Matches(labels.Set(a.pod.Labels)) {
			maps.Copy(selector.MatchLabels, service.Spec.Selector)
		}
	}
	if owner := metav1.GetControllerOf(a.pod); owner != nil {
		maps.Copy(selector.MatchLabels, a.replicaSets[objectKey(a.pod.Namespace, owner.Name)].Spec.Selector.MatchLabels)
	}
	if isEmpty(selector) {
		return nil
	}
	return []corev1.TopologySpreadConstraint{
		{TopologyKey: corev1.LabelHostname, MaxSkew: 3, LabelSelector: selector},
		{TopologyKey: corev1.LabelTopologyZone, MaxSkew: 5, LabelSelector: selector},
	}
}

func (a *attempt) spreadScores(nodes []*corev1.Node) []int64 {
	constraints := a.constraints(corev1.ScheduleAnyway)
	required := constraints
	if len(a.pod.Spec.TopologySpreadConstraints) == 0 {
		constraints = a.defaultConstraints()
	}
	scored := slices.DeleteFunc(slices.Clone(nodes), func(n *corev1.Node) bool { return !hasKeys(n, required) })
	crowding := map[*corev1.Node]float64{}
	for _, c := range constraints {
		domains, counts := map[string]bool{}, a.spreadCounts(c, required)
		for _, node := range scored {
			domains[node.Labels[c.TopologyKey]] = true
		}
		for _, node := range scored {
			if domain, ok := node.Labels[c.TopologyKey]; ok {
				crowding[node] += float64(counts[domain])*math.Log(float64(len(domains)+2)) + float64(c.MaxSkew-1)
			}
		}
	}
	raw := func(node *corev1.Node) int64 { return int64(math.Round(crowding[node])) }
	low, high := int64(math.MaxInt64), int64(0)
	for _, node := range scored {
		low, high = min(low, raw(node)), max(high, raw(node))
	}
	scores := make([]int64, len(nodes))
	for i, node := range nodes {
		switch {
		case !slices.Contains(scored, node):
		case high == 0:
			scores[i] = 100
		default:
			scores[i] = 100 * (high + low - raw(node)) / high
		}
	}
	return scores
}
