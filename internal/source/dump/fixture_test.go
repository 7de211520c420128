package dump

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/squall-k8s/squall/internal/object"
)

const (
	nodeBody = `"metadata":{"name":"n1"},"status":{"allocatable":{"cpu":"4"}}`
	nodeJSON = `{"apiVersion":"v1","kind":"Node",` + nodeBody + `}`
	// whole is what every form of the sample cluster must give.
	whole = "nodes/n1 pods/a pods/b"
)

func podBody(name string) string {
	return `"metadata":{"name":"` + name + `","namespace":"shop","uid":"u"},` +
		`"spec":{"containers":[{"image":"web","name":"web"}],"nodeName":"n1"},"status":{"phase":"Running"}`
}

func podJSON(name string) string { return `{"apiVersion":"v1","kind":"Pod",` + podBody(name) + `}` }

var (
	itemsJSON    = "[\n" + nodeJSON + ",\n" + podJSON("a") + ",\n" + podJSON("b") + "\n]"
	listJSON     = `{"apiVersion":"v1","items":` + itemsJSON + `,"kind":"List"}` + "\n"
	bareItems    = `[{` + podBody("a") + `},{` + podBody("b") + `}]`
	podListJSON  = `{"kind":"PodList","apiVersion":"v1","items":` + bareItems + "}\n"
	nodeListJSON = `{"kind":"NodeList","apiVersion":"v1","items":[{` + nodeBody + "}]}\n"
	listYAML     = toYAML(listJSON)
	streamYAML   = toYAML(nodeJSON) + "---\n" + toYAML(podJSON("a")) + "---\n" + toYAML(podJSON("b"))
	logSection   = "==== START logs for container web of pod shop/a ====\n" + podJSON("logged") + "\n---\nkind: {\n" +
		"no newline==== END logs for container web of pod shop/a ====\n"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// toYAML prints as kubectl does.
func toYAML(json string) string { return string(must(yaml.JSONToYAML([]byte(json)))) }

func indent(text, by string) string {
	return by + strings.ReplaceAll(strings.TrimSuffix(text, "\n"), "\n", "\n"+by) + "\n"
}

func gzipped(text string) string {
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	must(io.WriteString(w, text))
	must(0, w.Close())
	return packed.String()
}

type files map[string]string

func (f files) tarred() string {
	var packed bytes.Buffer
	w := tar.NewWriter(&packed)
	for _, name := range slices.Sorted(maps.Keys(f)) {
		must(0, w.WriteHeader(&tar.Header{Name: name, Size: int64(len(f[name])), Mode: 0o600}))
		must(io.WriteString(w, f[name]))
	}
	must(0, w.Close())
	return packed.String()
}

func (f files) written(t *testing.T) string {
	dir := t.TempDir()
	for name, text := range f {
		must(0, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o700))
		must(0, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
	}
	return dir
}

// recorder is a Set that also remembers the names of what it was given.
type recorder struct {
	object.Set
	mu    sync.Mutex
	added []string
}

func (r *recorder) Add(kind object.Kind, obj object.Object) error {
	name := kind.String() + "/" + obj.GetName()
	if err := r.Set.Add(kind, obj); err != nil {
		return err
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.added = append(r.added, name)
	return nil
}

func (r *recorder) names() string {
	return strings.Join(slices.Compact(slices.Sorted(slices.Values(r.added))), " ")
}

func (r *recorder) problems() string {
	var lines []string
	for _, p := range r.Coverage().Problems() {
		lines = append(lines, fmt.Sprintf("%s: %s", p.Where(), p.Cause))
	}
	return strings.Join(lines, "\n")
}

func (r *recorder) wantClean(t *testing.T, names string) {
	t.Helper()
	if r.names() != names || r.problems() != "" {
		t.Errorf("read %q, want %q; problems:\n%s", r.names(), names, r.problems())
	}
}

func readFrom(t *testing.T, stdin io.Reader, paths ...string) *recorder {
	t.Helper()
	r := new(recorder)
	if err := Read(t.Context(), paths, stdin, r); err != nil {
		t.Fatal(err)
	}
	return r
}

func readText(t *testing.T, text string) *recorder {
	t.Helper()
	return readFrom(t, strings.NewReader(text), Stdin)
}
