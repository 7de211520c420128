package fields

import (
	"bytes"
	"errors"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"
)

// maxDepth is that of a manifest.
const maxDepth = 500

var errTooDeep = errors.New("it is nested too deep")

// parser allocates little, as collecting the nodes would otherwise take longer than comparing them.
type parser struct {
	*jsontext.Decoder
	// source is the whole text, of which the nodes' strings are parts.
	source string
	spare  []node
	// open holds the members of the objects that have not ended.
	open []member
}

func parse(text []byte) (*node, error) {
	if len(text) == 0 {
		return nil, nil
	}
	p := parser{Decoder: jsontext.NewDecoder(bytes.NewBuffer(text), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true)), source: string(text)}
	return p.value()
}

func (p *parser) value() (n *node, err error) {
	kind := p.PeekKind()
	if kind == 'n' {
		return nil, p.SkipValue()
	}
	if len(p.spare) == 0 {
		const bytesPerNode, most = 16, 64
		p.spare = make([]node, min(len(p.source)/bytesPerNode+1, most))
	}
	n, p.spare = &p.spare[0], p.spare[1:]
	if n.kind = kind; n.isScalar() {
		n.text, err = p.scalar()
		return n, err
	}
	if _, err := p.ReadToken(); err != nil {
		return nil, err
	} else if p.StackDepth() > maxDepth {
		return nil, errTooDeep
	}
	first := len(p.open)
	for next := p.PeekKind(); next != '}' && next != ']'; next = p.PeekKind() {
		var m member
		if kind == objectKind {
			if m.name, err = p.scalar(); err != nil {
				return nil, err
			}
		}
		switch m.node, err = p.value(); {
		case err != nil:
			return nil, err
		case kind == listKind:
			n.items = append(n.items, m.node)
		case m.node != nil:
			p.open = append(p.open, m)
		}
	}
	n.members, p.open = byName(p.open[first:]), p.open[:first]
	_, err = p.ReadToken()
	return n, err
}

func (p *parser) scalar() (string, error) {
	raw, err := p.ReadValue()
	if err != nil {
		return "", err
	}
	end := int(p.InputOffset())
	text := p.source[end-len(raw) : end]
	switch {
	case raw.Kind() != stringKind:
		return text, nil
	case !strings.Contains(text, `\`) && utf8.ValidString(text):
		return text[1 : len(text)-1], nil
	}
	unquoted, _ := jsontext.AppendUnquote(nil, raw) // it replaces what is not UTF-8
	return string(unquoted), nil
}

// byName returns a sorted copy. Of two with one name the last stays, as in Kubernetes.
func byName(members []member) []member {
	if len(members) == 0 {
		return nil
	}
	slices.SortStableFunc(members, func(a, b member) int { return strings.Compare(a.name, b.name) })
	sorted := make([]member, 0, len(members))
	for i, m := range members {
		if i == len(members)-1 || members[i+1].name != m.name {
			sorted = append(sorted, m)
		}
	}
	return sorted
}
