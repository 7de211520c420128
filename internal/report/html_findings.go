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
	Waived, Mended                []findingView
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
	// First are shown at once, and Rest on demand.
	First, Rest []findingView
	covered     bool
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
}

// findingsAtOnce is how many findings of a group are shown before anyone asks for more.
const findingsAtOnce = 5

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
	for i := range d.Waived {
		waived := viewer.finding(&d.Waived[i].findingJSON)
		waived.Justified, rules[string(waived.Rule)] = d.Waived[i].justification(), true
		v.Waived = append(v.Waived, waived)
	}
	for i := range d.Mended {
		mended := viewer.finding(&d.Mended[i])
		mended.Failure, mended.Mend, mended.Details, mended.Steps, rules[string(mended.Rule)] = "", "", nil, nil, true
		v.Mended = append(v.Mended, mended)
	}
	v.Rules = d.rulePages(rules)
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
	g.Subject, g.Gist = first.object(), cmp.Or(first.consequence, g.Title)
	if len(group) > 1 {
		g.Title = cmp.Or(capitalised(first.listing.general), g.Title)
		g.Subject, g.Gist = g.Subject+" and "+grouped(len(group)-1)+" more", cmp.Or(first.listing.general, g.Title)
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
	at := choose(len(views) <= findingsAtOnce+1, len(views), findingsAtOnce)
	g.First, g.Rest = views[:at], views[at:]
	return g
}

func (v findingsViewer) finding(f *findingJSON) findingView {
	view := findingView{
		Object: link{Text: f.object()}, Severity: f.Severity, Namespace: f.Namespace, Rule: f.Rule, Layer: f.Layer, Mend: f.Mend, Rest: f.Message,
		Environments: f.Environments, Source: position(v.relative(f.File), f.Line), Details: f.Details,
	}
	if rest, ok := strings.CutPrefix(f.Message, f.consequence); ok {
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
