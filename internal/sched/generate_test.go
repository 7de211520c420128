package sched

import (
	"fmt"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"pgregory.net/rapid"
)

// feature is a group of scheduling fields. A cluster uses only some, or nearly every pod would fit nowhere.
type feature uint8

const (
	withRequests feature = 1 << iota
	withTaints
	withNodeAffinity
	withPorts
	withPodAffinity
	withSpread
	withClaims
	withDisks
)

const (
	rackLabel = "example.com/rack"
	csiDriver = "csi.example.com"
	gpu       = corev1.ResourceName("example.com/gpu")
)

// generator draws small clusters from few names and amounts, so that things collide and fit exactly.
type generator struct {
	*rapid.T
	twin
	features feature
}

func named(namespace, name string) metav1.ObjectMeta {
	return metav1.ObjectMeta{Namespace: namespace, Name: name}
}

// below is close to uniform, whereas rapid's ranges favour their ends. It shrinks toward 0.
func (g *generator) below(n int) (drawn int) {
	for span := 1; span < 4*n; span *= 2 {
		if rapid.Bool().Draw(g.T, "bit") {
			drawn += span
		}
	}
	return drawn % n
}

func (g *generator) oneIn(n int) bool { return g.below(n) == n-1 }

func (g *generator) uses(f feature, oneIn int) bool { return g.features&f != 0 && g.oneIn(oneIn) }

func pick[T any](g *generator, choices ...T) T { return choices[g.below(len(choices))] }

func upTo[T any](g *generator, most int, draw func() T) (list []T) {
	for range g.below(most + 1) {
		list = append(list, draw())
	}
	return list
}

func (g *generator) namespace() string { return pick(g, "blue", "blue", "green") }
func (g *generator) app() string       { return pick(g, "web", "db") }
func (g *generator) zone() string      { return pick(g, "a", "b", "c") }
func (g *generator) nodeName() string  { return pick(g, g.nodes...).Name }

func (g *generator) topologyKey() string {
	return pick(g, corev1.LabelHostname, corev1.LabelTopologyZone, rackLabel)
}

func (g *generator) someFeatures() (features feature) {
	for f := withRequests; f != 0; f <<= 1 {
		if g.oneIn(3) {
			features |= f
		}
	}
	return features
}

func (g *generator) fill() {
	g.twin = twin{
		minor:       pick(g, 34, 31, 36),
		namespaces:  map[string]*corev1.Namespace{},
		replicaSets: map[string]*appsv1.ReplicaSet{},
		claims:      map[string]*corev1.PersistentVolumeClaim{},
		volumes:     map[string]*corev1.PersistentVolume{},
		classes:     map[string]*storagev1.StorageClass{},
		csiNodes:    map[string]*storagev1.CSINode{},
	}
	for i := range 2 + g.below(4) {
		g.addNode(fmt.Sprint("n", i))
	}
	for _, name := range []string{"blue", "green"} {
		g.addNamespace(name)
	}
	g.addStorage()
	for range 2 + g.below(4) {
		g.addReplicas()
	}
}

func (g *generator) addNode(name string) {
	node := &corev1.Node{ObjectMeta: named("", name)}
	node.Labels = map[string]string{corev1.LabelHostname: name}
	if !g.oneIn(6) {
		node.Labels[corev1.LabelTopologyZone] = g.zone()
	}
	if g.oneIn(6) {
		node.Labels[corev1.LabelFailureDomainBetaZone] = g.zone()
	}
	if !g.oneIn(4) {
		node.Labels[rackLabel] = pick(g, "1", "2")
	}
	node.Status.Allocatable = corev1.ResourceList{
		corev1.ResourceCPU:              resource.MustParse(pick(g, "4", "2", "2", "1", "1500m", "0")),
		corev1.ResourceMemory:           resource.MustParse(pick(g, "4Gi", "2Gi")),
		corev1.ResourceEphemeralStorage: resource.MustParse("2Gi"),
		corev1.ResourcePods:             resource.MustParse(pick(g, "110", "110", "5", "3")),
	}
	if g.oneIn(2) {
		node.Status.Allocatable[gpu] = resource.MustParse("2")
	}
	for _, image := range []corev1.ContainerImage{{Names: []string{"big:latest"}, SizeBytes: 1500 << 20}, {Names: []string{"small:1"}, SizeBytes: 60 << 20}} {
		if g.oneIn(3) {
			node.Status.Images = append(node.Status.Images, image)
		}
	}
	for _, key := range []string{"dedicated", "spot"} {
		if g.uses(withTaints, 3) {
			node.Spec.Taints = append(node.Spec.Taints, corev1.Taint{Key: key, Value: pick(g, "x", "y"), Effect: g.effect()})
		}
	}
	if g.uses(withTaints, 4) {
		node = withMarks(node, g.marks())
	}
	csiNode := &storagev1.CSINode{ObjectMeta: named("", name)}
	for _, driver := range []string{csiDriver, ebsDriver, gceDriver} {
		d := storagev1.CSINodeDriver{Name: driver}
		if !g.oneIn(4) {
			d.Allocatable = &storagev1.VolumeNodeResources{Count: new(pick[int32](g, 3, 2, 1))}
		}
		csiNode.Spec.Drivers = append(csiNode.Spec.Drivers, d)
	}
	g.nodes, g.csiNodes[name] = append(g.nodes, node), csiNode
}

