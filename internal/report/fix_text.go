package report

import (
	"fmt"
	"strings"

	"github.com/squall-k8s/squall/internal/check"
)

// fix writes the diff first, so that the verdict is what stays on the screen. git apply and patch pass over the rest.
func (p *page) fix(d *fixDocument, after []*check.Report) {
	if !d.Written && len(d.Files) > 0 {
		for _, file := range d.Files {
			p.diff(file.Diff)
		}
		p.line()
	}
	switch s := d.Summary; {
	case len(d.Changes) > 0:
		p.sentence(bold, "", fmt.Sprintf("%s mended and %d shortened in %s, %s of %s; %d left", counted(s.Mended, "finding"), s.Shortened,
			counted(len(d.Changes), "workload"), verified, counted(s.Scenarios, "failure"), s.Left))
	case s.Left > 0:
		p.sentence(bold, "", "No safe change was found for "+counted(s.Left, "finding"))
	default:
		p.sentence(bold, "", "Nothing to mend")
	}
	for _, r := range after {
		p.incomplete(len(r.Cluster.Problems))
	}
	p.changes(d.Changes)
	p.left(d.Findings)
	if len(d.Cautions) > 0 {
		p.heading("Before you apply it")
	}
	for _, caution := range d.Cautions {
		p.sentence(yellow, "  ", caution)
	}
	p.limits(d.NotChecked, d.Assumptions)
	p.delivery(d)
}

// diff keeps tabs and line ends, without which it would not apply.
func (p *page) diff(text string) {
	colours := map[byte]string{'+': green, '-': red, '@': cyan}
	for line := range strings.Lines(text) {
		body := strings.TrimRight(line, "\r\n")
		fields := strings.Split(body, "\t")
		for i := range fields {
			fields[i] = Printable(fields[i])
		}
		if colour := colours[line[0]]; p.Colour && colour != plain {
			fmt.Fprintf(p.out, "\x1b[%sm%s\x1b[0m\n", colour, strings.Join(fields, "\t"))
		} else {
			p.out.WriteString(strings.Join(fields, "\t") + line[len(body):])
		}
	}
}

func inEnvironment(environment string) string {
	return choose(environment == "", "", " in "+environment)
}

func (p *page) changes(changes []changeJSON) {
	shown := p.limit(len(changes), 20)
	for _, c := range changes[:shown] {
		p.heading(objectName(c.Kind, c.Namespace, c.Name) + inEnvironment(c.Environment))
		for _, r := range c.Remedies {
			p.sentence(plain, "  change: ", r.Message+choose(len(r.Values) > 0, " ("+strings.Join(r.Values, ", ")+")", ""))
		}
		for _, why := range c.NotChanged {
			p.sentence(faint, "  ", why)
		}
		for _, m := range c.Mends {
			p.line(piece{plain, "  " + m.Rule + ": " + choose(m.When == "", "", "when "+m.When+": ") + m.Before + " → "}, piece{green, m.After})
		}
	}
	if shown < len(changes) {
		p.line()
		p.more("", len(changes)-shown)
	}
}

// left puts together the findings for which there is the same to say.
func (p *page) left(findings []leftJSON) {
	var groups [][]*leftJSON
	index := map[string]int{}
	for i := range findings {
		f := &findings[i]
		key := strings.Join(append(append([]string{f.Severity, string(f.Rule)}, f.NotChanged...), f.Steps...), "\n")
		if _, ok := index[key]; !ok {
			index[key], groups = len(groups), append(groups, nil)
		}
		groups[index[key]] = append(groups[index[key]], f)
	}
	if len(groups) > 0 {
		p.heading("Left for a person")
	}
	shownGroups := p.limit(len(groups), 30)
	for _, group := range groups[:shownGroups] {
		first := group[0]
		p.line()
		label, indent := severityLabel(first.told.Severity)
		p.line(label, piece{bold, string(first.Rule)})
		shown := p.limit(len(group), 6)
		for _, f := range group[:shown] {
			p.sentence(plain, indent, f.name+inEnvironment(f.Environment)+": "+f.told.consequence+choose(f.told.when == "", ": ", " ")+f.told.reason())
		}
		p.more(indent, len(group)-shown)
		for _, why := range first.NotChanged {
			p.sentence(faint, indent, why)
		}
		for i, step := range first.Steps {
			p.sentence(plain, indent+choose(len(first.Steps) == 1, "mend: ", fmt.Sprintf("%d. ", i+1)), step)
		}
	}
	hidden := 0
	for _, group := range groups[shownGroups:] {
		hidden += len(group)
	}
	p.more("", hidden)
}

func (p *page) delivery(d *fixDocument) {
	if len(d.Changes)+len(d.Flags) == 0 {
		return
	}
	paths := make([]string, len(d.Files))
	for i, file := range d.Files {
		paths[i] = file.Path
	}
	p.line()
	switch files := some(paths, p.limit(len(paths), 5)); {
	case len(paths) == 0:
		p.sentence(bold, "", "No file needs to change.")
	case d.Written:
		p.sentence(bold, "", "Wrote "+files+".")
	default:
		p.sentence(bold, "", "Nothing was written. With --write, this goes to "+files+".")
	}
	if len(d.Flags) > 0 {
		p.sentence(plain, "", "The result holds with "+strings.Join(d.Flags, " ")+", so add that wherever it is installed or checked.")
	}
	if len(d.Commands) > 0 {
		p.sentence(plain, "", "The cluster was not changed. These lines apply the files:")
	}
	// A part of them was not verified, so none is left out.
	for _, c := range d.Commands {
		p.line(piece{cyan, "  " + c.Command})
		if c.RevertedBy != "" {
			p.line(piece{yellow, "    # " + c.RevertedBy + " would revert this, so make the change in its source"})
		}
	}
}
