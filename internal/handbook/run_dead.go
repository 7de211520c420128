package handbook

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/squall-k8s/squall/internal/check"
	"github.com/squall-k8s/squall/internal/cluster"
	"github.com/squall-k8s/squall/internal/handbook/page"
	"github.com/squall-k8s/squall/internal/report"
	"github.com/squall-k8s/squall/internal/sim"
)

const (
	deadHeading page.Literal = "If it dies"
	lostHeading page.Literal = "If it is lost"

	outOfService = corev1.TaintNodeOutOfService + "=nodeshutdown:NoExecute"
	// fencingSince is the first release in which the taint works with no feature gate.
	fencingSince = 26
)

// deadNodes is for the loss of some nodes, which are those of domain unless that is nil. With no nodes it is for any.
func (w *writer) deadNodes(s scope, lost cluster.Extent, domain *place) *runbook {
	var fenced report.Story
	if len(lost.Nodes) > 0 {
		scenario := &check.Scenario{Scenario: sim.Scenario{Mode: sim.Fence, Extent: lost}}
		fenced = w.words.Story(scenario, w.simulate(scenario))
	}
	if everything := len(lost.Nodes) == len(w.nodes) && len(lost.Nodes) > 0 && !w.c.NodesUnread; fenced.Headless || everything {
		return w.bringBack(s, lost, domain, fenced.Headless)
	}
	r := new(runbook)
	r.need("You need kubectl on this cluster with the right to change Nodes, and a way to switch %s off.", say(choose[page.Literal](domain == nil, "the machine", "the machines")))
	r.need("If a restart would bring %s back within minutes, do that instead. The pods then return by themselves.", say(choose[page.Literal](domain == nil, "it", "them")))
	r.first(w.fencingCautions(lost, domain)...)
	r.then(newStep("Confirm that Kubernetes has lost touch").
		says("`Unknown` means that the kubelet is silent. If the status is `False`, the machine is alive and ill: drain it as for %s instead.", link("maintenance", at(maintenancePath))).
		runs(s.each(words("kubectl get", s.node(), "-o wide"))...).
		until(say("this succeeds."), s.each(s.awaitReady("Unknown", "2m"))...),
		s.cordon(), w.powerOff(lost, domain), w.fence(s, lost), w.freeVolumes(s))
	var returning []*app
	var left []report.Effect
	for _, e := range fenced.Effects {
		if a := w.appOf[e.Workload]; a.IsService() && (e.After < e.Before || e.Data != sim.DataKept) {
			left = append(left, e)
		} else if e.Min < e.Before {
			returning = append(returning, a)
		}
	}
	slices.SortFunc(returning, func(x, y *app) int { return int(x.id - y.id) })
	recovery := newStep("See the applications come back").says("Kubernetes does this by itself.")
	if len(left) > 0 {
		recovery = recovery.says("Fencing does not make these whole. They need the way back below, room elsewhere, or %s.", w.dataRunbooks()).with(w.effectTable(left, 40))
	}
	r.then(recovery.until(say(choose[page.Literal](len(left) > 0, "each wait succeeds, and only pods from the table are Pending.", "each wait succeeds, and no pod is left Pending.")), w.awaitAll(returning)...))

	r.undo(newStep("Start the mended machine").says("Leave the taint on until it has started. Its kubelet then cleans up, and starts none of the pods that moved.").
		until(say("it is Ready."), s.each(s.awaitReady("", "10m"))...))
	lift := []string{"kubectl uncordon " + s.node()}
	if w.c.Minor >= fencingSince {
		lift = slices.Insert(lift, 0, words("kubectl taint node", s.word("", ""), outOfService+"-"))
	}
	var stranded []*app
	for _, e := range left {
		stranded = append(stranded, w.appOf[e.Workload])
	}
	r.undo(newStep("Let it take pods again").says("Nothing lifts the taint for you. Pods that moved stay where they are.").runs(s.each(lift...)...).
		until(say("each wait succeeds, and no pod is left Pending."), w.awaitAll(stranded)...))
	if domain == nil {
		r.afterTitle, r.after = "If it never comes back", w.retire(s, lost)
	}
	return r
}

func (b *book) dataRunbooks() text {
	return link("their data from a backup", at(dataPath).At(backupsHeading))
}

func (b *book) fencingCautions(lost cluster.Extent, domain *place) (blocks []page.Block) {
	var bare, wandering []*app
	repaired, member := false, false
	for _, n := range lost.Nodes {
		apps, pods := b.residents(n)
		for _, a := range apps {
			class := b.c.Pods[pods[a][0]].Class
			if a.Style == cluster.Bare {
				bare = append(bare, a)
			} else if a.Style.Roams() && !slices.Contains(wandering, a) && (class.HostData != "" || slices.ContainsFunc(a.claims, func(c *claim) bool { return c.HostPath })) {
				wandering = append(wandering, a)
			}
		}
		repaired, member = repaired || b.c.Nodes[n].Repaired, member || b.etcd() != nil && slices.Contains(b.etcd().Nodes, n)
	}
	if repaired {
		blocks = append(blocks, page.P("Dead nodes are dealt with by %s after some minutes. These steps are for when you cannot wait, or it does not act.", said(b.c.Repairer).Or("your node repair")))
	}
	if domain != nil {
		blocks = append(blocks, page.Warn("machines that you cannot reach may still run, and write. Fence only those that you know to be off: for just some of them, use each node's own page."))
	}
	if member {
		blocks = append(blocks, page.Warn("etcd has lost a member. Restart no other control-plane node until it is back or replaced."))
	}
	if len(bare) > 0 {
		blocks = append(blocks, page.Warn("nothing makes these pods again once they are deleted: %s. Save them first:", some(bare, 10, (*app).link)), page.Shell(saveBarePods(bare)...))
	}
	if len(wandering) > 0 {
		blocks = append(blocks, page.Warn("these keep data in a directory of the node, and start elsewhere without it: %s.", some(wandering, 10, (*app).link)))
	}
	if gates := b.c.NodeGates; len(gates) > 0 {
		blocks = append(blocks, page.P("Changes to Nodes must be admitted by %s, so the cordon and the taint fail while that is down.", some(gates, 3, func(id cluster.ProviderID) text { return said(b.words.Provider(id)) })))
	}
	return blocks
}

