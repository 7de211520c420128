package object

import (
	"errors"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// LonghornNodeDownSetting is the only Longhorn setting that is kept.
const LonghornNodeDownSetting = "node-down-pod-deletion-policy"

// Trim cuts obj down, in place, to the fields that squall uses, and notes it in the coverage. It reports
// false for an object that has no bearing on failures, such as a finished pod.
//
// Every source goes through Trim, and it names what stays rather than what goes. That is what keeps secret
// values out of the model and of snapshots, and what makes a snapshot give the same answers as its cluster.
func Trim(kind Kind, obj Object, coverage *Coverage) (bool, error) {
	coverage.MarkListed(kind)
	if obj.GetName() == "" {
		return false, errors.New("it has no name")
	}
	coverage.SawTime(obj.GetCreationTimestamp().Time)
	keep, err := trimBody(obj, coverage)
	trimMeta(kind, obj)
	// Sources differ in the version they name, if any, and what is left is the same in all of them.
	obj.GetObjectKind().SetGroupVersionKind(kind.Info().GroupVersionKind)
	return keep && err == nil, err
}

func trimMeta(kind Kind, obj Object) {
	meta := obj.(metav1.ObjectMetaAccessor).GetObjectMeta().(*metav1.ObjectMeta)
	kept := metav1.ObjectMeta{
		Name:              meta.Name,
		ResourceVersion:   meta.ResourceVersion,
		Generation:        meta.Generation,
		DeletionTimestamp: meta.DeletionTimestamp,
		Annotations:       trimAnnotations(meta.Annotations),
	}
	if kind.Info().Namespaced {
		kept.Namespace = meta.Namespace
		if kept.Namespace == "" {
			kept.Namespace = metav1.NamespaceDefault
		}
	}
	if kind == Pods || kind == Nodes || kind == Namespaces || kind == Volumes {
		kept.Labels = meta.Labels
	}
	owner := metav1.GetControllerOfNoCopy(meta)
	if owner == nil && kind == Pods {
		owner = operatorOf(meta)
	}
	if owner != nil {
		kept.OwnerReferences = []metav1.OwnerReference{
			{APIVersion: owner.APIVersion, Kind: owner.Kind, Name: owner.Name, Controller: owner.Controller},
		}
	}
	*meta = kept
}

func trimAnnotations(all map[string]string) (kept map[string]string) {
	for key, value := range all {
		switch {
		case key == corev1.MirrorPodAnnotationKey:
			value = "mirror"
		case slices.Contains(nodeArgsAnnotations, key):
			value = joinFlags(timingFlags(value))
		case key != corev1.BetaStorageClassAnnotation && key != DefaultClassAnnotation:
			continue
		}
		if kept == nil {
			kept = map[string]string{}
		}
		kept[key] = value
	}
	return kept
}

// DefaultClassAnnotation marks the StorageClass of claims that name none.
const DefaultClassAnnotation = "storageclass.kubernetes.io/is-default-class"

func trimBody(obj Object, coverage *Coverage) (bool, error) {
	switch o := obj.(type) {
	case *corev1.Pod:
		if err := validatePod(o); err != nil {
			return false, err
		}
		trimPod(o)
		// A finished pod that a finalizer keeps still holds up a drain, and its name.
		return !finished(o) || o.DeletionTimestamp != nil, nil
	case *corev1.Node:
		trimNode(o, coverage)
	case *corev1.Namespace:
		o.Spec, o.Status = corev1.NamespaceSpec{}, corev1.NamespaceStatus{}
	case *corev1.Service:
		o.Spec, o.Status = corev1.ServiceSpec{Selector: o.Spec.Selector}, corev1.ServiceStatus{}
		return len(o.Spec.Selector) > 0, nil
	case *policyv1.PodDisruptionBudget:
		return true, trimBudget(o)
	case *schedulingv1.PriorityClass:
		o.Description = ""
	case *coordinationv1.Lease:
		o.Spec = coordinationv1.LeaseSpec{HolderIdentity: o.Spec.HolderIdentity, LeaseDurationSeconds: o.Spec.LeaseDurationSeconds}
		return o.Namespace == metav1.NamespaceSystem && o.Name == ControllerManager, nil
	case *LonghornSetting:
		return o.Name == LonghornNodeDownSetting, nil
	case *corev1.PersistentVolume, *corev1.PersistentVolumeClaim, *storagev1.StorageClass,
		*storagev1.CSIDriver, *storagev1.CSINode, *storagev1.VolumeAttachment:
		trimStorage(obj)
	default:
		return trimController(obj), nil
	}
	return true, nil
}

func trimNode(n *corev1.Node, coverage *Coverage) {
	n.Spec = corev1.NodeSpec{ProviderID: n.Spec.ProviderID, Unschedulable: n.Spec.Unschedulable, Taints: n.Spec.Taints}
	status := corev1.NodeStatus{
		Allocatable: n.Status.Allocatable,
		Images:      n.Status.Images,
		NodeInfo:    corev1.NodeSystemInfo{KubeletVersion: n.Status.NodeInfo.KubeletVersion},
	}
	if status.Allocatable == nil { // as the API server defaults it
		status.Allocatable = n.Status.Capacity
	}
	for _, v := range n.Status.VolumesAttached {
		status.VolumesAttached = append(status.VolumesAttached, corev1.AttachedVolume{Name: v.Name})
	}
	for _, c := range n.Status.Conditions {
		if c.Type == corev1.NodeReady {
			coverage.SawTime(c.LastHeartbeatTime.Time)
			status.Conditions = []corev1.NodeCondition{{Type: c.Type, Status: c.Status}}
		}
	}
	n.Status = status
}

func trimBudget(b *policyv1.PodDisruptionBudget) error {
	if s := b.Spec.Selector; b.APIVersion == "policy/v1beta1" && s != nil && len(s.MatchLabels)+len(s.MatchExpressions) == 0 {
		b.Spec.Selector = nil // in v1beta1 an empty selector selected nothing
	}
	status := policyv1.PodDisruptionBudgetStatus{ObservedGeneration: b.Status.ObservedGeneration, ExpectedPods: b.Status.ExpectedPods}
	if SyncFailed(b) {
		status.Conditions = []metav1.Condition{{Type: policyv1.DisruptionAllowedCondition, Status: metav1.ConditionFalse, Reason: policyv1.SyncFailedReason}}
	}
	b.Status = status
	return validateBudget(b)
}

// SyncFailed reports whether the disruption controller has given up on a budget, which then allows nothing.
func SyncFailed(b *policyv1.PodDisruptionBudget) bool {
	return slices.ContainsFunc(b.Status.Conditions, func(c metav1.Condition) bool {
		return c.Type == policyv1.DisruptionAllowedCondition && c.Reason == policyv1.SyncFailedReason
	})
}

// trimController reports false for a controller that neither has nor wants pods, such as an old ReplicaSet.
func trimController(obj Object) bool {
	idle := func(want *int32, have int32) bool { return want != nil && *want == 0 && have == 0 }
	switch o := obj.(type) {
	case *appsv1.Deployment:
		o.Spec = appsv1.DeploymentSpec{Replicas: o.Spec.Replicas, Selector: o.Spec.Selector, Template: trimTemplate(o.Spec.Template)}
		o.Status = appsv1.DeploymentStatus{Replicas: o.Status.Replicas}
	case *appsv1.ReplicaSet:
		o.Spec = appsv1.ReplicaSetSpec{Replicas: o.Spec.Replicas, Selector: o.Spec.Selector, Template: trimTemplate(o.Spec.Template)}
		o.Status = appsv1.ReplicaSetStatus{Replicas: o.Status.Replicas}
		return !idle(o.Spec.Replicas, o.Status.Replicas)
	case *corev1.ReplicationController:
		if o.Spec.Template != nil {
			*o.Spec.Template = trimTemplate(*o.Spec.Template)
		}
		o.Status = corev1.ReplicationControllerStatus{Replicas: o.Status.Replicas}
		return !idle(o.Spec.Replicas, o.Status.Replicas)
	case *appsv1.StatefulSet:
		s := o.Spec
		o.Spec = appsv1.StatefulSetSpec{
			Replicas: s.Replicas, Selector: s.Selector, Template: trimTemplate(s.Template), Ordinals: s.Ordinals,
			PodManagementPolicy: s.PodManagementPolicy, UpdateStrategy: s.UpdateStrategy, MinReadySeconds: s.MinReadySeconds,
		}
		o.Status = appsv1.StatefulSetStatus{Replicas: o.Status.Replicas, UpdateRevision: o.Status.UpdateRevision}
	case *appsv1.DaemonSet:
		o.Spec = appsv1.DaemonSetSpec{Selector: o.Spec.Selector, Template: trimTemplate(o.Spec.Template)}
		o.Status = appsv1.DaemonSetStatus{CurrentNumberScheduled: o.Status.CurrentNumberScheduled}
	case *batchv1.Job:
		s := o.Spec
		o.Spec = batchv1.JobSpec{
			Template: trimTemplate(s.Template), BackoffLimit: s.BackoffLimit, BackoffLimitPerIndex: s.BackoffLimitPerIndex,
			PodFailurePolicy: s.PodFailurePolicy, PodReplacementPolicy: s.PodReplacementPolicy,
		}
		finished := slices.ContainsFunc(o.Status.Conditions, func(c batchv1.JobCondition) bool {
			return (c.Type == batchv1.JobComplete || c.Type == batchv1.JobFailed) && c.Status == corev1.ConditionTrue
		})
		o.Status = batchv1.JobStatus{Active: o.Status.Active, Failed: o.Status.Failed}
		return !finished
	}
	return true
}

func trimTemplate(t corev1.PodTemplateSpec) corev1.PodTemplateSpec {
	return corev1.PodTemplateSpec{ObjectMeta: metav1.ObjectMeta{Labels: t.Labels}, Spec: trimPodSpec(&t.Spec, false)}
}
