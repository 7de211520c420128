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
	"github.com/squall-k8s/squall/internal/spelling"
)

type simulateOptions struct {
	modelInput
	output
	after, timeout time.Duration
	whileDraining  []string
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
  upgrade  one node at a time: drain, restart for --after, uncordon; with no target, all nodes

Targets, which fail together:
  node/NAME, zone/NAME, label/KEY=VALUE, all, workers (all but the control plane),
  and from the config DOMAIN/NAME (such as hypervisor/pve2) and external/NAME

Exit status: 0 whatever the outcome, unless you give --fail-on; 1 something is at or above that; 2 the failure could not be
simulated; 3 nothing is, but part of the input could not be read.` + inputHelp,
		Example: a.examples("simulate crash node/w1 --demo", "simulate drain node/w1 node/w2 --timeout 5m", "simulate delete zone/b -f cluster.json -o json",
			"simulate upgrade", "simulate crash node/w1 --while-draining node/w2"),
		Args: func(cmd *cobra.Command, args []string) error { return options.validate(cmd, args) },
		ValidArgsFunction: func(cmd *cobra.Command, args []string, prefix string) ([]cobra.Completion, cobra.ShellCompDirective) {
			return a.completeScenario(cmd.Context(), &options.modelInput, args, prefix)
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			return a.runSimulate(cmd.Context(), &options, sim.Mode(args[0]), args[1:])
		},
	}
	options.modelInput.addFlags(cmd)
	options.output.addFlags(cmd, finding.Never)
	addDuration(cmd.Flags(), &options.after, "after", sim.DefaultAfter, "for replace, reboot and upgrade: when the nodes join or return")
	cmd.Flags().StringArrayVar(&options.whileDraining, "while-draining", nil, "drain `TARGET` as the failure happens (repeatable)")
	addDuration(cmd.Flags(), &options.timeout, "timeout", sim.DefaultTimeout, "for drains: when to give up on a node; 0 waits for ever")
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
		return fmt.Errorf("%q is not a mode\n%s", args[0], spelling.Suggest(args[0], modeNames()))
	}
	if len(args) == 0 || len(args) == 1 && sim.Mode(args[0]) != sim.Upgrade {
		return fmt.Errorf("simulate needs a mode and a target, such as `crash node/w1`\nsee `%s --help`", cmd.CommandPath())
	}
	switch mode := sim.Mode(args[0]); {
	case cmd.Flags().Changed("after") && mode != sim.Replace && mode != sim.Reboot && mode != sim.Upgrade:
		return errors.New("--after applies only to replace, reboot and upgrade")
	case cmd.Flags().Changed("timeout") && !mode.Drains() && len(options.whileDraining) == 0:
		return errors.New("--timeout applies only to drain, upgrade and --while-draining")
	case mode.Drains() && len(options.whileDraining) > 0:
		return errors.New("--while-draining applies only to a failure, such as crash")
	}
	return nil
}

func (a *app) runSimulate(ctx context.Context, options *simulateOptions, mode sim.Mode, targets []string) error {
	models, err := a.load(ctx, &options.modelInput, targets...)
	if err != nil {
		return err
	} else if len(models) > 1 {
		return severalEnvironments(models, func(m model) string { return m.environment })
	}
	c := models[0].Cluster
	scenario, err := options.scenario(c, mode, targets)
	if unknown, ok := errors.AsType[*cluster.UnknownTargetError](err); ok {
		a.warnUnread(c.Problems) // the node may be in the part that was not read
		return fmt.Errorf("%w\n%s", err, spelling.Suggest(unknown.Target, unknown.Known))
	} else if err != nil {
		return err
	}
	result, err := a.simulate(ctx, c, scenario.Scenario)
	if err != nil {
		return err
	}
	if namespace := options.namespace(); namespace != "" {
		result.Narrow(c, namespace)
	}
	simulation := report.Simulation{Cluster: c, Scenario: scenario, Result: result, Namespace: options.namespace(), Stranded: models[0].Stranded}
	if options.format.isJSON() {
		err = report.SimulateJSON(a.Out, simulation)
	} else {
		err = report.SimulateText(a.Out, simulation, a.style(options.all))
	}
	if err != nil {
		return err
	}
	return a.conclude(&options.output, c.Problems, check.Worst(c, scenario, result))
}

func (a *app) simulate(ctx context.Context, c *cluster.Cluster, scenario sim.Scenario) (*sim.Result, error) {
	progress := a.newProgress()
	defer progress.clear()
	simulator := sim.New(c)
	simulator.Progress = func(order int, at time.Duration) {
		progress.show(fmt.Sprintf("simulating: %s into order of events %d", at.Round(time.Second), order+1))
	}
	return simulator.Narrate(ctx, scenario)
}

func (options *simulateOptions) scenario(c *cluster.Cluster, mode sim.Mode, targets []string) (*check.Scenario, error) {
	if len(targets) == 0 {
		targets = []string{cluster.AllTarget}
	}
	failing, err := c.Resolve(targets...)
	if err != nil {
		return nil, err
	}
	draining, err := c.Resolve(options.whileDraining...)
	if err != nil {
		return nil, err
	}
	if mode.Drains() && len(failing.Nodes) == 0 || len(draining.Nodes) == 0 && len(draining.Machines) > 0 {
		return nil, errors.New("only nodes can be drained, and the target holds none")
	}
	// A node cannot both fail and be drained, and to fail is the worse.
	drained := slices.DeleteFunc(draining.Nodes, func(n cluster.NodeID) bool { return slices.Contains(failing.Nodes, n) })
	if len(drained) == 0 && len(options.whileDraining) > 0 {
		return nil, errors.New("--while-draining names only nodes that fail")
	}
	return &check.Scenario{
		Scenario: sim.Scenario{Mode: mode, Extent: failing, Draining: drained, After: options.after, Timeout: options.timeout},
		Targets:  targets, DrainTargets: options.whileDraining, Scope: check.Chosen,
	}, nil
}

// completeScenario reads a saved cluster for its targets. A live one is too much to read at a keystroke.
func (a *app) completeScenario(ctx context.Context, in *modelInput, args []string, prefix string) ([]cobra.Completion, cobra.ShellCompDirective) {
	if len(args) == 0 {
		return modeNames(), cobra.ShellCompDirectiveNoFileComp
	}
	if in.demo || len(in.files) > 0 && !slices.Contains(in.files, "-") {
		in.fetch = false
		if models, err := a.load(ctx, in); err == nil {
			return models[0].Targets(strings.HasPrefix(prefix, "l")), cobra.ShellCompDirectiveNoFileComp
		}
	}
	return []string{"node/", "zone/", "label/", cluster.AllTarget, cluster.WorkersTarget}, cobra.ShellCompDirectiveNoFileComp | cobra.ShellCompDirectiveNoSpace
}
