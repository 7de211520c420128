package sim

import (
	"github.com/squall-k8s/squall/internal/cluster"
	"github.com/squall-k8s/squall/internal/profile"
)

// This file mirrors the ReplicaSet, StatefulSet and DaemonSet controllers in 1.34. Each replaces only the
// pods that the scenario takes: what a cluster lacks today is not counted on to appear.

// maxPreemptions bounds one pod's line of replacements, so that no loop of preemptions runs for ever.
const maxPreemptions = 64

func (s *Simulator) replace(id cluster.PodID) {
	origin := &s.pods[s.pods[id].origin]
	if origin.latest == id && origin.preemptions < maxPreemptions && !s.quorumGone(id) && !s.hold(id, s.creationBlocker(id), recreatePod) {
		s.create(id)
	}
}

// quorumGone reports whether the pod's operator heals only with a majority, and has been without one.
func (s *Simulator) quorumGone(id cluster.PodID) bool {
	owner := &s.c.Workloads[s.pods[id].workload]
	return owner.Profile.Replaces == profile.WithQuorum && s.workloadOf(id).fewest < owner.Minimum
}

// answerDeletion is a controller seeing a deletion timestamp on its pod.
func (s *Simulator) answerDeletion(id cluster.PodID) {
	switch s.styleOf(id) {
	case cluster.Replicated:
		s.replace(id) // whatever the Deployment's strategy, which governs only rollouts
	case cluster.Batch:
		if !waitsForFailure(s.jobPolicy(id)) {
			s.failJobPod(id)
		}
	}
}

// answerRemoval is a controller seeing that its pod is gone.
func (s *Simulator) answerRemoval(id cluster.PodID) {
	switch s.styleOf(id) {
	case cluster.Stateful:
		// Pods that go together are seen to go one by one, and the first may be replaced before the next is missed.
		if owner := &s.c.Workloads[s.pods[id].workload]; owner.Ordered && len(s.workloadOf(id).hit) > 1 {
			s.unprove(id)
		}
		after(s, 0, syncStatefulSet, s.pods[id].workload)
	case cluster.Daemon:
		if n := s.pin(id); n != cluster.None && s.placement.Admits(s.source(id).Next, n) {
			s.replace(id)
		}
	case cluster.Batch:
		if waitsForFailure(s.jobPolicy(id)) {
			s.failJobPod(id)
		}
	}
}

// answerReadiness is a controller seeing that its pod is Ready.
func (s *Simulator) answerReadiness(id cluster.PodID) {
	if owner := s.pods[id].workload; s.c.Workloads[owner].Ordered {
		after(s, s.c.Workloads[owner].MinReady, syncStatefulSet, owner)
	}
}

// syncStatefulSet creates a pod only once the old one of that name is gone. With OrderedReady it goes no
// further than the first ordinal that is not available.
func (s *Simulator) syncStatefulSet(owner cluster.WorkloadID) {
	set := &s.c.Workloads[owner]
	w := s.workloadOf(set.Pods[0])
	look := w.unsettled
	w.unsettled = ordinals{}
	for i := look.from; i < look.to; i++ {
		origin := set.Pods[i]
		// Whatever keeps the pod before a gap from being made today still does.
		afterGap := set.Ordered && s.c.Pods[origin].AfterGap
		if latest := s.pods[origin].latest; !afterGap && s.pods[latest].phase == gone {
			s.replace(latest)
		}
		if latest := s.pods[origin].latest; afterGap || set.Ordered && !s.available(latest, set) {
			w.unsettled.cover(i, look.to)
			return
		} else if s.pods[latest].phase == gone {
			w.unsettled.cover(i, i+1)
		}
	}
	// The ordinal that held the others back today has started. The controller goes on to pods that have no
	// object yet, and perhaps no claim, so they are not played and the count is only a lower bound.
	if made := int32(len(set.Pods)); set.Ordered && set.Ready < made && made < set.Desired {
		w.certainty = Depends
	}
}

// ordinals is a range of a workload's Pods.
type ordinals struct{ from, to int32 }

func (o *ordinals) cover(from, to int32) {
	if o.from < o.to {
		from, to = min(from, o.from), max(to, o.to)
	}
	*o = ordinals{from, to}
}

// unsettle must follow whatever takes a pod away, or makes it unavailable.
func (s *Simulator) unsettle(id cluster.PodID) {
	if w := s.workloads.peek(s.pods[id].workload); w != nil && s.styleOf(id) == cluster.Stateful {
		w.unsettled.cover(s.source(id).Ordinal, s.source(id).Ordinal+1)
	}
}

func (s *Simulator) available(id cluster.PodID, set *cluster.Workload) bool {
	p := &s.pods[id]
	return p.ready && !p.terminating && (p.readyAt == cluster.Never || p.readyAt+set.MinReady <= s.now)
}

// createDaemonPods gives the node that replaces n a pod of each DaemonSet that n had.
func (s *Simulator) createDaemonPods(n cluster.NodeID) {
	for _, id := range s.c.Nodes[n].Pods {
		if s.styleOf(id) == cluster.Daemon && s.placement.Admits(s.c.Pods[id].Next, s.c.Spare(n)) {
			s.replace(id)
		}
	}
}