func (g *generator) effect() corev1.TaintEffect {
	return pick(g, corev1.TaintEffectPreferNoSchedule, corev1.TaintEffectPreferNoSchedule, corev1.TaintEffectNoSchedule, corev1.TaintEffectNoExecute)
}

func (g *generator) addNamespace(name string) {
	g.namespaces[name] = &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{
		Name: name, Labels: map[string]string{corev1.LabelMetadataName: name, "team": pick(g, "x", "y")},
	}}
	for _, app := range []string{"web", "db"} {
		selector := map[string]string{"app": app}
		g.replicaSets[objectKey(name, app)] = &appsv1.ReplicaSet{
			ObjectMeta: named(name, app), Spec: appsv1.ReplicaSetSpec{Selector: &metav1.LabelSelector{MatchLabels: selector}},
		}
		if g.oneIn(3) {
			selector = pick(g, selector, map[string]string{"rev": "1"}, map[string]string{"app": app, "rev": "2"})
			g.services = append(g.services, &corev1.Service{ObjectMeta: named(name, app), Spec: corev1.ServiceSpec{Selector: selector}})
		}
		if g.oneIn(2) {
			budget := &policyv1.PodDisruptionBudget{ObjectMeta: named(name, name+"-"+app)}
			budget.Spec.Selector, budget.Status.DisruptionsAllowed = g.selector(), pick[int32](g, 0, 1)
			g.budgets = append(g.budgets, budget)
		}
	}
}

func (g *generator) addStorage() {
	if g.features&withClaims == 0 {
		return
	}
	for _, name := range []string{"fast", "slow"} {
		class := &storagev1.StorageClass{
			ObjectMeta: named("", name), Provisioner: pick(g, csiDriver, ebsDriver, "kubernetes.io/aws-ebs"),
			VolumeBindingMode: new(storagev1.VolumeBindingWaitForFirstConsumer),
		}
		class.AllowedTopologies = upTo(g, 1, func() corev1.TopologySelectorTerm {
			return corev1.TopologySelectorTerm{MatchLabelExpressions: []corev1.TopologySelectorLabelRequirement{
				{Key: corev1.LabelTopologyZone, Values: []string{g.zone(), g.zone()}},
			}}
		})
		g.classes[name] = class
	}
	for _, namespace := range []string{"blue", "green"} {
		for _, name := range []string{"c0", "c1", "c2"} {
			claim := &corev1.PersistentVolumeClaim{ObjectMeta: named(namespace, name), Spec: g.claimSpec()}
			claim.Spec.AccessModes[0] = pick(g, corev1.ReadWriteOnce, corev1.ReadWriteOnce, corev1.ReadWriteMany, corev1.ReadWriteOncePod)
			if !g.oneIn(5) {
				claim.Spec.VolumeName = g.addVolume(namespace + "-" + name).Name
			}
			g.claims[objectKey(namespace, name)] = claim
		}
	}
	if g.oneIn(2) {
		pv := g.addVolume("left-behind")
		g.attachments = append(g.attachments, &storagev1.VolumeAttachment{ObjectMeta: named("", pv.Name), Spec: storagev1.VolumeAttachmentSpec{
			Attacher: pv.Spec.CSI.Driver, NodeName: g.nodeName(), Source: storagev1.VolumeAttachmentSource{PersistentVolumeName: &pv.Name},
		}})
	}
}

func (g *generator) claimSpec() corev1.PersistentVolumeClaimSpec {
	return corev1.PersistentVolumeClaimSpec{AccessModes: []corev1.PersistentVolumeAccessMode{corev1.ReadWriteOnce}, StorageClassName: new(pick(g, "fast", "slow"))}
}

func (g *generator) addVolume(name string) *corev1.PersistentVolume {
	pv := &corev1.PersistentVolume{ObjectMeta: named("", name)}
	pv.Spec.CSI = &corev1.CSIPersistentVolumeSource{Driver: pick(g, csiDriver, csiDriver, ebsDriver), VolumeHandle: name}
	if g.oneIn(4) {
		pv.Spec.NodeAffinity = &corev1.VolumeNodeAffinity{Required: &corev1.NodeSelector{NodeSelectorTerms: []corev1.NodeSelectorTerm{
			{MatchExpressions: []corev1.NodeSelectorRequirement{g.nodeRequirement()}},
		}}}
	}
	if g.oneIn(4) {
		pv.Labels = map[string]string{pick(g, corev1.LabelTopologyZone, corev1.LabelFailureDomainBetaZone): pick(g, "a", "b", "a__c")}
	}
	g.volumes[name] = pv
	return pv
}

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
