package dump

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	"pgregory.net/rapid"
	"sigs.k8s.io/yaml"

	"github.com/squall-k8s/squall/internal/object"
)

// readWhole is the splitters' slow twin: it decodes one JSON value in one piece.
func readWhole(t *testing.T, value []byte) *recorder {
	sink := new(recorder)
	r := &reader{ctx: t.Context(), sink: sink, foreign: map[*file]int{}}
	r.decode(item{file: new(input).file("whole")}, value)
	return sink
}

// checkAgainstWhole holds a splitter to its promise: unless it reports a problem, it loses no object.
func checkAgainstWhole(t *testing.T, split *recorder, value []byte) {
	if twin := readWhole(t, value); split.problems() == "" && twin.problems() == "" {
		for _, name := range twin.added {
			if !strings.Contains(split.names(), name) {
				t.Errorf("split gives %q, whole gives %q", split.names(), twin.names())
			}
		}
	}
}

func addForms(f *testing.F, format string) {
	for name, text := range textForms() {
		if strings.HasPrefix(name, format) {
			f.Add(text)
		}
	}
}

func FuzzJSON(f *testing.F) {
	addForms(f, "JSON")
	f.Fuzz(func(t *testing.T, text string) {
		split := readText(t, text)
		if again := readText(t, text); split.names() != again.names() || split.problems() != again.problems() {
			t.Errorf("two reads differ:\n%s\n%s", split.problems(), again.problems())
		}
		if jsontext.Value(text).IsValid() {
			checkAgainstWhole(t, split, []byte(text))
		}
	})
}

func FuzzYAML(f *testing.F) {
	addForms(f, "YAML")
	f.Fuzz(func(t *testing.T, text string) {
		split := readText(t, text)
		if value, err := yamlToJSON([]byte(text)); err == nil {
			if !json.Valid(value) && len(text) < 10000 { // longer text can nest deeper than JSON may
				t.Fatalf("converted to invalid JSON: %s", value)
			}
			checkAgainstWhole(t, split, value)
		}
	})
}

// awkwardText is made of what a splitter could take for structure.
func awkwardText() *rapid.Generator[string] {
	pieces := rapid.SampledFrom([]string{
		"\n", "\n", " ", "  ", "- ", "---", "...", "items:", "kind: List", "apiVersion: v1", "#", "&a ", "*a", `"`, "'", `\`, "{", "]", ",", "%", "é",
		"==== START logs for ", "Cluster info dumped to ", "yes", "1e3", "null", strings.Repeat("long ", 20),
	})
	return rapid.Map(rapid.SliceOfN(pieces, 0, 8), func(parts []string) string { return strings.Join(parts, "") })
}

func TestValuesSurviveSplitting(t *testing.T) {
	rapid.Check(t, func(rt *rapid.T) {
		values := rapid.SliceOfN(awkwardText(), 1, 6).Draw(rt, "values")
		var items []string
		for i, value := range values {
			items = append(items, fmt.Sprintf(`{"apiVersion":"v1","kind":"Node","metadata":{"name":"n%d"},"spec":{"providerID":%s}}`, i, must(json.Marshal(value))))
		}
		array := "[" + strings.Join(items, ",") + "]"
		list := `{"apiVersion":"v1","items":` + array + `,"kind":"List"}`
		var stream string
		for _, item := range items {
			stream += "---\n" + toYAML(item)
		}
		for _, text := range []string{list, strings.Join(items, "\n"), toYAML(list), toYAML(array), stream} {
			r := readText(t, text)
			var got []string
			for _, node := range object.All[*corev1.Node](&r.Set, object.Nodes) {
				got = append(got, node.Spec.ProviderID)
			}
			if diff := cmp.Diff(values, got); diff != "" || r.problems() != "" {
				rt.Fatalf("%s\ngave %s%s", text, diff, r.problems())
			}
		}
	})
}

func TestYAMLConvertsAsInKubectl(t *testing.T) {
	for _, text := range []string{
		listYAML, "", "a: [yes, No, ~, 0755, 0x10, 1_000, 1e3, 0.5, 3.0, -1, 18446744073709551615, 2024-01-01, '1', 1:30]",
		"1: a\ntrue: b\n2.5: c", "a: &a {b: 1, c: 2}\nd: {<<: *a, c: 3}", "a: 1\na: 2", "a: [[], {}, [[]], \"\\u0000,\"]",
	} {
		var got, want any
		must(0, json.Unmarshal(must(yamlToJSON([]byte(text))), &got))
		must(0, json.Unmarshal(must(yaml.YAMLToJSON([]byte(text))), &want))
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("%q: %s", text, diff)
		}
	}
}
