package sim

import (
	"slices"
	"time"

	"github.com/squall-k8s/squall/internal/cluster"
	"github.com/squall-k8s/squall/internal/sched"
)

type phase uint8

const (
	// queued pods have no node.
	queued phase = iota
	// nominated pods have a node that their victims have yet to leave.
	nominated
	// bound pods have a node, and wait for it or for a volume.
	bound
	// started pods have been started by their kubelet.
	started
	// homeless pods name a node that does not exist.
	homeless
	gone
)

// pod is a pod of the cluster, or one that a controller made during the run.
type pod struct {
	// What nearly every event reads comes first, so that it shares a cache line.
	class *cluster.Class
	// origin is the cluster's pod that this one is, or takes the place of. previous is the one before it in
	// that line. latest is set on the origin.
	origin, previous, latest cluster.PodID
	node                     cluster.NodeID
	// workload and style are those of its origin.
	workload cluster.WorkloadID
	style    cluster.Style
	phase    phase
	// ready is what the API believes, and serving what is true.
	ready, serving, running, terminating bool
	// disrupted is the condition DisruptionTarget.
	disrupted bool
	// pending is the API's phase.
	pending bool
	// crowded says that another order might have left it no room.
	crowded bool
	// parked says that it waits in the scheduler's pool of unschedulable pods, and needy that it is in the roomQueue.
	parked, needy bool
	// awaitedVolume says that it found a volume attached elsewhere, and forcedDetach that only force freed it.
	awaitedVolume, forcedDetach bool
	// stalled says that its containers run, but hang on a volume.
	stalled bool
	// hit is set on an origin whose line lost a pod.
	hit, changed bool
	nominee      bool
	// preemptions is counted on the origin.
	bounces, preemptions, attempts uint8

	// due is when its toleration runs out. retryAt is when the scheduler is to try it again, and triedAt when
	// it last did. readyAt is when it became or will become Ready.
	due, readyAt, retryAt, triedAt time.Duration
	// tolerated is how long its toleration held it on a dead node.
	tolerated time.Duration
	// triedIn is the version of the placement that refused it.
	triedIn int
	refusal sched.Refusal
	// turn is its place among the pods that have been refused.
	turn int32
	// nominatedTo is the node that a nominee made room on.
	nominatedTo cluster.NodeID
	// preemptor is set on an origin whose line lost a pod to preemption.
	preemptor cluster.PodID
	// heldBy is the provider that it last had to wait for. delayedBy is set on the origin of such a pod.
	heldBy, delayedBy cluster.ProviderID
	// keptBy is the webhook that was down when the taint manager came to delete it.
	keptBy cluster.ProviderID
	// generation counts the pods before it in its line, and bounces those of them that were evicted from a dead node.
	generation int32
	// drainIndex is its place among the pods of the last drain that it was in.
	drainIndex int32
}

func (s *Simulator) restorePod(id cluster.PodID) {
	p := &s.c.Pods[id]
	phase := started
	if p.Node == cluster.None {
		phase = queued
	} else if p.Starting {
		phase = bound
	}
	s.pods[id] = pod{
		workload: p.Workload, style: s.c.Workloads[p.Workload].Style,
		class: p.Class, origin: id, previous: cluster.None, latest: id, preemptor: cluster.None, node: p.Node, phase: phase,
		due: cluster.Never, retryAt: cluster.Never, readyAt: cluster.Never, heldBy: cluster.None, delayedBy: cluster.None, keptBy: cluster.None,
		ready: p.Ready, serving: p.Ready, running: p.Running, terminating: p.Terminating, pending: p.Pending,
	}
}

// edit returns a pod in order to change it. The pointer is good until the next pod is created.
func (s *Simulator) edit(id cluster.PodID) *pod {
	p := &s.pods[id]
	if !p.changed && int(id) < len(s.c.Pods) {
		p.changed = true
		s.changedPods = append(s.changedPods, id)
	}
	return p
}

// source returns the cluster's record of the pod's origin.
func (s *Simulator) source(id cluster.PodID) *cluster.Pod { return &s.c.Pods[s.pods[id].origin] }

