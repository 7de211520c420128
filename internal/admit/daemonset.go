package admit

import (
	"slices"

	"github.com/go-logr/logr"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	schedulinghelper "k8s.io/component-helpers/scheduling/corev1"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"
	"k8s.io/utils/ptr"

	"github.com/squall-k8s/squall/internal/object"
)

// syncDaemonSet mirrors pkg/controller/daemon, and gives the state in which a rollout ends.
func (a *applier) syncDaemonSet(c *change) (r Rollout) {
	set := c.next
	if !c.revised {
		set.Replicas = c.live.Replicas
		return r
	}
	template := labelled(set.Template, appsv1.DefaultDaemonSetUniqueLabelKey, hashOf(set.Template), "pod-template-generation", "1")
	template.Spec = daemonSpec(template.Spec)
	pod, serial := a.podOf(set.Namespace, template), 0
	pod.Owner = ownerFor(set)
	selects := nodeaffinity.GetRequiredNodeAffinity(&corev1.Pod{Spec: *set.Template.Spec})
	surplus := make(map[string]*object.Pod, len(c.pods))
	for _, p := range c.pods {
		surplus[p.DaemonNode] = p
	}
	kept := map[*object.Pod]bool{}
	for _, node := range a.allNodes() {
		starts, stays := true, true
		if a.isReal(node) {
			selected, _ := selects.Match(node) // a selector that does not parse selects nothing
			stays = selected && (template.Spec.NodeName == "" || template.Spec.NodeName == node.Name) && tolerates(template.Spec, node, corev1.TaintEffectNoExecute)
			starts = stays && tolerates(template.Spec, node, corev1.TaintEffectNoSchedule)
		}
		if old := surplus[node.Name]; old != nil && stays && (set.Rollout == nil || !starts) {
			kept[old] = true
		} else if starts {
			made := pod
			made.Name, made.DaemonNode = a.generatedName(set.Namespace, set.Name, &serial), node.Name
			r.New = append(r.New, &made)
		}
	}
	if len(a.nodes) > 0 { // or the nodes were not read, and there is no telling
		r.Old = slices.DeleteFunc(slices.Clone(c.pods), func(p *object.Pod) bool { return kept[p] })
	}
	set.Replicas = int32(len(c.pods) - len(r.Old) + len(r.New))
	return r
}

func (a *applier) allNodes() []*corev1.Node {
	if a.nodes == nil {
		a.nodes = object.All[*corev1.Node](a.cluster, object.Nodes)
	}
	return a.nodes
}

// isReal tells a node that was read from one that was made up, which stands for any node that a pod may ask for.
func (a *applier) isReal(node *corev1.Node) bool {
	return a.running || node.ResourceVersion != "" || a.in.objects[objectKey{object.Nodes, object.Key{Name: node.Name}}] != nil
}

func tolerates(spec *corev1.PodSpec, node *corev1.Node, effect corev1.TaintEffect) bool {
	_, found := schedulinghelper.FindMatchingUntoleratedTaint(logr.Discard(), node.Spec.Taints, spec.Tolerations,
		func(t *corev1.Taint) bool { return t.Effect == effect }, true)
	return !found
}

// daemonSpec adds the tolerations that the controller does. The affinity that ties a pod to its node takes the
// place of the template's, and object.Pod leaves that out.
func daemonSpec(template *corev1.PodSpec) *corev1.PodSpec {
	s := *template
	affinity := ptr.Deref(s.Affinity, corev1.Affinity{})
	affinity.NodeAffinity = new(ptr.Deref(affinity.NodeAffinity, corev1.NodeAffinity{}))
	affinity.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution = nil
	s.Affinity, s.Tolerations = &affinity, slices.Clone(s.Tolerations)
	tolerate := func(effect corev1.TaintEffect, keys ...string) {
		for _, key := range keys {
			toleration, found := corev1.Toleration{Key: key, Operator: corev1.TolerationOpExists, Effect: effect}, false
			for i := range s.Tolerations {
				if toleration.MatchToleration(&s.Tolerations[i]) {
					s.Tolerations[i], found = toleration, true
				}
			}
			if !found {
				s.Tolerations = append(s.Tolerations, toleration)
			}
		}
	}
	tolerate(corev1.TaintEffectNoExecute, corev1.TaintNodeNotReady, corev1.TaintNodeUnreachable)
	tolerate(corev1.TaintEffectNoSchedule, corev1.TaintNodeDiskPressure, corev1.TaintNodeMemoryPressure, corev1.TaintNodePIDPressure, corev1.TaintNodeUnschedulable)
	if s.HostNetwork {
		tolerate(corev1.TaintEffectNoSchedule, corev1.TaintNodeNetworkUnavailable)
	}
	return &s
}
