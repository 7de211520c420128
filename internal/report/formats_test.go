package report

import (
	"encoding/json"
	"encoding/xml"
	"fmt"
	"math/rand/v2"
	"net/url"
	"slices"
	"strings"
	"testing"
	"unicode"

	"github.com/google/go-cmp/cmp"
	"github.com/owenrumney/go-sarif/v3/pkg/report/v210/sarif"
	"github.com/prometheus/common/expfmt"
	"github.com/prometheus/common/model"
	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/text"

	"github.com/squall-k8s/squall/internal/check"
	"github.com/squall-k8s/squall/internal/cluster"
	"github.com/squall-k8s/squall/internal/config"
	"github.com/squall-k8s/squall/internal/declared"
	"github.com/squall-k8s/squall/internal/demo"
	"github.com/squall-k8s/squall/internal/finding"
	"github.com/squall-k8s/squall/internal/object"
	"github.com/squall-k8s/squall/internal/source/dump"
)

func must[T any](value T, err error) func(*testing.T) T {
	return func(t *testing.T) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

func demoReport(t *testing.T) *check.Report {
	t.Helper()
	set := new(object.Set)
	if err := dump.Read(t.Context(), []string{dump.Stdin}, demo.Cluster(), set); err != nil {
		t.Fatal(err)
	}
	c := must(cluster.Build(set, must(config.Load(""))(t)))(t)
	r := must(check.Run(t.Context(), c, check.Options{}))(t)
	if err := r.Narrate(t.Context(), nil); err != nil {
		t.Fatal(err)
	}
	return r
}

// variant copies as much of a report as the tests change.
func variant(r *check.Report, environment string) *check.Report {
	v, c := *r, *r.Cluster
	c.Workloads, c.Nodes = slices.Clone(c.Workloads), slices.Clone(c.Nodes)
	v.Cluster, v.Environment, v.Findings = &c, environment, slices.Clone(r.Findings)
	return &v
}

func written(t *testing.T, format string, reports ...*check.Report) string {
	t.Helper()
	var out strings.Builder
	if err := Check(&out, format, reports, Style{Program: "squall", FailOn: finding.High, Dir: "/repo"}); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

type parsedJSON struct {
	Summary          summaryJSON
	Findings, Waived []struct {
		Severity, Environment string
		Environments          []string
	}
	Assumptions []string
	NotChecked  []gap
}

func parseJSON(t *testing.T, output string) (d parsedJSON) {
	t.Helper()
	if err := json.Unmarshal([]byte(output), &d); err != nil {
		t.Fatal(err)
	}
	return d
}

// parseSARIF holds a log to the schema that the library embeds, and to what GitHub asks beyond it.
func parseSARIF(t *testing.T, output string) *sarif.Run {
	t.Helper()
	log := must(sarif.FromString(output, sarif.WithStrictValidation()))(t)
	// Validate sees the parsed log, so that must be all that was written.
	var again strings.Builder
	if err := JSON(&again, log); err != nil || again.String() != output {
		t.Fatalf("the log changes when it is read back (%v):\n%s", err, cmp.Diff(output, again.String()))
	}
	if err := log.Validate(); err != nil {
		t.Fatal(err)
	}
	run, seen := log.Runs[0], map[string]bool{}
	for _, result := range run.Results {
		uri := *result.Locations[0].PhysicalLocation.ArtifactLocation.URI
		if u := must(url.Parse(uri))(t); u.Scheme+u.Host+u.RawQuery+u.Fragment != "" || u.Path == "" || u.Path[0] == '/' {
			t.Errorf("%q is not a relative path", uri)
		}
		if id := *run.Tool.Driver.Rules[result.RuleIndex].ID; id != *result.RuleID {
			t.Errorf("a result of %s points at %s", *result.RuleID, id)
		}
		fingerprint := result.PartialFingerprints["primaryLocationLineHash"]
		if seen[fingerprint] {
			t.Errorf("two results have the fingerprint %q", fingerprint)
		}
		seen[fingerprint] = true
	}
	return run
}

func parseJUnit(t *testing.T, output string) junitSuite {
	t.Helper()
	var report junitReport
	if err := xml.Unmarshal([]byte(output), &report); err != nil {
		t.Fatal(err)
	}
	seen := map[[2]string]bool{}
	for _, c := range report.Suite.Cases {
		seen[[2]string{c.Class, c.Name}] = true
	}
	if len(seen) != report.Tests {
		t.Errorf("%d tests have %d names", report.Tests, len(seen))
	}
	return report.Suite
}

// parsePrometheus returns the sum of each metric.
func parsePrometheus(t *testing.T, output string) map[string]int {
	t.Helper()
	parser, sums := expfmt.NewTextParser(model.LegacyValidation), map[string]int{}
	for name, family := range must(parser.TextToMetricFamilies(strings.NewReader(output)))(t) {
		seen := map[string]bool{}
		for _, metric := range family.GetMetric() {
			labels := fmt.Sprint(metric.GetLabel())
			if seen[labels] {
				t.Errorf("%s has %s twice", name, labels)
			}
			seen[labels] = true
			sums[name] += int(metric.GetGauge().GetValue())
		}
	}
	return sums
}

// checkMarkdown wants no markup but squall's own, and nothing outside code that GitHub would make a link of.
func checkMarkdown(t *testing.T, output string) {
	t.Helper()
	if len(output) > 65536 {
		t.Errorf("the comment has %d bytes", len(output))
	}
	source := []byte(output)
	root := goldmark.New(goldmark.WithExtensions(extension.GFM)).Parser().Parse(text.NewReader(source))
	_ = ast.Walk(root, func(node ast.Node, _ bool) (ast.WalkStatus, error) {
		ours := true
		switch n := node.(type) {
		case *ast.CodeSpan:
			return ast.WalkSkipChildren, nil
		case *ast.Document, *ast.Paragraph, *ast.TextBlock, *ast.ListItem:
		case *ast.Text:
			ours = !strings.ContainsAny(string(n.Value(source)), "@#<>&`*_|[]\\~$!")
		case *ast.Heading:
			ours = n.Level == 4 && n.Parent() == root
		case *ast.List:
			ours = n.Parent() == root
		case *ast.Emphasis:
			ours = n.Level == 2 && n.Parent().Parent() == root
		case *ast.HTMLBlock:
			first := n.Lines().At(0)
			ours = n.Parent() == root && n.Lines().Len() == 1 && strings.Contains(string(first.Value(source)), "details>")
		default:
			ours = false
		}
		if !ours {
			t.Fatalf("the input became a %s in:\n%s", node.Kind(), output)
		}
		return ast.WalkContinue, nil
	})
}

func hostileName(random *rand.Rand) string {
	pieces := []string{
		"a", "a", " ", " ", "|", "`", "```", "<b>", "</details>", "<!--", "]]>", "&amp;", "[x](http://example.com)", "![", "www.example.com",
		"me@example.com", "@team", "#12", "GH-12", ":tada:", "**", "_", "~~", "$x$", "\n", "\n\n# ", "\r", "\t", "1. ", "- ", "\\", `"`, "'", "{0}", "%zz",
		"?", ":", ".", "/", "\x00", "\x1b[2J", "\xff", "\u202e", "\u2028", "\u00a0", "\ufffe", "é",
	}
	var name strings.Builder
	for range 1 + random.IntN(4) {
		name.WriteString(pieces[random.IntN(len(pieces))])
	}
	return name.String()
}

func hostileReport(base *check.Report, random *rand.Rand) *check.Report {
	name := func() string { return hostileName(random) }
	r := variant(base, name())
	r.Namespace = name()
	for i := range r.Cluster.Workloads {
		r.Cluster.Workloads[i].Name, r.Cluster.Workloads[i].Part = name(), name()
	}
	for i := range r.Cluster.Nodes {
		r.Cluster.Nodes[i].Name = name()
	}
	for i := range r.Findings {
		f := &r.Findings[i]
		f.Namespace, f.Name = name(), name()
		if random.IntN(3) > 0 {
			f.Origin = object.Origin{File: name() + ".yaml", Line: random.IntN(3)}
		}
	}
	r.Findings = append(r.Findings, r.Findings[len(r.Findings)-1]) // twins must not collide
	r.Waived = []check.Waived{{Finding: r.Findings[0], By: declared.Waiver{Reason: name()}}}
	r.Cluster.Autoscaler = name()
	r.Cluster.Problems = []object.Problem{{Source: name() + ".yaml", Line: random.IntN(2), Cause: name()}}
	return r
}

func TestHostileNamesStayDataInEveryFormat(t *testing.T) {
	base := demoReport(t)
	for seed := range uint64(40) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			random := rand.New(rand.NewPCG(seed, 0))
			reports := []*check.Report{hostileReport(base, random), hostileReport(base, random)}[:1+seed%2]
			outputs := map[string]string{}
			for _, format := range Formats() {
				outputs[format] = written(t, format, reports...)
				if written(t, format, reports...) != outputs[format] {
					t.Errorf("%s differs between runs", format)
				}
				if format != "json" && strings.ContainsFunc(outputs[format], func(r rune) bool { return r != '\n' && unicode.IsControl(r) }) {
					t.Errorf("%s has a control character", format)
				}
			}
			d := parseJSON(t, outputs["json"])
			all := len(d.Findings) + len(d.Waived)
			if run := parseSARIF(t, outputs["sarif"]); len(run.Results) != all || *run.Invocations[0].ExecutionSuccessful {
				t.Errorf("SARIF has %d results of %d, or calls the run complete", len(run.Results), all)
			}
			if suite := parseJUnit(t, outputs["junit"]); suite.Failures+suite.Skipped != all || suite.Errors != len(reports) {
				t.Errorf("JUnit has %+v for %d findings", suite.junitCounts, all)
			}
			if sums := parsePrometheus(t, outputs["prometheus"]); sums["squall_findings"] != len(d.Findings) || sums["squall_input_incomplete"] != 1 {
				t.Errorf("Prometheus has %v for %d findings", sums, len(d.Findings))
			}
			checkMarkdown(t, outputs["markdown"])
		})
	}
}

