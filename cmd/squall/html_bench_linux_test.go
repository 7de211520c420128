package main

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/squall-k8s/squall/internal/sketch"
	"github.com/squall-k8s/squall/internal/testbrowser"
)

var writtenPage = flag.String("page", "", "an HTML report for BenchmarkHTML, in place of those that it would write")

// BenchmarkHTML writes the HTML report once, and then opens and uses it in Chromium. Each time ends when the result
// is painted. Two figures hold on a busy machine too: the processor time of all of Chromium's processes as the page
// opens, and the time to open as a multiple of that for the demo's page.
func BenchmarkHTML(b *testing.B) {
	browser := testbrowser.Start(b)
	if *writtenPage != "" {
		benchmarkPage(b, browser, *writtenPage)
		return
	}
	for _, path := range strings.Fields(*dumps) {
		b.Run(filepath.Base(path), func(b *testing.B) { benchmarkReport(b, browser, path) })
	}
	if *dumps != "" {
		return
	}
	for _, nodes := range []int{500, 5000} {
		b.Run(fmt.Sprint(nodes, "-nodes"), func(b *testing.B) {
			file, err := os.Create(filepath.Join(b.TempDir(), "dump.json"))
			if err != nil {
				b.Fatal(err)
			}
			if err := errors.Join(sketch.Random(1, nodes, nodes*30, 0.6).Write(file), file.Close()); err != nil {
				b.Fatal(err)
			}
			benchmarkReport(b, browser, file.Name())
		})
	}
}

func benchmarkReport(b *testing.B, browser *testbrowser.Browser, input string) {
	page, err := os.Create(filepath.Join(b.TempDir(), "report.html"))
	if err != nil {
		b.Fatal(err)
	}
	cmd := exec.CommandContext(b.Context(), "squall", "check", "-f", input, "-o", "html", "--fail-on", "never")
	cmd.Stdout, cmd.Stderr = page, os.Stderr
	began := time.Now()
	if err := errors.Join(cmd.Run(), page.Close()); err != nil {
		b.Fatal(err)
	}
	writing := time.Since(began)
	benchmarkPage(b, browser, page.Name())
	b.ReportMetric(writing.Seconds(), "write-s")
}

func benchmarkPage(b *testing.B, browser *testbrowser.Browser, path string) {
	info, err := os.Stat(path)
	if err != nil {
		b.Fatal(err)
	}
	tab, demo := browser.Tab(b), testbrowser.Save(b, htmlOf(b, "", "--demo"))
	tab.Open(demo)
	taken := map[string]time.Duration{}
	timed := func(name string, act func()) {
		began := time.Now()
		act()
		testbrowser.Eval[bool](tab, "new Promise((done) => requestAnimationFrame(() => setTimeout(done, 0, true)))")
		taken[name] += time.Since(began)
	}
	for b.Loop() {
		timed("demo", func() { tab.Open(demo) })
		before := tab.ProcessorTime()
		timed("open", func() { tab.Open(testbrowser.FileURL(path)) })
		taken["open-cpu"] += tab.ProcessorTime() - before
		timed("node", func() { tab.Click(".place[href]") })
		timed("drain", func() { tab.Click("#modes [value=drain]") })
		timed("all-nodes", func() { tab.Click(`#everything [data-target]:last-child`) })
		timed("workload", func() { tab.Click("#choices a") })
		// No finding has this, so all are searched.
		timed("search", func() { tab.Press("/~") })
	}
	for name, total := range taken {
		b.ReportMetric(total.Seconds()/float64(b.N), name+"-s")
	}
	b.ReportMetric(taken["open"].Seconds()/taken["demo"].Seconds(), "x-demo")
	b.ReportMetric(float64(info.Size())/1e6, "page-MB")
	b.ReportMetric(0, "ns/op")
}
