package plan

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"

	"github.com/squall-k8s/squall/internal/admit"
	"github.com/squall-k8s/squall/internal/cluster"
	"github.com/squall-k8s/squall/internal/object"
	"github.com/squall-k8s/squall/internal/sched"
)

// Stranded is a workload with new pods that no node takes.
type Stranded struct {
	Kind, Namespace, Name string
	Wanted, Placed        int
	// Stalls says that they were to replace running pods, which therefore stay.
	Stalls bool
	// OneMakesWay says that a stalled rollout may stop no old pod, and that a new one would fit in place of any.
	OneMakesWay bool
	// Stops says that the rollout stops every old pod without waiting for a new one.
	Stops bool
	// Tied says that more nodes would not help.
	Tied bool
	// Missing is set if that is what kept them.
	Missing *Missing
	// SharedClaim names a claim that only one node can mount, if that is what kept them.
	SharedClaim string
	// Budgets name those that select the pods.
	Budgets []string
	// Refusal is the scheduler's. Its resource is one of Resources.
	Refusal   sched.Refusal
	Resources []cluster.Resource
}

type placer struct {
	draft   *cluster.Cluster
	set     *object.Set
	state   *sched.State
	storage *storage
	needs   *needs
	ids     map[object.Key]cluster.PodID
	nodeIDs map[string]cluster.NodeID
	focus   cluster.NodeSet
	// holders has the node of each volume that only one can mount.
	holders  map[cluster.VolumeID]cluster.NodeID
	stranded []Stranded
	// onNode and inZone are where worst counts siblings.
	onNode, inZone []int
}

func newPlacer(draft *cluster.Cluster, set *object.Set, storage *storage, needs *needs, focus []cluster.NodeID) *placer {
	p := &placer{
		draft: draft, set: set, state: sched.NewState(draft), storage: storage, needs: needs, focus: cluster.NewNodeSet(len(draft.Nodes)),
		ids: make(map[object.Key]cluster.PodID, len(draft.Pods)), nodeIDs: map[string]cluster.NodeID{}, holders: map[cluster.VolumeID]cluster.NodeID{},
	}
	p.onNode, p.inZone = make([]int, len(draft.Nodes)), make([]int, len(draft.Zones))
	for id := range draft.Pods {
		p.ids[object.Key{Namespace: draft.Pods[id].Class.Namespace, Name: draft.Pods[id].Name}] = cluster.PodID(id)
	}
	for n := range cluster.NodeID(draft.NodeCount) {
		p.nodeIDs[draft.Nodes[n].Name] = n
	}
	for _, n := range focus {
		p.focus.Add(n)
	}
	return p
}

func (p *placer) id(pod *object.Pod) (cluster.PodID, bool) {
	id, ok := p.ids[object.Key{Namespace: pod.Namespace, Name: pod.Name}]
	return id, ok
}

// roll takes DaemonSets first, as nodes get those first, and last the pods that must be near others.
func (p *placer) roll(rollouts []admit.Rollout) {
	turn := func(r admit.Rollout) int {
		if len(r.New) == 0 || r.New[0].DaemonNode != "" {
			return 0
		}
		id, _ := p.id(r.New[0])
		return 1 + min(len(p.draft.Pods[id].Class.Affinity), 1)
	}
	slices.SortStableFunc(rollouts, func(a, b admit.Rollout) int { return cmp.Compare(turn(a), turn(b)) })
	for _, r := range rollouts {
		p.rollOne(r)
	}
}

func (p *placer) rollOne(r admit.Rollout) {
	if len(r.New) == 0 {
		p.retire(r.Old)
		return
	}
	first, _ := p.id(r.New[0])
	w := &p.draft.Workloads[p.draft.Pods[first].Workload]
	stranded := Stranded{Kind: w.Kind, Namespace: w.Namespace, Name: w.Name, Wanted: len(r.New), Resources: p.draft.Resources}
	if stranded.Refusal, stranded.Stalls = p.surgeRefused(r, first); stranded.Stalls {
		stranded.Missing = p.needs.missing(r.New[0], r.Old)
		stranded.OneMakesWay = stranded.Missing == nil && p.oneMakesWay(r, &p.draft.Pods[first])
		p.stall(r, stranded)
		return
	}
	p.retire(r.Old)
	var left []*object.Pod
	nodes := make([]cluster.NodeID, 0, len(r.New))
	for i, pod := range r.New {
		if missing := p.needs.missing(pod, r.Old); missing != nil {
			left, stranded.Missing = append(left, pod), missing
			continue
		}
		n, refusal, claim := p.choose(pod, r, i, nodes)
		if n != cluster.None {
			nodes = append(nodes, n)
			p.bind(pod, n)
		} else if left = append(left, pod); pod.DaemonNode != "" && refusal.Filters&(sched.NodeAffinity|sched.Taints) != 0 {
			stranded.Wanted-- // it is not meant for that node
		} else {
			stranded.Refusal, stranded.SharedClaim = refusal, claim
		}
	}
	pod := &p.draft.Pods[first]
	stranded.Placed, stranded.Stops = len(nodes), stopsAll(r, w)
	stranded.Tied = stranded.SharedClaim != "" || stranded.Refusal.Filters&sched.SinglePodVolume != 0 ||
		pod.Class.NamesNodes && pod.Class.Selected.Count() < p.draft.NodeCount
	// A DaemonSet's pod that one node refuses says nothing of the others.
	waits := !stranded.Stops && (w.Style != cluster.Daemon || stranded.Missing != nil)
	if stranded.Stalls = waits && stranded.Placed < min(len(r.Old), stranded.Wanted); stranded.Stalls {
		p.stall(r, stranded)
		return
	}
	if stranded.Placed < stranded.Wanted {
		for _, id := range pod.Class.Budgets {
			stranded.Budgets = append(stranded.Budgets, p.draft.Budgets[id].Name)
		}
		p.stranded = append(p.stranded, stranded)
	}
	// With no cluster, the workload is judged by the pods that fit. The rest would make it look sick today.
	if p.draft.Imagined() || w.Style == cluster.Daemon {
		p.withdraw(r.Controller, left)
	}
}

