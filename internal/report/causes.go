package report

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/squall-k8s/squall/internal/cluster"
	"github.com/squall-k8s/squall/internal/finding"
	"github.com/squall-k8s/squall/internal/sched"
	"github.com/squall-k8s/squall/internal/sim"
	"github.com/squall-k8s/squall/internal/timing"
)

// account is a cause in words.
type account struct {
	// why is about this workload, and general about any number that share the cause.
	why, general string
	mend         string
}

// teller has what is needed to put one cause into words.
type teller struct {
	c      *cluster.Cluster
	impact *sim.Impact
	*sim.Cause
}

const fenceNodes = "fence dead nodes"

func tell(c *cluster.Cluster, impact *sim.Impact, cause *sim.Cause) account {
	t := teller{c, impact, cause}
	switch cause.Rule {
	case finding.SingleReplica:
		return t.singleReplica()
	case finding.ColocatedReplicas:
		return account{t.allReplicas() + " there", "all replicas of each are in one place", "spread the replicas with a topology spread constraint"}
	case finding.DrainUnguarded:
		return account{t.allReplicas() + " evicted at once, and no budget holds one back", "a drain evicts all replicas of each at once",
			"add a PodDisruptionBudget with maxUnavailable: 1"}
	case finding.StatefulSetStuck:
		return t.statefulSetStuck()
	case finding.StatefulSetOrdered:
		return account{fmt.Sprintf("%s is not made again while %s is not Ready", t.pod(), t.other()),
			"a lost pod is not made again while a lower ordinal is not Ready", "cure that pod, or use podManagementPolicy: Parallel"}
	case finding.SlowEviction:
		return t.slowEviction()
	case finding.EvictionHalted:
		return account{"so many nodes are down that Kubernetes stops evicting, and " + t.pod() + " stays where it is",
			"so many nodes are down that Kubernetes stops evicting", fenceNodes + ", or label zones by what fails together"}
	case finding.NodePinned:
		return t.nodePinned()
	case finding.VolumePinned:
		return t.volumePinned()
	case finding.VolumeAttachStuck:
		return t.attachStuck()
	case finding.NoCapacity:
		return t.noCapacity()
	case finding.PlacementBlocked:
		return t.placementBlocked()
	case finding.Preempted:
		by := workloadName(&c.Workloads[c.Pods[cause.Other].Workload])
		return account{t.pod() + " is pushed out to make room for " + by, "each is pushed out to make room for a more important pod", "add capacity, or raise its priority"}
	case finding.NeverReady:
		return account{t.pod() + " comes back on a revision that does not become Ready", "a lost pod comes back on a revision that does not become Ready", "finish the rollout, or roll it back"}
	case finding.UnmanagedPod:
		if cause.Detail == sim.NotRestarted {
			return account{"its restartPolicy is Never, and no controller makes it again", "nothing restarts these pods or makes them again", "run it from a Deployment or StatefulSet"}
		}
		return account{"it has no controller, so nothing makes it again", "these pods have no controller, so nothing makes them again", "run it from a Deployment or StatefulSet"}
	case finding.EphemeralState:
		return t.ephemeralState()
	case finding.JobStuck:
		return account{t.pod() + " stays Terminating, and the Job replaces only pods that have failed", "each Job waits for a pod that stays Terminating",
			"use podReplacementPolicy: TerminatingOrFailed, or " + fenceNodes}
	case finding.JobFailed:
		return account{"losing " + t.pod() + " counts as a failure, and the Job may have no more", "losing a pod uses up each Job's last retry", "raise backoffLimit"}
	default:
		return t.drainBlocked()
	}
}

func (t teller) pod() string { return t.c.Pods[t.Pod].Name }

func (t teller) other() string {
	if t.Other == cluster.None {
		return "another pod"
	}
	return t.c.Pods[t.Other].Name
}

func (t teller) volume() string {
	if t.Volume == cluster.None {
		return "its volume"
	}
	return "volume " + t.c.Volumes[t.Volume].Name
}

