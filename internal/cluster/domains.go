package cluster

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/squall-k8s/squall/internal/declared"
	"github.com/squall-k8s/squall/internal/memo"
)

// ZoneKind is the kind of the domains that the zone label makes.
const ZoneKind = "zone"

// Domain is machines that fail together.
type Domain struct {
	// Kind is "zone", "region", or one that the config declares, such as "hypervisor".
	Kind, Name string
	Extent
}

// Target returns the name by which a scenario takes the domain.
func (d *Domain) Target() string { return d.Kind + "/" + d.Name }

// DomainLabel returns the node label that tells apart the domains of a kind, or nodes. It is "" if there is none.
func (c *Cluster) DomainLabel(kind string) string {
	for _, declared := range c.Declared.Domains {
		if declared.Name == kind && len(declared.Domains) > 0 {
			return "" // members that the config lists lack the label
		} else if declared.Name == kind {
			return declared.Label
		}
	}
	return map[string]string{"node": corev1.LabelHostname, ZoneKind: corev1.LabelTopologyZone, "region": corev1.LabelTopologyRegion}[kind]
}

// Extent is some nodes and outside machines, each in order and distinct.
type Extent struct {
	Nodes    []NodeID
	Machines []MachineID
}

func (e *Extent) add(other Extent) {
	e.Nodes, e.Machines = append(e.Nodes, other.Nodes...), append(e.Machines, other.Machines...)
}

func (e *Extent) tidy() {
	slices.Sort(e.Nodes)
	slices.Sort(e.Machines)
	e.Nodes, e.Machines = slices.Compact(e.Nodes), slices.Compact(e.Machines)
}

func (e *Extent) empty() bool { return len(e.Nodes)+len(e.Machines) == 0 }

// Machine is a declared machine outside the cluster.
type Machine struct {
	Name     string
	Provides []ProviderID
}

// Unplaced is the nodes that are in no domain of a kind that others are in. No loss of such a domain takes them.
type Unplaced struct {
	Kind  string
	Nodes []NodeID
}

// Stray is a line of the config that names nothing in this cluster.
type Stray struct {
	Line int
	What string
}

type domainBuilder struct {
	*builder
	// declarations holds the declared members of each target, until they have been added.
	declarations map[string]*declared.Domain
	extents      map[string]*Extent
	guests       map[string]Extent
}

func (b *builder) addDomains() {
	d := domainBuilder{builder: b, declarations: map[string]*declared.Domain{}, extents: map[string]*Extent{}, guests: map[string]Extent{}}
	for id, machine := range b.Declared.Machines {
		b.Machines = append(b.Machines, Machine{Name: machine.Name})
		d.addGuest(machine.Name, Extent{Machines: []MachineID{MachineID(id)}})
	}
	for n := range NodeID(b.NodeCount) {
		d.addGuest(b.Nodes[n].Name, Extent{Nodes: []NodeID{n}})
	}
	kinds := []string{ZoneKind}
	d.addByLabel(ZoneKind, (*Node).ZoneName)
	// One region is what nearly every cluster has, and would be a finding for them all.
	if !slices.ContainsFunc(b.Declared.Domains, func(k declared.DomainKind) bool { return k.Name == "region" }) &&
		d.addByLabel("region", regionOf) && d.spansRegions() {
		kinds = append(kinds, "region")
	}
	for _, kind := range b.Declared.Domains {
		kinds = append(kinds, kind.Name)
		if kind.Label != "" && !d.addByLabel(kind.Name, func(n *Node) string { return n.Labels[kind.Label] }) {
			b.Strays = append(b.Strays, Stray{kind.Line, "label " + kind.Label})
		}
		for i := range kind.Domains {
			d.declarations[kind.Name+"/"+kind.Domains[i].Name] = &kind.Domains[i]
		}
	}
	for _, target := range slices.Sorted(maps.Keys(d.declarations)) {
		d.extentOf(target)
	}
	for _, kind := range kinds {
		d.addKind(kind)
	}
	slices.SortStableFunc(b.Strays, func(x, y Stray) int { return cmp.Compare(x.Line, y.Line) })
}

func regionOf(n *Node) string { return n.Labels[corev1.LabelTopologyRegion] }

func (d *domainBuilder) spansRegions() bool {
	regions := map[string]bool{"": true}
	for i := range d.NodeCount {
		regions[regionOf(&d.Nodes[i])] = true
	}
	return len(regions) > 2
}

// addGuest files a machine under the name that a hypervisor would know it by: in any case, with no DNS suffix.
func (d *domainBuilder) addGuest(name string, e Extent) {
	known := d.guests[shortName(name)]
	known.add(e)
	d.guests[shortName(name)] = known
}

func shortName(host string) string {
	if isAddress(host) {
		return host
	}
	short, _, _ := strings.Cut(strings.ToLower(host), ".")
	return short
}

func (d *domainBuilder) addByLabel(kind string, valueOf func(*Node) string) (found bool) {
	for n := range NodeID(d.NodeCount) {
		if value := valueOf(&d.Nodes[n]); value != "" {
			extent := memo.Get(&d.extents, kind+"/"+value, func() *Extent { return new(Extent) })
			extent.Nodes, found = append(extent.Nodes, n), true
		}
	}
	return found
}

// extentOf returns what a member of a domain stands for. The config's reader has refused domains that contain themselves.
func (d *domainBuilder) extentOf(target string) Extent {
	if declaration := d.declarations[target]; declaration != nil {
		delete(d.declarations, target)
		extent := memo.Get(&d.extents, target, func() *Extent { return new(Extent) })
		for _, guest := range declaration.Guests {
			extent.add(d.guests[shortName(guest)])
		}
		for _, member := range declaration.Members {
			extent.add(d.member(member, d.extentOf))
		}
		extent.tidy()
	}
	if extent := d.extents[target]; extent != nil {
		return *extent
	}
	return d.direct(target)
}

// member resolves a target of the config, in which the name of a node may hold wildcards.
func (b *builder) member(member declared.Member, resolve func(target string) Extent) (extent Extent) {
	pattern, isNode := strings.CutPrefix(member.Target, "node/")
	if id := b.nodeID(pattern); isNode && id != None {
		return Extent{Nodes: []NodeID{id}}
	} else if !isNode {
		extent = resolve(member.Target)
	}
	for n := NodeID(0); isNode && int(n) < b.NodeCount; n++ {
		if matched, _ := path.Match(pattern, b.Nodes[n].Name); matched && !b.Nodes[n].Placeholder() { // checked when it was read
			extent.Nodes = append(extent.Nodes, n)
		}
	}
	if extent.empty() {
		b.Strays = append(b.Strays, Stray{member.Line, member.Target})
	}
	return extent
}

func (d *domainBuilder) addKind(kind string) {
	placed := NewNodeSet(len(d.Nodes))
	for _, target := range slices.Sorted(maps.Keys(d.extents)) {
		if name, ok := strings.CutPrefix(target, kind+"/"); ok && !d.extents[target].empty() {
			d.Domains = append(d.Domains, Domain{kind, name, *d.extents[target]})
			for _, n := range d.extents[target].Nodes {
				placed.Add(n)
			}
		}
	}
	unplaced := Unplaced{Kind: kind}
	for n := range NodeID(d.NodeCount) {
		if !placed.Has(n) && !d.Nodes[n].Placeholder() {
			unplaced.Nodes = append(unplaced.Nodes, n)
		}
	}
	if len(unplaced.Nodes) > 0 {
		d.Unplaced = append(d.Unplaced, unplaced)
	}
}
