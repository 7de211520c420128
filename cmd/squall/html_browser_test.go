package main

import (
	"fmt"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/squall-k8s/squall/internal/testbrowser"
)

// reader is someone with a report open. The tab fails the test on any console error or request.
type reader struct {
	*testbrowser.Tab
	t       *testing.T
	address string
}

func (r *reader) open(page string) {
	r.t.Helper()
	r.address = testbrowser.Save(r.t, page)
	r.Open(r.address)
}

// sees wants the visible elements that a selector matches to have just these texts.
func (r *reader) sees(selector string, texts ...string) {
	r.t.Helper()
	if got, want := r.Text(selector), strings.Join(texts, "\n"); got != want {
		r.t.Errorf("%s is %q, want %q", selector, got, want)
	}
}

// finds wants each of some words somewhere in them.
func (r *reader) finds(selector string, words ...string) {
	r.t.Helper()
	got := r.Text(selector)
	for _, want := range words {
		if !strings.Contains(got, want) {
			r.t.Errorf("%s is %q, which lacks %q", selector, got, want)
		}
	}
}

func (r *reader) holds(condition string) {
	r.t.Helper()
	if !testbrowser.Eval[bool](r.Tab, "Boolean("+condition+")") {
		r.t.Errorf("it is not so that %s", condition)
	}
}

// tabTo presses Tab until the focus is on what a selector matches.
func (r *reader) tabTo(selector string) {
	r.t.Helper()
	for range 80 {
		if r.Press(kb.Tab); testbrowser.Eval[bool](r.Tab, fmt.Sprintf("document.activeElement.matches(%q)", selector)) {
			return
		}
	}
	r.t.Fatalf("Tab does not reach %s", selector)
}

// TestHTMLInChromium shares one browser among its cases.
func TestHTMLInChromium(t *testing.T) {
	browser := testbrowser.Start(t)
	for _, c := range []struct {
		name string
		test func(*reader)
	}{
		{"choosing on the map", choosesOnTheMap}, {"filter and search", filtersAndSearches}, {"dependency graph", followsDependencies},
		{"keyboard", usesOnlyTheKeyboard}, {"phone, dark, paper and no scripts", readsAnywhere}, {"agrees with simulate", agreesWithSimulate},
		{"hostile names", meetsHostileNames}, {"odd clusters", opensOddClusters}, {"changes and environments", comparesInputs}, {"many nodes", findsOneOfManyNodes},
	} {
		t.Run(c.name, func(t *testing.T) { c.test(&reader{Tab: browser.Tab(t), t: t}) })
	}
}

func choosesOnTheMap(r *reader) {
	r.open(homePage(r.t))
	r.sees("h1", "4 of 7 services can be stopped by a single failure")
	r.sees(".standings > li > p", "2 can stop until someone acts", "2 can stop for a while", "2 can lose something that they need", "1 survives the loss of any node, hypervisor or site")
	r.sees("#story h3", r.Texts(".digest + .digest a")[0])

	r.Click(`.place[data-target="node/w2"]`)
	r.sees("#story h3", "When node w2 crashes")
	r.sees(".place[aria-current]", "w2 1 down, 3 impaired")
	r.sees(".rows .row:first-child summary", "shop/statefulset/db 1 → 0 → 0 down until someone acts its only pod stays Terminating, and a StatefulSet never starts a second")
	r.holds(`document.querySelector(".rows .row:first-child .band.down.lasting").style.width === "100%"`)
	r.Click(".rows summary")
	r.finds(".rows .steps li", "351 s evicted shop/db-0 from w2", "node w2 never confirms that it has stopped")
	r.Click(".rows .rule")
	r.Wait(`document.querySelector("#rule-statefulset-stuck").open`)
	r.finds("#rule-statefulset-stuck", "Why it matters", "How to mend it")

	r.Click(`.place[data-target="node/w5"]`)
	r.Click(`#modes [value=drain]`)
	r.sees("#story h3", "When node w5 is drained")
	r.finds("#story", "The drain does not finish", "blocks the drain")
	r.holds(`location.hash === "#target=node/w5&mode=drain"`)
	testbrowser.Eval[bool](r.Tab, "history.back(), true")
	r.Wait(`document.querySelector("#story h3").textContent === "When node w5 crashes"`)

	r.Click(`.head[data-target="hypervisor/pve2"]`)
	r.sees("#story h3", "When hypervisor pve2 goes dark")
	r.Click(`.place[data-target="external/nas"]`)
	r.finds("#story", "When machine nas crashes", "media/deployment/films")

	r.Open(r.address + "#target=site/attic")
	r.sees(".head[aria-current] b", "Site attic")
	r.Open(r.address + "#target=node/w9")
	r.sees("#no-failure, #story h3", "This report has no failure of node/w9.")
}

