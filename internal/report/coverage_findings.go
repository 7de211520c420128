package report

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/squall-k8s/squall/internal/backup/coverage"
	"github.com/squall-k8s/squall/internal/check"
	"github.com/squall-k8s/squall/internal/cluster"
	"github.com/squall-k8s/squall/internal/finding"
	"github.com/squall-k8s/squall/internal/object"
)

func tellCoverage(f *coverage.Finding) (consequence string, a account) {
	switch {
	case f.Volume != nil:
		return tellVolume(f)
	case f.Schedule != nil:
		a = haltWords(f.Schedule)
		a.why, a.general = a.why+relying(f.Affects), "these schedules do not make their copies"
		return choose(f.Schedule.Fault == coverage.PartlyFailing, "its backups are incomplete", "makes no new copies"), a
	case f.Location != nil && f.Rule() == finding.BackupNotOffsite:
		l := f.Location
		return "the backups are lost with the cluster", account{
			fmt.Sprintf("its store, %s, is inside the cluster that it protects, behind %s%s", l.Host, l.Inside.Via, relying(f.Affects)),
			"these stores are inside the cluster that they protect", "keep backups in a store outside the cluster, or replicate this one to such a store",
		}
	case f.Location != nil:
		a = locationWords(f.Location)
		a.why, a.general = a.why+relying(f.Affects), "these stores take no new copies"
		return "takes no new copies", a
	}
	const orWaive = ", or waive this if they are made elsewhere"
	switch {
	case f.Affects[0].Why.Cause == coverage.NoRecords:
		a.why, a.mend = "Velero's backups have ended, and the input holds no record of a copy", mendRecords
	case f.Report.VeleroIdle:
		a.why, a.mend = "Velero is installed, and no schedule and no backup was found", "create a schedule that copies volume data"+orWaive
	default:
		a.why, a.mend = "no backup system was found", "set up backups to a store outside the cluster"+orWaive
	}
	a.why += " for " + counted(len(f.Affects), "claim") + " (" + some(volumeNames(f.Affects), 3) + ")"
	if exposed := slices.DeleteFunc(slices.Clone(f.Affects), func(v *coverage.Volume) bool { return v.Loss == nil }); len(exposed) > 0 {
		first := exposed[max(0, slices.IndexFunc(exposed, func(v *coverage.Volume) bool { return v.InUse }))]
		a.why += "; " + lossWords(first.Loss) + " " + first.Namespace + "/" + first.Name
		if len(exposed) > 1 {
			a.why += fmt.Sprintf(", and %d more can be lost in one failure", len(exposed)-1)
		}
	}
	return "no backups", a
}

func relying(volumes []*coverage.Volume) string {
	if len(volumes) == 0 {
		return ""
	}
	stale := 0
	for _, v := range volumes {
		stale += choose(v.State == coverage.Stale || v.State == coverage.Missing, 1, 0)
	}
	return "; " + counted(len(volumes), "claim") + choose(len(volumes) == 1, " relies on it", " rely on it") +
		choose(stale > 0, fmt.Sprintf(", %d with no fresh copy", stale), "") + " (" + some(volumeNames(volumes), 3) + ")"
}

func volumeNames(volumes []*coverage.Volume) (names []string) {
	for _, v := range volumes {
		names = append(names, v.Namespace+"/"+v.Name)
	}
	return names
}

