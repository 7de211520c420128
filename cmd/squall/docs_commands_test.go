package main

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/squall-k8s/squall/internal/cli"
)

// leaves returns the commands that do a job, in the order of the root's help. The shells of completion count as one.
func leaves(cmd *cobra.Command) (all []*cobra.Command) {
	if !cmd.HasSubCommands() || cmd.Name() == "completion" {
		return []*cobra.Command{cmd}
	}
	for _, group := range append(slices.Clone(cmd.Groups()), &cobra.Group{}) {
		for _, sub := range cmd.Commands() {
			if sub.GroupID == group.ID && sub.IsAvailableCommand() {
				all = append(all, leaves(sub)...)
			}
		}
	}
	return all
}

func commandName(cmd *cobra.Command) string { return strings.TrimPrefix(cmd.CommandPath(), "squall ") }

func TestCommandReference(t *testing.T) {
	commands := leaves(cli.Commands())
	var page strings.Builder
	page.WriteString("# Reference\n\n`squall COMMAND --help` prints the same text. `make generate` writes this page from the code.\n" +
		"[Commands and output](commands.md) has what the commands share, and the formats that they write.\n\n| Command | Job |\n|---|---|\n")
	for _, cmd := range commands {
		fmt.Fprintf(&page, "| [`%s`](#%s) | %s |\n", commandName(cmd), strings.ReplaceAll(commandName(cmd), " ", "-"), cmd.Short)
	}
	for _, cmd := range commands {
		describeCommand(&page, cmd)
	}
	holdGenerated(t, "../../docs/reference.md", page.String())
}

func describeCommand(page *strings.Builder, cmd *cobra.Command) {
	fmt.Fprintf(page, "\n## %s\n\n`%s`\n", commandName(cmd), strings.TrimSuffix(cmd.UseLine(), " [flags]"))
	text := cmd.Long
	if text == "" {
		text = cmd.Short + "."
	}
	for paragraph := range strings.SplitSeq(strings.TrimSpace(text), "\n\n") {
		if title, list, _ := strings.Cut(paragraph, "\n"); strings.HasPrefix(list, "  ") {
			fmt.Fprintf(page, "\n%s\n\n```text\n%s\n```\n", title, list)
		} else {
			fmt.Fprintf(page, "\n%s\n", withCodeSpans(paragraph))
		}
	}
	if cmd.Example != "" {
		fmt.Fprintf(page, "\n```sh\n%s\n```\n", strings.ReplaceAll(strings.TrimPrefix(cmd.Example, "  "), "\n  ", "\n"))
	}
	header := "\n| Flag | Default | Effect |\n|---|---|---|\n"
	cmd.LocalFlags().VisitAll(func(flag *pflag.Flag) {
		if flag.Hidden {
			return
		}
		placeholder, usage := pflag.UnquoteUsage(flag)
		name, byDefault := strings.TrimSpace("--"+flag.Name+" "+placeholder), ""
		if flag.Shorthand != "" {
			name = "-" + flag.Shorthand + ", " + name
		}
		if !slices.Contains([]string{"", "0", "false", "[]"}, flag.DefValue) {
			byDefault = "`" + flag.DefValue + "`"
		}
		cell := strings.NewReplacer("|", `\|`).Replace
		fmt.Fprintf(page, "%s| `%s` | %s | %s |\n", header, cell(name), byDefault, cell(withCodeSpans(usage)))
		header = ""
	})
}

// technical matches a code span, or a word that Markdown could take for markup or a link.
var technical = regexp.MustCompile("`[^`]*`|\\B--?[a-z][a-z0-9-]*|[^\\s(]*[_~$<*][^\\s]*[\\w/>]|\\w+://(?:\\S*[\\w/])?")

func withCodeSpans(text string) string {
	return technical.ReplaceAllStringFunc(text, func(word string) string { return "`" + strings.Trim(word, "`") + "`" })
}

// The commands are one product only if their help and their flags follow the same rules.
func TestCommandsAgree(t *testing.T) {
	shorthands := map[string]string{}
	for _, cmd := range leaves(cli.Commands()) {
		name := commandName(cmd)
		if trivial := slices.Contains([]string{"explain", "version", "completion"}, name); !trivial && (cmd.Example == "" || !strings.Contains(cmd.Long, "Exit status: ")) {
			t.Errorf("the help of %s lacks examples, or its exit statuses", name)
		}
		cmd.LocalFlags().VisitAll(func(flag *pflag.Flag) {
			placeholder, _ := pflag.UnquoteUsage(flag)
			if other, seen := shorthands[flag.Name]; seen && other != flag.Shorthand && !flag.Hidden {
				t.Errorf("%s --%s has the shorthand %q, and elsewhere %q", name, flag.Name, flag.Shorthand, other)
			} else if !flag.Hidden {
				shorthands[flag.Name] = flag.Shorthand
			}
			if !flag.Hidden && placeholder != "" && !regexp.MustCompile(`^\[?[A-Z]`).MatchString(placeholder) {
				t.Errorf("%s --%s shows the type %q; give it a placeholder in backquotes, or use addDuration", name, flag.Name, placeholder)
			}
		})
	}
}
