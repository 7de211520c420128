package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/squall-k8s/squall/internal/cluster"
)

// assumptions is for a check if repairs is set, as only that lets dead nodes be replaced unasked.
func assumptions(c *cluster.Cluster, repairs bool) []string {
	t := &c.Timings
	version := "Kubernetes " + c.Version
	if c.Version == "" {
		version = fmt.Sprintf("The version is not visible, so as in Kubernetes 1.%d", c.Minor)
	}
	var flags, configured []string
	for _, change := range t.Changed {
		if change.FromFlag {
			flags = append(flags, change.Setting+"="+change.Value)
		} else {
			configured = append(configured, change.Setting+": "+change.Value)
		}
	}
	list := append(planAssumptions(c), fmt.Sprintf("%s: a silent node is noticed after about %s.", version, span(t.Detection())))
	if len(flags) > 0 {
		list = append(list, "From the control plane's flags: "+some(flags, len(flags))+".")
	}
	if len(configured) > 0 {
		list = append(list, "From the config: "+some(configured, len(configured))+".")
	}
	list = append(list,
		fmt.Sprintf("A pod starts in %s plus its probes' initial delay, stops in %s, and a volume attaches in %s. Real times are longer.",
			span(t.PodStart), span(t.PodStop), span(t.VolumeAttach)),
		"The "+choose(c.Imagined(), "objects", "pods")+" that were read"+choose(len(c.Workloads) == 0, "", ", in "+namespacesRead(c)+",")+" are all there are.",
		"One Ready pod keeps a workload serving, and an emptyDir holds only scratch data, unless a profile says otherwise.",
		"Hosts that are named only in Secrets, in images or at run time are not followed.",
	)
	list = append(list, nodeAssumptions(c, repairs)...)
	list = append(list, chainAssumptions(c)...)
	var down []string
	for i := range c.Nodes[:c.NodeCount] {
		if !c.Nodes[i].Ready {
			down = append(down, c.Nodes[i].Name)
		}
	}
	if len(down) > 0 {
		list = append(list, "Nodes that are down stay down: "+some(down, 5)+".")
	}
	if slices.ContainsFunc(c.Pods, func(p cluster.Pod) bool { return !p.Ready }) {
		list = append(list, "A pod that is not Ready stays so. So does its replacement, unless a sibling is Ready and it has no volume of its own.")
	}
	return list
}

func nodeAssumptions(c *cluster.Cluster, repairs bool) (list []string) {
	if c.Autoscaler != "" {
		list = append(list, c.Autoscaler+" is present, but is taken to add no node, as its limits are not visible. Where it may, a pod with no room waits only until it has.")
	}
	t := &c.Timings
	switch {
	case repairs && slices.ContainsFunc(c.Nodes, func(n cluster.Node) bool { return n.OnlyFenced }):
		list = append(list, "Nodes heal themselves ("+c.Repairer+"): a dead one is fenced after "+span(t.NodeRepair)+", and keeps its disks. Set timings.nodeRepair.")
	case c.Repairer != "" && repairs:
		list = append(list, fmt.Sprintf("Nodes heal themselves (%s): a dead one is deleted with its disks after %s, and its successor joins %s later, "+
			"but not in a domain that is down. Set timings.nodeRepair and nodeJoin.", c.Repairer, span(t.NodeRepair), span(t.NodeJoin)))
	case c.Repairer != "":
		list = append(list, healingWords(c))
	default:
		list = append(list, "Nothing "+choose(c.Autoscaler == "", "adds nodes or removes dead ones.", "removes dead nodes."))
	}
	return list
}

func healingWords(c *cluster.Cluster) string {
	return "Nodes heal themselves (" + c.Repairer + "). check counts on that, and simulate does not."
}

func chainAssumptions(c *cluster.Cluster) (list []string) {
	switch c.ControlPlane.Store {
	case cluster.StoreAssumed:
		list = append(list, "etcd is not visible as pods, so each control-plane node is taken to run one member.")
	case cluster.StoreSQLite:
		list = append(list, "The only k3s server has no etcd label, so it is taken to keep its state in SQLite.")
	}
	if slices.ContainsFunc(c.Workloads, func(w cluster.Workload) bool { return w.Primary != cluster.None }) {
		list = append(list, "A Ready standby is in sync, and is promoted "+span(c.Timings.Failover)+" after its primary is missed.")
	}
	if slices.ContainsFunc(c.Workloads, func(w cluster.Workload) bool { return w.LocalTraffic != "" }) {
		list = append(list, "With externalTrafficPolicy: Local, a load balancer's health check takes "+span(c.Timings.LoadBalancerCheck)+
			" to drop a node. Set timings.loadBalancerCheck.")
	}
	return list
}

// namespacesRead names them if they are few, as a dump of only some namespaces looks like a whole cluster.
func namespacesRead(c *cluster.Cluster) string {
	var names []string
	for i := range c.Workloads {
		names = append(names, c.Workloads[i].Namespace)
	}
	if names = slices.Compact(names); len(names) > 3 {
		return counted(len(names), "namespace")
	}
	return choose(len(names) == 1, "namespace ", "namespaces ") + strings.Join(names, ", ")
}
