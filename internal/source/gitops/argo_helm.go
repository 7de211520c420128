package gitops

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/squall-k8s/squall/internal/source/render"
)

type argoHelm struct {
	ReleaseName   string         `json:"releaseName"`
	Namespace     string         `json:"namespace"`
	KubeVersion   string         `json:"kubeVersion"`
	APIVersions   []string       `json:"apiVersions"`
	ValueFiles    []string       `json:"valueFiles"`
	SkipCRDs      bool           `json:"skipCrds"`
	IgnoreMissing bool           `json:"ignoreMissingValueFiles"`
	Values        string         `json:"values"`
	ValuesObject  map[string]any `json:"valuesObject"`
	Parameters    []struct {
		Name        string `json:"name"`
		Value       string `json:"value"`
		ForceString bool   `json:"forceString"`
	} `json:"parameters"`
	FileParameters []struct {
		Name string `json:"name"`
		Path string `json:"path"`
	} `json:"fileParameters"`
}

// chart renders a chart that is remote, or in the repository at top.
func (a *application) chart(chart render.ChartSource, top string, options *argoHelm) error {
	options = cmp.Or(options, new(argoHelm))
	a.out.Used = append(a.out.Used, chart.Path)
	if chart.Path == "" {
		chart.Version = a.catalog.inCluster.chartVersion(a.entry, chart.Version)
	}
	install := render.Install{
		Chart: chart, Release: cmp.Or(options.ReleaseName, a.entry.Name), Namespace: cmp.Or(options.Namespace, a.spec.Destination.Namespace),
		KubeVersion: options.KubeVersion, APIVersions: options.APIVersions, Templated: true, CRDs: !options.SkipCRDs,
		Discovers: len(options.APIVersions) == 0, // those that are stated replace the cluster's
	}
	for _, name := range options.ValueFiles {
		files, err := a.chartFiles(chart, top, a.withBuildEnvironment(name))
		if err != nil && (!options.IgnoreMissing || !errors.Is(err, errMissing)) {
			return err
		}
		for _, file := range files {
			install.Values = append(install.Values, render.Values{File: file})
		}
	}
	at := a.entry.Origin
	if options.ValuesObject != nil { // Argo CD then ignores values altogether
		install.Values = append(install.Values, render.Values{Inline: options.ValuesObject, Field: []string{"spec", "source", "helm", "valuesObject"}, Origin: at})
	} else if options.Values != "" {
		install.Values = append(install.Values, render.Values{Text: options.Values, Origin: at})
	}
	for _, parameter := range options.Parameters {
		value := a.withBuildEnvironment(parameter.Value)
		if !strings.HasPrefix(value, "{") || !strings.HasSuffix(value, "}") {
			value = bareComma.ReplaceAllString(value, `\,`)
		}
		install.Values = append(install.Values, render.Values{Set: parameter.Name + "=" + value, AsString: parameter.ForceString, Origin: at})
	}
	for _, parameter := range options.FileParameters {
		files, err := a.chartFiles(chart, top, parameter.Path)
		if len(files) != 1 {
			return cmp.Or(err, fmt.Errorf("%s is not one file", parameter.Path))
		}
		text, err := render.ReadFile(files[0])
		if err != nil {
			return err
		}
		literal := strings.NewReplacer(`\`, `\\`, ",", `\,`, "{", `\{`).Replace(string(text))
		install.Values = append(install.Values, render.Values{Set: parameter.Name + "=" + literal, AsString: true, Origin: at})
	}
	return a.install(install, &a.out)
}

var (
	bareComma     = regexp.MustCompile(`\\?,`)
	buildVariable = regexp.MustCompile(`\$\{?ARGOCD_APP_(NAME|NAMESPACE)\b\}?`)
	// syncVariable matches those that squall does not know.
	syncVariable = regexp.MustCompile(`\$\{?(ARGOCD_APP_(REVISION|SOURCE|PROJECT)\w*|KUBE_(API_VERSIONS|VERSION))\}?`)
	errMissing   = errors.New("the repository has no such file")
)

func (a *application) withBuildEnvironment(text string) string {
	if a.Compared && syncVariable.MatchString(text) {
		if a.out.Varies = true; a.Twin {
			text = syncVariable.ReplaceAllString(text, unlike())
		}
	}
	return buildVariable.ReplaceAllStringFunc(text, func(variable string) string {
		if strings.Contains(variable, "NAMESPACE") {
			return a.spec.Destination.Namespace
		}
		return a.entry.Name
	})
}

// refUse resolves a name such as $values/prod.yaml.
func refUse(sources []argoSource, name string) (gitUse, bool) {
	ref, rest, _ := strings.Cut(name, "/")
	for _, source := range sources {
		if source.Ref != "" && ref == "$"+source.Ref {
			return gitUse{source.RepoURL, rest}, true
		}
	}
	return gitUse{}, false
}

// chartFiles finds what a name or pattern stands for: from the chart, from the top of its repository, or from a $ref.
func (a *application) chartFiles(chart render.ChartSource, top, name string) (files []string, err error) {
	pattern := filepath.Join(chart.Path, name)
	use, isRef := refUse(a.spec.Sources, name)
	switch {
	case isRef:
		if top, err = a.catalog.top(a.root, use.url); err != nil {
			return nil, err
		}
		pattern = filepath.Join(top, use.path)
	case strings.Contains(name, "://"):
		return nil, fmt.Errorf("its values are at %s, outside the repository", render.WithoutCredentials(name))
	case chart.Path == "":
		return nil, checkPackedValues(name)
	case path.IsAbs(name):
		pattern = filepath.Join(top, name)
	}
	inside, err := filepath.Rel(top, pattern)
	if err != nil || !filepath.IsLocal(inside) {
		return nil, fmt.Errorf("%s is outside the repository", name)
	}
	if files = glob(top, inside); len(files) == 0 {
		return nil, fmt.Errorf("%s: %w", name, errMissing)
	}
	return files, nil
}
