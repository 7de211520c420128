package report

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/squall-k8s/squall/internal/check"
	"github.com/squall-k8s/squall/internal/cluster"
	"github.com/squall-k8s/squall/internal/finding"
	"github.com/squall-k8s/squall/internal/sim"
	"github.com/squall-k8s/squall/internal/testbrowser"
)

// Names may be parts of one another, and of the words around them.
func TestFillingAPhraseGivesItsLineBack(t *testing.T) {
	name := rapid.StringOfN(rapid.SampledFrom([]rune("ab/ \\x01\x01\x02\x03\n")), 0, 4, -1)
	rapid.Check(t, func(t *rapid.T) {
		namespace, pod, node := name.Draw(t, "namespace"), name.Draw(t, "pod"), name.Draw(t, "node")
		text := strings.Join(rapid.SliceOf(rapid.OneOf(name, rapid.SampledFrom([]string{namespace + "/" + pod, pod, node}))).Draw(t, "parts"), "")
		all := &stories{c: &cluster.Cluster{Nodes: []cluster.Node{{Name: node}}, Pods: []cluster.Pod{{Name: pod}}, Workloads: []cluster.Workload{{Namespace: namespace}}}}
		line := all.add(nil, phrase{Text: text}, 0, 0)
		filled := strings.NewReplacer(podGap, Printable(pod), nodeGap, Printable(node), namespaceGap, Printable(namespace)).Replace(all.Phrases.list[line[0]].Text)
		if filled != Printable(text) {
			t.Fatalf("got %q, want %q", filled, Printable(text))
		}
	})
}

func TestBandsAgreeWithTheWords(t *testing.T) {
	r := demoReport(t)
	seen := map[sim.Outcome]bool{}
	for _, f := range r.Failures {
		s := sceneOf(Simulation{Cluster: r.Cluster, Scenario: f.Scenario, Result: f.Result})
		for i := range f.Result.Impacts {
			impact := &f.Result.Impacts[i]
			l, about := lookOf(s, impact, nil), when(f.Scenario)+": "+workloadName(&r.Cluster.Workloads[impact.Workload])
			seen[impact.Outcome] = true
			lasts := time.Duration((l.Down[1] - l.Down[0]) * float64(time.Second))
			if (l.Down[1] == forever) != (impact.Outcome == sim.Stuck) || impact.Outcome != sim.Stuck && (lasts-impact.Downtime).Abs() > time.Second/5 {
				t.Errorf("%s: %s is drawn as down for %v", about, l.Text, l.Down)
			}
			if short := impact.After < impact.Before; impact.Outcome != sim.Stuck && (l.Short[1] == forever) != short {
				t.Errorf("%s: %s is drawn as short for %v", about, l.Text, l.Short)
			}
		}
	}
	if !seen[sim.Degraded] || !seen[sim.Outage] || !seen[sim.Stuck] {
		t.Errorf("the demo has only the outcomes %v", seen)
	}
}

func TestHeadlineClaimsNoMoreThanIsKnown(t *testing.T) {
	reports, unread := []*check.Report{demoReport(t)}, []gap{{Unreadable: true}}
	for want, d := range map[string]document{
		"All 1,200 services survive the loss of any node or zone": {Summary: summaryJSON{Survival: survivalJSON{Serving: 1200}}},
		"Only part of the input could be checked":                 {Summary: summaryJSON{Survival: survivalJSON{Serving: 3}}, NotChecked: unread},
		"1 of 4 services cannot be judged":                        {Summary: summaryJSON{Survival: survivalJSON{Serving: 3, Unknown: 1}}},
		"1 of 4 services is down already":                         {Summary: summaryJSON{Survival: survivalJSON{Serving: 3, Down: 1}}},
		"2 of 5 services can be impaired by a single failure":     {Summary: summaryJSON{Survival: survivalJSON{Serving: 3, Impaired: 2}}},
		"3 of 3 services can be stopped by a single failure":      {Summary: summaryJSON{Survival: survivalJSON{Outage: 1, Stuck: 2}}},
		"The control plane can be stopped by a single failure":    {Summary: summaryJSON{Survival: survivalJSON{Serving: 3}}, WorstFailures: []failureJSON{{ControlPlaneLost: true}}},
		"No findings in what could be read":                       {NotChecked: unread},
		"No findings, and no service to judge":                    {},
	} {
		if d.reports = reports; d.headline() != want {
			t.Errorf("got %q, want %q", d.headline(), want)
		}
	}
}

func TestPageWantsNarratedReports(t *testing.T) {
	r := demoReport(t)
	r.Failures[3].Result = nil
	var out strings.Builder
	if err := CheckPage(&out, []*check.Report{r}, Style{}, nil); err == nil || out.Len() > 0 {
		t.Errorf("wrote %d bytes, with error %v", out.Len(), err)
	}
}

// This is the page of the commands that simulate nothing. It has enough findings for lists with tails.
func TestPageOfFindingsAlone(t *testing.T) {
	d := &document{command: "drift", scope: "700 objects"}
	for i := range 700 {
		d.Findings = append(d.Findings, findingJSON{
			Rule: finding.DriftField, Layer: finding.App, Severity: "medium", Kind: "Deployment", Namespace: fmt.Sprint("team-", i%7), Name: fmt.Sprintf("app-%03d", i),
			Message: "differs from Git", Mend: "commit it", Details: []table{{[]string{"field", "Git"}, [][]string{{"replicas", "</noscript><b>2"}}}}, Steps: []string{"squall drift"},
		})
		d.Waived = append(d.Waived, waivedJSON{findingJSON: d.Findings[i], Reason: "known"})
	}
	var page strings.Builder
	if err := d.writeHTML(&page, Style{Program: "kubectl squall"}, []NavLink{{Text: "Report", Href: "index.html", Current: true}, {Text: "Risks", Href: "../risks.html"}}); err != nil {
		t.Fatal(err)
	}
	address, tab := testbrowser.Save(t, page.String()), testbrowser.Start(t).Tab(t)
	want := func(selector, text string) {
		t.Helper()
		if got := tab.Text(selector); got != text {
			t.Errorf("%s is %q, want %q", selector, got, text)
		}
	}
	tab.Open(address)
	want("h1", "700 findings: 700 medium")
	want("#map, #workloads", "")
	want(`.site [aria-current], .site [href="../risks.html"]`, "Report\nRisks")
	tab.Click(".group .more")
	want(".group li:last-child .object", "team-6/deployment/app-104")
	tab.Press("/app-654")
	want(".group :is(.object, td, .command)", "team-3/deployment/app-654\nreplicas\n</noscript><b>2\nkubectl squall drift")
	tab.Open(address + "#namespace=team-2")
	want("#matches b", "100")

	tab.DisableScripts()
	tab.Open(address)
	tab.Click(".group .rest summary")
	if got := len(tab.Texts(".group .object")); got != 700 {
		t.Errorf("with no scripts there are %d findings", got)
	}
}
