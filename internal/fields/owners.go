package fields

import (
	"slices"
	"strings"
)

// claim is one field manager's hold on the part of an object that is being compared.
type claim struct {
	manager string
	applied bool
	// set is its FieldsV1 from here down. One with no members holds all that is below, as for an atomic list.
	set *node
}

// claims has those of every manager that owns anything there.
type claims []claim

func claimsOn(live *node) (all claims) {
	for _, entry := range live.get("metadata", "managedFields").list() {
		if set := entry.get("fieldsV1"); set != nil && len(set.members) > 0 && entry.get("subresource").String() != "status" {
			all = append(all, claim{entry.get("manager").String(), entry.get("operation").String() == "Apply", set})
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
	return all.narrow(func(set *node) *node { return set.members["f:"+key] })
}

// item finds a list's item by whichever keys the API server used.
func (all claims) item(item *node) claims {
	return all.narrow(func(set *node) *node {
		if name := item.get("name"); name != nil && set.members[`k:{"name":"`+name.text+`"}`] != nil {
			return set.members[`k:{"name":"`+name.text+`"}`]
		}
		for _, name := range keysOf(set) {
			if text, keyed := strings.CutPrefix(name, "k:"); keyed {
				keys, _ := parse([]byte(text)) // one that is malformed matches nothing
				if keys != nil && !slices.ContainsFunc(keysOf(keys), func(key string) bool { return keys.get(key).String() != item.get(key).String() }) {
					return set.members[name]
				}
			}
		}
		return nil
	})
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
		"argocd-controller", "argocd-application-controller", "kustomize-controller", "helm-controller",
	}, manager)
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
