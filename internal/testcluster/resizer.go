package testcluster

import (
	"encoding/json"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"
)

// resizeAnnotation on a claim holds its Resize.
const resizeAnnotation = "squall.test/resize"

// Resize is how the stand-in resizer treats a claim.
type Resize string

// The ways to resize.
const (
	// Online grows the volume, and then the file system as soon as a pod mounts it.
	Online Resize = ""
	// Offline grows the file system only for a pod that started after the volume grew.
	Offline Resize = "offline"
	// Ignored is a driver with no resizer.
	Ignored Resize = "ignored"
	// Infeasible is a driver that gives up on more than 10Gi.
	Infeasible Resize = "infeasible"
)

// InfeasibleMessage is what the driver says of an Infeasible claim.
const InfeasibleMessage = "the pool has no room"

// StartResizer lets the classes expand, and stands in for the CSI resizer and the kubelet's part in its work.
func (c *Cluster) StartResizer(classes ...Storage) {
	c.t.Helper()
	for _, class := range classes {
		_, err := c.Client.StorageV1().StorageClasses().Patch(c.ctx, string(class), types.MergePatchType, []byte(`{"allowVolumeExpansion":true}`), metav1.PatchOptions{})
		c.must("let class "+string(class)+" expand", err)
	}
	// mountedBy has the pod that used each claim when its volume grew.
	mountedBy := map[types.UID]types.UID{}
	c.standIns.Go(func() { repeat(c.ctx, pollPeriod/2, func() { c.resize(mountedBy) }) })
}

// SetResize says how a claim will be resized from now on.
func (c *Cluster) SetResize(namespace, claim string, how Resize) error {
	patch, err := json.Marshal(metav1.PartialObjectMetadata{ObjectMeta: metav1.ObjectMeta{Annotations: map[string]string{resizeAnnotation: string(how)}}})
	if err == nil {
		_, err = c.Client.CoreV1().PersistentVolumeClaims(namespace).Patch(c.ctx, claim, types.MergePatchType, patch, metav1.PatchOptions{})
	}
	return err
}

// resize takes each claim one step on, with the statuses that the real resizer and the kubelet write.
func (c *Cluster) resize(mountedBy map[types.UID]types.UID) {
	claims, _ := c.claims.List(labels.Everything())
	for _, claim := range claims {
		want, how := claim.Spec.Resources.Requests.Storage(), Resize(claim.Annotations[resizeAnnotation])
		if claim.Status.Phase != corev1.ClaimBound || claim.Status.Capacity.Storage().Cmp(*want) >= 0 || how == Ignored {
			continue
		}
		claim = claim.DeepCopy()
		status, size := &claim.Status, corev1.ResourceList{corev1.ResourceStorage: *want}
		stage := status.AllocatedResourceStatuses[corev1.ResourceStorage]
		enter := func(next corev1.ClaimResourceStatus, condition corev1.PersistentVolumeClaimConditionType, message string) {
			status.AllocatedResources, status.AllocatedResourceStatuses = size, map[corev1.ResourceName]corev1.ClaimResourceStatus{corev1.ResourceStorage: next}
			status.Conditions = []corev1.PersistentVolumeClaimCondition{{Type: condition, Status: corev1.ConditionTrue, Message: message}}
		}
		tooLarge := how == Infeasible && want.Value() > 10<<30
		switch user := c.userOf(claim); {
		case tooLarge && stage == corev1.PersistentVolumeClaimControllerResizeInfeasible:
			continue
		case tooLarge:
			enter(corev1.PersistentVolumeClaimControllerResizeInfeasible, corev1.PersistentVolumeClaimControllerResizeError, InfeasibleMessage)
		case stage != corev1.PersistentVolumeClaimNodeResizePending || !status.AllocatedResources.Storage().Equal(*want):
			if !c.growVolume(claim.Spec.VolumeName, size) {
				continue
			}
			mountedBy[claim.UID] = user
			enter(corev1.PersistentVolumeClaimNodeResizePending, corev1.PersistentVolumeClaimFileSystemResizePending, "")
		case user == "" || how == Offline && user == mountedBy[claim.UID]:
			continue
		default:
			status.Capacity, status.Conditions, status.AllocatedResourceStatuses = size, nil, nil
		}
		_, _ = c.Client.CoreV1().PersistentVolumeClaims(claim.Namespace).UpdateStatus(c.ctx, claim, metav1.UpdateOptions{})
	}
}

func (c *Cluster) growVolume(name string, size corev1.ResourceList) bool {
	patch := []byte(`{"spec":{"capacity":{"storage":"` + size.Storage().String() + `"}}}`)
	_, err := c.Client.CoreV1().PersistentVolumes().Patch(c.ctx, name, types.MergePatchType, patch, metav1.PatchOptions{})
	return err == nil
}

// userOf returns the running pod that mounts a claim, or "".
func (c *Cluster) userOf(claim *corev1.PersistentVolumeClaim) types.UID {
	pods, _ := c.pods.Pods(claim.Namespace).List(labels.Everything())
	for _, pod := range pods {
		if pod.Status.Phase == corev1.PodRunning && slices.ContainsFunc(pod.Spec.Volumes, func(v corev1.Volume) bool {
			return v.PersistentVolumeClaim != nil && v.PersistentVolumeClaim.ClaimName == claim.Name
		}) {
			return pod.UID
		}
	}
	return ""
}
