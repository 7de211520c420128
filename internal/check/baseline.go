package check

import (
	"slices"

	"github.com/squall-k8s/squall/internal/declared"
	"github.com/squall-k8s/squall/internal/finding"
)

// Known is a finding of an earlier run.
type Known struct {
	Rule                  finding.Rule
	Kind, Namespace, Name string
	Severity              finding.Severity
	// Environments is empty if it is known in all.
	Environments []string
	// Checked names all the environments of that run. It is empty if the run does not say.
	Checked []string
}

// BaselineReason is the reason of each finding that a baseline accepts.
const BaselineReason = "it is in the baseline"

// Accept moves out of the report the findings that are known already, unless they have grown more severe.
func (r *Report) Accept(baseline []Known) {
	known := make(map[findingKey][]Known, len(baseline))
	for _, k := range baseline {
		key := findingKey{k.Rule, k.Kind, k.Namespace, k.Name}
		known[key] = append(known[key], k)
	}
	environment := r.environmentAmong(baseline)
	r.Findings = slices.DeleteFunc(r.Findings, func(f Finding) bool {
		accepted := accepts(known[f.key()], f.Severity, environment)
		if accepted {
			r.Waived = append(r.Waived, Waived{f, declared.Waiver{Rule: f.Rule, Reason: BaselineReason}})
		}
		return accepted
	})
}

// environmentAmong lets one cluster be checked alone against the baseline of its fleet.
func (r *Report) environmentAmong(baseline []Known) string {
	if r.Environment == "" && len(baseline) > 0 && slices.Contains(baseline[0].Checked, r.Context) {
		return r.Context
	}
	return r.Environment
}

// accepts reports whether the entries for one finding cover every environment that a report stands for.
func accepts(entries []Known, severity finding.Severity, environment string) bool {
	environments := []string{environment}
	// Environments that have become alike give one report with no name, which may stand for any of them.
	if environment == "" && len(entries) > 0 && len(entries[0].Checked) > 0 {
		environments = entries[0].Checked
	}
	for _, name := range environments {
		if !slices.ContainsFunc(entries, func(k Known) bool {
			return k.Severity >= severity && (len(k.Environments) == 0 || slices.Contains(k.Environments, name))
		}) {
			return false
		}
	}
	return true
}
