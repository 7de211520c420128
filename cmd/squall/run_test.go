package main

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/squall-k8s/squall/internal/cli"
	"github.com/squall-k8s/squall/internal/sketch"
)

// squall runs a command in this process.
func squall(t testing.TB, stdin string, args ...string) (stdout string, status int) {
	t.Helper()
	var out, errs bytes.Buffer
	status = cli.Run(t.Context(), append([]string{"squall"}, args...), cli.Streams{In: strings.NewReader(stdin), Out: &out, Err: &errs})
	if status == 2 {
		t.Fatalf("squall %v: %s", args, &errs)
	}
	return out.String(), status
}

func dumpOf(t testing.TB, s *sketch.Sketch) string {
	t.Helper()
	var saved strings.Builder
	if err := s.Write(&saved); err != nil {
		t.Fatal(err)
	}
	return saved.String()
}

func sketched(t testing.TB, text string) string {
	t.Helper()
	s, err := sketch.Parse([]byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return dumpOf(t, s)
}

func saveFile(t testing.TB, dir, name string, content []byte) string {
	t.Helper()
	path := filepath.Join(dir, name)
	if err := os.WriteFile(path, content, 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

// await polls until done, and is patient enough for a loaded machine.
func await(t testing.TB, what string, pause time.Duration, done func() bool) {
	t.Helper()
	for deadline := time.Now().Add(2 * time.Minute); !done(); time.Sleep(pause) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting for %s", what)
		}
	}
}
