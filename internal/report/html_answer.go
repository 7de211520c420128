package report

import (
	"fmt"
	"slices"

	"github.com/squall-k8s/squall/internal/check"
)

// tone is the shape and colour that stand beside some words. css/parts.css draws them. A greater one is worse.
type tone uint8

const (
	toneServing tone = iota
	toneShort
	toneUnknown
	toneImpaired
	toneBlocked
	toneOutage
	toneDown
	toneStuck
	toneHeadless
)

func (t tone) String() string {
	return [...]string{"serving", "short", "unknown", "impaired", "blocked", "outage", "down", "stuck", "headless"}[t]
}

// MarshalText gives scripts the name of the CSS class.
func (t tone) MarshalText() ([]byte, error) { return []byte(t.String()), nil }

// standingWords has the worst first. Its words complete "3 services ..." and "it ...".
var standingWords = []struct {
	check.Standing
	tone      tone
	one, many string
}{
	{check.Stuck, toneStuck, "can stop until someone acts", "can stop until someone acts"},
	{check.Headless, toneHeadless, "can stop along with the control plane", "can stop along with the control plane"},
	{check.Down, toneDown, "is down already", "are down already"},
	{check.Outage, toneOutage, "can stop for a while", "can stop for a while"},
	{check.Impaired, toneImpaired, "can lose something that it needs", "can lose something that they need"},
	{check.Unknown, toneUnknown, "cannot be judged", "cannot be judged"},
	{check.Serving, toneServing, "survives", "survive"},
}

// answerView is the first screen.
type answerView struct {
	Headline, Scope, Tally string
	// Facts say which cluster this is, and Comparison what a change does to it.
	Facts      []string
	Comparison string
	// Incomplete warns of input that could not be read, or is "".
	Incomplete   string
	Standings    []standingView
	Environments []annotated
	// Fleet says that the environments are contexts.
	Fleet bool
	// First are the groups of findings to begin with, and Worst the failures that stop the most.
	First []*groupView
	Worst []worstView
}

type standingView struct {
	Tone  tone
	Count int
	Words string
	// X and Width place it in the bar, in percent.
	X, Width string
	Examples []annotated
	More     int
	Href     string
}

type worstView struct {
	link
	Tone tone
	Toll string
}

// fewExamples is how many entries each list of the first screen has.
const fewExamples = 3

func (d *document) answerView(findings *findingsView) answerView {
	a := answerView{Scope: d.scope, Headline: d.headline(), Tally: d.tally().String(), Standings: standingViews(d.reports)}
	if unread := len(d.unreadable()); unread > 0 {
		a.Incomplete = counted(unread, "part") + " of the input could not be read."
		if unchecked := d.uncheckedWords(); unchecked != "" {
			a.Incomplete += " " + Capitalised(unchecked)
		}
	}
	if d.Unchanged != nil {
		a.Comparison = comparisonWords(len(d.Findings), len(d.Mended), *d.Unchanged, d.Stopped)
	}
	for _, group := range findings.Groups {
		if len(a.First) < fewExamples && !group.covered {
			a.First = append(a.First, group)
		}
	}
	for _, f := range d.WorstFailures[:min(len(d.WorstFailures), fewExamples)] {
		worst := worstView{Tone: toneImpaired, Toll: toll(f.ControlPlaneLost, f.Stuck, f.Outage, f.Impaired)}
		worst.Text = "When " + happening(f.Mode, f.Targets) + choose(f.Environment == "", "", " in "+f.Environment)
		worst.Href = FailureFragment(f.Environment, f.Mode, f.Targets[0])
		switch {
		case f.ControlPlaneLost:
			worst.Tone = toneHeadless
		case f.Stuck > 0:
			worst.Tone = toneStuck
		case f.Outage > 0:
			worst.Tone = toneOutage
		}
		a.Worst = append(a.Worst, worst)
	}
	if a.Fleet = len(d.Contexts) > 0; a.Fleet {
		a.Environments = d.fleetView()
		return a
	}
	for _, r := range d.reports {
		if len(d.reports) > 1 {
			a.Environments = append(a.Environments, annotated{link{r.Environment, fragment("env", r.Environment)}, choose(r.Survival == check.Survival{}, "It has no service to judge.", survivalWords(r))})
		} else {
			a.Facts = factsOf(r)
		}
	}
	return a
}

