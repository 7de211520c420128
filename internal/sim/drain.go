package sim

import (
	"iter"
	"slices"
	"time"

	"github.com/squall-k8s/squall/internal/cluster"
	"github.com/squall-k8s/squall/internal/finding"
	"github.com/squall-k8s/squall/internal/timing"
)

// This file mirrors `kubectl drain --ignore-daemonsets --delete-emptydir-data --force`, and the eviction API
// of pkg/registry/core/pod/storage in 1.34.

// kubectl paces its own requests: after a burst, one in each interval.
const (
	kubectlBurst    = 10
	kubectlInterval = 200 * time.Millisecond
)

// slowestPod is how much longer a node may take because one pod is slow to go, as a Job's is behind its finalizer.
const slowestPod = 20 * time.Second

// retrySlip is how late kubectl may be with a retry.
const retrySlip = time.Second

func pace(requests int) time.Duration {
	return time.Duration(max(requests-kubectlBurst, 0)) * kubectlInterval
}

type drain struct {
	nodes []cluster.NodeID
	// index is that of the node in hand, and began is when its turn came.
	index int
	began time.Duration
	// pods are those that it had to evict, and left counts the ones that have yet to go.
	pods []leaving
	left int
	// guarded lists, for each budget, the pods under it.
	guarded overlay[cluster.BudgetID, []cluster.PodID]
	// arrivals lists, for each budget, the pods under it that the scheduler has seen. It is kept only under a timeout.
	arrivals overlay[cluster.BudgetID, []cluster.PodID]
	// failed says that a pod of this node could not be evicted. hung lists the nodes that were not emptied.
	failed bool
	hung   []cluster.NodeID
}

type leaving struct {
	pod cluster.PodID
	// refused says that a budget turned it down, and asking that another request is on its way.
	refused, asking bool
	// gone says that kubectl no longer waits for it.
	gone bool
}

func (s *Simulator) beginDrain(nodes []cluster.NodeID) {
	s.drain.nodes = nodes
	if s.scenario.Mode != Upgrade {
		for _, n := range nodes {
			s.cordon(n)
		}
	}
	after(s, 0, drainNode, int32(0))
}

func (s *Simulator) cordon(n cluster.NodeID) {
	s.noteNode(Cordoned, n)
	s.addMarks(n, cluster.Cordoned)
}

func (s *Simulator) staysInDrain(id cluster.PodID) bool {
	style := s.styleOf(id)
	return style == cluster.Daemon || style == cluster.Static
}

func (s *Simulator) drainNode(index int) {
	d := &s.drain
	if index == len(d.nodes) {
		return
	}
	d.index, d.began, d.failed = index, s.now, false
	d.pods = d.pods[:0]
	d.guarded.clear()
	if s.scenario.Mode == Upgrade {
		s.cordon(d.nodes[index])
	}
	for _, id := range s.placement.AppendPodsOn(nil, d.nodes[index]) {
		if s.staysInDrain(id) || s.pods[id].phase == nominated {
			continue
		}
		s.workloadOf(id).doubts |= s.c.Workloads[s.pods[id].workload].DrainDoubts
		if index > 0 { // whether the last node's replacements are Ready by now is a race
			s.unprove(id)
		}
		s.edit(id).drainIndex, d.pods = int32(len(d.pods)), append(d.pods, leaving{pod: id, asking: true})
		for _, budget := range s.pods[id].class.Budgets {
			appendTo(&d.guarded, budget, id)
		}
	}
	d.left = len(d.pods)
	for _, l := range d.pods {
		// All at once is the bad case. With many pods, a quick replacement may be Ready before its sibling's turn.
		delay := s.race(l.pod)
		if s.order.number%2 == 0 {
			delay += s.order.upTo(pace(len(d.pods)))
		}
		after(s, delay, requestEviction, l.pod)
	}
	if d.left == 0 {
		s.nextNode()
	} else if s.scenario.Timeout > 0 {
		after(s, s.scenario.Timeout, giveUpDrain, int32(index))
	}
}

