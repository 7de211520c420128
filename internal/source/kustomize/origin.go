package kustomize

import (
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/resource"

	"github.com/squall-k8s/squall/internal/object"
	"github.com/squall-k8s/squall/internal/source/render"
)

// takeOrigin returns what res is made from, if only its origin, and removes the annotation that says so unless it was asked for.
func (p *plan) takeOrigin(res *resource.Resource, root string) (from render.Object, err error) {
	origin, err := res.GetOrigin()
	if err != nil {
		return from, err
	}
	var candidates []render.Object
	from.Origin = object.Origin{File: FileIn(copyMark.ReplaceAllString(root, ""))}
	switch {
	case origin == nil, strings.HasSuffix(origin.ConfiguredBy.Kind, "Transformer"): // a patch replaced all its annotations
		for _, path := range slices.Sorted(maps.Keys(p.sources)) {
			candidates = append(candidates, p.sources[path]...)
		}
	case origin.ConfiguredIn != "":
		from.Origin = generatorOrigin(filepath.Dir(copyMark.ReplaceAllString(filepath.Join(root, origin.ConfiguredIn), "")), res.GetName())
	default:
		candidates = p.sources[filepath.Join(root, origin.Path)]
	}
	if source := closest(candidates, res); source != nil {
		from = *source
	}
	if !p.keepOrigins || origin == nil {
		return from, res.SetOrigin(nil)
	}
	origin.Path, origin.ConfiguredIn = unmarked(root, origin.Path), unmarked(root, origin.ConfiguredIn)
	return from, res.SetOrigin(origin)
}

// unmarked turns a path from root in memory into one on disk.
func unmarked(root, path string) string {
	onDisk, err := filepath.Rel(copyMark.ReplaceAllString(root, ""), copyMark.ReplaceAllString(filepath.Join(root, path), ""))
	if path == "" || err != nil {
		return path
	}
	return onDisk
}

// closest picks what res was built from. Kustomize names only the file, and may have added to the name since.
func closest(candidates []render.Object, res *resource.Resource) (best *render.Object) {
	kind, namespace, name := res.GetKind(), res.GetNamespace(), res.GetName()
	bestScore := -1
	for i := range candidates {
		candidate, score := &candidates[i], 0
		if strings.Contains(name, candidate.Name) {
			score = 2 * len(candidate.Name)
		}
		if candidate.Namespace == namespace {
			score++
		}
		if score > bestScore && (candidate.Kind == kind || len(candidates) == 1) {
			best, bestScore = candidate, score
		}
	}
	return best
}

// generatorOrigin finds the entry that made an object, in the kustomization of dir.
func generatorOrigin(dir, name string) object.Origin {
	at := object.Origin{File: FileIn(dir)}
	text, _ := render.ReadFile(at.File) // without it the line stays unknown
	longest := 0
	for i, line := range strings.Split(string(text), "\n") {
		if match := nameField.FindStringSubmatch(line); match != nil && len(match[1]) > longest && strings.Contains(name, match[1]) {
			at.Line, longest = i+1, len(match[1])
		}
	}
	return at
}

var nameField = regexp.MustCompile(`\bname: *["']?([\w.-]+)`)
