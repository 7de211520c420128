package sim

import (
	"cmp"
	"math"
	"slices"
	"time"

	"github.com/squall-k8s/squall/internal/cluster"
	"github.com/squall-k8s/squall/internal/sched"
	"github.com/squall-k8s/squall/internal/timing"
)

// This file mirrors pkg/scheduler/backend/queue and the plugins' queueing hints: when a pod that did not fit
// is tried again. An event that no hint covers leaves it waiting for the flush, some five minutes later.

const longestBackoff = 10 * time.Second

type schedulingQueue struct {
	active, spare []cluster.PodID
	ranked        []rankedPod
	// tried lists the pods that the scheduler has seen, and refused those that it has turned down at some time.
	tried, refused []cluster.PodID
	// hopeless are those of refused that an upgrade has put aside until its end.
	hopeless []cluster.PodID
	// watchers lists, for each tally, the refused pods whose filters count it.
	watchers overlay[cluster.TallyID, []watcher]
	// nominations lists those of each node.
	nominations overlay[cluster.NodeID, []nomination]
	// late lists the pods that have been left for the flush since the last change of taints.
	late []cluster.PodID
	// turns counts the pods that have joined refused.
	turns       int32
	room        roomQueue
	lastRefusal refused
	// today holds why each of the Simulator's stranded pods is Pending.
	today     []sched.Refusal
	allRoused bool
}

type watcher struct {
	pod    cluster.PodID
	filter sched.Filter
}

type refused struct {
	class   *cluster.Class
	pin     cluster.NodeID
	version int
	refusal sched.Refusal
}

func (q *schedulingQueue) clear() {
	q.active, q.tried, q.refused, q.late, q.lastRefusal, q.turns = q.active[:0], q.tried[:0], q.refused[:0], q.late[:0], refused{}, 0
	q.hopeless, q.allRoused = q.hopeless[:0], false
	q.nominations.clear()
	q.room.clear()
	q.watchers.clear()
}

func (s *Simulator) enqueue(id cluster.PodID) {
	if len(s.queue.active) == 0 {
		after(s, 0, runScheduler, int32(0))
	}
	s.queue.active = append(s.queue.active, id)
}

func (s *Simulator) park(id cluster.PodID, refusal sched.Refusal) {
	p := s.edit(id)
	if p.refusal.Filters == 0 {
		if p.origin != id {
			s.notePod(Unschedulable, id)
		}
		s.queue.refused, p.turn = append(s.queue.refused, id), s.queue.turns
		s.queue.turns++
		for tally, filter := range s.placement.Consulted(p.class) {
			appendTo(&s.queue.watchers, tally, watcher{id, filter})
		}
	}
	p.refusal, p.parked, p.retryAt = refusal, true, cluster.Never
	if refusal.Filters&sched.Room != 0 && !p.needy {
		p.needy = true
		s.queue.room.add(id, p.class)
	}
}

// rouseStranded lets pods that are Pending today compete for whatever the scenario frees: those of one
// workload, or with None all of them.
func (s *Simulator) rouseStranded(owner cluster.WorkloadID) {
	if s.queue.allRoused {
		return
	}
	s.queue.allRoused = owner == cluster.None
	for i, id := range s.stranded {
		if (owner == cluster.None || s.c.Pods[id].Workload == owner) && s.pods[id].refusal.Filters == 0 {
			s.park(id, s.queue.today[i])
			s.pods[id].triedIn = s.placement.Version()
		}
	}
}

// retry reports whether that is sooner than the pod was due.
func (s *Simulator) retry(id cluster.PodID, at time.Duration) bool {
	p := &s.pods[id]
	if at = max(at, s.now); !p.parked || p.retryAt != cluster.Never && at >= p.retryAt {
		return false
	}
	p.retryAt = at
	after(s, at-s.now, wakePod, id)
	return true
}

// retrySoon is a hint that says to queue the pod. From 1.33 an idle scheduler does not wait out the backoff.
func (s *Simulator) retrySoon(id cluster.PodID) {
	p, backoff := &s.pods[id], time.Duration(0)
	if s.c.Minor < 33 && p.attempts > 0 {
		backoff = min(time.Second<<(p.attempts-1), longestBackoff)
	}
	s.retry(id, p.triedAt+backoff)
}

