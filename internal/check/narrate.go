package check

import (
	"context"
	"runtime"
	"sync/atomic"

	"github.com/squall-k8s/squall/internal/sim"
	"github.com/squall-k8s/squall/internal/workers"
)

// Narrate gives each failure its Result, as `squall simulate` would tell it. It runs them all again, so that a check
// that wants no timelines pays for none. progress may be nil, and is called from several goroutines.
func (r *Report) Narrate(ctx context.Context, progress func(done, total int)) error {
	var taken, done atomic.Int64
	group, working := workers.New(ctx, -1)
	for range min(runtime.GOMAXPROCS(0), max(len(r.Failures)/minShare, 1)) {
		group.Go(func() error {
			simulator := sim.New(r.Cluster)
			for i := int(taken.Add(1)) - 1; i < len(r.Failures); i = int(taken.Add(1)) - 1 {
				result, err := simulator.Narrate(working, r.Failures[i].Scenario.Scenario)
				if err != nil {
					return err
				}
				if r.Namespace != "" {
					result.Narrow(r.Cluster, r.Namespace)
				}
				r.Failures[i].Result = result
				if progress != nil {
					progress(int(done.Add(1)), len(r.Failures))
				}
			}
			return nil
		})
	}
	return group.Wait()
}
