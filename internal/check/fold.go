package check

import (
	"cmp"
	"slices"

	"github.com/squall-k8s/squall/internal/cluster"
	"github.com/squall-k8s/squall/internal/finding"
	"github.com/squall-k8s/squall/internal/sim"
)

// fold reduces results as they come, so that none has to be kept. The order in which they come does not matter.
type fold struct {
	c         *cluster.Cluster
	namespace string
	findings  map[findingKey]*Finding
	// fates holds each workload's worst in the loss or drain of one node or zone.
	fates  []fate
	doubts []cluster.Doubts
}

// fate is an outcome as the summary counts it. A greater one is worse.
type fate uint8

const (
	serving fate = iota
	outage
	// headless is an outage that ends only if the control plane outlives the failure.
	headless
	stuck
)

func fateOf(impact *sim.Impact) fate {
	switch {
	case impact.Outcome == sim.Stuck:
		return stuck
	case impact.Outcome != sim.Outage:
		return serving
	case impact.Doubts&cluster.DoubtControlPlane != 0:
		return headless
	}
	return outage
}

type findingKey struct {
	workload cluster.WorkloadID
	rule     finding.Rule
}

func newFold(c *cluster.Cluster, namespace string) *fold {
	return &fold{
		c: c, namespace: namespace, findings: map[findingKey]*Finding{},
		fates: make([]fate, len(c.Workloads)), doubts: make([]cluster.Doubts, len(c.Workloads)),
	}
}

func (f *fold) covers(namespace string) bool { return inScope(f.namespace, namespace) }

func isService(w *cluster.Workload) bool {
	return w.Style != cluster.Daemon && w.Style != cluster.Static && w.Style != cluster.Batch
}

func (f *fold) add(scenario *Scenario, result *sim.Result) Failure {
	failure := Failure{Scenario: scenario, Doubts: result.Doubts, idleDisksLost: result.IdleDisksLost}
	for i := range result.Impacts {
		impact := &result.Impacts[i]
		w := &f.c.Workloads[impact.Workload]
		if !f.covers(w.Namespace) {
			continue
		}
		f.doubts[impact.Workload] |= impact.Doubts
		f.addFindings(scenario, impact)
		fate := fateOf(impact)
		if scenario.Scope != Everything {
			f.fates[impact.Workload] = max(f.fates[impact.Workload], fate)
		}
		switch {
		case !isService(w) || impact.Doubts&(cluster.DoubtOwner|cluster.DoubtPods) != 0:
		case fate >= headless:
			failure.Stuck++
		case fate == outage && scenario.Scope != Everything:
			failure.Outage++
		case impact.After < impact.Before:
			failure.Short++
		}
	}
	return failure
}

func (f *fold) addFindings(scenario *Scenario, impact *sim.Impact) {
	var counted []finding.Rule
	for i := range impact.Causes {
		cause := &impact.Causes[i]
		severity := judge(f.c, scenario, impact, cause)
		if severity == 0 {
			continue
		}
		w := &f.c.Workloads[impact.Workload]
		found := Finding{
			Rule: cause.Rule, Layer: layerOf(scenario, cause), Severity: severity, Kind: w.Kind, Namespace: w.Namespace, Name: w.Name,
			Scenario: scenario, Impact: impact, Cause: cause,
		}
		if !slices.Contains(counted, cause.Rule) {
			counted, found.Scenarios = append(counted, cause.Rule), 1
		}
		f.keep(&found)
	}
}

func (f *fold) keep(found *Finding) {
	key := findingKey{found.Impact.Workload, found.Rule}
	kept, ok := f.findings[key]
	if !ok {
		kept = new(Finding)
		f.findings[key] = kept
	}
	scenarios := kept.Scenarios + found.Scenarios
	if !ok || compareExamples(found, kept) < 0 {
		*kept = *found
		kept.Impact = new(*found.Impact) // a copy, so that the rest of the result can be collected
	}
	kept.Scenarios = scenarios
}

// compareExamples puts first the scenario that shows a finding best: the worst, and of those the most everyday.
func compareExamples(a, b *Finding) int {
	count := func(condition bool) int {
		if condition {
			return 1
		}
		return 0
	}
	return cmp.Or(
		cmp.Compare(b.Severity, a.Severity),
		cmp.Compare(count(a.Cause.Secondary), count(b.Cause.Secondary)),
		cmp.Compare(a.Scenario.Scope, b.Scenario.Scope),
		cmp.Compare(count(a.Scenario.Mode == sim.Drain), count(b.Scenario.Mode == sim.Drain)),
		cmp.Compare(a.Impact.Certainty, b.Impact.Certainty),
		cmp.Compare(a.Impact.After, b.Impact.After),
		cmp.Compare(a.Scenario.rank, b.Scenario.rank),
	)
}

func (f *fold) merge(other *fold) {
	for _, found := range other.findings {
		f.keep(found)
	}
	for id := range f.fates {
		f.fates[id], f.doubts[id] = max(f.fates[id], other.fates[id]), f.doubts[id]|other.doubts[id]
	}
}
