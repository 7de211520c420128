package dump

import (
	"errors"
	"fmt"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// stubBytes is more than an apiVersion and a kind can take up.
const stubBytes = 512

// isStub reports whether data stops before an object's first field of substance, as YAML does that was cut there.
func isStub(data jsontext.Value) bool {
	if len(data) > stubBytes {
		return false
	}
	var text string
	if data.Kind() == '"' && json.Unmarshal(data, &text) == nil {
		return text != "" && strings.HasPrefix("apiVersion", text)
	}
	var members map[string]jsontext.Value
	if json.Unmarshal(data, &members, lenientSyntax) != nil || members["apiVersion"] == nil {
		return false
	}
	for _, name := range []string{"apiVersion", "kind", "items"} {
		delete(members, name)
	}
	return len(members) == 0
}

// decodeUntyped tells other programs' data, which directories and bundles are full of, from objects that
// lost their type. It returns the items of a list that has no kind.
func (r *reader) decodeUntyped(it item, objectType metav1.TypeMeta, data jsontext.Value) []jsontext.Value {
	var fields struct {
		Items    []jsontext.Value `json:"items"`
		Metadata *struct {
			UID string `json:"uid"`
		} `json:"metadata"`
		// Info is where Troubleshoot saves the API server's version.
		Info struct {
			GitVersion string `json:"gitVersion"`
		} `json:"info"`
	}
	_ = json.Unmarshal(data, &fields, lenientSyntax) // data of another shape is foreign
	switch {
	case it.yaml && (isStub(data) || fields.Items != nil && objectType.APIVersion != ""):
		r.report(it.file, it.line, errCut)
	case fields.Items != nil:
	case fields.Metadata != nil && objectType != (metav1.TypeMeta{}):
		r.report(it.file, it.line, fmt.Errorf("object %s needs both apiVersion and kind", nameOf(data)))
	case strings.HasSuffix(it.file.name, "cluster_version.json"):
		r.sink.Coverage().SetServerVersion(fields.Info.GitVersion)
	case it.file.bundlePath == "":
		r.noteForeign(it, fields.Metadata != nil && fields.Metadata.UID != "")
	}
	return fields.Items
}

// noteForeign remembers the first value in a file that is not an object. Whether that is a problem depends on
// the rest of the file, unless the value came from an API server.
func (r *reader) noteForeign(it item, fromServer bool) {
	if fromServer {
		it.file.holdsObjects.Store(true)
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if line, ok := r.foreign[it.file]; !ok || it.line < line {
		r.foreign[it.file] = it.line
	}
}

func (r *reader) reportForeign() {
	for f, line := range r.foreign {
		if f.holdsObjects.Load() {
			r.report(f, line, errors.New("this has no apiVersion and kind, so it cannot be read as an object"))
		}
	}
}
