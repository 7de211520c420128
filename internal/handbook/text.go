package handbook

import (
	"strconv"

	"github.com/squall-k8s/squall/internal/handbook/page"
	"github.com/squall-k8s/squall/internal/report"
)

// Short names for what every page is made of.

type text = page.Text

func say(format page.Literal, args ...text) text { return page.T(format, args...) }

func said(words string) text { return page.Said(words) }

func code(words string) text { return page.Code(words) }

func at(path string) page.Ref { return page.Ref{Path: path} }

func link(words page.Literal, to page.Ref) text { return page.Link(say(words), to) }

func toned(t report.Toned) text {
	if t.Tone == "" {
		return said(t.Words)
	}
	return page.Badge(t.Tone, t.Words)
}

// when returns the words if the condition holds, and otherwise none.
func when(condition bool, format page.Literal, args ...text) text {
	if !condition {
		return nil
	}
	return say(format, args...)
}

func choose[T ~string](condition bool, then, otherwise T) T {
	if condition {
		return then
	}
	return otherwise
}

// some names the first few items, and counts the rest.
func some[T any](items []T, most int, name func(T) text) text {
	names := make([]text, len(items))
	for i := range min(len(items), most+1) {
		names[i] = name(items[i])
	}
	return page.Some(names, most)
}

func newPage(path, title, section string) *page.Page {
	return &page.Page{Path: path, Title: title, Section: at(section)}
}

// mostRows keeps a page within the size that Git hosts render.
const mostRows = 1000

// spill adds a table to a page, and puts the rows beyond the first on pages of their own, under name.
func (b *book) spill(p *page.Page, name string, table *page.Table, first int) {
	rest := table.Rows[min(first, len(table.Rows)):]
	p.Add(&page.Table{Columns: table.Columns, Rows: table.Rows[:len(table.Rows)-len(rest)]})
	var links page.List
	for part := 2; len(rest) > 0; part++ {
		rows := rest[:min(mostRows, len(rest))]
		more := &page.Page{Path: "more/" + page.FileName(name+"-"+strconv.Itoa(part)), Title: p.Title + ", continued", Section: p.Section}
		span := say("%s to %s", said(rows[0][0].String()), said(rows[len(rows)-1][0].String()))
		more.Say("This goes on from %s: %s.", page.Link(said(p.Title), p.Ref()), span)
		more.Add(&page.Table{Columns: table.Columns, Rows: rows})
		b.publish(more, "list", span)
		links, rest = append(links, say("%s: %s", page.Link(page.Count(len(rows), "more row"), more.Ref()), span)), rest[len(rows):]
	}
	p.Add(links)
}
