package report

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/squall-k8s/squall/internal/backup/coverage"
	"github.com/squall-k8s/squall/internal/cluster"
	"github.com/squall-k8s/squall/internal/object"
)

func backupObject(id coverage.ID) string {
	nouns := map[object.Kind]string{
		object.VeleroSchedules: "schedule", object.CNPGSchedules: "schedule", object.LonghornJobs: "recurring job",
		object.VeleroLocations: "location", object.LonghornTargets: "backup target", object.CNPGClusters: "the store of",
	}
	return cmp.Or(nouns[id.Kind], "backup") + " " + id.Name
}

// CoverageReason says in a sentence why a volume has the protection that it has.
func CoverageReason(v *coverage.Volume) string {
	var parts []string
	if v.Last != nil {
		parts = append(parts, copyWords(v.Last))
	}
	switch {
	case v.State == coverage.Unchecked:
		parts = append(parts, "not checked: "+blindWords(v.Blind))
	case v.State != coverage.Fresh || v.Protection != coverage.Offsite && v.Why.Cause != coverage.InPlace:
		parts = append(parts, uncopiedWords(v).why)
	}
	return strings.Join(parts, "; ")
}

func copyWords(made *coverage.Copy) string {
	text := map[coverage.Method]string{
		coverage.CSISnapshot:      "a CSI snapshot on the same storage",
		coverage.ProviderSnapshot: "a snapshot that stays with the cloud provider",
		coverage.LonghornSnapshot: "a Longhorn snapshot in the volume's own replicas",
		coverage.DatabaseSnapshot: "a CloudNativePG volume snapshot on the same storage",
		coverage.FileSystem:       "file-system backup",
		coverage.DataMover:        "snapshot data moved",
		coverage.LonghornBackup:   "Longhorn backup",
		coverage.DatabaseBackup:   "CloudNativePG base backup",
	}[made.Method]
	if l := made.Location; l != nil {
		text += " to " + choose(l.Kind == object.CNPGClusters, "its object store", backupObject(l.ID)) + choose(l.Inside != nil, ", inside this cluster", "")
	}
	switch {
	case made.Counted:
		return text + " (by the count in " + made.Backup + ")"
	case made.Backup != "":
		return text + " (" + made.Backup + ")"
	}
	return text
}

func blindWords(g coverage.Gap) string {
	switch g.Kind {
	case coverage.Unread:
		return g.Name + " was not read"
	case coverage.OtherSystem:
		return g.Name + " may copy it, and squall does not judge that"
	case coverage.PolicyUnknown:
		return "the resource policy " + g.Name + " decides, and it was not read or tests what squall does not keep"
	case coverage.OldSnapshot:
		return "this snapshot was saved before squall read backups; save it again"
	case coverage.OnlyManifests:
		return "manifests hold no record of any backup"
	}
	return "too few workloads were read to tell whether a backup system runs"
}

const (
	mendFiles   = "ask for file-system backup, with defaultVolumesToFsBackup or the pod annotation backup.velero.io/backup-volumes"
	mendInclude = "add it to a schedule, or waive the finding if its data can be made again"
	mendChosen  = "take it back in, or waive the finding if its data can be made again"
	mendRecords = "if the dump left out podvolumebackups or datauploads, add them; otherwise read the reason in velero backup describe --details"
	mendMove    = "set snapshotMoveData, or use file-system backup"
)

