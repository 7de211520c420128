package patch

import (
	"bytes"
	"fmt"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

type mapping = map[string]jsontext.Value

// Get returns what a path leads to, or nil. A null counts as missing.
func Get(document jsontext.Value, path Path) jsontext.Value {
	for _, step := range path {
		document, _ = child(document, step)
	}
	return document
}

// RefOf names the object that a document is.
func RefOf(document jsontext.Value) Ref {
	text := func(dotted string) (value string) {
		_ = json.Unmarshal(Get(document, Keys(dotted)), &value) // what is missing is ""
		return value
	}
	return Ref{APIVersion: text("apiVersion"), Kind: text("kind"), Namespace: text("metadata.namespace"), Name: text("metadata.name")}
}

// child also returns the index of an item, or -1.
func child(parent jsontext.Value, step Step) (found jsontext.Value, index int) {
	if step.Equals == "" {
		found, _ = member(parent, step.Key)
		return found, -1
	}
	var items []jsontext.Value
	_ = json.Unmarshal(parent, &items) // what is no list has no items
	if index = indexOf(items, step); index >= 0 {
		found = items[index]
	}
	return found, index
}

// member returns a part of the parent's own bytes, and where that ends. What is no mapping has no members.
func member(parent jsontext.Value, key string) (found jsontext.Value, end int) {
	d := jsontext.NewDecoder(bytes.NewBuffer(parent), jsontext.AllowDuplicateNames(true))
	if open, err := d.ReadToken(); err != nil || open.Kind() != '{' {
		return nil, 0
	}
	for d.PeekKind() == '"' {
		name, err := d.ReadToken()
		wanted := err == nil && name.String() == key
		switch value, err := d.ReadValue(); {
		case err != nil:
			return nil, 0
		case wanted && value.Kind() != 'n':
			return value, int(d.InputOffset())
		}
	}
	return nil, 0
}

func indexOf(items []jsontext.Value, step Step) int {
	return slices.IndexFunc(items, func(item jsontext.Value) bool {
		var value string
		return json.Unmarshal(Get(item, Path{{Key: step.Key}}), &value) == nil && value == step.Equals
	})
}

// Apply returns a changed copy of a document, and the ops with a Value in place of each From.
func Apply(document jsontext.Value, ops []Op) (changed jsontext.Value, resolved []Op, err error) {
	for _, op := range ops {
		if op.From != nil {
			from := op.From
			if op = (Op{Path: op.Path, Value: Get(document, from)}); op.Value == nil {
				return nil, nil, fmt.Errorf("it has no %s", from)
			}
		}
		if document, err = set(document, op.Path, op.Value); err != nil {
			return nil, nil, fmt.Errorf("set %s: %w", op.Path, err)
		}
		resolved = append(resolved, op)
	}
	return document, resolved, nil
}

func set(document jsontext.Value, path Path, value jsontext.Value) (_ jsontext.Value, err error) {
	switch {
	case len(path) == 0:
		return value, nil
	case value == nil && Get(document, path) == nil:
		return document, nil
	case path[0].Equals != "":
		return setItem(document, path, value)
	}
	key := path[0].Key
	// Most steps lead through a mapping whose keys stay as they are.
	if old, end := member(document, key); old != nil && len(path) > 1 {
		changed, err := set(old, path[1:], value)
		return slices.Concat(document[:end-len(old)], changed, document[end:]), err
	}
	members := mapping{}
	if document != nil && document.Kind() != 'n' {
		if err := json.Unmarshal(document, &members); err != nil {
			return nil, fmt.Errorf("what should hold %s is not a mapping", key)
		}
	}
	if members[key], err = set(members[key], path[1:], value); err != nil {
		return nil, err
	} else if members[key] == nil {
		delete(members, key)
	}
	return json.Marshal(members, json.Deterministic(true))
}

func setItem(document jsontext.Value, path Path, value jsontext.Value) (_ jsontext.Value, err error) {
	var items []jsontext.Value
	if document != nil {
		if err := json.Unmarshal(document, &items); err != nil {
			return nil, fmt.Errorf("what should hold %s is not a list", path[:1])
		}
	}
	i := indexOf(items, path[0])
	if i < 0 {
		item, err := json.Marshal(map[string]string{path[0].Key: path[0].Equals})
		if err != nil {
			return nil, err
		}
		i, items = len(items), append(items, item)
	}
	if items[i], err = set(items[i], path[1:], value); err != nil {
		return nil, err
	} else if items[i] == nil {
		items = slices.Delete(items, i, i+1)
	}
	return json.Marshal(items)
}
