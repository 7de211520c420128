package report

import (
	"io"
	"strings"

	"github.com/squall-k8s/squall/internal/change"
)

type stsJSON struct {
	SchemaVersion int                 `json:"schemaVersion"`
	Namespace     string              `json:"namespace"`
	Name          string              `json:"name"`
	Outcome       change.Outcome      `json:"outcome"`
	Error         string              `json:"error,omitempty"`
	Refusals      []stsReasonJSON     `json:"refusals"`
	Notes         []stsReasonJSON     `json:"notes"`
	Changes       []change.Difference `json:"changes"`
	Claims        []change.Claim      `json:"claims"`
	Pods          []change.Pod        `json:"pods"`
	Owners        []change.Owner      `json:"owners"`
	Pauses        []stsPauseJSON      `json:"pauses"`
	Rival         []string            `json:"rival,omitzero"`
	// UnownedSeconds is null if the StatefulSet was not recreated.
	UnownedSeconds *float64     `json:"unownedSeconds"`
	Commit         []commitJSON `json:"commit"`
}

type stsReasonJSON struct {
	Cause   change.Cause `json:"cause"`
	Message string       `json:"message"`
	Next    string       `json:"next,omitempty"`
}

type stsPauseJSON struct {
	Owner change.Ref `json:"owner"`
	Field string     `json:"field"`
	// Undo is the command that lifts a pause which is still in place.
	Undo string `json:"undo,omitempty"`
}

// JSON writes the plan and how it ended as one document.
func (s Sts) JSON(w io.Writer, r *change.Result) error {
	reasons := func(list []change.Reason) []stsReasonJSON {
		worded := make([]stsReasonJSON, len(list))
		for i, reason := range list {
			worded[i].Cause = reason.Cause
			worded[i].Message, worded[i].Next = s.reasonWords(r.Request, reason)
		}
		return worded
	}
	d := stsJSON{
		SchemaVersion: SchemaVersion, Namespace: r.Request.Namespace, Name: r.Request.Name, Outcome: r.Outcome, Error: s.Problem(r),
		Refusals: reasons(r.Refusals), Notes: reasons(r.Notes), Rival: r.Rival, Pauses: []stsPauseJSON{}, Commit: []commitJSON{},
		Changes: append([]change.Difference{}, r.Changes...), Claims: append([]change.Claim{}, r.Claims...),
		Pods: append([]change.Pod{}, r.Pods...), Owners: append([]change.Owner{}, r.Owners...),
	}
	// Pauses are undone last first, so those that are left lead the list.
	for i, pause := range r.Pauses {
		d.Pauses = append(d.Pauses, stsPauseJSON{pause.Owner, strings.Join(pause.Path, "."), choose(i < len(r.Paused), s.unpause(pause), "")})
	}
	if r.Unowned > 0 {
		d.UnownedSeconds = new(float64(r.Unowned.Milliseconds()) / 1000)
	}
	if r.Outcome == change.Changed || r.Outcome == change.Planned {
		d.Commit = commits(r.Plan)
	}
	return JSON(w, d)
}
