package cluster

import (
	"iter"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/squall-k8s/squall/internal/memo"
	"github.com/squall-k8s/squall/internal/object"
	"github.com/squall-k8s/squall/internal/profile"
)

// This file finds the registries and repositories that workloads are made from, where those can fail.

func (b *builder) addRegistries() {
	var registries map[string][]ProviderID
	cached := map[string]NodeSet{}
	registriesOf := func(image string) []ProviderID {
		authority, _, found := strings.Cut(image, "/")
		if !found || !strings.ContainsAny(authority, ".:") && authority != "localhost" {
			return nil
		}
		return memo.Get(&registries, authority, func() (ids []ProviderID) {
			host, portText, _ := strings.Cut(strings.ToLower(authority), ":")
			port, _ := strconv.ParseInt(portText, 10, 32) // 0 if there is none
			// A node has no search path, so a public registry is never a Service that happens to be called the same.
			if port == 0 && strings.Count(host, ".") == 1 && b.serviceNamed("", host) != nil {
				return nil
			}
			for _, registry := range b.behind("", host, int32(port)) {
				ids = append(ids, b.provider(Registry, registry))
			}
			return ids
		})
	}
	for spec, shape := range b.shapesInOrder() {
		eachContainer(spec, func(c *corev1.Container) {
			for _, registry := range registriesOf(c.Image) {
				pull := Pull{Registry: registry}
				if !alwaysPulled(c) {
					pull.Cached = memo.Get(&cached, c.Image, func() NodeSet { return b.nodesHolding(c.Image) })
				}
				shape.Pulls = append(shape.Pulls, pull)
			}
		})
	}
	for id := range b.Pods {
		if pod := &b.Pods[id]; len(pod.Class.Pulls) > 0 && pod.Running && pod.Node != None {
			eachContainer(pod.Class.template.Spec, func(c *corev1.Container) {
				if nodes := cached[c.Image]; nodes != nil {
					nodes.Add(pod.Node)
				}
			})
		}
	}
	b.eachClass(func(w WorkloadID, c *Class) {
		for _, pull := range c.Pulls {
			b.rely(Edge{Workload: w, Provider: pull.Registry, Starts: true})
		}
	})
}

// shapesInOrder keeps the IDs of providers from depending on the order of a map.
func (b *builder) shapesInOrder() iter.Seq2[*corev1.PodSpec, *Shape] {
	return func(yield func(*corev1.PodSpec, *Shape) bool) {
		seen := map[*Shape]bool{}
		for _, c := range b.classes {
			if !seen[c.Shape] && !yield(c.template.Spec, c.Shape) {
				return
			}
			seen[c.Shape] = true
		}
	}
}

func eachContainer(spec *corev1.PodSpec, visit func(*corev1.Container)) {
	for _, containers := range [][]corev1.Container{spec.InitContainers, spec.Containers} {
		for i := range containers {
			visit(&containers[i])
		}
	}
}

func alwaysPulled(c *corev1.Container) bool {
	if c.ImagePullPolicy != "" {
		return c.ImagePullPolicy == corev1.PullAlways
	}
	return profile.ImagePath(c.Image) == c.Image || strings.HasSuffix(c.Image, ":latest")
}

func (b *builder) nodesHolding(image string) NodeSet {
	nodes := NewNodeSet(len(b.Nodes))
	if listed := b.image(image); listed != nil {
		copy(nodes, listed.Nodes)
	}
	return nodes
}

// addRepositories ties each workload to the repository that a rebuild would deploy it from, and the GitOps
// tools to all of theirs.
func (b *builder) addRepositories() {
	applications := map[string][]*object.Application{}
	for _, app := range object.All[*object.Application](b.set, object.Applications) {
		applications[app.Name] = append(applications[app.Name], app)
		b.fetchFrom(profile.ArgoCD, app.Namespace, app.Hosts()...)
	}
	for _, kind := range []object.Kind{object.GitRepositories, object.HelmRepositories, object.OCIRepositories} {
		for _, repository := range object.All[*object.Repository](b.set, kind) {
			b.fetchFrom(profile.Flux, repository.Namespace, repository.Spec.URL)
		}
	}
	for id := range b.Workloads {
		controller := b.Workloads[id].Controller
		if controller == nil || controller.Deployer.Name == "" {
			continue
		}
		deployer := controller.Deployer
		via := deployer.Kind.Info().Kind + " " + deployer.Name
		for namespace, hosts := range b.sourcesOf(deployer, applications) {
			for _, repository := range b.repositories(namespace, hosts) {
				b.rely(Edge{Workload: WorkloadID(id), Provider: repository, Starts: true, Via: via})
			}
		}
	}
}

func (b *builder) repositories(namespace string, hosts []string) (ids []ProviderID) {
	for _, host := range hosts {
		for _, server := range b.behind(namespace, host, 0) {
			ids = append(ids, b.provider(Git, server))
		}
	}
	return ids
}

func (b *builder) fetchFrom(tool profile.Role, namespace string, hosts ...string) {
	for _, repository := range b.repositories(namespace, hosts) {
		for _, fetcher := range memo.Get(&b.fetchers, tool, func() []WorkloadID { return b.addons(tool) }) {
			b.rely(Edge{Workload: fetcher, Provider: repository})
		}
	}
}

// sourcesOf yields the hosts that a deployer reads from, with the namespace in which they are named.
func (b *builder) sourcesOf(deployer object.Deployer, applications map[string][]*object.Application) iter.Seq2[string, []string] {
	return func(yield func(string, []string) bool) {
		if deployer.Kind == object.Applications {
			for _, app := range applications[deployer.Name] {
				if (deployer.Namespace == "" || deployer.Namespace == app.Namespace) && !yield(app.Namespace, app.Hosts()) {
					return
				}
			}
			return
		}
		flux, ok := object.Get[object.Object](b.set, deployer.Kind, deployer.Namespace, deployer.Name).(interface{ Source() object.Reference })
		if !ok {
			return
		}
		source := flux.Source()
		if kind, known := object.Lookup(object.GitRepositories.Info().GroupVersion().String(), source.Kind); known {
			if repository := object.Get[*object.Repository](b.set, kind, source.Namespace, source.Name); repository != nil {
				yield(source.Namespace, []string{repository.Spec.URL})
			}
		}
	}
}
