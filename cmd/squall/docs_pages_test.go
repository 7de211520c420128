package main

import (
	"os"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func readDoc(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// holdGenerated wants a file to be what the code gives, and with -update makes it so.
func holdGenerated(t *testing.T, path, want string) {
	t.Helper()
	if *update {
		if err := os.WriteFile(path, []byte(want), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if diff := cmp.Diff(readDoc(t, path), want); diff != "" {
		t.Errorf("%s is stale; run make generate:\n%s", filepath.Base(path), diff)
	}
}

// manualPage is a Markdown file, with its fenced blocks taken out of its prose.
type manualPage struct {
	path, prose string
	blocks      []fencedBlock
}

type fencedBlock struct{ language, text string }

var fence = regexp.MustCompile("(?ms)^ *```(\\w*)\n(.*?)^ *```$")

func readPage(t *testing.T, path string) manualPage {
	t.Helper()
	text := readDoc(t, path)
	page := manualPage{path: path, prose: fence.ReplaceAllString(text, "")}
	for _, match := range fence.FindAllStringSubmatch(text, -1) {
		page.blocks = append(page.blocks, fencedBlock{match[1], match[2]})
	}
	return page
}

func readManual(t *testing.T) (pages []manualPage) {
	t.Helper()
	paths, _ := filepath.Glob("../../docs/*.md") // the pattern is sound
	for _, path := range append(paths, "../../README.md") {
		pages = append(pages, readPage(t, path))
	}
	return pages
}
