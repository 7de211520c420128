// Package store keeps files in a directory or under an S3 prefix. A file is private to its owner, and has its name
// only once it is whole.
package store

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/squall-k8s/squall/internal/userfile"
)

// File is one entry of a store.
type File struct {
	Name     string
	Size     int64
	Modified time.Time
}

// Store is one directory or prefix, without those below it. An error for a file that is not there is fs.ErrNotExist.
type Store interface {
	// Where returns the path or URL of a file, or for "" that of the store.
	Where(name string) string
	List(ctx context.Context) ([]File, error)
	Stat(ctx context.Context, name string) (File, error)
	Open(ctx context.Context, name string) (io.ReadCloser, error)
	// Create begins a file. One of the same name stays as it is until the commit.
	Create(ctx context.Context, name string) (Upload, error)
	Remove(ctx context.Context, name string) error
	// Lock keeps out other callers of Lock, where the store has a means to.
	Lock() (unlock func())
	// Sweep removes what killed uploads have left, and counts them. An S3 bucket holds other programs' uploads too,
	// so there it goes by their names.
	Sweep(ctx context.Context, ours func(name string) bool) (int, error)
}

// Upload is a file that has no name yet.
type Upload interface {
	io.Writer
	Commit() error
	// Discard does nothing after a commit.
	Discard()
}

// Place is a store, or one file in it.
type Place struct {
	Store
	// Name is "" for the whole store.
	Name string
}

func (p Place) String() string { return p.Where(p.Name) }

// Find returns the file or the store that is at location.
func Find(ctx context.Context, location string, options S3Options) (Place, error) {
	if !isURL(location) {
		info, err := os.Stat(location)
		if err != nil {
			return Place{}, userfile.Unreadable(location, err)
		}
		return localPlace(location, info)
	}
	whole, err := newBucket(location, options)
	if err != nil || whole.prefix == "" || strings.HasSuffix(location, "/") {
		return Place{Store: whole}, err
	}
	single := whole.asFile()
	if _, err = single.Stat(ctx, single.Name); err == nil {
		return single, nil
	}
	// A HEAD request is refused with no reason, and a listing gives one.
	files, listErr := whole.List(ctx)
	if listErr != nil || len(files) > 0 {
		return Place{Store: whole}, listErr
	}
	return Place{}, err
}

// Destination returns where to write. What does not exist yet is one file if its name ends like a file's, and a store
// if it ends in a slash. Otherwise a URL is a store, and a path is one if many says so.
func Destination(location string, many bool, options S3Options) (Place, error) {
	named := slices.Contains([]string{".db", ".snap", ".snapshot", ".bak", ".json"}, strings.ToLower(path.Ext(location)))
	if isURL(location) {
		whole, err := newBucket(location, options)
		if err == nil && named && whole.prefix != "" {
			return whole.asFile(), nil
		}
		return Place{Store: whole}, err
	}
	if location == "" || location == "-" {
		return Place{}, fmt.Errorf("%q is no place to keep a file: name a file, a directory or s3://BUCKET/PREFIX", location)
	}
	info, err := os.Stat(location)
	switch {
	case err == nil:
		return localPlace(location, info)
	case !errors.Is(err, fs.ErrNotExist):
		return Place{}, err
	case os.IsPathSeparator(location[len(location)-1]) || many && !named:
		return Place{Store: directory(location)}, nil
	}
	if _, err := os.Stat(filepath.Dir(location)); err != nil {
		return Place{}, fmt.Errorf("%w\nmake the directory first; only a name that ends in a slash is made for you", err)
	}
	return Place{directory(filepath.Dir(location)), filepath.Base(location)}, nil
}

func isURL(location string) bool { return strings.Contains(location, "://") }

func localPlace(location string, info fs.FileInfo) (Place, error) {
	switch {
	case info.IsDir():
		return Place{Store: directory(location)}, nil
	case !info.Mode().IsRegular():
		return Place{}, fmt.Errorf("%s is neither a regular file nor a directory", location)
	}
	return Place{directory(filepath.Dir(location)), filepath.Base(location)}, nil
}

// Read returns a small file. More than limit bytes come back only to show that there are more.
func Read(ctx context.Context, s Store, name string, limit int64) ([]byte, error) {
	file, err := s.Open(ctx, name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(io.LimitReader(file, limit+1))
}

// Write replaces a small file.
func Write(ctx context.Context, s Store, name string, content []byte) error {
	upload, err := s.Create(ctx, name)
	if err != nil {
		return err
	}
	defer upload.Discard()
	if _, err := upload.Write(content); err != nil {
		return err
	}
	return upload.Commit()
}
