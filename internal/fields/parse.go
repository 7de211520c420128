package fields

import (
	"bytes"
	"errors"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"
)

// maxDepth is that of a manifest.
const maxDepth = 500

var errTooDeep = errors.New("it is nested too deep")

// parser makes its nodes in blocks, as collecting them one by one takes longer than comparing them.
type parser struct {
	jsontext.Decoder
	// source is the text being read, of which the nodes' strings are parts.
	source  string
	nodes   []node
	members []member
	// open holds the members of the objects that have not ended.
	open []member
}

var idleParsers = sync.Pool{New: func() any { return new(parser) }}

// release lets another caller write over every node that p has made.
func (p *parser) release() {
	p.nodes, p.members = p.nodes[:0], p.members[:0]
	idleParsers.Put(p)
}

func parse(text []byte) (*node, error) { return new(parser).parse(text) }

func (p *parser) parse(text []byte) (*node, error) {
	if len(text) == 0 {
		return nil, nil
	}
	p.Reset(bytes.NewBuffer(text), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	p.source, p.open = string(text), p.open[:0]
	return p.value()
}

// take returns the next n items of a block. A full block is left to those that point into it.
func take[T any](block *[]T, n int) []T {
	if len(*block)+n > cap(*block) {
		*block = make([]T, 0, 2*cap(*block)+n)
	}
	from := len(*block)
	*block = (*block)[:from+n]
	return (*block)[from : from+n : from+n]
}

func (p *parser) value() (n *node, err error) {
	kind := p.PeekKind()
	if kind == 'n' {
		return nil, p.SkipValue()
	}
	n = &take(&p.nodes, 1)[0]
	if *n = (node{kind: kind}); n.isScalar() {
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
	n.members, p.open = p.byName(p.open[first:]), p.open[:first]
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
func (p *parser) byName(members []member) []member {
	slices.SortStableFunc(members, func(a, b member) int { return strings.Compare(a.name, b.name) })
	sorted := take(&p.members, len(members))[:0]
	for i, m := range members {
		if i == len(members)-1 || members[i+1].name != m.name {
			sorted = append(sorted, m)
		}
	}
	return sorted
}
