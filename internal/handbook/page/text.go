// Package page is a small model of documents, which it writes as Markdown and as HTML. Markup comes only from
// constants in the program: whatever a cluster or a user said stays text in both.
package page

import (
	"slices"
	"strconv"
	"strings"

	"github.com/squall-k8s/squall/internal/report"
)

// Literal is the program's own words, in which `backticks` mark code and **stars** mark weight. A constant converts
// to it by itself and a variable does not, so no name can pass for one by accident.
type Literal string

// Text is a line of spans.
type Text []span

type span struct {
	text  string
	style style
	// tone is the class of a badge.
	tone string
	to   Ref
}

type style uint8

const (
	literal style = iota
	said
	code
	strong
	badge
)

// Ref leads to a page, or to a heading on it. The zero value leads nowhere.
type Ref struct {
	// Path has no extension, and Heading is the heading's text.
	Path    string
	Heading Literal
	// Fragment is for the front page, which has no headings of this package's.
	Fragment string
}

// At returns the reference to a heading of the same page.
func (r Ref) At(heading Literal) Ref {
	if r.Path != "" {
		r.Heading = heading
	}
	return r
}

// T returns the words of format, with each %s replaced by the next argument.
func T(format Literal, args ...Text) (text Text) {
	for rest := string(format); rest != ""; {
		at := strings.IndexAny(rest, "%`*")
		if at < 0 {
			return append(text, span{text: rest})
		} else if at > 0 {
			text, rest = append(text, span{text: rest[:at]}), rest[at:]
		}
		var inner string
		switch {
		case strings.HasPrefix(rest, "%s"):
			text, args, rest = append(text, args[0]...), args[1:], rest[2:]
		case rest[0] == '`':
			inner, rest, _ = strings.Cut(rest[1:], "`")
			text = append(text, span{text: inner, style: code})
		case strings.HasPrefix(rest, "**"):
			inner, rest, _ = strings.Cut(rest[2:], "**")
			text = append(text, span{text: inner, style: strong})
		default:
			text, rest = append(text, span{text: rest[:1]}), rest[1:]
		}
	}
	return text
}

// Said is a name or a sentence from anywhere.
func Said(text string) Text {
	if strings.TrimSpace(text) == "" {
		return nil
	}
	return Text{{text: report.Printable(text), style: said}}
}

// Code is Said in a fixed font.
func Code(text string) Text {
	if text == "" {
		return nil
	}
	return Text{{text: report.Printable(text), style: code}}
}

// Badge is a word that stands out. Its tone is a severity, or one of the report's tones.
func Badge(tone, word string) Text {
	return Text{{text: report.Printable(word), style: badge, tone: tone}}
}

// Number writes a number.
func Number[N ~int | ~int32](n N) Text { return Text{{text: strconv.Itoa(int(n))}} }

// Count writes "1 node" or "2 nodes".
func Count[N ~int | ~int32](n N, noun Literal) Text {
	if n != 1 {
		noun += "s"
	}
	return Text{{text: strconv.Itoa(int(n)) + " " + string(noun)}}
}

// Link leads from text to a page, unless to is the zero Ref.
func Link(text Text, to Ref) Text {
	linked := slices.Clone(text)
	for i := range linked {
		linked[i].to = to
	}
	return linked
}

// Join puts a separator between the items that are not empty.
func Join(separator Literal, items ...Text) (text Text) {
	for _, item := range items {
		if len(text) > 0 && len(item) > 0 {
			text = append(text, span{text: string(separator)})
		}
		text = append(text, item...)
	}
	return text
}

// Some joins the first few items with commas, and counts the rest.
func Some(items []Text, most int) Text {
	if len(items) <= most+1 {
		return Join(", ", items...)
	}
	return T("%s and %s more", Join(", ", items[:most]...), Number(len(items)-most))
}

// Or returns text, or other if text is empty.
func (t Text) Or(other Literal) Text {
	if len(t) == 0 {
		return T(other)
	}
	return t
}

// String returns the words alone.
func (t Text) String() string {
	var words strings.Builder
	for i := range t {
		words.WriteString(t[i].text)
	}
	return words.String()
}

// runs splits text where its link changes.
func (t Text) runs(visit func(run Text, to Ref)) {
	for len(t) > 0 {
		n := 1
		for n < len(t) && t[n].to == t[0].to {
			n++
		}
		visit(t[:n], t[0].to)
		t = t[n:]
	}
}
