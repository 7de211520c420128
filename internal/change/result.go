package change

import (
	"slices"
	"time"
)

// Result is how a command ended.
type Result struct {
	// Plan is the last one that was made, with its pods and claims as they were last seen.
	*Plan
	Outcome Outcome
	// Unowned is the time from sending the delete until the new StatefulSet was seen to own the pods, or 0 if it was not
	// deleted. If Approximate, it spans two runs and was read from different clocks.
	Unowned     time.Duration
	Approximate bool
	// Rival names the field managers of a StatefulSet that someone else created first.
	Rival []string
	// Failure is why it stopped, or why the original was put back. It is empty where Plan's refusals or claims say why.
	Failure string
	// Interrupted says that the user stopped it, and Stalled that the claims did.
	Interrupted, Stalled bool
	// Exposed says that it stopped while the pods may have no owner, and Paused lists what it has not unpaused.
	Exposed bool
	Paused  []Pause
}

// Outcome is the state that a command leaves things in. Scripts see these names.
type Outcome string

// The outcomes. Only Stopped leaves a journal.
const (
	// Planned is the end of a dry run.
	Planned   Outcome = "planned"
	Refused   Outcome = "refused"
	Unchanged Outcome = "unchanged"
	Changed   Outcome = "changed"
	// Restored has the original back, as the server would not take the new one.
	Restored Outcome = "restored"
	// Overtaken has a StatefulSet that someone else created, without the change.
	Overtaken       Outcome = "overtaken"
	Stopped         Outcome = "stopped"
	Aborted         Outcome = "aborted"
	NothingToResume Outcome = "nothing-to-resume"
)

// Flawed reports whether a pod, a claim or the StatefulSet needs someone's attention.
func (r *Result) Flawed() bool {
	return slices.ContainsFunc(r.Pods, func(p Pod) bool { return p.Fate != "" && p.Fate != Kept }) ||
		slices.ContainsFunc(r.Claims, func(c Claim) bool { return c.Growth == NeedsRestart || c.Growth == Lost }) ||
		slices.ContainsFunc(r.Notes, func(n Reason) bool {
			return n.Cause == HeldByOnDelete || n.Cause == ManagersLost || n.Cause == OwnerGone || n.Cause == OwnerUnconfirmed
		})
}
