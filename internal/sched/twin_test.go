package sched

import (
	"cmp"
	"maps"
	"math"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	resourcehelper "k8s.io/component-helpers/resource"
	schedulinghelper "k8s.io/component-helpers/scheduling/corev1"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"
	"k8s.io/klog/v2"
	"k8s.io/utils/ptr"
)

// twin is kube-scheduler's default profile done the slow, obvious way, on plain API objects. It shares no
// code with State or with package cluster, so that a mistake has to be made twice to go unseen.
type twin struct {
	minor       int
	nodes       []*corev1.Node
	pods        []*corev1.Pod
	namespaces  map[string]*corev1.Namespace
	services    []*corev1.Service
	replicaSets map[string]*appsv1.ReplicaSet
	budgets     []*policyv1.PodDisruptionBudget
	claims      map[string]*corev1.PersistentVolumeClaim
	volumes     map[string]*corev1.PersistentVolume
	classes     map[string]*storagev1.StorageClass
	csiNodes    map[string]*storagev1.CSINode
	attachments []*storagev1.VolumeAttachment
}

// attempt is one try at placing a pod. pin stands for the affinity that a DaemonSet gives its pods.
type attempt struct {
	twin
	pod *corev1.Pod
	pin string
}

// placed is a pod that the scheduler sees. It does not see those whose Node object is gone.
type placed struct {
	*corev1.Pod
	node *corev1.Node
}

func (w *twin) placed() (all []placed) {
	for _, node := range w.nodes {
		for _, pod := range w.podsOn(node) {
			all = append(all, placed{pod, node})
		}
	}
	return all
}

func (w *twin) podsOn(node *corev1.Node) []*corev1.Pod {
	return slices.DeleteFunc(slices.Clone(w.pods), func(p *corev1.Pod) bool { return p.Spec.NodeName != node.Name })
}

func (a *attempt) feasible() []*corev1.Node {
	return slices.DeleteFunc(slices.Clone(a.nodes), func(n *corev1.Node) bool { return a.refusal(n) != 0 })
}

// refusal returns the first filter that fails, or 0.
func (a *attempt) refusal(node *corev1.Node) Filter {
	cordon := corev1.Taint{Key: corev1.TaintNodeUnschedulable, Effect: corev1.TaintEffectNoSchedule}
	switch {
	case a.pin != "" && a.pin != node.Name: // PreFilter rules these out before any filter runs
		return NodeAffinity
	case node.Spec.Unschedulable && !a.tolerates(cordon):
		return Cordon
	case !a.toleratesNode(node):
		return Taints
	case !a.selects(node):
		return NodeAffinity
	case a.portTaken(node):
		return Ports
	case len(a.short(node)) > 0:
		return Resources
	case a.diskTaken(node):
		return Disks
	case a.singlePodClaimTaken():
		return SinglePodVolume
	case a.overAttachLimit(node):
		return AttachLimit
	case !a.reachesVolumes(node):
		return VolumeAffinity
	}
	return cmp.Or(a.spreadRefusal(node), a.podAffinityRefusal(node))
}

func (a *attempt) tolerates(taint corev1.Taint) bool {
	return schedulinghelper.TolerationsTolerateTaint(klog.Logger{}, a.pod.Spec.Tolerations, &taint, false)
}

func (a *attempt) toleratesNode(node *corev1.Node) bool {
	return !slices.ContainsFunc(node.Spec.Taints, func(t corev1.Taint) bool {
		return t.Effect != corev1.TaintEffectPreferNoSchedule && !a.tolerates(t)
	})
}

func (a *attempt) selects(node *corev1.Node) bool {
	return must(nodeaffinity.GetRequiredNodeAffinity(a.pod).Match(node)) && (a.pin == "" || a.pin == node.Name)
}

func hostPorts(pod *corev1.Pod) (ports []corev1.ContainerPort) {
	sidecars := slices.DeleteFunc(slices.Clone(pod.Spec.InitContainers), func(c corev1.Container) bool { return c.RestartPolicy == nil })
	for _, c := range slices.Concat(sidecars, pod.Spec.Containers) {
		for _, port := range c.Ports {
			if pod.Spec.HostNetwork { // as the API server defaults it
				port.HostPort = port.ContainerPort
			}
			port.HostIP, port.Protocol = cmp.Or(port.HostIP, "0.0.0.0"), cmp.Or(port.Protocol, corev1.ProtocolTCP)
			if port.HostPort != 0 {
				ports = append(ports, port)
			}
		}
	}
	return ports
}

