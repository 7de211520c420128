package cli

import (
	"cmp"
	"context"
	"slices"

	"github.com/spf13/cobra"

	"github.com/squall-k8s/squall/internal/admit"
	"github.com/squall-k8s/squall/internal/backup/coverage"
	"github.com/squall-k8s/squall/internal/check"
	"github.com/squall-k8s/squall/internal/declared"
	"github.com/squall-k8s/squall/internal/finding"
	"github.com/squall-k8s/squall/internal/object"
	"github.com/squall-k8s/squall/internal/plan"
	"github.com/squall-k8s/squall/internal/report"
	"github.com/squall-k8s/squall/internal/source/tree"
)

type coverageOptions struct {
	modelInput
	output
}

func (a *app) backupCoverageCommand() *cobra.Command {
	var options coverageOptions
	cmd := &cobra.Command{
		Use:   "coverage",
		Short: "Tell, for every claim, whether a backup holds its data",
		Long: `Tell, for every claim, whether its data is copied off its storage, has only a snapshot in place, or has no
copy, and why. The evidence is what Velero, Longhorn and CloudNativePG record of each volume, and never that a
backup says Completed. A copy is stale past twice its schedule's interval, or past an RPO in the config.

Exit status: 0 nothing is at or above --fail-on; 1 something is; 2 the backups could not be judged;
3 nothing is, but part of the input could not be read.` + inputHelp,
		Example:           a.examples("backup coverage", "backup coverage --demo", "backup coverage -n shop -o json", "backup coverage -f cluster.json --fail-on critical"),
		Args:              noArguments,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE:              func(cmd *cobra.Command, _ []string) error { return a.runCoverage(cmd.Context(), &options) },
	}
	options.input.addFlags(cmd, "report on this `NAMESPACE` only")
	addConfigFlag(cmd, &options.config)
	options.output.addFlags(cmd, finding.High, report.Formats()...)
	return cmd
}

func (a *app) runCoverage(ctx context.Context, options *coverageOptions) error {
	settings, err := options.settings()
	if err != nil {
		return err
	}
	in, err := a.readForCoverage(ctx, &options.modelInput, settings)
	if err != nil {
		return err
	}
	if in.Cluster, err = coverage.Model(in.Objects, settings); err != nil {
		return err
	}
	assessed, namespace := coverage.Assess(in), options.namespace()
	if !slices.ContainsFunc(assessed.Volumes, func(v *coverage.Volume) bool { return v.Namespace == namespace }) {
		if err := checkNamespace([]model{{Model: plan.Model{Cluster: in.Cluster}}}, namespace); err != nil {
			return err
		}
	}
	result, style := check.Coverage(in.Cluster, assessed, namespace), a.style(options.all)
	style.FailOn, style.Version = options.threshold(), currentVersion().Version
	if err := report.Coverage(a.Out, options.format.value, result, style); err != nil {
		return err
	}
	return a.conclude(&options.output, in.Cluster.Problems, result.Worst())
}

// readForCoverage takes files as they are. Where a check would make up pods for them, there would be no evidence.
func (a *app) readForCoverage(ctx context.Context, in *modelInput, settings declared.Settings) (coverage.Input, error) {
	if len(in.files) == 0 {
		set := new(object.Set)
		return coverage.Input{Objects: set}, a.read(ctx, &in.input, set)
	}
	environments, err := a.render(ctx, in, in.files, settings, a.treeOptions(in, "", false))
	if err != nil {
		return coverage.Input{}, err
	}
	if len(environments) > 1 {
		return coverage.Input{}, severalEnvironments(environments, func(e tree.Environment[*admit.Input]) string { return e.Name })
	}
	files := environments[0].Sink
	return coverage.Input{Objects: files.Set(), Manifests: !files.Running() && !coverage.Saved(files.Set())}, holdsObjects(in.files, files)
}

// assessBackups returns nil for manifests. It must come before the model lets go of its objects.
func (m *model) assessBackups() (*coverage.Report, error) {
	switch {
	case m.objects != nil:
		return coverage.Assess(coverage.Input{Objects: m.objects, Cluster: cmp.Or(m.today, m.Cluster)}), nil
	case m.written == nil:
		return nil, nil
	}
	c, err := coverage.Model(m.written, m.Declared)
	if err != nil {
		return nil, err
	}
	return coverage.Assess(coverage.Input{Objects: m.written, Cluster: c}), nil
}
