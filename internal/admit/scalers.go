package admit

import (
	"cmp"
	"fmt"
	"math"
	"strings"

	autoscalingv2 "k8s.io/api/autoscaling/v2"
	"k8s.io/utils/ptr"

	"github.com/squall-k8s/squall/internal/object"
)

// scaler is the range that an autoscaler keeps a workload in.
type scaler struct {
	key      objectKey
	min, max int32
}

func indexScalers(cluster *object.Set) map[target]scaler {
	scalers := map[target]scaler{}
	for _, hpa := range object.All[*autoscalingv2.HorizontalPodAutoscaler](cluster, object.Autoscalers) {
		ref, key := hpa.Spec.ScaleTargetRef, objectKey{object.Autoscalers, object.Key{Namespace: hpa.Namespace, Name: hpa.Name}}
		scalers[target{ref.Kind, hpa.Namespace, ref.Name}] = scaler{key, ptr.Deref(hpa.Spec.MinReplicas, 1), hpa.Spec.MaxReplicas}
	}
	// A ScaledObject overrides the HorizontalPodAutoscaler that KEDA made from it.
	for _, keda := range object.All[*object.ScaledObject](cluster, object.ScaledObjects) {
		ref, key := keda.Spec.ScaleTargetRef, objectKey{object.ScaledObjects, object.Key{Namespace: keda.Namespace, Name: keda.Name}}
		scalers[target{cmp.Or(ref.Kind, object.Deployments.Info().Kind), keda.Namespace, ref.Name}] = scaler{key, keda.Spec.MinReplicaCount, math.MaxInt32}
	}
	return scalers
}

// scale sets the count that a workload settles at. live is nil if the workload is new.
func (a *applier) scale(workload target, next, live *object.Controller) error {
	s, scaled := a.scalers[workload]
	if live != nil && (next.Unscaled || scaled && live.Replicas > 0 && next.Replicas > 0) {
		next.Replicas = live.Replicas // or the autoscaler soon brings it back
	}
	switch {
	case !scaled:
	case next.Replicas == 0 && s.key.kind == object.Autoscalers && !strings.HasPrefix(s.key.Name, "keda-hpa-"): // which switches it off
	case live == nil:
		next.Replicas = max(s.min, 1)
	default:
		next.Replicas = max(min(next.Replicas, s.max), s.min)
	}
	pods, claims := int(next.Replicas), 0
	if next.Kind == object.DaemonSets {
		pods = len(a.allNodes())
	} else if next.StatefulSet != nil {
		claims = pods * len(next.StatefulSet.Claims)
	}
	return a.afford(pods, claims)
}

// afford bounds what a slip of the finger can cost, at twice what the largest supported cluster holds. That fits in 4 GiB.
func (a *applier) afford(pods, claims int) error {
	const most = 300_000
	switch {
	case pods > most-a.wanted.pods:
		return fmt.Errorf("with its %d pods, the input asks for more than %d", pods, most)
	case claims > most-a.wanted.claims:
		return fmt.Errorf("with its %d claims, the input asks for more than %d", claims, most)
	}
	a.wanted.pods, a.wanted.claims = a.wanted.pods+pods, a.wanted.claims+claims
	return nil
}

// rescale follows the autoscalers that the input holds without their workloads.
func (a *applier) rescale() {
	if !a.running {
		return
	}
	for _, kind := range []object.Kind{object.Deployments, object.StatefulSets} {
		for _, live := range a.cluster.Controllers(kind) {
			w := a.in.objects[a.scalers[targetOf(live)].key]
			if w == nil || a.in.objects[objectKey{kind, object.Key{Namespace: live.Namespace, Name: live.Name}}] != nil {
				continue
			}
			next := *live
			if err := a.scale(targetOf(live), &next, live); err != nil {
				a.refuse(w, err)
			} else if next.Replicas != live.Replicas {
				a.roll(a.reconcile(&next, live), false)
			}
		}
	}
}
