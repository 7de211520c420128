package helm

import (
	"bytes"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"

	"helm.sh/helm/v4/pkg/chart/loader/archive"
	"helm.sh/helm/v4/pkg/ignore"

	"github.com/squall-k8s/squall/internal/userfile"
)

// directory follows links as Helm does, but notices when they loop.
type directory struct {
	root    string
	ignored *ignore.Rules
	left    *allowance
	files   []*archive.BufferedFile
}

func readDirectory(root string, left *allowance) ([]*archive.BufferedFile, error) {
	d := directory{root: root, ignored: ignore.Empty(), left: left}
	if info, err := os.Stat(filepath.Join(root, ignore.HelmIgnore)); err == nil {
		file, err := d.read(ignore.HelmIgnore, info)
		if err != nil {
			return nil, err
		}
		if d.ignored, err = ignore.Parse(bytes.NewReader(file.Data)); err != nil {
			return nil, fmt.Errorf("%s: %w", ignore.HelmIgnore, err)
		}
	}
	d.ignored.AddDefaults()
	if err := d.walk(".", nil); err != nil {
		return nil, err
	}
	return d.files, nil
}

func (d *directory) walk(name string, above []fs.FileInfo) error {
	info, err := os.Stat(filepath.Join(d.root, name))
	if err != nil {
		if link, err := os.Lstat(filepath.Join(d.root, name)); err == nil && d.ignored.Ignore(name, link) {
			return nil
		}
		return fmt.Errorf("%s: %w", name, userfile.Cause(err))
	}
	if d.ignored.Ignore(name, info) {
		return nil
	}
	if err := d.left.count(); err != nil {
		return err
	}
	if !info.IsDir() {
		file, err := d.read(name, info)
		d.files = append(d.files, file)
		return err
	}
	if slices.ContainsFunc(above, func(other fs.FileInfo) bool { return os.SameFile(info, other) }) {
		return fmt.Errorf("%s links to a folder that holds it; list it in %s", name, ignore.HelmIgnore)
	}
	entries, err := os.ReadDir(filepath.Join(d.root, name))
	if err != nil {
		return fmt.Errorf("%s: %w", name, userfile.Cause(err))
	}
	for _, entry := range entries {
		// A chart at the root of its repository would spend its allowance on the history.
		if entry.Name() == ".git" {
			continue
		}
		if err := d.walk(path.Join(name, entry.Name()), append(above, info)); err != nil {
			return err
		}
	}
	return nil
}

func (d *directory) read(name string, info fs.FileInfo) (*archive.BufferedFile, error) {
	if !info.Mode().IsRegular() {
		return nil, fmt.Errorf("%s is not a regular file", name)
	}
	file, err := os.Open(filepath.Join(d.root, name))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, userfile.Cause(err))
	}
	defer file.Close()
	return d.left.read(name, file, info.Size())
}
