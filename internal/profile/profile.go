// Package profile is what squall knows of operators, quorum software, storage drivers and cluster add-ons.
// All of it is data, which a config file can add to.
package profile

// Set holds profiles. In each list the first that matches applies.
type Set struct {
	Operators []Operator `yaml:"operators"`
	Software  []Software `yaml:"software"`
	Drivers   []Driver   `yaml:"drivers"`
	Addons    []Addon    `yaml:"addons"`
}

// Operator describes a custom resource whose operator runs pods.
type Operator struct {
	Group string `yaml:"group"`
	Kind  string `yaml:"kind"`
	// Controller finds the operator's own pods.
	Controller Matches `yaml:"controller"`
	// A pod belongs to a resource that owns it or its controller. Where none does, Marks tells the operator's
	// pods, and their label NameLabel holds the resource's name.
	Marks     Matches `yaml:"marks"`
	NameLabel string  `yaml:"nameLabel"`
	// BudgetField is the field that switches off the budgets which the operator makes, such as "spec.enablePDB".
	BudgetField string `yaml:"budgetField"`
	// Resize is what it does when a resource's volumes are made larger, once ResizeSwitch is true if it names a field.
	Resize       Resize `yaml:"resize"`
	ResizeSwitch string `yaml:"resizeSwitch"`
	// Recreates says whether it makes a StatefulSet again that was deleted. It is nil if that is unknown.
	Recreates *bool `yaml:"recreates"`
	Pause     Pause `yaml:"pause"`
	// Parts sort its pods. One that matches none is judged as if it had no operator.
	Parts []Part `yaml:"parts"`
	// Makes foresees the pods of a resource that is only a manifest so far.
	Makes Makes `yaml:"makes"`
}

// Resize is an operator's answer to a larger size in its resource. If it is empty, that is unknown.
type Resize string

// The answers.
const (
	// ResizesNever reads the size only when it makes the StatefulSet.
	ResizesNever Resize = "never"
	// ResizesClaims grows the claims, and leaves any claim template as it was.
	ResizesClaims Resize = "claims"
	// ResizesAll grows the claims, and brings the claim template up to date.
	ResizesAll Resize = "all"
	// ResizesByRestart deletes the StatefulSet with its pods, and grows no claim.
	ResizesByRestart Resize = "restarts"
)

// Pause is what keeps an operator's hands off a resource. At most one of Field, Label and Annotation is set.
type Pause struct {
	Field      string `yaml:"field"`
	Label      string `yaml:"label"`
	Annotation string `yaml:"annotation"`
	Value      string `yaml:"value"`
}

// Part is a group of an operator's pods that serves or fails together.
type Part struct {
	// Name is empty for the main part.
	Name string `yaml:"name"`
	// Pods is empty for a part that takes every pod left.
	Pods Matches `yaml:"pods"`
	// SplitBy names labels whose values divide the part into groups that each must serve, such as shards.
	SplitBy []string `yaml:"splitBy"`
	// ReplicasField and StorageField are what a person edits, such as "spec.instances".
	ReplicasField string `yaml:"replicasField"`
	StorageField  string `yaml:"storageField"`
	// SpreadField is the list that it passes on to its pods as topologySpreadConstraints.
	SpreadField string `yaml:"spreadField"`
	// Replaces matters only for pods that the operator makes itself, with no StatefulSet or Deployment.
	Replaces    Replacement `yaml:"replaces"`
	Replication `yaml:",inline"`
}

// Replacement is when an operator makes a new pod for one that is lost. If it is empty, that is unknown.
type Replacement string

// The replacements.
const (
	// WhenGone reuses the name and the claims, once the old pod object has gone.
	WhenGone Replacement = "when-gone"
	// WithQuorum adds a new member with no data, and only while a majority runs.
	WithQuorum Replacement = "with-quorum"
	// PerNode pods belong to their node, as a DaemonSet's do.
	PerNode Replacement = "per-node"
)

// Replication is what a group of pods needs in order to serve. The zero value is copies, of which any one will do.
type Replication struct {
	// Quorum says that it needs a majority of its members.
	Quorum bool `yaml:"quorum"`
	// Brokers says that it can lose as many as Kafka's replication factor exceeds min.insync.replicas.
	Brokers bool `yaml:"brokers"`
	// Primary finds the one pod that takes writes.
	Primary Matches `yaml:"primary"`
	// OperatorFailover says that only the operator promotes a standby.
	OperatorFailover bool `yaml:"operatorFailover"`
	// Switchover says that the operator moves the primary off a cordoned node, which frees it from its budget.
	Switchover bool `yaml:"switchover"`
	// HoldsData says that it keeps data worth having, even with no volume.
	HoldsData bool `yaml:"holdsData"`
}

// Software describes a program that runs as a plain StatefulSet.
type Software struct {
	Name        string  `yaml:"name"`
	Pods        Matches `yaml:"pods"`
	Replication `yaml:",inline"`
}

// Driver describes a CSI driver or another provisioner of volumes.
type Driver struct {
	// Name may start with "*", which stands for any prefix.
	Name  string `yaml:"name"`
	Scope Scope  `yaml:"scope"`
	// Attaches stands in for a CSIDriver object that was not read. It is nil if that is unknown.
	Attaches *bool `yaml:"attaches"`
	// Controller finds the pods without which no volume is attached or detached.
	Controller Matches `yaml:"controller"`
	// Servers finds the pods in the cluster without which no volume can be read, such as Ceph's monitors.
	Servers Matches `yaml:"servers"`
}

// Scope is where a driver keeps a volume's data.
type Scope string

// The scopes.
const (
	// NodeLocal is on one node's own disk.
	NodeLocal Scope = "node"
	// Zonal is outside the nodes, in the places that the volume's node affinity names.
	Zonal Scope = "zone"
	// Replicated is in copies on the disks of several nodes.
	Replicated Scope = "replicated"
	// Shared is on a server that every node can mount.
	Shared Scope = "shared"
)

// Addon describes a part of the platform that other workloads rely on.
type Addon struct {
	Name string `yaml:"name"`
	Role Role   `yaml:"role"`
	// Pods finds the add-on's pods. For Ingress they are those that carry the traffic.
	Pods Matches `yaml:"pods"`
	// Classes are the controller names that its IngressClasses and GatewayClasses give, and the usual class names.
	Classes []string `yaml:"classes"`
	// NodeLabel marks the nodes that a Repair or NodeAutoscaler looks after, or holds the name of a node's Pool.
	NodeLabel string `yaml:"nodeLabel"`
}

// Role is what an add-on does.
type Role string

// The roles.
const (
	DNS     Role = "dns"
	Ingress Role = "ingress"
	// Flux and ArgoCD are the pods that fetch those tools' sources.
	Flux   Role = "flux"
	ArgoCD Role = "argocd"
	// NodeAutoscaler adds nodes for Pending pods.
	NodeAutoscaler Role = "node-autoscaler"
	// Repair replaces a machine that has died.
	Repair Role = "repair"
	// Pool only names groups of like nodes.
	Pool Role = "pool"
)
