package main

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/chromedp/kb"

	"github.com/squall-k8s/squall/internal/testbrowser"
)

func TestHandbookInABrowser(t *testing.T) {
	t.Parallel()
	browser := testbrowser.Start(t)
	dir, _ := writeHandbook(t, "", "--demo")
	tab := browser.SiteTab(t, dir)
	open := func(file string) { tab.Open(testbrowser.FileURL(filepath.Join(dir, file))) }
	arrive := func(title string) {
		tab.Wait(`document.readyState === "complete" && document.title === "` + title + `"`)
	}

	open("index.html")
	tab.Click(`nav.site a[href$="nodes.html"]`)
	arrive("Nodes")
	tab.Click(`a[href="nodes/w1.html#if-it-dies"]`)
	arrive("Node w1")
	if commands := tab.Text(".commands"); !strings.Contains(commands, "kubectl taint node w1 ") || tab.Text(":target") != "If it dies" {
		t.Errorf("two clicks led to %q, with %s", tab.Text(":target"), commands)
	}
	tab.Click(".copyable button")
	tab.Wait(`getSelection().toString().trim() === "kubectl get node/w1 -o wide"`)

	// By keyboard alone: search, and open the first page that is found.
	tab.Press("/" + kb.Backspace) // the driver types the character even where the page has taken the key
	tab.Press("postgresql application" + kb.Enter)
	arrive("Search")
	if found := tab.Texts("tbody td:first-child"); !slices.Equal(found, []string{"shop/postgres"}) {
		t.Fatalf("the search found %q", found)
	}
	tab.Press(kb.Tab + kb.Enter)
	arrive("shop/postgres")
	tab.Click(`.diagram a`)
	arrive("shop/catalog")
	tab.Click(`main a[href*="index.html#workload"]`)
	tab.Wait(`location.pathname.endsWith("index.html") && document.querySelector("#workloads")?.innerText.includes("shop/deployment/catalog")`)

	open("site/applications.html")
	tab.Click(".filter input")
	tab.Press("W6 shop")
	if found := tab.Texts(".long tbody td:first-child"); !slices.Equal(found, []string{"shop/catalog", "shop/postgres", "shop/search-index"}) {
		t.Errorf("the filter left %q", found)
	}

	background := func() string { return testbrowser.Eval[string](tab, `getComputedStyle(document.body).backgroundColor`) }
	tab.Emulate("screen", "light")
	light := background()
	if tab.Emulate("screen", "dark"); background() == light {
		t.Error("dark is the same as light")
	}
	if tab.Emulate("print", "dark"); background() != "rgb(255, 255, 255)" || len(tab.Texts(".site, .filter")) > 0 {
		t.Error("paper is dark, or has the controls")
	}
	tab.Emulate("screen", "light")
	tab.Resize(375, 740)
	for _, file := range []string{"overview", "work-plan", "applications", "dependencies", "data", "nodes/w6", "runbooks/access", "runbooks/move-volume/shop/deployment-search-index"} {
		if open("site/" + file + ".html"); testbrowser.Eval[int](tab, `document.documentElement.scrollWidth - innerWidth`) > 0 {
			t.Errorf("%s is wider than a phone", file)
		}
	}

	dir, files := writeHandbook(t, plantedDump(t), "-f", "-")
	tab = browser.SiteTab(t, dir)
	for file := range files {
		if strings.HasPrefix(file, "site/applications") || file == "site/dependencies.html" || file == "site/search.html" {
			if open(file); testbrowser.Eval[bool](tab, `document.querySelector("img, #planted") !== null`) {
				t.Errorf("a name became an element of %s", file)
			}
		}
	}
}