func TestCleanSARIFIsValid(t *testing.T) {
	r := demoReport(t)
	r.Findings = nil
	if run := parseSARIF(t, written(t, "sarif", r)); run.Results == nil || len(run.Results) > 0 || !*run.Invocations[0].ExecutionSuccessful {
		t.Errorf("got results %v", run.Results)
	}
}

func TestFingerprintsOutlastEdits(t *testing.T) {
	before := demoReport(t)
	after := variant(before, "")
	for i := range after.Findings {
		after.Findings[i].Origin, after.Findings[i].Severity = object.Origin{File: "moved.yaml", Line: i + 1}, finding.Low
	}
	for i := range after.Cluster.Nodes {
		after.Cluster.Nodes[i].Name += "-new" // which rewords messages
	}
	was := parseSARIF(t, written(t, "sarif", before)).Results
	for i, result := range parseSARIF(t, written(t, "sarif", after)).Results {
		if diff := cmp.Diff(was[i].PartialFingerprints, result.PartialFingerprints); diff != "" {
			t.Error(diff)
		}
	}
}

func TestSARIFPathsAreRelativeAndEscaped(t *testing.T) {
	run := sarifRun{style: Style{Dir: "/repo"}}
	for file, want := range map[string]string{
		"./apps/a.yaml": "apps/a.yaml", "/repo/apps/a.yaml": "apps/a.yaml", "/other/a.yaml": "../other/a.yaml",
		"c:d/a b#1?%é.yaml": "c%3Ad/a%20b%231%3F%25%C3%A9.yaml",
	} {
		if got := run.fileURI(file); got != want {
			t.Errorf("%s became %s, want %s", file, got, want)
		}
	}
}

