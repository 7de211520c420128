package dump

import (
	"bytes"
	"strings"
	"testing"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/squall-k8s/squall/internal/object"
)

func FuzzSieve(f *testing.F) {
	f.Add([]byte("{ \"spec\":\t{\"nodeName\": \"n\", \"volumes\": [ {\"name\": \"kube-api-access-abcde\"}, [], 1e3 ] ,\r\n \"x\": [\"a\\\"}\", {\"b\": null}]},\"status\":{\"startTime\":\"x\"}}"))
	f.Add([]byte(`{"metadata":{"name":"\u0061","uid":"a","ownerReferences":[{"uid":{}}]},"spec":{"template":{"spec":true}}}`))
	meshes := newMeshes()
	f.Fuzz(func(t *testing.T, text []byte) {
		compact := jsontext.Value(string(text))
		if compact.Kind() != '{' || compact.Compact(lenientSyntax, jsontext.PreserveRawStrings(true)) != nil {
			return
		}
		var s sieve
		s.sift(text, &mesh{members: []namedMesh{{"spec", new(mesh)}}})
		if got := jsontext.Value(string(s.out)); got.Compact(lenientSyntax, jsontext.PreserveRawStrings(true)) != nil || string(got) != string(compact) {
			t.Errorf("a mesh that drops nothing gives %s, not %s", s.out, compact)
		}
		for _, kind := range []object.Kind{object.Pods, object.ReplicaSets, object.Nodes} {
			if s.sift(text, meshes.of(kind)); !jsontext.Value(s.out).IsValid(lenientSyntax) {
				t.Errorf("%s gives %s", kind, s.out)
			}
		}
	})
}

func FuzzCompact(f *testing.F) {
	f.Add("{ \"a\":\t[1, -2.5e3, true, null, {}, [ ]] ,\r\n \"b\\\"\\u00e9\": \"a long \xff string\\n\"}")
	for _, invalid := range []string{`{"a":1,}`, `{"a" 1}`, `{"a":[1}]`, `{"a":01}`, `{"a":"\x"}`, "{\"a\":\"\n\"}", `{1:1}`, `{"a":1 2}`, `{"a":[,]}`, `{"a":tru}`, `{"a"}`, `{"a":1"b":2}`} {
		f.Add(invalid)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if !strings.HasPrefix(text, "{") || strings.Count(text, "{")+strings.Count(text, "[") > 60 {
			return
		}
		padded := []byte(text + strings.Repeat(" ", 16))
		out := make([]byte, len(padded))
		read, written, lines := compact(out, padded)
		want, _ := jsontext.NewDecoder(strings.NewReader(text), lenientSyntax).ReadValue()
		if read != len(want) || lines != bytes.Count(want, newline) {
			t.Fatalf("read %d bytes and %d lines, and the decoder %q", read, lines, want)
		}
		if _ = want.Compact(lenientSyntax, jsontext.PreserveRawStrings(true)); string(want) != string(out[:written]) {
			t.Errorf("wrote %q, not %q", out[:written], want)
		}
	})
}
