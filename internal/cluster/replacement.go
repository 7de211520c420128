package cluster

import (
	"maps"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/squall-k8s/squall/internal/memo"
	"github.com/squall-k8s/squall/internal/object"
)

type replacementKey struct {
	pod, template *corev1.PodSpec
	edited, stale bool
}

// replacement returns what the pod's controller would create in its place.
//
// A template has not been through admission, which adds tolerations, default requests, sidecars and more.
// The pod has, so it is the better witness for as long as it agrees with the template. Where it does not,
// the template decides, and the pod only supplies what admission adds.
func (b *builder) replacement(m member, style Style) object.Template {
	if m.parent == nil || len(m.parent.Template.Spec.Containers) == 0 {
		return m.Template
	}
	next, template := m.Template, m.parent.Template
	stale := false
	if policy := m.parent.StatefulSet; policy != nil {
		revision := m.Labels.Set[appsv1.StatefulSetRevisionLabel]
		stale = revision != "" && policy.UpdateRevision != "" && revision != policy.UpdateRevision
		if stale && ordinalOf(m.Name) < int(policy.FirstUpdated) {
			return m.Template
		}
		if stale {
			next.Volumes = withVolumes(m.Pod, template.Volumes)
			next.Labels = &object.Labels{Set: maps.Clone(m.Labels.Set)}
			maps.Copy(next.Labels.Set, template.Labels.Set)
			next.Labels.Set[appsv1.StatefulSetRevisionLabel] = policy.UpdateRevision
		}
	}
	if style == Replicated && m.parent.Owner.Kind == "" {
		// The template of a ReplicaSet that stands alone can change with no trace on its pods.
		stale, next.Volumes = !placedAlike(m.Spec, template.Spec), withVolumes(m.Pod, template.Volumes)
	}
	next.Spec = memo.Get(&b.replacements, replacementKey{m.Spec, template.Spec, m.Edited, stale}, func() *corev1.PodSpec {
		if stale {
			return b.admit(template.Spec, m.Spec)
		}
		return withRequests(m.Spec, template.Spec, m.Edited)
	})
	return next
}

// withVolumes returns the pod's volumes with the template's laid over them. One that only the pod has stays,
// as it may come from admission, and one from a StatefulSet's claim template outranks the pod template's.
func withVolumes(pod *object.Pod, template *object.VolumeList) *object.VolumeList {
	volumes := slices.Clone(pod.Volumes.Items)
	for _, stated := range template.Items {
		i := slices.IndexFunc(volumes, func(v corev1.Volume) bool { return v.Name == stated.Name })
		if i < 0 {
			volumes = append(volumes, stated)
		} else if claim := volumes[i].PersistentVolumeClaim; claim == nil || claim.ClaimName != stated.Name+"-"+pod.Name {
			volumes[i] = stated
		}
	}
	if equality.Semantic.DeepEqual(volumes, pod.Volumes.Items) {
		return pod.Volumes // so that such pods still share a class
	}
	return &object.VolumeList{Items: volumes}
}

func placedAlike(pod, template *corev1.PodSpec) bool {
	equal := equality.Semantic.DeepEqual
	return equal(pod.NodeSelector, template.NodeSelector) && equal(pod.Affinity, template.Affinity) &&
		equal(pod.TopologySpreadConstraints, template.TopologySpreadConstraints) && pod.PriorityClassName == template.PriorityClassName &&
		len(pod.Tolerations) >= len(template.Tolerations) && equal(pod.Tolerations[:len(template.Tolerations)], template.Tolerations)
}

// withRequests returns the pod's spec with the requests that a new pod would have. A resized pod goes back
// to the template's. Otherwise the larger counts, since admission may have raised it and may do so again.
func withRequests(pod, template *corev1.PodSpec, resized bool) *corev1.PodSpec {
	inits, initsChanged := takeRequests(pod.InitContainers, template.InitContainers, resized)
	containers, changed := takeRequests(pod.Containers, template.Containers, resized)
	if !initsChanged && !changed {
		return pod
	}
	next := *pod
	next.InitContainers, next.Containers = inits, containers
	return &next
}

// takeRequests copies only what it changes, which for nearly every pod is nothing.
func takeRequests(containers, templates []corev1.Container, resized bool) (_ []corev1.Container, changed bool) {
	for i := range containers {
		stated := containerNamed(templates, containers[i].Name)
		if stated == nil {
			continue
		}
		wanted := stated.Resources.Requests
		if resized { // a request that the template leaves out defaults to its limit
			wanted = corev1.ResourceList{}
			maps.Copy(wanted, stated.Resources.Limits)
			maps.Copy(wanted, stated.Resources.Requests)
		}
		for name, want := range wanted {
			if order := want.Cmp(containers[i].Resources.Requests[name]); order > 0 || order < 0 && resized {
				containers, changed = slices.Clone(containers), true
				containers[i].Resources.Requests = maps.Clone(containers[i].Resources.Requests)
				setRequest(&containers[i], name, wanted)
			}
		}
	}
	return containers, changed
}

// admit returns the template as a pod, with what admission did to an older pod of the same workload.
func (b *builder) admit(template, witness *corev1.PodSpec) *corev1.PodSpec {
	spec := template.DeepCopy()
	spec.InitContainers = admitContainers(spec.InitContainers, witness.InitContainers)
	spec.Containers = admitContainers(spec.Containers, witness.Containers)
	if equality.Semantic.DeepEqual(spec.RuntimeClassName, witness.RuntimeClassName) {
		spec.Overhead = witness.Overhead
		if spec.RuntimeClassName != nil && len(witness.NodeSelector) > 0 {
			// A RuntimeClass adds to the node selector, and there is no telling which keys were its.
			spec.NodeSelector = labels.Merge(witness.NodeSelector, spec.NodeSelector)
		}
	}
	spec.Priority, spec.PreemptionPolicy = witness.Priority, witness.PreemptionPolicy
	if spec.PriorityClassName != witness.PriorityClassName {
		object.SetPriority(spec, object.All[*schedulingv1.PriorityClass](b.set, object.PriorityClasses))
	}
	object.AddDefaultTolerations(spec, b.Timings.DefaultToleration)
	return spec
}

// admitContainers fills in missing requests. A container that only the witness has counts as injected,
// which errs toward asking for more.
func admitContainers(containers, witnesses []corev1.Container) []corev1.Container {
	for i := range containers {
		c := &containers[i]
		defaults := []corev1.ResourceList{c.Resources.Limits}
		if witness := containerNamed(witnesses, c.Name); witness != nil {
			defaults = append(defaults, witness.Resources.Requests)
		}
		for _, list := range defaults {
			for name := range list {
				if _, stated := c.Resources.Requests[name]; !stated {
					setRequest(c, name, list)
				}
			}
		}
	}
	for i := range witnesses {
		if containerNamed(containers, witnesses[i].Name) == nil {
			containers = append(containers, witnesses[i])
		}
	}
	return containers
}

func containerNamed(containers []corev1.Container, name string) *corev1.Container {
	for i := range containers {
		if containers[i].Name == name {
			return &containers[i]
		}
	}
	return nil
}

func setRequest(c *corev1.Container, name corev1.ResourceName, from corev1.ResourceList) {
	if c.Resources.Requests == nil {
		c.Resources.Requests = corev1.ResourceList{}
	}
	c.Resources.Requests[name] = from[name]
}
