package record

import (
	"cmp"
	"slices"
	"time"
)

// The defaults suit a snapshot every 6 hours and a verification every week.
const (
	DefaultMaxAge           = 7 * time.Hour
	DefaultMaxUnverifiedAge = 8 * 24 * time.Hour
)

// Standing is how one cluster's snapshots stand. Each field is nil if there is no such snapshot.
type Standing struct {
	// Cluster is its tag, or else the UID of its kube-system, or "".
	Cluster string
	// Newest is still there, and is not known to be damaged.
	Newest *Snapshot
	// Restored is the last to pass a verification.
	Restored *Snapshot
	// Failed failed one, and no later verification has made up for that.
	Failed *Snapshot
}

// Standings returns one for each cluster that still has a file, and at least one. A record does not say which cluster
// is being checked, so each has to pass.
func (r *Record) Standings() (standings []Standing) {
	var clusters []string
	for i := range r.Snapshots {
		s := &r.Snapshots[i]
		if cluster := r.clusterOf(s); !s.Gone && (cluster != "" || s.Damage == "") && !slices.Contains(clusters, cluster) {
			clusters = append(clusters, cluster)
		}
	}
	if len(clusters) == 0 && len(r.Snapshots) > 0 {
		clusters = []string{r.clusterOf(&r.Snapshots[0])}
	} else if len(clusters) == 0 {
		clusters = []string{""}
	}
	for _, cluster := range clusters {
		standings = append(standings, r.standing(cluster))
	}
	return standings
}

// clusterOf is identity, also for a damaged file that has only the tag in its name.
func (r *Record) clusterOf(s *Snapshot) string {
	if s.ClusterUID == "" && s.Cluster != "" {
		if i := slices.IndexFunc(r.Snapshots, func(o Snapshot) bool { return o.Cluster == s.Cluster && o.ClusterUID != "" }); i >= 0 {
			return r.Snapshots[i].ClusterUID
		}
	}
	return s.identity()
}

func (r *Record) standing(cluster string) (standing Standing) {
	var own []*Snapshot
	for i := range r.Snapshots {
		// A damaged file that names no cluster counts against each.
		if s := &r.Snapshots[i]; r.clusterOf(s) == cluster || s.identity() == "" && s.Damage != "" {
			own = append(own, s)
		}
	}
	for _, s := range own {
		standing.Cluster = cmp.Or(standing.Cluster, s.Cluster)
		if standing.Newest == nil && !s.Gone && s.Damage == "" {
			standing.Newest = s
		}
		if s.Restored() && (standing.Restored == nil || s.VerifiedAt.After(standing.Restored.VerifiedAt)) {
			standing.Restored = s
		}
		// That an older snapshot restores is no comfort for as long as the damaged one would be reached for first.
		madeUp := func(o *Snapshot) bool {
			return o.Restored() && o.VerifiedAt.After(s.VerifiedAt) && (s.Gone || !o.TakenAt.Before(s.TakenAt))
		}
		if standing.Failed == nil && s.Damage != "" && !slices.ContainsFunc(own, madeUp) {
			standing.Failed = s
		}
	}
	standing.Cluster = cmp.Or(standing.Cluster, cluster)
	return standing
}
