package yamledit

import (
	"errors"
	"fmt"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/squall-k8s/squall/internal/patch"
)

// change is a target, or a call of Append.
type change struct {
	Target
	index int
	list  patch.Path
	item  jsontext.Value
	// crowded is set if another JSON value starts on the same line.
	crowded bool
}

// goal is what is to become of one object.
type goal struct {
	value *value
	after []*value
}

// result returns what the change makes of an object.
func (c change) result(object *value) (*value, error) {
	before, ops := jsontext.Value(object.appendJSON(nil)), c.Ops
	if c.item != nil {
		items, err := appended(patch.Get(before, c.list), c.item)
		if err != nil {
			return nil, fmt.Errorf("add to %s: %w", c.list, err)
		}
		ops = []patch.Op{{Path: c.list, Value: items}}
	}
	for _, op := range ops {
		if op.Value != nil && !op.Value.IsValid() {
			return nil, fmt.Errorf("set %s: %w", op.Path, errNotJSON)
		}
	}
	after, _, err := patch.Apply(before, ops)
	if err != nil {
		return nil, err
	} else if after == nil {
		return nil, errors.New("a whole object cannot be removed")
	}
	v, err := parseValue(after)
	if err != nil {
		return nil, err
	}
	for _, op := range ops {
		v.reorder(object, op.Path)
	}
	return v, nil
}

// reorder undoes the sorting of keys by patch.Apply along a path, for where a mapping has to be written out.
// The key that names a new item goes first.
func (v *value) reorder(old *value, path patch.Path) {
	lead := ""
	for _, step := range path {
		if v == nil {
			return
		}
		if v.kind == mapping {
			keys := []string{lead}
			if old != nil && old.kind == mapping {
				keys = old.keys
			}
			sorted := value{kind: mapping}
			for _, key := range slices.Concat(keys, v.keys) {
				if item := v.get(key); item != nil {
					sorted.set(key, item)
				}
			}
			*v = sorted
		}
		v, old, lead = v.child(step), old.child(step), step.Key
	}
}

// child returns nil if there is none, or if v is nil.
func (v *value) child(step patch.Step) *value {
	if v == nil {
		return nil
	} else if step.Equals == "" {
		return v.get(step.Key)
	}
	for _, item := range v.items {
		if id := item.get(step.Key); id != nil && id.text == step.Equals {
			return item
		}
	}
	return nil
}

func appended(items, item jsontext.Value) (jsontext.Value, error) {
	if items == nil {
		items = jsontext.Value("[]")
	}
	all, err := parseValue(items)
	if err != nil || all.kind != list {
		return nil, errors.New("it is not a list")
	}
	v, err := parseValue(item)
	if err != nil {
		return nil, err
	}
	if !slices.ContainsFunc(all.items, func(other *value) bool { return equal(v, other) }) {
		all.items = append(all.items, v)
	}
	return all.appendJSON(nil), nil
}
