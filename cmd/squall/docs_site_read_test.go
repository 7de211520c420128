package main

import (
	"html"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	mdhtml "github.com/yuin/goldmark/renderer/html"
)

// handbookFiles holds each file of a handbook, by its path with forward slashes.
type handbookFiles map[string]string

// writeHandbook runs `squall docs`, and returns the directory and what is in it.
func writeHandbook(t testing.TB, stdin string, args ...string) (string, handbookFiles) {
	t.Helper()
	dir := filepath.Join(t.TempDir(), "handbook")
	squall(t, stdin, append([]string{"docs", "--out", dir}, args...)...)
	files := handbookFiles{}
	err := fs.WalkDir(os.DirFS(dir), ".", func(file string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := os.ReadFile(filepath.Join(dir, file))
		files[file] = string(content)
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return dir, files
}

// shown returns a page as HTML. Markdown is rendered as GitHub does it, but with nothing filtered out.
func (files handbookFiles) shown(t testing.TB, file string) string {
	if path.Ext(file) != ".md" {
		return files[file]
	}
	var out strings.Builder
	if err := goldmark.New(goldmark.WithExtensions(extension.GFM), goldmark.WithRendererOptions(mdhtml.WithUnsafe())).Convert([]byte(files[file]), &out); err != nil {
		t.Fatal(err)
	}
	seen := map[string]int{}
	return handbookHeading.ReplaceAllStringFunc(out.String(), func(heading string) string {
		id := strings.ReplaceAll(notInAnchor.ReplaceAllString(strings.ToLower(wordsOf(heading)), ""), " ", "-")
		if seen[id]++; seen[id] > 1 {
			id += "-" + strconv.Itoa(seen[id]-1)
		}
		return heading[:3] + ` id="` + id + `"` + heading[3:]
	})
}

var (
	handbookHeading = regexp.MustCompile(`<h[1-6]>.*</h[1-6]>`)
	notInAnchor     = regexp.MustCompile(`[^\pL\pN _-]`)
	anyTag          = regexp.MustCompile(`<[^>]*>`)
	anyAddress      = regexp.MustCompile(`<\w[^>]* (?:href|src|action)="([^"]*)"`)
	anyScript       = regexp.MustCompile(`(?s)<script type=.*?</script>`)
)

func wordsOf(markup string) string { return html.UnescapeString(anyTag.ReplaceAllString(markup, "")) }

// handbookLink is where a link leads.
type handbookLink struct{ file, fragment string }

func linksOf(file, markup string) (links []handbookLink) {
	for _, match := range anyAddress.FindAllStringSubmatch(anyScript.ReplaceAllString(markup, ""), -1) {
		switch target, fragment, _ := strings.Cut(html.UnescapeString(match[1]), "#"); {
		case strings.HasPrefix(target, "data:"):
		case target == "":
			links = append(links, handbookLink{file, fragment})
		default:
			links = append(links, handbookLink{path.Join(path.Dir(file), target), fragment})
		}
	}
	return links
}

// runbookStep is what stands under one heading of the third level.
type runbookStep struct {
	title, text string
	// commands holds each block of them.
	commands []string
}

var shellBlock = regexp.MustCompile("(?ms)^(```+)sh\n(.*?)\n```+$")

// steps returns those in one section of a Markdown page.
func (files handbookFiles) steps(t testing.TB, file, section string) (steps []runbookStep) {
	t.Helper()
	_, text, found := strings.Cut(files[file], "\n## "+section+"\n")
	if !found {
		t.Fatalf("%s has no section %q:\n%s", file, section, files[file])
	}
	text, _, _ = strings.Cut(text, "\n## ")
	for part := range strings.SplitSeq(text, "\n### ") {
		step := runbookStep{}
		step.title, step.text, _ = strings.Cut(part, "\n")
		for _, match := range shellBlock.FindAllStringSubmatch(part, -1) {
			step.commands = append(step.commands, match[2])
		}
		steps = append(steps, step)
	}
	return steps
}
