package cli

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/squall-k8s/squall/internal/backup/store"
	"github.com/squall-k8s/squall/internal/check"
	"github.com/squall-k8s/squall/internal/drift/hidden"
	"github.com/squall-k8s/squall/internal/finding"
	"github.com/squall-k8s/squall/internal/object"
	"github.com/squall-k8s/squall/internal/report"
	"github.com/squall-k8s/squall/internal/source/metrics"
	"github.com/squall-k8s/squall/internal/vitals"
	"github.com/squall-k8s/squall/internal/workers"
)

// checkInput is the flags that say what check and serve judge.
type checkInput struct {
	modelInput
	baseline    string
	metrics     []string
	metricsTLS  metrics.Options
	etcdBackups etcdBackupsInput
}

type checkOptions struct {
	checkInput
	output
	allContexts bool
}

func (a *app) checkCommand() *cobra.Command {
	var options checkOptions
	cmd := &cobra.Command{
		Use:   "check",
		Short: "Simulate every single failure, and rank what breaks",
		Long: `Simulate the crash and the drain of every node, the loss of every zone, declared domain and outside machine,
and the restart and the replacement of all nodes. Report one finding for each root cause, with the worst first.
Given several contexts, check each and sum them up. One that cannot be read is named, and the rest go on.

Exit status: 0 nothing is at or above --fail-on; 1 something is; 2 the check could not be done;
3 nothing is, but part of the input could not be read.` + inputHelp,
		Example: a.examples("check", "check --demo", "check -f cluster.json -o json", "check -o html > report.html", "check -n shop --fail-on medium",
			"check -f chart/ --values prod.yaml", "check --with manifests/", "check --context prod --context staging"),
		Args:              noArguments,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE:              func(cmd *cobra.Command, _ []string) error { return a.runCheck(cmd.Context(), &options) },
	}
	options.checkInput.addFlags(cmd)
	options.output.addFlags(cmd, finding.High, report.Formats()...)
	options.addFleetFlags(cmd)
	return cmd
}

func (options *checkInput) addFlags(cmd *cobra.Command) {
	options.modelInput.addFlags(cmd)
	flags := cmd.Flags()
	flags.StringVar(&options.baseline, "baseline", "", "accept the findings in `FILE`, the JSON of an earlier check, so that only new ones fail")
	flags.StringArrayVar(&options.metrics, "metrics", nil, "judge an etcd member or API server by the Prometheus metrics in `URL|FILE` (repeatable)")
	flags.StringVar(&options.metricsTLS.CACert, "metrics-cacert", "", "trust the authorities in this PEM `FILE` for --metrics")
	flags.StringVar(&options.metricsTLS.Cert, "metrics-cert", "", "present the client certificate in this PEM `FILE` for --metrics")
	flags.StringVar(&options.metricsTLS.Key, "metrics-key", "", "the PEM `FILE` with the key of --metrics-cert")
	options.etcdBackups.addFlags(flags)
	onlyTogether(cmd, "metrics-cert", "metrics-key")
}

// vetCompanions refuses a flag that does nothing without another.
func (options *checkInput) vetCompanions() error {
	if len(options.metrics) == 0 && options.metricsTLS != (metrics.Options{}) {
		return errors.New("--metrics-cacert, --metrics-cert and --metrics-key do nothing without --metrics")
	}
	if options.etcdBackups.location == "" && options.etcdBackups.s3 != (store.S3Options{}) {
		return errors.New("--s3-endpoint, --s3-region and --s3-cacert do nothing without --etcd-backups")
	}
	return nil
}

// readVitals returns nil if no metrics were asked for.
func (a *app) readVitals(ctx context.Context, options *checkInput) (*vitals.Readings, []object.Problem, error) {
	if len(options.metrics) == 0 {
		return nil, nil, nil
	}
	progress := a.newProgress()
	defer progress.clear()
	progress.show("reading metrics")
	readings, problems, err := metrics.Read(ctx, options.metrics, options.metricsTLS)
	return &readings, problems, err
}

func (a *app) runCheck(ctx context.Context, options *checkOptions) error {
	if options.allContexts || len(options.contexts.names) > 1 {
		return a.runFleet(ctx, options)
	}
	if err := options.vetCompanions(); err != nil {
		return err
	}
	reports, err := a.checkAll(ctx, &options.checkInput, options.format.value == "html")
	if err != nil {
		return err
	}
	return a.reportCheck(&options.output, reports)
}

// checkAll reads the input, and returns a report for each of its environments.
func (a *app) checkAll(ctx context.Context, options *checkInput, narrated bool) ([]*check.Report, error) {
	// Metrics come first, so that a mistyped path does not cost the reading of a large cluster.
	readings, unread, err := a.readVitals(ctx, options)
	if err != nil {
		return nil, err
	}
	snapshots, err := options.etcdBackups.read(ctx)
	if err != nil {
		return nil, err
	}
	baseline, err := a.readBaseline(options.baseline)
	if err != nil {
		return nil, err
	}
	models, err := a.load(ctx, &options.modelInput)
	if err != nil {
		return nil, err
	}
	reports := make([]*check.Report, len(models))
	for i := range models {
		// They join once the model is built, so they make the report incomplete and put no workload in doubt.
		models[i].Problems = append(models[i].Problems, unread...)
		if reports[i], err = a.checkModel(ctx, &models[i], check.Options{Namespace: options.namespace(), Vitals: readings, EtcdBackups: snapshots}); err != nil {
			return nil, err
		}
		if options.live() {
			reports[i].Context = *options.kube.Context
		}
	}
	return reports, a.finish(ctx, reports, baseline, narrated)
}

// finish readies reports to be written.
func (a *app) finish(ctx context.Context, reports []*check.Report, baseline []check.Known, narrated bool) error {
	for _, r := range reports {
		if r.Accept(baseline); narrated {
			if err := a.narrate(ctx, r); err != nil {
				return err
			}
		}
	}
	return nil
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
	search, _ := workers.New(ctx, -1)
	if m.objects != nil {
		search.Go(func() error {
			options.Hidden = hidden.Find(hidden.Input{Objects: m.objects, Profiles: m.Declared.Profiles})
			return nil
		})
	}
	var err error
	options.Coverage, err = m.assessBackups()
	if err = errors.Join(err, search.Wait()); err != nil {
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
