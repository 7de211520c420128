package cli

import (
	"context"
	"errors"
	"os"
	"strings"

	"k8s.io/client-go/rest"

	"github.com/squall-k8s/squall/internal/check"
	"github.com/squall-k8s/squall/internal/cluster"
	"github.com/squall-k8s/squall/internal/config"
	"github.com/squall-k8s/squall/internal/declared"
	"github.com/squall-k8s/squall/internal/demo"
	"github.com/squall-k8s/squall/internal/drift"
	"github.com/squall-k8s/squall/internal/handbook"
	"github.com/squall-k8s/squall/internal/object"
	"github.com/squall-k8s/squall/internal/source/live"
)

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
