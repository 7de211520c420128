package sched

import (
	"fmt"
	"math"
	"slices"
	"testing"

	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"pgregory.net/rapid"

	"github.com/squall-k8s/squall/internal/cluster"
	"github.com/squall-k8s/squall/internal/declared"
)

func TestGaugeAgreesWithComparing(t *testing.T) {
	const size = 130
	amounts := rapid.OneOf(rapid.Int64Range(-5, 40), rapid.Int64Range(990, 1100), rapid.Int64Range(0, 1<<40))
	rapid.Check(t, func(t *rapid.T) {
		g, free := newGauge(size, amounts.Filter(func(a int64) bool { return a >= 0 }).Draw(t, "largest")), make([]int64, size)
		for range 30 {
			n := rapid.IntRange(0, size-1).Draw(t, "node")
			free[n] = amounts.Draw(t, "free")
			g.set(cluster.NodeID(n), free[n])
			asked := max(rapid.OneOf(amounts, rapid.Int64Range(free[n], free[n]+1)).Draw(t, "asked"), 1)
			for other, left := range free {
				if lacks := g.lacking(other>>6, 1<<(other&63), asked) != 0; lacks != (left < asked) {
					t.Fatalf("node %d has %d, and lacking(%d) says %t", other, left, asked, lacks)
				}
			}
		}
	})
}

func TestLadderAgreesWithSorting(t *testing.T) {
	checkQuestions(t, withRequests, func(p *pair, _ *question) {
		s := p.state
		s.ShuffleTies(uint32(p.below(3)))
		for n := range cluster.NodeID(len(p.machines)) {
			var want []rung
			for _, id := range s.AppendPodsOn(nil, n) {
				want = append(want, s.rungOf(id))
				want[len(want)-1].tieRank = s.tieRank(id)
			}
			slices.SortFunc(want, byImportance)
			emptied := s.roomFor(math.MaxInt32)
			s.measure(emptied, int(n>>6), 1<<(n&63))
			if got := s.lesserPods(n, emptied); !slices.Equal(got, want) {
				p.Fatalf("node %d has %+v, want %+v", n, got, want)
			}
		}
	})
}

func TestPreemptSearchesEveryNodeUntilThatHasLongBeenInVain(t *testing.T) {
	const nodes, unguarded = 3 * preemptionCandidates, 2 * preemptionCandidates
	w := twin{minor: 34}
	for i := range nodes {
		node := &corev1.Node{ObjectMeta: named("", fmt.Sprintf("n%03d", i))}
		node.Status.Allocatable = corev1.ResourceList{corev1.ResourcePods: resource.MustParse("1")}
		pod := &corev1.Pod{ObjectMeta: named("blue", node.Name), Spec: corev1.PodSpec{NodeName: node.Name, Containers: []corev1.Container{{}}}}
		pod.Labels = map[string]string{"guarded": fmt.Sprint(i != unguarded)}
		w.nodes, w.pods = append(w.nodes, node), append(w.pods, pod)
	}
	w.pods = append(w.pods, &corev1.Pod{ObjectMeta: named("blue", "urgent"), Spec: corev1.PodSpec{Priority: new(int32(1)), Containers: []corev1.Container{{}}}})
	w.budgets = []*policyv1.PodDisruptionBudget{{ObjectMeta: named("blue", "guard"), Spec: policyv1.PodDisruptionBudgetSpec{
		Selector: &metav1.LabelSelector{MatchLabels: map[string]string{"guarded": "true"}},
	}}}
	c, err := cluster.Build(w.objects(), declared.Settings{})
	if err != nil {
		t.Fatal(err)
	}
	s := NewState(c)
	preempt := func() cluster.NodeID {
		got, ok := s.Preempt(c.Pods[nodes].Class, cluster.None, 0, func(cluster.BudgetID) int32 { return 0 })
		if !ok {
			t.Fatal("it found no victim")
		}
		return got.Node
	}
	for _, vain := range []int{vainSearches, vainSearches - 1, 0} {
		s.Reset()
		s.SetNode(unguarded, true, cluster.Cordoned)
		for range vain {
			preempt()
		}
		s.SetNode(unguarded, true, 0)
		if n := preempt(); (n == unguarded) != (vain < vainSearches) {
			t.Errorf("after %d searches in vain it chose node %d", vain, n)
		}
	}
}
