// Package cluster is the indexed, immutable model that simulations run on. Everything has a dense ID in name
// order, and every selector has been matched once, so a simulation only ever looks at integers and bitsets.
package cluster

import (
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/squall-k8s/squall/internal/declared"
	"github.com/squall-k8s/squall/internal/object"
	"github.com/squall-k8s/squall/internal/profile"
	"github.com/squall-k8s/squall/internal/timing"
)

// IDs index the slices of a Cluster.
type (
	NodeID     int32
	PodID      int32
	WorkloadID int32
	VolumeID   int32
	BudgetID   int32
	ProviderID int32
	MachineID  int32
	// A TallyID names a set of pods that the scheduler counts per node, such as those that a selector matches.
	TallyID int32
	// A ResourceID names something that nodes have a limited amount of.
	ResourceID int32
)

// None stands for a missing ID of any type.
const None = -1

// The resources that every cluster has.
const (
	CPU ResourceID = iota
	Memory
	PodSlots
)

// Never is the delay of something that does not happen.
const Never time.Duration = -1

// Cluster must not be changed once it is built.
type Cluster struct {
	// Nodes holds the cluster's NodeCount nodes, and then a spare for each, which joins if that node is replaced.
	Nodes     []Node
	NodeCount int
	Zones     []Zone
	Pods      []Pod
	Workloads []Workload
	Volumes   []Volume
	Budgets   []Budget

	// Domains holds the zones, then the other kinds of domain in the config's order.
	Domains  []Domain
	Unplaced []Unplaced
	Machines []Machine

	Providers    []Provider
	ControlPlane ControlPlane
	// NodeGates are the webhooks that must admit a change to a Node, such as a taint.
	NodeGates []ProviderID
	Loops     []Loop
	Blind     []Blind
	// Stores holds those that are inside the cluster, under the keys of object.StoreHosts.
	Stores map[object.Key]*BackupStore
	// Autoscaler names what adds nodes for Pending pods, and Repairer what replaces dead ones. Either may be "".
	Autoscaler, Repairer string

	// Plan is nil unless some of the model is made from manifests.
	Plan     *Plan
	Declared declared.Settings
	Strays   []Stray
	// NamespaceAnnotations holds those that are addressed to squall.
	NamespaceAnnotations map[string]map[string]string

	Resources []Resource
	// Allocatable and Reserved hold len(Resources) amounts per node. Reserved is in use, but by no pod.
	Allocatable, Reserved []int64
	TallyCount            int
	// EachNode makes every node a domain of its own, whatever its labels.
	EachNode *Topology
	// LowestPriority is that of the least important pod. No pod at or below it can preempt.
	LowestPriority int32
	// LowestIn holds, for each tally, the priority of the least important class that it counts.
	LowestIn []int32

	// Version is the control plane's, or "" if nothing tells it. Minor is then the newest that squall knows.
	Version string
	Minor   int
	Timings timing.Timings
	// Components holds the versions that the input states, with no guesses.
	Components []Component
	// Leader is the node whose controller manager holds the lease, which lasts LeaderLease.
	Leader      NodeID
	LeaderLease time.Duration
	// LonghornFrees holds the styles of workload whose pods Longhorn removes from a dead node.
	LonghornFrees map[Style]bool

	// NodesUnread says that no Node was read, so Nodes holds only names that pods gave.
	NodesUnread bool
	// PlacementDoubts apply to every pod that needs a new node.
	PlacementDoubts Doubts
	// Shallow says that the input is a snapshot of format 1, which holds no probes, hosts or rollout strategies.
	Shallow bool
	// Absent lists the kinds that the input does not speak for.
	Absent   []object.Kind
	Problems []object.Problem
	SavedAt  time.Time
}

// Resource is CPU, memory, an extended resource, or the volumes that one driver can attach.
type Resource struct {
	Name   corev1.ResourceName
	Attach bool
}

