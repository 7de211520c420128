package check

import (
	"cmp"
	"slices"
	"time"

	"github.com/squall-k8s/squall/internal/cluster"
	"github.com/squall-k8s/squall/internal/finding"
	"github.com/squall-k8s/squall/internal/sim"
)

// fold reduces results as they come, so that none has to be kept. The order in which they come does not matter.
type fold struct {
	c         *cluster.Cluster
	namespace string
	targets   []time.Duration
	findings  map[findingKey]*Finding
	// fates holds each workload's worst in a single failure, and frail those that stop through no other's fault.
	fates  []fate
	frail  []bool
	doubts []cluster.Doubts
	// shortInDrain holds, for each quorum, the first node whose drain leaves it a member short, or None.
	shortInDrain []cluster.NodeID
}

// fate is an outcome as the summary counts it. A greater one is worse.
type fate uint8

const (
	serving fate = iota
	// impaired keeps its pods, and loses something that it needs.
	impaired
	outage
	// headless is an outage that would end if the control plane outlived the failure.
	headless
	stuck
)

// outcomes is what a scenario does, and what it would do if every provider stayed up.
type outcomes struct{ real, alone *sim.Result }

func (o outcomes) fateOf(c *cluster.Cluster, impact *sim.Impact) fate {
	switch impact.Outcome {
	case sim.Stuck:
		if own := o.alone.Impact(impact.Workload); own != nil && own.Outcome == sim.Outage && o.real.Headless(c) != cluster.None {
			return headless
		}
		return stuck
	case sim.Outage:
		return outage
	}
	return serving
}

// findingKey has no part, so the workloads of one operator's resource share their findings.
type findingKey struct {
	rule                  finding.Rule
	kind, namespace, name string
}

func (f *fold) keyOf(id cluster.WorkloadID, rule finding.Rule) findingKey {
	w := &f.c.Workloads[id]
	return findingKey{rule, w.Kind, w.Namespace, w.Name}
}

func newFold(c *cluster.Cluster, namespace string, targets []time.Duration) *fold {
	size := len(c.Workloads)
	return &fold{
		c: c, namespace: namespace, targets: targets, findings: map[findingKey]*Finding{},
		fates: make([]fate, size), frail: make([]bool, size), doubts: make([]cluster.Doubts, size),
		shortInDrain: slices.Repeat([]cluster.NodeID{cluster.None}, size),
	}
}

func (f *fold) covers(namespace string) bool { return inScope(f.namespace, namespace) }

// concerns reports whether a workload is in the report, or may be needed by one that is.
func (f *fold) concerns(id cluster.WorkloadID) bool {
	return f.covers(f.c.Workloads[id].Namespace) || len(f.c.Workloads[id].Provides) > 0
}

func (f *fold) add(scenario *Scenario, o outcomes) Failure {
	failure := Failure{Scenario: scenario, Headless: o.real.Headless(f.c) != cluster.None, Shortfalls: o.alone.Shortfalls, idleDisksLost: o.real.IdleDisksLost}
	for i := range o.alone.Impacts {
		if impact := &o.alone.Impacts[i]; f.concerns(impact.Workload) {
			f.addOwn(scenario, o, impact)
		}
	}
	for i := range o.real.Impacts {
		if impact := &o.real.Impacts[i]; f.covers(f.c.Workloads[impact.Workload].Namespace) {
			f.count(&failure, impact, o.fateOf(f.c, impact))
		}
	}
	if !scenario.single() {
		return failure
	}
	f.addChainFindings(scenario, o.real)
	for _, id := range Reach(slices.DeleteFunc(slices.Clone(o.real.Outages), func(o sim.ProviderOutage) bool { return !f.impairs(&o) })) {
		if own := o.real.Impact(id); f.covers(f.c.Workloads[id].Namespace) && f.c.Workloads[id].IsService() && (own == nil || own.Outcome < sim.Outage) {
			failure.Impaired++
			f.fates[id] = max(f.fates[id], impaired)
		}
	}
	return failure
}

// impairs reports whether an outage keeps its clients from their work, and not only from scaling or being replaced.
func (f *fold) impairs(outage *sim.ProviderOutage) bool {
	kind := f.c.Providers[outage.Provider].Kind
	return !outage.Partial && !outage.Failover && (kind == cluster.DNS || kind == cluster.Service || kind == cluster.Ingress)
}

func (f *fold) count(failure *Failure, impact *sim.Impact, fate fate) {
	id, scenario := impact.Workload, failure.Scenario
	f.doubts[id] |= impact.Doubts
	if scenario.single() {
		f.fates[id] = max(f.fates[id], fate)
		f.holdToTarget(scenario, impact)
	}
	switch {
	case !f.c.Workloads[id].IsService() || impact.Doubts&(cluster.DoubtOwner|cluster.DoubtPods) != 0:
	case fate >= headless:
		failure.Stuck++
	case fate == outage && scenario.single():
		failure.Outage++
	case impact.After < impact.Before:
		failure.Short++
	}
}

