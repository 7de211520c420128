package report

import (
	"cmp"
	"slices"
	"strings"

	"github.com/squall-k8s/squall/internal/drift"
	"github.com/squall-k8s/squall/internal/finding"
)

// WorkPlan is the findings of check and drift together, and what neither could look at.
type WorkPlan struct {
	// Tasks has the riskiest first.
	Tasks       []Task
	Waived      []Item
	Gaps        []Gap
	Assumptions []string
}

// Task is findings with one cause.
type Task struct {
	Severity finding.Severity
	Rule     finding.Rule
	Title    string
	Items    []Item
}

// Item is one finding.
type Item struct {
	Rule                  finding.Rule
	Severity              string
	Kind, Namespace, Name string
	// Object names it in a word, and Source is the file and line that it is written at, or "".
	Object, Source string
	// Mend is the reason for accepting it, if it is waived.
	Message, Mend string
	// Tables have their columns' names in the first row. Steps are shell commands.
	Tables [][][]string
	Steps  []string
}

// Gap is something that was not checked.
type Gap struct {
	Subject, Reason string
	Unreadable      bool
	Workloads       []string
}

// WorkPlan takes drifted, which may be nil, without the findings that a check has too.
func (w *Words) WorkPlan(drifted *drift.Report, style Style) (plan WorkPlan) {
	d := documentOf(w.r)
	for i, l := range listings(w.r) {
		d.Findings[i].listing = l
	}
	if drifted != nil {
		more := driftDocumentOf(drifted, false)
		checked := func(f findingJSON) bool { return f.Rule == finding.DriftHidden || f.Rule == finding.VolumeOrphan }
		d.Findings = append(d.Findings, slices.DeleteFunc(more.Findings, checked)...)
		d.Waived = append(d.Waived, slices.DeleteFunc(more.Waived, func(w waivedJSON) bool { return checked(w.findingJSON) })...)
		d.NotChecked, d.Assumptions = append(d.NotChecked, more.NotChecked...), append(d.Assumptions, more.Assumptions...)
	}
	slices.SortStableFunc(d.Findings, func(a, b findingJSON) int { return cmp.Compare(b.severity(), a.severity()) })
	places := map[groupKey]int{}
	for i := range d.Findings {
		f := &d.Findings[i]
		key := groupKey{f.severity(), f.Rule, f.listing.general}
		at, known := places[key]
		if doc, _ := finding.Lookup(string(f.Rule)); !known {
			at, places[key] = len(plan.Tasks), len(plan.Tasks)
			plan.Tasks = append(plan.Tasks, Task{Severity: key.severity, Rule: f.Rule, Title: strings.TrimSuffix(doc.Summary, ".")})
		} else if key.general != "" {
			plan.Tasks[at].Title = Capitalised(key.general)
		}
		plan.Tasks[at].Items = append(plan.Tasks[at].Items, itemOf(f, style))
	}
	for i := range d.Waived {
		item := itemOf(&d.Waived[i].findingJSON, style)
		item.Mend = d.Waived[i].justification()
		plan.Waived = append(plan.Waived, item)
	}
	told := map[[2]string]bool{}
	for _, g := range d.NotChecked {
		if key := [2]string{g.Subject, g.Reason}; !told[key] {
			told[key], plan.Gaps = true, append(plan.Gaps, Gap{g.Subject, g.Reason, g.Unreadable, g.Workloads})
		}
	}
	plan.Assumptions = d.Assumptions
	return plan
}

func itemOf(f *findingJSON, style Style) Item {
	item := Item{
		Rule: f.Rule, Severity: f.Severity, Kind: f.Kind, Namespace: f.Namespace, Name: f.Name, Object: f.object(),
		Source: position(style.relative(f.File), f.Line), Message: f.Message + f.listing.caveat, Mend: f.Mend,
	}
	for _, t := range f.Details {
		item.Tables = append(item.Tables, append([][]string{t.Columns}, t.Rows...))
	}
	for _, step := range f.Steps {
		item.Steps = append(item.Steps, style.step(step))
	}
	return item
}
