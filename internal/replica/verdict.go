package replica

import (
	"slices"
	"time"

	"github.com/squall-k8s/squall/internal/finding"
)

// State is the answer.
type State string

// The states.
const (
	Healthy State = "healthy"
	Lagging State = "lagging"
	// CanResume: it is stopped, and starting it is all that it takes.
	CanResume State = "can-resume"
	// Blocked: the source has what it needs, but a fault must be mended first.
	Blocked      State = "blocked"
	NeedsRebuild State = "needs-rebuild"
	Unknown      State = "unknown"
)

// Reason is the main fact behind a state.
type Reason string

// The reasons of a replica that runs, as far as is known.
const (
	Following      Reason = "following"
	Behind         Reason = "behind"
	Delayed        Reason = "delayed"
	Stalled        Reason = "stalled"
	ArchiveOnly    Reason = "archive-only"
	Restoring      Reason = "restoring"
	OtherSource    Reason = "other-source"
	StatusHidden   Reason = "status-hidden"
	SlotUnused     Reason = "slot-unused"
	ReplayingLocal Reason = "replaying-local-wal"
)

// The reasons of a replica that does not run.
const (
	Stopped        Reason = "stopped"
	Paused         Reason = "paused"
	Disconnected   Reason = "disconnected"
	CannotConnect  Reason = "cannot-connect"
	ReceiverError  Reason = "receiver-error"
	ApplierError   Reason = "applier-error"
	SourceSettings Reason = "source-settings"
	SameServerID   Reason = "same-server-id"
	PositionPurged Reason = "position-purged"
	SlotMissing    Reason = "slot-missing"
	SlotLost       Reason = "slot-lost"
	RecoveryTarget Reason = "recovery-target"
	NeedsArchive   Reason = "needs-archive"
	Purged         Reason = "purged"
	Ahead          Reason = "ahead"
	Diverged       Reason = "diverged"
	Promoted       Reason = "promoted"
)

func (r Reason) stopped() bool {
	return !slices.Contains([]Reason{Following, Behind, Delayed, Stalled, ArchiveOnly, Restoring, OtherSource, StatusHidden, SlotUnused, ReplayingLocal}, r)
}

// Verdict is the judgement of one stream of changes.
type Verdict struct {
	Channel, Slot string
	State         State
	Reason        Reason
	// Errno is MySQL's number for the error behind the reason. Its text is never kept, as it can quote rows.
	Errno int
	// Lag is nil if it could not be measured. It includes Delay, which the replica is set to keep.
	Lag      *time.Duration
	Delay    time.Duration
	Margin   Margin
	Evidence []Fact
	// Warnings hold whatever the state. Gaps were not read, and Assumptions cannot be.
	Warnings, Gaps, Assumptions []Note
}

// Margin is how much may pass, at the least, before the source drops what the replica needs next. The zero value
// is unknown.
type Margin struct {
	// Setting is what limits it, or would.
	Setting   string
	Unlimited bool
	Time      *time.Duration
	Bytes     *int64
	// CaughtUp says that the replica streams and has received all, so the margin runs only once it stops doing so.
	CaughtUp bool
}

// Spent says that the source is free to drop it now.
func (m Margin) Spent() bool {
	return m.Time != nil && *m.Time <= 0 || m.Bytes != nil && *m.Bytes <= 0
}

// Fact is a value that a server gave, under the server's name for it where it has one.
type Fact struct{ On, Name, Value string }

// Note is a remark on a verdict. Detail is the data that it is about.
type Note struct {
	Kind   NoteKind
	Detail string
}

// NoteKind names a remark.
type NoteKind string

// Warnings.
const (
	Errant         NoteKind = "errant-transactions"
	RelayOnly      NoteKind = "relay-log-only"
	SourceReplaced NoteKind = "source-replaced"
	AlsoPaused     NoteKind = "paused"
)

// Gaps.
const (
	NoSource          NoteKind = "no-source"
	SourceUnread      NoteKind = "source-unread"
	ReplicaUnread     NoteKind = "replica-unread"
	SourceUnconfirmed NoteKind = "source-unconfirmed"
	ReplicaGrant      NoteKind = "replica-grant"
	SourceGrant       NoteKind = "source-grant"
	NoPosition        NoteKind = "no-position"
	LogUnreadable     NoteKind = "log-unreadable"
	NoLastReceived    NoteKind = "no-last-received"
	PastFork          NoteKind = "past-fork"
)

// Assumptions.
const (
	SameLogs     NoteKind = "same-logs"
	SameUpstream NoteKind = "same-upstream"
	SameTimeline NoteKind = "same-timeline"
	SameSlot     NoteKind = "same-slot"
)

// Severity is 0 for a replica with nothing known to be wrong. Lag ranks as the caller says.
func (v *Verdict) Severity(lagging finding.Severity) finding.Severity {
	var severity finding.Severity
	switch {
	case v.State == NeedsRebuild:
		return finding.Critical
	case v.Reason.stopped(), v.Reason == Stalled, v.State == Lagging && v.Margin.Spent() && !v.Margin.CaughtUp:
		return finding.High
	case v.State == Lagging && v.Reason != Delayed:
		severity = lagging
	case v.Reason == Delayed, v.Margin.Spent():
		severity = finding.Low
	}
	if len(v.Warnings) > 0 {
		severity = max(severity, finding.Medium)
	}
	return severity
}

func (v *Verdict) saw(on role, name, value string) {
	if value != "" {
		v.Evidence = append(v.Evidence, Fact{string(on), name, value})
	}
}

func (v *Verdict) warn(kind NoteKind, detail string) {
	v.Warnings = append(v.Warnings, Note{kind, detail})
}

func (v *Verdict) assume(kind NoteKind) { v.Assumptions = append(v.Assumptions, Note{Kind: kind}) }

func (v *Verdict) lacks(kind NoteKind, detail string) {
	if gap := (Note{kind, detail}); !slices.Contains(v.Gaps, gap) {
		v.Gaps = append(v.Gaps, gap)
	}
}

// conclude sets the answer. Every state that reassures needs proof that the source has what the replica needs, and
// this is the one place that holds them to it.
func (v *Verdict) conclude(state State, reason Reason, proven bool) {
	if !proven && (state == Healthy || state == CanResume || state == Blocked) {
		state = Unknown
	}
	if state == NeedsRebuild || reason == NeedsArchive {
		v.Margin = Margin{}
	}
	v.State, v.Reason = state, reason
}

// concludeOnTime is for a replica that has more to apply, and is no later than its delay and maxLag together allow.
// One that holds changes back for longer than maxLag does so on purpose, but its data is no fresher for that.
func (v *Verdict) concludeOnTime(maxLag time.Duration, proven bool) {
	if v.Lag != nil && *v.Lag > maxLag || v.Delay > maxLag && (proven || v.Lag != nil && *v.Lag > 0) {
		v.conclude(Lagging, Delayed, proven)
		return
	}
	v.conclude(Healthy, Following, proven)
}

// Incomplete says that the state is not known, or that a server that was named was not read.
func (v *Verdict) Incomplete() bool {
	return v.State == Unknown || slices.ContainsFunc(v.Gaps, Note.Unread)
}

// Unread says that the note is of a server that was named and not read. Its Detail is then the error.
func (n Note) Unread() bool { return n.Kind == SourceUnread || n.Kind == ReplicaUnread }
