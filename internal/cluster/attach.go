package cluster

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/utils/ptr"

	"github.com/squall-k8s/squall/internal/memo"
	"github.com/squall-k8s/squall/internal/object"
	"github.com/squall-k8s/squall/internal/profile"
)

// The CSI drivers that serve the in-tree volume types, and Longhorn's.
const (
	ebsDriver      = "ebs.csi.aws.com"
	gceDriver      = "pd.csi.storage.gke.io"
	azureDriver    = "disk.csi.azure.com"
	cinderDriver   = "cinder.csi.openstack.org"
	vsphereDriver  = "csi.vsphere.vmware.com"
	longhornDriver = "driver.longhorn.io"
)

// migratedProvisioners maps the in-tree names that older StorageClasses still carry to the drivers that serve them.
var migratedProvisioners = map[string]string{
	"kubernetes.io/aws-ebs":        ebsDriver,
	"kubernetes.io/gce-pd":         gceDriver,
	"kubernetes.io/azure-disk":     azureDriver,
	"kubernetes.io/cinder":         cinderDriver,
	"kubernetes.io/vsphere-volume": vsphereDriver,
}

type volumeIndex struct {
	volumeIDs    map[string]VolumeID
	volumesByPV  map[string]VolumeID
	freeVolumes  map[string]NodeSet
	defaultClass string
	// ephemeralVolumes names the PersistentVolumes that are deleted with their pod.
	ephemeralVolumes map[string]bool
	// attachingDrivers have been seen with a volume attached. limitedDrivers has a key for each driver that
	// some node registered, which is true if it has a limit there.
	attachingDrivers, limitedDrivers map[string]bool
	driverless                       map[string]NodeSet
	driverProfiles                   map[string]*profile.Driver
	longhornVolumes                  []VolumeID
	// strayAttachments take a slot on their node although no pod there uses them.
	strayAttachments []strayAttachment
}

type strayAttachment struct {
	node NodeID
	slot ResourceID
}

// disk names a volume to its driver. The driver is empty for volumes that are only mounted.
type disk struct {
	driver, handle string
	// inTree says that Kubernetes itself knows the volume to need attaching.
	inTree bool
}

func diskOf(s *corev1.PersistentVolumeSource) disk {
	switch {
	case s.CSI != nil:
		return disk{s.CSI.Driver, s.CSI.VolumeHandle, false}
	case s.AWSElasticBlockStore != nil:
		return disk{ebsDriver, s.AWSElasticBlockStore.VolumeID, true}
	case s.GCEPersistentDisk != nil:
		return disk{gceDriver, s.GCEPersistentDisk.PDName, true}
	case s.AzureDisk != nil:
		return disk{azureDriver, s.AzureDisk.DiskName, true}
	case s.Cinder != nil:
		return disk{cinderDriver, s.Cinder.VolumeID, true}
	case s.VsphereVolume != nil:
		return disk{vsphereDriver, s.VsphereVolume.VolumePath, true}
	case s.ISCSI != nil:
		return disk{"kubernetes.io/iscsi", s.ISCSI.IQN, true}
	case s.RBD != nil:
		return disk{"kubernetes.io/rbd", s.RBD.RBDPool + "/" + s.RBD.RBDImage, true}
	case s.FC != nil:
		return disk{"kubernetes.io/fc", "", true}
	}
	return disk{}
}

func inlineDiskOf(s *corev1.VolumeSource) (d disk, readOnly bool) {
	source := corev1.PersistentVolumeSource{AWSElasticBlockStore: s.AWSElasticBlockStore, GCEPersistentDisk: s.GCEPersistentDisk, AzureDisk: s.AzureDisk}
	switch {
	case s.GCEPersistentDisk != nil:
		readOnly = s.GCEPersistentDisk.ReadOnly
	case s.Cinder != nil:
		source.Cinder = &corev1.CinderPersistentVolumeSource{VolumeID: s.Cinder.VolumeID}
	case s.ISCSI != nil:
		source.ISCSI, readOnly = &corev1.ISCSIPersistentVolumeSource{IQN: s.ISCSI.IQN}, s.ISCSI.ReadOnly
	case s.RBD != nil:
		source.RBD, readOnly = &corev1.RBDPersistentVolumeSource{RBDPool: s.RBD.RBDPool, RBDImage: s.RBD.RBDImage}, s.RBD.ReadOnly
	}
	return diskOf(&source), readOnly
}