func (t teller) allReplicas() string {
	return choose(t.impact.Before == 2, "both replicas are", fmt.Sprintf("all %d replicas are", t.impact.Before))
}

func (t teller) onLonghorn() bool {
	return slices.ContainsFunc(t.c.Pods[t.Pod].Class.Volumes, func(v cluster.VolumeID) bool { return t.c.Volumes[v].Longhorn })
}

func (t teller) singleReplica() account {
	if desired := t.c.Workloads[t.impact.Workload].Desired; desired > 1 {
		return account{fmt.Sprintf("only 1 of its %d pods is Ready", desired), "only one pod of each is Ready", "cure the pods that are not Ready"}
	}
	const shortestWise = 90 * time.Second
	class, mend := t.c.Pods[t.Pod].Class, "add a replica"
	if class.HostData != "" || len(class.Volumes) > 0 {
		mend += " if its storage allows"
	}
	if class.EvictUnreachable > shortestWise {
		mend += ", or tolerate a lost node for " + span(shortestWise) + " only"
	}
	return account{"it has one replica", "each has one replica", mend}
}

func (t teller) statefulSetStuck() account {
	a := account{
		why:     t.pod() + " stays Terminating, and a StatefulSet never starts a second pod of that name",
		general: "a pod stays Terminating on the dead node, and a StatefulSet never starts a second of that name",
		mend:    fenceNodes + " with the out-of-service taint",
	}
	switch {
	case t.Secondary:
		a.why = "even once evicted, " + a.why
	case len(t.c.Workloads[t.impact.Workload].Pods) == 1:
		a.why = "its only pod stays Terminating, and a StatefulSet never starts a second"
	}
	if t.onLonghorn() {
		a.mend = "set Longhorn's node-down-pod-deletion-policy, or " + fenceNodes
	} else if t.impact.Before == 1 && len(t.c.Pods[t.Pod].Class.Volumes) == 0 {
		a.mend = "run it as a Deployment, or " + fenceNodes
	}
	return a
}

func (t teller) slowEviction() account {
	const mend = "tolerate node.kubernetes.io/unreachable for a limited time, such as 90 s"
	switch t.Detail {
	case sim.Forever:
		return account{"it tolerates an unreachable node for ever, so " + t.pod() + " is never evicted", "each tolerates an unreachable node for ever, so it is never evicted", mend}
	case sim.Rebound:
		return account{"it tolerates the dead node's NoSchedule taint, so its replacement is sent there again",
			"each tolerates the dead node's NoSchedule taint, so its replacement is sent there again", "do not tolerate node.kubernetes.io/unreachable:NoSchedule"}
	}
	return account{"it tolerates an unreachable node for " + span(t.Wait) + ", which is most of the wait", "a long toleration makes up most of the wait",
		"lower tolerationSeconds for node.kubernetes.io/unreachable"}
}

func (t teller) nodePinned() account {
	switch t.Detail {
	case sim.OwnNode:
		return account{t.pod() + " belongs to its node", "each pod belongs to its node", ""}
	case sim.NamedNode:
		return account{"its template names the node, so every replacement goes there too", "each names the node in its template", "remove nodeName from the template"}
	}
	return account{"its node selector or affinity matches no other usable node", "the node selector or affinity of each matches no other usable node",
		"give the label to another node, or loosen the selector"}
}

func (t teller) volumePinned() account {
	home := cluster.NodeID(cluster.None)
	if t.Volume != cluster.None {
		home = t.c.Volumes[t.Volume].Home
	}
	switch {
	case t.Detail == sim.DiskGone:
		return account{t.volume() + " is on the disk of node " + nodeName(t.c, home) + ", and goes with the machine", "each keeps data on a disk that goes with the machine",
			"move the data to network storage, and back it up"}
	case home != cluster.None:
		return account{t.volume() + " is on the disk of node " + nodeName(t.c, home) + ", so the pod can run nowhere else", "each has a volume on one node's disk, and can run nowhere else",
			"move the data to network or replicated storage"}
	}
	return account{"no usable node is left that can reach " + t.volume(), "each has a volume that no usable node can reach",
		"keep a spare node in the volume's zone, or use storage that spans zones"}
}