func (s *Simulator) retryAtFlush(id cluster.PodID) {
	if s.retry(id, s.pods[id].triedAt+s.c.Timings.UnschedulableRetry+timing.SchedulerFlushPeriod/2) {
		s.queue.late = append(s.queue.late, id)
	}
}

func (s *Simulator) wakePod(id cluster.PodID) {
	if p := &s.pods[id]; p.parked && p.retryAt != cluster.Never && p.retryAt <= s.now {
		p.parked = false
		s.enqueue(id)
	}
}

// flushQueue gives every pod one more try after the last change, so that no missed hint can read as stuck.
// It reports whether there is any to try.
func (s *Simulator) flushQueue() bool {
	s.queue.refused, s.queue.hopeless = append(s.queue.refused, s.queue.hopeless...), s.queue.hopeless[:0]
	for _, id := range s.queue.refused {
		if s.pods[id].triedIn != s.placement.Version() {
			s.retryAtFlush(id)
		}
	}
	return len(s.events.heap) > 0
}

// nodeTainted wakes pods as any change of taints does. That helps only those that were waiting for the flush.
func (s *Simulator) nodeTainted() {
	slices.SortFunc(s.queue.late, s.byTurn)
	for _, id := range s.queue.late {
		if s.pods[id].retryAt != cluster.Never {
			s.retrySoon(id)
		}
	}
	s.queue.late = s.queue.late[:0]
}

func (s *Simulator) byTurn(a, b cluster.PodID) int {
	return cmp.Compare(s.pods[a].turn, s.pods[b].turn)
}

// nodesChanged wakes every pod. An upgrade changes one node thousands of times, so there a long queue gets
// only that node's room offered to it.
func (s *Simulator) nodesChanged() {
	offers := s.scenario.Mode == Upgrade && len(s.queue.refused) > s.queue.room.long
	if offers {
		s.offerRoom(s.drain.nodes[s.drain.index], math.MinInt64)
	}
	for _, id := range s.queue.refused {
		if !offers || s.pods[id].refusal.Filters&sched.Room == 0 {
			s.retrySoon(id)
		}
	}
}

// notifyWatchers retries the pods that count this one: soon if one of the hinted filters refused them,
// and at the flush if one of the unhinted did.
func (s *Simulator) notifyWatchers(id cluster.PodID, hinted, unhinted sched.Filter) {
	if len(s.queue.refused) == 0 {
		return
	}
	for _, tally := range s.pods[id].class.Tallies {
		watchers := s.queue.watchers.peek(tally)
		if watchers == nil {
			continue
		}
		for _, w := range *watchers {
			if refusing := s.pods[w.pod].refusal.Filters & w.filter; refusing&hinted != 0 {
				s.retrySoon(w.pod)
			} else if refusing&unhinted != 0 {
				s.retryAtFlush(w.pod)
			}
		}
	}
}

func (s *Simulator) podBound(id cluster.PodID) { s.notifyWatchers(id, sched.Spread|sched.Affinity, 0) }

func (s *Simulator) podTerminating(id cluster.PodID) { s.notifyWatchers(id, 0, sched.Spread) }

func (s *Simulator) podRemoved(id cluster.PodID) {
	// Before queueing hints (1.32) any deletion woke every pod that InterPodAffinity had refused. Since then
	// only the pod's own anti-affinity does, and from 1.36 that of the deleted pod too.
	hinted := sched.Ports | sched.Disks | sched.SinglePodVolume | sched.Spread | sched.AntiAffinity
	if s.c.Minor < 32 {
		hinted |= sched.Affinity
	}
	if s.c.Minor < 32 || s.c.Minor >= 36 {
		hinted |= sched.Repelled
	}
	s.notifyWatchers(id, hinted, sched.Affinity|sched.Repelled)
	n := s.pods[id].node
	if n == cluster.None {
		return
	}
	if s.alive(n) && s.placement.Marks(n) == 0 {
		s.rouseStranded(cluster.None)
	}
	s.offerRoom(n, math.MinInt64)
	s.releaseNominees(n)
}
