package cli

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/squall-k8s/squall/internal/atomicfile"
	"github.com/squall-k8s/squall/internal/check"
	"github.com/squall-k8s/squall/internal/finding"
	"github.com/squall-k8s/squall/internal/fix"
	"github.com/squall-k8s/squall/internal/object"
	"github.com/squall-k8s/squall/internal/report"
	"github.com/squall-k8s/squall/internal/spelling"
)

type fixOptions struct {
	modelInput
	output
	rules []string
	write bool
	out   string
}

func (a *app) fixCommand() *cobra.Command {
	var options fixOptions
	cmd := &cobra.Command{
		Use:   "fix [[KIND/]NAME...]",
		Short: "Find the changes that remove findings, and verify each by simulation",
		Long: `Find the smallest change that removes each finding, and keep it only if simulation shows the finding gone and
nothing else worse. Print it as a diff: of your manifests, kustomizations or chart values, or for a cluster as patch files
with the kubectl lines that apply them. It never writes to a cluster.

Exit status: 0 nothing that is left is at or above --fail-on; 1 something is; 2 the changes could not be found or written;
3 nothing is, but part of the input could not be read.` + inputHelp,
		Example: a.examples("fix --demo", "fix -f manifests/", "fix -f manifests/ --write frontend",
			"fix -f chart/ --values prod.yaml --topology 3x1", "fix -n shop --rule drain-blocked"),
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE:              func(cmd *cobra.Command, names []string) error { return a.runFix(cmd.Context(), &options, names) },
	}
	options.modelInput.addFlags(cmd)
	options.output.addFlags(cmd, finding.High)
	flags := cmd.Flags()
	flags.BoolVar(&options.write, "write", false, "write the files, rather than print a diff")
	flags.StringVar(&options.out, "out", "squall-fix", "for a cluster, write the patch files into `DIR`")
	flags.StringSliceVar(&options.rules, "rule", nil, "mend only the findings of this `RULE` (repeatable)")
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc("rule", cobra.FixedCompletions(finding.Rules(), cobra.ShellCompDirectiveNoFileComp)))
	return cmd
}

func (a *app) runFix(ctx context.Context, options *fixOptions, names []string) error {
	for _, name := range options.rules {
		doc, err := lookupRule(name)
		if err != nil {
			return err
		}
		// Its trials do not look for these, so it would say that there is nothing to mend.
		if r := doc.Rule; r.IsBackup() || r.IsDrift() || r == finding.EtcdUnhealthy || r == finding.ValuesUnused {
			return fmt.Errorf("fix does not judge or mend %s\nsee `%s explain %[1]s` for what to do", name, a.program)
		}
	}
	progress := a.newProgress()
	defer progress.clear()
	source, err := a.openFixSource(ctx, &options.modelInput, progress)
	if err != nil {
		return err
	}
	if err := checkNames(names, source.today); err != nil {
		return err
	}
	result, err := fix.Run(ctx, source, source.today, fix.Options{
		Wants: func(f *check.Finding) bool {
			return (len(options.rules) == 0 || slices.Contains(options.rules, string(f.Rule))) && (len(options.with) == 0 || f.Origin.File != "") &&
				(len(names) == 0 || slices.ContainsFunc(names, func(name string) bool { return isNamed(name, f.Kind, f.Name) })) &&
				(options.namespace() == "" || f.Namespace == options.namespace())
		},
		Progress: func(trial int) { progress.show(fmt.Sprintf("simulating the changes: trial %d", trial)) },
	})
	if err != nil {
		return err
	}
	delivery, err := source.delivery(options.out)
	if err != nil {
		return err
	}
	if delivery.Written = options.write; options.write {
		if len(delivery.Commands) > 0 {
			if err := os.MkdirAll(options.out, 0o750); err != nil {
				return err
			}
		}
		if _, err := atomicfile.Replace(delivery.Files...); err != nil {
			return err
		}
	}
	progress.clear()
	if err := report.Fix(a.Out, options.format.isJSON(), result, delivery, a.style(options.all)); err != nil {
		return err
	}
	var worst finding.Severity
	var problems []object.Problem
	for _, left := range result.Left {
		worst = max(worst, left.Severity)
	}
	for _, r := range result.After {
		problems = append(problems, r.Cluster.Problems...)
	}
	return a.conclude(&options.output, problems, worst)
}

// isNamed takes NAME or KIND/NAME.
func isNamed(text, kind, name string) bool {
	return text == name || strings.EqualFold(text, kind+"/"+name)
}

// checkNames keeps a misspelt workload, or a file that was named without -f, from passing for one with no faults.
func checkNames(names []string, reports []*check.Report) error {
	for _, name := range names {
		var known []string
		found := false
		for _, r := range reports {
			for i := range r.Cluster.Workloads {
				if w := &r.Cluster.Workloads[i]; r.Covers(w.Namespace) {
					known, found = append(known, strings.ToLower(w.Kind)+"/"+w.Name), found || isNamed(name, w.Kind, w.Name)
				}
			}
		}
		if !found {
			return fmt.Errorf("there is no workload %q; files are named with -f\n%s", name, spelling.Suggest(name, slices.Compact(slices.Sorted(slices.Values(known)))))
		}
	}
	return nil
}
