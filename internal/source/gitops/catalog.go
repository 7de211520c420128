package gitops

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/squall-k8s/squall/internal/object"
	"github.com/squall-k8s/squall/internal/source/render"
)

const (
	fluxSourceGroup    = "source.toolkit.fluxcd.io"
	fluxGeneratorGroup = "source.extensions.fluxcd.io"
)

// Catalog has the objects that entries refer to: sources, ConfigMaps and Secrets. Those may themselves come out of
// an entry, so a tree is expanded again with the catalog of the last result, until that stays the same.
type Catalog struct {
	listed map[listing][]listedObject
	// inCluster fills in what the roots lack.
	inCluster *InCluster
	repositories
	digest [sha256.Size]byte
}

type listing struct{ kind, name string }

type listedObject struct {
	render.Object
	root string
}

// NewCatalog indexes the objects of all the roots. inCluster may be nil.
func NewCatalog(roots []Root, inCluster *InCluster) *Catalog {
	c := &Catalog{listed: map[listing][]listedObject{}, inCluster: inCluster, repositories: newRepositories()}
	digest := sha256.New()
	for _, root := range roots {
		for _, obj := range root.Objects {
			for _, key := range listingsOf(obj) {
				c.listed[key] = append(c.listed[key], listedObject{obj, root.Path})
				fmt.Fprintf(digest, "%q %s\n", root.Path, obj.JSON)
			}
		}
	}
	for _, root := range roots {
		for _, obj := range root.Objects {
			for _, use := range c.gitUses(root, obj) {
				c.vote(root, use)
			}
		}
	}
	fmt.Fprint(digest, c.votes)
	digest.Sum(c.digest[:0])
	return c
}

// Equal reports whether expanding with other would give the same.
func (c *Catalog) Equal(other *Catalog) bool { return c.digest == other.digest }

func listingsOf(obj render.Object) (keys []listing) {
	switch {
	case obj.Is("", "ConfigMap"), obj.Is("", "Secret"), obj.GroupVersionKind().Group == fluxSourceGroup:
		keys = append(keys, listing{obj.Kind, obj.Name})
	case obj.Is(fluxGeneratorGroup, "ArtifactGenerator"):
		var generator artifactGenerator
		_ = obj.Decode(&generator) // reported when it is used
		for _, artifact := range generator.Spec.Artifacts {
			keys = append(keys, listing{"ExternalArtifact", artifact.Name})
		}
	}
	return keys
}

// find resolves a reference from an object of root. Where several clusters each have such an object, the one whose
// root is nearest belongs to the same cluster. A namespace that is left out may be filled in later, so it fits any.
func (c *Catalog) find(root Root, from render.Object, ref object.Reference) (found render.Object, err error) {
	namespace, best := cmp.Or(ref.Namespace, from.Namespace), -1
	for _, candidate := range c.listed[listing{ref.Kind, ref.Name}] {
		if namespace != "" && candidate.Namespace != "" && candidate.Namespace != namespace {
			continue
		}
		if score := nearness(root.Path, candidate.root); score > best {
			found, best = candidate.Object, score
		}
	}
	if best < 0 {
		if found, ok := c.inCluster.find(ref, namespace); ok {
			return found, nil
		}
		return found, fmt.Errorf("%s %s is not in the input", ref.Kind, strings.TrimPrefix(namespace+"/"+ref.Name, "/"))
	}
	return found, nil
}

// nearness goes by how far two paths run together, and then by the names that they share, as */prod do.
func nearness(a, b string) (score int) {
	const perLevel = 1000
	these, those := strings.Split(filepath.ToSlash(a), "/"), strings.Split(filepath.ToSlash(b), "/")
	for len(these) > 0 && len(those) > 0 && these[0] == those[0] {
		these, those, score = these[1:], those[1:], score+perLevel
	}
	for _, name := range these {
		if slices.Contains(those, name) {
			score++
		}
	}
	return score
}
