package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/squall-k8s/squall/internal/fix"
	"github.com/squall-k8s/squall/internal/testcluster"
)

// Each workload runs in both namespaces, and fix is given only the first. The twin shows that the fault is real.
const (
	mendedNamespace = "mended"
	twinNamespace   = "twin"
)

const (
	// usualToleration is the default of real clusters. The test cluster's own is shorter than what fix writes.
	usualToleration = 300 * time.Second
	fixedToleration = 90 * time.Second
	// promiseMargin covers where a crash falls between heartbeats and polls, and three seconds for a busy machine.
	promiseMargin = testcluster.HeartbeatPeriod + testcluster.NodeMonitorPeriod + 3*time.Second
)

// fixRun is the JSON of one run of fix.
type fixRun struct {
	Changes []struct {
		Name     string
		Remedies []struct{ Remedy fix.Kind }
		Mends    []struct{ Rule, After string }
	}
	Findings []struct {
		Rule, Name, Message string
		NotChanged, Steps   []string
	}
	Files    []struct{ Path string }
	Commands []struct{ Command string }
}

// writeFix runs fix --write as a process in dir. TestMain has put squall on PATH, and it finds no kubeconfig by itself.
func writeFix(t *testing.T, dir string, args ...string) (r fixRun) {
	t.Helper()
	var stderr bytes.Buffer
	cmd := exec.CommandContext(t.Context(), "squall", append([]string{"fix", "--write", "-o", "json"}, args...)...)
	cmd.Dir, cmd.Env, cmd.Stderr = dir, []string{"HOME=" + t.TempDir()}, &stderr
	stdout, err := cmd.Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && exit.ExitCode() == 1 {
		err = nil // findings are left
	}
	if err = errors.Join(err, json.Unmarshal(stdout, &r)); err != nil {
		t.Fatalf("squall fix %v: %v\n%s", args, err, &stderr)
	}
	return r
}

// promise returns what a finding is said to become. The workload's change must be of just these remedies.
func (r fixRun) promise(t *testing.T, name, rule string, remedies ...fix.Kind) string {
	t.Helper()
	for _, change := range r.Changes {
		var used []fix.Kind
		for _, remedy := range change.Remedies {
			used = append(used, remedy.Remedy)
		}
		for _, mend := range change.Mends {
			if change.Name == name && mend.Rule == rule && slices.Equal(used, remedies) {
				return mend.After
			}
		}
	}
	t.Fatalf("want %s of %s mended by %v\nchanges: %+v\nleft: %+v", rule, name, remedies, r.Changes, r.Findings)
	return ""
}

func (r fixRun) promises(t *testing.T, want, name, rule string, remedies ...fix.Kind) {
	t.Helper()
	if got := r.promise(t, name, rule, remedies...); got != want {
		t.Errorf("%s of %s is promised as %q, want %q", rule, name, got, want)
	}
}

func (r fixRun) backIn(t *testing.T, name, rule string, remedies ...fix.Kind) time.Duration {
	t.Helper()
	var seconds int
	words := r.promise(t, name, rule, remedies...)
	if _, err := fmt.Sscanf(words, "back in %d s", &seconds); err != nil {
		t.Fatalf("%s of %s is promised as %q: %v", rule, name, words, err)
	}
	return time.Duration(seconds) * time.Second
}

func (r fixRun) changesNothing(t *testing.T) {
	t.Helper()
	if len(r.Changes)+len(r.Files)+len(r.Commands) > 0 {
		t.Errorf("a second fix changes %+v in %v", r.Changes, r.Files)
	}
}

// trial is a real control plane on which promises are put to the test.
type trial struct {
	*testcluster.Cluster
	t *testing.T
}

func startTrial(t *testing.T, options testcluster.Options) trial {
	c := trial{testcluster.StartWith(t, options), t}
	t.Cleanup(func() {
		if t.Failed() {
			t.Logf("nodes that flapped: %v; slowest heartbeat: %v", c.Flapped(), c.SlowestHeartbeat())
			for _, pod := range c.Pods() {
				t.Logf("%s/%s on %q ready=%t %s", pod.Namespace, pod.Name, pod.Spec.NodeName, testcluster.PodReady(pod), testcluster.Unschedulable(pod))
			}
		}
	})
	return c
}

// configFlag tells squall of the cluster's shortened timings.
func (c trial) configFlag() string {
	config, err := json.Marshal(map[string]any{"timings": c.Timings()})
	if err != nil {
		c.t.Fatal(err)
	}
	return "--config=" + saveFile(c.t, c.t.TempDir(), "squall.yaml", config)
}

func (c trial) fixLive() fixRun {
	c.t.Helper()
	dir := c.t.TempDir()
	// The space makes the printed lines need their quotes.
	return writeFix(c.t, dir, "--out", filepath.Join(dir, "the patches"), "--kubeconfig", c.Kubeconfig(testcluster.Admin), "-n", mendedNamespace, c.configFlag())
}

