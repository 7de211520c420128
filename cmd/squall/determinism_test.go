package main

import (
	"math/rand/v2"
	"runtime"
	"strings"
	"testing"

	"github.com/squall-k8s/squall/internal/sketch"
)

func TestSameBytesWhateverTheOrderOrCores(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	for seed, nodes := range []int{7, 20, 120} {
		s := sketch.Random(uint64(seed), nodes, nodes*8, 0.8)
		runtime.GOMAXPROCS(1)
		want, _ := squall(t, dumpOf(t, s), "check", "-f", "-", "-o", "json")
		if !strings.Contains(want, `"rule"`) {
			t.Fatalf("seed %d has no findings to compare", seed)
		}

		random := rand.New(rand.NewPCG(1, 1))
		random.Shuffle(len(s.Nodes), func(i, j int) { s.Nodes[i], s.Nodes[j] = s.Nodes[j], s.Nodes[i] })
		random.Shuffle(len(s.Workloads), func(i, j int) { s.Workloads[i], s.Workloads[j] = s.Workloads[j], s.Workloads[i] })
		runtime.GOMAXPROCS(5)
		shuffled := dumpOf(t, s)
		saved, _ := squall(t, shuffled, "snapshot", "-f", "-")
		for name, input := range map[string]string{"shuffled": shuffled, "twice over": shuffled + shuffled, "snapshot": saved} {
			if got, _ := squall(t, input, "check", "-f", "-", "-o", "json"); got != want {
				t.Errorf("seed %d, %s: the report differs", seed, name)
			}
		}
	}
}
