package sim

import (
	"slices"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/squall-k8s/squall/internal/cluster"
	"github.com/squall-k8s/squall/internal/object"
)

// This file mirrors pkg/controller/job in 1.34, where a lost pod is a failure like any other.

const (
	defaultBackoffLimit = 6
	firstJobBackoff     = 10 * time.Second
	longestJobBackoff   = 10 * time.Minute
)

// job is the account of a Job's failures during the run.
type job struct {
	// failures all lengthen the backoff, and counted are those that its policy holds against it.
	failures, counted int32
	resumeAt          time.Duration
	// outOfRetries says that it was backoffLimit that made it fail.
	failed, outOfRetries bool
}

func (s *Simulator) jobPolicy(id cluster.PodID) *object.JobPolicy {
	if policy := s.c.Workloads[s.pods[id].workload].Job; policy != nil {
		return policy
	}
	return &object.JobPolicy{}
}

// waitsForFailure reports whether the Job replaces a pod only once it has reached a final phase.
func waitsForFailure(policy *object.JobPolicy) bool {
	return policy.ReplacementPolicy == batchv1.Failed || policy.FailurePolicy != nil
}

// failureAction returns the action of the first rule of the Job's failure policy that matches the pod.
func (s *Simulator) failureAction(id cluster.PodID) batchv1.PodFailurePolicyAction {
	p, policy := &s.pods[id], s.jobPolicy(id).FailurePolicy
	if policy == nil {
		return batchv1.PodFailurePolicyActionCount
	}
	for _, rule := range policy.Rules {
		if p.disrupted && slices.ContainsFunc(rule.OnPodConditions, func(c batchv1.PodFailurePolicyOnPodConditionsPattern) bool {
			return c.Type == corev1.DisruptionTarget && (c.Status == "" || c.Status == corev1.ConditionTrue)
		}) {
			return rule.Action
		}
		// Only a living kubelet reports an exit code, and which it will be is up to the program.
		if rule.OnExitCodes != nil && rule.Action != batchv1.PodFailurePolicyActionIgnore && p.node != cluster.None && s.alive(p.node) && matchesSignal(rule.OnExitCodes) {
			s.workloadOf(id).certainty = Depends
			return rule.Action
		}
	}
	return batchv1.PodFailurePolicyActionCount
}

// matchesSignal reports whether a rule covers the exit code of a container that SIGTERM or SIGKILL ended.
func matchesSignal(rule *batchv1.PodFailurePolicyOnExitCodesRequirement) bool {
	return slices.ContainsFunc([]int32{143, 137}, func(code int32) bool {
		return slices.Contains(rule.Values, code) == (rule.Operator == batchv1.PodFailurePolicyOnExitCodesOpIn)
	})
}

func (s *Simulator) failJobPod(id cluster.PodID) {
	policy, j := s.jobPolicy(id), &s.workloadOf(id).job
	if j.failed {
		return
	}
	action := s.failureAction(id)
	j.failures++
	if action != batchv1.PodFailurePolicyActionIgnore {
		j.counted++
	}
	perIndex := policy.BackoffLimitPerIndex
	limit := ptr.Deref(policy.BackoffLimit, defaultBackoffLimit)
	switch {
	case action == batchv1.PodFailurePolicyActionFailJob,
		j.counted > 0 && j.counted > limit-policy.Failed && (perIndex == nil || policy.BackoffLimit != nil):
		j.failed, j.outOfRetries = true, action != batchv1.PodFailurePolicyActionFailJob
		for _, origin := range s.c.Workloads[s.pods[id].workload].Pods {
			s.deletePod(s.pods[origin].latest, Removed)
		}
	case action == batchv1.PodFailurePolicyActionFailIndex,
		action == batchv1.PodFailurePolicyActionCount && perIndex != nil && s.pods[id].generation >= *perIndex:
	default:
		backoff := min(firstJobBackoff<<min(j.failures-1, 10), longestJobBackoff)
		if perIndex != nil {
			backoff = firstJobBackoff
		}
		// The backoff runs from when the pod was last Ready, so on a dead node it is over before the eviction.
		failedAt := s.now
		if n := s.pods[id].node; n != cluster.None && s.node(n).noticedAt > 0 {
			failedAt = s.node(n).noticedAt
		}
		j.resumeAt = max(j.resumeAt, failedAt+backoff)
		after(s, max(j.resumeAt-s.now, 0), replaceJobPod, id)
	}
}

func (s *Simulator) replaceJobPod(id cluster.PodID) {
	switch j := &s.workloadOf(id).job; {
	case j.failed:
	case s.now < j.resumeAt:
		after(s, j.resumeAt-s.now, replaceJobPod, id)
	default:
		s.replace(id)
	}
}
