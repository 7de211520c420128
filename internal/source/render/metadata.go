package render

import (
	"bytes"
	"maps"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"sigs.k8s.io/kustomize/kyaml/openapi"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/squall-k8s/squall/internal/object"
)

// ID tells the objects of one cluster apart.
type ID struct{ Group, Kind, Namespace, Name string }

// ID returns what the API server would know o by.
func (o Object) ID() ID {
	return ID{o.GroupVersionKind().Group, o.Kind, o.Namespace, o.Name}
}

// Is reports whether o is of a kind, in any version.
func (o Object) Is(group, kind string) bool {
	return o.Kind == kind && o.GroupVersionKind().Group == group
}

// Same reports whether two objects say the same, however they spell it.
func (o Object) Same(other Object) bool {
	if bytes.Equal(o.JSON, other.JSON) {
		return true
	}
	a, b := jsontext.Value(bytes.Clone(o.JSON)), jsontext.Value(bytes.Clone(other.JSON))
	return a.Canonicalize() == nil && b.Canonicalize() == nil && bytes.Equal(a, b)
}

// Namespaced goes by the name of a kind that neither squall nor Kubernetes knows, as its definition is seldom at hand.
func (o Object) Namespaced() bool {
	if kind, ok := object.Lookup(o.APIVersion, o.Kind); ok {
		return kind.Info().Namespaced
	}
	if !strings.HasSuffix(o.GroupVersionKind().Group, ".k8s.io") && strings.Contains(o.APIVersion, ".") {
		return o.Kind == "Cluster" || !strings.HasPrefix(o.Kind, "Cluster")
	}
	KustomizeGlobals.Lock()
	defer KustomizeGlobals.Unlock()
	return !openapi.IsCertainlyClusterScoped(yaml.TypeMeta{APIVersion: o.APIVersion, Kind: o.Kind})
}

// DefaultNamespace puts the objects that need a namespace, and name none, into one.
func (o *Output) DefaultNamespace(namespace string) {
	for i := range o.Objects {
		if obj := &o.Objects[i]; namespace != "" && obj.Namespace == "" && obj.Namespaced() {
			obj.Namespace = namespace
			obj.editMetadata(func(metadata members) { metadata.set("namespace", namespace) })
		}
	}
}

// Mark sets labels and annotations on the object itself, and not on its templates or selectors.
func (o *Object) Mark(labels, annotations map[string]string) {
	if len(labels)+len(annotations) == 0 {
		return
	}
	o.editMetadata(func(metadata members) {
		for field, pairs := range map[string]map[string]string{"labels": labels, "annotations": annotations} {
			if len(pairs) > 0 {
				metadata.edit(field, func(all members) {
					for key, value := range pairs {
						all.set(key, value)
					}
				})
			}
		}
	})
}

// DropSecretValues leaves of a Secret only its type, names and labels. Annotations may hold a copy of the whole.
func (o *Object) DropSecretValues() {
	if !o.Is("", "Secret") {
		return
	}
	o.JSON = edited(o.JSON, func(all members) {
		all.keep("apiVersion", "kind", "metadata", "type")
		all.edit("metadata", func(metadata members) { metadata.keep("namespace", "name", "labels") })
	})
}

func (o *Object) editMetadata(change func(members)) {
	o.JSON = edited(o.JSON, func(all members) { all.edit("metadata", change) })
}

// members is a JSON object whose values stay undecoded.
type members map[string]jsontext.Value

// edited leaves what is not an object as it is, for the decoder to report.
func edited(text jsontext.Value, change func(members)) jsontext.Value {
	lenient := json.JoinOptions(jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true), json.Deterministic(true))
	all := members{}
	if text != nil && text.Kind() != 'n' && json.Unmarshal(text, &all, lenient) != nil {
		return text
	}
	change(all)
	text, _ = json.Marshal(all, lenient) // every member is valid
	return text
}

func (m members) edit(name string, change func(members)) { m[name] = edited(m[name], change) }

func (m members) set(name, value string) {
	m[name], _ = jsontext.AppendQuote(nil, value) // it replaces invalid UTF-8
}

func (m members) keep(names ...string) {
	maps.DeleteFunc(m, func(name string, _ jsontext.Value) bool { return !slices.Contains(names, name) })
}
