package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/squall-k8s/squall/internal/cluster"
	"github.com/squall-k8s/squall/internal/sched"
)

// schedulerWords are the reasons that people know from a Pending pod's events.
var schedulerWords = map[sched.Filter]string{
	sched.Cordon:          "node(s) were unschedulable",
	sched.Taints:          "node(s) had untolerated taint(s)",
	sched.NodeAffinity:    "node(s) didn't match Pod's node affinity/selector",
	sched.Ports:           "node(s) didn't have free ports for the requested pod ports",
	sched.Disks:           "node(s) had no available disk",
	sched.SinglePodVolume: "node(s) unavailable due to PersistentVolumeClaim with ReadWriteOncePod access mode already in-use by another pod",
	sched.AttachLimit:     "node(s) exceed max volume count",
	sched.VolumeAffinity:  "node(s) didn't match PersistentVolume's node affinity",
	sched.SpreadLabel:     "node(s) didn't match pod topology spread constraints (missing required label)",
	sched.Spread:          "node(s) didn't match pod topology spread constraints",
	sched.Affinity:        "node(s) didn't match pod affinity rules",
	sched.AntiAffinity:    "node(s) didn't match pod anti-affinity rules",
	sched.Repelled:        "node(s) didn't satisfy existing pods anti-affinity rules",
}

// Verdict words a refusal as the scheduler does.
func Verdict(c *cluster.Cluster, verdict *sched.Verdict) string {
	if verdict.Nodes == 0 {
		return "no nodes available to schedule pods"
	}
	reasons := make([]string, len(verdict.Reasons))
	for i, reason := range verdict.Reasons {
		words := schedulerWords[reason.Filter]
		if reason.Filter == sched.Resources {
			words = choose(reason.Resource == cluster.PodSlots, "Too many pods", "Insufficient "+string(c.Resources[reason.Resource].Name))
		}
		reasons[i] = fmt.Sprintf("%d %s", reason.Nodes, words)
	}
	slices.Sort(reasons)
	return fmt.Sprintf("0/%d nodes are available: %s", verdict.Nodes, strings.Join(reasons, ", "))
}
