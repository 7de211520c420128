package report

import (
	"cmp"
	"slices"
	"strings"

	"github.com/squall-k8s/squall/internal/check"
	"github.com/squall-k8s/squall/internal/cluster"
	"github.com/squall-k8s/squall/internal/sim"
)

// pageModel is what scripts need of an environment as soon as the page opens. Numbers index its lists.
type pageModel struct {
	Environment shown `json:"environment"`
	// Note is a warning to go with the map, or "".
	Note shown `json:"note"`
	// Places are the nodes, each at its ID, and then the outside machines.
	Places  []place  `json:"places"`
	Layouts []layout `json:"layouts"`
	// NodeNames has those of the nodes that would replace others too.
	NodeNames []shown `json:"nodeNames"`
	// Failures has the most harmful first.
	Failures []failureEntry `json:"failures"`
	dependencies
}

type place struct {
	Name   shown `json:"name"`
	Target shown `json:"target"`
	Role   shown `json:"role,omitzero"`
	// Idle says why no failure takes it alone, and Tone how that looks.
	Idle shown `json:"idle,omitzero"`
	Tone tone  `json:"tone,omitzero"`
}

// layout is one way to divide the map, by zone or by a declared kind of domain.
type layout struct {
	Kind  shown  `json:"kind"`
	Areas []area `json:"areas"`
}

// area is a domain, or those places that are in none, which have no Target.
type area struct {
	Name   shown `json:"name"`
	Target shown `json:"target,omitzero"`
	// Size counts what it holds, and Idle says why no failure takes it.
	Size   shown `json:"size"`
	Idle   shown `json:"idle,omitzero"`
	Places []int `json:"places"`
}

type failureEntry struct {
	Target shown    `json:"target"`
	Mode   sim.Mode `json:"mode"`
	When   shown    `json:"when"`
	// Everything says that it takes all nodes, and so has no place on the map.
	Everything bool  `json:"everything,omitzero"`
	Tone       tone  `json:"tone"`
	Brief      shown `json:"brief"`
	// Story is its number within the pack of stories numbered Pack.
	Pack  int `json:"pack"`
	Story int `json:"story"`
}

func modelOf(r *check.Report) *pageModel {
	c := r.Cluster
	m := &pageModel{Environment: shown(r.Environment), Places: placesOf(c), Layouts: layoutsOf(r), Failures: []failureEntry{}, dependencies: dependenciesOf(r)}
	for i := range c.Nodes {
		m.NodeNames = append(m.NodeNames, shown(c.Nodes[i].Name))
	}
	switch {
	case c.Imagined():
		m.Note = shown(planAssumptions(c)[0])
	case r.Comparison != nil:
		m.Note = "The map shows the cluster as it would be after the change."
	}
	for _, f := range r.Failures {
		entry := failureEntry{Target: shown(f.Scenario.Targets[0]), Mode: f.Scenario.Mode, When: shown("When " + when(f.Scenario)), Everything: f.Scenario.Scope == check.Everything}
		entry.Tone, entry.Brief = briefOf(c, f.Result)
		m.Failures = append(m.Failures, entry)
	}
	return m
}

func placesOf(c *cluster.Cluster) []place {
	places := make([]place, 0, c.NodeCount+len(c.Machines))
	for i := range c.NodeCount {
		n := &c.Nodes[i]
		p := place{Name: shown(n.Name), Target: shown("node/" + n.Name), Role: shown(choose(n.ControlPlane, "control plane", ""))}
		if !n.Ready {
			p.Idle, p.Tone = "down already", toneDown
		}
		places = append(places, p)
	}
	for _, machine := range c.Machines {
		places = append(places, place{Name: shown(machine.Name), Target: shown(cluster.ExternalKind + "/" + machine.Name), Role: "outside"})
	}
	return places
}

func layoutsOf(r *check.Report) (layouts []layout) {
	c := r.Cluster
	tried := map[*cluster.Domain]bool{}
	for _, f := range r.Failures {
		tried[f.Scenario.Domain] = true
	}
	for i := range c.Domains {
		domain := &c.Domains[i]
		if i == 0 || domain.Kind != c.Domains[i-1].Kind {
			layouts = append(layouts, layout{Kind: shown(domain.Kind)})
		}
		a := areaOf(c, domain.Kind+" "+domain.Name, domain.Extent)
		if a.Target = shown(domain.Target()); !tried[domain] {
			alive := slices.ContainsFunc(domain.Nodes, func(n cluster.NodeID) bool { return c.Nodes[n].Ready })
			a.Idle = shown(choose(alive, "holds every living node", "holds nothing that is up"))
		}
		layouts[len(layouts)-1].Areas = append(layouts[len(layouts)-1].Areas, a)
	}
	if len(layouts) == 0 {
		layouts = []layout{{Areas: []area{}}}
	}
	for i := range layouts {
		layouts[i].addRest(c)
	}
	return layouts
}

