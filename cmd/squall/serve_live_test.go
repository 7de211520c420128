package main

import (
	"flag"
	"math"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"

	"github.com/squall-k8s/squall/internal/testcluster"
)

var serveCycles = flag.Int("cycles", 200, "how many checks serve must keep flat memory over")

// installation is the chart on a real control plane. No container runs there, so the test runs squall in the pod's
// place: with its arguments, and with no credential but its service account's token, in a file as the kubelet has it.
type installation struct {
	*testcluster.Cluster
	t                              *testing.T
	account, tokenFile, kubeconfig string
	args                           []string
}

const release = "squall"

func installChart(t *testing.T) *installation {
	c, dir := testcluster.Start(t), t.TempDir()
	c.AddNode(testcluster.Node{Name: "a1", Zone: "a"}, testcluster.Node{Name: "b1", Zone: "b"}, testcluster.Node{Name: "c1", Zone: "c"})
	helm := exec.CommandContext(t.Context(), testcluster.Program(t, "helm", "kubernetes-helm=4"), "install", release, "../../charts/squall", "-n", release, "--create-namespace")
	helm.Env = []string{"HOME=" + dir, "KUBECONFIG=" + c.Kubeconfig(testcluster.Admin)}
	if output, err := helm.CombinedOutput(); err != nil {
		t.Fatalf("helm install: %v\n%s", err, output)
	}
	c.WaitReady()
	deployment, err := c.Client.AppsV1().Deployments(release).Get(t.Context(), release, metav1.GetOptions{})
	if err != nil {
		t.Fatal(err)
	}
	pod := deployment.Spec.Template.Spec
	in := &installation{c, t, pod.ServiceAccountName, filepath.Join(dir, "token"), filepath.Join(dir, "kubeconfig"), pod.Containers[0].Args}
	in.rotateToken()
	if err := clientcmd.WriteToFile(clientcmdapi.Config{
		Clusters:       map[string]*clientcmdapi.Cluster{"own": {Server: c.Config.Host, CertificateAuthorityData: c.Config.CAData}},
		AuthInfos:      map[string]*clientcmdapi.AuthInfo{"pod": {TokenFile: in.tokenFile}},
		Contexts:       map[string]*clientcmdapi.Context{"pod": {Cluster: "own", AuthInfo: "pod", Namespace: release}},
		CurrentContext: "pod",
	}, in.kubeconfig); err != nil {
		t.Fatal(err)
	}
	return in
}

func (in *installation) rotateToken() {
	replaceFile(in.t, in.tokenFile, strings.TrimSpace(in.Kubectl("create", "token", in.account, "-n", release)))
}

func (in *installation) serve(interval string) *server {
	return startServer(in.t, append(in.args, "--kubeconfig="+in.kubeconfig, "--interval="+interval)...)
}

func TestServeWithTheChartsRights(t *testing.T) {
	t.Parallel()
	in := installChart(t)
	for _, refused := range [][]string{{"get", "secrets", "-A"}, {"get", "secrets"}, {"delete", "deployment", release, "--dry-run=server"}} {
		if _, err := in.TryKubectl(append(refused, "--kubeconfig="+in.kubeconfig)...); err == nil || !strings.Contains(err.Error(), "forbidden") {
			t.Errorf("with the chart's rights, kubectl %v gives %v", refused, err)
		}
	}
	in.expectFlatMemory()

	s := in.serve("500ms")
	first := s.awaitStale(false)
	if first.value("squall_input_incomplete") != 0 || first.finds("cart") {
		t.Errorf("the first result:\n%s", first)
	}

	// The check that is under way may have read the cluster too early. The next one must see the fault.
	in.Create(testcluster.Deployment("cart", 1), testcluster.Budget("cart", 1))
	in.WaitReady()
	var later scrape
	planted := s.scrape().completeChecks()
	s.await("the fault", func() bool {
		later = s.scrape()
		return later.completeChecks() >= planted+2 || later.value(`squall_rule_findings{rule="drain-blocked",severity="high"}`) == 1
	})
	if !later.finds("cart") || later.value(`squall_rule_findings{rule="drain-blocked",severity="high"}`) != 1 {
		t.Errorf("an interval after the fault:\n%s", later)
	}

	// Only a token that is read anew can fail, and then work again.
	replaceFile(t, in.tokenFile, password)
	s.awaitStale(true)
	if text, _ := s.get(s.report + "/report.json"); strings.Contains(text+readDoc(t, s.log), password) {
		t.Error("the report or the log holds the token")
	}
	in.rotateToken()
	s.awaitStale(false)

	in.KillAPIServer()
	down := s.awaitStale(true)
	if !down.finds("cart") {
		t.Errorf("with the API server down, the last good result is gone:\n%s", down)
	}
	in.RestartAPIServer()
	const succeeded = "squall_check_last_success_timestamp_seconds"
	if back := s.awaitStale(false); back.value(succeeded) <= down.value(succeeded) {
		t.Errorf("after the restart:\n%s", back)
	}
	s.stop()

	for _, metrics := range []scrape{later, down} {
		promtool := exec.CommandContext(t.Context(), testcluster.Promtool(t), "check", "metrics")
		promtool.Stdin = strings.NewReader(string(metrics))
		if output, err := promtool.CombinedOutput(); err != nil {
			t.Errorf("promtool: %v\n%s", err, output)
		}
	}
}

// expectFlatMemory compares the first checks with the last. They run back to back, and a scrape may catch one half
// done, so it takes the least of many.
func (in *installation) expectFlatMemory() {
	const window, mostGrowth, mostMoreGoroutines = 20, 512 << 10, 10
	s := in.serve("1ms")
	least := func(from int) (heap, goroutines float64) {
		heap, goroutines = math.Inf(1), math.Inf(1)
		s.await("many checks", func() bool {
			metrics := s.scrape()
			if metrics.completeChecks() >= from {
				heap, goroutines = min(heap, metrics.value("go_gc_heap_live_bytes")), min(goroutines, metrics.value("go_goroutines"))
			}
			return metrics.completeChecks() >= from+window
		})
		return heap, goroutines
	}
	earlyHeap, earlyGoroutines := least(2)
	lateHeap, lateGoroutines := least(*serveCycles - window)
	s.stop()
	in.t.Logf("over %d checks: %.0f to %.0f KiB of heap, %.0f to %.0f goroutines, %v of processor time", *serveCycles,
		earlyHeap/1024, lateHeap/1024, earlyGoroutines, lateGoroutines, s.cmd.ProcessState.UserTime()+s.cmd.ProcessState.SystemTime())
	if earlyHeap <= 0 || lateHeap > earlyHeap+mostGrowth || lateGoroutines > earlyGoroutines+mostMoreGoroutines {
		in.t.Error("memory is not flat")
	}
}
