package cluster

import (
	"maps"
	"slices"
	"strings"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/utils/ptr"

	"github.com/squall-k8s/squall/internal/object"
)

// This file mirrors k8s.io/apiserver/pkg/admission/plugin/webhook/predicates in 1.34.

func (b *builder) addWebhooks() {
	for _, config := range object.All[*admissionv1.MutatingWebhookConfiguration](b.set, object.MutatingWebhooks) {
		for i := range config.Webhooks {
			w := &config.Webhooks[i]
			b.addWebhook(&admissionv1.ValidatingWebhook{
				Name: w.Name, ClientConfig: w.ClientConfig, Rules: w.Rules, FailurePolicy: w.FailurePolicy,
				NamespaceSelector: w.NamespaceSelector, ObjectSelector: w.ObjectSelector, MatchConditions: w.MatchConditions,
			})
		}
	}
	for _, config := range object.All[*admissionv1.ValidatingWebhookConfiguration](b.set, object.ValidatingWebhooks) {
		for i := range config.Webhooks {
			b.addWebhook(&config.Webhooks[i])
		}
	}
	b.eachClass(func(w WorkloadID, c *Class) {
		for _, gate := range c.Gates.Create {
			if b.Workloads[w].Style != Static && b.Workloads[w].Style != Bare {
				b.rely(Edge{Workload: w, Provider: gate, Starts: true})
			}
		}
	})
}

func (b *builder) addWebhook(hook *admissionv1.ValidatingWebhook) {
	if *hook.FailurePolicy != admissionv1.Fail {
		return
	}
	// A pod that cannot be bound, or cannot report that it is Ready, is as good as never made.
	// Whoever deletes one from a dead node first writes the reason into its status.
	status := hookMatches(hook, admissionv1.Update, "status")
	creates := hookMatches(hook, admissionv1.Create, "") || status
	binds := hookMatches(hook, admissionv1.Create, "binding")
	evicts, deletes := hookMatches(hook, admissionv1.Create, "eviction"), hookMatches(hook, admissionv1.Delete, "") || status
	backends := b.webhookBackends(hook.ClientConfig)
	if len(backends) == 0 && (creates || binds || evicts || deletes) {
		b.blind(Webhook, hook.Name, None)
	}
	if len(backends) == 0 && creates && hook.ClientConfig.Service != nil && !b.Imagined() {
		for _, c := range b.selectClassesIn(everything(hook.ObjectSelector), b.scopeOf(b.selectNamespaces(everything(hook.NamespaceSelector)))).members {
			c.Doubts |= DoubtWebhook
		}
	}
	for _, backend := range backends {
		id := b.provider(Webhook, backend)
		provider := &b.Providers[id]
		provider.Refuses = withResources(provider.Refuses, hook.Rules)
		b.NodeGates = withGate(b.NodeGates, id, guardsNodes(hook))
		if !creates && !binds && !evicts && !deletes {
			continue
		}
		namespaces, objects := everything(hook.NamespaceSelector), everything(hook.ObjectSelector)
		provider.Doubts |= doubtIf(len(hook.MatchConditions) > 0, DoubtConditions) |
			doubtIf(!byNameOnly(namespaces) && !b.coverage.Listed(object.Namespaces), DoubtNamespaces)
		// The object of an eviction or a binding is not the pod, and has no labels.
		matcher, err := metav1.LabelSelectorAsSelector(objects)
		unlabelled := err == nil && matcher.Matches(labels.Set{})
		selected := b.selectNamespaces(namespaces)
		for _, c := range b.selectClassesIn(objects, b.scopeOf(selected)).members {
			c.Gates.Create = withGate(c.Gates.Create, id, creates)
			c.Gates.Delete = withGate(c.Gates.Delete, id, deletes)
		}
		for _, c := range b.selectClassesIn(&metav1.LabelSelector{}, b.scopeOf(selected)).members {
			c.Gates.Create = withGate(c.Gates.Create, id, binds && unlabelled)
			c.Gates.Evict = withGate(c.Gates.Evict, id, evicts && unlabelled)
		}
	}
}

func (b *builder) webhookBackends(client admissionv1.WebhookClientConfig) []members {
	if s := client.Service; s != nil {
		return b.behindService(b.services[object.Key{Namespace: s.Namespace, Name: s.Name}])
	}
	_, authority, _ := strings.Cut(ptr.Deref(client.URL, ""), "://")
	host, _, _ := strings.Cut(authority, ":")
	return b.behind("", host, 0)
}

// byNameOnly reports whether a selector asks nothing of a namespace but its name.
func byNameOnly(selector *metav1.LabelSelector) bool {
	keys := slices.Collect(maps.Keys(selector.MatchLabels))
	for _, r := range selector.MatchExpressions {
		keys = append(keys, r.Key)
	}
	return !slices.ContainsFunc(keys, func(key string) bool { return key != corev1.LabelMetadataName })
}

// everything is the API's default for a webhook's selectors.
func everything(selector *metav1.LabelSelector) *metav1.LabelSelector {
	return new(ptr.Deref(selector, metav1.LabelSelector{}))
}

func withGate(gates []ProviderID, id ProviderID, applies bool) []ProviderID {
	if applies && !slices.Contains(gates, id) {
		return append(gates, id)
	}
	return gates
}

// hookMatches reports whether a webhook is called for an operation on pods, or on one of their subresources.
func hookMatches(hook *admissionv1.ValidatingWebhook, operation admissionv1.OperationType, subresource string) bool {
	return matchesCore(hook, operation, "pods", subresource, admissionv1.ClusterScope)
}

// guardsNodes reports whether a webhook is called for every change to a Node. No namespaceSelector exempts one.
func guardsNodes(hook *admissionv1.ValidatingWebhook) bool {
	return selectsAll(everything(hook.ObjectSelector)) && len(hook.MatchConditions) == 0 && matchesCore(hook, admissionv1.Update, "nodes", "", admissionv1.NamespacedScope)
}

// matchesCore matches a resource of the core group, which is not of otherScope.
func matchesCore(hook *admissionv1.ValidatingWebhook, operation admissionv1.OperationType, resource, subresource string, otherScope admissionv1.ScopeType) bool {
	has := func(list []string, want string) bool {
		return slices.Contains(list, want) || slices.Contains(list, "*")
	}
	return slices.ContainsFunc(hook.Rules, func(rule admissionv1.RuleWithOperations) bool {
		return ptr.Deref(rule.Scope, admissionv1.AllScopes) != otherScope && has(rule.APIGroups, "") && has(rule.APIVersions, "v1") &&
			(slices.Contains(rule.Operations, operation) || slices.Contains(rule.Operations, admissionv1.OperationAll)) &&
			slices.ContainsFunc(rule.Resources, func(listed string) bool {
				name, sub, _ := strings.Cut(listed, "/")
				return (name == resource || name == "*") && (sub == subresource || sub == "*")
			})
	})
}

// withResources adds the resources of some rules to a sorted list, as kubectl names them.
func withResources(list []string, rules []admissionv1.RuleWithOperations) []string {
	for _, rule := range rules {
		for _, group := range rule.APIGroups {
			for _, resource := range rule.Resources {
				name, sub, _ := strings.Cut(strings.TrimSuffix(resource, "/*"), "/")
				list = append(list, strings.TrimSuffix(strings.TrimSuffix(name+"."+group, ".")+"/"+sub, "/"))
			}
		}
	}
	slices.Sort(list)
	return slices.Compact(list)
}
