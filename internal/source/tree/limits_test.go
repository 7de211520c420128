package tree

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"strings"
	"testing"
)

func TestWhatGrowsWithoutEndIsRefused(t *testing.T) {
	long := strings.Repeat("x", 20_000)
	set := func(goTemplate bool, name string) map[string]string {
		return map[string]string{"a.yaml": fmt.Sprintf(`{apiVersion: argoproj.io/v1alpha1, kind: ApplicationSet, metadata: {name: s},
 spec: {goTemplate: %t, generators: [{list: {elements: [{a: %s}]}}], template: {metadata: {name: %q}}}}`, goTemplate, long, name)}
	}
	flux := func(text string) map[string]string {
		return map[string]string{
			"a.yaml": `{apiVersion: kustomize.toolkit.fluxcd.io/v1, kind: Kustomization, metadata: {name: k, namespace: flux-system},
 spec: {path: ./, sourceRef: {kind: GitRepository, name: flux-system}, postBuild: {substitute: {X: ` + long + `}}}}`,
			"b.yaml": `{apiVersion: v1, kind: ConfigMap, metadata: {name: c}, data: {a: "` + text + `"}}`,
		}
	}
	for name, c := range map[string]struct {
		files map[string]string
		cause string
	}{
		"a loop":               {set(true, "{{range 99999999999}}{{$.a}}{{end}}"), "than the limit of"},
		"a repeat":             {set(true, `{{repeat 99999999999 "x"}}`), "larger than the limit of 32 MiB"},
		"a recursion":          {set(true, `{{define "a"}}{{template "a"}}{{template "a"}}{{end}}{{template "a"}}`), "call each other"},
		"placeholders":         {set(false, strings.Repeat("{{a}}", 2000)), "larger than 32 MiB"},
		"variables":            {flux(strings.Repeat("${X}", 2000)), "larger than 32 MiB"},
		"a replacement":        {flux("${X//x/" + long + "}"), "larger than 32 MiB"},
		"a nested replacement": {flux("${X//x/${X}}"), "larger than 32 MiB"},
	} {
		problems := must(Read(t.Context(), []string{write(t, c.files)}, Options{}, newSet))[0].Sink.Coverage().Problems()
		if len(problems) != 1 || !strings.Contains(problems[0].Cause, c.cause) || !strings.HasSuffix(problems[0].Where(), "a.yaml:1") {
			t.Errorf("%s gives %.300v", name, problems)
		}
	}
}

func TestRenderingThatTakesTooMuchMemoryIsLeftBehind(t *testing.T) {
	runtime.GC() // or garbage that goes meanwhile would hide what is taken
	_, err := withinMemory(t.Context(), "apps", 1<<20, func(ctx context.Context) ([]byte, error) {
		taken := make([]byte, 64<<20)
		<-ctx.Done()
		return taken, nil
	})
	if !errors.Is(err, ErrRunaway) || !strings.HasPrefix(err.Error(), "rendering apps takes more than 1 MiB") {
		t.Errorf("got %v", err)
	}
}
