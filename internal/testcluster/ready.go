package testcluster

import (
	"fmt"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
)

// WaitReady waits until every workload has all its pods serving. A broken pod need only be running.
func (c *Cluster) WaitReady() {
	c.t.Helper()
	c.awaitPods("Ready", c.wanted, func(pod *corev1.Pod) bool {
		return c.Serves(pod) || Broken(pod) && pod.Status.Phase == corev1.PodRunning
	})
}

func (c *Cluster) awaitPods(state string, wanted func() map[Workload]int32, counts func(*corev1.Pod) bool) {
	c.t.Helper()
	var short []string
	if eventually(func() bool {
		time.Sleep(2 * pollPeriod) // wanted may cost several requests
		missing, why := wanted(), map[Workload]string{}
		for _, pod := range c.Pods() {
			if counts(pod) {
				missing[WorkloadOf(pod)] = max(missing[WorkloadOf(pod)]-1, 0)
			} else {
				why[WorkloadOf(pod)] = Unschedulable(pod)
			}
		}
		short = short[:0]
		for w, n := range missing {
			if n > 0 {
				short = append(short, fmt.Sprintf("%s lacks %d %s", w, n, why[w]))
			}
		}
		return len(short) == 0
	}) {
		return
	}
	slices.Sort(short)
	c.t.Fatalf("gave up waiting for pods to be %s after %v:\n%s", state, patience, strings.Join(short, "\n"))
}

// wanted returns how many pods each workload asks for.
func (c *Cluster) wanted() map[Workload]int32 {
	c.t.Helper()
	wanted, apps, all := map[Workload]int32{}, c.Client.AppsV1(), metav1.ListOptions{}
	add := func(kind string, object *metav1.ObjectMeta, pods int32) {
		if metav1.GetControllerOf(object) == nil || kind != "ReplicaSet" && kind != "Pod" {
			wanted[Workload{kind, object.Namespace, object.Name}] = pods
		}
	}
	deployments, err := apps.Deployments("").List(c.ctx, all)
	c.must("list Deployments", err)
	for _, d := range deployments.Items {
		add("Deployment", &d.ObjectMeta, *d.Spec.Replicas)
	}
	replicaSets, err := apps.ReplicaSets("").List(c.ctx, all)
	c.must("list ReplicaSets", err)
	for _, r := range replicaSets.Items {
		add("ReplicaSet", &r.ObjectMeta, *r.Spec.Replicas)
	}
	statefulSets, err := apps.StatefulSets("").List(c.ctx, all)
	c.must("list StatefulSets", err)
	for _, s := range statefulSets.Items {
		add("StatefulSet", &s.ObjectMeta, *s.Spec.Replicas)
	}
	daemonSets, err := apps.DaemonSets("").List(c.ctx, all)
	c.must("list DaemonSets", err)
	for _, d := range daemonSets.Items {
		if d.Status.ObservedGeneration == 0 {
			d.Status.DesiredNumberScheduled = 1 // its controller has yet to count the nodes
		}
		add("DaemonSet", &d.ObjectMeta, d.Status.DesiredNumberScheduled)
	}
	jobs, err := c.Client.BatchV1().Jobs("").List(c.ctx, all)
	c.must("list Jobs", err)
	for _, j := range jobs.Items {
		if len(j.Status.Conditions) == 0 { // any condition means that it has ended or is suspended
			add("Job", &j.ObjectMeta, min(*j.Spec.Parallelism, ptr.Deref(j.Spec.Completions, *j.Spec.Parallelism)))
		}
	}
	pods, err := c.Client.CoreV1().Pods("").List(c.ctx, all)
	c.must("list Pods", err)
	for _, p := range pods.Items {
		if !Finished(&p) {
			add("Pod", &p.ObjectMeta, 1)
		}
	}
	return wanted
}
