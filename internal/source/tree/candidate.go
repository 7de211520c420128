package tree

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/squall-k8s/squall/internal/object"
	"github.com/squall-k8s/squall/internal/source/dump"
	"github.com/squall-k8s/squall/internal/source/gitops"
	"github.com/squall-k8s/squall/internal/source/kustomize"
	"github.com/squall-k8s/squall/internal/source/render"
	"github.com/squall-k8s/squall/internal/userfile"
)

func errNoManifests(given string) error {
	return fmt.Errorf("%s holds no Kubernetes manifests; give a directory or file of manifests, a kustomization or a chart", given)
}

func errSaved(given string) error {
	return fmt.Errorf("%s is a saved cluster or an archive, and not a repository of manifests; a saved cluster goes to -f", given)
}

// survey finds all that could be a root.
func (r *repositoryReading) survey(given string) error {
	info, err := os.Stat(given)
	if err != nil {
		return userfile.Unreadable(given, err)
	}
	if r.in, err = newInput(given, info.IsDir()); err != nil {
		return fmt.Errorf("read %s: %w", given, err)
	}
	r.inputs, r.found, r.manifests = []*input{r.in}, new(listing), map[string][]dump.Document{}
	switch {
	case info.IsDir():
		err = r.surveyDirectory()
	case isChart(r.in.path):
		r.addRoot(r.in, chartRoot, r.in.path)
	case kustomize.IsFileName(info.Name()):
		r.addRoot(r.in, kustomizationRoot, r.in.dir)
	case r.builder.File(r.ctx, r.in.path).Saved:
		err = errSaved(given)
	default:
		r.addRoot(r.in, fileRoot, r.in.path).seed.AddFile(r.builder.Manifests(r.ctx, r.in.path))
	}
	if r.candidates = r.roots; err == nil && len(r.roots) == 0 && len(r.gaps) == 0 {
		return errNoManifests(given)
	}
	return err
}

func (r *repositoryReading) surveyDirectory() error {
	found := list(r.ctx, r.in.path)
	r.found, r.links = found, found.links
	r.otherTools = r.otherToolsDirs()
	for _, problem := range found.unreadable {
		r.gaps = append(r.gaps, Gap{Problem: problem.Problem})
	}
	files := slices.DeleteFunc(slices.Concat(found.files, found.coveredFiles), func(file string) bool {
		return !render.IsManifestName(file) || kustomize.IsFileName(filepath.Base(file)) || !render.IsFile(file)
	})
	r.builder.Collect(r.ctx, files, false)
	strays, err := r.strays(files)
	if err != nil {
		return err
	}
	hasKustomization := setOf(found.kustomizations)
	add := func(kind rootKind, path string) *root {
		added := r.addRoot(r.in, kind, path)
		added.covered = path != r.in.path && nearest(filepath.Dir(path), hasKustomization) != ""
		return added
	}
	for _, dir := range found.outermostKustomizations() {
		add(kustomizationRoot, dir)
	}
	if hasKustomization[r.in.path] && (found.referenced[r.in.path] || found.components[r.in.path]) {
		add(kustomizationRoot, r.in.path)
	}
	for _, dir := range found.borrowedEnvironments(r.in.path) {
		add(kustomizationRoot, dir).borrowed = true
	}
	covered := setOf(found.coveredFiles)
	for _, path := range files {
		if strays[path] {
			continue
		}
		file := r.builder.Manifests(r.ctx, path)
		if file.Documents = slices.DeleteFunc(file.Documents, isToolSettings); len(file.Documents) > 0 {
			r.manifests[path] = file.Documents
		}
		if !found.referenced[path] && len(file.Documents)+len(file.Problems) > 0 && (!covered[path] || slices.ContainsFunc(file.Documents, appliesPaths)) {
			add(fileRoot, path).seed.AddFile(file)
		}
	}
	for _, chart := range installableCharts(found.charts) {
		add(chartRoot, chart)
	}
	return nil
}

func appliesPaths(d dump.Document) bool { return gitops.AppliesPaths(render.Object{Document: d}) }

// strays reports the files that were saved from a cluster. It is an error if they are what the directory is for.
func (r *repositoryReading) strays(files []string) (map[string]bool, error) {
	const mostListed = 8
	var saved, written []string
	home := ""
	for _, path := range files {
		if !r.found.referenced[path] && r.builder.File(r.ctx, path).Saved {
			saved, home = append(saved, path), cmp.Or(home, filepath.Dir(path))
			for !render.Within(path, home) {
				home = filepath.Dir(home)
			}
		}
	}
	if len(saved) == 0 {
		return nil, nil
	}
	isRepository := len(r.found.kustomizations)+len(r.found.charts) > 0
	for _, path := range files {
		switch documents := r.builder.Manifests(r.ctx, path).Documents; {
		case slices.ContainsFunc(documents, isWritten):
			written = append(written, path)
			isRepository = isRepository || !render.Within(path, home) || slices.ContainsFunc(documents, appliesPaths)
		case len(documents) > 0 && render.Within(path, home) && !r.found.referenced[path]:
			saved = append(saved, path)
		}
	}
	if !isRepository && len(written) < len(saved) {
		return nil, errSaved(r.in.given)
	}
	if len(saved) > mostListed {
		r.passedOver = append(r.passedOver, object.Problem{Source: home, Cause: fmt.Sprintf("%d of its files were saved from a cluster, so they were passed over", len(saved))})
		return setOf(saved), nil
	}
	for _, path := range saved {
		r.passedOver = append(r.passedOver, object.Problem{Source: path, Cause: "it was saved from a cluster, so it was passed over"})
	}
	return setOf(saved), nil
}

func setOf(paths []string) map[string]bool {
	set := make(map[string]bool, len(paths))
	for _, path := range paths {
		set[path] = true
	}
	return set
}

// nearest returns path, or the first directory above it, that is in a set, or else "".
func nearest(path string, set map[string]bool) string {
	for ; !set[path]; path = filepath.Dir(path) {
		if path == filepath.Dir(path) {
			return ""
		}
	}
	return path
}
