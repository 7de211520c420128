package tree

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"sigs.k8s.io/yaml"

	"github.com/squall-k8s/squall/internal/object"
	"github.com/squall-k8s/squall/internal/source/dump"
	"github.com/squall-k8s/squall/internal/source/kustomize"
	"github.com/squall-k8s/squall/internal/source/render"
)

// listing is what a directory holds, in the order of the paths.
type listing struct {
	// files and charts leave out those under a kustomization, which are applied only if something names them.
	files, charts  []string
	kustomizations []string
	// coveredFiles and coveredCharts are those that are left out.
	coveredFiles, coveredCharts []string
	// references has what each kustomization names, and referenced what any does.
	references map[string][]string
	referenced map[string]bool
	components map[string]bool
	unreadable []render.Problem
	links      []link
}

func list(ctx context.Context, dir string) *listing {
	l := &listing{references: map[string][]string{}, referenced: map[string]bool{}, components: map[string]bool{}}
	l.walk(ctx, dir, false)
	for _, dir := range l.kustomizations {
		l.references[dir], l.components[dir] = kustomize.References(dir)
		for _, path := range l.references[dir] {
			l.referenced[path] = true
		}
	}
	return l
}

// walk leaves pipes alone, and only notes links to directories.
func (l *listing) walk(ctx context.Context, dir string, underKustomization bool) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		l.unreadable = append(l.unreadable, render.Problem{Problem: object.Problem{Source: dir, Cause: errors.Unwrap(err).Error(), Affects: object.AnyKind}})
	}
	holds := func(match func(string) bool) bool {
		return slices.ContainsFunc(entries, func(entry fs.DirEntry) bool { return !entry.IsDir() && match(entry.Name()) })
	}
	if holds(func(name string) bool { return name == "Chart.yaml" }) {
		if !underKustomization {
			l.charts = append(l.charts, dir)
		} else {
			l.coveredCharts = append(l.coveredCharts, dir)
		}
		return
	}
	if holds(kustomize.IsFileName) {
		l.kustomizations, underKustomization = append(l.kustomizations, dir), true
	}
	for _, entry := range entries {
		switch path := filepath.Join(dir, entry.Name()); {
		case ctx.Err() != nil, entry.Name() == ".git", entry.Name() == "node_modules":
		case entry.IsDir():
			l.walk(ctx, path, underKustomization)
		case underKustomization:
			l.coveredFiles = append(l.coveredFiles, path)
		case strings.HasSuffix(path, "gz") && isChart(path):
			l.charts = append(l.charts, path)
		case entry.Type().IsRegular() || render.IsFile(path):
			l.files = append(l.files, path)
		case render.IsDir(path):
			l.links = append(l.links, link{path, render.Real(path)})
		}
	}
}

// outermostKustomizations returns those that no other refers to. Of a cycle it returns one, for its build to refuse.
func (l *listing) outermostKustomizations() (dirs []string) {
	reached := map[string]bool{}
	var reach func(dir string)
	reach = func(dir string) {
		if !reached[dir] {
			reached[dir] = true
			for _, next := range l.references[dir] {
				reach(next)
			}
		}
	}
	for _, inCycle := range []bool{false, true} {
		for _, dir := range l.kustomizations {
			if !reached[dir] && (inCycle || !l.referenced[dir]) {
				if reach(dir); !l.components[dir] {
					dirs = append(dirs, dir)
				}
			}
		}
	}
	return dirs
}

// installableCharts leaves out libraries, and charts that are a dependency of another.
func installableCharts(charts []string) []string {
	parts := map[string]bool{}
	for _, chart := range charts {
		var metadata struct {
			Type         string `json:"type"`
			Dependencies []struct {
				Repository string `json:"repository"`
			} `json:"dependencies"`
		}
		// A Chart.yaml that cannot be read is reported when the chart is loaded.
		text, _ := render.ReadFile(filepath.Join(chart, "Chart.yaml"))
		if _, err := dump.CheckYAML(text); err != nil || yaml.Unmarshal(text, &metadata) != nil {
			continue
		}
		parts[chart] = parts[chart] || metadata.Type == "library"
		for _, dependency := range metadata.Dependencies {
			if path, ok := strings.CutPrefix(dependency.Repository, "file://"); ok {
				parts[filepath.Join(chart, path)] = true
			}
		}
	}
	return slices.DeleteFunc(slices.Clone(charts), func(chart string) bool { return parts[chart] })
}
