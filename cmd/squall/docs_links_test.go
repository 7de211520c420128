package main

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// anchors names the headings as GitHub does.
func (p manualPage) anchors() map[string]bool {
	dropped, anchors := regexp.MustCompile(`[^\pL\pN_ -]`), map[string]bool{}
	for _, heading := range regexp.MustCompile(`(?m)^#+ (.*)`).FindAllStringSubmatch(p.prose, -1) {
		first := strings.ReplaceAll(dropped.ReplaceAllString(strings.ToLower(heading[1]), ""), " ", "-")
		anchor := first
		for n := 1; anchors[anchor]; n++ {
			anchor = fmt.Sprintf("%s-%d", first, n)
		}
		anchors[anchor] = true
	}
	return anchors
}

func TestDocLinksResolve(t *testing.T) {
	pages, linked := readManual(t), map[string]bool{}
	for _, page := range pages {
		for _, link := range regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]*))?\)`).FindAllStringSubmatch(codeSpan.ReplaceAllString(page.prose, ""), -1) {
			target, anchor := page.path, link[2]
			if link[1] != "" {
				target = filepath.Join(filepath.Dir(page.path), link[1])
				linked[target] = true
			}
			if _, err := os.Stat(target); err != nil {
				t.Errorf("%s: %v", page.path, err)
			} else if anchor != "" && !readPage(t, target).anchors()[anchor] {
				t.Errorf("%s: %s has no heading #%s", page.path, target, anchor)
			}
		}
	}
	if len(linked) < len(pages)/2 {
		t.Errorf("found links to only %d files", len(linked))
	}
}
