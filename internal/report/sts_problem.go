package report

import (
	"cmp"
	"slices"
	"strings"

	"github.com/squall-k8s/squall/internal/change"
)

// Problem says what went wrong, what state things are in, and the next step. It is empty if the job was done.
func (s Sts) Problem(r *change.Result) string {
	var causes, lines []string
	for _, refusal := range r.Refusals {
		message, next := s.reasonWords(r.Request, refusal)
		causes, lines = append(causes, message), append(lines, "- "+message, "→ "+next)
	}
	name := stsName(r.Request) + ": "
	switch r.Outcome {
	case change.Refused:
		if len(causes) == 1 {
			return name + causes[0] + "; nothing was changed\n" + strings.TrimPrefix(lines[1], "→ ")
		}
		return name + "refused for " + counted(len(causes), "reason") + "; nothing was changed\n" + strings.Join(lines, "\n")
	case change.Restored:
		return name + "the new StatefulSet was refused, so the original is back" + choose(r.Failure == "", "", ": "+r.Failure) + "\nmend that, and run the same command again"
	case change.Overtaken:
		return name + rivalWords(r) + ", without the change\npause that or change its source, and run the same command again"
	case change.Stopped:
		return name + strings.Join(s.stopLines(r, lines), "\n")
	}
	return ""
}

func (s Sts) stopLines(r *change.Result, refusals []string) []string {
	lines := append([]string{"stopped: " + cmp.Or(r.Failure, choose(r.Interrupted, "interrupted", ""), choose(r.Stalled, "the resize has stalled", "it is not safe to go on"))}, refusals...)
	unanswered := false
	for _, c := range r.Claims {
		if r.Stalled && c.Growth != change.Grown && c.Growth != change.Larger && c.Growth != change.Foreign {
			lines = append(lines, "- claim "+c.Name+": "+growthWords(c))
			unanswered = unanswered || c.Growth == change.Requested
		}
	}
	if unanswered {
		lines = append(lines, "a class may allow expansion that its driver lacks: check that the driver runs a resizer")
	} else if r.Stalled && slices.ContainsFunc(r.Claims, func(c change.Claim) bool { return c.Growth == change.Infeasible }) {
		lines = append(lines, "make room for it, or give up and ask for less")
	} else if r.Stalled {
		lines = append(lines, "see the logs of the driver's resizer; some drivers grow only volumes that no pod uses")
	}
	for _, pause := range r.Paused {
		lines = append(lines, refWords(pause.Owner)+choose(pause.Guards, " stays paused, lest it replace the StatefulSet with its pods", " may still be paused"))
	}
	if slices.ContainsFunc(r.Refusals, func(r change.Reason) bool { return r.Cause == change.NotFound || r.Cause == change.BeingDeleted }) {
		return []string{
			"stopped: someone else has deleted it",
			"if its pods still run, " + s.resume(r.Request) + " creates it again; to give up and remove the journal, add --abort",
		}
	}
	if r.Exposed {
		return append(lines, "the StatefulSet may be deleted: its pods and claims are kept, but nothing replaces a pod that dies",
			"run "+s.resume(r.Request)+" now; the manifests are in secret "+change.JournalName(r.Request.Name))
	}
	return append(lines, "the StatefulSet is in place, and squall has deleted no pod or claim", "to go on, run "+s.resume(r.Request)+"; to give up, add --abort")
}
