package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/squall-k8s/squall/internal/sketch"
)

var dumps = flag.String("dumps", "", "dumps or manifests for the benchmarks, separated by spaces, in place of the generated ones")
var repo = flag.String("repo", "", "the manifests for BenchmarkDrift")

// BenchmarkCheck runs `squall check` as a process of its own on a dump or on manifests. It reports the peak memory, and
// for JSON the time as a multiple of what it takes one core merely to scan the same file.
func BenchmarkCheck(b *testing.B) { benchmarkInputs(b, "check", 500, 5000) }

// BenchmarkFix does the same for `squall fix` of every finding, with its diff.
func BenchmarkFix(b *testing.B) { benchmarkInputs(b, "fix", 500) }

// BenchmarkDrift compares generated manifests with their dump: those of -repo and -dumps, if both are given.
func BenchmarkDrift(b *testing.B) {
	manifests, dump := *repo, *dumps
	if manifests == "" {
		dump = saveFile(b, b.TempDir(), "dump.json", []byte(dumpOf(b, sketch.Random(1, 500, 500*30, 0.6))))
		manifests = writeManifests(b, sketch.Random(1, 500, 500*30, 0.6))
	}
	benchmark(b, "drift", dump, "--repo", manifests)
}

func benchmarkInputs(b *testing.B, command string, sizes ...int) {
	for _, path := range strings.Fields(*dumps) {
		b.Run(filepath.Base(path), func(b *testing.B) { benchmark(b, command, path) })
	}
	if *dumps != "" {
		return
	}
	for _, nodes := range sizes {
		b.Run(fmt.Sprint(nodes, "-nodes"), func(b *testing.B) {
			file, err := os.Create(filepath.Join(b.TempDir(), "dump.json"))
			if err != nil {
				b.Fatal(err)
			}
			if err := errors.Join(sketch.Random(1, nodes, nodes*30, 0.6).Write(file), file.Close()); err != nil {
				b.Fatal(err)
			}
			benchmark(b, command, file.Name())
		})
	}
	b.Run("500-nodes-manifests", func(b *testing.B) { benchmark(b, command, writeManifests(b, sketch.Random(1, 500, 500*30, 0.6))) })
}

func benchmark(b *testing.B, command, path string, flags ...string) {
	info, err := os.Stat(path)
	if err != nil {
		b.Fatal(err)
	}
	var floor time.Duration
	if filepath.Ext(path) == ".json" {
		scan(b, path) // so that both find the file in the page cache
		floor = scan(b, path)
	}
	var peak int64 // Linux starts a child at its parent's peak, so this is an upper bound
	for b.Loop() {
		var errs strings.Builder
		cmd := exec.CommandContext(b.Context(), "squall", append([]string{command, "-f", path, "-o", "json", "--fail-on", "never"}, flags...)...)
		cmd.Stderr = &errs
		if err := cmd.Run(); err != nil {
			b.Fatal(err, errs.String())
		}
		peak = max(peak, cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss)
	}
	b.ReportMetric(float64(info.Size())/1e6, "dump-MB")
	b.ReportMetric(b.Elapsed().Seconds()/float64(b.N), command+"-s")
	if floor > 0 {
		b.ReportMetric(floor.Seconds(), "scan-s")
		b.ReportMetric(b.Elapsed().Seconds()/float64(b.N)/floor.Seconds(), "x-scan")
	}
	b.ReportMetric(float64(peak)/1024, "peak-MiB")
	b.ReportMetric(0, "ns/op")
}

// scan validates the items of a List one by one, and keeps nothing.
func scan(b *testing.B, path string) time.Duration {
	file, err := os.Open(path)
	if err != nil {
		b.Fatal(err)
	}
	defer file.Close()
	began := time.Now()
	decoder := jsontext.NewDecoder(file, jsontext.AllowDuplicateNames(true))
	for err == nil {
		if decoder.StackDepth() == 2 && decoder.PeekKind() == '{' {
			_, err = decoder.ReadValue()
		} else {
			_, err = decoder.ReadToken()
		}
	}
	if !errors.Is(err, io.EOF) {
		b.Fatal(err)
	}
	return time.Since(began)
}
