package tree

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/squall-k8s/squall/internal/source/gitops"
	"github.com/squall-k8s/squall/internal/source/kustomize"
	"github.com/squall-k8s/squall/internal/source/render"
)

// liveRoots returns the roots that some cluster applies, each with all that it leads to.
func (r *repositoryReading) liveRoots() (roots []*root, rooted bool) {
	kept, strangers := r.resolveWithCluster(r.candidates)
	var live []*root
	if tops := r.chooseTops(kept); r.applyPaths(tops, r.catalogOf(kept, nil)) {
		tops = slices.DeleteFunc(tops, func(root *root) bool { return root.kind == clusterRoot })
		live, rooted = append(tops, r.companions(tops)...), true
	} else {
		// A directory that is itself a kustomization is that and no more.
		isKustomization := kustomize.FileIn(r.in.path) != ""
		live = slices.DeleteFunc(slices.Clone(r.candidates), func(root *root) bool {
			home := nearest(root.Path, r.otherTools)
			isForCI := home != "" && strings.HasPrefix(filepath.Base(home), ".")
			return isForCI || root.covered && (isKustomization || root.kind == fileRoot)
		})
	}
	if len(live) < len(r.candidates) {
		kept, strangers = r.resolveWithCluster(live)
	}
	r.reportStrangers(strangers)
	return kept, rooted
}

// applyPaths reports whether any of the roots has a GitOps object apply a directory of what is read.
func (r *repositoryReading) applyPaths(roots []*root, catalog *gitops.Catalog) bool {
	return slices.ContainsFunc(roots, func(root *root) bool {
		return r.mayHoldEntries(root) || slices.ContainsFunc(root.out.Objects, func(obj render.Object) bool {
			return gitops.AppliesPaths(obj) && slices.ContainsFunc(catalog.Paths(root.with(nil), obj), func(path string) bool {
				return r.overlaps(path) && render.IsDir(path)
			})
		})
	})
}

// mayHoldEntries is for a kustomization that did not build.
func (r *repositoryReading) mayHoldEntries(root *root) bool {
	return len(root.seed.Objects) == 0 && slices.ContainsFunc(root.seed.Used, func(file string) bool { return slices.ContainsFunc(r.manifests[file], appliesPaths) })
}

// chooseTops tells the GitOps objects that someone applies by hand from those that were left behind. Nothing in the
// repository reaches either.
func (r *repositoryReading) chooseTops(kept []*root) (tops []*root) {
	holders := slices.DeleteFunc(slices.Clone(kept), func(root *root) bool {
		return !slices.ContainsFunc(root.seed.Objects, gitops.AppliesPaths) && !r.mayHoldEntries(root)
	})
	j := newJudge(r, holders)
	var doubtful, shelved []*root
	for _, root := range holders {
		switch {
		case root.kind == clusterRoot, j.runsInCluster(root):
			tops = append(tops, root)
		case j.isUnlisted(root):
		case r.isNamed(root.Path, "archive", "archived", "attic", "deprecated", "disabled", "old", "retired", "unused"):
			shelved = append(shelved, root)
		case r.isCertain(root), r.isBootstrap(root), nearest(root.Path, r.otherTools) != "":
			tops = append(tops, root)
		default:
			doubtful = append(doubtful, root)
		}
	}
	// Where no GitOps object applies another, each is applied by hand.
	certain := slices.DeleteFunc(slices.Clone(tops), func(root *root) bool { return !r.isCertain(root) })
	for _, root := range doubtful {
		if len(certain) == 0 || r.isForAnotherCluster(root, certain) {
			tops = append(tops, root)
		}
	}
	if len(tops) == 0 {
		return shelved
	}
	return tops
}

