package coverage_test

import (
	"cmp"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/squall-k8s/squall/internal/backup/coverage"
	"github.com/squall-k8s/squall/internal/declared"
	"github.com/squall-k8s/squall/internal/object"
)

// verdict is a case. Its source, claim and pod default to a CSI volume that one running pod mounts.
type verdict struct {
	name, source, claim, pod string
	objects                  []string
	// want is the state and the protection.
	want     string
	cause    coverage.Cause
	findings string
}

const noPod = "-"

func hold(t *testing.T, cases []verdict, common ...string) {
	t.Helper()
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			documents := append([]string{node("n1"), node("n2"), volume(cmp.Or(c.source, csi)), cmp.Or(c.claim, claim("")), none(object.Pods)}, common...)
			if c.pod != noPod {
				documents = append(documents, cmp.Or(c.pod, pod("")))
			}
			r := assess(t, read(t, new(object.Set), append(documents, c.objects...)...), declared.Settings{})
			v := r.Volumes[0]
			if got := fmt.Sprint(v.State, " ", v.Protection); got != c.want || v.State != coverage.Unchecked && v.Why.Cause != c.cause {
				t.Errorf("got %s for cause %d and gap %v, want %s for cause %d", got, v.Why.Cause, v.Blind, c.want, c.cause)
			}
			if got := brief(r.Findings(coverage.Options{Asked: true})); got != c.findings {
				t.Errorf("findings: got %q, want %q", got, c.findings)
			}
		})
	}
}

func with(objects ...string) []string { return objects }

func snapshotClass(meta string) string {
	return `{apiVersion: snapshot.storage.k8s.io/v1, kind: VolumeSnapshotClass, metadata: {` + meta + `}, driver: disk.example.com}`
}

func policy(entries string) string {
	return `{apiVersion: v1, kind: ConfigMap, metadata: {name: p, namespace: velero}, data: {p.yaml: '{version: v1, volumePolicies: [` + entries + `]}'}}`
}