func tellVolume(f *coverage.Finding) (consequence string, a account) {
	v := f.Volume
	a = uncopiedWords(v)
	var state string
	switch {
	case v.State == coverage.Missing:
		consequence, state = "no backup", "it has no copy"
	case v.State == coverage.Stale:
		consequence = "stale backup"
		state = fmt.Sprintf("its last %s is %s old (%s)", choose(v.Protection == coverage.Offsite, "copy", "snapshot"), roughly(f.Report.Now.Sub(v.Last.At)), limitWords(v))
		if v.RPO && v.Schedule != nil && v.Schedule.Interval > v.Limit && !v.Schedule.Halted() {
			a = account{backupObject(v.Schedule.ID) + " runs only every " + roughly(v.Schedule.Interval), "their schedules are too rare for their RPO", "run the schedule more often, or raise the RPO"}
		}
	case v.Protection == coverage.Offsite:
		return "its copy is on the same disk", account{lossWords(v.Loss) + " this volume, and the store that holds its copies",
			"one failure destroys these and their copies", "keep backups in a store outside the cluster"}
	default:
		consequence, state = "only a snapshot", "it has only "+copyWords(v.Last)
		if v.Why.Cause == coverage.InPlace {
			a.why, a.mend = "", cmp.Or(map[coverage.Method]string{
				coverage.LonghornSnapshot: "add a recurring job with the task backup", coverage.DatabaseSnapshot: "add a ScheduledBackup to an object store",
			}[v.Last.Method], a.mend)
		}
	}
	switch {
	case v.Loss != nil:
		state, a.general = lossWords(v.Loss)+" this volume, and "+state, "one failure destroys each, and "+a.general
	case v.State == coverage.Missing:
		return consequence, a
	}
	a.why = state + choose(a.why == "", "", "; "+a.why)
	return consequence, a
}

func limitWords(v *coverage.Volume) string {
	return choose(v.RPO, "RPO ", "limit ") + roughly(v.Limit)
}

// coverageGaps has one entry for each reason, with the claims that it leaves unjudged.
func coverageGaps(r *check.Report, asked bool) (list []gap) {
	if r.Coverage == nil {
		if r.Cluster.Imagined() && slices.ContainsFunc(r.Cluster.Volumes, func(v cluster.Volume) bool { return r.Covers(v.Namespace) }) {
			list = append(list, gap{Subject: "backups of claims", Reason: blindWords(coverage.Gap{Kind: coverage.OnlyManifests})})
		}
		return list
	}
	var reasons []coverage.Gap
	blinded := map[coverage.Gap][]*coverage.Volume{}
	for _, v := range r.Coverage.Volumes {
		if v.State == coverage.Unchecked && r.Covers(v.Namespace) {
			if blinded[v.Blind] = append(blinded[v.Blind], v); len(blinded[v.Blind]) == 1 {
				reasons = append(reasons, v.Blind)
			}
		}
	}
	for _, reason := range reasons {
		volumes := blinded[reason]
		list = append(list, gap{Subject: "backups of " + counted(len(volumes), "claim"), Reason: blindWords(reason) + " (" + some(volumeNames(volumes), 3) + ")"})
	}
	for _, g := range r.Coverage.Gaps {
		// A check says by itself which built-in kinds it lacks.
		if entry, builtIn := lackWords(g); asked || !builtIn {
			list = append(list, entry)
		}
	}
	return list
}

func lackWords(g coverage.Gap) (entry gap, builtIn bool) {
	lacks := func(subject string, kind object.Kind) (gap, bool) {
		return gap{Subject: subject, Reason: kind.String() + " was not read"}, !kind.Info().Custom
	}
	switch g.Kind {
	case coverage.NoClaims:
		return lacks("backups of claims", object.Claims)
	case coverage.NoPods:
		return lacks("which claims are mounted, chosen for file-system backup, or replicated by their workload", object.Pods)
	case coverage.NoNodes:
		return lacks("which volumes the loss of a zone or a domain destroys", object.Nodes)
	case coverage.NoVolumes:
		return lacks("which volumes can be copied, and which one failure destroys", object.Volumes)
	case coverage.NoSchedules:
		return lacks("how often backups should be made", object.VeleroSchedules)
	case coverage.NoLocations:
		return lacks("whether the backup store is available and outside the cluster", object.VeleroLocations)
	case coverage.NoServices:
		return lacks("whether the backup store is outside the cluster", object.Services)
	case coverage.TakenAsEmpty:
		return gap{Subject: "whether the cluster has any " + g.Name, Reason: "the dump has other objects of Velero's and none of these, which is taken to mean that there are none"}, false
	}
	return gap{Subject: "whether the backup store of " + g.Name + " is outside the cluster", Reason: "its endpoint is in a Secret, or was not read"}, false
}
