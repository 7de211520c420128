package yamledit

import (
	"strings"
	"testing"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/google/go-cmp/cmp"

	"github.com/squall-k8s/squall/internal/patch"
)

// ops reads `a.b[name=x].c 1`, and takes a path with no value for a removal.
func ops(specs ...string) (all []patch.Op) {
	for _, spec := range specs {
		var op patch.Op
		path, value, set := strings.Cut(spec, " ")
		for _, part := range strings.FieldsFunc(path, func(r rune) bool { return strings.ContainsRune(".[]", r) }) {
			key, equals, _ := strings.Cut(part, "=")
			op.Path = append(op.Path, patch.Step{Key: key, Equals: equals})
		}
		if set {
			op.Value = jsontext.Value(value)
		}
		all = append(all, op)
	}
	return all
}

type editCase struct {
	name, text string
	ops        []patch.Op
	want       string
}

func editCases() []editCase {
	return []editCase{
		{"scalar keeps comment", "a:   1  # one\nb: 2\n", ops("a 3"), "a:   3  # one\nb: 2\n"},
		{"quotes stay", "a: 'x'\nb: \"y\\\"\"\n", ops(`a "it's"`, `b "z"`), "a: 'it''s'\nb: \"z\"\n"},
		{"no change", "a: 0x10\nb: yes\nc: {x: 1, z: 2}", ops("a 16", "b true", `c {"z":2,"x":1.0}`, "d"), "a: 0x10\nb: yes\nc: {x: 1, z: 2}"},
		{"YAML 1.1 words", "a: 1\n", ops(`a ["on","no","1.0","1e3","1:30","25%","500m"]`), "a:\n  - \"on\"\n  - \"no\"\n  - \"1.0\"\n  - \"1e3\"\n  - \"1:30\"\n  - 25%\n  - 500m\n"},
		{"own layout", "a:\n    b:\n    - 1\n", ops("c.d [2]"), "a:\n    b:\n    - 1\nc:\n    d:\n    - 2\n"},
		{"empty values", "a: {} # x\nb: []\nc:\nd: ~\n", ops("a.k 1", "b [1]", "c.k 1", "d 1"), "a: # x\n  k: 1\nb:\n  - 1\nc:\n  k: 1\nd: 1\n"},
		{"early key", "spec:\n  a: 1\n  # pods\n  selector: {}\n", ops("spec.replicas 2", "spec.z 1"), "spec:\n  a: 1\n  replicas: 2\n  # pods\n  selector: {}\n  z: 1\n"},
		{"last key is below inner comments", "a:\n  b: 1\n  # c: 2\n\n# end\n", ops("d 1"), "a:\n  b: 1\n  # c: 2\nd: 1\n\n# end\n"},
		{"item", "c:\n- name: a\n- name: b\n  x: 1\n", ops("c[name=a].x 2", "c[name=b].x", "c[name=d].x 3"), "c:\n- name: a\n  x: 2\n- name: b\n- name: d\n  x: 3\n"},
		{"new item leads with its name", "c: []\n", ops("c[name=a].image 1"), "c:\n  - name: a\n    image: 1\n"},
		{"literal at the very end", "a: 1", ops(`b "x\n"`), "a: 1\nb: |\n  x\n"},
		{"remove beside dash", "c:\n- x: 1\n  name: a\n", ops("c[name=a].x"), "c:\n- name: a\n"},
		{"remove only key", "a: # why\n  b: 1\nc: 2\n", ops("a.b"), "a: {} # why\nc: 2\n"},
		{"value is merged into what is there", "s:\n  type: R # keep\n  r: 1\n", ops(`s {"type":"R","q":2}`), "s:\n  type: R # keep\n  q: 2\n"},
		{"flow", "a: {é: ü, b: 1, c: [x]}\n", ops("a.b", `a.c ["x","a,b"]`, "a.d.e 1"), "a: {é: ü, c: [x, \"a,b\"], d: {e: 1}}\n"},
		{"flow on lines", "a: {\n  b: 1 # one\n}\n", ops("a.c 2"), "a: {\n  b: 1, # one\n  c: 2\n}\n"},
		{"flow key with no value", "a: {b, c: }\n", ops("a.b 1", "a.c 2"), "a: {b: 1, c: 2 }\n"},
		{"pretty JSON", "{\n\t\"a\": \"\\ud83d\\ude00\",\n\t\"b\": {}\n}\n", ops("b.c [1]", "d true"), "{\n\t\"a\": \"\\ud83d\\ude00\",\n\t\"b\": {\n\t\t\"c\": [\n\t\t\t1\n\t\t]\n\t},\n\t\"d\": true\n}\n"},
		{"compact JSON", `{"a":1,"selector":2,"z":3}`, ops("replicas 2", "z", `b.c "on"`), `{"a":1,"replicas":2,"selector":2,"b":{"c":"on"}}`},
		{"after kept blank lines", "a: |+\n  x\n\n", ops("b 1"), "a: |+\n  x\n\nb: 1\n"},
		{"removed below kept blank lines", "a: |+\n  x\n\nb: 1\n\nc: 1\n", ops("b"), "a: |+\n  x\n\nc: 1\n"},
		{"kept blank lines become the end", "a: |+\n  x\n\nb: 1", ops("b"), "a: |+\n  x\n\n"},
		{"after folded", "a: >\n  x\n  # y\n\n# z\n", ops("b 1"), "a: >\n  x\n  # y\nb: 1\n\n# z\n"},
		{"block scalar replaced", "a: | # c\n  x\nb: 1\n", ops(`a "p\nq\n"`), "a: | # c\n  p\n  q\nb: 1\n"},
		{"no final newline", "a: 1", ops("b 2"), "a: 1\nb: 2"},
		{"block scalar with no final newline", "a: |\n  x", ops("b 2"), "a: |-\n  x\nb: 2"},
		{"CRLF and BOM", "\ufeffa: 1\r\n", ops(`b "x\ny\n"`), "\ufeffa: 1\r\nb: |\r\n  x\r\n  y\r\n"},
		{"tags", "a: !!str 1\nb: !!str 2\nc: !!map\n  d: 1\n", ops(`a "x"`, "b 2", "c.e 1"), "a: !!str x\nb: 2\nc: !!map\n  d: 1\n  e: 1\n"},
		{"markers", "# top\n--- # one\na: 1\n...\n---\nb: 1\n", ops("c 1"), "# top\n--- # one\na: 1\nc: 1\n...\n---\nb: 1\n"},
		{"empty file", "", ops("a.b 1"), "a:\n  b: 1\n"},
		{"only comments", "---\n# none", ops("a 1"), "---\n# none\na: 1\n"},
		{"through alias", "a: &p\n  x: 1\nb: *p # same\n", ops("b.x 2"), "a: &p\n  x: 1\nb: # same\n  <<: *p\n  x: 2\n"},
		{"through alias in flow", "{a: &p {x: 1}, b: *p}", ops("b.z 2"), "{a: &p {x: 1}, b: {<<: *p, z: 2}}"},
		{"into anchor", "a: &p\n  x: 1\n  z: 1\nb: *p\n", ops("a.x 2"), "a: &p\n  x: 2\n  z: 1\nb:\n  <<: *p\n  x: 1\n"},
		{"new key in anchor", "a: &p\n  x: 1\nb: *p\n", ops("a.z 2"), "a: &p\n  x: 1\n  z: 2\nb:\n  x: 1\n"},
		{"anchor and alias alike", "a: &p\n  x: 1\nb: *p\n", ops("a.x 2", "b.x 2"), "a: &p\n  x: 2\nb: *p\n"},
		{"scalar anchor, defined twice", "a: &n 1\nb: *n\nc: &n 5\nd: *n\n", ops("a 2"), "a: &n 2\nb: 1\nc: &n 5\nd: *n\n"},
		{"anchor removed", "a: &p [1]\nb: *p\n", ops("a"), "b:\n  - 1\n"},
		{"merged key set", "a: &p {x: 1}\nb:\n  <<: *p\n", ops("b.x 2"), "a: &p {x: 1}\nb:\n  <<: *p\n  x: 2\n"},
		{"merged key removed", "a: &p {x: 1, z: 2}\nb:\n  <<: *p\n  w: 3\n", ops("b.x"), "a: &p {x: 1, z: 2}\nb:\n  w: 3\n  z: 2\n"},
	}
}