func factsOf(r *check.Report) (facts []string) {
	c := r.Cluster
	if c.Imagined() {
		return []string{"manifests with no cluster"}
	}
	if c.Version != "" {
		facts = append(facts, "Kubernetes "+c.Version)
	}
	if !c.SavedAt.IsZero() {
		facts = append(facts, "as of "+c.SavedAt.UTC().Format("2006-01-02 15:04 UTC"))
	}
	return facts
}

// headline says that all is well only if all was read and judged.
func (d *document) headline() string {
	s, incomplete := d.Summary.Survival, len(d.unreadable()) > 0
	total, stopped := s.Serving+s.Impaired+s.Outage+s.Stuck+s.Headless+s.Unknown+s.Down, s.Outage+s.Stuck+s.Headless
	of := func(n int) string {
		return grouped(n) + " of " + grouped(total) + choose(total == 1, " service", " services")
	}
	headless := slices.ContainsFunc(d.WorstFailures, func(f failureJSON) bool { return f.ControlPlaneLost })
	switch {
	case total == 0 && len(d.Findings) > 0:
		return counted(len(d.Findings), "finding") + ": " + d.tally().String()
	case total == 0 && incomplete:
		return "No findings in what could be read"
	case total == 0 && len(d.reports) > 0:
		return "No findings, and no service to judge"
	case total == 0:
		return "No findings"
	case headless:
		return "The control plane" + choose(stopped == 0, "", " and "+of(stopped)) + " can be stopped by a single failure"
	case stopped > 0:
		return of(stopped) + " can be stopped by a single failure"
	case s.Down > 0:
		return of(s.Down) + choose(s.Down == 1, " is", " are") + " down already"
	case s.Impaired > 0:
		return of(s.Impaired) + " can be impaired by a single failure"
	case s.Unknown > 0:
		return of(s.Unknown) + " cannot be judged"
	case incomplete:
		return "Only part of the input could be checked"
	}
	unsure := slices.ContainsFunc(d.NotChecked, func(g gap) bool { return g.absent || len(g.Workloads) > 0 })
	return choose(total == 1, "The only service survives", "All "+grouped(total)+" services survive") + " the loss of any " + triedKinds(d.reports) +
		choose(unsure, ", as far as the input tells", "")
}

// triedKinds claims no more than every environment was tried for.
func triedKinds(reports []*check.Report) string {
	kinds := domainKinds(reports[0])
	return choose(slices.ContainsFunc(reports, func(r *check.Report) bool { return domainKinds(r) != kinds }), "node", kinds)
}

func standingViews(reports []*check.Report) (views []standingView) {
	total := 0
	for _, words := range standingWords {
		view := standingView{Tone: words.tone}
		for _, r := range reports {
			for id, standing := range r.Standings {
				if standing != words.Standing {
					continue
				}
				if view.Count++; view.Count == 1 {
					view.Href = fragment("standing", words.tone.String(), "env", r.Environment)
				}
				if w := &r.Cluster.Workloads[id]; view.Count <= fewExamples+1 {
					name := link{w.Name + choose(w.Part == "", "", " ("+w.Part+")"), WorkloadFragment(r.Environment, w)}
					view.Examples = append(view.Examples, annotated{name, w.Namespace + choose(len(reports) == 1, "", " in "+r.Environment)})
				}
			}
		}
		if view.Count > len(view.Examples) { // a line that says "1 more" would save nothing
			view.Examples = view.Examples[:fewExamples]
		}
		view.Words, view.More = choose(view.Count == 1, words.one, words.many), view.Count-len(view.Examples)
		// That none survives is an answer too.
		if total += view.Count; view.Count > 0 || words.Standing == check.Serving && total > 0 {
			if words.Standing == check.Serving {
				view.Words += " the loss of any " + triedKinds(reports)
			}
			views = append(views, view)
		}
	}
	// Each gets some width of its own, so that 1 in 26,000 can be seen.
	const least = 0.8
	present, x := len(slices.DeleteFunc(slices.Clone(views), func(v standingView) bool { return v.Count == 0 })), 0.0
	for i := range views {
		if views[i].Count > 0 {
			width := least + (100-least*float64(present))*float64(views[i].Count)/float64(total)
			views[i].X, views[i].Width = fmt.Sprintf("%.2f%%", x), fmt.Sprintf("%.2f%%", width)
			x += width
		}
	}
	return views
}
