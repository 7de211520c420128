package sched

import (
	"fmt"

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
		if !g.oneIn(4) {
			budget := &policyv1.PodDisruptionBudget{ObjectMeta: named(name, name+"-"+app)}
			budget.Spec.Selector, budget.Status.DisruptionsAllowed = pick(g, &metav1.LabelSelector{MatchLabels: map[string]string{"app": app}}, g.selector()), pick[int32](g, 0, 0, 1)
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