func TestListedFindingsShowTheirPosition(t *testing.T) {
	r := demoReport(t)
	for i := range r.Findings {
		r.Findings[i].Origin = object.Origin{File: fmt.Sprintf("apps/%d.yaml", i), Line: 12}
	}
	for _, format := range []string{"text", "markdown"} {
		output := written(t, format, r)
		for i, l := range listings(r) {
			if at := fmt.Sprintf("apps/%d.yaml:12", i); strings.Contains(output, at) == l.covered {
				t.Errorf("%s shows %s: %v", format, at, l.covered)
			}
		}
	}
	if c := parseJUnit(t, written(t, "junit", r)).Cases[0]; c.File != "apps/0.yaml" || c.Line != 12 {
		t.Errorf("JUnit has %+v", c)
	}
}

func TestLinkedWordsBecomeCode(t *testing.T) {
	for input, want := range map[string]string{
		"the nodes' disks (2), 50% of a.b/c": "the nodes' disks (2), 50% of a.b/c",
		"ask @team, see #1 or GH-2 :tada:":   "ask `@team`, see `#1` or `GH-2` `:tada`:",
		"1. a`b\nc":                          "`1.` `` a`b\\nc ``",
	} {
		if got := MarkdownProse(input); got != want {
			t.Errorf("%q became %q, want %q", input, got, want)
		}
	}
}

