package report

import (
	"fmt"
	"strings"

	"github.com/squall-k8s/squall/internal/finding"
)

// table sets values side by side under a finding. Each row has a cell for each of the Columns.
type table struct {
	Columns []string   `json:"columns"`
	Rows    [][]string `json:"rows"`
}

func (t *table) add(cells ...string) { t.Rows = append(t.Rows, cells) }

// lines lays the first few rows out for a fixed font, under their heading.
func (t *table) lines(shown int) []string {
	// A longer cell pushes its neighbours along, rather than every row's.
	const widest = 72
	rows := append([][]string{t.Columns}, t.Rows[:shown]...)
	widths := make([]int, len(t.Columns))
	for _, row := range rows {
		for i, cell := range row {
			if w := width(Printable(cell)); w <= widest {
				widths[i] = max(widths[i], w)
			}
		}
	}
	lines := make([]string, len(rows))
	for r, row := range rows {
		for i, cell := range row {
			lines[r] += padded(Printable(cell), widths[i]) + "  "
		}
		lines[r] = strings.TrimRight(lines[r], " ")
	}
	return lines
}

const mostRows = 12

func (p *page) tables(indent string, tables []table) {
	for i, t := range tables {
		if i > 0 {
			p.line()
		}
		shown := p.limit(len(t.Rows), mostRows)
		for i, line := range t.lines(shown) {
			p.line(piece{choose(i == 0, faint, plain), indent + "  " + line})
		}
		p.more(indent+"  ", len(t.Rows)-shown)
	}
}

// programWord starts a step that calls squall, and gives way to the name that the user calls it by.
const programWord = "squall "

func (s Style) step(command string) string {
	if rest, ok := strings.CutPrefix(command, programWord); ok && s.Program != "" {
		return s.Program + " " + rest
	}
	return command
}

func (p *page) commands(indent string, steps []string) {
	shown := p.limit(len(steps), mostRows)
	for _, step := range steps[:shown] {
		p.line(piece{plain, indent + "  $ "}, piece{cyan, p.step(inContext(step, p.context))})
	}
	p.more(indent+"  ", len(steps)-shown)
}

// remedy ends a finding with the commands that close it, or else with the one that explains its rule.
func (p *page) remedy(indent, mend string, steps []string, rule finding.Rule) {
	if len(steps) == 0 {
		p.mend(indent, mend, rule)
		return
	}
	p.sentence(plain, indent+"mend: ", mend)
	p.commands(indent, steps)
}

// detailLines is a finding's tables and steps as plain text.
func (f *findingJSON) detailLines(style Style) (lines []string) {
	for _, t := range f.Details {
		shown := min(len(t.Rows), mostRows)
		if lines = append(lines, t.lines(shown)...); shown < len(t.Rows) {
			lines = append(lines, fmt.Sprintf("and %d more", len(t.Rows)-shown))
		}
	}
	for _, step := range f.Steps[:min(len(f.Steps), mostRows)] {
		lines = append(lines, "$ "+Printable(style.step(step)))
	}
	return lines
}

// markdownDetails is a code block within a list item. Nothing closes one that is made by indenting.
func (f *findingJSON) markdownDetails(style Style) (text string) {
	for _, line := range f.detailLines(style) {
		text += "      " + clipped(line) + "\n"
	}
	return choose(text == "", "", "\n"+text+"\n")
}

// kubectl returns a command on one object. Its name comes after the verb, as kind/name, so it cannot pass for a flag.
func kubectl(verb, kind, namespace, name string, rest ...string) string {
	words := []string{"kubectl", verb, shellWord(strings.ToLower(kind) + "/" + name)}
	if namespace != "" {
		words = append(words, "-n", shellWord(namespace))
	}
	return strings.Join(append(words, rest...), " ")
}
