package cluster

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/component-helpers/node/topology"

	"github.com/squall-k8s/squall/internal/memo"
	"github.com/squall-k8s/squall/internal/object"
)

const (
	// unseenNode stands for the nodes that may exist when none could be read. No real node has such a name.
	unseenNode = "(another node)"
	// unlimited leaves room to multiply by a score.
	unlimited = math.MaxInt64 >> 8
)

// ownHardware lists the providerID schemes that do not mean a cloud.
var ownHardware = []string{"", "k3s", "rke2", "kind", "talos", "sidero", "metal3", "baremetalhost", "tinkerbell", "maas", "proxmox"}

func (b *builder) addNodes(nodes []*corev1.Node, pods []*object.Pod) {
	b.NodesUnread = len(nodes) == 0
	b.nodeIDs = map[string]NodeID{}
	for _, n := range nodes {
		b.nodeIDs[n.Name] = None
		b.Nodes = append(b.Nodes, newNode(n))
	}
	addUnread := func(name string) {
		b.nodeIDs[name] = None
		b.Nodes = append(b.Nodes, Node{Name: name, Labels: map[string]string{corev1.LabelHostname: name}, Ready: true, Unread: true, Uncounted: !b.NodesUnread})
		b.PlacementDoubts |= DoubtNodes
	}
	for _, p := range pods {
		if _, known := b.nodeIDs[p.Node]; !known && p.Node != "" {
			addUnread(p.Node)
		}
	}
	b.PlacementDoubts |= doubtIf(b.damaged(object.Nodes)(""), DoubtNodes)
	slices.SortFunc(b.Nodes, func(x, y Node) int { return cmp.Compare(x.Name, y.Name) })
	if b.NodesUnread {
		addUnread(unseenNode)
	}
	b.NodeCount = len(b.Nodes)
	for n := range b.NodeCount {
		b.nodeIDs[b.Nodes[n].Name] = NodeID(n)
	}
	b.addZones()
	taken := maps.Clone(b.nodeIDs)
	for n := range b.NodeCount {
		spare := spareOf(b.Nodes[n], taken)
		b.Nodes, taken[spare.Name] = append(b.Nodes, spare), b.Spare(NodeID(n))
	}
	b.everyNode = NewNodeSet(len(b.Nodes))
	for n := range b.Nodes {
		b.everyNode.Add(NodeID(n))
	}
}

// Placeholder reports whether the node only stands for others that could not be read.
func (n *Node) Placeholder() bool { return n.Name == unseenNode }

// ZoneName returns the node's zone label, or "".
func (n *Node) ZoneName() string {
	return cmp.Or(n.Labels[corev1.LabelTopologyZone], n.Labels[corev1.LabelFailureDomainBetaZone])
}

func newNode(n *corev1.Node) Node {
	has := func(label string) bool { _, ok := n.Labels[label]; return ok }
	provider, _, _ := strings.Cut(n.Spec.ProviderID, "://")
	node := Node{
		Name:         n.Name,
		Labels:       n.Labels,
		Ready:        len(n.Status.Conditions) == 0 || n.Status.Conditions[0].Status == corev1.ConditionTrue,
		ControlPlane: servesAPI(n) || has(etcdRole),
		Kubelet:      n.Status.NodeInfo.KubeletVersion,
		Disposable:   !slices.Contains(ownHardware, provider),
		Uncounted:    has("node.kubernetes.io/exclude-disruption"),
	}
	if n.Spec.Unschedulable {
		node.Marks |= Cordoned
	}
	for _, taint := range n.Spec.Taints {
		if mark := markOf(&taint); mark != 0 {
			node.Marks |= mark
		} else {
			taint.TimeAdded = nil
			node.Taints = append(node.Taints, taint)
		}
	}
	if !node.Ready && node.Marks&Unhealthy == 0 { // the taint follows the condition at once
		node.Marks |= UnreachableNoSchedule
	}
	return node
}

