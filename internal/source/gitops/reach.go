package gitops

import (
	"bytes"
	"path/filepath"
	"slices"
	"strings"

	"github.com/squall-k8s/squall/internal/object"
	"github.com/squall-k8s/squall/internal/source/helm"
	"github.com/squall-k8s/squall/internal/source/render"
)

// AppliesPaths reports whether obj is an entry that applies paths of a repository, which a HelmRelease does not.
func AppliesPaths(obj render.Object) bool { return IsEntry(obj) && !isKind(obj, object.HelmReleases) }

// Paths returns the files and directories of this repository under which all that an entry names must lie.
func (c *Catalog) Paths(root Root, entry render.Object) (paths []string) {
	uses := c.gitUses(root, entry)
	var fields struct {
		Spec struct {
			SourceRef  object.Reference `json:"sourceRef"`
			Components []string         `json:"components"`
		} `json:"spec"`
	}
	_ = entry.Decode(&fields) // reported when it is followed
	if ref := fields.Spec.SourceRef; ref.Kind == "ExternalArtifact" {
		if generator, err := c.find(root, entry, ref); err == nil {
			uses = c.artifactUses(root, generator)
		}
	}
	for _, use := range uses {
		// A source that only lends its files to another has no path.
		if use.path == "" && entry.GroupVersionKind().Group == argoGroup {
			continue
		}
		if strings.Contains(use.url, "{{") {
			use.url = ""
		}
		if top, err := c.top(root, use.url); err == nil {
			if path, err := inRepository(top, fixedPart(use.path)); err == nil {
				paths = append(paths, path)
			}
		}
	}
	for _, dir := range paths {
		for _, component := range fields.Spec.Components {
			paths = append(paths, filepath.Join(dir, component))
		}
	}
	return paths
}

// reachOfFailed returns what an entry that gave nothing may lead to, going by the files that it had read.
func (e *expansion) reachOfFailed(entry render.Object, used []string) (reach []string) {
	for _, path := range used {
		if render.IsFile(path) {
			reach = append(reach, path)
		} else if path != "" && helm.IsChart(path) && makesEntries(path) {
			top, _ := e.catalog.top(e.root, "") // this repository always has one
			reach = append(reach, top)
		}
	}
	if !slices.ContainsFunc(used, func(path string) bool { return path != "" }) {
		return e.catalog.Paths(e.root, entry)
	}
	return reach
}

func makesEntries(chart string) bool {
	files, _ := filesUnder(filepath.Join(chart, "templates"), true) // a chart without them makes nothing
	return slices.ContainsFunc(files, func(file string) bool {
		text, _ := render.ReadFile(file) // reported when it is loaded
		return bytes.Contains(text, []byte("kind: Application")) || bytes.Contains(text, []byte("kustomize.toolkit.fluxcd.io/v"))
	})
}
