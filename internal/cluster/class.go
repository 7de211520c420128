package cluster

import (
	"cmp"
	"math"
	"slices"
	"strconv"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/squall-k8s/squall/internal/memo"
	"github.com/squall-k8s/squall/internal/object"
)

// Class is a kind of pod as the scheduler sees it. Pods of one class are interchangeable.
type Class struct {
	// The fields that each move of a pod reads come first, so that they share a cache line or two.
	*Shape
	// Tallies are those that count it.
	Tallies []TallyID
	Volumes []VolumeID
	// Requests are its shape's, and attach slots for volumes that are made anew for each pod.
	Requests []Request
	Budgets  []BudgetID

	Namespace string
	// Reachable holds the nodes that can reach all its volumes.
	Reachable NodeSet
	// HostData is a directory of its node's disk that it writes to, or "".
	HostData string

	// Ports and Disks count the pods that it cannot share a node with.
	Ports, Disks []TallyID
	// Affinity and AntiAffinity are its own required terms. Repelled counts the pods whose terms forbid it.
	Affinity, AntiAffinity, Repelled []Term
	// SelfAffine says that it matches its own affinity, so it may be the first of its group.
	SelfAffine bool
	// Preferred holds its own preferences for other pods, and theirs for it.
	Preferred []Term
	// Spread must hold, and SoftSpread is scored. DefaultSpread says that the scheduler supplied the latter.
	Spread, SoftSpread []Spread
	DefaultSpread      bool
	Gates              Gates
	// Doubts apply when a pod of this class needs a node.
	Doubts Doubts

	template object.Template
	// ownerSelector is part of what default spreading counts.
	ownerSelector *metav1.LabelSelector
}

// Template returns the labels and the trimmed spec of its pods.
func (c *Class) Template() object.Template { return c.template }

// Term counts some pods in each domain of a topology.
type Term struct {
	Tally    TallyID
	Topology *Topology
	// Weight is that of a preference, and negative for anti-affinity.
	Weight int32
}

// Spread is a topology spread constraint.
type Spread struct {
	Term
	// Eligible holds the nodes on which it counts pods, as far as no failure changes that.
	Eligible            NodeSet
	MaxSkew, MinDomains int32
	// Self is 1 if the pod matches the constraint's selector.
	Self                       int32
	HonorAffinity, HonorTaints bool
}

type classKey struct {
	namespace string
	template  object.Template
	// ownerSelector tells apart pods that look alike but are spread by different controllers.
	ownerSelector *metav1.LabelSelector
}

type classIndex struct {
	classes      []*Class
	classByKey   map[classKey]*Class
	shapes       map[*corev1.PodSpec]*Shape
	demands      map[string]demand
	tolerances   map[string]*Tolerance
	replacements map[replacementKey]*corev1.PodSpec
	// namedTallies count the holders of a host port or a disk.
	namedTallies map[string]TallyID
	selectorIndex
}

func (b *builder) class(namespace string, template object.Template, ownerSelector *metav1.LabelSelector) *Class {
	// Pods come by workload, so most are like the last.
	if last := len(b.classes) - 1; last >= 0 {
		if c := b.classes[last]; c.template == template && c.ownerSelector == ownerSelector && c.Namespace == namespace {
			return c
		}
	}
	return memo.Get(&b.classByKey, classKey{namespace, template, ownerSelector}, func() *Class {
		shape := b.shape(template.Spec)
		c := &Class{
			Shape: shape, Namespace: namespace, Requests: shape.Requests, Reachable: b.everyNode, Doubts: shape.doubts,
			template: template, ownerSelector: ownerSelector,
		}
		b.addVolumes(c)
		if !b.NodesUnread {
			b.addPorts(c)
		}
		b.classes = append(b.classes, c)
		return c
	})
}

func (b *builder) namedTally(name string) TallyID { return memo.Get(&b.namedTallies, name, b.newTally) }

func (b *builder) findLowest() {
	b.LowestIn = slices.Repeat([]int32{math.MaxInt32}, b.TallyCount)
	for _, c := range b.classes {
		for _, tally := range c.Tallies {
			b.LowestIn[tally] = min(b.LowestIn[tally], c.Priority)
		}
	}
}

// countIn keeps a pod from being counted twice in one tally.
func (c *Class) countIn(tallies ...TallyID) {
	for _, tally := range tallies {
		if !slices.Contains(c.Tallies, tally) {
			c.Tallies = append(c.Tallies, tally)
		}
	}
}

// addPorts mirrors the NodePorts plugin: a port on every address conflicts with that port on any.
func (b *builder) addPorts(c *Class) {
	const everyAddress = "0.0.0.0"
	spec := c.template.Spec
	add := func(container *corev1.Container) {
		for _, port := range container.Ports {
			name := "port " + string(cmp.Or(port.Protocol, corev1.ProtocolTCP)) + "/" + strconv.Itoa(int(cmp.Or(port.HostPort, port.ContainerPort)))
			address := cmp.Or(port.HostIP, everyAddress)
			onAny, onThis := b.namedTally(name), b.namedTally(name+" "+address)
			c.countIn(onAny, onThis)
			if address == everyAddress {
				c.Ports = append(c.Ports, onAny)
			} else {
				c.Ports = append(c.Ports, onThis, b.namedTally(name+" "+everyAddress))
			}
		}
	}
	for i := range spec.InitContainers {
		if policy := spec.InitContainers[i].RestartPolicy; policy != nil && *policy == corev1.ContainerRestartPolicyAlways {
			add(&spec.InitContainers[i])
		}
	}
	for i := range spec.Containers {
		add(&spec.Containers[i])
	}
}
