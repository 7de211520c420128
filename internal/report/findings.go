package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/squall-k8s/squall/internal/backup/coverage"
	"github.com/squall-k8s/squall/internal/check"
	"github.com/squall-k8s/squall/internal/cluster"
	"github.com/squall-k8s/squall/internal/drift/hidden"
	"github.com/squall-k8s/squall/internal/finding"
	"github.com/squall-k8s/squall/internal/sim"
)

// told is a finding in words.
type told struct {
	*check.Finding
	account
	evidence
	// when is "" for a finding that no scenario gave.
	consequence, when string
}

func tellFinding(c *cluster.Cluster, f *check.Finding) told {
	t := told{Finding: f}
	backups, onBackups := f.Fact.(*coverage.Finding)
	switch {
	case f.Rule == finding.SingleDomain:
		t.consequence, t.when = "everything is down", strings.ToLower(f.Kind)+" "+f.Name+" is lost"
		t.account = account{
			why:  choose(f.Kind == "Node", "it is the only node", "it holds every node"),
			mend: choose(f.Kind == "Node", "add nodes", "add nodes in another zone") + ", or keep backups elsewhere",
		}
	case f.Rule == finding.DriftHidden:
		t.consequence, t.account, t.evidence = tellHidden(f.Fact.(*hidden.Drift))
	case f.Rule == finding.VolumeOrphan:
		t.consequence, t.account, t.evidence = tellOrphan(f.Fact.(hidden.Orphan))
	case onBackups:
		t.consequence, t.account = tellCoverage(backups)
	case f.Scenario == nil:
		t.consequence, t.account = tellFact(c, f)
	case f.Rule == finding.ControlPlaneQuorum:
		t.consequence, t.when, t.account = "the control plane stops", when(f.Scenario), tellControlPlane(c, f)
	case f.Impact == nil && f.Rule == finding.DependencyDown:
		t.consequence, t.when = "others stop with it", when(f.Scenario)
		t.account = account{"nothing stands in for it", "nothing stands in for these", "run a second in another failure domain, or accept it with a waiver"}
		if f.Workload != cluster.None {
			t.consequence, t.account = "down already, and holds up others", account{"they need it in order to recover", "others need these in order to recover", "bring it back"}
		}
	case f.Impact == nil:
		t.consequence, t.when, t.account = "data lost", when(f.Scenario), tellDisks(c, f)
	case f.Rule == finding.TargetMissed:
		t.consequence, t.when = consequence(c, f.Impact), when(f.Scenario)
		t.account = account{"its recovery target is " + span(f.Target), "each misses its recovery target", "mend its other findings, or raise the target"}
	default:
		t.consequence, t.when, t.account = consequence(c, f.Impact), when(f.Scenario), tell(c, f.Own, f.Cause)
		t.refine(c)
	}
	return t
}

// refine adds what only the scenario, and not the cause alone, can tell.
func (t *told) refine(c *cluster.Cluster) {
	teller, domain := teller{c, t.Own, t.Cause}, "node"
	if t.Scenario.Domain != nil {
		domain = t.Scenario.Domain.Kind
	}
	switch t.Rule {
	case finding.DrainBlocked:
		t.consequence = "the drain never finishes"
	case finding.JobFailed:
		t.consequence = "the Job fails"
	case finding.TrafficGap:
		t.consequence = "loses some requests"
	case finding.ColocatedReplicas:
		t.account = teller.colocated(domain)
	case finding.SpreadNotEnforced:
		t.account = teller.mayColocate(domain)
	case finding.QuorumLost:
		if t.account = teller.quorumLost(domain); t.Scenario.Scope == check.TwoNodes {
			t.general, t.mend = "a drained member has nowhere to go, so one crash during maintenance takes the quorum", "keep a spare node that a drained member can move to, or run five members"
		}
	case finding.NoCapacity:
		if n := c.Pods[t.Cause.Pod].Node; n != cluster.None && t.Cause.Volume == cluster.None {
			if i := slices.IndexFunc(t.Shortfalls, func(s sim.Shortfall) bool { return s.Pool == c.Nodes[n].Pool }); i >= 0 {
				t.mend = strings.Replace(t.mend, "add a node", additionWords(additions(c, t.Shortfalls[i:i+1])), 1)
			}
		}
	}
	if loop, ok := t.Fact.(check.Loop); ok {
		t.why += ": " + loopWords(c, loop.Loop)
	}
	if t.Target != cluster.Never {
		t.consequence += ", within its target"
	}
}

