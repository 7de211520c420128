// Package testbrowser drives a real Chromium over files, for tests. It resolves no host name.
package testbrowser

import (
	"context"
	"os"
	"os/exec"
	"slices"
	"testing"

	"github.com/chromedp/chromedp"
)

// Browser is one Chromium, which ends with the test that started it.
type Browser struct{ ctx context.Context }

// Start runs the program SQUALL_TEST_CHROMIUM, or else chromium from PATH. With neither, or with -short, it skips the
// test. Under CI the lack of one fails it.
func Start(t testing.TB) *Browser {
	t.Helper()
	if testing.Short() {
		t.Skip("-short leaves the browser out")
	}
	path, err := os.Getenv("SQUALL_TEST_CHROMIUM"), error(nil)
	if path == "" {
		path, err = exec.LookPath("chromium")
	}
	const lacking = "no chromium to test against (%v): put it on PATH, or set SQUALL_TEST_CHROMIUM"
	if err != nil && os.Getenv("CI") != "" {
		t.Fatalf(lacking, err) // a skip would pass unnoticed
	} else if err != nil {
		t.Skipf(lacking, err)
	}
	// The defaults switch off background networking, sync and crash reports.
	options := append(slices.Clone(chromedp.DefaultExecAllocatorOptions[:]),
		chromedp.ExecPath(path), chromedp.DisableGPU, chromedp.Flag("no-sandbox", os.Geteuid() == 0),
		chromedp.Flag("disable-component-update", true), chromedp.Flag("disable-domain-reliability", true), chromedp.Flag("disable-quic", true),
		chromedp.Flag("no-pings", true), chromedp.Flag("no-proxy-server", true), chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"),
	)
	// t.Context ends before the cleanups, which still talk to the browser.
	allocator, stop := chromedp.NewExecAllocator(context.WithoutCancel(t.Context()), options...)
	t.Cleanup(stop)
	ctx, cancel := chromedp.NewContext(allocator)
	t.Cleanup(cancel)
	if err := chromedp.Do(ctx); err != nil {
		t.Fatalf("start %s: %v", path, err)
	}
	return &Browser{ctx}
}