func TestApply(t *testing.T) {
	for _, c := range editCases() {
		t.Run(c.name, func(t *testing.T) {
			for _, text := range []string{c.text, c.want} {
				got, err := Apply([]byte(text), Target{Ops: c.ops})
				if diff := cmp.Diff(c.want, string(got)); err != nil || diff != "" {
					t.Fatalf("from %q: %v\n%s", text, err, diff)
				}
			}
		})
	}
}

func TestTargets(t *testing.T) {
	add := func(line int) Target {
		return Target{Line: line, Ops: ops("x 1"), After: []jsontext.Value{[]byte(`{"kind":"New"}`)}}
	}
	for _, c := range []struct {
		name, text string
		targets    []Target
		want       string
	}{
		{"documents", "kind: A\n---\n# b\nkind: B", []Target{add(4), add(1)}, "kind: A\nx: 1\n---\nkind: New\n---\n# b\nkind: B\nx: 1\n---\nkind: New\n"},
		{"no marker", "kind: A\nkind: B\n", []Target{add(1)}, "kind: A\nx: 1\n---\nkind: New\n---\nkind: B\n"},
		{"one object twice", "a: 1\n", []Target{{Line: 1, Ops: ops("b 1")}, {Ops: ops("b 2")}}, "a: 1\nb: 2\n"},
		{"List", "items:\n- kind: A\n-\n  kind: B\nkind: List\n", []Target{add(2), add(4)}, "items:\n- kind: A\n  x: 1\n- kind: New\n-\n  kind: B\n  x: 1\n- kind: New\nkind: List\n"},
		{"anchor across items", "items:\n- a: &s {r: 1}\n- a: *s\n", []Target{{Line: 2, Ops: ops("a.r 2")}}, "items:\n- a: &s {r: 2}\n- a:\n    <<: *s\n    r: 1\n"},
		{"JSON List", "{\n \"items\": [\n  {\n   \"kind\": \"A\"\n  }\n ]\n}", []Target{add(3)}, "{\n \"items\": [\n  {\n   \"kind\": \"A\",\n   \"x\": 1\n  },\n  {\n   \"kind\": \"New\"\n  }\n ]\n}"},
		{"JSON lines", "{\"a\":1}\n{\"a\":2}\n", []Target{{Line: 2, Ops: ops("a 3")}}, "{\"a\":1}\n{\"a\":3}\n"},
	} {
		got, err := Apply([]byte(c.text), c.targets...)
		if diff := cmp.Diff(c.want, string(got)); err != nil || diff != "" {
			t.Errorf("%s: %v\n%s", c.name, err, diff)
		}
	}
}

