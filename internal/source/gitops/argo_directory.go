package gitops

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	globs "github.com/gobwas/glob"

	"github.com/squall-k8s/squall/internal/source/render"
)

type argoDirectory struct {
	Recurse bool   `json:"recurse"`
	Include string `json:"include"`
	Exclude string `json:"exclude"`
}

// isZero matters because Argo CD drops an empty directory field, and then looks for a chart or a kustomization.
func (d *argoDirectory) isZero() bool { return d == nil || *d == argoDirectory{} }

func (a *application) directory(dir string, options argoDirectory) error {
	all, err := filesUnder(dir, options.Recurse)
	if err != nil {
		return err
	}
	var files []string
	for _, file := range a.Overlay.Extend(all) {
		name := relative(dir, file)
		switch {
		case options.Include != "" && !matches(options.Include, name), options.Exclude != "" && matches(options.Exclude, name):
			a.out.Used = append(a.out.Used, file)
		case filepath.Ext(name) == ".jsonnet":
			a.out.NotRendered(a.entry.Origin, name+" of "+a.entry.String(), errors.New("squall does not run Jsonnet"))
			a.out.MayReach(dir)
		case render.IsManifestName(name) && skipsRendering(file):
			a.out.Used = append(a.out.Used, file)
		case render.IsManifestName(name):
			files = append(files, file)
		}
	}
	a.addManifests(files, &a.out)
	return nil
}

func skipsRendering(file string) bool {
	text, _ := render.ReadFile(file) // reported when it is parsed
	return bytes.Contains(text, []byte("+argocd:skip-file-rendering"))
}

func filesUnder(dir string, recurse bool) (files []string, err error) {
	if !render.IsDir(dir) {
		return nil, fmt.Errorf("%s is not a directory", dir)
	}
	err = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && path != dir && (!recurse || entry.Name() == ".git"):
			return fs.SkipDir
		case render.IsFile(path):
			files = append(files, path)
		}
		return nil
	})
	return files, err
}

func relative(dir, path string) string {
	name, _ := filepath.Rel(dir, path) // both are absolute
	return filepath.ToSlash(name)
}

// matches takes Argo CD's patterns for files, in which * also crosses directories.
func matches(pattern, name string) bool {
	compiled, err := globs.Compile(pattern)
	return err == nil && compiled.Match(name)
}

// glob takes a pattern in which * stays within one name. Nothing in top itself counts as a pattern.
func glob(top, pattern string) []string {
	names, _ := fs.Glob(os.DirFS(top), filepath.ToSlash(filepath.Clean(pattern))) // a bad pattern matches nothing
	for i, name := range names {
		names[i] = filepath.Join(top, name)
	}
	return names
}
