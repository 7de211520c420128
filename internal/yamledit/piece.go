package yamledit

import (
	"errors"
	"slices"
	"strings"
)

func (p *piece) parse(text source) (*node, error) {
	if p.json {
		return parseJSON(text)
	}
	return parseYAML(text)
}

func (p *piece) reads(text source, want *value) bool {
	root, err := p.parse(text)
	return err == nil && equal(root.value, want)
}

// edit returns the piece with some changes made.
func (p *piece) edit(changes []change) ([]byte, error) {
	root, err := p.parse(p.text)
	if err != nil {
		return nil, err
	}
	goals, err := p.goals(root, changes)
	if err != nil {
		return nil, err
	}
	var documents []*value
	if g := goals[root]; g != nil {
		documents = g.after
	}
	if len(documents) > 0 && p.json {
		return nil, ErrNoRoom
	}
	want := wanted(root, goals)
	edited, err := p.rewrite(root, want, documents, p.layout)
	if errors.Is(err, errLayout) {
		// A literal block takes in the comments and blank lines below it, which quotes do not.
		quoting := p.layout
		quoting.quotesLines = true
		return p.rewrite(root, want, documents, quoting)
	}
	return edited, err
}

// rewrite makes the piece read as want, with some documents after it, and checks that it does.
func (p *piece) rewrite(root *node, want *value, documents []*value, l layout) ([]byte, error) {
	e := editor{source: p.text, layout: l, json: p.json, becomes: map[*node]*value{}, pinned: map[*node]int{}}
	e.root(root, want, len(documents) > 0)
	if e.err != nil {
		return nil, e.err
	} else if len(e.splices) == 0 && len(documents) == 0 && equal(root.value, want) {
		return p.text, nil
	}
	edited, err := spliced(p.text, e.splices)
	if err != nil {
		return nil, err
	}
	if len(documents) > 0 && source(edited).column(len(edited)) > 0 {
		edited = append(edited, l.newline...)
	}
	if !p.reads(edited, want) {
		// A literal block at the very end needs the final newline that the file did without.
		if edited = append(edited, l.newline...); !p.reads(edited, want) {
			return nil, errLayout
		}
	}
	for _, v := range documents {
		text := strings.ReplaceAll("---\n"+l.document(v), "\n", l.newline)
		if again, err := parseYAML(source(text)); err != nil || !equal(again.value, v) {
			return nil, errLayout
		}
		edited = append(edited, text...)
	}
	if len(documents) > 0 && p.joined {
		edited = append(edited, "---"+l.newline...)
	}
	return edited, nil
}

func (p *piece) goals(root *node, changes []change) (map[*node]*goal, error) {
	objects, goals := p.objects(root), map[*node]*goal{}
	for _, c := range changes {
		found := objects[c.Line]
		if len(found) == 0 {
			return nil, errNoObject
		} else if len(found) > 1 || c.crowded {
			return nil, errAmbiguous
		}
		g := goals[found[0]]
		if g == nil {
			g = &goal{value: found[0].value}
			goals[found[0]] = g
		}
		var err error
		if g.value, err = c.result(g.value); err != nil {
			return nil, err
		}
		g.value.was = found[0].value
		for _, object := range c.After {
			v, err := parseValue(object)
			if err != nil {
				return nil, err
			}
			g.after = append(g.after, v)
		}
	}
	return goals, nil
}

// members returns the sequence of a List, or nil.
func members(n *node) *node {
	if n.value.kind == list {
		return n
	} else if kind := n.value.get("kind"); kind != nil && !strings.HasSuffix(kind.text, "List") {
		return nil
	}
	for _, e := range n.entries {
		if e.key == "items" && e.value.kind == list {
			return e.node
		}
	}
	return nil
}

// objects returns them by line. An item goes by the line of its dash and by its own, as package dump uses both.
func (p *piece) objects(root *node) map[int][]*node {
	found, line, counted := map[int][]*node{0: {root}}, p.line, 0
	var visit func(n *node, head int)
	visit = func(n *node, head int) {
		if items := members(n); items != nil {
			for _, e := range items.entries {
				visit(e.node, e.head)
			}
			return
		}
		first := line + p.text.breaks(counted, head)
		line, counted = first+p.text.breaks(head, n.start), n.start
		for at := first; at <= line; at++ {
			found[at] = append(found[at], n)
		}
	}
	visit(root, root.start)
	return found
}

// wanted returns the value of n once the objects in it have reached their goals.
func wanted(n *node, goals map[*node]*goal) *value {
	items := members(n)
	if g := goals[n]; g != nil {
		return g.value
	} else if items == nil || len(items.entries) == 0 {
		return n.value
	}
	all := &value{kind: list}
	for _, e := range items.entries {
		all.items = append(all.items, wanted(e.node, goals))
		if g := goals[e.node]; g != nil {
			all.items = append(all.items, g.after...)
		}
	}
	if items == n {
		return all
	}
	whole := *n.value
	whole.items = slices.Clone(whole.items)
	whole.set("items", all)
	return &whole
}
