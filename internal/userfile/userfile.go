// Package userfile reads the small files that a user names, however an editor has saved them.
package userfile

import (
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// MaxBytes bounds a file, once it is UTF-8.
const MaxBytes = 1 << 20

// Read returns a file as UTF-8, with no byte-order mark.
func Read(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, Unreadable(path, err)
	}
	defer file.Close()
	text, err := io.ReadAll(io.LimitReader(transform.NewReader(file, unicode.BOMOverride(transform.Nop)), MaxBytes+1))
	if err != nil {
		return nil, Unreadable(path, err)
	} else if len(text) > MaxBytes {
		return nil, fmt.Errorf("read %s: it is larger than %d MiB", path, MaxBytes>>20)
	}
	return text, nil
}

// Authorities returns the certificates in a PEM file.
func Authorities(path string) (*x509.CertPool, error) {
	text, err := Read(path)
	if err != nil {
		return nil, err
	}
	pool := x509.NewCertPool()
	if !pool.AppendCertsFromPEM(text) {
		return nil, fmt.Errorf("read %s: it holds no certificate in PEM form", path)
	}
	return pool, nil
}

// Unreadable is the error for a path that could not be read.
func Unreadable(path string, err error) error { return fmt.Errorf("read %s: %w", path, Cause(err)) }

// Cause drops the system call and the path from an error, for a message that names the file in its own way.
func Cause(err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return pathErr.Err
	}
	return err
}
