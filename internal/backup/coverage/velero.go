package coverage

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/squall-k8s/squall/internal/object"
)

// velero mirrors Velero as of its main branch after 1.18.
type velero struct {
	*assessment
	// servers holds the flags of the server in each namespace that has one, and agents the nodes with a node agent.
	servers map[string][]string
	agents  map[string]bool
	// A location with no name is its namespace's default. Schedules and backups are also under their names as labels.
	locations map[object.Key]*Location
	schedules map[object.Key]*Schedule
	backups   map[object.Key]*backup
	// newestFirst holds every backup once.
	newestFirst []*backup
	classes     map[string][]*object.VolumeSnapshotClass
	// dumped says that the input speaks for Velero's kinds, so that one which it lacks has no objects.
	dumped bool
}

type backup struct {
	*object.VeleroBackup
	run      Run
	schedule *Schedule
}

const (
	completed       = "Completed"
	partiallyFailed = "PartiallyFailed"
	failed          = "Failed"
	invalid         = "FailedValidation"
)

// restorable reports whether a backup has ended in a phase that Velero restores from.
func (b *backup) restorable() bool { return b.run.Phase == completed || b.run.Phase == partiallyFailed }

func (b *backup) failed() bool { return b.run.Phase == failed || b.run.Phase == invalid }

func (v *velero) expired(b *backup) bool {
	expires := b.Status.Expiration
	return b.run.Phase == "Deleting" || b.DeletionTimestamp != nil || expires != 0 && expires.Time().Before(v.Now)
}

func (a *assessment) addVelero() {
	v := &velero{
		assessment: a, servers: map[string][]string{}, agents: map[string]bool{}, locations: map[object.Key]*Location{},
		schedules: map[object.Key]*Schedule{}, backups: map[object.Key]*backup{}, classes: map[string][]*object.VolumeSnapshotClass{},
	}
	for _, class := range object.All[*object.VolumeSnapshotClass](a.Objects, object.VolumeSnapshotClasses) {
		v.classes[class.Driver] = append(v.classes[class.Driver], class)
	}
	v.findServers()
	v.addLocations()
	v.addSchedules()
	v.addBackups()
	records := v.addRecords()
	v.addVolumeSnapshots()
	// kubectl leaves no trace of a kind with no objects. Backups were left out, though, if anything tells of one.
	told := records > 0 || slices.ContainsFunc(v.Schedules, func(s *Schedule) bool { return !s.LastRun.IsZero() })
	v.dumped = a.read(object.VeleroBackups) || len(v.schedules)+len(v.locations) > 0 && !told && !a.damage(object.VeleroBackups, "")
	v.judgeSchedules()
	active := len(v.schedules)+len(v.backups)+records > 0
	installed := active || len(v.servers)+len(v.locations) > 0
	a.Whole = a.Whole || a.read(object.VeleroBackups)
	if active {
		v.plan()
	}
	a.VeleroIdle = installed && !active && v.dumped
	suspected := installed || a.damage(object.VeleroBackups, "") || a.damage(object.VeleroSchedules, "")
	for _, c := range a.claims {
		if active {
			c.passOver(Obstacle{Cause: NamespaceLeftOut}) // unless the rules have said more
		}
		switch {
		case c.Why.Cause == HostPath: // no backup of Velero's could hold it
		case a.damage(object.VeleroSchedules, ""):
			c.blind(a.unread(object.VeleroSchedules))
		case v.lacks(object.VeleroBackups) == Gap{}:
		case len(v.schedules) > 0 && !a.damage(object.VeleroBackups, ""): // the schedules and the records tell enough
		case suspected:
			c.blind(a.unread(object.VeleroBackups))
		case !a.seesWorkloads():
			c.blind(Gap{Kind: Unseen})
		}
	}
}

// lacks returns the gap that a kind leaves, if it may have objects that were not read.
func (v *velero) lacks(kind object.Kind) Gap {
	gap := v.unread(kind)
	if gap == (Gap{}) || !v.dumped || v.damage(kind, "") {
		return gap
	}
	if gap.Kind = TakenAsEmpty; !v.Manifests && !slices.Contains(v.Gaps, gap) {
		v.Gaps = append(v.Gaps, gap)
	}
	return Gap{}
}

