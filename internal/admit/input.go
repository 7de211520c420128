// Package admit turns manifests into what the API server, the controllers and the operators would make of them,
// short of scheduling. What it mirrors is as in Kubernetes 1.34.
package admit

import (
	"cmp"
	"sync"
	"sync/atomic"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/squall-k8s/squall/internal/object"
	"github.com/squall-k8s/squall/internal/profile"
)

// Input is the ManifestSink for files, which may turn out to be manifests or a saved cluster.
type Input struct {
	// DefaultToleration is what admission gives a pod for a node that is not ready or unreachable.
	DefaultToleration time.Duration

	set       object.Set
	profiles  profile.Set
	namespace string
	pods      struct{ saved, savedBound, written, writtenBound atomic.Bool }

	mu      sync.Mutex
	objects map[objectKey]*written
	customs map[customKey]*custom
	// customGroups holds the API groups in customs, in order.
	customGroups []string
}

type objectKey struct {
	kind object.Kind
	object.Key
}

// written is the copy of an object that counts.
type written struct {
	object.Record
	copies
	// refusal is why the API server would not take it.
	refusal error
	// draft is where a controller is written that never met an API server, and served says that another copy did.
	draft  object.Origin
	served bool
}

// NewInput returns an empty input. The built-in profiles follow those given. Objects that name no namespace go
// to the one given, or to "default".
func NewInput(profiles profile.Set, namespace string) *Input {
	return &Input{
		DefaultToleration: 300 * time.Second,
		profiles:          profiles.WithBuiltIn(),
		namespace:         cmp.Or(namespace, metav1.NamespaceDefault),
		objects:           map[objectKey]*written{},
		customs:           map[customKey]*custom{},
	}
}

// Set returns the objects as they were read, with no defaults and no pods added.
func (in *Input) Set() *object.Set { return &in.set }

// Coverage returns the record of what was and was not read.
func (in *Input) Coverage() *object.Coverage { return in.set.Coverage() }

// Add is AddFrom with no origin.
func (in *Input) Add(kind object.Kind, obj object.Object) error {
	return in.AddFrom(kind, obj, object.Origin{})
}

// AddFrom keeps obj. Only Apply reports what an API server would refuse, since a saved cluster is past that.
func (in *Input) AddFrom(kind object.Kind, obj object.Object, origin object.Origin) error {
	if kind.Info().Namespaced && obj.GetNamespace() == "" {
		obj.SetNamespace(in.namespace)
	}
	if prefix := obj.GetGenerateName(); obj.GetName() == "" && prefix != "" {
		obj.SetName(prefix + "xxxxx") // as hooks are often written
	}
	if pod, ok := obj.(*corev1.Pod); ok {
		in.notePod(pod)
	}
	// Most of a saved cluster is what controllers made, and nobody edits or applies that.
	if (kind == object.Pods || kind == object.ReplicaSets || kind == object.EndpointSlices) && metav1.GetControllerOfNoCopy(obj) != nil {
		return in.set.Add(kind, obj)
	}
	refusal, hasUID := validate(obj), obj.GetUID() != ""
	record, err := in.set.Prepare(kind, obj)
	if err != nil {
		return err
	}
	in.mu.Lock()
	defer in.mu.Unlock()
	key := objectKey{kind, record.Key}
	w := in.objects[key]
	if w == nil {
		w = new(written)
		in.objects[key] = w
	}
	w.noteCopy(record, hasUID, origin)
	if w.add(version{record.Version(), origin, record.Digest()}) {
		w.Record, w.refusal = record, refusal
		in.set.Put(record)
	}
	return nil
}

// AddFirst is AddFrom, which leaves a pod with a controller to the set.
func (in *Input) AddFirst(p *corev1.Pod) (*object.First, error) {
	in.notePod(p)
	return in.set.AddFirst(p)
}

// AddSibling has nothing to note that its first has not.
func (in *Input) AddSibling(first *object.First, own *object.Own) bool {
	return in.set.AddSibling(first, own)
}

func (in *Input) notePod(p *corev1.Pod) {
	seen, bound := &in.pods.written, &in.pods.writtenBound
	if p.Status.Phase != "" || len(p.OwnerReferences) > 0 {
		seen, bound = &in.pods.saved, &in.pods.savedBound
	}
	seen.Store(true)
	if p.Spec.NodeName != "" {
		bound.Store(true)
	}
}

// Running reports whether the input is a saved cluster: it has pods that are bound to nodes, or a list of Pods
// beside Nodes. The manifest of a bare Pod does not make it one.
func (in *Input) Running() bool {
	pods, coverage := &in.pods, in.Coverage()
	onlyManifests := pods.written.Load() && !pods.writtenBound.Load() && !pods.saved.Load()
	return pods.savedBound.Load() || coverage.Listed(object.Pods) && coverage.Listed(object.Nodes) && !onlyManifests
}

// Origin returns where an object is written, by the name of its kind. It is zero for one that is not.
func (in *Input) Origin(kind, namespace, name string) object.Origin {
	key := object.Key{Namespace: namespace, Name: name}
	for k := range object.KindCount {
		if k.Info().Kind == kind {
			if w := in.objects[objectKey{k, key}]; w != nil {
				return w.last().origin
			}
		}
	}
	for _, group := range in.customGroups {
		if c := in.customs[customKey{group, kind, key}]; c != nil {
			return c.last().origin
		}
	}
	return object.Origin{}
}
