package report

import "slices"

// limitsView is what the page says after the findings.
type limitsView struct {
	// Gaps has what could not be read first. Absent are the kinds that the input merely lacks.
	Gaps   []gapView
	Absent []string
	// Count counts both, and Gist names the first few.
	Count       int
	Gist        string
	Assumptions []string
	Capacity    []string
	// Nailed and SingleWriter are the services that their volumes hold back.
	Nailed, SingleWriter []annotated
}

type gapView struct {
	Subject, Reason string
	Unreadable      bool
	// Names are what it concerns, and Summary stands for them until they are asked for.
	Names   []string
	Summary string
}

func (d *document) limitsView() limitsView {
	v := limitsView{Assumptions: d.Assumptions, Count: len(d.NotChecked)}
	var unfetched []string
	for _, g := range d.NotChecked {
		switch {
		case g.absent:
			v.Absent = append(v.Absent, g.Subject)
		case g.unfetched != "":
			unfetched = append(unfetched, g.unfetched)
		default:
			v.Gaps = append(v.Gaps, gapView{g.Subject, g.Reason, g.Unreadable, g.Workloads, counted(len(g.Workloads), "workload")})
		}
	}
	// One flag mends them all, and in a GitOps repository they are most releases.
	if slices.Sort(unfetched); len(unfetched) > 0 {
		reason := choose(len(unfetched) == 1, "it is", "they are") + " not rendered without --fetch"
		v.Gaps = slices.Insert(v.Gaps, 0, gapView{counted(len(unfetched), "remote source"), reason, true, slices.Compact(unfetched), "their names"})
	}
	var subjects []string
	for _, g := range v.Gaps {
		subjects = append(subjects, g.Subject)
	}
	if len(v.Absent) > 0 {
		subjects = append(subjects, counted(len(v.Absent), "kind")+" that the input lacks")
	}
	v.Gist = some(subjects, fewExamples)
	for _, r := range d.reports {
		shortfalls, notes := capacityWords(r)
		for _, sentence := range append(shortfalls, notes...) {
			v.Capacity = append(v.Capacity, choose(len(d.reports) == 1, Capitalised(sentence), "In "+r.Environment+", "+sentence))
		}
	}
	held := func(h heldJSON, detail []string) annotated {
		return annotated{link{h.Workload + choose(h.Environment == "", "", " in "+h.Environment), fragment("workload", h.Workload, "env", h.Environment)}, some(detail, 3)}
	}
	for _, h := range d.Storage.Nailed {
		v.Nailed = append(v.Nailed, held(h, h.Nodes))
	}
	for _, h := range d.Storage.SingleWriter {
		v.SingleWriter = append(v.SingleWriter, held(h, h.Claims))
	}
	return v
}
