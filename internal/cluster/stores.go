package cluster

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/squall-k8s/squall/internal/object"
	"github.com/squall-k8s/squall/internal/profile"
)

// BackupStore is a store for backups that is served from inside the cluster.
type BackupStore struct {
	// Via is "Service NAMESPACE/NAME" or "node NAME".
	Via string
	// Pods counts those that serve it, and Volumes are theirs. Both are empty if those pods were not read.
	Pods    int
	Volumes []VolumeID
}

// addStores comes after the routes, as a store may be known by the host of an Ingress.
func (b *builder) addStores() {
	b.Stores = map[object.Key]*BackupStore{}
	for _, at := range object.StoreHosts(b.set) {
		if store := b.storeAt(at.Namespace, at.Name); store != nil {
			b.Stores[at] = store
		}
	}
}

// storeAt returns nil for a host that is outside the cluster, as far as anything shows.
func (b *builder) storeAt(namespace, host string) *BackupStore {
	if s := b.serviceAt(namespace, host, 0); s != nil {
		for _, m := range b.behindService(s) {
			if len(m.backends) > 0 {
				return b.storeOf(m)
			}
		}
		if len(s.Spec.Selector) > 0 && s.Spec.ExternalName == "" {
			return &BackupStore{Via: "Service " + s.Namespace + "/" + s.Name}
		}
		return nil // it stands for something outside
	}
	if n, ok := b.nodesByAddress[host]; ok {
		return &BackupStore{Via: "node " + b.Nodes[n].Name}
	}
	// A wildcard route is not enough, as a name under it may well resolve elsewhere.
	for _, m := range b.routes[host] {
		if len(m.backends) > 0 && !slices.Contains(b.addons(profile.Ingress), m.backends[0]) {
			return b.storeOf(m)
		}
	}
	// Without the Service, the name alone may tell.
	parts := strings.Split(host, ".")
	if at := slices.Index(parts, "svc"); at >= 2 && (at == len(parts)-1 || parts[len(parts)-1] == "local") {
		return &BackupStore{Via: "Service " + parts[at-1] + "/" + parts[at-2]}
	}
	if len(parts) == 2 && !b.coverage.Listed(object.Services) && b.hasNamespace(parts[1]) {
		return &BackupStore{Via: "Service " + parts[1] + "/" + parts[0]}
	}
	return nil
}

func (b *builder) hasNamespace(name string) bool {
	return object.Get[*corev1.Namespace](b.set, object.Namespaces, "", name) != nil ||
		slices.ContainsFunc(b.Workloads, func(w Workload) bool { return w.Namespace == name })
}

func (b *builder) storeOf(m members) *BackupStore {
	store := &BackupStore{Via: "Service " + m.name}
	for _, id := range m.backends {
		for _, pod := range b.Workloads[id].Pods {
			store.Pods, store.Volumes = store.Pods+1, append(store.Volumes, b.Pods[pod].Class.Volumes...)
		}
	}
	return store
}

// Replicates reports whether a workload's members keep copies of each other's data.
func (w *Workload) Replicates() bool {
	return w.Ready > 1 && (w.Profile.Quorum || w.Profile.Brokers || w.Primary != None)
}
