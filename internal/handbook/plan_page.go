package handbook

import (
	"slices"
	"strconv"

	"github.com/squall-k8s/squall/internal/finding"
	"github.com/squall-k8s/squall/internal/handbook/page"
	"github.com/squall-k8s/squall/internal/report"
)

func (w *writer) planPage() {
	p := newPage(planPath, "Work plan", planPath)
	p.Say("What to mend, with the riskiest first. Findings with one cause stand together. %s prints the changes that it has verified by simulating again.", code(w.Style.Program+" fix"))
	p.Add(w.incomplete(), page.Paragraph{Role: page.Aside, Text: when(w.Drift == nil, "No repository was given with `--repo`, so the cluster was not compared with Git.")})
	if len(w.plan.Tasks) == 0 {
		p.Say("There are no findings. See %s.", link("what was not checked", at(limitsPath)))
	}
	for i, task := range w.plan.Tasks {
		if i == 0 || task.Severity != w.plan.Tasks[i-1].Severity {
			p.Heading(severityHeading(task.Severity))
		}
		w.addTask(p, task, "findings-"+strconv.Itoa(i+1))
	}
	if len(w.plan.Waived) > 0 {
		p.Heading("Accepted")
		table := page.NewTable("Object", "Rule", "Why it is accepted")
		for i := range w.plan.Waived {
			item := &w.plan.Waived[i]
			table.Row(w.itemLink(item), code(string(item.Rule)), said(item.Mend))
		}
		w.spill(p, "accepted", table, 100)
	}
	w.publish(p, "list", say("risks, findings, what to mend first"))
}

func severityHeading(severity finding.Severity) page.Literal {
	return map[finding.Severity]page.Literal{
		finding.Critical: "Critical: mend now", finding.High: "High: mend next", finding.Medium: "Medium: plan for it", finding.Low: "Low: when there is time",
	}[severity]
}

func (b *book) itemLink(item *report.Item) text {
	if a := b.appFor(item); a != nil {
		return page.Link(said(item.Object), a.ref.At(findingsHeading))
	}
	return said(item.Object)
}

func (b *book) addTask(p *page.Page, task report.Task, name string) {
	const inFull = 3
	severity, first := task.Severity.String(), &task.Items[0]
	p.Add(page.Heading{Level: 3, Text: say("%s %s", page.Badge(severity, severity), said(task.Title))})
	detailed := slices.ContainsFunc(task.Items, func(item report.Item) bool { return len(item.Steps)+len(item.Tables) > 0 })
	rest := task.Items
	if len(rest) == 1 || detailed {
		for i := range rest[:min(len(rest), inFull)] {
			p.Say("%s%s: %s", b.itemLink(&rest[i]), when(rest[i].Source != "", " (%s)", code(rest[i].Source)), said(rest[i].Message))
			p.Add(remedy(&rest[i])...)
		}
		rest = rest[min(len(rest), inFull):]
	}
	shared := !slices.ContainsFunc(rest, func(item report.Item) bool { return item.Mend != first.Mend })
	table := page.NewTable("Object", "What happens", "Mend", "Written at")
	for i := range rest {
		item := &rest[i]
		table.Row(b.itemLink(item), said(item.Message), page.Join(": ", when(!shared, "%s", said(item.Mend)), some(item.Steps, 3, code)), code(item.Source))
	}
	if shared && len(rest) == len(task.Items) && first.Mend != "" {
		p.Say("**Mend:** %s.", said(first.Mend))
	}
	b.spill(p, name, table, 25)
	doc, _ := finding.Lookup(string(task.Rule))
	p.Add(page.Paragraph{Role: page.Aside, Text: page.Join(" ", when(doc.Trap != "", "What does not help: %s", said(doc.Trap)),
		b.runbookFor(task.Rule), say("More: %s.", code(b.Style.Program+" explain "+string(task.Rule))))})
}

// runbookFor leads from a rule to the runbook that goes with it, if this cluster has that.
func (b *book) runbookFor(rule finding.Rule) text {
	path := map[finding.Rule]string{
		finding.StatefulSetStuck: deadNodePath, finding.VolumeAttachStuck: deadNodePath, finding.DrainBlocked: maintenancePath,
		finding.VolumePinned: movePath, finding.ControlPlaneQuorum: etcdPath, finding.EvictionHalted: lostPath,
	}[rule]
	for _, t := range b.topics {
		if t.path == path && t.unneeded == "" {
			return say("Runbook: %s.", link(t.title, at(path)))
		}
	}
	return nil
}

func remedy(item *report.Item) (blocks []page.Block) {
	const mostDetails = 30
	for _, rows := range item.Tables {
		cells := func(row []string, style func(string) text) (texts []text) {
			for _, cell := range row {
				texts = append(texts, style(cell))
			}
			return texts
		}
		table := &page.Table{Columns: cells(rows[0], said)}
		for _, row := range rows[1:min(len(rows), mostDetails+1)] {
			table.Row(cells(row, said)...)
		}
		blocks = append(blocks, table, page.Paragraph{Text: when(len(rows) > mostDetails+1, "And %s more.", page.Number(len(rows)-mostDetails-1))})
	}
	return append(blocks, page.Paragraph{Text: when(item.Mend != "", "**Mend:** %s.", said(item.Mend))}, page.Shell(item.Steps...))
}

// incomplete is a warning if part of the input could not be read, and otherwise nothing.
func (b *book) incomplete() page.Block {
	unreadable := slices.ContainsFunc(b.plan.Gaps, func(g report.Gap) bool { return g.Unreadable })
	return page.Paragraph{Role: page.Warning, Text: when(unreadable, "part of the input could not be read, so this is not the whole cluster. See %s.", link("what was not checked", at(limitsPath)))}
}

func (w *writer) limitsPage() {
	p := newPage(limitsPath, "What was not checked", page.Home)
	p.Say("Nothing on this page counts as safe.")
	table := page.NewTable("What", "Why", "It concerns")
	for _, g := range w.plan.Gaps {
		table.Row(append(when(g.Unreadable, "**Could not read** "), said(g.Subject)...), said(g.Reason), some(g.Workloads, 8, said))
	}
	table.Row(say("Secrets"), say("squall never reads them, so the hosts and certificates in them are not known"), nil)
	if w.Drift == nil {
		table.Row(say("Git"), say("no repository was given with `--repo`"), nil)
	}
	w.spill(p, limitsPath, table, mostRows)
	p.Heading("What was assumed")
	var assumed page.List
	for _, assumption := range w.plan.Assumptions {
		assumed = append(assumed, said(assumption))
	}
	p.Add(assumed)
	w.publish(p, "list", say("limits, assumptions"))
}