// addRest gives an area to the nodes, and one to the machines, that are in no domain of the layout's kind.
func (l *layout) addRest(c *cluster.Cluster) {
	placed := make([]bool, c.NodeCount+len(c.Machines))
	for _, a := range l.Areas {
		for _, p := range a.Places {
			placed[p] = true
		}
	}
	var nodes, machines cluster.Extent
	for p, done := range placed {
		switch {
		case done:
		case p >= c.NodeCount:
			machines.Machines = append(machines.Machines, cluster.MachineID(p-c.NodeCount))
		default:
			nodes.Nodes = append(nodes.Nodes, cluster.NodeID(p))
		}
	}
	for _, a := range []area{areaOf(c, "in no "+cmp.Or(string(l.Kind), "known zone"), nodes), areaOf(c, "outside the cluster", machines)} {
		if len(a.Places) > 0 {
			l.Areas = append(l.Areas, a)
		}
	}
}

func areaOf(c *cluster.Cluster, name string, holds cluster.Extent) area {
	a := area{Name: shown(Capitalised(name)), Places: []int{}}
	for _, n := range holds.Nodes {
		if !c.Nodes[n].Placeholder() {
			a.Places = append(a.Places, int(n))
		}
	}
	var sizes []string
	if len(a.Places) > 0 || len(holds.Machines) == 0 {
		sizes = append(sizes, counted(len(a.Places), "node"))
	}
	for _, m := range holds.Machines {
		a.Places = append(a.Places, c.NodeCount+int(m))
	}
	if len(holds.Machines) > 0 {
		sizes = append(sizes, counted(len(holds.Machines), "machine"))
	}
	a.Size = shown(strings.Join(sizes, ", "))
	return a
}

// briefOf tells a result in the few words that fit on the map.
func briefOf(c *cluster.Cluster, result *sim.Result) (tone, shown) {
	var count [toneHeadless + 1]int
	worst, lost := toneServing, len(result.IdleDisksLost) > 0
	for i := range result.Impacts {
		if impact := &result.Impacts[i]; hasRow(c, impact) {
			t := toneOf(impact)
			count[t]++
			worst, lost = max(worst, t), lost || impact.Data == sim.DataLost
		}
	}
	var parts []string
	add := func(applies bool, t tone, words string) {
		if applies {
			worst, parts = max(worst, t), append(parts, words)
		}
	}
	down := count[toneStuck] + count[toneOutage]
	add(result.Headless(c) != cluster.None, toneHeadless, "control plane stops")
	add(lost, toneStuck, "data lost")
	add(result.DrainBlocked(), toneBlocked, "never finishes")
	add(down > 0, toneOutage, grouped(down)+" down")
	add(count[toneImpaired] > 0, toneImpaired, grouped(count[toneImpaired])+" impaired")
	add(count[toneUnknown] > 0, toneUnknown, grouped(count[toneUnknown])+" unsure")
	add(len(parts) == 0 && partlyRead(c), toneUnknown, "nothing known stops")
	add(len(parts) == 0 && c.Imagined(), toneUnknown, "nothing stops, as placed")
	add(len(parts) == 0, toneServing, "nothing stops")
	return worst, shown(strings.Join(parts, ", "))
}

// partlyRead reports whether a node may run pods that the model lacks.
func partlyRead(c *cluster.Cluster) bool {
	return len(c.Problems) > 0 || c.PlacementDoubts&cluster.DoubtRoom != 0
}

// shelve divides the failures among packs. Those of one target stay together, as they have the most in common.
func (m *pageModel) shelve(r *check.Report) (shelves [][]*check.Failure) {
	const stepsPerPack = 20_000
	order := make([]int, len(r.Failures))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(m.Failures[a].Target, m.Failures[b].Target) })
	held := 0
	for _, i := range order {
		f := &r.Failures[i]
		size := 1 + len(f.Result.Impacts) + len(f.Result.Timeline)
		if held += size; len(shelves) == 0 || held > stepsPerPack {
			shelves, held = append(shelves, nil), size
		}
		last := len(shelves) - 1
		m.Failures[i].Pack, m.Failures[i].Story = last, len(shelves[last])
		shelves[last] = append(shelves[last], f)
	}
	return shelves
}
