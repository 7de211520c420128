package sim

import (
	"context"
	"time"

	"github.com/squall-k8s/squall/internal/cluster"
	"github.com/squall-k8s/squall/internal/sched"
)

// Simulator runs scenarios on one cluster, one after another. It is not safe for concurrent use: make one
// for each goroutine. A result never depends on what the Simulator ran before.
type Simulator struct {
	// Progress, if set, is told now and then which order of events is in hand, from 0, and how far it has come.
	Progress func(order int, at time.Duration)

	c         *cluster.Cluster
	placement *sched.State
	// stranded are the pods that are Pending today for a reason that the model sees too.
	stranded []cluster.PodID
	// downToday has an entry for each provider.
	downToday []bool

	scenario Scenario
	order    order
	// suspects are the workloads for which the scenario's first order proved nothing.
	suspects []cluster.WorkloadID
	now      time.Duration
	events   eventQueue
	// failed are the nodes that stopped last, which the control plane notices at detectAt. deleted have no Node object.
	failed, deleted []cluster.NodeID
	detectAt        time.Duration
	machinesDown    bool
	leaderFailed    bool

	pods                []pod
	changedPods, listed []cluster.PodID
	nodes               overlay[cluster.NodeID, node]
	workloads           overlay[cluster.WorkloadID, workload]
	volumes             overlay[cluster.VolumeID, attachment]
	healthy             overlay[cluster.BudgetID, int32]
	providers           overlay[cluster.ProviderID, provision]
	reached             overlay[cluster.WorkloadID, struct{}]
	queue               schedulingQueue
	drain               drain
	rivals              sched.Rivals
	// newcomers counts, for each tally, the pods that this run has tried to place.
	newcomers overlay[cluster.TallyID, int32]

	// taintOrderMatters says that several nodes wait in one zone's queue.
	taintOrderMatters bool
	narrating         bool
	timeline          []Step
	// steps counts the events and attempts to schedule, so that the context is asked only now and then.
	steps int
}

// New prepares to simulate failures of c.
func New(c *cluster.Cluster) *Simulator {
	s := &Simulator{
		c:         c,
		placement: sched.NewState(c),
		pods:      make([]pod, len(c.Pods)),
		nodes:     newOverlay[cluster.NodeID, node](len(c.Nodes)),
		workloads: newOverlay[cluster.WorkloadID, workload](len(c.Workloads)),
		volumes:   newOverlay[cluster.VolumeID, attachment](len(c.Volumes)),
		healthy:   newOverlay[cluster.BudgetID, int32](len(c.Budgets)),
		drain: drain{
			guarded:  newOverlay[cluster.BudgetID, []cluster.PodID](len(c.Budgets)),
			arrivals: newOverlay[cluster.BudgetID, []cluster.PodID](len(c.Budgets)),
		},
		providers: newOverlay[cluster.ProviderID, provision](len(c.Providers)),
		reached:   newOverlay[cluster.WorkloadID, struct{}](len(c.Workloads)),
		newcomers: newOverlay[cluster.TallyID, int32](c.TallyCount),
		queue: schedulingQueue{
			watchers:    newOverlay[cluster.TallyID, []watcher](c.TallyCount),
			room:        roomQueue{long: longQueue},
			nominations: newOverlay[cluster.NodeID, []nomination](len(c.Nodes)),
		},
		rivals: sched.Rivals{Demand: make([]int64, len(c.Resources))},
	}
	for id := range c.Pods {
		s.restorePod(cluster.PodID(id))
	}
	for id := range c.Providers {
		s.downToday = append(s.downToday, s.lacksMembers(&c.Providers[id]))
	}
	s.findStranded()
	return s
}

// findStranded is the baseline with no failure. A Pending pod that the model could place is held back by
// something that the model does not see, so it is left Pending in every scenario.
func (s *Simulator) findStranded() {
	for id := range s.c.Pods {
		if p := &s.c.Pods[id]; p.Node == cluster.None && p.Class.Doubts == 0 && !s.c.NodesUnread {
			n, refusal := s.placement.Schedule(p.Class, p.Pin, 0)
			if _, preempts := s.placement.Preempt(p.Class, p.Pin, 0, s.allowed); n == cluster.None && !preempts {
				s.stranded = append(s.stranded, cluster.PodID(id))
				s.queue.today = append(s.queue.today, refusal)
			}
		}
	}
}

