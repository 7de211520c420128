package report

import (
	"cmp"
	"slices"

	"github.com/squall-k8s/squall/internal/finding"
)

// merger makes one document of those of several environments. It leaves a lone one as it is.
type merger struct {
	all   document
	added int
	// apart keeps each environment's findings its own, however alike they are.
	apart bool
	// These hold the places in all of what earlier environments gave.
	findings, waived map[sameFinding]int
	gaps             map[sameGap]int
}

// identity is what a finding is about. It outlasts edits that move the object or reword the message.
type identity struct {
	rule                        finding.Rule
	kind, namespace, name, part string
}

func (f *findingJSON) identity() identity {
	return identity{f.Rule, f.Kind, f.Namespace, f.Name, f.Part}
}

// sameFinding is equal for findings that a reader could not tell apart.
type sameFinding struct {
	identity
	layer                                  finding.Layer
	severity, message, mend, file, because string
	line                                   int
}

func (f *findingJSON) same(waivedBecause string) sameFinding {
	return sameFinding{f.identity(), f.Layer, f.Severity, f.Message, f.Mend, f.File, waivedBecause, f.Line}
}

type sameGap struct{ subject, reason string }

func newMerger() *merger {
	return &merger{
		all: document{
			SchemaVersion: SchemaVersion, Findings: []findingJSON{}, WorstFailures: []failureJSON{}, Capacity: []capacityJSON{},
			Storage: storageJSON{[]heldJSON{}, []heldJSON{}}, Waived: []waivedJSON{}, Assumptions: []string{}, NotChecked: []gap{},
		},
		findings: map[sameFinding]int{}, waived: map[sameFinding]int{}, gaps: map[sameGap]int{},
	}
}

func (m *merger) add(d *document, environment string) {
	all := &m.all
	if m.added++; m.apart {
		clear(m.findings)
		clear(m.waived)
	}
	all.Summary.add(d.Summary)
	all.Mended, all.Unchanged, all.Stopped = d.Mended, d.Unchanged, d.Stopped // a change has one environment
	if environment != "" {
		all.Environments = append(all.Environments, environment)
	}
	for i := range d.Findings {
		d.Findings[i].place(environment)
	}
	for i := range d.Waived {
		d.Waived[i].place(environment)
	}
	all.Findings = fold(all.Findings, d.Findings, m.findings, func(f *findingJSON) sameFinding { return f.same("") }, (*findingJSON).absorb)
	all.Waived = fold(all.Waived, d.Waived, m.waived, func(w *waivedJSON) sameFinding { return w.same(w.Reason + w.Expires) },
		func(w, other *waivedJSON) { w.absorb(&other.findingJSON) })
	all.NotChecked = fold(all.NotChecked, d.NotChecked, m.gaps, func(g *gap) sameGap { return sameGap{g.Subject, g.Reason} },
		func(g, other *gap) { g.Workloads = union(g.Workloads, other.Workloads) })
	all.Assumptions = union(all.Assumptions, d.Assumptions)

	// Each environment has its own nodes and disks, so what is said of them is never shared.
	for _, failure := range d.WorstFailures {
		failure.Environment = environment
		all.WorstFailures = append(all.WorstFailures, failure)
	}
	for _, entry := range d.Capacity {
		entry.Environment = environment
		all.Capacity = append(all.Capacity, entry)
	}
	all.Storage.Nailed = appendHeld(all.Storage.Nailed, d.Storage.Nailed, environment)
	all.Storage.SingleWriter = appendHeld(all.Storage.SingleWriter, d.Storage.SingleWriter, environment)
}

// document puts the worst first. Among equals, each environment keeps its own order.
func (m *merger) document() *document {
	all := &m.all
	if m.added <= 1 {
		return all
	}
	slices.SortStableFunc(all.Findings, func(a, b findingJSON) int { return cmp.Compare(b.severity(), a.severity()) })
	slices.SortStableFunc(all.Waived, func(a, b waivedJSON) int { return cmp.Compare(b.severity(), a.severity()) })
	slices.SortStableFunc(all.Capacity, func(a, b capacityJSON) int { return cmp.Compare(b.rank, a.rank) })
	slices.SortStableFunc(all.NotChecked, func(a, b gap) int { return trueFirst(a.Unreadable, b.Unreadable) })
	slices.SortStableFunc(all.WorstFailures, func(a, b failureJSON) int {
		return cmp.Or(trueFirst(a.ControlPlaneLost, b.ControlPlaneLost), cmp.Compare(b.Stuck+b.Outage+b.Impaired, a.Stuck+a.Outage+a.Impaired))
	})
	all.WorstFailures = all.WorstFailures[:min(len(all.WorstFailures), mostFailures)]
	return all
}

func trueFirst(a, b bool) int { return choose(b, 1, 0) - choose(a, 1, 0) }

// fold appends the entries that earlier calls did not give, and lets those that they did absorb their twins.
func fold[T any, K comparable](list, entries []T, places map[K]int, key func(*T) K, absorb func(kept, twin *T)) []T {
	earlier := len(list)
	for i := range entries {
		k := key(&entries[i])
		if at, ok := places[k]; ok && at < earlier {
			absorb(&list[at], &entries[i])
		} else {
			places[k], list = len(list), append(list, entries[i])
		}
	}
	return list
}

// union appends what list lacks.
func union(list, more []string) []string {
	has := make(map[string]bool, len(list))
	for _, item := range list {
		has[item] = true
	}
	for _, item := range more {
		if !has[item] {
			list = append(list, item)
		}
	}
	return list
}

func (f *findingJSON) place(environment string) {
	if environment != "" {
		f.Environment, f.Environments = environment, []string{environment}
	}
}

func (f *findingJSON) absorb(twin *findingJSON) {
	f.Environments, f.Scenarios = union(f.Environments, twin.Environments), f.Scenarios+twin.Scenarios
	if f.listing.covered {
		f.listing = twin.listing
	}
}

func appendHeld(list, more []heldJSON, environment string) []heldJSON {
	for _, held := range more {
		held.Environment = environment
		list = append(list, held)
	}
	return list
}

func (s *summaryJSON) add(other summaryJSON) {
	s.Nodes += other.Nodes
	s.Workloads += other.Workloads
	s.Scenarios += other.Scenarios
	s.Survival.Serving += other.Survival.Serving
	s.Survival.Impaired += other.Survival.Impaired
	s.Survival.Outage += other.Survival.Outage
	s.Survival.Stuck += other.Survival.Stuck
	s.Survival.Headless += other.Survival.Headless
	s.Survival.Unknown += other.Survival.Unknown
	s.Survival.Down += other.Survival.Down
}
