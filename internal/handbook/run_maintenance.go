package handbook

import (
	"slices"

	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/squall-k8s/squall/internal/cluster"
	"github.com/squall-k8s/squall/internal/finding"
	"github.com/squall-k8s/squall/internal/handbook/page"
	"github.com/squall-k8s/squall/internal/object"
	"github.com/squall-k8s/squall/internal/report"
	"github.com/squall-k8s/squall/internal/sim"
)

const maintenanceHeading page.Literal = "Maintenance"

// maintenance is for one node, or with None for any.
func (w *writer) maintenance(n cluster.NodeID) *runbook {
	s, r := anyNode(), new(runbook)
	var story report.Story
	var residents, bare []*app
	if n != cluster.None {
		s = nodeScope(w.c.Nodes[n].Name)
		if scenario, result := w.failure(sim.Drain, "node/"+s.name); scenario != nil {
			story = w.words.Story(scenario, result)
		}
		residents, _ = w.residents(n)
		bare = slices.DeleteFunc(slices.Clone(residents), func(a *app) bool { return a.Style != cluster.Bare })
	}
	r.need("Every other node should be Ready and take pods. Pods may have moved since this was written, so ask again what the drain will do:")
	r.first(page.Shell("kubectl get nodes", words(w.Style.Program, "simulate drain", s.node())))
	r.first(w.maintenanceCautions(n, story)...)
	if len(bare) > 0 {
		r.first(page.Warn("the drain deletes these pods, and nothing makes them again: %s. Save them first:", some(bare, 10, (*app).link)), page.Shell(saveBarePods(bare)...))
	}
	r.then(s.cordon())
	waits := map[*app]bool{}
	for _, e := range story.Effects {
		a := w.appOf[e.Workload]
		if waits[a] = e.After < e.Before; e.BlocksDrain() {
			unblock, moves := w.unblock(n, a, e)
			r.then(unblock)
			waits[a] = !moves
		}
	}
	moving := slices.DeleteFunc(slices.Clone(residents), func(a *app) bool { return waits[a] })
	r.then(newStep("Drain it").says("This respects disruption budgets, and discards what pods keep in `emptyDir` volumes. If it gives up, it names the pod that holds it back.").
		runs(words("kubectl drain", s.node(), "--ignore-daemonsets --delete-emptydir-data", choose(len(bare) > 0, "--force", ""), "--timeout=15m")).
		until(say("only the pods that belong to the node are left on it, and what moved is whole."), append([]string{"kubectl get pods " + s.podsHere()}, w.awaitAll(moving)...)...))
	r.then(w.doTheWork(n).until(say("the node is Ready again."), s.awaitReady("", "15m")))
	uncordon := "kubectl uncordon " + s.node()
	finish := newStep("Let it take pods again").says("Pods that moved stay where they are. Go on to another node only once this check passes.").runs(uncordon)
	if len(bare) > 0 {
		finish = finish.says("Make the saved pods again with `kubectl create -f`, once you have taken `nodeName`, `resourceVersion` and `uid` out of each file.")
	}
	r.then(finish.until(say("each wait succeeds, and no pod is left Pending."), w.awaitAll(slices.DeleteFunc(slices.Clone(residents), func(a *app) bool { return !waits[a] }))...))
	r.undo(newStep("Call it off").says("At any point before the work begins, stop the drain with Ctrl-C and run this. Pods that were waiting for the node return to it.").runs(uncordon).
		until(say("its status is `Ready`, with no `SchedulingDisabled`."), "kubectl get "+s.node()))
	return r
}

func (b *book) maintenanceCautions(n cluster.NodeID, story report.Story) (blocks []page.Block) {
	if !b.read(object.Budgets) {
		blocks = append(blocks, page.Warn("disruption budgets were not read, so one may block this drain although none is named here."))
	}
	if n == cluster.None {
		return blocks
	}
	if f := b.failures[failureKey{sim.Crash, "node/" + b.c.Nodes[n].Name}]; f != nil && f.Headless {
		blocks = append(blocks, page.Warn("the control plane is down while this machine is. Pods run on, but kubectl does not answer and nothing heals. Take a snapshot of its state first."))
	} else if etcd := b.etcd(); etcd != nil && slices.Contains(etcd.Nodes, n) {
		blocks = append(blocks, page.Warn("it is an etcd member. See that all the others are healthy, and work on one control-plane node at a time."))
	}
	harmed := slices.DeleteFunc(slices.Clone(story.Effects), func(e report.Effect) bool {
		return e.Tone == "serving" || e.BlocksDrain() || b.appOf[e.Workload].Style == cluster.Batch
	})
	if len(harmed) > 0 {
		blocks = append(blocks, page.P("The drain costs these something, so tell their owners. What stays down or short does so until the node is back."), b.effectTable(harmed, 40))
	}
	return blocks
}

