package sim

import (
	"slices"

	"github.com/squall-k8s/squall/internal/cluster"
	"github.com/squall-k8s/squall/internal/finding"
)

// settle reads the outcome off the state that the last event left.
func (s *Simulator) settle() *run {
	s.markUnproved()
	r := &run{drainBlocked: s.drain.blocked, impacts: make([]Impact, 0, len(s.workloads.touched))}
	headless := s.stopsControlPlane()
	for _, id := range s.workloads.touched {
		w, owner := s.workloads.peek(id), &s.c.Workloads[id]
		impact := Impact{
			Workload: id, Before: owner.Ready, Min: w.fewest, After: w.serving, Recovery: w.recovery(),
			Certainty: w.certainty, Doubts: w.doubts,
		}
		switch {
		case impact.Min == impact.Before:
		case impact.After == 0:
			impact.Outcome = Stuck
		case impact.Min == 0:
			impact.Outcome, impact.Downtime = Outage, w.downtime
		default:
			impact.Outcome = Degraded
		}
		if headless && len(w.rises) > 0 {
			impact.Doubts |= cluster.DoubtControlPlane
		}
		s.explain(&impact, w)
		r.impacts = append(r.impacts, impact)
	}
	slices.SortFunc(r.impacts, byWorkload)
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
		if s.scenario.Mode.destroys() { // a volume that was not read may have been on that disk, even if no pod moves
			impact.Doubts |= s.c.Pods[origin].Class.Doubts & cluster.DoubtVolume
		}
		if impact.Outcome == Outage || impact.Outcome == Degraded {
			s.whySlow(origin, impact.Outcome, add)
		}
	}
}

// whyDown is for a workload that lost every pod at once.
func (s *Simulator) whyDown(impact *Impact, w *workload, add func(Cause)) {
	if style := s.c.Workloads[impact.Workload].Style; impact.Outcome < Outage || style == cluster.Bare || style == cluster.Static || style == cluster.Daemon {
		return
	}
	lost := slices.IndexFunc(w.hit, func(origin cluster.PodID) bool {
		return s.c.Pods[origin].Ready && s.pods[origin].preemptor == cluster.None
	})
	switch {
	case lost < 0:
	case impact.Before > 1 && s.scenario.Mode == Drain:
		add(s.cause(finding.DrainUnguarded, w.hit[lost]))
	case impact.Before > 1:
		add(s.cause(finding.ColocatedReplicas, w.hit[lost]))
	case impact.Outcome == Outage || s.c.Workloads[impact.Workload].Style == cluster.Foreign:
		add(s.cause(finding.SingleReplica, w.hit[lost]))
	}
}

// whySlow names the waits that made up most of a pod's time away.
func (s *Simulator) whySlow(origin cluster.PodID, outcome Outcome, add func(Cause)) {
	first, latest := &s.pods[origin], &s.pods[s.pods[origin].latest]
	if !latest.serving || latest == first {
		return
	}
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

func (s *Simulator) firstVolume(class *cluster.Class, matches func(*cluster.Volume) bool) cluster.VolumeID {
	for _, v := range class.Volumes {
		if matches(&s.c.Volumes[v]) {
			return v
		}
	}
	return cluster.None
}
