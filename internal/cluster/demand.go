package cluster

import (
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	resourcehelper "k8s.io/component-helpers/resource"
	"k8s.io/utils/ptr"

	"github.com/squall-k8s/squall/internal/memo"
)

// scoringDefaults are from pkg/scheduler/util/pod_resources.go.
var scoringDefaults = corev1.ResourceList{corev1.ResourceCPU: resource.MustParse("100m"), corev1.ResourceMemory: resource.MustParse("200Mi")}

// demand is what a pod asks of its node.
type demand struct {
	// Requests are the effective requests that are not zero, one pod slot among them.
	Requests []Request
	// CPU and Memory repeat those requests. Scoring takes a default for a container that states none.
	CPU, Memory, ScoredCPU, ScoredMemory int64
}

// demandOf asks upstream once for each way of stating requests, of which a cluster has far fewer than specs.
func (b *builder) demandOf(spec *corev1.PodSpec) demand {
	return memo.Get(&b.demands, requestsKey(spec), func() (d demand) {
		pod := &corev1.Pod{Spec: *spec}
		requests := resourcehelper.PodRequests(pod, resourcehelper.PodResourcesOptions{})
		scored := resourcehelper.PodRequests(pod, resourcehelper.PodResourcesOptions{NonMissingContainerRequests: scoringDefaults})
		d.CPU, d.Memory = amountOf(corev1.ResourceCPU, requests), amountOf(corev1.ResourceMemory, requests)
		d.ScoredCPU, d.ScoredMemory = amountOf(corev1.ResourceCPU, scored), amountOf(corev1.ResourceMemory, scored)
		for _, name := range slices.Sorted(maps.Keys(requests)) {
			if amount := amountOf(name, requests); amount > 0 {
				d.Requests = append(d.Requests, Request{b.resource(Resource{Name: name}), amount})
			}
		}
		d.Requests = slices.Clip(append(d.Requests, Request{PodSlots, 1}))
		return d
	})
}

// requestsKey holds all of a spec that PodRequests reads.
func requestsKey(spec *corev1.PodSpec) string {
	key := make([]byte, 0, 256)
	add := func(role string, list corev1.ResourceList) {
		key = append(append(key, ';'), role...)
		names := make([]corev1.ResourceName, 0, 8)
		for name := range list {
			names = append(names, name)
		}
		slices.Sort(names)
		for _, name := range names {
			amount := list[name]
			key = append(append(append(append(key, ' '), name...), '='), amount.String()...)
		}
	}
	for i := range spec.InitContainers {
		add("init"+string(ptr.Deref(spec.InitContainers[i].RestartPolicy, "")), spec.InitContainers[i].Resources.Requests)
	}
	for i := range spec.Containers {
		add("main", spec.Containers[i].Resources.Requests)
	}
	if add("overhead", spec.Overhead); spec.Resources != nil {
		add("pod", spec.Resources.Requests)
	}
	return string(key)
}
