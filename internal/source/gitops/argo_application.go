package gitops

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/squall-k8s/squall/internal/source/helm"
	"github.com/squall-k8s/squall/internal/source/kustomize"
	"github.com/squall-k8s/squall/internal/source/render"
)

type applicationSpec struct {
	Source         *argoSource  `json:"source"`
	Sources        []argoSource `json:"sources"`
	SourceHydrator struct {
		DrySource *argoSource `json:"drySource"`
	} `json:"sourceHydrator"`
	Destination struct {
		Namespace string `json:"namespace"`
	} `json:"destination"`
}

// sources follows Argo CD, which ignores source where there are sources.
func (s applicationSpec) sources() []argoSource {
	if only := cmp.Or(s.Source, s.SourceHydrator.DrySource); len(s.Sources) == 0 && only != nil {
		return []argoSource{*only}
	}
	return s.Sources
}

type argoSource struct {
	RepoURL        string `json:"repoURL"`
	TargetRevision string `json:"targetRevision"`
	Path           string `json:"path"`
	Chart          string `json:"chart"`
	Ref            string `json:"ref"`
	argoTool
}

// argoTool is the part of a source that .argocd-source.yaml may override.
type argoTool struct {
	Helm      *argoHelm      `json:"helm,omitempty"`
	Kustomize *argoKustomize `json:"kustomize,omitempty"`
	Directory *argoDirectory `json:"directory,omitempty"`
	Plugin    *struct {
		Name string `json:"name"`
	} `json:"plugin,omitempty"`
}

// application is one that is being rendered.
type application struct {
	*expansion
	entry render.Object
	spec  applicationSpec
	out   render.Output
}

// application mirrors Argo CD's repo-server.
func (e *expansion) application(entry render.Object) (render.Output, error) {
	var fields struct {
		Spec applicationSpec `json:"spec"`
	}
	if err := decode(entry.JSON, &fields); err != nil {
		return render.Output{}, err
	}
	a := &application{expansion: e, entry: entry, spec: fields.Spec}
	var err error
	if len(a.spec.sources()) == 0 {
		err = errors.New("it has no source")
	}
	for _, source := range a.spec.sources() {
		if source.Ref == "" || source.Path != "" || source.Chart != "" {
			err = cmp.Or(err, a.render(source))
		}
	}
	a.out.DefaultNamespace(a.spec.Destination.Namespace)
	return partly(entry, a.out, err)
}

func (a *application) render(source argoSource) error {
	if source.Chart != "" || strings.HasPrefix(source.RepoURL, "oci://") {
		chart := render.ChartSource{Repo: source.RepoURL, Name: source.Chart, Version: source.TargetRevision}
		if !strings.Contains(chart.Repo, "://") {
			chart.Repo = "oci://" + chart.Repo
		}
		if source.Plugin != nil {
			return errors.New("it needs a plugin")
		}
		return a.chart(chart, "", source.Helm)
	}
	top, err := a.catalog.top(a.root, source.RepoURL)
	if err != nil {
		return err
	}
	dir, err := inRepository(top, source.Path)
	if err != nil {
		return err
	}
	tool, err := a.overridden(source.argoTool, dir)
	switch hasKustomization := kustomize.FileIn(dir) != ""; {
	case err != nil:
		return err
	case tool.Plugin != nil && hasKustomization:
		// This leaves out the Application's name, so that those of one ApplicationSet make one problem.
		a.out.Report(a.entry.Origin, fmt.Sprintf("Argo CD's plugin %q was not run; the kustomization of each Application was built in its place", tool.Plugin.Name))
		return a.inPlaceOfPlugin(dir, tool)
	case tool.Plugin != nil:
		if !a.Compared {
			a.markUsed(dir)
		}
		return render.ReachError{Cause: fmt.Errorf("it needs the plugin %q", tool.Plugin.Name), Reach: []string{dir}}
	case tool.Helm != nil, tool.Kustomize == nil && tool.Directory.isZero() && helm.IsChart(dir):
		return a.chart(render.ChartSource{Path: dir}, top, tool.Helm)
	case tool.Kustomize != nil, tool.Directory.isZero() && hasKustomization:
		return a.kustomization(dir, tool.Kustomize)
	}
	return a.directory(dir, *cmp.Or(tool.Directory, new(argoDirectory)))
}

// onlyKustomize matches the names that people give to a plugin for "kustomize build --enable-helm".
var onlyKustomize = regexp.MustCompile(`^kustomize(-build)?(-(with|enable)-helm)?$`)

// inPlaceOfPlugin doubts what it builds, as a plugin may change anything, and often puts secrets in.
func (a *application) inPlaceOfPlugin(dir string, tool argoTool) error {
	if !a.Compared || onlyKustomize.MatchString(tool.Plugin.Name) {
		return a.kustomization(dir, tool.Kustomize)
	}
	a.out.MayReach(dir)
	a.out.Problems[len(a.out.Problems)-1].Whole = false
	start := len(a.out.Objects)
	err := a.kustomization(dir, tool.Kustomize)
	for i := start; i < len(a.out.Objects); i++ {
		a.out.Objects[i].Doubt = fmt.Sprintf("Argo CD's plugin %q makes it, and was not run", tool.Plugin.Name)
	}
	return err
}

// markUsed keeps a plugin's input from being read as if it were its output.
func (a *application) markUsed(dir string) {
	files, _ := filesUnder(dir, true) // what cannot be listed cannot be read either
	a.out.Used = append(append(a.out.Used, dir), files...)
}

func (a *application) overridden(tool argoTool, dir string) (argoTool, error) {
	for _, name := range []string{".argocd-source.yaml", ".argocd-source-" + a.entry.Name + ".yaml"} {
		file := filepath.Join(dir, name)
		if !render.IsFile(file) {
			continue
		}
		a.out.Used = append(a.out.Used, file)
		text, err := render.ReadFile(file)
		if err != nil {
			return tool, err
		}
		merged, err := mergeYAML(tool, text)
		if tool = (argoTool{}); err == nil {
			err = decode(merged, &tool)
		}
		if err != nil {
			return tool, fmt.Errorf("%s: %w", file, err)
		}
	}
	return tool, nil
}

func argoUses(entry render.Object) (uses []gitUse) {
	var fields struct {
		Spec struct {
			applicationSpec
			Generators []generator `json:"generators"`
			Template   struct {
				Spec applicationSpec `json:"spec"`
			} `json:"template"`
		} `json:"spec"`
	}
	_ = decode(entry.JSON, &fields) // reported when it is followed
	for _, g := range fields.Spec.Generators {
		uses = append(uses, g.gitUses()...)
	}
	sources := slices.Concat(fields.Spec.sources(), fields.Spec.Template.Spec.sources())
	for _, source := range sources {
		uses = append(uses, gitUse{source.RepoURL, source.Path})
		for _, name := range cmp.Or(source.Helm, new(argoHelm)).ValueFiles {
			if use, ok := refUse(sources, name); ok {
				uses = append(uses, use)
			}
		}
	}
	return slices.DeleteFunc(uses, func(use gitUse) bool { return use.url == "" })
}
