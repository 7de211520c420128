package main

import (
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/squall-k8s/squall/internal/sketch"
)

// BenchmarkDocs runs `squall docs` into an empty directory, on 500 nodes or on -dumps. It reports the time as a
// multiple of that of `squall check` in the same run, and the processor time, which other work disturbs less.
func BenchmarkDocs(b *testing.B) {
	paths := strings.Fields(*dumps)
	if len(paths) == 0 {
		file, err := os.Create(filepath.Join(b.TempDir(), "500-nodes.json"))
		if err == nil {
			err = errors.Join(sketch.Random(1, 500, 500*30, 0.6).Write(file), file.Close())
		}
		if err != nil {
			b.Fatal(err)
		}
		paths = []string{file.Name()}
	}
	for _, path := range paths {
		b.Run(filepath.Base(path), func(b *testing.B) { benchmarkDocs(b, path) })
	}
}

func benchmarkDocs(b *testing.B, path string) {
	run := func(args ...string) (time.Duration, *os.ProcessState) {
		var errs strings.Builder
		began, cmd := time.Now(), exec.CommandContext(b.Context(), "squall", append(args, "-f", path, "-o", "json")...)
		if cmd.Stderr = &errs; cmd.Run() != nil {
			b.Fatal(errs.String())
		}
		return time.Since(began), cmd.ProcessState
	}
	run("check", "--fail-on", "never") // so that both find the file in the page cache
	check, _ := run("check", "--fail-on", "never")
	var dir string
	var processor time.Duration
	var peak, files, size int64
	for b.Loop() {
		dir = b.TempDir()
		_, state := run("docs", "--out", dir)
		processor, peak = processor+state.UserTime()+state.SystemTime(), max(peak, state.SysUsage().(*syscall.Rusage).Maxrss)
	}
	err := filepath.Walk(dir, func(_ string, info fs.FileInfo, err error) error {
		if err == nil && !info.IsDir() {
			files, size = files+1, size+info.Size()
		}
		return err
	})
	if err != nil {
		b.Fatal(err)
	}
	mean := b.Elapsed().Seconds() / float64(b.N)
	for unit, value := range map[string]float64{
		"docs-s": mean, "cpu-s": processor.Seconds() / float64(b.N), "check-s": check.Seconds(), "x-check": mean / check.Seconds(),
		"files": float64(files), "out-MB": float64(size) / 1e6, "peak-MiB": float64(peak) / 1024, "ns/op": 0,
	} {
		b.ReportMetric(value, unit)
	}
}
