package tree

import (
	"bytes"
	"cmp"
	"slices"

	"github.com/squall-k8s/squall/internal/object"
	"github.com/squall-k8s/squall/internal/source/render"
)

const unknownDoubt = "its name, or whether it is made at all, depends on what squall cannot know, such as a Secret or the state of the cluster"

// addTwins renders the roots again with other stand-ins, if any was used. All that used none is remembered.
func (r *repositoryReading) addTwins(roots []*root) {
	if !slices.ContainsFunc(roots, func(root *root) bool { return root.out.Varies }) {
		return
	}
	twins := make([]*root, len(roots))
	for i, first := range roots {
		twins[i] = new(*first)
		if twins[i].out = (render.Output{}); first.seed.Varies {
			twins[i].seed, twins[i].seeded = render.Output{}, false
		}
	}
	r.builder.Twin = true
	r.resolveOnly(twins)
	r.builder.Twin = false
	for i, root := range roots {
		pair(&root.out, twins[i].out.Objects)
	}
}

// pair gives each object its twin. One that only either rendering has is in doubt.
func pair(out *render.Output, twins []render.Object) {
	type placed struct {
		render.ID
		cluster string
	}
	type written struct {
		at      object.Origin
		kind    string
		applier object.Deployer
	}
	unpaired := map[placed][]render.Object{}
	for _, twin := range twins {
		key := placed{twin.ID(), twin.Cluster}
		unpaired[key] = append(unpaired[key], twin)
	}
	writtenAs := func(obj render.Object) written { return written{obj.Origin, obj.Kind, obj.Applier} }
	lone, renamed := map[written]render.Object{}, map[written]bool{}
	out.Objects = slices.Clone(out.Objects)
	for i := range out.Objects {
		obj := &out.Objects[i]
		key := placed{obj.ID(), obj.Cluster}
		if len(unpaired[key]) == 0 {
			lone[writtenAs(*obj)], obj.Doubt = *obj, cmp.Or(obj.Doubt, unknownDoubt)
			continue
		}
		twin := unpaired[key][0]
		unpaired[key], obj.Doubt = unpaired[key][1:], cmp.Or(obj.Doubt, twin.Doubt)
		if !bytes.Equal(twin.JSON, obj.JSON) {
			twin.DropSOPS()
			obj.Twin = twin.JSON
		}
	}
	for _, twin := range twins {
		if len(unpaired[placed{twin.ID(), twin.Cluster}]) == 0 {
			continue
		}
		first, isRenamed := lone[writtenAs(twin)]
		switch {
		case !isRenamed && twin.Applier.Name != "" && !hasApplier(out.Objects, twin.Applier):
			// Its applier is already reported as not rendered, or has a name that is not known.
		case !isRenamed:
			twin.Doubt = cmp.Or(twin.Doubt, unknownDoubt)
			out.Objects = append(out.Objects, twin)
		case first.Doubt == "" && !renamed[writtenAs(twin)]:
			renamed[writtenAs(twin)] = true
			reportRenamed(out, first)
		}
	}
}

func hasApplier(objects []render.Object, applier object.Deployer) bool {
	return slices.ContainsFunc(objects, func(obj render.Object) bool { return obj.Applier == applier })
}

// reportRenamed keeps the object that the cluster has, under its real name, from being taken for unmanaged.
func reportRenamed(out *render.Output, obj render.Object) {
	problem := render.Problem{Cluster: obj.Cluster, Problem: object.Problem{
		Source: obj.Origin.File, Line: obj.Origin.Line, Cause: "the name of " + obj.String() + " depends on what squall cannot know, such as a Secret",
	}}
	if by := obj.Applier; by.Name != "" {
		problem.Of = render.ID{Group: by.Kind.Info().Group, Kind: by.Kind.Info().Kind, Namespace: by.Namespace, Name: by.Name}
	}
	out.Problems = append(slices.Clip(out.Problems), problem)
}
