package differential

import (
	"fmt"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/squall-k8s/squall/internal/sim"
	"github.com/squall-k8s/squall/internal/testcluster"
)

func (p *plan) addWorkload(index int, daemon bool) {
	if daemon {
		p.addDaemonSet(fmt.Sprintf("agent%d", index))
		return
	}
	kind := pick(p, "web", "web", "web", "web", "web", "rs", "db", "db", "db", "job", "pod")
	name, replicas := fmt.Sprintf("%s%d", kind, index), pick[int32](p, 1, 1, 2, 2, 3, 3, 4)
	switch kind {
	case "web":
		deployment := testcluster.Deployment(name, replicas)
		p.fillPod(&deployment.Spec.Template.Spec, name, replicas)
		p.shareClaim(&deployment.Spec.Template.Spec, name, replicas)
		if p.chance(15) {
			deployment.Spec.Strategy.Type = appsv1.RecreateDeploymentStrategyType
		}
		p.objects = append(p.objects, deployment)
	case "rs":
		set := testcluster.ReplicaSet(name, replicas)
		p.fillPod(&set.Spec.Template.Spec, name, replicas)
		p.objects = append(p.objects, set)
	case "db":
		replicas = min(replicas, 3)
		p.addStatefulSet(name, replicas)
	case "job":
		replicas = min(replicas, 2)
		p.addJob(name, replicas)
	case "pod":
		replicas = 1
		pod := testcluster.Pod(name)
		p.fillPod(&pod.Spec, name, replicas)
		pod.Spec.RestartPolicy = pick(p, corev1.RestartPolicyAlways, corev1.RestartPolicyNever)
		p.objects = append(p.objects, pod)
	}
	if replicas > 1 && kind != "job" && p.chance(45) || p.chance(6) {
		p.addBudget(name, replicas)
	}
	p.apps = append(p.apps, name)
}

func (p *plan) addDaemonSet(name string) {
	set := testcluster.DaemonSet(name)
	spec := &set.Spec.Template.Spec
	p.request(&spec.Containers[0], 50, len(p.nodes))
	testcluster.ReadyAfter(spec, 4)
	if p.chance(50) {
		spec.Tolerations = []corev1.Toleration{{Operator: corev1.TolerationOpExists}}
	}
	if p.chance(20) {
		spec.NodeSelector = map[string]string{poolLabel: "general"}
	}
	if p.chance(50) {
		spec.PriorityClassName = "system-node-critical"
	}
	p.objects = append(p.objects, set)
}

func (p *plan) addStatefulSet(name string, replicas int32) {
	var claims []*corev1.PersistentVolumeClaim
	if p.chance(75) {
		claims = append(claims, p.ownClaim("data"))
	}
	set := testcluster.StatefulSet(name, replicas, claims...)
	p.fillPod(&set.Spec.Template.Spec, name, replicas)
	if len(claims) > 0 {
		p.spareForcedDetach(&set.Spec.Template.Spec, claims[0])
	}
	if p.chance(40) {
		set.Spec.PodManagementPolicy = appsv1.ParallelPodManagement
	}
	if p.chance(10) {
		set.Spec.MinReadySeconds = 3
	}
	p.objects = append(p.objects, set)
}

func (p *plan) addJob(name string, parallelism int32) {
	job := testcluster.Job(name, parallelism)
	p.fillPod(&job.Spec.Template.Spec, name, parallelism)
	switch pick(p, "default", "failed", "ignore", "on-failure") {
	case "failed":
		job.Spec.PodReplacementPolicy = new(batchv1.Failed)
	case "ignore":
		job.Spec.PodFailurePolicy = &batchv1.PodFailurePolicy{Rules: []batchv1.PodFailurePolicyRule{{
			Action:          batchv1.PodFailurePolicyActionIgnore,
			OnPodConditions: []batchv1.PodFailurePolicyOnPodConditionsPattern{{Type: corev1.DisruptionTarget, Status: corev1.ConditionTrue}},
		}}}
	case "on-failure":
		job.Spec.PodReplacementPolicy = new(batchv1.TerminatingOrFailed)
		job.Spec.Template.Spec.RestartPolicy = corev1.RestartPolicyOnFailure
	}
	if p.chance(30) {
		job.Spec.BackoffLimit = new(int32(0))
	}
	p.objects = append(p.objects, job)
}

// shareClaim gives some Deployments one claim for all their pods.
func (p *plan) shareClaim(spec *corev1.PodSpec, name string, replicas int32) {
	var claim *corev1.PersistentVolumeClaim
	switch {
	case replicas == 1 && p.chance(45):
		claim = p.ownClaim(name)
	case p.chance(12):
		claim = testcluster.Claim(name, testcluster.Shared)
	default:
		return
	}
	testcluster.UseClaim(spec, name)
	p.spareForcedDetach(spec, claim)
	p.objects = append(p.objects, claim)
}

// ownClaim returns a claim that is meant for one pod.
func (p *plan) ownClaim(name string) *corev1.PersistentVolumeClaim {
	storage := pick(p, testcluster.Local, testcluster.Attachable, testcluster.Zonal, testcluster.Zonal, testcluster.Shared)
	if mode := p.failure.Mode; attaches(storage) && !p.patient && (mode == sim.Delete || mode == sim.Replace) {
		storage = pick(p, testcluster.Local, testcluster.Shared)
	}
	claim := testcluster.Claim(name, storage)
	if storage != testcluster.Local && p.chance(25) {
		claim.Spec.AccessModes = []corev1.PersistentVolumeAccessMode{corev1.ReadWriteOncePod}
	}
	return claim
}

func attaches(storage testcluster.Storage) bool {
	return storage == testcluster.Attachable || storage == testcluster.Zonal
}

// spareForcedDetach is for a crash, in which a pod with no grace period leaves its volume behind on the dead node.
func (p *plan) spareForcedDetach(spec *corev1.PodSpec, claim *corev1.PersistentVolumeClaim) {
	if !p.patient && p.failure.Mode == sim.Crash && attaches(testcluster.Storage(*claim.Spec.StorageClassName)) {
		spec.TerminationGracePeriodSeconds = nil
	}
}

func (p *plan) addBudget(name string, replicas int32) {
	budget := testcluster.Budget(name, pick(p, 1, 1, max(replicas-1, 1), max(replicas-1, 1), replicas))
	switch spec := &budget.Spec; pick(p, "min", "min", "min%", "max", "max", "max%") {
	case "min%":
		spec.MinAvailable = new(intstr.FromString(pick(p, "30%", "50%", "50%", "80%")))
	case "max":
		spec.MinAvailable, spec.MaxUnavailable = nil, new(intstr.FromInt32(pick[int32](p, 1, 1, 1, 1, 2, 0)))
	case "max%":
		spec.MinAvailable, spec.MaxUnavailable = nil, new(intstr.FromString(pick(p, "25%", "50%")))
	}
	if p.chance(20) {
		budget.Spec.UnhealthyPodEvictionPolicy = new(policyv1.AlwaysAllow)
	}
	p.objects = append(p.objects, budget)
	if p.chance(4) {
		overlapping := budget.DeepCopy()
		overlapping.Name += "-again"
		p.objects = append(p.objects, overlapping)
	}
}
