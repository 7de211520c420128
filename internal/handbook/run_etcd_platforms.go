package handbook

import (
	"net"
	"strings"

	"github.com/squall-k8s/squall/internal/cluster"
	"github.com/squall-k8s/squall/internal/handbook/page"
)

// These follow each distribution's own procedure, as its tools keep state beside etcd's.

// rename fails where the new name is taken by an earlier attempt. A plain mv would put one directory inside the other.
func rename(from, to string) string { return words("sudo mv -T", from, to) }

// keepCopy fails where an earlier attempt has left one, which is the only copy of the data as it first was.
func keepCopy(dir string) []string {
	return chain("sudo mkdir "+dir+"-before", "sudo cp -a "+dir+"/. "+dir+"-before/")
}

func restoreSQLite(r *runbook, members []member) {
	const db = "/var/lib/rancher/k3s/server/db"
	r.need("This k3s keeps its state in SQLite, so `SNAPSHOT` is a copy of the directory `db`. The file `token` beside it must be the one from the same time.")
	stop := newStep("Stop k3s").says("On %s:", members[0].link).runs("sudo systemctl stop k3s").until(say("this prints `inactive`."), "systemctl is-active k3s")
	start := newStep("Start k3s").runs("sudo systemctl start k3s").until(say("the API server answers `ok`."), "kubectl get --raw /readyz")
	r.then(stop, newStep("Put the copy in place").runs(chain("sudo test -s "+snapshotWord+"/state.db", "sudo mkdir "+db+"-restored", "sudo cp -aT "+snapshotWord+" "+db+"-restored", rename(db, db+"-before"), rename(db+"-restored", db))...).
		until(say("the commands gave no error, and this lists `state.db`."), "sudo ls "+db+"-before"), start)
	r.undo(stop, newStep("Put the old data back").runs(chain(putBack(db)...)...).until(say("this lists `state.db`."), "sudo ls "+db), start)
}

// putBack moves nothing unless there is old data to take its place.
func putBack(dir string) []string {
	return []string{"sudo test -d " + dir + "-before", rename(dir, dir+"-restored"), rename(dir+"-before", dir)}
}

// restoreRancher is for k3s and RKE2, which program names.
func restoreRancher(r *runbook, members []member, program string) {
	db, unit := "/var/lib/rancher/"+program+"/server/db", choose(program == "k3s", program, program+"-server")
	first, others := members[0], members[1:]
	settings := code("/etc/rancher/" + program + "/config.yaml")
	r.need("Snapshots are in %s on each server. Download one that is in S3. On a new machine, add `--token` with the old cluster's token to the reset.", code(db+"/snapshots"))
	stop := newStep("Stop every server").says("On each of %s:", memberLinks(members))
	if program == "k3s" {
		stop = stop.runs("sudo systemctl stop "+unit).until(say("on each, this prints `inactive`."), "systemctl is-active "+unit)
	} else {
		stop = stop.runs("sudo systemctl stop "+unit, "sudo rke2-killall.sh").says("etcd runs on when the service stops, and would write to the data that you copy and move. The script stops it, and every other pod on that server.").
			until(say("on each, this prints nothing."), "pgrep -x etcd")
	}
	r.then(stop,
		newStep("Keep the old data").says("On each server:").runs(keepCopy(db)...).until(say("this lists `etcd`."), "sudo ls "+db+"-before"),
		newStep("Reset the first server to the snapshot").says("On %s, which becomes a cluster of one. The reset refuses to run while %s has `server`, so take that line out until it is done. Add any flags that the service is started with, other than `--server`.", first.link, settings).
			runs(chain(words("sudo", program, "server --cluster-reset", "--cluster-reset-restore-path="+snapshotWord, "--etcd-s3=false"), "sudo systemctl start "+unit)...).
			until(say("the API server answers `ok`."), "kubectl get --raw /readyz"))
	if len(others) > 0 {
		r.then(newStep("Let the other servers join it").
			with(page.Warn("a server with no data and no `server` setting starts a new, empty cluster. The one that founded the cluster usually has none. In %s or the service's flags, point `server` at %s and give it the cluster's `token` first.",
				settings, code("https://"+net.JoinHostPort(first.address, choose(program == "k3s", "6443", "9345"))))).
			says("On each of %s, one at a time:", memberLinks(others)).runs(chain(rename(db, db+"-discarded"), "sudo systemctl start "+unit)...).
			until(say("asked on %s, each is Ready before you go on to the next.", first.link), "kubectl get nodes"))
	}
	r.undo(stop, newStep("Put the old data back").says("On each server:").runs(chain(append(putBack(db), "sudo systemctl start --no-block "+unit)...)...).
		until(say("the cluster is as it was before you began."), "kubectl get nodes"))
}

