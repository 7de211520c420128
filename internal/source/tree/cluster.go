package tree

import (
	"errors"
	"os"
	"path/filepath"
	"slices"

	"github.com/squall-k8s/squall/internal/object"
	"github.com/squall-k8s/squall/internal/source/gitops"
	"github.com/squall-k8s/squall/internal/source/render"
)

// resolveWithCluster adds to some roots the cluster's GitOps objects that they do not define. Those that apply
// nothing of the repository are returned apart.
func (r *repositoryReading) resolveWithCluster(roots []*root) (kept []*root, strangers []render.Object) {
	kept = r.resolveOnly(roots)
	defined := definitionsOf(kept)
	var added []*root
	// generated stand in for a generator that is in Git, whatever their source.
	generated := map[*root]bool{}
	for _, entry := range r.inCluster.Entries {
		if !defined.has(entry.Object, nil) {
			added = append(added, &root{Path: r.in.dir, kind: clusterRoot, input: r.in, seeded: true, seed: render.Output{Objects: []render.Object{entry.Object}}})
			set := entry.Object
			set.Kind, set.Name = "ApplicationSet", entry.Set
			generated[added[len(added)-1]] = defined.has(set, nil)
		}
	}
	if len(added) == 0 {
		return kept, nil
	}
	catalog := r.catalogOf(kept, added)
	added = slices.DeleteFunc(added, func(root *root) bool {
		paths := catalog.Paths(root.with(nil), root.seed.Objects[0])
		i := slices.IndexFunc(paths, r.overlaps)
		if i < 0 && !generated[root] {
			strangers = append(strangers, root.seed.Objects[0])
			return true
		}
		if i >= 0 && render.Within(paths[i], r.in.dir) {
			root.Path = paths[i]
		}
		return false
	})
	// One that is only in the cluster may lead to Git's definition of another.
	for count := 0; count != len(added); {
		count, kept = len(added), r.resolveOnly(slices.Concat(added, roots))
		defined = definitionsOf(kept)
		if rest := slices.DeleteFunc(slices.Clone(added), func(root *root) bool { return defined.has(root.seed.Objects[0], root) }); len(rest) > 0 {
			added = rest
		}
	}
	return kept, slices.DeleteFunc(strangers, func(entry render.Object) bool { return defined.has(entry, nil) })
}

func (r *repositoryReading) resolveOnly(roots []*root) []*root {
	r.roots = slices.Clone(roots)
	return r.resolve()
}

func (r *repositoryReading) catalogOf(resolved, others []*root) *gitops.Catalog {
	var known []gitops.Root
	for _, root := range resolved {
		known = append(known, root.with(root.out.Objects))
	}
	for _, root := range others {
		known = append(known, root.with(root.seed.Objects))
	}
	return gitops.NewCatalog(known, r.inCluster)
}

// overlaps reports whether path is in what is read, or holds it.
func (r *repositoryReading) overlaps(path string) bool {
	return render.Within(path, r.in.path) || render.Within(r.in.path, path)
}

// definitions has the roots that lead to each GitOps object.
type definitions map[render.ID][]*root

func definitionsOf(roots []*root) definitions {
	all := definitions{}
	for _, root := range roots {
		for _, obj := range root.out.Objects {
			if gitops.IsEntry(obj) {
				all[obj.ID()] = append(all[obj.ID()], root)
			}
		}
	}
	return all
}

// has reports whether any root but one leads to an entry. Git may leave out the namespace.
func (d definitions) has(entry render.Object, except *root) bool {
	anywhere := entry.ID()
	anywhere.Namespace = ""
	return slices.ContainsFunc(slices.Concat(d[entry.ID()], d[anywhere]), func(root *root) bool { return root != except })
}

// peersOf returns, for a root that only this cluster has, the directories that others may apply in the same way.
func (r *repositoryReading) peersOf(root *root) (problems []render.Problem) {
	for dir := root.Path; root.kind == clusterRoot && len(dir) > len(r.in.dir); dir = filepath.Dir(dir) {
		parent := filepath.Dir(dir)
		allArePeers := hasName(filepath.Base(parent), "clusters", "environments", "envs", "overlays")
		entries, _ := os.ReadDir(parent) // reported when it was listed
		for _, entry := range entries {
			if peer := filepath.Join(parent, entry.Name()); peer != dir && entry.IsDir() && (allArePeers || isStage(entry.Name()) && isStage(filepath.Base(dir))) {
				problems = append(problems, render.Problem{Reach: []string{peer}, Of: root.seed.Objects[0].ID(), Problem: object.Problem{
					Source: peer, Cause: "another cluster may apply it with a GitOps object that is not in Git, as this one does " + dir,
				}})
			}
		}
	}
	return problems
}

// reportStrangers keeps what they apply from being taken for unmanaged.
func (r *repositoryReading) reportStrangers(strangers []render.Object) {
	for _, entry := range strangers {
		var out render.Output
		out.NotDeployed(entry, entry.String(), errors.New("it is only in the cluster, and applies no path of this repository"))
		r.gaps = append(r.gaps, Gap{entry.ID(), out.Problems[0].Problem})
	}
}

// forgiveGenerators drops the problems of the ApplicationSets whose Applications the cluster has. What such a set
// may reach in other clusters stays unknown, so this comes after the dead paths are found.
func (r *repositoryReading) forgiveGenerators(root *root) {
	root.out.Problems = slices.DeleteFunc(slices.Clone(root.out.Problems), func(problem render.Problem) bool {
		set := problem.Of
		return set.Kind == "ApplicationSet" && slices.ContainsFunc(r.inCluster.Entries, func(entry gitops.ClusterEntry) bool {
			return entry.Set == set.Name && (set.Namespace == "" || set.Namespace == entry.Namespace)
		})
	})
}
