// Package report turns results into sentences, for people and for programs. It is the only place that does.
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

// SchemaVersion is that of all JSON output. Fields may be added within a version.
const SchemaVersion = 1

func choose[T string | int](condition bool, then, otherwise T) T {
	if condition {
		return then
	}
	return otherwise
}

// some joins the first few items, and counts the rest.
func some(items []string, limit int) string {
	if len(items) > limit+1 {
		return fmt.Sprintf("%s and %d more", strings.Join(items[:limit], ", "), len(items)-limit)
	}
	return strings.Join(items, ", ")
}

func objectName(kind, namespace, name string) string {
	return strings.TrimPrefix(namespace+"/"+strings.ToLower(kind)+"/"+name, "/")
}

func workloadName(w *cluster.Workload) string {
	return objectName(w.Kind, w.Namespace, w.Name) + choose(w.Part == "", "", " ("+w.Part+")")
}

func claimNames(c *cluster.Cluster, volumes []cluster.VolumeID) (names []string) {
	for _, id := range volumes {
		names = append(names, c.Volumes[id].Namespace+"/"+c.Volumes[id].Name)
	}
	slices.Sort(names)
	return names
}

func nodeName(c *cluster.Cluster, n cluster.NodeID) string {
	if n == cluster.None {
		return ""
	}
	return c.Nodes[n].Name
}

func nodeNames(c *cluster.Cluster, nodes []cluster.NodeID) (names []string) {
	for _, n := range nodes {
		names = append(names, nodeName(c, n))
	}
	return names
}

// when completes the sentence "when ...".
func when(s *check.Scenario) string {
	if len(s.DrainTargets) > 0 {
		return happening(s.Mode, s.Targets) + " while " + happening(sim.Drain, s.DrainTargets)
	}
	return happening(s.Mode, s.Targets)
}

func happening(mode sim.Mode, targets []string) string {
	subject, many := strings.Replace(targets[0], "/", " ", 1), true
	switch kind, name, _ := strings.Cut(targets[0], "/"); {
	case len(targets) > 1:
		subject = strings.Join(targets, ", ")
	case kind == cluster.AllTarget:
		subject = "all nodes"
	case kind == cluster.WorkersTarget:
		subject = "all worker nodes"
	case kind == "label":
		subject = "the nodes with " + name
	case kind == cluster.ExternalKind:
		subject, many = "machine "+name, false
	case kind != "node" && mode == sim.Crash:
		return subject + " goes dark"
	default:
		many = false
	}
	verbs := map[sim.Mode][2]string{
		sim.Crash:   {"crashes", "crash"},
		sim.Delete:  {"is deleted", "are deleted"},
		sim.Fence:   {"crashes and is fenced", "crash and are fenced"},
		sim.Drain:   {"is drained", "are drained"},
		sim.Replace: {"is replaced", "are replaced"},
		sim.Reboot:  {"restarts", "restart"},
		sim.Upgrade: {"is upgraded", "are upgraded in turn"},
	}[mode]
	return subject + " " + choose(many, verbs[1], verbs[0])
}

// consequence says in a few words what happens to a workload.
func consequence(c *cluster.Cluster, impact *sim.Impact) string {
	var text string
	switch {
	case impact.Before == 0 && impact.After > 0:
		text = "down today, back after " + span(impact.Recovery)
	case impact.Before == 0:
		text = "down already"
	case impact.Outcome == sim.Unaffected:
		text = "keeps serving"
	case impact.Outcome == sim.Stuck && slices.ContainsFunc(impact.Causes, func(c sim.Cause) bool { return c.Rule == finding.ControlPlaneQuorum }):
		text = "down until the control plane is back"
	case impact.Outcome == sim.Stuck && c.Workloads[impact.Workload].Style == cluster.Foreign:
		text = "down until its operator acts"
	case impact.Outcome == sim.Stuck:
		text = "down until someone acts"
	case impact.Interruptions > 1:
		text = fmt.Sprintf("down %d times, for %s in all", impact.Interruptions, span(impact.Downtime))
	case impact.Outcome == sim.Outage:
		text = "down for " + span(impact.Downtime)
	case impact.Min == impact.Before: // it is only impaired
	case impact.After >= impact.Before:
		text = fmt.Sprintf("serves with %d of %d, whole after %s", impact.Min, impact.Before, span(impact.Recovery))
	}
	if impact.After > 0 && impact.After < impact.Before {
		text = strings.TrimPrefix(fmt.Sprintf("%s, left with %d of %d", text, impact.After, impact.Before), ", ")
	}
	if impact.Failover > 0 {
		text += ", no writes for " + span(impact.Failover)
	}
	if impact.Impaired != 0 {
		text = strings.TrimPrefix(text+", impaired "+lasting(impact.Impaired), ", ")
	}
	return text + map[sim.Data]string{sim.DataUnreachable: ", data unreachable", sim.DataLost: ", data lost"}[impact.Data]
}

// Capitalised starts a sentence. All of squall's own words are ASCII.
func Capitalised(text string) string {
	if text == "" || text[0] < 'a' || text[0] > 'z' {
		return text
	}
	return strings.ToUpper(text[:1]) + text[1:]
}
