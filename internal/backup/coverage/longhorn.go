package coverage

import (
	"cmp"
	"slices"
	"strings"

	"github.com/squall-k8s/squall/internal/object"
)

const longhornDriver = "driver.longhorn.io"

// longhornJob is a RecurringJob that makes copies.
type longhornJob struct {
	*Schedule
	method Method
	groups []string
}

// addLonghorn follows longhorn-manager 1.12.
func (a *assessment) addLonghorn() {
	targets := a.longhornTargets()
	jobs := a.longhornJobs(targets)
	byHandle, volumes := map[string]*claim{}, map[string]*object.LonghornVolume{}
	for _, api := range object.All[*object.LonghornVolume](a.Objects, object.LonghornVolumes) {
		volumes[api.Name] = api
	}
	for _, c := range a.claims {
		handle := c.api.Spec.VolumeName // which it is, unless the volume was made by hand
		if c.driver() == longhornDriver {
			handle = c.pv.Spec.CSI.VolumeHandle
		} else if c.pv != nil || volumes[handle] == nil {
			continue
		}
		byHandle[handle] = c
	}
	for _, api := range object.All[*object.LonghornBackup](a.Objects, object.LonghornBackups) {
		s := &api.Status
		switch c, at := byHandle[s.Volume], s.Taken.Time(); {
		case c == nil:
		case s.State == completed && api.DeletionTimestamp == nil:
			c.hold(Copy{Method: LonghornBackup, At: at, Backup: api.Name, Location: targets[cmp.Or(s.Target, "default")]})
		case s.State == "Error":
			c.suffer(at, Obstacle{CopyFailed, idOf(object.LonghornBackups, &api.ObjectMeta), s.State})
		}
	}
	for _, api := range object.All[*object.LonghornSnapshot](a.Objects, object.LonghornSnapshots) {
		if c := byHandle[api.Spec.Volume]; c != nil && api.Status.ReadyToUse && api.DeletionTimestamp == nil {
			c.hold(Copy{Method: LonghornSnapshot, At: api.Status.Taken.Time(), Backup: api.Name})
		}
	}
	for handle, c := range byHandle {
		a.addLonghornVolume(c, volumes[handle], targets, jobs)
	}
}

// addLonghornVolume takes the Volume, if that was read.
func (a *assessment) addLonghornVolume(c *claim, api *object.LonghornVolume, targets map[string]*Location, jobs []longhornJob) {
	if api == nil {
		api = new(object.LonghornVolume)
		// With no sign that Longhorn makes backups, a claim that Velero is meant to copy is judged by Velero.
		if len(targets) > 0 || !a.read(object.LonghornTargets) && len(c.intents) == 0 {
			c.blind(a.unread(object.LonghornBackups))
		}
	}
	target := targets[cmp.Or(api.Spec.BackupTarget, "default")]
	if last := c.newest[Offsite]; last == nil || last.Method != LonghornBackup {
		c.hold(Copy{Method: LonghornBackup, At: api.Status.LastBackupAt.Time(), Location: target})
	}
	if target != nil {
		c.passOver(Obstacle{Cause: Unscheduled})
	}
	for _, job := range jobs {
		switch {
		case !job.takes(api.Labels):
		case job.method == LonghornBackup && target == nil && a.read(object.LonghornTargets):
			c.passOver(Obstacle{Cause: NoTarget, By: job.ID})
		default:
			c.intents = append(c.intents, intent{method: job.method, schedule: job.Schedule, unsure: api.Name == ""})
			if api.Status.State == "detached" {
				c.suffer(a.Now, Obstacle{Cause: Detached, By: job.ID})
			}
			if job.method == LonghornSnapshot && c.newest[Offsite] == nil {
				c.blind(a.unread(object.LonghornSnapshots))
			}
		}
	}
}

// longhornTargets leaves out the target with no URL, which is how Longhorn comes.
func (a *assessment) longhornTargets() map[string]*Location {
	targets := map[string]*Location{}
	for _, api := range object.All[*object.LonghornTarget](a.Objects, object.LonghornTargets) {
		if api.Spec.URL != "" {
			l := a.addLocation(idOf(object.LonghornTargets, &api.ObjectMeta), api.Host())
			if l.Default = api.Name == "default"; api.Status.Available != nil && !*api.Status.Available {
				l.Fault = Unavailable
			}
			targets[api.Name] = l
		}
	}
	return targets
}

func (a *assessment) longhornJobs(targets map[string]*Location) (jobs []longhornJob) {
	methods := map[string]Method{"backup": LonghornBackup, "snapshot": LonghornSnapshot}
	for _, api := range object.All[*object.LonghornJob](a.Objects, object.LonghornJobs) {
		if method, ok := methods[strings.TrimSuffix(api.Spec.Task, "-force-create")]; ok {
			s := a.addSchedule(object.LonghornJobs, &api.ObjectMeta, api.Spec.Cron, standardCron)
			if method == LonghornBackup && len(targets) == 1 { // with several, each volume names its own
				s.Location = targets["default"]
			}
			jobs = append(jobs, longhornJob{s, method, api.Spec.Groups})
		}
	}
	return jobs
}

// takes goes by a volume's labels. One that names no job and no group is in the group "default".
func (j *longhornJob) takes(labels map[string]string) bool {
	const job, group, enabled = "recurring-job.longhorn.io/", "recurring-job-group.longhorn.io/", "enabled"
	assigned := false
	for key, value := range labels {
		assigned = assigned || value == enabled && key != job+"source"
	}
	return labels[job+j.Name] == enabled ||
		slices.ContainsFunc(j.groups, func(name string) bool { return labels[group+name] == enabled || name == "default" && !assigned })
}