func (s *Simulator) styleOf(id cluster.PodID) cluster.Style { return s.pods[id].style }

// pin returns the only node that the pod may be scheduled to, or None.
func (s *Simulator) pin(id cluster.PodID) cluster.NodeID {
	pin := s.source(id).Pin
	if pin != cluster.None && s.styleOf(id) == cluster.Daemon && s.placement.Present(s.c.Spare(pin)) {
		return s.c.Spare(pin)
	}
	return pin
}

// create makes the pod that takes the place of old.
func (s *Simulator) create(old cluster.PodID) {
	if len(s.pods) == len(s.c.Pods) { // growing in one step leaves less garbage than many
		s.pods = slices.Grow(s.pods, s.rivals.Pods)
		s.placement.Expect(s.rivals.Pods)
	}
	source := s.source(old)
	id := s.placement.AddPod(source.Next)
	s.pods = append(s.pods, pod{
		workload: source.Workload, style: s.pods[old].style,
		class: source.Next, origin: s.pods[old].origin, previous: old, preemptor: cluster.None, node: cluster.None, pending: true,
		generation: s.pods[old].generation + 1, due: cluster.Never, retryAt: cluster.Never, readyAt: cluster.Never,
		heldBy: cluster.None, keptBy: cluster.None, bounces: s.pods[old].bounces,
	})
	if n := s.pods[old].node; n != cluster.None && !s.alive(n) {
		s.pods[id].bounces++
	}
	s.edit(s.pods[id].origin).latest = id
	switch {
	case !source.Bypasses:
		s.workloadOf(id).doubts |= source.Next.Doubts | s.c.PlacementDoubts
		s.enqueue(id)
	case source.Pin != cluster.None && s.placement.Present(source.Pin):
		s.bind(id, source.Pin)
		s.arrive(id)
	default:
		s.pods[id].phase = homeless
	}
}

// setReady changes what the API believes, which is what budgets go by.
func (s *Simulator) setReady(id cluster.PodID, ready bool) {
	p := s.edit(id)
	if p.ready == ready {
		return
	}
	if p.ready = ready; !ready {
		s.unsettle(id)
	}
	if !p.terminating {
		s.countHealthy(p.class, ready)
	}
}

// terminate gives a pod its deletion timestamp.
func (s *Simulator) terminate(id cluster.PodID) {
	if s.pods[id].terminating || s.pods[id].phase == gone {
		return
	}
	s.setServing(id, false)
	s.setReady(id, false)
	p := s.edit(id)
	p.terminating = true
	s.placement.Terminate(id)
	s.podTerminating(id)
	if !p.running {
		s.releaseVolumes(id)
	}
	s.answerDeletion(id)
}

// deletePod is a graceful delete. The object goes once its kubelet confirms, and a dead one never does.
func (s *Simulator) deletePod(id cluster.PodID, why What) {
	p := &s.pods[id]
	if p.terminating || p.phase == gone {
		return
	}
	s.notePod(why, id)
	s.edit(id).disrupted = true
	n, class, unbound := p.node, p.class, p.phase != bound && p.phase != started
	s.terminate(id)
	// Such a Job keeps its finalizer on a pod until the pod has a final phase, whatever its grace period.
	held := s.styleOf(id) == cluster.Batch && waitsForFailure(s.jobPolicy(id))
	switch {
	case unbound || class.Grace == 0 && !held:
		s.remove(id)
	case s.alive(n):
		after(s, class.Stop+s.variation(), finishPod, id)
	default:
		s.awaitCollection(id)
	}
}

func (s *Simulator) lingers(id cluster.PodID) bool {
	return s.pods[id].origin == id && s.c.Pods[id].Lingers
}

// remove takes the pod's object away.
func (s *Simulator) remove(id cluster.PodID) {
	if s.pods[id].phase == gone || s.lingers(id) {
		return
	}
	s.terminate(id)
	p := s.edit(id)
	p.phase, p.running, p.parked = gone, false, false
	s.unsettle(id)
	s.placement.Unbind(id)
	s.releaseVolumes(id)
	s.podRemoved(id)
	s.answerRemoval(id)
	s.leaveDrain(id)
}
