package testcluster_test

import (
	"strings"
	"testing"
	"time"

	"github.com/squall-k8s/squall/internal/sim"
	"github.com/squall-k8s/squall/internal/testcluster"
)

// One control plane serves all the checks, since starting it is most of the cost.
func TestStandIns(t *testing.T) {
	c := testcluster.Start(t)
	c.AddNode(testcluster.Node{Name: "a"}, testcluster.Node{Name: "b"}, testcluster.Node{Name: "c"})
	once, broken := testcluster.Pod("once"), testcluster.Pod("broken")
	once.Spec.RestartPolicy, broken.Spec.Containers[0].Image = "Never", "registry.invalid/app:broken"
	c.CreateOn([]string{"a"}, testcluster.StatefulSet("db", 1, testcluster.Claim("data", testcluster.Attachable)), testcluster.Deployment("web", 2))
	c.CreateOn([]string{"b"}, once, broken, testcluster.Deployment("guarded", 1), testcluster.Budget("guarded", 1))
	c.WaitReady()

	if _, err := c.TryKubectl("--kubeconfig", c.Kubeconfig(testcluster.Alice), "get", "pods"); err == nil || !strings.Contains(err.Error(), "Forbidden") {
		t.Errorf("a user with no role lists pods: got %v, want Forbidden", err)
	}

	watcher := c.Watch()
	c.Inflict(testcluster.Failure{Mode: sim.Reboot, Nodes: []string{"b"}, After: time.Second})
	if !c.Inflict(testcluster.Failure{Mode: sim.Drain, Nodes: []string{"a"}, Timeout: time.Minute}) {
		t.Error("a drain with no budget in its way did not complete")
	}
	c.WaitReady()
	histories := watcher.Histories()
	for workload, want := range map[testcluster.Workload][3]int32{
		{Kind: "StatefulSet", Namespace: "default", Name: "db"}:     {1, 0, 1},
		{Kind: "Deployment", Namespace: "default", Name: "web"}:     {2, 0, 2},
		{Kind: "Deployment", Namespace: "default", Name: "guarded"}: {1, 0, 1},
		{Kind: "Pod", Namespace: "default", Name: "once"}:           {1, 0, 0},
		{Kind: "Pod", Namespace: "default", Name: "broken"}:         {0, 0, 0},
	} {
		if h := histories[workload]; h == nil || [3]int32{h.Before(), h.Min(), h.After()} != want {
			t.Errorf("%s: got %v, want before, min and after of %v", workload, h, want)
		}
	}

	if c.Inflict(testcluster.Failure{Mode: sim.Drain, Nodes: []string{"b"}, Timeout: 2 * time.Second}) {
		t.Error("a drain completed against a budget that allows nothing")
	}
}
