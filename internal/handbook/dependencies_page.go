package handbook

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/squall-k8s/squall/internal/cluster"
	"github.com/squall-k8s/squall/internal/handbook/page"
	"github.com/squall-k8s/squall/internal/object"
)

const (
	outsideHeading    page.Literal = "What leaves the cluster"
	undeclaredHeading page.Literal = "Declare the undeclared hosts"
	danglingHeading   page.Literal = "Names that no Service answers"
)

func (w *writer) dependenciesPage() {
	p := newPage(dependenciesPath, "Dependencies", dependenciesPath)
	p.Add(w.secretsCaveat())
	p.Heading(outsideHeading)
	w.outsideSection(p)
	p.Heading("Inside the cluster")
	w.insideSection(p)
	if hosts := w.undeclared(); len(hosts) > 0 {
		p.Heading(undeclaredHeading)
		p.Say("The loss of an undeclared host is not simulated. Add these lines to the end of `.squall.yaml`, leaving out the hosts that are not yours to worry about:")
		p.Add(page.Listing{Language: "yaml", Lines: declarations(hosts)})
		p.Say("Then list each as `external/NAME` among the members of a `site` under `domains`, and the map shows what crosses between sites.")
	}
	table := page.NewTable("Name", "Named by")
	for _, h := range w.hosts {
		if h.dangling {
			table.Row(code(h.name), w.hostUsers(h.uses, 6))
		}
	}
	if len(table.Rows) > 0 {
		p.Heading(danglingHeading)
		p.Say(choose[page.Literal](w.read(object.Services), "These look like Services, and none was read by such a name. Each is a leftover, a mistake, or a short name that your own DNS completes.",
			"These look like Services. None were read, so they may well exist."))
		w.spill(p, "dangling", table, mostRows)
	}
	w.publish(p, "list", say("map, outside hosts"), some(w.hosts, 200, func(h *host) text { return said(h.name) }))
}

var declarable = regexp.MustCompile(`^(?:[a-z0-9_-]+(?:\.[a-z0-9_-]+)*|[0-9a-f:.]+)$`)

// declarations is a document of its own, so that it can follow any config.
func declarations(hosts []*host) []string {
	lines := []string{"---", "external:"}
	for _, h := range hosts {
		if !declarable.MatchString(h.name) {
			continue
		}
		name := h.name
		if strings.Contains(name, ":") || strings.ContainsAny(name[:1], "_-.") {
			name = "host-" + strings.ReplaceAll(name, ":", "-")
		}
		lines = append(lines, "  "+strconv.Quote(name)+": {hosts: ["+strconv.Quote(h.name)+"]}")
	}
	return lines
}

func (b *book) outsideSection(p *page.Page) {
	p.Add(b.unread(object.Services, object.EndpointSlices, object.Volumes)...)
	hosts := slices.DeleteFunc(slices.Clone(b.hosts), func(h *host) bool { return h.dangling })
	slices.SortStableFunc(hosts, func(x, y *host) int { return cmp.Compare(x.rank(), y.rank()) })
	if len(hosts) == 0 {
		p.Say("No outside host was found in what was read.")
	}
	b.addOutsideMap(p, hosts)
	table := page.NewTable("Host", "Where", "For", "Used by", "Crosses from")
	for _, h := range hosts {
		var from []string
		for _, u := range h.uses {
			from = append(from, b.crossings(u, h)...)
		}
		slices.Sort(from)
		name := code(h.name)
		if len(h.machines) > 0 {
			name = b.hostLink(h)
		}
		table.Row(name, said(h.group()), said(h.purpose()), b.hostUsers(h.uses, 8), some(slices.Compact(from), 4, func(site string) text { return say("site %s", said(site)) }))
	}
	b.spill(p, "hosts", table, mostRows)
	var blind []text
	for _, s := range object.All[*corev1.Service](b.Objects, object.Services) {
		if len(s.Spec.Selector) == 0 && s.Spec.ExternalName == "" && s.Name != "kubernetes" && !b.read(object.EndpointSlices) && b.Report.Covers(s.Namespace) {
			blind = append(blind, said(s.Namespace+"/"+s.Name))
		}
	}
	if len(blind) > 0 {
		p.Say("These Services have hand-written endpoints, which were not read and may lead outside: %s.", page.Some(blind, 20))
	}
}

// rank puts sites first, and the undeclared last.
func (h *host) rank() string {
	return choose(h.site != "", "0"+h.site, choose(len(h.machines) > 0, "1", "2"))
}

func (h *host) group() string {
	return choose(h.site != "", "site "+h.site, choose(len(h.machines) > 0, "declared, in no site", "undeclared"))
}

// userNodes returns where a use comes from. What no workload names may come from any node.
func (b *book) userNodes(u use) []cluster.NodeID {
	if u.Workload == cluster.None {
		return b.nodes
	}
	return b.appOf[u.Workload].nodes
}

// crossings returns the other sites from which a use reaches a host.
func (b *book) crossings(u use, h *host) []string {
	if h.site == "" {
		return nil
	}
	return slices.DeleteFunc(b.sitesOf(b.userNodes(u)), func(site string) bool { return site == h.site })
}

// insideSection lists what others need, with the most needed first, and draws the calls if they are few enough.
func (b *book) insideSection(p *page.Page) {
	clients := map[*app][]client{}
	for _, a := range b.apps {
		if found := b.clients(a); len(found) > 0 {
			clients[a] = found
		}
	}
	needed := slices.SortedFunc(maps.Keys(clients), func(x, y *app) int {
		return cmp.Or(cmp.Compare(len(clients[y]), len(clients[x])), cmp.Compare(x.id, y.id))
	})
	table, d := page.NewTable("Application", "Role", "Needed by"), &page.Diagram{Label: "Calls inside the cluster"}
	var left, right []page.Box
	for _, a := range needed {
		table.Row(page.Link(said(a.title), a.ref.At(neededByHeading)), said(a.role.String()), some(clients[a], 8, client.link))
		for _, c := range clients[a] {
			if b.c.Providers[c.edge.Provider].Kind != cluster.Service || len(left) > 2*mostBoxes || len(right) > 2*mostBoxes {
				continue
			}
			from, to := c.box("caller "+c.file), a.box("callee "+a.file)
			if !slices.Contains(left, from) {
				left = append(left, from)
			}
			right, d.Arrows = slices.Compact(append(right, to)), append(d.Arrows, page.Arrow{From: from.Key, To: to.Key})
		}
	}
	if len(left) > 0 && len(left) <= 2*mostBoxes && len(right) <= 2*mostBoxes {
		d.Columns = [][]page.Group{{{Name: "Callers", Boxes: left}}, {{Name: "What they call", Boxes: right}}}
		p.Add(d)
	}
	b.spill(p, "needed", table, mostRows)
	p.Add(page.Paragraph{Text: when(len(needed) == 0, "No application was found to need another.")})
}
