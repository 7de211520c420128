// Package check runs every single failure of a cluster, and folds the results into one finding per root cause.
package check

import (
	"context"
	"errors"
	"runtime"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/squall-k8s/squall/internal/cluster"
	"github.com/squall-k8s/squall/internal/finding"
	"github.com/squall-k8s/squall/internal/sim"
)

// Options say what to report.
type Options struct {
	// Namespace, if set, narrows the report. The whole cluster is simulated all the same.
	Namespace string
	// Progress, if set, is called from several goroutines as scenarios finish.
	Progress func(done, total int)
}

// Report is the result of a check. It is the same on any number of cores.
type Report struct {
	Cluster   *cluster.Cluster
	Namespace string
	// Findings has the worst first.
	Findings []Finding
	// Failures holds every scenario, with the most harmful first.
	Failures []Failure
	Survival Survival
	// Doubts holds, for each workload, what any of its results rests on.
	Doubts []cluster.Doubts
}

// Finding is one rule and one object, with the scenario that shows it best.
type Finding struct {
	Rule                  finding.Rule
	Layer                 finding.Layer
	Severity              finding.Severity
	Kind, Namespace, Name string
	// Scenario is nil for single-domain. Scenarios counts all that show the finding.
	Scenario  *Scenario
	Scenarios int
	// Impact and Cause are nil unless the object is a workload.
	Impact *sim.Impact
	Cause  *sim.Cause
	// Disks are the node-local volumes that a finding with no Impact is about, and HostPaths the
	// workloads that keep data on their node with no volume.
	Disks     []cluster.VolumeID
	HostPaths []cluster.WorkloadID
}

// Failure counts what one scenario does to the services: the workloads other than DaemonSets, static pods and Jobs.
type Failure struct {
	Scenario *Scenario
	// Stuck and Outage count those outcomes, and Short the services that keep serving with fewer replicas for good.
	Stuck, Outage, Short int
	idleDisksLost        []cluster.VolumeID
	Doubts               cluster.Doubts
}

// Survival sorts the services by the worst that the loss or drain of one node or zone does to them.
type Survival struct {
	// Serving never stop, Outage return by themselves, and Stuck do not.
	Serving, Outage, Stuck int
	// Headless stop in a failure that takes the control plane too, and otherwise return by themselves.
	Headless int
	// Unknown could not be judged, and Down do not serve today.
	Unknown, Down int
}

// Run checks c.
func Run(ctx context.Context, c *cluster.Cluster, options Options) (*Report, error) {
	list := scenarios(c)
	if len(list) == 0 && c.NodeCount > 0 && !c.NodesUnread {
		return nil, errors.New("no node is Ready, so there is nothing left to fail")
	}
	failures := make([]Failure, len(list))
	folds := make([]*fold, min(runtime.GOMAXPROCS(0), max(len(list)/minShare, 1)))
	var taken, done atomic.Int64
	group, ctx := errgroup.WithContext(ctx)
	for worker := range folds {
		folds[worker] = newFold(c, options.Namespace)
		group.Go(func() error {
			simulator := sim.New(c)
			// From the end, where the largest are, so that no core is left alone with one.
			for i := len(list) - int(taken.Add(1)); i >= 0; i = len(list) - int(taken.Add(1)) {
				result, err := simulator.Run(ctx, list[i].Scenario)
				if err != nil {
					return err
				}
				failures[i] = folds[worker].add(list[i], result)
				if options.Progress != nil {
					options.Progress(int(done.Add(1)), len(list))
				}
			}
			return nil
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	for _, other := range folds[1:] {
		folds[0].merge(other)
	}
	return folds[0].report(failures), nil
}

// minShare is the fewest scenarios that are worth a simulator of their own, with its copy of the cluster's state.
const minShare = 4

// Worst returns the severity of the worst finding, or 0.
func (r *Report) Worst() finding.Severity {
	if len(r.Findings) == 0 {
		return 0
	}
	return r.Findings[0].Severity
}

// Covers reports whether the report speaks for a namespace.
func (r *Report) Covers(namespace string) bool { return inScope(r.Namespace, namespace) }

func inScope(narrowedTo, namespace string) bool { return narrowedTo == "" || narrowedTo == namespace }
