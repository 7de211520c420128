package handbook

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/utils/ptr"

	"github.com/squall-k8s/squall/internal/backup/coverage"
	"github.com/squall-k8s/squall/internal/cluster"
	"github.com/squall-k8s/squall/internal/handbook/page"
	"github.com/squall-k8s/squall/internal/object"
	"github.com/squall-k8s/squall/internal/profile"
	"github.com/squall-k8s/squall/internal/report"
)

// claim is a volume of the model. Each of its objects is nil if it was not read, or if a pod names the disk directly.
type claim struct {
	*cluster.Volume
	api    *corev1.PersistentVolumeClaim
	pv     *corev1.PersistentVolume
	class  *storagev1.StorageClass
	backup *coverage.Volume
	users  []*app
}

func (b *book) indexClaims() {
	b.claimByName = map[object.Key]*claim{}
	for i := range b.c.Volumes {
		c := &claim{Volume: &b.c.Volumes[i]}
		if c.api = object.Get[*corev1.PersistentVolumeClaim](b.Objects, object.Claims, c.Namespace, c.Name); c.api != nil {
			c.pv = object.Get[*corev1.PersistentVolume](b.Objects, object.Volumes, "", c.api.Spec.VolumeName)
			c.class = object.Get[*storagev1.StorageClass](b.Objects, object.StorageClasses, "", c.className())
		}
		for _, pod := range c.Users {
			if a := b.appOf[b.c.Pods[pod].Workload]; a.Style != cluster.Batch && !slices.Contains(c.users, a) {
				c.users = append(c.users, a)
			}
		}
		b.claims, b.claimByName[object.Key{Namespace: c.Namespace, Name: c.Name}] = append(b.claims, c), c
	}
	slices.SortStableFunc(b.claims, func(x, y *claim) int {
		return cmp.Or(cmp.Compare(x.Namespace, y.Namespace), cmp.Compare(x.Name, y.Name))
	})
	for _, c := range b.claims {
		for _, a := range c.users {
			a.claims = append(a.claims, c)
		}
	}
	if b.Report.Coverage != nil {
		for _, v := range b.Report.Coverage.Volumes {
			if c := b.claimByName[object.Key{Namespace: v.Namespace, Name: v.Name}]; c != nil {
				c.backup = v
			}
		}
	}
}

// claimsOn returns those with their data, or a replica of it, on the disks of some nodes.
func (b *book) claimsOn(extent cluster.Extent) (claims []*claim) {
	var disks []cluster.VolumeID
	for _, n := range extent.Nodes {
		disks = append(disks, b.c.Nodes[n].Disks...)
	}
	slices.Sort(disks)
	for _, id := range slices.Compact(disks) {
		claims = append(claims, b.claimByName[object.Key{Namespace: b.c.Volumes[id].Namespace, Name: b.c.Volumes[id].Name}])
	}
	return claims
}

func (c *claim) title() string { return c.Namespace + "/" + c.Name }

func (c *claim) className() string {
	if c.api == nil {
		return ""
	}
	name := cmp.Or(ptr.Deref(c.api.Spec.StorageClassName, ""), c.api.Annotations[corev1.BetaStorageClassAnnotation])
	if name == "" && c.pv != nil {
		return c.pv.Spec.StorageClassName
	}
	return name
}

// size is what it has, or else what it asks for. It is zero if neither is known.
func (c *claim) size() resource.Quantity {
	if c.api == nil {
		return resource.Quantity{}
	}
	if size, ok := c.api.Status.Capacity[corev1.ResourceStorage]; ok {
		return size
	}
	return c.api.Spec.Resources.Requests[corev1.ResourceStorage]
}

func (c *claim) bound() bool { return c.api != nil && c.api.Spec.VolumeName != "" }

func (c *claim) pinned() bool { return c.Home != cluster.None || c.HostPath }

// mayGrow is true too where the classes were not read.
func (b *book) mayGrow(c *claim) bool {
	return c.class != nil && ptr.Deref(c.class.AllowVolumeExpansion, false) || c.className() != "" && !b.read(object.StorageClasses)
}

func (b *book) whereabouts(c *claim) text {
	var zones []cluster.NodeID
	switch {
	case c.Home != cluster.None:
		return say("on the disk of %s", b.nodeLink(c.Home))
	case c.HostPath:
		return say("on the disk of whichever node its pod is on")
	case len(c.Copies) > 0:
		return say("replicas on %s", b.nodeLinks(c.Copies, 5))
	case c.Unlocated > 0:
		return say("replicas on nodes that were not read")
	case c.pv != nil && object.VolumeServer(c.pv) != "":
		return say("on the server %s", code(object.VolumeServer(c.pv)))
	case c.api != nil && !c.bound():
		return say("not bound yet")
	case c.Doubts&cluster.DoubtVolume != 0:
		return say("not known, as it was not read")
	}
	for _, zone := range b.c.Zones {
		if i := slices.IndexFunc(zone.Nodes, c.Nodes.Has); i >= 0 {
			zones = append(zones, zone.Nodes[i])
		}
	}
	return page.Join(", ", say(choose[page.Literal](c.SingleNode, "a network disk", "shared storage")), when(len(zones) < len(b.c.Zones), "%s", b.zonesOf(zones)))
}

func backupWords(c *claim) text {
	if c.backup == nil {
		return say("not checked")
	}
	v, state := c.backup, page.Badge("stuck", "no copy")
	switch {
	case v.State == coverage.Unchecked:
		return page.Badge("unknown", report.BackupWords(v))
	case v.State == coverage.Exempt:
		state = say("needs none")
	case v.State == coverage.Stale:
		state = page.Badge("outage", "stale")
	case v.State == coverage.Fresh && v.Protection == coverage.Offsite:
		state = page.Badge("serving", "copied")
	case v.State == coverage.Fresh:
		state = page.Badge("impaired", "snapshot only")
	}
	return page.Join(": ", state, said(report.BackupWords(v)))
}

func (b *book) claimTable(claims []*claim, withUsers bool) *page.Table {
	table := page.NewTable("Claim", "Used by", "Size", "Class", "Where its data is", "Backup")
	for _, c := range claims {
		size := c.size()
		table.Row(said(choose(withUsers, c.title(), c.Name)), when(withUsers, "%s", some(c.users, 3, (*app).link).Or("no application")),
			when(!size.IsZero(), "%s", said(size.String())), said(c.className()), b.whereabouts(c), backupWords(c))
	}
	return table
}

func (b *book) classKind(class *storagev1.StorageClass) page.Literal {
	if class.Provisioner == "kubernetes.io/no-provisioner" {
		return "volumes that were made by hand"
	}
	return cmp.Or(map[profile.Scope]page.Literal{
		profile.NodeLocal: "one node's own disk", profile.Zonal: "network disks", profile.Replicated: "replicas on several nodes", profile.Shared: "shared storage",
	}[b.Survey.Profiles.Driver(class.Provisioner).Scope], "not known for this driver")
}
