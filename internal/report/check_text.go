package report

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/squall-k8s/squall/internal/check"
	"github.com/squall-k8s/squall/internal/cluster"
	"github.com/squall-k8s/squall/internal/finding"
)

// check writes one environment for people: the worst first, with workloads that share a cause together.
func (p *page) check(r *check.Report) {
	p.context = r.Context
	p.summary(r)
	for _, group := range groupFindings(r) {
		p.line()
		if len(group) == 1 {
			p.finding(r.Cluster, &group[0])
		} else {
			p.group(r.Cluster, group)
		}
	}
	p.mended(r)
	if worst := worstFailures(r, 3); len(worst) > 0 && r.Cluster.NodeCount > 1 && r.Comparison == nil {
		p.heading("Worst failures")
		for _, failure := range worst {
			p.sentence(plain, "  ", "when "+when(failure.Scenario)+": "+toll(failure.Headless, failure.Stuck, failure.Outage, failure.Impaired))
		}
		s := worst[0].Scenario
		p.line(piece{plain, "  step by step, with the same input: "}, piece{cyan, inContext(fmt.Sprintf("%s simulate %s %s", p.Program, s.Mode, shellWord(s.Targets[0])), r.Context)})
	}
	p.capacity(r)
	if r.Comparison == nil {
		p.storage(r)
	}
	p.waived(allWaived(r))
	p.limits(checkGaps(r), assumptions(r.Cluster, true))
}

// toll counts what one failure takes.
func toll(headless bool, stuck, outage, impaired int) string {
	return choose(headless, "the control plane and ", "") + counted(stuck+outage, "workload") + " down" +
		choose(stuck > 0, fmt.Sprintf(", %d until someone acts", stuck), "") + choose(impaired > 0, fmt.Sprintf(", %d more impaired", impaired), "")
}

func (p *page) waived(list []waivedJSON) {
	if len(list) == 0 {
		return
	}
	p.heading("Waived")
	shown := p.limit(len(list), 3)
	for i := range shown {
		w := &list[i]
		p.sentence(faint, "  ", objectName(w.Kind, w.Namespace, w.Name)+" "+string(w.Rule)+": "+w.Reason)
	}
	p.more("  ", len(list)-shown)
}

func (p *page) summary(r *check.Report) {
	nodes, workloads := counts(r)
	var found tally
	for i := range r.Findings {
		found[r.Findings[i].Severity]++
	}
	p.sentence(bold, "", scope(len(r.Failures), nodes, workloads, r.Namespace)+": "+found.String())
	if r.Comparison != nil {
		p.sentence(plain, "", comparisonWords(len(r.Findings), len(r.Comparison.Before.Findings), r.Comparison.Unchanged, stoppedOf(r.Comparison)))
	}
	p.incomplete(len(r.Cluster.Problems))
	if r.Survival != (check.Survival{}) {
		p.sentence(plain, "", survivalWords(r))
	}
}

func survivalWords(r *check.Report) string {
	s := r.Survival
	parts := []string{fmt.Sprintf("%d %s the loss of any %s", s.Serving, choose(s.Serving == 1, "survives", "survive"), domainKinds(r))}
	for _, part := range []struct {
		count int
		words string
	}{
		{s.Impaired, "can lose something that " + choose(s.Impaired == 1, "it needs", "they need")}, {s.Outage, "can stop for a while"}, {s.Stuck, "can stop until someone acts"}, {s.Headless, "can stop along with the control plane"},
		{s.Unknown, "cannot be judged"}, {s.Down, choose(s.Down == 1, "is", "are") + " down already"},
	} {
		if part.count > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", part.count, part.words))
		}
	}
	return "Of " + counted(s.Serving+s.Impaired+s.Outage+s.Stuck+s.Headless+s.Unknown+s.Down, "service") + ", " + strings.Join(parts, ", ") + "."
}

// together reports whether a finding is that a scenario takes all replicas, because they are or may be in one place.
func together(f *check.Finding) bool {
	return f.Rule == finding.ColocatedReplicas || f.Rule == finding.SpreadNotEnforced && f.Cause != nil
}