// leaving returns nil for a pod that kubectl does not wait for.
func (s *Simulator) leaving(id cluster.PodID) *leaving {
	if i, pods := int(s.pods[id].drainIndex), s.drain.pods; i < len(pods) && pods[i].pod == id && !pods[i].gone {
		return &pods[i]
	}
	return nil
}

// leavingUnder yields the pods under a budget that kubectl waits for.
func (s *Simulator) leavingUnder(budget cluster.BudgetID) iter.Seq[*leaving] {
	return func(yield func(*leaving) bool) {
		guarded := s.drain.guarded.peek(budget)
		for i := 0; guarded != nil && i < len(*guarded); i++ {
			if l := s.leaving((*guarded)[i]); l != nil && !yield(l) {
				return
			}
		}
	}
}

func (s *Simulator) requestEviction(id cluster.PodID) {
	l, p := s.leaving(id), &s.pods[id]
	if l == nil {
		return
	}
	l.asking = false
	if len(s.workloadOf(id).hit) > 0 && p.class.Start <= pace(len(s.drain.pods)) {
		s.unprove(id)
	}
	switch budgets := p.class.Budgets; {
	case p.terminating:
	case s.firstDown(p.class.Gates.Evict) != cluster.None: // the API answers 500
		s.noteAwaited(EvictionRefused, id, s.firstDown(p.class.Gates.Evict))
		s.blockDrain(id, EvictionWebhook)
		s.leaveDrain(id)
	case s.guardsPrimary(id):
		s.notePod(EvictionRefused, id)
		s.switchOver(id)
	case p.pending || len(budgets) == 0:
		s.deletePod(id, Evicted)
	case len(budgets) > 1: // the API answers 500, and kubectl does not try again
		s.notePod(EvictionRefused, id)
		s.blockDrain(id, BudgetsOverlap)
		s.leaveDrain(id)
	case s.mayEvict(p, budgets[0]):
		l.refused = false
		s.deletePod(id, Evicted)
	case !l.refused:
		l.refused = true
		s.notePod(EvictionRefused, id)
		s.doubtWhoGoesFirst(budgets[0])
	}
}

func (s *Simulator) mayEvict(p *pod, id cluster.BudgetID) bool {
	budget := &s.c.Budgets[id]
	if !p.ready && (budget.AlwaysAllow || !budget.Frozen && budget.Needed > 0 && s.healthyPods(id) >= budget.Needed) {
		return true
	}
	return s.allowed(id) > 0
}

// doubtWhoGoesFirst is for a budget that turns one pod down after it let others go.
func (s *Simulator) doubtWhoGoesFirst(id cluster.BudgetID) {
	if budget := &s.c.Budgets[id]; budget.Allowed(budget.Healthy) == 0 {
		return
	}
	for l := range s.leavingUnder(id) {
		s.unprove(l.pod)
	}
}

func (s *Simulator) healthyPods(id cluster.BudgetID) int32 {
	if count := s.healthy.peek(id); count != nil {
		return *count
	}
	return s.c.Budgets[id].Healthy
}

func (s *Simulator) allowed(id cluster.BudgetID) int32 {
	return s.c.Budgets[id].Allowed(s.healthyPods(id))
}

// countHealthy follows a pod that became or ceased to be Ready. kubectl asks again at fixed intervals, but
// only the first request after a budget has grown can get another answer.
func (s *Simulator) countHealthy(class *cluster.Class, healthy bool) {
	for _, id := range class.Budgets {
		before := s.healthyPods(id)
		count, _ := s.healthy.touch(id)
		if *count = before - 1; !healthy {
			continue
		}
		*count = before + 1
		for l := range s.leavingUnder(id) {
			if l.refused && !l.asking {
				s.askAgain(l.pod)
			}
		}
	}
}

// askAgain is kubectl's next request for a pod that was refused.
func (s *Simulator) askAgain(id cluster.PodID) {
	if l := s.leaving(id); l != nil {
		l.asking = true
		// Each round slips by the time that its requests take, so it may catch a budget that grew just after it was due.
		elapsed := max(s.now-s.drain.began-s.order.upTo(retrySlip), 0)
		after(s, timing.EvictionRetry-elapsed%timing.EvictionRetry+s.race(id), requestEviction, id)
	}
}