// uncopiedWords has in general what is true of any claim with the same obstacle.
func uncopiedWords(v *coverage.Volume) account {
	if v.Held() {
		return haltWords(v.Schedule)
	}
	by, detail := backupObject(v.Why.By), v.Why.Detail
	describe := "read the reason in " + choose(v.Why.By.Kind == object.VeleroBackups, "velero backup describe "+shellWord(v.Why.By.Name)+" --details", "the status of "+by)
	switch v.Why.Cause {
	case coverage.NoSystem:
		return account{"nothing is set up to back it up", "nothing is set up to back these up", "set up a backup system"}
	case coverage.Unscheduled:
		return account{"no schedule copies it", "no schedule copies these", mendInclude}
	case coverage.NamespaceLeftOut:
		return account{"no schedule includes namespace " + v.Namespace, "no schedule includes their namespaces", mendInclude}
	case coverage.NamespaceExcluded:
		return account{by + " excludes namespace " + v.Namespace, "their namespaces are excluded", mendChosen}
	case coverage.ResourceLeftOut:
		return account{by + " leaves out the resource " + detail, "their schedules leave out a resource that they need", "include " + detail + " in the schedule"}
	case coverage.NotSelected:
		return account{by + " does not select " + choose(detail == "", "it or its pod", "its pod "+detail), "no schedule selects these", mendInclude}
	case coverage.LabelledOut:
		return account{"it is excluded by the label velero.io/exclude-from-backup", "these are excluded by a label", mendChosen}
	case coverage.PolicySkips:
		return account{"the resource policy " + detail + " says to skip it", "a resource policy skips these", mendChosen}
	case coverage.SnapshotsOff:
		return account{by + " saves only its definition: snapshotVolumes is false, and nothing asks for file-system backup", "only their definitions are saved", mendFiles}
	case coverage.NoSnapshots:
		return account{by + " saves only its definition: " + choose(detail == "nfs", "NFS", cmp.Or(detail, "such")) +
			" volumes have no snapshots, and nothing asks for file-system backup", "only their definitions are saved", mendFiles}
	case coverage.CSIOff:
		return account{by + " saves only its definition: Velero runs without --features=EnableCSI, and nothing asks for file-system backup",
			"only their definitions are saved", "start Velero with --features=EnableCSI and set snapshotMoveData, or use file-system backup"}
	case coverage.NoStorageClass:
		return account{"it has no storage class, so Velero takes no CSI snapshot of it", "Velero takes no snapshot of these", mendFiles}
	case coverage.NoSnapshotClass:
		return account{"Velero finds no VolumeSnapshotClass for " + detail, "Velero takes no snapshot of these",
			"give one VolumeSnapshotClass of the driver the label " + object.SnapshotClassKey + ", or use file-system backup"}
	case coverage.OptedOut:
		return account{"pod " + detail + " excludes it with backup.velero.io/backup-volumes-excludes, and no snapshot is taken", "their pods exclude these", mendChosen}
	case coverage.NoPod:
		return account{"no pod mounts it, and file-system backup reads only through a running pod", "no running pod mounts these", "mount it in a pod, use snapshots with snapshotMoveData, or delete the claim"}
	case coverage.PodStopped:
		return account{"pod " + detail + " is not running, and file-system backup skips it", "no running pod mounts these", "get its pod running"}
	case coverage.Unmounted:
		return account{"no container of pod " + detail + " mounts it, and file-system backup skips it", "no running pod mounts these", "mount it in a container"}
	case coverage.BlockMode:
		return account{"it is a block volume, which file-system backup skips", "file-system backup skips block volumes", "leave it out of file-system backup, and use snapshots with snapshotMoveData"}
	case coverage.NoAgent:
		return account{"Velero's node agent does not run on node " + detail, "Velero's node agent does not run on their nodes", "let the node agent tolerate that node's taints"}
	case coverage.HostPath:
		return account{"it is a hostPath volume, which Velero skips without an error", "Velero skips hostPath volumes without an error",
			"move the data to a local volume (for local-path, annotate the class with defaultVolumeType: local), and use file-system backup"}
	case coverage.NoTarget:
		return account{by + " has nowhere to write: Longhorn has no backup target", "Longhorn has no backup target", "set a backup target outside the cluster"}
	case coverage.Detached:
		return account{"it is detached, and Longhorn skips detached volumes by default", "Longhorn skips detached volumes", "turn on allow-recurring-job-while-volume-detached, or take a backup by hand"}
	case coverage.InPlace:
		return account{"since then it has only snapshots", "nothing moves their data off their storage", mendMove}
	case coverage.NeverRan:
		return account{choose(v.State == coverage.Awaited, "its first backup by "+by+" is not due yet", by+" should copy it, and has not"+choose(v.Last != nil, " since", "")),
			"their schedules should copy these, and have not", "find out why the schedule passes it over, and take a backup now"}
	case coverage.NoRecord:
		return account{by + " is " + detail + ", and has no record of this volume", "their backups ended with no record of these", describe}
	case coverage.NoRecords:
		return account{by + " is " + detail + ", and the input holds no record of this volume or of any other that it should copy",
			"their backups ended, and the input holds no record of any volume", mendRecords}
	case coverage.Expired:
		return account{by + " held it, and has expired or been deleted", "the backups that held these are gone", "take a backup now, and keep backups for longer than their interval"}
	case coverage.EarlierClaim:
		return account{by + " holds an earlier claim of this name", "their copies are of earlier claims", "take a backup now"}
	case coverage.CopyFailed:
		return account{"its copy in " + by + " ended as " + detail, "their latest copies failed", describe}
	case coverage.BackupFailed:
		return account{by + " ended as " + detail, "their latest backups failed", describe}
	case coverage.Unbound:
		return account{why: "it is not bound, so it holds no data"}
	case coverage.Ephemeral:
		return account{why: "it is ephemeral, and goes with its owner"}
	}
	return account{why: "it holds the backups themselves"}
}

// haltWords tells why a schedule makes no copies.
func haltWords(s *coverage.Schedule) account {
	name := backupObject(s.ID)
	said := func(why, mend string) account { return account{why, why, mend} }
	if l := s.Location; l != nil && l.Fault != coverage.Sound && s.Fault != coverage.Paused {
		return locationWords(l)
	}
	switch s.Fault {
	case coverage.Paused:
		return said(name+" is paused", "resume the schedule, or delete it")
	case coverage.Invalid:
		return said(name+" failed validation"+choose(s.Interval == 0, fmt.Sprintf(": %.60q is no schedule", s.Cron), ""), "correct the schedule")
	case coverage.NoLocation:
		return said(name+" names a location that does not exist", "correct its storageLocation")
	case coverage.Overdue:
		return said(name+" has begun no backup "+choose(s.LastRun.IsZero(), "at all", "since "+s.LastRun.Format(time.DateOnly)), "see that Velero runs, and that no backup is stuck in progress")
	}
	return said(name+" is failing: its latest backup, "+s.Latest.Name+", ended as "+s.Latest.Phase, "find why that backup failed, mend it, and take one now")
}

func locationWords(l *coverage.Location) account {
	why, mend := backupObject(l.ID)+" is unavailable", "check its endpoint, bucket and credentials, and take a backup"
	switch l.Fault {
	case coverage.ReadOnly:
		why, mend = backupObject(l.ID)+" is read-only", "set its accessMode to ReadWrite, or give the schedule another location"
	case coverage.ArchivingFails:
		why, mend = "the write-ahead log of "+l.Name+" is not being archived", "read the condition ContinuousArchiving, and mend the store or its credentials"
	}
	return account{why, why, mend}
}

func lossWords(loss *coverage.Loss) string {
	return "losing " + choose(loss.Kind == cluster.ExternalKind, "machine", loss.Kind) + " " + loss.Name + " destroys"
}
