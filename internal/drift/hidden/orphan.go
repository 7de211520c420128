package hidden

import (
	"slices"
	"time"

	autoscalingv2 "k8s.io/api/autoscaling/v2"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/squall-k8s/squall/internal/finding"
	"github.com/squall-k8s/squall/internal/object"
)

// Abandonment is how a volume came to be unused. The values appear in JSON output.
type Abandonment string

// The ways.
const (
	Unmounted  Abandonment = "unmounted"
	ScaledDown Abandonment = "scaled-down"
	Released   Abandonment = "released"
)

// Orphan is a claim or a PersistentVolume that nothing uses.
type Orphan struct {
	object.ID
	How Abandonment
	// Former is the StatefulSet that was scaled down, or the claim of a Released volume, with its namespace.
	Former object.Key
	// Size is zero and Age negative if the input does not tell. Age runs from its making, as nothing records its last use.
	Size resource.Quantity
	Age  time.Duration
	// Unbound says that a claim never got a volume. Retained says that its disk outlasts it.
	Unbound, Retained bool
}

// Rule names the rule.
func (Orphan) Rule() finding.Rule { return finding.VolumeOrphan }

// mounters are the kinds that may name a claim which no pod mounts just now.
var mounters = []object.Kind{object.Deployments, object.StatefulSets, object.DaemonSets, object.Jobs, object.CronJobs, object.ReplicaSets, object.ReplicationControllers}

func (s *search) orphans() (orphans []Orphan, unread []object.Kind) {
	coverage := s.Objects.Coverage()
	damage := []func(string) bool{coverage.Damage(object.Pods)}
	for _, kind := range mounters {
		damage = append(damage, coverage.Damage(kind))
	}
	used, left := s.usedClaims()
	for _, claim := range object.All[*corev1.PersistentVolumeClaim](s.Objects, object.Claims) {
		key := object.Key{Namespace: claim.Namespace, Name: claim.Name}
		// Whatever else owns a claim may mount it when it likes, and takes it along when it goes.
		owned := slices.ContainsFunc(claim.OwnerReferences, func(ref metav1.OwnerReference) bool { return ref.Kind != object.StatefulSets.Info().Kind })
		if used[key] || owned || s.made[object.Claims.ID(key.Namespace, key.Name)] || claim.DeletionTimestamp != nil || !coverage.Listed(object.Pods) ||
			slices.ContainsFunc(damage, func(in func(string) bool) bool { return in(claim.Namespace) }) || s.Named != nil && s.Named(key) {
			continue
		}
		o := Orphan{ID: object.Claims.ID(claim.Namespace, claim.Name), How: Unmounted, Size: storageOf(claim).Size, Age: s.age(claim), Unbound: claim.Spec.VolumeName == ""}
		if capacity, bound := claim.Status.Capacity[corev1.ResourceStorage]; bound {
			o.Size = capacity
		}
		if set, ok := left[key]; ok {
			o.How, o.Former = ScaledDown, object.Key{Namespace: claim.Namespace, Name: set}
		}
		if volume := object.Get[*corev1.PersistentVolume](s.Objects, object.Volumes, "", claim.Spec.VolumeName); volume != nil {
			o.Retained = volume.Spec.PersistentVolumeReclaimPolicy == corev1.PersistentVolumeReclaimRetain
		}
		orphans = append(orphans, o)
	}
	if len(orphans) > 0 {
		// A ReplicaSet has its Deployment's template, and ReplicationControllers are all but gone.
		unread = slices.DeleteFunc(slices.Clone(mounters[:slices.Index(mounters, object.ReplicaSets)]), coverage.Listed)
	}
	return append(s.releasedVolumes(), orphans...), unread
}

func (s *search) releasedVolumes() (orphans []Orphan) {
	for _, volume := range object.All[*corev1.PersistentVolume](s.Objects, object.Volumes) {
		if phase := volume.Status.Phase; phase != corev1.VolumeReleased && phase != corev1.VolumeFailed {
			continue
		}
		o := Orphan{
			ID: object.Volumes.ID("", volume.Name), How: Released, Size: volume.Spec.Capacity[corev1.ResourceStorage], Age: s.age(volume),
			Retained: volume.Spec.PersistentVolumeReclaimPolicy != corev1.PersistentVolumeReclaimDelete,
		}
		if ref := volume.Spec.ClaimRef; ref != nil {
			o.Former = object.Key{Namespace: ref.Namespace, Name: ref.Name}
		}
		orphans = append(orphans, o)
	}
	return orphans
}

func (s *search) age(obj metav1.Object) time.Duration {
	if made := obj.GetCreationTimestamp(); !made.IsZero() {
		return s.Objects.Coverage().SavedAt().Sub(made.Time)
	}
	return -1
}

// usedClaims returns those that something mounts or will mount, and for those beyond a StatefulSet's count, its name.
func (s *search) usedClaims() (used map[object.Key]bool, left map[object.Key]string) {
	used, left = map[object.Key]bool{}, map[object.Key]string{}
	mount := func(namespace string, volumes []corev1.Volume) {
		for i := range volumes {
			if source := volumes[i].PersistentVolumeClaim; source != nil {
				used[object.Key{Namespace: namespace, Name: source.ClaimName}] = true
			}
		}
	}
	for namespace, pods := range s.pods {
		for _, pod := range pods {
			mount(namespace, pod.Volumes.Items)
		}
	}
	for _, kind := range mounters {
		for _, c := range s.Objects.Controllers(kind) {
			mount(c.Namespace, c.Template.Volumes.Items)
		}
	}
	for _, job := range object.All[*batchv1.CronJob](s.Objects, object.CronJobs) {
		mount(job.Namespace, job.Spec.JobTemplate.Spec.Template.Spec.Volumes)
	}
	most := map[object.Key]int32{}
	for _, scaler := range object.All[*autoscalingv2.HorizontalPodAutoscaler](s.Objects, object.Autoscalers) {
		if target := scaler.Spec.ScaleTargetRef; target.Kind == object.StatefulSets.Info().Kind {
			most[object.Key{Namespace: scaler.Namespace, Name: target.Name}] = scaler.Spec.MaxReplicas
		}
	}
	for _, set := range s.Objects.Controllers(object.StatefulSets) {
		replicas := max(set.Replicas, most[object.Key{Namespace: set.Namespace, Name: set.Name}])
		for _, template := range set.StatefulSet.Claims {
			for _, claim := range s.claimsOf(set, template.Name) {
				if key := (object.Key{Namespace: claim.Namespace, Name: claim.Name}); hasOrdinal(set, claim.ordinal, replicas) {
					used[key] = true
				} else {
					left[key] = set.Name
				}
			}
		}
	}
	return used, left
}
