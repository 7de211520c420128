package report

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/squall-k8s/squall/internal/check"
	"github.com/squall-k8s/squall/internal/finding"
)

// findingsView lists every finding, even one that the text leaves to another's entry, so that a search finds it.
type findingsView struct {
	Total      int
	Severities []severityView
	Groups     []*groupView
	// Rules are the pages of the rules that the page names. The other three are what the list can be narrowed to.
	Rules                         []finding.Doc
	RuleNames, Layers, Namespaces []string
	Waived, Mended                findingList
}

type severityView struct {
	Name  string
	Count int
}

// groupView is findings with one cause.
type groupView struct {
	ID, Severity string
	Rule         finding.Rule
	Title        string
	// Subject and Gist tell it in a line, and Mend is the remedy if all have the same.
	Subject, Gist, Mend string
	Findings            findingList
	covered             bool
}

// findingList shows First at once, and the More that follow on demand. Tails stand in noscript elements, which a
// browser that runs scripts takes for plain text. So it need not parse many thousand findings in order to open.
type findingList struct {
	Count, More int
	First, Rest []findingView
	Tails       [][]findingView
}

func listOf(views []findingView) findingList {
	const atOnce, parsed, perTail = 5, 100, 250
	first, rest := choose(len(views) <= atOnce+1, len(views), atOnce), min(len(views), parsed)
	return findingList{len(views), len(views) - first, views[:first], views[first:rest], slices.Collect(slices.Chunk(views[rest:], perTail))}
}

type findingView struct {
	Object                     link
	Severity, Namespace        string
	Rule                       finding.Rule
	Layer                      finding.Layer
	Consequence, Rest, Mend    string
	Tags, Environments, Steps  []string
	Source, Failure, Justified string
	Details                    []table
	// Aside says that it is in no group, and so must name its own severity and rule.
	Aside bool
}

// findingsViewer has what is needed to turn a finding into its view.
type findingsViewer struct {
	Style
	// workloads holds the environment and the name of each that can be linked to.
	workloads map[[2]string]bool
}

func (d *document) findingsView(style Style) findingsView {
	v, viewer := findingsView{Total: len(d.Findings)}, findingsViewer{style, map[[2]string]bool{}}
	for _, r := range d.reports {
		for i := range r.Cluster.Workloads {
			viewer.workloads[[2]string{r.Environment, workloadName(&r.Cluster.Workloads[i])}] = true
		}
	}
	for severity, found := finding.Critical, d.tally(); severity >= finding.Low; severity-- {
		v.Severities = append(v.Severities, severityView{severity.String(), found[severity]})
	}
	var groups [][]*findingJSON
	index, rules, layers, namespaces := map[groupKey]int{}, map[string]bool{}, map[string]bool{}, map[string]bool{}
	for i := range d.Findings {
		f := &d.Findings[i]
		key := groupKey{f.severity(), f.Rule, f.listing.general}
		if _, ok := index[key]; !ok {
			index[key], groups = len(groups), append(groups, nil)
		}
		groups[index[key]] = append(groups[index[key]], f)
		rules[string(f.Rule)], layers[string(f.Layer)], namespaces[f.Namespace] = true, true, true
	}
	delete(namespaces, "")
	v.RuleNames, v.Layers, v.Namespaces = slices.Sorted(maps.Keys(rules)), slices.Sorted(maps.Keys(layers)), slices.Sorted(maps.Keys(namespaces))
	for i, group := range groups {
		v.Groups = append(v.Groups, viewer.group("finding-"+strconv.Itoa(i+1), group))
	}
	aside := func(f *findingJSON) findingView {
		view := viewer.finding(f)
		view.Aside, view.Mend, view.Details, view.Steps, rules[string(f.Rule)] = true, "", nil, nil, true
		return view
	}
	waived, mended := make([]findingView, len(d.Waived)), make([]findingView, len(d.Mended))
	for i := range waived {
		waived[i] = aside(&d.Waived[i].findingJSON)
		waived[i].Justified = d.Waived[i].justification()
	}
	for i := range mended {
		mended[i] = aside(&d.Mended[i])
		mended[i].Consequence, mended[i].Failure = "before: "+mended[i].Consequence, "" // the map has the cluster after the change
	}
	v.Waived, v.Mended, v.Rules = listOf(waived), listOf(mended), d.rulePages(rules)
	return v
}

// rulePages adds to the named rules those that are causes in a timeline.
func (d *document) rulePages(named map[string]bool) []finding.Doc {
	for _, r := range d.reports {
		for _, f := range r.Failures {
			for i := range f.Result.Impacts {
				if impact := &f.Result.Impacts[i]; hasRow(r.Cluster, impact) {
					for j := range impact.Causes {
						named[string(impact.Causes[j].Rule)] = true
					}
				}
			}
		}
	}
	docs := slices.DeleteFunc(slices.Clone(finding.Docs()), func(doc finding.Doc) bool { return !named[string(doc.Rule)] })
	slices.SortFunc(docs, func(a, b finding.Doc) int { return cmp.Compare(a.Rule, b.Rule) })
	return docs
}

func (v findingsViewer) group(id string, group []*findingJSON) *groupView {
	first := group[0]
	doc, _ := finding.Lookup(string(first.Rule))
	g := &groupView{ID: id, Severity: first.Severity, Rule: first.Rule, Title: strings.TrimSuffix(doc.Summary, "."), covered: first.listing.covered}
	g.Subject, g.Gist = first.subject(), cmp.Or(first.consequence, g.Title)
	if len(group) > 1 {
		g.Title = cmp.Or(Capitalised(first.listing.general), g.Title)
		g.Subject, g.Gist = first.Name+" and "+grouped(len(group)-1)+" more", cmp.Or(first.listing.general, g.Title)
	}
	if !slices.ContainsFunc(group, func(f *findingJSON) bool { return f.Mend != first.Mend || len(f.Steps) > 0 }) {
		g.Mend = first.Mend
	}
	views := make([]findingView, len(group))
	for i, f := range group {
		if views[i] = v.finding(f); g.Mend != "" {
			views[i].Mend = ""
		}
	}
	g.Findings = listOf(views)
	return g
}

func (v findingsViewer) finding(f *findingJSON) findingView {
	view := findingView{
		Object: link{Text: f.object()}, Severity: f.Severity, Namespace: f.Namespace, Rule: f.Rule, Layer: f.Layer, Mend: f.Mend, Rest: cmp.Or(f.listing.brief, f.Message),
		Environments: f.Environments, Source: position(v.relative(f.File), f.Line), Details: f.Details,
	}
	if rest, ok := strings.CutPrefix(view.Rest, f.consequence); ok {
		view.Consequence, view.Rest = f.consequence+f.listing.caveat, rest
	}
	for _, step := range f.Steps {
		view.Steps = append(view.Steps, v.step(step))
	}
	if f.Change != "" {
		view.Tags = append(view.Tags, choose(f.Change == check.Worse, "worse than before", string(f.Change)))
	}
	open := ""
	if v.workloads[[2]string{f.Environment, f.object()}] {
		view.Object.Href, open = fragment("workload", f.object(), "env", f.Environment), f.object()
	}
	// A crash during a drain is tried only to find this, and has no place on the map.
	if s := f.Scenario; s != nil && len(s.WhileDraining) == 0 && len(v.workloads) > 0 {
		view.Failure = fragment("target", s.Targets[0], "mode", string(s.Mode), "open", open, "env", f.Environment)
	}
	return view
}
