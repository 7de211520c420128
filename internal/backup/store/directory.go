package store

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"time"
)

const (
	partialPrefix  = ".squall-partial-"
	writebackBytes = 8 << 20
	// squall holds a directory's lock for a moment. One that is held longer is another program's, as in `flock DIR squall ...`.
	lockPatience = 5 * time.Second
)

// directory is a store on a file system.
type directory string

func (d directory) Where(name string) string { return filepath.Join(string(d), name) }

func (d directory) List(ctx context.Context) (files []File, err error) {
	entries, err := os.ReadDir(string(d))
	for _, entry := range entries {
		switch file, err := d.Stat(ctx, entry.Name()); {
		case err == nil:
			files = append(files, file)
		case !errors.Is(err, fs.ErrNotExist):
			return nil, err
		}
	}
	return files, err
}

func (d directory) Stat(_ context.Context, name string) (File, error) {
	info, err := os.Stat(d.Where(name))
	if err != nil {
		return File{}, err
	} else if !info.Mode().IsRegular() {
		return File{}, fmt.Errorf("%s is no regular file: %w", d.Where(name), fs.ErrNotExist)
	}
	return File{name, info.Size(), info.ModTime()}, nil
}

func (d directory) Open(_ context.Context, name string) (io.ReadCloser, error) {
	return os.Open(d.Where(name))
}

func (d directory) Remove(_ context.Context, name string) error { return os.Remove(d.Where(name)) }

func (d directory) Lock() (unlock func()) {
	dir, err := os.Open(string(d))
	if err != nil {
		return func() {} // whatever is done under the lock meets the same error
	}
	for deadline := time.Now().Add(lockPatience); lock(dir) && time.Now().Before(deadline); {
		time.Sleep(10 * time.Millisecond)
	}
	return func() { _ = dir.Close() }
}

func (d directory) Sweep(context.Context, func(string) bool) (swept int, err error) {
	for path := range Abandoned(string(d), partialPrefix) {
		if err := os.Remove(path); err != nil {
			return swept, err
		}
		swept++
	}
	return swept, nil
}

func (d directory) Create(_ context.Context, name string) (Upload, error) {
	if err := os.MkdirAll(string(d), 0o700); err != nil {
		return nil, err
	}
	target := d.Where(name)
	if resolved, err := filepath.EvalSymlinks(target); err == nil {
		target = resolved
	}
	file, err := Claim(filepath.Dir(target), partialPrefix)
	upload := &localUpload{file: file, target: target}
	return upload, upload.failed(err)
}

type localUpload struct {
	file   *os.File
	target string
	// Of the bytes that have been written, those before flushed are on their way to the disk.
	written, flushed int64
}

func (u *localUpload) Write(p []byte) (int, error) {
	n, err := u.file.Write(p)
	if u.written += int64(n); u.written-u.flushed >= writebackBytes {
		startWriteback(u.file, u.flushed, u.written)
		u.flushed = u.written
	}
	return n, u.failed(err)
}

func (u *localUpload) Commit() error {
	if err := u.file.Sync(); err != nil {
		return u.failed(err)
	}
	return u.failed(publish(u.file, u.target))
}

func (u *localUpload) Discard() { Release(u.file) }

// failed names the file that the user asked for, and not the hidden one.
func (u *localUpload) failed(err error) error {
	if cause, ok := errors.AsType[*fs.PathError](err); ok {
		return &fs.PathError{Op: "write", Path: u.target, Err: cause.Err}
	}
	return err
}
