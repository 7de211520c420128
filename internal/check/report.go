package check

import (
	"cmp"
	"slices"

	"github.com/squall-k8s/squall/internal/cluster"
	"github.com/squall-k8s/squall/internal/finding"
	"github.com/squall-k8s/squall/internal/sim"
)

func (f *fold) report(failures []Failure) *Report {
	r := &Report{Cluster: f.c, Namespace: f.namespace, Failures: failures, Doubts: f.doubts}
	for key, found := range f.findings {
		// One that stays down has a finding that says why, and a second replica is not where to begin.
		if key.rule != finding.SingleReplica || !f.staysDownAfterCrash(key.workload) {
			r.Findings = append(r.Findings, *found)
		}
	}
	if kind, name := soleDomain(f.c); kind != "" {
		layer := map[string]finding.Layer{"Node": finding.Node, "Zone": finding.Zone}[kind]
		r.Findings = append(r.Findings, Finding{Rule: finding.SingleDomain, Layer: layer, Severity: finding.Medium, Kind: kind, Name: name, Scenarios: 1})
	}
	for _, failure := range failures {
		if failure.Scenario.Mode == sim.Replace {
			r.Findings = append(r.Findings, f.diskFindings(failure.Scenario, failure.idleDisksLost)...)
		}
	}
	slices.SortFunc(r.Findings, compareFindings)
	slices.SortFunc(r.Failures, func(a, b Failure) int {
		return cmp.Or(cmp.Compare(b.Stuck+b.Outage, a.Stuck+a.Outage), cmp.Compare(b.Stuck, a.Stuck), cmp.Compare(b.Short, a.Short),
			cmp.Compare(a.Scenario.rank, b.Scenario.rank))
	})
	for id := range f.c.Workloads {
		if w := &f.c.Workloads[id]; f.covers(w.Namespace) {
			r.Doubts[id] |= w.Doubts
			r.Survival.count(w, f.fates[id])
		}
	}
	return r
}

func (f *fold) staysDownAfterCrash(w cluster.WorkloadID) bool {
	return slices.ContainsFunc(finding.Docs(), func(doc finding.Doc) bool {
		found := f.findings[findingKey{w, doc.Rule}]
		return found != nil && found.Impact.Outcome == sim.Stuck && found.Scenario.Scope == OneNode && found.Scenario.Mode == sim.Crash &&
			found.Rule != finding.Preempted
	})
}

func (s *Survival) count(w *cluster.Workload, worst fate) {
	switch {
	case !isService(w):
	case w.Doubts&(cluster.DoubtOwner|cluster.DoubtPods|cluster.DoubtPodZone) != 0:
		s.Unknown++
	case w.Ready == 0 && w.Desired == 0:
	case w.Ready == 0:
		s.Down++
	case worst == stuck:
		s.Stuck++
	case worst == headless:
		s.Headless++
	case worst == outage:
		s.Outage++
	default:
		s.Serving++
	}
}

// diskFindings covers the disks that replacing the nodes would cost, beyond the findings of workloads. On
// people's own hardware nobody replaces every machine unawares, so there they are one low finding together.
func (f *fold) diskFindings(replace *Scenario, idle []cluster.VolumeID) (findings []Finding) {
	replaced := func(n cluster.NodeID) bool { _, ok := slices.BinarySearch(replace.Nodes, n); return ok }
	together := Finding{
		Rule: finding.VolumePinned, Layer: finding.Data, Severity: finding.Low, Kind: "Cluster", Namespace: f.namespace, Name: "local-disks",
		Scenario: replace, Scenarios: 1,
	}
	for id := range f.c.Volumes {
		if v := &f.c.Volumes[id]; f.covers(v.Namespace) && replaced(v.Home) && !f.c.Nodes[v.Home].Disposable {
			together.Disks = append(together.Disks, cluster.VolumeID(id))
		}
	}
	for _, id := range idle {
		if v := &f.c.Volumes[id]; f.covers(v.Namespace) && f.c.Nodes[v.Home].Disposable {
			findings = append(findings, Finding{
				Rule: finding.VolumePinned, Layer: finding.Data, Severity: finding.Critical, Kind: "PersistentVolumeClaim",
				Namespace: v.Namespace, Name: v.Name, Scenario: replace, Scenarios: 1, Disks: []cluster.VolumeID{id},
			})
		}
	}
	for id := range f.c.Workloads {
		w := &f.c.Workloads[id]
		if f.covers(w.Namespace) && w.Style.Roams() && slices.ContainsFunc(w.Pods, func(p cluster.PodID) bool {
			pod := &f.c.Pods[p]
			return replaced(pod.Node) && !f.c.Nodes[pod.Node].Disposable && (pod.Class.HostData != "" ||
				slices.ContainsFunc(pod.Class.Volumes, func(v cluster.VolumeID) bool { return f.c.Volumes[v].HostPath }))
		}) {
			together.HostPaths = append(together.HostPaths, cluster.WorkloadID(id))
		}
	}
	if len(together.Disks)+len(together.HostPaths) > 0 {
		findings = append(findings, together)
	}
	return findings
}

// compareFindings puts the worst first: by severity, then by what happens, then by how everyday the failure is.
func compareFindings(a, b Finding) int {
	harm := func(f *Finding) (outcome sim.Outcome, scope Scope) {
		if f.Impact == nil {
			return sim.Stuck + 1, OneNode // it is about the whole cluster
		}
		return f.Impact.Outcome, f.Scenario.Scope
	}
	outcomeA, scopeA := harm(&a)
	outcomeB, scopeB := harm(&b)
	return cmp.Or(cmp.Compare(b.Severity, a.Severity), cmp.Compare(scopeA, scopeB), cmp.Compare(outcomeB, outcomeA),
		cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Name, b.Name), cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Rule, b.Rule))
}
