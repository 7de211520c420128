package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/squall-k8s/squall/internal/cluster"
)

func assumptions(c *cluster.Cluster) []string {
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
	list := []string{fmt.Sprintf("%s: a silent node is noticed after about %s.", version, span(t.Detection()))}
	if len(flags) > 0 {
		list = append(list, "From the control plane's flags: "+some(flags, len(flags))+".")
	}
	if len(configured) > 0 {
		list = append(list, "From the config: "+some(configured, len(configured))+".")
	}
	list = append(list,
		fmt.Sprintf("A pod starts in %s plus its probes' initial delay, stops in %s, and a volume attaches in %s. Real times are longer.",
			span(t.PodStart), span(t.PodStop), span(t.VolumeAttach)),
		"The pods that were read, in "+namespacesRead(c)+", are all there are.",
		"Nothing adds nodes or removes dead ones, and an emptyDir holds only scratch data.",
		"One Ready pod keeps a workload serving. Quorums, etcd, webhooks, DNS and other dependencies are not modelled.",
	)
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

// namespacesRead names them if they are few, as a dump of only some namespaces looks like a whole cluster.
func namespacesRead(c *cluster.Cluster) string {
	var names []string
	for i := range c.Workloads {
		names = append(names, c.Workloads[i].Namespace)
	}
	if names = slices.Compact(names); len(names) == 0 || len(names) > 3 {
		return counted(len(names), "namespace")
	}
	return choose(len(names) == 1, "namespace ", "namespaces ") + strings.Join(names, ", ")
}
