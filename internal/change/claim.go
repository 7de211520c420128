package change

import (
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/ptr"
)

// Claim is a claim that bears a template's name, and how far it has grown.
type Claim struct {
	Name     string            `json:"name"`
	UID      types.UID         `json:"uid"`
	Class    string            `json:"class"`
	Request  resource.Quantity `json:"request"`
	Capacity resource.Quantity `json:"capacity"`
	Want     resource.Quantity `json:"want"`
	// Mounted is false for the claim of an ordinal that was scaled away.
	Mounted bool   `json:"mounted"`
	Growth  Growth `json:"state"`
	// Detail is what the storage driver last said.
	Detail string `json:"detail,omitempty"`
}

// Growth is where a claim stands.
type Growth string

// The stages of growth.
const (
	// ToGrow has not been asked to grow yet.
	ToGrow Growth = "to-grow"
	// Requested has been asked, and no resizer has answered.
	Requested Growth = "requested"
	Resizing  Growth = "resizing"
	// Failing has an error that its driver will try again after, and Infeasible one that it will not.
	Failing    Growth = "failing"
	Infeasible Growth = "infeasible"
	// FileSystemPending has a larger volume, and waits for the kubelet.
	FileSystemPending Growth = "file-system-pending"
	// NeedsRestart is mounted, and its kubelet has not grown it in all the time that it had.
	NeedsRestart Growth = "needs-restart"
	// GrowsOnMount has a larger volume and no pod.
	GrowsOnMount Growth = "grows-on-mount"
	Grown        Growth = "grown"
	// Larger asks for more than is wanted, and is left alone.
	Larger Growth = "larger"
	// Foreign only looks like one of the StatefulSet's, and is left alone.
	Foreign Growth = "foreign"
	// Lost was deleted during the run, by someone else.
	Lost Growth = "lost"
)

func (c Claim) unfinished() bool {
	switch c.Growth {
	case Grown, Larger, Foreign, GrowsOnMount, NeedsRestart, Lost:
		return false
	}
	return true
}

func classOf(claim *corev1.PersistentVolumeClaim) string {
	if class, ok := claim.Annotations[corev1.BetaStorageClassAnnotation]; ok {
		return class
	}
	return ptr.Deref(claim.Spec.StorageClassName, "")
}

func sizeOf(claim *corev1.PersistentVolumeClaim) resource.Quantity {
	return claim.Spec.Resources.Requests[corev1.ResourceStorage]
}

// seen returns the record brought up to date.
func (c Claim) seen(claim *corev1.PersistentVolumeClaim) Claim {
	c.Name, c.UID, c.Class, c.Detail = claim.Name, claim.UID, classOf(claim), ""
	c.Request, c.Capacity = sizeOf(claim), claim.Status.Capacity[corev1.ResourceStorage]
	switch {
	// A request that the driver has given up on may be lowered, from Kubernetes 1.32. The dry run tells.
	case c.Request.Cmp(c.Want) < 0, c.Request.Cmp(c.Want) > 0 && c.Capacity.Cmp(c.Want) < 0 && givenUp(claim):
		c.Growth = ToGrow
	case c.Capacity.Cmp(c.Want) < 0:
		c.Growth, c.Detail = progressOf(claim)
	case c.Request.Cmp(c.Want) > 0:
		c.Growth = Larger
	default:
		c.Growth = Grown
	}
	if c.Growth == FileSystemPending && !c.Mounted {
		c.Growth = GrowsOnMount
	}
	return c
}

func givenUp(claim *corev1.PersistentVolumeClaim) bool {
	return claim.Status.AllocatedResourceStatuses[corev1.ResourceStorage] == corev1.PersistentVolumeClaimControllerResizeInfeasible
}

func progressOf(claim *corev1.PersistentVolumeClaim) (growth Growth, detail string) {
	// What the status says may be about an earlier request: a smaller one, or a larger one that was given up.
	allocated, ok := claim.Status.AllocatedResources[corev1.ResourceStorage]
	if order := allocated.Cmp(sizeOf(claim)); ok && (order < 0 || order > 0 && givenUp(claim)) {
		return Requested, ""
	}
	holds := map[corev1.PersistentVolumeClaimConditionType]bool{}
	for _, condition := range claim.Status.Conditions {
		holds[condition.Type] = condition.Status == corev1.ConditionTrue
		if condition.Type == corev1.PersistentVolumeClaimControllerResizeError || condition.Type == corev1.PersistentVolumeClaimNodeResizeError {
			detail = condition.Message
		}
	}
	switch status := claim.Status.AllocatedResourceStatuses[corev1.ResourceStorage]; {
	case givenUp(claim) || status == corev1.PersistentVolumeClaimNodeResizeInfeasible:
		return Infeasible, detail
	case holds[corev1.PersistentVolumeClaimControllerResizeError] || holds[corev1.PersistentVolumeClaimNodeResizeError]:
		return Failing, detail
	case holds[corev1.PersistentVolumeClaimFileSystemResizePending] || status == corev1.PersistentVolumeClaimNodeResizePending:
		return FileSystemPending, ""
	case holds[corev1.PersistentVolumeClaimResizing] || status != "":
		return Resizing, ""
	}
	return Requested, ""
}
