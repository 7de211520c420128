package handbook

import (
	"slices"

	"github.com/squall-k8s/squall/internal/cluster"
	"github.com/squall-k8s/squall/internal/handbook/page"
)

// bringBack is for a loss that leaves nothing to fence with, or nowhere to go.
func (b *book) bringBack(s scope, lost cluster.Extent, domain *place, headless bool) *runbook {
	r := new(runbook)
	r.first(page.Warn(choose[page.Literal](headless, "the control plane stops with it, so kubectl does not answer and nothing can be fenced or moved. Pods on other nodes run on: restart none of those.",
		"no node is left, so there is nowhere for pods to go.")))
	r.need("You need a way to reach the machines that does not go through the cluster.")
	r.then(newStep("Bring the machines back").says("Start the control plane's nodes first.").with(b.waysIn(lost, domain)...).
		until(say("the API server answers `ok`."), "kubectl get --raw /readyz"),
		newStep("See the applications come back").says("They start by themselves. If some nodes stay dead, fence each by its own page.").
			until(say("the nodes are Ready, and no pod is left Pending."), append(s.each(s.awaitReady("", "10m")), b.awaitAll(nil)...)...))
	rebuild := say("Build new machines, deploy from Git, and restore %s.", b.dataRunbooks())
	if headless && b.restoresEtcd() {
		rebuild = say("If the machines are gone for good, %s on those that are left or on new ones.", link("restore the control plane's state", at(etcdPath)))
	}
	r.undo(newStep("If they cannot be brought back").says("The steps above change nothing that needs undoing. %s", rebuild).until(say("the API server answers `ok`."), "kubectl get --raw /readyz"))
	return r
}

// deadMachines is for the loss of what holds no node.
func (b *book) deadMachines(where *place) *runbook {
	var users []*app
	for _, id := range where.Machines {
		for _, provider := range b.c.Machines[id].Provides {
			for _, edge := range b.c.Providers[provider].Clients {
				users = append(users, b.appOf[edge.Workload])
			}
		}
	}
	slices.SortFunc(users, func(x, y *app) int { return int(x.id - y.id) })
	r := new(runbook)
	r.need("Kubernetes cannot move or replace it. Leave the pods that need it alone: one that has it mounted may hang as it stops, and a new one may not start.")
	r.then(newStep("Bring it back").with(b.waysIn(where.Extent, where)...).until(say("it answers from the cluster's network, under the same names and addresses.")),
		newStep("See the applications recover").says("Restart only those that do not reconnect by themselves.").
			until(say("each wait succeeds, and no pod is left Pending."), b.awaitAll(slices.Compact(users))...))
	r.undo(newStep("If it cannot be brought back").says("The steps above change nothing that needs undoing. Restore it from its own backups, which squall does not see, under the same names and addresses.").
		until(say("the checks above pass.")))
	return r
}
