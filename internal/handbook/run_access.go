package handbook

import (
	"encoding/json"
	"slices"
	"strconv"

	rbacv1 "k8s.io/api/rbac/v1"

	"github.com/squall-k8s/squall/internal/handbook/page"
	"github.com/squall-k8s/squall/internal/object"
)

func (w *writer) accessRunbook(p *page.Page) {
	const who, namespace, binding = `"${WHO:?}"`, `"${NAMESPACE:?}"`, `"$ROLE-$WHO"`
	var namespaces []string
	for _, a := range w.apps {
		namespaces = append(namespaces, a.Namespace)
	}
	namespaces = slices.Compact(namespaces)
	p.Say("%s lists who holds cluster-wide rights today.", link("Access", at(accessPath)))
	rights := "kubectl auth can-i --list --as " + who + " -n " + namespace
	grant := new(runbook)
	grant.need("Kubernetes keeps no users: the person must be able to sign in already. Grant the least that will do, in one namespace. `view` reads all but Secrets, `edit` changes workloads and reads Secrets, and `admin` grants rights too.")
	grant.first(page.Paragraph{Text: w.cloudAccess()}, page.Paragraph{Text: when(len(namespaces) > 0, "The namespaces with applications are %s.", some(namespaces, 20, code))},
		page.Listing{Language: "text", Lines: []string{"WHO=name-that-they-sign-in-with", "NAMESPACE=name-of-the-namespace", "ROLE=view"}})
	grant.then(newStep("Bind the role").says("For a team, use `--group` in place of `--user`.%s", when(len(w.deployers) > 0, " Put the binding in Git too, or it will be reported as unmanaged.")).
		runs(words("kubectl create rolebinding", binding, `--clusterrole "${ROLE:?}" --user`, who, "-n", namespace)).until(say("this lists what they need, and no more."), rights))
	grant.undo(newStep("Delete the binding").runs(words("kubectl delete rolebinding", binding, "-n", namespace)).until(say("the rights are no longer listed."), rights))
	grant.addUnder(p, "Grant access")

	revoke, table := new(runbook), page.NewTable("Who", "Role", "To take it away")
	for _, g := range w.grants() {
		if s := g.subject(); !g.builtIn && s.Kind != rbacv1.ServiceAccountKind && s.Name != "system:masters" && len(table.Rows) < 200 {
			table.Row(g.who(), code(g.binding.RoleRef.Name), code(g.removal()))
		}
	}
	revoke.need("See that someone else keeps admin rights, and that you do not take away your own.")
	revoke.first(page.Listing{Language: "text", Lines: []string{"WHO=name-that-they-sign-in-with", "NAMESPACE=a-namespace-that-they-worked-in"}})
	revoke.first(w.unread(object.ClusterRoleBindings)...)
	remove := newStep("Take them out of each binding").says("Remove them in Git where a binding comes from there, or it comes back. Otherwise use `kubectl edit`.")
	if len(table.Rows) > 0 {
		remove = remove.says("These commands change a cluster-wide binding only if it is still as it was read:").with(table)
	}
	revoke.then(newStep("Find their bindings, and save them").
		runs("kubectl get clusterrolebindings,rolebindings --all-namespaces -o yaml > "+savedAs("bindings-before"), "kubectl get clusterrolebindings,rolebindings --all-namespaces -o wide | grep -F -- "+who).
		until(say("you have the list. Rights that they hold through a group are not in it.")),
		remove.until(say("only what everyone may do is listed."), rights),
		newStep("End their sign-in").says("Take them out of their groups, and disable their account, wherever people sign in. A client certificate cannot be revoked: it keeps the rights of its name and its groups until it ends or the cluster's authority is replaced. Change the Secrets and tokens that they could read.").
			until(say("their old kubeconfig is refused, or may do nothing.")))
	revoke.undo(newStep("Put the binding back").says("Copy the subject from `bindings-before-*.yaml` into the binding with `kubectl edit`.").until(say("the rights are listed again."), rights))
	revoke.addUnder(p, "Revoke access")
}

// removal tests the subject first, as another may have taken its place in the list.
func (g grant) removal() string {
	name, _ := json.Marshal(g.subject().Name) // it is a string
	place := "/subjects/" + strconv.Itoa(g.at)
	return subject{"clusterrolebinding", "", g.binding.Name}.kubectl("patch", "--type json -p",
		quote(`[{"op":"test","path":"`+place+`/name","value":`+string(name)+`},{"op":"remove","path":"`+place+`"}]`))
}
