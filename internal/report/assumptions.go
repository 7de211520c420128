package report

import (
	"fmt"
	"slices"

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
		"Nothing adds nodes or removes dead ones, the input holds every pod, and an emptyDir holds only scratch data.",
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
		list = append(list, "A pod that is not Ready stays so, and so does a new pod of a revision that has no Ready one.")
	}
	return list
}
