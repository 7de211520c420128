package testbrowser

import (
	"strings"
	"sync"
	"testing"

	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/chromedp"
)

// SiteTab is Tab for pages that may load the files under a directory, and nothing else.
func (b *Browser) SiteTab(t testing.TB, dir string) *Tab {
	t.Helper()
	var faults sync.Map
	ctx, cancel := chromedp.NewContext(b.ctx, chromedp.WithListener(func(event any) {
		if request, ok := event.(*network.EventRequestWillBeSent); ok && strings.HasPrefix(request.Request.URL, FileURL(dir)+"/") {
			return
		}
		if fault := faultOf(event); fault != "" {
			faults.Store(fault, true)
		}
	}))
	t.Cleanup(func() {
		cancel()
		for fault := range faults.Range {
			t.Error(fault)
		}
	})
	if err := chromedp.Do(ctx, chromedp.EmulateViewport(1280, 900)); err != nil {
		t.Fatalf("open a tab: %v", err)
	}
	return &Tab{t, ctx}
}
