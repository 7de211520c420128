package sched

import (
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"pgregory.net/rapid"

	"github.com/squall-k8s/squall/internal/cluster"
	"github.com/squall-k8s/squall/internal/declared"
	"github.com/squall-k8s/squall/internal/object"
)

// pair is a State and its twin, kept in step. The twin's pods are in order of PodID.
type pair struct {
	*generator
	state *State
	// machines holds the nodes and their spares by NodeID, present or not.
	machines []*corev1.Node
}

// newPair draws a cluster that uses some of the allowed features.
func newPair(t *rapid.T, allowed feature) *pair {
	g := &generator{T: t}
	g.features = g.someFeatures() & allowed
	g.fill()
	c, err := cluster.Build(g.objects(), declared.Settings{})
	if err != nil {
		t.Fatal(err)
	}
	p := &pair{generator: g, state: NewState(c), machines: slices.Clone(g.nodes)}
	// The ways of counting that large clusters get must give the same answers on small ones.
	p.state.largeTally = pick(g, largeTally, 0, 2)
	if g.oneIn(3) {
		forgetSets(c)
	}
	for n, node := range g.nodes {
		model, spare := &c.Nodes[c.Spare(cluster.NodeID(n))], withMarks(node, 0)
		spare.Name, spare.Labels[corev1.LabelHostname], spare.Status.Images = model.Name, model.Name, nil
		p.machines, g.csiNodes[spare.Name] = append(p.machines, spare), g.csiNodes[node.Name]
	}
	idOf := func(pod *corev1.Pod) int {
		return slices.IndexFunc(c.Pods, func(p cluster.Pod) bool { return p.Name == pod.Name })
	}
	slices.SortFunc(g.pods, func(x, y *corev1.Pod) int { return idOf(x) - idOf(y) })
	return p
}

// forgetSets makes each topology look like one of many domains.
func forgetSets(c *cluster.Cluster) {
	for _, pod := range c.Pods {
		for _, term := range slices.Concat(pod.Class.Affinity, pod.Class.AntiAffinity, pod.Class.Repelled) {
			term.Topology.Sets = nil
		}
		for _, spread := range pod.Class.Spread {
			spread.Topology.Sets = nil
		}
	}
}

func (w *twin) objects() *object.Set {
	set := &object.Set{}
	set.Coverage().SetServerVersion(fmt.Sprintf("v1.%d.0", w.minor))
	addList(set, object.Nodes, w.nodes...)
	addList(set, object.Pods, w.pods...)
	addList(set, object.Services, w.services...)
	addList(set, object.Budgets, w.budgets...)
	addList(set, object.Attachments, w.attachments...)
	addMap(set, object.Namespaces, w.namespaces)
	addMap(set, object.ReplicaSets, w.replicaSets)
	addMap(set, object.Claims, w.claims)
	addMap(set, object.Volumes, w.volumes)
	addMap(set, object.StorageClasses, w.classes)
	addMap(set, object.CSINodes, w.csiNodes)
	return set
}

type copyable[T object.Object] interface {
	object.Object
	DeepCopy() T
}

// addList adds copies, since a set trims what it is given.
func addList[T copyable[T]](set *object.Set, kind object.Kind, objects ...T) {
	for _, obj := range objects {
		if err := set.Add(kind, obj.DeepCopy()); err != nil {
			panic(err)
		}
	}
}

func addMap[T copyable[T]](set *object.Set, kind object.Kind, objects map[string]T) {
	for _, obj := range objects {
		addList(set, kind, obj)
	}
}

func (g *generator) marks() cluster.Marks {
	const dead = cluster.UnreachableNoSchedule | cluster.UnreachableNoExecute
	return pick(g, 0, 0, cluster.Cordoned, cluster.UnreachableNoSchedule, dead, dead|cluster.OutOfService|cluster.Cordoned, cluster.NotReadyNoExecute)
}

// withMarks returns a copy of the node with these marks and no others.
func withMarks(node *corev1.Node, marks cluster.Marks) *corev1.Node {
	node = node.DeepCopy()
	node.Spec.Taints = slices.DeleteFunc(node.Spec.Taints, func(t corev1.Taint) bool { return slices.Contains((^cluster.Marks(0)).Taints(), t) })
	node.Spec.Taints, node.Spec.Unschedulable = append(node.Spec.Taints, marks.Taints()...), marks&cluster.Cordoned != 0
	return node
}

// shuffle makes random changes to both sides.
func (p *pair) shuffle() {
	for range p.below(8) {
		id, n := cluster.PodID(p.below(len(p.pods))), cluster.NodeID(p.below(len(p.machines)))
		pod := p.pods[id].DeepCopy()
		p.pods[id] = pod
		switch p.below(7) {
		case 0:
			p.state.Terminate(id)
			pod.DeletionTimestamp = &metav1.Time{}
		case 1:
			p.state.Unbind(id)
			pod.Spec.NodeName = ""
		case 2:
			p.bind(id, p.usually(n))
		case 3, 4:
			p.pods = append(p.pods, p.likePod(id, fmt.Sprint("new", len(p.pods))))
			p.bind(p.state.AddPod(p.classOf(id)), p.usually(n))
		default:
			p.setNode(n, !p.oneIn(3), p.marks())
		}
	}
}

// usually turns most spares into the nodes that they stand in for, as few spares are present.
func (p *pair) usually(n cluster.NodeID) cluster.NodeID {
	if p.state.Present(n) {
		return n
	}
	return n % cluster.NodeID(p.state.c.NodeCount)
}

func (p *pair) bind(id cluster.PodID, n cluster.NodeID) {
	p.state.Bind(id, n)
	p.pods[id].Spec.NodeName = p.machines[n].Name
}

func (p *pair) setNode(n cluster.NodeID, present bool, marks cluster.Marks) {
	p.state.SetNode(n, present, marks)
	p.nodes = slices.DeleteFunc(slices.Clone(p.nodes), func(node *corev1.Node) bool { return node.Name == p.machines[n].Name })
	if present {
		p.nodes = append(p.nodes, withMarks(p.machines[n], marks))
	}
}

func (p *pair) classOf(id cluster.PodID) *cluster.Class { return p.state.pods[id].class }

// likePod returns a new pod of the same class, with no node.
func (p *pair) likePod(id cluster.PodID, name string) *corev1.Pod {
	pod := p.pods[id].DeepCopy()
	pod.Name, pod.Spec.NodeName, pod.DeletionTimestamp, pod.Status = name, "", nil, corev1.PodStatus{}
	return pod
}

// question is a pod to place, as each side takes it.
type question struct {
	attempt
	class *cluster.Class
	node  cluster.NodeID
	luck  uint64
}

func (p *pair) ask() *question {
	id := cluster.PodID(p.below(len(p.pods)))
	q := &question{attempt{p.twin, p.likePod(id, "asked"), ""}, p.classOf(id), cluster.None, rapid.Uint64().Draw(p.T, "luck") * 0x9e3779b97f4a7c15}
	if p.oneIn(8) {
		q.node = cluster.NodeID(p.below(p.state.c.NodeCount))
		q.pin = p.machines[q.node].Name
	}
	return q
}

func (p *pair) nodeNames(ids []cluster.NodeID) (names []string) {
	for _, n := range ids {
		names = append(names, p.machines[n].Name)
	}
	slices.Sort(names)
	return names
}

func namesOf[T metav1.Object](objects []T) (names []string) {
	for _, obj := range objects {
		names = append(names, obj.GetName())
	}
	slices.Sort(names)
	return names
}
