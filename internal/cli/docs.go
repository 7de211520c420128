package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"k8s.io/client-go/rest"

	"github.com/squall-k8s/squall/internal/check"
	"github.com/squall-k8s/squall/internal/cluster"
	"github.com/squall-k8s/squall/internal/config"
	"github.com/squall-k8s/squall/internal/declared"
	"github.com/squall-k8s/squall/internal/demo"
	"github.com/squall-k8s/squall/internal/drift"
	"github.com/squall-k8s/squall/internal/handbook"
	"github.com/squall-k8s/squall/internal/handbook/folder"
	"github.com/squall-k8s/squall/internal/handbook/page"
	"github.com/squall-k8s/squall/internal/object"
	"github.com/squall-k8s/squall/internal/report"
	"github.com/squall-k8s/squall/internal/source/live"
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
		Short: "Write the cluster's handbook: inventory, dependency map, work plan and runbooks",
		Long: `Write what runs where, what needs what, what to mend first, and runbooks with this cluster's real names,
as Markdown for Git and as a site that opens offline. It only reads the cluster.

Run it again to bring the handbook up to date. It never replaces or removes a file that it did not write, or one
that someone has edited. Your own notes go in DIR/notes, and are shown on the pages that they are named after.

Exit status: 0 it is written; 2 it is not; 3 it is written, but part of the input could not be read.
Findings do not fail it.` + inputHelp,
		Example:           a.examples("docs --demo --out handbook", "docs --out handbook --repo .", "docs --out handbook -f cluster.json --only markdown"),
		Args:              noDirectoryArgument,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE:              func(cmd *cobra.Command, _ []string) error { return a.runDocs(cmd.Context(), &options) },
	}
	options.input.addFlags(cmd, "describe the applications of this namespace only")
	options.repositoryInput.addFlags(cmd)
	addConfigFlag(cmd, &options.config)
	cmd.Flags().StringVar(&options.out, "out", "", "write the handbook into `DIR`")
	cmd.Flags().BoolVar(&options.all, "all", false, "give every node and application a page, however many there are")
	options.only = addChoice(cmd, "only", "", "", []string{"markdown", "site"}, "write one `FORM` and not both")
	options.format = addFormat(cmd)
	return cmd
}

func noDirectoryArgument(cmd *cobra.Command, args []string) error {
	if len(args) > 0 {
		return fmt.Errorf("%s takes no arguments, but got %q\nname the directory with --out DIR, and a saved cluster with -f PATH", cmd.Name(), args[0])
	}
	return nil
}

func (a *app) runDocs(ctx context.Context, options *docsOptions) error {
	if options.out == "" {
		return errors.New("docs needs a directory to write into\nname one with --out DIR")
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

func (o *docsOptions) settings() (declared.Settings, error) {
	if _, err := os.Stat(config.DefaultPath); o.demo && o.config == "" && err != nil {
		return config.Parse(demo.Config())
	}
	return config.Load(o.config)
}

// handbookInput keeps whole objects only if there is a repository to compare them with.
func (a *app) handbookInput(ctx context.Context, options *docsOptions) (in handbook.Input, err error) {
	settings, err := options.settings()
	if err != nil {
		return in, err
	}
	in = handbook.Input{Objects: new(object.Set), Style: a.style(options.all), Markdown: options.only.value != "site", HTML: options.only.value != "markdown"}
	in.Style.Version = currentVersion().Version
	if options.repo == "" && !options.demo {
		if options.environment != "" || len(options.values)+len(options.set) > 0 || options.fetch || options.helmReleases {
			return in, errors.New("--environment, --values, --set, --fetch and --helm-releases are for a repository\nname one with --repo DIR")
		}
		err = a.readAny(ctx, &options.input, in.Objects, liveInto(in.Objects))
	} else {
		in.Objects, in.Drift, err = a.readAndCompare(ctx, options, settings)
	}
	if err != nil {
		return in, err
	}
	m := model{objects: in.Objects}
	if m.Cluster, in.Survey, err = cluster.BuildSurveyed(in.Objects, settings); errors.Is(err, cluster.ErrNoPods) {
		return in, options.noCluster(in.Objects)
	} else if err != nil {
		return in, err
	}
	if err := checkNamespace([]model{m}, options.namespace()); err != nil {
		return in, err
	}
	if in.Report, err = a.checkModel(ctx, &m, check.Options{Namespace: options.namespace()}); err != nil {
		return in, err
	}
	return in, a.narrate(ctx, in.Report)
}

func liveInto(sink object.Sink) func(context.Context, *rest.Config, live.Options) error {
	return func(ctx context.Context, config *rest.Config, options live.Options) error {
		return live.Read(ctx, config, options, sink)
	}
}

func (o *docsOptions) noCluster(set *object.Set) error {
	if problems := set.Coverage().Problems(); len(o.files) == 0 || len(problems) > 0 {
		return o.noPods(problems)
	}
	return errors.New("no Pods in " + strings.Join(o.files, ", ") + ", and a handbook describes a running cluster\ngive -f a saved cluster, and name its manifests with --repo DIR")
}

func (a *app) readAndCompare(ctx context.Context, options *docsOptions, settings declared.Settings) (*object.Set, *drift.Report, error) {
	whole, err := a.readWhole(ctx, &options.input, &options.repositoryInput)
	if err != nil {
		return nil, nil, err
	}
	drifted, err := a.findDrift(ctx, &options.input, &options.repositoryInput, whole, drift.Options{Settings: settings, Namespace: options.namespace()})
	return whole.Clone(), drifted, err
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
