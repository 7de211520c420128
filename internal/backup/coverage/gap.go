package coverage

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/squall-k8s/squall/internal/cluster"
	"github.com/squall-k8s/squall/internal/declared"
	"github.com/squall-k8s/squall/internal/object"
)

// Gap is something that the input does not tell. The zero value is none.
type Gap struct {
	Kind GapKind
	// Name is that of the resource, the system, the policy or the location.
	Name string
}

// GapKind is a kind of gap.
type GapKind uint8

// The kinds up to Unseen leave a claim Unchecked. The rest are in Report.Gaps.
const (
	// Unread is a resource that holds evidence.
	Unread GapKind = iota + 1
	OtherSystem
	PolicyUnknown
	// OldSnapshot was saved before squall read backups.
	OldSnapshot
	OnlyManifests
	// Unseen: too few workloads were read to tell whether a backup system runs.
	Unseen

	NoClaims
	NoPods
	NoNodes
	NoVolumes
	NoSchedules
	NoLocations
	NoServices
	// TakenAsEmpty is a resource of Velero's that a dump lacks, although it has others.
	TakenAsEmpty
	// StoreUnknown is a location whose endpoint is not in the input.
	StoreUnknown
)

func (a *assessment) damage(kind object.Kind, namespace string) bool {
	if a.damaged[kind] == nil {
		a.damaged[kind] = a.Objects.Coverage().Damage(kind)
	}
	return a.damaged[kind](namespace)
}

// sees reports whether the input holds all objects of a kind in a namespace, and read whether it does in the cluster.
func (a *assessment) sees(kind object.Kind, namespace string) bool {
	return a.Objects.Coverage().Listed(kind) && !a.damage(kind, namespace)
}

func (a *assessment) read(kind object.Kind) bool { return a.sees(kind, "") }

func (a *assessment) podsRead(namespace string) bool { return a.sees(object.Pods, namespace) }

// unread returns no gap for a kind that was read.
func (a *assessment) unread(kind object.Kind) Gap {
	if a.read(kind) {
		return Gap{}
	}
	return Gap{Unread, kind.String()}
}

// seesWorkloads reports whether a backup system that ran would show. It would not in the dump of one namespace,
// which can be told only where Velero's namespace is known to exist.
func (a *assessment) seesWorkloads() bool {
	elsewhere := !a.Whole && object.Get[*corev1.Namespace](a.Objects, object.Namespaces, "", "velero") != nil
	return !elsewhere && (a.read(object.Pods) || a.read(object.Deployments))
}

func (a *assessment) addGaps() {
	listed := a.Objects.Coverage().Listed
	add := func(condition bool, kind GapKind) {
		if condition && !a.Manifests {
			a.Gaps = append(a.Gaps, Gap{Kind: kind})
		}
	}
	some := len(a.claims) > 0
	add(!listed(object.Claims), NoClaims)
	add(some && !listed(object.Pods), NoPods)
	add(some && !listed(object.Nodes), NoNodes)
	add(some && !listed(object.Volumes), NoVolumes)
	add(listed(object.VeleroBackups) && !listed(object.VeleroSchedules) && some, NoSchedules)
	add((listed(object.VeleroBackups) || listed(object.VeleroSchedules)) && !listed(object.VeleroLocations) && some, NoLocations)
	add(!listed(object.Services) && slices.ContainsFunc(a.Locations, func(l *Location) bool {
		return l.Inside == nil && l.Host != "" && l.Host != object.UnknownHost
	}), NoServices)
	for _, l := range a.Locations {
		if l.Host == object.UnknownHost {
			a.Gaps = append(a.Gaps, Gap{StoreUnknown, l.Namespace + "/" + l.Name})
		}
	}
}

// Model builds the cluster for an Input. Claims and backups can be judged with no word on pods.
func Model(set *object.Set, settings declared.Settings) (*cluster.Cluster, error) {
	if !set.Coverage().Listed(object.Pods) {
		set = set.Clone()
		set.Coverage().MarkListed(object.Pods)
	}
	return cluster.Build(set, settings)
}

// Recorded reports whether objects hold the record of some backup, which no manifest does.
func Recorded(set *object.Set) bool {
	return slices.ContainsFunc(object.All[*object.VeleroBackup](set, object.VeleroBackups), func(b *object.VeleroBackup) bool { return b.Status.Phase != "" }) ||
		slices.ContainsFunc([]object.Kind{object.PodVolumeBackups, object.DataUploads, object.LonghornBackups}, set.Coverage().Listed)
}

// Saved reports whether objects with no running pod come from a cluster all the same, and are not manifests.
func Saved(set *object.Set) bool {
	heard := set.Coverage().Listed(object.Nodes) && !set.Coverage().SavedAt().IsZero()
	return heard || Recorded(set) || slices.ContainsFunc(object.All[*corev1.PersistentVolumeClaim](set, object.Claims), func(c *corev1.PersistentVolumeClaim) bool {
		return c.UID != "" || c.ResourceVersion != "" || !c.CreationTimestamp.IsZero() || c.Status.Capacity != nil
	})
}
