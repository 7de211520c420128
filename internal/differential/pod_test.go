package differential

import (
	"fmt"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/squall-k8s/squall/internal/testcluster"
)

// fillPod draws what a pod asks of the scheduler, and how it takes the loss of its node.
func (p *plan) fillPod(spec *corev1.PodSpec, name string, replicas int32) {
	// Without a delay, whether one pod is back before the next goes would be a race of milliseconds.
	testcluster.ReadyAfter(spec, int32(p.between(4, 6)))
	p.request(&spec.Containers[0], pick(p, 0, 100, 100, 250, 250, 500, 1000), int(replicas))
	if p.chance(15) {
		helper := corev1.Container{Name: "init", Image: spec.Containers[0].Image}
		if p.chance(40) {
			helper.RestartPolicy = new(corev1.ContainerRestartPolicyAlways)
		}
		p.request(&helper, pick(p, 100, 500), int(replicas))
		spec.InitContainers = []corev1.Container{helper}
	}
	if p.chance(8) && int(replicas) < len(p.nodes) {
		port := pick[int32](p, 80, 443, 9000)
		spec.Containers[0].Ports = []corev1.ContainerPort{{ContainerPort: port, HostPort: port}}
	}
	if p.chance(12) {
		spec.TerminationGracePeriodSeconds = new(int64(0))
	}
	if p.priorities {
		spec.PriorityClassName = pick(p, "", "", "", "low", "low", "high", "high", "polite")
	}
	spec.Affinity = &corev1.Affinity{}
	p.tolerate(spec)
	if !p.chooseNodes(spec) || replicas <= 2 {
		p.chooseNeighbours(spec, name, int(replicas))
	}
}

func (p *plan) request(container *corev1.Container, cpu, pods int) {
	if cpu == 0 {
		return
	}
	p.demand, p.largest = p.demand+cpu*pods, max(p.largest, cpu)
	container.Resources.Requests = corev1.ResourceList{
		corev1.ResourceCPU:    resource.MustParse(fmt.Sprintf("%dm", cpu)),
		corev1.ResourceMemory: resource.MustParse(fmt.Sprintf("%dMi", cpu*pick(p, 1, 2, 2, 4))),
	}
}

func (p *plan) tolerate(spec *corev1.PodSpec) {
	unreachable := func(seconds *int64) corev1.Toleration {
		return corev1.Toleration{Key: corev1.TaintNodeUnreachable, Operator: corev1.TolerationOpExists, Effect: corev1.TaintEffectNoExecute, TolerationSeconds: seconds}
	}
	if !p.chance(30) {
		return
	}
	short, long := new(pick[int64](p, 0, 2)), new(int64(40))
	spec.Tolerations = pick(p, [][]corev1.Toleration{
		{unreachable(short)},
		{unreachable(short)},
		{unreachable(long)},
		{unreachable(nil)},
		{unreachable(long), unreachable(short)},
		{unreachable(nil), unreachable(short)},
		{unreachable(short), unreachable(nil)},
		{{Operator: corev1.TolerationOpExists}},
		{{Operator: corev1.TolerationOpExists, Effect: corev1.TaintEffectNoSchedule}},
		{{Operator: corev1.TolerationOpExists, Effect: corev1.TaintEffectNoExecute, TolerationSeconds: long}},
	}...)
}

// chooseNodes reports whether it confined the pod to a few nodes.
func (p *plan) chooseNodes(spec *corev1.PodSpec) (confined bool) {
	in := func(key string, values ...string) corev1.NodeSelectorTerm {
		return corev1.NodeSelectorTerm{MatchExpressions: []corev1.NodeSelectorRequirement{{Key: key, Operator: corev1.NodeSelectorOpIn, Values: values}}}
	}
	switch {
	case p.pools && p.chance(18):
		spec.NodeSelector = map[string]string{poolLabel: "batch"}
		spec.Tolerations = append(spec.Tolerations, corev1.Toleration{Key: dedicatedTaint, Operator: corev1.TolerationOpExists})
		return true
	case p.pools && p.chance(15):
		spec.NodeSelector = map[string]string{poolLabel: "general"}
	case len(p.zones) > 0 && p.chance(8):
		spec.Affinity.NodeAffinity = &corev1.NodeAffinity{RequiredDuringSchedulingIgnoredDuringExecution: &corev1.NodeSelector{
			NodeSelectorTerms: []corev1.NodeSelectorTerm{in(corev1.LabelTopologyZone, p.zones[:len(p.zones)-1]...)},
		}}
		return true
	case p.chance(3):
		spec.NodeSelector = map[string]string{corev1.LabelHostname: pick(p, p.nodes[:3]...).Name}
		return true
	case p.chance(10):
		spec.Affinity.NodeAffinity = &corev1.NodeAffinity{PreferredDuringSchedulingIgnoredDuringExecution: []corev1.PreferredSchedulingTerm{
			{Weight: int32(p.between(1, 100)), Preference: in(corev1.LabelHostname, pick(p, p.nodes...).Name)},
		}}
	}
	return false
}

