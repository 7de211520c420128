package cluster

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/squall-k8s/squall/internal/memo"
	"github.com/squall-k8s/squall/internal/object"
	"github.com/squall-k8s/squall/internal/timing"
)

// family is a workload and its pods, before either has an ID.
type family struct {
	workloadKey
	operated
	direct bool
	// tops are its controllers. An operator's resource may have several.
	tops    []*object.Controller
	members []member
}

type member struct {
	*object.Pod
	parent, top *object.Controller
}

// template returns what its pods look like.
func (f *family) template() object.Template {
	if len(f.members) > 0 {
		return f.members[0].Template
	}
	return f.tops[0].Template
}

func (b *builder) addWorkloads(pods []*object.Pod) {
	// Growing these step by step would hash every key several times.
	guess := len(pods) / 4
	families, joined := make(map[workloadKey]*family, guess), make(map[*object.Controller]bool, guess)
	b.classByKey = make(map[classKey]*Class, guess)
	join := func(l lineage) *family {
		f := memo.Get(&families, l.workloadKey, func() *family { return &family{workloadKey: l.workloadKey, operated: l.operated, direct: l.direct} })
		if l.top != nil && !joined[l.top] {
			joined[l.top], f.tops = true, append(f.tops, l.top)
		}
		return f
	}
	var last member
	var lastFamily *family
	for _, p := range pods {
		if p.Finished && !b.overdue(p) {
			continue
		}
		if last.Pod == nil || !sameLineage(p, last.Pod) { // in name order, most follow a sibling
			l := b.lineageOf(p)
			last, lastFamily = member{p, l.parent, l.top}, join(l)
		}
		lastFamily.members = append(lastFamily.members, member{p, last.parent, last.top})
	}
	// A controller whose pods are all missing must still be heard of.
	for _, kind := range []object.Kind{object.Deployments, object.StatefulSets, object.DaemonSets} {
		for _, c := range b.set.Controllers(kind) {
			if !joined[c] {
				l := lineage{workloadKey: workloadKey{c.Namespace, kind.Info().Kind, c.Name, "", styleOf(kind)}, top: c}
				b.claimFor(&l, c.Template, c.Operator)
				join(l)
			}
		}
	}
	b.scales = make([]scale, 0, len(pods))
	b.Pods, b.Workloads = make([]Pod, 0, len(pods)), make([]Workload, 0, len(families))
	podsDamaged, budgetsDamaged := b.damaged(object.Pods), b.coverage.Damage(object.Budgets)
	for _, f := range slices.SortedFunc(maps.Values(families), func(x, y *family) int {
		return cmp.Or(cmp.Compare(x.namespace, y.namespace), cmp.Compare(x.name, y.name), cmp.Compare(x.kind, y.kind),
			cmp.Compare(x.part, y.part), cmp.Compare(x.style, y.style))
	}) {
		w := b.addWorkload(f)
		w.Doubts |= doubtIf(f.incomplete(podsDamaged(f.namespace)), DoubtPods)
		w.DrainDoubts = doubtIf(!b.coverage.Listed(object.Budgets) || budgetsDamaged(f.namespace), DoubtBudgets)
	}
	b.unsplitLoneParts()
}

// counts returns how many pods its controllers want, and how many their statuses count.
func (f *family) counts() (wanted, counted int32) {
	for _, top := range f.tops {
		wanted, counted = wanted+top.Replicas, counted+top.Pods
	}
	return wanted, counted
}

// incomplete reports whether some of the family's pods may exist without having been read.
func (f *family) incomplete(podsDamaged bool) bool {
	wanted, counted := f.counts()
	switch {
	case f.style != Replicated && f.style != Stateful:
		return false
	case len(f.tops) == 0:
		return podsDamaged
	case podsDamaged:
		return len(f.members) < int(max(counted, wanted))
	}
	return len(f.members) < int(counted)
}

func (b *builder) addWorkload(f *family) *Workload {
	id := WorkloadID(len(b.Workloads))
	b.Workloads = append(b.Workloads, Workload{
		Kind: f.kind, Namespace: f.namespace, Name: f.name, Part: f.part, Style: f.style, Ordered: f.style == Stateful && !f.direct,
		Minimum: 1, Profile: b.noProfile, Direct: f.direct, Operator: None, Primary: None, PrimaryBudget: None,
		Doubts: doubtIf(f.style == Foreign, DoubtOwner) | doubtIf(len(f.tops) == 0 && !f.direct && (f.style == Stateful || f.style == Batch), DoubtPolicy),
	})
	w := &b.Workloads[id]
	if f.style == Stateful {
		slices.SortStableFunc(f.members, func(x, y member) int { return cmp.Compare(ordinalOf(x.Name), ordinalOf(y.Name)) })
	}
	for _, m := range f.members {
		b.addPod(id, f, m)
	}
	if len(f.tops) == 0 {
		w.Annotations = f.members[0].Annotations
	} else {
		top := f.tops[0]
		w.Controller, w.Annotations, w.Job = top, top.Annotations, top.Job
		w.Desired, _ = f.counts()
		if policy := top.StatefulSet; policy != nil {
			// The pods of different StatefulSets do not wait for each other.
			w.Ordered, w.MinReady = !policy.Parallel && len(f.tops) == 1, timing.Seconds(int64(policy.MinReadySeconds))
		}
	}
	b.applyProfile(w, f)
	return w
}

