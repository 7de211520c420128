// Package config reads .squall.yaml, which declares what a cluster cannot tell.
package config

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/squall-k8s/squall/internal/declared"
	"github.com/squall-k8s/squall/internal/userfile"
)

const (
	// DefaultPath is read if it exists and no other file is named.
	DefaultPath = ".squall.yaml"
	// Version is the newest format that this build reads.
	Version = 1
	// MaxBytes bounds the file.
	MaxBytes = 1 << 20
)

// Load reads the file at path or, if path is empty, the one at DefaultPath if there is one.
func Load(path string) (declared.Settings, error) {
	optional := path == ""
	read := readUpTo // which takes a pipe, as in --config <(...)
	if optional {
		path, read = DefaultPath, filesIn(".")
	}
	text, err := read(path, MaxBytes)
	if optional && errors.Is(err, fs.ErrNotExist) {
		return declared.Settings{}, nil
	} else if err != nil {
		return declared.Settings{}, fmt.Errorf("config %s: %w", path, userfile.Cause(err))
	}
	settings, err := parse(text, filesIn(filepath.Dir(path)))
	if err != nil {
		return declared.Settings{}, fmt.Errorf("config %s: %w", path, err)
	}
	settings.Path = path
	return settings, nil
}

// Parse reads a config as if it were in the current directory. It refuses unknown keys: a misspelt one would
// otherwise change the answer in silence.
//
// Whatever the file keys by name comes out in the order of those names. Lists keep the order of the file, but for
// hosts and guests, which are sorted.
func Parse(text []byte) (declared.Settings, error) { return parse(text, filesIn(".")) }

func parse(text []byte, files fileReader) (declared.Settings, error) {
	if len(text) > MaxBytes {
		return declared.Settings{}, fmt.Errorf("it is larger than %d MiB", MaxBytes>>20)
	}
	p := parser{files: files}
	root, left := p.root(), budget{values: maxValues, bytes: maxText}
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	for {
		var document yaml.Node
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return declared.Settings{}, errors.New(strings.TrimPrefix(err.Error(), "yaml: "))
		}
		if err := left.spend(document.Content[0], 0); err != nil {
			return declared.Settings{}, err
		}
		if err := root.readAs("", document.Content[0]); err != nil {
			return declared.Settings{}, err
		}
	}
	if err := p.finish(); err != nil {
		return declared.Settings{}, err
	}
	return p.Settings, nil
}

// A fileReader reads a file that the config names. It returns more than limit bytes only to show that there are more.
type fileReader func(name string, limit int64) ([]byte, error)

func filesIn(dir string) fileReader {
	return func(name string, limit int64) ([]byte, error) {
		if !filepath.IsAbs(name) {
			name = filepath.Join(dir, name)
		}
		// Nobody asked for a pipe or a terminal here, and opening one can wait for ever.
		if info, err := os.Stat(name); err == nil && !info.Mode().IsRegular() {
			return nil, &fs.PathError{Op: "open", Path: name, Err: errors.New("it is not a regular file")}
		}
		return readUpTo(name, limit)
	}
}

func readUpTo(path string, limit int64) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(io.LimitReader(file, limit+1))
}
