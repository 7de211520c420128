package handbook

import (
	"slices"

	"github.com/squall-k8s/squall/internal/check"
	"github.com/squall-k8s/squall/internal/cluster"
	"github.com/squall-k8s/squall/internal/declared"
	"github.com/squall-k8s/squall/internal/handbook/page"
	"github.com/squall-k8s/squall/internal/report"
	"github.com/squall-k8s/squall/internal/sim"
)

// siteKind is the kind of domain by which the dependency map is grouped.
const siteKind = "site"

// place is a domain, or a machine outside the cluster.
type place struct {
	cluster.Domain
	ref page.Ref
	// machine is nil for a domain.
	machine *declared.Machine
}

// indexPlaces puts the outside machines first, so that each is at its MachineID.
func (b *book) indexPlaces() {
	b.placesOf = make([][]*place, b.c.NodeCount)
	add := func(domain cluster.Domain, machine *declared.Machine) {
		p := &place{domain, at(machinesPath + "/" + page.FileName(domain.Kind) + "/" + page.FileName(domain.Name)), machine}
		b.places = append(b.places, p)
		for _, n := range domain.Nodes {
			b.placesOf[n] = append(b.placesOf[n], p)
		}
	}
	for id, machine := range b.c.Machines {
		extent := cluster.Extent{Machines: []cluster.MachineID{cluster.MachineID(id)}}
		add(cluster.Domain{Kind: cluster.ExternalKind, Name: machine.Name, Extent: extent}, &b.c.Declared.Machines[id])
	}
	for _, domain := range b.c.Domains {
		add(domain, nil)
	}
}

func (b *book) machinePlace(id cluster.MachineID) *place { return b.places[id] }

func (b *book) domains() []*place { return b.places[len(b.c.Machines):] }

func (p *place) title() string { return choose(p.machine != nil, "machine", p.Kind) + " " + p.Name }

func (p *place) link() text { return page.Link(said(p.title()), p.ref) }

func (p *place) nameLink() text { return page.Link(said(p.Name), p.ref) }

// around returns the domains that an outside machine is in.
func (b *book) around(id cluster.MachineID) []*place {
	return slices.DeleteFunc(slices.Clone(b.domains()), func(p *place) bool { return !slices.Contains(p.Machines, id) })
}

func siteAmong(places []*place) string {
	if i := slices.IndexFunc(places, func(p *place) bool { return p.Kind == siteKind }); i >= 0 {
		return places[i].Name
	}
	return ""
}

// failureRef leads to the runbook for a failure, or nowhere.
func (b *book) failureRef(s *check.Scenario) page.Ref {
	switch {
	case s.Scope == check.OneNode:
		return b.nodeRefs[s.Nodes[0]].At(choose(s.Mode == sim.Drain, maintenanceHeading, deadHeading))
	case s.Scope == check.OneMachine:
		return b.machinePlace(s.Machines[0]).ref
	case s.Domain != nil:
		return b.places[slices.IndexFunc(b.places, func(p *place) bool { return p.Kind == s.Domain.Kind && p.Name == s.Domain.Name })].ref
	}
	return page.Ref{}
}

// headline says in a line what a failure does, or else why it was not tried.
func (w *writer) headline(mode sim.Mode, target string, untried page.Literal) text {
	if scenario, result := w.failure(mode, target); scenario != nil {
		return toned(w.words.Headline(scenario, result))
	}
	return say(untried)
}

func (w *writer) placeHeadline(p *place) text {
	return w.headline(sim.Crash, p.Target(), choose[page.Literal](w.isDown(p.Nodes), "it is down already", "**everything is down:** it holds every node that runs"))
}

func (b *book) isDown(nodes []cluster.NodeID) bool {
	return !slices.ContainsFunc(nodes, func(n cluster.NodeID) bool { return b.c.Nodes[n].Ready })
}