func (t teller) attachStuck() account {
	forced := span(timing.ForceDetachAfter)
	a := account{general: "the replacement of each waits for a volume that the dead node holds", mend: fenceNodes + ", or use a ReadWriteMany volume"}
	if t.onLonghorn() {
		a.mend = "set Longhorn's node-down-pod-deletion-policy, or " + fenceNodes
	}
	switch {
	case t.Detail == sim.ForcedDetach:
		a.why = "after the old pod was removed, " + t.volume() + " waited " + forced + " more for the forced detach"
	case t.Detail == sim.NoForcedDetach:
		a.why = t.volume() + " stays attached to node " + nodeName(t.c, t.Node) + ", as forced detach is switched off"
	case t.Detail == sim.HeldByRunning:
		a = account{"its replacement waits for " + t.volume() + ", which another pod uses on another node", "the pods of each share a volume that only one node can hold",
			"use a ReadWriteMany volume, or one volume for each pod"}
	case t.Refusal.Filters != 0:
		a.why = "its replacement cannot be scheduled while " + t.other() + ", which stays Terminating, holds " + t.volume() + " (ReadWriteOncePod)"
	default:
		a.why = "its replacement cannot attach " + t.volume() + ": first someone must remove " + t.other() + " from the dead node, and then the forced detach " +
			choose(t.c.Timings.DisableForceDetachOnTimeout, "is switched off", "takes "+forced+" more")
	}
	return a
}

func (t teller) noCapacity() account {
	a := account{"no usable node is left", "no node that they may use has room", "add a node, or lower requests"}
	if t.Refusal.Filters&sched.Room == 0 {
		a.general, a.mend = "no usable node is left for them", "add a node"
		return a
	}
	lacking := "enough " + string(t.c.Resources[t.Refusal.Short].Name)
	if t.Refusal.Short == cluster.PodSlots {
		lacking = "a pod slot"
	} else if t.c.Resources[t.Refusal.Short].Attach {
		lacking = "a slot to attach a volume"
	}
	a.why = "no node that it may use has " + lacking + " left"
	if t.Volume != cluster.None {
		a.why, a.mend = "no node that can reach "+t.volume()+" has "+lacking+" left", "add a node where the volume is, or lower requests"
	}
	return a
}

func (t teller) placementBlocked() account {
	class := t.c.Pods[t.Pod].Next
	blocked := func(what, over, mend string) account {
		return account{"its replacement stays Pending: " + what + over + " allows no other node", "replacements stay Pending: " + what + " allows no other node", mend}
	}
	over := func(terms []cluster.Term) string {
		keys := make([]string, len(terms))
		for i, term := range terms {
			keys[i] = term.Topology.Key
		}
		return " over " + strings.Join(slices.Compact(keys), " and ")
	}
	switch filters := t.Refusal.Filters; {
	case t.Detail == sim.OutOfTurn:
		const why = "a later pod can come back first and use up the skew that topology spread allows, and OrderedReady then waits for ever"
		return account{why, why, "use podManagementPolicy: Parallel, or raise maxSkew"}
	case filters&sched.Repelled != 0:
		return blocked("another pod's anti-affinity", "", "add a node, or make that anti-affinity preferred")
	case filters&sched.AntiAffinity != 0:
		return blocked("required anti-affinity", over(class.AntiAffinity), "keep a spare node or zone, or use a spread constraint instead")
	case filters&sched.Affinity != 0:
		return blocked("required pod affinity", over(class.Affinity), "make the affinity preferred, or "+fenceNodes)
	case filters&(sched.Spread|sched.SpreadLabel) != 0:
		return t.spreadBlocked(class, blocked, over)
	case filters&sched.Ports != 0:
		return blocked("the host port", "", "keep a spare node, or publish the port through a Service")
	}
	return blocked("a disk that is in use", "", "give each pod a claim of its own")
}

