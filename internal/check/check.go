// Package check runs every single failure of a cluster, and folds the results into one finding per root cause.
package check

import (
	"context"
	"errors"
	"runtime"
	"sync/atomic"
	"time"

	"github.com/squall-k8s/squall/internal/backup/coverage"
	"github.com/squall-k8s/squall/internal/cluster"
	"github.com/squall-k8s/squall/internal/drift/hidden"
	"github.com/squall-k8s/squall/internal/finding"
	"github.com/squall-k8s/squall/internal/object"
	"github.com/squall-k8s/squall/internal/plan"
	"github.com/squall-k8s/squall/internal/rule"
	"github.com/squall-k8s/squall/internal/sim"
	"github.com/squall-k8s/squall/internal/vitals"
	"github.com/squall-k8s/squall/internal/workers"
)

// Options say what to report.
type Options struct {
	// Namespace, if set, narrows the report. The whole cluster is simulated all the same.
	Namespace string
	// Progress, if set, is called from several goroutines as scenarios finish.
	Progress func(done, total int)
	// Vitals is nil unless metrics were asked for.
	Vitals *vitals.Readings
	// EtcdBackups is nil unless a record of snapshots was given.
	EtcdBackups *rule.EtcdBackups
	// Stranded and Unused are what placing and rendering manifests has found.
	Stranded []plan.Stranded
	Unused   []UnusedValue
	// Hidden is what the cluster's objects say against one another.
	Hidden hidden.Report
	// Coverage is nil for manifests, which hold no evidence of backups.
	Coverage *coverage.Report
}

// Report is the result of a check. It is the same on any number of cores.
type Report struct {
	Cluster   *cluster.Cluster
	Namespace string
	// Environment tells apart the clusters that one repository describes, or those of a fleet. It is "" if there is only one.
	Environment string
	// Context is the kubeconfig context that the user named, or "".
	Context string
	// Findings has the worst first.
	Findings []Finding
	Waived   []Waived
	// Outside are the findings beyond Namespace that bear on it.
	Outside []Finding
	// Failures holds every scenario, with the most harmful first.
	Failures []Failure
	Survival Survival
	// Standings holds, for each workload, where Survival counts it.
	Standings []Standing
	// Doubts holds, for each workload, what any of its results rests on.
	Doubts []cluster.Doubts
	// Vitals, Stranded and Hidden are those of the Options.
	Hidden   hidden.Report
	Vitals   *vitals.Readings
	Stranded []plan.Stranded
	// Coverage is that of the Options too.
	Coverage *coverage.Report
	// Comparison is nil unless the report is narrowed to what a change does.
	Comparison *Comparison
	// etcdBackupsRead says that the Options had a record of snapshots.
	etcdBackupsRead bool
}

// Finding is one rule and one object, with the scenario that shows it best.
type Finding struct {
	Rule                  finding.Rule
	Layer                 finding.Layer
	Severity              finding.Severity
	Kind, Namespace, Name string
	// Origin is where the object is written. Its File is "" for one that was read from a cluster.
	Origin object.Origin
	// Workload is None if the object is none.
	Workload cluster.WorkloadID
	// Scenario is nil for a finding that no simulation gave. Scenarios counts all that show the finding.
	Scenario  *Scenario
	Scenarios int
	// Impact is what the scenario does to the workload, or nil. Cause is from Own, which is what it would do if
	// all that the workload relies on stayed up.
	Impact, Own *sim.Impact
	Cause       *sim.Cause
	// Outages are those that the object's failure causes.
	Outages []sim.ProviderOutage
	// Shortfalls are the scenario's.
	Shortfalls []sim.Shortfall
	// Target is the recovery target that an Impact meets or misses, or cluster.Never.
	Target time.Duration
	// Fact is set where a rule gave the finding.
	Fact rule.Fact
	// Change is set in a report with a Comparison.
	Change Change
	// reach is how many workloads its outages impair or hold up.
	reach int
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
	// Impaired counts those that run on without something that they need.
	Impaired int
	// Headless says that it stops the control plane.
	Headless bool
	// Result is nil until the report is narrated.
	Result *sim.Result
	// Shortfalls is empty if what it takes fits on the rest.
	Shortfalls    []sim.Shortfall
	idleDisksLost []cluster.VolumeID
}

// Survival sorts the services by the worst that the loss or drain of one node, machine or domain does to them.
type Survival struct {
	// Serving never stop, Impaired lose only something that they need, Outage return by themselves, and Stuck do not.
	Serving, Impaired, Outage, Stuck int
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
	simulators, targets := make([]*sim.Simulator, len(folds)), recoveryTargets(c)
	var taken, done atomic.Int64
	batches := inBatches(list)
	var hits []rule.Hit
	group, working := workers.New(ctx, -1)
	group.Go(func() error {
		hits = append(rule.Run(c, options.Vitals), options.EtcdBackups.Judge(c)...)
		return nil
	})
	for worker := range folds {
		folds[worker] = newFold(c, options.Namespace, targets)
		group.Go(func() error {
			simulators[worker] = sim.New(c)
			for i := int(taken.Add(1)) - 1; i < len(batches); i = int(taken.Add(1)) - 1 {
				for _, scenario := range batches[i] {
					var err error
					if failures[scenario.rank], err = folds[worker].try(working, simulators[worker], scenario); err != nil {
						return err
					}
					if options.Progress != nil {
						options.Progress(int(done.Add(1)), len(list))
					}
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
	if err := folds[0].tryMaintenance(ctx, simulators[0]); err != nil {
		return nil, err
	}
	return folds[0].report(failures, hits, &options), nil
}

// try runs a scenario. Where workloads wait for a provider, it runs again to see what they would meet next.
func (f *fold) try(ctx context.Context, simulator *sim.Simulator, scenario *Scenario) (failure Failure, err error) {
	var o outcomes
	if o.real, err = simulator.Run(ctx, scenario.Scenario); err != nil {
		return Failure{}, err
	}
	if o.alone = o.real; o.real.Entangled() {
		isolated := scenario.Scenario
		isolated.Isolated = true
		if o.alone, err = simulator.Run(ctx, isolated); err != nil {
			return Failure{}, err
		}
	}
	failure = f.add(scenario, o)
	if scenario.Scope == OneDomain && f.c.Sized() {
		// A crash leaves some pods where they are, which would make the rest look roomier than it is.
		all, err := simulator.Shortfalls(ctx, scenario.Nodes)
		failure.Shortfalls = sim.WorstShortfalls(all, failure.Shortfalls)
		return failure, err
	}
	return failure, nil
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