func (w *writer) machinesPage() {
	p := newPage(machinesPath, "Sites and machines", machinesPath)
	p.Say("What the cluster stands on, from the ground up. Zones come from the nodes' labels. The rest is declared in `.squall.yaml`, as a cluster cannot tell it.")
	var kinds []string
	for _, domain := range w.domains() {
		kinds = append(kinds, domain.Kind)
	}
	kinds = slices.Compact(kinds)
	if i := slices.Index(kinds, siteKind); i > 0 {
		kinds = slices.Insert(slices.Delete(kinds, i, i+1), 0, siteKind)
	}
	for _, kind := range kinds {
		p.Heading("By %s", said(kind))
		table := page.NewTable("Name", "Nodes", "Outside machines", "If it is lost")
		for _, domain := range w.domains() {
			if domain.Kind == kind {
				table.Row(domain.nameLink(), w.nodeLinks(domain.Nodes, 8), some(domain.Machines, 8, w.machineLink), w.placeHeadline(domain))
			}
		}
		w.spill(p, "domains-"+kind, table, mostRows)
		for _, unplaced := range w.c.Unplaced {
			if unplaced.Kind == kind {
				p.Say("In no %s: %s.", said(kind), w.nodeLinks(unplaced.Nodes, 12))
			}
		}
	}
	if len(w.c.Declared.Domains) == 0 {
		p.Heading("Sites and hypervisors")
		p.Say("None is declared, so nothing here knows which nodes share a host or a building. Declare them in `.squall.yaml`, like this:")
		p.Add(page.Listing{Language: "yaml", Lines: []string{"domains:", "  hypervisor:", "    members:", "      HOST: [NODE, NODE]", "  site:", "    members:", "      SITE: [hypervisor/HOST, external/MACHINE]"}})
	}
	p.Heading("Machines outside the cluster")
	table := page.NewTable("Machine", "Known as", "In", "Needed by", "If it is lost")
	for id := range cluster.MachineID(len(w.c.Machines)) {
		machine := w.machinePlace(id)
		table.Row(machine.nameLink(), some(machine.machine.Hosts, 4, code), some(w.around(id), 4, (*place).link), w.machineUsers(id, 4), w.placeHeadline(machine))
	}
	p.Add(table, page.Paragraph{Text: when(len(table.Rows) == 0, "None is declared.")})
	if undeclared := w.undeclared(); len(undeclared) > 0 {
		p.Say("The cluster names %s.", page.Link(page.Count(len(undeclared), "undeclared host"), at(dependenciesPath).At(undeclaredHeading)))
	}
	w.controlPlaneSection(p)
	w.publish(p, "list", say("sites, zones, hypervisors, control plane"))
}

func (b *book) machineLink(id cluster.MachineID) text { return b.machinePlace(id).nameLink() }

func (w *writer) placePage(where *place) {
	p := newPage(where.ref.Path, report.Capitalised(where.title()), machinesPath)
	facts := page.Facts{{Name: "Nodes", Value: w.nodeLinks(where.Nodes, 60)}}
	var hosts []string
	if where.machine == nil {
		facts = append(facts, page.Fact{Name: "Outside machines", Value: some(where.Machines, 30, w.machineLink)})
	} else {
		hosts = where.machine.Hosts
		facts = append(facts, page.Facts{
			{Name: "Known as", Value: some(hosts, 12, code)},
			{Name: "In", Value: some(w.around(where.Machines[0]), 8, (*place).link)},
			{Name: "Provides", Value: some(where.machine.Provides, 4, func(duty declared.Duty) text { return code(string(duty)) })},
			{Name: "Needed by", Value: w.machineUsers(where.Machines[0], 60).Or("nothing that was read")},
		}...)
	}
	p.Add(append(facts, page.Fact{Name: "Console", Value: w.consoleWords(where.Target())}, page.Fact{Name: "If it is lost", Value: w.placeHeadline(where)}))
	scenario, result := w.failure(sim.Crash, where.Target())
	if scenario != nil {
		p.Heading("What its loss does")
		w.addStory(p, scenario, w.words.Story(scenario, result))
	}
	if len(where.Nodes) > 0 {
		w.deadNodes(w.domainScope(where), where.Extent, where).addUnder(p, lostHeading)
	} else {
		w.deadMachines(where).addUnder(p, lostHeading)
	}
	w.publish(p, "place", some(hosts, 8, said))
}
