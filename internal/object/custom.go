package object

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// The types of other projects mirror upstream's JSON, and have only the fields that squall uses. So decoding
// into one is its allowlist, and Trim has only to reduce what is free text.

// Reference names another object. A field that is empty has the default of the API that it is part of.
type Reference struct {
	Group     string `json:"group,omitzero"`
	Kind      string `json:"kind,omitzero"`
	Namespace string `json:"namespace,omitzero"`
	Name      string `json:"name,omitzero"`
}

// APIService hands an API group to a Service. Those that the API server serves itself are not kept.
type APIService struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata"`
	Spec              struct {
		Service Reference `json:"service"`
		// CABundle is always "" once trimmed: see Expiries.
		CABundle string `json:"caBundle,omitzero"`
	} `json:"spec"`
}

// ScaledObject is KEDA's autoscaler.
type ScaledObject struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata"`
	Spec              struct {
		// ScaleTargetRef has no Kind for a Deployment.
		ScaleTargetRef  Reference `json:"scaleTargetRef"`
		MinReplicaCount int32     `json:"minReplicaCount,omitzero"`
		MaxReplicaCount int32     `json:"maxReplicaCount,omitzero"`
	} `json:"spec"`
}

// HealthCheck is a NodeHealthCheck of medik8s, which selects Nodes, or a MachineHealthCheck of OpenShift, which
// selects Machines.
type HealthCheck struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata"`
	Spec              struct {
		Selector metav1.LabelSelector `json:"selector"`
	} `json:"spec"`
}
