package drift

import (
	"maps"
	"slices"
	"strings"

	"github.com/squall-k8s/squall/internal/fields"
	"github.com/squall-k8s/squall/internal/object"
	"github.com/squall-k8s/squall/internal/profile"
	"github.com/squall-k8s/squall/internal/source/whole"
)

// makers tells the objects that controllers and the distribution make from those that people do.
type makers struct {
	*comparison
	// stems holds what the claims of each StatefulSet start with.
	stems map[object.Key]bool
	// charts holds the names of the HelmCharts that helm-controller makes, with no owner, for its releases.
	charts map[string]bool
}

func newMakers(c *comparison) *makers {
	m := &makers{c, map[object.Key]bool{}, map[string]bool{}}
	for id := range c.deployersByID {
		if id.Is(object.HelmReleases) {
			m.charts[id.Namespace+"-"+id.Name] = true
		}
	}
	for stem := range c.writtenClaims() {
		m.stems[stem] = true
	}
	for _, set := range c.cluster.Controllers(object.StatefulSets) {
		for _, template := range set.StatefulSet.Claims {
			m.stems[object.Key{Namespace: set.Namespace, Name: template.Name + "-" + set.Name + "-"}] = true
		}
	}
	for _, pod := range c.cluster.Pods() {
		for _, volume := range pod.Volumes.Items {
			// An operator names a claim after its pod, as a StatefulSet does.
			if claim := volume.PersistentVolumeClaim; claim != nil && pod.Owner.Name != "" && strings.Contains(claim.ClaimName, pod.Name) {
				m.stems[stemOf(pod.Namespace, claim.ClaimName)] = true
			}
		}
	}
	return m
}

func stemOf(namespace, claim string) object.Key {
	return object.Key{Namespace: namespace, Name: strings.TrimRight(claim, "0123456789")}
}

// makerOf returns the field manager that owns the most of an object, or "".
func makerOf(o *whole.Object) string {
	var most whole.Manager
	for _, m := range o.Meta.ManagedFields {
		if m.Subresource == "" && (m.Share > most.Share || most.Name == "") {
			most = m
		}
	}
	return most.Name
}

// isAutomatic reports whether nobody would look for an object in a repository.
func (m *makers) isAutomatic(o *whole.Object) bool {
	maker := makerOf(o)
	switch {
	case len(o.Meta.OwnerReferences) > 0 || o.Meta.DeletionTimestamp != "" || isHook(&o.Meta) || isDistributions(o) || m.followsAnother(o):
		return true
	case m.cluster.Trimmed(): // which keeps the marks of workloads alone
		return !o.Is(object.Deployments, object.StatefulSets, object.DaemonSets) || isSystem(o.Namespace)
	case maker != "":
		return fields.IsController(maker, m.controllers)
	}
	isControllers := false
	for key, by := range o.Meta.Labels {
		isControllers = isControllers || strings.HasSuffix(key, "/managed-by") && fields.IsController(by, m.controllers)
	}
	return !m.isApplied(o) && (isRuntimeRecord(o) || isControllers || m.isOperators(o))
}

// isApplied reports whether an object bears the marks of kubectl, Helm or a GitOps object that is gone.
func (c *comparison) isApplied(o *whole.Object) bool {
	_, gone := c.deployerOf(o)
	return o.Meta.Annotations["kubectl.kubernetes.io/last-applied-configuration"] != "" || releaseOf(&o.Meta).Name != "" || gone.Name != ""
}

// mayBeDistributions reports whether nothing tells who put an object among the distribution's own.
func (c *comparison) mayBeDistributions(o *whole.Object) bool {
	d, _ := c.deployerOf(o)
	return isSystem(o.Namespace) && makerOf(o) == "" && d == nil && !c.isApplied(o)
}

// isOperators knows what an operator makes with no owner reference, by the label that names its resource.
func (m *makers) isOperators(o *whole.Object) bool {
	return slices.ContainsFunc(m.profiles.Operators, func(operator profile.Operator) bool {
		name := o.Meta.Labels[operator.NameLabel]
		id := object.ID{Group: operator.Group, Kind: operator.Kind, Namespace: o.Namespace, Name: name}
		return name != "" && o.Group != operator.Group && m.cluster.Get(id) != nil
	})
}