func (a *attempt) portTaken(node *corev1.Node) bool {
	for _, want := range hostPorts(a.pod) {
		for _, other := range a.podsOn(node) {
			for _, held := range hostPorts(other) {
				sameAddress := want.HostIP == held.HostIP || want.HostIP == "0.0.0.0" || held.HostIP == "0.0.0.0"
				if sameAddress && want.HostPort == held.HostPort && want.Protocol == held.Protocol {
					return true
				}
			}
		}
	}
	return false
}

func amount(list corev1.ResourceList, name corev1.ResourceName) int64 {
	quantity := list[name]
	if name == corev1.ResourceCPU {
		return quantity.MilliValue()
	}
	return quantity.Value()
}

// requested adds up what pods ask for. defaults stand in for the requests that a container leaves out.
func requested(defaults corev1.ResourceList, pods ...*corev1.Pod) map[corev1.ResourceName]int64 {
	total := map[corev1.ResourceName]int64{corev1.ResourcePods: int64(len(pods))}
	for _, pod := range pods {
		requests := resourcehelper.PodRequests(pod, resourcehelper.PodResourcesOptions{NonMissingContainerRequests: defaults})
		for name := range requests {
			total[name] += amount(requests, name)
		}
	}
	return total
}

// short returns the resources that the node has too little of.
func (a *attempt) short(node *corev1.Node) (names []corev1.ResourceName) {
	used := requested(nil, a.podsOn(node)...)
	for name, want := range requested(nil, a.pod) {
		if want > 0 && used[name]+want > amount(node.Status.Allocatable, name) {
			names = append(names, name)
		}
	}
	return names
}

func selects(selector *metav1.LabelSelector, set map[string]string) bool {
	return must(metav1.LabelSelectorAsSelector(selector)).Matches(labels.Set(set))
}

func isEmpty(selector *metav1.LabelSelector) bool {
	return selector != nil && len(selector.MatchLabels) == 0 && len(selector.MatchExpressions) == 0
}

func sameDomain(key string, x, y *corev1.Node) bool {
	value, ok := x.Labels[key]
	other, alsoOK := y.Labels[key]
	return ok && alsoOK && value == other
}

func hasLabel(node *corev1.Node, key string) bool { return sameDomain(key, node, node) }

func (a *attempt) constraints(action corev1.UnsatisfiableConstraintAction) (found []corev1.TopologySpreadConstraint) {
	for _, c := range a.pod.Spec.TopologySpreadConstraints {
		if c.WhenUnsatisfiable != action {
			continue
		}
		c = *c.DeepCopy()
		for _, key := range c.MatchLabelKeys {
			if value, ok := a.pod.Labels[key]; ok && c.LabelSelector != nil {
				c.LabelSelector.MatchExpressions = append(c.LabelSelector.MatchExpressions,
					metav1.LabelSelectorRequirement{Key: key, Operator: metav1.LabelSelectorOpIn, Values: []string{value}})
			}
		}
		found = append(found, c)
	}
	return found
}

func hasKeys(node *corev1.Node, constraints []corev1.TopologySpreadConstraint) bool {
	return !slices.ContainsFunc(constraints, func(c corev1.TopologySpreadConstraint) bool { return !hasLabel(node, c.TopologyKey) })
}

// spreadCounts returns the pods in each eligible domain of c, on the nodes that have the keys of required.
func (a *attempt) spreadCounts(c corev1.TopologySpreadConstraint, required []corev1.TopologySpreadConstraint) map[string]int {
	counts := map[string]int{}
	for _, node := range a.nodes {
		if !hasKeys(node, required) ||
			ptr.Deref(c.NodeAffinityPolicy, "") != corev1.NodeInclusionPolicyIgnore && !a.selects(node) ||
			ptr.Deref(c.NodeTaintsPolicy, "") == corev1.NodeInclusionPolicyHonor && !a.toleratesNode(node) {
			continue
		}
		count := 0
		for _, other := range a.podsOn(node) {
			if other.Namespace == a.pod.Namespace && other.DeletionTimestamp == nil && !isEmpty(c.LabelSelector) && selects(c.LabelSelector, other.Labels) {
				count++
			}
		}
		counts[node.Labels[c.TopologyKey]] += count
	}
	return counts
}

