package main

import (
	"cmp"
	"fmt"
	"path"
	"strings"
	"testing"
	"time"

	clientv3 "go.etcd.io/etcd/client/v3"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/serializer/protobuf"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/kubernetes/scheme"

	"github.com/squall-k8s/squall/internal/cluster"
	"github.com/squall-k8s/squall/internal/declared"
	"github.com/squall-k8s/squall/internal/object"
	"github.com/squall-k8s/squall/internal/sched"
	"github.com/squall-k8s/squall/internal/source/dump"
	"github.com/squall-k8s/squall/internal/testcluster"
)

// loadedCluster is a real API server that holds a dump, with no controllers to change it.
type loadedCluster struct {
	*testcluster.Cluster
	b    *testing.B
	etcd *clientv3.Client
	// sample has one pod in ten of those that a ReplicaSet made.
	sample []*corev1.Pod
}

// loadCluster writes straight to etcd, as creating each object and then its status would take many minutes.
func loadCluster(b *testing.B, dumpPath string) *loadedCluster {
	etcd := testcluster.StartEtcd(b, testcluster.EtcdOptions{Flags: []string{"--unsafe-no-fsync"}})
	client, err := clientv3.New(clientv3.Config{Endpoints: etcd.URLs})
	if err != nil {
		b.Fatal(err)
	}
	b.Cleanup(func() { _ = client.Close() })
	c, pods := &loadedCluster{b: b, etcd: client}, 0
	eachItem(b, dumpPath, func(item []byte) {
		obj, _, err := scheme.Codecs.UniversalDeserializer().Decode(item, nil, nil)
		if err != nil {
			return // a custom resource
		}
		if pod, ok := obj.(*corev1.Pod); ok && len(pod.OwnerReferences) > 0 && pod.OwnerReferences[0].Kind == "ReplicaSet" {
			if pods++; pods%10 == 0 {
				c.sample = append(c.sample, pod)
			}
		}
		c.store(obj)
	})
	c.Cluster = etcd.APIServer()
	return c
}

func (c *loadedCluster) store(obj runtime.Object) {
	kind, _ := object.Lookup(obj.GetObjectKind().GroupVersionKind().ToAPIVersionAndKind())
	meta := obj.(metav1.Object)
	meta.SetResourceVersion("")
	prefix := cmp.Or(map[object.Kind]string{object.Nodes: "minions", object.Services: "services/specs"}[kind], kind.Info().Resource)
	encoded, err := runtime.Encode(protobuf.NewSerializer(scheme.Scheme, scheme.Scheme), obj)
	if err == nil {
		_, err = c.etcd.Put(c.b.Context(), path.Join("/registry", prefix, meta.GetNamespace(), meta.GetName()), string(encoded))
	}
	if err != nil {
		c.b.Fatal(err)
	}
}

func (c *loadedCluster) kubeconfig() string { return c.Kubeconfig(testcluster.Admin) }

// getCost is that of kubectl for the built-in kinds that squall reads.
func (c *loadedCluster) getCost() cost {
	var kinds []string
	for kind := range object.KindCount {
		if !kind.Info().Custom {
			kinds = append(kinds, kind.String())
		}
	}
	return median(c.b, *runs, c.Program("kubectl"), "--kubeconfig", c.kubeconfig(), "--cache-dir", c.b.TempDir(), "get", strings.Join(kinds, ","), "-A", "-o", "json")
}

// schedulerRate is how many pods a second the real one binds, from its first to half of a backlog.
func (c *loadedCluster) schedulerRate() float64 {
	const label = "backlog"
	for i, pod := range c.sample {
		pod.Name, pod.UID, pod.Spec.NodeName, pod.Status = fmt.Sprint(label, i), types.UID(fmt.Sprint(label, i)), "", corev1.PodStatus{Phase: corev1.PodPending}
		pod.Labels[label] = "true"
		c.store(pod)
	}
	watch, err := c.Client.CoreV1().Pods("").Watch(c.b.Context(), metav1.ListOptions{LabelSelector: label, FieldSelector: "spec.nodeName!="})
	if err != nil {
		c.b.Fatal(err)
	}
	defer watch.Stop()
	c.StartScheduler()
	var began time.Time
	for bound := range len(c.sample)/2 + 1 {
		select {
		case <-watch.ResultChan():
		case <-time.After(3 * time.Minute):
			c.b.Fatalf("the scheduler stopped after %d pods", bound)
		}
		if bound == 0 {
			began = time.Now()
		}
	}
	return float64(len(c.sample)/2) / time.Since(began).Seconds()
}

// engineRate is how many pods a second one core filters, scores and binds, as each in turn is placed anew.
func engineRate(b *testing.B, dumpPath string) float64 {
	set := new(object.Set)
	err := dump.Read(b.Context(), []string{dumpPath}, nil, set)
	c, buildErr := cluster.Build(set, declared.Settings{})
	if err = cmp.Or(err, buildErr); err != nil {
		b.Fatal(err)
	}
	state, placed, began := sched.NewState(c), 0, time.Now()
	for time.Since(began) < time.Second {
		for id := range c.Pods {
			if pod := &c.Pods[id]; c.Workloads[pod.Workload].Style == cluster.Replicated {
				state.Unbind(cluster.PodID(id))
				if node, _ := state.Schedule(pod.Next, pod.Pin, uint64(placed)*0x9e3779b97f4a7c15); node != cluster.None {
					state.Bind(cluster.PodID(id), node)
					placed++
				}
			}
		}
		state.Reset()
	}
	return float64(placed) / time.Since(began).Seconds()
}
