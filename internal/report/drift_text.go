package report

import (
	"slices"
	"strings"

	"github.com/squall-k8s/squall/internal/drift"
	"github.com/squall-k8s/squall/internal/fields"
)

func (p *page) drift(r *drift.Report, d *document, showIgnored bool) {
	found := d.tally()
	p.sentence(bold, "", d.scope+": "+choose(found == tally{}, "no drift", found.String()))
	p.incomplete(len(r.Problems))
	for _, group := range p.driftGroups(r) {
		p.line()
		if len(group) == 1 {
			p.driftFinding(group[0])
		} else {
			p.driftGroup(group)
		}
	}
	if showIgnored && len(r.Ignored) > 0 {
		p.ignored(r.Ignored)
	}
	p.waived(d.Waived)
	p.limits(d.NotChecked, d.Assumptions)
}

// driftGroups gives the first few findings that have a table an entry of their own.
func (p *page) driftGroups(r *drift.Report) (groups [][]*drift.Finding) {
	const mostApart = 20
	index, apart := map[groupKey]int{}, map[groupKey]int{}
	for i := range r.Findings {
		f := &r.Findings[i]
		t := tellDrift(f)
		key := groupKey{f.Severity, f.Rule, t.general}
		if len(t.tables) > 0 && (p.All || apart[key] < mostApart) {
			apart[key], groups = apart[key]+1, append(groups, []*drift.Finding{f})
			continue
		}
		if _, ok := index[key]; !ok {
			index[key], groups = len(groups), append(groups, nil)
		}
		groups[index[key]] = append(groups[index[key]], f)
	}
	return groups
}

func driftName(f *drift.Finding) (name string, source piece) {
	if f.Dead != nil {
		return f.Dead.Path + choose(f.Dead.Dir, "/", ""), piece{}
	}
	if at := position(f.Origin.File, f.Origin.Line); at != "" {
		source = piece{faint, "    " + at}
	}
	return objectName(f.Kind, f.Namespace, f.Name), source
}

func (p *page) driftFinding(f *drift.Finding) {
	t := tellDrift(f)
	label, indent := severityLabel(f.Severity)
	name, source := driftName(f)
	p.line(label, piece{bold, name}, piece{plain, "    " + t.consequence}, source)
	p.sentence(plain, indent, t.why)
	p.tables(indent, t.tables)
	p.remedy(indent, t.mend, t.steps, f.Rule)
}

func (p *page) driftGroup(group []*drift.Finding) {
	first := group[0]
	label, indent := severityLabel(first.Severity)
	noun := choose(first.Dead != nil, "path", choose(first.Orphan != nil, "volume", "object"))
	p.line(label, piece{bold, counted(len(group), noun)}, piece{plain, "    " + tellDrift(first).general})
	shown, nameWidth := group[:p.limit(len(group), 8)], 0
	for _, f := range shown {
		name, _ := driftName(f)
		nameWidth = max(nameWidth, width(name))
	}
	var mends, steps []string
	for _, f := range shown {
		t := tellDrift(f)
		name, source := driftName(f)
		switch {
		case f.Orphan != nil:
			name = padded(name, nameWidth) + "  " + t.why
		case f.Dead != nil:
			name, t.mend = padded(name, nameWidth)+"  "+counted(f.Dead.Objects, "object"), "have an Application, a Kustomization or a kustomization apply each, or delete it"
		case len(t.tables) > 0:
			name, t.mend, t.steps = padded(name, nameWidth)+"  "+t.consequence, "--all shows each with its fields and commands", nil
		case source.text != "":
			name = padded(name, nameWidth)
		}
		p.line(piece{plain, indent + name}, source)
		mends, steps = addMend(mends, t.mend), union(steps, t.steps)
	}
	p.more(indent, len(group)-len(shown))
	p.remedy(indent, strings.Join(mends, "; "), steps, first.Rule)
}

func (p *page) ignored(findings []drift.Finding) {
	p.heading("Ignored")
	for i := range findings {
		f := &findings[i]
		t := fieldTable(f.Fields)
		t.Columns = append(slices.Clone(t.Columns), "because")
		for row, d := range f.Fields {
			if d.Excuse == fields.Unsure {
				t.Rows[row][1], t.Rows[row][2] = "", ""
			}
			t.Rows[row] = append(t.Rows[row], excuseWords[d.Excuse])
		}
		p.line(piece{plain, "  " + objectName(f.Kind, f.Namespace, f.Name)})
		p.tables("  ", []table{t})
	}
}
