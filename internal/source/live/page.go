package live

import (
	"bytes"
	"path"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/kubernetes/scheme"

	"github.com/squall-k8s/squall/internal/object"
)

// page is one part of a list. unusable has a cause for each item that was left out.
type page struct {
	objects  []object.Object
	unusable []string
	next     string
}

func (p *page) leaveOut(obj metav1.Object, cause string) {
	p.unusable = append(p.unusable, path.Join(obj.GetNamespace(), obj.GetName())+": "+cause)
}

type jsonList struct {
	Kind     string           `json:"kind"`
	Metadata metav1.ListMeta  `json:"metadata"`
	Items    []jsontext.Value `json:"items"`
}

func isBuiltIn(kind object.Kind) bool { return scheme.Scheme.Recognizes(kind.Info().GroupVersionKind) }

func decodePage(kind object.Kind, body []byte) (p page, err error) {
	if !isBuiltIn(kind) {
		return decodeJSON(kind, body)
	}
	info := kind.Info()
	list, got, err := scheme.Codecs.UniversalDeserializer().Decode(body, nil, nil)
	if err != nil || *got != info.GroupVersion().WithKind(info.Kind+"List") || meta.LenList(list) == 0 && endsAtItsType(body) {
		return p, garbled("a " + info.Kind + "List")
	}
	// Each item is copied out, so that one kept object does not hold its whole page in memory.
	err = meta.EachListItemWithAlloc(list, func(item runtime.Object) error {
		p.objects = append(p.objects, item.(object.Object))
		return nil
	})
	p.next = list.(metav1.ListInterface).GetContinue()
	return p, err
}

// endsAtItsType knows the one cut that leaves valid protobuf, and would pass for an empty list.
func endsAtItsType(body []byte) bool {
	var envelope runtime.Unknown
	message, isProtobuf := bytes.CutPrefix(body, []byte("k8s\x00"))
	return isProtobuf && envelope.Unmarshal(message) == nil && len(envelope.Raw) == 0
}

// decodeJSON reads a kind that client-go has no type for. An item that does not fit spares the rest.
func decodeJSON(kind object.Kind, body []byte) (p page, err error) {
	var list jsonList
	if json.Unmarshal(body, &list) != nil || list.Kind != kind.Info().Kind+"List" {
		return p, garbled("a list of " + kind.String())
	}
	for _, item := range list.Items {
		if item.Kind() == 'n' {
			continue
		}
		obj := kind.Info().New()
		if json.Unmarshal(item, obj) == nil {
			p.objects = append(p.objects, obj)
			continue
		}
		var named metav1.PartialObjectMetadata
		_ = json.Unmarshal(item, &named) // the name is only for the report
		// The decoder's own message can quote a value.
		p.leaveOut(&named, "one of its fields has a type that squall does not expect")
	}
	p.next = list.Metadata.Continue
	return p, nil
}
