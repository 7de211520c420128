package cli

import (
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/squall-k8s/squall/internal/cluster"
	"github.com/squall-k8s/squall/internal/finding"
	"github.com/squall-k8s/squall/internal/object"
	"github.com/squall-k8s/squall/internal/report"
)

// choice is a flag that takes one of a few words.
type choice struct {
	value   string
	allowed []string
}

func (c *choice) String() string { return c.value }
func (c *choice) Type() string   { return "string" }

func (c *choice) Set(value string) error {
	if !slices.Contains(c.allowed, value) {
		return fmt.Errorf("want one of %s", strings.Join(c.allowed, ", "))
	}
	c.value = value
	return nil
}

func addChoice(cmd *cobra.Command, name, shorthand, value string, allowed []string, usage string) *choice {
	c := &choice{value, allowed}
	cmd.Flags().VarP(c, name, shorthand, usage+": "+strings.Join(allowed, ", "))
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc(name, cobra.FixedCompletions(allowed, cobra.ShellCompDirectiveNoFileComp)))
	return c
}

func addFormat(cmd *cobra.Command) *choice {
	return addChoice(cmd, "output", "o", "text", []string{"text", "json"}, "output `FORMAT`")
}

func (c *choice) isJSON() bool { return c.value == "json" }

// output is the flags of commands that report findings.
type output struct {
	format, failOn *choice
	all            bool
}

func (out *output) addFlags(cmd *cobra.Command, failOn finding.Severity) {
	out.format = addFormat(cmd)
	out.failOn = addChoice(cmd, "fail-on", "", failOn.String(), finding.SeverityNames(), "exit 1 on a finding at or above `SEVERITY`")
	cmd.Flags().BoolVar(&out.all, "all", false, "in text, list everything rather than the first few of each kind")
}

// conclude returns what decides the exit status. JSON goes to a program, so whoever watches is told of unread input too.
func (a *app) conclude(out *output, c *cluster.Cluster, worst finding.Severity) error {
	if out.format.isJSON() {
		a.warnUnread(c.Problems)
	}
	switch {
	case worst >= finding.SeverityNamed(out.failOn.value):
		return errFindings
	case len(c.Problems) > 0:
		return errIncomplete
	}
	return nil
}

// terminalWidth returns 0 if w is not a terminal.
func terminalWidth(w io.Writer) int {
	file, ok := w.(*os.File)
	if !ok || !term.IsTerminal(int(file.Fd())) {
		return 0
	}
	if width, _, err := term.GetSize(int(file.Fd())); err == nil && width > 0 {
		return width
	}
	return 80
}

func (a *app) style(all bool) report.Style {
	width := terminalWidth(a.Out)
	return report.Style{Program: a.program, Width: width, All: all, Colour: width > 0 && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"}
}

func (a *app) warnUnread(problems []object.Problem) {
	for _, problem := range problems {
		a.warn("could not read " + problem.Where() + ": " + problem.Cause)
	}
}
