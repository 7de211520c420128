package fields

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// place is one spot in both sides of an object.
type place struct {
	field
	git, live *node
	// twin is Git's other rendering, and applied what kubectl last applied.
	twin, applied *node
	claims        claims
	parent        *place
	// key is its name in the object above it. A list's item has none, but a label and an index on each side, or -1.
	key, label          string
	gitIndex, liveIndex int
	isItem, unknown     bool
}

func (c *comparison) member(p *place, key string) *place {
	f, known := p.member(key)
	f.immutable = f.immutable || p.immutable ||
		p.parent == c.root && p.key == "spec" && slices.Contains(strings.Fields(immutableSpec[c.root.typeName()]), key) ||
		p == c.root && p.typeName() == "ConfigMap" && key != "metadata" && p.live.get("immutable").String() == "true"
	below := &place{
		field: f, git: p.git.get(key), live: p.live.get(key), twin: p.twin.get(key), applied: p.applied.get(key), claims: p.claims.member(key),
		parent: p, key: key, unknown: p.unknown || !known && p.shape != nil && p.fields != nil && untyped[c.Kind.GroupKind().String()] == nil,
	}
	if key == "serviceAccountName" && below.git == nil && p.typeName() == "PodSpec" {
		below.git, below.twin = p.git.get("serviceAccount"), p.twin.get("serviceAccount")
	}
	if !f.keepsZero && below.git.isZero() && below.git.equal(below.twin) {
		below.git, below.twin = nil, nil
	}
	if !f.keepsZero && below.live.isZero() {
		below.live = nil
	}
	return below
}

func (p *place) item(gitIndex, liveIndex int, label string) *place {
	live := p.live.item(liveIndex)
	below := &place{
		field: field{shape: p.elements(), keepsZero: true, immutable: p.immutable}, git: p.git.item(gitIndex), live: live, twin: p.twin.item(gitIndex),
		parent: p, label: label, gitIndex: gitIndex, liveIndex: liveIndex, isItem: true, unknown: p.unknown,
	}
	if live != nil {
		below.claims, below.applied = p.claims.item(live), p.applied.item(liveIndex)
		if name := nameOf(live); name != "" && nameOf(below.applied) != name {
			below.applied = p.applied.item(slices.IndexFunc(p.applied.list(), func(n *node) bool { return nameOf(n) == name }))
		}
	}
	return below
}

// holder names the built-in type that has the field.
func (p *place) holder() string { return p.parent.typeName() }

// inMetadata reports whether it is a label or an annotation, of the object or of a template.
func (p *place) inMetadata() bool {
	return !p.isItem && (p.parent.key == "labels" || p.parent.key == "annotations") && p.parent.parent.key == "metadata"
}

var plainKey = regexp.MustCompile(`^[\w-]+$`)

func (c *comparison) difference(p *place, change Change) Difference {
	d := Difference{
		Change: change, Managers: p.claims.managers(), Unknown: p.unknown && change == Removed, Recorded: p.applied != nil,
		// A definition's rule on a field is not run when the field comes or goes.
		Immutable: p.immutable && (!c.custom || change == Changed || p.parent.immutable),
		Scaled:    slices.ContainsFunc(p.claims, func(cl claim) bool { return cl.scaled }),
	}
	var keyed []*place
	for at := p; at.parent != nil; at = at.parent {
		hasKeys := at.isItem && at.parent.shape != nil && len(at.parent.keys) > 0
		if hasKeys {
			keyed = append(keyed, at)
		}
		// Client-side apply knows no keys in a custom resource.
		d.Replaced = d.Replaced || at.isItem && at.parent.git != nil && (!hasKeys || c.custom && c.hasApplied)
		inGit, inCluster := at.key, at.key
		switch {
		case at.isItem:
			d.Path, inGit, inCluster = "["+at.label+"]"+d.Path, strconv.Itoa(at.gitIndex), strconv.Itoa(at.liveIndex)
		case plainKey.MatchString(at.key):
			d.Path = "." + at.key + d.Path
		default:
			d.Path = "[" + at.key + "]" + d.Path
		}
		d.InGit, d.InCluster = append(d.InGit, inGit), append(d.InCluster, inCluster)
	}
	slices.Reverse(d.InGit)
	slices.Reverse(d.InCluster)
	d.Path = strings.TrimPrefix(d.Path, ".")
	for _, item := range keyed {
		// Each item's label tells its key already, unless that may be secret.
		if key := item.parent.keys[0]; item.live.get(key).isScalar() && strings.HasPrefix(item.label, key+"=") {
			d.Anchors = append(d.Anchors, Anchor{append(slices.Clone(d.InCluster[:item.depth()]), key), item.live.get(key).json()})
		}
	}
	return d
}

func (p *place) depth() int {
	if p.parent == nil {
		return 0
	}
	return p.parent.depth() + 1
}

// unsure shows neither side, as the cluster's may be secret.
func (c *comparison) unsure(p *place) []Difference {
	d := c.difference(p, Changed)
	d.Excuse = Unsure
	return []Difference{d}
}
