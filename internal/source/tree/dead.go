package tree

import (
	"maps"
	"path/filepath"
	"slices"

	"github.com/squall-k8s/squall/internal/object"
	"github.com/squall-k8s/squall/internal/source/gitops"
	"github.com/squall-k8s/squall/internal/source/kustomize"
	"github.com/squall-k8s/squall/internal/source/render"
)

// deadPaths returns what the roots do not reach, less what a problem of theirs may hide the way to.
func (r *repositoryReading) deadPaths(roots []*root, names namer) (dead []DeadPath, unjudged []object.Problem) {
	reached, built := r.reachedBy(roots)
	units := r.units()
	unreached := slices.DeleteFunc(slices.Clone(units), func(path string) bool { return reached[path] || nearest(path, r.otherTools) != "" })

	var coverage object.Coverage // it sorts, and drops repeats
	catalog, spared := r.catalogOf(roots, nil), map[string]bool{}
	for _, root := range roots {
		for _, problem := range slices.Concat(root.out.Problems, r.peersOf(root)) {
			reach := problem.Reach
			if problem.Of == (render.ID{}) && len(root.seed.Objects) == 0 {
				reach = slices.Concat(reach, slices.DeleteFunc(slices.Clone(root.seed.Used), render.IsDir))
			}
			if len(reach) == 0 || len(unreached) == 0 {
				continue
			}
			within := r.closure(reach, units, func(entry render.Object) []string { return catalog.Paths(root.with(nil), entry) })
			for _, path := range unreached {
				if nearest(path, within) != "" {
					spared[path] = true
					coverage.Report(names.problem(problem.Problem))
				}
			}
		}
	}
	unreached = slices.DeleteFunc(unreached, func(path string) bool { return spared[path] })

	// A directory is in use if it holds anything that is reached, or any manifest that is not dead.
	inUse, isDead := map[string]bool{r.in.dir: true}, setOf(unreached)
	for _, path := range slices.Concat(units, slices.Collect(maps.Keys(reached)), slices.Collect(maps.Keys(r.otherTools))) {
		for ; !isDead[path] && !inUse[path]; path = filepath.Dir(path) {
			inUse[path] = true
		}
	}
	counts := map[string]int{}
	for _, path := range unreached {
		top := path
		for !inUse[filepath.Dir(top)] {
			top = filepath.Dir(top)
		}
		counts[top] += r.objectsIn(path)
	}
	for _, path := range slices.Sorted(maps.Keys(counts)) {
		found := DeadPath{Path: names.path(path), Dir: render.IsDir(path), Objects: counts[path]}
		if dir := nearest(filepath.Dir(path), built); dir != "" {
			found.Listing = names.path(kustomize.FileIn(dir))
		}
		dead = append(dead, found)
	}
	return dead, coverage.Problems()
}

// reachedBy returns the files and charts that roots use, and the directories whose kustomizations they build.
func (r *repositoryReading) reachedBy(roots []*root) (reached, built map[string]bool) {
	reached, built = map[string]bool{}, map[string]bool{}
	for _, root := range roots {
		for _, path := range slices.Concat(root.seed.Used, root.applied, []string{root.file()}) {
			if !filepath.IsAbs(path) || reached[path] {
				continue
			}
			reached[path], reached[render.Real(path)] = true, true
			if dir := filepath.Dir(path); kustomize.IsFileName(filepath.Base(path)) {
				built[dir] = true
			}
		}
	}
	// A build passes over validators.
	for dir := range built {
		for _, path := range r.found.references[dir] {
			reached[path] = true
		}
	}
	return reached, built
}

// units returns all that could be dead: files of manifests, kustomization files and charts.
func (r *repositoryReading) units() []string {
	units := slices.Concat(slices.Collect(maps.Keys(r.manifests)), installableCharts(slices.Concat(r.found.charts, r.found.coveredCharts)))
	for _, dir := range r.found.kustomizations {
		if file := kustomize.FileIn(dir); file != "" {
			units = append(units, file)
		}
	}
	slices.Sort(units)
	return slices.DeleteFunc(units, func(path string) bool { return path == r.in.dir })
}

// closure adds to some files and directories all that the kustomizations and GitOps objects in them name.
func (r *repositoryReading) closure(paths, units []string, pathsOf func(render.Object) []string) map[string]bool {
	within, followed := map[string]bool{}, map[string]bool{}
	for paths = slices.Clone(paths); len(paths) > 0; paths = paths[1:] {
		if within[paths[0]] {
			continue
		}
		within[paths[0]] = true
		for _, file := range units {
			if followed[file] || !render.Within(file, paths[0]) {
				continue
			}
			if followed[file] = true; kustomize.IsFileName(filepath.Base(file)) {
				paths = append(paths, r.namedBy(filepath.Dir(file))...)
			}
			for _, d := range r.manifests[file] {
				if entry := (render.Object{Document: d}); gitops.IsEntry(entry) {
					paths = append(paths, pathsOf(entry)...)
				}
			}
		}
	}
	return within
}

// namedBy returns the files that a kustomization names, with its own file standing for one that it builds on.
func (r *repositoryReading) namedBy(dir string) (paths []string) {
	for _, path := range r.found.references[dir] {
		if file := kustomize.FileIn(path); file != "" {
			path = file
		}
		paths = append(paths, path)
	}
	return paths
}

// objectsIn counts a chart's objects by its defaults.
func (r *repositoryReading) objectsIn(unit string) int {
	if documents, ok := r.manifests[unit]; ok || kustomize.IsFileName(filepath.Base(unit)) {
		return len(documents)
	}
	out, _ := r.builder.Install(r.ctx, render.Install{Chart: render.ChartSource{Path: unit}, Templated: true}) // one that fails has none
	return len(out.Objects)
}