func (b *builder) indexStorage(nodes []*corev1.Node) {
	b.volumesByPV, b.attachingDrivers, b.limitedDrivers = map[string]VolumeID{}, map[string]bool{}, map[string]bool{}
	for _, n := range nodes {
		for _, attached := range n.Status.VolumesAttached {
			driver, _, _ := strings.Cut(strings.TrimPrefix(string(attached.Name), "kubernetes.io/csi/"), "^")
			b.attachingDrivers[driver] = true
		}
	}
	for _, attachment := range object.All[*storagev1.VolumeAttachment](b.set, object.Attachments) {
		b.attachingDrivers[attachment.Spec.Attacher] = true
	}
	for _, n := range object.All[*storagev1.CSINode](b.set, object.CSINodes) {
		for _, d := range n.Spec.Drivers {
			b.limitedDrivers[d.Name] = b.limitedDrivers[d.Name] || d.Allocatable != nil
		}
	}
	for _, class := range object.All[*storagev1.StorageClass](b.set, object.StorageClasses) {
		if class.Annotations[object.DefaultClassAnnotation] == "true" {
			b.defaultClass = class.Name
		}
	}
}

// attaches reports whether a disk goes through attach and detach. Kubernetes takes a driver with no
// CSIDriver object to need it, but in a dump that object may only have been left out.
func (b *builder) attaches(d disk) (bool, Doubts) {
	if d.driver == "" || d.inTree {
		return d.inTree, 0
	}
	if driver := object.Get[*storagev1.CSIDriver](b.set, object.CSIDrivers, "", d.driver); driver != nil {
		return ptr.Deref(driver.Spec.AttachRequired, true), 0
	}
	if known := b.driverProfile(d.driver).Attaches; known != nil && !b.coverage.Listed(object.CSIDrivers) {
		return *known, 0
	}
	return true, doubtIf(!b.attachingDrivers[d.driver] && !b.coverage.Listed(object.CSIDrivers), DoubtAttach)
}

func (b *builder) slot(driver string) ResourceID {
	if !b.limitedDrivers[driver] {
		return None
	}
	return b.resource(Resource{Name: corev1.ResourceName(driver), Attach: true})
}

func (b *builder) limitDoubts(driver string) Doubts {
	return doubtIf(!strings.HasPrefix(driver, "kubernetes.io/") && !b.coverage.Listed(object.CSINodes), DoubtAttachLimit)
}

// driverDoubts is for a pod that may be sent to a node without its CSI driver, which the scheduler does not check.
func (b *builder) driverDoubts(c *Class) Doubts {
	for _, id := range c.Volumes {
		for n := range b.driverlessNodes(b.Volumes[id].driver).All() {
			if c.Selected.Has(n) && c.Tolerated.Has(n) && c.Reachable.Has(n) {
				return DoubtDriver
			}
		}
	}
	return 0
}

// driverlessNodes returns the open nodes whose CSINode lacks a driver that others have.
func (b *builder) driverlessNodes(driver string) NodeSet {
	if _, registered := b.limitedDrivers[driver]; !registered {
		return nil
	}
	return memo.Get(&b.driverless, driver, func() NodeSet {
		nodes := NewNodeSet(len(b.Nodes))
		for n := range NodeID(b.NodeCount) {
			csiNode := object.Get[*storagev1.CSINode](b.set, object.CSINodes, "", b.Nodes[n].Name)
			if csiNode != nil && b.Nodes[n].Marks == 0 &&
				!slices.ContainsFunc(csiNode.Spec.Drivers, func(d storagev1.CSINodeDriver) bool { return d.Name == driver }) {
				nodes.Add(n)
			}
		}
		return nodes
	})
}

// addAttachments finds where each exclusive volume is attached: by its VolumeAttachment, else by its pods.
func (b *builder) addAttachments() {
	for id := range b.Volumes {
		v := &b.Volumes[id]
		for _, user := range v.Users {
			if pod := &b.Pods[user]; v.Exclusive && pod.Node != None && (v.AttachedTo == None || pod.Running) {
				v.AttachedTo = pod.Node
			}
		}
	}
	for _, attachment := range object.All[*storagev1.VolumeAttachment](b.set, object.Attachments) {
		node, name := b.nodeID(attachment.Spec.NodeName), ptr.Deref(attachment.Spec.Source.PersistentVolumeName, "")
		if node == None || b.ephemeralVolumes[name] { // the pod's requests hold the slot of an ephemeral volume
			continue
		}
		id, used := b.volumesByPV[name]
		if used && slices.ContainsFunc(b.Volumes[id].Users, func(p PodID) bool { return b.Pods[p].Node == node }) {
			if b.Volumes[id].Exclusive && attachment.Status.Attached {
				b.Volumes[id].AttachedTo = node
			}
		} else if slot := b.slot(attachment.Spec.Attacher); slot != None && b.Minor >= 32 { // older schedulers count only pods
			b.strayAttachments = append(b.strayAttachments, strayAttachment{node, slot})
		}
	}
}
