package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/squall-k8s/squall/internal/finding"
	"github.com/squall-k8s/squall/internal/report"
)

func (a *app) explainCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "explain [RULE]",
		Short:   "Say what a rule means, why it matters and how to mend it",
		Long:    "Say what a rule means, why it matters and how to mend it. With no rule, list them all.",
		Example: a.examples("explain", "explain statefulset-stuck"),
		Args:    cobra.MaximumNArgs(1),
	}
	var names []string
	for _, doc := range finding.Docs() {
		names = append(names, string(doc.Rule))
		cmd.ValidArgs = append(cmd.ValidArgs, cobra.CompletionWithDesc(string(doc.Rule), doc.Summary))
	}
	format := addFormat(cmd)
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		docs := finding.Docs()
		if len(args) == 1 {
			doc, ok := finding.Lookup(args[0])
			if !ok {
				return fmt.Errorf("there is no rule %q\n%s", args[0], suggest(args[0], names))
			}
			docs = []finding.Doc{doc}
		}
		style := a.style(false)
		if style.Width == 0 || style.Width > proseWidth {
			style.Width = proseWidth
		}
		switch {
		case format.isJSON():
			return report.RulesJSON(a.Out, docs)
		case len(args) == 1:
			return report.ExplainText(a.Out, docs[0], style)
		}
		return report.RulesText(a.Out, docs, style)
	}
	return cmd
}

// proseWidth keeps paragraphs readable on a wide terminal and in a pager.
const proseWidth = 100
