package admit

import (
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	nodev1 "k8s.io/api/node/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"
	storagev1 "k8s.io/api/storage/v1"

	"github.com/squall-k8s/squall/internal/memo"
	"github.com/squall-k8s/squall/internal/object"
)

// admission is what the API server does to a pod as it is created.
type admission struct {
	toleration   time.Duration
	priorities   []*schedulingv1.PriorityClass
	defaultClass string
	// limits holds each namespace's default requests and limits.
	limits   map[string]corev1.ResourceRequirements
	runtimes []*nodev1.RuntimeClass

	// specs maps a spec to the same with defaults, and admitted maps that to a pod's.
	specs    map[*corev1.PodSpec]*corev1.PodSpec
	admitted map[admittedKey]*corev1.PodSpec
}

type admittedKey struct {
	spec *corev1.PodSpec
	// namespace is empty unless it has a say.
	namespace string
}

func newAdmission(cluster *object.Set, toleration time.Duration) admission {
	a := admission{toleration: toleration, priorities: object.All[*schedulingv1.PriorityClass](cluster, object.PriorityClasses)}
	a.limits, a.runtimes = defaultResources(cluster), object.All[*nodev1.RuntimeClass](cluster, object.RuntimeClasses)
	// Of several defaults the newest applies, and then the first by name. Creation times are not kept.
	for _, class := range object.All[*storagev1.StorageClass](cluster, object.StorageClasses) {
		if a.defaultClass == "" && class.Annotations[object.DefaultClassAnnotation] == "true" {
			a.defaultClass = class.Name
		}
	}
	return a
}

// admit returns the spec of a pod that is made from a defaulted one. Equal arguments share the result.
func (a *admission) admit(namespace string, template *corev1.PodSpec) *corev1.PodSpec {
	defaults, limited := a.limits[namespace]
	if !limited {
		namespace = ""
	}
	return memo.Get(&a.admitted, admittedKey{template, namespace}, func() *corev1.PodSpec {
		s := shallowCopy(template)
		s.NodeName, s.Resources = "", podLevelResources(template)
		for c := range object.Containers(s) {
			c.Resources.Requests = withMissing(withMissing(c.Resources.Requests, c.Resources.Limits), defaults.Requests)
			c.Resources.Limits = withMissing(c.Resources.Limits, defaults.Limits)
			if s.HostNetwork {
				c.Ports = slices.Clone(c.Ports)
				for i := range c.Ports {
					c.Ports[i].HostPort = c.Ports[i].ContainerPort
				}
			}
		}
		object.SetPriority(s, a.priorities)
		object.AddDefaultTolerations(s, a.toleration)
		applyRuntimeClass(s, a.runtimes)
		return s
	})
}
