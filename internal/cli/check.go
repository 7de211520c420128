package cli

import (
	"context"
	"errors"
	"fmt"
	"sync"

	"github.com/spf13/cobra"

	"github.com/squall-k8s/squall/internal/check"
	"github.com/squall-k8s/squall/internal/drift/hidden"
	"github.com/squall-k8s/squall/internal/finding"
	"github.com/squall-k8s/squall/internal/object"
	"github.com/squall-k8s/squall/internal/report"
	"github.com/squall-k8s/squall/internal/source/metrics"
	"github.com/squall-k8s/squall/internal/vitals"
)

type checkOptions struct {
	modelInput
	output
	baseline    string
	metrics     []string
	metricsTLS  metrics.Options
	etcdBackups etcdBackupsInput
}

func (a *app) checkCommand() *cobra.Command {
	var options checkOptions
	cmd := &cobra.Command{
		Use:   "check",
		Short: "Simulate every single failure, and rank what breaks",
		Long: `Simulate the crash and the drain of every node, the loss of every zone, declared domain and outside machine,
and the restart and the replacement of all nodes. Report one finding for each root cause, with the worst first.

Exit status: 0 nothing is at or above --fail-on; 1 something is; 2 the check could not be done;
3 nothing is, but part of the input could not be read.` + inputHelp,
		Example: a.examples("check", "check --demo", "check -f cluster.json -o json", "check -o html > report.html", "check -n shop --fail-on medium",
			"check -f chart/ --values prod.yaml", "check --with manifests/"),
		Args:              noArguments,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE:              func(cmd *cobra.Command, _ []string) error { return a.runCheck(cmd.Context(), &options) },
	}
	options.modelInput.addFlags(cmd)
	options.output.addFlags(cmd, finding.High, report.Formats()...)
	flags := cmd.Flags()
	flags.StringVar(&options.baseline, "baseline", "", "accept the findings in `FILE`, the JSON of an earlier check, so that only new ones fail")
	flags.StringArrayVar(&options.metrics, "metrics", nil, "judge an etcd member or API server by the Prometheus metrics in `URL|FILE` (repeatable)")
	flags.StringVar(&options.metricsTLS.CACert, "metrics-cacert", "", "trust the authorities in this PEM `FILE` for --metrics")
	flags.StringVar(&options.metricsTLS.Cert, "metrics-cert", "", "present the client certificate in this PEM `FILE` for --metrics")
	flags.StringVar(&options.metricsTLS.Key, "metrics-key", "", "the PEM `FILE` with the key of --metrics-cert")
	options.etcdBackups.addFlags(flags)
	onlyTogether(cmd, "metrics-cert", "metrics-key")
	return cmd
}

// readVitals returns nil if no metrics were asked for.
func (a *app) readVitals(ctx context.Context, options *checkOptions) (*vitals.Readings, []object.Problem, error) {
	if len(options.metrics) == 0 {
		if options.metricsTLS != (metrics.Options{}) {
			return nil, nil, errors.New("--metrics-cacert, --metrics-cert and --metrics-key do nothing without --metrics")
		}
		return nil, nil, nil
	}
	progress := a.newProgress()
	defer progress.clear()
	progress.show("reading metrics")
	readings, problems, err := metrics.Read(ctx, options.metrics, options.metricsTLS)
	return &readings, problems, err
}

func (a *app) runCheck(ctx context.Context, options *checkOptions) error {
	// Metrics come first, so that a mistyped path does not cost the reading of a large cluster.
	readings, unread, err := a.readVitals(ctx, options)
	if err != nil {
		return err
	}
	snapshots, err := options.etcdBackups.read(ctx)
	if err != nil {
		return err
	}
	baseline, err := a.readBaseline(options.baseline)
	if err != nil {
		return err
	}
	models, err := a.load(ctx, &options.modelInput)
	if err != nil {
		return err
	}
	reports := make([]*check.Report, len(models))
	for i := range models {
		// They join once the model is built, so they make the report incomplete and put no workload in doubt.
		models[i].Problems = append(models[i].Problems, unread...)
		if reports[i], err = a.checkModel(ctx, &models[i], check.Options{Namespace: options.namespace(), Vitals: readings, EtcdBackups: snapshots}); err != nil {
			return err
		}
		reports[i].Accept(baseline)
		if options.format.value == "html" {
			if err := a.narrate(ctx, reports[i]); err != nil {
				return err
			}
		}
	}
	return a.reportCheck(&options.output, reports)
}

// narrate readies a report for the HTML page.
func (a *app) narrate(ctx context.Context, r *check.Report) error {
	progress := a.newProgress()
	defer progress.clear()
	return r.Narrate(ctx, func(done, total int) {
		progress.show(fmt.Sprintf("recording timelines: %d of %d failures", done, total))
	})
}

func (a *app) checkModel(ctx context.Context, m *model, options check.Options) (*check.Report, error) {
	progress := a.newProgress()
	defer progress.clear()
	options.Progress = func(done, total int) { progress.show(fmt.Sprintf("simulating: %d of %d failures", done, total)) }
	var search sync.WaitGroup
	if m.objects != nil {
		search.Go(func() { options.Hidden = hidden.Find(hidden.Input{Objects: m.objects, Profiles: m.Declared.Profiles}) })
	}
	var err error
	options.Coverage, err = m.assessBackups()
	if search.Wait(); err != nil {
		return nil, err
	}
	m.objects = nil // a large cluster's memory is better spent on simulating
	planned := options
	planned.Stranded = m.Stranded
	for _, value := range m.unused {
		planned.Unused = append(planned.Unused, check.UnusedValue(value))
	}
	result, err := check.Run(ctx, m.Cluster, planned)
	if err != nil {
		return nil, err
	}
	if result.Environment = m.environment; m.today == nil {
		return result, nil
	}
	before, err := check.Run(ctx, m.today, options)
	if err != nil {
		return nil, err
	}
	result.Against(before)
	return result, nil
}
