package sim

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/squall-k8s/squall/internal/cluster"
	"github.com/squall-k8s/squall/internal/sketch"
)

// crowdedCluster has full nodes. The pods of the first few are important, and push out others of many sizes.
func crowdedCluster(t *testing.T, seed uint64, nodes int) (*cluster.Cluster, Scenario) {
	random, brief, scenario := rand.New(rand.NewPCG(seed, 2)), new(sketch.Sketch), Scenario{Mode: Fence}
	for n := range nodes {
		name := fmt.Sprintf("n%03d", n)
		brief.Nodes = append(brief.Nodes, sketch.Node{Name: name})
		if n < nodes/3 {
			scenario.Nodes = append(scenario.Nodes, cluster.NodeID(n))
		}
		for free := 8000; ; {
			w := sketch.Workload{Name: fmt.Sprint("w", len(brief.Workloads)), Pods: []string{name}, Memory: "1Mi"}
			cpu := []int{100, 150, 400, 2500}[random.IntN(4)]
			if n < nodes/3 && free > 4000 {
				cpu, w.Spec.Priority = 1000, new(int32(1000))
			}
			if free -= cpu; free < 0 {
				break
			}
			w.CPU = fmt.Sprint(cpu, "m")
			brief.Workloads = append(brief.Workloads, w)
		}
	}
	return build(t, brief), scenario
}

// Waking a few pods at a time is a shortcut, and its twin is to wake all that fit. With either, no pod that a gap
// would take may be left for the flush to find.
func TestNoGapWaitsForTheFlush(t *testing.T) {
	const flush = 1000 * time.Hour
	placedLate := 0
	for seed := range uint64(20) {
		c, scenario := crowdedCluster(t, seed, 12)
		c.Timings.UnschedulableRetry = flush
		for _, long := range []int{math.MaxInt, 0} {
			s := New(c)
			s.queue.room.long = long
			for order := range 4 {
				if _, err := s.play(t.Context(), scenario, order); err != nil {
					t.Fatal(err)
				}
				for _, id := range s.queue.refused {
					if p := &s.pods[id]; p.readyAt > flush {
						t.Fatalf("seed %d, order %d, long queue %d: %s waited for the flush", seed, order, long, s.source(id).Name)
					} else if p.serving && long == 0 {
						placedLate++
					}
				}
			}
		}
	}
	if placedLate < 100 {
		t.Errorf("only %d pods went into a gap", placedLate)
	}
}

// The twin of what an upgrade does with a long queue is what it does with a short one.
func TestUpgradeEndsAlikeWithALongQueue(t *testing.T) {
	brief, scenario := new(sketch.Sketch), Scenario{Mode: Upgrade, After: DefaultAfter, Timeout: DefaultTimeout}
	for n := range 5 { // full, and with no zone for the spread
		name := fmt.Sprint("n", n)
		brief.Nodes, scenario.Nodes = append(brief.Nodes, sketch.Node{Name: name}), append(scenario.Nodes, cluster.NodeID(n))
		spread := corev1.PodSpec{TopologySpreadConstraints: []corev1.TopologySpreadConstraint{{WhenUnsatisfiable: corev1.DoNotSchedule}}}
		brief.Workloads = append(brief.Workloads,
			sketch.Workload{Name: "large-" + name, Pods: slices.Repeat([]string{name}, 7), CPU: "1100m"},
			sketch.Workload{Name: "spread-" + name, Pods: []string{name}, Spec: spread})
	}
	c := build(t, brief)
	var ends [2][]string
	for i, long := range []int{math.MaxInt, 0} {
		s := New(c)
		s.queue.room.long = long
		for _, impact := range mustRun(t, s, scenario).Impacts {
			name := c.Workloads[impact.Workload].Name
			if stuck := impact.After == 0; stuck != strings.HasPrefix(name, "spread") || !stuck && impact.Recovery > 20*time.Minute {
				t.Errorf("long queue %d: %s ends as %+v", long, name, impact)
			}
			if ends[i] = append(ends[i], fmt.Sprint(name, impact.After)); impact.After == 0 {
				ends[i] = append(ends[i], fmt.Sprint(impact.Causes[0].Refusal))
			}
		}
	}
	if !slices.Equal(ends[0], ends[1]) {
		t.Errorf("with a long queue: %v, want %v", ends[1], ends[0])
	}
}

func TestLongRunReportsProgressAndStops(t *testing.T) {
	c, scenario := crowdedCluster(t, 1, 150)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	s, calls := New(c), 0
	s.Progress = func(int, time.Duration) {
		calls++
		cancel()
	}
	if _, err := s.Run(ctx, scenario); !errors.Is(err, context.Canceled) || calls > 2 {
		t.Errorf("Run = %v after %d reports of progress, want it cancelled at the first", err, calls)
	}
}
