//go:build unix

package store

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
)

// lock does not wait. On a file system with no locks nothing is ever found abandoned, which is the safe side.
func lock(file *os.File) (busy bool) {
	return errors.Is(syscall.Flock(int(file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB), syscall.EWOULDBLOCK)
}

func abandoned(path string, info fs.FileInfo) bool {
	if int(info.Sys().(*syscall.Stat_t).Uid) != os.Geteuid() {
		return false
	}
	file, err := os.OpenFile(path, os.O_RDWR|syscall.O_NOFOLLOW, 0)
	if err != nil {
		return false
	}
	defer file.Close()
	return syscall.Flock(int(file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB) == nil
}

// publish renames a file while it is still locked, and makes the name last through a power cut.
func publish(file *os.File, target string) error {
	if err := os.Rename(file.Name(), target); err != nil {
		return err
	}
	if dir, err := os.Open(filepath.Dir(target)); err == nil {
		_ = dir.Sync() // some file systems cannot sync a directory
		_ = dir.Close()
	}
	return nil
}
