package helm

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"

	"helm.sh/helm/v4/pkg/chart/common"
	"helm.sh/helm/v4/pkg/chart/common/util"
	chart "helm.sh/helm/v4/pkg/chart/v2"
	chartutil "helm.sh/helm/v4/pkg/chart/v2/util"
	"helm.sh/helm/v4/pkg/engine"

	"github.com/squall-k8s/squall/internal/object"
)

// DefaultKubeVersion is that of the Kubernetes libraries, as it is for Helm.
const DefaultKubeVersion = "1.37.0"

// Release is one use of a chart.
type Release struct {
	// Name and Namespace default to "release-name" and "default". As with "helm template", the namespace is not
	// written into objects that name none.
	Name, Namespace string
	KubeVersion     string
	// APIVersions are added to the built-in ones, each as "group/version" or "group/version/Kind".
	APIVersions []string
	// Discovers adds the built-in kinds, which an install learns from its cluster.
	Discovers bool
	Values    Values

	// unknown is nil unless the rendering is to be compared with a cluster.
	unknown *unknowns
}

// Document is one rendered object.
type Document struct {
	Origin object.Origin
	YAML   []byte
	// Doubt says why it cannot be compared with a cluster's. Only Compared sets it.
	Doubt string
}

// Render returns the objects that stay in a cluster once the chart is installed, in the order of their templates.
// The same chart and release always give the same bytes.
func (c *Chart) Render(ctx context.Context, release Release) ([]Document, error) {
	documents, err := c.render(ctx, release)
	if err != nil {
		return nil, fmt.Errorf("render chart %s: %w", c.label(), err)
	}
	return documents, nil
}

func (c *Chart) label() string {
	if c.path == "." {
		return c.Name()
	}
	return c.path
}

func (c *Chart) render(ctx context.Context, release Release) ([]Document, error) {
	values, err := release.Values.merge()
	if err != nil {
		return nil, err
	}
	result, err := c.execute(ctx, release, values)
	if err != nil {
		return nil, err
	}
	return result.documents(release.unknown)
}

// rendering is what the engine made of a chart.
type rendering struct {
	// outputs are by Helm's name for each template, and hold marks.
	outputs map[string]string
	// defaults include what was imported from subcharts.
	defaults map[string]any
}

// execute follows Install.RunWithContext of Helm 4.3. It takes values in place of the release's.
func (c *Chart) execute(ctx context.Context, release Release, values map[string]any) (rendering, error) {
	options := common.ReleaseOptions{
		Name: cmp.Or(release.Name, "release-name"), Namespace: cmp.Or(release.Namespace, "default"), Revision: 1, IsInstall: true,
	}
	if err := chartutil.ValidateReleaseName(options.Name); err != nil {
		return rendering{}, fmt.Errorf("release name %.100q: %w", options.Name, err)
	}
	capabilities, err := release.capabilities()
	if err != nil {
		return rendering{}, err
	}
	if err := c.checkInstallable(capabilities.KubeVersion); err != nil {
		return rendering{}, err
	}
	return guarded(ctx, func(g *guard) (rendering, error) {
		instance, err := c.instance(g)
		if err != nil {
			return rendering{}, err
		}
		release.unknown.prepare(instance, &options, capabilities)
		if err := chartutil.ProcessDependencies(instance, values); err != nil {
			return rendering{}, coalesceError(err)
		}
		release.unknown.noteDefinitions(instance)
		// Helm's own validation would fetch remote schemas, and quote values.
		top, err := util.ToRenderValuesWithSchemaValidation(instance, values, options, capabilities, true)
		if err != nil {
			return rendering{}, coalesceError(err)
		}
		coalesced, _ := top["Values"].(common.Values)
		if err := validate(instance, coalesced, nil); err != nil {
			return rendering{}, err
		}
		seed := func() string { return options.Namespace + "/" + options.Name + "/" + g.file() }
		functions := g.functions(release.unknown.functions(g, seed))
		outputs, err := engine.Engine{CustomTemplateFuncs: functions}.RenderWithContext(ctx, instance, top)
		if err != nil {
			return rendering{}, g.explain(err, c.vocabulary(values))
		}
		return rendering{outputs: outputs, defaults: instance.Values}, nil
	})
}

// capabilities takes no version from Helm's default, which differs under "go test".
func (r Release) capabilities() (*common.Capabilities, error) {
	version, err := common.ParseKubeVersion(cmp.Or(r.KubeVersion, DefaultKubeVersion))
	if err != nil {
		return nil, fmt.Errorf("%.40q is not a Kubernetes version", r.KubeVersion)
	}
	// The built-in groups come in the order of a map.
	builtIn := slices.Sorted(slices.Values(common.DefaultVersionSet))
	if r.Discovers {
		builtIn = append(builtIn, discovered(version.Minor)...)
	}
	capabilities := &common.Capabilities{KubeVersion: *version, APIVersions: append(builtIn, r.APIVersions...)}
	capabilities.HelmVersion.Version = "v4.3.2"
	return capabilities, nil
}

func (c *Chart) checkInstallable(version common.KubeVersion) error {
	if c.IsLibrary() {
		return errors.New("it is a library, which only other charts can use")
	}
	if want := c.own.Metadata.KubeVersion; want != "" && !chartutil.IsCompatibleRange(want, version.String()) {
		return fmt.Errorf("it needs Kubernetes %s, not %s", want, version.Version)
	}
	return c.checkDependencies()
}

// instance is a copy with guarded templates. Helm changes it as it applies aliases, conditions and imports.
func (c *Chart) instance(g *guard) (*chart.Chart, error) {
	instance, metadata := *c.own, *c.own.Metadata
	instance.Metadata = &metadata
	if instance.Values = cloneMap(c.own.Values); c.noDefaults {
		instance.Values = map[string]any{}
	}
	metadata.Dependencies = slices.Clone(metadata.Dependencies)
	for i, dependency := range metadata.Dependencies {
		metadata.Dependencies[i] = new(*dependency)
	}
	instance.Templates = nil
	for _, file := range c.own.Templates {
		text, err := g.prepare(within(c.path, file.Name), string(file.Data))
		if err != nil {
			return nil, err
		}
		instance.Templates = append(instance.Templates, &common.File{Name: file.Name, Data: []byte(text)})
	}
	for _, sub := range c.subcharts {
		dependency, err := sub.instance(g)
		if err != nil {
			return nil, err
		}
		instance.AddDependency(dependency)
	}
	return &instance, nil
}

var typeMismatch = regexp.MustCompile(`^type mismatch on ([^:]*):`)

// coalesceError drops the value that Helm quotes.
func coalesceError(err error) error {
	if match := typeMismatch.FindStringSubmatch(err.Error()); match != nil {
		return fmt.Errorf("the value of %s must be a map, as it is for a subchart", match[1])
	}
	return err
}
