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

// Commands returns the tree of commands, for the reference and for checking the docs' examples.
func Commands() *cobra.Command {
	return (&app{Streams: Streams{Out: io.Discard, Err: io.Discard}, program: "squall"}).rootCommand()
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
	root.SetFlagErrorFunc(flagError)
	root.SetHelpFunc(a.help)
	addGroup(root, "Find and mend what breaks", a.checkCommand(), a.simulateCommand(), a.fixCommand(), a.driftCommand(), a.explainCommand())
	addGroup(root, "Look after the data", a.backupCommand(), a.replicaCommand(), a.stsCommand())
	addGroup(root, "Keep watch, and keep a record", a.serveCommand(), a.docsCommand(), a.snapshotCommand())
	a.addCompletion(withSubcommands(root, a.versionCommand()))
	return root
}
