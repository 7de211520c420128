package cluster

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/squall-k8s/squall/internal/memo"
	"github.com/squall-k8s/squall/internal/object"
	"github.com/squall-k8s/squall/internal/profile"
)

// operated is the part of an operator's resource that some pods belong to.
type operated struct {
	operator *profile.Operator
	profile  *profile.Part
}

type profileIndex struct {
	profiles   profile.Set
	imagePaths map[*corev1.PodSpec][]string
	// noProfile is that of workloads which have none.
	noProfile *profile.Part
	noVolumes *object.VolumeList
	// operators holds each workload's, or nil.
	operators []*profile.Operator
	// looks holds what a profile sees of each workload.
	looks []profile.Pod
	lookIndex
}

func (b *builder) look(t object.Template) profile.Pod {
	return profile.Pod{Labels: t.Labels.Set, Images: memo.Get(&b.imagePaths, t.Spec, func() (paths []string) {
		for _, containers := range [][]corev1.Container{t.Spec.Containers, t.Spec.InitContainers} {
			for i := range containers {
				paths = append(paths, profile.ImagePath(containers[i].Image))
			}
		}
		return paths
	})}
}

// claimFor gives pods to the operator's resource that they belong to, if a profile knows it.
func (b *builder) claimFor(l *lineage, template object.Template, owner object.Owner) {
	if l.style != Replicated && l.style != Stateful && l.style != Foreign {
		return
	}
	pod := b.look(template)
	operator, name, part := b.profiles.OperatorOf(pod, owner.APIVersion, owner.Kind, owner.Name)
	if operator == nil {
		return
	}
	l.kind, l.name, l.part, l.operated = operator.Kind, name, partName(part, pod.Labels), operated{operator, part}
	if l.direct = l.style == Foreign; l.direct {
		l.style = directStyle(part.Replaces)
	}
}

func partName(part *profile.Part, labels map[string]string) string {
	words := []string{part.Name}
	for _, key := range part.SplitBy {
		if value := labels[key]; value != "" {
			words = append(words, key[strings.LastIndexByte(key, '/')+1:]+" "+value)
		}
	}
	return strings.TrimSpace(strings.Join(words, " "))
}

// unsplitLoneParts does not name a shard that is the only one.
func (b *builder) unsplitLoneParts() {
	for i := range b.Workloads {
		w := &b.Workloads[i]
		sibling := func(j int) bool {
			return j >= 0 && j < len(b.Workloads) && b.Workloads[j].Profile == w.Profile && b.Workloads[j].Name == w.Name && b.Workloads[j].Namespace == w.Namespace
		}
		if len(w.Profile.SplitBy) > 0 && !sibling(i-1) && !sibling(i+1) {
			w.Part = w.Profile.Name
		}
	}
}

// directStyle returns the controller that an operator which makes its own pods behaves like.
func directStyle(replaces profile.Replacement) Style {
	switch replaces {
	case profile.WhenGone:
		return Stateful
	case profile.WithQuorum:
		return Replicated
	case profile.PerNode:
		return Daemon
	}
	return Foreign
}

// resourceOf returns the operator's resource, or nil if it was not read.
func (b *builder) resourceOf(f *family) object.Object {
	if f.operator == nil && f.kind == object.Rollouts.Info().Kind {
		return object.Get[object.Object](b.set, object.Rollouts, f.namespace, f.name)
	} else if f.operator == nil {
		return nil
	}
	kind, known := object.Lookup(f.operator.Group+"/v1", f.operator.Kind)
	if !known {
		return nil
	}
	return object.Get[object.Object](b.set, kind, f.namespace, f.name)
}

// applyProfile says how many of its pods a workload needs, and which takes writes.
func (b *builder) applyProfile(w *Workload, f *family) {
	look := b.look(f.template())
	b.looks, b.operators = append(b.looks, look), append(b.operators, f.operator)
	resource := b.resourceOf(f)
	if resource != nil {
		if own := resource.GetAnnotations(); len(own) > 0 {
			w.Annotations = own
		}
		if counted, ok := resource.(*object.OperatorResource); ok && w.Direct {
			w.Desired = max(w.Desired, counted.Members())
		}
	}
	switch {
	case f.operator != nil:
		w.Profile, w.BudgetField = f.profile, f.operator.BudgetField
	case f.style == Stateful:
		// An init container may run a database's image only to wait for that database.
		look.Images = look.Images[:len(f.template().Spec.Containers)]
		if i := slices.IndexFunc(b.profiles.Software, func(s profile.Software) bool { return s.Pods.Match(look) }); i >= 0 {
			w.Profile = &profile.Part{Replication: b.profiles.Software[i].Replication}
		} else if w.Controller != nil && w.Controller.Operator != (object.Owner{}) && w.Desired > 1 {
			w.Doubts |= DoubtReplication
		}
	}
	if w.Profile.Quorum {
		w.Minimum = w.Desired/2 + 1
	}
	if w.Profile.Brokers {
		kafka, _ := resource.(*object.Kafka)
		rack := b.largestRack(w, kafka)
		w.Minimum = max(w.Minimum, w.Desired-rack*spareBrokers(kafka))
		w.Doubts |= doubtIf(kafka == nil && w.Desired > 1 || rack > 1, DoubtReplication)
	}
	w.DataInPods = w.Profile.HoldsData && len(w.Pods) > 0 && !slices.ContainsFunc(w.Pods, func(id PodID) bool {
		return len(b.Pods[id].Class.Volumes) > 0 || b.Pods[id].Class.HostData != ""
	})
	for _, id := range w.Pods {
		if pod := &b.Pods[id]; pod.Ready && w.Primary == None && w.Profile.Primary.Match(b.look(pod.Class.template)) {
			w.Primary = id
		}
	}
}

