package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/squall-k8s/squall/internal/check"
	"github.com/squall-k8s/squall/internal/cluster"
	"github.com/squall-k8s/squall/internal/finding"
	"github.com/squall-k8s/squall/internal/sim"
)

// stories is one pack of failures, each told as `squall simulate` tells it.
type stories struct {
	Phrases pool[phrase] `json:"phrases"`
	Looks   pool[look]   `json:"looks"`
	Stories []story      `json:"stories"`
	c       *cluster.Cluster
}

type story struct {
	Headline shown `json:"headline"`
	Command  shown `json:"command"`
	// Outages are what others need and lose. Warnings and Notes stand before and after the rows.
	Outages  []shown `json:"outages"`
	Warnings []shown `json:"warnings"`
	Notes    []shown `json:"notes"`
	// Steps are those of nodes, machines and providers.
	Steps lines `json:"steps"`
	Rows  []row `json:"rows"`
}

// row is one workload in one failure.
type row struct {
	Workload cluster.WorkloadID `json:"w"`
	Look     int32              `json:"l"`
	Causes   lines              `json:"c,omitzero"`
	Steps    lines              `json:"s,omitzero"`
}

// lines holds three numbers for each line: a phrase, the ordinal of a pod of the row's workload, and a node.
type lines []int32

// phrase is a line with gaps for names, so that a million lines share a few thousand phrases.
type phrase struct {
	At   float64 `json:"at"`
	Time string  `json:"time,omitzero"`
	// Label is the kind of a step, or the rule of a cause.
	Label string `json:"label"`
	Text  string `json:"text"`
}

// The gaps of a phrase. Printable text holds no control characters, so filling them in gives back just that text.
const (
	podGap       = "\x01"
	nodeGap      = "\x02"
	namespaceGap = "\x03"
)

func storiesOf(r *check.Report, failures []*check.Failure, style Style) *stories {
	all := &stories{c: r.Cluster}
	for _, f := range failures {
		told := all.story(sceneOf(Simulation{Cluster: r.Cluster, Scenario: f.Scenario, Result: f.Result, Namespace: r.Namespace}), style)
		told.Command = shown(inContext(string(told.Command), r.Context))
		all.Stories = append(all.Stories, told)
	}
	return all
}

func (all *stories) story(s *scene, style Style) story {
	c, impacts := s.Cluster, s.byHarm()
	told := story{
		Headline: shown(Capitalised(s.headline(impacts)) + choose(s.Namespace == "", "", ", in namespace "+s.Namespace) + "."),
		Command:  shown(fmt.Sprintf("%s simulate %s %s", style.Program, s.Scenario.Mode, shellWord(s.Scenario.Targets[0]))),
		Outages:  allShown(s.outageLines(3)), Warnings: allShown(s.warnings()), Steps: lines{}, Rows: []row{},
	}
	steps := map[cluster.WorkloadID][]*sim.Step{}
	for i := range s.Result.Timeline {
		if step := &s.Result.Timeline[i]; step.Pod == cluster.None {
			told.Steps = all.addStep(told.Steps, step)
		} else {
			steps[c.Pods[step.Pod].Workload] = append(steps[c.Pods[step.Pod].Workload], step)
		}
	}
	// Whatever gives the failure its mark on the map comes first.
	slices.SortStableFunc(impacts, func(a, b sim.Impact) int { return cmp.Compare(toneOf(&b), toneOf(&a)) })
	var ownPods, notes []string
	for i := range impacts {
		if impact := &impacts[i]; hasRow(c, impact) {
			told.Rows = append(told.Rows, all.row(s, impact, steps[impact.Workload]))
		} else if belongsToNode(c, impact) {
			ownPods = append(ownPods, workloadName(&c.Workloads[impact.Workload]))
		}
	}
	if len(ownPods) > 0 {
		notes = append(notes, "Pods that belong to their node go with it: "+some(ownPods, 5)+".")
	}
	if s.Scenario.Repair != sim.NoRepair {
		notes = append(notes, healingWords(c))
	}
	told.Notes = allShown(append(notes, s.orderAssumptions()...))
	return told
}

func (s Simulation) warnings() (list []string) {
	if partlyRead(s.Cluster) {
		list = append(list, "Part of the input could not be read, so this may not be all that happens.")
	}
	if lost := claimNames(s.Cluster, s.Result.IdleDisksLost); len(lost) > 0 {
		list = append(list, "Data is lost from claims that no pod uses: "+some(lost, 20)+".")
	}
	if len(s.Result.Shortfalls) > 0 {
		list = append(list, "To make room for what is left Pending, "+additionWords(additions(s.Cluster, s.Result.Shortfalls))+".")
	}
	return list
}

// hasRow reports whether there is anything to tell of an impact.
func hasRow(c *cluster.Cluster, i *sim.Impact) bool { return !belongsToNode(c, i) && !unharmed(i) }

func (all *stories) row(s *scene, impact *sim.Impact, steps []*sim.Step) row {
	r := row{Workload: impact.Workload, Look: all.Looks.place(lookOf(s, impact, steps))}
	for _, group := range groupCauses(impact) {
		// The default toleration slows every workload alike, and the timeline shows it.
		if cause := group[0]; cause.Rule != finding.SlowEviction || !cause.Secondary {
			pod := cause.Pod
			if all.c.Pods[pod].Workload != impact.Workload {
				pod = cluster.None
			}
			r.Causes = all.add(r.Causes, phrase{Label: string(cause.Rule), Text: tell(all.c, impact, cause).why}, pod, cause.Node)
		}
	}
	for _, step := range steps {
		r.Steps = all.addStep(r.Steps, step)
	}
	for _, pod := range waitingOf(all.c, impact) {
		line := phrase{At: forever, Time: "in the end", Label: "left waiting", Text: podLabel(pod.Namespace, pod.Pod, pod.Replacement) + ": " + pod.Reason}
		r.Steps = all.add(r.Steps, line, pod.id, cluster.None)
	}
	return r
}

func (all *stories) addStep(to lines, step *sim.Step) lines {
	return all.add(to, phrase{seconds(step.At), span(step.At), string(step.What), stepWords(all.c, step)}, step.Pod, step.Node)
}

// add cuts the names of a pod and a node, either of which may be None, out of a line.
func (all *stories) add(to lines, line phrase, pod cluster.PodID, node cluster.NodeID) lines {
	line.Text = Printable(line.Text)
	cut := func(name, gap string) {
		if name != "" {
			line.Text = strings.ReplaceAll(line.Text, Printable(name), gap)
		}
	}
	ordinal := int32(0)
	if pod != cluster.None {
		p := &all.c.Pods[pod]
		w := &all.c.Workloads[p.Workload]
		ordinal = p.Ordinal
		cut(w.Namespace+"/"+p.Name, namespaceGap+"/"+podGap)
		cut(p.Name, podGap)
	}
	cut(nodeName(all.c, node), nodeGap)
	if !strings.Contains(line.Text, nodeGap) {
		node = 0 // which packs better
	}
	return append(to, all.Phrases.place(line), ordinal, int32(node))
}
