package sim

import (
	"time"

	"github.com/squall-k8s/squall/internal/cluster"
)

// variation is how much longer a pod may take to start or stop. Only a drain is paced by that.
func (s *Simulator) variation() time.Duration {
	if !s.scenario.drains() {
		return 0
	}
	return s.order.upTo(2 * time.Second)
}

// arrive hands a bound pod to its node.
func (s *Simulator) arrive(id cluster.PodID) {
	s.edit(id).phase = bound
	s.notePod(Scheduled, id)
	if s.alive(s.pods[id].node) {
		s.start(id)
		return
	}
	s.attachVolumes(id)
	s.startToleration(id)
}

// start runs a bound pod as soon as its node lives and has its volumes.
func (s *Simulator) start(id cluster.PodID) {
	p := s.edit(id)
	if p.phase != bound || p.terminating {
		return
	}
	delay, attached := s.attachVolumes(id)
	if !attached || !s.alive(p.node) || s.hold(id, s.startBlocker(id), startPod) {
		return
	}
	p.phase, p.running, p.pending, p.stalled, p.heldBy = started, true, false, false, cluster.None
	s.mountVolumes(id)
	source := s.source(id)
	if source.Sick && !source.Doomed && s.styleOf(id) == cluster.Stateful && len(p.class.Volumes) > 0 {
		// It gets the same data again, which may well be what ails it.
		s.workloadOf(id).certainty = Depends
	} else if !source.Doomed {
		delay += p.class.Start + s.variation()
		p.readyAt = s.now + delay
		s.unsettle(id)
		after(s, delay, readyPod, id)
	}
}

func (s *Simulator) readyPod(id cluster.PodID) {
	if p := &s.pods[id]; p.phase != started || p.terminating || p.readyAt != s.now || !s.alive(p.node) || s.quorumGone(id) {
		return
	}
	s.notePod(Ready, id)
	s.setReady(id, true)
	s.setServing(id, true)
	s.answerReadiness(id)
}

// restartPods is a kubelet coming back to the pods that are still bound to its node.
func (s *Simulator) restartPods(n cluster.NodeID) {
	for _, id := range s.placement.AppendPodsOn(nil, n) {
		p := s.edit(id)
		p.due, p.stalled, p.keptBy = cluster.Never, false, cluster.None
		switch {
		case p.terminating:
			after(s, s.c.Timings.PodStop, finishPod, id)
		case p.phase == started && p.class.NeverRestarts && s.styleOf(id) != cluster.Static:
			s.notePod(Removed, id) // it has Failed, which to every controller is as good as gone
			s.remove(id)
		case p.phase == started && p.origin == id && s.c.Pods[id].Sick: // a restart is not expected to cure it
		case p.phase == started, p.phase == bound:
			p.phase = bound
			s.start(id)
		}
	}
	s.detachUnwanted(n)
}
