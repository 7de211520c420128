package handbook

import (
	"slices"
	"strings"

	"github.com/squall-k8s/squall/internal/cluster"
	"github.com/squall-k8s/squall/internal/handbook/page"
)

// platform is the distribution, which decides how etcd is restored and how people are let in. It is "" if unknown.
type platform string

const (
	kubeadm   platform = "kubeadm"
	k3s       platform = "k3s"
	rke2      platform = "RKE2"
	talos     platform = "Talos"
	openShift platform = "OpenShift"
	eks       platform = "EKS"
	gke       platform = "GKE"
	aks       platform = "AKS"
)

func (b *book) findPlatform() {
	runs := func(namespace, name string) bool {
		return slices.ContainsFunc(b.appOf, func(a *app) bool {
			return a.Namespace == namespace && (name == "" || a.Style == cluster.Static && strings.HasPrefix(a.Name, name))
		})
	}
	anyNode := func(label, inVersion, inSystem string) bool {
		return slices.ContainsFunc(b.nodes, func(n cluster.NodeID) bool {
			_, labelled := b.c.Nodes[n].Labels[label]
			return labelled || inVersion != "" && strings.Contains(b.c.Nodes[n].Kubelet, inVersion) || inSystem != "" && strings.Contains(b.apiNode(n).Status.NodeInfo.OSImage, inSystem)
		})
	}
	switch {
	case anyNode("node.openshift.io/os_id", "", "") || runs("openshift-etcd", ""):
		b.platform = openShift
	case anyNode("", "+k3s", ""):
		b.platform = k3s
	case anyNode("", "+rke2", ""):
		b.platform = rke2
	case anyNode("", "", "Talos"):
		b.platform = talos
	case anyNode("eks.amazonaws.com/nodegroup", "-eks-", ""):
		b.platform = eks
	case anyNode("cloud.google.com/gke-nodepool", "-gke.", ""):
		b.platform = gke
	case anyNode("kubernetes.azure.com/agentpool", "", ""):
		b.platform = aks
	case runs("kube-system", cluster.Etcd):
		b.platform = kubeadm
	}
	for _, a := range b.appOf {
		a.ofPlatform = b.platform == openShift && strings.HasPrefix(a.Namespace, "openshift-") && a.deployer == nil && a.release().Name == ""
	}
}

func (b *book) platformWords() text {
	if b.platform == kubeadm {
		return say("with static pods as kubeadm makes them")
	}
	return when(b.platform != "", "on %s", said(string(b.platform)))
}

// etcd returns nil if no member is visible.
func (b *book) etcd() *cluster.Provider {
	for _, id := range b.c.ControlPlane.Parts {
		if part := &b.c.Providers[id]; part.Name == cluster.Etcd {
			return part
		}
	}
	return nil
}

func (b *book) storeWords() text {
	plane := &b.c.ControlPlane
	switch etcd := b.etcd(); {
	case b.c.NodesUnread && etcd == nil:
		return say("not known, as Nodes were not read")
	case plane.Store == cluster.StoreNotVisible:
		return say("not visible: it has no nodes in the cluster, as when a provider runs it")
	case plane.Store == cluster.StoreSQLite:
		return say("one server, with its state in SQLite")
	case etcd == nil:
		return page.Join(": ", say("its state is kept outside the cluster"), some(plane.StoreHosts, 5, code))
	default:
		return say("etcd has %s and needs %s%s", page.Count(etcd.Size, "member"), page.Number(etcd.Size/2+1), when(plane.Store == cluster.StoreAssumed, ", if each control-plane node has one"))
	}
}

func (b *book) controlPlaneSection(p *page.Page) {
	p.Heading("Control plane")
	p.Add(page.Facts{{Name: "Kubernetes", Value: page.Join(", ", code(b.c.Version), b.platformWords()).Or("not known")}, {Name: "State", Value: b.storeWords()}})
	table := page.NewTable("Part", "Runs on", "Up")
	for _, id := range b.c.ControlPlane.Parts {
		part := &b.c.Providers[id]
		table.Row(said(part.Name), page.Join(", ", b.nodeLinks(part.Nodes, 9), some(part.Machines, 9, b.machineLink)),
			say("%s of %s", page.Number(len(part.Nodes)+len(part.Machines)), page.Number(part.Size)))
	}
	p.Add(table)
}
