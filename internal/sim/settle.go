package sim

import (
	"slices"

	"github.com/squall-k8s/squall/internal/cluster"
	"github.com/squall-k8s/squall/internal/finding"
	"github.com/squall-k8s/squall/internal/sched"
)

// settle reads the outcome off the state that the last event left.
func (s *Simulator) settle() *run {
	s.markUnproved()
	r := &run{hung: s.drain.hung, outages: s.outages(), shortfalls: s.shortfalls(), impacts: make([]Impact, 0, len(s.workloads.touched))}
	ids := slices.Clone(s.workloads.touched)
	slices.Sort(ids)
	for _, id := range ids {
		w, owner := s.workloads.peek(id), &s.c.Workloads[id]
		impact := Impact{
			Workload: id, Before: owner.Ready, Min: w.fewest, After: w.serving, Recovery: w.recovery(),
			Certainty: w.certainty,
		}
		switch {
		case impact.Min == impact.Before:
		case impact.After < owner.Minimum && (impact.Before >= owner.Minimum || impact.After == 0):
			impact.Outcome = Stuck
		case w.falls > 0:
			impact.Outcome, impact.Downtime = Outage, w.downtime
		default:
			impact.Outcome = Degraded
		}
		if s.scenario.Mode == Upgrade {
			impact.Interruptions = w.falls
		}
		s.explain(&impact, w)
		s.settlePrimary(&impact, w)
		impact.Doubts |= w.doubts
		r.impacts = append(r.impacts, impact)
	}
	return r
}

// explain gives an impact its causes: first what keeps pods away, then why it fell at all, then what slowed it.
func (s *Simulator) explain(impact *Impact, w *workload) {
	add := func(c Cause) { impact.Causes = append(impact.Causes, c) }
	for _, origin := range w.hit {
		if s.c.Pods[origin].Ready && impact.After < impact.Before && !s.pods[s.pods[origin].latest].serving {
			s.whyMissing(origin, add)
		}
		if by := s.pods[origin].preemptor; by != cluster.None {
			cause := s.cause(finding.Preempted, origin)
			cause.Other = by
			impact.Causes = slices.Insert(impact.Causes, 0, cause)
		}
	}
	s.whyDown(impact, w, add)
	impact.Causes = append(impact.Causes, w.blockers...)
	for _, origin := range w.hit {
		impact.Data = max(impact.Data, s.whatOfData(origin, add))
		if len(s.deleted) > 0 { // a volume that was not read may have been on that disk, even if no pod moves
			impact.Doubts |= s.c.Pods[origin].Class.Doubts & cluster.DoubtVolume
		}
		if s.firstVolume(s.c.Pods[origin].Class, func(v *cluster.Volume) bool { return v.Unlocated > 0 && v.Unlocated <= len(s.failed) }) != cluster.None {
			impact.Doubts |= cluster.DoubtCopies
		}
		if impact.Outcome == Outage || impact.Outcome == Degraded {
			s.whySlow(origin, impact.Outcome, add)
		}
	}
	if s.membersGone(impact, w) {
		cause := s.cause(finding.EphemeralState, w.hit[0])
		cause.Detail, impact.Data = MembersGone, DataLost
		add(cause)
	}
	s.whyRequestsFail(impact, w, add)
}

// whyRequestsFail is for a Service with externalTrafficPolicy: Local, whose load balancer learns late that a node
// has no pod left.
func (s *Simulator) whyRequestsFail(impact *Impact, w *workload, add func(Cause)) {
	if s.c.Workloads[impact.Workload].LocalTraffic == "" || impact.Outcome != Degraded {
		return
	}
	for _, origin := range w.hit {
		source := &s.c.Pods[origin]
		gap := s.c.Timings.LoadBalancerCheck
		if s.scenario.Mode.Drains() && s.pods[origin].disrupted {
			gap -= source.Class.Stop // it goes on serving while its preStop hook runs
		}
		if source.Ready && gap > 0 {
			cause := s.cause(finding.TrafficGap, origin)
			cause.Wait = gap
			add(cause)
			return
		}
	}
}