// In every case a backup says Completed, and no record of the volume exists.
func TestVeleroRulesGiveTheReason(t *testing.T) {
	const missing, high, chosen = "missing none", "high missing data", "medium missing data"
	const byPolicy = "resourcePolicy: {kind: configmap, name: p}"
	optIn, optOut := pod("annotations: {backup.velero.io/backup-volumes: store}"), pod(`annotations: {backup.velero.io/backup-volumes-excludes: "a,store"}`)
	agent := `{apiVersion: v1, kind: Pod, status: {phase: Running}, spec: {nodeName: n2, containers: [{name: a, image: velero/velero, args: [node-agent, server]}]},
 metadata: {name: agent, namespace: velero, ownerReferences: [{apiVersion: apps/v1, kind: DaemonSet, name: node-agent, controller: true}]}}`
	hold(t, []verdict{
		{"hostPath", hostPath, "", "", with(ran(files)), missing, coverage.HostPath, "critical missing data"},
		{"NFS", nfs, "", "", with(ran("")), missing, coverage.NoSnapshots, high},
		{"NFS opted in", nfs, "", optIn, with(ran("")), missing, coverage.NoRecord, high},
		{"opted in by the claim's name", nfs, "", pod("annotations: {backup.velero.io/backup-volumes: data}"), with(ran("")), missing, coverage.NoSnapshots, high},
		{"opted in after a space", nfs, "", pod(`annotations: {backup.velero.io/backup-volumes: "a, store"}`), with(ran("")), missing, coverage.NoSnapshots, high},
		{"opted out", nfs, "", optOut, with(ran(files)), missing, coverage.OptedOut, chosen},
		{"the server's default", nfs, "", "", with(ran(""), server("--default-volumes-to-fs-backup")), missing, coverage.NoRecord, high},
		{"the server's default off", nfs, "", "", with(ran(""), server("--default-volumes-to-fs-backup=false")), missing, coverage.NoSnapshots, high},
		{"no pod", nfs, "", noPod, with(ran(files)), missing, coverage.NoPod, high},
		{"a pending pod", nfs, "", strings.Replace(pod(""), "Running", "Pending", 1), with(ran(files)), missing, coverage.PodStopped, high},
		{"not mounted", nfs, "", strings.NewReplacer("{name: store, mountPath", "{name: tmp, mountPath", "volumes: [", "volumes: [{name: tmp, emptyDir: {}}, ").Replace(pod("")),
			with(ran(files)), missing, coverage.Unmounted, high},
		{"block", "", strings.Replace(claim(""), "spec: {", "spec: {volumeMode: Block, ", 1), "", with(ran(files)), missing, coverage.BlockMode, high},
		{"no agent", nfs, "", "", with(ran(files), server(""), agent), missing, coverage.NoAgent, high},
		{"another namespace", "", "", "", with(ran("includedNamespaces: [web]")), missing, coverage.NamespaceLeftOut, high},
		{"a pattern", nfs, "", "", with(ran(`includedNamespaces: ["sh*"], ` + files)), missing, coverage.NoRecord, high},
		{"excluded", "", "", "", with(ran(`includedNamespaces: ["*"], excludedNamespaces: [shop]`)), missing, coverage.NamespaceExcluded, chosen},
		{"a labelled namespace", "", "", "", with(ran(""), `{apiVersion: v1, kind: Namespace, metadata: {name: shop, labels: {velero.io/exclude-from-backup: "true"}}}`),
			missing, coverage.NamespaceExcluded, chosen},
		{"a labelled claim", "", claim(`labels: {velero.io/exclude-from-backup: "true"}`), "", with(ran("")), missing, coverage.LabelledOut, chosen},
		{"not selected", "", "", "", with(ran("labelSelector: {matchLabels: {a: b}}")), missing, coverage.NotSelected, high},
		{"pulled in by its pod", nfs, "", pod("labels: {a: b}"), with(ran("orLabelSelectors: [{matchLabels: {c: d}}, {matchLabels: {a: b}}], " + files)), missing, coverage.NoRecord, high},
		{"no claims", "", "", "", with(ran("excludedResources: [pvc]")), missing, coverage.ResourceLeftOut, high},
		{"no pods", "", "", "", with(ran("includedNamespaceScopedResources: [deployments], " + files)), missing, coverage.ResourceLeftOut, high},
		{"snapshots off", "", "", "", with(ran("snapshotVolumes: false")), missing, coverage.SnapshotsOff, high},
		{"CSI off", "", "", "", with(ran(""), server("--features=")), missing, coverage.CSIOff, high},
		{"two classes", "", "", "", with(ran(""), server("--features=EnableCSI"), snapshotClass("name: a"), snapshotClass("name: b")), missing, coverage.NoSnapshotClass, high},
		{"one labelled", "", "", "", with(ran(""), snapshotClass("name: a"), snapshotClass(`name: b, labels: {velero.io/csi-volumesnapshot-class: "true"}`)), missing, coverage.NoRecord, high},
		{"the first policy decides", "", "", optIn, with(ran(byPolicy), policy(`{conditions: {capacity: "5Gi,10Gi", storageClass: [fast]}, action: {type: skip}}, {action: {type: fs-backup}}`)),
			missing, coverage.PolicySkips, chosen},
		{"no policy matches", nfs, "", "", with(ran(byPolicy), policy(`{conditions: {capacity: "11Gi,"}, action: {type: skip}}, {conditions: {csi: {}}, action: {type: skip}}`)),
			missing, coverage.NoSnapshots, high},
		{"a policy asks for files", nfs, "", optOut, with(ran(byPolicy), policy(`{conditions: {nfs: {}}, action: {type: fs-backup}}`)), missing, coverage.NoRecord, high},
		{"a policy tests a path", nfs, "", "", with(ran(byPolicy), policy(`{conditions: {nfs: {path: /y}}, action: {type: skip}}`)), "unchecked none", 0, ""},
		{"a policy that was not read", nfs, "", "", with(ran(byPolicy)), "unchecked none", 0, ""},
	}, none(object.PodVolumeBackups, object.DataUploads))
}