func (t teller) spreadBlocked(class *cluster.Class, blocked func(what, over, mend string) account, over func([]cluster.Term) string) account {
	var terms []cluster.Term
	var steps []string
	for _, spread := range class.Spread {
		terms = append(terms, spread.Term)
		if !spread.HonorTaints {
			steps = append(steps, "set nodeTaintsPolicy: Honor")
		}
		if spread.MinDomains > 1 {
			steps = append(steps, "keep minDomains below the number of domains")
		}
	}
	if slices.Sort(steps); len(steps) == 0 {
		steps = []string{"raise maxSkew"}
	}
	slices.Reverse(steps)
	return blocked("topology spread", over(terms), strings.Join(slices.Compact(steps), ", and "))
}

func (t teller) ephemeralState() account {
	place := t.volume() + ", a hostPath that is tied to no node"
	if t.Volume == cluster.None {
		place = "the hostPath " + t.c.Pods[t.Pod].Class.HostData
	}
	const mend = "keep the data in a PersistentVolumeClaim on network storage"
	if t.Detail == sim.DiskGone {
		return account{"its data is in " + place + ", and goes with the machine", "each keeps data in a hostPath, which goes with the machine", mend}
	}
	return account{"its data is in " + place + ", so it starts on another node without it", "each keeps data in a hostPath, and starts on another node without it", mend}
}

func (t teller) drainBlocked() account {
	class := t.c.Pods[t.Pod].Class
	if t.Detail == sim.StillTerminating || len(class.Budgets) == 0 {
		return account{t.pod() + " has not stopped when the drain gives up", "a pod has not stopped when the drain gives up", "give the drain longer, or " + fenceNodes}
	}
	budget := &t.c.Budgets[class.Budgets[0]]
	refuses := fmt.Sprintf("PodDisruptionBudget %s (%s) never lets %s go", budget.Name, budget.Limit, t.pod())
	const general = "a PodDisruptionBudget never lets a pod go"
	switch w := &t.c.Workloads[t.impact.Workload]; {
	case t.Detail == sim.BudgetsOverlap:
		return account{t.pod() + " is under several PodDisruptionBudgets (" + strings.Join(budgetNames(t.c, t.Cause), ", ") + "), so it cannot be evicted",
			"a pod is under several PodDisruptionBudgets, so it cannot be evicted", "narrow the selectors, so that one budget is left"}
	case t.Detail == sim.BudgetSpent:
		return account{refuses + ", as the pods evicted before it do not come back", general + ", as the pods evicted before it do not come back", "make room for the replacements"}
	case budget.Frozen:
		return account{refuses + ", as it selects a pod whose owner has no replica count", general,
			"narrow its selector, or give minAvailable as a whole number"}
	case !t.c.Pods[t.Pod].Ready:
		return account{refuses + ", although it is not Ready", general, "cure the pod, or set unhealthyPodEvictionPolicy: AlwaysAllow"}
	case w.Ready < w.Desired:
		return account{fmt.Sprintf("%s while only %d of %d pods are Ready", refuses, w.Ready, w.Desired), general, "cure the pods that are not Ready, or loosen the budget"}
	case w.Desired == 1 && strings.HasPrefix(budget.Limit, "min") && budget.Needed == 1:
		outage := span(class.Start)
		return account{refuses, general, "run a second replica (raise the autoscaler's minimum, if one owns the count), or set maxUnavailable: 1 and accept " +
			outage + " or more of downtime at each drain"}
	}
	return account{refuses, general, "let the budget allow one eviction: maxUnavailable: 1"}
}

func budgetNames(c *cluster.Cluster, cause *sim.Cause) (names []string) {
	if cause.Rule == finding.DrainBlocked {
		for _, id := range c.Pods[cause.Pod].Class.Budgets {
			names = append(names, c.Budgets[id].Name)
		}
	}
	return names
}
