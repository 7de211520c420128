package sim

import (
	"time"

	"github.com/squall-k8s/squall/internal/cluster"
	"github.com/squall-k8s/squall/internal/finding"
)

// This file follows the one pod of a database that takes writes.

// primary is the state of that role. Its origin is None in a workload that has none.
type primary struct {
	origin cluster.PodID
	// vacant says that no pod takes writes, and since when.
	vacant bool
	since  time.Duration
	// gap is how long none did in all, and delayedBy what made a failover wait.
	gap       time.Duration
	delayedBy cluster.ProviderID
	// switching says that a switchover is under way.
	switching bool
}

// followPrimary is for a pod that has started or stopped serving.
func (s *Simulator) followPrimary(id cluster.PodID, w *workload) {
	p, role := &s.pods[id], &w.primary
	switch {
	case role.origin == cluster.None:
	case p.origin == role.origin && p.serving && role.vacant:
		role.vacant, role.gap = false, role.gap+s.now-role.since
	case p.origin == role.origin && !p.serving:
		role.vacant, role.since = true, s.now
		delay := s.c.Timings.Failover
		if !s.alive(p.node) {
			delay += s.c.Timings.Detection()
		}
		after(s, delay, promoteStandby, s.pods[id].workload)
	case p.serving && role.vacant && w.serving == 1: // there was no standby until now
		after(s, s.c.Timings.Failover, promoteStandby, s.pods[id].workload)
	}
}

// standby returns the line of a pod that could take over, or None. One on a cordoned node is no use to a drain.
func (s *Simulator) standby(owner cluster.WorkloadID, uncordoned bool) cluster.PodID {
	for _, origin := range s.c.Workloads[owner].Pods {
		p := &s.pods[s.pods[origin].latest]
		if p.serving && origin != s.workloads.peek(owner).primary.origin && (!uncordoned || s.placement.Marks(p.node)&cluster.Cordoned == 0) {
			return origin
		}
	}
	return cluster.None
}

func (s *Simulator) promoteStandby(owner cluster.WorkloadID) {
	role, database := &s.workloads.peek(owner).primary, &s.c.Workloads[owner]
	if !role.vacant && !role.switching {
		return
	}
	standby := s.standby(owner, !role.vacant)
	if standby == cluster.None {
		role.switching = false
		return
	}
	if (database.Profile.OperatorFailover || !role.vacant) && s.down(database.Operator) {
		role.delayedBy = database.Operator
		await(s, database.Operator, promoteStandby, owner)
		return
	}
	s.notePod(Promoted, s.pods[standby].latest)
	if role.vacant {
		role.gap += s.now - role.since
	} else {
		role.gap += s.c.Timings.Failover
		s.askAgain(s.pods[role.origin].latest)
	}
	role.origin, role.vacant, role.switching = standby, false, false
	s.refresh(database.Provides)
}

// guardsPrimary reports whether the pod is a primary that its budget holds until its operator has switched over.
func (s *Simulator) guardsPrimary(id cluster.PodID) bool {
	return s.c.Workloads[s.pods[id].workload].PrimaryBudget != cluster.None && s.pods[id].ready && s.workloadOf(id).primary.origin == s.pods[id].origin
}

// switchOver is the operator seeing a primary on a cordoned node.
func (s *Simulator) switchOver(id cluster.PodID) {
	if role := &s.workloadOf(id).primary; !role.switching {
		role.switching = true
		after(s, s.c.Timings.Failover, promoteStandby, s.pods[id].workload)
	}
}

// settlePrimary takes a database that has pods, but none to write to, for down if its failover had to wait.
func (s *Simulator) settlePrimary(impact *Impact, w *workload) {
	role := &w.primary
	if role.origin == cluster.None || impact.Outcome >= Outage {
		return
	}
	impact.Failover = role.gap
	blocker := role.delayedBy
	if blocker == cluster.None && role.vacant {
		blocker = s.headless()
	}
	if blocker == cluster.None || !role.vacant && role.gap <= s.c.Timings.Failover {
		return
	}
	cause := s.cause(finding.DependencyDown, role.origin)
	cause.Detail, cause.Provider, cause.Wait = NoFailover, blocker, role.gap
	impact.Outcome, impact.Downtime, impact.Failover = Outage, role.gap, 0
	if role.vacant {
		impact.Outcome, impact.Downtime, cause.Wait = Stuck, 0, cluster.Never
	}
	impact.Causes = append(impact.Causes, cause)
}
