package report

import (
	"bufio"
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"errors"
	"fmt"
	"html/template"
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/squall-k8s/squall/internal/check"
)

// The page has two parts. The answer, the findings and the limits are plain HTML. The map, the timelines and the
// graph are packed data, which scripts unpack and lay out when someone looks at them.

//go:embed html
var assets embed.FS

// NavLink is an entry of the bar that leads to the other pages of a site.
type NavLink struct {
	Text, Href string
	// Current marks the page that the bar is on.
	Current bool
}

// CheckPage writes the HTML report with a bar of links. The reports must have been narrated.
func CheckPage(w io.Writer, reports []*check.Report, style Style, nav []NavLink) error {
	return checkDocument(reports).writeHTML(w, style, nav)
}

// SharedCSS styles plain elements, and the masthead of html/page.html, as the report does.
func SharedCSS() string { return joinAssets("css/base.css") }

func joinAssets(names ...string) string {
	var all strings.Builder
	for _, name := range names {
		text, _ := assets.ReadFile("html/" + name) // they are part of the binary
		all.Write(text)
	}
	// A browser hashes what it has parsed, and a checkout on Windows may have CRLF.
	return strings.ReplaceAll(all.String(), "\r\n", "\n")
}

// pageView is what html/page.html shows.
type pageView struct {
	Command, Version string
	Policy           string
	CSS              template.CSS
	Nav              []NavLink
	// Simulated says that there is a map, and there are workloads to look at.
	Simulated    bool
	Environments []string
	Answer       answerView
	Findings     findingsView
	Volumes      table
	Limits       limitsView
}

func (d *document) writeHTML(w io.Writer, style Style, nav []NavLink) error {
	for _, r := range d.reports {
		if slices.ContainsFunc(r.Failures, func(f check.Failure) bool { return f.Result == nil }) {
			return errors.New("write report: the failures have not been narrated")
		}
	}
	css := joinAssets("css/base.css", "css/parts.css", "css/answer.css", "css/map.css", "css/story.css", "css/findings.css", "css/workloads.css", "css/print.css")
	script := joinAssets("js/dom.js", "js/data.js", "js/map.js", "js/timeline.js", "js/story.js", "js/list.js", "js/findings.js", "js/graph.js", "js/workloads.js", "js/appearance.js", "js/main.js")
	view := pageView{
		Command: d.command, Version: style.Version, Policy: contentPolicy(css, script), CSS: template.CSS(css), Nav: nav,
		Simulated: len(d.reports) > 0, Environments: d.Environments, Findings: d.findingsView(style), Volumes: d.volumes, Limits: d.limitsView(),
	}
	view.Answer = d.answerView(&view.Findings)
	markup, err := view.markup()
	if err != nil {
		return fmt.Errorf("write report: %w", err)
	}
	out := bufio.NewWriter(w)
	for line := range strings.SplitSeq(markup, "\n") {
		out.WriteString(Printable(line) + "\n")
	}
	for i, r := range d.reports {
		packs, err := packsOf(r, style)
		if err != nil {
			return fmt.Errorf("write report: %w", err)
		}
		for _, p := range packs {
			fmt.Fprintf(out, "<script type=\"application/gzip\" id=\"pack-%d-%s\">%s</script>\n", i, p.name, p.text)
		}
	}
	out.WriteString("<script type=\"module\">" + script + "</script>\n</body>\n</html>\n")
	if err := out.Flush(); err != nil {
		return fmt.Errorf("write report: %w", err)
	}
	return nil
}

var indentation = regexp.MustCompile(`(?m)^ +`)

func (v *pageView) markup() (string, error) {
	source := joinAssets("page.html", "answer.html", "map.html", "findings.html", "workloads.html", "volumes.html", "limits.html")
	// Indentation would be repeated for each of many thousand findings.
	page, err := template.New("page").Funcs(template.FuncMap{"number": grouped}).Parse(indentation.ReplaceAllString(source, ""))
	if err != nil {
		return "", err
	}
	var markup strings.Builder
	err = page.Execute(&markup, v)
	return strings.TrimSpace(markup.String()), err
}

// contentPolicy lets the page load nothing, run only its own script, and make markup from strings only in js/list.js.
func contentPolicy(css, script string) string {
	hash := func(text string) string {
		sum := sha256.Sum256([]byte(text))
		return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
	}
	return "default-src 'none'; script-src " + hash(script) + "; style-src " + hash(css) +
		"; img-src data:; base-uri 'none'; form-action 'none'; require-trusted-types-for 'script'; trusted-types findings"
}
