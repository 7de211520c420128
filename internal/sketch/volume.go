package sketch

import (
	"cmp"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"

	"github.com/squall-k8s/squall/internal/object"
)

const (
	blockDriver  = "block.csi.example.com"
	sharedDriver = "files.csi.example.com"
)

func (e *expansion) drivers() {
	e.add(object.CSIDrivers, &storagev1.CSIDriver{ObjectMeta: meta("", blockDriver, nil), Spec: storagev1.CSIDriverSpec{AttachRequired: new(true)}})
	e.add(object.CSIDrivers, &storagev1.CSIDriver{ObjectMeta: meta("", sharedDriver, nil), Spec: storagev1.CSIDriverSpec{AttachRequired: new(false)}})
}

// volume mounts the workload's volume in a pod, and makes it where the first pod to use it runs.
func (e *expansion) volume(d *draft, pod *corev1.Pod, index int) {
	if d.Volume == "" {
		return
	}
	claim := d.name + "-data"
	if d.kind == "StatefulSet" {
		claim = d.claimTemplate() + "-" + pod.Name
	}
	pod.Spec.Volumes = append(pod.Spec.Volumes, corev1.Volume{
		Name: "data", VolumeSource: corev1.VolumeSource{PersistentVolumeClaim: &corev1.PersistentVolumeClaimVolumeSource{ClaimName: claim}},
	})
	if d.kind != "StatefulSet" && index > 0 {
		return
	}
	name := "pvc-" + suffix(12, d.namespace+"/"+claim)
	spec := corev1.PersistentVolumeSpec{AccessModes: []corev1.PersistentVolumeAccessMode{corev1.ReadWriteOnce}}
	spec.CSI = &corev1.CSIPersistentVolumeSource{Driver: blockDriver, VolumeHandle: name}
	switch d.Volume {
	case "local":
		spec.CSI, spec.Local = nil, &corev1.LocalVolumeSource{Path: "/mnt/" + name}
		spec.NodeAffinity = onlyWhere(corev1.LabelHostname, pod.Spec.NodeName)
	case "zonal":
		spec.NodeAffinity = onlyWhere(corev1.LabelTopologyZone, e.zones[pod.Spec.NodeName])
	case "block":
	case "single-pod":
		spec.AccessModes[0] = corev1.ReadWriteOncePod
	case "longhorn":
		spec.CSI.Driver = "driver.longhorn.io"
	case "shared":
		spec.CSI.Driver, spec.AccessModes[0] = sharedDriver, corev1.ReadWriteMany
	default:
		e.err = fmt.Errorf("workload %s: unknown volume %q", d.Name, d.Volume)
	}
	made := &corev1.PersistentVolumeClaim{ObjectMeta: meta(d.namespace, claim, nil), Spec: e.claimSpec(d)}
	made.CreationTimestamp.Time = savedAt().AddDate(0, -1, 0) // so that a backup can have held it
	made.Spec.AccessModes, made.Spec.VolumeName = spec.AccessModes, name
	made.Status.Capacity, spec.Capacity = made.Spec.Resources.Requests, made.Spec.Resources.Requests
	e.add(object.Volumes, &corev1.PersistentVolume{ObjectMeta: meta("", name, nil), Spec: spec, Status: corev1.PersistentVolumeStatus{Phase: corev1.VolumeBound}})
	e.add(object.Claims, made)
}

func (d *draft) claimTemplate() string {
	if d.Claim == nil {
		return "data"
	}
	return cmp.Or(d.Claim.Name, "data")
}

func (e *expansion) claimSpec(d *draft) (spec corev1.PersistentVolumeClaimSpec) {
	if d.Claim != nil {
		spec.StorageClassName, spec.Resources.Requests = &d.Claim.Class, corev1.ResourceList{corev1.ResourceStorage: e.quantity(d.Claim.Size)}
	}
	return spec
}

func onlyWhere(key, value string) *corev1.VolumeNodeAffinity {
	requirement := corev1.NodeSelectorRequirement{Key: key, Operator: corev1.NodeSelectorOpIn, Values: []string{value}}
	return &corev1.VolumeNodeAffinity{Required: &corev1.NodeSelector{
		NodeSelectorTerms: []corev1.NodeSelectorTerm{{MatchExpressions: []corev1.NodeSelectorRequirement{requirement}}},
	}}
}
