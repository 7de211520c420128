package page

import (
	"strings"

	"github.com/squall-k8s/squall/internal/report"
)

// Page is one document.
type Page struct {
	// Path is its place in the handbook, with no extension. It comes from constants and FileName.
	Path  string
	Title string
	// Section is the entry of the bar that it belongs under.
	Section Ref
	// Notes is what people wrote for it, or "".
	Notes  string
	Blocks []Block
}

// Block is a part of a page.
type Block interface {
	markdown(*markdownWriter)
	html(*htmlWriter)
}

// Heading is of level 2 or 3.
type Heading struct {
	Level int
	Text  Text
}

// Paragraph is plain, or with a Role set apart.
type Paragraph struct {
	Role Role
	Text Text
}

// Role is what a paragraph is for.
type Role string

// The roles.
const (
	Warning Role = "warning"
	// Check says how to tell that a step has worked.
	Check Role = "check"
	Aside Role = "aside"
)

// List is a list with bullets.
type List []Text

// Listing is lines in a fixed font. Language is "sh" only for commands that can be run as they stand.
type Listing struct {
	Language Literal
	Lines    []string
}

// Table has a cell in each row for each column. A column with no text in any row is left out.
type Table struct {
	Columns []Text
	Rows    [][]Text
}

// Facts is pairs of a name and a value. One with no value is left out.
type Facts []Fact

// Fact is a name and its value.
type Fact struct {
	Name  Literal
	Value Text
}

// Ref returns the reference to the page.
func (p *Page) Ref() Ref { return Ref{Path: p.Path} }

// Add appends blocks.
func (p *Page) Add(blocks ...Block) { p.Blocks = append(p.Blocks, blocks...) }

// Heading starts a section.
func (p *Page) Heading(format Literal, args ...Text) { p.Add(Heading{2, T(format, args...)}) }

// Say appends a paragraph.
func (p *Page) Say(format Literal, args ...Text) { p.Add(P(format, args...)) }

// P returns a plain paragraph.
func P(format Literal, args ...Text) Paragraph { return Paragraph{Text: T(format, args...)} }

// Warn returns a paragraph that must not be missed.
func Warn(format Literal, args ...Text) Paragraph { return Paragraph{Warning, T(format, args...)} }

// Shell returns commands for a POSIX shell.
func Shell(lines ...string) Listing { return Listing{"sh", lines} }

// NewTable returns a table with no rows.
func NewTable(columns ...Literal) *Table {
	t := new(Table)
	for _, column := range columns {
		t.Columns = append(t.Columns, T(column))
	}
	return t
}

// Row appends a row.
func (t *Table) Row(cells ...Text) { t.Rows = append(t.Rows, cells) }

func (t *Table) usedColumns() (used []int) {
	for column := range t.Columns {
		for _, row := range t.Rows {
			if len(row[column]) > 0 {
				used = append(used, column)
				break
			}
		}
	}
	return used
}

// lines returns each line as it is shown, so that none can hold a line break.
func (l Listing) lines() (lines []string) {
	for _, line := range l.Lines {
		lines = append(lines, report.Printable(line))
	}
	return lines
}

// Site is what all pages share.
type Site struct {
	// Bar leads to the main pages.
	Bar []Entry
	// Search is the page that lists all others.
	Search Ref
	// HTML says that the site is written too, so that the Markdown may link to its front page.
	HTML bool
}

// Entry is a link of the bar.
type Entry struct {
	Name Literal
	To   Ref
}

// The pages with a place of their own.
const (
	// Front is the HTML report, which has no Markdown.
	Front = "index"
	// Home is the first page of the Markdown.
	Home = "README"
)

// NotesDir holds people's own pages, each under the name of the Markdown page that it belongs to.
const NotesDir = "notes"

const (
	// Signature is in every file that is written. Later runs know their own by it, so it must never change.
	Signature = "Written by squall docs"
	// Banner is the comment that says so.
	Banner = Signature + ". Do not edit: your own words go under " + NotesDir + "/."
)

// MarkdownFile returns the file of a page's Markdown.
func MarkdownFile(path string) string { return path + ".md" }

// HTMLFile returns the file of a page's HTML.
func HTMLFile(path string) string {
	switch path {
	case Front:
		return "index.html"
	case Home:
		return "site/overview.html"
	}
	return "site/" + path + ".html"
}

// NotesFile returns the file of people's notes for a page.
func NotesFile(path string) string { return NotesDir + "/" + MarkdownFile(path) }

// relative returns the way from one file to another.
func relative(from, to string) string {
	for {
		dir, rest, nested := strings.Cut(from, "/")
		shorter, shared := strings.CutPrefix(to, dir+"/")
		if !nested || !shared {
			return strings.Repeat("../", strings.Count(from, "/")) + to
		}
		from, to = rest, shorter
	}
}
