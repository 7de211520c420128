package check

import (
	"cmp"
	"time"

	"github.com/squall-k8s/squall/internal/sim"
)

// example is what ranks the scenarios that show one finding. In each field, less is better.
type example struct {
	entangled, secondary bool
	certainty            sim.Certainty
	after                int32
	downtime             time.Duration
}

func exampleOf(f *Finding) (e example) {
	if f.Impact != nil {
		e.certainty, e.after = f.Impact.Certainty, f.Impact.After
	}
	if f.Cause != nil {
		e.secondary, e.entangled = f.Cause.Secondary, f.Own.Outcome != f.Impact.Outcome || f.Own.After != f.Impact.After
	} else if f.Impact != nil {
		e.downtime = downtime(f.Impact)
	}
	return e
}

// compareExamples puts first the scenario that shows a finding best: the worst, and of those the most everyday.
func compareExamples(a, b *Finding) int {
	x, y := exampleOf(a), exampleOf(b)
	return cmp.Or(
		cmp.Compare(b.Severity, a.Severity),
		cmp.Compare(uint64(y.downtime), uint64(x.downtime)), // for ever is the longest
		compareBools(x.secondary, y.secondary),
		cmp.Compare(a.Scenario.Scope, b.Scenario.Scope),
		compareBools(a.Scenario.Mode == sim.Drain, b.Scenario.Mode == sim.Drain),
		compareBools(x.entangled, y.entangled),
		cmp.Compare(x.certainty, y.certainty),
		cmp.Compare(x.after, y.after),
		cmp.Compare(a.Scenario.rank, b.Scenario.rank),
	)
}

// compareBools puts false first.
func compareBools(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return 1
	}
	return -1
}
