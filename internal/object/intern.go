package object

import (
	"crypto/sha256"
	"sync"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// interner shares equal parts of pods and templates. It is what lets 150,000 pods fit in memory, and
// lets later stages do their work once per distinct pointer.
type interner struct {
	labels  table[Labels]
	specs   table[corev1.PodSpec]
	volumes table[VolumeList]
}

// message is a type with a generated protobuf encoder.
type message interface{ Marshal() ([]byte, error) }

type table[T any] struct {
	mu   sync.Mutex
	seen map[[sha256.Size]byte]*T
}

// share returns the one copy of value, which key must identify. Protobuf writes maps in key order, so equal
// messages give equal bytes.
func (t *table[T]) share(key message, value *T) *T {
	encoded, _ := key.Marshal() // the generated encoders of these types have no failing path
	sum := sha256.Sum256(encoded)
	t.mu.Lock()
	defer t.mu.Unlock()
	shared, ok := t.seen[sum]
	if !ok {
		if t.seen == nil {
			t.seen = map[[sha256.Size]byte]*T{}
		}
		shared = new(*value) // a copy, so that the object around it can be collected
		t.seen[sum] = shared
	}
	return shared
}

func (t *interner) template(labels map[string]string, spec *corev1.PodSpec) Template {
	volumes := spec.Volumes
	spec.Volumes = nil
	return Template{
		Labels:  t.labels.share(&metav1.LabelSelector{MatchLabels: labels}, &Labels{labels}),
		Spec:    t.specs.share(spec, spec),
		Volumes: t.volumes.share(&corev1.PodSpec{Volumes: volumes}, &VolumeList{volumes}),
	}
}
