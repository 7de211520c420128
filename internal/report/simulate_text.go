package report

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/squall-k8s/squall/internal/cluster"
	"github.com/squall-k8s/squall/internal/finding"
	"github.com/squall-k8s/squall/internal/sim"
)

// SimulateText writes a simulation for people: what happens to whom, then how it unfolds.
func SimulateText(w io.Writer, s Simulation, style Style) error {
	p := newPage(w, style)
	impacts := s.byHarm()
	p.sentence(bold, "", "When "+when(s.Scenario)+choose(s.Namespace == "", "", ", in namespace "+s.Namespace)+": "+s.headline(impacts))
	p.incomplete(len(s.Cluster.Problems))
	p.impacts(s, impacts)
	if lost := claimNames(s.Cluster, s.Result.IdleDisksLost); len(lost) > 0 {
		p.heading("Data lost from claims that no pod uses")
		p.sentence(red, "  ", some(lost, p.limit(len(lost), 20)))
	}
	p.outages(s)
	if len(s.Result.Shortfalls) > 0 {
		p.heading("Capacity")
		p.sentence(plain, "  ", "to make room for what is left Pending, "+additionWords(additions(s.Cluster, s.Result.Shortfalls)))
	}
	p.timeline(s)
	if waiting := s.waiting(); len(waiting) > 0 {
		p.heading("Left waiting")
		shown := p.limit(len(waiting), 50)
		for _, pod := range waiting[:shown] {
			p.line(piece{plain, "  " + podLabel(pod.Namespace, pod.Pod, pod.Replacement)})
			p.sentence(faint, "    ", pod.Reason)
		}
		p.more("  ", len(waiting)-shown)
	}
	p.limits(s.gaps(), s.assumptions())
	return p.flush()
}

func (s Simulation) headline(impacts []sim.Impact) string {
	var outcomes [sim.Stuck + 1]int
	lost, impaired := 0, 0
	for i := range impacts {
		if impacts[i].Impaired != 0 {
			impaired++
		} else if !belongsToNode(s.Cluster, &impacts[i]) {
			outcomes[impacts[i].Outcome]++
		}
		if impacts[i].Data == sim.DataLost {
			lost++
		}
	}
	var parts []string
	if s.Result.Headless(s.Cluster) != cluster.None {
		parts = append(parts, "the control plane stops")
	} else if slices.ContainsFunc(s.Result.Outages, func(o sim.ProviderOutage) bool {
		return s.Cluster.Providers[o.Provider].Kind == cluster.ControlPlanePart
	}) {
		parts = append(parts, "the control plane is down for a while")
	}
	if s.drains() {
		what := choose(s.Scenario.Mode == sim.Upgrade, "the upgrade", "the drain")
		unread := slices.ContainsFunc(impacts, func(i sim.Impact) bool { return i.Doubts&cluster.DoubtBudgets != 0 })
		finishes := what + choose(unread, " finishes unless a budget that was not read blocks it", " finishes")
		hangs := choose(s.Scenario.Mode == sim.Upgrade, "the upgrade hangs at "+s.hangs(), "the drain does not finish")
		parts = append(parts, choose(s.Result.DrainBlocked(), hangs, finishes))
	}
	add := func(count int, one, many string) {
		if count > 0 {
			parts = append(parts, counted(count, "workload")+" "+choose(count == 1, one, many))
		}
	}
	add(lost, "loses data", "lose data")
	if idle := len(s.Result.IdleDisksLost); idle > 0 {
		parts = append(parts, counted(idle, "idle claim")+choose(idle == 1, " is lost", " are lost"))
	}
	add(outcomes[sim.Stuck], "is down until someone acts", "are down until someone acts")
	add(outcomes[sim.Outage], "is down for a while", "are down for a while")
	add(impaired, "loses something that it needs", "lose something that they need")
	add(outcomes[sim.Degraded], "serves with fewer replicas", "serve with fewer replicas")
	if outcomes[sim.Stuck]+outcomes[sim.Outage] == 0 {
		parts = append(parts, "no workload stops")
	}
	return strings.Join(parts, ", ")
}

func (s Simulation) hangs() string {
	hung := nodeNames(s.Cluster, s.Result.Hung)
	if len(hung) == 0 {
		return ""
	}
	return "node " + hung[0] + choose(len(hung) > 1, " and at "+counted(len(hung)-1, "later node"), "")
}

