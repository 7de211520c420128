package dump

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/squall-k8s/squall/internal/object"
)

const (
	// savedObjects is how many objects with a UID make a file a saved cluster. People do commit a few of them.
	savedObjects = 16
	// savedFiles is how many such files make a directory one.
	savedFiles = 8
	// MaxDocumentDepth bounds the nesting of what is kept whole, as printing it as YAML takes the square of that.
	MaxDocumentDepth = 500
)

// Document is one object of any kind, whole.
type Document struct {
	metav1.TypeMeta
	Namespace, Name string
	// Served says that it came from an API server.
	Served bool
	// JSON must not be changed: copies of a Document share it.
	JSON   []byte
	Origin object.Origin
}

// String returns the kind and the name.
func (d Document) String() string {
	return d.Kind + " " + strings.TrimPrefix(d.Namespace+"/"+cmp.Or(d.Name, unnamed), "/")
}

// Decode fills the fields of value that the document has. An error quotes nothing from it.
func (d Document) Decode(value any) error {
	return decodeError(json.Unmarshal(d.JSON, value, lenientSyntax))
}

// File is what one file holds.
type File struct {
	// Documents are in the order of their lines.
	Documents []Document
	Problems  []object.Problem
	// Saved says that it is an archive or part of a saved cluster, which is for Read to stream. The other fields are empty.
	Saved bool
}

// Empty reports whether the file's only fault is that it has no text.
func (f File) Empty() bool { return len(f.Problems) == 1 && f.Problems[0].Cause == errEmpty.Error() }

// Collect parses files, and gives up on each as soon as it shows itself to be saved from a cluster. With
// mayBeBundle it gives up on all of them once several have, and returns nil.
func Collect(ctx context.Context, paths []string, mayBeBundle bool) []File {
	r := newReader(ctx, new(object.Set))
	saved := new(atomic.Int32)
	isBundle := func() bool { return mayBeBundle && saved.Load() >= savedFiles }
	all := make([]collected, len(paths))
	r.run(func() {
		for i, path := range paths {
			f := new(input).member(path)
			f.collected, all[i].savedFiles = &all[i], saved
			if f.bundlePath != "" {
				f.collected.markSaved()
			} else if !passOver(path) && !isBundle() && ctx.Err() == nil {
				r.open(f)
			}
		}
	})
	if isBundle() {
		return nil
	}
	files := make([]File, len(paths))
	for i := range all {
		files[i] = all[i].file()
	}
	return files
}

// Parse is Collect for text that is known to be manifests, whatever it holds.
func Parse(ctx context.Context, name string, text []byte) File {
	r := &reader{ctx: ctx, sink: new(object.Set), foreign: map[*file]int{}}
	f := &file{input: new(input), name: name, strict: true, collected: new(collected)}
	r.run(func() { r.read(f, bytes.NewReader(text)) })
	return f.collected.file()
}

// ParseRendered takes one document of YAML or JSON that a tool made from what is written at origin.
func ParseRendered(text []byte, origin object.Origin) File {
	r := &reader{sink: new(object.Set), foreign: map[*file]int{}}
	f := &file{input: new(input), name: origin.File, collected: new(collected)}
	r.decode(item{file: f, yaml: !bytes.HasPrefix(text, []byte(`{"`)) || !jsontext.Value(text).IsValid(lenientSyntax)}, text)
	parsed := f.collected.file()
	for i := range parsed.Documents {
		parsed.Documents[i].Origin = origin
	}
	for i := range parsed.Problems {
		parsed.Problems[i].Line = origin.Line
	}
	return parsed
}

func (r *reader) emitDocuments(documents []Document) {
	var f *file
	for _, d := range documents {
		if f == nil || f.name != d.Origin.File {
			f = &file{input: new(input), name: d.Origin.File, followed: true}
		}
		r.emit(item{file: f, line: d.Origin.Line}, d.JSON)
	}
}

