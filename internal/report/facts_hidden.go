package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"k8s.io/utils/ptr"

	"github.com/squall-k8s/squall/internal/drift/hidden"
	"github.com/squall-k8s/squall/internal/object"
	"github.com/squall-k8s/squall/internal/profile"
)

// evidence is what a finding shows beyond its sentences.
type evidence struct {
	tables []table
	// steps are shell commands.
	steps []string
}

// hiddenWords gathers the sentences on one object's chain.
type hiddenWords struct {
	*hidden.Drift
	evidence
	consequence string
	whys, mends []string
}

func tellHidden(d *hidden.Drift) (string, account, evidence) {
	w := &hiddenWords{Drift: d}
	for i := range d.Volumes {
		w.volume(&d.Volumes[i])
	}
	if len(d.Immutable) > 0 {
		w.immutable()
	}
	for _, count := range d.Counts {
		w.count(count)
	}
	for _, options := range d.Options {
		w.options(options)
	}
	for _, revision := range d.Revisions {
		w.revision(revision)
	}
	return w.consequence, account{strings.Join(w.whys, "; "), "what is declared is not what runs", strings.Join(w.mends, "; ")}, w.evidence
}

func (w *hiddenWords) say(consequence, why, mend string, steps ...string) {
	w.consequence, w.whys, w.steps = cmp.Or(w.consequence, consequence), append(w.whys, why), append(w.steps, steps...)
	if !slices.Contains(w.mends, mend) {
		w.mends = append(w.mends, mend)
	}
}

func (w *hiddenWords) isStatefulSet() bool { return w.Group == "apps" && w.Kind == "StatefulSet" }

func (w *hiddenWords) immutable() {
	const consequence = "Git's change can never apply"
	why := "the API server refuses to change " + some(w.Immutable, 3)
	switch {
	case w.isStatefulSet():
		w.say(consequence, why, "make the StatefulSet again from its manifest, which keeps its pods, or take the change back in Git",
			"squall sts recreate -f FILE -n "+shellWord(w.Namespace))
	case w.Kind == object.Claims.Info().Kind || w.Kind == object.Volumes.Info().Kind:
		w.say(consequence, why, "take the change back in Git, or copy the data to a new claim; deleting this one can destroy its data")
	default:
		w.say(consequence, why, "take the change back in Git, or delete the object, with any pods that it has, and apply it again",
			kubectl("delete", qualified(w.Group, w.Kind), w.Namespace, w.Name))
	}
}

// qualified is a kind as kubectl takes it. The groups that Kubernetes started with need no naming.
func qualified(group, kind string) string {
	return kind + choose(strings.Contains(group, ".") && !strings.HasSuffix(group, ".k8s.io"), "."+group, "")
}

func (w *hiddenWords) count(c hidden.Count) {
	child := strings.ToLower(string(c.Kind)) + " " + c.Name
	why := fmt.Sprintf("it states %s, and %s has %d", counted(c.Stated, "pod"), child, c.Actual)
	switch {
	case c.Absent:
		why = fmt.Sprintf("it states %s, and there is no %s", counted(c.Stated, "pod"), child)
	case c.Kind == profile.OwnPods:
		why = fmt.Sprintf("it states %s, and has %d", counted(c.Stated, "pod"), c.Actual)
	}
	mend := "see why its operator has not followed"
	if c.Absent && c.Kind == profile.StatefulSet && !ptr.Deref(w.Operator.Recreates, true) {
		mend = "its operator does not make a StatefulSet again, so restore it from a saved copy"
	}
	w.say("has not the pods that it declares", why, mend, w.describe())
}

func (w *hiddenWords) describe() string {
	return kubectl("describe", qualified(w.Group, w.Kind), w.Namespace, w.Name)
}

func (w *hiddenWords) options(o hidden.Options) {
	t := table{Columns: []string{"setting", o.Field, "configmap/" + o.ConfigMap}}
	shown := func(value *string) string { return cmp.Or(ptr.Deref(value, "(not set)"), "(set)") }
	var names []string
	for _, s := range o.Settings {
		t.add(s.Name, shown(s.Stated), shown(s.Rendered))
		names = append(names, s.Name)
	}
	w.tables = append(w.tables, t)
	w.say("runs on other settings than it declares", fmt.Sprintf("%s has not reached ConfigMap %s (%s)", o.Field, o.ConfigMap, some(names, 3)),
		fmt.Sprintf("copy %s into the ConfigMap's %s, and restart the pods one at a time", o.Field, o.Key),
		kubectl("edit", "configmap", w.Namespace, o.ConfigMap))
}

func (w *hiddenWords) revision(r hidden.Revision) {
	const consequence = "runs an old revision"
	kind := r.Kind.Info().Kind
	behind := fmt.Sprintf("%d of %s of %s %s %s behind its template", r.Old, counted(r.Total, "pod"), strings.ToLower(kind), r.Name, choose(r.Old == 1, "is", "are"))
	if len(r.Pods) > 0 {
		t := table{Columns: []string{"pod", "revision", "template"}}
		for _, pod := range r.Pods {
			t.add(pod.Name, pod.Revision, r.Current)
		}
		w.tables = append(w.tables, t)
	}
	switch {
	case w.Kind != kind:
		w.say(consequence, behind, "its operator decides when they are replaced, so see why it has not", w.describe())
	case r.Partition:
		w.say(consequence, behind+", and a partition holds them there", "lower the partition, in Git too, which restarts them one at a time",
			kubectl("patch", kind, w.Namespace, r.Name, "-p", shellWord(`{"spec":{"updateStrategy":{"rollingUpdate":{"partition":0}}}}`)))
	default:
		var steps []string
		for _, pod := range r.Pods {
			steps = append(steps, kubectl("delete", "pod", w.Namespace, pod.Name)+" && "+
				kubectl("wait", "pod", w.Namespace, pod.Name, "--for=create")+" && "+kubectl("wait", "pod", w.Namespace, pod.Name, "--for=condition=Ready", "--timeout=10m"))
		}
		w.say(consequence, behind+", and under OnDelete nothing replaces them", "delete those pods one at a time, and any primary last", steps...)
	}
}

func hiddenGaps(r *hidden.Report) (list []gap) {
	if len(r.Unread) > 0 {
		kinds := make([]string, len(r.Unread))
		for i, kind := range r.Unread {
			kinds[i] = kind.Info().Kind + "s"
		}
		list = append(list, gap{Subject: "whether something will mount an unused claim", Reason: "the input holds no " + strings.Join(kinds, " or ")})
	}
	if r.Outdated {
		list = append(list, gap{Subject: "sizes and settings against what operators' resources declare", Reason: "this snapshot's format did not keep them; save it again"})
	}
	return list
}
