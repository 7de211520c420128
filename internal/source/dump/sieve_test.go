package dump

import (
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
		if s.sift(text, &mesh{members: []namedMesh{{"spec", new(mesh)}}}); string(s.out) != string(compact) {
			t.Errorf("a mesh that drops nothing gives %s, not %s", s.out, compact)
		}
		for _, kind := range []object.Kind{object.Pods, object.ReplicaSets, object.Nodes} {
			if s.sift(text, meshes.of(kind)); !jsontext.Value(s.out).IsValid(lenientSyntax) {
				t.Errorf("%s gives %s", kind, s.out)
			}
		}
	})
}
