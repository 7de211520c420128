package coverage

import (
	"slices"

	"github.com/squall-k8s/squall/internal/finding"
	"github.com/squall-k8s/squall/internal/object"
)

// Finding is about a claim, a schedule, a location, or with none of those set, the want of any backup system
// or of any record.
type Finding struct {
	rule                  finding.Rule
	Severity              finding.Severity
	Kind, Namespace, Name string
	Volume                *Volume
	Schedule              *Schedule
	Location              *Location
	// Affects are the claims that a finding on something else bears on.
	Affects []*Volume
	// Report is the one that it is from.
	Report *Report
}

// Rule names the rule.
func (f *Finding) Rule() finding.Rule { return f.rule }

// Options say which findings are wanted.
type Options struct {
	// Namespace, if set, leaves out the claims of the others.
	Namespace string
	// Asked says that backups are the question, and not what a single failure does. The want of any backup system
	// then ranks as a missing backup does, although it costs nothing yet.
	Asked bool
}

// mostApart is how many claims keep findings of their own when one schedule or location is the cause of all.
const mostApart = 10

// Findings returns one for each root cause, and one for each claim that a single failure would cost.
func (r *Report) Findings(options Options) (list []*Finding) {
	whole := &Finding{rule: finding.BackupMissing, Kind: "Cluster", Namespace: options.Namespace, Name: "backups"}
	causes := r.causes()
	apart := map[*Finding][]*Finding{}
	var unrecorded []*Finding
	for _, v := range r.Volumes {
		if options.Namespace != "" && v.Namespace != options.Namespace {
			continue
		}
		if v.Last != nil {
			if inside := causes.inside[v.Last.Location]; inside != nil {
				inside.Affects = append(inside.Affects, v)
			}
		}
		own, cause := findingOn(v), causes.of(v)
		if cause != nil {
			cause.Affects = append(cause.Affects, v)
		}
		switch {
		case own == nil:
		case v.State == Missing && v.Why.Cause == NoSystem:
			whole.Affects = append(whole.Affects, v)
		case v.State == Missing && v.Why.Cause == NoRecords && !v.Held():
			unrecorded = append(unrecorded, own)
		case cause != nil && v.Held() && own.Severity < finding.Critical && options.Namespace == "":
			apart[cause] = append(apart[cause], own)
		default:
			list = append(list, own)
		}
	}
	for _, cause := range causes.list {
		if len(apart[cause]) > mostApart {
			cause.Severity = finding.High
		} else {
			list = append(list, apart[cause]...)
		}
		list = append(list, cause)
	}
	if len(unrecorded) <= mostApart {
		list = append(list, unrecorded...)
	} else { // so many may well mean that the dump left the records out
		for _, f := range unrecorded {
			whole.Affects = append(whole.Affects, f.Volume)
		}
	}
	if len(whole.Affects) > 0 {
		whole.Severity = r.systemlessSeverity(whole.Affects, options.Asked || len(unrecorded) > mostApart)
		list = append(list, whole)
	}
	for _, f := range list {
		f.Report = r
	}
	return list
}

// Held reports whether a volume lacks a fresh copy because its schedule, or that one's location, has halted.
func (v *Volume) Held() bool {
	return (v.State == Stale || v.State == Missing) && v.Schedule != nil && v.Schedule.Halted() && v.Why.Cause >= NeverRan
}

func (r *Report) systemlessSeverity(volumes []*Volume, asked bool) finding.Severity {
	exposed := slices.ContainsFunc(volumes, func(v *Volume) bool { return v.Loss != nil && (v.InUse || asked) })
	switch {
	case exposed && (asked || r.Whole && !r.OneNode):
		return finding.Critical
	case asked:
		return finding.High
	case exposed:
		return finding.Medium // the input may be only part of the cluster, or single-domain has said as much
	}
	return finding.Low
}

// findingOn returns nil for a volume that is sound, or that cannot be judged.
func findingOn(v *Volume) *Finding {
	f := &Finding{Severity: finding.High, Kind: object.Claims.Info().Kind, Namespace: v.Namespace, Name: v.Name, Volume: v}
	switch {
	case v.State == Missing:
		if f.rule = finding.BackupMissing; v.Why.Cause.Chosen() {
			f.Severity = finding.Medium
		}
	case v.State == Stale:
		f.rule = finding.BackupStale
	case v.State != Fresh:
		return nil
	case v.Protection == Snapshot:
		if f.rule, f.Severity = finding.BackupNotOffsite, finding.Medium; v.Durable {
			f.Severity = finding.Low
		}
	case v.Loss != nil && v.Loss.TakesStore:
		f.rule = finding.BackupNotOffsite
	default:
		return nil
	}
	if v.Loss != nil {
		f.Severity = finding.Critical
	}
	return f
}

// causes holds the findings on schedules and locations.
type causes struct {
	list           []*Finding
	schedules      map[*Schedule]*Finding
	broken, inside map[*Location]*Finding
}

func (r *Report) causes() *causes {
	c := &causes{schedules: map[*Schedule]*Finding{}, broken: map[*Location]*Finding{}, inside: map[*Location]*Finding{}}
	add := func(rule finding.Rule, severity finding.Severity, id ID, s *Schedule, l *Location) *Finding {
		f := &Finding{rule: rule, Severity: severity, Kind: id.Kind.Info().Kind, Namespace: id.Namespace, Name: id.Name, Schedule: s, Location: l}
		c.list = append(c.list, f)
		return f
	}
	written := map[*Location]bool{}
	for _, s := range r.Schedules {
		written[s.Location] = written[s.Location] || s.Fault != Paused
	}
	for _, l := range r.Locations {
		// A second location may be kept only to restore from.
		severity := finding.Medium
		if written[l] || l.Default || l.Kind == object.CNPGClusters {
			severity = finding.High
		}
		if l.Fault != Sound && (l.Fault != ReadOnly || written[l]) {
			c.broken[l] = add(finding.BackupStale, severity, l.ID, nil, l)
		}
		if l.Inside != nil {
			c.inside[l] = add(finding.BackupNotOffsite, severity, l.ID, nil, l)
		}
	}
	for _, s := range r.Schedules {
		switch {
		case s.Fault == Sound:
		case c.broken[s.Location] != nil && (s.Fault == Failing || s.Fault == PartlyFailing): // the location is the cause
		case s.Fault == PartlyFailing:
			c.schedules[s] = add(finding.BackupStale, finding.Low, s.ID, s, nil)
		default:
			c.schedules[s] = add(finding.BackupStale, finding.Medium, s.ID, s, nil)
		}
	}
	return c
}

// of returns the finding on what is to make a volume's next copy, or nil.
func (c *causes) of(v *Volume) *Finding {
	switch {
	case v.Schedule == nil:
		return nil
	case c.schedules[v.Schedule] != nil:
		return c.schedules[v.Schedule]
	}
	return c.broken[v.Schedule.Location]
}
