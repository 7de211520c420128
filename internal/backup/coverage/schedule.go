package coverage

import (
	"strings"
	"time"

	"github.com/robfig/cron/v3"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/squall-k8s/squall/internal/object"
)

// The fields of a schedule. CloudNativePG puts seconds first, so there "0 0 * * *" means every hour.
const (
	standardCron = cron.Minute | cron.Hour | cron.Dom | cron.Month | cron.Dow | cron.Descriptor
	secondsCron  = cron.Second | cron.Minute | cron.Hour | cron.Dom | cron.Month | cron.DowOptional | cron.Descriptor
)

// anyValue is the bit that robfig/cron sets in a field that is written as * or ?.
const anyValue = 1 << 63

// longestGap returns the longest time between two runs, so that a weekend does not make a weekday schedule late.
// It is 0 for a schedule that cannot be read or never runs.
func longestGap(text string, fields cron.ParseOption) (longest time.Duration) {
	// A zone moves every run alike, and looking it up would make the answer depend on the machine.
	if text = strings.TrimSpace(text); strings.HasPrefix(text, "TZ=") || strings.HasPrefix(text, "CRON_TZ=") {
		_, text, _ = strings.Cut(text, " ")
	}
	if strings.Contains(text, "=") {
		return 0
	}
	parsed, err := cron.NewParser(fields).Parse(strings.TrimSpace(text))
	if err != nil {
		return 0
	}
	spec, byFields := parsed.(*cron.SpecSchedule)
	if !byFields {
		return parsed.(cron.ConstantDelaySchedule).Delay
	}
	// Every day on which it runs has the same runs, so one day is walked run by run, and the rest day by day.
	const day, years = 24 * time.Hour, 5
	first := spec.Next(time.Date(2023, time.January, 1, 0, 0, 0, 0, time.UTC).Add(-time.Second))
	if first.IsZero() {
		return 0
	}
	last := first
	for next := spec.Next(last); next.Truncate(day).Equal(first.Truncate(day)); last, next = next, spec.Next(next) {
		longest = max(longest, next.Sub(last))
	}
	end := first.AddDate(years, 0, 0)
	if spec.Dom&spec.Month&anyValue != 0 {
		end = first.Add(8 * day) // every week is alike
	}
	for last.Before(end) {
		next := spec.Next(last)
		if next.IsZero() {
			break
		}
		longest = max(longest, next.Sub(last))
		last = next.Add(last.Sub(last.Truncate(day)) - first.Sub(first.Truncate(day)))
	}
	return longest
}

func idOf(kind object.Kind, meta *metav1.ObjectMeta) ID {
	return ID{kind, object.Key{Namespace: meta.Namespace, Name: meta.Name}}
}

func (a *assessment) addSchedule(kind object.Kind, meta *metav1.ObjectMeta, text string, fields cron.ParseOption) *Schedule {
	s := &Schedule{ID: idOf(kind, meta), Cron: text, Interval: longestGap(text, fields), created: meta.CreationTimestamp.Time}
	if s.Interval == 0 {
		s.Fault = Invalid
	}
	a.Schedules = append(a.Schedules, s)
	return s
}

// saw notes one of a schedule's backups. A nil schedule takes no notice.
func (s *Schedule) saw(run Run, ended bool) {
	if s == nil {
		return
	}
	if run.At.After(s.LastRun) {
		s.LastRun = run.At
	}
	if ended && !run.At.Before(s.Latest.At) {
		s.Latest = run
	}
}

// overdue reports whether a schedule should have begun a backup by now.
func (s *Schedule) overdue(now time.Time) bool {
	since := later(s.LastRun, s.created)
	return !since.IsZero() && now.Sub(since) > 2*s.Interval
}

// Halted reports whether no new copy is to be expected of the schedule.
func (s *Schedule) Halted() bool {
	return s.Fault != Sound && s.Fault != PartlyFailing || s.Location != nil && s.Location.Fault != Sound
}

func later(a, b time.Time) time.Time {
	if a.After(b) {
		return a
	}
	return b
}

func (a *assessment) addLocation(id ID, host string) *Location {
	l := &Location{ID: id, Host: host, Inside: a.Cluster.Stores[object.Key{Namespace: id.Namespace, Name: host}]}
	a.Locations = append(a.Locations, l)
	return l
}
