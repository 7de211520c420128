package report

import (
	"cmp"
	"slices"
	"time"

	"github.com/squall-k8s/squall/internal/backup/coverage"
	"github.com/squall-k8s/squall/internal/check"
	"github.com/squall-k8s/squall/internal/cluster"
	"github.com/squall-k8s/squall/internal/finding"
	"github.com/squall-k8s/squall/internal/sim"
)

// Words gives the handbook the sentences of a narrated report. It is safe for concurrent use.
type Words struct {
	r     *check.Report
	kinds string
	hurts [][]hurt
}

// NewWords calls a pod with a made-up name after its workload, as in "cart-*", so that a restart changes no sentence.
func NewWords(r *check.Report) *Words {
	steady, c := *r, *r.Cluster
	steady.Cluster, c.Pods = &c, slices.Clone(c.Pods)
	for id := range c.Workloads {
		if w := &c.Workloads[id]; w.Style != cluster.Stateful && w.Style != cluster.Bare && w.Style != cluster.Static {
			name := w.Name + "-*"
			for _, pod := range w.Pods {
				c.Pods[pod].Name = name
			}
		}
	}
	return &Words{&steady, domainKinds(r), hurtsOf(r)}
}

// Toned is some words, and the name of the tone that the HTML report gives them.
type Toned struct{ Tone, Words string }

// Standing completes "it ...".
func (w *Words) Standing(id cluster.WorkloadID) Toned {
	v := verdictOf(w.r, int(id), w.kinds)
	return Toned{v.Tone, string(v.Words)}
}

// Unknowns returns what the results for a workload rest on.
func (w *Words) Unknowns(id cluster.WorkloadID) []string { return doubtReasons(w.r.Doubts[id]) }

// Provider names a provider.
func (w *Words) Provider(id cluster.ProviderID) string { return providerName(w.r.Cluster, id) }

// Hurt is one harm to a workload, and the failures that do it.
type Hurt struct {
	Toned
	Scenarios []*check.Scenario
	tone      tone
	// length is unsigned, so that cluster.Never is the longest.
	length uint64
}

// When completes "when ...".
func When(s *check.Scenario) string { return when(s) }

// Hurts returns what failures do to a workload, with the worst first.
func (w *Words) Hurts(id cluster.WorkloadID) (hurts []Hurt) {
	for _, h := range w.hurts[id] {
		words := Toned{toneOf(h.impact).String(), outcomeWords(w.r.Cluster, h.impact)}
		at := slices.IndexFunc(hurts, func(other Hurt) bool { return other.Toned == words })
		if at < 0 {
			at, hurts = len(hurts), append(hurts, Hurt{Toned: words, tone: toneOf(h.impact)})
		}
		hurts[at].length = max(hurts[at].length, max(uint64(h.impact.Downtime), uint64(h.impact.Impaired))/uint64(time.Second))
		hurts[at].Scenarios = append(hurts[at].Scenarios, w.r.Failures[h.failure].Scenario)
	}
	for _, h := range hurts {
		slices.SortFunc(h.Scenarios, func(a, b *check.Scenario) int {
			return cmp.Or(cmp.Compare(a.Scope, b.Scope), cmp.Compare(a.Mode, b.Mode), slices.Compare(a.Targets, b.Targets))
		})
	}
	slices.SortFunc(hurts, func(a, b Hurt) int {
		return cmp.Or(cmp.Compare(b.tone, a.tone), cmp.Compare(b.length, a.length), cmp.Compare(a.Scenarios[0].Scope, b.Scenarios[0].Scope), cmp.Compare(a.Words, b.Words))
	})
	return hurts
}

// Story is one failure in words.
type Story struct {
	// Toned is its headline.
	Toned
	Headless bool
	// Notes are the outages that others feel, and warnings.
	Notes []string
	// Effects has the worst first, and leaves out the pods that belong to their node.
	Effects []Effect
}

// Effect is what a failure does to one workload.
type Effect struct {
	*sim.Impact
	Toned
	// Why has a sentence for each cause, and Mend is the remedy of the first.
	Why  []string
	Mend string
}

// Headline is the Toned of a Story alone, which costs far less.
func (w *Words) Headline(scenario *check.Scenario, result *sim.Result) Toned {
	s, worst := Simulation{Cluster: w.r.Cluster, Scenario: scenario, Result: result}, toneServing
	for i := range result.Impacts {
		if impact := &result.Impacts[i]; hasRow(s.Cluster, impact) {
			worst = max(worst, toneOf(impact))
		}
	}
	if result.Headless(s.Cluster) != cluster.None {
		worst = toneHeadless
	}
	return Toned{worst.String(), s.headline(result.Impacts)}
}

// Story tells a failure as `squall simulate` does.
func (w *Words) Story(scenario *check.Scenario, result *sim.Result) Story {
	c := w.r.Cluster
	s := Simulation{Cluster: c, Scenario: scenario, Result: result}
	story := Story{Toned: w.Headline(scenario, result), Headless: result.Headless(c) != cluster.None, Notes: s.warnings()}
	for _, line := range s.outageLines(3) {
		story.Notes = append(story.Notes, Capitalised(line)+".")
	}
	if scenario.Repair != sim.NoRepair {
		story.Notes = append(story.Notes, healingWords(c))
	}
	impacts := s.byHarm()
	for i := range impacts {
		impact := &impacts[i]
		if !hasRow(c, impact) {
			continue
		}
		effect := Effect{Impact: impact, Toned: Toned{toneOf(impact).String(), outcomeWords(c, impact)}}
		for _, group := range groupCauses(impact) {
			if cause := group[0]; cause.Rule != finding.SlowEviction || !cause.Secondary {
				told := tell(c, impact, cause)
				if effect.Why = append(effect.Why, told.why); effect.Mend == "" || cause.Rule == finding.DrainBlocked {
					effect.Mend = told.mend
				}
			}
		}
		story.Effects = append(story.Effects, effect)
	}
	return story
}

// BackupWords is CoverageReason without the name of the last backup, which is another each day.
func BackupWords(v *coverage.Volume) string {
	steady := *v
	if v.Last != nil {
		last := *v.Last
		steady.Last, last.Backup, last.Counted = &last, "", false
	}
	return CoverageReason(&steady)
}
