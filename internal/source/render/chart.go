package render

import (
	"cmp"
	"context"

	"github.com/squall-k8s/squall/internal/source/dump"
	"github.com/squall-k8s/squall/internal/source/helm"
)

// ChartSource is a chart at Path, or else in a repository.
type ChartSource struct {
	Path                string
	Repo, Name, Version string
}

// Install is one release of a chart.
type Install struct {
	Chart ChartSource
	// Release defaults to the name of the chart.
	Release, Namespace string
	KubeVersion        string
	APIVersions        []string
	// Discovers says that the chart learns the kinds of a cluster, as it does not under "helm template".
	Discovers bool
	// NoDefaults says that Values take the place of the chart's values.yaml.
	NoDefaults bool
	// Later Values win.
	Values []Values

	// Templated says that its tool runs "helm template", and Revised that it adds to the chart's version. With CRDs
	// it applies the chart's crds directory. They count only in a workspace that is Compared.
	Templated, Revised, CRDs bool
}

// Install renders a release. As with "helm template", objects that name no namespace are left so.
func (w *Workspace) Install(ctx context.Context, install Install) (Output, error) {
	out, err := w.installOnce(ctx, install, false)
	if w.Twin && out.Varies {
		return w.installOnce(ctx, install, true)
	}
	return out, err
}

func (w *Workspace) installOnce(ctx context.Context, install Install, twin bool) (Output, error) {
	out := Output{Used: []string{install.Chart.Path}}
	var texts [][]byte
	for _, values := range install.Values {
		text, _ := w.Overlay.Text(values.File)
		out.Used, texts = append(out.Used, values.File), append(texts, text)
	}
	return w.installs.Do([]any{install, texts, twin}, func() (Output, error) {
		err := w.install(ctx, install, twin, &out)
		for i, obj := range out.Objects {
			out.Objects[i].Trail = Trail{Namespace: obj.Namespace, Name: obj.Name, Install: &install}
		}
		return out, err
	})
}

// Release loads what an install renders.
func (w *Workspace) Release(ctx context.Context, install Install) (*helm.Chart, helm.Release, error) {
	release := helm.Release{Namespace: install.Namespace, KubeVersion: cmp.Or(install.KubeVersion, w.KubeVersion), APIVersions: install.APIVersions}
	release.Discovers = install.Discovers || w.KubeVersion != ""
	for _, values := range install.Values {
		layer, err := values.Layer(w.Overlay)
		if err != nil {
			return nil, release, err
		}
		release.Values = append(release.Values, layer)
	}
	chart, err := w.chart(ctx, install.Chart)
	if err != nil {
		return nil, release, err
	}
	if install.NoDefaults {
		chart = chart.WithoutDefaults()
	}
	release.Name = cmp.Or(install.Release, chart.Name())
	return chart, release, nil
}

func (w *Workspace) install(ctx context.Context, install Install, twin bool, out *Output) error {
	chart, release, err := w.Release(ctx, install)
	if err != nil {
		return err
	}
	if w.Compared {
		return w.installCompared(ctx, chart, release, install, twin, out)
	}
	documents, err := chart.Render(ctx, release)
	if err != nil {
		return err
	}
	for _, d := range documents {
		out.AddFile(dump.ParseRendered(d.YAML, d.Origin))
	}
	if len(release.Values) == 0 {
		return nil
	}
	unused, err := chart.UnusedValues(ctx, release)
	if err != nil {
		out.Report(install.Values[0].where(), "the values of chart "+chart.Name()+" were not checked: "+err.Error())
	}
	for _, u := range unused {
		out.Unused = append(out.Unused, Unused{UnusedValue: UnusedValue{chart.Name(), u.Key, u.Nearest, u.Origin}})
	}
	return nil
}

func (w *Workspace) chart(ctx context.Context, source ChartSource) (*helm.Chart, error) {
	return w.charts.Do(source, func() (*helm.Chart, error) {
		if source.Path == "" {
			return w.Fetcher.Get(ctx, source.Repo, source.Name, source.Version)
		}
		chart, err := helm.Load(source.Path)
		if err != nil {
			return nil, err
		}
		return w.Fetcher.Complete(ctx, chart)
	})
}
