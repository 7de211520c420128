package check

import (
	"slices"

	"github.com/squall-k8s/squall/internal/object"
)

// Member is one context of a fleet.
type Member struct {
	Context string
	// Report is nil if the cluster could not be checked, and Failure then says why.
	Report  *Report
	Failure string
}

// Fleet is several live clusters, of which at least one was checked.
type Fleet []Member

// Reports returns those of the clusters that were checked.
func (f Fleet) Reports() (reports []*Report) {
	for _, m := range f {
		if m.Report != nil {
			reports = append(reports, m.Report)
		}
	}
	return reports
}

// Unchecked returns a problem for each cluster that has no report.
func (f Fleet) Unchecked() (problems []object.Problem) {
	for _, m := range f {
		if m.Report == nil {
			problems = append(problems, object.Problem{Source: "context " + m.Context, Cause: m.Failure, Affects: object.AnyKind})
		}
	}
	return problems
}

// ShareWaivers withdraws waiver-unused from a waiver of the config that some other cluster may need, since all have the
// same config.
func (f Fleet) ShareWaivers() {
	// A waiver is known by its place in the config, and by its target, as one line may hold several.
	type key struct {
		findingKey
		line int
	}
	unused := func(found *Finding) (key, bool) {
		w, ok := found.Fact.(StaleWaiver)
		return key{findingKey{w.Waiver.Rule, w.Kind, w.Namespace, w.Name}, w.Line}, ok && w.Line > 0 && !w.Expired
	}
	unusedIn := map[key]int{}
	for _, r := range f.Reports() {
		for i := range r.Findings {
			if k, ok := unused(&r.Findings[i]); ok {
				unusedIn[k]++
			}
		}
	}
	for _, r := range f.Reports() {
		r.Findings = slices.DeleteFunc(r.Findings, func(found Finding) bool {
			k, ok := unused(&found)
			return ok && unusedIn[k] < len(f)
		})
	}
}
