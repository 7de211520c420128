package object

import (
	"errors"
	"slices"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	autoscalingv2 "k8s.io/api/autoscaling/v2"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	networkingv1 "k8s.io/api/networking/v1"
	nodev1 "k8s.io/api/node/v1"
	policyv1 "k8s.io/api/policy/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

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
	noteExpiries(obj)
	keep, err := trimBody(obj, coverage)
	trimMeta(kind, obj)
	// Sources differ in the version they name, if any, and what is left is the same in all of them.
	obj.GetObjectKind().SetGroupVersionKind(kind.Info().GroupVersionKind)
	return keep && err == nil, err
}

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
		trimService(o)
	case *discoveryv1.EndpointSlice:
		return trimEndpointSlice(o), nil
	case *networkingv1.Ingress:
		trimIngress(o)
	case *networkingv1.IngressClass:
		o.Spec = networkingv1.IngressClassSpec{Controller: o.Spec.Controller}
	case *admissionv1.MutatingWebhookConfiguration:
		trimMutatingWebhooks(o)
	case *admissionv1.ValidatingWebhookConfiguration:
		trimValidatingWebhooks(o)
	case *APIService:
		return o.Spec.Service.Name != "", nil
	case *autoscalingv2.HorizontalPodAutoscaler:
		trimAutoscaler(o)
	case *corev1.ConfigMap:
		return trimConfigMap(o) || isRootCA(o), nil
	case *policyv1.PodDisruptionBudget:
		return true, trimBudget(o)
	case *schedulingv1.PriorityClass:
		o.Description = ""
	case *nodev1.RuntimeClass:
		o.Handler = ""
	case *corev1.LimitRange:
		o.Spec.Limits = slices.DeleteFunc(o.Spec.Limits, func(l corev1.LimitRangeItem) bool { return l.Type != corev1.LimitTypeContainer })
	case *coordinationv1.Lease:
		o.Spec = coordinationv1.LeaseSpec{HolderIdentity: o.Spec.HolderIdentity, LeaseDurationSeconds: o.Spec.LeaseDurationSeconds}
		return o.Namespace == metav1.NamespaceSystem && o.Name == ControllerManager, nil
	case *LonghornSetting:
		return o.Name == LonghornNodeDownSetting || o.Name == LonghornDrainSetting, nil
	case *Application:
		trimApplication(o)
	case *Repository:
		o.Spec.URL = hostOf(o.Spec.URL)
	case *corev1.PersistentVolume, *corev1.PersistentVolumeClaim, *storagev1.StorageClass,
		*storagev1.CSIDriver, *storagev1.CSINode, *storagev1.VolumeAttachment:
		trimStorage(obj)
	default:
		return trimController(obj) && trimBackup(obj, coverage), nil
	}
	return true, nil
}

func trimNode(n *corev1.Node, coverage *Coverage) {
	n.Spec = corev1.NodeSpec{ProviderID: n.Spec.ProviderID, Unschedulable: n.Spec.Unschedulable, Taints: n.Spec.Taints}
	system := &n.Status.NodeInfo
	status := corev1.NodeStatus{
		Allocatable: n.Status.Allocatable,
		Addresses:   n.Status.Addresses,
		Images:      n.Status.Images,
		NodeInfo: corev1.NodeSystemInfo{
			KubeletVersion: system.KubeletVersion, OSImage: system.OSImage, KernelVersion: system.KernelVersion,
			ContainerRuntimeVersion: system.ContainerRuntimeVersion, Architecture: system.Architecture,
		},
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

func trimAutoscaler(a *autoscalingv2.HorizontalPodAutoscaler) {
	s := a.Spec
	for i, metric := range s.Metrics {
		s.Metrics[i] = autoscalingv2.MetricSpec{Type: metric.Type}
	}
	a.Spec = autoscalingv2.HorizontalPodAutoscalerSpec{ScaleTargetRef: s.ScaleTargetRef, MinReplicas: s.MinReplicas, MaxReplicas: s.MaxReplicas, Metrics: s.Metrics}
	a.Status = autoscalingv2.HorizontalPodAutoscalerStatus{}
}

// SyncFailed reports whether the disruption controller has given up on a budget, which then allows nothing.
func SyncFailed(b *policyv1.PodDisruptionBudget) bool {
	return slices.ContainsFunc(b.Status.Conditions, func(c metav1.Condition) bool {
		return c.Type == policyv1.DisruptionAllowedCondition && c.Reason == policyv1.SyncFailedReason
	})
}
