package dump

import (
	"bytes"
	"fmt"
	"strings"
	"sync"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/squall-k8s/squall/internal/object"
)

// maxListDepth bounds lists within lists.
const maxListDepth = 8

// lenientSyntax takes what the API server takes.
var lenientSyntax = json.JoinOptions(jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))

// decodeOptions skips the bulkiest of the fields that object.Trim would drop anyway, and shares those that the
// pods of a template repeat and that Trim only reads.
func decodeOptions() json.Options {
	return json.JoinOptions(lenientSyntax, json.WithUnmarshalers(json.JoinUnmarshalers(
		skip[[]metav1.ManagedFieldsEntry](),
		skip[[]corev1.VolumeMountStatus](),
		skip[corev1.SecurityContext](),
		skip[map[string][]byte](), // a ConfigMap's binaryData
		shared[corev1.EnvVarSource](),
		shared[corev1.ResourceList](),
		shared[[]corev1.ContainerPort](),
		shared[[]corev1.PodCondition](),
		shared[[]corev1.Toleration](),
		shared[[]corev1.VolumeProjection](),
		shared[corev1.Probe](),
		json.UnmarshalFromFunc(func(d *jsontext.Decoder, t *metav1.Time) error { return json.UnmarshalDecode(d, &t.Time) }),
		json.UnmarshalFunc(object.DecodeQuantity),
	)))
}

func skip[T any]() *json.Unmarshalers {
	return json.UnmarshalFromFunc(func(d *jsontext.Decoder, _ *T) error { return d.SkipValue() })
}

func (r *reader) decode(it item, text []byte) {
	if it.yaml {
		if it.file.bundlePath != "" {
			text = unmask(text)
		}
		it.source = text
		var err error
		if text, err = yamlToJSON(text); err != nil {
			line, cause := yamlError(err)
			r.report(it.file, it.line+line, cause)
			return
		}
	} else if err := checkValues(text); err != nil {
		r.report(it.file, it.line, err)
		return
	}
	r.decodeValue(it, text, 0)
}

// decodeValue takes an object, or a list that was not split.
func (r *reader) decodeValue(it item, data jsontext.Value, depth int) {
	if depth > maxListDepth {
		r.report(it.file, it.line, fmt.Errorf("lists are nested more than %d deep", maxListDepth))
		return
	}
	var whole struct {
		Items []jsontext.Value `json:"items"`
	}
	var err error
	switch objectType := typeOf(data); {
	case data.Kind() == '[':
		err = json.Unmarshal(data, &whole.Items, lenientSyntax)
	case isList(objectType):
		it.list = &list{file: it.file, itemType: itemTypeOf(objectType), complete: true}
		if err = r.noteList(it.file, objectType, data); err == nil {
			err = json.Unmarshal(data, &whole, lenientSyntax)
		}
	case data.Kind() != 'n':
		whole.Items = r.decodeObject(it, objectType, data)
	}
	if err != nil {
		r.report(it.file, it.line, decodeError(err))
	}
	lines, first := memberLines(it.source, len(whole.Items)), it.line
	it.source = nil
	for i, member := range whole.Items {
		if lines != nil {
			it.line = first + lines[i]
		}
		r.decodeValue(it, member, depth+1)
	}
}

