package testbrowser

import (
	"context"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/cdproto/systeminfo"
	"github.com/chromedp/chromedp"
)

// Tab fails its test if a page writes to the console, throws, opens a dialog, or asks for anything but a file that
// it navigates to. Each action waits until the page has loaded and nothing in it is aria-busy.
type Tab struct {
	t   testing.TB
	ctx context.Context
}

// Tab opens an empty one, of a desktop's size.
func (b *Browser) Tab(t testing.TB) *Tab {
	t.Helper()
	var lock sync.Mutex
	var faults []string
	ctx, cancel := chromedp.NewContext(b.ctx, chromedp.WithListener(func(event any) {
		if fault := faultOf(event); fault != "" {
			lock.Lock()
			defer lock.Unlock()
			faults = append(faults, fault)
		}
	}))
	t.Cleanup(func() {
		cancel()
		lock.Lock()
		defer lock.Unlock()
		for _, fault := range faults {
			t.Error(fault)
		}
	})
	// The tab lasts as long as the context of its first action, so that one has no deadline.
	if err := chromedp.Do(ctx, chromedp.EmulateViewport(1280, 900)); err != nil {
		t.Fatalf("open a tab: %v", err)
	}
	return &Tab{t, ctx}
}

func faultOf(event any) string {
	switch e := event.(type) {
	case *runtime.EventExceptionThrown:
		if e.ExceptionDetails.Exception != nil {
			return "the page threw " + e.ExceptionDetails.Exception.Description
		}
		return "the page threw " + e.ExceptionDetails.Text
	case *runtime.EventConsoleAPICalled:
		return fmt.Sprintf("the page called console.%s", e.Type)
	case *log.EventEntryAdded:
		if e.Entry.Level == log.EntryLevelError || e.Entry.Level == log.EntryLevelWarning {
			return "the browser logged: " + e.Entry.Text
		}
	case *page.EventJavascriptDialogOpening:
		return "the page opened a dialog: " + e.Message
	case *network.EventRequestWillBeSent:
		if e.Type != network.ResourceTypeDocument || !strings.HasPrefix(e.Request.URL, "file:") {
			return "the page asked for " + e.Request.URL
		}
	}
	return ""
}

// Save writes a page to a file of the test's own, and returns its URL.
func Save(t testing.TB, html string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "page.html")
	if err := os.WriteFile(path, []byte(html), 0o600); err != nil {
		t.Fatal(err)
	}
	return FileURL(path)
}

// FileURL takes an absolute path.
func FileURL(path string) string {
	return (&url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/")}).String()
}

// patience is generous, as the machine may be busy.
const patience = 2 * time.Minute

// Run runs any action, and returns its result.
func Run[T any](tab *Tab, what string, action chromedp.Action[T]) T {
	tab.t.Helper()
	ctx, cancel := context.WithTimeout(tab.ctx, patience)
	defer cancel()
	result, err := chromedp.Run(ctx, action)
	if err != nil {
		tab.t.Fatalf("%s: %v", what, err)
	}
	return result
}

// Eval returns the value of a JavaScript expression, or of the promise that it gives.
func Eval[T any](tab *Tab, expression string) T {
	tab.t.Helper()
	return Run(tab, expression, chromedp.Evaluate[T](expression, chromedp.EvalAwaitPromise))
}

// Wait returns once a JavaScript expression is true. It outlasts a navigation.
func (tab *Tab) Wait(condition string) {
	tab.t.Helper()
	ctx, cancel := context.WithTimeout(tab.ctx, patience)
	defer cancel()
	for {
		holds, err := chromedp.Run(ctx, chromedp.Evaluate[bool]("Boolean("+condition+")"))
		if holds {
			return
		} else if ctx.Err() != nil {
			tab.t.Fatalf("wait for %s: %v", condition, err)
		}
		time.Sleep(5 * time.Millisecond)
	}
}

func (tab *Tab) do(what string, action chromedp.Action[chromedp.Void]) {
	tab.t.Helper()
	Run(tab, what, action)
	tab.Wait(`document.readyState === "complete" && !document.querySelector("[aria-busy=true]")`)
}

// Open loads a page afresh, even if only the fragment differs.
func (tab *Tab) Open(address string) {
	tab.t.Helper()
	tab.do("open "+address, chromedp.Steps(chromedp.Navigate("about:blank"), chromedp.Navigate(address)))
}

// Click clicks the middle of the first element that a CSS selector matches, which must be there and be visible.
// After a link to another page, Wait for something on that page.
func (tab *Tab) Click(selector string) {
	tab.t.Helper()
	at := Eval[[2]float64](tab, fmt.Sprintf(`(() => {
		const target = document.querySelector(%q);
		target.scrollIntoView({block: "center"});
		const box = target.getClientRects()[0];
		return [box.x + box.width / 2, box.y + box.height / 2];
	})()`, selector))
	tab.do("click "+selector, chromedp.MouseClickXY(at[0], at[1]))
}

// Press types text, or keys of package kb, into whatever has the focus.
func (tab *Tab) Press(keys string) {
	tab.t.Helper()
	tab.do(fmt.Sprintf("press %q", keys), chromedp.KeyEvent(keys))
}

// Texts returns the text of each visible element that a CSS selector matches, with its spacing made plain.
func (tab *Tab) Texts(selector string) []string {
	tab.t.Helper()
	return Eval[[]string](tab, fmt.Sprintf(
		`[...document.querySelectorAll(%q)].filter((e) => e.checkVisibility()).map((e) => e.innerText.replace(/\s+/g, " ").trim())`, selector))
}

// Text joins Texts with newlines.
func (tab *Tab) Text(selector string) string {
	tab.t.Helper()
	return strings.Join(tab.Texts(selector), "\n")
}

// Resize sets the size of the window, in CSS pixels.
func (tab *Tab) Resize(width, height int64) {
	tab.t.Helper()
	tab.do("resize", chromedp.EmulateViewport(width, height))
}

// Emulate sets the medium, "screen" or "print", and the preferred colours, "light" or "dark".
func (tab *Tab) Emulate(medium, colours string) {
	tab.t.Helper()
	features := []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: colours}}
	if _, err := chromedp.Call(tab.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Media: medium, Features: features}); err != nil {
		tab.t.Fatalf("emulate %s: %v", medium, err)
	}
}

// ProcessorTime returns what the browser's living processes have used so far.
func (tab *Tab) ProcessorTime() (total time.Duration) {
	tab.t.Helper()
	info, err := chromedp.CallBrowser(tab.ctx, systeminfo.GetProcessInfo, cdp.Empty{})
	if err != nil {
		tab.t.Fatalf("read processor time: %v", err)
	}
	for _, process := range info.ProcessInfo {
		total += time.Duration(process.CPUTime * float64(time.Second))
	}
	return total
}

// DisableScripts stops those of the pages that are opened from now on. Eval still works.
func (tab *Tab) DisableScripts() {
	tab.t.Helper()
	if _, err := chromedp.Call(tab.ctx, emulation.SetScriptExecutionDisabled, emulation.SetScriptExecutionDisabledParams{Value: true}); err != nil {
		tab.t.Fatalf("disable scripts: %v", err)
	}
}
