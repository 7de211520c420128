package admit

import (
	"cmp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/squall-k8s/squall/internal/memo"
	"github.com/squall-k8s/squall/internal/object"
)

// defaulted returns a template with the defaults of pkg/apis/core/v1 that apply to templates and pods alike.
func (a *admission) defaulted(t object.Template) object.Template {
	t.Spec = memo.Get(&a.specs, t.Spec, func() *corev1.PodSpec { return defaultedSpec(t.Spec) })
	if slices.ContainsFunc(t.Volumes.Items, func(v corev1.Volume) bool { return v.HostPath != nil && v.HostPath.Type == nil }) {
		t.Volumes = &object.VolumeList{Items: slices.Clone(t.Volumes.Items)}
		for i, v := range t.Volumes.Items {
			if v.HostPath != nil && v.HostPath.Type == nil {
				t.Volumes.Items[i].HostPath = &corev1.HostPathVolumeSource{Path: v.HostPath.Path, Type: new(corev1.HostPathUnset)}
			}
		}
	}
	return t
}

// shallowCopy lets the fields of a spec and of its containers be set. What they point to is still shared.
func shallowCopy(spec *corev1.PodSpec) *corev1.PodSpec {
	s := *spec
	s.InitContainers, s.Containers = slices.Clone(s.InitContainers), slices.Clone(s.Containers)
	return &s
}

func defaultedSpec(stated *corev1.PodSpec) *corev1.PodSpec {
	s := shallowCopy(stated)
	s.DNSPolicy = cmp.Or(s.DNSPolicy, corev1.DNSClusterFirst)
	s.RestartPolicy = cmp.Or(s.RestartPolicy, corev1.RestartPolicyAlways)
	s.SchedulerName = cmp.Or(s.SchedulerName, corev1.DefaultSchedulerName)
	setDefault(&s.TerminationGracePeriodSeconds, corev1.DefaultTerminationGracePeriodSeconds)
	for c := range object.Containers(s) {
		c.ImagePullPolicy = cmp.Or(c.ImagePullPolicy, pullPolicyOf(c.Image))
		c.Resources.Requests, c.Resources.Limits = rounded(c.Resources.Requests), rounded(c.Resources.Limits)
		c.ReadinessProbe, c.LivenessProbe, c.StartupProbe = defaultedProbe(c.ReadinessProbe), defaultedProbe(c.LivenessProbe), defaultedProbe(c.StartupProbe)
		c.Ports = slices.Clone(c.Ports)
		for i := range c.Ports {
			c.Ports[i].Protocol = cmp.Or(c.Ports[i].Protocol, corev1.ProtocolTCP)
		}
	}
	return s
}

func pullPolicyOf(image string) corev1.PullPolicy {
	name, _, pinned := strings.Cut(image, "@")
	_, tag, tagged := strings.Cut(name[strings.LastIndexByte(name, '/')+1:], ":")
	if tag == "latest" || !tagged && !pinned && image != "" {
		return corev1.PullAlways
	}
	return corev1.PullIfNotPresent
}

// rounded returns the list with nothing finer than a thousandth.
func rounded(list corev1.ResourceList) corev1.ResourceList {
	for name, amount := range list {
		if amount = amount.DeepCopy(); !amount.RoundUp(resource.Milli) {
			list = list.DeepCopy()
			list[name] = amount
			return rounded(list)
		}
	}
	return list
}

func defaultedProbe(stated *corev1.Probe) *corev1.Probe {
	if stated == nil {
		return nil
	}
	p := *stated
	p.TimeoutSeconds, p.PeriodSeconds = cmp.Or(p.TimeoutSeconds, 1), cmp.Or(p.PeriodSeconds, 10)
	p.SuccessThreshold, p.FailureThreshold = cmp.Or(p.SuccessThreshold, 1), cmp.Or(p.FailureThreshold, 3)
	return &p
}
