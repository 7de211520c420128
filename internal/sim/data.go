package sim

import (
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
	destroyed := func(n cluster.NodeID) bool { return s.scenario.Mode.destroys() && !s.placement.Present(n) }
	leftBehind := func(v cluster.VolumeID) {
		cause := s.cause(finding.EphemeralState, origin)
		cause.Volume = v
		switch {
		case destroyed(source.Node):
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
		case v.Home != cluster.None && destroyed(v.Home):
			cause := s.cause(finding.VolumePinned, origin)
			fate, cause.Volume, cause.Detail = DataLost, id, DiskGone
			add(cause)
		case !latest.serving && !s.placement.AnyOpen(v.Nodes):
			fate = max(fate, DataUnreachable)
		}
	}
	return fate
}

// idleDisksLost returns the claims that go with the targets although no pod there uses them.
func (s *Simulator) idleDisksLost() (lost []cluster.VolumeID) {
	if !s.scenario.Mode.destroys() {
		return nil
	}
	for id := range s.c.Volumes {
		v := &s.c.Volumes[id]
		if v.Home != cluster.None && !s.placement.Present(v.Home) && !slices.ContainsFunc(v.Users, func(p cluster.PodID) bool { return s.c.Pods[p].Node == v.Home }) {
			lost = append(lost, cluster.VolumeID(id))
		}
	}
	return lost
}
