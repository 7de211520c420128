package sched

import (
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// addReplicas adds pods that share a spec, wherever they fall: a real cluster need not obey its own constraints.
func (g *generator) addReplicas() {
	spec, namespace, app := g.podSpec(), g.namespace(), g.app()
	for range 1 + g.below(3) {
		pod := &corev1.Pod{ObjectMeta: named(namespace, fmt.Sprint("p", len(g.pods))), Spec: *spec.DeepCopy()}
		pod.Labels = map[string]string{"app": app}
		if !g.oneIn(4) {
			pod.Labels["rev"] = pick(g, "1", "2")
		}
		if g.oneIn(2) {
			pod.OwnerReferences = []metav1.OwnerReference{{APIVersion: "apps/v1", Kind: "ReplicaSet", Name: app, Controller: new(true)}}
		}
		if !g.oneIn(5) {
			pod.Spec.NodeName = g.nodeName()
		}
		if pod.Spec.NodeName != "" && !g.oneIn(5) {
			pod.Status.StartTime = new(metav1.Unix(1_700_000_000+int64(g.below(4)), 0))
		}
		g.pods = append(g.pods, pod)
	}
}

func (g *generator) podSpec() *corev1.PodSpec {
	spec := &corev1.PodSpec{Priority: new(pick[int32](g, 0, 10, 100, -5)), HostNetwork: g.uses(withPorts, 4), Affinity: &corev1.Affinity{}}
	if g.oneIn(8) {
		spec.PreemptionPolicy = new(corev1.PreemptNever)
	}
	spec.Containers = append(upTo(g, 1, g.container), g.container())
	for g.uses(withRequests|withPorts, 3) && len(spec.InitContainers) < 2 {
		c := g.container()
		if g.oneIn(2) {
			c.RestartPolicy = new(corev1.ContainerRestartPolicyAlways)
		}
		spec.InitContainers = append(spec.InitContainers, c)
	}
	if g.uses(withRequests, 5) {
		spec.Overhead = corev1.ResourceList{corev1.ResourceCPU: resource.MustParse("250m")}
	}
	if g.uses(withRequests, 8) {
		spec.Resources = &corev1.ResourceRequirements{Requests: corev1.ResourceList{corev1.ResourceCPU: resource.MustParse("1")}}
	}
	if g.uses(withTaints, 2) {
		spec.Tolerations = upTo(g, 3, g.toleration)
	}
	g.addNodeAffinity(spec)
	g.addPodAffinity(spec)
	for _, key := range []string{corev1.LabelTopologyZone, corev1.LabelHostname, rackLabel} {
		if g.uses(withSpread, 2) {
			spec.TopologySpreadConstraints = append(spec.TopologySpreadConstraints, g.spread(key))
		}
	}
	for _, name := range []string{"v0", "v1", "v2"} {
		if g.uses(withClaims, 2) {
			spec.Volumes = append(spec.Volumes, corev1.Volume{Name: name, VolumeSource: g.claimedVolume()})
		} else if g.uses(withDisks, 3) {
			spec.Volumes = append(spec.Volumes, corev1.Volume{Name: name, VolumeSource: g.inlineDisk()})
		}
	}
	return spec
}

func (g *generator) container() corev1.Container {
	c := corev1.Container{Image: pick(g, "other", "big", "small:1")}
	c.Resources.Requests = corev1.ResourceList{}
	request := func(name corev1.ResourceName, oneIn int, amounts ...string) {
		if g.uses(withRequests, oneIn) {
			c.Resources.Requests[name] = resource.MustParse(pick(g, amounts...))
		}
	}
	request(corev1.ResourceCPU, 2, "250m", "500m", "1", "0")
	request(corev1.ResourceMemory, 2, "512Mi", "1Gi")
	request(corev1.ResourceEphemeralStorage, 8, "1Gi")
	request(gpu, 8, "1")
	if g.uses(withPorts, 2) {
		number := pick[int32](g, 80, 80, 443)
		c.Ports = []corev1.ContainerPort{{
			ContainerPort: number, HostPort: pick(g, number, number, 0),
			HostIP: pick(g, "", "0.0.0.0", "192.0.2.1", "192.0.2.2"), Protocol: pick(g, "", corev1.ProtocolTCP, corev1.ProtocolUDP),
		}}
	}
	return c
}

func (g *generator) toleration() corev1.Toleration {
	t := corev1.Toleration{Operator: corev1.TolerationOpExists, Effect: pick(g, "", g.effect())}
	t.Key = pick(g, "dedicated", "spot", corev1.TaintNodeUnschedulable, corev1.TaintNodeUnreachable, "")
	if t.Key == "dedicated" {
		t.Operator, t.Value = corev1.TolerationOpEqual, pick(g, "x", "y")
	}
	return t
}

func (g *generator) nodeRequirement() corev1.NodeSelectorRequirement {
	return pick(g, []corev1.NodeSelectorRequirement{
		{Key: corev1.LabelTopologyZone, Operator: corev1.NodeSelectorOpIn, Values: []string{g.zone(), g.zone()}},
		{Key: corev1.LabelTopologyZone, Operator: corev1.NodeSelectorOpNotIn, Values: []string{"a"}},
		{Key: corev1.LabelHostname, Operator: corev1.NodeSelectorOpIn, Values: []string{g.nodeName()}},
		{Key: rackLabel, Operator: corev1.NodeSelectorOpExists},
		{Key: rackLabel, Operator: corev1.NodeSelectorOpDoesNotExist},
		{Key: rackLabel, Operator: corev1.NodeSelectorOpGt, Values: []string{"1"}},
	}...)
}

func (g *generator) nodeTerm() corev1.NodeSelectorTerm {
	term := corev1.NodeSelectorTerm{MatchExpressions: upTo(g, 2, g.nodeRequirement)}
	if g.oneIn(4) {
		term.MatchFields = []corev1.NodeSelectorRequirement{{Key: metav1.ObjectNameField, Operator: corev1.NodeSelectorOpNotIn, Values: []string{g.nodeName()}}}
	}
	return term
}

func (g *generator) addNodeAffinity(spec *corev1.PodSpec) {
	if g.uses(withNodeAffinity, 4) {
		spec.NodeSelector = map[string]string{rackLabel: pick(g, "1", "2")}
	}
	if !g.uses(withNodeAffinity, 2) {
		return
	}
	affinity := &corev1.NodeAffinity{PreferredDuringSchedulingIgnoredDuringExecution: upTo(g, 2, func() corev1.PreferredSchedulingTerm {
		return corev1.PreferredSchedulingTerm{Weight: pick[int32](g, 1, 30, 100), Preference: g.nodeTerm()}
	})}
	if g.oneIn(2) {
		affinity.RequiredDuringSchedulingIgnoredDuringExecution = &corev1.NodeSelector{NodeSelectorTerms: append(upTo(g, 1, g.nodeTerm), g.nodeTerm())}
	}
	spec.Affinity.NodeAffinity = affinity
}

func (g *generator) selector() *metav1.LabelSelector {
	byApp := &metav1.LabelSelector{MatchLabels: map[string]string{"app": g.app()}}
	by := func(key string, operator metav1.LabelSelectorOperator, values ...string) *metav1.LabelSelector {
		return &metav1.LabelSelector{MatchExpressions: []metav1.LabelSelectorRequirement{{Key: key, Operator: operator, Values: values}}}
	}
	return pick(g, byApp, byApp, byApp, by("app", metav1.LabelSelectorOpIn, "web", "db"), by("app", metav1.LabelSelectorOpIn, "db"),
		by("rev", metav1.LabelSelectorOpNotIn, "1"), by("rev", metav1.LabelSelectorOpExists), &metav1.LabelSelector{}, nil)
}

func (g *generator) podTerm() corev1.PodAffinityTerm {
	term := corev1.PodAffinityTerm{LabelSelector: g.selector(), TopologyKey: g.topologyKey()}
	if g.oneIn(4) {
		term.Namespaces = []string{g.namespace()}
	}
	if g.oneIn(4) {
		term.NamespaceSelector = &metav1.LabelSelector{MatchLabels: pick(g, nil, map[string]string{"team": "x"}, map[string]string{corev1.LabelMetadataName: "green"})}
	}
	if g.oneIn(5) {
		term.MatchLabelKeys = []string{"rev"}
	} else if g.oneIn(5) {
		term.MismatchLabelKeys = []string{"rev"}
	}
	return term
}

func (g *generator) preferredPodTerms() []corev1.WeightedPodAffinityTerm {
	terms := upTo(g, 2, func() corev1.WeightedPodAffinityTerm {
		return corev1.WeightedPodAffinityTerm{Weight: pick[int32](g, 1, 30, 100), PodAffinityTerm: g.podTerm()}
	})
	if len(terms) > 0 && g.oneIn(3) { // a term that is stated twice weighs twice
		return slices.Concat(terms, terms[:1])
	}
	return terms
}

func (g *generator) addPodAffinity(spec *corev1.PodSpec) {
	if g.uses(withPodAffinity, 2) {
		spec.Affinity.PodAffinity = &corev1.PodAffinity{
			RequiredDuringSchedulingIgnoredDuringExecution: upTo(g, 2, g.podTerm), PreferredDuringSchedulingIgnoredDuringExecution: g.preferredPodTerms(),
		}
	}
	if g.uses(withPodAffinity, 2) {
		spec.Affinity.PodAntiAffinity = &corev1.PodAntiAffinity{
			RequiredDuringSchedulingIgnoredDuringExecution: upTo(g, 2, g.podTerm), PreferredDuringSchedulingIgnoredDuringExecution: g.preferredPodTerms(),
		}
	}
}

func (g *generator) spread(key string) corev1.TopologySpreadConstraint {
	policy := func() *corev1.NodeInclusionPolicy {
		return pick(g, nil, new(corev1.NodeInclusionPolicyHonor), new(corev1.NodeInclusionPolicyIgnore))
	}
	c := corev1.TopologySpreadConstraint{
		TopologyKey: key, MaxSkew: pick[int32](g, 1, 1, 2), WhenUnsatisfiable: pick(g, corev1.DoNotSchedule, corev1.ScheduleAnyway),
		LabelSelector: g.selector(), NodeAffinityPolicy: policy(), NodeTaintsPolicy: policy(), MatchLabelKeys: pick(g, nil, nil, []string{"rev"}),
	}
	if c.WhenUnsatisfiable == corev1.DoNotSchedule && g.oneIn(3) {
		c.MinDomains = new(pick[int32](g, 2, 3))
	}
	return c
}

func (g *generator) claimedVolume() corev1.VolumeSource {
	if g.oneIn(4) {
		return corev1.VolumeSource{Ephemeral: &corev1.EphemeralVolumeSource{VolumeClaimTemplate: &corev1.PersistentVolumeClaimTemplate{Spec: g.claimSpec()}}}
	}
	return corev1.VolumeSource{PersistentVolumeClaim: &corev1.PersistentVolumeClaimVolumeSource{ClaimName: pick(g, "c0", "c1", "c2")}}
}

func (g *generator) inlineDisk() corev1.VolumeSource {
	name, readOnly := pick(g, "d0", "d1"), g.oneIn(2)
	return pick(g, []corev1.VolumeSource{
		{GCEPersistentDisk: &corev1.GCEPersistentDiskVolumeSource{PDName: name, ReadOnly: readOnly}},
		{AWSElasticBlockStore: &corev1.AWSElasticBlockStoreVolumeSource{VolumeID: name, ReadOnly: readOnly}},
		{ISCSI: &corev1.ISCSIVolumeSource{IQN: name, ReadOnly: readOnly}},
		{RBD: &corev1.RBDVolumeSource{RBDPool: "pool", RBDImage: name, ReadOnly: readOnly}},
	}...)
}
