// Package folder keeps generated files in a directory that people write in too. It replaces and removes only what it
// wrote and nobody has changed, and follows no link.
package folder

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/squall-k8s/squall/internal/handbook/page"
)

// Folder is an output directory.
type Folder struct {
	dir string
	// root is nil until the directory exists.
	root  *os.Root
	owned map[string]string
}

// Open reads what a directory records of earlier runs. It creates nothing.
func Open(dir string) (*Folder, error) {
	root, err := os.OpenRoot(dir)
	if errors.Is(err, fs.ErrNotExist) {
		return &Folder{dir: dir}, nil
	} else if err != nil {
		return nil, fmt.Errorf("write the handbook: %w", err)
	}
	f := &Folder{dir: dir, root: root}
	if err := f.readManifest(); err != nil {
		return nil, errors.Join(err, f.Close())
	}
	return f, nil
}

// Close releases the directory.
func (f *Folder) Close() error {
	if f.root == nil {
		return nil
	}
	return f.root.Close()
}

// name returns a file's path as the user would type it.
func (f *Folder) name(file string) string { return filepath.Join(f.dir, filepath.FromSlash(file)) }

var errNotRegular = errors.New("it is a link, a directory or a device, and squall follows none")

// read refuses anything but a plain file of up to limit bytes.
func (f *Folder) read(file string, limit int64) ([]byte, error) {
	info, err := f.root.Lstat(file)
	switch {
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, errNotRegular
	case info.Size() > limit:
		return nil, fmt.Errorf("it is larger than %d KiB", limit>>10)
	}
	return f.root.ReadFile(file)
}

// readText reads a file that an editor may have saved.
func (f *Folder) readText(file string, limit int64) ([]byte, error) {
	saved, err := f.read(file, limit)
	if err != nil {
		return nil, err
	}
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), saved)
	return bytes.ReplaceAll(bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n")), []byte("\r"), []byte("\n")), err
}

const maxNoteBytes = 256 << 10

// Notes returns the text of each Markdown file that people keep, by its path from the directory. Those that could
// not be read are told of in skipped.
func (f *Folder) Notes() (notes map[string]string, skipped []error) {
	notes = map[string]string{}
	if f.root == nil {
		return notes, nil
	}
	if info, err := f.root.Lstat(page.NotesDir); errors.Is(err, fs.ErrNotExist) {
		return notes, nil
	} else if err != nil || !info.IsDir() {
		return notes, []error{fmt.Errorf("%s is not a plain directory, so no notes are shown", f.name(page.NotesDir))}
	}
	_ = fs.WalkDir(f.root.FS(), page.NotesDir, func(file string, entry fs.DirEntry, err error) error { // every error goes to skipped
		var text []byte
		if err == nil && !entry.IsDir() && path.Ext(file) == ".md" {
			text, err = f.readText(file, maxNoteBytes)
		}
		if err != nil {
			skipped = append(skipped, fmt.Errorf("%s is not shown: %w", f.name(file), err))
		} else if text := strings.TrimLeft(strings.TrimRight(string(text), " \t\n"), "\n"); text != "" {
			notes[file] = text
		}
		return nil
	})
	return notes, skipped
}

// scratchOf returns where a file is written before it takes its name.
func scratchOf(file string) string {
	return path.Join(path.Dir(file), "."+path.Base(file)+".squall-tmp")
}

// replace leaves the old content or the new at any moment. A scratch file that is there is of a run that was killed.
func (f *Folder) replace(file string, content []byte) error {
	scratch := scratchOf(file)
	create := func() (*os.File, error) { return f.root.OpenFile(scratch, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666) }
	out, err := create()
	if errors.Is(err, fs.ErrExist) && f.root.Remove(scratch) == nil {
		out, err = create()
	}
	if err != nil {
		return err
	}
	_, err = out.Write(content)
	if err = errors.Join(err, out.Close()); err == nil {
		err = f.root.Rename(scratch, file)
	}
	if err != nil {
		_ = f.root.Remove(scratch) // the first error says more
	}
	return err
}
