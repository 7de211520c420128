package handbook

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/squall-k8s/squall/internal/handbook/page"
	"github.com/squall-k8s/squall/internal/object"
	"github.com/squall-k8s/squall/internal/report"
)

func (w *writer) overviewPage() {
	p := newPage(page.Home, "Cluster handbook"+choose(w.Report.Namespace == "", "", ": namespace "+w.Report.Namespace), page.Home)
	p.Add(w.incomplete(), w.glance())
	p.Heading("Where to look")
	table := page.NewTable("To learn", "See")
	if w.HTML {
		table.Row(say("What survives a failure"), say("%s, with a map and timelines (open it in a browser)", link("The report", at(page.Front))))
	}
	table.Row(say("What runs where"), say("%s, or by %s", link("Applications", at(appsPath)), link("node", at(nodesPath))))
	table.Row(say("What needs this database"), link(databasesHeading, at(dataPath).At(databasesHeading)))
	table.Row(say("What to do if this node dies"), say("Its page under %s", link("Nodes", at(nodesPath))))
	table.Row(say("What to mend first"), link("Work plan", at(planPath)))
	table.Row(say("What the cluster needs outside it"), say("%s, and %s", link("Dependencies", at(dependenciesPath)), link("sites and machines", at(machinesPath))))
	table.Row(say("How traffic gets in, and who may do what"), say("%s, %s, %s", link("Network", at(networkPath)), link("Certificates", at(certificatesPath)), link("Access", at(accessPath))))
	table.Row(say("How to do it, step by step"), link("Runbooks", at(runbooksPath)))
	table.Row(say("What this handbook does not know"), say("%s, and %s", link("What was not checked", at(limitsPath)), link("your team's notes", at(notesPath))))
	p.Add(table)
	if tasks := w.plan.Tasks; len(tasks) > 0 {
		p.Heading("Mend these first")
		var first page.List
		for _, task := range tasks[:min(len(tasks), 5)] {
			objects := some(task.Items, 3, func(item report.Item) text { return w.itemLink(&item) })
			first = append(first, say("%s %s: %s", page.Badge(task.Severity.String(), task.Severity.String()), said(task.Title), objects))
		}
		p.Add(first)
		p.Say("The %s has all, each with its remedy.", link("work plan", at(planPath)))
	}
	p.Add(page.Paragraph{Role: page.Aside, Text: say("This describes the cluster as it was when %s last ran. Pods move, so run it again on a schedule.", code(w.Style.Program+" docs"))})
	w.publish(p, "list", say("start here, overview"))
}

func (b *book) glance() page.Facts {
	namespaces, kinds, tools, databases, troubled := map[string]bool{}, map[string]int{}, map[string]bool{}, 0, 0
	for _, a := range b.apps {
		if namespaces[a.Namespace] = true; a.role.keepsData() {
			databases++
		}
	}
	for _, domain := range b.domains() {
		kinds[domain.Kind]++
	}
	for _, d := range b.deployers {
		tools[d.tool()] = true
	}
	for _, c := range b.knownCertificates() {
		if b.trouble(&c) != nil {
			troubled++
		}
	}
	outside := len(slices.DeleteFunc(slices.Clone(b.hosts), func(h *host) bool { return h.dangling }))
	domains := some(slices.Sorted(maps.Keys(kinds)), 5, func(kind string) text {
		return say("%s %s", page.Number(kinds[kind]), said(kind+choose(kinds[kind] == 1, "", "s")))
	})
	return page.Facts{
		{Name: "Kubernetes", Value: page.Join(", ", code(b.c.Version), b.platformWords()).Or("not known")},
		{Name: "Control plane", Value: b.storeWords()},
		{Name: "Nodes", Value: page.Join(", in ", page.Link(page.Count(len(b.nodes), "node"), at(nodesPath)), page.Link(domains, at(machinesPath)), when(b.c.NodesUnread, "all, going by their pods"))},
		{Name: "Applications", Value: say("%s in %s", page.Link(page.Count(len(b.apps), "application"), at(appsPath)), page.Count(len(namespaces), "namespace"))},
		{Name: "Data", Value: page.Link(page.Join(", ", when(databases > 0, "%s", page.Count(databases, "data store")), page.Count(len(b.claims), "volume"),
			when(!b.read(object.Claims), "though claims were not read")), at(dataPath))},
		{Name: "Outside", Value: when(outside > 0, "%s%s", page.Link(page.Count(outside, "host"), at(dependenciesPath)), when(len(b.undeclared()) > 0, ", with %s undeclared", page.Number(len(b.undeclared()))))},
		{Name: "GitOps", Value: page.Link(some(slices.Sorted(maps.Keys(tools)), 2, said), at(gitOpsPath))},
		{Name: "Certificates", Value: when(troubled > 0, "%s to look at", page.Link(page.Count(troubled, "certificate"), at(certificatesPath)))},
	}
}

// entry is a page as the search finds it.
type entry struct {
	ref      page.Ref
	title    string
	kind     page.Literal
	keywords string
}

// sortedEntries must wait until all pages but the last two are written.
func (b *book) sortedEntries() []entry {
	return slices.SortedFunc(slices.Values(b.shelf.entries), func(x, y entry) int {
		return cmp.Or(cmp.Compare(strings.Count(x.ref.Path, "/"), strings.Count(y.ref.Path, "/")), cmp.Compare(x.ref.Path, y.ref.Path))
	})
}

func (b *book) searchPage() {
	p := newPage(searchPath, "Search", searchPath)
	table := page.NewTable("Page", "Kind", "About")
	for _, e := range b.sortedEntries() {
		table.Row(page.Link(said(e.title), e.ref), say(e.kind), said(e.keywords))
	}
	p.Add(table)
	b.publish(p, "list")
}

// notesPage returns the notes that belong to no page.
func (b *book) notesPage() (strays []string) {
	p := newPage(notesPath, "Your team's notes", page.Home)
	p.Say("squall writes every page here again on each run, and never touches the directory `notes`. To add to a page, save Markdown there under that page's own name: `notes/nodes/NAME.md` for `nodes/NAME.md`, or `notes/README.md` for the first page. The next run shows it on that page.")
	unclaimed := maps.Clone(b.Notes)
	delete(unclaimed, page.NotesFile(notesPath))
	table := page.NewTable("Page", "Its notes")
	for _, e := range b.sortedEntries() {
		if file := page.NotesFile(e.ref.Path); b.Notes[file] != "" {
			table.Row(page.Link(said(e.title), e.ref), code(file))
			delete(unclaimed, file)
		}
	}
	p.Add(table)
	if strays = slices.Sorted(maps.Keys(unclaimed)); len(strays) > 0 {
		p.Heading("Notes that belong to no page")
		p.Say("These stand alone, or what they were about is gone or has another name.")
		for _, file := range strays {
			p.Add(page.Heading{Level: 3, Text: code(file)}, page.Listing{Lines: strings.Split(strings.ReplaceAll(b.Notes[file], "\t", "    "), "\n")})
		}
	}
	b.publish(p, "list", say("notes"))
	return strays
}