// Node is a machine.
type Node struct {
	Name   string
	Labels map[string]string
	// Zone indexes Cluster.Zones.
	Zone int32
	// Taints are those that no scenario changes. The others are in Marks.
	Taints []corev1.Taint
	Marks  Marks
	Ready  bool
	// Unread says that only the name is known.
	Unread       bool
	ControlPlane bool
	// Disposable says that a cloud provider made the machine, and may replace it at any time.
	Disposable bool
	// Uncounted says that it has no say in whether its zone is disrupted.
	Uncounted bool
	// Repaired says that it is deleted and replaced if it stays dead. With OnlyFenced it is marked out of service instead.
	Repaired, OnlyFenced bool
	// Pool is the label that it shares with its like, as KEY=VALUE, or "".
	Pool string
	// Kubelet is its kubelet's version, or "".
	Kubelet string
	Pods    []PodID
	// Disks are the volumes that have their data, or a replica of it, on its own disk.
	Disks    []VolumeID
	Provides []ProviderID
	// Longhorn is nil unless a budget guards Longhorn's instance manager there.
	Longhorn *LonghornGuard
}

// Zone is a group of nodes as the node lifecycle controller sees it: by region and zone label.
// Nodes with neither form one zone, whose name is empty.
type Zone struct {
	Name  string
	Nodes []NodeID
	// Counted is how many of its nodes decide its state, and NotReady how many of those are down already.
	Counted, NotReady int
}

// Spare returns the node that takes the place of n when n is replaced.
func (c *Cluster) Spare(n NodeID) NodeID { return n + NodeID(c.NodeCount) }

// Style is how a workload's controller answers the loss of a pod.
type Style uint8

// The styles.
const (
	// Bare pods have no controller.
	Bare Style = iota
	// Static pods are run by the kubelet of one node.
	Static
	// Replicated pods are replaced as soon as they are marked for deletion.
	Replicated
	// Stateful pods are replaced once the old object is gone.
	Stateful
	Daemon
	Batch
	// Foreign pods belong to a controller that squall does not know.
	Foreign
)

// Roams reports whether such a pod would go to any node. One that does not, or that an operator places, uses
// a hostPath for that node's own affairs rather than for its data.
func (s Style) Roams() bool { return s != Static && s != Daemon && s != Foreign }

// Workload is the object that a person would edit, with its pods.
type Workload struct {
	Kind, Namespace, Name string
	// Part tells apart the workloads of one operator's resource, such as its routers or its shards. It may be "".
	Part  string
	Style Style
	// Controller makes its pods. It is nil if none does or none was read, and is the first if several do.
	Controller *object.Controller
	// Annotations holds those that are addressed to squall.
	Annotations map[string]string
	// Pods are in order of ordinal for a StatefulSet, and otherwise of name.
	Pods []PodID
	// Desired is how many pods it wants, and Ready how many serve.
	Desired, Ready int32
	// Minimum is how many must serve for it to be up: one, or its quorum.
	Minimum int32
	// Ordered and MinReady are a StatefulSet's, and Job is a Job's.
	Ordered  bool
	MinReady time.Duration
	Job      *object.JobPolicy
	// Scaler is nil unless an autoscaler sets its count.
	Scaler *Scaler
	// NextRevision is the kind of pod that a Deployment's next rollout would make. It is nil for other workloads.
	NextRevision *Class

	// Profile is what is known of its operator or its software. It is empty, but not nil, if nothing is.
	Profile *profile.Part
	// Direct says that its operator makes its pods, in the manner of Style. Operator is that operator, or None.
	Direct   bool
	Operator ProviderID
	// Primary is the pod that takes writes, or None. PrimaryBudget holds whichever pod that is, or is None.
	Primary       PodID
	PrimaryBudget BudgetID
	// BudgetField switches off the budgets that its operator makes.
	BudgetField string
	// DataInPods says that it keeps data, and has no volume for it.
	DataInPods bool

	// Service names one that balances over its pods, and LocalTraffic one with externalTrafficPolicy: Local.
	Service, LocalTraffic string
	Provides              []ProviderID
	// ServesInPart says that one of those has only some of its pods.
	ServesInPart bool
	Needs        []Edge

	// Doubts apply whenever the workload is touched, and DrainDoubts when a drain touches it.
	Doubts, DrainDoubts Doubts
}