func (b *builder) addZones() {
	var ids map[string]int32
	for id := range b.Nodes {
		node := &b.Nodes[id]
		node.Zone = memo.Get(&ids, topology.GetZoneKey(apiNode(node)), func() int32 {
			b.Zones = append(b.Zones, Zone{Name: node.ZoneName()})
			return int32(len(b.Zones) - 1)
		})
		zone := &b.Zones[node.Zone]
		zone.Nodes = append(zone.Nodes, NodeID(id))
		if !node.Uncounted {
			zone.Counted++
			if !node.Ready {
				zone.NotReady++
			}
		}
	}
}

// spareOf returns a fresh machine with a new name, and otherwise the labels and lasting taints of node.
func spareOf(node Node, names map[string]NodeID) Node {
	spare := node
	for taken := true; taken; _, taken = names[spare.Name] {
		spare.Name += "-new"
	}
	spare.Marks, spare.Ready, spare.Labels = 0, true, maps.Clone(node.Labels)
	for key := range spare.Labels {
		if namesNode(key, &node) {
			spare.Labels[key] = spare.Name
		}
	}
	spare.Taints = slices.DeleteFunc(slices.Clone(node.Taints), func(t corev1.Taint) bool {
		return strings.HasPrefix(t.Key, "node.kubernetes.io/") // these report the old machine's condition
	})
	return spare
}

// namesNode reports whether a label holds the node's identity, as those of node-local CSI drivers do.
func namesNode(key string, node *Node) bool {
	if key == corev1.LabelHostname {
		return true
	}
	last := key[strings.LastIndexByte(key, '/')+1:]
	value, ok := node.Labels[key]
	return ok && (value == node.Name || value != "" && value == node.Labels[corev1.LabelHostname]) && (strings.Contains(last, "node") || last == "hostname")
}

func apiNode(node *Node) *corev1.Node {
	n := &corev1.Node{}
	n.Name, n.Labels = node.Name, node.Labels
	return n
}

// addAllocatable comes last, once the pods have said which resources matter.
func (b *builder) addAllocatable(nodes []*corev1.Node) {
	width := len(b.Resources)
	b.Allocatable = make([]int64, len(b.Nodes)*width)
	if b.NodesUnread {
		for i := range b.Allocatable {
			b.Allocatable[i] = unlimited
		}
	}
	for _, n := range nodes {
		amounts := b.Allocatable[int(b.nodeIDs[n.Name])*width:][:width]
		csiNode := object.Get[*storagev1.CSINode](b.set, object.CSINodes, "", n.Name)
		for r, resource := range b.Resources {
			switch _, stated := n.Status.Allocatable[resource.Name]; {
			case resource.Attach:
				amounts[r] = attachLimit(csiNode, string(resource.Name))
			case !stated && b.Imagined():
				amounts[r] = unlimited
			default:
				amounts[r] = amountOf(resource.Name, n.Status.Allocatable)
			}
		}
	}
	copy(b.Allocatable[b.NodeCount*width:], b.Allocatable)
	b.Reserved = make([]int64, len(b.Allocatable))
	for _, stray := range b.strayAttachments {
		b.Reserved[int(stray.node)*width+int(stray.slot)]++
	}
}

func attachLimit(node *storagev1.CSINode, driver string) int64 {
	if node != nil {
		for _, d := range node.Spec.Drivers {
			if d.Name == driver && d.Allocatable != nil && d.Allocatable.Count != nil {
				return int64(*d.Allocatable.Count)
			}
		}
	}
	return unlimited
}

// amountOf is in the scheduler's units: thousandths for CPU, and otherwise whole.
func amountOf(name corev1.ResourceName, list corev1.ResourceList) int64 {
	quantity := list[name]
	if name == corev1.ResourceCPU {
		return min(max(quantity.MilliValue(), 0), unlimited)
	}
	return min(max(quantity.Value(), 0), unlimited)
}
