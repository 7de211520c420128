package sim

import (
	"time"

	"github.com/squall-k8s/squall/internal/cluster"
)

// Step is one line of a timeline. IDs that do not apply are None.
type Step struct {
	At   time.Duration
	What What
	Node cluster.NodeID
	// Pod is a pod of the cluster. With Replacement set, the step is of the pod that takes its place.
	Pod         cluster.PodID
	Replacement bool
	Volume      cluster.VolumeID
}

// What is the kind of a Step. The values appear in JSON output.
type What string

// The steps of nodes.
const (
	Failed       What = "failed"
	NodeDeleted  What = "node-deleted"
	Fenced       What = "fenced"
	Cordoned     What = "cordoned"
	Detected     What = "detected"
	Tainted      What = "tainted"
	TaintHalted  What = "eviction-halted"
	Returned     What = "returned"
	Joined       What = "joined"
	Drained      What = "drained"
	DrainGivenUp What = "drain-failed"
)

// The steps of pods and their volumes.
const (
	Evicted         What = "evicted"
	EvictionRefused What = "eviction-refused"
	Preempted       What = "preempted"
	Removed         What = "removed"
	Unschedulable   What = "unschedulable"
	Scheduled       What = "scheduled"
	AwaitsVolume    What = "awaits-volume"
	ForceDetached   What = "force-detached"
	Attached        What = "attached"
	Ready           What = "ready"
)

func (s *Simulator) noteNode(what What, n cluster.NodeID) {
	if s.narrating {
		s.timeline = append(s.timeline, Step{At: s.now, What: what, Node: n, Pod: cluster.None, Volume: cluster.None})
	}
}

func (s *Simulator) notePod(what What, id cluster.PodID) {
	s.noteVolume(what, id, cluster.None, s.pods[id].node)
}

func (s *Simulator) noteVolume(what What, id cluster.PodID, v cluster.VolumeID, n cluster.NodeID) {
	if s.narrating {
		origin := s.pods[id].origin
		s.timeline = append(s.timeline, Step{At: s.now, What: what, Node: n, Pod: origin, Replacement: origin != id, Volume: v})
	}
}
