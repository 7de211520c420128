package coverage

import (
	"slices"
	"strings"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/squall-k8s/squall/internal/object"
)

// otherSystem is one that is not modelled. The claims that it may copy are not checked, rather than unprotected.
type otherSystem struct {
	name string
	// image is part of that of its controller.
	image string
	// kind, unless it is Pods, has objects that say where the system is at work.
	kind object.Kind
	// everywhere says that such an object is not confined to its own namespace.
	everywhere bool
}

var otherSystems = []otherSystem{
	{"K8up", "k8up", object.K8upSchedules, false},
	{"VolSync", "volsync", object.VolSyncSources, false},
	{"Kasten", "kasten", object.KastenPolicies, true},
	{"Stash", "stashed/stash", object.StashConfigurations, false},
	{"KubeStash", "kubestash", object.KubeStashConfigurations, false},
	{"Trilio", "trilio", object.Pods, true},
	{"Portworx Backup", "px-backup", object.Pods, true},
	{"CloudCasa", "catalogicsoftware", object.Pods, true},
	{"Kanister", "kanisterio/controller", object.Pods, true},
	{"Backup for GKE", "gkebackup", object.Pods, true},
	{"Trident Protect", "trident-protect", object.Pods, true},
}

// backupTools are images that copy what their pod mounts or connects to.
var backupTools = []string{"restic", "kopia", "borg", "rclone", "litestream", "wal-g", "pgbackrest", "xtrabackup", "medusa", "backup"}

func (a *assessment) addOthers() {
	controllers := slices.Concat(a.Objects.Controllers(object.Deployments), a.Objects.Controllers(object.StatefulSets))
	images, seen := map[string]bool{}, map[*corev1.PodSpec]bool{}
	note := func(spec *corev1.PodSpec) {
		for i := 0; i < len(spec.Containers) && !seen[spec]; i++ {
			images[spec.Containers[i].Image] = true
		}
		seen[spec] = true
	}
	for _, controller := range controllers {
		note(controller.Template.Spec)
	}
	for _, p := range a.pods {
		note(p.Spec)
	}
	for _, system := range otherSystems {
		a.addOther(system, images)
	}
	a.addOperators()
	a.addCronJobs()
	for _, c := range a.claims {
		for _, m := range c.mounts {
			if tool := toolIn(m.Spec); tool != "" && len(m.Spec.Containers) > 1 {
				c.blind(Gap{Kind: OtherSystem, Name: "a " + tool + " sidecar"})
			}
		}
	}
}

func leaveTo(name string, claims []*claim, concerns func(*claim) bool) {
	for _, c := range claims {
		if concerns == nil || concerns(c) {
			c.blind(Gap{Kind: OtherSystem, Name: name})
		}
	}
}

func (a *assessment) addOther(system otherSystem, images map[string]bool) {
	if system.kind == object.Pods || !a.read(system.kind) {
		runs := system.kind != object.Pods && a.Objects.Coverage().Listed(system.kind)
		for image := range images {
			runs = runs || strings.Contains(image, system.image)
		}
		if runs {
			leaveTo(system.name, a.claims, nil)
		}
		return
	}
	for _, api := range object.All[*object.OtherBackup](a.Objects, system.kind) {
		switch c := a.claim(api.Namespace, api.Spec.SourcePVC); {
		case system.everywhere:
			leaveTo(system.name, a.claims, nil)
			return
		case api.Spec.SourcePVC == "":
			leaveTo(system.name, a.namespaces[api.Namespace], nil)
		case c != nil:
			leaveTo(system.name, []*claim{c}, nil)
		}
	}
}

// addOperators finds the databases whose operators are told to back them up. All of these name claims after the resource.
func (a *assessment) addOperators() {
	for _, kind := range []object.Kind{object.InnoDBClusters, object.XtraDBClusters, object.ZalandoClusters} {
		for _, api := range object.All[*object.OperatorResource](a.Objects, kind) {
			if stated := api.Backups(); len(stated.Schedules)+len(stated.Backup.Schedule) > 0 || stated.Logical {
				leaveTo("the operator of "+kind.String(), a.namespaces[api.Namespace], func(c *claim) bool { return strings.Contains(c.Name, "-"+api.Name+"-") })
			}
		}
	}
}

// addCronJobs finds the jobs that people write themselves. One may copy what it mounts, or dump a database whose host it names.
func (a *assessment) addCronJobs() {
	for _, job := range object.All[*batchv1.CronJob](a.Objects, object.CronJobs) {
		spec := &job.Spec.JobTemplate.Spec.Template.Spec
		if suspended := job.Spec.Suspend != nil && *job.Spec.Suspend; suspended ||
			toolIn(spec) == "" && !strings.Contains(job.Name, "backup") && !strings.Contains(job.Name, "dump") {
			continue
		}
		hosts := object.Mentions(spec)
		leaveTo("CronJob "+job.Namespace+"/"+job.Name, a.namespaces[job.Namespace], func(c *claim) bool {
			return slices.ContainsFunc(spec.Volumes, func(v corev1.Volume) bool {
				return v.PersistentVolumeClaim != nil && v.PersistentVolumeClaim.ClaimName == c.Name
			}) || slices.ContainsFunc(hosts, func(m object.Mention) bool {
				service, _, _ := strings.Cut(m.Host, ".")
				return slices.ContainsFunc(c.mounts, func(user mount) bool { return strings.HasPrefix(user.Name, service+"-") })
			})
		})
	}
}

// toolIn returns the backup tool that a container's image is named after, or "".
func toolIn(spec *corev1.PodSpec) string {
	for i := range spec.Containers {
		image := spec.Containers[i].Image
		name, _, _ := strings.Cut(image[strings.LastIndexByte(image, '/')+1:], ":")
		if at := slices.IndexFunc(backupTools, func(tool string) bool { return strings.Contains(name, tool) }); at >= 0 {
			return backupTools[at]
		}
	}
	return ""
}
