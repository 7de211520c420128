package tree

import (
	"slices"
	"strings"

	"github.com/squall-k8s/squall/internal/source/render"
)

// definition is an object's place among those of one path on the command line. Several paths always add up.
type definition struct {
	render.ID
	cluster string
	input   *input
}

// rivalsOf returns, for each root that has any, the roots that define one of its objects differently.
func rivalsOf(roots []*root) map[*root][]*root {
	// form is one way in which an object is written, and the roots that write it so.
	type form struct {
		render.Object
		roots []*root
	}
	rivals, forms := map[*root][]*root{}, map[definition][]*form{}
	known := map[[2]*root]bool{}
	for _, r := range roots {
		for _, obj := range r.out.Objects {
			// Many applications declare the Namespace that they share, each with labels of its own.
			if len(roots) == 1 || obj.Name == "" || obj.Is("", "Namespace") || obj.Doubt != "" {
				continue
			}
			key, isNew := definition{obj.ID(), obj.Cluster, r.input}, true
			for _, f := range forms[key] {
				if f.Same(obj) {
					f.roots, isNew = append(f.roots, r), false
					continue
				}
				for _, other := range f.roots {
					if pair := [2]*root{r, other}; other != r && !known[pair] {
						known[pair] = true
						rivals[r], rivals[other] = append(rivals[r], other), append(rivals[other], r)
					}
				}
			}
			if isNew {
				forms[key] = append(forms[key], &form{obj, []*root{r}})
			}
		}
	}
	return rivals
}

// variant is the roots that stand for one name, such as every */prod.
type variant struct {
	// words are what sets its roots' paths apart from those of their rivals.
	words []string
	name  string
	roots []*root
}

// axis is variants of which a cluster has one. Unrelated conflicts make several.
type axis []*variant

// axesOf groups the roots that have rivals.
func axesOf(roots []*root, rivals map[*root][]*root) (axes []axis) {
	var variants []*variant
	variantOf := map[*root]*variant{}
	for _, r := range roots {
		if len(rivals[r]) == 0 {
			continue
		}
		words, path := distinction(r, rivals[r])
		i := slices.IndexFunc(variants, func(v *variant) bool {
			return slices.Equal(v.words, words) && !slices.ContainsFunc(rivals[r], func(rival *root) bool { return variantOf[rival] == v })
		})
		if i < 0 {
			i, variants = len(variants), append(variants, &variant{words: words, name: path})
		} else if variants[i].name != path && len(words) > 0 {
			variants[i].name = strings.Join(words, "/")
		}
		variants[i].roots, variantOf[r] = append(variants[i].roots, r), variants[i]
	}

	placed := map[*variant]bool{}
	for _, first := range variants {
		if placed[first] {
			continue
		}
		joined := axis{first}
		placed[first] = true
		for i := 0; i < len(joined); i++ {
			for _, r := range joined[i].roots {
				for _, rival := range rivals[r] {
					if v := variantOf[rival]; !placed[v] {
						joined, placed[v] = append(joined, v), true
					}
				}
			}
		}
		slices.SortStableFunc(joined, func(a, b *variant) int { return strings.Compare(a.name, b.name) })
		axes = append(axes, joined)
	}
	return axes
}