func (a *attempt) spreadRefusal(node *corev1.Node) Filter {
	constraints := a.constraints(corev1.DoNotSchedule)
	for _, c := range constraints {
		if !hasLabel(node, c.TopologyKey) {
			return SpreadLabel
		}
		counts, fewest := a.spreadCounts(c, constraints), math.MaxInt
		for count := range maps.Values(counts) {
			fewest = min(fewest, count)
		}
		if len(counts) < int(ptr.Deref(c.MinDomains, 1)) {
			fewest = 0
		}
		after := counts[node.Labels[c.TopologyKey]]
		if selects(c.LabelSelector, a.pod.Labels) {
			after++
		}
		if after-fewest > int(c.MaxSkew) {
			return Spread
		}
	}
	return 0
}

func affinityOf(pod *corev1.Pod) (corev1.PodAffinity, corev1.PodAntiAffinity) {
	affinity := ptr.Deref(pod.Spec.Affinity, corev1.Affinity{})
	return ptr.Deref(affinity.PodAffinity, corev1.PodAffinity{}), ptr.Deref(affinity.PodAntiAffinity, corev1.PodAntiAffinity{})
}

// termMatches reports whether a term that holder carries selects other.
func (w *twin) termMatches(term corev1.PodAffinityTerm, holder, other *corev1.Pod) bool {
	inScope := slices.Contains(term.Namespaces, other.Namespace) || selects(term.NamespaceSelector, w.namespaces[other.Namespace].Labels)
	if len(term.Namespaces) == 0 && term.NamespaceSelector == nil {
		inScope = holder.Namespace == other.Namespace
	}
	for key, value := range holder.Labels {
		theirs, ok := other.Labels[key]
		same := ok && theirs == value
		if slices.Contains(term.MatchLabelKeys, key) && !same || slices.Contains(term.MismatchLabelKeys, key) && same {
			return false
		}
	}
	return inScope && selects(term.LabelSelector, other.Labels)
}

func (a *attempt) podAffinityRefusal(node *corev1.Node) Filter {
	affinity, anti := affinityOf(a.pod)
	if !a.attracted(node, affinity.RequiredDuringSchedulingIgnoredDuringExecution) {
		return Affinity
	}
	var refusal Filter
	for _, other := range a.placed() {
		for _, term := range anti.RequiredDuringSchedulingIgnoredDuringExecution {
			if sameDomain(term.TopologyKey, node, other.node) && a.termMatches(term, a.pod, other.Pod) {
				return AntiAffinity
			}
		}
		_, theirs := affinityOf(other.Pod)
		for _, term := range theirs.RequiredDuringSchedulingIgnoredDuringExecution {
			if sameDomain(term.TopologyKey, node, other.node) && a.termMatches(term, other.Pod, a.pod) {
				refusal = Repelled
			}
		}
	}
	return refusal
}

// attracted counts only pods that match every term. With none anywhere, a pod that matches them itself may go first.
func (a *attempt) attracted(node *corev1.Node, terms []corev1.PodAffinityTerm) bool {
	matchesAll := func(pod *corev1.Pod) bool {
		return !slices.ContainsFunc(terms, func(term corev1.PodAffinityTerm) bool { return !a.termMatches(term, a.pod, pod) })
	}
	everyTermMet, anyPeer := true, false
	for _, term := range terms {
		if !hasLabel(node, term.TopologyKey) {
			return false
		}
		met := false
		for _, other := range a.placed() {
			if hasLabel(other.node, term.TopologyKey) && matchesAll(other.Pod) {
				anyPeer, met = true, met || sameDomain(term.TopologyKey, node, other.node)
			}
		}
		everyTermMet = everyTermMet && met
	}
	return everyTermMet || !anyPeer && matchesAll(a.pod)
}

func objectKey(namespace, name string) string { return namespace + "/" + name }

// must is for calls that fail only on objects that the generator does not make.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
