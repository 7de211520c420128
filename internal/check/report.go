package check

import (
	"cmp"
	"slices"
	"strings"

	"github.com/squall-k8s/squall/internal/cluster"
	"github.com/squall-k8s/squall/internal/finding"
	"github.com/squall-k8s/squall/internal/object"
	"github.com/squall-k8s/squall/internal/rule"
	"github.com/squall-k8s/squall/internal/sim"
)

func (f *fold) report(failures []Failure, hits []rule.Hit, options *Options) *Report {
	r := &Report{Cluster: f.c, Namespace: f.namespace, Failures: failures, Doubts: f.doubts, Vitals: options.Vitals, Stranded: options.Stranded, Hidden: options.Hidden}
	r.etcdBackupsRead = options.EtcdBackups != nil
	f.addLoopFindings()
	f.addHits(hits)
	f.addPlanFindings(options)
	f.addHidden(&options.Hidden)
	for _, found := range f.findings {
		if !f.coveredByAnother(found) {
			found.reach = len(Reach(found.Outages))
			r.Findings = append(r.Findings, *found)
		}
	}
	for _, domain := range SoleDomains(f.c) {
		kind, name, layer := domain.Kind, domain.Name, finding.Zone
		if kind == "node" {
			layer = finding.Node
		}
		r.Findings = append(r.Findings, Finding{
			Rule: finding.SingleDomain, Layer: layer, Severity: finding.Medium, Kind: strings.ToUpper(kind[:1]) + kind[1:], Name: name, Workload: cluster.None, Scenarios: 1,
		})
	}
	for _, failure := range failures {
		if failure.Scenario.Mode == sim.Replace {
			r.Findings = append(r.Findings, f.diskFindings(failure.Scenario, failure.idleDisksLost)...)
		}
	}
	r.Coverage = options.Coverage
	r.addCoverage(false)
	for i := range r.Findings {
		if found := &r.Findings[i]; found.Origin.File == "" {
			found.Origin = f.c.Origin(found.Kind, found.Namespace, found.Name)
		}
	}
	slices.SortFunc(r.Findings, compareFindings)
	r.waive()
	r.narrow()
	slices.SortStableFunc(r.Findings, compareFindings)
	slices.SortFunc(r.Failures, func(a, b Failure) int {
		return cmp.Or(compareBools(b.Headless, a.Headless), cmp.Compare(b.Reach(), a.Reach()), cmp.Compare(b.Stuck, a.Stuck),
			cmp.Compare(b.Outage, a.Outage), cmp.Compare(b.Short, a.Short), cmp.Compare(a.Scenario.rank, b.Scenario.rank))
	})
	r.Standings = make([]Standing, len(f.c.Workloads))
	for id := range f.c.Workloads {
		if w := &f.c.Workloads[id]; f.covers(w.Namespace) {
			r.Doubts[id] |= w.Doubts
			r.Standings[id] = standingOf(w, f.fates[id])
		}
	}
	r.Survival = survivalOf(r.Standings)
	return r
}

// narrow leaves the findings of the report's namespace. Those outside it that bear on it are set aside, as its
// owners cannot mend them, and yet must hear of them.
func (r *Report) narrow() {
	if r.Namespace == "" {
		return
	}
	inside := func(f *Finding) bool {
		return f.Namespace == r.Namespace || f.Rule == finding.EtcdUnhealthy || f.Rule == finding.ValuesUnused || f.Kind == rule.EtcdBackupKind
	}
	r.Waived = slices.DeleteFunc(r.Waived, func(w Waived) bool { return !inside(&w.Finding) })
	r.Findings = slices.DeleteFunc(r.Findings, func(f Finding) bool {
		reaches := slices.ContainsFunc(Reach(f.Outages), func(id cluster.WorkloadID) bool { return r.Covers(r.Cluster.Workloads[id].Namespace) })
		if !inside(&f) && (reaches || bearsOnClaims(&f) || f.Rule == finding.ControlPlaneQuorum || f.Rule == finding.SingleDomain) {
			r.Outside = append(r.Outside, f)
		}
		return !inside(&f)
	})
}

// Reach is how many services the failure stops or impairs.
func (f *Failure) Reach() int { return f.Stuck + f.Outage + f.Impaired }

func (f *fold) fromFact(id cluster.WorkloadID, fact rule.Fact, severity finding.Severity) *Finding {
	doc, _ := finding.Lookup(string(fact.Rule()))
	found := &Finding{Rule: doc.Rule, Layer: doc.Layer, Severity: severity, Workload: id, Fact: fact}
	if id != cluster.None {
		w := &f.c.Workloads[id]
		found.Kind, found.Namespace, found.Name = w.Kind, w.Namespace, w.Name
	}
	return found
}

// addHits lets a rule speak where no simulation has shown as much.
func (f *fold) addHits(hits []rule.Hit) {
	for _, hit := range hits {
		found := f.fromFact(hit.Workload, hit.Fact, hit.Severity)
		found.Layer, found.Kind, found.Name = cmp.Or(hit.Layer, found.Layer), cmp.Or(found.Kind, hit.Kind), cmp.Or(found.Name, hit.Name)
		key := findingKey{found.Rule, found.Kind, found.Namespace, found.Name}
		if kept := f.findings[key]; kept == nil || kept.Severity < found.Severity {
			f.findings[key] = found
		}
	}
}