func TestOnlyRecordsAreEvidence(t *testing.T) {
	const fresh, stale, missing = "fresh offsite", "stale offsite", "missing none"
	old := backup("b0", "Completed", lastWeek, files, "") + "\n---\n" + copied("b0", "Completed", lastWeek)
	counted := func(counts string) string {
		return schedule("") + "\n---\n" + backup("b1", "Completed", today, "", counts)
	}
	upload := `{apiVersion: velero.io/v2alpha1, kind: DataUpload, metadata: {name: u, namespace: velero, labels: {velero.io/backup-name: b1, velero.io/pvc-uid: u1}},
 spec: {sourceNamespace: shop, sourcePVC: data}, status: {phase: Completed, startTimestamp: "` + today + `"}}`
	snapshot := `{apiVersion: snapshot.storage.k8s.io/v1, kind: VolumeSnapshot, metadata: {name: s, namespace: shop},
 spec: {source: {persistentVolumeClaimName: data}}, status: {readyToUse: true, creationTime: "` + today + `"}}`
	second := strings.ReplaceAll(claim(""), "name: data", "name: other")
	location := func(rest string) string { return velero("BackupStorageLocation", "name: default", rest) }
	byHand, ordinal := strings.Replace(old, "schedule-name", "x", 1), strings.Replace(claim(""), "name: data", "name: store-db-0", 1)
	paused := strings.Replace(schedule(files), "spec: {", "spec: {paused: true, ", 1)
	hold(t, []verdict{
		{"files", nfs, "", "", with(ran(files), copied("b1", "Completed", today)), fresh, 0, ""},
		{"moved", "", "", "", with(ran("snapshotMoveData: true"), upload), fresh, 0, ""},
		{"moved from an earlier claim", "", strings.Replace(claim(""), "u1", "u2", 1), "", with(ran("snapshotMoveData: true"), upload), missing, coverage.EarlierClaim, "high missing data"},
		{"a snapshot", "", "", "", with(ran(""), snapshot), "fresh snapshot", coverage.InPlace, "medium not-offsite data"},
		{"a snapshot that is not ready", "", "", "", with(ran(""), strings.Replace(snapshot, "true", "false", 1)), missing, coverage.NoRecord, "high missing data"},
		{"a counted snapshot", "", "", "", with(counted("csiVolumeSnapshotsAttempted: 1, csiVolumeSnapshotsCompleted: 1")), "fresh snapshot", coverage.InPlace, "medium not-offsite data"},
		{"too few counted", "", "", "", with(counted("csiVolumeSnapshotsAttempted: 1, csiVolumeSnapshotsCompleted: 1"), second), missing, coverage.NoRecord, "high missing data; high missing other"},
		{"a cloud's snapshot", "csi: {driver: ebs.csi.aws.com, volumeHandle: h}", "", "", with(counted("volumeSnapshotsAttempted: 1, volumeSnapshotsCompleted: 1")),
			"fresh snapshot", coverage.InPlace, "low not-offsite data"},
		{"age runs from the last that held it", nfs, "", "", with(ran(files), old), stale, coverage.NoRecord, "high stale data"},
		{"on one disk", localDisk, "", "", with(ran(files), old, copied("b1", "Failed", today)), stale, coverage.CopyFailed, "critical stale data"},
		{"a backup that failed in part", nfs, "", "", with(schedule(files), backup("b1", "PartiallyFailed", today, files, ""), copied("b1", "Completed", today)), fresh, 0, "low stale daily"},
		{"a backup that failed", nfs, "", "", with(schedule(files), backup("b1", "Failed", today, files, ""), copied("b1", "Completed", today)),
			missing, coverage.BackupFailed, "high missing data; medium stale daily"},
		{"a backup under way", nfs, "", "", with(schedule(files), old, backup("b1", "InProgress", today, files, ""), copied("b1", "Completed", today)), stale, coverage.NeverRan, "high stale data"},
		{"expired", nfs, "", "", with(schedule(files), backup("b1", "Completed", today, files, `expiration: "2026-06-10T02:00:00Z"`), copied("b1", "Completed", today)),
			missing, coverage.Expired, "high missing data"},
		{"paused", nfs, "", "", with(paused, old), stale, coverage.NeverRan, "high stale data; medium stale daily"},
		{"overdue", nfs, "", "", with(schedule(files), old), stale, coverage.NeverRan, "high stale data; medium stale daily"},
		{"weekly", nfs, "", "", with(strings.Replace(schedule(files), "0 1 * * *", "@weekly", 1), old), fresh, 0, ""},
		{"by hand", nfs, "", "", with(old), stale, coverage.Unscheduled, "high stale data"},
		{"by hand, beside a schedule", nfs, "", "", with(schedule(files), byHand), stale, coverage.NeverRan, "high stale data"},
		{"only snapshots since", "", "", "", with(byHand, snapshot), stale, coverage.InPlace, "high stale data"},
		{"a snapshot with no time of its own", "", "", "", with(ran(""), strings.NewReplacer("name: s,", "name: s, labels: {velero.io/backup-name: b1},", today, "").Replace(snapshot)),
			"fresh snapshot", coverage.InPlace, "medium not-offsite data"},
		{"a record with only the claim's name", nfs, "", "", with(ran(files), strings.NewReplacer("pod: {namespace: shop, name: db-0}, ", "", "labels:", "annotations: {velero.io/pvc-name: data}, labels:").
			Replace(copied("b1", "Completed", today))), fresh, 0, ""},
		{"a StatefulSet that is scaled down", nfs, ordinal, noPod, with(ran(files), copied("b1", "Completed", today)), fresh, 0, ""},
		{"an emptyDir in its place", nfs, ordinal, strings.Replace(pod(""), "persistentVolumeClaim: {claimName: data}", "emptyDir: {}", 1),
			with(ran(files), copied("b1", "Completed", today)), missing, coverage.NoPod, "high missing store-db-0"},
		{"in use, so bound", "", strings.Replace(claim(""), "volumeName: pv", "", 1), "", with(ran(files)), missing, coverage.NoRecord, "high missing data"},
		{"a new claim", nfs, claim(`creationTimestamp: "2026-06-10T10:00:00Z"`), "", with(ran(files)), "awaited none", coverage.NeverRan, ""},
		{"unbound", "", strings.Replace(claim(""), "volumeName: pv", "", 1), noPod, with(ran(files)), "exempt none", coverage.Unbound, ""},
		{"the location is the cause", nfs, "", "", with(schedule(files), old, backup("b1", "FailedValidation", today, files, ""), location("status: {phase: Unavailable}")),
			stale, coverage.NeverRan, "high stale data; high stale default"},
		{"a store inside", nfs, "", "", with(ran(files), copied("b1", "Completed", today), location(`spec: {config: {s3Url: "http://minio.minio.svc:9000"}}`)), fresh, 0, "high not-offsite default"},
		{"an alias for one outside", nfs, "", "", with(ran(files), copied("b1", "Completed", today), location(`spec: {config: {s3Url: "http://s3.velero.svc"}}`),
			`{apiVersion: v1, kind: Service, metadata: {name: s3, namespace: velero}, spec: {type: ExternalName, externalName: nas.lan}}`), fresh, 0, ""},
	}, none(object.PodVolumeBackups, object.DataUploads))
}

