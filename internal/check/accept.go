package check

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/squall-k8s/squall/internal/cluster"
	"github.com/squall-k8s/squall/internal/declared"
	"github.com/squall-k8s/squall/internal/finding"
	"github.com/squall-k8s/squall/internal/object"
)

// This file applies what users have said that they accept: recovery targets, and waivers.

// Waived is a finding that a waiver keeps out of the report.
type Waived struct {
	Finding
	By declared.Waiver
}

// StaleWaiver is the fact behind waiver-unused.
type StaleWaiver struct {
	declared.Waiver
	Expired bool
	// Fault says why an annotation could not be read, or is "".
	Fault string
}

// Rule names the rule.
func (StaleWaiver) Rule() finding.Rule { return finding.WaiverUnused }

// recoveryTargets returns each workload's target, or cluster.Never. The most specific applies, and of those the last.
func recoveryTargets(c *cluster.Cluster) []time.Duration {
	targets := make([]time.Duration, len(c.Workloads))
	for id := range c.Workloads {
		w, target := &c.Workloads[id], cluster.Never
		configured := func(applies func(declared.Target) bool) {
			for _, t := range c.Declared.Targets {
				if applies(t) && t.Selects(w.Kind, w.Namespace, w.Name) {
					target = t.Recovery
				}
			}
		}
		annotated := func(annotations map[string]string) {
			if text, ok := annotations[object.TargetAnnotation]; ok {
				if recovery, err := declared.RecoveryOf(text); err == nil {
					target = recovery
				}
			}
		}
		configured(func(t declared.Target) bool { return t.Name == "" && t.Namespace == "" })
		configured(func(t declared.Target) bool { return t.Name == "" && t.Namespace != "" })
		annotated(c.NamespaceAnnotations[w.Namespace])
		configured(func(t declared.Target) bool { return t.Name != "" })
		annotated(w.Annotations)
		targets[id] = target
	}
	return targets
}

// eachAnnotated visits the namespaces and workloads with annotations, each with a selector for what it speaks of.
func eachAnnotated(c *cluster.Cluster, visit func(of declared.Selector, annotations map[string]string)) {
	for _, namespace := range slices.Sorted(maps.Keys(c.NamespaceAnnotations)) {
		visit(declared.Selector{Namespace: namespace}, c.NamespaceAnnotations[namespace])
	}
	var last declared.Selector
	for id := range c.Workloads {
		w := &c.Workloads[id]
		if of := (declared.Selector{Kind: w.Kind, Namespace: w.Namespace, Name: w.Name}); len(w.Annotations) > 0 && of != last {
			last = of
			visit(of, w.Annotations)
		}
	}
}

// waive moves the findings that a waiver covers out of the report, and reports the waivers that do nothing.
func (r *Report) waive() {
	c := r.Cluster
	waivers := slices.Clone(c.Declared.Waivers)
	var stale []StaleWaiver
	read := func(of declared.Selector, annotations map[string]string) {
		if text, ok := annotations[object.WaiveAnnotation]; ok {
			own, err := declared.WaiversOf(text, of)
			if waivers = append(waivers, own...); err != nil {
				stale = append(stale, StaleWaiver{Waiver: declared.Waiver{Selector: of}, Fault: object.WaiveAnnotation + ": " + err.Error()})
			}
		}
		if text, ok := annotations[object.TargetAnnotation]; ok {
			if _, err := declared.RecoveryOf(text); err != nil {
				stale = append(stale, StaleWaiver{Waiver: declared.Waiver{Selector: of}, Fault: object.TargetAnnotation + ": " + err.Error()})
			}
		}
	}
	eachAnnotated(c, read)
	r.eachAnnotatedClaim(read)
	used := make([]bool, len(waivers))
	expired := func(w declared.Waiver) bool { return w.ExpiredAt(c.SavedAt) }
	r.Findings = slices.DeleteFunc(r.Findings, func(f Finding) (waived bool) {
		for i, w := range waivers {
			if w.Covers(f.Rule, f.Kind, f.Namespace, f.Name, c.SavedAt) {
				if used[i] = true; !waived {
					waived, r.Waived = true, append(r.Waived, Waived{f, w})
				}
			}
		}
		return waived
	})
	for i, w := range waivers {
		// What was left out of the report, or could not be read, may be just what it is for.
		if unseen := len(c.Problems) > 0 || w.Rule.IsDrift() || r.etcdBackupsUnseen(w) || r.backupsUnseen(w.Rule) || r.Namespace != "" && w.Namespace != r.Namespace; expired(w) || !used[i] && !unseen {
			stale = append(stale, StaleWaiver{Waiver: w, Expired: expired(w)})
		}
	}
	for _, w := range stale {
		if r.Namespace == "" || w.Namespace == r.Namespace {
			r.Findings = append(r.Findings, Finding{
				Rule: finding.WaiverUnused, Layer: finding.App, Severity: finding.Low, Kind: "Waiver", Namespace: w.Namespace,
				Name: strings.TrimSuffix(cmp.Or(string(w.Waiver.Rule), "annotation")+":"+w.Name, ":"), Workload: cluster.None, Fact: w,
				Origin: originOf(c, w.Waiver),
			})
		}
	}
}

func originOf(c *cluster.Cluster, w declared.Waiver) object.Origin {
	if w.Line == 0 {
		return object.Origin{}
	}
	return object.Origin{File: c.Declared.Path, Line: w.Line}
}
