package cli

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/squall-k8s/squall/internal/report"
)

// proseWidth keeps paragraphs readable on a wide terminal and in a pager.
const proseWidth = 100

func (a *app) proseWidth() int { return min(cmp.Or(terminalWidth(a.Out), proseWidth), proseWidth) }

func (a *app) examples(lines ...string) string {
	return "  " + a.program + " " + strings.Join(lines, "\n  "+a.program+" ")
}

// addGroup adds commands under one heading of the root's help.
func addGroup(root *cobra.Command, title string, commands ...*cobra.Command) {
	root.AddGroup(&cobra.Group{ID: title, Title: title})
	for _, cmd := range commands {
		cmd.GroupID = title
	}
	root.AddCommand(commands...)
}

// addHelpCommands has cobra add its own two now, so that they refuse a mistake as the others do.
func addHelpCommands(root *cobra.Command) {
	root.InitDefaultHelpCmd()
	root.InitDefaultCompletionCmd()
	for _, cmd := range root.Commands() {
		switch cmd.Name() {
		case "completion":
			withSubcommands(cmd).Short = "Print the completion script for bash, zsh, fish or PowerShell"
		case "help":
			cmd.Short = "Show the help of a command"
			cmd.Args = func(_ *cobra.Command, args []string) error {
				if topic, rest, _ := root.Find(args); topic.HasSubCommands() {
					return knownCommand(topic, rest)
				}
				return nil
			}
		}
	}
}

// help reflows each paragraph to the terminal, but for those with indented lines.
func (a *app) help(cmd *cobra.Command, _ []string) {
	var sections []string
	for paragraph := range strings.SplitSeq(strings.TrimSpace(cmp.Or(cmd.Long, cmd.Short+".")), "\n\n") {
		if !strings.Contains(paragraph, "\n  ") && !strings.HasPrefix(paragraph, "\t") {
			paragraph = strings.Join(report.Wrap(strings.ReplaceAll(paragraph, "\n", " "), a.proseWidth()), "\n")
		}
		sections = append(sections, paragraph)
	}
	add := func(title, body string) {
		if body != "" {
			sections = append(sections, title+":\n"+strings.TrimRight(body, " \n"))
		}
	}
	if cmd.HasAvailableSubCommands() {
		add("Usage", "  "+cmd.CommandPath()+" COMMAND")
	} else {
		add("Usage", "  "+cmd.UseLine())
	}
	add("Examples", cmd.Example)
	others := "Commands"
	for _, group := range cmd.Groups() {
		add(group.Title, commandList(cmd, group.ID))
		others = "Other commands"
	}
	add(others, commandList(cmd, ""))
	add("Flags", cmd.LocalFlags().FlagUsagesWrapped(terminalWidth(a.Out)))
	if cmd.HasAvailableSubCommands() {
		sections = append(sections, "For more, run `"+cmd.CommandPath()+" COMMAND --help`.")
	}
	fmt.Fprintln(a.Out, strings.Join(sections, "\n\n"))
}

func commandList(parent *cobra.Command, group string) string {
	var list strings.Builder
	for _, cmd := range parent.Commands() {
		if cmd.GroupID == group && !cmd.Hidden {
			fmt.Fprintf(&list, "  %-12s%s\n", cmd.Name(), cmd.Short)
		}
	}
	return list.String()
}
