package report

import (
	"fmt"
	"io"
	"regexp"
	"strings"
	"time"
)

// boundedMetrics is for a server, where each new set of labels is a series that Prometheus keeps for weeks.
func (d *document) boundedMetrics(mostSeries int) string {
	series, rules, dropped := newFindingGauges(), gauge{}, 0
	for _, f := range d.Findings { // the worst come first
		f.Name = steadyName(f.Kind, f.Name)
		rules["{"+labelPair("rule", string(f.Rule))+","+labelPair("severity", f.Severity)+"}"]++
		fits := true
		for _, labels := range f.series() {
			if series.present[labels] == 0 && len(series.present) >= mostSeries {
				fits = false
			} else {
				series.add(labels, &f)
			}
		}
		dropped += choose(fits, 0, 1)
	}
	var out strings.Builder
	series.write(&out)
	d.writeTotals(&out)
	gauge{"": float64(dropped)}.write(&out, "squall_findings_dropped", "Findings that squall_finding leaves out, as it has reached its limit of series.")
	rules.write(&out, "squall_rule_findings", "Findings of each rule and severity, with none left out.")
	return out.String()
}

// generatedSuffix is what the API server adds for generateName, a hash in the same alphabet, or a timestamp.
var generatedSuffix = regexp.MustCompile(`(-[bcdfghjklmnpqrstvwxz2456789]{5,10}|-\d{8,})+$`)

// steadyName puts * for what changes each time that an object is made. Pods and Jobs are named in too many ways to
// tell which part that is.
func steadyName(kind, name string) string {
	switch kind {
	case "Pod", "Job":
		return "*"
	case "Deployment", "StatefulSet", "DaemonSet":
		return name
	}
	return generatedSuffix.ReplaceAllLiteralString(name, "-*")
}

// WriteMetrics writes the state of the checks, and the findings that are shown. Until there is a result it has no
// count of findings, as a 0 would pass for a clean cluster.
func (w *Watch) WriteMetrics(out io.Writer) error {
	var text strings.Builder
	var lastSuccess float64
	if !w.LastSuccess.IsZero() {
		lastSuccess = float64(w.LastSuccess.UnixMilli()) / 1000
	}
	gauge{"{" + labelPair("version", w.Version) + "}": 1}.write(&text, "squall_build_info", "1, with the version of squall.")
	indicator(w.Staleness != Fresh).write(&text, "squall_check_stale", "1 unless the latest check was complete and is recent.")
	gauge{"": lastSuccess}.write(&text, "squall_check_last_success_timestamp_seconds", "When the last complete check ended. 0 before the first.")
	gauge{"": w.Interval.Seconds()}.write(&text, "squall_check_interval_seconds", "Time from one check to the next.")
	gauge{"": w.Latest.Duration.Round(time.Microsecond).Seconds()}.write(&text, "squall_check_duration_seconds", "Time that the latest check took. 0 before the first.")
	fmt.Fprintf(&text, "# HELP squall_checks_total Checks that have ended, by result.\n# TYPE squall_checks_total counter\n"+
		"squall_checks_total{result=%q} %d\nsquall_checks_total{result=%q} %d\nsquall_checks_total{result=%q} %d\n", EndedFailed, w.Failed, EndedOK, w.OK, EndedPartial, w.Partial)
	writeIncomplete(&text, w.Shown == nil || w.Shown.partial || w.Latest.Ending == EndedPartial)
	if w.Shown == nil {
		return writeText(out, text.String())
	}
	return writeAll(out, []byte(text.String()), w.Shown.metrics)
}
