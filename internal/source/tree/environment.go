package tree

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/squall-k8s/squall/internal/source/render"
)

// ownCluster is Argo CD's name for the cluster that it runs in.
const ownCluster = "in-cluster"

// selection is roots that can be applied together.
type selection struct {
	name  string
	roots []*root
}

// environments splits roots by their conflicts, and then by the clusters that they deploy to.
func environments(roots []*root, anyStreamed bool) (all []Manifests) {
	selections := selectionsOf(roots)
	// A cluster that gets the same from every selection is one environment.
	firstOf := map[string][]*root{}
	varies := map[string]bool{}
	for _, s := range selections {
		for cluster, senders := range s.clusters() {
			first, seen := firstOf[cluster]
			varies[cluster] = varies[cluster] || cluster == "" || seen && !slices.Equal(first, senders)
			firstOf[cluster] = senders
		}
	}
	for _, s := range selections {
		clusters := s.clusters()
		own := merge(clusters[""], "")
		keepOwn := len(clusters) == 1 || anyStreamed || slices.ContainsFunc(own.Objects, isNotWiring)
		if own.Name = cmp.Or(s.name, ownCluster); keepOwn {
			all = append(all, own)
		}
		for _, cluster := range slices.Sorted(maps.Keys(clusters))[1:] {
			remote := merge(clusters[cluster], cluster)
			if remote.Name = cluster; varies[cluster] {
				remote.Name = s.name + ", " + cluster
			}
			if !keepOwn {
				remote.Problems = append(remote.Problems, own.Problems...)
				remote.Gaps = append(remote.Gaps, own.Gaps...)
				remote.Unused = append(remote.Unused, own.Unused...)
			}
			if i := slices.IndexFunc(all, func(m Manifests) bool { return m.Name == remote.Name }); i >= 0 && !varies[cluster] {
				all[i].Problems = append(all[i].Problems, remote.Problems...)
				all[i].Gaps = append(all[i].Gaps, remote.Gaps...)
			} else {
				all = append(all, remote)
			}
		}
	}
	if len(all) == 1 {
		all[0].Name = ""
	}
	return all
}

// isNotWiring tells a cluster that runs something from one that only deploys to others.
func isNotWiring(obj render.Object) bool {
	group := obj.GroupVersionKind().Group
	return !strings.HasSuffix(group, ".fluxcd.io") && (group != "argoproj.io" || obj.Kind == "Rollout") &&
		!obj.Is("", "Namespace") && !obj.Is("", "ConfigMap") && !obj.Is("", "Secret")
}

// selectionsOf takes the first variant of every axis, then the second, and so on. That covers each with the fewest.
func selectionsOf(roots []*root) []selection {
	axes := axesOf(roots, rivalsOf(roots))
	count, homes := 1, map[*root][]*variant{}
	for _, a := range axes {
		count = max(count, len(a))
		for _, v := range a {
			for _, r := range v.roots {
				homes[r] = []*variant{v}
			}
		}
	}
	for _, r := range roots {
		for i := 0; i < len(axes) && homes[r] == nil; i++ {
			homes[r] = axes[i].mostLike(r)
		}
	}
	selections := make([]selection, count)
	for i := range selections {
		var names []string
		chosen := map[*variant]bool{}
		for _, a := range axes {
			v := a[i%len(a)]
			names, chosen[v] = append(names, v.name), true
		}
		selections[i].name = strings.Join(names, " + ")
		for _, r := range roots {
			if homes[r] == nil || slices.ContainsFunc(homes[r], func(v *variant) bool { return chosen[v] }) {
				selections[i].roots = append(selections[i].roots, r)
			}
		}
	}
	return selections
}

// mostLike keeps clusters/staging/debug.yaml out of production, though it conflicts with nothing.
func (a axis) mostLike(r *root) (variants []*variant) {
	most := 1
	for _, v := range a {
		if score := likeness(r, v); score > most {
			most, variants = score, []*variant{v}
		} else if score == most {
			variants = append(variants, v)
		}
	}
	return variants
}

// clusters returns the roots that give anything to each cluster. All of them count for their own, "".
func (s selection) clusters() map[string][]*root {
	senders := map[string][]*root{"": s.roots}
	for _, r := range s.roots {
		for _, obj := range r.out.Objects {
			if obj.Cluster != "" && !slices.Contains(senders[obj.Cluster], r) {
				senders[obj.Cluster] = append(senders[obj.Cluster], r)
			}
		}
	}
	return senders
}

// merge keeps one of an object that several roots define: one that a GitOps object applies, if there is such.
func merge(roots []*root, cluster string) (m Manifests) {
	type first struct {
		index int
		root  *root
	}
	firsts := map[definition]first{}
	for _, r := range roots {
		for _, obj := range r.out.Objects {
			key := definition{obj.ID(), cluster, r.input}
			switch earlier, seen := firsts[key]; {
			case obj.Cluster != cluster:
			case !seen || obj.Name == "" || earlier.root == r:
				firsts[key] = first{len(m.Objects), r}
				m.Objects = append(m.Objects, obj)
			case m.Objects[earlier.index].Applier.Name == "" && obj.Applier.Name != "":
				m.Objects[earlier.index] = obj
			}
		}
		for _, problem := range r.out.Problems {
			if problem.Cluster == cluster {
				m.Problems = append(m.Problems, problem.Problem)
				if !problem.Whole {
					m.Gaps = append(m.Gaps, Gap{problem.Of, problem.Problem})
				}
			}
		}
		for _, unused := range r.out.Unused {
			if unused.Cluster == cluster {
				m.Unused = append(m.Unused, unused.UnusedValue)
			}
		}
	}
	return m
}
