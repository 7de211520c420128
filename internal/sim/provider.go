package sim

import (
	"slices"
	"time"

	"github.com/squall-k8s/squall/internal/cluster"
	"github.com/squall-k8s/squall/internal/finding"
)

// This file makes recovery wait for what it needs in life. Work that finds a provider down is put aside until
// that is up again, so whatever needs itself stays down.

// provision is the state of a provider that the scenario has touched.
type provision struct {
	// fell says that it was up at the start, and has been down since.
	down, fell      bool
	since, downtime time.Duration
	// waiters are due again when it is back. Each has the time at which it was put aside.
	waiters []event
}

func (s *Simulator) provision(id cluster.ProviderID) *provision {
	state, fresh := s.providers.touch(id)
	if fresh {
		*state = provision{down: s.downToday[id], waiters: state.waiters[:0]}
	}
	return state
}

func (s *Simulator) down(id cluster.ProviderID) bool {
	if id == cluster.None || s.scenario.Isolated {
		return false
	}
	if state := s.providers.peek(id); state != nil {
		return state.down
	}
	return s.downToday[id]
}

func (s *Simulator) firstDown(ids []cluster.ProviderID) cluster.ProviderID {
	if i := slices.IndexFunc(ids, s.down); i >= 0 {
		return ids[i]
	}
	return cluster.None
}

func (s *Simulator) serves(id cluster.WorkloadID) bool {
	serving := s.c.Workloads[id].Ready
	if w := s.workloads.peek(id); w != nil {
		serving = w.serving
	}
	return serving >= s.c.Workloads[id].Minimum
}

func (s *Simulator) lacksMembers(provider *cluster.Provider) bool {
	up := 0
	for _, w := range provider.Backends {
		if state := s.workloads.peek(w); s.serves(w) && (!provider.FollowsPrimary || state == nil || !state.primary.vacant) {
			up++
		}
	}
	if provider.Pods != nil && !slices.ContainsFunc(provider.Pods, func(origin cluster.PodID) bool { return s.pods[s.pods[origin].latest].serving }) {
		return true
	}
	for _, n := range provider.Nodes {
		if s.alive(n) {
			up++
		}
	}
	for _, m := range provider.Machines {
		if !s.machinesDown || !slices.Contains(s.scenario.Machines, m) {
			up++
		}
	}
	return up < provider.Needs
}

// refresh is for providers of which a member has stopped or started.
func (s *Simulator) refresh(ids []cluster.ProviderID) {
	for _, id := range ids {
		provider := &s.c.Providers[id]
		if s.scenario.Isolated || s.lacksMembers(provider) == s.down(id) {
			continue
		}
		state := s.provision(id)
		if state.down = !state.down; state.down {
			state.since, state.fell = s.now, true
			s.noteProvider(ProviderDown, id)
			s.stall(id)
			continue
		}
		state.downtime += s.now - state.since
		s.noteProvider(ProviderUp, id)
		for _, e := range state.waiters {
			after(s, untilRetry(provider.Kind, s.now-e.at), e.kind, e.id)
		}
		state.waiters = state.waiters[:0]
	}
}

// untilRetry is what is left of the backoff of work that has failed for so long: that of a controller's work
// queue, or that of the kubelet's image pulls.
func untilRetry(kind cluster.ProviderKind, waited time.Duration) time.Duration {
	var step, longest time.Duration
	switch kind {
	case cluster.Webhook:
		step, longest = 5*time.Millisecond, 1000*time.Second
	case cluster.Registry:
		step, longest = 10*time.Second, 5*time.Minute
	default:
		return 0
	}
	for ; waited > 0 && step < longest; step *= 2 {
		waited -= step
	}
	if waited <= 0 {
		return -waited
	}
	return (longest - waited%longest) % longest
}

// await puts an event aside until a provider is back.
func await[ID ~int32](s *Simulator, provider cluster.ProviderID, kind eventKind, id ID) {
	state := s.provision(provider)
	state.waiters = append(state.waiters, event{at: s.now, kind: kind, id: int32(id)})
}

// hold is await for a step in the life of a pod. It reports false, and does nothing, if provider is None.
func (s *Simulator) hold(id cluster.PodID, provider cluster.ProviderID, kind eventKind) bool {
	if provider == cluster.None {
		return false
	}
	await(s, provider, kind, id)
	s.markHeld(id, provider)
	return true
}

func (s *Simulator) markHeld(id cluster.PodID, provider cluster.ProviderID) {
	p := s.edit(id)
	if p.heldBy != provider {
		s.noteAwaited(Held, id, provider)
	}
	p.heldBy, s.edit(p.origin).delayedBy = provider, provider
	w := s.workloadOf(id)
	w.doubts |= s.c.Providers[provider].Doubts
	// An evicted backend goes on answering for a moment, which may be enough for the controller's first try.
	if s.c.Providers[provider].Kind == cluster.Webhook && s.scenario.drains() && s.provision(provider).fell && s.now-s.provision(provider).since <= raceWindow {
		w.certainty = Depends
	}
}

