package coverage

import (
	"cmp"
	"encoding/json"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/squall-k8s/squall/internal/object"
)

// plan applies Velero's rules to each schedule, and to each distinct spec among the backups.
func (v *velero) plan() {
	type series struct {
		schedule        *Schedule
		namespace, spec string
	}
	var order []series
	runs, lastGood := map[series][]*backup{}, map[*Schedule]Run{}
	for _, b := range v.newestFirst {
		if !b.restorable() || v.expired(b) {
			continue
		}
		spec, _ := json.Marshal(&b.Spec) // plain structs have no failing path
		key := series{b.schedule, b.Namespace, string(spec)}
		if runs[key] = append(runs[key], b); len(runs[key]) == 1 {
			order = append(order, key)
		}
		lastGood[b.schedule] = cmp.Or(lastGood[b.schedule], b.run)
	}
	for _, api := range object.All[*object.VeleroSchedule](v.Objects, object.VeleroSchedules) {
		s := v.schedules[object.Key{Namespace: api.Namespace, Name: api.Name}]
		v.rulesOf(s.ID, &api.ObjectMeta, &api.Spec.Template).each(func(c *claim, d decision) {
			v.expect(c, d, s, lastGood[s])
		})
	}
	recorded := map[string]bool{}
	for _, snapshot := range object.All[*object.VolumeSnapshot](v.Objects, object.VolumeSnapshots) {
		recorded[snapshot.Labels[object.VeleroBackupLabel]] = true
	}
	for _, key := range order {
		newest := runs[key][0]
		r := v.rulesOf(idOf(object.VeleroBackups, &newest.ObjectMeta), &newest.ObjectMeta, &newest.Spec)
		// What a backup did tells more of the server that made it than the flags of today's.
		r.csi = newest.Status.CSIAttempted > 0 || r.csi && newest.Status.NativeAttempted == 0
		var chosen [ProviderSnapshot + 1][]*claim
		r.each(func(c *claim, d decision) {
			if d.method.Protection() == Snapshot {
				chosen[d.method] = append(chosen[d.method], c)
			}
			if key.schedule == nil && !c.created().After(newest.run.At) {
				v.expect(c, d, nil, newest.run)
			}
		})
		for _, method := range []Method{CSISnapshot, ProviderSnapshot} {
			for _, b := range runs[key] {
				if (method != CSISnapshot || !recorded[asLabel(b.Name)]) && v.countSnapshots(b, method, chosen[method]) {
					break
				}
			}
		}
	}
}

// expect notes what a schedule or a backup is to do for a claim, and which records must be at hand to tell if it did.
func (v *velero) expect(c *claim, d decision, s *Schedule, ran Run) {
	c.blind(d.blind)
	if d.method == NoMethod {
		c.passOver(d.Obstacle)
		return
	}
	meant, records := intent{d.method, s, ran, d.unsure, NoRecord}, object.PodVolumeBackups
	if d.method == DataMover {
		records = object.DataUploads
	}
	switch {
	case ran.Name == "" && v.dumped: // no backup, so no records
	case d.method.Protection() == Offsite:
		if c.blind(v.lacks(records)); !v.read(records) {
			meant.unrecorded = NoRecords
		}
	case !v.read(object.VolumeSnapshots):
		c.blind(v.lacks(object.VeleroBackups))
	}
	c.intents = append(c.intents, meant)
}

// rules is one Backup's spec, with the server's defaults.
type rules struct {
	*velero
	by ID
	scope
	annotations                     map[string]string
	files, snapshots, moveData, csi bool
	policyName                      string
	// policies is nil if there are none, or if they were not read.
	policies *object.ResourcePolicies
}

// decision is what the rules do with a claim: a method, or an obstacle.
type decision struct {
	method Method
	Obstacle
	unsure bool
	blind  Gap
}

func refused(cause Cause, detail string) decision {
	return decision{Obstacle: Obstacle{Cause: cause, Detail: detail}}
}

func (v *velero) rulesOf(by ID, meta *metav1.ObjectMeta, spec *object.VeleroSpec) *rules {
	flags := v.servers[by.Namespace]
	stated := func(value *bool, otherwise bool) bool { return *cmp.Or(value, &otherwise) }
	r := &rules{
		velero: v, by: by, annotations: meta.Annotations, policyName: spec.ResourcePolicy.Name,
		files:     stated(cmp.Or(spec.DefaultVolumesToFsBackup, spec.DefaultVolumesToRestic), slices.Contains(flags, object.VeleroFilesFlag)),
		snapshots: stated(spec.SnapshotVolumes, true),
		moveData:  stated(spec.SnapshotMoveData, slices.Contains(flags, object.VeleroMoveDataFlag)),
		csi:       flags == nil || slices.Contains(flags, object.VeleroCSIFlag),
	}
	if configMap := object.Get[*corev1.ConfigMap](v.Objects, object.ConfigMaps, by.Namespace, r.policyName); configMap != nil {
		r.policies = object.ResourcePoliciesOf(configMap)
	}
	r.scope = scopeOf(spec, r.policies)
	return r
}

// each visits claims in no fixed order.
func (r *rules) each(visit func(*claim, decision)) {
	for name, claims := range r.candidates(r.namespaces) {
		cause, out := r.leavesOut(name, object.Get[*corev1.Namespace](r.Objects, object.Namespaces, "", name))
		if out && cause == NamespaceLeftOut {
			continue
		}
		for _, c := range claims {
			d := refused(cause, "")
			if !out {
				d = r.decide(c)
			}
			d.By = r.by
			visit(c, d)
		}
	}
}
