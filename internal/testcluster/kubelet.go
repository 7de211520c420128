package testcluster

import (
	"context"
	"hash/crc32"
	"slices"
	"sync"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"
)

// kubelet stands in for one boot of one machine. It drops failed writes: most are conflicts with a stale
// cache, and its next pass sees that the work is still to do.
type kubelet struct {
	c        *Cluster
	node     Node
	bootedAt time.Time
	ctx      context.Context
	crash    context.CancelFunc

	// runs belongs to the goroutine that calls sync.
	runs map[types.UID]*podRun

	mu sync.Mutex
	// ready holds the pods that have turned Ready in this boot. The API may remember an earlier one.
	ready map[types.UID]bool
}

func (c *Cluster) boot(node Node) {
	k := &kubelet{c: c, node: node, bootedAt: time.Now(), runs: map[types.UID]*podRun{}, ready: map[types.UID]bool{}}
	k.ctx, k.crash = context.WithCancel(c.ctx)
	c.mu.Lock()
	c.kubelets[node.Name] = k
	c.mu.Unlock()
	c.standIns.Go(k.heartbeat)
	c.standIns.Go(func() { repeat(k.ctx, pollPeriod, k.sync) })
}

func (c *Cluster) kubelet(node string) *kubelet {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.kubelets[node]
}

// Alive reports whether a node's machine runs, whatever the API believes.
func (c *Cluster) Alive(node string) bool {
	k := c.kubelet(node)
	return k != nil && k.alive()
}

func (k *kubelet) alive() bool { return k.ctx.Err() == nil }

func (k *kubelet) serves(pod types.UID) bool {
	k.mu.Lock()
	defer k.mu.Unlock()
	return k.alive() && k.ready[pod]
}

// heartbeat renews the Lease out of step with other nodes, as real machines do.
func (k *kubelet) heartbeat() {
	k.renewLease()
	phase := time.Duration(crc32.ChecksumIEEE([]byte(k.node.Name))) % HeartbeatPeriod
	select {
	case <-k.ctx.Done():
	case <-time.After(phase):
		repeat(k.ctx, HeartbeatPeriod, k.renewLease)
	}
}

func (k *kubelet) renewLease() {
	leases, now := k.c.Client.CoordinationV1().Leases(corev1.NamespaceNodeLease), metav1.NowMicro()
	defer func() {
		k.c.mu.Lock()
		defer k.c.mu.Unlock()
		k.c.slowest = max(k.c.slowest, time.Since(now.Time))
	}()
	patch := []byte(`{"spec":{"renewTime":"` + now.UTC().Format(metav1.RFC3339Micro) + `"}}`)
	if _, err := leases.Patch(k.ctx, k.node.Name, types.MergePatchType, patch, metav1.PatchOptions{}); apierrors.IsNotFound(err) {
		_, _ = leases.Create(k.ctx, &coordinationv1.Lease{
			ObjectMeta: metav1.ObjectMeta{Name: k.node.Name},
			Spec:       coordinationv1.LeaseSpec{HolderIdentity: &k.node.Name, LeaseDurationSeconds: new(int32(40)), RenewTime: &now},
		}, metav1.CreateOptions{})
	}
}

func (k *kubelet) sync() {
	node, err := k.c.nodes.Get(k.node.Name)
	if err != nil {
		return
	}
	pods, _ := k.c.pods.List(labels.Everything())
	pods = slices.DeleteFunc(pods, func(pod *corev1.Pod) bool { return pod.Spec.NodeName != node.Name })
	// A real kubelet too claims a volume before it is attached, and starts no pod until the claim is recorded.
	var inUse []corev1.UniqueVolumeName
	for _, pod := range pods {
		if !Finished(pod) {
			inUse = append(inUse, k.c.AttachableVolumes(pod)...)
		}
	}
	slices.Sort(inUse)
	if inUse = slices.Compact(inUse); !NodeReady(node) || !slices.Equal(inUse, node.Status.VolumesInUse) {
		k.reportNode(node.DeepCopy(), inUse)
	}
	for _, pod := range pods {
		k.syncPod(pod, node)
	}
}

func (k *kubelet) reportNode(node *corev1.Node, inUse []corev1.UniqueVolumeName) {
	if !NodeReady(node) {
		node.Status.Conditions = healthyConditions()
	}
	node.Status.VolumesInUse = inUse
	_, _ = k.c.Client.CoreV1().Nodes().UpdateStatus(k.ctx, node, metav1.UpdateOptions{})
}