func TestAbsentIsNotEmpty(t *testing.T) {
	const unchecked, missing, one = "unchecked none", "missing none", "high missing backups"
	volsync := func(name string) string {
		return `{apiVersion: volsync.backube/v1alpha1, kind: ReplicationSource, metadata: {name: r, namespace: shop}, spec: {sourcePVC: ` + name + `}}`
	}
	hold(t, []verdict{
		{"no system", "", "", "", with(strings.ReplaceAll(claim(""), "name: data", "name: other")), missing, coverage.NoSystem, one},
		{"no system, on one disk", localDisk, "", "", nil, missing, coverage.NoSystem, "critical missing backups"},
		{"Velero runs", "", "", "", with(server("")), unchecked, 0, ""},
		{"Velero runs and does nothing", "", "", "", with(server(""), none(object.VeleroBackups, object.VeleroSchedules)), missing, coverage.NoSystem, one},
		{"a location and nothing else", "", "", "", with(server(""), velero("BackupStorageLocation", "name: default", "spec: {}")), missing, coverage.NoSystem, one},
		{"Completed, and not one record", nfs, "", "", with(ran(files)), missing, coverage.NoRecords, "high missing data"},
		{"Completed, and not one upload", "", "", "", with(ran("snapshotMoveData: true")), missing, coverage.NoRecords, "high missing data"},
		{"no records could help", hostPath, "", "", with(ran(files)), missing, coverage.HostPath, "critical missing data"},
		{"only a schedule", nfs, "", "", with(schedule(files)), missing, coverage.NeverRan, "high missing data"},
		{"a schedule whose backups were left out", nfs, "", "", with(strings.Replace(schedule(files), "spec: {", `status: {lastBackup: "`+today+`"}, spec: {`, 1)), unchecked, 0, ""},
		{"VolSync", "", "", "", with(volsync("data")), unchecked, 0, ""},
		{"VolSync for another", "", "", "", with(volsync("other")), missing, coverage.NoSystem, one},
		{"K8up runs", "", "", "", with(strings.NewReplacer("velero/velero", "ghcr.io/k8up-io/k8up", "server", "operator").Replace(server(""))), unchecked, 0, ""},
		{"a CronJob", "", "", "", with(`{apiVersion: batch/v1, kind: CronJob, metadata: {name: nightly-dump, namespace: shop}, spec: {jobTemplate: {spec: {template: {spec:
 {containers: [{name: a, image: postgres, env: [{name: PGHOST, value: db}]}]}}}}}}`), unchecked, 0, ""},
	})
}

