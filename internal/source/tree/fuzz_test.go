package tree

import (
	"bytes"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"testing"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/rogpeppe/go-internal/txtar"

	"github.com/squall-k8s/squall/internal/object"
)

const fuzzedChart = `
-- charts/web/values.schema.json --
{"type": "object", "properties": {"replicas": {"type": "integer"}}}
-- charts/web/templates/_helpers.tpl --
{{- define "labels" }}{{ range $key, $value := .Values.labels }}{{ $key }}: {{ tpl $value $ | quote }}{{ end }}{{ end }}
-- charts/web/templates/settings.yaml --
apiVersion: v1
kind: ConfigMap
metadata: {name: settings, labels: { {{- include "labels" . -}} }}
data: {{- .Values.data | default (dict "a" (randAlphaNum 3)) | toYaml | nindent 2 }}
-- values.yaml --
replicas: 3
labels: &labels {release: "{{ .Release.Name }}"}
data: {<<: *labels, unread: "yes"}
`

var (
	absolutePath = regexp.MustCompile(`(?m)(?:^|[\s"'\[{,=]|file://)(/+[\w.]+)`)
	// farAbove climbs past the folders that FuzzTree puts around its files.
	farAbove = regexp.MustCompile(`(?:\.\./+){5}`)
)

// leavesTree reports whether text may name a file of the machine.
func leavesTree(text []byte) bool {
	return farAbove.Match(text) || slices.ContainsFunc(absolutePath.FindAllSubmatch(text, -1), func(match [][]byte) bool {
		_, err := os.Lstat(string(match[1]))
		return err == nil
	})
}

// FuzzTree reads a txtar archive as a repository: manifests, kustomizations, Flux and Argo CD objects, charts and
// values. Nothing may be fetched, and there is no cache.
func FuzzTree(f *testing.F) {
	var chart txtar.Archive
	for _, name := range []string{"Chart.yaml", "values.yaml", "templates/deployment.yaml"} {
		chart.Files = append(chart.Files, txtar.File{Name: "charts/web/" + name, Data: must(os.ReadFile("testdata/charts/web/" + name))})
	}
	f.Add(append(txtar.Format(&chart), fuzzedChart...))
	for _, file := range slices.Concat(must(filepath.Glob("testdata/*.txtar")), must(filepath.Glob("testdata/repository/*.txtar"))) {
		archive := must(txtar.ParseFile(file))
		seed := txtar.Archive{Files: archive.Files[:len(archive.Files)-1]}
		if bytes.Contains(archive.Comment, []byte("\nwith the chart\n")) {
			seed.Files = append(seed.Files, chart.Files...)
		}
		f.Add(txtar.Format(&seed))
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		dir := filepath.Join(t.TempDir(), "a/b/c/d/repository")
		if leavesTree(text) || txtar.Write(txtar.Parse(text), dir) != nil {
			t.Skip("it would leave its directory")
		}
		readTwice(t, dir, Options{})
		if values := filepath.Join(dir, "values.yaml"); isChart(filepath.Join(dir, "charts/web")) {
			readTwice(t, filepath.Join(dir, "charts/web"), Options{Values: []string{values}})
		}
		repository, _ := ReadRepository(t.Context(), dir, nil, Options{}) // an error is a fair answer
		wantValid(t, repository.Environments)
	})
}

// readTwice holds that what was rendered once gives a sink the same problems each time.
func readTwice(t *testing.T, path string, options Options) {
	tree, err := NewRenderer([]string{path}, options).Render(t.Context(), Draft{})
	if err != nil {
		return
	}
	wantValid(t, tree.Environments)
	for i := range tree.Environments {
		first, second := new(object.Set), new(object.Set)
		must(0, tree.Pour(t.Context(), i, nil, first))
		must(0, tree.Pour(t.Context(), i, nil, second))
		if a, b := first.Coverage().Problems(), second.Coverage().Problems(); !slices.Equal(a, b) {
			t.Errorf("two reads differ:\n%v\n%v", a, b)
		}
	}
}

func wantValid(t *testing.T, environments []Manifests) {
	for _, environment := range environments {
		for _, obj := range environment.Objects {
			if !jsontext.Value(obj.JSON).IsValid(jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true)) || obj.Kind == "" {
				t.Errorf("%s is no object: %s", obj, obj.JSON)
			}
		}
		for _, problem := range environment.Problems {
			if problem.Source == "" || problem.Cause == "" {
				t.Errorf("a problem lacks its file or cause: %+v", problem)
			}
		}
	}
}
