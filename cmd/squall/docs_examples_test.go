package main

import (
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/spf13/cobra"

	"github.com/squall-k8s/squall/internal/cli"
)

var (
	// invocation finds squall where a shell, a prompt or a CI step would run it, up to a pipe, a redirection or a comment.
	invocation = regexp.MustCompile(`(?m)(?:^ *(?:[$-] +)?|run: |[|;&(] *|sudo )(?:kubectl[ -]|go run \./cmd/|[\w.~/]*/)?squall ((?:"[^"\n]*"|'[^'\n]*'|[^|<>;&#)\n])+)(>?)`)
	shellWords = regexp.MustCompile(`(?:"[^"]*"|'[^']*'|\S)+`)
)

// commandLines returns the arguments of each run of squall in a block. In output, only a prompt starts one.
func (b fencedBlock) commandLines() (lines [][]string) {
	for line := range strings.Lines(strings.ReplaceAll(b.text, "\\\n", " ")) {
		if b.language != "sh" && b.language != "yaml" && !strings.HasPrefix(strings.TrimSpace(line), "$ ") {
			continue
		}
		for _, match := range invocation.FindAllStringSubmatch(line, -1) {
			if match[2] == ">" {
				match[1] = strings.TrimSuffix(match[1], " 2")
			}
			args := shellWords.FindAllString(match[1], -1)
			for i := range args {
				args[i] = strings.NewReplacer(`"`, "", "'", "").Replace(args[i])
			}
			lines = append(lines, args)
		}
	}
	return lines
}

// parseCommandLine does all that cobra does before it runs a command.
func parseCommandLine(args []string) (*cobra.Command, error) {
	cmd, rest, err := cli.Commands().Find(args)
	if err != nil {
		return nil, err
	}
	cmd.InitDefaultHelpFlag()
	cmd.InitDefaultVersionFlag()
	if err := cmd.ParseFlags(rest); err != nil || cmd.Flags().Changed("help") {
		return cmd, err
	}
	if err := cmd.ValidateArgs(cmd.Flags().Args()); err != nil || cmd.PreRunE == nil {
		return cmd, err
	}
	return cmd, cmd.PreRunE(cmd, cmd.Flags().Args())
}

// Every command line in a block must parse, and those of the help are among them by way of the reference. One that
// needs no server must also do its job, on files made for it and with the demo in place of a live cluster.
func TestDocCommandLines(t *testing.T) {
	t.Setenv("KUBECONFIG", os.DevNull)
	files, seen, ran := newExampleFiles(t), map[string]bool{}, 0
	for _, page := range readManual(t) {
		for _, block := range page.blocks {
			for _, args := range block.commandLines() {
				line := strings.Join(args, " ")
				if seen[line] {
					continue
				}
				seen[line] = true
				if cmd, err := parseCommandLine(args); err != nil {
					t.Errorf("%s: squall %s: %v", page.path, line, err)
				} else if runsOffline(cmd, args) {
					ran++
					t.Run(line, func(t *testing.T) { files.run(t, cmd, args) })
				}
			}
		}
	}
	if t.Logf("%d command lines parse, and %d of them run", len(seen), ran); ran < len(seen)/3 || ran == 0 {
		t.Error("too few were found")
	}
}

// A console block that runs squall on the demo must show lines that it really prints, in their order.
func TestDocOutput(t *testing.T) {
	pages, examples := readManual(t), 0
	t.Chdir(t.TempDir())
	for _, page := range pages {
		for _, block := range page.blocks {
			prompt, shown, _ := strings.Cut(block.text, "\n")
			lines := block.commandLines()
			if block.language != "console" || !strings.Contains(prompt, "--demo") || len(lines) == 0 || lines[0][0] == "serve" {
				continue
			}
			examples++
			rest, _ := squall(t, "", lines[0]...)
			for line := range strings.Lines(shown) {
				if strings.TrimSpace(line) == "..." {
					continue
				}
				_, after, found := strings.Cut(rest, line)
				if !found {
					t.Errorf("%s: %s does not print %q", page.path, prompt, line)
					continue
				}
				rest = after
			}
		}
	}
	if examples == 0 {
		t.Error("found no examples")
	}
}
