package differential

import (
	"flag"
	"fmt"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/squall-k8s/squall/internal/testcluster"
)

// shortSeeds has one seed of each mode that settles quickly. Choose again after a change to how plans are drawn.
const shortSeeds = "1,3,11,14,42,52"

var (
	seedsFlag     = flag.String("seeds", shortSeeds, "the seeds to run, such as 1-200 or 3,17")
	saveFlag      = flag.String("save", "", "a folder in which to keep the cluster and logs of each seed that fails")
	verbosityFlag = flag.Int("scheduler-v", 0, "the verbosity of the scheduler's log")
)

func TestAgainstControlPlane(t *testing.T) {
	seeds, err := parseSeeds(*seedsFlag)
	if err != nil {
		t.Fatal(err)
	}
	var (
		total    figures
		starting sync.Mutex
		running  errgroup.Group
	)
	running.SetLimit(parallelSeeds())
	for _, seed := range seeds {
		p := newPlan(seed)
		running.Go(func() error {
			t.Run(fmt.Sprintf("%d-%s", seed, p.failure.Mode), func(t *testing.T) {
				c := start(t, &starting)
				total.add(p, runSeed(t, c, p))
			})
			return nil
		})
	}
	_ = running.Wait() // failures go to t
	t.Log(total.report(len(seeds)))
}

// start brings up one control plane at a time, since that is what takes the CPU.
func start(t *testing.T, starting *sync.Mutex) *testcluster.Cluster {
	starting.Lock()
	defer starting.Unlock()
	return testcluster.StartWith(t, testcluster.Options{SchedulerVerbosity: *verbosityFlag})
}

// parallelSeeds follows -parallel only if it was given. Its default is the number of cores, but a seed mostly sleeps.
func parallelSeeds() int {
	n := 6
	flag.Visit(func(f *flag.Flag) {
		if f.Name == "test.parallel" {
			n, _ = strconv.Atoi(f.Value.String())
		}
	})
	return n
}

func parseSeeds(list string) (seeds []uint64, err error) {
	for item := range strings.SplitSeq(list, ",") {
		from, to, isRange := strings.Cut(item, "-")
		if !isRange {
			to = from
		}
		first, firstErr := strconv.ParseUint(from, 10, 32)
		last, lastErr := strconv.ParseUint(to, 10, 32)
		if firstErr != nil || lastErr != nil || last < first {
			return nil, fmt.Errorf("-seeds: %q is neither a number nor a range such as 1-200", item)
		}
		for seed := first; seed <= last; seed++ {
			seeds = append(seeds, seed)
		}
	}
	return seeds, nil
}

func runSeed(t *testing.T, c *testcluster.Cluster, p *plan) verdict {
	c.AddNode(p.nodes...)
	c.Create(p.objects...)
	settle(t, c)

	predicted := predict(t, c, p.failure)
	before := describePods(c)
	watcher := c.Watch()
	completed := c.Inflict(p.failure)
	settle(t, c)
	if flapped := c.Flapped(); len(flapped) > 0 {
		t.Fatalf("harness fault: healthy nodes %v were marked not Ready; lower -parallel", flapped)
	}

	seen := observation{histories: watcher.Histories(), drainCompleted: completed, refused: watcher.Refused()}
	v := compare(p.failure, predicted, seen)
	t.Logf("%+v on %d nodes: %d workloads, %d affected, %d depends", p.failure, len(p.nodes), len(predicted.impacts), v.affected, v.depends)
	after := describePods(c)
	for _, m := range v.mismatches {
		t.Errorf("%s\n%s", m, diagnose(m.workload, predicted, seen, before, after))
	}
	if slowest := c.SlowestHeartbeat(); t.Failed() && slowest > time.Second {
		t.Logf("the machine may be to blame: a heartbeat took %s; run the seed again with a lower -parallel", moment(slowest, true))
	}
	if t.Failed() && *saveFlag != "" {
		save(t, c, *saveFlag, p, predicted)
	}
	return v
}
