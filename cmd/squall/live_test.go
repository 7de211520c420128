package main

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/squall-k8s/squall/internal/sim"
	"github.com/squall-k8s/squall/internal/testcluster"
)

const password = "hunter2-in-plain-sight"

// faultyCluster has one workload for each fault that operators meet most, and one that is sound.
func faultyCluster(t *testing.T) *testcluster.Cluster {
	c := testcluster.Start(t)
	for _, name := range []string{"a1", "a2", "b1", "b2", "c1", "c2"} {
		c.AddNode(testcluster.Node{Name: name, Zone: name[:1]})
	}
	cart := testcluster.Deployment("cart", 1)
	cart.Spec.Template.Annotations = map[string]string{"note": password}
	cart.Spec.Template.Spec.Containers[0].Env = []corev1.EnvVar{{Name: "PASSWORD", Value: password}}
	cart.Spec.Template.Spec.Containers[0].Args = []string{"--password=" + password}
	secret := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: cart.Namespace, Name: "db"}, StringData: map[string]string{"password": password}}
	c.Create(cart, secret, testcluster.Budget("cart", 1), testcluster.StatefulSet("controller", 1))
	for name, storage := range map[string]testcluster.Storage{"grafana": testcluster.Attachable, "index": testcluster.Local} {
		d := testcluster.Deployment(name, 1)
		testcluster.UseClaim(&d.Spec.Template.Spec, name)
		c.Create(testcluster.Claim(name, storage), d)
	}
	for name, minDomains := range map[string]int32{"payments": 3, "sound": 1} {
		d := testcluster.Deployment(name, 3)
		d.Spec.Template.Spec.TopologySpreadConstraints = []corev1.TopologySpreadConstraint{{
			MaxSkew: 1, TopologyKey: corev1.LabelTopologyZone, WhenUnsatisfiable: corev1.DoNotSchedule, LabelSelector: testcluster.Selector(name),
			MinDomains: &minDomains, NodeTaintsPolicy: new(corev1.NodeInclusionPolicyHonor),
		}}
		c.Create(d, testcluster.Budget(name, 2))
	}
	// This one needs a label that the sound workload lacks, so it must not block that drain.
	stranger := testcluster.Budget("stranger", 3)
	stranger.Spec.Selector = testcluster.Selector("sound")
	stranger.Spec.Selector.MatchLabels["tier"] = "other"
	c.Create(stranger)
	c.WaitReady()
	return c
}

// checked runs check, and returns its findings and gaps in brief.
func checked(t *testing.T, stdin string, args ...string) (findings []string, gaps string, status int) {
	t.Helper()
	stdout, status := squall(t, stdin, append([]string{"check", "-o", "json"}, args...)...)
	var output checkOutput
	if err := json.Unmarshal([]byte(stdout), &output); err != nil {
		t.Fatal(err)
	}
	if strings.Contains(stdout, password) {
		t.Error("the report holds the password")
	}
	for _, f := range output.Findings {
		findings = append(findings, f.Severity+" "+f.Rule+" "+f.Name)
	}
	slices.Sort(findings)
	return findings, fmt.Sprint(output.NotChecked), status
}