// spareBrokers is how many brokers can stop before a topic with the cluster's defaults refuses writes.
func spareBrokers(kafka *object.Kafka) int32 {
	if kafka == nil {
		return 1 // three copies, of which two must be in sync, is what most run
	}
	config := kafka.Spec.Kafka.Config
	return int32(max(max(config.ReplicationFactor, 1)-max(config.MinInSyncReplicas, 1), 0))
}

// largestRack is how many brokers count as one, because Kafka gives no two of them a copy of one partition.
func (b *builder) largestRack(w *Workload, kafka *object.Kafka) (largest int32) {
	racks := map[string]int32{}
	for _, id := range w.Pods {
		if n := b.Pods[id].Node; kafka != nil && n != None {
			rack := b.Nodes[n].Labels[kafka.Spec.Kafka.Rack.TopologyKey]
			racks[rack]++
			largest = max(largest, racks[rack])
		}
	}
	if len(racks) < 2 || len(racks) < int(kafka.Spec.Kafka.Config.ReplicationFactor) {
		return 1
	}
	return largest
}

func (b *builder) membersOf(backends []WorkloadID) members {
	names := make([]string, len(backends))
	for i, id := range backends {
		names[i] = b.Workloads[id].Namespace + "/" + b.Workloads[id].Name
	}
	return members{name: strings.Join(names, ", "), backends: backends}
}

// addOperators ties to its operator each workload that cannot recover without it.
func (b *builder) addOperators() {
	var controllers map[*profile.Operator][]WorkloadID
	for id, operator := range b.operators {
		w := &b.Workloads[id]
		if operator == nil || w.Style == Daemon || w.Style == Foreign || !w.Direct && !w.Profile.OperatorFailover && !w.Profile.Switchover {
			continue
		}
		running := memo.Get(&controllers, operator, func() []WorkloadID { return b.matching(operator.Controller) })
		// An operator in the resource's own namespace is the one that watches it.
		if near := slices.DeleteFunc(slices.Clone(running), func(c WorkloadID) bool { return b.Workloads[c].Namespace != w.Namespace }); len(near) > 0 {
			running = near
		}
		if len(running) == 0 {
			b.blind(Operator, operator.Kind, WorkloadID(id))
			continue
		}
		w.Operator = b.provider(Operator, b.membersOf(running))
		b.rely(Edge{Workload: WorkloadID(id), Provider: w.Operator, Starts: true})
	}
}

// adoptBudgets takes over the budgets that an operator moves or deletes as a drain goes on.
func (b *builder) adoptBudgets() {
	for id := range b.Workloads {
		switch w := &b.Workloads[id]; {
		case w.Profile.Switchover && w.Primary != None:
			b.adoptPrimaryBudget(w)
		case w.Direct && w.Style == Daemon:
			b.guardLonghornNodes(w)
		}
	}
}

// adoptPrimaryBudget makes a primary's own budget a matter of its role. After a switchover it stands under the
// standbys' budget, which comes to the same as that budget counting one pod more, and needing one more.
func (b *builder) adoptPrimaryBudget(w *Workload) {
	primary := &b.Pods[w.Primary]
	var standbys []BudgetID
	for _, id := range w.Pods {
		if id != w.Primary {
			standbys = b.Pods[id].Class.Budgets
		}
	}
	own := slices.IndexFunc(primary.Class.Budgets, func(id BudgetID) bool {
		return !slices.Contains(standbys, id) && b.Budgets[id].Allowed(b.Budgets[id].Healthy) == 0
	})
	if own < 0 {
		return
	}
	w.PrimaryBudget = primary.Class.Budgets[own]
	budgets := slices.Delete(slices.Clone(primary.Class.Budgets), own, own+1)
	for _, id := range standbys {
		if !slices.Contains(budgets, id) {
			budgets = append(budgets, id)
			b.Budgets[id].Healthy++
			b.Budgets[id].Needed++
		}
	}
	primary.Class.Budgets, primary.Next.Budgets = budgets, budgets
}
