package object

import (
	"cmp"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// ID tells the objects of one cluster apart, whatever their kinds.
type ID struct{ Group, Kind, Namespace, Name string }

// Compare orders objects by namespace and name.
func (id ID) Compare(other ID) int {
	return cmp.Or(cmp.Compare(id.Namespace, other.Namespace), cmp.Compare(id.Name, other.Name), cmp.Compare(id.Kind, other.Kind), cmp.Compare(id.Group, other.Group))
}

// GroupKind returns its kind.
func (id ID) GroupKind() schema.GroupKind { return schema.GroupKind{Group: id.Group, Kind: id.Kind} }

// Is reports whether it is of one of the kinds.
func (id ID) Is(kinds ...Kind) bool {
	for _, kind := range kinds {
		if id.Kind == kind.Info().Kind && id.Group == kind.Info().Group {
			return true
		}
	}
	return false
}

// ID names an object of the kind.
func (k Kind) ID(namespace, name string) ID {
	return ID{k.Info().Group, k.Info().Kind, namespace, name}
}

// WholeSink is a Sink that also takes objects of every kind, untrimmed. Such objects can hold secrets.
type WholeSink interface {
	Sink
	// Wants reports whether a kind is worth listing.
	Wants(kind schema.GroupKind) bool
	// Keep is shown an object before any Add of the same. The JSON is good only during the call.
	Keep(objectType metav1.TypeMeta, json []byte)
	// SpeakFor records that a kind was listed, in one namespace or, with "", in all.
	SpeakFor(kind schema.GroupKind, namespace string)
}
