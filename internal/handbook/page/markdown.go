package page

import (
	"bytes"
	"strings"

	"github.com/squall-k8s/squall/internal/report"
)

type markdownWriter struct {
	bytes.Buffer
	site *Site
	file string
}

// MarkdownOf writes a page for GitHub and its like.
func (s *Site) MarkdownOf(p *Page) []byte {
	w := &markdownWriter{site: s, file: MarkdownFile(p.Path)}
	w.WriteString("<!-- " + Banner + " -->\n\n# ")
	w.text(Said(p.Title), false)
	w.WriteString("\n")
	var bar []Text
	for _, entry := range s.Bar {
		if entry.To.Path != Front && entry.To != s.Search {
			bar = append(bar, Link(T(entry.Name), entry.To))
		}
	}
	Paragraph{Text: Join(" · ", bar...)}.markdown(w)
	if p.Notes != "" {
		w.WriteString("\n> **Read first:** [your team's notes on this page](" + relative(w.file, NotesFile(p.Path)) + ").\n")
	}
	for _, block := range p.Blocks {
		block.markdown(w)
	}
	return w.Bytes()
}

func (w *markdownWriter) text(text Text, inTable bool) {
	text.runs(func(run Text, to Ref) {
		linked := to.Path != "" && (to.Path != Front || w.site.HTML)
		if linked {
			w.WriteByte('[')
		}
		for i := range run {
			written := run[i].markdown()
			if inTable {
				written = strings.ReplaceAll(written, "|", `\|`)
			}
			if strings.HasPrefix(written, "`") && bytes.HasSuffix(w.Bytes(), []byte("`")) {
				w.WriteByte(' ') // or the two would be one run of backticks
			}
			w.WriteString(written)
		}
		if linked {
			w.WriteString("](" + href(w.file, to, markdownTarget) + ")")
		}
	})
}

func markdownTarget(path string) string {
	if path == Front {
		return HTMLFile(path)
	}
	return MarkdownFile(path)
}

func (s *span) markdown() string {
	switch {
	case s.style == code:
		return report.MarkdownCode(s.text)
	case s.style == strong:
		return "**" + s.text + "**"
	case s.style == literal:
		return s.text
	case s.style == badge && (s.tone == "critical" || s.tone == "high" || s.tone == "stuck" || s.tone == "down" || s.tone == "headless"):
		return "**" + prose(s.text) + "**"
	}
	return prose(s.text)
}

// prose spares the most common text the cost of report.MarkdownProse, which would leave it as it is.
func prose(text string) string {
	isWord := func(i int) bool {
		return i >= 0 && i < len(text) && ('a' <= text[i] && text[i] <= 'z' || '0' <= text[i] && text[i] <= '9')
	}
	plain := len(text) < 400 && !strings.Contains(text, "gh-")
	for i := 0; plain && i < len(text); i++ {
		switch text[i] {
		case '-', '/':
			plain = isWord(i-1) && isWord(i+1)
		case ' ':
			plain = i > 0 && isWord(i+1)
		case ',', ';', ':':
			plain = isWord(i-1) && i+1 < len(text) && text[i+1] == ' '
		default:
			plain = isWord(i)
		}
	}
	if plain {
		return text
	}
	return report.MarkdownProse(text)
}

func (h Heading) markdown(w *markdownWriter) {
	w.WriteString("\n" + strings.Repeat("#", h.Level) + " ")
	w.text(h.Text, false)
	w.WriteByte('\n')
}

func (p Paragraph) markdown(w *markdownWriter) {
	if len(p.Text) == 0 {
		return
	}
	switch w.WriteByte('\n'); p.Role {
	case Warning:
		w.WriteString("> **Warning:** ")
	case Check:
		w.WriteString("**Check:** ")
	}
	w.text(p.Text, false)
	w.WriteByte('\n')
}

func (l List) markdown(w *markdownWriter) {
	for i, item := range l {
		if i == 0 {
			w.WriteByte('\n')
		}
		w.WriteString("- ")
		w.text(item, false)
		w.WriteByte('\n')
	}
}

func (f Facts) markdown(w *markdownWriter) {
	var list List
	for _, fact := range f {
		if len(fact.Value) > 0 {
			list = append(list, append(Text{{text: string(fact.Name) + ":", style: strong}, {text: " "}}, fact.Value...))
		}
	}
	list.markdown(w)
}

func (l Listing) markdown(w *markdownWriter) {
	if len(l.Lines) == 0 {
		return
	}
	text, fence := strings.Join(l.lines(), "\n"), "```"
	for strings.Contains(text, fence) {
		fence += "`"
	}
	w.WriteString("\n" + fence + string(l.Language) + "\n" + text + "\n" + fence + "\n")
}

func (t *Table) markdown(w *markdownWriter) {
	used := t.usedColumns()
	if len(used) == 0 {
		return
	}
	row := func(cells []Text) {
		for _, column := range used {
			w.WriteString("| ")
			w.text(cells[column], true)
			w.WriteByte(' ')
		}
		w.WriteString("|\n")
	}
	w.WriteByte('\n')
	row(t.Columns)
	w.WriteString(strings.Repeat("|---", len(used)) + "|\n")
	for _, cells := range t.Rows {
		row(cells)
	}
}
