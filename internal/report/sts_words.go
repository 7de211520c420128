package report

import (
	"cmp"
	"encoding/json"
	"strings"

	"github.com/squall-k8s/squall/internal/change"
)

// Sts words what squall sts plans and does.
type Sts struct {
	Style
	// Connection holds the flags that a later command needs in order to reach the same cluster.
	Connection []string
}

func (s Sts) command(program, namespace string, words ...string) string {
	if namespace != "" {
		words = append(words, "-n", namespace)
	}
	words = append(words, s.Connection...)
	for i := range words {
		words[i] = shellWord(words[i])
	}
	return program + " " + strings.Join(words, " ")
}

func (s Sts) resume(request change.Request) string {
	return "`" + s.command(s.Program, request.Namespace, "sts", "resume", request.Name) + "`"
}

// unpause is for a pause that outlasts the journal, which alone knew what the field held before.
func (s Sts) unpause(p change.Pause) string {
	return s.command("kubectl", p.Owner.Namespace, "patch", p.Owner.QualifiedResource()+"/"+p.Owner.Name, "--type", "merge", "-p", string(p.Patch(p.Before)))
}

func stsName(request change.Request) string {
	return "statefulset " + request.Namespace + "/" + request.Name
}

func refWords(ref change.Ref) string {
	kind := cmp.Or(map[string]string{
		change.Application: "Argo CD Application", change.Kustomization: "Flux Kustomization", change.HelmRelease: "Flux HelmRelease", change.Release: "Helm release",
	}[ref.Kind], ref.Kind)
	return kind + " " + strings.TrimPrefix(ref.Namespace+"/"+ref.Name, "/")
}

func pauseWords(p change.Pause) string {
	field := strings.Join(p.Path, ".")
	if p.Value == nil {
		return "remove " + field
	}
	value, _ := json.Marshal(p.Value) // it was decoded from JSON, or is a constant
	return "set " + field + " to " + string(value)
}

func differenceWords(d change.Difference) string {
	if d.From == "" && d.To == "" {
		return d.Path
	}
	return d.Path + ": " + cmp.Or(d.From, "unset") + " → " + cmp.Or(d.To, "unset")
}

func growthWords(c change.Claim) string {
	want := c.Want.String()
	return map[change.Growth]string{
		change.ToGrow:            "grows to " + want + choose(c.Mounted, "", " (scaled away)"),
		change.Requested:         "asks for " + want + "; waiting for a resizer",
		change.Resizing:          "its volume is growing to " + want,
		change.Failing:           "its driver failed to grow it, and will try again",
		change.Infeasible:        "its driver cannot grow it to " + want,
		change.FileSystemPending: "its volume has grown; waiting for its file system, which some drivers grow only when the pod restarts",
		change.NeedsRestart:      "its volume has grown, but its file system has not: this driver seems to need a restart of the pod",
		change.GrowsOnMount:      "its volume has grown, and its file system follows when a pod next mounts it",
		change.Grown:             "has " + want,
		change.Larger:            "is larger already, and is left alone",
		change.Foreign:           "only looks like one of its claims, and is left alone",
		change.Lost:              "was deleted by someone else",
	}[c.Growth] + choose(c.Detail == "", "", ": "+c.Detail)
}

func fateWords(fate change.Fate) string {
	return map[change.Fate]string{
		change.Restarted: "is the same pod, but a container of it has restarted",
		change.Replaced:  "died during the change, and has been replaced",
		change.Missing:   "died during the change, and has not been replaced yet",
		change.Unadopted: "has not been adopted by the new StatefulSet",
		change.Unready:   "is not ready",
		change.Outdated:  "does not match the new pod template, and will be replaced unless the strategy is OnDelete",
	}[fate]
}

// Event returns a line of progress.
func (s Sts) Event(e change.Event) string {
	return Printable(map[change.Step]string{
		change.Waiting:   "making sure that the last run is dead: " + e.Holder,
		change.Journaled: "saved the journal",
		change.Pausing:   "pausing " + refWords(e.Object),
		change.Growing:   "claim " + e.Claim.Name + ": " + growthWords(e.Claim),
		change.Replacing: "recreating the StatefulSet; Ctrl-C now waits for that",
		change.Verifying: "verifying the pods",
		change.Unpausing: "unpausing " + refWords(e.Object),
	}[e.Step])
}
