package report

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/squall-k8s/squall/internal/backup/coverage"
	"github.com/squall-k8s/squall/internal/check"
)

// coverage writes the backups for people: every claim, and then what to do.
func (p *page) coverage(r *check.Report) {
	var found tally
	for i := range r.Findings {
		found[r.Findings[i].Severity]++
	}
	n := countClaims(r)
	p.sentence(bold, "", coverageScope(r, n)+": "+found.String())
	p.incomplete(len(r.Cluster.Problems))
	var parts []string
	for _, part := range []struct {
		count int
		words string
	}{
		{n.Offsite, "copied off the storage"}, {n.Snapshot, "with only a snapshot"}, {n.None, "with no copy"}, {n.Unchecked, "not checked"}, {n.Exempt, "exempt"},
	} {
		if part.count > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", part.count, part.words))
		}
	}
	if len(parts) > 0 {
		p.sentence(plain, "", strings.Join(parts, ", ")+"."+choose(n.Stale > 0, fmt.Sprintf(" %d of the copies %s stale.", n.Stale, choose(n.Stale == 1, "is", "are")), ""))
		p.volumes(volumeTable(r))
	}
	for _, group := range groupFindings(r) {
		if p.line(); len(group) == 1 {
			p.finding(r.Cluster, &group[0])
		} else {
			p.group(r.Cluster, group)
		}
	}
	p.waived(allWaived(r))
	p.limits(allCoverageGaps(r), coverageAssumptions(r))
}

func (p *page) volumes(t table) {
	const mostRows = 30
	shown := p.limit(len(t.Rows), mostRows)
	p.line()
	for i, line := range t.lines(shown) {
		p.line(piece{choose(i == 0, faint, plain), line})
	}
	p.more("", len(t.Rows)-shown)
}

func coverageScope(r *check.Report, n claimCounts) string {
	return "Backups of " + counted(n.Claims, "claim") + choose(r.Namespace == "", "", " in namespace "+r.Namespace)
}

func allCoverageGaps(r *check.Report) []gap {
	list := slices.DeleteFunc(gaps(r.Cluster, nil), func(g gap) bool { return !g.Unreadable })
	return slices.Concat(list, coverageGaps(r, true), outsideGaps(r), []gap{
		{Subject: "whether the copies restore", Reason: "the records of backups are read, and never the store itself"},
	})
}

func coverageAssumptions(r *check.Report) []string {
	assumed := []string{fmt.Sprintf("A copy is stale past its declared RPO, else twice its schedule's interval, else %s.", roughly(coverage.UnscheduledLimit))}
	if now := r.Coverage.Now; !now.IsZero() {
		assumed = append(assumed, "Ages are as of "+now.Format(time.RFC3339)+", the newest moment in the input.")
	}
	if slices.ContainsFunc(r.Coverage.Volumes, func(v *coverage.Volume) bool { return v.Last != nil && v.Last.Counted && r.Covers(v.Namespace) }) {
		assumed = append(assumed, "Velero keeps no record of each snapshot, so a backup that counts enough of them is taken to hold the volumes that its rules choose.")
	}
	return assumed
}
