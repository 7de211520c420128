package helm

import (
	"encoding/base64"
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"text/template"

	"helm.sh/helm/v4/pkg/chart/common"
	chart "helm.sh/helm/v4/pkg/chart/v2"
)

// unknowns stands in, during one rendering, for what only the real install knew. Nil is for a plain rendering.
type unknowns struct {
	Comparison
	mentions
	// bold has a twin pass for an upgrade, in a cluster that has all that the chart asks for.
	bold bool
	// keys are those of any Secret or ConfigMap that is looked up.
	keys []string

	used bool
	// lookers are the files that called lookup. doubts are by file too.
	lookers     []string
	doubts      map[string]string
	definitions []definition
}

// mentions is what a chart asks of its surroundings without calling a function.
type mentions struct {
	history bool
	// kinds are custom ones, as "group/version" or "group/version/Kind".
	kinds []string
	// files ask for either.
	files []string
}

var (
	historyField = regexp.MustCompile(`\b(?:Revision|IsInstall|IsUpgrade)\b`)
	customKind   = regexp.MustCompile(`"([a-z0-9-]+(?:\.[a-z0-9-]+)+)/v\d\w*(?:/\w+)?"`)
	keyWord      = regexp.MustCompile(`[A-Za-z_][\w.-]*`)
)

func (c *Chart) mentions(values Values) (m mentions) {
	merged, _ := values.merge() // reported when it is rendered
	m.history = historyField.MatchString(fmt.Sprint(merged, c.own.Values))
	c.eachTemplate(func(file string, data []byte) {
		text, known := string(data), len(m.kinds)
		if strings.Contains(text, "APIVersions") || strings.Contains(text, "apiVersions") {
			for _, match := range customKind.FindAllStringSubmatch(text, -1) {
				if !slices.ContainsFunc(common.DefaultVersionSet, func(builtIn string) bool { return strings.HasPrefix(builtIn, match[1]+"/") }) {
					m.kinds = append(m.kinds, strings.Trim(match[0], `"`))
				}
			}
		}
		history := strings.Contains(text, "Release") && historyField.MatchString(text)
		if m.history = m.history || history; history || len(m.kinds) > known {
			m.files = append(m.files, file)
		}
	})
	return m
}

// prepare changes what the templates are told.
func (u *unknowns) prepare(instance *chart.Chart, options *common.ReleaseOptions, capabilities *common.Capabilities) {
	if u == nil {
		return
	}
	u.used = u.Revised || u.Live && u.history || u.MoreKinds && len(u.kinds) > 0
	if !u.Twin {
		return
	}
	if u.Revised {
		version, _, _ := strings.Cut(instance.Metadata.Version, "+")
		instance.Metadata.Version = version + "+0123456789ab"
	}
	if u.Live {
		options.Revision, options.IsInstall, options.IsUpgrade = 2, !u.bold, u.bold
	}
	if u.MoreKinds && u.bold {
		capabilities.APIVersions = append(capabilities.APIVersions, u.kinds...)
	}
	if !u.bold {
		for _, file := range u.files {
			u.doubts[file] = "its template depends on the cluster, or on whether the release was upgraded"
		}
	}
}

// noteDefinitions takes the chart once its disabled subcharts are gone.
func (u *unknowns) noteDefinitions(instance *chart.Chart) {
	if u != nil && u.CRDs {
		for _, crd := range instance.CRDObjects() {
			u.definitions = append(u.definitions, definition{crd.Filename, crd.File.Data})
		}
	}
}

// functions are steadyFunctions and lookup, which note that they were called.
func (u *unknowns) functions(g *guard, seed func() string) template.FuncMap {
	if u == nil {
		return steadyFunctions(seed, 0)
	}
	shift := 0
	if u.Twin {
		shift = 1
	}
	functions := steadyFunctions(seed, shift)
	if u.Live {
		functions["lookup"] = func(apiVersion, kind, namespace, name string) (map[string]any, error) {
			return u.lookup(g.file(), apiVersion, kind, namespace, name), nil
		}
	}
	for name, function := range functions {
		original := reflect.ValueOf(function)
		functions[name] = reflect.MakeFunc(original.Type(), func(arguments []reflect.Value) []reflect.Value {
			if u.used = true; original.Type().IsVariadic() {
				return original.CallSlice(arguments)
			}
			return original.Call(arguments)
		}).Interface()
	}
	return functions
}

// lookup finds nothing, or for a bold twin always something. Only of Secrets and ConfigMaps is the shape known.
func (u *unknowns) lookup(file, apiVersion, kind, namespace, name string) map[string]any {
	if !slices.Contains(u.lookers, file) {
		u.lookers = append(u.lookers, file)
	}
	if kind != "Secret" && kind != "ConfigMap" || name == "" || u.Twin && !u.bold {
		u.doubts[file] = "its template looks up objects in the cluster"
	}
	if !u.bold {
		return map[string]any{}
	}
	value, data := "unknown", map[string]any{}
	if kind == "Secret" {
		value = base64.StdEncoding.EncodeToString([]byte(value))
	}
	for _, key := range u.keys {
		data[key] = value
	}
	found := map[string]any{
		"apiVersion": apiVersion, "kind": kind, "data": data, "spec": map[string]any{}, "status": map[string]any{},
		"metadata": map[string]any{
			"namespace": namespace, "name": name, "uid": "unknown", "resourceVersion": "2", "labels": map[string]any{}, "annotations": map[string]any{},
		},
	}
	if name == "" {
		return map[string]any{"items": []any{found}}
	}
	return found
}
