package main

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/squall-k8s/squall/internal/sketch"
)

// server is `squall serve` as a process of its own, so that its memory and its signals are real.
type server struct {
	t                    *testing.T
	cmd                  *exec.Cmd
	log, report, metrics string
}

// startServer takes the arguments from "serve" on, and moves both listeners to free ports on loopback.
func startServer(t *testing.T, args ...string) *server {
	t.Helper()
	s := &server{t: t, log: filepath.Join(t.TempDir(), "log")}
	log, err := os.Create(s.log)
	s.must(err)
	defer log.Close()
	s.cmd = exec.Command("squall", append(args, "--listen=127.0.0.1:0", "--metrics-listen=127.0.0.1:0")...) // TestMain has put it on PATH
	s.cmd.Env, s.cmd.Stdout, s.cmd.Stderr = []string{"HOME=" + t.TempDir()}, log, log
	s.must(s.cmd.Start())
	t.Cleanup(func() { _, _ = s.cmd.Process.Kill(), s.cmd.Wait() }) // it may have been stopped
	s.await("its addresses", func() bool {
		addresses := regexp.MustCompile(`serving .* at (http://[^/]+)/`).FindAllStringSubmatch(readDoc(t, s.log), -1)
		if len(addresses) == 2 {
			s.report, s.metrics = addresses[0][1], addresses[1][1]
		}
		return len(addresses) == 2
	})
	s.await("readiness", func() bool { _, status := s.get(s.metrics + "/readyz"); return status == http.StatusOK })
	return s
}

func (s *server) must(err error) {
	s.t.Helper()
	if err != nil {
		s.t.Fatal(err)
	}
}

func (s *server) await(what string, done func() bool) {
	s.t.Helper()
	for deadline := time.Now().Add(3 * time.Minute); !done(); time.Sleep(20 * time.Millisecond) {
		if log := readDoc(s.t, s.log); time.Now().After(deadline) {
			s.t.Fatalf("gave up waiting for %s; the log ends:\n%s", what, log[max(len(log)-2000, 0):])
		}
	}
}

func (s *server) get(url string) (body string, status int) {
	s.t.Helper()
	answer, err := http.Get(url)
	s.must(err)
	defer answer.Body.Close()
	text, err := io.ReadAll(answer.Body)
	s.must(err)
	return string(text), answer.StatusCode
}

type scrape string

func (s *server) scrape() scrape {
	text, _ := s.get(s.metrics + "/metrics")
	return scrape(text)
}

// value returns that of a series, written as in the text, or -1 if there is none.
func (s scrape) value(series string) (value float64) {
	_, rest, _ := strings.Cut(string(s), "\n"+series+" ")
	if _, err := fmt.Sscan(rest, &value); err != nil {
		return -1
	}
	return value
}

func (s scrape) completeChecks() int { return int(s.value(`squall_checks_total{result="ok"}`)) }

func (s scrape) finds(name string) bool { return strings.Contains(string(s), `,name="`+name+`"} 1`) }

// awaitStale also wants the page and the JSON to agree with the metrics, and the probes to pass either way.
func (s *server) awaitStale(want bool) scrape {
	s.t.Helper()
	var metrics scrape
	s.await(fmt.Sprint("stale to be ", want), func() bool {
		var d struct{ Stale bool }
		text, _ := s.get(s.report + "/report.json")
		s.must(json.Unmarshal([]byte(text), &d))
		page, _ := s.get(s.report + "/")
		metrics = s.scrape()
		return d.Stale == want && strings.Contains(page, `id="stale"`) == want && (metrics.value("squall_check_stale") == 1) == want
	})
	for _, probe := range []string{"/healthz", "/readyz"} {
		if _, status := s.get(s.metrics + probe); status != http.StatusOK {
			s.t.Errorf("%s has status %d", probe, status)
		}
	}
	return metrics
}

func (s *server) stop() {
	s.t.Helper()
	if runtime.GOOS != "windows" { // which has no such signal
		s.must(s.cmd.Process.Signal(syscall.SIGTERM))
		s.must(s.cmd.Wait())
	}
}

// replaceFile leaves no moment at which a check could read half of it.
func replaceFile(t *testing.T, path, text string) {
	t.Helper()
	if err := os.WriteFile(path+".new", []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	if err := os.Rename(path+".new", path); err != nil {
		t.Fatal(err)
	}
}

func TestServeReadsItsFilesAnew(t *testing.T) {
	t.Parallel()
	saved, config := filepath.Join(t.TempDir(), "cluster.json"), filepath.Join(t.TempDir(), "config.yaml")
	with := func(workload string) string {
		return dumpOf(t, &sketch.Sketch{Nodes: []sketch.Node{{Name: "n1"}, {Name: "n2"}}, Workloads: []sketch.Workload{{Name: workload, Pods: []string{"n1"}}}})
	}
	replaceFile(t, saved, with("old"))
	replaceFile(t, config, "")
	s := startServer(t, "serve", "-f", saved, "--config", config, "--interval=50ms")
	if !s.awaitStale(false).finds("old") {
		t.Fatal("the first result lacks its finding")
	}

	replaceFile(t, saved, with("new")+"{")
	if metrics := s.awaitStale(true); !metrics.finds("old") || metrics.finds("new") || metrics.value("squall_input_incomplete") != 1 {
		t.Errorf("with the file cut short:\n%s", metrics)
	}
	replaceFile(t, saved, with("new"))
	if metrics := s.awaitStale(false); metrics.finds("old") || !metrics.finds("new") {
		t.Errorf("with the file whole:\n%s", metrics)
	}

	replaceFile(t, config, "unknown: []")
	s.awaitStale(true)
	replaceFile(t, config, "waivers: [{rule: single-replica, name: new, reason: it may stop}]")
	if metrics := s.awaitStale(false); metrics.finds("new") || metrics.value("squall_findings_waived") != 1 {
		t.Errorf("with a waiver:\n%s", metrics)
	}
	s.stop()
}
