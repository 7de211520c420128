package object

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// The labels and annotations that Velero and its peers go by.
const (
	VeleroScheduleLabel = "velero.io/schedule-name"
	VeleroBackupLabel   = "velero.io/backup-name"
	// SnapshotClassKey marks Velero's choice: as a label of a class, and as an annotation of a claim. With "_" and
	// a driver after it, it is an annotation of a Backup or a Schedule.
	SnapshotClassKey               = "velero.io/csi-volumesnapshot-class"
	DefaultSnapshotClassAnnotation = "snapshot.storage.kubernetes.io/is-default-class"
	CNPGScheduleLabel              = "cnpg.io/scheduled-backup"

	optInAnnotation  = "backup.velero.io/backup-volumes"
	optOutAnnotation = "backup.velero.io/backup-volumes-excludes"
	// unmountedAnnotation lists, on a trimmed pod, the claims' volumes that no container mounts.
	unmountedAnnotation = "squall/unmounted"

	// UnknownHost stands for an endpoint that is set and names no host, such as one that was redacted.
	UnknownHost = "unknown.invalid"
)

// trimBackup takes the objects of backup systems. Their times tell when a dump with no Nodes was saved.
func trimBackup(obj Object, coverage *Coverage) bool {
	var seen Moment
	switch o := obj.(type) {
	case *VeleroBackup:
		seen = max(o.Status.Started, o.Status.Completed)
	case *VeleroSchedule:
		seen = o.Status.LastBackup
	case *VeleroLocation:
		seen, o.Spec.Config.Endpoint = o.Status.Validated, endpointHost(o.Spec.Config.Endpoint)
	case *PodVolumeBackup:
		seen = max(o.Status.Started, o.Status.Completed)
		o.Spec.Tags.gather(&o.ObjectMeta, &o.Status)
	case *DataUpload:
		seen = max(o.Status.Started, o.Status.Completed)
		o.Spec.Tags.gather(&o.ObjectMeta, &o.Status)
	case *VolumeSnapshot:
		seen = o.Status.Taken
	case *CNPGBackup:
		seen = max(o.Status.Started, o.Status.Stopped)
	case *CNPGStore:
		o.Spec.Configuration.Endpoint = endpointHost(o.Spec.Configuration.Endpoint)
	case *OperatorResource:
		seen = o.Status.LastBackup
	case *LonghornVolume:
		seen = o.Status.LastBackupAt
	case *LonghornTarget:
		o.Spec.URL = trimTargetURL(o.Spec.URL)
	case *LonghornBackup:
		o.Status.Taken = cmp.Or(o.Status.Taken, o.Status.Stored, MomentOf(o.CreationTimestamp.Time)) // one that failed has neither
		seen, o.Status.Volume = max(o.Status.Taken, o.Status.Stored), cmp.Or(o.Status.Volume, o.Labels["backup-volume"])
	case *LonghornSnapshot:
		return o.Status.UserCreated
	}
	if seen != 0 {
		coverage.SawTime(seen.Time())
	}
	return true
}

func (t *CopyTags) gather(meta *metav1.ObjectMeta, status *RunStatus) {
	// The label is cut short for a long name, and the owner is not.
	for _, owner := range meta.OwnerReferences {
		if owner.Kind == VeleroBackups.Info().Kind {
			t.Backup = owner.Name
		}
	}
	t.Backup = cmp.Or(t.Backup, meta.Labels[VeleroBackupLabel])
	t.Claim = cmp.Or(t.Claim, meta.Annotations["velero.io/pvc-name"])
	t.ClaimUID = cmp.Or(t.ClaimUID, meta.Labels["velero.io/pvc-uid"])
	status.Started = cmp.Or(status.Started, status.Completed, MomentOf(meta.CreationTimestamp.Time))
	meta.OwnerReferences = nil
}

func endpointHost(url string) string {
	if url == "" {
		return ""
	}
	return cmp.Or(hostOf(url), UnknownHost)
}

// trimTargetURL keeps no host of an object store: Longhorn writes a region there, and has the endpoint in a Secret.
func trimTargetURL(url string) string {
	switch scheme, rest, _ := strings.Cut(url, "://"); scheme {
	case "":
		return ""
	case "nfs", "cifs":
		server, _, _ := strings.Cut(rest[strings.LastIndexByte(rest, '@')+1:], "/")
		return scheme + "://" + cmp.Or(hostOf(strings.TrimSuffix(server, ":")), UnknownHost)
	case "s3", "azblob":
		return scheme + "://"
	}
	return "other://"
}