// followsAnother reports whether an object is there because another is, or is only what is left of a run.
func (m *makers) followsAnother(o *whole.Object) bool {
	value := func(keys ...string) *profile.Value { return profile.ValueOf(o.JSON).Get(keys...) }
	switch {
	case o.Is(object.Volumes):
		return value("spec", "claimRef") != nil || value("status", "phase").String() == "Bound"
	case o.Is(object.Claims):
		return m.stems[stemOf(o.Namespace, o.Name)]
	case o.Is(object.Pods):
		return m.cluster.Pod(o.Namespace, o.Name) == nil || m.cluster.Pod(o.Namespace, o.Name).Mirror
	case o.Is(object.Jobs):
		return m.cluster.Controller(object.Jobs, o.Namespace, o.Name) == nil
	case o.Group == "" && o.Kind == "Endpoints":
		service := m.cluster.Get(object.Services.ID(o.Namespace, o.Name))
		return service == nil || profile.ValueOf(service.JSON).Get("spec", "selector") != nil
	case o.Is(object.APIServices):
		return value("spec", "service") == nil || isDistributionsNamespace(value("spec", "service", "namespace").String())
	case o.Is(object.ValidatingWebhooks, object.MutatingWebhooks):
		hooks := whole.Decode[struct {
			Webhooks []struct {
				ClientConfig struct {
					Service object.Reference `json:"service"`
				} `json:"clientConfig"`
			} `json:"webhooks"`
		}](o.JSON).Webhooks
		return len(hooks) > 0 && isDistributionsNamespace(hooks[0].ClientConfig.Service.Namespace)
	case o.Group == "source.toolkit.fluxcd.io" && o.Kind == "HelmChart":
		return m.charts[o.Name] || makerOf(o) == "helm-controller" && releaseOf(&o.Meta).Name == ""
	}
	return false
}

func isSystem(namespace string) bool {
	return slices.Contains([]string{"kube-system", "kube-public", "kube-node-lease"}, namespace)
}

// isRuntimeRecord knows the API groups in which a controller keeps its state. It is for dumps with no managed fields.
func isRuntimeRecord(o *whole.Object) bool {
	groups := strings.Fields(`longhorn.io cilium.io projectcalico.org velero.io openshift.io k3s.cattle.io management.cattle.io
		acme.cert-manager.io metrics.k8s.io openebs.io topolvm.io k8s.aws networking.gke.io snapshot.storage.k8s.io`)
	isPolicy := strings.HasSuffix(o.Kind, "Policy") || slices.Contains([]string{"Schedule", "RecurringJob", "VolumeSnapshotClass", "Route"}, o.Kind)
	return !isPolicy && slices.ContainsFunc(groups, func(group string) bool { return o.Group == group || strings.HasSuffix(o.Group, "."+group) })
}

// isDistributions knows what Kubernetes and its distributions bring along. Many apply theirs as a person would, so
// the field manager does not tell.
func isDistributions(o *whole.Object) bool {
	home := o.Namespace
	if o.Is(object.Namespaces) {
		home = o.Name
	}
	for _, key := range slices.Concat(slices.Collect(maps.Keys(o.Meta.Labels)), slices.Collect(maps.Keys(o.Meta.Annotations))) {
		if startsWithAny(key, distributionMarks) {
			return true
		}
	}
	switch {
	case isDistributionsNamespace(home) || o.Is(object.Namespaces) && (home == "default" || isSystem(home)):
		return true
	case slices.Contains(strings.Fields(everyClusters), o.Kind+"/"+o.Name):
		return true
	case o.Namespace == "" || isSystem(o.Namespace):
		return startsWithAny(o.Name, distributionNames)
	}
	return false
}

func isDistributionsNamespace(name string) bool {
	return startsWithAny(name+"/", distributionNamespaces)
}

func startsWithAny(text, prefixes string) bool {
	for prefix := range strings.FieldsSeq(prefixes) {
		if strings.HasPrefix(text, prefix) {
			return true
		}
	}
	return false
}

const (
	distributionMarks = `kubernetes.io/bootstrapping kube-aggregator.kubernetes.io/automanaged apf.kubernetes.io/autoupdate-spec
		addonmanager.kubernetes.io/mode kubernetes.io/cluster-service kubernetes.io/minikube-addons addon.kops.k8s.io/ objectset.rio.cattle.io/
		eks.amazonaws.com/component components.gke.io/ kubernetes.azure.com/managedby k0s.k0sproject.io/stack include.release.openshift.io/
		csi.openshift.io/managed olm.owner doks.digitalocean.com/managed`
	distributionNamespaces = `openshift- openshift/ gke- gmp- cattle- calico-system/ tigera-operator/ local-path-storage/ kube-flannel/`
	distributionNames      = `system: system- kubeadm eks: gce: aks- rke2- k3s- coredns kube-dns kube-proxy kubelet-config kindnet local-path-provisioner
		konnectivity aws-node aws-auth extension-apiserver-authentication kube-apiserver-legacy-service-account-token-tracking`
	everyClusters = `ServiceAccount/default ConfigMap/kube-root-ca.crt ConfigMap/openshift-service-ca.crt ConfigMap/istio-ca-root-cert
		ConfigMap/cluster-info Service/kubernetes Endpoints/kubernetes EndpointSlice/kubernetes ServiceCIDR/kubernetes AppProject/default Service/openshift
		ClusterRole/cluster-admin ClusterRole/admin ClusterRole/edit ClusterRole/view ClusterRoleBinding/cluster-admin
		StorageClass/standard StorageClass/local-path StorageClass/gp2 StorageClass/gp2-csi StorageClass/gp3-csi`
)