// IsService reports whether the workload is there to serve: it is no DaemonSet, static pod or Job.
func (w *Workload) IsService() bool {
	return w.Style != Daemon && w.Style != Static && w.Style != Batch
}

// Pod is a pod that has not finished.
type Pod struct {
	Name     string
	Workload WorkloadID
	// Node is None while the pod is not scheduled.
	Node NodeID
	// Class is what it occupies now, and Next what its replacement would ask for.
	Class, Next *Class
	// Pin is the only node that it can run on: that of a DaemonSet's pod, or the one that its template names.
	Pin NodeID
	// Bypasses says that its template names a node, so no scheduler is asked.
	Bypasses bool
	// Ordinal is its index in its workload's Pods.
	Ordinal int32
	Started int64
	// Ready is what the API says. The pod serves only if its node is Ready too and it is not Terminating.
	Ready, Running, Terminating bool
	// Pending is the phase, in which no budget protects a pod.
	Pending bool
	// Starting says that it has a node and waits for a volume that is attached elsewhere.
	Starting bool
	// Sick says that it is on a living node, waits for nothing, and yet is not Ready.
	Sick bool
	// Lingers says that it is long overdue to go from a living node, as happens when a finalizer holds it.
	Lingers bool
	// AfterGap says that a lower ordinal of its StatefulSet has no pod.
	AfterGap bool
	// Doomed says that no pod of its revision has become Ready, so a replacement is not expected to either.
	Doomed bool
}

// Budget is a PodDisruptionBudget, computed as the disruption controller does it.
type Budget struct {
	Name string
	// Limit is its rule as written, such as "minAvailable: 1".
	Limit string
	// MinAvailable and MaxUnavailable are from its spec.
	MinAvailable, MaxUnavailable *intstr.IntOrString
	// Healthy is how many of its pods are Ready now, and Needed how many must stay so.
	Healthy, Needed int32
	// Expected is how many pods their owners want. It is 0 where Needed does not depend on that.
	Expected int32
	// Frozen says that it allows nothing, because it cannot work out how many pods to expect.
	Frozen bool
	// AlwaysAllow says that pods that are not Ready may always be evicted.
	AlwaysAllow bool
	// Overlaps says that another budget selects one of its pods too.
	Overlaps bool
	// SelectsAll says that its selector is empty. Preemption takes no notice of such a budget.
	SelectsAll bool
}

// Allowed returns how many evictions the budget permits while healthy of its pods are Ready.
func (b *Budget) Allowed(healthy int32) int32 {
	if b.Frozen {
		return 0
	}
	return max(healthy-b.Needed, 0)
}

// Volume is a claim, or a disk that a pod names directly.
type Volume struct {
	Namespace, Name string
	// Nodes are those that can reach it.
	Nodes NodeSet
	// Home is the node whose own disk holds the data, or None.
	Home NodeID
	// Copies are the nodes whose disks hold the data: Home, or those with a healthy replica.
	Copies []NodeID
	// Unlocated is how many replicas it has, if nothing says where they are. Otherwise it is 0.
	Unlocated int
	// Servers must all be up for it to be read. Attacher must be for it to move, unless that is None.
	Servers  []ProviderID
	Attacher ProviderID
	// SingleNode says that its access modes allow only one node to mount it.
	SingleNode bool
	// HostPath says that the data is on whichever node the pod runs on, and nothing keeps the pod there.
	HostPath bool
	// Exclusive says that it must be detached from one node before it can be attached to another.
	Exclusive  bool
	AttachedTo NodeID
	// SinglePod is the access mode ReadWriteOncePod.
	SinglePod bool
	Longhorn  bool
	// Slot is the attach limit that it counts against, or None.
	Slot ResourceID
	// Tally counts the pods that use it.
	Tally TallyID
	// Users are the pods that use it, or whose replacements would.
	Users []PodID
	// Doubts apply when a pod that uses it has to move.
	Doubts Doubts

	driver, handle string
	// server is the host that it is mounted from, or "".
	server   string
	attaches bool
}
