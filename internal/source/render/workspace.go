package render

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/squall-k8s/squall/internal/object"
	"github.com/squall-k8s/squall/internal/source/dump"
	"github.com/squall-k8s/squall/internal/source/helm"
)

// KustomizeGlobals guards the schema that the kustomize libraries keep in package variables.
var KustomizeGlobals sync.Mutex

// Workspace remembers what was parsed and rendered, as many roots share a base or a chart. It is for one goroutine.
type Workspace struct {
	// Fetcher also says whether other remote things may be fetched, and where they are kept.
	Fetcher     helm.Fetcher
	KubeVersion string
	// Overlay may change between calls.
	Overlay Overlay
	// Compared says that the output is for a comparison with a cluster. It is set before anything is rendered.
	Compared bool
	// APIVersions are those that the cluster serves, if they are known.
	APIVersions []string
	// Twin has other stand-ins used for all that cannot be known. It may change between calls.
	Twin bool

	files    map[string]dump.File
	overlaid map[string]parsedText
	charts   Memo[*helm.Chart]
	installs Memo[Output]
}

type parsedText struct {
	text []byte
	file dump.File
}

// NewWorkspace returns an empty workspace.
func NewWorkspace(fetcher helm.Fetcher, kubeVersion string) *Workspace {
	return &Workspace{Fetcher: fetcher, KubeVersion: kubeVersion, files: map[string]dump.File{}, overlaid: map[string]parsedText{}}
}

// Collect parses many files at once, on all cores. It reports false if mayBeBundle is set and they are one.
func (w *Workspace) Collect(ctx context.Context, paths []string, mayBeBundle bool) bool {
	paths = slices.DeleteFunc(slices.Clone(paths), func(path string) bool {
		_, known := w.files[path]
		_, overlaid := w.Overlay.Text(path)
		return known || overlaid
	})
	if len(paths) == 0 {
		return true
	}
	files := dump.Collect(ctx, paths, mayBeBundle)
	for i, file := range files {
		w.files[paths[i]] = file
	}
	return files != nil
}

// File returns all that a file holds.
func (w *Workspace) File(ctx context.Context, path string) dump.File {
	if text, ok := w.Overlay.Text(path); ok {
		if last, ok := w.overlaid[path]; !ok || !bytes.Equal(last.text, text) {
			w.overlaid[path] = parsedText{text, dump.Parse(ctx, path, text)}
		}
		return w.overlaid[path].file
	}
	w.Collect(ctx, []string{path}, false)
	return w.files[path]
}

// typeKey matches at the top level of YAML, whatever its line ends and byte-order mark, and anywhere in JSON.
var typeKey = regexp.MustCompile(`(?:^[\x{FEFF}\x{FFFD}]*|[\r\n])(?:- )?(apiVersion|kind|metadata)\s*:|"(apiVersion|kind)"\s*:`)

// Manifests is File for one that was merely found in a directory, and may be any program's.
func (w *Workspace) Manifests(ctx context.Context, path string) dump.File {
	file := w.File(ctx, path)
	file.Documents = slices.DeleteFunc(slices.Clone(file.Documents), isForeign)
	if len(file.Problems) > 0 && len(file.Documents) == 0 && !meantAsManifest(path) {
		file.Problems = nil
	}
	return file
}

// isForeign knows the settings of tools that borrow Kubernetes' header.
func isForeign(d dump.Document) bool {
	_, read := object.Lookup(d.APIVersion, d.Kind)
	return !read && d.Name == "" || d.GroupVersionKind().Group == "kustomize.config.k8s.io"
}

// meantAsManifest goes by the text, for a file that cannot be parsed.
func meantAsManifest(path string) bool {
	text, err := ReadFile(path)
	if err != nil {
		return true
	}
	keys := map[string]bool{}
	for _, match := range typeKey.FindAllSubmatch(bytes.ReplaceAll(text, []byte{0}, nil), -1) { // UTF-16 has zeros
		keys[string(match[1])+string(match[2])] = true
	}
	return len(keys) >= 2
}

// IsManifestName reports whether kubectl, Flux or Argo CD would pick a file of that name out of a directory.
func IsManifestName(name string) bool {
	return slices.Contains([]string{".yaml", ".yml", ".json"}, strings.ToLower(filepath.Ext(name)))
}

// ReadFile refuses devices, pipes and files past the limit of one object.
func ReadFile(path string) ([]byte, error) {
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, fmt.Errorf("%s: %w", path, fs.ErrNotExist)
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, fmt.Errorf("%s is not a file", path)
	case info.Size() > dump.MaxObjectBytes:
		return nil, fmt.Errorf("%s is larger than %d MiB", path, dump.MaxObjectBytes>>20)
	}
	return os.ReadFile(path)
}

// IsFile reports whether path is a regular file, or a link to one.
func IsFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}

// IsDir reports whether path is a directory, or a link to one.
func IsDir(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// Within reports whether path is dir or lies under it. Both must be clean.
func Within(path, dir string) bool {
	const separator = string(filepath.Separator)
	return path == dir || strings.HasPrefix(path, strings.TrimSuffix(dir, separator)+separator)
}

// WithoutCredentials returns a URL that is fit to print.
func WithoutCredentials(url string) string { return credentials.ReplaceAllString(url, "$1$2") }

// credentials leaves the query that names a Git revision.
var credentials = regexp.MustCompile(`(://)[^/\s]*@|(\?(?:ref|version)=[^&\s]*)\S*|\?\S*`)
