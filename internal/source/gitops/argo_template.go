package gitops

import (
	"context"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"text/template"

	"github.com/Masterminds/sprig/v3"
	"sigs.k8s.io/yaml"

	"github.com/squall-k8s/squall/internal/source/dump"
	"github.com/squall-k8s/squall/internal/source/helm"
)

// templates fills in an ApplicationSet's strings. Without an engine they are in the older style, {{path.basename}}.
type templates struct {
	ctx    context.Context
	engine *helm.Templates
}

func newTemplates(ctx context.Context, goTemplate bool, options []string) templates {
	if !goTemplate {
		return templates{}
	}
	functions := sprig.HermeticTxtFuncMap()
	maps.Copy(functions, template.FuncMap{
		"normalize":     normalize,
		"slugify":       slugify,
		"toYaml":        toYAML,
		"fromYaml":      fromYAML[map[string]any],
		"fromYamlArray": fromYAML[[]any],
	})
	// Option panics on what it does not know, and no other option changes what a map gives.
	options = slices.DeleteFunc(slices.Clone(options), func(option string) bool { return option != "missingkey=error" })
	return templates{ctx, helm.NewTemplates(functions, options...)}
}

// fill returns a copy of decoded JSON, with its keys and strings filled in.
func (t templates) fill(value any, params parameters) (filled any, err error) {
	switch value := value.(type) {
	case string:
		return t.text(value, params)
	case []any:
		elements := make([]any, len(value))
		for i := 0; i < len(value) && err == nil; i++ {
			elements[i], err = t.fill(value[i], params)
		}
		return elements, err
	case map[string]any:
		members := map[string]any{}
		for _, key := range slices.Sorted(maps.Keys(value)) {
			name, err := t.text(key, params)
			if err == nil {
				members[name], err = t.fill(value[key], params)
			}
			if err != nil {
				return nil, err
			}
		}
		return members, nil
	}
	return value, nil
}

var placeholder = regexp.MustCompile(`\{\{[^{}]*\}\}`)

func (t templates) text(text string, params parameters) (string, error) {
	if !strings.Contains(text, "{{") {
		return text, nil
	}
	if t.engine != nil {
		return t.engine.Execute(t.ctx, text, params)
	}
	flat, made := flatten(params), 0
	text = placeholder.ReplaceAllStringFunc(text, func(written string) string {
		value, ok := flat[strings.Trim(written, "{} \t")]
		if made += len(value); !ok || made > dump.MaxObjectBytes {
			return written
		}
		return value
	})
	if made > dump.MaxObjectBytes {
		return "", errSubstitutedSize
	}
	return text, nil
}

// flatten names each value by its dotted path.
func flatten(params parameters) map[string]string {
	flat := map[string]string{}
	var add func(name string, value any)
	add = func(name string, value any) {
		switch value := value.(type) {
		case map[string]any:
			for key, member := range value {
				add(name+"."+key, member)
			}
		case []any:
			for i, element := range value {
				add(name+"."+strconv.Itoa(i), element)
			}
		case float64:
			flat[name] = strconv.FormatFloat(value, 'f', -1, 64)
		default:
			flat[name] = fmt.Sprint(value)
		}
	}
	for name, value := range params {
		add(name, value)
	}
	return flat
}

var (
	notInName = regexp.MustCompile(`[^-a-z0-9.]`)
	notInSlug = regexp.MustCompile(`[^a-z0-9]+`)
)

func normalize(name string) string {
	const longest = 253
	name = notInName.ReplaceAllString(strings.ToLower(name), "-")
	return strings.Trim(name[:min(len(name), longest)], "-.")
}

// slugify takes an optional length and an optional switch for cutting between words, and then the text.
func slugify(args ...any) string {
	longest, betweenWords, slug := 50, true, ""
	for _, arg := range args {
		switch arg := arg.(type) {
		case int:
			longest = max(arg, 1)
		case bool:
			betweenWords = arg
		case string:
			slug = strings.Trim(notInSlug.ReplaceAllString(strings.ToLower(arg), "-"), "-")
		}
	}
	if len(slug) <= longest {
		return slug
	}
	if dash := strings.LastIndexByte(slug[:longest+1], '-'); betweenWords && dash > 0 {
		longest = dash
	}
	return strings.TrimSuffix(slug[:longest], "-")
}

func toYAML(value any) (string, error) {
	text, err := yaml.Marshal(value)
	return strings.TrimSuffix(string(text), "\n"), err
}

func fromYAML[T any](text string) (value T, err error) {
	converted, err := toJSON([]byte(text))
	if err == nil {
		err = decode(converted, &value)
	}
	return value, err
}