// leaveDrain is for a pod that kubectl no longer waits for.
func (s *Simulator) leaveDrain(id cluster.PodID) {
	if l := s.leaving(id); l != nil {
		l.gone = true
		if s.drain.left--; s.drain.left == 0 {
			s.nextNode()
		}
	}
}

func (s *Simulator) nextNode() {
	what, n := Drained, s.drain.nodes[s.drain.index]
	s.guardInstanceManager(n)
	if s.drain.failed {
		what = DrainGivenUp
	}
	s.noteNode(what, n)
	// Each pod costs kubectl an eviction and at least one look to see that it has gone, and often more.
	busy := max(s.drain.began+pace(2*len(s.drain.pods))-s.now, 0)
	slack := time.Duration(3*len(s.drain.pods)) * kubectlInterval
	if s.order.straggles {
		slack += slowestPod
	}
	next := drainNode
	if s.scenario.Mode == Upgrade {
		next = restartNode
	}
	after(s, busy+s.variation()+s.order.upTo(slack), next, int32(s.drain.index+1))
}

func (s *Simulator) giveUpDrain(index int) {
	if s.drain.index == index && s.drain.left > 0 {
		s.endDrain()
		s.nextNode()
	}
}

// endDrain blames the pods that are still on the node in hand.
func (s *Simulator) endDrain() {
	for _, l := range s.drain.pods {
		if l.gone {
			continue
		}
		detail := StillTerminating
		if p := &s.pods[l.pod]; !p.terminating && len(p.class.Budgets) > 0 {
			detail = BudgetSpent
			if budget := &s.c.Budgets[p.class.Budgets[0]]; budget.Allowed(budget.Healthy) == 0 {
				detail = BudgetAllowsNone
			} else if s.awaitsReplacement(l.pod) {
				detail = BudgetSlow
			}
		}
		if !s.pods[l.pod].terminating && s.guardsPrimary(l.pod) {
			detail = NoStandby
		}
		if s.lingers(l.pod) {
			detail = Lingering
		}
		s.blockDrain(l.pod, detail)
	}
	s.drain.pods, s.drain.left = s.drain.pods[:0], 0
}

// awaitsReplacement reports whether a pod's budget is about to allow more: it has just grown, or a sibling is starting.
func (s *Simulator) awaitsReplacement(id cluster.PodID) bool {
	budget := s.pods[id].class.Budgets[0]
	starts := func(id cluster.PodID) bool {
		p := &s.pods[id]
		return p.phase == started && !p.terminating && p.readyAt >= s.now
	}
	// With no timeout, the drain ends only once nothing is starting any more.
	arrivals := s.drain.arrivals.peek(budget)
	return s.allowed(budget) > 0 || arrivals != nil && slices.ContainsFunc(*arrivals, starts)
}

func (s *Simulator) blockDrain(id cluster.PodID, detail Detail) {
	cause := s.cause(finding.DrainBlocked, id)
	cause.Detail = detail
	switch w := s.workloadOf(id); {
	case detail == EvictionWebhook:
		cause.Provider = s.firstDown(s.pods[id].class.Gates.Evict)
	case detail == NoStandby:
		cause.Provider = w.primary.delayedBy
	case detail == StillTerminating && s.down(s.pods[id].heldBy):
		cause.Provider = s.pods[id].heldBy
	}
	s.addBlocker(cause)
}

func (s *Simulator) addBlocker(cause Cause) {
	d := &s.drain
	if !d.failed {
		d.failed, d.hung = true, append(d.hung, d.nodes[d.index])
	}
	w := s.workloadOf(cause.Pod)
	w.blockers = append(w.blockers, cause)
}

// BlocksDrain reports whether one of the workload's pods keeps a drain from finishing.
func (i *Impact) BlocksDrain() bool {
	return slices.ContainsFunc(i.Causes, func(c Cause) bool { return c.Rule == finding.DrainBlocked })
}
