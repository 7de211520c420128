package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/squall-k8s/squall/internal/finding"
	"github.com/squall-k8s/squall/internal/report"
	"github.com/squall-k8s/squall/internal/spelling"
)

func (a *app) explainCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "explain [RULE]",
		Short:   "Say what a rule means, why it matters and how to mend it",
		Long:    "Say what a rule means, why it matters and how to mend it. With no rule, list them all.",
		Example: a.examples("explain", "explain statefulset-stuck"),
		Args: func(cmd *cobra.Command, args []string) error {
			if len(args) > 1 {
				return fmt.Errorf("explain takes one rule, or none to list them all\n%s", seeHelp(cmd))
			}
			return nil
		},
	}
	for _, doc := range finding.Docs() {
		cmd.ValidArgs = append(cmd.ValidArgs, cobra.CompletionWithDesc(string(doc.Rule), doc.Summary))
	}
	format := addFormat(cmd)
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		docs := finding.Docs()
		if len(args) == 1 {
			doc, err := lookupRule(args[0])
			if err != nil {
				return err
			}
			docs = []finding.Doc{doc}
		}
		style := a.style(false)
		style.Width = a.proseWidth()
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

func lookupRule(name string) (finding.Doc, error) {
	doc, ok := finding.Lookup(name)
	if !ok {
		return doc, fmt.Errorf("there is no rule %q\n%s", name, spelling.Suggest(name, finding.Rules()))
	}
	return doc, nil
}
