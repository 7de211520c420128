package tree

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/squall-k8s/squall/internal/source/render"
)

// In any tree of kustomizations that list some of their files and children, each file is either applied or under
// exactly one dead path, and no dead path could be folded into its parent.
func TestEachManifestIsAppliedOrDead(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		top := must(filepath.EvalSymlinks(t.TempDir()))
		listed := map[string]bool{}
		var grow func(dir string, depth int, live bool)
		grow = func(dir string, depth int, live bool) {
			must(0, os.Mkdir(dir, 0o700))
			var resources []string
			for i := range rapid.IntRange(1, 3).Draw(r, "entries") {
				name, isListed := fmt.Sprint("e", i), rapid.Bool().Draw(r, "listed")
				if depth < 2 && rapid.Bool().Draw(r, "directory") {
					grow(filepath.Join(dir, name), depth+1, live && isListed)
				} else {
					name += ".yaml"
					must(0, os.WriteFile(filepath.Join(dir, name), fmt.Appendf(nil, "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: m%d}\n", len(listed)), 0o600))
					listed[filepath.Join(dir, name)] = live && isListed
				}
				if isListed {
					resources = append(resources, name)
				}
			}
			must(0, os.WriteFile(filepath.Join(dir, "kustomization.yaml"), fmt.Appendf(nil, "namespace: shop\nresources: [%s]\n", strings.Join(resources, ",")), 0o600))
		}
		grow(filepath.Join(top, "apps"), 0, true)
		must(0, os.WriteFile(filepath.Join(top, "root.yaml"), []byte("apiVersion: kustomize.toolkit.fluxcd.io/v1\nkind: Kustomization\n"+
			"metadata: {name: apps}\nspec: {path: ./apps, sourceRef: {kind: GitRepository, name: flux-system}}\n"), 0o600))

		repository := must(ReadRepository(t.Context(), top, nil, Options{}))
		for file, live := range listed {
			applied := slices.ContainsFunc(repository.Environments[0].Objects, func(obj render.Object) bool { return obj.Origin.File == file })
			under := slices.DeleteFunc(slices.Clone(repository.Dead), func(dead DeadPath) bool { return !render.Within(file, dead.Path) })
			if applied != live || live != (len(under) == 0) || len(under) > 1 {
				r.Fatalf("%s: listed %v, applied %v, dead under %v", file, live, applied, under)
			}
		}
		for _, dead := range repository.Dead {
			if dead.Listing != filepath.Join(filepath.Dir(dead.Path), "kustomization.yaml") {
				r.Fatalf("%+v is not beside a kustomization in use", dead)
			}
		}
	})
}
