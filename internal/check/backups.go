package check

import (
	"slices"

	"github.com/squall-k8s/squall/internal/backup/coverage"
	"github.com/squall-k8s/squall/internal/cluster"
	"github.com/squall-k8s/squall/internal/declared"
	"github.com/squall-k8s/squall/internal/finding"
	"github.com/squall-k8s/squall/internal/object"
)

// Coverage returns a report that holds only the findings on the backups of volumes. It simulates nothing.
func Coverage(c *cluster.Cluster, assessed *coverage.Report, namespace string) *Report {
	r := &Report{Cluster: c, Namespace: namespace, Coverage: assessed}
	r.addCoverage(true)
	slices.SortFunc(r.Findings, compareFindings)
	r.waive()
	// Only a whole check can tell that a waiver has no use.
	r.Findings = slices.DeleteFunc(r.Findings, func(f Finding) bool { return f.Rule == finding.WaiverUnused })
	r.narrow()
	return r
}

func (r *Report) addCoverage(asked bool) {
	if r.Coverage == nil {
		return
	}
	list := r.Coverage.Findings(coverage.Options{Namespace: r.Namespace, Asked: asked})
	r.dropToldDisks(list)
	for _, f := range list {
		r.Findings = append(r.Findings, Finding{
			Rule: f.Rule(), Layer: finding.Data, Severity: f.Severity, Kind: f.Kind, Namespace: f.Namespace, Name: f.Name, Workload: cluster.None, Fact: f,
		})
	}
}

// dropToldDisks thins out the findings on disks that no workload's finding speaks for, whose remedy is a backup. A disk
// leaves them if it has a critical finding of its own, and leaves the one for the whole cluster if it has a fresh copy.
func (r *Report) dropToldDisks(list []*coverage.Finding) {
	told, copied := map[object.Key]bool{}, map[object.Key]bool{}
	for _, v := range r.Coverage.Volumes {
		copied[object.Key{Namespace: v.Namespace, Name: v.Name}] = v.State == coverage.Fresh && v.Protection == coverage.Offsite
	}
	for _, f := range list {
		if f.Volume != nil && f.Severity == finding.Critical {
			told[object.Key{Namespace: f.Namespace, Name: f.Name}] = true
		}
	}
	kept := r.Findings[:0]
	for _, f := range r.Findings {
		had := len(f.Disks)
		f.Disks = slices.DeleteFunc(f.Disks, func(id cluster.VolumeID) bool {
			key := object.Key{Namespace: r.Cluster.Volumes[id].Namespace, Name: r.Cluster.Volumes[id].Name}
			return told[key] || copied[key] && f.Kind == "Cluster"
		})
		if had == 0 || len(f.Disks)+len(f.HostPaths) > 0 {
			kept = append(kept, f)
		}
	}
	r.Findings = kept
}

// eachAnnotatedClaim is eachAnnotated for claims.
func (r *Report) eachAnnotatedClaim(visit func(of declared.Selector, annotations map[string]string)) {
	if r.Coverage == nil {
		return
	}
	for _, v := range r.Coverage.Volumes {
		visit(declared.Selector{Kind: object.Claims.Info().Kind, Namespace: v.Namespace, Name: v.Name}, v.Annotations)
	}
}

// backupsUnseen reports whether a waiver may be for a backup finding that the report could not give.
func (r *Report) backupsUnseen(rule finding.Rule) bool {
	return rule.IsBackup() && (r.Coverage == nil || len(r.Coverage.Gaps) > 0 ||
		slices.ContainsFunc(r.Coverage.Volumes, func(v *coverage.Volume) bool {
			return v.State == coverage.Unchecked || v.Held() ||
				v.State == coverage.Missing && (v.Why.Cause == coverage.NoSystem || v.Why.Cause == coverage.NoRecords)
		}))
}

// bearsOnClaims reports whether a finding on a schedule or a location concerns a claim of the report.
func bearsOnClaims(f *Finding) bool {
	fact, ok := f.Fact.(*coverage.Finding)
	return ok && len(fact.Affects) > 0
}
