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
	r, file := new(runbook), "before-"+page.FileName(a.Namespace+"."+a.Name)
	r.first(page.Warn("it is down during the restore, and loses all that it wrote after the backup."))
	r.need("The last backup that held its data was %s, of %s. Name the newest that is from before the damage, and has not expired:", code(backup.Name), day(newest.backup.Last.At))
	r.first(page.Listing{Language: "text", Lines: []string{"BACKUP=" + quote(backup.Name)}},
		page.P("`Completed` proves nothing, so see that it lists the application, and the volumes of %s:", claimNames(held)),
		page.Shell(b.velero("backup get"), b.velero("backup describe", backupWord, "--details")), b.sharedClaims(a, held))
	if len(others) > 0 {
		r.first(page.Warn("that backup is not known to hold %s. These steps leave those as they are%s.", claimNames(others), when(a.Controller.StatefulSet != nil, ", unless the StatefulSet's `whenDeleted` policy is `Delete`")))
	}
	var saved, removed, restored []string
	var namesakes []*claim
	for _, c := range held {
		saved, removed = append(saved, c.subject().word(), c.volume().word()), append(removed, c.subject().kubectl("delete", "--ignore-not-found"))
		if c.backup.Last.Method == coverage.ProviderSnapshot { // which comes back under the volume's old name
			removed, namesakes = append(removed, c.volume().kubectl("delete", "--ignore-not-found")), append(namesakes, c)
		}
		restored = append(restored, c.subject().await(".status.phase", "Bound", "30m"))
	}
	r.need("For a claim that has been deleted already, the first step fails and you can go on. Skip no other: whatever deploys it may have made an empty claim since, which Velero would leave as it is.")
	r.then(retainVolumes(slices.DeleteFunc(slices.Clone(a.claims), func(c *claim) bool { return !c.bound() })))
	r.then(b.pause(a.deployer)...)
	r.then(newStep("Take away what is to be restored").says("Velero skips whatever exists, and puts files back only into a pod that it makes itself. The first line stops you if the backup is gone.").
		runs(chain(append([]string{
			words("kubectl get", object.VeleroBackups.String()+"/"+backupWord, inNamespace(b.veleroHome)),
			a.controller().kubectl("get", words(saved...), "--ignore-not-found -o yaml >", savedAs(file)), a.controller().kubectl("delete", "--cascade=foreground --ignore-not-found"),
		}, removed...)...)...).
		until(say("these claims are no longer listed."), words("kubectl get pvc", inNamespace(a.Namespace))),
		newStep("Restore").says("This also brings back anything else of the namespace that is in the backup and has since been deleted.").
			runs(b.velero("restore create --from-backup", backupWord, "--include-namespaces", operand(a.Namespace), "--wait")).
			until(say("the restore is `Completed`, each wait succeeds, and the application shows the data that you expect."), slices.Concat([]string{b.velero("restore get")}, restored, []string{b.awaitWhole(a)})...))
	r.then(b.resume(a.deployer)...)
	r.undo(b.pause(a.deployer)...)
	oldest := say("the oldest %s of this restore", code(file+"-*.yaml"))
	r.undo(b.stop(a).says("If the restore did not bring the application back, make it from %s, with `replicas: 0` and no `uid` or `resourceVersion`.", oldest))
	if len(namesakes) > 0 {
		r.undo(replaceNamesakes(namesakes, oldest))
	}
	r.undo(b.rebindOld(held), b.start(a))
	r.undo(b.resume(a.deployer)...)
	return r
}

// replaceNamesakes is for restored volumes that have the old ones' names, and so would pass for them.
func replaceNamesakes(claims []*claim, file text) step {
	var lines, tests []string
	for _, c := range claims {
		lines = append(lines, chain(c.volume().patch(retain), c.subject().kubectl("delete", "--ignore-not-found"), c.volume().kubectl("delete"))...)
		tests = append(tests, c.volume().kubectl("describe"))
	}
	return newStep("Put the old volumes' objects back").says("The restored volumes have the names of the old ones, and other disks. This takes them away, and leaves their disks.").runs(lines...).
		says("Then copy each PersistentVolume out of %s, take out its `uid` and `resourceVersion`, and make it with `kubectl create -f`.", file).
		until(say("each names the same disk as in that file."), tests...)
}

const backupWord = `"${BACKUP:?}"`

func claimTitles(claims []*claim) text {
	return some(claims, 8, func(c *claim) text { return said(c.title()) })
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
	const restore, namespace = `"${RESTORE:?}"`, `"${NAMESPACE:?}"`
	r := new(runbook)
	r.need("These steps bring back what was deleted from a namespace. Velero changes nothing that exists. You need the `velero` command, and a store that is `Available`:")
	r.first(page.Shell(w.velero("backup-location get"), w.velero("backup get")), page.P("Choose the backup and the namespace, and a name of up to 63 characters that no restore has had:"),
		page.Listing{Language: "text", Lines: []string{"BACKUP=name-of-the-backup", "NAMESPACE=name-of-the-namespace", "RESTORE=restore-$(date +%s)"}})
	if len(w.deployers) > 0 {
		r.need("%s for that namespace first. Otherwise it makes empty claims, and Velero skips them.", link("Pause GitOps", at(gitOpsPath)))
	}
	r.need("Restore a database that an operator runs by that operator's own means.")
	r.then(newStep("See what the backup holds").runs(w.velero("backup describe", backupWord, "--details")).until(say("it lists the objects that you want, and a copy of each volume. `Completed` alone proves nothing.")),
		newStep("Restore").runs(w.velero("restore create", restore, "--from-backup", backupWord, "--include-namespaces", namespace, "--wait")).
			until(say("it is `Completed` with no errors, the claims are `Bound`, and the pods run."), w.velero("restore describe", restore), "kubectl get pvc,pods -n "+namespace))
	made := words("all,pvc,configmaps,secrets,ingresses -n", namespace, "-l velero.io/restore-name="+restore)
	r.undo(newStep("See what it made").says("Velero labels all that it restores.").runs("kubectl get "+made).until(say("you can do without all that is listed, and what was written to those claims since.")),
		newStep("Delete that").says("Other kinds that it restored have the same label.").runs("kubectl delete "+made).until(say("nothing is listed."), "kubectl get "+made))
	r.addUnder(p, "Restore a namespace")
}
