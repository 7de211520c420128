package store

import (
	"iter"
	"os"
	"path/filepath"
	"strings"
	"time"
)

// claimSuffix keeps a user's own file, whose name happens to begin as a claim's does, from being cleared.
const claimSuffix = ".squall-claim"

// Claim creates a private file that counts as in use until it is closed, or this process dies.
func Claim(dir, prefix string) (*os.File, error) {
	file, err := os.CreateTemp(dir, prefix+"*"+claimSuffix)
	if err == nil {
		lock(file)
	}
	return file, err
}

// Release removes a claimed file, if it is still there.
func Release(file *os.File) {
	_ = file.Close()
	_ = os.Remove(file.Name())
}

// Abandoned yields the paths of this user's claims whose processes have died.
func Abandoned(dir, prefix string) iter.Seq[string] {
	return func(yield func(string) bool) {
		entries, _ := os.ReadDir(dir) // what cannot be listed cannot be cleared either
		for _, entry := range entries {
			if !strings.HasPrefix(entry.Name(), prefix) || !strings.HasSuffix(entry.Name(), claimSuffix) || !entry.Type().IsRegular() {
				continue
			}
			// A new file is empty, and is not locked for an instant.
			info, err := entry.Info()
			if err != nil || info.Size() == 0 && time.Since(info.ModTime()) < time.Minute {
				continue
			}
			if path := filepath.Join(dir, entry.Name()); abandoned(path, info) && !yield(path) {
				return
			}
		}
	}
}
