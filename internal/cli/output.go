package cli

import (
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/squall-k8s/squall/internal/check"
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

// addFormat offers text and JSON, unless it is given a list.
func addFormat(cmd *cobra.Command, formats ...string) *choice {
	if len(formats) == 0 {
		formats = []string{"text", "json"}
	}
	return addChoice(cmd, "output", "o", "text", formats, "output `FORMAT`")
}

func (c *choice) isJSON() bool { return c.value == "json" }

// output is the flags of commands that report findings.
type output struct {
	format, failOn *choice
	all            bool
}

func (out *output) addFlags(cmd *cobra.Command, failOn finding.Severity, formats ...string) {
	out.format = addFormat(cmd, formats...)
	out.failOn = addChoice(cmd, "fail-on", "", failOn.String(), finding.SeverityNames(), "exit 1 on a finding at or above `SEVERITY`")
	cmd.Flags().BoolVar(&out.all, "all", false, "in text, list everything rather than the first few of each kind")
}

func (out *output) threshold() finding.Severity { return finding.SeverityNamed(out.failOn.value) }

func (a *app) checkStyle(out *output) report.Style {
	style := a.style(out.all)
	style.FailOn, style.Version = out.threshold(), currentVersion().Version
	return style
}

// reportCheck writes the reports of all environments, and returns what decides the exit status.
func (a *app) reportCheck(out *output, reports []*check.Report) error {
	if err := report.Check(a.Out, out.format.value, reports, a.checkStyle(out)); err != nil {
		return err
	}
	var worst finding.Severity
	var problems []object.Problem
	for _, r := range reports {
		worst, problems = max(worst, r.Worst()), append(problems, r.Cluster.Problems...)
	}
	return a.conclude(out, problems, worst)
}

// conclude returns what decides the exit status. Every format but text goes to a program, so whoever watches is told
// of unread input too.
func (a *app) conclude(out *output, problems []object.Problem, worst finding.Severity) error {
	if out.format.value != "text" {
		a.warnUnread(problems)
	}
	switch {
	case worst >= out.threshold():
		return errFindings
	case len(problems) > 0:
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
	dir, _ := os.Getwd() // without it, paths stay as they were given
	return report.Style{Program: a.program, Dir: dir, Width: width, All: all, Colour: width > 0 && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"}
}

func (a *app) warnUnread(problems []object.Problem) {
	// Environments that share a file each have its problems.
	told := map[string]bool{}
	for _, problem := range problems {
		if message := "could not read " + problem.Where() + ": " + problem.Cause; !told[message] {
			told[message] = true
			a.warn(message)
		}
	}
}
