package object

import (
	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/utils/ptr"
)

// Controller is the compact record of an object that makes pods.
type Controller struct {
	Kind            Kind
	Namespace, Name string
	Owner           Owner
	// Operator is the custom resource that owns it, whether or not as its controller.
	Operator Owner
	Deployer Deployer
	// Tracked says that it has a mark which only Argo CD leaves. Release is the Helm release that installed it, if any.
	Tracked bool
	Release Key
	// Annotations holds WaiveAnnotation and TargetAnnotation, or is nil.
	Annotations map[string]string
	// Replicas is how many pods it wants, and Pods how many its status counts.
	Replicas, Pods int32
	// Unscaled says that it states no replicas, so that applying it keeps the count that the cluster has.
	Unscaled bool
	Selector *metav1.LabelSelector
	Template Template
	// StatefulSet and Job are set for those kinds.
	StatefulSet *StatefulSetPolicy
	Job         *JobPolicy
	// Rollout is set for a Deployment, and for a DaemonSet that is not OnDelete.
	Rollout *RolloutPolicy
	// Paused says that a Deployment starts no rollout.
	Paused bool
	// Outdated is how many pods of an OnDelete DaemonSet are of an old revision.
	Outdated int32
}

// RolloutPolicy is how a controller replaces its pods when its template changes, with the API's defaults applied.
type RolloutPolicy struct {
	// Recreate says that all pods stop first. The limits are then zero.
	Recreate                 bool
	MaxSurge, MaxUnavailable intstr.IntOrString
}

// StatefulSetPolicy is what decides when a StatefulSet makes a pod again, and from which revision.
type StatefulSetPolicy struct {
	Parallel, OnDelete bool
	MinReadySeconds    int32
	// FirstOrdinal is the lowest ordinal. Those below FirstUpdated return on their old revision.
	FirstOrdinal, FirstUpdated int32
	UpdateRevision             string
	// Claims are its claim templates.
	Claims []corev1.PersistentVolumeClaim
}

// JobPolicy is what decides whether a Job replaces a lost pod.
type JobPolicy struct {
	BackoffLimit, BackoffLimitPerIndex *int32
	Failed                             int32
	FailurePolicy                      *batchv1.PodFailurePolicy
	ReplacementPolicy                  batchv1.PodReplacementPolicy
}

// MakesPods reports whether a Set keeps objects of the kind as Controllers.
func (k Kind) MakesPods() bool {
	switch k {
	case Deployments, ReplicaSets, ReplicationControllers, StatefulSets, DaemonSets, Jobs:
		return true
	}
	return false
}

// controller returns nil for an object that makes no pods.
func (t *interner) controller(kind Kind, obj Object) *Controller {
	c := &Controller{
		Kind: kind, Namespace: obj.GetNamespace(), Name: obj.GetName(),
		Owner: ownerOf(obj), Operator: operatorOf(obj), Deployer: DeployerOf(obj), Annotations: ownAnnotations(obj),
		Tracked: TrackedByArgo(obj), Release: releaseOf(obj),
	}
	var template *corev1.PodTemplateSpec
	var replicas *int32
	switch o := obj.(type) {
	case *appsv1.Deployment:
		replicas, c.Pods, c.Selector, template = o.Spec.Replicas, o.Status.Replicas, o.Spec.Selector, &o.Spec.Template
		c.Rollout, c.Paused = DeploymentRollout(o.Spec.Strategy), o.Spec.Paused
	case *appsv1.ReplicaSet:
		replicas, c.Pods, c.Selector, template = o.Spec.Replicas, o.Status.Replicas, o.Spec.Selector, &o.Spec.Template
	case *corev1.ReplicationController:
		replicas, c.Pods, template = o.Spec.Replicas, o.Status.Replicas, new(ptr.Deref(o.Spec.Template, corev1.PodTemplateSpec{}))
		c.Selector = &metav1.LabelSelector{MatchLabels: o.Spec.Selector}
	case *appsv1.StatefulSet:
		replicas, c.Pods, c.Selector, template = o.Spec.Replicas, o.Status.Replicas, o.Spec.Selector, &o.Spec.Template
		c.StatefulSet = statefulSetPolicy(o)
	case *appsv1.DaemonSet:
		c.Pods, template = o.Status.CurrentNumberScheduled, &o.Spec.Template
		replicas = &c.Pods
		c.Rollout = daemonSetRollout(o.Spec.UpdateStrategy)
		if o.Status.ObservedGeneration > 0 {
			c.Outdated = o.Status.CurrentNumberScheduled - o.Status.UpdatedNumberScheduled
		}
	case *batchv1.Job:
		c.Pods, template = o.Status.Active, &o.Spec.Template
		replicas = &c.Pods
		c.Job = &JobPolicy{o.Spec.BackoffLimit, o.Spec.BackoffLimitPerIndex, o.Status.Failed, o.Spec.PodFailurePolicy, ptr.Deref(o.Spec.PodReplacementPolicy, "")}
	default:
		return nil
	}
	c.Replicas, c.Unscaled = ptr.Deref(replicas, 1), replicas == nil
	c.Template = t.template(template.Labels, &template.Spec)
	return c
}

// DeploymentRollout returns the policy of a strategy.
func DeploymentRollout(s appsv1.DeploymentStrategy) *RolloutPolicy {
	if s.Type == appsv1.RecreateDeploymentStrategyType {
		return &RolloutPolicy{Recreate: true}
	}
	stated, quarter := ptr.Deref(s.RollingUpdate, appsv1.RollingUpdateDeployment{}), intstr.FromString("25%")
	return &RolloutPolicy{MaxSurge: ptr.Deref(stated.MaxSurge, quarter), MaxUnavailable: ptr.Deref(stated.MaxUnavailable, quarter)}
}

func daemonSetRollout(s appsv1.DaemonSetUpdateStrategy) *RolloutPolicy {
	if s.Type == appsv1.OnDeleteDaemonSetStrategyType {
		return nil
	}
	stated := ptr.Deref(s.RollingUpdate, appsv1.RollingUpdateDaemonSet{})
	return &RolloutPolicy{MaxSurge: ptr.Deref(stated.MaxSurge, intstr.FromInt32(0)), MaxUnavailable: ptr.Deref(stated.MaxUnavailable, intstr.FromInt32(1))}
}

func statefulSetPolicy(s *appsv1.StatefulSet) *StatefulSetPolicy {
	policy := &StatefulSetPolicy{
		Parallel:        s.Spec.PodManagementPolicy == appsv1.ParallelPodManagement,
		OnDelete:        s.Spec.UpdateStrategy.Type == appsv1.OnDeleteStatefulSetStrategyType,
		Claims:          s.Spec.VolumeClaimTemplates,
		MinReadySeconds: s.Spec.MinReadySeconds,
		UpdateRevision:  s.Status.UpdateRevision,
	}
	if s.Spec.Ordinals != nil {
		policy.FirstOrdinal = s.Spec.Ordinals.Start
	}
	if update := s.Spec.UpdateStrategy.RollingUpdate; update != nil {
		policy.FirstUpdated = policy.FirstOrdinal + ptr.Deref(update.Partition, 0)
	}
	return policy
}
