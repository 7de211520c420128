package finding

import "slices"

// Doc is what `squall explain` and the rule reference say of a rule.
type Doc struct {
	Rule Rule
	// Layer is that of its findings, unless only the loss of a zone or of data shows them.
	Layer   Layer
	Summary string
	Why     string
	Mend    []string
	// Trap is a popular remedy that does not work, or "".
	Trap string
}

// Docs lists every rule. Callers must not change it.
func Docs() []Doc { return docs }

// Lookup finds a rule by name.
func Lookup(name string) (Doc, bool) {
	for i := range docs {
		if string(docs[i].Rule) == name {
			return docs[i], true
		}
	}
	return Doc{}, false
}

var docs = slices.Concat(failureDocs, chainDocs, staticDocs, driftDocs, backupDocs)

// failureDocs are the pages of the rules about how Kubernetes answers the loss of a pod.
var failureDocs = []Doc{
	{
		Rule: SingleReplica, Layer: App,
		Summary: "One pod serves, so any failure is an outage.",
		Why: "After a crash Kubernetes takes about 50 s to notice, and then the pod's toleration (300 s by default) must run out " +
			"before a replacement is made. A drain is quicker, but the old pod stops before the new one is Ready.",
		Mend: []string{
			"Run two or more replicas, spread over nodes, if the application tolerates copies.",
			"If it cannot have copies, shorten the outage: tolerate node.kubernetes.io/unreachable and not-ready for 90 s. " +
				"Much less than that moves pods needlessly when the network is flaky.",
		},
		Trap: "A PodDisruptionBudget does nothing in a crash, and on one replica it blocks every drain.",
	},
	{
		Rule: ColocatedReplicas, Layer: Node,
		Summary: "All replicas that serve are in one failure domain today.",
		Why: "The scheduler only prefers to spread pods, and never moves them afterwards. Replicas that started while one node " +
			"was the only choice stay together, and fail together.",
		Mend: []string{
			"Add a topology spread constraint for the node or zone, with maxSkew: 1, whenUnsatisfiable: DoNotSchedule and nodeTaintsPolicy: Honor.",
			"For today, delete one of the pods, and see that it lands elsewhere.",
		},
		Trap: "minDomains equal to the number of zones leaves the lost replica Pending once a zone is gone.",
	},
	{
		Rule: SingleDomain, Layer: Zone,
		Summary: "One node or one zone holds the whole cluster.",
		Why:     "Losing it stops everything, and no setting of any workload can help. squall says so once, not once per workload.",
		Mend: []string{
			"Add nodes on other machines or in other zones.",
			"Or accept it, and keep backups elsewhere that you have seen restore.",
		},
	},
	{
		Rule: StatefulSetStuck, Layer: Node,
		Summary: "The pod stays Terminating on a silent node, and is never replaced.",
		Why: "A StatefulSet runs at most one pod of each name. The old pod goes only when its kubelet confirms that it has " +
			"stopped, and a dead kubelet never does. So the wait is not five minutes: it lasts until someone acts.",
		Mend: []string{
			"If it needs no stable name or disk, run it as a Deployment.",
			"Fence dead nodes. Once you are sure that the machine is off: " +
				"kubectl taint node NAME node.kubernetes.io/out-of-service=nodeshutdown:NoExecute. Deleting the Node object frees the pod too.",
			"On Longhorn volumes, set node-down-pod-deletion-policy to cover StatefulSets.",
		},
		Trap: "A PodDisruptionBudget or a shorter toleration changes nothing. Force-deleting the pod still leaves six minutes' wait for its volume.",
	},
	{
		Rule: StatefulSetOrdered, Layer: App,
		Summary: "A lost pod is not made again, because a lower ordinal is not Ready.",
		Why: "With podManagementPolicy: OrderedReady, the default, the controller stops at the first pod that is not available. " +
			"While one is sick, every pod above it that is lost stays lost.",
		Mend: []string{
			"Cure the pod that is not Ready.",
			"If the members can start in any order, use podManagementPolicy: Parallel. The field is immutable, so the StatefulSet must be recreated.",
		},
	},
	{
		Rule: SlowEviction, Layer: Node,
		Summary: "Tolerations make up most of the outage, or hold the pod for ever.",
		Why: "A pod stays on an unreachable node for as long as it tolerates node.kubernetes.io/unreachable:NoExecute. With no " +
			"tolerationSeconds that is for ever, and a bare `operator: Exists` counts. Of several matching tolerations the first applies. " +
			"check reports only tolerations that are longer than the cluster's default.",
		Mend: []string{
			"Name the taints that the pod needs to tolerate, rather than all of them.",
			"Set tolerationSeconds for unreachable and not-ready. 90 s is about as short as is wise.",
		},
		Trap: "A toleration of 90 s does not mean recovery in 90 s. Detection comes first, and start-up after.",
	},
	{
		Rule: EvictionHalted, Layer: Zone,
		Summary: "So much of a zone is down that Kubernetes evicts nothing.",
		Why: "When at least three nodes and 55% of a zone of up to 50 nodes are not Ready, or every node of the cluster, the node " +
			"controller suspects the network and stops tainting. Nodes with no zone label count as one zone. One or two nodes " +
			"may be tainted before it stops, and which ones is luck.",
		Mend: []string{
			"Label nodes with topology.kubernetes.io/zone by what really fails together. A zone that is wholly down is evicted as usual.",
			"Fence the dead nodes with the out-of-service taint, which is not rate limited.",
		},
	},
	{
		Rule: NodePinned, Layer: Node,
		Summary: "A node name, selector or required node affinity leaves nowhere to go.",
		Why:     "Every node that the pod may use is lost, cordoned or tainted, so its replacement stays Pending.",
		Mend: []string{
			"Give the label to a node in another failure domain.",
			"Or make the affinity preferred, or remove it.",
		},
	},
	{
		Rule: VolumePinned, Layer: Data,
		Summary: "A local or zonal volume leaves nowhere to go.",
		Why: "The pod can run only where its volume is. After a crash or drain the data is unreachable, and comes back with the " +
			"machine. When the machine is deleted or replaced, the data on its own disk is lost.",
		Mend: []string{
			"Move the data to storage that more than one node, or more than one zone, can reach.",
			"Or let the application replicate it across nodes, and keep a backup off the machine.",
		},
		Trap: "More replicas of a Deployment do not help: they share the one claim.",
	},
	{
		Rule: VolumeAttachStuck, Layer: Data,
		Summary: "The replacement waits for a volume that the dead node holds.",
		Why: "A ReadWriteOnce volume is attached to one node at a time. There are two waits. First the old pod must be removed, which " +
			"on a silent node does not happen by itself. Then Kubernetes waits six minutes more before it detaches by force.",
		Mend: []string{
			"Fence dead nodes with the out-of-service taint, which ends both waits.",
			"On Longhorn, set node-down-pod-deletion-policy to cover Deployments.",
			"Or use a ReadWriteMany volume, or keep the data outside the pod.",
		},
		Trap: "The Recreate strategy governs only rollouts, and changes nothing here.",
	},
	{
		Rule: NoCapacity, Layer: Node,
		Summary: "No node that the pod may use has room for it.",
		Why: "The scheduler goes by requests, not by use, and needs one node with enough of every resource, a pod slot and, " +
			"for a volume, an attach slot. Only the nodes that the pod's selectors, tolerations and volumes allow count.",
		Mend: []string{
			"Add a node to that pool, or to the zone of the volume.",
			"Lower requests that are larger than the need.",
			"Or give the pod a PriorityClass, so that it displaces something that matters less.",
		},
	},
	{
		Rule: PlacementBlocked, Layer: App,
		Summary: "Its own affinity, spread or host port forbids every node.",
		Why: "A dead or cordoned domain still counts toward topology spread, so its share cannot go anywhere else. A Terminating pod " +
			"on a dead node still counts for pod affinity and anti-affinity. The lost replicas stay Pending for as long as the failure lasts.",
		Mend: []string{
			"For spread, set nodeTaintsPolicy: Honor, and keep minDomains below the number of domains. maxSkew: 2 also lets one more through.",
			"For required anti-affinity or a host port, keep one more node or zone than there are replicas, or use a spread constraint that honours taints.",
		},
		Trap: "nodeTaintsPolicy: Honor does not help once fewer domains remain than minDomains.",
	},
	{
		Rule: Preempted, Layer: App,
		Summary: "It is pushed out to make room for a more important pod.",
		Why:     "When a displaced pod fits nowhere, the scheduler deletes pods of lower priority, even on healthy nodes and even against their budgets.",
		Mend: []string{
			"Add capacity, so that one failure fits.",
			"Or raise this workload's priority, if it matters as much as the one that displaces it.",
		},
	},
	{
		Rule: NeverReady, Layer: App,
		Summary: "Its replacement would start on a revision that does not become Ready.",
		Why:     "A StatefulSet's rollout is stuck. The old pods still serve, but each one that is lost comes back on the new revision.",
		Mend:    []string{"Mend the new revision or roll it back, before a failure finishes the rollout for you."},
	},
	{
		Rule: UnmanagedPod, Layer: App,
		Summary: "The pod has no controller, so nothing makes it again.",
		Why:     "A drain with --force deletes it, and a crash ends it. With restartPolicy: Never it does not survive a restart of its node either.",
		Mend:    []string{"Run it from a Deployment, StatefulSet or Job, or delete it if it was left over."},
	},
	{
		Rule: EphemeralState, Layer: Data,
		Summary: "Its data is in a directory of whichever node it runs on.",
		Why: "Nothing ties a pod with a hostPath to its node. The replacement starts elsewhere, with an empty directory, and carries on " +
			"as if it were new. Paths that belong to the machine, such as /var/log, and read-only mounts are not counted.",
		Mend: []string{
			"Move the data to a PersistentVolumeClaim.",
			"If it must stay on that disk, use a local PersistentVolume, so that the pod waits rather than starts empty.",
		},
	},
	{
		Rule: JobStuck, Layer: App,
		Summary: "The Job waits for its pod to fail, which on a silent node it never does.",
		Why:     "With podReplacementPolicy: Failed, which any podFailurePolicy implies, a Terminating pod is not replaced.",
		Mend: []string{
			"Use podReplacementPolicy: TerminatingOrFailed, if two copies may overlap for a while. The API refuses it beside a podFailurePolicy.",
			"Or fence dead nodes with the out-of-service taint.",
		},
	},
	{
		Rule: JobFailed, Layer: App,
		Summary: "Losing the pod makes the Job fail.",
		Why:     "A pod that is evicted or lost with its node is a failure like any other. Either backoffLimit or backoffLimitPerIndex is used up, or a podFailurePolicy rule fails the Job.",
		Mend: []string{
			"Raise the limit.",
			"Or put a podFailurePolicy rule that ignores the condition DisruptionTarget first, and fence dead nodes, as such a Job waits for its pod to fail.",
		},
	},
	{
		Rule: DrainBlocked, Layer: App,
		Summary: "A drain never finishes.",
		Why: "kubectl drain asks to evict each pod until its PodDisruptionBudget agrees. A budget that needs every pod never does, nor " +
			"does one whose replacements cannot become Ready. A pod that two budgets select cannot be evicted at all, and kubectl waits for ever for one that a finalizer holds. Upgrades hang here.",
		Mend: []string{
			"Add a replica, so that one can go. If an autoscaler owns the count, raise its minimum.",
			"Or loosen the budget to maxUnavailable: 1. With one replica that means an outage at each drain, until the new pod is Ready.",
			"If pods that are not Ready hold the drain, set unhealthyPodEvictionPolicy: AlwaysAllow.",
		},
		Trap: "Over pods with no controller, maxUnavailable and percentages allow nothing. Use a whole number for minAvailable.",
	},
	{
		Rule: DrainUnguarded, Layer: App,
		Summary: "A drain can take every replica at once.",
		Why:     "kubectl drain evicts all of a node's pods together, and only a PodDisruptionBudget makes it wait for replacements.",
		Mend:    []string{"Add a PodDisruptionBudget with maxUnavailable: 1, or tighten the one there is: under two, a pod cannot be evicted at all.", "Spread the replicas over nodes, which also helps in a crash."},
	},
}