func filtersAndSearches(r *reader) {
	r.open(homePage(r.t))
	all := r.Texts(".group .object")
	r.Click(`[name=severity][value=high]`)
	r.sees(".group .object", "shop/statefulset/db", "machine/nas", "shop/deployment/cart")
	r.Click(`[name=q]`)
	r.Press("DRAIN cart")
	r.sees(".group :is(.rule, .object), #matches b", "1", "drain-blocked", "shop/deployment/cart")
	r.finds(".group .mend", "run a second replica")

	r.Open(testbrowser.Run(r.Tab, "read the address", chromedp.Location()))
	r.sees(".group .object", "shop/deployment/cart")
	r.Click("#matches button")
	r.Wait(`location.hash === "#findings"`)
	r.sees(".group .object", all...)

	r.Click("#waived summary")
	r.finds("#waived li", "shop/deployment/report", "it runs once a night")
	r.Open(r.address + "#rule=drain-blocked&namespace=shop")
	r.Click(".group:not([hidden]) .onward")
	r.sees("#story h3, #story .row[open] .who b", "When node w5 is drained", "shop/deployment/cart")
}

func followsDependencies(r *reader) {
	r.open(homePage(r.t))
	r.Click(`#choices [href$="/db"]`)
	r.sees(`[data-depth="-1"] .member`, "shop/deployment/api", "shop/deployment/report")
	r.sees(`[data-depth="-2"] .member`, "shop/deployment/web")
	r.finds(`[data-depth="1"]`, "storage nas", "cluster DNS")
	r.finds(".facts", "When node w2 crashes", "statefulset-stuck", "db-0 w2")
	r.Wait(`document.querySelectorAll(".graph path.inferred").length === 3`)
	r.Click(`.graph [href$="/report"]`)
	r.finds("#workload", "It can stop for a while.", "inferred from --db-host", "it runs once a night")
	r.Click(`.graph [href$="/db"]`)
	r.Click(`.graph [href*="external/nas"]`)
	r.sees("#story h3", "When machine nas crashes")

	r.Open(r.address + "#standing=stuck")
	r.sees("#choices a", "media/deployment/films", "shop/statefulset/db")
	r.Click("#workload-search")
	r.Press("film")
	r.sees("#choices a", "media/deployment/films")
}

func usesOnlyTheKeyboard(r *reader) {
	r.open(homePage(r.t))
	r.tabTo(".place")
	r.Press(kb.ArrowRight + kb.Enter)
	r.sees("#story h3, :focus b", "w2", "When node w2 crashes")
	r.holds(`document.querySelector("#story-status").textContent.includes("1 workload is down until someone acts")`)
	r.Press(kb.Tab)
	r.sees(":focus b", "Hypervisor pve2")
	r.tabTo(".rows summary")
	r.Press(kb.Enter)
	r.tabTo(".row .onward")
	r.Press(kb.Enter)
	r.sees("h3:focus", "shop/statefulset/db")
	// chromedp sends the character even though the page has taken the key.
	r.Press("/" + kb.Backspace + "terminating")
	r.sees(".group .object", "shop/statefulset/db")
}

func readsAnywhere(r *reader) {
	const ink = `getComputedStyle(document.body).color.match(/\d+/)[0]`
	r.open(htmlOf(r.t, "", "--demo"))
	// Without colour, each entry of the legend must still look like no other.
	r.holds(`(marks => new Set(marks.map((m) => { const s = getComputedStyle(m); return s.clipPath + s.backgroundImage.replace(/rgba?\(.*?\)/g, ""); })).size === marks.length)` +
		`([...document.querySelectorAll("#map-legend .mark")])`)
	r.holds(`[...document.querySelectorAll('a[href^="#"]:not([href*="="])')].every((a) => document.getElementById(a.hash.slice(1)))`)
	r.Resize(320, 700)
	r.holds("document.documentElement.scrollWidth <= innerWidth")
	r.Resize(1280, 900)
	r.Emulate("screen", "dark")
	r.holds(ink + " > 200")
	r.Emulate("print", "dark")
	r.holds(ink + " < 50")
	r.sees("#filters, #theme")
	r.Emulate("screen", "light")
	r.Click("#theme")
	r.holds(ink + " > 200")

	headline, objects := r.Text("h1"), r.Texts(".group .object")
	r.DisableScripts()
	r.Open(r.address)
	r.sees("h1", headline)
	r.sees(".group .object", objects...)
	r.sees("#map, #filters")
	r.finds("#limits", "Not checked", "a silent node is noticed after")
}
