package sim

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	policyv1 "k8s.io/api/policy/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/squall-k8s/squall/internal/cluster"
	"github.com/squall-k8s/squall/internal/declared"
	"github.com/squall-k8s/squall/internal/object"
	"github.com/squall-k8s/squall/internal/sketch"
	"github.com/squall-k8s/squall/internal/source/dump"
)

// eachScenario calls test with failures of every mode on small clusters, from roomy to nearly full.
func eachScenario(t *testing.T, test func(t *testing.T, c *cluster.Cluster, used *Simulator, scenario Scenario)) {
	for seed := range uint64(24) {
		random := rand.New(rand.NewPCG(seed, 1))
		nodes := 3 + random.IntN(7)
		brief := sketch.Random(seed, nodes, nodes*7, 0.3+0.7*random.Float64())
		brief.Workloads = append(brief.Workloads, awkwardWorkloads(random, brief.Nodes)...)
		c := build(t, brief)
		used := New(c)
		for _, mode := range Modes() {
			scenario := Scenario{Mode: mode, After: DefaultAfter, Timeout: DefaultTimeout}
			for _, n := range random.Perm(nodes)[:min([]int{1, 1, 2, 3, nodes}[random.IntN(5)], nodes)] {
				scenario.Nodes = append(scenario.Nodes, cluster.NodeID(n))
			}
			slices.Sort(scenario.Nodes)
			t.Run(fmt.Sprint(seed, "/", mode), func(t *testing.T) { test(t, c, used, scenario) })
		}
	}
}

func build(t *testing.T, brief *sketch.Sketch) *cluster.Cluster {
	t.Helper()
	var saved bytes.Buffer
	set := new(object.Set)
	if err := brief.Write(&saved); err != nil {
		t.Fatal(err)
	}
	if err := dump.Read(t.Context(), []string{dump.Stdin}, &saved, set); err != nil {
		t.Fatal(err)
	}
	c, err := cluster.Build(set, declared.Settings{})
	if err != nil {
		t.Fatal(err)
	}
	return c
}

// awkwardWorkloads have pods that share a node, a volume or a budget, or are unwell already.
func awkwardWorkloads(random *rand.Rand, nodes []sketch.Node) []sketch.Workload {
	one, other := nodes[random.IntN(len(nodes))].Name, nodes[random.IntN(len(nodes))].Name
	budget := &policyv1.PodDisruptionBudgetSpec{MaxUnavailable: new(intstr.FromInt32(1))}
	return []sketch.Workload{
		{Name: "one-volume", Pods: []string{one, one}, Volume: "block"},
		{Name: "stacked", Pods: []string{one, one, other}, Budget: budget},
		{Name: "stacked-set", Kind: "StatefulSet", Pods: []string{one, other, one}, Volume: "zonal"},
		{Name: "job", Kind: "Job", Pods: []string{one, other}, Toleration: new(int64(30))},
		{Name: "bare", Kind: "Pod", Pods: []string{other}, Toleration: new(int64(65))},
	}
}

func mustRun(t *testing.T, s *Simulator, scenario Scenario) *Result {
	t.Helper()
	result, err := s.Run(t.Context(), scenario)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func TestResultDoesNotDependOnEarlierRuns(t *testing.T) {
	eachScenario(t, func(t *testing.T, c *cluster.Cluster, used *Simulator, scenario Scenario) {
		if diff := cmp.Diff(mustRun(t, New(c), scenario), mustRun(t, used, scenario)); diff != "" {
			t.Errorf("fresh and used simulators differ:\n%s", diff)
		}
	})
}

// The proof behind Certain is a shortcut. Its slow twin is to try many more orders than Run ever does.
func TestCertainHoldsInEveryOrder(t *testing.T) {
	certain := 0
	eachScenario(t, func(t *testing.T, c *cluster.Cluster, used *Simulator, scenario Scenario) {
		claimed := mustRun(t, used, scenario).Impacts
		for order := maxOrders; order < maxOrders+60; order++ {
			other, err := used.play(t.Context(), scenario, order)
			if err != nil {
				t.Fatal(err)
			}
			for _, want := range claimed {
				i, touched := slices.BinarySearchFunc(other.impacts, want, byWorkload)
				if want.Certainty != Certain {
					continue
				}
				if certain++; !touched || compareHarm(&want, &other.impacts[i]) != 0 {
					t.Fatalf("%s is certain as %+v, but order %d differs", c.Workloads[want.Workload].Name, want, order)
				}
			}
		}
	})
	if certain == 0 {
		t.Error("nothing was certain")
	}
}

func TestEveryLossIsCountedAndExplained(t *testing.T) {
	eachScenario(t, func(t *testing.T, c *cluster.Cluster, used *Simulator, scenario Scenario) {
		lost := map[cluster.WorkloadID]int32{}
		for _, n := range scenario.Nodes {
			for _, id := range c.Nodes[n].Pods {
				if !scenario.Mode.Drains() {
					lost[c.Pods[id].Workload]++
				}
			}
		}
		for _, impact := range mustRun(t, used, scenario).Impacts {
			name := c.Workloads[impact.Workload].Name
			if impact.Min > impact.Before-lost[impact.Workload] || impact.After < impact.Min || impact.After > impact.Before || impact.Min < 0 {
				t.Errorf("%s lost %d pods, yet has %+v", name, lost[impact.Workload], impact)
			}
			if (impact.After > impact.Min) && impact.Recovery == cluster.Never {
				t.Errorf("%s rose, at no time: %+v", name, impact)
			}
			if impact.After < impact.Before && !slices.ContainsFunc(impact.Causes, func(c Cause) bool { return !c.Secondary }) {
				t.Errorf("%s lacks pods for no cause: %+v", name, impact)
			}
			delete(lost, impact.Workload)
		}
		if len(lost) > 0 {
			t.Errorf("workloads %v lost pods and have no impact", lost)
		}
	})
}

func TestEventQueueSorts(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	var queue eventQueue
	var want []event
	for i := range int32(2000) {
		if len(want) == 0 || random.IntN(3) > 0 {
			e := event{at: time.Duration(random.IntN(20)), id: i}
			queue.push(e)
			want = append(want, e)
			slices.SortStableFunc(want, func(a, b event) int { return int(a.at - b.at) })
			continue
		}
		if got := queue.pop(); got.id != want[0].id {
			t.Fatalf("popped %+v, want %+v", got, want[0])
		}
		want = want[1:]
	}
}
