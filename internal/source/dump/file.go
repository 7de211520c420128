package dump

import (
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/squall-k8s/squall/internal/object"
)

// input is a path that the user named.
type input struct {
	name string
	// answered is set once it has given an object, a list or a problem.
	answered atomic.Bool
}

// file is one stream of objects: the input itself, or a member of a directory or archive.
type file struct {
	input *input
	name  string
	// strict says that the file is meant to hold objects, by its extension or because the user named it.
	// Other files are read only if they look like it.
	strict bool
}

func (in *input) file(name string) *file { return &file{input: in, name: name, strict: true} }

func (in *input) member(name string) *file {
	extension := path.Ext(strings.TrimSuffix(strings.ToLower(name), ".gz"))
	return &file{input: in, name: name, strict: slices.Contains([]string{".json", ".yaml", ".yml", ".tar", ".tgz"}, extension)}
}

// passOver picks out the files of a bundle that are not the cluster's state, even where they quote objects.
func passOver(name string) bool {
	base := strings.TrimSuffix(path.Base(filepath.ToSlash(name)), ".gz")
	return strings.HasSuffix(base, ".log") || base == "logs.txt" ||
		strings.HasPrefix(base, "._") // resource forks, which tar adds on macOS
}

// bundleDirectory returns the part of a Troubleshoot bundle that f is in, such as "pods", or "".
func (f *file) bundleDirectory() string {
	_, rest, _ := strings.Cut(filepath.ToSlash(f.name), "cluster-resources/")
	first, _, _ := strings.Cut(rest, "/")
	return strings.TrimSuffix(strings.TrimSuffix(first, ".json"), "-errors")
}

// isErrorList reports whether f is where Troubleshoot wrote down what it failed to collect.
func (f *file) isErrorList() bool {
	return f.bundleDirectory() != "" && strings.HasSuffix(f.name, "-errors.json")
}

// impliedKind returns the kind that a Troubleshoot bundle keeps in f. Older bundles name it nowhere else.
func (f *file) impliedKind() (object.Kind, bool) {
	resource := strings.ReplaceAll(f.bundleDirectory(), "-", "")
	switch resource {
	case "pvs":
		return object.Volumes, true
	case "pvcs":
		return object.Claims, true
	}
	for kind := range object.KindCount {
		if kind != object.LonghornSettings && kind.Info().Resource == resource {
			return kind, true
		}
	}
	return 0, false
}

// affects says which objects are in doubt if f cannot be read.
func (f *file) affects() string {
	if kind, ok := f.impliedKind(); ok {
		return kind.String()
	}
	if f.bundleDirectory() != "" {
		return ""
	}
	return object.AnyKind
}
