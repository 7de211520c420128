// Package cli is squall's commands: flags and wiring, one file for each.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/squall-k8s/squall/internal/report"
)

// The exit statuses.
const (
	exitOK = iota
	// exitFindings: something is at or above --fail-on.
	exitFindings
	// exitFailed: the job could not be done.
	exitFailed
	// exitIncomplete: nothing is at or above --fail-on, but part of the input could not be read.
	exitIncomplete
)

// These end a command that has said all there is to say.
var (
	errFindings   = errors.New("findings at or above --fail-on")
	errIncomplete = errors.New("part of the input could not be read")
)

// Streams are a process's standard streams.
type Streams struct {
	In       io.Reader
	Out, Err io.Writer
}

// app is what every command shares.
type app struct {
	Streams
	// program is "squall", or "kubectl squall" when it runs as a plugin.
	program string
}

// Run runs the command line args, whose first element is the program, and returns the exit status.
func Run(ctx context.Context, args []string, streams Streams) int {
	program, args := invocation(args)
	a := &app{streams, program}
	root := a.rootCommand()
	a.addCompletion(root)
	root.SetArgs(args)
	switch err := root.ExecuteContext(ctx); {
	case err == nil:
		return exitOK
	case errors.Is(err, errFindings):
		return exitFindings
	case errors.Is(err, errIncomplete):
		return exitIncomplete
	default:
		a.warn(err.Error())
		return exitFailed
	}
}

// warn writes a message, which may quote the input, to standard error.
func (a *app) warn(message string) {
	prefix := "squall: "
	for line := range strings.SplitSeq(strings.TrimSpace(message), "\n") {
		if line = strings.TrimSpace(line); line != "" {
			fmt.Fprintln(a.Err, prefix+report.Printable(line))
			prefix = "  "
		}
	}
}

func (a *app) rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "squall",
		Short: "Tell what breaks when a node or zone fails, before it does",
		Long: `squall tells what breaks when a node dies, a zone goes dark or a drain empties a machine:
which workloads stop, for how long, whether data is lost, and why. Only sts changes a cluster.`,
		Example:       a.examples("check --demo", "check", "simulate crash node/w1"),
		Annotations:   map[string]string{cobra.CommandDisplayNameAnnotation: a.program},
		Version:       currentVersion().Version,
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.SetIn(a.In)
	root.SetOut(a.Out)
	root.SetErr(a.Err)
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w\nsee `%s --help`", err, cmd.CommandPath())
	})
	root.AddCommand(a.checkCommand(), a.simulateCommand(), a.fixCommand(), a.driftCommand(), a.stsCommand(), a.backupCommand(), a.replicaCommand(),
		a.docsCommand(), a.explainCommand(), a.snapshotCommand(), a.versionCommand())
	return root
}

// withSubcommands makes a misspelt subcommand an error. Cobra would print the help and succeed, and so would a cron job.
func withSubcommands(group *cobra.Command, commands ...*cobra.Command) *cobra.Command {
	group.AddCommand(commands...)
	group.Args = cobra.NoArgs
	group.RunE = func(cmd *cobra.Command, _ []string) error { return cmd.Help() }
	return group
}

func (a *app) examples(lines ...string) string {
	return "  " + a.program + " " + strings.Join(lines, "\n  "+a.program+" ")
}

// noArguments catches a file that was named without -f, which would otherwise send the command to the live cluster.
func noArguments(cmd *cobra.Command, args []string) error {
	if len(args) > 0 {
		return fmt.Errorf("%s takes no arguments, but got %q\nto read a saved cluster, use -f PATH", cmd.Name(), args[0])
	}
	return nil
}