func TestLonghorn(t *testing.T) {
	const source = "csi: {driver: driver.longhorn.io, volumeHandle: h}"
	of := func(kind, meta, rest string) string {
		return `{apiVersion: longhorn.io/v1beta2, kind: ` + kind + `, metadata: {namespace: longhorn-system, ` + meta + `}, ` + rest + `}`
	}
	target := func(url, available string) string {
		return of("BackupTarget", "name: default", fmt.Sprintf("spec: {backupTargetURL: %q}, status: {available: %s}", url, available))
	}
	last := func(at string) string { return of("Volume", "name: h", fmt.Sprintf("status: {lastBackupAt: %q}", at)) }
	nas, job := target("nfs://nas:/backups", "true"), of("RecurringJob", "name: nightly", `spec: {task: backup, cron: "0 1 * * ?", groups: [default]}`)
	hold(t, []verdict{
		{"fresh", source, "", "", with(nas, job, last(today)), "fresh offsite", 0, ""},
		{"by its Backup", source, "", "", with(nas, of("Backup", "name: b", `status: {state: Completed, volumeName: h, snapshotCreatedAt: "`+today+`"}`)), "fresh offsite", 0, ""},
		{"a Backup that failed", source, "", "", with(nas, job, last(lastWeek), of("Backup", `name: b, creationTimestamp: "`+today+`"`, "status: {state: Error, volumeName: h}")),
			"stale offsite", coverage.CopyFailed, "high stale data"},
		{"stale", source, "", "", with(target("s3://b@r/", "false"), job, last(lastWeek)), "stale offsite", coverage.NeverRan, "high stale data; high stale default"},
		{"in another group", source, "", "", with(nas, job, of("Volume", "name: h, labels: {recurring-job-group.longhorn.io/x: enabled}", "spec: {}")), "missing none", coverage.Unscheduled, "high missing data"},
		{"no target", source, "", "", with(target("", "false"), last("")), "missing none", coverage.NoSystem, "high missing backups"},
		{"a job with no target", source, "", "", with(target("", "false"), job, last("")), "missing none", coverage.NoTarget, "high missing data"},
		{"a snapshot", source, "", "", with(last(""), of("Snapshot", "name: s", `spec: {volume: h}, status: {readyToUse: true, userCreated: true, creationTime: "`+today+`"}`)),
			"fresh snapshot", coverage.InPlace, "medium not-offsite data"},
		{"one replica", source, "", "", with(nas, job, last(lastWeek), of("Replica", "name: r", "spec: {volumeName: h, nodeID: n2, healthyAt: x}")), "stale offsite", coverage.NeverRan, "critical stale data"},
		{"not read", source, "", "", nil, "unchecked none", 0, ""},
	})
}

