package object

import (
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// Owner names an object's controller. The zero value means that it has none.
type Owner struct{ APIVersion, Kind, Name string }

// Labels is a label set that all objects with equal labels share, so the pointer identifies it.
type Labels struct{ Set map[string]string }

// VolumeList is shared in the same way as Labels.
type VolumeList struct{ Items []corev1.Volume }

// Template is what pods of one controller have in common. Equal parts are shared and must not be changed.
type Template struct {
	Labels *Labels
	// Spec has no volumes, which differ between the pods of a StatefulSet.
	Spec    *corev1.PodSpec
	Volumes *VolumeList
}

// Pod is the compact record of a pod that has not finished, or is terminating.
type Pod struct {
	Namespace, Name string
	Owner           Owner
	// Operator is the custom resource that owns it. Some operators replace pods without being their controller.
	Operator Owner
	// Annotations holds WaiveAnnotation and TargetAnnotation, or is nil.
	Annotations map[string]string
	// VolumeChoice is nil for most pods.
	VolumeChoice *VolumeChoice
	// Template.Spec has no node name.
	Template
	// Node is where the pod is bound, or "".
	Node string
	// DaemonNode is the node that a DaemonSet made the pod for. The affinity that says so is left out of Spec.
	DaemonNode string
	// Started is the start time in Unix seconds, and Due when a terminating pod should be gone.
	Started, Due int64
	// Finished is set only for a pod that is terminating too.
	Finished bool
	// Edited says that the spec changed after the pod was made, as it does in a resize.
	Edited bool
	// Pending is the phase: the containers have not all started.
	Pending bool
	// Running says that at least one container runs.
	Running                    bool
	Ready, Terminating, Mirror bool
}

func finished(p *corev1.Pod) bool {
	return p.Status.Phase == corev1.PodSucceeded || p.Status.Phase == corev1.PodFailed
}

func ownerOf(obj metav1.Object) Owner { return ownerFrom(metav1.GetControllerOfNoCopy(obj)) }

func operatorOf(obj metav1.Object) Owner { return ownerFrom(operatorRef(obj)) }

func ownerFrom(ref *metav1.OwnerReference) Owner {
	if ref == nil {
		return Owner{}
	}
	return Owner{ref.APIVersion, ref.Kind, ref.Name}
}

// operatorRef returns a custom resource that owns obj: its controller if that is one, or else the first.
func operatorRef(obj metav1.Object) (found *metav1.OwnerReference) {
	refs, controller := obj.GetOwnerReferences(), metav1.GetControllerOfNoCopy(obj)
	for i := range refs {
		if group, _, _ := strings.Cut(refs[i].APIVersion, "/"); strings.Contains(group, ".") && (found == nil || &refs[i] == controller) {
			found = &refs[i]
		}
	}
	return found
}

// Group returns its API group.
func (o Owner) Group() string { return schema.FromAPIVersionAndKind(o.APIVersion, o.Kind).Group }

// Is reports whether the owner is of the given kind, API group included.
func (o Owner) Is(kind Kind) bool {
	found, ok := Lookup(o.APIVersion, o.Kind)
	return ok && found == kind
}

func (t *interner) pod(p *corev1.Pod) *Pod {
	pod := &Pod{
		Namespace:    p.Namespace,
		Name:         p.Name,
		Owner:        ownerOf(p),
		Operator:     operatorOf(p),
		Annotations:  ownAnnotations(p),
		VolumeChoice: volumeChoiceOf(p),
		Node:         p.Spec.NodeName,
		Edited:       p.Generation > 1 && p.DeletionTimestamp == nil,
		Pending:      p.Status.Phase != corev1.PodRunning,
		Ready:        len(p.Status.Conditions) > 0 && p.Status.Conditions[0].Status == corev1.ConditionTrue,
		Terminating:  p.DeletionTimestamp != nil,
		Mirror:       p.Annotations[corev1.MirrorPodAnnotationKey] != "",
	}
	pod.Running = pod.Ready || len(p.Status.ContainerStatuses) > 0
	pod.Mirror = pod.Mirror || pod.Owner.Is(Nodes)
	if pod.Terminating {
		pod.Due, pod.Finished = p.DeletionTimestamp.Unix(), finished(p)
	}
	if p.Status.StartTime != nil {
		pod.Started = p.Status.StartTime.Unix()
	}
	if pod.Owner.Is(DaemonSets) {
		pod.DaemonNode = takeDaemonNode(&p.Spec)
	}
	p.Spec.NodeName = ""
	pod.Template = t.template(p.Labels, &p.Spec)
	return pod
}

// takeDaemonNode removes the affinity that ties a DaemonSet's pod to its node, so that its pods share one spec.
func takeDaemonNode(spec *corev1.PodSpec) string {
	if spec.Affinity == nil || spec.Affinity.NodeAffinity == nil || spec.Affinity.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution == nil {
		return spec.NodeName
	}
	for _, term := range spec.Affinity.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution.NodeSelectorTerms {
		for _, field := range term.MatchFields {
			if field.Key == metav1.ObjectNameField && field.Operator == corev1.NodeSelectorOpIn && len(field.Values) == 1 {
				spec.Affinity.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution = nil
				return field.Values[0]
			}
		}
	}
	return spec.NodeName
}
