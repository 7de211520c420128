package profile

// Makes is what an operator makes of a resource. With no pods, the resource cannot be judged from its manifest.
type Makes struct {
	Pods     []PodGroup `yaml:"pods"`
	Services []Service  `yaml:"services"`
	Budgets  []Budget   `yaml:"budgets"`
	Options  []Options  `yaml:"options"`
}

// Options is an option file, such as my.cnf, that the operator copies from its resource into a ConfigMap.
type Options struct {
	From      Expr   `yaml:"from"`
	ConfigMap Text   `yaml:"configMap"`
	Key       string `yaml:"key"`
}

// Repeat says how many times something is made: once for each round of For in which all of When hold, and none
// of Unless.
type Repeat struct {
	For    []Binding `yaml:"for"`
	When   []Expr    `yaml:"when"`
	Unless []Expr    `yaml:"unless"`
}

// Labels are left out where their value names a field that is not set.
type Labels map[string]Text

// PodGroup is one StatefulSet or Deployment, or some like pods that the operator makes itself.
type PodGroup struct {
	Repeat `yaml:",inline"`
	// From is another kind of the operator's API group that describes these pods, and that names its resource by
	// the operator's NameLabel. Such groups replace the first, and take from it what they leave out.
	From string    `yaml:"from"`
	Kind GroupKind `yaml:"kind"`
	// Name is the controller's, or the part of a pod's name before its number.
	Name  Text `yaml:"name"`
	Count Expr `yaml:"count"`
	// First is the number of the first pod, for the kind Pod.
	First Expr `yaml:"first"`
	// Parallel is a StatefulSet's podManagementPolicy.
	Parallel bool `yaml:"parallel"`
	// Selector tells the group from the rest of the namespace. Its pods have these labels, over Labels, over
	// those in the fields of LabelsFrom.
	Selector   Labels `yaml:"selector"`
	Labels     Labels `yaml:"labels"`
	LabelsFrom []Expr `yaml:"labelsFrom"`
	// Primary labels one pod, and Standby the others.
	Primary Labels `yaml:"primary"`
	Standby Labels `yaml:"standby"`
	// Placement names objects that hold fields of PlacementFields under their own names. Later ones outrank earlier.
	Placement []Expr `yaml:"placement"`
	// Fields gives any of PlacementFields and OtherFields one by one, and outranks Placement.
	Fields       map[string]Expr `yaml:"fields"`
	AntiAffinity []AntiAffinity  `yaml:"antiAffinity"`
	Claims       []Claim         `yaml:"claims"`
}

// GroupKind is what keeps a group's pods.
type GroupKind string

// The kinds of group.
const (
	StatefulSet GroupKind = "StatefulSet"
	Deployment  GroupKind = "Deployment"
	// OwnPods are kept by the operator itself.
	OwnPods GroupKind = "Pod"
)

// PlacementFields are the fields of a pod's spec that a resource may pass on.
func PlacementFields() []string {
	return []string{
		"nodeSelector", "affinity", "tolerations", "topologySpreadConstraints", "priorityClassName", "schedulerName",
		"runtimeClassName", "terminationGracePeriodSeconds",
	}
}

// OtherFields are the parts of a pod's affinity, and the fields of its one container.
func OtherFields() []string {
	return []string{"nodeAffinity", "podAffinity", "podAntiAffinity", "image", "resources"}
}

// AntiAffinity is a term that the operator adds.
type AntiAffinity struct {
	Repeat `yaml:",inline"`
	// Required makes it more than a preference.
	Required Expr `yaml:"required"`
	// TopologyKey is the host name where it gives none.
	TopologyKey Expr `yaml:"topologyKey"`
	// Selector is the group's if it is empty.
	Selector Labels `yaml:"selector"`
}

// Claim is a volume that each pod of a group has. There is none if neither Spec nor Size gives anything.
type Claim struct {
	Repeat `yaml:",inline"`
	// Name is the claim template's. For the kind Pod it is the claim's, and holds "{pod}".
	Name Text `yaml:"name"`
	// Spec gives the spec of a claim. Size and Class outrank it.
	Spec  Expr `yaml:"spec"`
	Size  Expr `yaml:"size"`
	Class Expr `yaml:"class"`
}

// Service is one that the operator makes.
type Service struct {
	Repeat   `yaml:",inline"`
	Name     Text   `yaml:"name"`
	Selector Labels `yaml:"selector"`
	Headless bool   `yaml:"headless"`
}

// Budget is a PodDisruptionBudget that the operator makes. The first of its limits that gives anything applies.
type Budget struct {
	Repeat   `yaml:",inline"`
	Name     Text   `yaml:"name"`
	Selector Labels `yaml:"selector"`
	// Spec gives an object with minAvailable or maxUnavailable, and perhaps a selector.
	Spec           Expr `yaml:"spec"`
	MinAvailable   Expr `yaml:"minAvailable"`
	MaxUnavailable Expr `yaml:"maxUnavailable"`
	// Spare sets minAvailable to so many fewer than the pods that it selects.
	Spare Expr `yaml:"spare"`
	// Guards cancel Spare if any of them finds just one pod among several.
	Guards Matches `yaml:"guards"`
}