// creationBlocker returns what keeps a pod's controller from making its replacement, or None.
func (s *Simulator) creationBlocker(id cluster.PodID) cluster.ProviderID {
	source := s.source(id)
	if owner := &s.c.Workloads[source.Workload]; owner.Direct && s.down(owner.Operator) {
		return owner.Operator
	}
	return s.firstDown(source.Next.Gates.Create)
}

// startBlocker returns what keeps a kubelet from starting a pod, or None.
func (s *Simulator) startBlocker(id cluster.PodID) cluster.ProviderID {
	p := &s.pods[id]
	for _, v := range p.class.Volumes {
		volume := &s.c.Volumes[v]
		if server := s.firstDown(volume.Servers); server != cluster.None {
			return server
		}
		if !p.running && p.node != s.source(id).Node && s.down(volume.Attacher) {
			return volume.Attacher
		}
	}
	for _, pull := range p.class.Pulls {
		cached := pull.Cached != nil && (p.running || pull.Cached.Has(p.node))
		if !cached && !p.stalled && s.down(pull.Registry) {
			return pull.Registry
		}
	}
	return cluster.None
}

// stall stops the pods on living nodes whose volumes a provider holds.
func (s *Simulator) stall(provider cluster.ProviderID) {
	for _, v := range s.c.Providers[provider].Volumes {
		for _, id := range slices.Collect(s.users(v)) {
			if p := &s.pods[id]; p.phase == started && !p.terminating && s.alive(p.node) && (p.serving || p.readyAt > s.now) {
				p = s.edit(id)
				p.phase, p.stalled = bound, true
				s.hold(id, provider, startPod)
				s.setServing(id, false)
			}
		}
	}
}

// whyHeld is the cause for a pod that still waits for a provider.
func (s *Simulator) whyHeld(id cluster.PodID, provider cluster.ProviderID) Cause {
	cause := s.cause(finding.DependencyDown, id)
	cause.Provider, cause.Wait = provider, cluster.Never
	switch awaited := &s.c.Providers[provider]; {
	case awaited.Kind == cluster.ControlPlanePart:
		cause.Rule = finding.ControlPlaneQuorum
		return cause
	case len(awaited.Nodes) > 0:
		cause.Rule, cause.Detail, cause.Volume = finding.VolumePinned, ReplicasDown, awaited.Volumes[0]
		return cause
	}
	loop := s.loopBehind(provider)
	for _, member := range loop {
		if cause.Rule != finding.WebhookDeadlock {
			cause.Rule = finding.StartupLoop
		}
		if s.c.Providers[member].Kind == cluster.Webhook {
			cause.Rule = finding.WebhookDeadlock
		}
		if slices.Contains(s.c.Providers[member].Backends, s.pods[id].workload) {
			cause.Detail = InLoop
		}
	}
	return cause
}

// whyKept is the cause for a pod that the taint manager gave up on, behind a webhook that is back.
func (s *Simulator) whyKept(id cluster.PodID) Cause {
	cause, gate := s.cause(finding.DependencyDown, id), s.pods[id].keptBy
	cause.Detail, cause.Provider, cause.Wait = DeletionRefused, gate, s.provision(gate).downtime
	return cause
}

// loopBehind follows what a provider's own pods wait for, and returns the loop that this ends in, if it does.
func (s *Simulator) loopBehind(provider cluster.ProviderID) []cluster.ProviderID {
	var path []cluster.ProviderID
	for ; provider != cluster.None; provider = s.awaitedBy(provider) {
		if start := slices.Index(path, provider); start >= 0 {
			return path[start:]
		}
		path = append(path, provider)
	}
	return nil
}

func (s *Simulator) awaitedBy(provider cluster.ProviderID) cluster.ProviderID {
	for _, backend := range s.c.Providers[provider].Backends {
		for _, origin := range s.c.Workloads[backend].Pods {
			if held := s.pods[s.pods[origin].latest].heldBy; s.down(held) {
				return held
			}
		}
	}
	return cluster.None
}

// outages lists the providers that the run took down, for a while or for good.
func (s *Simulator) outages() (list []ProviderOutage) {
	for _, id := range s.providers.touched {
		switch state := s.providers.peek(id); {
		case state.fell && state.down:
			list = append(list, ProviderOutage{Provider: id, Downtime: cluster.Never, StateLost: s.stateLost(id)})
		case state.fell && state.downtime > 0:
			routine := s.c.Providers[id].FollowsPrimary && s.workloads.peek(s.c.Providers[id].Backends[0]).falls == 0 &&
				state.downtime <= s.c.Timings.Detection()+s.c.Timings.Failover
			list = append(list, ProviderOutage{Provider: id, Downtime: state.downtime, Failover: routine})
		}
	}
	slices.SortFunc(list, byProvider)
	return list
}
