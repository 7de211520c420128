package snapshot_test

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	jsonv1 "github.com/go-json-experiment/json/v1"
	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"pgregory.net/rapid"

	"github.com/squall-k8s/squall/internal/object"
)

// The reader drops fields before it decodes, and copies pods from their siblings. Its slow twin decodes all of each.
func TestTheQuickReaderKeepsAllThatTrimDoes(t *testing.T) {
	kinds := []object.Kind{object.Pods, object.Pods, object.Deployments, object.ReplicaSets, object.StatefulSets, object.DaemonSets, object.Nodes, object.Claims}
	rapid.Check(t, func(t *rapid.T) {
		random := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
		f := filler{choose: func(n int) int { return max(random.IntN(n), random.IntN(n), random.IntN(n)) }}
		kind := rapid.SampledFrom(kinds).Draw(t, "kind")
		objects := []object.Object{f.object(kind)}
		if objects[0].SetUID("u"); kind == object.Pods {
			objects = siblings(objects[0].(*corev1.Pod), random)
		}
		var source []byte
		var items [][]byte
		want := new(object.Set)
		for _, obj := range objects {
			text, err := json.Marshal(obj, jsonv1.DefaultOptionsV1(), jsontext.Multiline(true))
			decoded := kind.Info().New()
			if err != nil || json.Unmarshal(text, decoded) != nil || want.Add(kind, decoded) != nil {
				t.Fatalf("%v, in %s", err, text)
			}
			source = append(source, text...)
			items = append(items, text)
		}
		if rapid.Bool().Draw(t, "list") { // whose items are compacted first
			source = fmt.Appendf(nil, `{"kind":"List","apiVersion":"v1","items":[%s],"metadata":{}}`, bytes.Join(items, []byte(",")))
		}
		if diff := cmp.Diff(modelOf(want), modelOf(read(t, source, new(object.Set))), cmpopts.EquateEmpty()); diff != "" {
			t.Fatalf("-decoded +read:\n%s", diff)
		}
	})
}

// siblings returns pods of one controller, some under the same name, and some with a difference that counts.
func siblings(first *corev1.Pod, random *rand.Rand) (pods []object.Object) {
	owner := []string{"ReplicaSet", "DaemonSet"}[random.IntN(2)]
	first.Namespace, first.OwnerReferences = metav1.NamespaceSystem, []metav1.OwnerReference{{APIVersion: "apps/v1", Kind: owner, Name: "o", Controller: new(true)}}
	first.Spec.Containers[0].Args = []string{"--node-monitor-grace-period=20s"}
	isPinned := random.IntN(2) == 0
	for i := range 8 {
		p := first.DeepCopy()
		own := object.Own{Name: []string{"a", "b", "c", "d", "e", "kube-controller-manager-x"}[random.IntN(6)], ResourceVersion: fmt.Sprint(random.IntN(2))}
		own.Node, own.Created = []string{"", "n1", "n2", "n3"}[random.IntN(4)], first.CreationTimestamp.AddDate(0, 0, i)
		own.Started = own.Created
		own.Give(p)
		p.Spec.Volumes = append(p.Spec.Volumes, corev1.Volume{Name: fmt.Sprint("kube-api-access-abcd", i)})
		if node := max(own.Node, []string{"n1", "n1", "n2"}[random.IntN(3)]); isPinned {
			term := corev1.NodeSelectorTerm{MatchFields: []corev1.NodeSelectorRequirement{{Key: metav1.ObjectNameField, Operator: corev1.NodeSelectorOpIn, Values: []string{node}}}}
			p.Spec.Affinity = &corev1.Affinity{NodeAffinity: &corev1.NodeAffinity{RequiredDuringSchedulingIgnoredDuringExecution: &corev1.NodeSelector{NodeSelectorTerms: []corev1.NodeSelectorTerm{term}}}}
		}
		if random.IntN(4) == 0 {
			p.Status.Conditions = nil
		}
		pods = append(pods, p)
	}
	return pods
}