// isCertain knows a root by its place, or because it applies itself or other GitOps objects.
func (r *repositoryReading) isCertain(root *root) bool {
	if root.kind != clusterRoot && (r.isNamed(root.Path, "clusters") || r.clusterDirOf(root) != "" || slices.Contains(root.applied, root.file())) {
		return true
	}
	return r.mayHoldEntries(root) || slices.ContainsFunc(root.out.Objects, func(obj render.Object) bool { return obj.Applier.Name != "" && gitops.AppliesPaths(obj) })
}

// isForAnotherCluster also takes one that stands beside a certain root, and so is applied with it.
func (r *repositoryReading) isForAnotherCluster(doubtful *root, certain []*root) bool {
	if slices.ContainsFunc(doubtful.segments(), isStage) {
		return true
	}
	defined, clusters := definitionsOf(certain), map[string]bool{"": true}
	for _, root := range certain {
		isPeer := root.kind != clusterRoot && filepath.Dir(root.dir()) == filepath.Dir(doubtful.dir())
		if isPeer && (root.dir() == doubtful.dir() || slices.ContainsFunc(doubtful.seed.Objects, func(obj render.Object) bool { return defined.has(obj, nil) })) {
			return true
		}
		for _, obj := range root.out.Objects {
			clusters[obj.Cluster] = true
		}
	}
	return slices.ContainsFunc(doubtful.out.Objects, func(obj render.Object) bool { return !clusters[obj.Cluster] })
}

func (root *root) dir() string {
	if root.kind == fileRoot {
		return filepath.Dir(root.Path)
	}
	return root.Path
}

// isNamed reports whether a path in the repository has one of some names in it, however it is hidden or numbered.
func (r *repositoryReading) isNamed(path string, names ...string) bool {
	return hasName(strings.TrimPrefix(path, r.in.dir), names...)
}

func hasName(path string, names ...string) bool {
	return slices.ContainsFunc(strings.Split(filepath.ToSlash(path), "/"), func(name string) bool {
		return slices.Contains(names, strings.ToLower(strings.TrimLeft(name, "._-0123456789")))
	})
}

// judge has what the roots with GitOps objects say of one another.
type judge struct {
	*repositoryReading
	// builders has the roots that use the kustomization of each directory, and built those directories.
	builders map[string][]*root
	built    map[string]bool
	// applied has the GitOps objects that another applies.
	applied definitions
}

func newJudge(r *repositoryReading, holders []*root) judge {
	j := judge{r, map[string][]*root{}, map[string]bool{}, definitions{}}
	for _, root := range holders {
		for _, file := range slices.Concat(root.seed.Used, root.applied) {
			if dir := filepath.Dir(file); kustomize.IsFileName(filepath.Base(file)) {
				j.builders[dir], j.built[dir] = append(j.builders[dir], root), true
			}
		}
		for _, obj := range root.out.Objects {
			if obj.Applier.Name != "" && gitops.IsEntry(obj) {
				j.applied[obj.ID()] = append(j.applied[obj.ID()], root)
			}
		}
	}
	return j
}

// runsInCluster reports whether the cluster has one of the root's GitOps objects, with nothing else to account for it.
func (j judge) runsInCluster(holder *root) bool {
	own := definitions{}
	for _, obj := range holder.seed.Objects {
		own[obj.ID()] = []*root{holder}
	}
	return slices.ContainsFunc(j.inCluster.Entries, func(entry gitops.ClusterEntry) bool {
		return !entry.Applied && entry.Set == "" && own.has(entry.Object, nil) && !j.applied.has(entry.Object, holder)
	})
}

// isUnlisted reports whether a kustomization in use could list the root, and is not one that the root applies.
func (j judge) isUnlisted(root *root) bool {
	parent := nearest(filepath.Dir(root.Path), j.built)
	if parent == "" || slices.Contains(j.builders[parent], root) {
		return false
	}
	rest := strings.TrimPrefix(root.Path, parent)
	return !hasName(rest, "bootstrap") && (parent != j.in.dir || !hasName(rest, "clusters"))
}