// surgeRefused reports whether a Deployment may stop no old pod, and has no node for a new one.
func (p *placer) surgeRefused(r admit.Rollout, first cluster.PodID) (sched.Refusal, bool) {
	c := r.Controller
	if len(r.Old) == 0 || c == nil || c.Kind != object.Deployments || c.Rollout.Recreate || c.Rollout.MayStop(c.Replicas) > 0 || len(r.Old) > int(c.Replicas) {
		return sched.Refusal{}, false
	}
	pod := &p.draft.Pods[first]
	nodes, refusal := p.state.Feasible(pod.Class, pod.Pin)
	return refusal, len(nodes) == 0 && !pod.Bypasses && p.preempt(pod) == cluster.None
}

// oneMakesWay tries each old pod, as the controller may stop any of them first.
func (p *placer) oneMakesWay(r admit.Rollout, next *cluster.Pod) bool {
	return !slices.ContainsFunc(r.Old, func(old *object.Pod) bool {
		if id, ok := p.id(old); ok && old.Node != "" {
			p.state.Unbind(id)
			defer p.state.Bind(id, p.nodeIDs[old.Node])
		}
		nodes, _ := p.state.Feasible(next.Class, next.Pin)
		return len(nodes) == 0
	})
}

// stopsAll reports whether a rollout keeps no old pod until a new one is Ready.
func stopsAll(r admit.Rollout, w *cluster.Workload) bool {
	switch c := r.Controller; {
	case len(r.Old) == 0:
		return false
	case w.Style == cluster.Stateful: // a pod must go before its successor can have its name
		return w.Desired == 1
	default:
		return c != nil && c.Rollout != nil && (c.Rollout.Recreate || c.Rollout.MayStop(c.Replicas) >= c.Replicas)
	}
}

// stall leaves the old pods as they were.
func (p *placer) stall(r admit.Rollout, stranded Stranded) {
	for _, pod := range r.New {
		id, _ := p.id(pod)
		p.state.Unbind(id)
		p.set.RemovePod(pod)
	}
	for _, old := range r.Old {
		p.set.PutPod(old)
		if id, ok := p.id(old); ok && old.Node != "" {
			p.state.Bind(id, p.nodeIDs[old.Node])
		}
	}
	if r.Controller != nil {
		r.Controller.Pods = 0 // or those that did not come would pass for unread
	}
	p.stranded = append(p.stranded, stranded)
}

func (p *placer) retire(old []*object.Pod) {
	for _, pod := range old {
		if id, ok := p.id(pod); ok {
			p.state.Unbind(id)
		}
		p.set.RemovePod(pod)
	}
}

func (p *placer) withdraw(c *object.Controller, pods []*object.Pod) {
	for _, pod := range pods {
		p.set.RemovePod(pod)
	}
	if c != nil && len(pods) > 0 {
		c.Replicas, c.Pods = c.Replicas-int32(len(pods)), c.Pods-int32(len(pods))
	}
}

