package sim

import (
	"maps"
	"slices"

	"github.com/squall-k8s/squall/internal/cluster"
	"github.com/squall-k8s/squall/internal/finding"
)

// whatOfData tells data that is gone from data that is only out of reach, for the line of one pod.
func (s *Simulator) whatOfData(origin cluster.PodID, add func(Cause)) (fate Data) {
	source, latest := &s.c.Pods[origin], &s.pods[s.pods[origin].latest]
	if source.Node == cluster.None {
		return DataKept
	}
	roams := s.styleOf(origin).Roams()
	leftBehind := func(v cluster.VolumeID) {
		cause := s.cause(finding.EphemeralState, origin)
		cause.Volume = v
		switch {
		case s.destroyed(source.Node):
			fate, cause.Detail = DataLost, DiskGone
			add(cause)
		case latest.node != source.Node && latest.phase == started:
			fate = max(fate, DataUnreachable)
			add(cause)
		case !latest.serving && !s.alive(source.Node):
			fate = max(fate, DataUnreachable)
		}
	}
	if source.Class.HostData != "" && roams {
		leftBehind(cluster.None)
	}
	for _, id := range source.Class.Volumes {
		switch v := &s.c.Volumes[id]; {
		case v.HostPath && s.styleOf(origin) == cluster.Daemon: // each of its pods has its own node's
		case v.HostPath:
			leftBehind(id)
		case s.volumeLost(v) && s.c.Workloads[source.Workload].Replicates() && s.workloadOf(origin).falls == 0: // the other members have it
		case s.volumeLost(v):
			cause := s.cause(finding.VolumePinned, origin)
			fate, cause.Volume, cause.Detail = DataLost, id, DiskGone
			add(cause)
		case !latest.serving && (!s.placement.AnyOpen(v.Nodes) || v.Home != cluster.None && !s.alive(v.Home) || s.firstDown(v.Servers) != cluster.None):
			fate = max(fate, DataUnreachable)
		}
	}
	return fate
}

func (s *Simulator) destroyed(n cluster.NodeID) bool { return !s.placement.Present(n) }

// volumeLost reports whether every disk that holds a volume's data is gone.
func (s *Simulator) volumeLost(v *cluster.Volume) bool {
	if len(v.Copies) > 0 {
		return !slices.ContainsFunc(v.Copies, s.placement.Present)
	}
	return s.scenario.Mode.destroys() && slices.ContainsFunc(v.Servers, func(id cluster.ProviderID) bool {
		return len(s.c.Providers[id].Machines) > 0 && s.lacksMembers(&s.c.Providers[id])
	})
}

// idleDisksLost returns the claims that go with the targets although no pod that the scenario touches uses them.
func (s *Simulator) idleDisksLost() (lost []cluster.VolumeID) {
	candidates := map[cluster.VolumeID]bool{}
	for _, n := range s.deleted {
		for _, v := range s.c.Nodes[n].Disks {
			candidates[v] = true
		}
	}
	for _, m := range s.scenario.Machines {
		for _, id := range s.c.Machines[m].Provides {
			for _, v := range s.c.Providers[id].Volumes {
				candidates[v] = true
			}
		}
	}
	for _, id := range slices.Sorted(maps.Keys(candidates)) {
		if v := &s.c.Volumes[id]; s.volumeLost(v) && !slices.ContainsFunc(v.Users, func(p cluster.PodID) bool {
			return s.pods[p].hit && s.c.Pods[p].Node != cluster.None
		}) {
			lost = append(lost, id)
		}
	}
	return lost
}

// membersGone reports whether a workload that keeps its data in its pods has lost it. Members that replicate
// copy it to a newcomer for as long as they serve.
func (s *Simulator) membersGone(impact *Impact, w *workload) bool {
	owner := &s.c.Workloads[impact.Workload]
	if !owner.DataInPods || len(w.hit) == 0 || impact.Before == 0 {
		return false
	}
	if s.quorumGone(w.hit[0]) {
		return true
	}
	return (!owner.Replicates() || w.falls > 0) && !slices.ContainsFunc(owner.Pods, func(id cluster.PodID) bool {
		p := &s.pods[id]
		return p.node != cluster.None && !p.terminating && !s.destroyed(p.node)
	})
}
