package change

import (
	"fmt"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"pgregory.net/rapid"
	"sigs.k8s.io/yaml"
)

// served has fields that no server has yet, and a number that a float would round.
const served = `
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: db, namespace: shop, uid: u1, resourceVersion: "7", generation: 2, labels: {team: data}, managedFields: [{manager: helm}]}
spec:
  replicas: 2
  futurePolicy: {limit: 9007199254740993}
  selector: {matchLabels: {app: db}}
  template:
    metadata: {labels: {app: db}}
    spec: {futureRuntime: fast, containers: [{name: app, env: [{name: PASSWORD, value: %s}]}]}
  volumeClaimTemplates:
  - {metadata: {name: data}, spec: {futureTier: gold, resources: {requests: {storage: %s}}}}
  - {metadata: {name: logs}, spec: {resources: {requests: {storage: 1Gi}}}}
status: {replicas: 2}`

type fataler interface{ Fatal(...any) }

func servedSet(t fataler, password, size string) *set {
	whole := new(unstructured.Unstructured)
	if err := yaml.Unmarshal(fmt.Appendf(nil, served, strconv.QuoteToASCII(password), size), whole); err != nil {
		t.Fatal(err)
	}
	s, err := setOf(whole)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func journalSecret(t fataler, size resource.Quantity) *corev1.Secret {
	live := servedSet(t, "secret", "6Gi")
	data, err := newJournal(&Plan{Request: Request{Namespace: "shop", Name: "db", Size: &size}, live: live, prepared: resized(live, "data", size)}).encode()
	if err != nil {
		t.Fatal(err)
	}
	return &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: "shop", Name: JournalName("db")}, Type: journalType, Data: data}
}

func TestResizeChangesOneFieldAndKeepsUnknownOnes(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		size := resource.MustParse(fmt.Sprint(rapid.IntRange(7, 5000).Draw(t, "size"), rapid.SampledFrom([]string{"Gi", "G", "Ti"}).Draw(t, "unit")))
		j, err := decodeJournal(journalSecret(t, size), "db")
		if err != nil {
			t.Fatal(err)
		}
		want := servedSet(t, "secret", size.String()).whole.Object
		want["metadata"] = map[string]any{"name": "db", "namespace": "shop", "labels": map[string]any{"team": "data"}}
		delete(want, "status")
		if diff := cmp.Diff(want, j.prepared.Object); diff != "" {
			t.Fatal(diff)
		}
		if found := differences(j.original, j.prepared); len(found) != 1 || !found[0].IsSize() || !found[0].Immutable() {
			t.Fatalf("the differences are %v", found)
		}
	})
}

func TestSizesDifferByValue(t *testing.T) {
	if found := differences(servedSet(t, "a", "1Gi").whole, servedSet(t, "a", `"1073741824"`).whole); len(found) > 0 {
		t.Errorf("got %v", found)
	}
}

func TestNoSecretInDifferencesOrMessages(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		const mark = "s3cr3t"
		password := rapid.StringOf(rapid.SampledFrom([]rune("ab \n\t\"'\\<&=é"))).Draw(t, "start") + mark
		live := servedSet(t, password, "6Gi")
		found := differences(live.whole, servedSet(t, password+"2", "6Gi").whole)
		if len(found) != 1 || !found[0].inPodTemplate() || strings.Contains(fmt.Sprint(found), mark) {
			t.Fatalf("the differences are %v", found)
		}
		whole, _ := live.whole.MarshalJSON()
		if message := scrub(fmt.Sprintf("denied: %s, or %q, in %s", password, password, whole), live.whole); strings.Contains(message, mark) || !strings.HasPrefix(message, "denied:") {
			t.Fatal(message)
		}
	})
}

func FuzzJournal(f *testing.F) {
	sound := journalSecret(f, resource.MustParse("20Gi"))
	f.Add(sound.Data[versionKey], sound.Data[journalKey], sound.Data[originalKey], sound.Data[preparedKey])
	f.Add([]byte("1"), sound.Data[journalKey], sound.Data[originalKey], []byte(`{"apiVersion":"v1","kind":"Pod","metadata":{"name":"db","namespace":"shop"}}`))
	f.Fuzz(func(t *testing.T, version, state, original, prepared []byte) {
		secret := sound.DeepCopy()
		secret.Data = map[string][]byte{versionKey: version, journalKey: state, originalKey: original, preparedKey: prepared}
		j, err := decodeJournal(secret, "db")
		if err != nil {
			return
		}
		for _, manifest := range []*unstructured.Unstructured{j.original, j.prepared} {
			if manifest.GetKind() != "StatefulSet" || manifest.GetNamespace() != "shop" || manifest.GetName() != "db" {
				t.Errorf("resume would create %v", manifest)
			}
		}
		if _, err := j.encode(); err != nil {
			t.Error(err)
		}
	})
}
