package handbook

import (
	"cmp"
	"net"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/squall-k8s/squall/internal/cluster"
	"github.com/squall-k8s/squall/internal/handbook/page"
)

func (b *book) restoresEtcd() bool {
	return b.etcd() != nil || b.c.ControlPlane.Store == cluster.StoreSQLite
}

// addressOf returns "" if the node states no internal address.
func (b *book) addressOf(n cluster.NodeID) string {
	for _, address := range b.apiNode(n).Status.Addresses {
		if address.Type == corev1.NodeInternalIP {
			return address.Address
		}
	}
	return ""
}

// member is a machine with a part of the control plane's state.
type member struct {
	// address is its name where no address is known.
	name, address string
	link          text
	// node is None for a machine outside the cluster.
	node cluster.NodeID
}

// members includes the control-plane nodes that are down today, where those are members.
func (b *book) members() (members []member) {
	etcd := cmp.Or(b.etcd(), new(cluster.Provider))
	short := len(etcd.Nodes)+len(etcd.Machines) < etcd.Size || etcd.Size == 0
	for _, n := range b.nodes {
		if node := &b.c.Nodes[n]; slices.Contains(etcd.Nodes, n) || short && node.ControlPlane && len(etcd.Machines) == 0 {
			members = append(members, member{node.Name, cmp.Or(b.addressOf(n), node.Name), b.nodeLink(n), n})
		}
	}
	for _, id := range etcd.Machines {
		machine := b.machinePlace(id)
		members = append(members, member{machine.Name, machine.machine.Hosts[0], machine.nameLink(), cluster.None})
	}
	return members
}

func memberLinks(members []member) text {
	return some(members, 9, func(m member) text { return m.link })
}

const snapshotWord = `"${SNAPSHOT:?}"`

func (w *writer) etcdRunbook(p *page.Page) {
	members, r := w.members(), new(runbook)
	p.Add(page.Facts{{Name: "Kubernetes", Value: page.Join(", ", code(w.c.Version), w.platformWords())}, {Name: "State", Value: w.storeWords()}, {Name: "Members", Value: memberLinks(members)}})
	r.first(page.Warn("this is the last resort. Every object goes back to the moment of the snapshot, and the data in volumes does not. While a majority of members runs, replace the broken one instead."))
	r.need("You need root on each member, and the cluster's certificates and keys as they were. If Secrets are encrypted at rest, you need that key too. Copy the snapshot to where the steps use it, and name it in each shell:")
	r.first(page.Listing{Language: "text", Lines: []string{"SNAPSHOT=/path/to/the/snapshot"}})
	if w.c.ControlPlane.Store != cluster.StoreSQLite {
		r.then(newStep("Prove that the snapshot restores").says("Do this before you stop anything. It restores a copy, and reads it back.").
			runs(words(choose(w.platform == talos, "", "sudo"), w.Style.Program, "backup etcd verify --no-record", snapshotWord+choose(w.platform == openShift, "/snapshot_*.db", ""))).until(say("it says that the snapshot restores, and its age is one that you can accept.")))
	}
	if len(members) > 1 {
		r.need("The steps name every member. Leave out any that is gone for good, from lists of names and addresses too, or the restored cluster waits for it. Where a step is for one member alone, any that is left will do.")
	}
	switch {
	case len(members) == 0:
	case w.c.ControlPlane.Store == cluster.StoreSQLite:
		restoreSQLite(r, members)
	case w.platform == k3s || w.platform == rke2:
		restoreRancher(r, members, strings.ToLower(string(w.platform)))
	case w.platform == talos:
		w.restoreTalos(r, members)
	case w.platform == openShift:
		w.restoreOpenShift(r, members)
	default:
		w.restoreEtcd(r, members)
	}
	r.then(newStep("Look at what came back").says("What was made after the snapshot is forgotten, although its disks and load balancers may still exist.%s", when(len(w.deployers) > 0, " GitOps deploys again what is newer in Git.")).
		until(say("the API server answers `ok`, the nodes are Ready, and no pod is left Pending."), append([]string{"kubectl get --raw /readyz", "kubectl get nodes"}, w.awaitAll(nil)...)...))
	r.afterTitle, r.after = "Have a snapshot before you need one", w.snapshotAdvice(members)
	r.addTo(p)
}

