package cli

import (
	"context"
	"errors"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"github.com/squall-k8s/squall/internal/handbook"
	"github.com/squall-k8s/squall/internal/handbook/folder"
	"github.com/squall-k8s/squall/internal/handbook/page"
	"github.com/squall-k8s/squall/internal/report"
)

type docsOptions struct {
	input
	repositoryInput
	out, config  string
	only, format *choice
	all          bool
}

func (a *app) docsCommand() *cobra.Command {
	var options docsOptions
	cmd := &cobra.Command{
		Use:   "docs --out DIR",
		Short: "Write the cluster's handbook: inventory, dependencies, work plan and runbooks",
		Long: `Write what runs where, what needs what, what to mend first, and runbooks with this cluster's real names,
as Markdown for Git and as a site that opens offline. It only reads the cluster.

Run it again to bring the handbook up to date. It never replaces or removes a file that it did not write, or one
that someone has edited. Your own notes go in DIR/notes, and are shown on the pages that they are named after.

Exit status: 0 it is written; 2 it is not; 3 it is written, but part of the input could not be read.
Findings do not fail it.` + inputHelp,
		Example:           a.examples("docs --demo --out handbook", "docs --out handbook --repo .", "docs --out handbook -f cluster.json --only markdown"),
		Args:              takesNoArguments("name the directory with --out DIR, and a saved cluster with -f PATH"),
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE:              func(cmd *cobra.Command, _ []string) error { return a.runDocs(cmd.Context(), &options) },
	}
	options.input.addFlags(cmd, "describe the applications of this `NAMESPACE` only")
	options.repositoryInput.addFlags(cmd)
	addConfigFlag(cmd, &options.config)
	cmd.Flags().StringVar(&options.out, "out", "", "write the handbook into `DIR`")
	cmd.Flags().BoolVar(&options.all, "all", false, "give every node and application a page, however many there are")
	options.only = addChoice(cmd, "only", "", "", []string{"markdown", "site"}, "write one `FORM` and not both")
	options.format = addFormat(cmd)
	return cmd
}

func (a *app) runDocs(ctx context.Context, options *docsOptions) error {
	if options.out == "" {
		return errors.New("docs needs --out\nname the directory to write into, such as --out handbook")
	}
	if err := options.validate(options.demo); err != nil {
		return err
	}
	// The directory comes first, so that a fault there does not cost the reading of a large cluster.
	dir, err := folder.Open(options.out)
	if err != nil {
		return err
	}
	defer dir.Close()
	in, err := a.handbookInput(ctx, options)
	if err != nil {
		return err
	}
	notes, skipped := dir.Notes()
	in.Notes = notes
	progress := a.newProgress()
	progress.show("writing the handbook")
	book, err := handbook.Write(ctx, in)
	var outcome folder.Outcome
	if err == nil {
		outcome, err = dir.Write(ctx, book.Files)
	}
	if progress.clear(); err != nil {
		return err
	}
	for _, err := range skipped {
		a.warn(err.Error())
	}
	for _, file := range outcome.Left {
		a.warn(file + " is no longer part of the handbook, and stays because it was edited; delete it when you like")
	}
	if err := a.reportDocs(options, &in, book, outcome); err != nil {
		return err
	}
	problems := in.Report.Cluster.Problems
	if in.Drift != nil {
		problems = slices.Concat(problems, in.Drift.Problems)
	}
	if a.warnUnread(problems); len(problems) > 0 {
		return errIncomplete
	}
	return nil
}

func (a *app) reportDocs(options *docsOptions, in *handbook.Input, book *handbook.Handbook, outcome folder.Outcome) error {
	written := &report.Written{
		SchemaVersion: report.SchemaVersion, Out: options.out, Pages: book.Pages, Nodes: book.Nodes, Applications: book.Applications,
		Runbooks: book.Runbooks, Findings: book.Findings, Undeclared: book.Undeclared, Pageless: book.Pageless,
	}
	written.Files.Written, written.Files.Unchanged, written.Files.Removed = outcome.Written, outcome.Unchanged, outcome.Removed
	if in.HTML {
		written.Site = filepath.Join(options.out, page.HTMLFile(page.Front))
	}
	if in.Markdown {
		written.Markdown = filepath.Join(options.out, page.MarkdownFile(page.Home))
	}
	if options.format.isJSON() {
		return report.JSON(a.Out, written)
	}
	return report.HandbookText(a.Out, written, in.Style)
}