func (s *Simulator) reset(scenario Scenario, number int) {
	s.placement.Reset()
	s.placement.ShuffleTies(uint32(number))
	cluster.Sweep(s.changedPods, len(s.pods))
	for _, id := range s.changedPods {
		s.restorePod(id)
	}
	s.pods, s.changedPods = s.pods[:len(s.c.Pods)], s.changedPods[:0]
	s.nodes.clear()
	s.workloads.clear()
	s.volumes.clear()
	s.healthy.clear()
	s.newcomers.clear()
	s.providers.clear()
	s.failed, s.deleted, s.machinesDown, s.leaderFailed = nil, nil, false, false
	s.queue.clear()
	s.drain.guarded.clear()
	s.drain.arrivals.clear()
	s.drain = drain{pods: s.drain.pods[:0], guarded: s.drain.guarded, arrivals: s.drain.arrivals}
	s.events = eventQueue{heap: s.events.heap[:0]}
	s.scenario, s.order, s.now, s.taintOrderMatters, s.timeline = scenario, newOrder(number, s.suspects), 0, false, s.timeline[:0]
}

// play runs the scenario to its end in one order of events, and reads the outcome.
func (s *Simulator) play(ctx context.Context, scenario Scenario, order int) (*run, error) {
	if err := s.playOut(ctx, scenario, order); err != nil {
		return nil, err
	}
	return s.settle(), nil
}

func (s *Simulator) playOut(ctx context.Context, scenario Scenario, order int) error {
	s.reset(scenario, order)
	s.countRivals()
	switch scenario.Mode {
	case Crash, Fence, Reboot:
		s.crashNodes(scenario.Nodes)
	case Delete, Replace:
		s.setFailed(scenario.Nodes)
		s.stopMachines(scenario.Nodes, NodeDeleted)
		s.deleteNodes(scenario.Nodes)
		if scenario.Mode == Replace {
			after(s, scenario.After, joinNodes, int32(0))
		}
	case Drain:
		s.beginDrain(scenario.Nodes)
	case Upgrade:
		s.beginDrain(s.upgradeOrder())
	}
	if len(scenario.Draining) > 0 {
		s.beginDrain(scenario.Draining)
	}
	for len(s.events.heap) > 0 || s.flushQueue() {
		if s.interrupted(ctx) {
			break
		}
		s.handle(ctx, s.events.pop())
	}
	s.endDrain()
	return ctx.Err()
}

func (s *Simulator) interrupted(ctx context.Context) bool {
	if s.steps++; s.steps%1024 != 0 {
		return false
	}
	if s.Progress != nil {
		s.Progress(s.order.number, s.now)
	}
	return ctx.Err() != nil
}

func (s *Simulator) countRivals() {
	s.rivals.Pods = 0
	clear(s.rivals.Demand)
	s.addRivals(s.scenario.Nodes)
	s.addRivals(s.scenario.Draining)
}

func (s *Simulator) addRivals(nodes []cluster.NodeID) {
	for _, id := range s.podsOn(nodes) {
		p := &s.c.Pods[id]
		if style := s.c.Workloads[p.Workload].Style; style == cluster.Replicated || style == cluster.Stateful ||
			style == cluster.Batch || style == cluster.Daemon && (s.scenario.Mode == Replace || s.scenario.Repair == RepairReplaces) {
			s.rivals.Add(s.c, p.Next)
		}
	}
}

// podsOn lists the pods of some nodes, in no order to rely on. The list is good until the next call.
func (s *Simulator) podsOn(nodes []cluster.NodeID) []cluster.PodID {
	s.listed = s.listed[:0]
	for _, n := range nodes {
		s.listed = s.placement.AppendPodsOn(s.listed, n)
	}
	cluster.Sweep(s.listed, len(s.pods))
	return s.listed
}
