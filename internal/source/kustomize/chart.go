package kustomize

import (
	"cmp"
	"path/filepath"
	"slices"

	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/api/types"

	"github.com/squall-k8s/squall/internal/object"
	"github.com/squall-k8s/squall/internal/source/render"
)

// charts turns helmCharts into resources.
func (v *visit) charts(k *types.Kustomization) {
	globals := cmp.Or(k.HelmGlobals, new(types.HelmGlobals))
	for _, chart := range k.HelmCharts {
		k.Resources = append(k.Resources, v.chart(chart, *globals)...)
	}
	k.HelmCharts, k.HelmGlobals = nil, nil
}

// chart mirrors the HelmChartInflationGenerator of kustomize 5.8.
func (v *visit) chart(chart types.HelmChart, globals types.HelmGlobals) []string {
	at := v.origin("name: " + chart.Name)
	install := render.Install{
		Chart:       render.ChartSource{Repo: chart.Repo, Name: chart.Name, Version: chart.Version},
		Release:     cmp.Or(chart.ReleaseName, "release-name"),
		Namespace:   cmp.Or(chart.Namespace, v.namespace),
		KubeVersion: chart.KubeVersion,
		APIVersions: chart.ApiVersions,
		Discovers:   v.discovers,
		Templated:   true,
		CRDs:        chart.IncludeCRDs,
	}
	home := cmp.Or(globals.ChartHome, types.HelmDefaultHome)
	if chart.Repo != "" && chart.Version != "" {
		home = filepath.Join(home, chart.Name+"-"+chart.Version)
	}
	local, err := v.locate(filepath.Join(home, chart.Name))
	if err == nil || chart.Repo != "" {
		if err == nil {
			install.Chart = render.ChartSource{Path: local.dir}
		}
		install.Values, err = v.values(chart, at)
	}
	var out render.Output
	if err == nil {
		out, err = v.Install(v.ctx, install)
	}
	if err != nil {
		v.omitted.NotRendered(at, "Helm chart "+chart.Name, err)
		return nil
	}
	objects := slices.Clone(out.Objects)
	for i := range objects {
		// The namespace transformer leaves what has this mark to its chart, and the build removes the mark.
		objects[i].Mark(nil, map[string]string{konfig.HelmGeneratedAnnotation: "true"})
	}
	out.Objects = nil
	v.out.Add(out)
	return v.addObjects(objects)
}

func (v *visit) values(chart types.HelmChart, at object.Origin) (layers []render.Values, err error) {
	file := func(ref string) render.Values {
		found, notFound := v.locate(ref)
		err = cmp.Or(err, notFound)
		return render.Values{File: found.dir}
	}
	hasInline := len(chart.ValuesInline) > 0
	if chart.ValuesFile != "" && (!hasInline || chart.ValuesMerge != "replace") {
		layers = append(layers, file(chart.ValuesFile))
	}
	if hasInline {
		if layers = append(layers, render.Values{Inline: chart.ValuesInline, Origin: at}); chart.ValuesMerge == "merge" {
			slices.Reverse(layers)
		}
	}
	for _, ref := range chart.AdditionalValuesFiles {
		layers = append(layers, file(ref))
	}
	return layers, err
}
