package main

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"
)

var (
	dumps = flag.String("dumps", "", "dumps or manifests for the benchmarks of single commands, separated by spaces, in place of generated ones")
	runs  = flag.Int("runs", 3, "how many runs each figure of the tables is the median of")
)

// cost is what one run of a program takes.
type cost struct {
	wall    time.Duration
	peakMiB float64
}

func (c cost) over(other cost) float64 { return c.wall.Seconds() / other.wall.Seconds() }

func (c cost) String() string {
	return fmt.Sprintf("%.3g s, %.0f MiB", c.wall.Seconds(), c.peakMiB)
}

// median runs a program as a process of its own, with its output thrown away. Exit status 1 is for findings.
func median(b *testing.B, times int, program string, args ...string) cost {
	costs := make([]cost, times)
	for i := range costs {
		var errs strings.Builder
		cmd, began, ended := exec.CommandContext(b.Context(), program, args...), time.Now(), make(chan error, 1)
		if cmd.Stderr = &errs; cmd.Start() != nil {
			b.Fatalf("cannot start %s", program)
		}
		go func() { ended <- cmd.Wait() }()
		peak, err := watchPeak(cmd.Process.Pid, ended)
		if costs[i] = (cost{time.Since(began), peak}); err != nil && cmd.ProcessState.ExitCode() != 1 {
			b.Fatalf("%s %v: %v\n%.2000s", program, args, err, errs.String())
		}
	}
	slices.SortFunc(costs, func(a, b cost) int { return int(a.wall - b.wall) })
	return costs[times/2]
}

var highWater = regexp.MustCompile(`VmHWM:\s*(\d+) kB`)

// watchPeak does not ask getrusage, which starts a child at its parent's peak.
func watchPeak(pid int, ended <-chan error) (peakMiB float64, err error) {
	for tick := time.Tick(10 * time.Millisecond); ; {
		select {
		case err := <-ended:
			return peakMiB, err
		case <-tick:
			status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid)) // it may just have ended
			if match := highWater.FindSubmatch(status); match != nil {
				kB, _ := strconv.ParseFloat(string(match[1]), 64)
				peakMiB = kB / 1024
			}
		}
	}
}

// buildProgram returns squall as users get it. The test binary holds more, and starts more slowly.
func buildProgram(b *testing.B) string {
	path := filepath.Join(b.TempDir(), "squall")
	if output, err := exec.CommandContext(b.Context(), "go", "build", "-o", path, ".").CombinedOutput(); err != nil {
		b.Fatal(err, string(output))
	}
	return path
}

// table returns what adds a row. It is printed at the end, clear of what go test says of each part.
func table(b *testing.B, columns ...string) (row func(cells ...string)) {
	var lines []string
	row = func(cells ...string) { lines = append(lines, "| "+strings.Join(cells, " | ")+" |") }
	row(columns...)
	lines = append(lines, "|"+strings.Repeat("---|", len(columns)))
	b.Cleanup(func() { fmt.Printf("\n%s\n\n", strings.Join(lines, "\n")) })
	return row
}

