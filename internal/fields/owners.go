package fields

import (
	"slices"
	"strings"
)

// claim is one field manager's hold on the part of an object that is being compared.
type claim struct {
	manager string
	// applied says that it came by server-side apply, and scaled through the scale subresource.
	applied, scaled bool
	// set is its FieldsV1 from here down. One with no members holds all that is below, as for an atomic list.
	set *node
}

// claims has those of every manager that owns anything there.
type claims []claim

func claimsOn(live *node) (all claims) {
	for _, entry := range live.get("metadata", "managedFields").list() {
		if set := entry.get("fieldsV1"); set != nil && len(set.members) > 0 && entry.get("subresource").String() != "status" {
			all = append(all, claim{entry.get("manager").String(), entry.get("operation").String() == "Apply", entry.get("subresource").String() == "scale", set})
		}
	}
	return all
}

func (all claims) narrow(find func(set *node) *node) (below claims) {
	for _, c := range all {
		if len(c.set.members) > 0 {
			c.set = find(c.set)
		}
		if c.set != nil {
			below = append(below, c)
		}
	}
	return below
}

func (all claims) member(key string) claims {
	return all.narrow(func(set *node) *node { return set.get("f:" + key) })
}

// item finds a list's item by whichever keys the API server used.
func (all claims) item(item *node) claims {
	return all.narrow(func(set *node) *node {
		if set.keyed == nil {
			set.keyed = indexItems(set)
		}
		for _, keys := range set.keyed.keys {
			if found := set.keyed.sets[signature(item, keys)]; found != nil {
				return found
			}
		}
		return nil
	})
}

// keyedItems holds the sets of a list's items by their signatures, and each choice of keys that those are made of.
type keyedItems struct {
	keys [][]string
	sets map[string]*node
}

func indexItems(set *node) *keyedItems {
	index := &keyedItems{sets: map[string]*node{}}
	for _, name := range keysOf(set) {
		text, keyed := strings.CutPrefix(name, "k:")
		if values, err := parse([]byte(text)); keyed && err == nil {
			index.keys = append(index.keys, keysOf(values))
			index.sets[signature(values, keysOf(values))] = set.get(name)
		}
	}
	slices.SortFunc(index.keys, slices.Compare)
	index.keys = slices.CompactFunc(index.keys, slices.Equal)
	return index
}

func signature(item *node, keys []string) (text string) {
	for _, key := range keys {
		text += key + "\x00" + item.get(key).String() + "\x00"
	}
	return text
}

// accountFor reports whether the managers own the bulk of what Git and the cluster both have. Only then does a
// field that nobody owns say anything: a dump may have kept a few of its entries and no more.
func (all claims) accountFor(git, live *node) bool {
	shared, owned := 0, 0
	for _, part := range keysOf(git) {
		for _, key := range keysOf(git.get(part)) {
			if value := git.get(part, key); part != "metadata" && part != "status" && live.get(part, key) != nil && !value.isEmpty() {
				if shared++; len(all.member(part).member(key)) > 0 {
					owned++
				}
			}
		}
	}
	return len(all) > 0 && (shared == 0 || 3*owned > 2*shared)
}

func (all claims) managers() (names []string) {
	for _, c := range all {
		names = append(names, c.manager)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// IsApplier reports whether a field manager applies manifests, rather than edits objects.
func IsApplier(manager string) bool {
	return slices.Contains([]string{
		"kubectl-client-side-apply", "kubectl-create", "kubectl-replace", "kubectl-last-applied", "before-first-apply", "helm", "helmfile",
	}, manager) || IsGitOps(manager)
}

// IsGitOps reports whether a field manager is Argo CD's or Flux's.
func IsGitOps(manager string) bool {
	return isArgo(manager) || manager == "kustomize-controller" || manager == "helm-controller"
}

func isArgo(manager string) bool {
	return manager == "argocd-controller" || manager == "argocd-application-controller"
}

// isGeneric reports whether a manager's name is that of a tool which people use, or of a library that any script may.
func isGeneric(manager string) bool {
	name := strings.ToLower(manager)
	return slices.ContainsFunc([]string{
		"kubectl", "k9s", "flux", "argocd-server", "mozilla", "node-fetch", "lens", "headlamp", "dashboard",
		"curl", "python", "openapi-generator", "go-http-client", "terraform", "pulumi", "ansible", "unknown",
	}, func(prefix string) bool { return strings.HasPrefix(name, prefix) })
}

// IsController tells a program in the cluster from a person's tool, by its name, or because the cluster shows it
// to be one. Whatever cannot be told counts as a person's, so that its changes are reported.
func IsController(manager string, seen map[string]bool) bool {
	if IsApplier(manager) || isGeneric(manager) {
		return false
	}
	name := strings.ToLower(manager)
	return seen[manager] || name == "manager" || name == "eks" || slices.ContainsFunc([]string{
		"controller", "operator", "injector", "webhook", "autoscaler", "provisioner", "recommender", "certgen", "addon",
		"kube-apiserver", "kube-scheduler", "kubelet", "kubeadm", "k3s", "rke2", "k0s", "deploy@", "talos", "rancher",
		"api-priority-and-fairness", "cert-manager", "keda", "kopf", "pilot-discovery", "admissionsenforcer", "reloader",
	}, func(word string) bool { return strings.Contains(name, word) })
}
