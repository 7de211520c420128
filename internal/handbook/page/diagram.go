package page

import (
	"fmt"
	"html"
	"strconv"
	"strings"
	"unicode"

	"github.com/squall-k8s/squall/internal/report"
)

// Diagram is boxes in columns, with arrows from each column to the next. What it shows must stand in a table too,
// for those who cannot see it.
type Diagram struct {
	Label   Literal
	Columns [][]Group
	Arrows  []Arrow
}

// Group is boxes in a frame, or with no Name in none.
type Group struct {
	Name  string
	Boxes []Box
}

// Box is known to arrows by its Key.
type Box struct {
	Key, Name, Detail string
	To                Ref
	// Chosen marks the one that the diagram is about.
	Chosen bool
}

// Arrow leads from what needs to what is needed.
type Arrow struct {
	From, To string
	// Heavy draws it thick, and Dashed broken.
	Heavy, Dashed bool
}

func (d *Diagram) markdown(w *markdownWriter) {
	lines, ids := []string{"flowchart LR"}, map[string]string{}
	for c, column := range d.Columns {
		for g, group := range column {
			if group.Name != "" {
				lines = append(lines, fmt.Sprintf(`  subgraph g%d_%d["%s"]`, c, g, mermaidText(group.Name)))
			}
			for _, box := range group.Boxes {
				ids[box.Key] = "n" + strconv.Itoa(len(ids))
				label := mermaidText(box.Name)
				if box.Detail != "" {
					label += " #40;" + mermaidText(box.Detail) + "#41;"
				}
				lines = append(lines, "    "+ids[box.Key]+`["`+label+`"]`)
			}
			if group.Name != "" {
				lines = append(lines, "  end")
			}
		}
	}
	for _, arrow := range d.Arrows {
		shaft := "-->"
		if arrow.Heavy {
			shaft = "==>"
		} else if arrow.Dashed {
			shaft = "-.->"
		}
		lines = append(lines, "  "+ids[arrow.From]+" "+shaft+" "+ids[arrow.To])
	}
	Listing{"mermaid", lines}.markdown(w)
}

// mermaidText writes as an entity whatever Mermaid could take for syntax, HTML or Markdown.
func mermaidText(text string) string {
	var safe strings.Builder
	for _, r := range shorten(report.Printable(text), 80) {
		if unicode.IsLetter(r) || unicode.IsDigit(r) || strings.ContainsRune(" -./,", r) {
			safe.WriteRune(r)
		} else {
			safe.WriteString("#" + strconv.Itoa(int(r)) + ";")
		}
	}
	return safe.String()
}

// shorten cuts from the middle, as names tend to differ at their ends.
func shorten(text string, most int) string {
	runes := []rune(text)
	if len(runes) <= most {
		return text
	}
	return string(runes[:most/2]) + "…" + string(runes[len(runes)-(most-1-most/2):])
}

// The measures of a drawing, in pixels.
const (
	boxWidth, boxHeight, boxGap = 260, 42, 8
	padding, frameTitle         = 10, 22
	columnGap                   = 72
	boxLetters                  = 35
)

func (g *Group) height() int {
	height := len(g.Boxes)*(boxHeight+boxGap) - boxGap
	if g.Name != "" {
		height += frameTitle + 2*padding
	}
	return height
}

func columnHeight(column []Group) (height int) {
	for i := range column {
		height += column[i].height() + padding
	}
	return height
}

type point struct{ x, y int }

func (d *Diagram) html(w *htmlWriter) {
	const pitch = boxWidth + 2*padding + columnGap
	tallest := 0
	for _, column := range d.Columns {
		tallest = max(tallest, columnHeight(column))
	}
	var frames, boxes strings.Builder
	corners := map[string]point{}
	for c, column := range d.Columns {
		x, y := c*pitch+1, (tallest-columnHeight(column))/2+1
		for _, group := range column {
			top := y
			if group.Name != "" {
				fmt.Fprintf(&frames, "<g class=\"frame\"><rect x=\"%d\" y=\"%d\" width=\"%d\" height=\"%d\" rx=\"9\"/><text x=\"%d\" y=\"%d\">%s</text></g>\n",
					x, y, boxWidth+2*padding, group.height(), x+padding, y+frameTitle-2, svgText(group.Name))
				top += frameTitle + padding
			}
			for i, box := range group.Boxes {
				corners[box.Key] = point{x + padding, top + i*(boxHeight+boxGap)}
				w.box(&boxes, box, corners[box.Key])
			}
			y += group.height() + padding
		}
	}
	width := len(d.Columns)*pitch - columnGap + 2
	fmt.Fprintf(w, "<div class=\"diagram\" tabindex=\"0\"><svg role=\"group\" aria-label=\"%s\" width=\"%d\" height=\"%d\" viewBox=\"0 0 %d %d\">\n%s", d.Label, width, tallest, width, tallest, &frames)
	for _, arrow := range d.Arrows {
		from, to, class := corners[arrow.From], corners[arrow.To], "arrow"
		from.x, from.y, to.y = from.x+boxWidth, from.y+boxHeight/2, to.y+boxHeight/2
		if arrow.Heavy {
			class += " heavy"
		} else if arrow.Dashed {
			class += " dashed"
		}
		middle := (from.x + to.x) / 2
		fmt.Fprintf(w, "<g class=\"%s\"><path d=\"M%d %dC%d %d %d %d %d %d\"/><path class=\"head\" d=\"M%d %dl-8-4v8z\"/></g>\n",
			class, from.x, from.y, middle, from.y, middle, to.y, to.x-7, to.y, to.x, to.y)
	}
	w.put(boxes.String(), "</svg></div>\n")
}

func (w *htmlWriter) box(out *strings.Builder, box Box, at point) {
	tag, attributes, baseline := "g", ` class="box"`, 26
	if box.Chosen {
		attributes = ` class="box chosen"`
	} else if box.To.Path != "" {
		tag, attributes = "a", ` class="box" href="`+w.address(box.To)+`"`
	}
	detail := ""
	if box.Detail != "" {
		baseline, detail = 18, fmt.Sprintf(`<text class="detail" x="%d" y="%d">%s</text>`, at.x+padding, at.y+33, svgText(box.Detail))
	}
	fmt.Fprintf(out, "<%s%s><title>%s</title><rect x=\"%d\" y=\"%d\" width=\"%d\" height=\"%d\" rx=\"6\"/><text x=\"%d\" y=\"%d\">%s</text>%s</%s>\n",
		tag, attributes, html.EscapeString(report.Printable(box.Name)), at.x, at.y, boxWidth, boxHeight, at.x+padding, at.y+baseline, svgText(box.Name), detail, tag)
}

func svgText(text string) string {
	return html.EscapeString(shorten(report.Printable(text), boxLetters))
}
