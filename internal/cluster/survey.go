package cluster

import (
	"slices"
	"strings"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/squall-k8s/squall/internal/declared"
	"github.com/squall-k8s/squall/internal/object"
	"github.com/squall-k8s/squall/internal/profile"
)

// Survey is what a description of the cluster needs, and no simulation does.
type Survey struct {
	// Uses holds each place where the cluster names a host that is not part of it.
	Uses []Use
	// Backends holds the workloads behind each Service.
	Backends map[object.Key][]WorkloadID
	// Callers holds the CronJobs whose configuration names a workload.
	Callers map[WorkloadID][]object.Key
	// Software names the add-on or the program that a workload is, where a profile knows it.
	Software map[WorkloadID]string
	// Operators holds each workload's, or nil.
	Operators []*profile.Operator
	Profiles  profile.Set
}

// Use is one naming of a host.
type Use struct {
	Host string
	// Port is 0 if none is stated.
	Port int32
	// Kind is Service, Storage, Registry, Git, BackupHost or ControlPlanePart.
	Kind ProviderKind
	// Workload is None where no workload names it. Via is the variable, the volume or the object that does.
	Workload WorkloadID
	Via      string
	// Machines are those that the config declares for the host.
	Machines []MachineID
	// Dangling says that it looks like the name of a Service, and none was read by that name.
	Dangling bool
}

// BackupHost is only ever the Kind of a Use.
const BackupHost ProviderKind = "backup-store"

// Through stands in a Via before the Service that leads to the host.
const Through = ", through "

// BuildSurveyed is Build with a Survey.
func BuildSurveyed(set *object.Set, settings declared.Settings) (*Cluster, *Survey, error) {
	b, err := assemble(set, settings, nil)
	if err != nil {
		return nil, nil, err
	}
	s := surveyor{b, &Survey{
		Backends: map[object.Key][]WorkloadID{}, Callers: map[WorkloadID][]object.Key{}, Software: map[WorkloadID]string{}, Operators: b.operators, Profiles: b.profiles,
	}, map[useKey]bool{}, map[string]bool{}}
	for key, service := range b.services {
		s.Backends[key], s.namespaces[key.Namespace] = service.backends, true
	}
	for id := range b.Workloads {
		s.namespaces[b.Workloads[id].Namespace] = true
	}
	s.nameSoftware()
	s.surveyWorkloads()
	s.surveyObjects()
	return b.Cluster, s.Survey, nil
}

type surveyor struct {
	b *builder
	*Survey
	seen       map[useKey]bool
	namespaces map[string]bool
}

type useKey struct {
	host, via string
	port      int32
	workload  WorkloadID
}

func (s surveyor) nameSoftware() {
	for _, software := range slices.Backward(s.Profiles.Software) { // so that the first that matches stays
		for _, id := range s.b.matching(software.Pods) {
			if s.b.Workloads[id].Style == Stateful {
				s.Software[id] = software.Name
			}
		}
	}
	for _, addon := range slices.Backward(s.Profiles.Addons) {
		for _, id := range s.b.matching(addon.Pods) {
			s.Software[id] = addon.Name
		}
	}
}

func (s surveyor) surveyWorkloads() {
	last := WorkloadID(None)
	var lastSpec *corev1.PodSpec
	s.b.eachClass(func(w WorkloadID, c *Class) {
		style := s.b.Workloads[w].Style
		if style == Batch { // its CronJob speaks for it, under a name that lasts
			return
		}
		for _, id := range c.Volumes {
			v := &s.b.Volumes[id]
			s.note("", Use{Host: v.server, Kind: Storage, Workload: w, Via: "volume " + v.Name})
		}
		if last == w && lastSpec == c.template.Spec {
			return
		}
		last, lastSpec = w, c.template.Spec
		eachContainer(lastSpec, func(container *corev1.Container) {
			s.note("", Use{Host: registryOf(container.Image), Kind: Registry, Workload: w, Via: "image"})
		})
		for _, mention := range s.b.mentions(c.Namespace, lastSpec) {
			if style != Static {
				s.note(c.Namespace, Use{Host: mention.Host, Port: mention.Port, Kind: Service, Workload: w, Via: mention.Where})
			}
		}
	})
}

// registryOf returns "" for an image that names none, and so comes from whichever the node's runtime prefers.
func registryOf(image string) string {
	authority, _, found := strings.Cut(image, "/")
	if !found || !strings.ContainsAny(authority, ".:") || strings.Contains(authority, "@") {
		return ""
	}
	host, _, _ := strings.Cut(strings.ToLower(authority), ":")
	return host
}