func (p *plan) chooseNeighbours(spec *corev1.PodSpec, name string, replicas int) {
	key, domains := corev1.LabelHostname, len(p.nodes)
	if p.dedicated {
		domains -= 2
	}
	if len(p.zones) > 0 && p.chance(45) {
		key, domains = corev1.LabelTopologyZone, len(p.zones)
	}
	near := func(app string) []corev1.PodAffinityTerm {
		return []corev1.PodAffinityTerm{{LabelSelector: testcluster.Selector(app), TopologyKey: key}}
	}
	ideally := func(app string) []corev1.WeightedPodAffinityTerm {
		return []corev1.WeightedPodAffinityTerm{{Weight: 100, PodAffinityTerm: near(app)[0]}}
	}
	switch affinity := spec.Affinity; {
	case replicas > 1 && replicas <= domains && p.chance(22):
		affinity.PodAntiAffinity = &corev1.PodAntiAffinity{RequiredDuringSchedulingIgnoredDuringExecution: near(name)}
	case replicas > 1 && p.chance(35):
		spec.TopologySpreadConstraints = []corev1.TopologySpreadConstraint{p.spread(name, key, domains)}
		if key == corev1.LabelTopologyZone && p.chance(25) {
			spec.TopologySpreadConstraints = append(spec.TopologySpreadConstraints, p.spread(name, corev1.LabelHostname, len(p.nodes)))
		}
	case replicas > 1 && p.chance(25):
		affinity.PodAntiAffinity = &corev1.PodAntiAffinity{PreferredDuringSchedulingIgnoredDuringExecution: ideally(name)}
	case replicas > 1 && p.chance(8):
		affinity.PodAffinity = &corev1.PodAffinity{RequiredDuringSchedulingIgnoredDuringExecution: near(name)}
	case len(p.apps) == 0:
	case p.chance(7):
		affinity.PodAffinity = &corev1.PodAffinity{RequiredDuringSchedulingIgnoredDuringExecution: near(pick(p, p.apps...))}
	case p.chance(7):
		affinity.PodAffinity = &corev1.PodAffinity{PreferredDuringSchedulingIgnoredDuringExecution: ideally(pick(p, p.apps...))}
	case key == corev1.LabelHostname && p.chance(8):
		affinity.PodAntiAffinity = &corev1.PodAntiAffinity{RequiredDuringSchedulingIgnoredDuringExecution: near(pick(p, p.apps...))}
	}
}

func (p *plan) spread(name, key string, domains int) corev1.TopologySpreadConstraint {
	constraint := corev1.TopologySpreadConstraint{
		LabelSelector: testcluster.Selector(name), TopologyKey: key, MaxSkew: pick[int32](p, 1, 1, 1, 2),
		WhenUnsatisfiable: pick(p, corev1.DoNotSchedule, corev1.DoNotSchedule, corev1.ScheduleAnyway),
	}
	if constraint.WhenUnsatisfiable == corev1.DoNotSchedule && p.chance(25) {
		constraint.MinDomains = new(int32(min(domains, 3)))
	}
	if p.chance(35) {
		constraint.NodeTaintsPolicy = new(corev1.NodeInclusionPolicyHonor)
	}
	if p.chance(12) {
		constraint.NodeAffinityPolicy = new(corev1.NodeInclusionPolicyIgnore)
	}
	if p.chance(20) {
		constraint.MatchLabelKeys = []string{appsv1.DefaultDeploymentUniqueLabelKey}
	}
	if p.chance(10) && len(p.apps) > 0 {
		constraint.LabelSelector = &metav1.LabelSelector{MatchExpressions: []metav1.LabelSelectorRequirement{
			{Key: "app", Operator: metav1.LabelSelectorOpIn, Values: []string{name, pick(p, p.apps...)}},
		}}
	}
	return constraint
}
