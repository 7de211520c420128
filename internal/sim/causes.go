package sim

import (
	"slices"

	"github.com/squall-k8s/squall/internal/cluster"
	"github.com/squall-k8s/squall/internal/finding"
	"github.com/squall-k8s/squall/internal/sched"
)

func (s *Simulator) cause(rule finding.Rule, id cluster.PodID) Cause {
	return newCause(rule, s.pods[id].origin, s.pods[id].node)
}

func newCause(rule finding.Rule, pod cluster.PodID, n cluster.NodeID) Cause {
	return Cause{Rule: rule, Pod: pod, Node: n, Other: cluster.None, Volume: cluster.None, Provider: cluster.None}
}

// whyMissing says what the last pod of a line is waiting for.
func (s *Simulator) whyMissing(origin cluster.PodID, add func(Cause)) {
	id := s.pods[origin].latest
	p, style := &s.pods[id], s.styleOf(id)
	with := func(rule finding.Rule, detail Detail) {
		cause := s.cause(rule, id)
		cause.Detail = detail
		add(cause)
	}
	switch {
	case s.quorumGone(id):
		with(finding.QuorumLost, NeverHeals)
	case s.down(p.heldBy) && (p.phase != bound || p.terminating || s.alive(p.node)):
		add(s.whyHeld(id, p.heldBy))
	case style == cluster.Static, style == cluster.Daemon && id == origin:
		with(finding.NodePinned, OwnNode)
	case style == cluster.Bare && s.scenario.Mode == Reboot && !p.disrupted:
		with(finding.UnmanagedPod, NotRestarted)
	case style == cluster.Bare:
		with(finding.UnmanagedPod, NoDetail)
	case s.headless() != cluster.None:
		add(s.whyHeld(id, s.headless()))
	case style == cluster.Foreign:
	case style == cluster.Batch && s.workloadOf(id).job.outOfRetries:
		with(finding.JobFailed, NoDetail)
	case style == cluster.Batch && (s.workloadOf(id).job.failed || p.phase == gone || p.terminating && !waitsForFailure(s.jobPolicy(id))):
		with(finding.JobFailed, NoRetry)
	case id != origin && s.source(id).Bypasses && (p.phase == homeless || !s.alive(p.node)):
		with(finding.NodePinned, NamedNode)
	case p.phase == queued:
		s.whyPending(id, add)
	case p.phase == gone && style == cluster.Stateful:
		add(s.whyNotRecreated(id))
	case p.phase == gone:
		with(finding.NoCapacity, NoDetail) // it was preempted again and again
	case p.terminating && style == cluster.Batch:
		with(finding.JobStuck, NoDetail)
	case p.terminating:
		with(finding.StatefulSetStuck, NoDetail)
		s.whereToNext(id, add)
	case !s.alive(p.node):
		s.whyNotEvicted(id, add)
	case p.phase == bound:
		add(s.whyNotAttached(id))
	case p.phase == nominated:
		with(finding.NoCapacity, NoDetail)
	default:
		with(finding.NeverReady, NoDetail)
	}
}

func (s *Simulator) whyNotEvicted(id cluster.PodID, add func(Cause)) {
	p, cause := &s.pods[id], s.cause(finding.SlowEviction, id)
	switch {
	case p.keptBy != cluster.None:
		cause = s.whyKept(id)
	case p.origin != id:
		cause.Detail = Rebound
	case p.class.EvictUnreachable == cluster.Never:
		cause.Detail = Forever
	default:
		cause.Rule = finding.EvictionHalted
	}
	add(cause)
	if s.styleOf(id) == cluster.Stateful && p.class.Grace > 0 && s.scenario.Mode == Crash {
		cause = s.cause(finding.StatefulSetStuck, id)
		cause.Secondary = true
		add(cause)
	}
}

// whereToNext looks past a stuck StatefulSet pod: freeing it is no use if it has nowhere to go.
func (s *Simulator) whereToNext(id cluster.PodID, add func(Cause)) {
	class := s.source(id).Next
	if filter := s.placement.Confined(class); filter == sched.VolumeAffinity || filter == sched.NodeAffinity {
		cause := s.refusalCause(id, class, sched.Refusal{Filters: filter, Short: cluster.None})
		cause.Secondary = true
		add(cause)
	}
}