// whyDown is for a workload that fell below what it needs.
func (s *Simulator) whyDown(impact *Impact, w *workload, add func(Cause)) {
	if style := s.c.Workloads[impact.Workload].Style; impact.Outcome < Outage || style == cluster.Bare || style == cluster.Static || style == cluster.Daemon {
		return
	}
	lost := slices.IndexFunc(w.hit, func(origin cluster.PodID) bool {
		return s.c.Pods[origin].Ready && s.pods[origin].preemptor == cluster.None && !s.onlyStalled(origin)
	})
	switch {
	case lost < 0:
	case impact.Before > 1 && s.scenario.Mode.Drains():
		add(s.cause(finding.DrainUnguarded, w.hit[lost]))
	case s.quorumGone(w.hit[lost]): // each missing pod has said so
	case s.c.Workloads[impact.Workload].Minimum > 1:
		add(s.cause(finding.QuorumLost, w.hit[lost]))
	case impact.Before > 1:
		add(s.cause(finding.ColocatedReplicas, w.hit[lost]))
	case impact.Outcome == Outage || s.c.Workloads[impact.Workload].Style == cluster.Foreign:
		add(s.cause(finding.SingleReplica, w.hit[lost]))
	}
}

// onlyStalled reports whether all that befell a pod is that its volume's server went away.
func (s *Simulator) onlyStalled(origin cluster.PodID) bool {
	p := &s.pods[origin]
	return p.latest == origin && p.delayedBy != cluster.None && !p.terminating && !slices.Contains(s.scenario.Nodes, p.node)
}

// whySlow names the waits that made up most of a pod's time away.
func (s *Simulator) whySlow(origin cluster.PodID, outcome Outcome, add func(Cause)) {
	first, latest := &s.pods[origin], &s.pods[s.pods[origin].latest]
	if latest.serving && first.delayedBy != cluster.None {
		cause := s.cause(finding.DependencyDown, origin)
		cause.Detail, cause.Provider, cause.Wait = Delayed, first.delayedBy, s.provision(first.delayedBy).downtime
		add(cause)
	}
	if !latest.serving || latest == first {
		return
	}
	if first.keptBy != cluster.None {
		add(s.whyKept(origin))
	}
	s.whyUntilRepaired(origin, add)
	// Every pod gets the default toleration, so only a longer one is a fault of its own.
	usual := first.tolerated <= s.c.Timings.DefaultToleration
	if first.disrupted && first.tolerated*2 > latest.readyAt && (outcome == Outage || !usual) {
		cause := s.cause(finding.SlowEviction, origin)
		cause.Wait, cause.Secondary = first.tolerated, usual
		add(cause)
	}
	if latest.forcedDetach {
		cause := s.cause(finding.VolumeAttachStuck, origin)
		cause.Detail, cause.Volume = ForcedDetach, s.firstVolume(latest.class, func(v *cluster.Volume) bool { return v.Exclusive })
		add(cause)
	}
}

// whyUntilRepaired names what would have kept the pod away for good, had the dead node stayed.
func (s *Simulator) whyUntilRepaired(origin cluster.PodID, add func(Cause)) {
	id := s.pods[origin].latest
	latest := &s.pods[id]
	if s.scenario.Repair == NoRepair || latest.readyAt < s.c.Timings.NodeRepair {
		return
	}
	cause := s.cause(finding.StatefulSetStuck, origin)
	switch {
	case latest.refusal.Filters&sched.SinglePodVolume == 0 && latest.refusal.Filters != 0:
		cause = s.refusalCause(id, latest.class, latest.refusal)
	case s.styleOf(origin) != cluster.Stateful:
		return
	}
	cause.Detail = UntilRepaired
	add(cause)
}

func (s *Simulator) firstVolume(class *cluster.Class, matches func(*cluster.Volume) bool) cluster.VolumeID {
	for _, v := range class.Volumes {
		if matches(&s.c.Volumes[v]) {
			return v
		}
	}
	return cluster.None
}