var outcomeColours = map[sim.Outcome]string{sim.Stuck: red, sim.Outage: yellow, sim.Degraded: cyan}

func (p *page) impacts(s Simulation, impacts []sim.Impact) {
	c := s.Cluster
	var ownPods []string
	impacts = slices.DeleteFunc(impacts, func(i sim.Impact) bool {
		if belongsToNode(c, &i) {
			ownPods = append(ownPods, workloadName(&c.Workloads[i.Workload]))
			return true
		}
		return unharmed(&i)
	})
	shown := impacts[:p.limit(len(impacts), 50)]
	nameWidth := 0
	for _, impact := range shown {
		nameWidth = max(nameWidth, width(workloadName(&c.Workloads[impact.Workload])))
	}
	if len(shown)+len(ownPods) > 0 {
		p.heading("Workloads (ready pods before, at worst, after)")
	}
	for i := range shown {
		impact, hang := &shown[i], ""
		if s.Scenario.Mode == sim.Upgrade && impact.BlocksDrain() {
			hang = ", hangs the upgrade at node " + hangsAt(c, impact)
		}
		p.line(piece{plain, fmt.Sprintf("  %s  %d → %d → %d  ", padded(workloadName(&c.Workloads[impact.Workload]), nameWidth), impact.Before, impact.Min, impact.After)},
			piece{outcomeColours[impact.Outcome], consequence(c, impact) + hang + caveat(impact)})
		for _, group := range groupCauses(impact) {
			// The default toleration slows every workload alike, and the timeline shows it.
			if cause := group[0]; cause.Rule != finding.SlowEviction || !cause.Secondary {
				p.sentence(faint, "    ", string(cause.Rule)+": "+tell(c, impact, cause).why)
			}
		}
	}
	p.more("  ", len(impacts)-len(shown))
	if len(ownPods) > 0 {
		p.sentence(faint, "  ", "pods that belong to their node go with it: "+some(ownPods, p.limit(len(ownPods), 3)))
	}
}

// outageLines names at most so many of the workloads that each outage reaches.
func (s Simulation) outageLines(most int) (lines []string) {
	for i, outage := range s.Result.Outages {
		effect := meanwhile(s.Cluster, s.Result.Outages[i:i+1], most)
		if s.Cluster.Providers[outage.Provider].Kind == cluster.ControlPlanePart {
			effect = outageWords(s.Cluster, &outage)
		}
		if effect != "" {
			lines = append(lines, providerName(s.Cluster, outage.Provider)+choose(outage.Partial, " falters ", " is down ")+lasting(outage.Downtime)+": "+effect)
		}
	}
	return lines
}

func (p *page) outages(s Simulation) {
	lines := s.outageLines(choose(p.All, len(s.Cluster.Workloads), 3))
	if len(lines) > 0 {
		p.heading("What others need")
	}
	shown := p.limit(len(lines), 20)
	for _, line := range lines[:shown] {
		p.sentence(plain, "  ", line)
	}
	p.more("  ", len(lines)-shown)
}

func (p *page) timeline(s Simulation) {
	p.heading("Timeline")
	steps := s.Result.Timeline
	const whatWidth = 16
	for moments := 0; len(steps) > 0; moments++ {
		if !p.All && moments == 100 {
			p.more("  ", len(steps))
			return
		}
		// Within one moment, steps of a kind stand together.
		at, end := span(steps[0].At), 1
		for end < len(steps) && span(steps[end].At) == at {
			end++
		}
		var kinds []sim.What
		byKind := map[sim.What][]*sim.Step{}
		for i := range steps[:end] {
			if byKind[steps[i].What] = append(byKind[steps[i].What], &steps[i]); len(byKind[steps[i].What]) == 1 {
				kinds = append(kinds, steps[i].What)
			}
		}
		for _, kind := range kinds {
			alike, what := byKind[kind], string(kind)
			shown := p.limit(len(alike), 5)
			for _, step := range alike[:shown] {
				p.line(piece{plain, fmt.Sprintf("%8s  ", at)}, piece{bold, padded(what, whatWidth)}, piece{plain, "  " + stepWords(s.Cluster, step)})
				at, what = "", ""
			}
			p.more(strings.Repeat(" ", 12+whatWidth), len(alike)-shown)
		}
		steps = steps[end:]
	}
}
