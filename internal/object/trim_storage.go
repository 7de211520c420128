package object

import (
	"strconv"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
)

func trimStorage(obj Object) {
	switch o := obj.(type) {
	case *corev1.PersistentVolume:
		s := o.Spec
		o.Spec = corev1.PersistentVolumeSpec{
			PersistentVolumeSource: trimPersistentSource(&s.PersistentVolumeSource),
			Capacity:               s.Capacity, AccessModes: s.AccessModes, StorageClassName: s.StorageClassName, NodeAffinity: s.NodeAffinity,
			VolumeMode: trimVolumeMode(s.VolumeMode), PersistentVolumeReclaimPolicy: s.PersistentVolumeReclaimPolicy,
		}
		if ref := s.ClaimRef; ref != nil {
			o.Spec.ClaimRef = &corev1.ObjectReference{Namespace: ref.Namespace, Name: ref.Name}
		}
		o.Status = corev1.PersistentVolumeStatus{Phase: o.Status.Phase, LastPhaseTransitionTime: o.Status.LastPhaseTransitionTime}
	case *corev1.PersistentVolumeClaim:
		o.Spec, o.Status = TrimClaimSpec(&o.Spec), trimClaimStatus(&o.Status)
	case *storagev1.StorageClass:
		o.Parameters, o.MountOptions = nil, nil // both can hold credentials
	case *storagev1.CSIDriver:
		o.Spec = storagev1.CSIDriverSpec{AttachRequired: o.Spec.AttachRequired, StorageCapacity: o.Spec.StorageCapacity}
	case *storagev1.CSINode:
		drivers := o.Spec.Drivers
		for i, d := range drivers {
			drivers[i] = storagev1.CSINodeDriver{Name: d.Name, Allocatable: d.Allocatable}
		}
		*o = storagev1.CSINode{ObjectMeta: o.ObjectMeta, Spec: storagev1.CSINodeSpec{Drivers: drivers}}
	case *storagev1.VolumeAttachment:
		o.Spec.Source.InlineVolumeSpec = nil
		o.Status = storagev1.VolumeAttachmentStatus{Attached: o.Status.Attached}
	}
}

func trimClaimStatus(s *corev1.PersistentVolumeClaimStatus) corev1.PersistentVolumeClaimStatus {
	kept := corev1.PersistentVolumeClaimStatus{Capacity: s.Capacity}
	for _, c := range s.Conditions {
		kept.Conditions = append(kept.Conditions, corev1.PersistentVolumeClaimCondition{Type: c.Type, Status: c.Status})
	}
	return kept
}

// TrimClaimSpec returns the fields of a claim that Trim keeps.
func TrimClaimSpec(s *corev1.PersistentVolumeClaimSpec) corev1.PersistentVolumeClaimSpec {
	return corev1.PersistentVolumeClaimSpec{
		AccessModes: s.AccessModes, Resources: s.Resources, VolumeName: s.VolumeName, StorageClassName: s.StorageClassName,
		Selector: s.Selector, VolumeMode: trimVolumeMode(s.VolumeMode),
	}
}

// trimVolumeMode drops the default, so that a manifest equals what the API server made of it.
func trimVolumeMode(mode *corev1.PersistentVolumeMode) *corev1.PersistentVolumeMode {
	if mode == nil || *mode != corev1.PersistentVolumeBlock {
		return nil
	}
	return mode
}

// The only attributes of a CSI volume that are kept. Others can hold credentials.
const (
	serverAttribute = "server"
	// ReplicasAttribute is how many copies Longhorn keeps of a volume.
	ReplicasAttribute = "numberOfReplicas"
)

// VolumeServer returns the host that serves a trimmed NFS or CSI volume, or "".
func VolumeServer(pv *corev1.PersistentVolume) string {
	switch s := &pv.Spec; {
	case s.NFS != nil:
		return s.NFS.Server
	case s.CSI != nil:
		return s.CSI.VolumeAttributes[serverAttribute]
	}
	return ""
}

func trimAttributes(all map[string]string) map[string]string {
	kept := pick(all, serverAttribute, ReplicasAttribute)
	if host := hostOf(kept[serverAttribute]); host != "" {
		kept[serverAttribute] = host
	} else {
		delete(kept, serverAttribute)
	}
	if _, err := strconv.ParseUint(kept[ReplicasAttribute], 10, 8); err != nil {
		delete(kept, ReplicasAttribute)
	}
	return kept
}

func trimNFS(s *corev1.NFSVolumeSource) *corev1.NFSVolumeSource {
	if s == nil {
		return nil
	}
	return &corev1.NFSVolumeSource{Server: hostOf(s.Server)}
}

// trimPersistentSource keeps what names a disk or a server.
func trimPersistentSource(s *corev1.PersistentVolumeSource) corev1.PersistentVolumeSource {
	kept := corev1.PersistentVolumeSource{
		HostPath: s.HostPath, Local: s.Local, AWSElasticBlockStore: s.AWSElasticBlockStore, GCEPersistentDisk: s.GCEPersistentDisk,
		AzureDisk: s.AzureDisk, Cinder: s.Cinder, VsphereVolume: s.VsphereVolume, PortworxVolume: s.PortworxVolume, FC: s.FC,
		NFS: trimNFS(s.NFS),
	}
	if s.CSI != nil {
		kept.CSI = &corev1.CSIPersistentVolumeSource{Driver: s.CSI.Driver, VolumeHandle: s.CSI.VolumeHandle, VolumeAttributes: trimAttributes(s.CSI.VolumeAttributes)}
	}
	if s.ISCSI != nil {
		kept.ISCSI = &corev1.ISCSIPersistentVolumeSource{IQN: s.ISCSI.IQN}
	}
	if s.RBD != nil {
		kept.RBD = &corev1.RBDPersistentVolumeSource{RBDPool: s.RBD.RBDPool, RBDImage: s.RBD.RBDImage}
	}
	return kept
}

// trimVolumeSource reports false for a volume that follows its pod anywhere and keeps nothing.
func trimVolumeSource(s *corev1.VolumeSource) (corev1.VolumeSource, bool) {
	kept := corev1.VolumeSource{
		PersistentVolumeClaim: s.PersistentVolumeClaim, HostPath: s.HostPath, AWSElasticBlockStore: s.AWSElasticBlockStore,
		GCEPersistentDisk: s.GCEPersistentDisk, AzureDisk: s.AzureDisk, Cinder: s.Cinder, NFS: trimNFS(s.NFS),
	}
	if s.Ephemeral != nil && s.Ephemeral.VolumeClaimTemplate != nil {
		template := &corev1.PersistentVolumeClaimTemplate{Spec: TrimClaimSpec(&s.Ephemeral.VolumeClaimTemplate.Spec)}
		kept.Ephemeral = &corev1.EphemeralVolumeSource{VolumeClaimTemplate: template}
	}
	if s.ISCSI != nil {
		kept.ISCSI = &corev1.ISCSIVolumeSource{IQN: s.ISCSI.IQN, ReadOnly: s.ISCSI.ReadOnly}
	}
	if s.RBD != nil {
		kept.RBD = &corev1.RBDVolumeSource{RBDPool: s.RBD.RBDPool, RBDImage: s.RBD.RBDImage, ReadOnly: s.RBD.ReadOnly}
	}
	return kept, kept != corev1.VolumeSource{}
}
