package cli

import (
	"context"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/squall-k8s/squall/internal/config"
	"github.com/squall-k8s/squall/internal/drift"
	"github.com/squall-k8s/squall/internal/finding"
	"github.com/squall-k8s/squall/internal/object"
	"github.com/squall-k8s/squall/internal/report"
	"github.com/squall-k8s/squall/internal/source/whole"
	"github.com/squall-k8s/squall/internal/spelling"
)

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
		Use:   "drift [--repo DIR]",
		Short: "Compare Git with the cluster, and the cluster with itself",
		Long: `Report sizes and settings that never reached the pods or claims, fields that were changed or added by hand,
objects that are missing or come from no source, paths that nothing applies, and volumes that nothing uses.
It changes nothing. With no --repo, it holds only the cluster against itself.

Exit status: 0 nothing is at or above --fail-on; 1 something is; 2 the comparison could not be done;
3 nothing is, but part of the input could not be read or rendered.` + inputHelp,
		Example:           a.examples("drift --demo", "drift --repo .", "drift --repo . --fail-on medium -o markdown", "drift --repo deploy/ -f cluster.json --show-ignored"),
		Args:              takesNoArguments("name the repository with --repo DIR, and a saved cluster with -f PATH"),
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE:              func(cmd *cobra.Command, _ []string) error { return a.runDrift(cmd.Context(), &options) },
	}
	options.input.addFlags(cmd, "report on this `NAMESPACE` only")
	options.repositoryInput.addFlags(cmd)
	options.output.addFlags(cmd, finding.High, report.Formats()...)
	addConfigFlag(cmd, &options.config)
	cmd.Flags().BoolVar(&options.showIgnored, "show-ignored", false, "also list what ignoreDifferences hides, and what controllers own")
	return cmd
}

func (a *app) runDrift(ctx context.Context, options *driftOptions) error {
	if err := options.validate(options.demo); err != nil {
		return err
	}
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
	if err := checkDriftNamespace(cluster, result); err != nil {
		return err
	}
	style := a.style(options.all)
	style.FailOn, style.Version = options.threshold(), currentVersion().Version
	if err := report.Drift(a.Out, options.format.value, result, options.showIgnored, style); err != nil {
		return err
	}
	return a.conclude(&options.output, result.Problems, result.Worst())
}

// checkDriftNamespace keeps a misspelt namespace from passing for one with no drift. One that only Git has shows as
// missing objects, or as objects that were not compared.
func checkDriftNamespace(cluster *whole.Cluster, result *drift.Report) error {
	if result.Namespace == "" || len(result.Findings)+len(result.Waived)+len(result.Omissions)+len(result.Problems) > 0 {
		return nil
	}
	var known []string
	for _, o := range cluster.Objects() {
		if o.Is(object.Namespaces) {
			known = append(known, o.Name)
		} else if o.Namespace != "" {
			known = append(known, o.Namespace)
		}
	}
	if slices.Contains(known, result.Namespace) {
		return nil
	}
	return fmt.Errorf("nothing was read from namespace %q\n%s", result.Namespace, spelling.Suggest(result.Namespace, slices.Compact(slices.Sorted(slices.Values(known)))))
}
