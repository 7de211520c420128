package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/squall-k8s/squall/internal/check"
	"github.com/squall-k8s/squall/internal/finding"
	"github.com/squall-k8s/squall/internal/object"
)

// groupKey is equal for findings that the views for people tell together.
type groupKey struct {
	severity finding.Severity
	rule     finding.Rule
	general  string
}

// listing is how the views for people show a finding. With the zero value it is grouped by severity and rule alone.
type listing struct {
	// general is what its group has in common, and mend, if set, stands in for its own.
	general, mend, caveat string
	// brief, if set, is its message less what its Details say.
	brief string
	// covered says that the entry of another finding tells it.
	covered bool
}

// listings has an element for each finding, so that a document can be grouped as the text is.
func listings(r *check.Report) []listing {
	listed := map[*check.Finding]listing{}
	for _, group := range groupFindings(r) {
		for _, t := range group {
			listed[t.Finding] = listing{general: t.general, mend: t.mend, caveat: caveat(t.Impact)}
		}
	}
	list := make([]listing, len(r.Findings))
	for i := range list {
		l, ok := listed[&r.Findings[i]]
		l.covered = !ok
		list[i] = l
	}
	return list
}

// addMend keeps the longer of two remedies where one only adds to the other.
func addMend(mends []string, mend string) []string {
	mends = slices.DeleteFunc(mends, func(other string) bool { return strings.HasPrefix(mend, other) })
	if slices.ContainsFunc(mends, func(other string) bool { return strings.HasPrefix(other, mend) }) {
		return mends
	}
	return append(mends, mend)
}

// position is "file:line", or as much of it as is known.
func position(file string, line int) string {
	if file == "" {
		return ""
	}
	return object.Problem{Source: file, Line: line}.Where()
}

// source ends a finding's first line with where its object is written, unless its reason starts with that.
func (t *told) source() piece {
	at := position(t.Origin.File, t.Origin.Line)
	if at == "" || strings.HasPrefix(t.why, at) {
		return piece{}
	}
	return piece{faint, "    " + at}
}

// tally counts findings by severity.
type tally [finding.Never]int

func (t tally) atOrAbove(least finding.Severity) (n int) {
	for _, count := range t[least:] {
		n += count
	}
	return n
}

func (t tally) String() string {
	var found []string
	for severity := finding.Critical; severity >= finding.Low; severity-- {
		if t[severity] > 0 {
			found = append(found, fmt.Sprintf("%d %s", t[severity], severity))
		}
	}
	return choose(len(found) == 0, "no findings", strings.Join(found, ", "))
}

// scope says what a check has looked at.
func scope(scenarios, nodes, workloads int, namespace string) string {
	return fmt.Sprintf("%s of %s and %s%s", counted(scenarios, "failure"), counted(nodes, "node"), counted(workloads, "workload"),
		choose(namespace == "", "", " in namespace "+namespace))
}
