package main

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"

	"github.com/squall-k8s/squall/internal/testcluster"
)

const (
	ownChart     = "../../charts/squall"
	s3Values     = "--values=" + ownChart + "/ci/s3-values.yaml"
	volumeValues = "--values=" + ownChart + "/ci/volume-values.yaml"
)

// helmOffline runs the real Helm with no kubeconfig to find.
func helmOffline(t *testing.T, args ...string) (string, error) {
	t.Helper()
	if testing.Short() {
		t.Skip("-short leaves Helm out")
	}
	cmd := exec.CommandContext(t.Context(), testcluster.Program(t, "helm", "kubernetes-helm=4"), args...)
	cmd.Env = []string{"HOME=" + t.TempDir()}
	output, err := cmd.CombinedOutput()
	return string(output), err
}

func renderOwnChart(t *testing.T, args ...string) string {
	t.Helper()
	manifests, err := helmOffline(t, append([]string{"template", "squall", ownChart, "--namespace=watch"}, args...)...)
	if err != nil {
		t.Fatalf("%v: %s", err, manifests)
	}
	return manifests
}

// renderedAs returns the objects of a kind, and fails on a field that T does not have.
func renderedAs[T any](t *testing.T, manifests, kind string) (objects []T) {
	t.Helper()
	for document := range strings.SplitSeq(manifests, "\n---\n") {
		var head metav1.TypeMeta
		err := yaml.Unmarshal([]byte(document), &head)
		if head.Kind == kind {
			objects = append(objects, *new(T))
			err = yaml.UnmarshalStrict([]byte(document), &objects[len(objects)-1])
		}
		if err != nil {
			t.Fatalf("%v, in:\n%s", err, document)
		}
	}
	if len(objects) == 0 {
		t.Fatalf("the chart made no %s", kind)
	}
	return objects
}

func servePod(t *testing.T, manifests string) corev1.PodSpec {
	t.Helper()
	return renderedAs[appsv1.Deployment](t, manifests, "Deployment")[0].Spec.Template.Spec
}

func TestChartPassesItsOwnCheck(t *testing.T) {
	t.Parallel()
	for _, values := range [][]string{nil, {s3Values}, {volumeValues}} {
		text, status := squall(t, "", append([]string{"check", "-f", ownChart, "-o", "json", "--fail-on", "low"}, values...)...)
		var result struct {
			Summary          struct{ Workloads int }
			Findings, Waived []json.RawMessage
		}
		if err := json.Unmarshal([]byte(text), &result); err != nil || status != 0 || result.Summary.Workloads == 0 || len(result.Findings)+len(result.Waived) > 0 {
			t.Errorf("with %v, status %d (%v):\n%s", values, status, err, text)
		}
	}
	if _, status := squall(t, "", "check", "-f", ownChart, "--set", "replicas=1", "--fail-on", "low"); status != 1 {
		t.Errorf("one replica passes too, with status %d", status)
	}
}

func TestChartLints(t *testing.T) {
	t.Parallel()
	for _, values := range [][]string{nil, {s3Values}, {volumeValues}} {
		if output, err := helmOffline(t, append([]string{"lint", "--strict", ownChart}, values...)...); err != nil {
			t.Errorf("with %v: %s", values, output)
		}
	}
}

func TestChartPageExamplesRender(t *testing.T) {
	t.Parallel()
	examples := regexp.MustCompile("(?s)```yaml\n(.*?)```").FindAllStringSubmatch(readDoc(t, "../../docs/chart.md"), -1)
	if len(examples) == 0 {
		t.Error("found no examples")
	}
	plain, dir := renderOwnChart(t), t.TempDir()
	for _, example := range examples {
		writeVolume(t, dir, map[string]string{"values.yaml": example[1]})
		if renderOwnChart(t, "--values="+filepath.Join(dir, "values.yaml")) == plain {
			t.Errorf("this changes nothing:\n%s", example[1])
		}
	}
}

func TestChartKeepsTheReportOnLoopback(t *testing.T) {
	t.Parallel()
	for listen, values := range map[string][]string{"127.0.0.1:8080": nil, ":8080": {"--set=report.expose=true"}} {
		manifests := renderOwnChart(t, values...)
		want := []string{"serve", "--listen=" + listen, "--metrics-listen=:9090", "--interval=5m"}
		if got := servePod(t, manifests).Containers[0].Args; !slices.Equal(got, want) {
			t.Errorf("with %v, got %q", values, got)
		}
		if ports := renderedAs[corev1.Service](t, manifests, "Service")[0].Spec.Ports; len(ports) != 1+len(values) || ports[0].Port != 9090 {
			t.Errorf("with %v, the Service has %v", values, ports)
		}
	}
}

func TestChartSetsGoMemoryBelowTheLimit(t *testing.T) {
	t.Parallel()
	for limit, want := range map[string]string{`"1.5Gi"`: "1369020825", `"500M"`: "425000000", "2000000000": "1700000000", "null": ""} {
		got := ""
		for _, variable := range servePod(t, renderOwnChart(t, "--set-json=resources.limits.memory="+limit)).Containers[0].Env {
			if variable.Name == "GOMEMLIMIT" {
				got = variable.Value
			}
		}
		if got != want {
			t.Errorf("a limit of %s gives %q, want %q", limit, got, want)
		}
	}
}

func TestChartConfigIsRead(t *testing.T) {
	t.Parallel()
	manifests := renderOwnChart(t, s3Values,
		`--set-json=config.waivers=[{"rule": "statefulset-stuck", "reason": "It can wait.", "expires": "2999-01-01"}]`, "--set=config.version=1")
	dir := t.TempDir()
	writeVolume(t, dir, renderedAs[corev1.ConfigMap](t, manifests, "ConfigMap")[0].Data)
	text, _ := squall(t, "", "check", "--demo", "--config", dir+"/.squall.yaml", "-o", "json")
	for _, want := range []string{"It can wait.", "hypervisor/pve1"} {
		if !strings.Contains(text, want) {
			t.Errorf("the check knows nothing of %q", want)
		}
	}
}

func writeVolume(t *testing.T, dir string, data map[string]string) {
	t.Helper()
	for name, text := range data {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
}

func TestChartRefuses(t *testing.T) {
	t.Parallel()
	rule := func(group, resource, verb string) string {
		return `--set-json=rbac.extraRules=[{"apiGroups":["` + group + `"],"resources":["` + resource + `"],"verbs":["` + verb + `"]}]`
	}
	for values, want := range map[string]string{
		"--set=replicaCount=3":                                    "replicaCount",
		"--set=interval=5":                                        "interval",
		rule("", "secrets", "list"):                               "could reach Secrets",
		rule("*", "*", "get"):                                     "could reach Secrets",
		rule("", "nodes/proxy", "get"):                            "could reach Secrets",
		rule("apps", "deployments", "patch"):                      "verbs",
		"--set=etcdBackup.enabled=true":                           "where the snapshots go",
		s3Values + " --set=etcdBackup.s3.watchSecret=s3-writer":   "keys of its own",
		volumeValues + " --set=etcdBackup.etcd.secret=":           "cannot read the record",
		volumeValues + " --set-json=etcdBackup.etcd.endpoints=[]": "each member",
	} {
		if output, err := helmOffline(t, append([]string{"template", ownChart}, strings.Fields(values)...)...); err == nil || !strings.Contains(output, want) {
			t.Errorf("%s: want an error with %q, got %v: %.400s", values, want, err, output)
		}
	}
}
