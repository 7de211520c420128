package testcluster

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
)

// Storage is the name of a StorageClass. Each provisions a volume once a pod that claims it is scheduled.
type Storage string

// The storage classes.
const (
	// Local is a disk of the pod's first node.
	Local Storage = "local"
	// Attachable can be attached to any node.
	Attachable Storage = "attachable"
	// Zonal can be attached to any node in the zone of the pod's first node.
	Zonal Storage = "zonal"
	// Shared needs no attaching, like NFS.
	Shared Storage = "shared"
)

const (
	blockDriver      = "block.csi.squall.test"
	fileDriver       = "file.csi.squall.test"
	localProvisioner = "squall.test/local"
)

func (c *Cluster) startStorage() {
	for name, attach := range map[string]bool{blockDriver: true, fileDriver: false} {
		c.Create(&storagev1.CSIDriver{ObjectMeta: metav1.ObjectMeta{Name: name}, Spec: storagev1.CSIDriverSpec{AttachRequired: &attach}})
	}
	for class, provisioner := range map[Storage]string{Local: localProvisioner, Attachable: blockDriver, Zonal: blockDriver, Shared: fileDriver} {
		c.Create(&storagev1.StorageClass{
			ObjectMeta: metav1.ObjectMeta{Name: string(class)}, Provisioner: provisioner,
			VolumeBindingMode: new(storagev1.VolumeBindingWaitForFirstConsumer),
		})
	}
	// Like the kubelets, the drivers leave a failed write to their next pass.
	c.standIns.Go(func() { repeat(c.ctx, pollPeriod, c.provision) })
	c.standIns.Go(func() { repeat(c.ctx, pollPeriod, c.attach) })
}

func csiNode(node *corev1.Node) *storagev1.CSINode {
	return &storagev1.CSINode{
		ObjectMeta: metav1.ObjectMeta{
			Name:            node.Name,
			OwnerReferences: []metav1.OwnerReference{{APIVersion: "v1", Kind: "Node", Name: node.Name, UID: node.UID}},
		},
		Spec: storagev1.CSINodeSpec{Drivers: []storagev1.CSINodeDriver{{Name: blockDriver, NodeID: node.Name}, {Name: fileDriver, NodeID: node.Name}}},
	}
}

func (c *Cluster) provision() {
	claims, _ := c.claims.List(labels.Everything())
	for _, claim := range claims {
		if claim.Spec.VolumeName != "" || claim.Spec.StorageClassName == nil {
			continue
		}
		node, err := c.nodes.Get(claim.Annotations["volume.kubernetes.io/selected-node"])
		if err != nil {
			continue
		}
		if volume := newVolume(claim, node); volume != nil {
			if _, err := c.volumes.Get(volume.Name); err != nil {
				_, _ = c.Client.CoreV1().PersistentVolumes().Create(c.ctx, volume, metav1.CreateOptions{})
			}
		}
	}
}

// newVolume returns nil for a class that a test has made for itself.
func newVolume(claim *corev1.PersistentVolumeClaim, node *corev1.Node) *corev1.PersistentVolume {
	name := "pvc-" + string(claim.UID)
	spec := corev1.PersistentVolumeSpec{
		Capacity: claim.Spec.Resources.Requests, AccessModes: claim.Spec.AccessModes, StorageClassName: *claim.Spec.StorageClassName,
		ClaimRef: &corev1.ObjectReference{APIVersion: "v1", Kind: "PersistentVolumeClaim", Namespace: claim.Namespace, Name: claim.Name, UID: claim.UID},
	}
	switch Storage(spec.StorageClassName) {
	case Local:
		spec.Local, spec.NodeAffinity = &corev1.LocalVolumeSource{Path: "/volumes/" + name}, sameAs(node, corev1.LabelHostname)
	case Zonal:
		spec.NodeAffinity = sameAs(node, corev1.LabelTopologyZone)
		fallthrough
	case Attachable:
		spec.CSI = &corev1.CSIPersistentVolumeSource{Driver: blockDriver, VolumeHandle: name}
	case Shared:
		spec.CSI = &corev1.CSIPersistentVolumeSource{Driver: fileDriver, VolumeHandle: name}
	default:
		return nil
	}
	return &corev1.PersistentVolume{ObjectMeta: metav1.ObjectMeta{Name: name}, Spec: spec}
}

func sameAs(node *corev1.Node, label string) *corev1.VolumeNodeAffinity {
	value, ok := node.Labels[label]
	if !ok {
		return nil
	}
	return &corev1.VolumeNodeAffinity{Required: &corev1.NodeSelector{NodeSelectorTerms: []corev1.NodeSelectorTerm{{
		MatchExpressions: []corev1.NodeSelectorRequirement{{Key: label, Operator: corev1.NodeSelectorOpIn, Values: []string{value}}},
	}}}}
}

// attach sets no finalizer, so that deleting an attachment is all it takes to detach.
func (c *Cluster) attach() {
	attachments, _ := c.informers.Storage().V1().VolumeAttachments().Lister().List(labels.Everything())
	for _, attachment := range attachments {
		if !attachment.Status.Attached {
			attachment = attachment.DeepCopy()
			attachment.Status.Attached = true
			_, _ = c.Client.StorageV1().VolumeAttachments().UpdateStatus(c.ctx, attachment, metav1.UpdateOptions{})
		}
	}
}

func (c *Cluster) boundVolume(namespace, claimName string) *corev1.PersistentVolume {
	claim, err := c.claims.PersistentVolumeClaims(namespace).Get(claimName)
	if err != nil {
		return nil
	}
	volume, _ := c.volumes.Get(claim.Spec.VolumeName) // nil if there is none yet
	return volume
}

// AttachableVolumes returns those of a pod's volumes that need attaching, as a node's status names them.
func (c *Cluster) AttachableVolumes(pod *corev1.Pod) []corev1.UniqueVolumeName {
	var names []corev1.UniqueVolumeName
	for _, source := range pod.Spec.Volumes {
		if source.PersistentVolumeClaim == nil {
			continue
		}
		if v := c.boundVolume(pod.Namespace, source.PersistentVolumeClaim.ClaimName); v != nil && v.Spec.CSI != nil && v.Spec.CSI.Driver == blockDriver {
			names = append(names, corev1.UniqueVolumeName("kubernetes.io/csi/"+blockDriver+"^"+v.Spec.CSI.VolumeHandle))
		}
	}
	return names
}

// Attached reports whether the attach and detach controller has given a volume to a node.
func Attached(node *corev1.Node, volume corev1.UniqueVolumeName) bool {
	return slices.ContainsFunc(node.Status.VolumesAttached, func(v corev1.AttachedVolume) bool { return v.Name == volume })
}
