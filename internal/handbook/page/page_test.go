package page

import (
	"flag"
	"html"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	mdhtml "github.com/yuin/goldmark/renderer/html"
	"pgregory.net/rapid"

	"github.com/squall-k8s/squall/internal/report"
)

func TestMain(m *testing.M) {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		panic(err)
	}
	os.Exit(m.Run())
}

func hostile() *rapid.Generator[string] {
	pieces := strings.Split("a,b1,1,-,/,.,:, ,;,),|,\\,`,```,*,_,[,](x),!,<b>,</code>,&lt;,#,>,~~,\n,\x1b,\",www.a.b,http://a.b,a@b.c,gh-1,é,=,+", ",")
	return rapid.Map(rapid.SliceOfN(rapid.SampledFrom(append(pieces, ",")), 1, 6), func(parts []string) string { return strings.Join(parts, "") })
}

var (
	tags   = regexp.MustCompile(`<[^>]*>`)
	benign = regexp.MustCompile(`</?code>| id="[^"]*"`)
)

// Whatever a name is, a page has the same elements as with a plain one, and shows all of the name.
func TestNamesStayText(t *testing.T) {
	site := &Site{Search: Ref{Path: "search"}}
	forms := func(t *rapid.T, name string) [2]string {
		table := NewTable("A", "B", "C")
		table.Row(Said(name), Code(name), Link(Said(name), Ref{Path: "x"}))
		p := &Page{Path: "p", Title: name, Blocks: []Block{
			Heading{2, Said(name)}, P("%s", Said(name)), Warn("%s, %s.", Code(name), Badge("high", name)), List{Said(name)}, Facts{{"Name", Said(name)}}, table, Shell(name),
		}}
		var rendered strings.Builder
		if err := goldmark.New(goldmark.WithExtensions(extension.GFM), goldmark.WithRendererOptions(mdhtml.WithUnsafe())).Convert(site.MarkdownOf(p), &rendered); err != nil {
			t.Fatal(err)
		}
		return [2]string{rendered.String(), string(site.HTMLOf(p))}
	}
	rapid.Check(t, func(t *rapid.T) {
		name := hostile().Filter(func(name string) bool { return strings.TrimSpace(name) != "" }).Draw(t, "name")
		plain := forms(t, "plain")
		for form, got := range forms(t, name) {
			elements := func(markup string) string {
				return strings.Join(tags.FindAllString(benign.ReplaceAllString(markup, ""), -1), "")
			}
			if elements(got) != elements(plain[form]) {
				t.Fatalf("the elements differ:\n%s", got)
			}
			squeeze := func(text string) string { return strings.Join(strings.Fields(text), "") }
			if shown := squeeze(html.UnescapeString(tags.ReplaceAllString(got, ""))); strings.Count(shown, squeeze(report.Printable(name))) < strings.Count(tags.ReplaceAllString(plain[form], ""), "plain") {
				t.Fatalf("it is not shown whole:\n%s", got)
			}
		}
	})
}

func TestProseShortcutChangesNothing(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.StringMatching(`[agh1 ,;:/-]{1,8}`).Draw(t, "text")
		if got, want := prose(text), report.MarkdownProse(text); got != want {
			t.Fatalf("got %q, want %q", got, want)
		}
	})
}

func TestFileNamesArePortableAndDistinct(t *testing.T) {
	portable := regexp.MustCompile(`^[a-z0-9](?:[a-z0-9._-]{0,62}[a-z0-9])?$`)
	device := regexp.MustCompile(`^(?:con|prn|aux|nul|com\d|lpt\d)(?:$|\.)`)
	pieces := rapid.SampledFrom([]string{"a", "A", "con", "com1", "nul", "README", ".", "..", ".md", ":", "/", "_", "-", " ", "é", strings.Repeat("x", 40)})
	seen := map[string]string{}
	rapid.Check(t, func(t *rapid.T) {
		name := strings.Join(rapid.SliceOfN(pieces, 0, 4).Draw(t, "pieces"), "")
		file := FileName(name)
		if other, taken := seen[file]; taken && other != name || !portable.MatchString(file) || device.MatchString(file) {
			t.Fatalf("%q gives %q, as does %q", name, file, other)
		}
		seen[file] = name
	})
}
