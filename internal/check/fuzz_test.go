package check_test

import (
	"bytes"
	"encoding/json"
	"io"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/squall-k8s/squall/internal/admit"
	"github.com/squall-k8s/squall/internal/backup/coverage"
	"github.com/squall-k8s/squall/internal/check"
	"github.com/squall-k8s/squall/internal/cluster"
	"github.com/squall-k8s/squall/internal/declared"
	"github.com/squall-k8s/squall/internal/drift/hidden"
	"github.com/squall-k8s/squall/internal/plan"
	"github.com/squall-k8s/squall/internal/report"
	"github.com/squall-k8s/squall/internal/sketch"
	"github.com/squall-k8s/squall/internal/source/dump"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// samples returns the small clusters and manifests of the commands' transcripts, each as a JSON array.
func samples(f *testing.F) (all [][]byte) {
	const mostBytes = 60 << 10
	for _, path := range must(filepath.Glob("../../cmd/squall/testdata/*.txtar")) {
		for _, file := range must(txtar.ParseFile(path)).Files {
			if !strings.HasSuffix(file.Name, ".yaml") {
				continue
			}
			var expanded bytes.Buffer
			if s, err := sketch.Parse(file.Data); err == nil && s.Write(&expanded) == nil {
				file.Data = expanded.Bytes()
			}
			var objects []json.RawMessage
			for _, d := range dump.Parse(f.Context(), file.Name, file.Data).Documents {
				objects = append(objects, d.JSON)
			}
			if text := must(json.Marshal(objects)); len(objects) > 0 && len(text) <= mostBytes {
				all = append(all, text)
			}
		}
	}
	return all
}

// FuzzCheck takes odd objects through all of check: as manifests, as a saved cluster, and laid over that cluster.
// It picks two samples, joins them if asked to, and edits them.
func FuzzCheck(f *testing.F) {
	all := samples(f)
	for i := uint16(0); int(i) < len(all); i += 9 {
		f.Add(i, i+1, i%2 == 0, []byte{0, byte(i), byte(i), 1})
	}
	f.Fuzz(func(t *testing.T, first, second uint16, joined bool, edits []byte) {
		var objects, more []any
		must(0, json.Unmarshal(all[int(first)%len(all)], &objects))
		if joined {
			must(0, json.Unmarshal(all[int(second)%len(all)], &more))
		}
		text := must(json.Marshal(mutate(append(objects, more...), edits)))
		t.Logf("the input is %s", text)
		checkAll(t, text, all[int(second)%len(all)])
	})
}

func inputOf(t *testing.T, text []byte) *admit.Input {
	in := admit.NewInput(declared.Settings{}.Profiles, "")
	must(0, dump.Read(t.Context(), []string{dump.Stdin}, bytes.NewReader(text), in))
	return in
}

// checkAll wires the packages as the command does. An error from any of them is a fair answer.
func checkAll(t *testing.T, text, change []byte) {
	in := inputOf(t, text)
	if !in.Running() {
		if m, err := plan.Imagine(in, declared.Settings{}, time.Unix(1e9, 0)); err == nil {
			reportOn(t, m.Cluster, check.Options{Stranded: m.Stranded})
		}
		return
	}
	set := in.Saved()
	c, err := cluster.Build(set, declared.Settings{})
	if err != nil {
		return
	}
	reportOn(t, c, check.Options{
		Hidden:   hidden.Find(hidden.Input{Objects: set, Profiles: c.Declared.Profiles}),
		Coverage: coverage.Assess(coverage.Input{Objects: set, Cluster: c}),
	})
	if m, err := plan.Overlay(inputOf(t, change), set, c); err == nil {
		reportOn(t, m.Cluster, check.Options{Stranded: m.Stranded})
	}
}

func reportOn(t *testing.T, c *cluster.Cluster, options check.Options) {
	r, err := check.Run(t.Context(), c, options)
	if err != nil {
		return
	}
	var document bytes.Buffer
	must(0, report.Check(&document, "json", []*check.Report{r}, report.Style{}))
	must(0, report.Check(io.Discard, "text", []*check.Report{r}, report.Style{All: true}))
	known, err := report.ParseBaseline(document.Bytes())
	if err != nil {
		t.Fatalf("the report is no baseline: %v", err)
	}
	if r.Accept(known); len(r.Findings) > 0 {
		t.Errorf("its own baseline does not accept %s on %q", r.Findings[0].Rule, r.Findings[0].Name)
	}
}
