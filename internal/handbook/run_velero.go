package handbook

import (
	"slices"

	"github.com/squall-k8s/squall/internal/backup/coverage"
	"github.com/squall-k8s/squall/internal/handbook/page"
	"github.com/squall-k8s/squall/internal/object"
)

// veleroNamespace is "" if nothing of Velero's was read.
func (b *book) veleroNamespace() string {
	for _, kind := range []object.Kind{object.VeleroLocations, object.VeleroSchedules, object.VeleroBackups} {
		if all := object.All[object.Object](b.Objects, kind); len(all) > 0 {
			return all[0].GetNamespace()
		}
	}
	return ""
}

// veleroCopy returns the Backup that last held a claim's data, or nil.
func (b *book) veleroCopy(c *claim) *object.VeleroBackup {
	if !c.bound() || c.backup == nil || c.backup.Last == nil ||
		!slices.Contains([]coverage.Method{coverage.CSISnapshot, coverage.ProviderSnapshot, coverage.FileSystem, coverage.DataMover}, c.backup.Last.Method) {
		return nil
	}
	return object.Get[*object.VeleroBackup](b.Objects, object.VeleroBackups, b.veleroHome, c.backup.Last.Backup)
}

// hasVeleroCopy leaves out what an operator runs, which would make empty claims in place of those that are deleted.
func (b *book) hasVeleroCopy(a *app) bool {
	return a.plain(object.Deployments, object.StatefulSets) && slices.ContainsFunc(a.claims, func(c *claim) bool { return b.veleroCopy(c) != nil })
}

func (b *book) velero(rest ...string) string {
	return words("velero", words(rest...), inNamespace(b.veleroHome))
}

func (b *book) restoreApp(a *app) *runbook {
	// Claims are restored together, from the newest backup that holds any of them.
	var newest *claim
	for _, c := range a.claims {
		if b.veleroCopy(c) != nil && (newest == nil || c.backup.Last.At.After(newest.backup.Last.At)) {
			newest = c
		}
	}
	backup := b.veleroCopy(newest)
	var held, others []*claim
	for _, c := range a.claims {
		if b.veleroCopy(c) == backup {
			held = append(held, c)
		} else {
			others = append(others, c)
		}
	}
	r, file := new(runbook), "before-"+page.FileName(a.Namespace+"."+a.Name)+".yaml"
	r.first(page.Warn("it is down during the restore, and loses all that it wrote after the backup."))
	r.need("The last backup that held its data was %s, of %s. Take a newer one only if it is from before the damage. `Completed` proves nothing, so see that it lists the volumes of %s:", code(backup.Name), day(newest.backup.Last.At), claimNames(held))
	r.first(page.Shell(b.velero("backup get"), b.velero("backup describe", operand(backup.Name), "--details")), b.sharedClaims(a, held))
	if len(others) > 0 {
		r.first(page.Warn("that backup is not known to hold %s. These steps leave those as they are%s.", claimNames(others), when(a.Controller.StatefulSet != nil, ", unless the StatefulSet's `whenDeleted` policy is `Delete`")))
	}
	var saved, removed, restored []string
	for _, c := range held {
		saved, removed = append(saved, c.subject().word(), c.volume().word()), append(removed, c.subject().kubectl("delete", "--ignore-not-found"))
		if c.backup.Last.Method == coverage.ProviderSnapshot { // which comes back under the volume's old name
			removed = append(removed, c.volume().kubectl("delete"))
		}
		restored = append(restored, c.subject().await(".status.phase", "Bound", "30m"))
	}
	r.need("If the application and its claims have been deleted already, go straight to the step that restores.")
	r.then(retainVolumes(slices.DeleteFunc(slices.Clone(a.claims), func(c *claim) bool { return !c.bound() })))
	r.then(b.pause(a.deployer)...)
	r.then(newStep("Take away what is to be restored").says("Velero skips whatever exists, and puts files back only into a pod that it makes itself.").
		runs(chain(append([]string{a.controller().kubectl("get", words(saved...), "-o yaml >", file), a.controller().kubectl("delete", "--cascade=foreground")}, removed...)...)...).
		until(say("these claims are no longer listed."), words("kubectl get pvc", inNamespace(a.Namespace))),
		newStep("Restore").says("This also brings back anything else of the namespace that is in the backup and has since been deleted.").
			runs(b.velero("restore create --from-backup", operand(backup.Name), "--include-namespaces", operand(a.Namespace), "--wait")).
			until(say("the restore is `Completed`, each wait succeeds, and the application shows the data that you expect."), slices.Concat([]string{b.velero("restore get")}, restored, []string{b.awaitWhole(a)})...))
	r.then(b.resume(a.deployer)...)
	r.undo(b.pause(a.deployer)...)
	r.undo(b.stop(a), b.rebindOld(held).says("If the restore did not bring the application or a volume's object back, they are in %s.", code(file)), b.start(a))
	r.undo(b.resume(a.deployer)...)
	return r
}

func claimNames(claims []*claim) text {
	return some(claims, 8, func(c *claim) text { return code(c.Name) })
}

func (w *writer) veleroRunbook(p *page.Page) {
	lacking := slices.DeleteFunc(slices.Clone(w.claims), func(c *claim) bool {
		return !c.bound() || w.veleroCopy(c) != nil || !w.Report.Covers(c.Namespace) || c.backup != nil && c.backup.State == coverage.Exempt
	})
	if len(lacking) > 0 {
		p.Add(page.Warn("no backup of Velero's is known to hold the data of %s. A restore gives those an empty volume, or none. See %s.",
			some(lacking, 8, func(c *claim) text { return code(c.title()) }), link("Data", at(dataPath))))
	}
	const backup, namespace = `"${BACKUP:?}"`, `"${NAMESPACE:?}"`
	r := new(runbook)
	r.need("These steps bring back what was deleted from a namespace. Velero changes nothing that exists. You need the `velero` command, and a store that is `Available`:")
	r.first(page.Shell(w.velero("backup-location get"), w.velero("backup get")), page.P("Choose the backup and the namespace:"),
		page.Listing{Language: "text", Lines: []string{"BACKUP=name-of-the-backup", "NAMESPACE=name-of-the-namespace"}})
	if len(w.deployers) > 0 {
		r.need("%s for that namespace first. Otherwise it makes empty claims, and Velero skips them.", link("Pause GitOps", at(gitOpsPath)))
	}
	r.need("Restore a database that an operator runs by that operator's own means.")
	r.then(newStep("See what the backup holds").runs(w.velero("backup describe", backup, "--details")).until(say("it lists the objects that you want, and a copy of each volume. `Completed` alone proves nothing.")),
		newStep("Restore").runs(w.velero(`restore create "$NAMESPACE-$BACKUP" --from-backup`, backup, "--include-namespaces", namespace, "--wait")).
			until(say("it is `Completed` with no errors, the claims are `Bound`, and the pods run."), w.velero(`restore describe "$NAMESPACE-$BACKUP"`), "kubectl get pvc,pods -n "+namespace))
	r.undo(newStep("Delete what it made").says("Velero labels all that it restores. Look through the list, and then run the same command with `delete` in place of `get`.").
		runs("kubectl get all,pvc,configmaps,secrets,ingresses -n " + namespace + " -l velero.io/restore-name --show-labels").
		with(page.Warn("add `=NAME` to the label, with this restore's name as the list shows it, or you delete what earlier restores made too.")).until(say("nothing with this restore's label is listed.")))
	r.addUnder(p, "Restore a namespace")
}
