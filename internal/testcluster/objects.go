package testcluster

import (
	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
)

// The functions here return the smallest valid object in the default namespace, for a test to edit and Create.

func named(name string) metav1.ObjectMeta {
	return metav1.ObjectMeta{Name: name, Namespace: metav1.NamespaceDefault}
}

// Selector selects the pods of the workload called name.
func Selector(name string) *metav1.LabelSelector {
	return &metav1.LabelSelector{MatchLabels: map[string]string{"app": name}}
}

// Template has one container, and the label that Selector looks for.
func Template(name string) corev1.PodTemplateSpec {
	return corev1.PodTemplateSpec{
		ObjectMeta: metav1.ObjectMeta{Labels: Selector(name).MatchLabels},
		Spec:       corev1.PodSpec{Containers: []corev1.Container{{Name: "app", Image: "registry.invalid/app:1"}}},
	}
}

// Pod returns a pod with no controller.
func Pod(name string) *corev1.Pod {
	template := Template(name)
	pod := &corev1.Pod{ObjectMeta: named(name), Spec: template.Spec}
	pod.Labels = template.Labels
	return pod
}

// Deployment returns a Deployment.
func Deployment(name string, replicas int32) *appsv1.Deployment {
	return &appsv1.Deployment{ObjectMeta: named(name), Spec: appsv1.DeploymentSpec{Replicas: &replicas, Selector: Selector(name), Template: Template(name)}}
}

// ReplicaSet returns a ReplicaSet with no Deployment.
func ReplicaSet(name string, replicas int32) *appsv1.ReplicaSet {
	return &appsv1.ReplicaSet{ObjectMeta: named(name), Spec: appsv1.ReplicaSetSpec{Replicas: &replicas, Selector: Selector(name), Template: Template(name)}}
}

// StatefulSet returns an ordered StatefulSet, in which each pod has its own copy of the claims.
func StatefulSet(name string, replicas int32, claims ...*corev1.PersistentVolumeClaim) *appsv1.StatefulSet {
	set := &appsv1.StatefulSet{ObjectMeta: named(name), Spec: appsv1.StatefulSetSpec{
		Replicas: &replicas, ServiceName: name, Selector: Selector(name), Template: Template(name),
	}}
	for _, claim := range claims {
		set.Spec.VolumeClaimTemplates = append(set.Spec.VolumeClaimTemplates, corev1.PersistentVolumeClaim{ObjectMeta: metav1.ObjectMeta{Name: claim.Name}, Spec: claim.Spec})
		mount(&set.Spec.Template.Spec, claim.Name)
	}
	return set
}

// DaemonSet returns a DaemonSet.
func DaemonSet(name string) *appsv1.DaemonSet {
	return &appsv1.DaemonSet{ObjectMeta: named(name), Spec: appsv1.DaemonSetSpec{Selector: Selector(name), Template: Template(name)}}
}

// Job returns a Job. Its pods run until something stops them, and then they fail.
func Job(name string, parallelism int32) *batchv1.Job {
	job := &batchv1.Job{ObjectMeta: named(name), Spec: batchv1.JobSpec{Parallelism: &parallelism, Completions: &parallelism, Template: Template(name)}}
	job.Spec.Template.Spec.RestartPolicy = corev1.RestartPolicyNever
	return job
}

// Budget returns a PodDisruptionBudget for the workload called name.
func Budget(name string, minAvailable int32) *policyv1.PodDisruptionBudget {
	return &policyv1.PodDisruptionBudget{ObjectMeta: named(name), Spec: policyv1.PodDisruptionBudgetSpec{
		Selector: Selector(name), MinAvailable: new(intstr.FromInt32(minAvailable)),
	}}
}

// Claim returns a claim that is ReadWriteMany for Shared storage, and otherwise ReadWriteOnce.
func Claim(name string, storage Storage) *corev1.PersistentVolumeClaim {
	mode := corev1.ReadWriteOnce
	if storage == Shared {
		mode = corev1.ReadWriteMany
	}
	return &corev1.PersistentVolumeClaim{ObjectMeta: named(name), Spec: corev1.PersistentVolumeClaimSpec{
		StorageClassName: new(string(storage)), AccessModes: []corev1.PersistentVolumeAccessMode{mode},
		Resources: corev1.VolumeResourceRequirements{Requests: corev1.ResourceList{corev1.ResourceStorage: resource.MustParse("1Gi")}},
	}}
}

// UseClaim mounts the claim called name in a pod's first container.
func UseClaim(spec *corev1.PodSpec, name string) {
	spec.Volumes = append(spec.Volumes, corev1.Volume{Name: name, VolumeSource: corev1.VolumeSource{
		PersistentVolumeClaim: &corev1.PersistentVolumeClaimVolumeSource{ClaimName: name},
	}})
	mount(spec, name)
}

func mount(spec *corev1.PodSpec, volume string) {
	container := &spec.Containers[0]
	container.VolumeMounts = append(container.VolumeMounts, corev1.VolumeMount{Name: volume, MountPath: "/" + volume})
}

// ReadyAfter gives a pod's first container a readiness probe with an initial delay.
func ReadyAfter(spec *corev1.PodSpec, seconds int32) {
	spec.Containers[0].ReadinessProbe = &corev1.Probe{
		InitialDelaySeconds: seconds,
		ProbeHandler:        corev1.ProbeHandler{TCPSocket: &corev1.TCPSocketAction{Port: intstr.FromInt32(8080)}},
	}
}
