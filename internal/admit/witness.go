package admit

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"

	"github.com/squall-k8s/squall/internal/memo"
	"github.com/squall-k8s/squall/internal/object"
)

// followWitness gives new pods what admission gave an older pod of their workload beyond its template. That is
// the only trace of webhooks, and of LimitRanges and classes that were not read.
func (a *applier) followWitness(pods []*object.Pod, c *change) {
	if c.live == nil || len(c.pods) == 0 || len(pods) == 0 {
		return
	}
	witness, stated := c.pods[0], c.live.Template.Spec
	if witness.Owner.Is(object.ReplicaSets) {
		if set := a.cluster.Controller(object.ReplicaSets, witness.Namespace, witness.Owner.Name); set != nil {
			stated = set.Template.Spec
		}
	}
	if len(stated.Containers) == 0 || witness.Edited {
		return
	}
	var specs map[*corev1.PodSpec]*corev1.PodSpec
	for _, p := range pods {
		p.Spec = memo.Get(&specs, p.Spec, func() *corev1.PodSpec {
			s := shallowCopy(p.Spec)
			s.InitContainers = withInjected(s.InitContainers, witness.Spec.InitContainers, stated.InitContainers)
			s.Containers = withInjected(s.Containers, witness.Spec.Containers, stated.Containers)
			if sameClass := c.next.Template.Spec.PriorityClassName == stated.PriorityClassName; sameClass && !object.SetPriority(s, a.priorities) && witness.Spec.Priority != nil {
				s.PriorityClassName, s.Priority, s.PreemptionPolicy = witness.Spec.PriorityClassName, witness.Spec.Priority, witness.Spec.PreemptionPolicy
			}
			if s.Overhead == nil && equality.Semantic.DeepEqual(s.RuntimeClassName, witness.Spec.RuntimeClassName) {
				s.Overhead = witness.Spec.Overhead
			}
			return s
		})
	}
}

// withInjected adds the containers and requests that the witness has, and that its template did not state.
func withInjected(containers, witnessed, stated []corev1.Container) []corev1.Container {
	for _, seen := range witnessed {
		named := func(c corev1.Container) bool { return c.Name == seen.Name }
		now, before := slices.IndexFunc(containers, named), slices.IndexFunc(stated, named)
		if now < 0 && before < 0 {
			containers = append(containers, seen)
		} else if now >= 0 && before >= 0 {
			added := seen.Resources.Requests.DeepCopy()
			for name := range withMissing(stated[before].Resources.Requests, stated[before].Resources.Limits) {
				delete(added, name)
			}
			containers[now].Resources.Requests = withMissing(containers[now].Resources.Requests, added)
		}
	}
	return containers
}