func saveBarePods(bare []*app) (lines []string) {
	for _, a := range bare {
		lines = append(lines, subject{"pod", a.Namespace, a.Name}.kubectl("get", "-o yaml >", savedAs("pod-"+page.FileName(a.Namespace+"."+a.Name))))
	}
	return lines
}

func (b *book) fence(s scope, lost cluster.Extent) step {
	const force = "--force --grace-period=0 --ignore-not-found"
	tests := s.each(words("kubectl wait pods", s.podsHere(), "-l statefulset.kubernetes.io/pod-name --for=delete --timeout=3m"), words("kubectl get pods", s.podsHere()))
	check := say("the StatefulSet pods are gone, and only the pods that belong to the node are left: static ones, and those of DaemonSets.")
	if b.c.Minor < fencingSince {
		return newStep("Free the pods").says("Only once the power is confirmed off. This version of Kubernetes has no out-of-service taint, so the pods are deleted by force.").
			runs(s.each(words("kubectl delete pods", s.podsHere(), force))...).until(check, tests...)
	}
	fence := newStep("Fence").says("Only once the power is confirmed off. The taint deletes the pods and detaches their volumes at once. Deleting pods by force would leave the volumes held for six minutes more.").
		runs(s.each(words("kubectl taint node", s.word("", ""), outOfService, "--overwrite"))...)
	var clinging []*app
	var deletions []string
	for _, n := range lost.Nodes {
		apps, pods := b.residents(n)
		for _, a := range apps {
			if a.IsService() && toleratesFence(b.c.Pods[pods[a][0]].Class.Template().Spec) {
				clinging, deletions = append(clinging, a), append(deletions, words("kubectl delete", b.podsOn(a, n), force))
			}
		}
	}
	if len(clinging) > 0 {
		fence = fence.says("These tolerate the taint, and must be deleted by force: %s. One that also tolerates the cordon may be sent back to the same node, until that is deleted.",
			some(slices.Compact(clinging), 10, (*app).link)).runs(deletions...)
	}
	return fence.until(check, tests...)
}

func toleratesFence(spec *corev1.PodSpec) bool {
	return slices.ContainsFunc(spec.Tolerations, func(t corev1.Toleration) bool {
		return t.TolerationSeconds == nil && (t.Effect == "" || t.Effect == corev1.TaintEffectNoExecute) &&
			(t.Key == "" || t.Key == corev1.TaintNodeOutOfService) && (t.Operator == corev1.TolerationOpExists || t.Value == "nodeshutdown")
	})
}

func (b *book) freeVolumes(s scope) step {
	held := "$(kubectl get volumeattachments -o " + s.word(`jsonpath={.items[?(@.spec.nodeName=="`, `")].metadata.name}`) + ")"
	return newStep("See the volumes come free").
		says(choose[page.Literal](b.c.Minor < fencingSince, "Kubernetes detaches them by force six minutes after their pods have gone.", "The storage driver detaches them. If one stays, see that the driver's own controller runs.")).
		until(say("this ends with no error."), s.each("for attachment in "+held+"; do", `  kubectl wait "volumeattachment/$attachment" --for=delete --timeout=8m`, "done")...)
}

func (b *book) retire(s scope, lost cluster.Extent) []page.Block {
	blocks := []page.Block{page.P("Delete the Node in place of the way back. That cannot be undone: the machine has to join again.")}
	if disks := b.claimsOn(lost); len(disks) > 0 {
		blocks = append(blocks, page.Warn("its disks hold %s. Rescue them first if you can, as some drivers delete the claims with the Node. A claim that had its only copy there must be deleted and restored.",
			claimTitles(disks)))
	}
	if etcd := b.etcd(); etcd != nil && len(lost.Nodes) == 1 && slices.Contains(etcd.Nodes, lost.Nodes[0]) && b.platform != k3s && b.platform != rke2 {
		blocks = append(blocks, page.P("Remove its etcd member too, before a new one joins. Until then etcd counts it towards the quorum. Use %s on a member that runs.",
			code(choose(b.platform == talos, "talosctl etcd remove-member", "etcdctl member remove"))))
	}
	return append(blocks, page.Shell("kubectl delete "+s.node()), page.Paragraph{Role: page.Check, Text: say("it is no longer listed.")}, page.Shell("kubectl get nodes"))
}