// unblock returns the step that gets a workload out of a drain's way, and whether it then runs elsewhere for sure.
func (b *book) unblock(n cluster.NodeID, a *app, e report.Effect) (s step, moves bool) {
	at := slices.IndexFunc(e.Causes, func(c sim.Cause) bool { return c.Rule == finding.DrainBlocked })
	cause, pods := &e.Causes[at], b.podsOn(a, n)
	s = newStep("Clear the way for %s", said(a.title)).says("%s blocks the drain: %s.%s", a.link(), some(e.Why, 2, said), when(e.Mend != "", " To mend that for good, %s.", said(e.Mend)))
	byBudget := cause.Provider == cluster.None && slices.Contains([]sim.Detail{sim.BudgetAllowsNone, sim.BudgetsOverlap, sim.BudgetSpent, sim.NoStandby}, cause.Detail)
	gone := words("kubectl wait", pods, "--for=delete --timeout=10m")
	switch {
	case !byBudget || a.Minimum > 1 || a.Style == cluster.Foreign || a.Ready < a.Desired && a.Ready > 0:
		return s.says("Do that first. Going round the budget here could cost a quorum, the last healthy copy or data.").
			until(say("the drain is now said to finish."), words(b.Style.Program, "simulate drain", quote("node/"+b.c.Nodes[n].Name))), false
	case cause.Detail != sim.BudgetSpent && b.surges(a, n):
		return s.says("For today, restart it. That starts a new pod on another node before it stops the old one, so it keeps serving and no budget is asked.").
			runs(a.controller().kubectl("rollout restart")).until(say("the rollout ends, and its pods have left the node."), b.awaitWhole(a), gone), true
	}
	return s.with(page.Warn("deleting its pods here goes round the budget, and it is short of them until they start again. Agree that with its owners first.")).
		runs(words("kubectl delete", pods)).until(say("none of its pods is listed on this node."), words("kubectl get pods", inNamespace(a.Namespace), "--field-selector", quote("spec.nodeName="+b.c.Nodes[n].Name))), false
}

// surges reports whether a restart would bring up a pod elsewhere while the old one serves.
func (b *book) surges(a *app, n cluster.NodeID) bool {
	if !a.plain(object.Deployments) || a.ofPlatform || a.Controller.Paused || a.Controller.Rollout.Recreate || a.Ready < a.Desired || a.DataInPods ||
		slices.ContainsFunc(a.claims, func(c *claim) bool { return c.SingleNode || c.pinned() }) ||
		slices.ContainsFunc(a.items, func(item report.Item) bool { return item.Rule == finding.RolloutBlocked }) {
		return false
	}
	surge, err := intstr.GetScaledValueFromIntOrPercent(&a.Controller.Rollout.MaxSurge, int(a.Desired), true)
	spare, _ := intstr.GetScaledValueFromIntOrPercent(&a.Controller.Rollout.MaxUnavailable, int(a.Desired), false) // a bad one counts as none
	crash := b.failures[failureKey{sim.Crash, "node/" + b.c.Nodes[n].Name}]
	if err != nil || surge == 0 || spare >= int(a.Desired) || crash == nil {
		return false
	}
	// If its pods find a place when the node is lost, they find one now.
	impact := crash.Result.Impact(a.id)
	return impact != nil && impact.After >= impact.Before && impact.Data == sim.DataKept
}

func (b *book) doTheWork(n cluster.NodeID) step {
	s := newStep("Do the work")
	if n == cluster.None {
		return s.says("Patch or restart the machine.")
	}
	if address := b.addressOf(n); b.platform == talos && address != "" {
		s = s.says("To restart it: %s.", code("talosctl reboot --nodes "+operand(address)))
	} else {
		s = s.says("Patch or restart the machine.%s", when(b.console("node/"+b.c.Nodes[n].Name) != nil, " Its console: %s", b.consoleWords("node/"+b.c.Nodes[n].Name)))
	}
	if disks := b.claimsOn(cluster.Extent{Nodes: []cluster.NodeID{n}}); len(disks) > 0 {
		s = s.with(page.Warn("do not reinstall or replace it before you have copied what its disks hold: %s.", claimTitles(disks)))
	}
	return s
}