func (v *velero) findServers() {
	note := func(namespace string, spec *corev1.PodSpec) {
		for i := range spec.Containers {
			if args := spec.Containers[i].Args; slices.Contains(args, object.VeleroServerArg) && v.servers[namespace] == nil {
				v.servers[namespace] = args
			}
		}
	}
	for _, d := range v.Objects.Controllers(object.Deployments) {
		note(d.Namespace, d.Template.Spec)
	}
	for _, p := range v.pods {
		note(p.Namespace, p.Spec)
	}
	for _, p := range v.pods {
		if v.servers[p.Namespace] != nil && p.Owner.Is(object.DaemonSets) && !p.Pending {
			v.agents[p.Node] = true
		}
	}
}

func (v *velero) addLocations() {
	for _, api := range object.All[*object.VeleroLocation](v.Objects, object.VeleroLocations) {
		l := v.addLocation(idOf(object.VeleroLocations, &api.ObjectMeta), api.Spec.Config.Endpoint)
		l.Bucket, l.Default = api.Spec.ObjectStorage.Bucket, api.Spec.Default
		if api.Status.Phase == "Unavailable" {
			l.Fault = Unavailable
		} else if api.Spec.AccessMode == "ReadOnly" {
			l.Fault = ReadOnly
		}
		v.locations[l.Key] = l
		if byDefault := (object.Key{Namespace: l.Namespace}); l.Default || l.Name == "default" && v.locations[byDefault] == nil {
			v.locations[byDefault] = l
		}
	}
}

func (v *velero) location(namespace, name string) *Location {
	return v.locations[object.Key{Namespace: namespace, Name: name}]
}

func (v *velero) addSchedules() {
	for _, api := range object.All[*object.VeleroSchedule](v.Objects, object.VeleroSchedules) {
		s := v.addSchedule(object.VeleroSchedules, &api.ObjectMeta, api.Spec.Schedule, standardCron)
		s.Location, s.LastRun = v.location(s.Namespace, api.Spec.Template.StorageLocation), api.Status.LastBackup.Time()
		switch {
		case api.Spec.Paused:
			s.Fault = Paused
		case api.Status.Phase == invalid:
			s.Fault = Invalid
		case s.Location == nil && api.Spec.Template.StorageLocation != "" && v.read(object.VeleroLocations):
			s.Fault = NoLocation
		}
		v.schedules[s.Key], v.schedules[object.Key{Namespace: s.Namespace, Name: asLabel(s.Name)}] = s, s
	}
}

func (v *velero) addBackups() {
	for _, api := range object.All[*object.VeleroBackup](v.Objects, object.VeleroBackups) {
		began := cmp.Or(api.Status.Started, api.Status.Completed, object.MomentOf(api.CreationTimestamp.Time))
		b := &backup{VeleroBackup: api, run: Run{api.Name, api.Status.Phase, began.Time()}}
		b.schedule = v.schedules[object.Key{Namespace: api.Namespace, Name: api.Labels[object.VeleroScheduleLabel]}]
		b.schedule.saw(b.run, b.restorable() || b.failed())
		v.backups[object.Key{Namespace: api.Namespace, Name: api.Name}], v.backups[object.Key{Namespace: api.Namespace, Name: asLabel(api.Name)}] = b, b
		v.newestFirst = append(v.newestFirst, b)
	}
	slices.SortStableFunc(v.newestFirst, func(a, b *backup) int { return b.run.At.Compare(a.run.At) })
}

func (v *velero) judgeSchedules() {
	for _, s := range v.Schedules {
		switch phase := s.Latest.Phase; {
		case s.Fault != Sound || v.Manifests:
		case s.overdue(v.Now) && (!s.LastRun.IsZero() || v.dumped):
			s.Fault = Overdue
		case phase == failed || phase == invalid:
			s.Fault = Failing
		case phase == partiallyFailed:
			s.Fault = PartlyFailing
		}
	}
}

// asLabel mirrors GetValidName in pkg/label, which shortens a name to fit a label.
func asLabel(name string) string {
	const longest, digits = 63, 6
	if len(name) <= longest {
		return name
	}
	sum := sha256.Sum256([]byte(name))
	return name[:longest-digits] + hex.EncodeToString(sum[:])[:digits]
}
