package report

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/squall-k8s/squall/internal/change"
)

// Plan writes what would be done. With refusals it shows only how things stand.
func (s Sts) Plan(w io.Writer, plan *change.Plan) error {
	p := newPage(w, s.Style)
	if len(plan.Refusals) > 0 && len(plan.Templates) == 0 {
		return nil
	}
	p.line(piece{bold, stsName(plan.Request)})
	p.stsSizes(plan)
	if len(plan.Refusals) > 0 || plan.Idle() {
		return p.flush()
	}

	p.heading("Plan")
	number := 0
	step := func(text string) {
		number++
		p.sentence(plain, fmt.Sprintf("  %d. ", number), text)
	}
	step("save the journal in secret " + change.JournalName(plan.Request.Name))
	for _, pause := range plan.Pauses {
		step("pause " + refWords(pause.Owner) + ": " + pauseWords(pause))
	}
	if growing := plan.Growing(); growing > 0 {
		step("grow " + counted(growing, "claim") + ", which cannot be undone")
	}
	if len(plan.Changes) > 0 {
		step("delete the StatefulSet without its pods, and create it at once with")
		for _, d := range plan.Changes {
			p.line(piece{cyan, "       " + differenceWords(d)})
		}
		step("verify that it has adopted " + counted(len(plan.Pods), "pod"))
	}
	step(choose(len(plan.Pauses) > 0, "undo the pause, and ", "") + "remove the journal")
	p.line(piece{green, "No pod will be restarted."})
	p.stsNotes(plan.Notes)
	return p.flush()
}

// stsSizes sets what is declared, what the template says and what each claim has side by side.
func (p *page) stsSizes(plan *change.Plan) {
	var rows [][3]string
	for _, owner := range plan.Owners {
		if owner.Declared != "" && len(plan.Templates) > 0 {
			rows = append(rows, [3]string{owner.Kind + " " + owner.Name, owner.Declared, "declared in " + owner.Field})
		}
	}
	for _, t := range plan.Templates {
		rows = append(rows, [3]string{"template " + t.Name, t.Size.String(), choose(t.Size.Equal(t.Want), "has ", "becomes ") + t.Want.String()})
	}
	for _, c := range plan.Claims {
		rows = append(rows, [3]string{"claim " + c.Name, c.Capacity.String(), growthWords(c)})
	}
	var widths [2]int
	for _, row := range rows {
		widths = [2]int{max(widths[0], width(row[0])), max(widths[1], width(row[1]))}
	}
	for _, row := range rows {
		if len(plan.Refusals) > 0 && !strings.HasPrefix(row[2], "declared") {
			p.line(piece{plain, "  " + padded(row[0], widths[0]) + "  " + row[1]})
		} else {
			p.sentence(plain, "  "+padded(row[0], widths[0])+"  "+padded(row[1], widths[1])+"  ", row[2])
		}
	}
}

func (p *page) stsNotes(notes []change.Reason) {
	for _, note := range notes {
		p.sentence(yellow, "Note: ", noteWords(note)+".")
	}
}

// Pending writes what an unfinished run set out to do, and where it stands.
func (s Sts) Pending(w io.Writer, pending *change.Pending, abort bool) error {
	p, plan := newPage(w, s.Style), pending.Plan
	p.line(piece{bold, stsName(plan.Request)}, piece{plain, " has an unfinished change, begun " + pending.Started.UTC().Format("2006-01-02 15:04:05 MST")})
	for _, d := range plan.Changes {
		p.line(piece{cyan, "  " + differenceWords(d)})
	}
	if len(plan.Changes) == 0 && plan.Request.Size != nil {
		p.line(piece{cyan, "  claims grow to " + plan.Request.Size.String()})
	}
	for _, pause := range plan.Pauses {
		p.line(piece{plain, "  " + refWords(pause.Owner) + " is to be unpaused" + choose(pause.Guards, " once the change is made", "")})
	}
	if pending.Unowned {
		p.line(piece{red, "The StatefulSet is deleted, so nothing replaces a pod that dies."})
	}
	p.line(piece{plain, choose(abort, "The plan is to give the change up, and put the original back if it is missing.", "The plan is to finish it, or to put the original back if the new one is refused.")})
	return p.flush()
}

