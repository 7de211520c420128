package object

import (
	"iter"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
)

func trimPod(p *corev1.Pod) {
	noteUnmounted(p)
	p.Spec = trimPodSpec(&p.Spec, namespaceOf(p), isControlPlanePod(p))
	status := corev1.PodStatus{Phase: p.Status.Phase, StartTime: p.Status.StartTime}
	for _, c := range p.Status.Conditions {
		if c.Type == corev1.PodReady {
			status.Conditions = []corev1.PodCondition{{Type: c.Type, Status: c.Status}}
		}
	}
	// One running container is enough for a terminating pod to keep its volumes.
	for _, statuses := range [][]corev1.ContainerStatus{p.Status.InitContainerStatuses, p.Status.ContainerStatuses} {
		for i := range statuses {
			if statuses[i].State.Running != nil {
				statuses[i] = corev1.ContainerStatus{Name: statuses[i].Name, State: corev1.ContainerState{Running: &corev1.ContainerStateRunning{}}}
				status.ContainerStatuses = statuses[i : i+1]
			}
		}
	}
	p.Status = status
}

func trimPodSpec(s *corev1.PodSpec, namespace string, controlPlane bool) corev1.PodSpec {
	kept := corev1.PodSpec{
		NodeName:                      s.NodeName,
		NodeSelector:                  s.NodeSelector,
		Affinity:                      s.Affinity,
		Tolerations:                   s.Tolerations,
		TopologySpreadConstraints:     s.TopologySpreadConstraints,
		SchedulerName:                 s.SchedulerName,
		SchedulingGates:               s.SchedulingGates,
		Priority:                      s.Priority,
		PriorityClassName:             s.PriorityClassName,
		PreemptionPolicy:              s.PreemptionPolicy,
		Overhead:                      s.Overhead,
		Resources:                     s.Resources,
		RuntimeClassName:              s.RuntimeClassName,
		HostNetwork:                   s.HostNetwork,
		DNSPolicy:                     s.DNSPolicy,
		RestartPolicy:                 s.RestartPolicy,
		TerminationGracePeriodSeconds: s.TerminationGracePeriodSeconds,
		InitContainers:                s.InitContainers,
		Containers:                    s.Containers,
	}
	if len(s.ReadinessGates) > 0 {
		kept.ReadinessGates = make([]corev1.PodReadinessGate, 1)
	}
	for _, claim := range s.ResourceClaims {
		kept.ResourceClaims = append(kept.ResourceClaims, corev1.PodResourceClaim{Name: claim.Name})
	}
	for i := range s.Volumes {
		if source, ok := trimVolumeSource(&s.Volumes[i].VolumeSource); ok {
			kept.Volumes = append(kept.Volumes, corev1.Volume{Name: s.Volumes[i].Name, VolumeSource: source})
		}
	}
	refs := ConfigMapRefs(s)
	for c := range Containers(&kept) {
		trimContainer(c, &kept, namespace, controlPlane)
	}
	storeConfigMapRefs(&kept, refs)
	return kept
}

func trimContainer(c *corev1.Container, spec *corev1.PodSpec, namespace string, controlPlane bool) {
	trimProbes(c)
	kept := corev1.Container{
		Name:            c.Name,
		Image:           c.Image,
		Env:             hostVariables(c, namespace, controlPlane),
		Resources:       corev1.ResourceRequirements{Requests: c.Resources.Requests, Limits: c.Resources.Limits},
		RestartPolicy:   c.RestartPolicy,
		ReadinessProbe:  c.ReadinessProbe,
		ImagePullPolicy: c.ImagePullPolicy,
		LivenessProbe:   c.LivenessProbe,
		StartupProbe:    c.StartupProbe,
	}
	if controlPlane {
		kept.Args = timingFlags(strings.Join(slices.Concat(c.Command, c.Args), " "))
	} else {
		kept.Args = veleroFlags(c)
	}
	if c.Lifecycle != nil && c.Lifecycle.PreStop != nil && c.Lifecycle.PreStop.Sleep != nil {
		kept.Lifecycle = &corev1.Lifecycle{PreStop: &corev1.LifecycleHandler{Sleep: c.Lifecycle.PreStop.Sleep}}
	}
	for _, port := range c.Ports {
		if port.HostPort != 0 || spec.HostNetwork {
			port.Name = ""
			kept.Ports = append(kept.Ports, port)
		}
	}
	// Only the mounts of host paths matter: they tell whether the pod writes to its node's disk.
	for _, mount := range c.VolumeMounts {
		if slices.ContainsFunc(spec.Volumes, func(v corev1.Volume) bool { return v.Name == mount.Name && v.HostPath != nil }) {
			kept.VolumeMounts = append(kept.VolumeMounts, corev1.VolumeMount{Name: mount.Name, MountPath: mount.MountPath, ReadOnly: mount.ReadOnly})
		}
	}
	*c = kept
}

// Containers yields the init containers and then the others.
func Containers(spec *corev1.PodSpec) iter.Seq[*corev1.Container] {
	return func(yield func(*corev1.Container) bool) {
		for _, containers := range [][]corev1.Container{spec.InitContainers, spec.Containers} {
			for i := range containers {
				if !yield(&containers[i]) {
					return
				}
			}
		}
	}
}
