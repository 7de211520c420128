package testcluster

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// Promtool returns the path of Prometheus's promtool: SQUALL_TEST_PROMTOOL, the one on PATH, or one that is unpacked
// once from Debian's package. conda-forge's prometheus holds only the server.
func Promtool(t testing.TB) string {
	t.Helper()
	if testing.Short() {
		t.Skip("-short leaves promtool out")
	}
	if path := os.Getenv("SQUALL_TEST_PROMTOOL"); path != "" {
		return path
	}
	if path, err := exec.LookPath("promtool"); err == nil {
		return path
	}
	cache, err := os.UserCacheDir()
	path := filepath.Join(cache, "squall", "promtool")
	if _, absent := os.Stat(path); err == nil && absent != nil {
		err = unpackPromtool(path)
	}
	if err != nil {
		skip(t, fmt.Sprintf("no promtool to test against (%v): put it on PATH, set SQUALL_TEST_PROMTOOL, or run apt-get update", err))
	}
	return path
}

// unpackPromtool does not install the package, which would need root and start a server.
func unpackPromtool(path string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	scratch, err := os.MkdirTemp(filepath.Dir(path), "install-")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(scratch) }()
	unpack := exec.Command("sh", "-c", "apt-get download prometheus && dpkg-deb --extract prometheus_*.deb .")
	unpack.Dir = scratch
	if output, err := unpack.CombinedOutput(); err != nil {
		return fmt.Errorf("%w: %s", err, output)
	}
	return os.Rename(filepath.Join(scratch, "usr", "bin", "promtool"), path)
}