func (b *book) snapshotAdvice(members []member) []page.Block {
	const pki = "/etc/kubernetes/pki/etcd/"
	command := "sudo " + words(b.Style.Program, "backup etcd save /var/backups/etcd/ --keep 28 --endpoints https://127.0.0.1:2379",
		"--cacert", pki+"ca.crt", "--cert", pki+"healthcheck-client.crt", "--key", pki+"healthcheck-client.key")
	switch {
	case b.c.ControlPlane.Store == cluster.StoreSQLite:
		return []page.Block{page.P("Copy `/var/lib/rancher/k3s/server/db` and `/var/lib/rancher/k3s/server/token` off the machine, with k3s stopped or from a snapshot of its disk.")}
	case b.platform == k3s || b.platform == rke2:
		command = "sudo " + strings.ToLower(string(b.platform)) + " etcd-snapshot save"
	case b.platform == talos && len(members) > 0:
		command = "talosctl etcd snapshot etcd.snapshot --nodes " + operand(members[0].address)
	case b.platform == openShift:
		command = "sudo /usr/local/bin/cluster-backup.sh /home/core/assets/backup"
	}
	return []page.Block{page.P("Run this on a schedule%s, and keep the result outside the cluster. It holds every Secret.%s", when(b.platform != talos, " on a member"),
		when(b.platform == "", " The paths are those of kubeadm, so change them to yours.")), page.Shell(command)}
}

// restoreEtcd is for etcd as kubeadm runs it, and with other words for etcd that something else starts.
func (b *book) restoreEtcd(r *runbook, members []member) {
	const data, manifests, aside = "/var/lib/etcd", "/etc/kubernetes/manifests", "/etc/kubernetes/stopped"
	peer := func(m member) string { return "https://" + net.JoinHostPort(m.address, "2380") }
	var peers []string
	for _, m := range members {
		peers = append(peers, m.name+"="+peer(m))
	}
	stop := newStep("Stop the control plane").says("Stop every API server, controller manager and scheduler, and etcd on %s.", memberLinks(members)).until(say("nothing listens on ports 2379 and 6443."), "sudo ss -ltn")
	start := newStep("Start the control plane").says("Start etcd on every member, then the rest of the control plane, and restart each kubelet.").until(say("the API server answers `ok`."), "kubectl get --raw /readyz")
	if b.platform == kubeadm {
		stop = newStep("Stop the control plane").says("On each of %s:", memberLinks(members)).runs("sudo mkdir -p "+aside, "sudo sh -c 'mv "+manifests+"/*.yaml "+aside+"/'").
			until(say("on each, within a minute, this lists no container."), "sudo crictl ps --name 'etcd|kube-apiserver'")
		start = newStep("Start the control plane").says("On each of %s, one soon after the other:", memberLinks(members)).
			runs("sudo sh -c 'mv "+aside+"/*.yaml "+manifests+"/'", "sudo systemctl restart kubelet").until(start.check, start.tests...)
	}
	restore := newStep("Restore on each member").says("Use the same snapshot on all. The revision is bumped, or controllers would go on trusting what they have cached. Hold the names and addresses against `--name` and `--initial-advertise-peer-urls` in each member's own settings.")
	for _, m := range members {
		restore = restore.says("On %s:", m.link).runs(words("sudo etcdutl snapshot restore", snapshotWord, "--data-dir", data+"-restored", "--bump-revision 1000000000 --mark-compacted \\"),
			"  "+words("--name", operand(m.name), "--initial-advertise-peer-urls", quote(peer(m)), "\\"), "  --initial-cluster "+operand(strings.Join(peers, ",")))
	}
	r.need("Each member needs `etcdutl` 3.5.10 or later, of the same minor release as its etcd where that is newer. These steps take etcd's data to be in `/var/lib/etcd`.")
	r.then(stop, restore.until(say("on each, this lists `snap` and `wal`."), "sudo ls "+data+"-restored/member"),
		newStep("Put the restored data in place").says("On each member. The old data is kept.").
			runs(chain("sudo test -d "+data+"-restored/member", "sudo mkdir "+data+"-before", "{ sudo test ! -e "+data+"/member || sudo mv "+data+"/member "+data+"-before/; }", "sudo mv "+data+"-restored/member "+data+"/")...).
			until(say("on each, the commands gave no error, and this lists nothing."), "sudo ls "+data+"-restored"), start)
	r.undo(stop, newStep("Put the old data back").says("On each member:").runs(chain("sudo test -d "+data+"-before/member", "sudo mv "+data+"/member "+data+"-restored/", "sudo mv "+data+"-before/member "+data+"/")...).
		until(say("on each, this lists `snap` and `wal`."), "sudo ls "+data+"/member"), start)
}