// coveredByAnother reports whether another finding on the same object is the place to begin.
func (f *fold) coveredByAnother(found *Finding) bool {
	other := func(rule finding.Rule) *Finding {
		return f.findings[findingKey{rule, found.Kind, found.Namespace, found.Name}]
	}
	switch found.Rule {
	case finding.SingleReplica:
		// One that stays down has a finding that says why, and a second replica would not mend that.
		return slices.ContainsFunc(finding.Docs(), func(doc finding.Doc) bool {
			worse := other(doc.Rule)
			return worse != nil && worse != found && worse.Cause != nil && worse.Cause.Provider == cluster.None && worse.Rule != finding.Preempted &&
				(worse.Own.Outcome == sim.Stuck || worse.Cause.Detail == sim.UntilRepaired) && worse.Scenario.Scope == OneNode && worse.Scenario.Mode == sim.Crash
		})
	case finding.StatefulSetStuck:
		// Freeing the pod brings back no replica while its disk is on the dead node.
		pinned := other(finding.VolumePinned)
		return found.Own.Outcome == sim.Degraded && pinned != nil && pinned.Severity >= found.Severity && pinned.Cause != nil &&
			pinned.Cause.Volume != cluster.None && f.c.Volumes[pinned.Cause.Volume].Home != cluster.None
	case finding.DependencyDown:
		// A workload's own frailty accounts for an outage, but not for a pod that is never deleted.
		return found.Cause != nil && f.frail[found.Workload] && found.Cause.Detail != sim.DeletionRefused
	case finding.SpreadNotEnforced:
		quorum := other(finding.QuorumLost)
		return other(finding.ColocatedReplicas) != nil || quorum != nil && quorum.Severity > finding.Low
	}
	return false
}

// diskFindings covers the disks that replacing the nodes would cost, beyond the findings of workloads. On
// people's own hardware nobody replaces every machine unawares, so there they are one low finding together.
func (f *fold) diskFindings(replace *Scenario, idle []cluster.VolumeID) (findings []Finding) {
	replaced := func(n cluster.NodeID) bool { _, ok := slices.BinarySearch(replace.Nodes, n); return ok }
	together := Finding{
		Rule: finding.VolumePinned, Layer: finding.Data, Severity: finding.Low, Kind: "Cluster", Namespace: f.namespace, Name: "local-disks",
		Workload: cluster.None, Scenario: replace, Scenarios: 1,
	}
	for id := range f.c.Volumes {
		v := &f.c.Volumes[id]
		if f.covers(v.Namespace) && len(v.Copies) > 0 && !f.c.Nodes[v.Copies[0]].Disposable && !slices.ContainsFunc(v.Copies, func(n cluster.NodeID) bool { return !replaced(n) }) {
			together.Disks = append(together.Disks, cluster.VolumeID(id))
		}
	}
	for _, id := range idle {
		if v := &f.c.Volumes[id]; f.covers(v.Namespace) && f.c.Nodes[v.Copies[0]].Disposable {
			findings = append(findings, Finding{
				Rule: finding.VolumePinned, Layer: finding.Data, Severity: finding.Critical, Kind: "PersistentVolumeClaim",
				Namespace: v.Namespace, Name: v.Name, Workload: cluster.None, Scenario: replace, Scenarios: 1, Disks: []cluster.VolumeID{id},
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
		together.Origin = f.originOfFirst(&together)
		findings = append(findings, together)
	}
	return findings
}

// originOfFirst gives the finding on all local disks a place in the manifests: that of the first workload with one.
func (f *fold) originOfFirst(disks *Finding) object.Origin {
	users := disks.HostPaths
	if i := slices.IndexFunc(disks.Disks, func(v cluster.VolumeID) bool { return len(f.c.Volumes[v].Users) > 0 }); i >= 0 {
		users = []cluster.WorkloadID{f.c.Pods[f.c.Volumes[disks.Disks[i]].Users[0]].Workload}
	}
	if len(users) == 0 {
		return object.Origin{}
	}
	w := &f.c.Workloads[users[0]]
	return f.c.Origin(w.Kind, w.Namespace, w.Name)
}

// compareFindings puts the worst first: by severity, by reach, by how everyday the failure is, and by what happens.
func compareFindings(a, b Finding) int {
	harm := func(f *Finding) (outcome sim.Outcome, scope Scope) {
		switch {
		case f.Impact != nil:
			return f.Impact.Outcome, f.Scenario.Scope
		case f.Fact != nil:
			return sim.Unaffected, Chosen // it is not so yet
		}
		return sim.Stuck + 1, OneNode // it is about the whole cluster
	}
	outcomeA, scopeA := harm(&a)
	outcomeB, scopeB := harm(&b)
	return cmp.Or(cmp.Compare(b.Severity, a.Severity), compareBools(b.Rule == finding.ControlPlaneQuorum, a.Rule == finding.ControlPlaneQuorum),
		cmp.Compare(b.reach, a.reach), cmp.Compare(scopeA, scopeB), cmp.Compare(outcomeB, outcomeA),
		cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Name, b.Name), cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Rule, b.Rule),
		cmp.Compare(a.Origin.File, b.Origin.File))
}
