// Package serve checks on an interval, and serves the last good result with word of how stale it is.
package serve

import (
	"sync"
	"time"

	"github.com/squall-k8s/squall/internal/report"
)

// state is all that outlasts a check.
type state struct {
	interval time.Duration
	// longestAge is how old a result gets while all goes well.
	longestAge time.Duration
	version    string

	mu     sync.Mutex
	latest report.Attempt
	counts map[report.Ending]int
	// complete is the last result that read everything, and partial the last that did not, if that is newer.
	complete, partial        *report.Served
	lastSuccess, lastPartial time.Time
}

func newState(options *Options) *state {
	return &state{interval: options.Interval, longestAge: options.Interval + options.Timeout, version: options.Style.Version, counts: map[report.Ending]int{}}
}

// record takes a nil result for a check that failed.
func (s *state) record(attempt report.Attempt, result *report.Served) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.latest = attempt
	s.counts[attempt.Ending]++
	switch attempt.Ending {
	case report.EndedOK:
		// Ages go by the wall clock, as the monotonic one stands still while a machine sleeps.
		s.complete, s.partial, s.lastSuccess = result, nil, attempt.EndedAt.Round(0)
	case report.EndedPartial:
		s.partial, s.lastPartial = result, attempt.EndedAt
	}
}

// watch shows the last complete result, or a partial one if there is no other or preferPartial asks for it.
func (s *state) watch(now time.Time, preferPartial bool) *report.Watch {
	s.mu.Lock()
	defer s.mu.Unlock()
	w := &report.Watch{
		Shown: s.complete, ShownAt: s.lastSuccess, Latest: s.latest, LastSuccess: s.lastSuccess, Interval: s.interval, Version: s.version,
		OK: s.counts[report.EndedOK], Partial: s.counts[report.EndedPartial], Failed: s.counts[report.EndedFailed],
	}
	if s.partial != nil && (s.complete == nil || preferPartial) {
		w.Shown, w.ShownAt = s.partial, s.lastPartial
	} else if s.partial != nil {
		w.PartialLink = "?" + partialQuery
	}
	switch {
	case s.latest.Ending == "":
		w.Staleness = report.StaleStarting
	case s.latest.Ending == report.EndedFailed:
		w.Staleness = report.StaleFailed
	case s.latest.Ending == report.EndedPartial:
		w.Staleness = report.StalePartial
	case now.Sub(s.lastSuccess) > s.longestAge:
		w.Staleness = report.StaleOverdue
	}
	return w
}