// BenchmarkTargets prints the first table of docs/speed.md. Each row times squall and its peer in turn.
func BenchmarkTargets(b *testing.B) {
	squall, in := buildProgram(b), newInputs(b)
	check := func(args ...string) cost { return median(b, *runs, squall, append([]string{"check"}, args...)...) }
	large, manifests, yamlDump := in.path(5000, jsonDump), in.path(500, manifestFile), in.path(500, yamlDump)
	row := table(b, "Work", "squall", "Peer", "Ratio", "Target")

	floor, peer := scanCost(b, large)
	own := check("-f", large)
	row("`check`, 5,000 nodes as JSON", own.String(), fmt.Sprintf("%s, %.3g s", peer, floor.wall.Seconds()), fmt.Sprintf("%.1f times as long", own.over(floor)), "4, in 1,024 MiB")

	own = check("-f", manifests)
	if linter, err := exec.LookPath("kube-linter"); err == nil {
		lint := median(b, *runs, linter, "lint", manifests)
		row("`check`, the manifests of 500 nodes", own.String(), "kube-linter, "+lint.String(), fmt.Sprintf("%.1f times as fast", lint.over(own)), "4")
	} else {
		row("`check`, the manifests of 500 nodes", own.String(), "kube-linter is not on PATH", "", "4")
	}

	b.Run("live", func(b *testing.B) {
		c := loadCluster(b, in.path(500, jsonDump))
		get, own := c.getCost(), check("--kubeconfig", c.kubeconfig())
		row("`check`, 500 nodes live", own.String(), "`kubectl get`, "+get.String(), fmt.Sprintf("%.1f times as fast", get.over(own)), "4, in 300 MiB")
		real, engine := c.schedulerRate(), engineRate(b, in.path(500, jsonDump))
		row("Placements on those nodes", fmt.Sprintf("%.0f a second", engine), fmt.Sprintf("kube-scheduler, %.0f a second", real), fmt.Sprintf("%.0f times as fast", engine/real), "1,000")
	})
	row("`check`, 500 nodes as YAML", check("-f", yamlDump).String(), "", "", "500 MiB")
	row("`check --demo`", median(b, 5**runs, squall, "check", "--demo").String(), "", "", "0.1 s")
}

// scanCost is that of readfloor if it is on PATH, and otherwise of the same scan in this process.
func scanCost(b *testing.B, path string) (floor cost, peer string) {
	scan := func() cost {
		began := time.Now()
		eachItem(b, path, func([]byte) {})
		return cost{wall: time.Since(began)}
	}
	scan() // so that all find the file in the page cache
	if readfloor, err := exec.LookPath("readfloor"); !errors.Is(err, exec.ErrNotFound) {
		return median(b, *runs, readfloor, path), "readfloor"
	}
	return scan(), "a scan on one core"
}

func timedCommands() []string {
	return []string{
		"check -f DUMP", "check -f DUMP -o json", "check -f DUMP -o markdown", "check -f DUMP -o sarif", "check -f DUMP -o junit",
		"check -f DUMP -o prometheus", "check -f DUMP -o html", "check -f MANIFESTS", "simulate replace workers -f DUMP",
		"simulate upgrade all -f DUMP -o json", "snapshot -f DUMP", "drift -f DUMP --repo MANIFESTS", "backup coverage -f DUMP",
		"docs -f DUMP --out DIR", "fix -f DUMP",
	}
}

func commandArgs(b *testing.B, command, dump, manifests string) []string {
	return strings.Fields(strings.NewReplacer("DUMP", dump, "MANIFESTS", manifests, "DIR", b.TempDir()).Replace(command))
}

func commandCell(command string) string {
	return "`" + strings.Replace(command, " -f DUMP", "", 1) + "`"
}

// BenchmarkGrowth prints the second table: what ten times the input costs each command and format. The large input runs once.
func BenchmarkGrowth(b *testing.B) {
	squall, in := buildProgram(b), newInputs(b)
	row := table(b, "Command", "500 nodes", "5,000 nodes", "Time", "Memory")
	for _, command := range timedCommands() {
		b.Run(command, func(b *testing.B) {
			at := func(nodes, times int) cost {
				return median(b, times, squall, commandArgs(b, command, in.path(nodes, jsonDump), in.path(nodes, manifestFile))...)
			}
			times := *runs
			if strings.Contains(command, "DIR") { // a second run finds its files written
				times = 1
			}
			small, large := at(500, times), at(5000, 1)
			b.ReportMetric(large.over(small), "x-time")
			row(commandCell(command), small.String(), large.String(), fmt.Sprintf("%.1f", large.over(small)), fmt.Sprintf("%.1f", large.peakMiB/small.peakMiB))
		})
	}
}
