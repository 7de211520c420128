package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/squall-k8s/squall/internal/check"
	"github.com/squall-k8s/squall/internal/cluster"
	"github.com/squall-k8s/squall/internal/finding"
	"github.com/squall-k8s/squall/internal/report"
	"github.com/squall-k8s/squall/internal/sim"
	"github.com/squall-k8s/squall/internal/timing"
)

type simulateOptions struct {
	input
	output
	after, timeout time.Duration
}

func (a *app) simulateCommand() *cobra.Command {
	var options simulateOptions
	cmd := &cobra.Command{
		Use:   "simulate MODE TARGET...",
		Short: "Show one failure step by step",
		Long: `Show what one failure does, with a timeline and the reason for each pod left waiting.

Modes:
  crash    the machines go silent and stay so
  delete   the machines are gone, with their disks and Node objects
  fence    crash, and the nodes get the out-of-service taint
  drain    cordon all targets, then drain each in name order
  replace  delete, and fresh nodes join after --after
  reboot   crash, and the same nodes return after --after

Targets, which fail together:
  node/NAME, zone/NAME, label/KEY=VALUE, all, workers (all but the control plane)` + inputHelp,
		Example: a.examples("simulate crash node/w1 --demo", "simulate drain node/w1 node/w2 --timeout 5m", "simulate delete zone/b -f cluster.json -o json"),
		Args:    func(cmd *cobra.Command, args []string) error { return options.validate(cmd, args) },
		ValidArgsFunction: func(cmd *cobra.Command, args []string, prefix string) ([]cobra.Completion, cobra.ShellCompDirective) {
			return a.completeScenario(cmd.Context(), &options.input, args, prefix)
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			return a.runSimulate(cmd.Context(), &options, sim.Mode(args[0]), args[1:])
		},
	}
	options.addModelFlags(cmd)
	options.output.addFlags(cmd, finding.Never)
	cmd.Flags().DurationVar(&options.after, "after", sim.DefaultAfter, "for replace and reboot: when the nodes join or return")
	cmd.Flags().DurationVar(&options.timeout, "timeout", sim.DefaultTimeout, "for drain: when to give up on a node; 0 waits for ever")
	return cmd
}

func modeNames() (names []string) {
	for _, mode := range sim.Modes() {
		names = append(names, string(mode))
	}
	return names
}

func (options *simulateOptions) validate(cmd *cobra.Command, args []string) error {
	if len(args) > 0 && !slices.Contains(modeNames(), args[0]) {
		return fmt.Errorf("%q is not a mode\n%s", args[0], suggest(args[0], modeNames()))
	}
	if len(args) < 2 {
		return fmt.Errorf("simulate needs a mode and a target, such as `crash node/w1`\nsee `%s --help`", cmd.CommandPath())
	}
	switch mode := sim.Mode(args[0]); {
	case min(options.after, options.timeout) < 0 || max(options.after, options.timeout) > timing.Longest:
		return errors.New("--after and --timeout must lie between 0 and ten years")
	case cmd.Flags().Changed("after") && mode != sim.Replace && mode != sim.Reboot:
		return errors.New("--after applies only to replace and reboot")
	case cmd.Flags().Changed("timeout") && mode != sim.Drain:
		return errors.New("--timeout applies only to drain")
	}
	return nil
}

func (a *app) runSimulate(ctx context.Context, options *simulateOptions, mode sim.Mode, targets []string) error {
	c, err := a.load(ctx, &options.input)
	if err != nil {
		return err
	}
	nodes, err := c.Resolve(targets...)
	if unknown, ok := errors.AsType[*cluster.UnknownTargetError](err); ok {
		a.warnUnread(c.Problems) // the node may be in the part that was not read
		return fmt.Errorf("%w\n%s", err, suggest(unknown.Target, unknown.Known))
	} else if err != nil {
		return err
	}
	scenario := &check.Scenario{Scenario: sim.Scenario{Mode: mode, Nodes: nodes, After: options.after, Timeout: options.timeout}, Targets: targets, Scope: check.Chosen}
	result, err := sim.New(c).Narrate(ctx, scenario.Scenario)
	if err != nil {
		return err
	}
	if namespace := options.namespace(); namespace != "" {
		result.Narrow(c, namespace)
	}
	simulation := report.Simulation{Cluster: c, Scenario: scenario, Result: result, Namespace: options.namespace()}
	if options.format.isJSON() {
		err = report.SimulateJSON(a.Out, simulation)
	} else {
		err = report.SimulateText(a.Out, simulation, a.style(options.all))
	}
	if err != nil {
		return err
	}
	return a.conclude(&options.output, c, check.Worst(c, scenario, result))
}

// completeScenario reads a saved cluster for its targets. A live one is too much to read at a keystroke.
func (a *app) completeScenario(ctx context.Context, in *input, args []string, prefix string) ([]cobra.Completion, cobra.ShellCompDirective) {
	if len(args) == 0 {
		return modeNames(), cobra.ShellCompDirectiveNoFileComp
	}
	if in.demo || len(in.files) > 0 && !slices.Contains(in.files, "-") {
		if c, err := a.load(ctx, in); err == nil {
			return c.Targets(strings.HasPrefix(prefix, "l")), cobra.ShellCompDirectiveNoFileComp
		}
	}
	return []string{"node/", "zone/", "label/", cluster.AllTarget, cluster.WorkersTarget}, cobra.ShellCompDirectiveNoFileComp | cobra.ShellCompDirectiveNoSpace
}
