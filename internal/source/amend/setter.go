package amend

import (
	"slices"
	"strings"

	"github.com/squall-k8s/squall/internal/patch"
)

// setter returns op as a write to the last patch or replicas entry that sets its field, if any does.
func (a *attempt) setter(obj *subject, op patch.Op) (write, bool) {
	for _, s := range a.stages(obj) {
		if w, ok := s.replicasEntry(obj, op); ok {
			return w, true
		}
		for _, p := range slices.Backward(s.patches) {
			if moved, ok := p.sets(obj, op); ok && s.picks(p.target, obj) {
				return write{p.spot, moved, p.document}, true
			}
		}
	}
	return write{}, false
}

func (s stage) replicasEntry(obj *subject, op patch.Op) (write, bool) {
	scalable := slices.Contains([]string{"Deployment", "StatefulSet", "ReplicaSet", "ReplicationController"}, obj.Kind)
	if !scalable || op.Value == nil || op.Path.String() != "spec.replicas" {
		return write{}, false
	}
	for _, entry := range s.Replicas {
		if slices.Contains([]string{obj.Onward().Name, s.name, s.NamePrefix + s.name + s.NameSuffix}, entry.Name) {
			return write{spot: spot{file: s.file}, op: patch.Op{Path: patch.Keys("replicas").Item("name", entry.Name).Keys("count"), Value: op.Value}}, true
		}
	}
	return write{}, false
}

// sets returns op as one on the patch itself, if the patch decides that field.
func (p patchDocument) sets(obj *subject, op patch.Op) (patch.Op, bool) {
	if p.document.Kind() != '[' {
		decides := patch.Get(p.document, wholeAt(op.Path)) != nil
		// A copy belongs with its original.
		return op, decides || op.From != nil && patch.Get(p.document, op.From) != nil
	}
	tokens := patch.Tokens(obj.JSON, op.Path)
	for n := len(tokens); n > 0 && op.From == nil; n-- {
		value := patch.Path(nil).Item("path", "/"+strings.Join(tokens[:n], "/")).Keys("value")
		if tokens[n-1] != "-" && patch.Get(p.document, value) != nil && string(patch.Get(p.document, value[:1].Keys("op"))) != `"test"` {
			return patch.Op{Path: slices.Concat(value, op.Path[n:]), Value: op.Value}, true
		}
	}
	return op, false
}

// wholeAt cuts a path short at a list that a strategic merge patch replaces whole.
func wholeAt(path patch.Path) patch.Path {
	for i, step := range path {
		if step.Equals != "" && step.Key != "name" && step.Key != "topologyKey" {
			return path[:i]
		}
	}
	return path
}
