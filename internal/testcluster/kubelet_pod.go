package testcluster

import (
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
)

// stage is how far a pod has come in one boot of its node.
type stage uint8

const (
	creating stage = iota
	running
	ready
	killed
)

// podRun is a kubelet's memory of a pod. A time is zero until it is known.
type podRun struct {
	// lost says that it ran before a reboot and may not run again.
	lost            bool
	startAt, stopAt time.Time
	// reported is the stage in the last status that was written, if written is set.
	reported stage
	written  bool
}

func (k *kubelet) syncPod(pod *corev1.Pod, node *corev1.Node) {
	pods := k.c.Client.CoreV1().Pods(pod.Namespace)
	if Finished(pod) {
		if pod.DeletionTimestamp != nil && ptr.Deref(pod.DeletionGracePeriodSeconds, 0) > 0 {
			_ = pods.Delete(k.ctx, pod.Name, metav1.DeleteOptions{GracePeriodSeconds: new(int64(0)), Preconditions: &metav1.Preconditions{UID: &pod.UID}})
		}
		return
	}
	r := k.runs[pod.UID]
	if r == nil {
		r = &podRun{lost: pod.Status.Phase == corev1.PodRunning && pod.Spec.RestartPolicy == corev1.RestartPolicyNever}
		k.runs[pod.UID] = r
	}
	if r.startAt.IsZero() && k.hasVolumes(pod, node) {
		r.startAt = time.Now().Add(PodStart)
	}
	if r.stopAt.IsZero() && pod.DeletionTimestamp != nil {
		r.stopAt = time.Now().Add(PodStop)
	}
	now := r.stage(pod)
	// The node lifecycle controller may have taken the Ready condition away, and a kubelet puts it back.
	if r.written && r.reported == now && PodReady(pod) == (now == ready) {
		return
	}
	k.mu.Lock()
	k.ready[pod.UID] = now == ready
	k.mu.Unlock()
	if _, err := pods.UpdateStatus(k.ctx, withStatus(pod, now), metav1.UpdateOptions{}); err == nil {
		r.reported, r.written = now, true
	}
}

func (k *kubelet) hasVolumes(pod *corev1.Pod, node *corev1.Node) bool {
	for _, volume := range pod.Spec.Volumes {
		if volume.PersistentVolumeClaim != nil && k.c.boundVolume(pod.Namespace, volume.PersistentVolumeClaim.ClaimName) == nil {
			return false
		}
	}
	return !slices.ContainsFunc(k.c.AttachableVolumes(pod), func(volume corev1.UniqueVolumeName) bool {
		return !Attached(node, volume) || !slices.Contains(node.Status.VolumesInUse, volume)
	})
}

func (r *podRun) stage(pod *corev1.Pod) stage {
	stopping := !r.stopAt.IsZero()
	switch {
	case r.lost, stopping && time.Now().After(r.stopAt):
		return killed
	case stopping:
		return r.reported
	case r.startAt.IsZero() || time.Now().Before(r.startAt):
		return creating
	case Broken(pod) || time.Since(r.startAt) < readinessDelay(pod):
		return running
	}
	return ready
}

func readinessDelay(pod *corev1.Pod) (delay time.Duration) {
	for _, container := range slices.Concat(pod.Spec.InitContainers, pod.Spec.Containers) {
		if probe := container.ReadinessProbe; probe != nil {
			delay = max(delay, time.Duration(probe.InitialDelaySeconds)*time.Second)
		}
	}
	return delay
}

// Broken reports whether a pod has an image tagged "broken", with which it runs but never turns Ready.
func Broken(pod *corev1.Pod) bool {
	return slices.ContainsFunc(pod.Spec.Containers, func(c corev1.Container) bool { return strings.HasSuffix(c.Image, ":broken") })
}

func withStatus(pod *corev1.Pod, now stage) *corev1.Pod {
	pod = pod.DeepCopy()
	status := &pod.Status
	switch now {
	case creating: // Pending at first, and still Running after a reboot
	case running, ready:
		status.Phase = corev1.PodRunning
	case killed:
		status.Phase = corev1.PodFailed
	}
	if status.StartTime == nil {
		status.StartTime = new(metav1.Now())
	}
	setCondition(pod, corev1.PodScheduled, true)
	setCondition(pod, corev1.PodInitialized, now != creating || len(pod.Spec.InitContainers) == 0)
	setCondition(pod, corev1.ContainersReady, now == ready)
	setCondition(pod, corev1.PodReady, now == ready)
	status.InitContainerStatuses, status.ContainerStatuses = nil, nil
	for _, container := range pod.Spec.InitContainers {
		s := containerStatus(container, now)
		if sidecar := container.RestartPolicy != nil; !sidecar && now != creating {
			s.State = corev1.ContainerState{Terminated: &corev1.ContainerStateTerminated{Reason: "Completed", FinishedAt: *status.StartTime}}
			s.Ready, s.Started = true, new(false)
		}
		status.InitContainerStatuses = append(status.InitContainerStatuses, s)
	}
	for _, container := range pod.Spec.Containers {
		status.ContainerStatuses = append(status.ContainerStatuses, containerStatus(container, now))
	}
	return pod
}

func containerStatus(container corev1.Container, now stage) corev1.ContainerStatus {
	const exitOnSIGTERM = 143
	status := corev1.ContainerStatus{Name: container.Name, Image: container.Image, Ready: now == ready, Started: new(now == running || now == ready)}
	switch now {
	case creating:
		status.State.Waiting = &corev1.ContainerStateWaiting{Reason: "ContainerCreating"}
	case running, ready:
		status.State.Running = &corev1.ContainerStateRunning{StartedAt: metav1.Now()}
	case killed:
		status.State.Terminated = &corev1.ContainerStateTerminated{ExitCode: exitOnSIGTERM, Reason: "Error", FinishedAt: metav1.Now()}
	}
	return status
}

func setCondition(pod *corev1.Pod, kind corev1.PodConditionType, holds bool) {
	want := corev1.PodCondition{Type: kind, Status: corev1.ConditionFalse, LastTransitionTime: metav1.Now()}
	if holds {
		want.Status = corev1.ConditionTrue
	}
	if have := podCondition(pod, kind); have == nil {
		pod.Status.Conditions = append(pod.Status.Conditions, want)
	} else if have.Status != want.Status {
		*have = want
	}
}
