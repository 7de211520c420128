package tree

import (
	"cmp"
	"regexp"
	"slices"

	"github.com/squall-k8s/squall/internal/object"
	"github.com/squall-k8s/squall/internal/source/gitops"
	"github.com/squall-k8s/squall/internal/source/kustomize"
	"github.com/squall-k8s/squall/internal/source/render"
)

// maxRounds bounds a chain of ConfigMaps and sources, each needed to render the next.
const maxRounds = 8

type rootKind int

// Charts come last, as one that something else installs should not be rendered with its defaults first.
const (
	// clusterRoot is a GitOps object that only the cluster has. Its path is what it applies.
	clusterRoot rootKind = iota
	kustomizationRoot
	fileRoot
	chartRoot
)

// root is a file, kustomization or chart that is applied as it stands, unless another root turns out to reach it.
type root struct {
	Path  string
	kind  rootKind
	input *input
	// streamed says that its objects reach the sinks another way, and are here only to be referred to.
	streamed bool
	// borrowed says that it stays a root though other kustomizations build on it.
	borrowed bool
	// covered says that it lies under a kustomization that does not list it.
	covered bool
	// seed is what it holds itself, and out that with all that its GitOps objects apply.
	seed, out render.Output
	seeded    bool
	applied   []string
}

func (r *reading) addRoot(in *input, kind rootKind, path string) *root {
	added := &root{Path: path, kind: kind, input: in, seeded: kind == fileRoot}
	r.roots = append(r.roots, added)
	return added
}

func (root *root) hasEntries() bool { return slices.ContainsFunc(root.seed.Objects, gitops.IsEntry) }

func (root *root) with(objects []render.Object) gitops.Root {
	return gitops.Root{Path: root.Path, Given: root.input.dir, Objects: objects}
}

// file is what another root lists as used if it reaches this one.
func (root *root) file() string {
	switch root.kind {
	case kustomizationRoot:
		return cmp.Or(kustomize.FileIn(root.Path), root.Path)
	case clusterRoot:
		return gitops.ClusterOrigin.File
	}
	return root.Path
}

func (r *reading) seed(root *root) {
	if root.seeded {
		return
	}
	root.seeded = true
	var out render.Output
	var err error
	what, namespace := "the kustomization", ""
	if root.kind == chartRoot {
		install := r.installOf(root.Path)
		what, namespace = "the chart", install.Namespace
		out, err = r.builder.Install(r.ctx, install)
	} else {
		out, err = r.builder.Build(r.ctx, kustomize.Request{Dir: root.Path})
	}
	if root.seed.Add(out); err != nil {
		root.seed.NotRendered(object.Origin{File: root.file()}, what, err)
	} else {
		root.seed.DefaultNamespace(namespace)
	}
}

// installOf says how a chart is installed that no GitOps object or kustomization names.
func (r *reading) installOf(path string) render.Install {
	install := render.Install{Chart: render.ChartSource{Path: path}, Namespace: r.Namespace, Discovers: true, CRDs: true, Values: r.values}
	if len(r.Releases) == 0 {
		return install
	}
	chart, _, err := r.builder.Release(r.ctx, install)
	if err != nil {
		return install // which fails in the same way
	}
	versioned := regexp.MustCompile("^" + regexp.QuoteMeta(chart.Name()) + `-v?\d`)
	for _, release := range r.Releases {
		isIts := versioned.MatchString(release.Chart) || release.Chart == "" && release.Name == chart.Name()
		if isIts && (install.Release == "" || release.Namespace == r.Namespace) {
			install.Release, install.Namespace = release.Name, release.Namespace
		}
	}
	return install
}

// resolve returns the roots that no other reaches, each with all that it applies.
func (r *reading) resolve() (kept []*root) {
	slices.SortStableFunc(r.roots, func(a, b *root) int { return cmp.Compare(a.kind, b.kind) })
	var known []gitops.Root
	for _, root := range r.roots {
		if root.kind != chartRoot {
			r.seed(root)
			known = append(known, root.with(root.seed.Objects))
		}
	}
	catalog := gitops.NewCatalog(known, r.inCluster)
	for range maxRounds {
		kept, known = r.expand(catalog), nil
		if !slices.ContainsFunc(kept, (*root).hasEntries) {
			break
		}
		for _, root := range kept {
			known = append(known, root.with(root.out.Objects))
		}
		next := gitops.NewCatalog(known, r.inCluster)
		if next.Equal(catalog) {
			break
		}
		catalog = next
	}
	return slices.DeleteFunc(kept, func(root *root) bool { return root.streamed })
}

// expand goes through the roots in order. It skips one that is already reached, and drops one that is reached later.
// A root is reached only from its own path on the command line, or by a GitOps object.
func (r *reading) expand(catalog *gitops.Catalog) (kept []*root) {
	type use struct {
		by   *input
		file string
	}
	users := map[use]*root{}
	isReached := func(root *root) bool {
		file := root.file()
		user := cmp.Or(users[use{nil, file}], root)
		return user != root || !root.borrowed && cmp.Or(users[use{root.input, file}], root) != root
	}
	for _, root := range r.roots {
		if isReached(root) {
			continue
		}
		r.seed(root)
		own := render.Output{Objects: root.seed.Objects, Varies: root.seed.Varies}
		if r.builder.Compared {
			own.Objects = slices.Clone(own.Objects)
			r.builder.StandInForEncrypted(&own)
		}
		if root.out = own; root.hasEntries() && !root.streamed {
			root.out = gitops.Expand(r.ctx, r.builder, catalog, root.with(own.Objects))
		}
		root.applied = root.out.Used
		root.out.Add(render.Output{Problems: root.seed.Problems, Unused: root.seed.Unused, Varies: own.Varies})
		for _, file := range root.seed.Used {
			users[use{root.input, file}] = root
		}
		for _, file := range root.applied {
			users[use{nil, file}] = root
		}
		kept = append(kept, root)
	}
	return slices.DeleteFunc(kept, isReached)
}
