package cluster

import "slices"

// markSickPods tells pods that wait for a volume from pods that fail to start, and dooms the replacements
// of a revision that has only the latter.
func (b *builder) markSickPods() {
	for i := range b.Workloads {
		pods := b.Workloads[i].Pods
		if int(b.Workloads[i].Ready) == len(pods) {
			continue
		}
		works, fails := map[*Shape]bool{}, map[*Shape]bool{}
		for _, id := range pods {
			pod := &b.Pods[id]
			pod.Starting = pod.Pending && pod.Node != None && slices.ContainsFunc(pod.Class.Volumes, func(v VolumeID) bool {
				return b.Volumes[v].AttachedTo != None && b.Volumes[v].AttachedTo != pod.Node
			})
			if pod.Ready {
				works[pod.Class.Shape] = true
			} else if pod.Node != None && b.Nodes[pod.Node].Ready && !pod.Starting && !pod.Terminating {
				fails[pod.Class.Shape], pod.Sick = true, true
			}
		}
		for _, id := range pods {
			b.Pods[id].Doomed = fails[b.Pods[id].Class.Shape] && !works[b.Pods[id].Class.Shape]
		}
		if b.Workloads[i].Style == Stateful {
			b.doomOldRevisions(pods, works, fails)
		}
	}
}

// doomOldRevisions covers a StatefulSet whose rollout is stuck: a healthy pod returns on the revision that fails.
func (b *builder) doomOldRevisions(pods []PodID, works, fails map[*Shape]bool) {
	updatedFails := slices.ContainsFunc(pods, func(id PodID) bool {
		pod := &b.Pods[id]
		return pod.Next == pod.Class && fails[pod.Class.Shape] && !works[pod.Class.Shape]
	})
	for _, id := range pods {
		if pod := &b.Pods[id]; pod.Next.template.Labels != pod.Class.template.Labels {
			pod.Doomed = updatedFails
		}
	}
}
