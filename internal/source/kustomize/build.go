// Package kustomize builds kustomizations with the kustomize libraries.
//
// Those would run git and helm, reach the network and expand aliases without bound. So they never see the disk: a
// plan first reads, checks and fetches all that a kustomization refers to, and they build from its copy in memory.
package kustomize

import (
	"context"
	"errors"
	"fmt"

	"sigs.k8s.io/kustomize/api/types"

	"github.com/squall-k8s/squall/internal/source/render"
)

// Limits on one build.
const (
	// MaxDepth bounds kustomizations within one another.
	MaxDepth = 32
	// MaxKustomizations bounds how many are visited, counting a base each time that it is used.
	MaxKustomizations = 2000
)

// Request says what to build.
type Request struct {
	// Dir holds the kustomization, unless Generated is set.
	Dir string
	// Generated builds one that is written nowhere, from Overlay's resources and Objects.
	Generated bool
	Objects   []render.Object
	// Overlay is edited into the kustomization, as Flux and Argo CD do with their own fields.
	Overlay types.Kustomization
	// Mounts are set where Dir is part of an artifact that was put together from several directories.
	Mounts Mounts
	// Discovers goes to its charts, which Argo CD tells the kinds of the cluster.
	Discovers bool
}

// Builder remembers what it has built. It is for one goroutine.
type Builder struct {
	*render.Workspace
	built   render.Memo[render.Output]
	fetched render.Memo[string]
}

// Build leaves out, and reports, a resource or chart that cannot be had, as the others do not depend on it. Any
// other gap could change every object, so it is an error, and the output then has no objects.
func (b *Builder) Build(ctx context.Context, request Request) (render.Output, error) {
	overlay, twin := b.Overlay, b.Twin
	b.Overlay, b.Twin = nil, false
	out, err := b.build(ctx, request, nil)
	b.Overlay, b.Twin = overlay, twin
	if part := overlay.Concerning(out.Used); len(part) > 0 || twin && out.Varies {
		return b.build(ctx, request, part)
	}
	return out, err
}

// build is remembered by the part of the overlay that concerns it, so that a change to one build spares the others.
func (b *Builder) build(ctx context.Context, request Request, part render.Overlay) (render.Output, error) {
	return b.built.Do([]any{request, part, b.Twin}, func() (render.Output, error) {
		p := newPlan(ctx, b, request.Mounts)
		p.discovers = request.Discovers
		root := p.visit(place{dir: request.Dir}, &request)
		var objects []render.Object
		if p.err == nil {
			if objects, p.err = p.run(root); p.err != nil && len(p.omitted.Problems) > 0 {
				p.err = fmt.Errorf("%s; without it: %w", p.omitted.Problems[0].Cause, p.err)
			}
		}
		if p.err == nil {
			p.out.Objects = objects
			p.out.Add(p.omitted)
		} else {
			for _, problem := range p.omitted.Problems {
				p.reach = append(p.reach, problem.Reach...)
			}
			p.err = render.ReachError{Cause: p.err, Reach: p.reach}
		}
		return p.out, errors.Join(p.err, ctx.Err())
	})
}
