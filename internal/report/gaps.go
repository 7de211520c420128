package report

import (
	"cmp"
	"slices"

	"github.com/squall-k8s/squall/internal/cluster"
	"github.com/squall-k8s/squall/internal/object"
)

// gap is an entry of "not checked".
type gap struct {
	Subject string `json:"subject"`
	Reason  string `json:"reason"`
	// Unreadable says that it is in the input, or in the cluster, and could not be read.
	Unreadable bool     `json:"unreadable,omitzero"`
	Workloads  []string `json:"workloads,omitzero"`
	// Environment is the context that it is in, in the report of a fleet.
	Environment string `json:"environment,omitzero"`
	// source is the file or list that could not be read.
	source string
	line   int
	// unfetched names it if --fetch is all that it lacks.
	unfetched string
	// absent marks a kind that the input merely lacks.
	absent bool
}

// doubtWords says what each doubt is about, why it is one, and what would settle it.
var doubtWords = map[cluster.Doubts]gap{
	cluster.DoubtNodes:       {Subject: "where replacements can go", Reason: "some Nodes were not read"},
	cluster.DoubtRoom:        {Subject: "room on nodes", Reason: "some Pods were not read, so nodes may be fuller than they look"},
	cluster.DoubtPods:        {Subject: "workloads with pods missing", Reason: "fewer of their Pods were read than they have, so no finding is drawn"},
	cluster.DoubtPodZone:     {Subject: "pods on unknown nodes", Reason: "their Nodes were not read, so neither is their zone or health"},
	cluster.DoubtOwner:       {Subject: "pods of other controllers", Reason: "their owner's kind is not modelled, so whether and when it replaces them is unknown; add it under profiles.operators in the config"},
	cluster.DoubtPolicy:      {Subject: "replacement policy", Reason: "the StatefulSet or Job was not read, so its defaults are assumed"},
	cluster.DoubtBudgets:     {Subject: "whether drains finish", Reason: "PodDisruptionBudgets were not read, so drains are simulated without them"},
	cluster.DoubtVolume:      {Subject: "where volumes can go", Reason: "the PersistentVolumeClaim or PersistentVolume was not read, or the pod names a disk directly"},
	cluster.DoubtAttach:      {Subject: "whether volumes need detaching", Reason: "CSIDrivers were not read, so their ReadWriteOnce volumes are taken to need it"},
	cluster.DoubtAttachLimit: {Subject: "attach limits", Reason: "CSINodes were not read"},
	cluster.DoubtDriver:      {Subject: "nodes without the CSI driver", Reason: "the scheduler may pick a node that lacks the volume's driver, where the pod never starts"},
	cluster.DoubtMoving:      {Subject: "room for pods that are about to move", Reason: "a node that is down still has pods, whose replacements will come first"},
	cluster.DoubtNewVolume:   {Subject: "room for new volumes", Reason: "the supply of volumes and storage capacity is not modelled"},
	cluster.DoubtLonghorn:    {Subject: "Longhorn's node-down policy", Reason: "settings.longhorn.io was not read, so do-nothing is assumed"},
	cluster.DoubtScheduler:   {Subject: "other schedulers and scheduling gates", Reason: "they are not modelled, so the default scheduler stands in"},
	cluster.DoubtDevices:     {Subject: "device claims", Reason: "dynamic resource allocation is not modelled"},
	cluster.DoubtNamespaces:  {Subject: "affinities and webhooks that select namespaces", Reason: "Namespaces were not read, so their labels are unknown"},
	cluster.DoubtSelector:    {Subject: "invalid selectors", Reason: "they are taken to match nothing"},
	cluster.DoubtReplication: {Subject: "how many members are needed", Reason: "no profile or resource says so, and a quorum would need more than is assumed; add one under profiles in the config"},
	cluster.DoubtCopies:      {Subject: "whether a volume keeps a replica", Reason: "the places of its replicas were not read, and the failure may take them all"},
	cluster.DoubtConditions:  {Subject: "match conditions of webhooks", Reason: "they are not evaluated, so they are taken to match"},
	cluster.DoubtWebhook:     {Subject: "whether new pods are admitted", Reason: "a webhook that fails closed matches them, and nothing was found behind its Service"},
	cluster.DoubtAutoscaler:  {Subject: "nodes that the autoscaler would add", Reason: "its limits are not visible, so none is counted on"},
}

func doubtReasons(doubts cluster.Doubts) (reasons []string) {
	for doubt := range doubts.Each() {
		reasons = append(reasons, doubtWords[doubt].Subject+": "+doubtWords[doubt].Reason)
	}
	return reasons
}

func unreadGaps(problems []object.Problem) []gap {
	list := []gap{}
	for _, problem := range problems {
		list = append(list, gap{Subject: problem.Where(), Reason: problem.Cause, Unreadable: true, source: problem.Source, line: problem.Line})
		if problem.Unfetched {
			list[len(list)-1].unfetched = cmp.Or(problem.Deployer, problem.Where())
		}
	}
	return list
}

// gaps lists what could not be read, then what results rest on, then what the input lacks.
// doubts is indexed by workload.
func gaps(c *cluster.Cluster, doubts []cluster.Doubts) []gap {
	list := unreadGaps(c.Problems)
	var all cluster.Doubts
	for _, d := range doubts {
		all |= d
	}
	for doubt := range all.Each() {
		entry := doubtWords[doubt]
		for id, d := range doubts {
			if d&doubt != 0 {
				entry.Workloads = append(entry.Workloads, workloadName(&c.Workloads[id]))
			}
		}
		list = append(list, entry)
	}
	list = append(list, chainGaps(c)...)
	for _, kind := range c.Absent {
		// Most clusters lack any given custom kind, and the Lease shifts a time by seconds at most.
		reported := slices.ContainsFunc(c.Problems, func(p object.Problem) bool { return p.Affects == kind.String() })
		if !reported && kind != object.Leases && !kind.Optional() && !kind.Info().Custom {
			list = append(list, gap{Subject: kind.String(), Reason: "the input holds no " + kind.Info().Kind + ", nor an empty list of them", absent: true})
		}
	}
	return list
}
