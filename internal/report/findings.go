package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/squall-k8s/squall/internal/check"
	"github.com/squall-k8s/squall/internal/cluster"
	"github.com/squall-k8s/squall/internal/finding"
	"github.com/squall-k8s/squall/internal/sim"
)

// told is a finding in words.
type told struct {
	*check.Finding
	account
	consequence, when string
}

func tellFinding(c *cluster.Cluster, f *check.Finding) told {
	t := told{Finding: f}
	switch {
	case f.Rule == finding.SingleDomain:
		t.consequence, t.when = "everything is down", strings.ToLower(f.Kind)+" "+f.Name+" is lost"
		t.account = account{
			why:  choose(f.Kind == "Node", "it is the only node", "it holds every node"),
			mend: choose(f.Kind == "Node", "add nodes", "add nodes in another zone") + ", or keep backups elsewhere",
		}
	case f.Impact == nil:
		t.consequence, t.when, t.account = "data lost", when(f.Scenario), tellDisks(c, f)
	default:
		t.consequence, t.when, t.account = consequence(c, f.Impact), when(f.Scenario), tell(c, f.Impact, f.Cause)
		switch f.Rule {
		case finding.DrainBlocked:
			t.consequence = "the drain never finishes"
		case finding.JobFailed:
			t.consequence = "the Job fails"
		case finding.ColocatedReplicas:
			t.account = teller{c, f.Impact, f.Cause}.colocated(choose(f.Scenario.Scope == check.OneZone, "zone", "node"))
		}
	}
	return t
}

func tellDisks(c *cluster.Cluster, f *check.Finding) account {
	const mend = "back these disks up, and restore them before a machine is retired"
	if f.Kind == "PersistentVolumeClaim" {
		return account{"no pod uses it, and it is on the disk of node " + nodeName(c, c.Volumes[f.Disks[0]].Home) + ", which goes with the machine",
			"these idle claims are on disks that go with their machines", "back the claim up, or delete it if it is not needed"}
	}
	names := claimNames(c, f.Disks)
	for _, id := range f.HostPaths {
		names = append(names, "a hostPath of "+workloadName(&c.Workloads[id]))
	}
	return account{why: fmt.Sprintf("the nodes' own disks hold %s: %s", counted(len(names), "volume"), some(names, 4)), mend: mend}
}

func (t *told) message() string {
	return fmt.Sprintf("%s when %s: %s", t.consequence, t.when, t.why)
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
	var general cluster.Doubts
	for _, failure := range r.Failures {
		general |= failure.Doubts
	}
	list := gaps(c, general, r.Doubts)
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
	if c.NodeCount > 1 && !slices.ContainsFunc(c.Nodes, func(n cluster.Node) bool { return n.ZoneName() != "" }) {
		list = append(list, gap{Subject: "loss of a zone", Reason: "no node is known to have the label topology.kubernetes.io/zone"})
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
		if len(worst) < limit && failure.Stuck+failure.Outage > 0 && failure.Scenario.Scope != check.Everything {
			worst = append(worst, failure)
		}
	}
	return worst
}