func (s *Simulator) whyNotRecreated(id cluster.PodID) Cause {
	cause, set := s.cause(finding.StatefulSetOrdered, id), &s.c.Workloads[s.pods[id].workload]
	for _, origin := range set.Pods {
		if s.c.Pods[origin].AfterGap {
			break
		}
		if !s.available(s.pods[origin].latest, set) {
			// If the scenario took that pod too, what holds it back is the root.
			cause.Other, cause.Secondary = origin, s.c.Pods[origin].Ready && origin != cause.Pod
			break
		}
	}
	return cause
}

func (s *Simulator) whyPending(id cluster.PodID, add func(Cause)) {
	p := &s.pods[id]
	cause := s.refusalCause(id, p.class, p.refusal)
	cause.Node, cause.Secondary = s.source(id).Node, s.pods[p.origin].preemptor != cluster.None
	if set := &s.c.Workloads[s.pods[id].workload]; set.Ordered && p.refusal.Filters == sched.Spread &&
		slices.ContainsFunc(set.Pods[s.source(id).Ordinal+1:], func(later cluster.PodID) bool {
			latest := s.pods[later].latest
			return latest != later && s.pods[latest].node != cluster.None
		}) {
		cause.Detail = OutOfTurn
	}
	if cause.Rule == finding.NoCapacity && s.c.Autoscaler != "" {
		s.workloadOf(id).doubts |= cluster.DoubtAutoscaler
	}
	if s.narrating {
		cause.Verdict = new(s.placement.Explain(p.class, s.pin(id)))
	}
	add(cause)
}

func (s *Simulator) refusalCause(id cluster.PodID, class *cluster.Class, refusal sched.Refusal) Cause {
	cause := s.cause(finding.PlacementBlocked, id)
	cause.Refusal = refusal
	switch filters := refusal.Filters; {
	case filters&(sched.Room|sched.Taints) != 0:
		cause.Rule, cause.Volume = finding.NoCapacity, s.narrowestVolume(class)
	case filters == sched.NodeAffinity:
		cause.Rule = finding.NodePinned
	case filters == sched.VolumeAffinity:
		cause.Rule, cause.Volume = finding.VolumePinned, s.narrowestVolume(class)
	case filters == sched.SinglePodVolume:
		cause.Volume = s.firstVolume(class, func(v *cluster.Volume) bool { return v.SinglePod })
		cause.Rule, cause.Detail = finding.VolumeAttachStuck, HeldByRunning
		for user := range s.users(cause.Volume) {
			if p := &s.pods[user]; p.node != cluster.None {
				if cause.Other = p.origin; p.terminating {
					cause.Detail = HeldByTerminating
				}
			}
		}
	}
	return cause
}

// narrowestVolume returns the volume that the fewest nodes can reach, or None if all can reach each.
func (s *Simulator) narrowestVolume(class *cluster.Class) cluster.VolumeID {
	narrowest, fewest := cluster.VolumeID(cluster.None), len(s.c.Nodes)
	for _, v := range class.Volumes {
		if count := s.c.Volumes[v].Nodes.Count(); count < fewest {
			narrowest, fewest = v, count
		}
	}
	return narrowest
}

func (s *Simulator) whyNotAttached(id cluster.PodID) Cause {
	p, cause := &s.pods[id], s.cause(finding.VolumeAttachStuck, id)
	for _, v := range p.class.Volumes {
		if !s.c.Volumes[v].Exclusive || s.attachment(v).node == p.node {
			continue
		}
		cause.Volume, cause.Node, cause.Detail = v, s.attachment(v).node, NoForcedDetach
		if holder := s.holder(v, cause.Node); holder != cluster.None {
			cause.Other, cause.Detail = s.pods[holder].origin, HeldByTerminating
			if s.alive(cause.Node) {
				cause.Detail = HeldByRunning
			}
		}
	}
	return cause
}
