package sim

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"testing"
	"time"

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
