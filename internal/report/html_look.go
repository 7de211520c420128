package report

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/squall-k8s/squall/internal/cluster"
	"github.com/squall-k8s/squall/internal/sim"
)

// scene is a simulation with the time at which each provider first goes down.
type scene struct {
	Simulation
	fell map[cluster.ProviderID]time.Duration
}

// look is what a failure does to a workload, in words and as the bands of its timeline.
type look struct {
	Tone tone  `json:"tone"`
	Text shown `json:"text"`
	// Counts are its ready pods before, at worst and after.
	Counts string `json:"counts"`
	// Unknowns are what the result rests on, or "".
	Unknowns shown `json:"unknowns,omitzero"`
	// Down is while it does not serve, Short while it has fewer pods, Impaired while it lacks something else, and
	// Blocked while it holds up the drain.
	Down     band `json:"down,omitzero"`
	Short    band `json:"short,omitzero"`
	Impaired band `json:"impaired,omitzero"`
	Blocked  band `json:"blocked,omitzero"`
}

// band is from one second to another, or to forever.
type band [2]float64

const forever = -1

func bandOf(from, to time.Duration) band {
	if to == cluster.Never {
		return band{seconds(from), forever}
	}
	return band{seconds(from), seconds(max(from, to))}
}

func toneOf(i *sim.Impact) tone {
	switch {
	case i.Data == sim.DataLost:
		return toneStuck
	case i.Doubts&(cluster.DoubtOwner|cluster.DoubtPods) != 0:
		return toneUnknown
	case i.Outcome == sim.Stuck:
		return toneStuck
	case i.Outcome == sim.Outage:
		return toneOutage
	case i.BlocksDrain():
		return toneBlocked
	case i.Impaired != 0 || i.Failover > 0:
		return toneImpaired
	case i.Certainty == sim.Unknown:
		return toneUnknown
	case i.After < i.Before || i.Before == 0:
		return toneShort
	}
	return toneServing
}

func outcomeWords(c *cluster.Cluster, i *sim.Impact) string {
	return consequence(c, i) + choose(i.BlocksDrain(), ", blocks the drain", "") + caveat(i)
}

// lookOf takes the lengths of the bands from the impact, so that they agree with its words. The steps, which may be
// of another order of events, only say when they begin.
func lookOf(s *scene, i *sim.Impact, steps []*sim.Step) look {
	l := look{
		Tone: toneOf(i), Text: shown(outcomeWords(s.Cluster, i)), Counts: fmt.Sprintf("%d → %d → %d", i.Before, i.Min, i.After),
		Unknowns: shown(strings.Join(doubtReasons(i.Doubts), "; ")),
	}
	begins, whole := firstLoss(s, i, steps), i.Recovery
	if i.After < i.Before {
		whole = cluster.Never
	}
	switch {
	case i.Before == 0:
		l.Down = bandOf(0, i.Recovery)
	case i.Outcome == sim.Stuck:
		l.Down = bandOf(begins, cluster.Never)
	case i.Outcome == sim.Outage:
		if i.Recovery != cluster.Never {
			begins = max(min(begins, i.Recovery-i.Downtime), 0)
		}
		if l.Down = bandOf(begins, begins+i.Downtime); sim.Longer(whole, begins+i.Downtime) {
			l.Short = bandOf(begins+i.Downtime, whole)
		}
	case i.Min < i.Before:
		l.Short = bandOf(begins, whole)
	}
	switch from := firstOutage(s, i); {
	case i.Impaired == cluster.Never:
		l.Impaired = bandOf(from, cluster.Never)
	case i.Impaired > 0:
		l.Impaired = bandOf(from, from+i.Impaired)
	case i.Failover > 0:
		l.Impaired = bandOf(begins, begins+i.Failover)
	}
	if i.BlocksDrain() {
		l.Blocked = bandOf(0, cluster.Never)
	}
	return l
}

// firstLoss is when the workload first has a pod less. That is at once, unless it has to be evicted or preempted.
func firstLoss(s *scene, i *sim.Impact, steps []*sim.Step) time.Duration {
	taken := func(p cluster.PodID) bool {
		_, ok := slices.BinarySearch(s.Scenario.Nodes, s.Cluster.Pods[p].Node)
		return ok
	}
	at := slices.IndexFunc(steps, func(step *sim.Step) bool { return step.What == sim.Evicted || step.What == sim.Preempted })
	if at < 0 || !s.drains() && slices.ContainsFunc(s.Cluster.Workloads[i.Workload].Pods, taken) {
		return 0
	}
	return steps[at].At
}

// firstOutage is when the provider that impairs the workload the longest goes down.
func firstOutage(s *scene, i *sim.Impact) time.Duration {
	for _, cause := range i.Causes {
		if cause.Edge != nil && cause.Wait == i.Impaired {
			return s.fell[cause.Provider]
		}
	}
	return 0
}

func sceneOf(s Simulation) *scene {
	falls := map[cluster.ProviderID]time.Duration{}
	for _, step := range slices.Backward(s.Result.Timeline) {
		if step.What == sim.ProviderDown {
			falls[step.Provider] = step.At
		}
	}
	return &scene{s, falls}
}
