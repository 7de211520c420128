package tree

import (
	"bytes"
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/squall-k8s/squall/internal/object"
	"github.com/squall-k8s/squall/internal/source/gitops"
	"github.com/squall-k8s/squall/internal/source/helm"
	"github.com/squall-k8s/squall/internal/source/kustomize"
	"github.com/squall-k8s/squall/internal/source/render"
)

// reading is one call of Read or Render.
type reading struct {
	ctx context.Context
	Options
	builder *kustomize.Builder
	// whole has plain files kept as objects, which Read would stream.
	whole    bool
	values   []render.Values
	inputs   []*input
	roots    []*root
	streamed []string
	links    []link
	// passedOver belongs to every environment.
	passedOver []object.Problem
	// inCluster is nil but for ReadRepository.
	inCluster *gitops.InCluster
}

func newReading(ctx context.Context, options Options) *reading {
	workspace := render.NewWorkspace(helm.Fetcher{CacheDir: options.CacheDir, Allowed: options.Fetch}, options.KubeVersion)
	return &reading{ctx: ctx, Options: options, builder: &kustomize.Builder{Workspace: workspace}}
}

func (r *reading) read(paths []string) (Tree, error) {
	return withinMemory(r.ctx, strings.Join(paths, ", "), maxRenderBytes, func(ctx context.Context) (Tree, error) {
		r.ctx = ctx
		return r.render(paths)
	})
}

func (r *reading) render(paths []string) (Tree, error) {
	if err := r.readValues(); err != nil {
		return Tree{}, err
	}
	for _, path := range paths {
		if err := r.add(path, len(paths) > 1); err != nil {
			return Tree{}, err
		}
	}
	roots := r.resolve()
	if err := r.ctx.Err(); err != nil {
		return Tree{}, err
	}
	if len(r.values) > 0 && !slices.ContainsFunc(roots, func(root *root) bool { return root.kind == chartRoot }) {
		return Tree{}, errors.New("--values and --set need a chart, and -f gives none but those that Flux, Argo CD or a kustomization installs")
	}
	r.reportEmpty(roots)
	r.reportLinks(roots)

	names := namer{r.inputs, r.Options}
	tree := Tree{Streamed: r.streamed}
	applied := map[string]bool{}
	for _, root := range roots {
		tree.Roots = append(tree.Roots, names.path(root.Path))
		for _, path := range root.applied {
			applied[names.path(path)] = true
		}
	}
	delete(applied, "")
	tree.Applied = slices.Sorted(maps.Keys(applied))
	for _, manifests := range environments(roots, len(r.streamed) > 0) {
		manifests.Problems, manifests.Gaps = append(manifests.Problems, r.passedOver...), nil
		tree.Environments = append(tree.Environments, finish(manifests, names))
	}
	return tree, nil
}

// readValues makes a fault in a flag an error, where one in a chart is only a problem.
func (r *reading) readValues() error {
	for _, file := range r.Values {
		r.values = append(r.values, render.Values{File: file})
	}
	for _, expression := range r.Set {
		r.values = append(r.values, render.Values{Set: expression})
	}
	for _, values := range r.values {
		if _, err := values.Layer(r.builder.Overlay); err != nil {
			return err
		}
	}
	return nil
}

// reportEmpty keeps a path that gave nothing from passing for one with no faults.
func (r *reading) reportEmpty(roots []*root) {
	for _, in := range r.inputs {
		own := slices.DeleteFunc(slices.Clone(roots), func(root *root) bool { return root.input != in })
		if len(own) > 0 && !slices.ContainsFunc(own, func(root *root) bool { return len(root.out.Objects)+len(root.out.Problems) > 0 }) {
			own[0].out.Report(object.Origin{File: in.path}, "it holds no Kubernetes objects")
		}
	}
}

// finish readies an environment to leave the package.
func finish(m Manifests, names namer) Manifests {
	for i := range m.Objects {
		obj := &m.Objects[i]
		if obj.Twin != nil {
			twin := *obj
			twin.JSON = obj.Twin
			gitops.Stamp(&twin)
			twin.DropSecretValues()
			obj.Twin = twin.JSON
		}
		gitops.Stamp(obj)
		obj.DropSecretValues()
		if bytes.Equal(obj.Twin, obj.JSON) {
			obj.Twin = nil
		}
		obj.Trail.File, obj.Origin.File = obj.Origin.File, names.path(obj.Origin.File)
	}
	var coverage object.Coverage // it sorts, and drops repeats
	for _, problem := range m.Problems {
		coverage.Report(names.problem(problem))
	}
	for i := range m.Gaps {
		m.Gaps[i].Problem = names.problem(m.Gaps[i].Problem)
	}
	m.Problems = coverage.Problems()
	seen := map[UnusedValue]bool{}
	m.Unused = slices.DeleteFunc(m.Unused, func(value UnusedValue) bool {
		defer func() { seen[value] = true }()
		return seen[value]
	})
	for i := range m.Unused {
		m.Unused[i].Origin.File = names.path(m.Unused[i].Origin.File)
	}
	return m
}
