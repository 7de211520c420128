package testcluster

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// ProgramInPlace is Program for one that has its prefix built in, and so cannot be moved into the cache, or that
// another user must run. It is installed at prefix each time, from micromamba's own cache.
func ProgramInPlace(t testing.TB, name, condaPackage, prefix string) string {
	t.Helper()
	variable := "SQUALL_TEST_" + strings.ToUpper(name)
	if path := os.Getenv(variable); path != "" {
		return path
	}
	micromamba, err := exec.LookPath("micromamba")
	if err != nil {
		skip(t, fmt.Sprintf("no %s to test against (%v): put micromamba on PATH, or set %s", name, err, variable))
	}
	if output, err := exec.Command(micromamba, "create", "-y", "-p", prefix, "-c", "conda-forge", condaPackage).CombinedOutput(); err != nil {
		t.Fatalf("install %s in %s: %v\n%s", name, prefix, err, output)
	}
	return filepath.Join(prefix, "bin", name)
}
