package report

import (
	"strings"
	"time"

	"github.com/squall-k8s/squall/internal/object"
)

// Ending is how one of a server's checks ended.
type Ending string

// The endings.
const (
	EndedOK Ending = "ok"
	// EndedPartial gave a result, but could not read part of the input.
	EndedPartial Ending = "partial"
	EndedFailed  Ending = "failed"
)

// Staleness is why what a server shows is not to be trusted.
type Staleness string

// The causes. Fresh is none.
const (
	Fresh         Staleness = ""
	StaleStarting Staleness = "starting"
	StaleFailed   Staleness = "failed"
	StalePartial  Staleness = "partial"
	StaleOverdue  Staleness = "overdue"
)

// Attempt is a check that has ended.
type Attempt struct {
	Ending   Ending
	EndedAt  time.Time
	Duration time.Duration
	// Failure is the error of one that failed, and Unread what a partial one could not read.
	Failure string
	Unread  []object.Problem
}

// Watch is what a server knows at one moment.
type Watch struct {
	Staleness Staleness
	// Shown is nil until a check has given a result.
	Shown   *Served
	ShownAt time.Time
	// PartialLink leads to a partial result that is newer than Shown, or is "".
	PartialLink string
	// Latest is zero until the first check has ended, and LastSuccess until one was complete.
	Latest              Attempt
	LastSuccess         time.Time
	OK, Partial, Failed int
	Interval            time.Duration
	Version             string
}

func moment(t time.Time) string { return t.UTC().Format("2006-01-02 15:04:05 UTC") }

// Sentence says how far to trust what is shown.
func (w *Watch) Sentence() string {
	latest := "The check of " + moment(w.Latest.EndedAt)
	var why string
	switch w.Staleness {
	case Fresh:
		return "Checked at " + moment(w.ShownAt) + ", and every " + span(max(w.Interval, time.Second)) + ". Reload for the latest."
	case StaleStarting:
		return "The first check has not ended yet."
	case StaleOverdue:
		why = "A check is overdue."
	case StaleFailed:
		why = latest + " failed."
	case StalePartial:
		why = latest + " could not read " + counted(len(w.Latest.Unread), "part") + " of the input."
	}
	switch {
	case w.Shown == nil:
		return why + " No check has given a result."
	case w.Shown.partial:
		return why + " This is the partial result of " + moment(w.ShownAt) + ", so findings may be missing."
	}
	return why + " This is the last complete result, of " + moment(w.ShownAt) + "."
}

// Causes has a line for each thing that went wrong.
func (a *Attempt) Causes() (lines []string) {
	const mostShown = 10
	for line := range strings.Lines(a.Failure) {
		lines = append(lines, strings.TrimSpace(line))
	}
	for _, g := range unreadGaps(a.Unread) {
		lines = append(lines, g.sentence())
	}
	if len(lines) > mostShown+1 {
		lines = append(lines[:mostShown], "and "+grouped(len(lines)-mostShown)+" more")
	}
	for i := range lines {
		lines[i] = clipped(lines[i])
	}
	return lines
}