func TestLongMarkdownLosesTheLeastSevere(t *testing.T) {
	r := demoReport(t)
	medium := slices.IndexFunc(r.Findings, func(f check.Finding) bool { return f.Severity == finding.Medium })
	r.Findings = slices.Insert(r.Findings, medium, slices.Repeat(r.Findings[medium:medium+1], 2000)...)
	r.Findings[0].Name = strings.Repeat("`é", 50000)
	r.Cluster.Problems = slices.Repeat([]object.Problem{{Source: "a.yaml", Cause: strings.Repeat("@ ", 200)}}, 500)
	output := written(t, "markdown", r)
	checkMarkdown(t, output)
	for _, want := range []string{"#### CRITICAL", "#### HIGH `drain-blocked`", "#### MEDIUM", "Left out to fit in a comment", "more, which `-o json` lists", "Assumed"} {
		if !strings.Contains(output, want) {
			t.Errorf("the comment lacks %q", want)
		}
	}
	if strings.Contains(output, "#### LOW") {
		t.Error("a low finding took the place of a medium one")
	}
}

func TestEnvironmentsMerge(t *testing.T) {
	base := demoReport(t)
	base.Cluster.Problems = []object.Problem{{Source: "shared.yaml", Cause: "cut short"}}
	prod, staging := variant(base, "prod"), variant(base, "staging")
	prod.Findings = prod.Findings[1:]
	one, both := parseJSON(t, written(t, "json", base)), parseJSON(t, written(t, "json", prod, staging))

	if both.Summary.Nodes != 2*one.Summary.Nodes || both.Summary.Survival.Serving != 2*one.Summary.Survival.Serving {
		t.Errorf("%+v is not twice %+v", both.Summary, one.Summary)
	}
	if !slices.Equal(both.Assumptions, one.Assumptions) || len(both.NotChecked) != len(one.NotChecked) || len(both.Findings) != len(one.Findings) {
		t.Fatalf("something is repeated: %+v", both)
	}
	places := map[string]int{}
	for i, f := range both.Findings {
		places[f.Environment+": "+strings.Join(f.Environments, " ")]++
		if f.Severity != one.Findings[i].Severity || one.Findings[i].Environments != nil {
			t.Errorf("finding %d is %+v, and alone %+v", i, f, one.Findings[i])
		}
	}
	if diff := cmp.Diff(map[string]int{"prod: prod staging": len(prod.Findings), "staging: staging": 1}, places); diff != "" {
		t.Error(diff)
	}
	if got := parsePrometheus(t, written(t, "prometheus", prod, staging))["squall_finding"]; got != len(prod.Findings)+len(staging.Findings) {
		t.Errorf("got %d series, want one for each finding and environment", got)
	}
	if output := written(t, "text", prod, staging); strings.Count(output, "== Environment ") != 2 {
		t.Errorf("want a section for each environment:\n%s", output)
	}
}
