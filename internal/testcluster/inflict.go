package testcluster

import (
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/util/retry"

	"github.com/squall-k8s/squall/internal/sim"
)

// Failure is a scenario to make real.
type Failure struct {
	Mode  sim.Mode
	Nodes []string
	// After is when nodes return or join, for reboot and replace. A replacement for NAME is called NAME-new.
	After time.Duration
	// Timeout is how long a drain waits on one node. With 0 it waits for ever.
	Timeout time.Duration
}

// Inflict returns once the last step of the failure has been taken, which is long before the cluster has
// settled. For a drain it reports whether every node was emptied, and for other modes true.
func (c *Cluster) Inflict(f Failure) (completed bool) {
	c.t.Helper()
	if f.Mode == sim.Drain {
		return c.drain(f)
	}
	returnAt := time.Now().Add(f.After)
	machines := c.crash(f.Nodes)
	switch f.Mode {
	case sim.Crash:
	case sim.Fence:
		for _, node := range f.Nodes {
			c.fence(node)
		}
	case sim.Delete:
		c.deleteNodes(f.Nodes)
	case sim.Replace:
		c.deleteNodes(f.Nodes)
		time.Sleep(time.Until(returnAt))
		for i := range machines {
			machines[i].Name += "-new"
		}
		c.AddNode(machines...)
	case sim.Reboot:
		time.Sleep(time.Until(returnAt))
		for _, machine := range machines {
			c.boot(machine)
		}
	default:
		c.t.Fatalf("cannot inflict mode %q", f.Mode)
	}
	return true
}

func (c *Cluster) crash(nodes []string) (machines []Node) {
	c.t.Helper()
	for _, node := range nodes {
		k := c.kubelet(node)
		if k == nil {
			c.t.Fatalf("no node is called %q", node)
			return nil
		}
		k.crash()
		machines = append(machines, k.node)
	}
	// No object changes when a machine dies, so the watchers have to be told.
	c.mu.Lock()
	watchers := slices.Clone(c.watchers)
	c.mu.Unlock()
	for _, w := range watchers {
		w.recount()
	}
	return machines
}

func (c *Cluster) fence(name string) {
	c.t.Helper()
	nodes := c.Client.CoreV1().Nodes()
	c.must("fence node "+name, retry.RetryOnConflict(retry.DefaultBackoff, func() error {
		node, err := nodes.Get(c.ctx, name, metav1.GetOptions{})
		if err != nil {
			return err
		}
		node.Spec.Taints = append(node.Spec.Taints, corev1.Taint{Key: corev1.TaintNodeOutOfService, Value: "nodeshutdown", Effect: corev1.TaintEffectNoExecute})
		_, err = nodes.Update(c.ctx, node, metav1.UpdateOptions{})
		return err
	}))
}

func (c *Cluster) deleteNodes(nodes []string) {
	c.t.Helper()
	for _, node := range nodes {
		c.must("delete node "+node, c.Client.CoreV1().Nodes().Delete(c.ctx, node, metav1.DeleteOptions{}))
	}
}

func (c *Cluster) drain(f Failure) (completed bool) {
	c.t.Helper()
	c.Kubectl(append([]string{"cordon"}, f.Nodes...)...)
	completed = true
	for _, node := range slices.Sorted(slices.Values(f.Nodes)) {
		_, err := c.TryKubectl("drain", node, "--ignore-daemonsets", "--delete-emptydir-data", "--force", "--timeout="+f.Timeout.String())
		if err != nil {
			completed = false
			// kubectl says the same every five seconds, and then sums up.
			_, summary, _ := strings.Cut(err.Error(), "error: ")
			c.t.Logf("the drain of %s did not complete: %.600s", node, summary)
		}
	}
	return completed
}
