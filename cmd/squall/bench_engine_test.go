//go:build unix

package main

import (
	"cmp"
	"flag"
	"fmt"
	"io"
	"runtime"
	"strings"
	"syscall"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/squall-k8s/squall/internal/check"
	"github.com/squall-k8s/squall/internal/cluster"
	"github.com/squall-k8s/squall/internal/declared"
	"github.com/squall-k8s/squall/internal/object"
	"github.com/squall-k8s/squall/internal/sim"
	"github.com/squall-k8s/squall/internal/sketch"
	"github.com/squall-k8s/squall/internal/source/dump"
)

var engineNodes = flag.Int("engine-nodes", 1500, "the larger cluster of the engine's benchmarks; from 1,010 the smaller is sampled like it")

// BenchmarkEngineShapes builds the model and checks it, for each shape at two sizes. Reading is left out.
func BenchmarkEngineShapes(b *testing.B) {
	for _, shape := range engineShapes() {
		b.Run(shape.name, func(b *testing.B) {
			shape.compareSizes(b, func(c *cluster.Cluster) error {
				_, err := check.Run(b.Context(), c, check.Options{})
				return err
			})
		})
	}
}

// BenchmarkEngineUpgrade does the same for `simulate upgrade` of every node.
func BenchmarkEngineUpgrade(b *testing.B) {
	engineShapes()[0].compareSizes(b, func(c *cluster.Cluster) error {
		upgrade := sim.Scenario{Mode: sim.Upgrade, After: sim.DefaultAfter, Timeout: sim.DefaultTimeout}
		for n := range cluster.NodeID(c.NodeCount) {
			upgrade.Nodes = append(upgrade.Nodes, n)
		}
		_, err := sim.New(c).Narrate(b.Context(), upgrade)
		return err
	})
}

// engineCost is in processor time, which other work on the machine disturbs less than it does the clock.
type engineCost struct {
	cpu       time.Duration
	allocated uint64
}

func engineCostOf(work func()) engineCost {
	soFar := func() engineCost {
		var usage syscall.Rusage
		var memory runtime.MemStats
		_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage) // it fails only for a bad argument
		runtime.ReadMemStats(&memory)
		return engineCost{time.Duration(usage.Utime.Nano() + usage.Stime.Nano()), memory.TotalAlloc}
	}
	runtime.GC()
	before := soFar()
	work()
	after := soFar()
	return engineCost{after.cpu - before.cpu, after.allocated - before.allocated}
}

// compareSizes reports what ten times the nodes and pods cost, as a multiple.
func (s engineShape) compareSizes(b *testing.B, run func(*cluster.Cluster) error) {
	var costs [2]engineCost
	for b.Loop() {
		for i, nodes := range []int{*engineNodes / 10, *engineNodes} {
			set := s.objects(b, nodes)
			costs[i] = engineCostOf(func() {
				c, err := cluster.Build(set, declared.Settings{})
				if err == nil {
					err = run(c)
				}
				if err != nil {
					b.Fatal(err)
				}
			})
		}
	}
	small, large := costs[0], costs[1]
	b.ReportMetric(small.cpu.Seconds(), "small-cpu-s")
	b.ReportMetric(large.cpu.Seconds(), "large-cpu-s")
	b.ReportMetric(large.cpu.Seconds()/small.cpu.Seconds(), "x-time")
	b.ReportMetric(float64(large.allocated)/float64(small.allocated), "x-allocated")
	b.ReportMetric(0, "ns/op")
}

func (s engineShape) objects(b *testing.B, nodes int) *object.Set {
	in, out := io.Pipe()
	go func() { out.CloseWithError(s.sketch(nodes).Write(out)) }()
	set := new(object.Set)
	if err := dump.Read(b.Context(), []string{dump.Stdin}, in, set); err != nil {
		b.Fatal(err)
	}
	return set
}

// engineShape is a kind of cluster that strains some part of the engine.
type engineShape struct {
	name  string
	alter func(*sketch.Sketch)
}

func engineShapes() []engineShape {
	return []engineShape{
		{"usual", func(*sketch.Sketch) {}},
		{"full", fillNodes},
		{"preemption", func(s *sketch.Sketch) {
			fillNodes(s)
			for i := range s.Workloads[1:] {
				s.Workloads[1+i].Spec.Priority = new(int32(i % 4 * 1000))
			}
		}},
		{"one-namespace", func(s *sketch.Sketch) {
			for i := range s.Workloads {
				_, s.Workloads[i].Name, _ = strings.Cut(s.Workloads[i].Name, "/")
			}
		}},
		{"replica-on-each-node", func(s *sketch.Sketch) {
			s.Workloads = append(s.Workloads, sketch.Workload{Name: "edge", Pods: s.Workloads[0].Pods, CPU: "10m", Apart: "host"})
		}},
		{"apart-across-namespaces", func(s *sketch.Sketch) {
			for i := range s.Workloads {
				if w := &s.Workloads[i]; w.Apart != "" {
					w.Apart, w.Labels = "", map[string]string{"group": fmt.Sprint("g", i/50)}
					w.Spec.Affinity = &corev1.Affinity{PodAntiAffinity: &corev1.PodAntiAffinity{
						RequiredDuringSchedulingIgnoredDuringExecution: []corev1.PodAffinityTerm{{
							LabelSelector: &metav1.LabelSelector{MatchLabels: w.Labels}, NamespaceSelector: &metav1.LabelSelector{}, TopologyKey: corev1.LabelHostname,
						}},
					}}
				}
			}
		}},
		{"no-zones", func(s *sketch.Sketch) {
			for n := range s.Nodes {
				s.Nodes[n].Zone = ""
			}
		}},
	}
}

// sketch has 30 pods for each node.
func (s engineShape) sketch(nodes int) *sketch.Sketch {
	brief := sketch.Random(1, nodes, 30*nodes, 0.6)
	for i := range brief.Workloads { // only the readers care about their bulk
		brief.Workloads[i].Spec.Containers, brief.Workloads[i].Spec.Volumes = nil, nil
	}
	s.alter(brief)
	return brief
}

// fillNodes shrinks each node until its pods ask for 98% of its CPU.
func fillNodes(s *sketch.Sketch) {
	used := map[string]int64{}
	for _, w := range s.Workloads {
		cpu := resource.MustParse(cmp.Or(w.CPU, "100m"))
		for _, node := range w.Pods {
			used[node] += cpu.MilliValue()
		}
	}
	for n := range s.Nodes {
		s.Nodes[n].CPU = fmt.Sprint(used[s.Nodes[n].Name]*100/98, "m")
	}
}
