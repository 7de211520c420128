package main

import (
	"encoding/json"
	"fmt"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"

	"github.com/squall-k8s/squall/internal/testcluster"
)

const chartAlerts = ownChart + "/files/alerts.yaml"

func expectPromtoolAccepts(t *testing.T, args ...string) {
	t.Helper()
	if output, err := exec.CommandContext(t.Context(), testcluster.Promtool(t), args...).CombinedOutput(); err != nil {
		t.Errorf("promtool %v: %v\n%s", args, err, output)
	}
}

func TestChartAlerts(t *testing.T) {
	t.Parallel()
	expectPromtoolAccepts(t, "check", "rules", chartAlerts)
	expectPromtoolAccepts(t, "test", "rules", "testdata/chart/alerts.yaml")

	var file map[string]any
	if err := yaml.Unmarshal([]byte(readDoc(t, chartAlerts)), &file); err != nil {
		t.Fatal(err)
	}
	rule := renderedAs[struct {
		metav1.PartialObjectMetadata
		Spec map[string]any
	}](t, renderOwnChart(t, s3Values), "PrometheusRule")[0]
	if diff := cmp.Diff(file, rule.Spec); diff != "" || rule.Labels["release"] != "monitoring" {
		t.Errorf("the PrometheusRule has the labels %v, and differs from the file by:\n%s", rule.Labels, diff)
	}
}

func TestChartQueriesParseAndNameRealMetrics(t *testing.T) {
	t.Parallel()
	text := renderedAs[corev1.ConfigMap](t, renderOwnChart(t, "--set=dashboard.enabled=true"), "ConfigMap")[0].Data["squall.json"]
	var dashboard struct {
		Panels []struct{ Targets []struct{ Expr string } }
	}
	if err := json.Unmarshal([]byte(text), &dashboard); err != nil || len(dashboard.Panels) == 0 {
		t.Fatalf("got %d panels: %v", len(dashboard.Panels), err)
	}
	rules := "groups:\n- name: dashboard\n  rules:\n"
	for i, panel := range dashboard.Panels {
		for j, target := range panel.Targets {
			rules += fmt.Sprintf("  - {record: panel_%d_%d, expr: %q}\n", i, j, target.Expr)
		}
	}
	dir := t.TempDir()
	writeVolume(t, dir, map[string]string{"rules.yaml": rules})
	expectPromtoolAccepts(t, "check", "rules", filepath.Join(dir, "rules.yaml"))

	scrape := string(startServer(t, "serve", "--demo").scrape())
	for _, name := range regexp.MustCompile(`squall_\w+`).FindAllString(text+readDoc(t, chartAlerts), -1) {
		if !strings.Contains(scrape, "# TYPE "+name+" ") {
			t.Errorf("serve has no metric %s", name)
		}
	}
}
