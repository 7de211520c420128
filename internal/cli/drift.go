package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/squall-k8s/squall/internal/config"
	"github.com/squall-k8s/squall/internal/demo"
	"github.com/squall-k8s/squall/internal/drift"
	"github.com/squall-k8s/squall/internal/finding"
	"github.com/squall-k8s/squall/internal/report"
	"github.com/squall-k8s/squall/internal/source/tree"
	"github.com/squall-k8s/squall/internal/source/whole"
)

// repositoryInput is the flags that say which repository to compare, and how to render it.
type repositoryInput struct {
	repo, environment   string
	values, set         []string
	fetch, helmReleases bool
}

func (in *repositoryInput) addFlags(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&in.repo, "repo", "", "compare with the manifests, charts and GitOps objects in `DIR`")
	flags.StringVar(&in.environment, "environment", "", "of several clusters in the repository, take `NAME` (default: the one most like this cluster)")
	flags.StringArrayVar(&in.values, "values", nil, "give a chart the values in `FILE` (repeatable)")
	flags.StringArrayVar(&in.set, "set", nil, "give a chart a value, as `KEY=VALUE` (repeatable)")
	flags.BoolVar(&in.fetch, "fetch", false, "download remote charts and bases, and cache them")
	flags.BoolVar(&in.helmReleases, "helm-releases", false, "read Helm's release Secrets, and compare with them where a chart is not at hand")
}

type driftOptions struct {
	input
	repositoryInput
	output
	config      string
	showIgnored bool
}

func (a *app) driftCommand() *cobra.Command {
	var options driftOptions
	cmd := &cobra.Command{
		Use:   "drift --repo DIR",
		Short: `Find what "Synced" hides: Git against the cluster, and the cluster against itself`,
		Long: `Report sizes and settings that never reached the pods or claims, fields that were changed or added by hand,
objects that are missing or come from no source, paths that nothing applies, and volumes that nothing uses.
It changes nothing. With no --repo, it holds only the cluster against itself.

Exit status: 0 nothing is at or above --fail-on; 1 something is; 2 the comparison could not be done;
3 nothing is, but part of the input could not be read or rendered.` + inputHelp,
		Example:           a.examples("drift --demo", "drift --repo .", "drift --repo . --fail-on medium -o markdown", "drift --repo deploy/ -f cluster.json --show-ignored"),
		Args:              noRepositoryArgument,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE:              func(cmd *cobra.Command, _ []string) error { return a.runDrift(cmd.Context(), &options) },
	}
	options.input.addFlags(cmd, "report on this namespace only")
	options.repositoryInput.addFlags(cmd)
	options.output.addFlags(cmd, finding.High, report.Formats()...)
	addConfigFlag(cmd, &options.config)
	cmd.Flags().BoolVar(&options.showIgnored, "show-ignored", false, "also list what ignoreDifferences hides, and what controllers own")
	return cmd
}

func noRepositoryArgument(cmd *cobra.Command, args []string) error {
	if len(args) > 0 {
		return fmt.Errorf("%s takes no arguments, but got %q\nname the repository with --repo DIR, and a saved cluster with -f PATH", cmd.Name(), args[0])
	}
	return nil
}

func (a *app) runDrift(ctx context.Context, options *driftOptions) error {
	settings, err := config.Load(options.config)
	if err != nil {
		return err
	}
	cluster, err := a.readWhole(ctx, &options.input, &options.repositoryInput)
	if err != nil {
		return err
	}
	result, err := a.findDrift(ctx, &options.input, &options.repositoryInput, cluster, drift.Options{Settings: settings, Namespace: options.namespace()})
	if err != nil {
		return err
	}
	style := a.style(options.all)
	style.FailOn, style.Version = options.threshold(), currentVersion().Version
	if err := report.Drift(a.Out, options.format.value, result, options.showIgnored, style); err != nil {
		return err
	}
	return a.conclude(&options.output, result.Problems, result.Worst())
}

// readWhole looks for the repository first, so that a mistyped path does not cost the reading of a large cluster.
func (a *app) readWhole(ctx context.Context, in *input, repository *repositoryInput) (*whole.Cluster, error) {
	if _, err := os.Stat(repository.repo); repository.repo != "" && err != nil {
		return nil, fmt.Errorf("--repo %s: %w", repository.repo, errors.Unwrap(err))
	}
	cluster := &whole.Cluster{HelmReleases: repository.helmReleases}
	if err := a.readAny(ctx, in, cluster, cluster.ReadLive); err != nil {
		return nil, err
	}
	if cluster.Empty() {
		lines := []string{"nothing could be read from " + strings.Join(in.files, ", ")}
		if len(in.files) == 0 {
			lines = []string{"nothing could be read from the cluster", "if your rights cover one namespace, name it with -n"}
		}
		return nil, errors.New(strings.Join(append(lines, problemLines(cluster.Coverage().Problems())...), "\n"))
	}
	return cluster, nil
}

func (a *app) findDrift(ctx context.Context, in *input, repository *repositoryInput, cluster *whole.Cluster, options drift.Options) (*drift.Report, error) {
	dir := repository.repo
	if in.demo && dir == "" {
		scratch, err := os.MkdirTemp("", "squall-demo-")
		if err != nil {
			return nil, fmt.Errorf("write the demo's repository: %w", err)
		}
		defer os.RemoveAll(scratch)
		if dir, err = demo.WriteRepository(scratch); err != nil {
			return nil, err
		}
		options.Beneath = scratch
	}
	if options.Environment = repository.environment; dir == "" {
		return drift.Run(ctx, cluster, nil, options)
	}
	progress := a.newProgress()
	defer progress.clear()
	progress.show("reading " + dir)
	rendered, err := tree.ReadRepository(ctx, dir, drift.Wiring(cluster), tree.Options{
		Values: repository.values, Set: repository.set, Namespace: options.Namespace,
		KubeVersion: cluster.Version(), APIVersions: cluster.APIVersions(), Releases: drift.Releases(cluster),
		Fetch: repository.fetch, CacheDir: cacheDir(),
	})
	if err != nil {
		return nil, err
	}
	return drift.Run(ctx, cluster, &rendered, options)
}
