package tree

import (
	"context"
	"slices"

	"github.com/squall-k8s/squall/internal/source/kustomize"
	"github.com/squall-k8s/squall/internal/source/render"
)

// Renderer renders one input many times, and reads again only what a Draft changes. It is for one goroutine.
type Renderer struct {
	*kustomize.Builder
	paths   []string
	options Options
	names   namer
}

// Draft is a change to the input that is not on disk.
type Draft struct {
	Overlay render.Overlay
	// Paths and Values come after those that were given.
	Paths, Values []string
}

// NewRenderer reads nothing yet.
func NewRenderer(paths []string, options Options) *Renderer {
	return &Renderer{paths: paths, options: options}
}

// Render is Read for a caller that needs objects of every kind, whole, and as a draft would leave them. Only saved
// clusters, archives and standard input are left to be streamed.
func (r *Renderer) Render(ctx context.Context, draft Draft) (Tree, error) {
	options := r.options
	options.Values = slices.Concat(options.Values, draft.Values)
	reading := newReading(ctx, options)
	if r.Builder == nil {
		r.Builder = reading.builder
	}
	reading.builder, reading.whole, r.Overlay = r.Builder, true, draft.Overlay
	defer func() { r.Overlay, r.names = nil, namer{reading.inputs, options} }()
	return reading.read(slices.Concat(r.paths, draft.Paths))
}

// Name returns an absolute path as the user would type it. Render must have succeeded.
func (r *Renderer) Name(path string) string { return r.names.path(path) }
