// Package object holds what squall reads from a cluster: the kinds it knows, each object trimmed to the
// fields that bear on failure, and a record of what could not be read.
package object

import (
	"regexp"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// Object is a Kubernetes object of one of the known kinds.
type Object interface {
	metav1.Object
	GetObjectKind() schema.ObjectKind
}

// Kind is one of the kinds that squall reads.
type Kind uint8

// The kinds, in the order that snapshots list them.
const (
	Namespaces Kind = iota
	Nodes
	CSINodes
	CSIDrivers
	StorageClasses
	PriorityClasses
	Volumes
	Claims
	Attachments
	Budgets
	Services
	Deployments
	ReplicaSets
	ReplicationControllers
	StatefulSets
	DaemonSets
	Jobs
	Leases
	LonghornSettings
	Pods
	KindCount
)

// KindInfo says how the API names and serves a kind.
type KindInfo struct {
	schema.GroupVersionKind
	Resource   string
	Namespaced bool
	// New returns an empty object to decode into.
	New func() Object
}

// LonghornSetting is one of Longhorn's settings, whose value stands beside its metadata.
type LonghornSetting struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata"`
	Value             string `json:"value"`
}

func info[T any, P interface {
	*T
	Object
}](gv schema.GroupVersion, kind, resource string, namespaced bool) KindInfo {
	return KindInfo{gv.WithKind(kind), resource, namespaced, func() Object { return P(new(T)) }}
}

var kinds = [KindCount]KindInfo{
	Namespaces:             info[corev1.Namespace](corev1.SchemeGroupVersion, "Namespace", "namespaces", false),
	Nodes:                  info[corev1.Node](corev1.SchemeGroupVersion, "Node", "nodes", false),
	CSINodes:               info[storagev1.CSINode](storagev1.SchemeGroupVersion, "CSINode", "csinodes", false),
	CSIDrivers:             info[storagev1.CSIDriver](storagev1.SchemeGroupVersion, "CSIDriver", "csidrivers", false),
	StorageClasses:         info[storagev1.StorageClass](storagev1.SchemeGroupVersion, "StorageClass", "storageclasses", false),
	PriorityClasses:        info[schedulingv1.PriorityClass](schedulingv1.SchemeGroupVersion, "PriorityClass", "priorityclasses", false),
	Volumes:                info[corev1.PersistentVolume](corev1.SchemeGroupVersion, "PersistentVolume", "persistentvolumes", false),
	Claims:                 info[corev1.PersistentVolumeClaim](corev1.SchemeGroupVersion, "PersistentVolumeClaim", "persistentvolumeclaims", true),
	Attachments:            info[storagev1.VolumeAttachment](storagev1.SchemeGroupVersion, "VolumeAttachment", "volumeattachments", false),
	Budgets:                info[policyv1.PodDisruptionBudget](policyv1.SchemeGroupVersion, "PodDisruptionBudget", "poddisruptionbudgets", true),
	Services:               info[corev1.Service](corev1.SchemeGroupVersion, "Service", "services", true),
	Deployments:            info[appsv1.Deployment](appsv1.SchemeGroupVersion, "Deployment", "deployments", true),
	ReplicaSets:            info[appsv1.ReplicaSet](appsv1.SchemeGroupVersion, "ReplicaSet", "replicasets", true),
	ReplicationControllers: info[corev1.ReplicationController](corev1.SchemeGroupVersion, "ReplicationController", "replicationcontrollers", true),
	StatefulSets:           info[appsv1.StatefulSet](appsv1.SchemeGroupVersion, "StatefulSet", "statefulsets", true),
	DaemonSets:             info[appsv1.DaemonSet](appsv1.SchemeGroupVersion, "DaemonSet", "daemonsets", true),
	Jobs:                   info[batchv1.Job](batchv1.SchemeGroupVersion, "Job", "jobs", true),
	Leases:                 info[coordinationv1.Lease](coordinationv1.SchemeGroupVersion, "Lease", "leases", true),
	LonghornSettings:       info[LonghornSetting](schema.GroupVersion{Group: "longhorn.io", Version: "v1beta2"}, "Setting", "settings", true),
	Pods:                   info[corev1.Pod](corev1.SchemeGroupVersion, "Pod", "pods", true),
}

// Info returns how the API names and serves k.
func (k Kind) Info() *KindInfo { return &kinds[k] }

// String returns the name that kubectl takes for k, such as "deployments.apps".
func (k Kind) String() string {
	return schema.GroupResource{Group: kinds[k].Group, Resource: kinds[k].Resource}.String()
}

// Lookup finds a kind by API group and name. The group matters: Longhorn has a kind Node too.
func Lookup(apiVersion, name string) (Kind, bool) {
	group := schema.FromAPIVersionAndKind(apiVersion, name).Group
	if group == "extensions" { // served the workload kinds until 1.16
		group = appsv1.GroupName
	}
	for k := range KindCount {
		if kinds[k].Kind == name && kinds[k].Group == group {
			return k, true
		}
	}
	return 0, false
}

var wellFormedKind = regexp.MustCompile(`^[A-Z][A-Za-z0-9]*$`)

// Misspelt reports whether a type that Lookup does not find is a slip, such as "v1 Deployment" or "apps/v1
// statefulset", rather than a kind that squall has no use for. The group of a custom resource has a dot in it.
func Misspelt(apiVersion, name string) bool {
	group := schema.FromAPIVersionAndKind(apiVersion, name).Group
	for k := range KindCount {
		sameGroup, sameName := kinds[k].Group == group, strings.EqualFold(kinds[k].Kind, name)
		if sameGroup && (sameName || !wellFormedKind.MatchString(name)) || sameName && !strings.Contains(group, ".") {
			return true
		}
	}
	return false
}
