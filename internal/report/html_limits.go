package report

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
	Nailed, SingleWriter []heldView
}

type gapView struct {
	Subject, Reason string
	Unreadable      bool
	Workloads       []string
	// Summary counts the Workloads.
	Summary string
}

type heldView struct {
	link
	Detail string
}

func (d *document) limitsView() limitsView {
	v := limitsView{Assumptions: d.Assumptions, Count: len(d.NotChecked)}
	for _, g := range d.NotChecked {
		if g.absent {
			v.Absent = append(v.Absent, g.Subject)
		} else {
			v.Gaps = append(v.Gaps, gapView{g.Subject, g.Reason, g.Unreadable, g.Workloads, counted(len(g.Workloads), "workload")})
		}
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
			v.Capacity = append(v.Capacity, choose(len(d.reports) == 1, capitalised(sentence), "In "+r.Environment+", "+sentence))
		}
	}
	held := func(h heldJSON, detail []string) heldView {
		return heldView{link{h.Workload + choose(h.Environment == "", "", " in "+h.Environment), fragment("workload", h.Workload, "env", h.Environment)}, some(detail, 3)}
	}
	for _, h := range d.Storage.Nailed {
		v.Nailed = append(v.Nailed, held(h, h.Nodes))
	}
	for _, h := range d.Storage.SingleWriter {
		v.SingleWriter = append(v.SingleWriter, held(h, h.Claims))
	}
	return v
}
