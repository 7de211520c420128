package coverage

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/squall-k8s/squall/internal/object"
)

// decide follows internal/volumehelper and pkg/backup/item_backupper.go, for a claim whose namespace is in scope.
func (r *rules) decide(c *claim) decision {
	d := r.byRules(c)
	switch {
	case d.Cause == LabelledOut || d.method.Protection() == Offsite:
	case c.pv != nil && c.pv.Spec.HostPath != nil:
		if d.Cause > PolicySkips {
			return refused(HostPath, "") // whatever else stands in the way, this would
		}
	case !c.InUse && !r.podsRead(c.Namespace) && d.Cause != PolicySkips:
		// Its pod may be selected, or ask for file-system backup. Only the records can tell.
		if d.blind = cmp.Or(d.blind, r.lacks(object.PodVolumeBackups)); d.Cause == NoPod {
			d.method, d.unsure = FileSystem, true
		}
	}
	return d
}

func (r *rules) byRules(c *claim) decision {
	if labelledOut(c.api.Labels) {
		return refused(LabelledOut, "")
	}
	// A pod that is in the backup pulls in its claims, whatever their labels.
	pods := slices.DeleteFunc(slices.Clone(c.mounts), func(m mount) bool {
		return !r.takesPods || m.Terminating || labelledOut(m.Labels.Set) || !r.selects(m.Labels.Set)
	})
	if len(pods) == 0 && !r.selects(c.api.Labels) {
		return refused(NotSelected, "")
	}
	switch action, known := r.action(c); {
	case !known:
		return decision{blind: Gap{Kind: PolicyUnknown, Name: r.by.Namespace + "/" + r.policyName}}
	case action == "skip":
		return refused(PolicySkips, r.policyName)
	case action == "fs-backup":
		return r.copyFiles(c, pods)
	case action == "snapshot":
		return r.snapshot(c)
	case action != "":
		return decision{blind: Gap{Kind: OtherSystem, Name: "a custom action of Velero's"}}
	}
	// Any pod's choice of file-system backup suppresses the snapshot, even if the copy is then skipped.
	if slices.ContainsFunc(c.mounts, r.choosesFiles) {
		return r.copyFiles(c, slices.DeleteFunc(pods, func(m mount) bool { return !r.choosesFiles(m) }))
	}
	d := refused(SnapshotsOff, "")
	if r.snapshots {
		d = r.snapshot(c)
	}
	switch {
	case d.method != NoMethod || !r.files:
		return d
	case c.InUse:
		return refused(OptedOut, c.mounts[0].Name)
	}
	return refused(NoPod, "")
}

func (r *rules) choosesFiles(m mount) bool {
	if r.files {
		return m.VolumeChoice == nil || !slices.Contains(m.VolumeChoice.Out, m.volume)
	}
	return m.VolumeChoice != nil && slices.Contains(m.VolumeChoice.In, m.volume)
}

// copyFiles follows BackupPodVolumes in pkg/podvolume. One pod through which it can be read is enough.
func (r *rules) copyFiles(c *claim, pods []mount) decision {
	switch mode := c.api.Spec.VolumeMode; {
	case c.pv != nil && c.pv.Spec.HostPath != nil:
		return refused(HostPath, "")
	case mode != nil && *mode == corev1.PersistentVolumeBlock:
		return refused(BlockMode, "")
	case !r.takesPods:
		return refused(ResourceLeftOut, "pods")
	case len(pods) == 0 && c.InUse:
		return refused(NotSelected, c.mounts[0].Name)
	}
	d := refused(NoPod, "")
	for _, m := range pods {
		switch {
		case m.Pending:
			d = refused(PodStopped, m.Name)
		case m.VolumeChoice != nil && slices.Contains(m.VolumeChoice.Unmounted, m.volume):
			d = refused(Unmounted, m.Name)
		case len(r.agents) > 0 && !r.agents[m.Node] && r.podsRead(r.by.Namespace):
			d = refused(NoAgent, m.Node)
		default:
			return decision{method: FileSystem, unsure: c.pv == nil}
		}
	}
	return d
}

// snapshot follows the CSI action of pkg/backup/actions/csi, and else takePVSnapshot.
func (r *rules) snapshot(c *claim) decision {
	method := CSISnapshot
	if r.moveData {
		method = DataMover
	}
	switch driver := c.driver(); {
	case !r.takesClaims:
		return refused(ResourceLeftOut, "persistentvolumeclaims")
	case c.pv == nil:
		return decision{method: method, unsure: true}
	case driver != "" && r.csi && !r.hasSnapshotClass(c):
		return refused(NoSnapshotClass, driver)
	case driver != "" && r.csi && c.api.Spec.StorageClassName != nil && *c.api.Spec.StorageClassName == "":
		return refused(NoStorageClass, "")
	case driver != "" && r.csi:
		return decision{method: method, unsure: !r.read(object.VolumeSnapshotClasses)}
	case c.Durable && (!r.takesVolumes || labelledOut(c.pv.Labels)):
		return refused(ResourceLeftOut, "persistentvolumes")
	case c.Durable:
		return decision{method: ProviderSnapshot}
	case driver != "":
		return refused(CSIOff, driver)
	}
	return refused(NoSnapshots, volumeType(c.pv))
}

// hasSnapshotClass follows GetVolumeSnapshotClass in pkg/util/csi. It gives the benefit of the doubt.
func (r *rules) hasSnapshotClass(c *claim) bool {
	classes := r.classes[c.driver()]
	return !r.read(object.VolumeSnapshotClasses) || len(classes) == 1 || slices.ContainsFunc(classes, func(class *object.VolumeSnapshotClass) bool {
		_, labelled := class.Labels[object.SnapshotClassKey]
		_, byDefault := class.Annotations[object.DefaultSnapshotClassAnnotation]
		return labelled || byDefault ||
			class.Name == c.api.Annotations[object.SnapshotClassKey] || class.Name == r.annotations[object.SnapshotClassKey+"_"+class.Driver]
	})
}
