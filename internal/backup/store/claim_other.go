//go:build !unix

package store

import (
	"io/fs"
	"os"
)

// Windows renames no file that a process has open, which stands in for a lock.
func lock(*os.File) (busy bool) { return false }

func abandoned(path string, _ fs.FileInfo) bool { return os.Rename(path, path) == nil }

func publish(file *os.File, target string) error {
	if err := file.Close(); err != nil {
		return err
	}
	return os.Rename(file.Name(), target)
}
