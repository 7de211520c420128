package report

import (
	"fmt"
	"math/rand/v2"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/squall-k8s/squall/internal/check"
	"github.com/squall-k8s/squall/internal/finding"
)

func TestServedDocumentsAreThoseOfCheck(t *testing.T) {
	base := demoReport(t)
	for seed := range uint64(5) {
		random := rand.New(rand.NewPCG(seed, 0))
		r := hostileReport(base, random)
		r.Findings[0].Name = `<title><section id="answer" aria-labelledby="headline">`
		served := must(Serve([]*check.Report{r}, Style{Program: "squall", Dir: "/repo"}, 1000))(t)
		w := Watch{Staleness: StaleFailed, Shown: served, Latest: Attempt{Ending: EndedFailed, Failure: hostileName(random) + "</p>"}, Version: hostileName(random)}
		var page, text, metrics strings.Builder
		if w.WritePage(&page) != nil || w.WriteJSON(&text) != nil || w.WriteMetrics(&metrics) != nil {
			t.Fatal("a Builder refused text")
		}
		before, rest, _ := strings.Cut(page.String(), `<p class="warning" id="stale"`)
		_, after, _ := strings.Cut(rest, "</p>")
		if strings.Replace(before, "<title>Stale: ", "<title>", 1)+after != written(t, "html", r) {
			t.Error("the page differs from check's in more than its title and banner")
		}
		if d := parseJSON(t, text.String()); len(d.Findings) != len(r.Findings) || !strings.HasSuffix(text.String(), written(t, "json", r)[1:]) {
			t.Errorf("the JSON differs from check's:\n%s", &text)
		}
		if _, err := ParseBaseline([]byte(text.String())); err != nil {
			t.Errorf("the JSON is no baseline: %v", err)
		}
		if sums := parsePrometheus(t, metrics.String()); sums["squall_rule_findings"] != len(r.Findings) {
			t.Errorf("the metrics have %v for %d findings", sums, len(r.Findings))
		}
	}
}

func TestSeriesAreCappedWorstFirst(t *testing.T) {
	rapid.Check(t, func(rt *rapid.T) {
		severities := rapid.SliceOfN(rapid.IntRange(int(finding.Low), int(finding.Critical)), 0, 40).Draw(rt, "severities")
		most := rapid.IntRange(0, 50).Draw(rt, "most")
		slices.Sort(severities)
		slices.Reverse(severities)
		var d document
		for i, severity := range severities {
			d.Findings = append(d.Findings, findingJSON{
				Rule: finding.SingleReplica, Severity: finding.Severity(severity).String(), Kind: "Deployment", Name: fmt.Sprint("w", i),
				effectJSON: &effectJSON{RecoverySeconds: new(1.0)},
			})
		}
		text, kept := d.boundedMetrics(most), min(most, len(severities))
		sums := parsePrometheus(t, text)
		if sums["squall_finding"] != kept || sums["squall_finding_recovery_seconds"] != kept || sums["squall_findings_dropped"] != len(severities)-kept ||
			sums["squall_rule_findings"] != len(severities) || sums["squall_findings"] != len(severities) {
			rt.Fatalf("got %v", sums)
		}
		for i := range severities {
			if strings.Contains(text, fmt.Sprintf(`name="w%d"`, i)) != (i < kept) {
				rt.Fatalf("finding %d is on the wrong side of the cap:\n%s", i, text)
			}
		}
	})
}

func TestGeneratedNamesShareASeries(t *testing.T) {
	for _, c := range [][3]string{
		{"Pod", "runner-ab1-project-4-concurrent-0", "*"}, {"Job", "report-29345678", "*"},
		{"Workflow", "nightly-x7k2p", "nightly-*"}, {"Workflow", "nightly-1767225600", "nightly-*"}, {"ReplicaSet", "web-5d8f7c9b64", "web-*"},
		{"Deployment", "web-x7k2p", "web-x7k2p"}, {"Cluster", "pg-orders", "pg-orders"}, {"PersistentVolumeClaim", "data-db-0", "data-db-0"},
	} {
		if got := steadyName(c[0], c[1]); got != c[2] {
			t.Errorf("%s %s became %s, want %s", c[0], c[1], got, c[2])
		}
	}
	var d document
	for i := range 50 {
		d.Findings = append(d.Findings, findingJSON{Rule: finding.UnmanagedPod, Severity: "high", Kind: "Pod", Name: fmt.Sprint("runner-", i)})
	}
	if sums := parsePrometheus(t, d.boundedMetrics(1)); sums["squall_finding"] != 1 || sums["squall_findings_dropped"] != 0 || sums["squall_rule_findings"] != 50 {
		t.Errorf("50 pods give %v", sums)
	}
}

func TestHostileFleetInEveryFormat(t *testing.T) {
	base := demoReport(t)
	for seed := range uint64(6) {
		random := rand.New(rand.NewPCG(seed, 1))
		fleet, findings := check.Fleet{{Context: "0" + hostileName(random), Failure: hostileName(random)}}, 0
		for i := range 1 + seed%2 {
			r := hostileReport(base, random)
			r.Context = fmt.Sprint(i+1, r.Environment)
			r.Environment = r.Context
			fleet, findings = append(fleet, check.Member{Context: r.Context, Report: r}), findings+len(r.Findings)
		}
		outputs := map[string]string{}
		for _, format := range Formats() {
			var out strings.Builder
			if err := Fleet(&out, format, fleet, Style{FailOn: finding.High}); err != nil {
				t.Fatal(err)
			}
			outputs[format] = out.String()
		}
		sums := parsePrometheus(t, outputs["prometheus"])
		if len(parseJSON(t, outputs["json"]).Findings) != findings || sums["squall_context_findings"] != findings || sums["squall_context_checked"] != len(fleet)-1 {
			t.Errorf("the metrics have %v for %d findings", sums, findings)
		}
		if *parseSARIF(t, outputs["sarif"]).Invocations[0].ExecutionSuccessful || parseJUnit(t, outputs["junit"]).Errors != len(fleet) {
			t.Error("SARIF or JUnit misses what was not read")
		}
		// The table is squall's own markup. A cell that held a bar or a new line would change the count.
		head, rest, _ := strings.Cut(outputs["markdown"], "\n\n")
		rows, rest, _ := strings.Cut(rest, "\n\n")
		if checkMarkdown(t, head+"\n\n"+rest); strings.Count(rows, "|") != 5*(len(fleet)+2) {
			t.Errorf("the table is\n%s", rows)
		}
	}
}

// The shell is the judge: each command must get its own words and then the context, whatever they hold.
func TestCommandsNameTheirContext(t *testing.T) {
	if _, err := exec.LookPath("sh"); err != nil {
		t.Skip("there is no sh")
	}
	words := []string{"plain", "a && b", `it's`, `\`, `' && '`, `\' && \'`, "arn:aws:eks:eu-west-1:1:cluster/x"}
	var script, want strings.Builder
	for _, name := range words {
		for _, context := range words {
			command := "printf '<%s>' " + shellWord(name)
			script.WriteString(inContext(command+" && "+command, context) + "\n")
			want.WriteString(strings.Repeat("<"+name+"><--context="+context+">", 2))
		}
	}
	if got, err := exec.Command("sh", "-c", script.String()).Output(); err != nil || string(got) != want.String() {
		t.Errorf("the shell printed %s (%v), want %s", got, err, &want)
	}
}
