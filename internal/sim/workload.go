package sim

import (
	"time"

	"github.com/squall-k8s/squall/internal/cluster"
)

// workload is the running account of a workload that the scenario has touched.
type workload struct {
	serving, fewest int32
	// rises lists each time that the count went up.
	rises []rise
	// downSince is when the count last fell below what it needs, falls how often it did, and downtime how long
	// it has stayed there in all.
	downSince, downtime time.Duration
	falls               int32
	// hit lists the origins whose line lost a pod.
	hit       []cluster.PodID
	blockers  []Cause
	certainty Certainty
	doubts    cluster.Doubts
	job       job
	primary   primary
	// unsettled covers the pods that syncStatefulSet must look at. Looking at all would be quadratic in a large set.
	unsettled ordinals
}

type rise struct {
	to int32
	at time.Duration
}

func (s *Simulator) workloadOf(id cluster.PodID) *workload {
	owner := s.pods[id].workload
	w, fresh := s.workloads.touch(owner)
	if fresh {
		before := &s.c.Workloads[owner]
		*w = workload{serving: before.Ready, fewest: before.Ready, doubts: before.Doubts, rises: w.rises[:0], hit: w.hit[:0]}
		w.primary, w.unsettled = primary{origin: before.Primary, delayedBy: cluster.None}, ordinals{0, int32(len(before.Pods))}
		if int(before.Ready) < len(before.Pods) {
			s.rouseStranded(owner)
		}
	}
	return w
}

// unprove says that another order of events might treat the pod's workload differently.
func (s *Simulator) unprove(id cluster.PodID) {
	w := s.workloadOf(id)
	w.certainty = max(w.certainty, Likely)
}

// setServing changes what is true: whether the pod does its work.
func (s *Simulator) setServing(id cluster.PodID, serving bool) {
	w := s.workloadOf(id)
	if origin := s.edit(s.pods[id].origin); !serving && !origin.hit {
		origin.hit = true
		w.hit = append(w.hit, s.pods[id].origin)
	}
	p := s.edit(id)
	if p.serving == serving {
		return
	}
	p.serving = serving
	owner := &s.c.Workloads[s.pods[id].workload]
	served := w.serving >= owner.Minimum
	if serving {
		w.serving++
		w.rises = append(w.rises, rise{w.serving, s.now})
	} else {
		w.serving--
		w.fewest = min(w.fewest, w.serving)
	}
	s.followPrimary(id, w)
	switch serves := w.serving >= owner.Minimum; {
	case serves == served && !owner.ServesInPart:
		return
	case serves == served:
	case serves:
		w.downtime += s.now - w.downSince
	default:
		w.downSince, w.falls = s.now, w.falls+1
	}
	s.refresh(owner.Provides)
}

// recovery returns when the count last rose to where it ended.
func (w *workload) recovery() time.Duration {
	for i := len(w.rises) - 1; i >= 0; i-- {
		if w.rises[i].to == w.serving {
			return w.rises[i].at
		}
	}
	return cluster.Never
}
