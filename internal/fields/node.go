package fields

import (
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// node is parsed JSON. A nil one is absent, and so is null, as in Kubernetes.
type node struct {
	kind jsontext.Kind
	// text is that of a string, a number or a boolean.
	text string
	// members are in order of name.
	members []member
	items   []*node
	// keyed is made when a set of managed fields is first asked for a list's item.
	keyed *keyedItems
}

type member struct {
	name string
	*node
}

const (
	objectKind jsontext.Kind = '{'
	listKind   jsontext.Kind = '['
	stringKind jsontext.Kind = '"'
	numberKind jsontext.Kind = '0'
)

func (n *node) get(keys ...string) *node {
	for _, key := range keys {
		if n == nil {
			return nil
		}
		i, found := slices.BinarySearchFunc(n.members, key, func(m member, key string) int { return strings.Compare(m.name, key) })
		if !found {
			return nil
		}
		n = n.members[i].node
	}
	return n
}

func (n *node) String() string {
	if n == nil {
		return ""
	}
	return n.text
}

// json writes a scalar.
func (n *node) json() string {
	if n.kind != stringKind {
		return n.text
	}
	quoted, _ := jsontext.AppendQuote(nil, n.text) // it replaces what is not UTF-8
	return string(quoted)
}

func (n *node) is(kind jsontext.Kind) bool { return n != nil && n.kind == kind }

func (n *node) isScalar() bool { return n != nil && n.kind != objectKind && n.kind != listKind }

func (n *node) list() []*node {
	if n == nil {
		return nil
	}
	return n.items
}

func (n *node) item(i int) *node {
	if i < 0 || i >= len(n.list()) {
		return nil
	}
	return n.items[i]
}

// isEmpty reports whether it is an object or a list with nothing in it.
func (n *node) isEmpty() bool { return !n.isScalar() && len(n.members)+len(n.items) == 0 }

// isZero reports whether Go leaves the value out of a field that is no pointer.
func (n *node) isZero() bool {
	return n.isScalar() && (n.text == "" || n.kind == 'f' || n.kind == numberKind && n.text == "0")
}

func (n *node) equal(other *node) bool {
	if n == nil || other == nil {
		return n == other
	}
	return n.kind == other.kind && n.text == other.text && slices.EqualFunc(n.items, other.items, (*node).equal) &&
		slices.EqualFunc(n.members, other.members, func(a, b member) bool { return a.name == b.name && a.equal(b.node) })
}

// appendTo writes the same bytes for nodes that are equal.
func (n *node) appendTo(text []byte) []byte {
	if n == nil {
		return append(text, 'n')
	}
	text = strconv.AppendQuote(append(text, byte(n.kind)), n.text)
	for _, m := range n.members {
		text = m.appendTo(strconv.AppendQuote(text, m.name))
	}
	for _, item := range n.items {
		text = item.appendTo(text)
	}
	return append(text, ';')
}

// keysOf returns the names of the members of some objects, each once and in order.
func keysOf(objects ...*node) (keys []string) {
	for _, n := range objects {
		if n != nil {
			keys = slices.Grow(keys, len(n.members))
			for _, m := range n.members {
				keys = append(keys, m.name)
			}
		}
	}
	slices.Sort(keys)
	return slices.Compact(keys)
}