func (s surveyor) surveyObjects() {
	set := s.b.set
	for _, job := range object.All[*batchv1.CronJob](set, object.CronJobs) {
		key, spec := object.Key{Namespace: job.Namespace, Name: job.Name}, &job.Spec.JobTemplate.Spec.Template.Spec
		for _, mention := range s.b.mentions(job.Namespace, spec) {
			s.note(job.Namespace, Use{Host: mention.Host, Port: mention.Port, Kind: Service, Workload: None, Via: "CronJob " + job.Namespace + "/" + job.Name})
			for _, callee := range s.b.behind(job.Namespace, mention.Host, mention.Port) {
				for _, id := range callee.backends {
					s.Callers[id] = slices.Compact(append(s.Callers[id], key))
				}
			}
		}
	}
	for _, api := range object.All[*corev1.Service](set, object.Services) {
		if service := s.b.services[object.Key{Namespace: api.Namespace, Name: api.Name}]; !isAPIServer(service) && len(api.Spec.Selector) == 0 {
			for _, address := range service.addresses {
				s.noteHost(Use{Host: address, Kind: Service, Workload: None, Via: "Service " + api.Namespace + "/" + api.Name})
			}
		}
	}
	for _, pv := range object.All[*corev1.PersistentVolume](set, object.Volumes) {
		if id, bound := s.b.volumesByPV[pv.Name]; !bound || len(s.b.Volumes[id].Users) == 0 {
			s.note("", Use{Host: object.VolumeServer(pv), Kind: Storage, Workload: None, Via: "PersistentVolume " + pv.Name})
		}
	}
	for _, app := range object.All[*object.Application](set, object.Applications) {
		for _, host := range app.Hosts() {
			s.note(app.Namespace, Use{Host: host, Kind: Git, Workload: None, Via: "Application " + app.Namespace + "/" + app.Name})
		}
	}
	for _, kind := range []object.Kind{object.GitRepositories, object.HelmRepositories, object.OCIRepositories} {
		for _, r := range object.All[*object.Repository](set, kind) {
			s.note(r.Namespace, Use{Host: r.Spec.URL, Kind: Git, Workload: None, Via: r.Kind + " " + r.Namespace + "/" + r.Name})
		}
	}
	for _, store := range object.StoreHosts(set) {
		s.note(store.Namespace, Use{Host: store.Name, Kind: BackupHost, Workload: None, Via: "backups of namespace " + store.Namespace})
	}
	for _, host := range s.b.ControlPlane.StoreHosts {
		s.note("", Use{Host: host, Kind: ControlPlanePart, Workload: None, Via: "the API servers"})
	}
}

// isAPIServer finds the Service whose endpoints Kubernetes writes for itself.
func isAPIServer(s *service) bool { return s.Namespace == "default" && s.Name == "kubernetes" }

// note follows a Service that stands for something outside.
func (s surveyor) note(namespace string, use Use) {
	switch service := s.b.serviceAt(namespace, use.Host, use.Port); {
	case service == nil:
		s.noteHost(use)
	case len(service.backends) == 0 && !isAPIServer(service):
		use.Via += Through + "Service " + service.Namespace + "/" + service.Name
		for _, use.Host = range service.addresses {
			s.noteHost(use)
		}
	}
}

func (s surveyor) noteHost(use Use) {
	key := useKey{use.Host, use.Via, use.Port, use.Workload}
	_, isNode := s.b.nodesByAddress[use.Host]
	use.Machines = s.b.machinesByHost[use.Host]
	inside := isNode || use.Host == "localhost" || strings.HasPrefix(use.Host, "127.") || s.b.byAddress[use.Host] != nil || len(s.b.behind("", use.Host, use.Port)) > 0
	if use.Host == "" || s.seen[key] || use.Machines == nil && (inside || s.b.serviceNamed("", use.Host) != nil) {
		return
	}
	parts := strings.Split(use.Host, ".")
	byName := use.Kind == Service && !isAddress(use.Host) && (len(parts) == 1 || len(parts) <= 3 && s.namespaces[parts[len(parts)-1]])
	use.Dangling = use.Machines == nil && (byName || slices.Contains(parts, "svc"))
	s.seen[key], s.Uses = true, append(s.Uses, use)
}
