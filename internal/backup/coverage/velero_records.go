package coverage

import (
	"cmp"
	"strings"

	"github.com/squall-k8s/squall/internal/object"
)

// record is a PodVolumeBackup or a DataUpload.
type record struct {
	method              Method
	namespace, location string
	tags                *object.CopyTags
	status              *object.RunStatus
}

// addRecords takes the evidence of copies off the storage, and returns how many records there are.
func (v *velero) addRecords() int {
	byUID, byMount, namesakes, running := map[string]*claim{}, map[mountKey]*claim{}, map[string][]*claim{}, map[object.Key]bool{}
	for _, p := range v.pods {
		running[object.Key{Namespace: p.Namespace, Name: p.Name}] = !p.Pending
	}
	for _, c := range v.claims {
		namesakes[c.Name] = append(namesakes[c.Name], c)
		if c.api.UID != "" {
			byUID[string(c.api.UID)] = c
		}
		for _, m := range c.mounts {
			byMount[mountKey{c.Namespace, m.Name, m.volume}] = c
		}
	}
	files := object.All[*object.PodVolumeBackup](v.Objects, object.PodVolumeBackups)
	for _, api := range files {
		s := &api.Spec
		c := byUID[s.Tags.ClaimUID]
		switch {
		case c != nil:
		case s.Pod.Namespace == "" && len(namesakes[s.Tags.Claim]) == 1:
			c = namesakes[s.Tags.Claim][0]
		case s.Tags.Claim != "":
			c = v.claim(s.Pod.Namespace, s.Tags.Claim)
		default:
			// A StatefulSet names a claim after the volume and the pod. One that runs without it copied an emptyDir.
			if c = byMount[mountKey{s.Pod.Namespace, s.Pod.Name, s.Volume}]; c == nil && !running[object.Key(s.Pod)] {
				c = v.claim(s.Pod.Namespace, s.Volume+"-"+s.Pod.Name)
			}
		}
		v.addRecord(c, record{FileSystem, api.Namespace, s.Location, &s.Tags, &api.Status})
	}
	uploads := object.All[*object.DataUpload](v.Objects, object.DataUploads)
	for _, api := range uploads {
		s := &api.Spec
		v.addRecord(v.claim(s.SourceNamespace, s.SourcePVC), record{DataMover, api.Namespace, s.Location, &s.Tags, &api.Status})
	}
	return len(files) + len(uploads)
}

type mountKey struct{ namespace, pod, volume string }

func (v *velero) addRecord(c *claim, r record) {
	if c == nil {
		return
	}
	key := object.Key{Namespace: r.namespace, Name: r.tags.Backup}
	made, b := Copy{Method: r.method, At: r.status.Started.Time(), Backup: key.Name}, v.backups[key]
	if b != nil {
		made.Backup, made.Schedule, r.location = b.Name, b.schedule, cmp.Or(r.location, b.Spec.StorageLocation)
		if made.At.IsZero() {
			made.At = b.run.At
		}
	}
	setback := func(cause Cause, detail string) {
		c.suffer(made.At, Obstacle{cause, ID{object.VeleroBackups, object.Key{Namespace: r.namespace, Name: made.Backup}}, detail})
	}
	switch phase := r.status.Phase; {
	case r.tags.ClaimUID != "" && c.api.UID != "" && r.tags.ClaimUID != string(c.api.UID):
		setback(EarlierClaim, "")
	case phase == failed || strings.HasPrefix(phase, "Cancel"):
		setback(CopyFailed, phase)
	case phase != completed: // it is under way
	case b == nil && key.Name != "" && v.read(object.VeleroBackups), b != nil && v.expired(b):
		setback(Expired, "")
	case b != nil && b.failed():
		setback(BackupFailed, b.run.Phase)
	case b == nil || b.restorable():
		made.Location = v.location(r.namespace, r.location)
		c.hold(made)
	}
}

// addVolumeSnapshots takes the CSI snapshots that stand in the cluster, whoever made them.
func (v *velero) addVolumeSnapshots() {
	began := map[string]object.Moment{}
	for _, b := range v.newestFirst {
		began[asLabel(b.Name)] = object.MomentOf(b.run.At)
	}
	for _, api := range object.All[*object.VolumeSnapshot](v.Objects, object.VolumeSnapshots) {
		at := cmp.Or(api.Status.Taken, object.MomentOf(api.CreationTimestamp.Time), began[api.Labels[object.VeleroBackupLabel]]).Time()
		c := v.claim(api.Namespace, api.Spec.Source.Claim)
		if c != nil && api.Status.ReadyToUse && api.DeletionTimestamp == nil && !at.Before(c.created()) {
			c.hold(Copy{Method: CSISnapshot, At: at, Backup: cmp.Or(api.Labels[object.VeleroBackupLabel], api.Name)})
		}
	}
	for _, c := range v.claims {
		if c.driver() != "" && v.damage(object.VolumeSnapshots, c.Namespace) {
			c.blind(v.unread(object.VolumeSnapshots))
		}
	}
}

// countSnapshots stands in for the records that Velero does not keep: it deletes its VolumeSnapshots as a backup
// ends, and has none for a provider's snapshots. A backup's count vouches for the claims that its rules choose only
// if it is enough for all of them, and if no VolumeSnapshot of the backup is left to tell better.
func (v *velero) countSnapshots(b *backup, method Method, chosen []*claim) bool {
	attempted, done := b.Status.CSIAttempted, b.Status.CSICompleted
	if method == ProviderSnapshot {
		attempted, done = b.Status.NativeAttempted, b.Status.NativeCompleted
	}
	var there []*claim
	for _, c := range chosen {
		if !c.created().After(b.run.At) {
			there = append(there, c)
		}
	}
	if done == 0 || done < attempted || int(done) < len(there) {
		return false
	}
	for _, c := range there {
		c.hold(Copy{Method: method, At: b.run.At, Backup: b.Name, Schedule: b.schedule, Counted: true})
	}
	return true
}
