package finding

// backupDocs are the pages of the rules about copies of the data.
var backupDocs = []Doc{
	{
		Rule: BackupMissing, Layer: Data,
		Summary: "No backup holds the volume's data.",
		Why: "A Velero backup says Completed whether or not it copied a volume. It skips hostPath volumes, which local-path makes by default, claims that no running pod mounts, " +
			"and volumes that no snapshot class covers. An etcd snapshot holds no volume data at all. " +
			"It is critical where one failure destroys the only live copy. With no backup system, it is one finding for the cluster.",
		Mend: []string{
			"Add the claim to a schedule that uses file-system backup, or CSI snapshots with snapshotMoveData.",
			"For a database, prefer its operator's own backup to an object store.",
			"If the data can be made again, waive the finding.",
		},
		Trap: "Replicas are no backup: they copy a deletion as faithfully as a write.",
	},
	{
		Rule: BackupStale, Layer: Data,
		Summary: "The last good copy is too old, or no new one is being made.",
		Why: "Age runs from the last backup that really held the data, and not from the last time that a schedule ran. " +
			"A schedule may be paused, its backups may fail, or its location may be unavailable. " +
			"A volume's copy is stale past the RPO in the config, or else past twice its schedule's interval. " +
			"With --etcd-backups, etcd's is stale if no snapshot that may restore was taken in 7 hours.",
		Mend: []string{"Find why the latest backups failed or skipped the data, mend that, and take one now."},
	},
	{
		Rule: BackupNotOffsite, Layer: Data,
		Summary: "The only copy would be lost with the original.",
		Why:     "A snapshot often lives on the storage that it was taken of, and an object store inside the cluster goes with the cluster.",
		Mend:    []string{"Set snapshotMoveData, or use file-system backup.", "Keep the object store outside the cluster that it protects."},
	},
	{
		Rule: RestoreUnverified, Layer: ControlPlane,
		Summary: "No etcd snapshot has been restored lately.",
		Why: "A snapshot that is cut short or damaged looks like any other until it is restored. etcd's own status command does not check its hash. " +
			"With --etcd-backups, check wants a verification in the last 8 days, and no failed one since.",
		Mend: []string{"Run squall backup etcd verify on the stored snapshots every week."},
	},
}

// IsBackup reports whether the rule is about the copies of a volume.
func (r Rule) IsBackup() bool { return r == BackupMissing || r == BackupStale || r == BackupNotOffsite }
