package report

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	jsonv1 "github.com/go-json-experiment/json/v1"

	"github.com/squall-k8s/squall/internal/finding"
)

// Style says how to write for people.
type Style struct {
	// Program is how the user calls squall, for the commands that the text suggests.
	Program string
	Colour  bool
	// Width is the column at which to wrap sentences, or 0 for none.
	Width int
	// All lists every workload and step, not only the first few of each kind.
	All bool
	// FailOn is the least severity that fails the run, for the formats that give a verdict.
	FailOn finding.Severity
	// Version is squall's.
	Version string
	// Dir is the working directory, for the formats that want paths relative to it.
	Dir string
}

// ANSI graphic renditions.
const (
	plain  = ""
	bold   = "1"
	faint  = "2"
	red    = "1;31"
	yellow = "1;33"
	purple = "1;35"
	cyan   = "36"
	green  = "32"
)

var severityColours = map[finding.Severity]string{finding.Critical: purple, finding.High: red, finding.Medium: yellow, finding.Low: cyan}

// page writes lines. All text goes through Printable.
type page struct {
	Style
	out *bufio.Writer
	// context is the one that the commands on the page must name, or "".
	context string
}

// piece is text in one colour.
type piece struct{ colour, text string }

func newPage(w io.Writer, style Style) *page { return &page{Style: style, out: bufio.NewWriter(w)} }

func (p *page) line(pieces ...piece) {
	for _, piece := range pieces {
		if text := Printable(piece.text); p.Colour && piece.colour != plain && text != "" {
			fmt.Fprintf(p.out, "\x1b[%sm%s\x1b[0m", piece.colour, text)
		} else {
			p.out.WriteString(text)
		}
	}
	p.out.WriteByte('\n')
}

// sentence writes text after a prefix, and wraps it under its own first word.
func (p *page) sentence(colour, prefix, text string) {
	lines := []string{text}
	if p.Width > 0 {
		lines = Wrap(text, max(p.Width-width(prefix), 40))
	}
	for _, line := range lines {
		p.line(piece{colour, prefix + line})
		prefix = strings.Repeat(" ", width(prefix))
	}
}

// Wrap breaks text at spaces into lines of at most room, but for a word that is longer.
func Wrap(text string, room int) (lines []string) {
	for width(text) > room {
		cut := strings.LastIndexByte(text[:room+1], ' ')
		if cut <= 0 {
			if cut = strings.IndexByte(text, ' '); cut <= 0 {
				break
			}
		}
		lines, text = append(lines, text[:cut]), text[cut+1:]
	}
	return append(lines, text)
}

func (p *page) heading(text string) {
	p.line()
	p.line(piece{bold, text})
}

// limit returns how many of count entries to show. A line that says "1 more" would save nothing.
func (p *page) limit(count, most int) int {
	if p.All || count <= most+1 {
		return count
	}
	return most
}

func (p *page) more(indent string, hidden int) {
	if hidden > 0 {
		p.line(piece{faint, fmt.Sprintf("%sand %d more (--all lists them)", indent, hidden)})
	}
}

func (p *page) flush() error {
	if err := p.out.Flush(); err != nil {
		return fmt.Errorf("write report: %w", err)
	}
	return nil
}

func width(text string) int { return utf8.RuneCountInString(text) }

func padded(text string, to int) string { return text + strings.Repeat(" ", max(to-width(text), 0)) }

// JSON writes one indented document.
func JSON[T any](w io.Writer, document T) error {
	out := bufio.NewWriterSize(w, 64<<10)
	encoder := jsontext.NewEncoder(out, jsonv1.DefaultOptionsV1(), jsontext.WithIndent("  "))
	if err := cmp.Or(json.MarshalEncode(encoder, document), out.Flush()); err != nil {
		return fmt.Errorf("write report: %w", err)
	}
	return nil
}
