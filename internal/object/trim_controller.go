package object

import (
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Idle reports whether a ReplicaSet neither wants nor has pods.
func Idle(want *int32, have int32) bool { return want != nil && *want == 0 && have == 0 }

// trimController reports false for a controller that neither has nor wants pods, such as an old ReplicaSet.
func trimController(obj Object) bool {
	namespace := namespaceOf(obj)
	switch o := obj.(type) {
	case *appsv1.Deployment:
		o.Spec = appsv1.DeploymentSpec{
			Replicas: o.Spec.Replicas, Selector: o.Spec.Selector, Template: trimTemplate(o.Spec.Template, namespace),
			Strategy: o.Spec.Strategy, Paused: o.Spec.Paused,
		}
		o.Status = appsv1.DeploymentStatus{Replicas: o.Status.Replicas}
	case *appsv1.ReplicaSet:
		o.Spec = appsv1.ReplicaSetSpec{Replicas: o.Spec.Replicas, Selector: o.Spec.Selector, Template: trimTemplate(o.Spec.Template, namespace)}
		o.Status = appsv1.ReplicaSetStatus{Replicas: o.Status.Replicas}
		return !Idle(o.Spec.Replicas, o.Status.Replicas)
	case *corev1.ReplicationController:
		if o.Spec.Template != nil {
			*o.Spec.Template = trimTemplate(*o.Spec.Template, namespace)
		}
		o.Status = corev1.ReplicationControllerStatus{Replicas: o.Status.Replicas}
		return !Idle(o.Spec.Replicas, o.Status.Replicas)
	case *appsv1.StatefulSet:
		s := o.Spec
		o.Spec = appsv1.StatefulSetSpec{
			Replicas: s.Replicas, Selector: s.Selector, Template: trimTemplate(s.Template, namespace), Ordinals: s.Ordinals,
			PodManagementPolicy: s.PodManagementPolicy, UpdateStrategy: s.UpdateStrategy, MinReadySeconds: s.MinReadySeconds,
			VolumeClaimTemplates: trimClaimTemplates(s.VolumeClaimTemplates),
		}
		o.Status = appsv1.StatefulSetStatus{Replicas: o.Status.Replicas, UpdateRevision: o.Status.UpdateRevision}
	case *appsv1.DaemonSet:
		o.Spec = appsv1.DaemonSetSpec{Selector: o.Spec.Selector, Template: trimTemplate(o.Spec.Template, namespace), UpdateStrategy: o.Spec.UpdateStrategy}
		status := appsv1.DaemonSetStatus{CurrentNumberScheduled: o.Status.CurrentNumberScheduled}
		if o.Spec.UpdateStrategy.Type == appsv1.OnDeleteDaemonSetStrategyType {
			status.ObservedGeneration, status.UpdatedNumberScheduled = o.Status.ObservedGeneration, o.Status.UpdatedNumberScheduled
		}
		o.Status = status
	case *batchv1.CronJob:
		template := batchv1.JobTemplateSpec{Spec: batchv1.JobSpec{Template: trimTemplate(o.Spec.JobTemplate.Spec.Template, namespace)}}
		o.Spec, o.Status = batchv1.CronJobSpec{Schedule: o.Spec.Schedule, Suspend: o.Spec.Suspend, JobTemplate: template}, batchv1.CronJobStatus{}
	case *batchv1.Job:
		s := o.Spec
		o.Spec = batchv1.JobSpec{
			Template: trimTemplate(s.Template, namespace), BackoffLimit: s.BackoffLimit, BackoffLimitPerIndex: s.BackoffLimitPerIndex,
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

func trimTemplate(t corev1.PodTemplateSpec, namespace string) corev1.PodTemplateSpec {
	return corev1.PodTemplateSpec{ObjectMeta: metav1.ObjectMeta{Labels: t.Labels}, Spec: trimPodSpec(&t.Spec, namespace, false)}
}

func trimClaimTemplates(claims []corev1.PersistentVolumeClaim) []corev1.PersistentVolumeClaim {
	for i := range claims {
		meta := metav1.ObjectMeta{Name: claims[i].Name, Annotations: trimAnnotations(Claims, Key{}, claims[i].Annotations)}
		claims[i] = corev1.PersistentVolumeClaim{ObjectMeta: meta, Spec: TrimClaimSpec(&claims[i].Spec)}
	}
	return claims
}
