package tree

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/squall-k8s/squall/internal/source/render"
)

// companions returns the candidates that are applied along with some roots, or before them.
func (r *repositoryReading) companions(tops []*root) (all []*root) {
	clusterDirs, homes := map[string]bool{}, map[string]bool{}
	for _, top := range tops {
		homes[top.dir()] = true
		if dir := r.clusterDirOf(top); dir != "" {
			clusterDirs[dir] = true
		} else if r.isBootstrap(top) {
			r.bootstraps = append(r.bootstraps, top)
		}
	}
	for _, root := range r.candidates {
		switch {
		case slices.Contains(tops, root):
		case !root.covered && (nearest(root.Path, clusterDirs) != "" || r.clusterDirOf(root) != ""):
			all = append(all, root)
		case root.hasEntries():
		case !root.covered && root.kind == fileRoot && homes[root.dir()] && !slices.ContainsFunc(root.seed.Objects, isNotWiring):
			all = append(all, root)
		case r.isBootstrap(root):
			all, r.bootstraps = append(all, root), append(r.bootstraps, root)
		}
	}
	return all
}

// clusterDirOf returns the directory that Flux was bootstrapped to apply whole, if a root lies in
// one. The object that says so is often not in Git.
func (r *repositoryReading) clusterDirOf(root *root) string {
	for dir := root.dir(); render.Within(dir, r.in.dir) && dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if render.IsFile(filepath.Join(dir, "flux-system", "gotk-sync.yaml")) {
			return dir
		}
	}
	isFlux := func(obj render.Object) bool { return strings.HasSuffix(obj.GroupVersionKind().Group, ".fluxcd.io") }
	if root.kind == fileRoot && filepath.Base(filepath.Dir(root.dir())) == "clusters" && slices.ContainsFunc(root.seed.Objects, isFlux) {
		return root.dir()
	}
	return ""
}

// isBootstrap goes by the name, or by whether it installs the GitOps tool, which cannot do that for itself.
func (r *repositoryReading) isBootstrap(root *root) bool {
	if r.isNamed(root.Path, "bootstrap") {
		return true
	}
	if root.covered {
		return false
	}
	name := strings.TrimSuffix(filepath.Base(root.Path), filepath.Ext(root.Path))
	if root.kind != fileRoot && !root.hasEntries() && hasName(name, "argocd", "argo-cd", "flux", "flux-system") {
		return true
	}
	return slices.ContainsFunc(root.seed.Objects, func(obj render.Object) bool {
		return obj.Kind == "FluxInstance" || obj.Kind == "ArgoCD" ||
			obj.Kind == "Deployment" && (strings.HasSuffix(obj.Name, "argocd-repo-server") || obj.Name == "source-controller" || obj.Name == "flux-operator")
	})
}
