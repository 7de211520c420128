package chartkeys

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/squall-k8s/squall/internal/patch"
)

// vocabulary is the keys that a chart is known to have.
type vocabulary struct {
	// all has the shortest first.
	all   []patch.Path
	known map[string]patch.Path
	// kinds leaves out null, "" and {}, which charts write for any type that is unset.
	kinds map[string]jsontext.Kind
	// counts are the keys that hold one digit, and are not a probe's.
	counts map[string]bool
}

func newVocabulary(values jsontext.Value, defaultsText []byte) vocabulary {
	v := vocabulary{known: map[string]patch.Path{}, kinds: map[string]jsontext.Kind{}, counts: map[string]bool{}}
	v.add(nil, values)
	for _, key := range writtenKeys(string(defaultsText)) {
		if v.open(key) {
			v.known[dotted(key)] = key
		}
	}
	for _, name := range slices.Sorted(maps.Keys(v.known)) {
		v.all = append(v.all, v.known[name])
	}
	slices.SortStableFunc(v.all, func(a, b patch.Path) int { return cmp.Compare(len(a), len(b)) })
	return v
}

func (v vocabulary) add(at patch.Path, value jsontext.Value) {
	for name, member := range members(value) {
		key := below(at, name)
		v.known[dotted(key)] = key
		if !slices.Contains([]string{null, `""`, noValues}, string(member)) {
			v.kinds[dotted(key)] = member.Kind()
		}
		v.counts[dotted(key)] = member.Kind() == '0' && len(member) == 1 && !strings.HasSuffix(name, "Seconds") && !strings.HasSuffix(name, "Threshold")
		if member.Kind() == '{' {
			v.add(key, member)
		}
	}
}

func (v vocabulary) has(key patch.Path) bool { return v.known[dotted(key)] != nil }

// open says that only maps lie on the way to a key.
func (v vocabulary) open(key patch.Path) bool {
	for i := 1; i < len(key); i++ {
		if kind, ok := v.kinds[dotted(key[:i])]; ok && kind != '{' {
			return false
		}
	}
	return true
}

// fits says that an op puts no key below a scalar or a list, and replaces no section.
func (v vocabulary) fits(op patch.Op) bool { return v.open(op.Path) && v.kinds[dotted(op.Path)] != '{' }

var keyLine = regexp.MustCompile(`(?m)^( *)(#+ ?)?( *)([A-Za-z][\w-]*):(?: |\r?$)`)

// writtenKeys goes by indentation alone, since commented-out YAML is mixed with prose. A wrong key costs only a marker.
func writtenKeys(text string) (keys []patch.Path) {
	type level struct {
		indent int
		key    patch.Path
	}
	var live, stack []level
	for _, m := range keyLine.FindAllStringSubmatch(text, -1) {
		indent, commented := len(m[1])+len(m[3]), m[2] != ""
		if !commented {
			stack = live
		}
		stack = slices.DeleteFunc(slices.Clone(stack), func(l level) bool { return l.indent >= indent })
		var parent patch.Path
		if len(stack) > 0 {
			parent = stack[len(stack)-1].key
		}
		key := below(parent, m[4])
		keys, stack = append(keys, key), append(stack, level{indent, key})
		if !commented {
			live = stack
		}
	}
	return keys
}

func isGlobal(key patch.Path) bool { return slices.Contains(key, patch.Step{Key: "global"}) }

// named returns the keys with one of some names, except the global ones, which are meant for many workloads.
func (v vocabulary) named(names []string) []patch.Path {
	return slices.DeleteFunc(slices.Clone(v.all), func(key patch.Path) bool { return !slices.Contains(names, last(key)) || isGlobal(key) })
}

// similar returns the global keys that named leaves out, the rare names, and such keys as customStartupProbe. They are
// probed apart because they tend to override the usual ones. Each subchart has a copy of global, so only the top one counts.
// A count of pods may go by any name.
func (v vocabulary) similar(names, rare []string) []patch.Path {
	return slices.DeleteFunc(slices.Clone(v.all), func(key patch.Path) bool {
		if slices.Contains(names, last(key)) {
			return key[0].Key != "global"
		}
		if names[0] == "replicas" && v.counts[dotted(key)] && !isGlobal(key[1:]) {
			return false
		}
		if slices.Contains(rare, last(key)) {
			// Within a section with the usual name, it has been probed already.
			return slices.Contains(names, last(key[:len(key)-1]))
		}
		return isGlobal(key[1:]) || !slices.ContainsFunc(names, func(name string) bool {
			return strings.HasSuffix(strings.ToLower(last(key)), strings.ToLower(name))
		})
	})
}

// guessed returns keys that a chart may read without declaring them, beside those that describe a workload.
func (v vocabulary) guessed(names []string) (keys []patch.Path) {
	for _, sign := range v.named([]string{"image", "containers"}) {
		scopes := []patch.Path{sign[:len(sign)-1]}
		if last(sign) == "containers" {
			scopes = append(scopes, below(scopes[0], "pod"))
		}
		for _, scope := range scopes {
			key := below(scope, names[0])
			if v.open(key) && !slices.ContainsFunc(names, func(name string) bool { return v.has(below(scope, name)) }) {
				keys = append(keys, key)
			}
		}
	}
	return keys
}

var unjoined = strings.NewReplacer("-", "", "_", "")

// likeness counts the steps of a key that are part of an object's name, less those that are not.
func likeness(key patch.Path, name string) (score int) {
	for _, step := range key[:len(key)-1] {
		if strings.Contains(unjoined.Replace(name), unjoined.Replace(strings.ToLower(step.Key))) {
			score += len(step.Key)
		} else {
			score--
		}
	}
	return score
}
