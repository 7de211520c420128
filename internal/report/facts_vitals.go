package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/squall-k8s/squall/internal/check"
	"github.com/squall-k8s/squall/internal/cluster"
	"github.com/squall-k8s/squall/internal/rule"
	"github.com/squall-k8s/squall/internal/vitals"
)

func tellUnhealthy(c *cluster.Cluster, f *check.Finding, fact rule.Unhealthy) (string, account) {
	var whys, mends []string
	for _, s := range fact.Symptoms {
		a := tellSymptom(c, s)
		if whys = append(whys, a.why); !slices.Contains(mends, a.mend) {
			mends = append(mends, a.mend)
		}
	}
	// No two share an entry, as each has figures of its own.
	return tellSymptom(c, fact.Symptoms[0]).general, account{strings.Join(whys, "; "), f.Kind + f.Name, strings.Join(mends, "; ")}
}

// tellSymptom puts the consequence in general.
func tellSymptom(c *cluster.Cluster, s vitals.Symptom) account {
	const (
		fasterDisk = "give etcd a fast disk that nothing else writes to"
		shrink     = "delete objects that are not needed, then compact and defragment, or raise --quota-backend-bytes"
	)
	p99 := func(what string) string {
		return fmt.Sprintf("%s p99 since it started is about %s (limit %s)", what, latency(s.Value), latency(s.Limit))
	}
	switch s.Kind {
	case vitals.NoLeader:
		a := account{fmt.Sprintf("none of the %d members that were read has a leader", s.Count), "etcd has no leader", "bring back a majority of the members, and the network between them"}
		if s.Count == 1 {
			a.why = "it is the only member that was read, and it has no leader"
		}
		if size := etcdSize(c); s.Count <= size/2 || s.Count == 1 && size == 0 {
			a.why, a.general = a.why+", so it may be only isolated", "etcd may have no leader"
			a.mend = "pass --metrics for every member, and check the network between them"
		}
		return a
	case vitals.IsolatedMember:
		return account{"it has no leader, unlike " + counted(s.Count, "other member"), "is cut off from the others", "check its network and its peer certificates"}
	case vitals.DatabaseFull, vitals.StorageLarge:
		return account{fmt.Sprintf("the database is %s, %.0f%% of %s quota of %s", byteSize(s.Value), 100*s.Value/s.Limit, choose(s.Assumed, "an assumed", "its"), byteSize(s.Limit)),
			"writes stop once the database is full", shrink}
	case vitals.LeaderUnstable:
		return account{fmt.Sprintf("%d leader changes since it started, %.1f in each 15 min (limit %.0f)", s.Count, s.Value, s.Limit),
			"keeps losing its leader", "look for slow disks, starved CPUs and packet loss between the members"}
	case vitals.SlowFsync:
		return account{p99("WAL fsync"), "its disk is slow", fasterDisk}
	case vitals.SlowCommit:
		return account{p99("backend commit"), "its disk is slow", fasterDisk}
	case vitals.SlowRequests, vitals.SlowLists:
		call := s.Call.Verb + " " + strings.TrimSuffix(s.Call.Resource+"/"+s.Call.Subresource, "/")
		return account{p99(call) + choose(s.Count > 1, ", the worst of "+counted(s.Count, "slow kind")+" of call", ""),
			"answers slowly", "look at etcd's disks, the API server's CPU, and the clients that ask the most"}
	}
	return account{fmt.Sprintf("only %s of its %s database is in use", byteSize(s.Value), byteSize(s.Limit)), "its database is fragmented", "run etcdctl defrag on one member at a time"}
}

// etcdSize returns how many members the cluster shows, or 0.
func etcdSize(c *cluster.Cluster) int {
	for _, id := range c.ControlPlane.Parts {
		if c.Providers[id].Name == cluster.Etcd {
			return c.Providers[id].Size
		}
	}
	return 0
}

var missingWords = map[vitals.Reason]string{
	vitals.Absent:        "absent from its metrics, or cut short",
	vitals.TooFewSamples: "too few samples so far to give a 99th percentile",
	vitals.CoarseBuckets: "near the lowest limit, and the buckets are too coarse to say on which side",
	vitals.NoUptime:      "the scrape does not say how long the member has run, so the count gives no rate",
}

const etcdHealth = "etcd's health"

// vitalsGaps lists what the metrics do not tell. readings is nil if none were asked for.
func vitalsGaps(c *cluster.Cluster, readings *vitals.Readings) (list []gap) {
	read := cmp.Or(readings, new(vitals.Readings))
	if size := etcdSize(c); len(read.Etcd) < size {
		entry := gap{Subject: etcdHealth, Reason: "it was not judged; pass --metrics to check, with a URL or a saved scrape of each member"}
		if len(read.Etcd) > 0 {
			entry.Reason = fmt.Sprintf("only %d of its %d members %s judged; pass --metrics for each", len(read.Etcd), size, choose(len(read.Etcd) == 1, "was", "were"))
		}
		list = append(list, entry)
	}
	missing := read.Missing()
	slices.SortStableFunc(missing, func(a, b vitals.Missing) int {
		return cmp.Or(cmp.Compare(a.Member, b.Member), cmp.Compare(a.Reason, b.Reason))
	})
	var metrics []string
	for i, m := range missing {
		if metrics = append(metrics, string(m.Metric)); i+1 == len(missing) || missing[i+1].Member != m.Member || missing[i+1].Reason != m.Reason {
			list, metrics = append(list, gap{Subject: strings.Join(metrics, ", ") + " of " + m.Member, Reason: missingWords[m.Reason]}), nil
		}
	}
	return list
}