func TestAppend(t *testing.T) {
	for _, c := range []struct{ text, item, want string }{
		{"r:\n- a # first\nz: 1\n", `"b"`, "r:\n- a # first\n- b\nz: 1\n"},
		{"r: [a]\n", `"b"`, "r: [a, b]\n"},
		{"r: [a]\n", `"a"`, "r: [a]\n"},
		{"# none\n", `{"patch":"a: 1\nb: 2\n"}`, "# none\nr:\n  - patch: |\n      a: 1\n      b: 2\n"},
	} {
		got, err := Append([]byte(c.text), patch.Keys("r"), 0, []byte(c.item))
		if err != nil || string(got) != c.want {
			t.Errorf("%q: got %q, %v; want %q", c.text, got, err, c.want)
		}
	}
}

func TestDocument(t *testing.T) {
	got := Document([]byte(`{"kind":"K","a":[{"z":"x\ny","on":null},[1],{}],"<<":"","b":" x\n"}`))
	want := "kind: K\na:\n  - z: |-\n      x\n      y\n    \"on\": null\n  - - 1\n  - {}\n\"<<\": \"\"\nb: \" x\\n\"\n"
	if diff := cmp.Diff(want, string(got)); diff != "" {
		t.Error(diff)
	}
}

// Apply edits a text once.
func Apply(text []byte, targets ...Target) ([]byte, error) { return NewText(text).Apply(targets...) }