func TestLiveCluster(t *testing.T) {
	c := faultyCluster(t)
	namespace, admin := testcluster.Deployment("", 0).Namespace, "--kubeconfig="+c.Kubeconfig(testcluster.Admin)
	want := []string{
		"high drain-blocked cart", "high statefulset-stuck controller", "high volume-attach-stuck grafana", "high volume-pinned index",
		"low volume-pinned local-disks", "medium backup-missing backups", "medium placement-blocked payments", "medium rollout-blocked grafana", "medium single-replica cart",
	}
	// A live cluster is judged by the clock, and upstream's support for the 1.34 that runs here ends with 27 October 2026.
	if !time.Now().Before(time.Date(2026, time.October, 28, 0, 0, 0, 0, time.UTC)) {
		want = append(want, "low version-eol version")
		slices.Sort(want)
	}
	// This control plane runs on no node, and these pods request nothing. All else must have been read.
	const wantGaps = "[{the control plane it is not visible, as is usual where a provider manages it, so it is taken to stay up} " +
		"{room for pods with no requests they request no CPU or no memory, so they fit anywhere on paper}]"
	expect := func(what string, got, want []string) {
		t.Helper()
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("%s:\n%s", what, diff)
		}
	}

	found, gaps, status := checked(t, "", admin)
	if expect("live", found, want); status != 1 || gaps != wantGaps {
		t.Errorf("live: status %d, not checked %s", status, gaps)
	}

	live, _ := squall(t, "", "check", "-o", "json", admin)
	saved, _ := squall(t, "", "snapshot", admin)
	if replayed, _ := squall(t, saved, "check", "-o", "json", "-f", "-"); replayed != live || strings.Contains(saved, password) {
		t.Errorf("the snapshot holds the password, or reports otherwise:\n%s", cmp.Diff(live, replayed))
	}

	for _, format := range []string{"json", "yaml"} {
		found, _, _ = checked(t, c.Kubectl("get", "nodes,all,pdb,pv,pvc,csidrivers,csinodes,secrets", "-A", "-o", format), "-f", "-")
		expect("kubectl get -o "+format, found, want)

		// This holds no volumes or budgets, so it must say so and invent nothing.
		found, gaps, _ = checked(t, c.Kubectl("cluster-info", "dump", "-A", "-o", format), "-f", "-")
		if !slices.Contains(found, "high statefulset-stuck controller") || !strings.Contains(gaps, "PodDisruptionBudget") || strings.Contains(gaps, "standard input") {
			t.Errorf("cluster-info dump -o %s: %v, not checked %s", format, found, gaps)
		}
	}

	c.Kubectl("create", "role", "reader", "-n", namespace, "--verb=list", "--resource=pods,deployments,replicasets,statefulsets,pdb,pvc")
	c.Kubectl("create", "rolebinding", "reader", "-n", namespace, "--role=reader", "--user="+string(testcluster.Alice))
	c.Await("Alice's rights", func() bool {
		_, err := c.TryKubectl("get", "pods", "-n", namespace, "--as="+string(testcluster.Alice))
		return err == nil
	})
	found, gaps, status = checked(t, "", "--kubeconfig="+c.Kubeconfig(testcluster.Alice), "-n", namespace, "--fail-on=critical")
	// With no volume to read, a ReadWriteOnce claim is taken to be attached.
	expect("one namespace's rights", found, []string{
		"high drain-blocked cart", "high statefulset-stuck controller", "high volume-attach-stuck grafana", "high volume-attach-stuck index", "medium single-replica cart",
	})
	if status != 3 || !strings.Contains(gaps, "nodes forbidden to list") {
		t.Errorf("one namespace's rights: status %d, not checked %s", status, gaps)
	}

	// The API server marks this unavailable without calling anything, as its Service does not exist.
	const apiService = `{"apiVersion": "apiregistration.k8s.io/v1", "kind": "APIService", "metadata": {"name": "v1.gone.example.com"},
		"spec": {"group": "gone.example.com", "version": "v1", "groupPriorityMinimum": 1, "versionPriority": 1, "service": {"namespace": "default", "name": "gone"}}}`
	err := c.Client.Discovery().RESTClient().Post().AbsPath("/apis/apiregistration.k8s.io/v1/apiservices").
		SetHeader("Content-Type", "application/json").Body([]byte(apiService)).Do(t.Context()).Error()
	if err != nil {
		t.Fatal(err)
	}
	c.Await("partial discovery to be reported", func() bool {
		found, gaps, _ = checked(t, "", admin)
		return strings.Contains(gaps, "gone.example.com")
	})
	expect("partial discovery", found, want)
}

// A migration Job often carries the labels of its application. Long after it has finished, its pod keeps the
// application's budget from being computed at all.
func TestFinishedJobFreezesBudget(t *testing.T) {
	c := testcluster.Start(t)
	c.AddNode(testcluster.Node{Name: "w1"}, testcluster.Node{Name: "w2"})
	web, migrate, budget := testcluster.Deployment("web", 2), testcluster.Job("migrate", 1), testcluster.Budget("web", 0)
	budget.Spec.MinAvailable, budget.Spec.MaxUnavailable = nil, new(intstr.FromInt32(1))
	c.CreateOn([]string{"w1"}, web, budget)
	c.WaitReady()
	drain := func() string {
		stdout, _ := squall(t, "", "simulate", "drain", "node/w1", "--kubeconfig="+c.Kubeconfig(testcluster.Admin))
		return stdout
	}
	if got := drain(); !strings.Contains(got, "the drain finishes") {
		t.Errorf("before the Job:\n%s", got)
	}

	migrate.Spec.Template.Labels, migrate.Spec.Template.Spec.NodeSelector = web.Spec.Template.Labels, map[string]string{"no": "node"}
	c.Create(migrate)
	c.Await("the Job's pod", func() bool { return len(c.Pods()) == 3 })
	c.Kubectl("patch", "pod", c.Pods()[0].Name, "-n", web.Namespace, "--subresource=status", "-p", `{"status": {"phase": "Succeeded"}}`)
	c.Await("the budget to fail", func() bool {
		return strings.Contains(c.Kubectl("get", "pdb", "-n", web.Namespace, "-o", "json"), "SyncFailed")
	})
	predicted := drain()
	if c.Inflict(testcluster.Failure{Mode: sim.Drain, Nodes: []string{"w1"}, Timeout: 6 * time.Second}) || !strings.Contains(predicted, "the drain does not finish") {
		t.Errorf("want the real drain blocked, as predicted:\n%s", predicted)
	}
}