// decodeObject returns the items of what turns out to be a list with no kind.
func (r *reader) decodeObject(it item, objectType metav1.TypeMeta, data jsontext.Value) []jsontext.Value {
	var document Document
	if it.file.collected != nil {
		document = it.file.collected.inspect(data, it.origin())
	}
	if (objectType.Kind == "" || objectType.APIVersion == "") && it.list != nil && data.Kind() == '{' {
		itemType, ok := it.list.typeFor(it, data)
		if !ok {
			return nil
		}
		if implied, ok := it.file.impliedKind(); ok && itemType.Kind == "" {
			itemType.APIVersion, itemType.Kind = implied.Info().ToAPIVersionAndKind()
		}
		if itemType.Kind != "" && (objectType.Kind == "" || objectType.Kind == itemType.Kind) {
			objectType = itemType
		}
	}
	if objectType.Kind == "" || objectType.APIVersion == "" {
		return r.decodeUntyped(it, objectType, data)
	}
	if strings.HasPrefix(objectType.Kind, "ENC[") {
		return nil // SOPS has encrypted all of it
	}
	it.file.input.answered.Store(true)
	if manifests, ok := r.sink.(object.ManifestSink); ok && strings.Contains(objectType.GroupVersionKind().Group, ".") {
		r.noteDeployer(it, objectType, data)
		if err := manifests.Offer(objectType, data, it.origin()); err != nil {
			r.reportKind(it.file, it.line, fmt.Errorf("%s %s: %w", objectType.Kind, nameOf(data), err), "")
		}
	}
	if whole, ok := r.sink.(object.WholeSink); ok {
		whole.Keep(objectType, data)
	}
	// Any other kind ends here undecoded, Secrets among them.
	if kind, ok := object.Lookup(objectType.APIVersion, objectType.Kind); ok {
		it.file.holdsObjects.Store(true)
		if it.file.collected == nil {
			r.add(it, kind, objectType, data)
		}
	} else if it.yaml && isStub(data) {
		r.report(it.file, it.line, errCut)
		return nil
	} else if isMistyped(objectType, data) {
		r.report(it.file, it.line, fmt.Errorf("object %s: %.80q has no kind %.80q", nameOf(data), objectType.APIVersion, objectType.Kind))
		return nil
	}
	if it.file.collected != nil {
		it.file.collected.keep(document, objectType)
	}
	return nil
}

// isMistyped spares what has no name, as other programs' settings borrow "apiVersion: v1".
func isMistyped(t metav1.TypeMeta, data []byte) bool {
	return object.Misspelt(t.APIVersion, t.Kind) || object.Unserved(t.APIVersion, t.Kind) && nameOf(data) != unnamed
}

func (r *reader) add(it item, kind object.Kind, objectType metav1.TypeMeta, data []byte) {
	if kind == object.Pods {
		it.file.input.heldPods.Store(true)
	}
	obj, added := r.quickly(kind, objectType, data)
	if added {
		return
	}
	var fault error
	if obj == nil {
		obj = kind.Info().New()
		fault = r.unmarshal(data, objectType, obj)
	}
	err := decodeError(fault)
	if err == nil {
		obj.GetObjectKind().SetGroupVersionKind(objectType.GroupVersionKind())
		if manifests, ok := r.sink.(object.ManifestSink); ok {
			err = manifests.AddFrom(kind, obj, it.origin())
		} else {
			err = r.sink.Add(kind, obj)
		}
	}
	if err == nil {
		return
	}
	err = fmt.Errorf("%s %s: %w", objectType.Kind, nameOf(data), err)
	if variable := variableAtFault(kind, data, fault); variable != "" {
		r.noteUnresolved(variable, it, kind, err)
	} else {
		r.reportKind(it.file, it.line, err, kind.String())
	}
}

type peeker struct {
	text    bytes.Buffer
	decoder jsontext.Decoder
}

var peekers = sync.Pool{New: func() any { return new(peeker) }}

// typeOf reads no further than it must. The type usually comes first.
func typeOf(data []byte) (t metav1.TypeMeta) {
	p := peekers.Get().(*peeker)
	defer peekers.Put(p)
	p.text = *bytes.NewBuffer(data)
	p.decoder.Reset(&p.text, lenientSyntax)
	if token, err := p.decoder.ReadToken(); err != nil || token.Kind() != '{' {
		return t
	}
	for (t.APIVersion == "" || t.Kind == "") && p.decoder.PeekKind() == '"' {
		name, _ := p.decoder.ReadValue() // the text is known to be valid
		var field *string
		switch string(name) {
		case `"apiVersion"`:
			field = &t.APIVersion
		case `"kind"`:
			field = &t.Kind
		}
		if field != nil && p.decoder.PeekKind() == '"' {
			value, _ := p.decoder.ReadToken()
			*field = value.String()
		} else if p.decoder.SkipValue() != nil {
			break
		}
	}
	return t
}

const unnamed = "(unnamed)"

func nameOf(data []byte) string {
	var named struct {
		Metadata struct {
			Namespace string `json:"namespace"`
			Name      string `json:"name"`
		} `json:"metadata"`
	}
	if json.Unmarshal(data, &named, lenientSyntax) != nil || named.Metadata.Name == "" {
		return unnamed
	}
	return strings.TrimPrefix(named.Metadata.Namespace+"/"+named.Metadata.Name, "/")
}
