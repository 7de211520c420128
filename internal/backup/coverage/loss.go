package coverage

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/squall-k8s/squall/internal/cluster"
)

// Loss is a single failure that destroys the only live copy of a volume's data.
type Loss struct {
	// Kind is "node", cluster.ExternalKind or a kind of domain. With Name, it is a target of `simulate delete`.
	Kind, Name string
	// TakesStore says that the store with its last copy goes too.
	TakesStore bool
}

// addLosses gives what the simulation does to disks that are destroyed, for every single failure at once. Unlike
// the simulation it asks only whether the data is gone, and not whether enough members are left to serve it.
func (a *assessment) addLosses() {
	model := a.Cluster
	for id := range model.Volumes {
		v := &model.Volumes[id]
		if c := a.claim(v.Namespace, v.Name); c != nil {
			c.Loss = a.lossOf(c, v)
		}
	}
}

func (a *assessment) lossOf(c *claim, v *cluster.Volume) *Loss {
	model := a.Cluster
	holders := a.holders(v)
	if len(holders) == 0 {
		for _, id := range v.Servers {
			if machines := model.Providers[id].Machines; len(machines) == 1 {
				return &Loss{Kind: cluster.ExternalKind, Name: model.Machines[machines[0]].Name}
			}
		}
		if node := pinnedTo(c.pv); node != "" && !a.replicated(v) {
			return &Loss{Kind: "node", Name: node}
		}
		return nil
	}
	takesStore := func(nodes []cluster.NodeID) bool {
		last := c.newest[Offsite]
		return last != nil && last.Location != nil && last.Location.Inside != nil && slices.ContainsFunc(last.Location.Inside.Volumes, func(id cluster.VolumeID) bool {
			return within(a.holders(&model.Volumes[id]), nodes)
		}) && last.Location.Inside.Pods == 1
	}
	if len(holders) == 1 {
		return &Loss{"node", model.Nodes[holders[0]].Name, takesStore(holders)}
	}
	for i := range model.Domains {
		// A domain that holds every node is the cluster itself, and has a finding of its own.
		if d := &model.Domains[i]; len(d.Nodes) < model.NodeCount && within(holders, d.Nodes) {
			return &Loss{d.Kind, d.Name, takesStore(d.Nodes)}
		}
	}
	return nil
}

// holders returns the nodes whose disks have a volume's data, be it in the volume or in its workload's other members.
func (a *assessment) holders(v *cluster.Volume) []cluster.NodeID {
	model, nodes := a.Cluster, slices.Clone(v.Copies)
	if len(nodes) == 0 && !v.HostPath {
		return nil
	}
	for _, user := range v.Users {
		pod := &model.Pods[user]
		w := &model.Workloads[pod.Workload]
		if v.HostPath && pod.Node != cluster.None {
			nodes = append(nodes, pod.Node)
		}
		if !w.Replicates() {
			continue
		}
		for _, id := range w.Pods {
			if member := &model.Pods[id]; member.Ready && member.Node != cluster.None && id != user {
				nodes = append(nodes, member.Node)
			}
		}
	}
	slices.Sort(nodes)
	return slices.Compact(nodes)
}

func (a *assessment) replicated(v *cluster.Volume) bool {
	return slices.ContainsFunc(v.Users, func(p cluster.PodID) bool { return a.Cluster.Workloads[a.Cluster.Pods[p].Workload].Replicates() })
}

func within(nodes, failed []cluster.NodeID) bool {
	return len(nodes) > 0 && !slices.ContainsFunc(nodes, func(n cluster.NodeID) bool { return !slices.Contains(failed, n) })
}

// pinnedTo returns the node whose disk a volume names. It needs no Nodes to have been read.
func pinnedTo(pv *corev1.PersistentVolume) string {
	if pv == nil || pv.Spec.Local == nil && pv.Spec.HostPath == nil || pv.Spec.NodeAffinity == nil || pv.Spec.NodeAffinity.Required == nil {
		return ""
	}
	if terms := pv.Spec.NodeAffinity.Required.NodeSelectorTerms; len(terms) == 1 {
		for _, need := range terms[0].MatchExpressions {
			if need.Key == corev1.LabelHostname && need.Operator == corev1.NodeSelectorOpIn && len(need.Values) == 1 {
				return need.Values[0]
			}
		}
	}
	return ""
}