func (b *book) restoreTalos(r *runbook, members []member) {
	var addresses []string
	var nodes []cluster.NodeID
	for _, m := range members {
		if addresses = append(addresses, m.address); m.node != cluster.None {
			nodes = append(nodes, m.node)
		}
	}
	disks := b.claimsOn(cluster.Extent{Nodes: nodes})
	all, first := "--nodes "+operand(strings.Join(addresses, ",")), "--nodes "+operand(members[0].address)
	wipe := newStep("Wipe etcd on every member").with(page.Warn("this erases the whole EPHEMERAL partition, with any volumes that are kept on it, and the way back does not return those.%s The machine configuration stays.",
		when(len(disks) > 0, " These machines hold %s, so copy those first.", claimTitles(disks)))).
		runs("talosctl reset "+all+" --graceful=false --reboot --system-labels-to-wipe EPHEMERAL").until(say("on every member, etcd is `Preparing`."), "talosctl service etcd "+all)
	r.need("On Talos every step is run from your own machine, with `talosctl`.")
	r.then(newStep("Keep the old data").runs("talosctl copy /var/lib/etcd/member/snap/db etcd-before "+first).until(say("this lists `db`."), "ls etcd-before"), wipe,
		newStep("Bootstrap from the snapshot").says("On one member only. The others join it.").runs("talosctl bootstrap --recover-from "+snapshotWord+" "+first).
			until(say("all members are listed."), "talosctl etcd members "+first))
	r.undo(wipe, newStep("Bootstrap from the old data").says("A copy of the database has no hash, so that check is left out.").
		runs("talosctl bootstrap --recover-from etcd-before/db --recover-skip-hash-check "+first).until(say("all members are listed."), "talosctl etcd members "+first))
}

func (b *book) restoreOpenShift(r *runbook, members []member) {
	// quorumRestoreSince is the Kubernetes of OpenShift 4.18, which changed the procedure.
	const quorumRestoreSince = 31
	first, others := members[0], members[1:]
	r.need("`SNAPSHOT` is the directory that `cluster-backup.sh` wrote, on %s, from the same z-stream release. Open SSH to every member first. The procedure differs between releases, so follow Red Hat's for yours wherever it says otherwise.", first.link)
	r.then(newStep("Keep the old data").says("On each of %s:", memberLinks(members)).runs(keepCopy("/var/lib/etcd")...).until(say("this lists `member`."), "sudo ls /var/lib/etcd-before"))
	stopped := say("on each, this lists no container.")
	if b.c.Minor >= quorumRestoreSince {
		r.then(newStep("Stop etcd").says("On each of %s:", memberLinks(members)).runs("sudo -E /usr/local/bin/disable-etcd.sh").until(stopped, "sudo crictl ps --name '^etcd$'"))
	} else if len(others) > 0 {
		r.then(newStep("Stop the other members").says("On each of %s:", memberLinks(others)).
			runs("for pod in etcd kube-apiserver kube-controller-manager kube-scheduler; do", `  sudo mv "/etc/kubernetes/manifests/$pod-pod.yaml" /tmp/`, "done", "sudo mv /var/lib/etcd /tmp/").
			until(stopped, "sudo crictl ps --name '^(etcd|kube-apiserver)$'"))
	}
	guard := func(value string) string {
		return "oc patch etcd/cluster --type merge -p " + quote(`{"spec":{"unsupportedConfigOverrides":`+value+`}}`)
	}
	r.then(newStep("Restore on one member").says("On %s:", first.link).runs("sudo -E /usr/local/bin/cluster-restore.sh "+snapshotWord).until(say("the API server answers `ok`."), "oc get --raw /readyz"))
	rejoin := newStep("Let the operators rebuild the other members").runs(guard(`{"useUnsupportedUnsafeNonHANonProductionUnstableEtcd":true}`))
	if b.c.Minor < quorumRestoreSince {
		rejoin = rejoin.says("Restart the kubelet on every member, and approve the nodes' pending requests in `oc get csr`. Delete and make again the Machines of the other members, one at a time, as Red Hat's procedure says. Then have each operator deploy anew:").
			runs("for operator in etcd kubeapiserver kubecontrollermanager kubescheduler; do", `  oc patch "$operator/cluster" --type merge -p "{\"spec\":{\"forceRedeploymentReason\":\"recovery-$(date +%s)\"}}"`, "done")
	}
	r.then(rejoin.until(say("each member has a running pod, and the operators are available."), "oc get pods -n openshift-etcd -l k8s-app=etcd", "oc get clusteroperators"),
		newStep("Switch the quorum guard on again").runs(guard("null")).until(say("this prints nothing."), "oc get etcd/cluster -o 'jsonpath={.spec.unsupportedConfigOverrides}'"))
	r.undo(newStep("Restore another backup").says("OpenShift has no way to undo a restore. Go through the steps again with another backup, or take `/var/lib/etcd-before` to Red Hat's support.").
		until(say("the operators are available."), "oc get clusteroperators"))
}