func tellControlPlane(c *cluster.Cluster, f *check.Finding) account {
	part := f.Outages[0].Provider
	a := account{why: partWords(c, part, f.Scenario.Extent), mend: "run three control-plane nodes"}
	switch provider := &c.Providers[part]; {
	case len(provider.Nodes) == 0:
		a.mend = "run more of these machines, in different failure domains"
	case f.Scenario.Domain != nil:
		a.mend = "place the control-plane nodes so that no " + f.Scenario.Domain.Kind + " holds a majority, which takes three"
	case len(provider.Nodes) < provider.Size:
		a.mend = "bring back the members that are down"
	}
	return a
}

func tellDisks(c *cluster.Cluster, f *check.Finding) account {
	const mend = "back these disks up, and restore them before a machine is retired"
	if f.Kind == "PersistentVolumeClaim" {
		return account{"no pod uses it, and it is on the disk of node " + nodeName(c, c.Volumes[f.Disks[0]].Copies[0]) + ", which goes with the machine",
			"these idle claims are on disks that go with their machines", "back the claim up, or delete it if it is not needed"}
	}
	names := claimNames(c, f.Disks)
	for _, id := range f.HostPaths {
		names = append(names, "a hostPath of "+workloadName(&c.Workloads[id]))
	}
	return account{why: fmt.Sprintf("the nodes' own disks hold %s: %s", counted(len(names), "volume"), some(names, 4)), mend: mend}
}

// reason says when and why.
func (t *told) reason() string { return choose(t.when == "", t.why, "when "+t.when+": "+t.why) }

func (t *told) message(c *cluster.Cluster) string {
	text := t.consequence + choose(t.when == "", ": ", " ") + t.reason()
	if others := meanwhile(c, t.Outages, 3); others != "" {
		text += "; meanwhile " + others
	}
	return text
}

// caveat says in a word why a result is less than firm, or is "".
func caveat(impact *sim.Impact) string {
	switch {
	case impact == nil:
		return ""
	case impact.Certainty == sim.Unknown:
		return choose(impact.Varies, " (at worst; unsure)", " (unsure)")
	}
	return choose(impact.Varies, " (at worst)", "")
}

func checkGaps(r *check.Report) []gap {
	c := r.Cluster
	list := gaps(c, r.Doubts)
	var down []string
	for id := range c.Workloads {
		w := &c.Workloads[id]
		if r.Covers(w.Namespace) && w.Ready == 0 && w.Desired > 0 && w.Style != cluster.Batch && w.Doubts&cluster.DoubtPods == 0 {
			down = append(down, workloadName(w))
		}
	}
	if len(down) > 0 {
		list = append(list, gap{Subject: "workloads that are down already", Reason: "they have no Ready pod to lose", Workloads: down})
	}
	list = append(list, outsideGaps(r)...)
	if names := unrequested(c); len(names) > 0 && c.Sized() {
		list = append(list, gap{Subject: "room for pods with no requests", Reason: "they request no CPU or no memory, so they fit anywhere on paper", Workloads: names})
	}
	return slices.Concat(list, planGaps(c, r.Stranded), domainGaps(c), vitalsGaps(c, r.Vitals), hiddenGaps(&r.Hidden), coverageGaps(r, false))
}

func outsideGaps(r *check.Report) (list []gap) {
	if len(r.Outside) > 0 {
		names := make([]string, len(r.Outside))
		for i, f := range r.Outside {
			names[i] = fmt.Sprintf("%s %s on %s", f.Severity, f.Rule, objectName(f.Kind, f.Namespace, f.Name))
		}
		list = append(list, gap{Subject: "findings outside namespace " + r.Namespace + " that bear on it", Reason: some(names, 3) + "; leave out -n to see them"})
	}
	return list
}

// counts returns how many nodes and workloads a report covers.
func counts(r *check.Report) (nodes, workloads int) {
	for i := range r.Cluster.NodeCount {
		if !r.Cluster.Nodes[i].Placeholder() {
			nodes++
		}
	}
	for i := range r.Cluster.Workloads {
		if r.Covers(r.Cluster.Workloads[i].Namespace) {
			workloads++
		}
	}
	return nodes, workloads
}

// worstFailures returns the few scenarios that stop the most.
func worstFailures(r *check.Report, limit int) (worst []check.Failure) {
	for _, failure := range r.Failures {
		if len(worst) < limit && (failure.Reach() > 0 || failure.Headless) && failure.Scenario.Scope != check.Everything && !r.Cluster.Imagined() {
			worst = append(worst, failure)
		}
	}
	return worst
}
