package page

import (
	"bytes"
	_ "embed"
	"html"
	"strconv"
	"strings"

	"github.com/squall-k8s/squall/internal/report"
)

var (
	//go:embed handbook.css
	css string
	//go:embed handbook.js
	script string
)

const (
	cssFile    = "site/handbook.css"
	scriptFile = "site/handbook.js"
	// Browsers differ on whether one file is of the same origin as the next, so the scheme is named too.
	policy = "default-src 'none'; script-src 'self' file:; style-src 'self' file:; img-src data:; base-uri 'none'; form-action 'self' file:; require-trusted-types-for 'script'"
	// fewestFiltered is the number of rows from which a page gets a filter.
	fewestFiltered = 12
)

// Assets returns the files that all HTML pages load, by name.
func Assets() map[string][]byte {
	signed := func(text string) []byte {
		return []byte("/* " + Banner + " */\n" + strings.ReplaceAll(text, "\r\n", "\n"))
	}
	return map[string][]byte{cssFile: signed(report.SharedCSS() + "\n" + css), scriptFile: signed(script)}
}

// FrontBar returns the bar as the front page has it.
func (s *Site) FrontBar() (links []report.NavLink) {
	for _, entry := range s.Bar {
		links = append(links, report.NavLink{Text: string(entry.Name), Href: HTMLFile(entry.To.Path), Current: entry.To.Path == Front})
	}
	return links
}

type htmlWriter struct {
	bytes.Buffer
	file    string
	anchors anchors
}

func (w *htmlWriter) put(markup ...string) {
	for _, piece := range markup {
		w.WriteString(piece)
	}
}

func (w *htmlWriter) address(to Ref) string { return html.EscapeString(href(w.file, to, HTMLFile)) }

// HTMLOf writes a page for a browser with no network.
func (s *Site) HTMLOf(p *Page) []byte {
	w := &htmlWriter{file: HTMLFile(p.Path), anchors: anchors{}}
	title := html.EscapeString(report.Printable(p.Title))
	w.anchors.next(Said(p.Title))
	w.put("<!doctype html>\n<!-- ", Banner, ` -->
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="`, policy, `">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="referrer" content="no-referrer">
<title>`, title, `</title>
<link rel="icon" href="data:,">
<link rel="stylesheet" href="`, relative(w.file, cssFile), `">
<script defer src="`, relative(w.file, scriptFile), `"></script>
</head>
<body>
<a class="skip" href="#_content">Skip to the content</a>
<nav class="site" aria-label="Site">
`)
	for _, entry := range s.Bar {
		current := map[bool]string{true: ` aria-current="page"`}[entry.To == p.Section]
		w.put(`<a href="`, w.address(entry.To), `"`, current, ">", string(entry.Name), "</a>\n")
	}
	w.put(`</nav>
<header class="masthead">
<a class="brand" href="`, w.address(Ref{Path: Home}), `"><svg viewBox="0 0 16 16" aria-hidden="true"><path d="M4 4h11M1 8h11M4 12h6"/></svg><b>squall</b> <span>handbook</span></a>
<form role="search" action="`, w.address(s.Search), `"><input type="search" name="q" aria-label="Search the handbook" placeholder="Search the handbook"></form>
</header>
<div class="sheet">
`)
	w.contents(p)
	w.put("<main id=\"_content\">\n<h1>", title, "</h1>\n")
	if p.Notes != "" {
		w.put(`<aside class="notes"><b>Your team's notes</b> <a href="`, relative(w.file, NotesFile(p.Path)), `">`, NotesFile(p.Path), "</a>\n")
		Listing{Lines: strings.Split(strings.ReplaceAll(p.Notes, "\t", "    "), "\n")}.html(w)
		w.put("</aside>\n")
	}
	for _, block := range p.Blocks {
		block.html(w)
	}
	w.put("</main>\n</div>\n<footer>Written by <code>squall docs</code>, which will write it again. Your own notes for this page go in <code>",
		NotesFile(p.Path), "</code>.</footer>\n</body>\n</html>\n")
	return w.Bytes()
}

// contents lists the sections of a page that has enough of them.
func (w *htmlWriter) contents(p *Page) {
	const fewest, most = 3, 30
	var items []string
	seen := anchors{}
	seen.next(Said(p.Title))
	for _, block := range p.Blocks {
		if heading, ok := block.(Heading); ok {
			if anchor := seen.next(heading.Text); heading.Level == 2 {
				items = append(items, `<a href="#`+anchor+`">`+html.EscapeString(heading.Text.String())+"</a>\n")
			}
		}
	}
	if len(items) >= fewest && len(items) <= most {
		w.put("<nav class=\"contents\" aria-label=\"On this page\">\n", strings.Join(items, ""), "</nav>\n")
	}
}

func (w *htmlWriter) text(text Text) {
	text.runs(func(run Text, to Ref) {
		if to.Path != "" {
			w.put(`<a href="`, w.address(to), `">`)
		}
		for i := range run {
			switch s, words := &run[i], html.EscapeString(run[i].text); s.style {
			case code:
				w.put("<code>", words, "</code>")
			case strong:
				w.put("<b>", words, "</b>")
			case badge:
				w.put(`<span class="badge `, html.EscapeString(s.tone), `">`, words, "</span>")
			default:
				w.put(words)
			}
		}
		if to.Path != "" {
			w.put("</a>")
		}
	})
}

func (w *htmlWriter) element(open string, text Text, end string) {
	w.put(open)
	w.text(text)
	w.put(end)
}

func (h Heading) html(w *htmlWriter) {
	level := strconv.Itoa(h.Level)
	w.element("<h"+level+` id="`+w.anchors.next(h.Text)+`">`, h.Text, "</h"+level+">\n")
}

func (p Paragraph) html(w *htmlWriter) {
	open := "<p>"
	switch p.Role {
	case Warning:
		open = `<p class="warning"><b>Warning:</b> `
	case Check:
		open = `<p class="check"><b>Check:</b> `
	case Aside:
		open = `<p class="aside">`
	}
	if len(p.Text) > 0 {
		w.element(open, p.Text, "</p>\n")
	}
}

func (l List) html(w *htmlWriter) {
	if len(l) == 0 {
		return
	}
	w.put("<ul>\n")
	for _, item := range l {
		w.element("<li>", item, "</li>\n")
	}
	w.put("</ul>\n")
}

func (f Facts) html(w *htmlWriter) {
	w.put("<dl>\n")
	for _, fact := range f {
		if len(fact.Value) > 0 {
			w.element("<dt>"+string(fact.Name)+"</dt><dd>", fact.Value, "</dd>\n")
		}
	}
	w.put("</dl>\n")
}

func (l Listing) html(w *htmlWriter) {
	if len(l.Lines) > 0 {
		class := map[bool]string{true: ` class="commands"`}[l.Language != ""]
		w.put(`<pre tabindex="0"`, class, ">", html.EscapeString(strings.Join(l.lines(), "\n")), "</pre>\n")
	}
}

func (t *Table) html(w *htmlWriter) {
	used := t.usedColumns()
	if len(used) == 0 {
		return
	}
	w.put(`<div class="table`, map[bool]string{true: " long"}[len(t.Rows) >= fewestFiltered], "\"><table>\n<thead><tr>")
	for _, column := range used {
		w.element("<th>", t.Columns[column], "</th>")
	}
	w.put("</tr></thead>\n<tbody>\n")
	for _, cells := range t.Rows {
		w.put("<tr>")
		for _, column := range used {
			w.element("<td>", cells[column], "</td>")
		}
		w.put("</tr>\n")
	}
	w.put("</tbody></table></div>\n")
}
