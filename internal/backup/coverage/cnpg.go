package coverage

import (
	"cmp"

	"github.com/squall-k8s/squall/internal/object"
)

// database is a CloudNativePG Cluster. One backup of it stands for the claims of all its instances.
type database struct {
	// claim gathers what is then handed to each of them.
	claim
	// api is nil if the Cluster was not read.
	api      *object.OperatorResource
	location *Location
	// plugin says that only Backups tell of its copies, and not the Cluster's status.
	plugin bool
	// ended is when the last good Backup of each protection did.
	ended [Offsite + 1]object.Moment
}

func databaseMethod(name string) Method {
	if name == "volumeSnapshot" {
		return DatabaseSnapshot
	}
	return DatabaseBackup
}

func (a *assessment) addDatabases() {
	databases := map[object.Key]*database{}
	named := func(namespace, name string) *database {
		key := object.Key{Namespace: namespace, Name: name}
		if databases[key] == nil {
			databases[key] = &database{claim: claim{Volume: new(Volume)}}
		}
		return databases[key]
	}
	for _, api := range object.All[*object.OperatorResource](a.Objects, object.CNPGClusters) {
		a.configure(named(api.Namespace, api.Name), api)
	}
	schedules := map[object.Key]*Schedule{}
	for _, api := range object.All[*object.CNPGSchedule](a.Objects, object.CNPGSchedules) {
		s, d := a.addSchedule(object.CNPGSchedules, &api.ObjectMeta, api.Spec.Schedule, secondsCron), named(api.Namespace, api.Spec.Cluster.Name)
		method := databaseMethod(api.Spec.Method)
		if schedules[s.Key] = s; api.Spec.Suspend {
			s.Fault = Paused
		}
		if method == DatabaseBackup {
			s.Location = d.location
		}
		d.intents = append(d.intents, intent{method: method, schedule: s})
	}
	for _, api := range object.All[*object.CNPGBackup](a.Objects, object.CNPGBackups) {
		s := schedules[object.Key{Namespace: api.Namespace, Name: api.Labels[object.CNPGScheduleLabel]}]
		named(api.Namespace, api.Spec.Cluster.Name).addBackup(api, s)
	}
	for _, c := range a.claims {
		if name := databaseOf(c); name != "" {
			a.cover(c, named(c.Namespace, name))
		}
	}
}

func (a *assessment) configure(d *database, api *object.OperatorResource) {
	d.api = api
	id, stated := idOf(object.CNPGClusters, &api.ObjectMeta), api.Backups()
	if store := stated.Backup.Barman; store != nil {
		d.location = a.addLocation(id, store.Endpoint)
	}
	for _, plugin := range stated.Plugins {
		if name := plugin.Parameters.Store; name != "" && d.location == nil {
			host := object.UnknownHost
			if store := object.Get[*object.CNPGStore](a.Objects, object.CNPGStores, api.Namespace, name); store != nil {
				host = store.Spec.Configuration.Endpoint
			}
			d.location, d.plugin = a.addLocation(id, host), true
		}
	}
	if archives := api.Status.Archives; d.location != nil && archives != nil && !*archives {
		d.location.Fault = ArchivingFails
	}
}

func (d *database) addBackup(api *object.CNPGBackup, s *Schedule) {
	run := Run{api.Name, api.Status.Phase, cmp.Or(api.Status.Started, api.Status.Stopped, object.MomentOf(api.CreationTimestamp.Time)).Time()}
	good := run.Phase == "completed"
	bad := run.Phase == "failed" || run.Phase == "walArchivingFailing" || run.Phase == "invalid backup definition"
	s.saw(run, good || bad)
	if s != nil && s.Latest == run && (s.Fault == Sound || s.Fault == Failing) {
		if s.Fault = Sound; bad {
			s.Fault = Failing
		}
	}
	made := Copy{Method: databaseMethod(cmp.Or(api.Status.Method, api.Spec.Method)), At: run.At, Backup: api.Name, Schedule: s}
	if made.Method == DatabaseBackup {
		made.Location = d.location
	}
	if good {
		d.hold(made)
		ended := &d.ended[made.Method.Protection()]
		*ended = max(*ended, api.Status.Stopped, object.MomentOf(run.At))
	} else if bad {
		d.suffer(run.At, Obstacle{BackupFailed, idOf(object.CNPGBackups, &api.ObjectMeta), run.Phase})
	}
}

// cover gives a claim what its database has.
func (a *assessment) cover(c *claim, d *database) {
	for _, made := range d.newest {
		if made != nil {
			c.hold(*made)
		}
	}
	if d.setback.Cause != NoSystem {
		c.suffer(d.setbackAt, d.setback)
	}
	c.intents = append(c.intents, d.intents...)
	if (d.api == nil || d.plugin) && !a.sees(object.CNPGBackups, c.Namespace) {
		c.blind(a.unread(object.CNPGBackups))
	}
	if d.api == nil {
		return
	}
	// The status outlasts the Backups, which people prune. It has the time at which each ended.
	status := &d.api.Status
	stored := max(status.ByMethod.Store, status.ByMethod.Plugin)
	if stored == 0 && status.ByMethod.Snapshot == 0 {
		stored = status.LastBackup
	}
	if stored > d.ended[Offsite] {
		c.hold(Copy{Method: DatabaseBackup, At: stored.Time(), Location: d.location})
	}
	if status.ByMethod.Snapshot > d.ended[Snapshot] {
		c.hold(Copy{Method: DatabaseSnapshot, At: status.ByMethod.Snapshot.Time()})
	}
	if d.location != nil {
		c.passOver(Obstacle{Cause: Unscheduled})
		c.archived = status.Archives != nil && *status.Archives
	}
}

// databaseOf returns the name of the Cluster that a claim belongs to, or "".
func databaseOf(c *claim) string {
	for _, owner := range c.api.OwnerReferences {
		if kind, ok := object.Lookup(owner.APIVersion, owner.Kind); ok && kind == object.CNPGClusters {
			return owner.Name
		}
	}
	for _, m := range c.mounts {
		if m.Operator.Is(object.CNPGClusters) {
			return m.Operator.Name
		}
	}
	return c.api.Labels["cnpg.io/cluster"]
}
