package tree

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/squall-k8s/squall/internal/source/dump"
)

// The arguments of each line are a repository and, if there is one, a file of what the cluster has.
func TestRepositoryTranscripts(t *testing.T) {
	runTranscripts(t, "testdata/repository/*.txtar", func(t *testing.T, arguments []string) string {
		var inCluster []dump.Document
		for _, file := range arguments[1:] {
			inCluster = append(inCluster, dump.Parse(t.Context(), file, must(os.ReadFile(file))).Documents...)
		}
		repository, err := ReadRepository(t.Context(), arguments[0], inCluster, Options{})
		if err != nil {
			return "error: " + err.Error() + "\n"
		}
		var lines []string
		if !repository.Rooted {
			lines = append(lines, "applied whole")
		}
		for _, environment := range repository.Environments {
			lines = append(lines, environmentLines(t, environment)...)
		}
		for _, dead := range repository.Dead {
			lines = append(lines, strings.TrimSpace(fmt.Sprintf("dead %s%s (%d) %s", dead.Path, map[bool]string{true: "/"}[dead.Dir], dead.Objects, dead.Listing)))
		}
		for _, problem := range repository.Unjudged {
			lines = append(lines, "unjudged "+problem.Where()+": "+problem.Cause)
		}
		return strings.Join(lines, "\n") + "\n"
	})
}

func environmentLines(t *testing.T, environment Manifests) (lines []string) {
	for _, obj := range environment.Objects {
		line := obj.String()
		if obj.Applier.Name != "" {
			line += " by " + obj.Applier.Name
		}
		var fields, twin map[string]any
		must(0, json.Unmarshal(obj.JSON, &fields))
		if data, ok := fields["data"].(map[string]any); ok && data["shown"] != nil {
			line += fmt.Sprint(" shown=", data["shown"])
		}
		if obj.Doubt != "" {
			line += "; in doubt: " + obj.Doubt
		} else if obj.Twin != nil {
			must(0, json.Unmarshal(obj.Twin, &twin))
			line += "; unsure of" + differences("", fields, twin)
		}
		if lines = append(lines, line); strings.Contains(string(obj.JSON)+string(obj.Twin), secret) || fields["sops"] != nil {
			t.Errorf("%s holds a secret, or what SOPS keeps", obj)
		}
	}
	if slices.Sort(lines); environment.Name != "" {
		lines = slices.Insert(lines, 0, "== "+environment.Name)
	}
	for _, problem := range environment.Problems {
		line := "! " + problem.Where() + ": " + problem.Cause
		for _, gap := range environment.Gaps {
			if gap.Problem == problem {
				line += " [gap" + strings.TrimRight(" "+gap.Of.Kind+" "+gap.Of.Name, " ") + "]"
			}
		}
		lines = append(lines, line)
	}
	return lines
}

func differences(path string, a, b any) (paths string) {
	these, isMap := a.(map[string]any)
	those, bothMaps := b.(map[string]any)
	if !isMap || !bothMaps {
		if reflect.DeepEqual(a, b) {
			return ""
		}
		return " " + path
	}
	all := maps.Clone(these)
	maps.Copy(all, those)
	for _, key := range slices.Sorted(maps.Keys(all)) {
		paths += differences(path+"."+key, these[key], those[key])
	}
	return paths
}

func TestDeadPathsOfCorpus(t *testing.T) {
	if _, err := os.Stat(corpus); err != nil {
		t.Skip(err)
	}
	const configMap = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: left}\n"
	const flux = "apiVersion: kustomize.toolkit.fluxcd.io/v1\nkind: Kustomization\nmetadata: {name: left-%d}\n" +
		"spec: {path: ./%s/app, sourceRef: {kind: GitRepository, name: flux-system, namespace: flux-system}}\n"
	const argo = "apiVersion: argoproj.io/v1alpha1\nkind: Application\nmetadata: {name: left-%d, namespace: argocd}\n" +
		"spec: {source: {path: %s/app, repoURL: 'https://github.com/example/homelab'}}\n"
	for name, c := range map[string]struct {
		entry         string
		dead, parents []string
	}{
		"flux-example": {flux, nil, []string{".", "apps", "apps/base", "apps/staging", "infrastructure/controllers"}},
		"flux-home-ops": {flux, []string{"kubernetes/apps/actions-runner-system/actions-runner-controller/runners/home-operations"},
			[]string{".", "kubernetes", "kubernetes/flux", "kubernetes/components", "kubernetes/apps/default", "kubernetes/apps/flux-system", "kubernetes/apps/default/plex/app"}},
		"argocd-homelab": {argo, nil, []string{".", "k8s", "k8s/sets", "k8s/apps/media/plex", "k8s/apps/media/arr", "k8s/infra/network/cilium", "k8s/infra/controllers/argocd"}},
	} {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			must(0, os.CopyFS(dir, os.DirFS(filepath.Join(corpus, name))))
			t.Chdir(dir)
			// The second reading is beside a cluster that has all that the first rendered.
			var inCluster []dump.Document
			check := func(want []string) (objects int) {
				repository := must(ReadRepository(t.Context(), ".", inCluster, Options{}))
				for _, obj := range repository.Environments[0].Objects {
					inCluster = append(inCluster, obj.Document)
				}
				var got []string
				for _, dead := range repository.Dead {
					got = append(got, filepath.ToSlash(dead.Path))
				}
				if slices.Sort(want); !slices.Equal(got, want) || !repository.Rooted {
					t.Errorf("dead: %q\nwant: %q\nunjudged: %v", got, want, repository.Unjudged)
				}
				for _, environment := range repository.Environments {
					objects += len(environment.Objects)
				}
				return objects
			}
			before, want := check(c.dead), c.dead
			for _, parent := range c.parents {
				for form := range 4 {
					left := filepath.ToSlash(filepath.Join(parent, fmt.Sprint("left-", form)))
					files := map[string]string{"app/map.yaml": configMap, "README.md": "Gone."}
					if form > 0 {
						files["app/kustomization.yaml"] = "resources: [map.yaml]\n"
					}
					if form > 1 {
						files["ks.yaml"] = fmt.Sprintf(c.entry, len(want), left)
					}
					if form > 2 {
						files["kustomization.yaml"] = "resources: [ks.yaml]\n"
					}
					must(0, os.MkdirAll(filepath.Join(left, "app"), 0o700))
					for file, text := range files {
						must(0, os.WriteFile(filepath.Join(left, file), []byte(text), 0o600))
					}
					want = append(want, left)
				}
			}
			if after := check(want); after != before {
				t.Errorf("%d objects became %d", before, after)
			}
		})
	}
}

func BenchmarkPlainRepository(b *testing.B) {
	var text strings.Builder
	for i := range 5000 {
		fmt.Fprintf(&text, "---\napiVersion: v1\nkind: Service\nmetadata:\n  name: web-%d\nspec:\n  ports:\n  - port: 80\n", i)
	}
	dir := b.TempDir()
	must(0, os.WriteFile(filepath.Join(dir, "all.yaml"), []byte(text.String()), 0o600))
	b.Run("Render", func(b *testing.B) {
		for b.Loop() {
			must(NewRenderer([]string{dir}, Options{}).Render(b.Context(), Draft{}))
		}
	})
	b.Run("ReadRepository", func(b *testing.B) {
		for b.Loop() {
			must(ReadRepository(b.Context(), dir, nil, Options{}))
		}
	})
}
