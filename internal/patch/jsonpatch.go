package patch

import (
	"slices"
	"strconv"

	"github.com/go-json-experiment/json/jsontext"
)

// Operation is one of an RFC 6902 patch.
type Operation struct {
	Op    string         `json:"op"`
	From  string         `json:"from,omitzero"`
	Path  string         `json:"path"`
	Value jsontext.Value `json:"value,omitzero"`
}

// JSONPatch returns the operations that do to a document what ops do. They quote nothing from it but the names of
// list items, each of which they test, so that they fail if the list has changed.
func JSONPatch(document jsontext.Value, ops []Op) (operations []Operation, err error) {
	// locate follows a path as far as it exists, and returns the pointer of the next step.
	locate := func(path Path) (pointer string, rest Path) {
		at := document
		for i, step := range path {
			var index int
			at, index = child(at, step)
			if pointer += "/" + step.token(index); at == nil {
				return pointer, path[i:]
			} else if step.Equals == "" {
				continue
			}
			test := Operation{Op: "test", Path: pointer + "/" + step.Key, Value: Get(at, Path{{Key: step.Key}})}
			if !slices.ContainsFunc(operations, func(o Operation) bool { return o.Op == test.Op && o.Path == test.Path }) {
				operations = append(operations, test)
			}
		}
		return pointer, nil
	}
	for _, op := range ops {
		pointer, missing := locate(op.Path)
		next, _, err := Apply(document, []Op{op})
		switch {
		case err != nil:
			return nil, err
		case op.From != nil:
			from, _ := locate(op.From)
			operations = append(operations, Operation{Op: "copy", From: from, Path: pointer})
		case op.Value == nil && missing == nil:
			operations = append(operations, Operation{Op: "remove", Path: pointer})
		case op.Value == nil:
		case missing == nil:
			operations = append(operations, Operation{Op: "replace", Path: pointer, Value: op.Value})
		default:
			operations = append(operations, Operation{Op: "add", Path: pointer, Value: Get(next, op.Path[:len(op.Path)-len(missing)+1])})
		}
		document = next
	}
	return operations, nil
}

// Tokens returns those of the JSON pointer of a path in a document. That of a missing item is "-".
func Tokens(document jsontext.Value, path Path) (tokens []string) {
	for _, step := range path {
		var index int
		document, index = child(document, step)
		tokens = append(tokens, step.token(index))
	}
	return tokens
}

func (s Step) token(index int) string {
	switch {
	case s.Equals == "":
		return string(jsontext.Pointer("").AppendToken(s.Key)[1:])
	case index < 0:
		return "-"
	}
	return strconv.Itoa(index)
}
