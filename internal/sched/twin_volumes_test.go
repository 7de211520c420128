package sched

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	volumehelper "k8s.io/component-helpers/storage/volume"
)

const (
	ebsDriver = "ebs.csi.aws.com"
	gceDriver = "pd.csi.storage.gke.io"
)

func disksConflict(x, y corev1.VolumeSource) bool {
	switch {
	case x.AWSElasticBlockStore != nil && y.AWSElasticBlockStore != nil:
		return x.AWSElasticBlockStore.VolumeID == y.AWSElasticBlockStore.VolumeID
	case x.GCEPersistentDisk != nil && y.GCEPersistentDisk != nil:
		return x.GCEPersistentDisk.PDName == y.GCEPersistentDisk.PDName && (!x.GCEPersistentDisk.ReadOnly || !y.GCEPersistentDisk.ReadOnly)
	case x.ISCSI != nil && y.ISCSI != nil:
		return x.ISCSI.IQN == y.ISCSI.IQN && (!x.ISCSI.ReadOnly || !y.ISCSI.ReadOnly)
	case x.RBD != nil && y.RBD != nil:
		return x.RBD.RBDPool == y.RBD.RBDPool && x.RBD.RBDImage == y.RBD.RBDImage && (!x.RBD.ReadOnly || !y.RBD.ReadOnly)
	}
	return false
}

func (a *attempt) diskTaken(node *corev1.Node) bool {
	for _, mine := range a.pod.Spec.Volumes {
		for _, other := range a.podsOn(node) {
			if slices.ContainsFunc(other.Spec.Volumes, func(v corev1.Volume) bool { return disksConflict(mine.VolumeSource, v.VolumeSource) }) {
				return true
			}
		}
	}
	return false
}

// claimsOf includes the claims that will be made for the pod's ephemeral volumes.
func (w *twin) claimsOf(pod *corev1.Pod) (claims []*corev1.PersistentVolumeClaim) {
	for _, v := range pod.Spec.Volumes {
		if v.PersistentVolumeClaim != nil {
			claims = append(claims, w.claims[objectKey(pod.Namespace, v.PersistentVolumeClaim.ClaimName)])
		} else if v.Ephemeral != nil {
			claims = append(claims, &corev1.PersistentVolumeClaim{ObjectMeta: named(pod.Namespace, pod.Name+"-"+v.Name), Spec: v.Ephemeral.VolumeClaimTemplate.Spec})
		}
	}
	return claims
}

func (a *attempt) singlePodClaimTaken() bool {
	for _, claim := range a.claimsOf(a.pod) {
		if slices.Contains(claim.Spec.AccessModes, corev1.ReadWriteOncePod) &&
			slices.ContainsFunc(a.placed(), func(other placed) bool { return slices.Contains(a.claimsOf(other.Pod), claim) }) {
			return true
		}
	}
	return false
}

type csiVolume struct{ driver, handle string }

func (w *twin) csiVolumes(pods ...*corev1.Pod) map[csiVolume]bool {
	found := map[csiVolume]bool{}
	for _, pod := range pods {
		for _, claim := range w.claimsOf(pod) {
			if pv := w.volumes[claim.Spec.VolumeName]; pv != nil {
				found[csiVolume{pv.Spec.CSI.Driver, pv.Spec.CSI.VolumeHandle}] = true
				continue
			}
			driver := w.classes[*claim.Spec.StorageClassName].Provisioner
			if driver == "kubernetes.io/aws-ebs" {
				driver = ebsDriver
			}
			found[csiVolume{driver, objectKey(claim.Namespace, claim.Name)}] = true
		}
		for _, v := range pod.Spec.Volumes {
			if v.AWSElasticBlockStore != nil {
				found[csiVolume{ebsDriver, v.AWSElasticBlockStore.VolumeID}] = true
			} else if v.GCEPersistentDisk != nil {
				found[csiVolume{gceDriver, v.GCEPersistentDisk.PDName}] = true
			}
		}
	}
	return found
}

func (a *attempt) overAttachLimit(node *corev1.Node) bool {
	attached, wanted := a.csiVolumes(a.podsOn(node)...), a.csiVolumes(a.pod)
	maps.DeleteFunc(wanted, func(v csiVolume, _ bool) bool { return attached[v] })
	for _, attachment := range a.attachments {
		if attachment.Spec.NodeName == node.Name && a.minor >= 32 {
			attached[csiVolume{attachment.Spec.Attacher, a.volumes[*attachment.Spec.Source.PersistentVolumeName].Spec.CSI.VolumeHandle}] = true
		}
	}
	count := func(volumes map[csiVolume]bool, driver string) (count int32) {
		for v := range volumes {
			if v.driver == driver {
				count++
			}
		}
		return count
	}
	return slices.ContainsFunc(a.csiNodes[node.Name].Spec.Drivers, func(d storagev1.CSINodeDriver) bool {
		return d.Allocatable != nil && count(wanted, d.Name) > 0 && count(wanted, d.Name)+count(attached, d.Name) > *d.Allocatable.Count
	})
}

func (a *attempt) reachesVolumes(node *corev1.Node) bool {
	for _, claim := range a.claimsOf(a.pod) {
		if pv := a.volumes[claim.Spec.VolumeName]; pv != nil {
			if volumehelper.CheckNodeAffinity(pv, node.Labels) != nil || !inZoneOf(pv, node) {
				return false
			}
		} else if !provisionsFor(a.classes[*claim.Spec.StorageClassName], node) {
			return false
		}
	}
	return true
}

func provisionsFor(class *storagev1.StorageClass, node *corev1.Node) bool {
	return len(class.AllowedTopologies) == 0 || slices.ContainsFunc(class.AllowedTopologies, func(term corev1.TopologySelectorTerm) bool {
		return !slices.ContainsFunc(term.MatchLabelExpressions, func(r corev1.TopologySelectorLabelRequirement) bool {
			return !slices.Contains(r.Values, node.Labels[r.Key])
		})
	})
}

// inZoneOf is the VolumeZone plugin, which lets a volume onto any node that has no zone or region label at all.
func inZoneOf(pv *corev1.PersistentVolume, node *corev1.Node) bool {
	keys := []string{corev1.LabelTopologyZone, corev1.LabelTopologyRegion, corev1.LabelFailureDomainBetaZone, corev1.LabelFailureDomainBetaRegion}
	if !slices.ContainsFunc(keys, func(key string) bool { return hasLabel(node, key) }) {
		return true
	}
	for _, key := range keys {
		place := cmp.Or(node.Labels[key], node.Labels[strings.Replace(key, "failure-domain.beta.", "topology.", 1)])
		if places, ok := pv.Labels[key]; ok && !slices.Contains(strings.Split(places, "__"), place) {
			return false
		}
	}
	return true
}
