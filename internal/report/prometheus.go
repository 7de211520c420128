package report

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/squall-k8s/squall/internal/finding"
)

// gauge holds values by their label text, so that no series can appear twice: that would fail the whole scrape.
type gauge map[string]float64

// raise keeps the worst value of findings that share their labels.
func (g gauge) raise(labels string, value *float64) {
	if value != nil {
		g[labels] = max(g[labels], *value)
	}
}

func (g gauge) write(out *strings.Builder, name, help string) {
	if len(g) > 0 {
		fmt.Fprintf(out, "# HELP %s %s\n# TYPE %[1]s gauge\n", name, help)
	}
	for _, labels := range slices.Sorted(maps.Keys(g)) {
		fmt.Fprintf(out, "%s%s %s\n", name, labels, strconv.FormatFloat(g[labels], 'f', -1, 64))
	}
}

func indicator(set bool) gauge { return gauge{"": float64(choose(set, 1, 0))} }

// findingGauges are those with a series for each finding.
type findingGauges struct{ present, recovery, downtime gauge }

func newFindingGauges() findingGauges { return findingGauges{gauge{}, gauge{}, gauge{}} }

func (g findingGauges) add(labels string, f *findingJSON) {
	g.present[labels] = 1
	if f.effectJSON != nil {
		g.recovery.raise(labels, f.RecoverySeconds)
		g.downtime.raise(labels, f.DowntimeSeconds)
	}
}

func (g findingGauges) write(out *strings.Builder) {
	g.present.write(out, "squall_finding", "1 for each rule and object that has a finding.")
	g.recovery.write(out, "squall_finding_recovery_seconds", "Time until the last replica that returns is ready. Absent if none returns.")
	g.downtime.write(out, "squall_finding_downtime_seconds", "Time for which the workload does not serve. Absent if it stays down until someone acts.")
}

// prometheus returns the text exposition format, version 0.0.4.
func (d *document) prometheus() string {
	series := newFindingGauges()
	for i := range d.Findings {
		for _, labels := range d.Findings[i].series() {
			series.add(labels, &d.Findings[i])
		}
	}
	var out strings.Builder
	series.write(&out)
	d.writeTotals(&out)
	writeIncomplete(&out, len(d.unreadable()) > 0)
	d.writeFleetMetrics(&out)
	return out.String()
}

func (d *document) writeTotals(out *strings.Builder) {
	totals, found := gauge{}, d.tally()
	for severity := finding.Low; severity <= finding.Critical; severity++ {
		totals["{"+labelPair("severity", severity.String())+"}"] = float64(found[severity])
	}
	totals.write(out, "squall_findings", "Findings of each severity, without the waived ones.")
	gauge{"": float64(len(d.Waived))}.write(out, "squall_findings_waived", "Findings that are waived.")
}

func writeIncomplete(out *strings.Builder, incomplete bool) {
	indicator(incomplete).write(out, "squall_input_incomplete", "1 if part of the input could not be read, so that findings may be missing.")
}

// series returns a label set for each environment, so that a query can select one.
func (f *findingJSON) series() (sets []string) {
	labels := strings.Join([]string{
		labelPair("rule", string(f.Rule)), labelPair("severity", f.Severity), labelPair("layer", string(f.Layer)),
		labelPair("kind", f.Kind), labelPair("namespace", f.Namespace), labelPair("name", f.Name),
	}, ",")
	if f.Part != "" {
		labels += "," + labelPair("part", f.Part)
	}
	if len(f.Environments) == 0 {
		return []string{"{" + labels + "}"}
	}
	for _, environment := range f.Environments {
		sets = append(sets, "{"+labels+","+labelPair("environment", environment)+"}")
	}
	return sets
}

// labelPair can quote as Go does, since of printable text that escapes only what the format does: \ and ".
func labelPair(name, value string) string {
	return name + "=" + strconv.QuoteToGraphic(Printable(value))
}
