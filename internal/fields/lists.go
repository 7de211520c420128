package fields

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/squall-k8s/squall/internal/redact"
)

// mostTrials keeps the search for a list item's like from taking the square of a long list.
const mostTrials = 20000

func nameOf(item *node) string {
	return cmp.Or(item.get("name").String(), item.get("metadata", "name").String())
}

func (c *comparison) lists(p *place) []Difference {
	git, live := p.git.list(), p.live.list()
	if !slices.ContainsFunc(slices.Concat(git, live), func(item *node) bool { return !item.is(objectKind) }) {
		return c.items(p)
	}
	switch {
	case !p.git.equal(p.twin):
		return c.unsure(p)
	case len(git) == 0:
		p.git = nil
		return c.added(p)
	case p.shape != nil && p.set && slices.Equal(words(git), words(live)):
		return nil
	}
	return c.report(p, Changed, "")
}

func words(items []*node) (sorted []string) {
	for _, item := range items {
		sorted = append(sorted, item.String())
	}
	slices.Sort(sorted)
	return slices.Compact(sorted)
}

// labeller returns what tells the items of a list apart, or nil if only their order does.
func labeller(p *place) func(item *node) string {
	if p.shape != nil && len(p.keys) > 0 {
		return func(item *node) string {
			labels := make([]string, len(p.keys))
			for i, key := range p.keys {
				f, _ := p.elements().member(key)
				labels[i] = key + "=" + cmp.Or(item.get(key), f.preset).String()
			}
			return strings.Join(labels, ",")
		}
	}
	if slices.ContainsFunc(slices.Concat(p.git.list(), p.live.list()), func(item *node) bool { return nameOf(item) == "" }) {
		return nil
	}
	return func(item *node) string { return "name=" + nameOf(item) }
}

// items compares lists of objects. Keys need not be unique: a port may be there for both TCP and UDP.
func (c *comparison) items(p *place) (found []Difference) {
	label := labeller(p)
	if label != nil && !slices.EqualFunc(p.git.list(), p.twin.list(), func(a, b *node) bool { return label(a) == label(b) }) {
		return c.unsure(p)
	}
	ordered := label == nil && (p.shape == nil || !p.set)
	groups, labels := map[string]*[2][]int{}, []string(nil)
	for side, list := range [][]*node{p.git.list(), p.live.list()} {
		for i, item := range list {
			key := ""
			if label != nil {
				key = label(item)
			}
			if groups[key] == nil {
				groups[key], labels = new([2][]int), append(labels, key)
			}
			groups[key][side] = append(groups[key][side], i)
		}
	}
	for _, key := range labels {
		git, live := groups[key][0], groups[key][1]
		shown := key
		// In a custom resource, any field may be a key.
		if name, value, _ := strings.Cut(key, "="); c.custom && name != "name" && redact.Value(name, value) != value {
			shown = ""
		}
		found = append(found, c.pair(p, shown, git, live, ordered && len(git) == len(live))...)
	}
	return found
}

// pair matches the items that agree, then the rest in their order, and reports what is left as added or removed.
func (c *comparison) pair(p *place, label string, git, live []int, inOrder bool) (found []Difference) {
	tried := map[[2]int][]Difference{}
	try := func(g, l int) []Difference {
		differences, ok := tried[[2]int{g, l}]
		if !ok {
			differences = c.compare(p.item(g, l, cmp.Or(label, strconv.Itoa(choose(l >= 0, l, g)))))
			tried[[2]int{g, l}] = differences
		}
		return differences
	}
	if !inOrder && len(git)+len(live) > 2 {
		git, live = withoutEquals(p, git, live)
		git = slices.DeleteFunc(git, func(g int) bool {
			for i, l := range live {
				if c.trials--; i > 0 && c.trials < 0 {
					break
				}
				if differences := try(g, l); !slices.ContainsFunc(differences, func(d Difference) bool { return d.Excuse == "" }) {
					found, live = append(found, differences...), slices.Delete(live, i, i+1)
					return true
				}
			}
			return false
		})
	}
	for i := range max(len(git), len(live)) {
		g, l := -1, -1
		if i < len(git) {
			g = git[i]
		}
		if i < len(live) {
			l = live[i]
		}
		differences := try(g, l)
		// Admission gives a Pod tolerations, in a list that its maker owns as a whole.
		if g >= 0 || c.root.typeName() != "Pod" || p.key != "tolerations" {
			found = append(found, differences...)
		}
	}
	return found
}

// withoutEquals leaves out the items that both sides have letter for letter, which takes no trials.
func withoutEquals(p *place, git, live []int) (gitLeft, liveLeft []int) {
	waiting, matched := map[string][]int{}, map[int]bool{}
	for _, l := range live {
		text := string(p.live.item(l).appendTo(nil))
		waiting[text] = append(waiting[text], l)
	}
	for _, g := range git {
		if text := string(p.git.item(g).appendTo(nil)); len(waiting[text]) > 0 {
			matched[waiting[text][0]], waiting[text] = true, waiting[text][1:]
		} else {
			gitLeft = append(gitLeft, g)
		}
	}
	return gitLeft, slices.DeleteFunc(live, func(l int) bool { return matched[l] })
}

func choose[T int | string](condition bool, then, otherwise T) T {
	if condition {
		return then
	}
	return otherwise
}