// groupFindings puts findings with one cause and one remedy together, in the order of their worst members.
func groupFindings(r *check.Report) (groups [][]told) {
	colocated := map[cluster.WorkloadID]bool{}
	for _, f := range r.Findings {
		if together(&f) {
			colocated[f.Workload] = true
		}
	}
	index := map[groupKey]int{}
	alsoUnguarded := map[cluster.WorkloadID]bool{}
	for i := range r.Findings {
		t := tellFinding(r.Cluster, &r.Findings[i])
		if t.Rule == finding.DrainUnguarded && colocated[t.Workload] && t.Fact == nil {
			alsoUnguarded[t.Workload] = true // the same pods in the same place: one entry tells both
			continue
		}
		key := groupKey{t.Severity, t.Rule, t.general}
		if _, ok := index[key]; !ok {
			index[key], groups = len(groups), append(groups, nil)
		}
		groups[index[key]] = append(groups[index[key]], t)
	}
	for _, group := range groups {
		for i := range group {
			if t := &group[i]; together(t.Finding) && alsoUnguarded[t.Workload] {
				t.mend += "; a drain takes them all too (drain-unguarded), so " + teller{r.Cluster, t.Impact, t.Cause}.guard()
			}
		}
	}
	return groups
}

func severityLabel(severity finding.Severity) (label piece, indent string) {
	text := strings.ToUpper(severity.String()) + "  "
	return piece{severityColours[severity], text}, strings.Repeat(" ", len(text))
}

// name is the object's, with the part of it that the finding is about.
func (t *told) name(c *cluster.Cluster) string {
	if t.Workload != cluster.None {
		return workloadName(&c.Workloads[t.Workload])
	}
	return objectName(t.Kind, t.Namespace, t.Name)
}

func (p *page) meanwhile(c *cluster.Cluster, colour, indent string, t *told) {
	if others := meanwhile(c, t.Outages, choose(p.All, len(c.Workloads), 3)); others != "" {
		p.sentence(colour, indent+"meanwhile ", others)
	}
}

func (p *page) finding(c *cluster.Cluster, t *told) {
	label, indent := severityLabel(t.Severity)
	p.line(label, piece{bold, t.name(c)}, piece{plain, "    " + t.consequence + caveat(t.Impact) + worse(t)}, t.source())
	p.sentence(plain, indent, t.reason())
	p.meanwhile(c, plain, indent, t)
	p.tables(indent, t.tables)
	p.remedy(indent, t.mend, t.steps, t.Rule)
}

func (p *page) group(c *cluster.Cluster, group []told) {
	first := &group[0]
	label, indent := severityLabel(first.Severity)
	noun := choose(first.Workload != cluster.None, "workload", choose(len(first.Disks) > 0 || first.Kind == "PersistentVolumeClaim", "claim", strings.ToLower(first.Kind)))
	if first.Rule.IsDrift() {
		noun = choose(first.Rule == finding.VolumeOrphan, "volume", "object")
	}
	p.line(label, piece{bold, counted(len(group), noun)}, piece{plain, "    " + first.general})
	shown := group[:p.limit(len(group), choose(first.Severity >= finding.High, 8, 4))]
	nameWidth := 0
	for i := range shown {
		nameWidth = max(nameWidth, width(shown[i].name(c)))
	}
	var mends []string
	for i := range shown {
		t := &shown[i]
		name := indent + padded(t.name(c), nameWidth) + "  "
		if t.when == "" {
			p.line(piece{plain, name + t.why}, t.source())
		} else {
			p.line(piece{plain, name + t.consequence + caveat(t.Impact) + worse(t)}, piece{faint, " when " + t.when}, t.source())
		}
		// Whoever drains needs the pod and the budget, and whoever waits needs to know for what.
		if t.Cause != nil && (t.Rule == finding.DrainBlocked || t.Cause.Provider != cluster.None) {
			p.sentence(faint, indent+"  ", t.why)
		}
		p.meanwhile(c, faint, indent+"  ", t)
		if len(t.tables) > 0 {
			p.commands(indent, t.steps)
		}
		mends = addMend(mends, t.mend)
	}
	p.more(indent, len(group)-len(shown))
	for _, mend := range mends[:len(mends)-1] {
		p.sentence(plain, indent+"mend: ", mend)
	}
	p.mend(indent, mends[len(mends)-1], first.Rule)
}

func (p *page) mend(indent, mend string, rule finding.Rule) {
	const usualWidth = 120
	explain := p.Program + " explain " + string(rule)
	if line := indent + "mend: " + mend + "    "; width(line+explain) <= cmp.Or(p.Width, usualWidth) {
		p.line(piece{plain, line}, piece{cyan, explain})
		return
	}
	p.sentence(plain, indent+"mend: ", mend)
	p.line(piece{cyan, indent + explain})
}