// backupLabels returns the labels that tie an object of a backup system to another.
func backupLabels(obj Object) map[string]string {
	switch obj.(type) {
	case *VeleroBackup:
		return pick(obj.GetLabels(), VeleroScheduleLabel)
	case *VolumeSnapshot:
		return pick(obj.GetLabels(), VeleroBackupLabel)
	case *VolumeSnapshotClass:
		return pick(obj.GetLabels(), SnapshotClassKey)
	case *CNPGBackup:
		return pick(obj.GetLabels(), CNPGScheduleLabel)
	case *LonghornVolume:
		keys := slices.Collect(maps.Keys(obj.GetLabels()))
		return pick(obj.GetLabels(), slices.DeleteFunc(keys, func(key string) bool { return !strings.HasPrefix(key, "recurring-job") })...)
	}
	return nil
}

// keepsAge reports whether the time at which an object was made bears on the age of some data.
func (k Kind) keepsAge() bool {
	switch k {
	case Claims, Volumes, VeleroBackups, VeleroSchedules, VolumeSnapshots, LonghornJobs, CNPGBackups, CNPGSchedules:
		return true
	}
	return false
}

// VolumeChoice is what a pod says about file-system backup. Each list holds the pod's own names for its volumes.
type VolumeChoice struct{ In, Out, Unmounted []string }

// volumeChoiceOf returns nil for a trimmed pod that says nothing.
func volumeChoiceOf(p *corev1.Pod) *VolumeChoice {
	in, out, unmounted := p.Annotations[optInAnnotation], p.Annotations[optOutAnnotation], p.Annotations[unmountedAnnotation]
	if in == "" && out == "" && unmounted == "" {
		return nil
	}
	return &VolumeChoice{strings.Split(in, ","), strings.Split(out, ","), strings.Split(unmounted, ",")}
}

// volumeNames drops what can name no volume. Velero does not trim spaces, so in "a, b" only a is chosen.
func volumeNames(list string) string {
	return strings.Join(slices.DeleteFunc(strings.Split(list, ","), func(name string) bool {
		return name == "" || !all(name, func(c byte) bool { return isLetter(c) || isDigit(c) || c == '-' })
	}), ",")
}

// noteUnmounted must see the pod before its mounts are trimmed. One with no mounts but of host paths may have been
// trimmed already, and keeps the note that it has.
func noteUnmounted(p *corev1.Pod) {
	var unmounted []string
	whole := false
	for i := range p.Spec.Volumes {
		v := &p.Spec.Volumes[i]
		mounted := slices.ContainsFunc(p.Spec.Containers, func(c corev1.Container) bool {
			return slices.ContainsFunc(c.VolumeMounts, func(m corev1.VolumeMount) bool { return m.Name == v.Name })
		})
		whole = whole || mounted && v.HostPath == nil
		if !mounted && v.PersistentVolumeClaim != nil {
			unmounted = append(unmounted, v.Name)
		}
	}
	if whole && unmounted != nil {
		metav1.SetMetaDataAnnotation(&p.ObjectMeta, unmountedAnnotation, strings.Join(unmounted, ","))
	}
}

// The flags of Velero's server that are kept, as they are kept.
const (
	VeleroCSIFlag      = "--features=EnableCSI"
	VeleroFilesFlag    = "--default-volumes-to-fs-backup"
	VeleroMoveDataFlag = "--default-snapshot-move-data"
	// VeleroServerArg tells the server from the node agent, which has the same image.
	VeleroServerArg = "server"
)

var veleroSwitch = regexp.MustCompile(`^(--default-(?:volumes-to-fs-backup|volumes-to-restic|snapshot-move-data))(?:=(?i:true|t|1))?$`)

// veleroFlags returns nil for a container that is not Velero's server.
func veleroFlags(c *corev1.Container) []string {
	if c.Name != "velero" && !strings.Contains(c.Image, "velero") {
		return nil
	}
	arguments := slices.Concat(c.Command, c.Args)
	if !slices.Contains(arguments, VeleroServerArg) || slices.Contains(arguments, "node-agent") || slices.Contains(arguments, "restic") {
		return nil
	}
	flags := []string{VeleroServerArg}
	for _, argument := range arguments {
		if match := veleroSwitch.FindStringSubmatch(argument); match != nil {
			flags = append(flags, strings.Replace(match[1], "restic", "fs-backup", 1))
		} else if strings.Contains(argument, "EnableCSI") {
			flags = append(flags, VeleroCSIFlag)
		}
	}
	return flags
}
