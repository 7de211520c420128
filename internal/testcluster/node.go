package testcluster

import (
	"cmp"
	"maps"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/client-go/tools/cache"
)

// Node describes a machine. Only the name is needed.
type Node struct {
	Name, Zone string
	// CPU and Memory are quantities, by default 4 and 16Gi.
	CPU, Memory string
	Labels      map[string]string
	Taints      []corev1.Taint
}

// AddNode registers nodes, starts their kubelets, and waits until pods can be scheduled on them.
func (c *Cluster) AddNode(nodes ...Node) {
	c.t.Helper()
	for _, node := range nodes {
		created, err := c.Client.CoreV1().Nodes().Create(c.ctx, node.object(), metav1.CreateOptions{})
		c.must("register node "+node.Name, err)
		c.Create(csiNode(created))
		c.boot(node)
	}
	for _, node := range nodes {
		c.awaitTaint(node.Name, corev1.TaintNodeNotReady, false)
	}
}

func (n Node) object() *corev1.Node {
	nodeLabels := map[string]string{corev1.LabelHostname: n.Name, corev1.LabelOSStable: "linux", corev1.LabelArchStable: "amd64"}
	if n.Zone != "" {
		nodeLabels[corev1.LabelTopologyZone] = n.Zone
	}
	maps.Copy(nodeLabels, n.Labels)
	room := corev1.ResourceList{
		corev1.ResourceCPU:    resource.MustParse(cmp.Or(n.CPU, "4")),
		corev1.ResourceMemory: resource.MustParse(cmp.Or(n.Memory, "16Gi")),
		corev1.ResourcePods:   resource.MustParse("110"),
	}
	return &corev1.Node{
		ObjectMeta: metav1.ObjectMeta{
			Name: n.Name, Labels: nodeLabels,
			Annotations: map[string]string{"volumes.kubernetes.io/controller-managed-attach-detach": "true"},
		},
		Spec: corev1.NodeSpec{Taints: n.Taints},
		Status: corev1.NodeStatus{
			Capacity: room, Allocatable: room, Conditions: healthyConditions(),
			NodeInfo: corev1.NodeSystemInfo{KubeletVersion: "v" + Version, OperatingSystem: "linux", Architecture: "amd64"},
		},
	}
}

func healthyConditions() []corev1.NodeCondition {
	now := metav1.Now()
	conditions := []corev1.NodeCondition{{Type: corev1.NodeReady, Status: corev1.ConditionTrue, LastHeartbeatTime: now, LastTransitionTime: now}}
	for _, pressure := range []corev1.NodeConditionType{corev1.NodeMemoryPressure, corev1.NodeDiskPressure, corev1.NodePIDPressure} {
		conditions = append(conditions, corev1.NodeCondition{Type: pressure, Status: corev1.ConditionFalse, LastHeartbeatTime: now, LastTransitionTime: now})
	}
	return conditions
}

// Nodes returns the Node objects in name order. They are shared with a cache: do not change them.
func (c *Cluster) Nodes() []*corev1.Node {
	nodes, _ := c.nodes.List(labels.Everything()) // a cache cannot fail
	slices.SortFunc(nodes, func(a, b *corev1.Node) int { return cmp.Compare(a.Name, b.Name) })
	return nodes
}

// NodeReady reports whether the API believes that a node is Ready. Alive tells the truth.
func NodeReady(node *corev1.Node) bool {
	return slices.ContainsFunc(node.Status.Conditions, func(c corev1.NodeCondition) bool {
		return c.Type == corev1.NodeReady && c.Status == corev1.ConditionTrue
	})
}

// HasTaint reports whether a node has a taint with the key.
func HasTaint(node *corev1.Node, key string) bool {
	return slices.ContainsFunc(node.Spec.Taints, func(t corev1.Taint) bool { return t.Key == key })
}

func (c *Cluster) awaitTaint(name, key string, present bool) {
	c.t.Helper()
	c.Await("taint "+key+" to change on node "+name, func() bool {
		node, err := c.nodes.Get(name)
		return err == nil && HasTaint(node, key) == present
	})
}

// Flapped lists the nodes that lost their Ready condition although their kubelets ran. That happens only on
// an overloaded machine, and voids whatever the test saw.
func (c *Cluster) Flapped() []string {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.Clone(c.flapped)
}

// SlowestHeartbeat is the longest that renewing a Lease has taken. It is some milliseconds on an idle machine,
// so it tells how far the times that a test saw can be trusted.
func (c *Cluster) SlowestHeartbeat() time.Duration {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.slowest
}

func (c *Cluster) watchForFlaps() {
	_, err := c.informers.Core().V1().Nodes().Informer().AddEventHandler(cache.ResourceEventHandlerFuncs{
		UpdateFunc: func(before, after any) {
			node := after.(*corev1.Node)
			if !NodeReady(before.(*corev1.Node)) || NodeReady(node) {
				return
			}
			// A node that has only just come back may still be blamed for its silence.
			if k := c.kubelet(node.Name); k != nil && k.alive() && time.Since(k.bootedAt) > NodeMonitorGracePeriod/2 {
				c.mu.Lock()
				defer c.mu.Unlock()
				c.flapped = append(c.flapped, node.Name)
			}
		},
	})
	c.must("watch nodes", err)
}
