package coverage

import (
	"cmp"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/squall-k8s/squall/internal/object"
)

// claim gathers what every backup system has to say of one volume.
type claim struct {
	*Volume
	api *corev1.PersistentVolumeClaim
	// pv is nil if it was not read.
	pv     *corev1.PersistentVolume
	mounts []mount
	// newest holds the newest good copy for each protection.
	newest [Offsite + 1]*Copy
	// setback is the newest record that is no good copy.
	setback   Obstacle
	setbackAt time.Time
	intents   []intent
	// archived says that a database's write-ahead log reaches its store, so that little is lost whatever Last's age.
	archived bool
	// store says that it is where a location keeps its copies.
	store bool
}

// mount is a pod that uses a claim, with its own name for the volume.
type mount struct {
	*object.Pod
	volume string
}

// intent is a schedule or a backup whose rules say that it copies a claim.
type intent struct {
	method Method
	// schedule is nil for a backup that was made by hand.
	schedule *Schedule
	// ran is the newest backup to have ended well, if there is one.
	ran Run
	// unsure says that the rules turn on something that was not read.
	unsure bool
	// unrecorded is the cause to give if ran has no record of the claim.
	unrecorded Cause
}

func (a *assessment) addClaims() {
	a.byName, a.namespaces = map[object.Key]*claim{}, map[string][]*claim{}
	for _, api := range object.All[*corev1.PersistentVolumeClaim](a.Objects, object.Claims) {
		c := &claim{Volume: &Volume{Namespace: api.Namespace, Name: api.Name, Annotations: api.Annotations}, api: api}
		c.pv = object.Get[*corev1.PersistentVolume](a.Objects, object.Volumes, "", api.Spec.VolumeName)
		c.Durable = c.pv != nil && isCloudDisk(c.pv)
		a.claims, a.Volumes = append(a.claims, c), append(a.Volumes, c.Volume)
		a.byName[object.Key{Namespace: api.Namespace, Name: api.Name}] = c
		a.namespaces[api.Namespace] = append(a.namespaces[api.Namespace], c)
	}
	for _, p := range a.pods {
		a.Whole = a.Whole || p.Namespace == metav1.NamespaceSystem
		for i := range p.Volumes.Items {
			if v := &p.Volumes.Items[i]; v.PersistentVolumeClaim != nil {
				if c := a.claim(p.Namespace, v.PersistentVolumeClaim.ClaimName); c != nil {
					c.mounts, c.InUse = append(c.mounts, mount{p, v.Name}), true
				}
			}
		}
	}
}

// claim returns nil for one that was not read.
func (a *assessment) claim(namespace, name string) *claim {
	return a.byName[object.Key{Namespace: namespace, Name: name}]
}

func (c *claim) created() time.Time { return c.api.CreationTimestamp.Time }

func (c *claim) driver() string {
	if c.pv == nil || c.pv.Spec.CSI == nil {
		return ""
	}
	return c.pv.Spec.CSI.Driver
}

// storageClass prefers the volume's, as Velero does.
func (c *claim) storageClass() string {
	stated := c.api.Annotations[corev1.BetaStorageClassAnnotation]
	if name := c.api.Spec.StorageClassName; name != nil {
		stated = *name
	}
	if c.pv == nil {
		return stated
	}
	return cmp.Or(c.pv.Spec.StorageClassName, stated)
}

func (c *claim) hold(made Copy) {
	if kept := &c.newest[made.Method.Protection()]; !made.At.IsZero() && (*kept == nil || made.At.After((*kept).At)) {
		*kept = new(made)
	}
}

// suffer notes a record that is no good copy.
func (c *claim) suffer(at time.Time, setback Obstacle) {
	if !at.Before(c.setbackAt) {
		c.setback, c.setbackAt = setback, at
	}
}

// passOver notes why a system leaves the claim out.
func (c *claim) passOver(why Obstacle) {
	if why.Cause > c.Why.Cause {
		c.Why = why
	}
}

// blind notes the first place in which a copy may be, unseen.
func (c *claim) blind(gap Gap) { c.Blind = cmp.Or(c.Blind, gap) }

// isCloudDisk reports whether a provider's plugin for Velero takes snapshots of a volume.
func isCloudDisk(pv *corev1.PersistentVolume) bool {
	s := &pv.Spec
	return s.AWSElasticBlockStore != nil || s.GCEPersistentDisk != nil || s.AzureDisk != nil ||
		s.CSI != nil && slices.Contains([]string{"ebs.csi.aws.com", "ebs.csi.eks.amazonaws.com", "pd.csi.storage.gke.io", "disk.csi.azure.com"}, s.CSI.Driver)
}

// volumeType returns the name that Velero's policies have for a volume's type, or "" for one that is not kept.
func volumeType(pv *corev1.PersistentVolume) string {
	s := &pv.Spec
	types := []struct {
		is   bool
		name string
	}{
		{s.CSI != nil, "csi"}, {s.HostPath != nil, "hostPath"}, {s.Local != nil, "local"}, {s.NFS != nil, "nfs"}, {s.ISCSI != nil, "iscsi"},
		{s.RBD != nil, "rbd"}, {s.FC != nil, "fc"}, {s.AWSElasticBlockStore != nil, "awsElasticBlockStore"}, {s.AzureDisk != nil, "azureDisk"},
		{s.GCEPersistentDisk != nil, "gcePersistentDisk"}, {s.Cinder != nil, "cinder"}, {s.VsphereVolume != nil, "vsphereVolume"},
		{s.PortworxVolume != nil, "portworxVolume"},
	}
	for _, t := range types {
		if t.is {
			return t.name
		}
	}
	return ""
}
