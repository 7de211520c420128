//go:build unix

package config

import (
	"strings"
	"syscall"
	"testing"
)

func TestAPipeThatNobodyNamedIsNotWaitedFor(t *testing.T) {
	t.Chdir(t.TempDir())
	if err := syscall.Mkfifo(DefaultPath, 0o600); err != nil {
		t.Fatal(err)
	}
	if _, err := Load(""); err == nil || !strings.Contains(err.Error(), "not a regular file") {
		t.Errorf("got %v", err)
	}
}
