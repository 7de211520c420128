package report

import (
	"io"
	"time"

	"github.com/squall-k8s/squall/internal/backup/coverage"
	"github.com/squall-k8s/squall/internal/check"
	"github.com/squall-k8s/squall/internal/object"
)

type coverageJSON struct {
	SchemaVersion int                 `json:"schemaVersion"`
	Summary       coverageSummaryJSON `json:"summary"`
	Findings      []findingJSON       `json:"findings"`
	Volumes       []volumeJSON        `json:"volumes"`
	Schedules     []scheduleJSON      `json:"schedules"`
	Locations     []locationJSON      `json:"locations"`
	Waived        []waivedJSON        `json:"waived"`
	Assumptions   []string            `json:"assumptions"`
	NotChecked    []gap               `json:"notChecked"`
}

type coverageSummaryJSON struct {
	Nodes     int `json:"nodes"`
	Workloads int `json:"workloads"`
	Scenarios int `json:"scenarios"`
	claimCounts
}

// claimCounts puts each claim in one class. Those with a stale copy are in Stale as well.
type claimCounts struct {
	Claims    int `json:"claims"`
	Offsite   int `json:"offsite"`
	Snapshot  int `json:"snapshot"`
	None      int `json:"none"`
	Unchecked int `json:"unchecked"`
	Exempt    int `json:"exempt"`
	Stale     int `json:"stale"`
}

type volumeJSON struct {
	Namespace  string     `json:"namespace"`
	Name       string     `json:"name"`
	Protection string     `json:"protection"`
	LastGood   *time.Time `json:"lastGood"`
	Reason     string     `json:"reason"`
	State      string     `json:"state"`
	// AgeSeconds and LimitSeconds are set with LastGood.
	AgeSeconds     *float64 `json:"ageSeconds,omitzero"`
	LimitSeconds   float64  `json:"limitSeconds,omitzero"`
	Schedule       string   `json:"schedule,omitzero"`
	StoreInCluster bool     `json:"storeInCluster,omitzero"`
	// DestroyedBy is a target of `simulate delete`.
	DestroyedBy string `json:"destroyedBy,omitzero"`
}

type scheduleJSON struct {
	Kind            string     `json:"kind"`
	Namespace       string     `json:"namespace"`
	Name            string     `json:"name"`
	Schedule        string     `json:"schedule"`
	IntervalSeconds float64    `json:"intervalSeconds"`
	LastRun         *time.Time `json:"lastRun"`
	State           string     `json:"state"`
}

type locationJSON struct {
	Kind      string `json:"kind"`
	Namespace string `json:"namespace"`
	Name      string `json:"name"`
	Host      string `json:"host,omitzero"`
	Bucket    string `json:"bucket,omitzero"`
	InCluster bool   `json:"inCluster"`
	State     string `json:"state"`
}

// Coverage writes the result of check.Coverage in one of Formats.
func Coverage(w io.Writer, format string, r *check.Report, style Style) error {
	if format == "text" {
		p := newPage(w, style)
		p.coverage(r)
		return p.flush()
	}
	counted := countClaims(r)
	d := &document{
		SchemaVersion: SchemaVersion, Findings: make([]findingJSON, len(r.Findings)), Waived: allWaived(r),
		Assumptions: coverageAssumptions(r), NotChecked: allCoverageGaps(r), command: "backup coverage", scope: coverageScope(r, counted),
	}
	for i, l := range listings(r) {
		d.Findings[i] = findingOf(r.Cluster, &r.Findings[i])
		d.Findings[i].listing = l
	}
	if format != "json" {
		d.volumes = volumeTable(r)
		return d.write(w, format, style)
	}
	out := coverageJSON{
		SchemaVersion: SchemaVersion, Summary: coverageSummaryJSON{claimCounts: counted}, Findings: d.Findings, Waived: d.Waived,
		Volumes: []volumeJSON{}, Schedules: []scheduleJSON{}, Locations: []locationJSON{}, Assumptions: d.Assumptions, NotChecked: d.NotChecked,
	}
	out.Summary.Nodes, out.Summary.Workloads = counts(r)
	for _, v := range r.Coverage.Volumes {
		if r.Covers(v.Namespace) {
			out.Volumes = append(out.Volumes, volumeOf(v, r.Coverage.Now))
		}
	}
	for _, s := range r.Coverage.Schedules {
		out.Schedules = append(out.Schedules, scheduleJSON{s.Kind.Info().Kind, s.Namespace, s.Name, s.Cron, s.Interval.Seconds(), timeOrNull(s.LastRun), s.Fault.String()})
	}
	for _, l := range r.Coverage.Locations {
		host := choose(l.Host == object.UnknownHost, "", l.Host)
		out.Locations = append(out.Locations, locationJSON{l.Kind.Info().Kind, l.Namespace, l.Name, host, l.Bucket, l.Inside != nil, l.Fault.String()})
	}
	return JSON(w, out)
}

func timeOrNull(t time.Time) *time.Time {
	if t.IsZero() {
		return nil
	}
	return &t
}

func volumeOf(v *coverage.Volume, now time.Time) volumeJSON {
	entry := volumeJSON{Namespace: v.Namespace, Name: v.Name, Protection: v.Protection.String(), Reason: CoverageReason(v), State: v.State.String()}
	if v.Last != nil {
		entry.LastGood, entry.AgeSeconds, entry.LimitSeconds = &v.Last.At, new(now.Sub(v.Last.At).Seconds()), v.Limit.Seconds()
		entry.StoreInCluster = storeInCluster(v)
	}
	if v.Schedule != nil {
		entry.Schedule = v.Schedule.Namespace + "/" + v.Schedule.Name
	}
	if v.Loss != nil {
		entry.DestroyedBy = v.Loss.Kind + "/" + v.Loss.Name
	}
	return entry
}

func storeInCluster(v *coverage.Volume) bool {
	return v.Last != nil && v.Last.Location != nil && v.Last.Location.Inside != nil
}

func countClaims(r *check.Report) (n claimCounts) {
	for _, v := range r.Coverage.Volumes {
		if !r.Covers(v.Namespace) {
			continue
		}
		n.Claims++
		n.Stale += choose(v.State == coverage.Stale, 1, 0)
		switch {
		case v.State == coverage.Unchecked:
			n.Unchecked++
		case v.State == coverage.Exempt:
			n.Exempt++
		case v.Protection == coverage.Offsite:
			n.Offsite++
		case v.Protection == coverage.Snapshot:
			n.Snapshot++
		default:
			n.None++
		}
	}
	return n
}