// Result writes how a command ended. What went wrong is for Problem to say.
func (s Sts) Result(w io.Writer, r *change.Result) error {
	p, name := newPage(w, s.Style), stsName(r.Request)
	switch r.Outcome {
	case change.Refused, change.Stopped:
		return nil
	case change.NothingToResume:
		p.line(piece{plain, name + ": nothing to resume"})
		if len(r.Notes) > 0 {
			p.sentence(yellow, "Note: ", "there is no such StatefulSet; check the name, and the namespace (-n).")
		}
		return p.flush()
	case change.Unchanged:
		if !r.Flawed() {
			p.line(piece{plain, "Nothing to do: " + choose(r.Request.File == nil, "it is as you ask already.", "it has the file's spec already.")})
			return p.flush()
		}
	case change.Planned:
		p.stsCommits(r, "Afterwards, commit this")
		p.line()
		p.line(piece{plain, "This was a dry run, and nothing was changed."})
		return p.flush()
	}

	p.heading(cmp.Or(map[change.Outcome]string{
		change.Changed: "Changed ", change.Unchanged: "Nothing more to change in ", change.Aborted: "Gave up the change of ",
	}[r.Outcome], "Could not change ") + name)
	if r.Rival != nil {
		p.sentence(yellow, "  ", rivalWords(r)+choose(r.Outcome == change.Changed, ", with the same change", ""))
	}
	kept, verified := 0, false
	for _, pod := range r.Pods {
		if verified = pod.Fate != ""; pod.Fate == change.Kept {
			kept++
		} else if verified {
			p.sentence(yellow, "  ", "pod "+pod.Name+" "+fateWords(pod.Fate))
		}
	}
	if verified {
		p.line(piece{choose(kept == len(r.Pods), green, plain), fmt.Sprintf("  %d of %s kept: same UID, adopted, ready, not restarted", kept, counted(len(r.Pods), "pod"))})
	}
	if r.Unowned > 0 && verified {
		p.line(piece{plain, "  the pods had no owner for " + choose(r.Approximate, "about "+span(r.Unowned), r.Unowned.Round(time.Millisecond).String())})
	}
	grown := map[string]int{}
	for _, c := range r.Claims {
		if c.Growth == change.Grown {
			grown[c.Want.String()]++
		} else if r.Outcome != change.Aborted {
			p.sentence(choose(c.Growth == change.NeedsRestart || c.Growth == change.Lost, yellow, plain), "  ", "claim "+c.Name+": "+growthWords(c))
		}
	}
	for _, c := range r.Claims {
		if size := c.Want.String(); grown[size] > 0 {
			p.line(piece{plain, "  " + counted(grown[size], "claim") + " at " + size})
			delete(grown, size)
		}
	}
	for _, pause := range r.Pauses {
		p.line(piece{plain, "  " + refWords(pause.Owner) + choose(len(r.Paused) == 0, " is as it was before", " is still paused")})
	}
	if slices.ContainsFunc(r.Claims, func(c change.Claim) bool { return c.Growth == change.NeedsRestart }) {
		p.sentence(yellow, "Note: ", "to use the new space, delete those claims' pods one at a time, when it suits you.")
	}
	p.stsNotes(slices.DeleteFunc(slices.Clone(r.Notes), func(n change.Reason) bool {
		return !slices.Contains([]change.Cause{change.HeldByOnDelete, change.ManagersLost, change.AlreadyPaused, change.LeftPaused, change.OwnerGone, change.OwnerUnconfirmed}, n.Cause)
	}))
	if len(r.Paused) > 0 {
		p.heading("Once the source and the cluster agree, undo the pause")
		for _, pause := range slices.Backward(r.Paused) {
			p.line(piece{cyan, "  $ " + s.unpause(pause)})
		}
	}
	if r.Outcome == change.Changed {
		p.stsCommits(r, "Commit this to Git")
	}
	return p.flush()
}

func rivalWords(r *change.Result) string {
	return cmp.Or(strings.Join(r.Rival, ", "), "someone else") + " created the StatefulSet again first"
}
