package dump

import (
	"bytes"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/squall-k8s/squall/internal/source/snapshot"
)

func savedFrom(t *testing.T, text string) string {
	var out bytes.Buffer
	saved := new(snapshot.Snapshot)
	if err := Read(t.Context(), []string{Stdin}, strings.NewReader(text), saved); err != nil {
		t.Fatal(err)
	}
	if err := saved.Write(&out); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

// FuzzSaved reads archives, compressed files and snapshots. Checksums would stop most mutations at the door, so
// each input is also packed after it has been mutated.
func FuzzSaved(f *testing.F) {
	bundle := files{"cluster-resources/nodes.json": nodeListJSON, "cluster-resources/pods/shop.json": podListJSON, "a.yaml.gz": gzipped(streamYAML)}.tarred()
	header := `{"kind":"SquallSnapshot","savedAt":"2025-01-01T00:00:00Z","serverVersion":"v1.34.3","listed":["pods","nodes"],` +
		`"problems":[{"source":"services","cause":"forbidden to list","affects":"services","except":"shop"}],"schemaVersion":`
	for _, seed := range []string{listJSON, gzipped(listYAML), bundle, gzipped(bundle), header + `1,"items":` + itemsJSON + "}", header + `3,"items":` + itemsJSON + "}"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		plain := readText(t, text)
		packed := readText(t, gzipped(files{"input.yaml": text}.tarred()))
		if plain.problems() == "" && packed.problems() == "" && plain.names() != packed.names() {
			t.Errorf("it gives %q, and packed %q", plain.names(), packed.names())
		}
		once := savedFrom(t, text)
		if diff := cmp.Diff(once, savedFrom(t, once)); diff != "" {
			t.Errorf("a snapshot of a snapshot differs:\n%s", diff)
		}
	})
}
