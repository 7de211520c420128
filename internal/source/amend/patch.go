package amend

import (
	"regexp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/squall-k8s/squall/internal/patch"
)

// ownPatch is a new patch for one object. It is a JSON patch, as a strategic merge would replace a list of
// tolerations, reorder containers, and could not copy a field without spelling it out.
type ownPatch struct {
	subject    *subject
	file       *file
	operations []operation
}

// operation is one of RFC 6902.
type operation struct {
	Op    string         `json:"op"`
	From  string         `json:"from,omitzero"`
	Path  string         `json:"path"`
	Value jsontext.Value `json:"value,omitzero"`
}

// inPatch adds a change to the patch for its object, which is document before the change.
func (a *attempt) inPatch(c *change, document jsontext.Value) error {
	outermost := a.stages(c.subject)[0]
	if outermost.file.locked != nil {
		return outermost.file.locked
	}
	for _, op := range c.ops {
		// Kustomize applies replicas after patches.
		if w, ok := outermost.replicasEntry(c.subject, op); ok {
			a.write(c, w.spot, w.op)
		} else if p := a.patchFor(c, outermost); p.subject == c.subject { // for a twin in another environment it is written already
			p.add(document, op)
			a.writeFile(c, p.file, marshal(p.operations))
		}
		document, _, _ = patch.Apply(document, []patch.Op{op}) // place has tried it
	}
	return nil
}

func (a *attempt) patchFor(c *change, s stage) *ownPatch {
	t := target{s.dir, c.subject.Kind, s.namespace, s.name}
	if a.patches[t] == nil {
		a.patches[t] = &ownPatch{subject: c.subject, file: a.newFile(s.dir, s.name, t.Kind, "patch")}
	}
	p := a.patches[t]
	type selector struct {
		Kind      string `json:"kind"`
		Name      string `json:"name"`
		Namespace string `json:"namespace,omitzero"`
	}
	entry := struct {
		Path   string   `json:"path"`
		Target selector `json:"target"`
	}{p.file.base(), selector{t.Kind, regexp.QuoteMeta(t.Name), regexp.QuoteMeta(t.Namespace)}}
	a.write(c, spot{file: s.file}, patch.Op{Path: patch.Keys("patches").Item("path", entry.Path), Value: marshal(entry)})
	return p
}

// add takes an op that changes document.
func (p *ownPatch) add(document jsontext.Value, op patch.Op) {
	changed, _, _ := patch.Apply(document, []patch.Op{op}) // place has tried it
	// The operation is on the first thing that is missing.
	path := op.Path
	for len(path) > 1 && patch.Get(document, path[:len(path)-1]) == nil {
		path = path[:len(path)-1]
	}
	next := operation{Op: "add", Path: p.guarded(document, path), Value: patch.Get(changed, path)}
	switch {
	case op.From != nil && len(path) < len(op.Path):
		p.add(document, patch.Op{Path: op.Path, Value: jsontext.Value("{}")})
		fallthrough
	case op.From != nil:
		next = operation{Op: "copy", From: p.guarded(document, op.From), Path: p.guarded(changed, op.Path)}
	case next.Value == nil:
		next.Op = "remove"
	case path[len(path)-1].Equals != "" && patch.Get(document, path) != nil:
		next.Op = "replace" // to add would be to insert
	}
	p.operations = append(p.operations, next)
}

// guarded returns a JSON pointer, and has the patch test each index in it. If the base is reordered one day, the
// build then fails and does not change the wrong item.
func (p *ownPatch) guarded(document jsontext.Value, path patch.Path) string {
	tokens := patch.Tokens(document, path)
	for i, step := range path {
		if step.Equals == "" || tokens[i] == "-" {
			continue
		}
		test := operation{Op: "test", Path: "/" + strings.Join(tokens[:i+1], "/") + "/" + step.Key, Value: marshal(step.Equals)}
		if !slices.ContainsFunc(p.operations, func(o operation) bool { return o.Path == test.Path && same(o.Value, test.Value) }) {
			p.operations = append(p.operations, test)
		}
	}
	return "/" + strings.Join(tokens, "/")
}

// marshal is for types that cannot fail.
func marshal[T any](value T) jsontext.Value {
	text, _ := json.Marshal(value, json.Deterministic(true), jsontext.AllowInvalidUTF8(true))
	return text
}
