// Package gitops renders what Flux and Argo CD would apply, starting from their own objects in a repository.
package gitops

import (
	"context"
	"fmt"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/squall-k8s/squall/internal/object"
	"github.com/squall-k8s/squall/internal/source/kustomize"
	"github.com/squall-k8s/squall/internal/source/render"
)

// Limits on what one root leads to.
const (
	// MaxDepth bounds GitOps objects that apply one another.
	MaxDepth = 16
	// MaxEntries bounds how many are followed, and how many Applications one generator makes.
	MaxEntries = 10_000
)

const argoGroup = "argoproj.io"

// Root is a file, kustomization or chart that nothing else applies, and the objects that it holds.
type Root struct {
	Path string
	// Given is the directory that the user named, or that of the file.
	Given   string
	Objects []render.Object
}

// IsEntry reports whether obj tells a GitOps tool to apply more. One from an API server has done so already.
func IsEntry(obj render.Object) bool { return followerOf(obj) != nil }

func followerOf(obj render.Object) func(*expansion, render.Object) (render.Output, error) {
	switch {
	case obj.Served, obj.Remote:
	case isKind(obj, object.FluxKustomizations):
		return (*expansion).kustomization
	case isKind(obj, object.HelmReleases):
		return (*expansion).helmRelease
	case isKind(obj, object.Applications):
		return (*expansion).application
	case obj.Is(argoGroup, "ApplicationSet"):
		return (*expansion).applicationSet
	}
	return nil
}

func isKind(obj render.Object, kind object.Kind) bool {
	return obj.Is(kind.Info().Group, kind.Info().Kind)
}

// expansion follows the entries of one root.
type expansion struct {
	ctx context.Context
	*kustomize.Builder
	catalog *Catalog
	root    Root
}

// Expand returns the root's objects and all that they lead to. The tools' marks are left to Stamp, so that objects
// can be compared first.
func Expand(ctx context.Context, builder *kustomize.Builder, catalog *Catalog, root Root) render.Output {
	e := &expansion{ctx, builder, catalog, root}
	out := render.Output{Objects: slices.Clone(root.Objects)}
	followed := map[entryKey]bool{}
	for depth, start := 0, 0; start < len(out.Objects); depth++ {
		level := out.Objects[start:]
		start = len(out.Objects)
		for _, entry := range level {
			follow := followerOf(entry)
			if follow == nil || ctx.Err() != nil {
				continue
			}
			key := keyOf(entry)
			if followed[key] {
				continue
			}
			followed[key] = true
			if depth >= MaxDepth || len(followed) > MaxEntries {
				out.NotRendered(entry.Origin, entry.String(), fmt.Errorf("GitOps objects apply one another more than %d deep, or number more than %d", MaxDepth, MaxEntries))
				return finalForms(out)
			}
			out.Add(e.follow(entry, follow))
		}
	}
	return finalForms(out)
}

// entryKey lets an entry that applies itself be followed once, or twice if it changes itself.
type entryKey struct {
	placedID
	spec string
}

type placedID struct {
	render.ID
	cluster string
}

func keyOf(entry render.Object) entryKey {
	var fields struct {
		Spec jsontext.Value `json:"spec"`
	}
	_ = entry.Decode(&fields) // any JSON fits
	_ = fields.Spec.Canonicalize()
	return entryKey{placedID{entry.ID(), entry.Cluster}, string(fields.Spec)}
}

// follow renders an entry, and says of each object what applies it and where.
func (e *expansion) follow(entry render.Object, follow func(*expansion, render.Object) (render.Output, error)) render.Output {
	out, err := follow(e, entry)
	if err != nil {
		out.Objects, out.Unused = nil, nil
		out.NotDeployed(entry, entry.String(), err)
		if e.Compared {
			out.MayReach(e.reachOfFailed(entry, out.Used)...)
		}
	}
	for i := range out.Problems {
		out.Problems[i].Of = entry.ID()
	}
	e.StandInForEncrypted(&out)
	cluster := destinationOf(entry)
	if kind, ok := object.Lookup(entry.APIVersion, entry.Kind); ok {
		for i := range out.Objects {
			out.Objects[i].Applier = object.Deployer{Kind: kind, Namespace: entry.Namespace, Name: entry.Name}
		}
	}
	out.SendTo(cluster)
	if cluster != entry.Cluster {
		// A model of that cluster needs to know where its workloads come from.
		entry.Cluster, entry.Remote = cluster, true
		out.Objects = append(out.Objects, entry)
	}
	return out
}

// partly keeps what an entry gave, where only one of its independent parts failed.
func partly(entry render.Object, out render.Output, err error) (render.Output, error) {
	if err != nil && len(out.Objects) > 0 {
		out.NotDeployed(entry, "part of "+entry.String(), err)
		return out, nil
	}
	return out, err
}

// finalForms keeps the last of each object, as what an entry renders comes after the file that it is written in.
func finalForms(out render.Output) render.Output {
	seen, applied := map[placedID]bool{}, map[object.Origin]bool{}
	var kept []render.Object
	for _, obj := range slices.Backward(out.Objects) {
		id := placedID{obj.ID(), obj.Cluster}
		applied[obj.Origin] = applied[obj.Origin] || obj.Applier.Name != ""
		lacksNamespace := obj.Applier.Name == "" && obj.Namespace == "" && applied[obj.Origin]
		if !lacksNamespace && (obj.Name == "" || !seen[id]) {
			seen[id] = true
			kept = append(kept, obj)
		}
	}
	slices.Reverse(kept)
	out.Objects = kept
	return out
}

// Stamp adds the marks of whatever applies obj.
func Stamp(obj *render.Object) {
	obj.Mark(obj.Applier.Marks(obj.GroupVersionKind().GroupKind(), object.Key{Namespace: obj.Namespace, Name: obj.Name}))
}