func (c trial) apply(r fixRun) {
	c.t.Helper()
	for _, line := range r.Commands {
		c.Shell(line.Command)
	}
}

func inNamespace(namespace string, objects ...runtime.Object) (copies []runtime.Object) {
	for _, object := range objects {
		object = object.DeepCopyObject()
		object.(metav1.Object).SetNamespace(namespace)
		copies = append(copies, object)
	}
	return copies
}

func withTwins(objects ...runtime.Object) []runtime.Object {
	return append(inNamespace(mendedNamespace, objects...), inNamespace(twinNamespace, objects...)...)
}

func (c trial) deployment(namespace, name string) *appsv1.Deployment {
	c.t.Helper()
	d, err := c.Client.AppsV1().Deployments(namespace).Get(c.t.Context(), name, metav1.GetOptions{})
	if err != nil {
		c.t.Fatal(err)
	}
	return d
}

// awaitRollouts returns once every Deployment of a namespace has only pods of its last revision, and all serve.
func (c trial) awaitRollouts(namespace string) {
	c.t.Helper()
	list, err := c.Client.AppsV1().Deployments(namespace).List(c.t.Context(), metav1.ListOptions{})
	if err != nil {
		c.t.Fatal(err)
	}
	for _, d := range list.Items {
		if !rollsOut(c.t, c.Cluster, &d) {
			c.t.Fatalf("the rollout of %s/%s passed its deadline", namespace, d.Name)
		}
		c.Await("the old pods of "+d.Name+" to go", func() bool {
			pods := c.podsOf(namespace, d.Name)
			return len(pods) == int(*d.Spec.Replicas) && !slices.ContainsFunc(pods, func(pod *corev1.Pod) bool { return !c.Serves(pod) })
		})
	}
}

func (c trial) podsOf(namespace, name string) []*corev1.Pod {
	return slices.DeleteFunc(c.Pods(), func(pod *corev1.Pod) bool {
		return pod.Namespace != namespace || testcluster.WorkloadOf(pod).Name != name
	})
}

func historyOf(w *testcluster.Watcher, namespace, name string) testcluster.History {
	for workload, history := range w.Histories() {
		if workload.Namespace == namespace && workload.Name == name {
			return history
		}
	}
	return testcluster.History{{}}
}

// awaitReturn waits until a workload that has lost pods has as many as before, and returns when that was.
func (c trial) awaitReturn(w *testcluster.Watcher, namespace, name string) (at time.Duration) {
	c.t.Helper()
	if h := historyOf(w, namespace, name); h.Min() == h.Before() {
		c.t.Fatalf("the failure missed %s/%s", namespace, name)
	}
	c.Await(namespace+"/"+name+" to get its pods back", func() bool {
		h := historyOf(w, namespace, name)
		at, _ = h.Recovery()
		return h.After() >= h.Before()
	})
	return at
}

// served compares how many pods served before the failure, at worst, and now.
func (c trial) served(w *testcluster.Watcher, namespace, name string, before, least, after int32) {
	c.t.Helper()
	if h := historyOf(w, namespace, name); h.Before() != before || h.Min() != least || h.After() != after {
		c.t.Errorf("%s/%s served with %v, want %d before, %d at worst and %d after", namespace, name, h, before, least, after)
	}
}

func (c trial) near(what string, got, want, margin time.Duration) {
	c.t.Helper()
	c.t.Logf("%s after %.1f s, and %.0f s were promised", what, got.Seconds(), want.Seconds())
	if (got - want).Abs() > margin {
		c.t.Errorf("%s more than %v from the promised time", what, margin)
	}
}

// awaitLoss returns when a crashed node gets the taint from which tolerations count.
func (c trial) awaitLoss(name string) time.Time {
	c.t.Helper()
	c.Await("node "+name+" to be tainted", func() bool {
		return slices.ContainsFunc(c.Nodes(), func(node *corev1.Node) bool {
			return node.Name == name && slices.ContainsFunc(node.Spec.Taints, func(taint corev1.Taint) bool {
				return taint.Key == corev1.TaintNodeUnreachable && taint.Effect == corev1.TaintEffectNoExecute
			})
		})
	})
	return time.Now()
}

// evictedOnTime times a pod of a node that has just crashed, from the taint to its eviction.
func (c trial) evictedOnTime(pod *corev1.Pod) {
	c.t.Helper()
	tainted := c.awaitLoss(pod.Spec.NodeName)
	c.Await(pod.Name+" to be evicted", func() bool {
		return !slices.ContainsFunc(c.Pods(), func(now *corev1.Pod) bool { return now.UID == pod.UID && now.DeletionTimestamp == nil })
	})
	c.near("from the taint, "+pod.Name+" was evicted", time.Since(tainted), fixedToleration, 3*time.Second)
}
