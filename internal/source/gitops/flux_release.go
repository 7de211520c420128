package gitops

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"strings"

	"sigs.k8s.io/kustomize/api/types"

	"github.com/squall-k8s/squall/internal/object"
	"github.com/squall-k8s/squall/internal/source/kustomize"
	"github.com/squall-k8s/squall/internal/source/render"
)

type helmRelease struct {
	Spec struct {
		Chart           helmChart        `json:"chart"`
		ChartRef        object.Reference `json:"chartRef"`
		ReleaseName     string           `json:"releaseName"`
		TargetNamespace string           `json:"targetNamespace"`
		Values          map[string]any   `json:"values"`
		ValuesFrom      []dataReference  `json:"valuesFrom"`
		CommonMetadata  commonMetadata   `json:"commonMetadata"`
		PostRenderers   []struct {
			Kustomize struct {
				Patches []types.Patch `json:"patches"`
				Images  []types.Image `json:"images"`
			} `json:"kustomize"`
		} `json:"postRenderers"`
	} `json:"spec"`
}

// helmChart is Flux's HelmChart, and the template for one in a HelmRelease.
type helmChart struct {
	Spec struct {
		Chart         string           `json:"chart"`
		Strategy      string           `json:"reconcileStrategy"`
		Version       string           `json:"version"`
		SourceRef     object.Reference `json:"sourceRef"`
		ValuesFiles   []string         `json:"valuesFiles"`
		IgnoreMissing bool             `json:"ignoreMissingValuesFiles"`
	} `json:"spec"`
}

// helmRelease mirrors Flux's helm-controller.
func (e *expansion) helmRelease(entry render.Object) (out render.Output, err error) {
	var release helmRelease
	if err := decode(entry.JSON, &release); err != nil {
		return out, err
	}
	spec := release.Spec
	install, err := e.chartOf(entry, release)
	if out.Used = []string{install.Chart.Path}; err != nil {
		return out, err
	}
	if install.Chart.Path == "" {
		install.Chart.Version = e.catalog.inCluster.chartVersion(entry, install.Chart.Version)
	}
	values, err := e.releaseValues(entry, release, &out)
	if err != nil {
		return out, err
	}
	install.Values, install.Discovers = append(install.Values, values...), true
	// Flux adds the source's revision or digest to the version of such a chart.
	install.CRDs, install.Revised = true, spec.ChartRef.Kind != "" || spec.Chart.Spec.Strategy == "Revision"
	install.Release = ReleaseName(entry.Name, spec.ReleaseName, spec.TargetNamespace)
	install.Namespace = cmp.Or(spec.TargetNamespace, entry.Namespace)
	if err := e.install(install, &out); err != nil {
		return out, err
	}
	for _, renderer := range spec.PostRenderers {
		request := kustomize.Request{Dir: filepath.Dir(entry.Origin.File), Generated: true, Objects: out.Objects,
			Overlay: types.Kustomization{Patches: renderer.Kustomize.Patches, Images: renderer.Kustomize.Images}}
		out.Objects = nil
		if err := e.build(request, &out); err != nil {
			return out, fmt.Errorf("postRenderers: %w", err)
		}
	}
	out.DefaultNamespace(install.Namespace)
	spec.CommonMetadata.mark(&out)
	commonMetadata{
		Labels:      map[string]string{"app.kubernetes.io/managed-by": "Helm"},
		Annotations: map[string]string{"meta.helm.sh/release-name": install.Release, "meta.helm.sh/release-namespace": install.Namespace},
	}.mark(&out)
	return out, nil
}

func (e *expansion) install(install render.Install, out *render.Output) error {
	installed, err := e.Install(e.ctx, install)
	out.Add(installed)
	return err
}

// ReleaseName is what Helm knows the release of a HelmRelease by.
func ReleaseName(name, stated, targetNamespace string) string {
	const longest, kept = 53, 40
	name = cmp.Or(stated, strings.TrimPrefix(targetNamespace+"-"+name, "-"))
	if len(name) <= longest {
		return name
	}
	return fmt.Sprintf("%s-%x", name[:kept], sha256.Sum256([]byte(name)))[:longest]
}

// chartOf returns the chart of a release, with the values files that are packed into it.
func (e *expansion) chartOf(entry render.Object, release helmRelease) (install render.Install, err error) {
	chart, ref := release.Spec.Chart, release.Spec.ChartRef
	switch ref.Kind {
	case "":
	case "OCIRepository":
		source, err := e.catalog.source(e.root, entry, ref)
		version := source.Spec.Ref
		install.Chart = render.ChartSource{Repo: source.Spec.URL, Version: cmp.Or(version.Digest, version.SemVer, version.Tag, "latest")}
		return install, err
	case "HelmChart":
		if entry, err = e.catalog.find(e.root, entry, ref); err == nil {
			err = decode(entry.JSON, &chart)
		}
	default:
		chart.Spec.SourceRef, chart.Spec.Chart = ref, "."
	}
	switch spec := chart.Spec; {
	case err != nil:
		return install, err
	case spec.Chart == "":
		return install, errors.New("it names no chart")
	case spec.SourceRef.Kind == "HelmRepository":
		source, err := e.catalog.source(e.root, entry, spec.SourceRef)
		install.Chart = render.ChartSource{Repo: source.Spec.URL, Name: spec.Chart, Version: spec.Version}
		return install, cmp.Or(err, checkPackedValues(spec.ValuesFiles...))
	}
	return e.localChart(entry, chart)
}

// checkPackedValues takes files that are within a remote chart.
func checkPackedValues(names ...string) error {
	for _, name := range names {
		if path.Clean(name) != "values.yaml" {
			return fmt.Errorf("squall cannot read the values file %s from within a remote chart", render.WithoutCredentials(name))
		}
	}
	return nil
}

func (e *expansion) localChart(entry render.Object, chart helmChart) (install render.Install, err error) {
	source, err := e.artifact(entry, chart.Spec.SourceRef)
	if err != nil {
		return install, err
	}
	if install.Chart.Path, err = source.resolve(chart.Spec.Chart); err != nil {
		return install, err
	}
	if len(source.mounts) > 1 {
		return install, errors.New("its chart is put together from several copies")
	}
	// Flux's source-controller packs the files in place of values.yaml, even if all are missing. It takes a lone
	// "values.yaml" for the chart's own.
	files := chart.Spec.ValuesFiles
	if len(files) == 1 && path.Clean(files[0]) == "values.yaml" {
		return install, nil
	}
	install.NoDefaults = len(files) > 0
	for _, name := range files {
		if file, err := source.resolve(name); err == nil {
			install.Values = append(install.Values, render.Values{File: file})
		} else if !chart.Spec.IgnoreMissing {
			return install, err
		}
	}
	return install, nil
}