// downtime is how long a workload does not serve, takes no writes or is impaired. It may be cluster.Never.
func downtime(impact *sim.Impact) time.Duration {
	if impact.Outcome == sim.Stuck || impact.Impaired == cluster.Never {
		return cluster.Never
	}
	return max(impact.Downtime, impact.Failover, impact.Impaired)
}

func (f *fold) holdToTarget(scenario *Scenario, impact *sim.Impact) {
	w, target := &f.c.Workloads[impact.Workload], f.targets[impact.Workload]
	if w.IsService() && sim.Longer(downtime(impact), target) && impact.Doubts&(cluster.DoubtOwner|cluster.DoubtPods) == 0 {
		f.offer(&Finding{
			Rule: finding.TargetMissed, Layer: finding.App, Severity: finding.High, Kind: w.Kind, Namespace: w.Namespace, Name: w.Name,
			Workload: impact.Workload, Scenario: scenario, Scenarios: 1, Impact: impact, Target: target,
		})
	}
}

// addOwn finds the faults that a workload has even if all that it relies on stays up.
func (f *fold) addOwn(scenario *Scenario, o outcomes, own *sim.Impact) {
	id, w := own.Workload, &f.c.Workloads[own.Workload]
	if f.covers(w.Namespace) {
		f.doubts[id] |= own.Doubts
	}
	f.frail[id] = f.frail[id] || scenario.single() && own.Outcome >= sim.Outage
	if n := f.shortInDrain[id]; w.Minimum > 1 && scenario.Mode == sim.Drain && own.After < own.Before && (n == cluster.None || scenario.Nodes[0] < n) {
		f.shortInDrain[id] = scenario.Nodes[0]
	}
	var counted []finding.Rule
	impact := cmp.Or(o.real.Impact(id), own)
	inLoop := slices.ContainsFunc(impact.Causes, func(c sim.Cause) bool { return c.Detail == sim.InLoop })
	for i := range own.Causes {
		cause := &own.Causes[i]
		severity := judge(f.c, scenario, own, cause)
		if severity == 0 {
			continue
		}
		found := f.about(id, scenario, impact, cause, severity)
		found.Own, found.Shortfalls = own, o.alone.Shortfalls
		if target := f.targets[id]; target != cluster.Never && stops(own, cause) && own.Data == sim.DataKept && !sim.Longer(downtime(found.Impact), target) {
			found.Severity, found.Target = finding.Low, target
		}
		if scenario.single() && (stops(own, cause) || cause.Rule == finding.TrafficGap || w.ServesInPart && own.After < own.Before && cause.Rule != finding.DrainBlocked) {
			found.Outages = outagesOf(w, o.real)
			// Where it stays down only for want of itself, that is the finding that says so.
			if !inLoop {
				found.Severity = max(found.Severity, weigh(f.c, found.Outages))
			}
		}
		if slices.Contains(counted, cause.Rule) {
			found.Scenarios = 0
		} else {
			counted = append(counted, cause.Rule)
		}
		f.offer(found)
	}
}

// stops reports whether a cause is one of those for which a workload is down.
func stops(impact *sim.Impact, cause *sim.Cause) bool {
	return impact.Outcome >= sim.Outage && cause.Rule != finding.DrainBlocked && cause.Rule != finding.EphemeralState
}

func (f *fold) about(id cluster.WorkloadID, scenario *Scenario, impact *sim.Impact, cause *sim.Cause, severity finding.Severity) *Finding {
	w := &f.c.Workloads[id]
	return &Finding{
		Rule: cause.Rule, Layer: layerOf(scenario, cause), Severity: severity, Kind: w.Kind, Namespace: w.Namespace, Name: w.Name, Workload: id,
		Scenario: scenario, Scenarios: 1, Impact: impact, Own: impact, Cause: cause, Target: cluster.Never,
	}
}

// offer keeps a finding that a scenario shows, if it stands.
func (f *fold) offer(found *Finding) {
	if f.temper(found) {
		f.keep(found)
	}
}

func (f *fold) keep(found *Finding) {
	key := found.key()
	kept, ok := f.findings[key]
	if !ok {
		kept = new(Finding)
		f.findings[key] = kept
	}
	scenarios := kept.Scenarios + found.Scenarios
	if !ok || compareExamples(found, kept) < 0 {
		*kept = *found
		// Copies, so that the rest of the result can be collected.
		if found.Impact != nil {
			kept.Impact = new(*found.Impact)
		}
		if found.Own == found.Impact {
			kept.Own = kept.Impact
		} else if found.Own != nil {
			kept.Own = new(*found.Own)
		}
	}
	kept.Scenarios = scenarios
}

func (f *fold) merge(other *fold) {
	for _, found := range other.findings {
		f.keep(found)
	}
	for id := range f.fates {
		f.fates[id], f.frail[id], f.doubts[id] = max(f.fates[id], other.fates[id]), f.frail[id] || other.frail[id], f.doubts[id]|other.doubts[id]
		if n := other.shortInDrain[id]; n != cluster.None && (f.shortInDrain[id] == cluster.None || n < f.shortInDrain[id]) {
			f.shortInDrain[id] = n
		}
	}
}
