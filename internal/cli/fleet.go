package cli

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/squall-k8s/squall/internal/check"
	"github.com/squall-k8s/squall/internal/finding"
	"github.com/squall-k8s/squall/internal/plan"
	"github.com/squall-k8s/squall/internal/report"
)

// parallelContexts lets a cluster that does not answer hold up no other, and bounds how many are in memory as objects.
const parallelContexts = 4

func (a *app) runFleet(ctx context.Context, options *checkOptions) error {
	if err := options.vetFleet(); err != nil {
		return err
	}
	// A fault in these would otherwise be told of each cluster.
	if _, err := options.settings(); err != nil {
		return err
	}
	baseline, err := a.readBaseline(options.baseline)
	if err != nil {
		return err
	}
	names, err := options.fleetContexts()
	if err != nil {
		return err
	}
	fleet := a.checkFleet(ctx, &options.modelInput, names)
	if err := errors.Join(ctx.Err(), vetResults(fleet, options.namespace())); err != nil {
		return err
	}
	fleet.ShareWaivers()
	if err := a.finish(ctx, fleet.Reports(), baseline, options.format.value == "html"); err != nil {
		return err
	}
	if err := report.Fleet(a.Out, options.format.value, fleet, a.checkStyle(&options.output)); err != nil {
		return err
	}
	var worst finding.Severity
	problems := fleet.Unchecked()
	for _, r := range fleet.Reports() {
		worst = max(worst, r.Worst())
		for _, problem := range r.Cluster.Problems {
			problem.Source += " in " + r.Context
			problems = append(problems, problem)
		}
	}
	return a.conclude(&options.output, problems, worst)
}

func (a *app) checkFleet(ctx context.Context, in *modelInput, names []string) check.Fleet {
	progress := a.newProgress()
	defer progress.clear()
	show := func(done int64) { progress.show(fmt.Sprintf("checking contexts: %d of %d", done, len(names))) }
	show(0)
	fleet := make(check.Fleet, len(names))
	var done atomic.Int64
	var group errgroup.Group
	group.SetLimit(parallelContexts)
	for i, name := range names {
		group.Go(func() error {
			r, err := a.silent().checkContext(ctx, in.inContext(name))
			if fleet[i] = (check.Member{Context: name, Report: r}); err != nil {
				fleet[i].Failure = strings.ReplaceAll(strings.TrimSpace(err.Error()), "\n", "; ")
			}
			show(done.Add(1))
			return nil
		})
	}
	_ = group.Wait() // each member has its own failure
	return fleet
}

func (a *app) checkContext(ctx context.Context, in *modelInput) (*check.Report, error) {
	models, err := a.load(ctx, in)
	if err != nil && !errors.Is(err, errNoNamespace) { // another cluster may have it
		return nil, err
	}
	r, err := a.checkModel(ctx, &models[0], check.Options{Namespace: in.namespace()})
	if err != nil {
		return nil, err
	}
	r.Environment, r.Context = *in.kube.Context, *in.kube.Context
	return r, nil
}

// vetResults fails if there is nothing to report on.
func vetResults(fleet check.Fleet, namespace string) error {
	var models []model
	for _, r := range fleet.Reports() {
		models = append(models, model{Model: plan.Model{Cluster: r.Cluster}})
	}
	unchecked := problemLines(fleet.Unchecked())
	if len(models) == 0 {
		return errors.New("no context could be checked\n" + strings.Join(unchecked, "\n"))
	}
	if len(unchecked) > 0 {
		return nil // the namespace may be in one of those
	}
	return checkNamespace(models, namespace)
}
