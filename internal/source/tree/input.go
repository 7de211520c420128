package tree

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"

	"github.com/squall-k8s/squall/internal/source/dump"
	"github.com/squall-k8s/squall/internal/source/helm"
	"github.com/squall-k8s/squall/internal/source/kustomize"
	"github.com/squall-k8s/squall/internal/source/render"
	"github.com/squall-k8s/squall/internal/userfile"
)

// A file past these sizes is streamed with no look at it first, as it would be read twice if it is a saved cluster.
const (
	// maxEntryFileBytes is for one that is named by itself, and may hold GitOps objects.
	maxEntryFileBytes = 1 << 20
	// maxChartArchiveBytes is well above what Helm can store of a release.
	maxChartArchiveBytes = 4 << 20
)

// input is a path that the user named.
type input struct {
	// given is as it was typed. path is absolute, and its directories are no links.
	given, path string
	// dir is path, or for a file its directory.
	dir string
}

// add decides how a path is read.
func (r *reading) add(given string, hasCompany bool) error {
	if given == dump.Stdin {
		r.streamed = append(r.streamed, given)
		return nil
	}
	info, err := os.Stat(given)
	if _, overlaid := r.builder.Overlay.Text(given); overlaid && err != nil {
		in, err := newInput(given, false)
		r.inputs = append(r.inputs, in)
		r.addFile(in)
		return err
	}
	if err != nil {
		return userfile.Unreadable(given, err)
	}
	in, err := newInput(given, info.IsDir())
	if err != nil {
		return fmt.Errorf("read %s: %w", given, err)
	}
	r.inputs = append(r.inputs, in)
	switch {
	case !info.IsDir() && !info.Mode().IsRegular():
		r.streamed = append(r.streamed, given)
	case isChart(in.path):
		r.addRoot(in, chartRoot, in.path)
	case info.IsDir() && kustomize.FileIn(in.path) != "", !info.IsDir() && kustomize.IsFileName(info.Name()):
		r.addRoot(in, kustomizationRoot, in.dir)
	case info.IsDir():
		r.addDirectory(in)
	case r.whole || info.Size() <= maxEntryFileBytes && (hasCompany || mentionsGitOps(in.path)):
		r.addFile(in)
	default:
		r.streamed = append(r.streamed, given)
	}
	return nil
}

func newInput(given string, isDir bool) (*input, error) {
	dir, name := given, ""
	if !isDir {
		dir, name = filepath.Split(given)
	}
	dir, err := filepath.Abs(dir)
	if err == nil {
		dir, err = filepath.EvalSymlinks(dir)
	}
	return &input{given, filepath.Join(dir, name), dir}, err
}

func isChart(path string) bool {
	info, err := os.Stat(path)
	return err == nil && (info.IsDir() || info.Size() <= maxChartArchiveBytes) && helm.IsChart(path)
}

func mentionsGitOps(path string) bool {
	text, _ := render.ReadFile(path) // reported when it is streamed
	return bytes.Contains(text, []byte(".fluxcd.io/")) || bytes.Contains(text, []byte("argoproj.io/v"))
}

// addFile streams a file that applies nothing, but lets the entries of other paths refer to what it holds.
func (r *reading) addFile(in *input) {
	file := r.builder.File(r.ctx, in.path)
	root := r.addRoot(in, fileRoot, in.path)
	root.seed.AddFile(file)
	if root.streamed = file.Saved || !r.whole && !root.hasEntries(); root.streamed {
		r.streamed = append(r.streamed, in.given)
	}
}
