package handbook

import (
	"slices"
	"strconv"

	"github.com/squall-k8s/squall/internal/cluster"
	"github.com/squall-k8s/squall/internal/handbook/page"
	"github.com/squall-k8s/squall/internal/object"
)

// mostBoxes is the height of a column in a diagram.
const mostBoxes = 12

func (b *book) secretsCaveat() page.Block {
	words := say("Calls are inferred from hosts in variables, arguments and ConfigMaps. Secrets are never read, so a caller whose connection string is in one is missing here.")
	if !b.read(object.Services) {
		words = say("Services were not read, so calls inside the cluster are not known.")
	} else if !b.read(object.ConfigMaps) {
		words = append(words, say(" ConfigMaps were not read either.")...)
	}
	return page.Paragraph{Role: page.Aside, Text: words}
}

func (b *book) appDependencies(p *page.Page, a *app) {
	const mostClients = 50
	clients := b.clients(a)
	var left, right []page.Box
	var arrows []page.Arrow
	callers := page.NewTable("Application", "Needs it", "And is needed by")
	for _, c := range clients[:min(len(clients), mostClients)] {
		callers.Row(c.link(), b.edgeWords(c.edge), b.neededBy(c.app, 4))
		if key := "client " + strconv.Itoa(int(c.id)); len(left) < mostBoxes {
			left, arrows = append(left, c.box(key)), append(arrows, page.Arrow{From: key, To: "self", Dashed: c.edge.Starts})
		}
	}
	for _, job := range b.Survey.Callers[a.id] {
		callers.Row(said("CronJob "+job.Namespace+"/"+job.Name), say("when it runs"), nil)
	}
	needs := page.NewTable("It needs", "How")
	need := func(name, how text, box page.Box, dashed bool) {
		needs.Row(name, how)
		if box.Key = "need " + box.Name + " " + box.Detail; len(right) < mostBoxes && box.Name != "" && !slices.Contains(right, box) {
			right, arrows = append(right, box), append(arrows, page.Arrow{From: "self", To: box.Key, Dashed: dashed})
		}
	}
	for _, edge := range a.Needs {
		provider := &b.c.Providers[edge.Provider]
		name, box := said(b.words.Provider(edge.Provider)), page.Box{}
		switch {
		case len(provider.Backends) > 0 && provider.Kind != cluster.DNS: // which nearly all need
			name, box = page.Link(name, b.appOf[provider.Backends[0]].ref), b.appOf[provider.Backends[0]].box("")
		case len(provider.Machines) > 0:
			machine := b.machinePlace(provider.Machines[0])
			name, box = page.Link(name, machine.ref), page.Box{Name: provider.Name, Detail: "outside machine", To: machine.ref}
		}
		need(name, b.edgeWords(edge), box, edge.Starts && provider.Kind != cluster.Storage)
	}
	for _, u := range a.uses {
		if len(u.Machines) == 0 && u.Kind != cluster.Registry {
			to := at(dependenciesPath).At(choose(u.Dangling, danglingHeading, outsideHeading))
			state := choose(u.Dangling, choose(b.read(object.Services), "no Service by this name", "Services were not read"), "outside, undeclared")
			need(say("%s (%s)", page.Link(code(u.address()), to), said(state)), said(u.Via), page.Box{Name: u.Host, Detail: state, To: to}, false)
		}
	}
	if len(arrows) > 0 {
		self := a.box("self")
		self.Chosen = true
		columns := [][]page.Group{{{Name: "Needed by", Boxes: left}}, {{Boxes: []page.Box{self}}}, {{Name: "Needs", Boxes: right}}}
		p.Add(&page.Diagram{Label: "What needs this application, and what it needs", Arrows: arrows,
			Columns: slices.DeleteFunc(columns, func(column []page.Group) bool { return len(column[0].Boxes) == 0 })})
	}
	if len(callers.Rows) > 0 || a.role.keepsData() {
		p.Heading(neededByHeading)
		p.Add(callers, page.Paragraph{Text: when(len(callers.Rows) == 0 && b.read(object.Services), "No caller was found.")},
			page.Paragraph{Text: when(len(clients) > mostClients, "And %s more.", page.Number(len(clients)-mostClients))}, b.secretsCaveat())
	}
	if len(needs.Rows) > 0 {
		p.Heading("What it needs")
		p.Add(needs)
	}
}

func (a *app) box(key string) page.Box {
	return page.Box{Key: key, Name: a.title, Detail: a.role.String(), To: a.ref}
}
