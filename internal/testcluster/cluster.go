// Package testcluster runs a real Kubernetes control plane for a test: etcd, the API server, the controller
// manager and the scheduler, on the loopback address only. Kubelets and storage drivers are stand-ins, so no
// container runs, and the timings are short enough for a node failure to play out in under a minute.
//
// The methods of a Cluster fail the test on any error, so call them from the test's own goroutine.
package testcluster

import (
	"context"
	"sync"
	"testing"
	"time"

	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/informers"
	"k8s.io/client-go/kubernetes"
	corelisters "k8s.io/client-go/listers/core/v1"
	"k8s.io/client-go/rest"
)

const (
	// pollPeriod is how often the stand-ins look at their caches, and waits at their conditions.
	pollPeriod = 100 * time.Millisecond
	// patience bounds every wait. It is long because test machines are often overloaded.
	patience = 3 * time.Minute
)

// Cluster is a running control plane. It ends with the test that started it.
type Cluster struct {
	// Client and Config have every right.
	Client kubernetes.Interface
	Config *rest.Config
	// EtcdURL is where etcd serves clients and metrics, without TLS.
	EtcdURL string

	t        testing.TB
	ctx      context.Context
	bin, dir string
	options  Options
	tokens   map[User]string
	dynamic  dynamic.Interface
	hung     []string
	// apiServer is the one that was started last, and its arguments serve to start it again.
	apiServer *process

	informers informers.SharedInformerFactory
	pods      corelisters.PodLister
	nodes     corelisters.NodeLister
	claims    corelisters.PersistentVolumeClaimLister
	volumes   corelisters.PersistentVolumeLister
	standIns  sync.WaitGroup

	mu       sync.Mutex
	kubelets map[string]*kubelet
	routes   map[string]string
	watchers []*Watcher
	flapped  []string
	slowest  time.Duration
}

// Options change how the control plane runs.
type Options struct {
	// SchedulerVerbosity is the scheduler's -v.
	SchedulerVerbosity int
	// Toleration replaces DefaultToleration, unless it is 0.
	Toleration time.Duration
}

// Start returns a cluster with no nodes. It skips the test under -short, or if the binaries cannot be had.
func Start(t testing.TB) *Cluster {
	t.Helper()
	return StartWith(t, Options{})
}

// StartWith is Start with options.
func StartWith(t testing.TB, options Options) *Cluster {
	t.Helper()
	if testing.Short() {
		t.Skip("a real control plane is not started under -short")
	}
	c := &Cluster{t: t, ctx: t.Context(), bin: binaries(t), dir: t.TempDir(), options: options, kubelets: map[string]*kubelet{}, routes: map[string]string{}}
	c.startControlPlane()
	c.startInformers()
	c.startStorage()
	c.awaitControllers()
	return c
}

func (c *Cluster) startInformers() {
	c.informers = informers.NewSharedInformerFactory(c.Client, 0)
	core := c.informers.Core().V1()
	c.pods, c.nodes = core.Pods().Lister(), core.Nodes().Lister()
	c.claims, c.volumes = core.PersistentVolumeClaims().Lister(), core.PersistentVolumes().Lister()
	c.informers.Storage().V1().VolumeAttachments().Informer()
	c.informers.Apps().V1().ReplicaSets().Informer()
	c.watchForFlaps()
	c.informers.Start(c.ctx.Done())
	// The test's context ends before its cleanups run, and this one runs before those that end the servers.
	c.t.Cleanup(func() {
		c.standIns.Wait()
		c.informers.Shutdown()
	})
	c.informers.WaitForCacheSync(c.ctx.Done())
}

// Await waits until done returns true. what completes the sentence "gave up waiting for".
func (c *Cluster) Await(what string, done func() bool) {
	c.t.Helper()
	if !eventually(done) {
		c.t.Fatalf("gave up waiting for %s after %v", what, patience)
	}
}

func eventually(done func() bool) bool {
	for deadline := time.Now().Add(patience); !done(); time.Sleep(pollPeriod) {
		if time.Now().After(deadline) {
			return false
		}
	}
	return true
}

func (c *Cluster) must(doing string, err error) {
	c.t.Helper()
	if err != nil {
		c.t.Fatalf("%s: %v", doing, err)
	}
}

// repeat calls step every period until ctx ends.
func repeat(ctx context.Context, period time.Duration, step func()) {
	ticker := time.NewTicker(period)
	defer ticker.Stop()
	for ctx.Err() == nil {
		step()
		select {
		case <-ctx.Done():
		case <-ticker.C:
		}
	}
}
