package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/squall-k8s/squall/internal/demo"
	"github.com/squall-k8s/squall/internal/drift"
	"github.com/squall-k8s/squall/internal/source/tree"
	"github.com/squall-k8s/squall/internal/source/whole"
	"github.com/squall-k8s/squall/internal/userfile"
)

// repositoryInput is the flags that say which repository to compare, and how to render it.
type repositoryInput struct {
	repo, environment   string
	values, set         []string
	fetch, helmReleases bool
}

func (in *repositoryInput) addFlags(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&in.repo, "repo", "", "compare with the manifests, charts and GitOps objects in `DIR`")
	flags.StringVar(&in.environment, "environment", "", "of several clusters in the repository, take `NAME` (default: the one most like this cluster)")
	flags.StringArrayVar(&in.values, "values", nil, "give a chart the values in `FILE` (repeatable)")
	flags.StringArrayVar(&in.set, "set", nil, "give a chart a value, as `KEY=VALUE` (repeatable)")
	flags.BoolVar(&in.fetch, "fetch", false, "download remote charts and bases, and cache them")
	flags.BoolVar(&in.helmReleases, "helm-releases", false, "read Helm's release Secrets, and compare with them where a chart is not at hand")
}

// validate refuses flags that would do nothing. The demo brings a repository of its own.
func (in *repositoryInput) validate(demo bool) error {
	if in.repo == "" && !demo && (in.environment != "" || len(in.values)+len(in.set) > 0 || in.fetch || in.helmReleases) {
		return errors.New("--environment, --values, --set, --fetch and --helm-releases are for a repository\nname one with --repo DIR")
	} else if in.repo == "" && len(in.values)+len(in.set) > 0 {
		return errors.New("--values and --set go to a chart, and the demo has none\nname one with --repo DIR")
	}
	return nil
}

// readWhole looks for the repository first, so that a mistyped path does not cost the reading of a large cluster.
func (a *app) readWhole(ctx context.Context, in *input, repository *repositoryInput) (*whole.Cluster, error) {
	if _, err := os.Stat(repository.repo); repository.repo != "" && err != nil {
		return nil, fmt.Errorf("--repo: %w", userfile.Unreadable(repository.repo, err))
	}
	cluster := &whole.Cluster{HelmReleases: repository.helmReleases}
	if err := a.readAny(ctx, in, cluster, cluster.ReadLive); err != nil {
		return nil, err
	}
	if cluster.Empty() {
		lines := []string{"nothing could be read from " + strings.Join(in.files, ", ")}
		if len(in.files) == 0 {
			lines = []string{"nothing could be read from the cluster"}
		}
		return nil, errors.New(strings.Join(append(lines, problemLines(cluster.Coverage().Problems())...), "\n"))
	}
	return cluster, nil
}

func (a *app) findDrift(ctx context.Context, in *input, repository *repositoryInput, cluster *whole.Cluster, options drift.Options) (*drift.Report, error) {
	dir := repository.repo
	if in.demo && dir == "" {
		scratch, err := os.MkdirTemp("", "squall-demo-")
		if err != nil {
			return nil, fmt.Errorf("write the demo's repository: %w", err)
		}
		defer os.RemoveAll(scratch)
		if dir, err = demo.WriteRepository(scratch); err != nil {
			return nil, err
		}
		options.Beneath = scratch
	}
	if options.Environment = repository.environment; dir == "" {
		return drift.Run(ctx, cluster, nil, options)
	}
	progress := a.newProgress()
	defer progress.clear()
	progress.show("reading " + dir)
	rendered, err := tree.ReadRepository(ctx, dir, drift.Wiring(cluster), tree.Options{
		Values: repository.values, Set: repository.set, Namespace: options.Namespace,
		KubeVersion: cluster.Version(), APIVersions: cluster.APIVersions(), Releases: drift.Releases(cluster),
		Fetch: repository.fetch, CacheDir: cacheDir(),
	})
	if err != nil {
		return nil, err
	}
	return drift.Run(ctx, cluster, &rendered, options)
}
