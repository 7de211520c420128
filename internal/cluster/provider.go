package cluster

import (
	"slices"
	"strings"

	"github.com/squall-k8s/squall/internal/memo"
)

// ProviderKind is what a provider does for those that need it. The values appear in JSON output.
type ProviderKind string

// The kinds of provider.
const (
	// ControlPlanePart is etcd, the API servers, or another part without which Kubernetes does nothing.
	ControlPlanePart ProviderKind = "control-plane"
	// Webhook is the service behind admission webhooks that fail closed.
	Webhook ProviderKind = "webhook"
	// APIService is the service behind aggregated API groups.
	APIService ProviderKind = "api-service"
	DNS        ProviderKind = "dns"
	// Ingress carries traffic from outside to the workloads that are routed through it.
	Ingress ProviderKind = "ingress"
	// Attacher is the controller of a CSI driver.
	Attacher ProviderKind = "csi-controller"
	// Storage holds the data of volumes: a file server, Ceph's monitors, or the nodes with a volume's replicas.
	Storage  ProviderKind = "storage"
	Operator ProviderKind = "operator"
	Registry ProviderKind = "registry"
	// Git is a repository of manifests or charts that a GitOps tool deploys from.
	Git ProviderKind = "git"
	// Service is anything that a workload calls by name.
	Service ProviderKind = "service"
	// Replicas and ShareManager are only ever Blind: the nodes behind a driver's replicated volumes, and the pod
	// that serves a Longhorn volume to several nodes.
	Replicas     ProviderKind = "replicas"
	ShareManager ProviderKind = "share-manager"
)

// Provider is something that others need, and that can fail. It is up while Needs of its members are.
type Provider struct {
	Kind ProviderKind
	Name string
	// Its members are workloads, nodes or outside machines.
	Backends []WorkloadID
	Nodes    []NodeID
	Machines []MachineID
	Needs    int
	// Pods, if set, are the only ones of the backends that it has. FollowsPrimary says that it has whichever is the primary.
	Pods           []PodID
	FollowsPrimary bool
	// Size counts its members, with those that are down today and so are not listed.
	Size int
	// Clients are the workloads that rely on it.
	Clients []Edge
	// Refuses lists what fails without it: the requests that a Webhook matches, or the groups of an APIService.
	Refuses []string
	// Volumes are those whose data a Storage holds.
	Volumes []VolumeID
	// Doubts apply to whatever waits for it.
	Doubts Doubts
}

// Edge says that a workload relies on a provider.
type Edge struct {
	Workload WorkloadID
	Provider ProviderID
	// Starts says that only new pods need the provider. Otherwise running ones are impaired without it.
	Starts bool
	// Inferred says that the edge is a guess from a name. Via is where the name, or the route, was found.
	Inferred bool
	Via      string
}

// Gates are the webhooks that must admit each step in a pod's life.
type Gates struct{ Create, Evict, Delete []ProviderID }

// Pull is an image that comes from a registry which can fail.
type Pull struct {
	Registry ProviderID
	// Cached holds the nodes that can start it without the registry. It is nil if the image is always pulled.
	Cached NodeSet
}

// Blind is something that workloads rely on, and that no scenario can fail because nothing says where it runs.
type Blind struct {
	Kind      ProviderKind
	Name      string
	Workloads []WorkloadID
}

// members is what stands behind a name, before it is known to whom that matters.
type members struct {
	name     string
	backends []WorkloadID
	nodes    []NodeID
	machines []MachineID
	pods     []PodID
}

type providerKey struct {
	kind ProviderKind
	name string
}

type edgeKey struct {
	workload WorkloadID
	provider ProviderID
	starts   bool
}

type providerIndex struct {
	providerIDs map[providerKey]ProviderID
	edges       map[edgeKey]bool
	blindIDs    map[providerKey]int
}

func (b *builder) provider(kind ProviderKind, m members) ProviderID {
	return memo.Get(&b.providerIDs, providerKey{kind, m.name}, func() ProviderID {
		id := ProviderID(len(b.Providers))
		b.Providers = append(b.Providers, Provider{
			Kind: kind, Name: m.name, Backends: m.backends, Nodes: m.nodes, Machines: m.machines,
			Needs: 1, Size: len(m.backends) + len(m.nodes) + len(m.machines),
		})
		provider := &b.Providers[id]
		if len(m.pods) == 1 && b.Workloads[b.Pods[m.pods[0]].Workload].Primary == m.pods[0] && !strings.Contains(m.name, ".") {
			provider.FollowsPrimary = true
		} else {
			provider.Pods = m.pods
		}
		for _, w := range m.backends {
			b.Workloads[w].ServesInPart = b.Workloads[w].ServesInPart || m.pods != nil
			b.Workloads[w].Provides = append(b.Workloads[w].Provides, id)
		}
		for _, n := range m.nodes {
			b.Nodes[n].Provides = append(b.Nodes[n].Provides, id)
		}
		for _, machine := range m.machines {
			b.Machines[machine].Provides = append(b.Machines[machine].Provides, id)
		}
		return id
	})
}

// rely adds an edge once. A workload that calls itself is not impaired by its own failure.
func (b *builder) rely(edge Edge) {
	provider := &b.Providers[edge.Provider]
	if !edge.Starts && slices.Contains(provider.Backends, edge.Workload) {
		return
	}
	memo.Get(&b.edges, edgeKey{edge.Workload, edge.Provider, edge.Starts}, func() bool {
		provider.Clients = append(provider.Clients, edge)
		b.Workloads[edge.Workload].Needs = append(b.Workloads[edge.Workload].Needs, edge)
		return true
	})
}

// blind notes what cannot be failed. Callers go through workloads in order, so a repeat is always the last.
func (b *builder) blind(kind ProviderKind, name string, w WorkloadID) {
	i := memo.Get(&b.blindIDs, providerKey{kind, name}, func() int {
		b.Blind = append(b.Blind, Blind{Kind: kind, Name: name})
		return len(b.Blind) - 1
	})
	entry := &b.Blind[i]
	if last := len(entry.Workloads) - 1; w != None && (last < 0 || entry.Workloads[last] != w) {
		entry.Workloads = append(entry.Workloads, w)
	}
}

// eachClass visits each workload with each distinct class that its pods would come back as.
func (b *builder) eachClass(visit func(WorkloadID, *Class)) {
	for id := range b.Workloads {
		var last *Class
		for _, p := range b.Workloads[id].Pods {
			if next := b.Pods[p].Next; next != last {
				last = next
				visit(WorkloadID(id), next)
			}
		}
	}
}