// choose returns a node for the i-th new pod, given those of its siblings. With None it says why, and may name a
// claim that would have to be on two nodes.
func (p *placer) choose(pod *object.Pod, r admit.Rollout, i int, siblings []cluster.NodeID) (cluster.NodeID, sched.Refusal, string) {
	id, _ := p.id(pod)
	draft := &p.draft.Pods[id]
	if draft.Bypasses {
		return draft.Pin, sched.Refusal{Filters: sched.NodeAffinity}, ""
	}
	nodes, refusal := p.state.Feasible(draft.Class, draft.Pin)
	if len(nodes) == 0 {
		return p.preempt(draft), refusal, ""
	}
	for _, v := range draft.Class.Volumes {
		if holder, held := p.holders[v]; held && slices.Contains(nodes, holder) {
			return holder, sched.Refusal{}, ""
		} else if held {
			return cluster.None, sched.Refusal{}, p.draft.Volumes[v].Name
		}
	}
	if p.draft.Imagined() {
		return p.worst(nodes, siblings), sched.Refusal{}, ""
	}
	// A pod takes an old one's place where it may, so that luck is not laid at the door of the change.
	for j := i; j < len(r.Old) && noLooser(r.Old[j], pod); j++ {
		if home, ok := p.nodeIDs[r.Old[j].Node]; ok && slices.Contains(nodes, home) {
			r.Old[i], r.Old[j] = r.Old[j], r.Old[i]
			return home, sched.Refusal{}, ""
		}
	}
	n, _ := p.state.Schedule(draft.Class, draft.Pin, uint64(id)*0x9e3779b97f4a7c15)
	return n, sched.Refusal{}, ""
}

// noLooser reports whether a new pod's affinity and spread are as before, or the latter is harder. A mere preference
// shows only in the scheduler's choice. It takes no notice of the revision that admission writes into selectors.
func noLooser(old, next *object.Pod) bool {
	keys := func(pod *object.Pod, when corev1.UnsatisfiableConstraintAction) (keys []string) {
		for _, c := range pod.Spec.TopologySpreadConstraints {
			if c.WhenUnsatisfiable == when {
				keys = append(keys, c.TopologyKey)
			}
		}
		return keys
	}
	was, hard := keys(old, corev1.DoNotSchedule), keys(next, corev1.DoNotSchedule)
	return !slices.ContainsFunc(was, func(key string) bool { return !slices.Contains(hard, key) }) &&
		(len(hard) > len(was) || slices.Equal(keys(old, corev1.ScheduleAnyway), keys(next, corev1.ScheduleAnyway))) &&
		equality.Semantic.DeepEqual(old.Spec.Affinity, next.Spec.Affinity)
}

// worst prefers a target, then the node with the most siblings, then the zone with the most.
func (p *placer) worst(nodes, siblings []cluster.NodeID) cluster.NodeID {
	const recent = 64 // enough to tell where the pile is, and keeps a large workload linear
	siblings = siblings[max(len(siblings)-recent, 0):]
	for _, other := range siblings {
		p.onNode[other]++
		p.inZone[p.draft.Nodes[other].Zone]++
	}
	defer func() {
		for _, other := range siblings {
			p.onNode[other], p.inZone[p.draft.Nodes[other].Zone] = 0, 0
		}
	}()
	best, top := nodes[0], -1
	for _, n := range nodes {
		score := recent*p.onNode[n] + p.inZone[p.draft.Nodes[n].Zone]
		if p.focus.Has(n) {
			score += 1 << 20
		}
		if score > top {
			best, top = n, score
		}
	}
	return best
}

// preempt makes room for a pod in a real cluster, and returns where, or None. The victims go wherever they fit.
func (p *placer) preempt(pod *cluster.Pod) cluster.NodeID {
	allowed := func(id cluster.BudgetID) int32 { return p.draft.Budgets[id].Allowed(p.draft.Budgets[id].Healthy) }
	preemption, ok := p.state.Preempt(pod.Class, pod.Pin, 0, allowed)
	if !ok || p.draft.Imagined() {
		return cluster.None
	}
	holder := p.state.AddPod(pod.Class)
	p.state.Bind(holder, preemption.Node)
	defer p.state.Unbind(holder)
	for _, id := range preemption.Victims {
		p.state.Unbind(id)
	}
	for _, id := range preemption.Victims {
		draft := &p.draft.Pods[id]
		victim := *p.set.Pod(draft.Class.Namespace, draft.Name)
		victim.Node, victim.Ready, victim.Running, victim.Pending = "", false, false, true
		p.set.PutPod(&victim)
		if n, refusal := p.state.Schedule(draft.Class, draft.Pin, 0); n != cluster.None {
			p.bind(&victim, n)
		} else {
			w := &p.draft.Workloads[draft.Workload]
			p.stranded = append(p.stranded, Stranded{
				Kind: w.Kind, Namespace: w.Namespace, Name: w.Name, Wanted: len(w.Pods), Placed: len(w.Pods) - 1, Refusal: refusal, Resources: p.draft.Resources,
			})
		}
	}
	return preemption.Node
}

func (p *placer) bind(pod *object.Pod, n cluster.NodeID) {
	id, _ := p.id(pod)
	node := &p.draft.Nodes[n]
	p.state.Bind(id, n)
	pod.Node, pod.Ready, pod.Running, pod.Pending = node.Name, true, true, false
	for _, v := range p.draft.Pods[id].Class.Volumes {
		volume := &p.draft.Volumes[v]
		if volume.SingleNode {
			p.holders[v] = n
		}
		p.storage.provision(object.Key{Namespace: volume.Namespace, Name: volume.Name}, node)
	}
}
