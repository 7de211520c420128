package report

import (
	"cmp"
	"slices"

	"github.com/squall-k8s/squall/internal/check"
	"github.com/squall-k8s/squall/internal/cluster"
	"github.com/squall-k8s/squall/internal/finding"
	"github.com/squall-k8s/squall/internal/plan"
	"github.com/squall-k8s/squall/internal/sim"
)

// Simulation is one scenario with its result.
type Simulation struct {
	Cluster  *cluster.Cluster
	Scenario *check.Scenario
	Result   *sim.Result
	// Namespace is the one that Result was narrowed to, or "".
	Namespace string
	// Stranded are the workloads of manifests with pods that no node takes.
	Stranded []plan.Stranded
}

// waitingPod is a pod that is still waiting when all has settled.
type waitingPod struct {
	Namespace string `json:"namespace"`
	Pod       string `json:"pod"`
	// Replacement says that it is the pod made in place of Pod that waits.
	Replacement bool   `json:"replacement"`
	Reason      string `json:"reason"`
	id          cluster.PodID
}

func (s Simulation) waiting() []waitingPod {
	pods := []waitingPod{}
	for i := range s.Result.Impacts {
		pods = append(pods, waitingOf(s.Cluster, &s.Result.Impacts[i])...)
	}
	return pods
}

func waitingOf(c *cluster.Cluster, impact *sim.Impact) (pods []waitingPod) {
	for j := range impact.Causes {
		cause := &impact.Causes[j]
		pod := waitingPod{c.Workloads[impact.Workload].Namespace, c.Pods[cause.Pod].Name, true, "", cause.Pod}
		switch {
		case cause.Verdict != nil:
			pod.Reason = "Pending: " + Verdict(c, cause.Verdict)
		case cause.Provider != cluster.None && cause.Edge == nil && cause.Wait == cluster.Never && cause.Rule != finding.ControlPlaneQuorum && cause.Detail != sim.NoFailover:
			pod.Replacement, pod.Reason = false, "waits for "+providerName(c, cause.Provider)
		case cause.Rule == finding.VolumeAttachStuck && cause.Detail != sim.ForcedDetach:
			pod.Reason = "ContainerCreating: Multi-Attach error for " + teller{c, impact, cause}.volume() + ", which is attached to node " + nodeName(c, cause.Node)
		case (cause.Rule == finding.StatefulSetStuck || cause.Rule == finding.JobStuck) && !cause.Secondary:
			pod.Replacement, pod.Reason = false, "Terminating: node "+nodeName(c, cause.Node)+" never confirms that it has stopped"
		default:
			continue
		}
		pods = append(pods, pod)
	}
	return pods
}

// causeGroup is the causes of one impact that differ only in their pod.
type causeGroup []*sim.Cause

func groupCauses(impact *sim.Impact) (groups []causeGroup) {
	for i := range impact.Causes {
		cause := &impact.Causes[i]
		at := slices.IndexFunc(groups, func(g causeGroup) bool {
			return g[0].Rule == cause.Rule && g[0].Detail == cause.Detail && g[0].Provider == cause.Provider
		})
		if at < 0 {
			at, groups = len(groups), append(groups, nil)
		}
		groups[at] = append(groups[at], cause)
	}
	return groups
}

func (s Simulation) gaps() []gap {
	doubts := make([]cluster.Doubts, len(s.Cluster.Workloads))
	for id := range doubts {
		// Pods that were not read may be on the targets.
		doubts[id] = s.Cluster.Workloads[id].Doubts & (cluster.DoubtPods | cluster.DoubtPodZone)
	}
	for _, impact := range s.Result.Impacts {
		doubts[impact.Workload] |= impact.Doubts
	}
	return append(gaps(s.Cluster, doubts), planGaps(s.Cluster, s.Stranded)...)
}

func (s Simulation) assumptions() []string {
	list := assumptions(s.Cluster, false)
	if s.Scenario.Mode == sim.Upgrade {
		list = append(list, "Each node is drained, is away for "+span(s.Scenario.After)+" and is uncordoned, with the control plane first. "+
			"The next follows at once. One whose drain does not finish is passed over, so that later hangs show too.")
	}
	if len(s.Scenario.Draining) > 0 {
		list = append(list, "The drain begins at the moment of the failure. The drained nodes stay up, and stay cordoned.")
	}
	return append(list, s.orderAssumptions()...)
}

func (s Simulation) orderAssumptions() (list []string) {
	if s.Result.Averaged {
		list = append(list, "Nodes that fail together are tainted in arbitrary order. The timeline shows one order, and recovery times are the mean of several.")
	}
	if slices.ContainsFunc(s.Result.Impacts, func(i sim.Impact) bool { return i.Varies }) {
		list = append(list, "Where the result depends on the order of events, each workload is shown at its worst. Not all of those need happen together.")
	}
	return list
}

// byHarm returns the impacts with the worst first.
func (s Simulation) byHarm() []sim.Impact {
	impacts := slices.Clone(s.Result.Impacts)
	harm := func(i *sim.Impact) int {
		switch {
		case i.Data == sim.DataLost:
			return 6
		case belongsToNode(s.Cluster, i):
			return 0
		case i.Outcome == sim.Stuck:
			return 5
		case i.BlocksDrain():
			return 4
		case i.Outcome == sim.Outage:
			return 3
		case i.After < i.Before, i.Impaired != 0:
			return 2
		}
		return 1
	}
	slices.SortStableFunc(impacts, func(a, b sim.Impact) int { return cmp.Compare(harm(&b), harm(&a)) })
	return impacts
}

// belongsToNode reports whether all that a workload lost is pods that are there for their node.
func belongsToNode(c *cluster.Cluster, impact *sim.Impact) bool {
	style := c.Workloads[impact.Workload].Style
	ofNode := (style == cluster.Static || style == cluster.Daemon) && impact.Min < impact.Before
	return (ofNode || len(impact.Causes) > 0) && !slices.ContainsFunc(impact.Causes, func(c sim.Cause) bool { return c.Detail != sim.OwnNode })
}

func unharmed(i *sim.Impact) bool {
	return i.Outcome == sim.Unaffected && len(i.Causes) == 0 && i.After == i.Before
}

func (s Simulation) drains() bool { return s.Scenario.Mode.Drains() || len(s.Scenario.Draining) > 0 }

// hangsAt names the first node whose drain a workload blocks, or is "".
func hangsAt(c *cluster.Cluster, impact *sim.Impact) string {
	if i := slices.IndexFunc(impact.Causes, func(cause sim.Cause) bool { return cause.Rule == finding.DrainBlocked }); i >= 0 {
		return nodeName(c, impact.Causes[i].Node)
	}
	return ""
}