func (b *builder) addPod(workload WorkloadID, f *family, m member) {
	w := &b.Workloads[workload]
	pod := Pod{
		Name: m.Name, Workload: workload, Node: b.nodeID(m.Node), Pin: b.nodeID(m.DaemonNode), Ordinal: int32(len(w.Pods)),
		Started: m.Started, Ready: m.Ready, Running: m.Running, Terminating: m.Terminating, Pending: m.Pending && !m.Ready,
	}
	onLivingNode := pod.Node != None && b.Nodes[pod.Node].Ready
	if pod.Terminating && (onLivingNode || pod.Node == None) {
		if pod.Lingers = pod.Node != None && b.overdue(m.Pod); !pod.Lingers {
			return // it is leaving by itself, and would otherwise be in the way for ever
		}
	}
	if len(f.tops) == 1 && m.top != nil && m.top.StatefulSet != nil {
		earlier, _ := slices.BinarySearchFunc(f.members, ordinalOf(m.Name), func(other member, ordinal int) int { return cmp.Compare(ordinalOf(other.Name), ordinal) })
		pod.AfterGap = ordinalOf(m.Name)-int(m.top.StatefulSet.FirstOrdinal) > earlier
	}
	var ownerSelector *metav1.LabelSelector
	template := cmp.Or(m.parent, m.top)
	if template != nil {
		ownerSelector = template.Selector
		if name := template.Template.Spec.NodeName; name != "" && f.style != Daemon {
			pod.Pin, pod.Bypasses = b.nodeNamed(name), true
		}
	}
	occupies := m.Template
	if m.Finished { // the scheduler has forgotten it
		occupies = object.Template{Labels: &object.Labels{}, Spec: &corev1.PodSpec{}, Volumes: &object.VolumeList{}}
	}
	pod.Class = b.class(f.namespace, occupies, ownerSelector)
	next := b.replacement(m, f.style)
	if f.direct && f.style == Replicated {
		next.Volumes = b.noVolumes // a new member gets claims of its own
	} else if f.direct && f.style == Daemon {
		pod.Pin = pod.Node
	}
	pod.Next = b.class(f.namespace, next, ownerSelector)
	id := PodID(len(b.Pods))
	if pod.Node != None {
		node := &b.Nodes[pod.Node]
		node.Pods = append(node.Pods, id)
		w.Doubts |= doubtIf(node.Unread && !b.NodesUnread, DoubtPodZone)
	}
	if pod.Ready = pod.Ready && onLivingNode && !pod.Terminating; pod.Ready {
		w.Ready++
	}
	if !pod.Terminating {
		w.Desired++ // unless the owner says otherwise
		aboutToMove := pod.Node != None && !onLivingNode && (f.style == Replicated || f.style == Batch) && pod.Class.EvictUnreachable != Never
		b.PlacementDoubts |= doubtIf(aboutToMove, DoubtMoving)
	}
	for _, v := range pod.Class.Volumes {
		b.Volumes[v].Users = append(b.Volumes[v].Users, id)
	}
	scale := scale{replicas: &w.Desired, guessed: m.top == nil}
	if owner := cmp.Or(m.top, m.parent); owner != nil {
		scale.replicas = &owner.Replicas
	}
	w.Pods, b.Pods, b.scales = append(w.Pods, id), append(b.Pods, pod), append(b.scales, scale)
}

// overdue reports whether a terminating pod should have gone so long ago that something must be holding it.
func (b *builder) overdue(p *object.Pod) bool {
	const patience = 5 * time.Minute
	return time.Unix(p.Due, 0).Add(patience).Before(b.SavedAt)
}

func (b *builder) nodeID(name string) NodeID {
	if id, ok := b.nodeIDs[name]; ok {
		return id
	}
	return None
}

func ordinalOf(podName string) int {
	ordinal, _ := strconv.Atoi(podName[strings.LastIndexByte(podName, '-')+1:]) // a name without one sorts first
	return ordinal
}
