package report

import (
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/squall-k8s/squall/internal/check"
	"github.com/squall-k8s/squall/internal/finding"
)

// contextJSON sums up one cluster of a fleet. One that was not checked has no counts, as zeros would pass for clean.
type contextJSON struct {
	Name     string         `json:"name"`
	Result   Ending         `json:"result"`
	Error    string         `json:"error,omitzero"`
	Summary  *summaryJSON   `json:"summary,omitzero"`
	Findings map[string]int `json:"findings,omitzero"`
	found    tally
	unread   int
}

// Fleet writes the reports of several clusters in one of Formats. Each context is an environment.
func Fleet(w io.Writer, format string, fleet check.Fleet, style Style) error {
	d := fleetDocument(fleet)
	if format != "text" {
		return d.write(w, format, style)
	}
	p := newPage(w, style)
	p.sentence(bold, "", d.scope+": "+d.tally().String())
	if unchecked := d.uncheckedWords(); unchecked != "" {
		p.sentence(yellow, "", "Incomplete: "+unchecked)
	}
	p.line()
	t := d.fleetTable()
	for i, line := range t.lines(len(t.Rows)) {
		p.line(piece{choose(i == 0, faint, plain), line})
	}
	for _, m := range fleet {
		p.heading("== Context " + m.Context + " ==")
		if m.Report == nil {
			p.sentence(yellow, "", "Not checked: "+m.Failure)
		} else {
			p.check(m.Report)
		}
	}
	return p.flush()
}

func fleetDocument(fleet check.Fleet) *document {
	all, reports := newMerger(), fleet.Reports()
	// Objects of one name in two clusters are two objects, each with its own details and its own commands.
	all.apart = true
	var contexts []contextJSON
	var parts []*document
	for _, m := range fleet {
		if m.Report == nil {
			contexts = append(contexts, contextJSON{Name: m.Context, Result: EndedFailed, Error: m.Failure})
			all.all.NotChecked = append(all.all.NotChecked, gap{Subject: "context " + m.Context, Reason: m.Failure, Unreadable: true, Environment: m.Context})
			continue
		}
		d := listedDocument(m.Report)
		contexts, parts = append(contexts, contextOf(m.Context, d)), append(parts, d)
	}
	placeAssumptions(parts, reports)
	for i, d := range parts {
		for j := range d.NotChecked {
			g := &d.NotChecked[j]
			g.Subject, g.Environment = g.Subject+" in "+reports[i].Environment, reports[i].Environment
		}
		all.add(d, reports[i].Environment)
	}
	d := all.document()
	d.command, d.reports, d.Contexts = "check", reports, contexts
	d.scope = scope(d.Summary.Scenarios, d.Summary.Nodes, d.Summary.Workloads, reports[0].Namespace) + " in " +
		choose(len(reports) < len(fleet), strconv.Itoa(len(reports))+" of ", "") + counted(len(fleet), "context")
	return d
}

func contextOf(name string, d *document) contextJSON {
	c := contextJSON{Name: name, Result: EndedOK, Summary: &d.Summary, Findings: map[string]int{}, found: d.tally(), unread: len(d.unreadable())}
	if c.unread > 0 {
		c.Result = EndedPartial
	}
	for severity := finding.Low; severity <= finding.Critical; severity++ {
		c.Findings[severity.String()] = c.found[severity]
	}
	return c
}

// placeAssumptions says where each holds, unless that is everywhere.
func placeAssumptions(parts []*document, reports []*check.Report) {
	holds := map[string][]string{}
	for i, d := range parts {
		for _, assumption := range d.Assumptions {
			holds[assumption] = append(holds[assumption], reports[i].Environment)
		}
	}
	for _, d := range parts {
		for i, assumption := range d.Assumptions {
			if len(holds[assumption]) < len(parts) {
				d.Assumptions[i] = "In " + strings.Join(holds[assumption], ", ") + ": " + assumption
			}
		}
	}
}

// uncheckedWords is "" if every context has a report.
func (d *document) uncheckedWords() string {
	var names []string
	for _, c := range d.Contexts {
		if c.Result == EndedFailed {
			names = append(names, c.Name)
		}
	}
	if len(names) == 0 {
		return ""
	}
	return choose(len(names) == 1, "context ", "contexts ") + some(names, 8) + " could not be checked."
}

func (c *contextJSON) verdict() string {
	switch {
	case c.Result == EndedFailed:
		return "not checked"
	case c.unread > 0:
		return fmt.Sprintf("%s; incomplete, as %s could not be read", c.found, counted(c.unread, "part"))
	}
	return c.found.String()
}

func (d *document) fleetTable() table {
	t := table{Columns: []string{"Context", "Nodes", "Workloads", "Findings"}}
	for _, c := range d.Contexts {
		if c.Summary == nil {
			t.add(c.Name, "?", "?", c.verdict())
		} else {
			t.add(c.Name, strconv.Itoa(c.Summary.Nodes), strconv.Itoa(c.Summary.Workloads), c.verdict())
		}
	}
	return t
}

// fleetView lists the contexts on the first screen of the page.
func (d *document) fleetView() (list []annotated) {
	for _, c := range d.Contexts {
		if c.Result == EndedFailed {
			list = append(list, annotated{link{Text: c.Name}, "Not checked: " + c.Error})
		} else {
			list = append(list, annotated{link{c.Name, fragment("env", c.Name)}, Capitalised(c.verdict())})
		}
	}
	return list
}

func (d *document) writeFleetMetrics(out *strings.Builder) {
	checked, incomplete, findings := gauge{}, gauge{}, gauge{}
	for _, c := range d.Contexts {
		environment := labelPair("environment", c.Name)
		checked["{"+environment+"}"] = float64(choose(c.Result == EndedFailed, 0, 1))
		incomplete["{"+environment+"}"] = float64(choose(c.Result == EndedOK, 0, 1))
		for severity, count := range c.Findings {
			findings["{"+environment+","+labelPair("severity", severity)+"}"] = float64(count)
		}
	}
	checked.write(out, "squall_context_checked", "1 if the cluster of a kubeconfig context could be checked.")
	incomplete.write(out, "squall_context_incomplete", "1 if some or all of the cluster could not be read.")
	findings.write(out, "squall_context_findings", "Findings of each severity in one cluster. Absent if it could not be checked.")
}
