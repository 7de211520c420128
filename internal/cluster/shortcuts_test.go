package cluster

import (
	"math/rand/v2"
	"slices"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	resourcehelper "k8s.io/component-helpers/resource"
	"pgregory.net/rapid"

	"github.com/squall-k8s/squall/internal/object"
	"github.com/squall-k8s/squall/internal/profile"
)

func oneOf[T any](choices ...T) *rapid.Generator[T] { return rapid.SampledFrom(choices) }

func someLabels(keys ...string) *rapid.Generator[map[string]string] {
	return rapid.MapOfN(oneOf(keys...), oneOf("x", "y", "", "not valid"), 0, 2)
}

func TestSelectingAgreesWithUpstream(t *testing.T) {
	namespaces := []string{"a", "b", "c"}
	rapid.Check(t, func(t *rapid.T) {
		b := &builder{set: new(object.Set)}
		for range 12 {
			template := object.Template{Labels: &object.Labels{Set: someLabels("app", "tier").Draw(t, "labels")}}
			b.classes = append(b.classes, &Class{Namespace: oneOf(namespaces...).Draw(t, "namespace"), template: template})
		}
		b.indexClasses()
		for range 12 {
			selector := &metav1.LabelSelector{MatchLabels: someLabels("app", "tier", "not valid").Draw(t, "matchLabels")}
			for key, value := range rapid.MapOfN(oneOf("app", "tier"), oneOf("x", "y"), 0, 1).Draw(t, "expressions") {
				operator := oneOf(metav1.LabelSelectorOpIn, metav1.LabelSelectorOpNotIn).Draw(t, "operator")
				selector.MatchExpressions = []metav1.LabelSelectorRequirement{{Key: key, Operator: operator, Values: []string{value}}}
			}
			within := namespaces[rapid.IntRange(0, 3).Draw(t, "from"):]
			got := b.selectClassesIn(selector, b.scopeOf(within))
			matcher, err := metav1.LabelSelectorAsSelector(selector)
			for _, c := range b.classes {
				want := err == nil && slices.Contains(within, c.Namespace) && matcher.Matches(labels.Set(c.template.Labels.Set))
				if slices.Contains(got.members, c) != want || got.invalid != (err != nil) {
					t.Fatalf("%v in %v: want %t for %s %v, with error %v", selector, within, want, c.Namespace, c.template.Labels.Set, err)
				}
			}
		}
	})
}

func TestMatchingAgreesWithTryingEveryWorkload(t *testing.T) {
	images := rapid.SliceOfN(oneOf("db", "acme/db", "other/db", "acme/mydb"), 0, 2)
	match := rapid.Custom(func(t *rapid.T) profile.Match {
		return profile.Match{Images: images.Draw(t, "images"), Labels: rapid.MapOfN(oneOf("app", "tier"), oneOf("x", "", profile.AnyValue), 0, 2).Draw(t, "labels")}
	})
	rapid.Check(t, func(t *rapid.T) {
		b, matches := &builder{Cluster: new(Cluster)}, profile.Matches(rapid.SliceOfN(match, 0, 2).Draw(t, "matches"))
		var want []WorkloadID
		for id := range WorkloadID(12) {
			look := profile.Pod{Images: images.Draw(t, "images"), Labels: someLabels("app", "tier").Draw(t, "labels")}
			if b.looks, b.Workloads = append(b.looks, look), append(b.Workloads, Workload{}); matches.Match(look) {
				want = append(want, id)
			}
		}
		if got := b.matching(matches); !slices.Equal(got, want) {
			t.Fatalf("matching = %v, want %v", got, want)
		}
	})
}

func TestSharedDemandAgreesWithUpstream(t *testing.T) {
	requests := rapid.MapOfN(oneOf(corev1.ResourceCPU), oneOf(resource.MustParse("1"), resource.MustParse("2")), 0, 1)
	containers := rapid.SliceOfN(rapid.Custom(func(t *rapid.T) corev1.Container {
		return corev1.Container{
			Resources:     corev1.ResourceRequirements{Requests: requests.Draw(t, "requests")},
			RestartPolicy: oneOf(nil, new(corev1.ContainerRestartPolicyAlways)).Draw(t, "policy"),
		}
	}), 0, 2)
	b := &builder{Cluster: new(Cluster)} // one for all cases, so that two with the same key would meet
	rapid.Check(t, func(t *rapid.T) {
		for range 20 {
			spec := corev1.PodSpec{InitContainers: containers.Draw(t, "init"), Containers: containers.Draw(t, "main"), Overhead: requests.Draw(t, "overhead")}
			spec.Resources = oneOf(nil, &corev1.ResourceRequirements{Requests: requests.Draw(t, "pod")}).Draw(t, "resources")
			want := resourcehelper.PodRequests(&corev1.Pod{Spec: spec}, resourcehelper.PodResourcesOptions{})
			if got := b.demandOf(&spec); got.CPU != want.Cpu().MilliValue() {
				t.Fatalf("CPU = %d, want %s", got.CPU, want.Cpu())
			}
		}
	})
}

func TestSweepKeepsEveryPod(t *testing.T) {
	for _, size := range []int{0, 10, 5000} {
		var pods []PodID
		for _, id := range rand.New(rand.NewPCG(1, 1)).Perm(6000)[:size] {
			pods = append(pods, PodID(id))
		}
		want := slices.Sorted(slices.Values(pods))
		if Sweep(pods, 6000); !slices.Equal(slices.Sorted(slices.Values(pods)), want) || size == 5000 && !slices.IsSorted(pods) {
			t.Errorf("Sweep of %d pods gave %v", size, pods)
		}
	}
}