// collected gathers a File from all cores.
type collected struct {
	// savedFiles counts the files of one Collect that are saved. Where it is nil, none is taken for saved.
	savedFiles *atomic.Int32
	saved      atomic.Bool
	served     atomic.Int32

	mu    sync.Mutex
	found File
}

func (c *collected) isSaved() bool { return c != nil && c.saved.Load() }

func (c *collected) markSaved() {
	if c != nil && c.savedFiles != nil && !c.saved.Swap(true) {
		c.savedFiles.Add(1)
	}
}

// inspect comes before the type is known, because the items of a large list may wait for theirs to its end.
func (c *collected) inspect(data []byte, origin object.Origin) Document {
	var fields struct {
		Kind     string `json:"kind"`
		Metadata struct {
			Namespace string `json:"namespace"`
			Name      string `json:"name"`
			UID       string `json:"uid"`
		} `json:"metadata"`
		Status struct {
			Phase       string         `json:"phase"`
			Allocatable jsontext.Value `json:"allocatable"`
		} `json:"status"`
	}
	_ = json.Unmarshal(data, &fields, lenientSyntax) // a field of the wrong type is reported when the object is decoded
	meta := fields.Metadata
	runs := fields.Kind == "Pod" && fields.Status.Phase != "" || fields.Kind == "Node" && fields.Status.Allocatable != nil
	if runs || meta.UID != "" && c.served.Add(1) >= savedObjects {
		c.markSaved()
	}
	return Document{Namespace: meta.Namespace, Name: meta.Name, Served: meta.UID != "", JSON: data, Origin: origin}
}

func (c *collected) keep(d Document, objectType metav1.TypeMeta) {
	if err := checkDepth(d.JSON); err != nil {
		c.report(object.Problem{Source: d.Origin.File, Line: d.Origin.Line, Cause: err.Error(), Affects: object.AnyKind})
		return
	}
	d.TypeMeta, d.JSON = objectType, WithType(d.JSON, objectType)
	c.mu.Lock()
	defer c.mu.Unlock()
	c.found.Documents = append(c.found.Documents, d)
}

func checkDepth(data []byte) error {
	if bytes.Count(data, []byte("{"))+bytes.Count(data, []byte("[")) <= MaxDocumentDepth {
		return nil
	}
	for decoder := jsontext.NewDecoder(bytes.NewBuffer(data), lenientSyntax); decoder.StackDepth() <= MaxDocumentDepth; {
		if _, err := decoder.ReadToken(); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return decodeError(err)
		}
	}
	return fmt.Errorf("it is nested more than %d deep", MaxDocumentDepth)
}

// WithType returns a copy of an object that stands alone, even if it is an item of a typed list.
func WithType(data []byte, objectType metav1.TypeMeta) []byte {
	if typeOf(data) == objectType {
		return bytes.Clone(data)
	}
	members := map[string]jsontext.Value{}
	_ = json.Unmarshal(data, &members, lenientSyntax) // it is known to be an object
	members["apiVersion"], _ = jsontext.AppendQuote(nil, objectType.APIVersion)
	members["kind"], _ = jsontext.AppendQuote(nil, objectType.Kind)
	typed, _ := json.Marshal(members, lenientSyntax, json.Deterministic(true)) // every member is valid
	return typed
}

func (c *collected) report(problem object.Problem) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.found.Problems = append(c.found.Problems, problem)
}

func (c *collected) file() File {
	if c.isSaved() {
		return File{Saved: true}
	}
	slices.SortStableFunc(c.found.Documents, func(a, b Document) int { return cmp.Compare(a.Origin.Line, b.Origin.Line) })
	slices.SortStableFunc(c.found.Problems, func(a, b object.Problem) int { return cmp.Compare(a.Line, b.Line) })
	return c.found
}

// untilSaved stops a file from being read on, once it is known that Read will stream it.
type untilSaved struct {
	io.Reader
	file *collected
}

func (u untilSaved) Read(p []byte) (int, error) {
	if u.file.isSaved() {
		return 0, errors.ErrUnsupported
	}
	return u.Reader.Read(p)
}