func TestCloudNativePG(t *testing.T) {
	const store, plugin = "backup: {barmanObjectStore: {}}", "plugins: [{parameters: {barmanObjectName: s}}]"
	member := claim("labels: {cnpg.io/cluster: db}")
	of := func(kind, meta, rest string) string {
		return `{apiVersion: postgresql.cnpg.io/v1, kind: ` + kind + `, metadata: {namespace: shop, ` + meta + `}, ` + rest + `}`
	}
	database := func(spec, status string) string {
		return of("Cluster", "name: db", "spec: {"+spec+"}, status: {"+status+"}")
	}
	made := func(method, phase, at string) string {
		return of("Backup", "labels: {cnpg.io/scheduled-backup: daily}, name: "+phase, fmt.Sprintf("spec: {cluster: {name: db}, method: %s}, status: {phase: %s, startedAt: %q}", method, phase, at))
	}
	daily := of("ScheduledBackup", "name: daily", `spec: {cluster: {name: db}, schedule: "0 0 1 * * *"}`)
	hold(t, []verdict{
		{"by its status", "", member, "", with(database(store, `lastSuccessfulBackup: "`+today+`"`), daily), "fresh offsite", 0, ""},
		{"a status that is newer than any Backup", "", member, "", with(database(store, `lastSuccessfulBackup: "`+today+`"`), daily, made("barmanObjectStore", "completed", lastWeek)), "fresh offsite", 0, ""},
		{"snapshots, by the Backup's status", "", member, "", with(database("", ""), strings.Replace(made(`""`, "completed", today), "status: {", "status: {method: volumeSnapshot, ", 1)),
			"fresh snapshot", coverage.InPlace, "medium not-offsite data"},
		{"by a plugin", "", member, "", with(database(plugin, ""), daily, made("plugin", "completed", today)), "fresh offsite", 0, ""},
		{"a plugin's were not read", "", member, "", with(database(plugin, ""), daily), "unchecked none", 0, ""},
		{"snapshots", "", member, "", with(database("", ""), made("volumeSnapshot", "completed", today)), "fresh snapshot", coverage.InPlace, "medium not-offsite data"},
		{"failing", "", member, "", with(database(store, ""), daily, made("barmanObjectStore", "completed", lastWeek), made("barmanObjectStore", "failed", today)),
			"stale offsite", coverage.BackupFailed, "high stale data; medium stale daily"},
		{"archiving fails", "", member, "", with(database(store, `conditions: [{type: ContinuousArchiving, status: "False"}]`), made("plugin", "completed", today)), "fresh offsite", 0, "high stale db"},
		{"not set up", "", member, "", with(database("", "")), "missing none", coverage.NoSystem, "high missing backups"},
	})
}

// The last base backup is 11 hours old.
func TestAnArchivedLogMeetsAShortRPO(t *testing.T) {
	for archives, want := range map[string]coverage.State{"True": coverage.Fresh, "Unknown": coverage.Stale} {
		database := `{apiVersion: postgresql.cnpg.io/v1, kind: Cluster, metadata: {name: db, namespace: shop}, spec: {backup: {barmanObjectStore: {}}},
 status: {lastSuccessfulBackup: "` + today + `", conditions: [{type: ContinuousArchiving, status: "` + archives + `"}]}}`
		set := read(t, new(object.Set), node("n1"), volume(csi), claim("labels: {cnpg.io/cluster: db}"), pod(""), database)
		if got := assess(t, set, declared.Settings{RPOs: []declared.RPO{{Age: time.Hour}}}).Volumes[0].State; got != want {
			t.Errorf("archiving is %s: got %s, want %s", archives, got, want)
		}
	}
}
