package kustomize

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/api/types"

	"github.com/squall-k8s/squall/internal/source/dump"
	"github.com/squall-k8s/squall/internal/source/render"
)

// plugins keeps the generators and transformers that are built in. Validators change nothing, so none is run.
func (v *visit) plugins(k *types.Kustomization) {
	generators, transformers := v.configs(k.Generators), v.configs(k.Transformers)
	k.Generators, k.Transformers, k.Validators = nil, nil, nil
	for _, config := range generators {
		switch {
		case config.APIVersion != konfig.BuiltinPluginApiVersion:
			v.omitted.NotRendered(config.Origin, "generator "+config.String(), errPlugin)
			v.omitted.MayReach(v.mentioned(config.JSON)...)
		case config.Kind == "HelmChartInflationGenerator":
			var generator struct {
				types.HelmGlobals
				types.HelmChart
			}
			v.fail(json.Unmarshal(config.JSON, &generator))
			k.Resources = append(k.Resources, v.chart(generator.HelmChart, generator.HelmGlobals)...)
		default:
			k.Generators = append(k.Generators, v.addConfig(config))
		}
	}
	for _, config := range transformers {
		if config.APIVersion != konfig.BuiltinPluginApiVersion {
			v.fail(fmt.Errorf("transformer %s: %w", config, errPlugin))
			v.reach = append(v.reach, v.mentioned(config.JSON)...)
		}
		k.Transformers = append(k.Transformers, v.addConfig(config))
	}
}

var errPlugin = errors.New("squall runs no kustomize plugins")

var pathWord = regexp.MustCompile(`[\w./-]*\w[\w./-]*`)

// mentioned returns the directory, and whatever exists that a word of text could name from there.
func (v *visit) mentioned(text []byte) []string {
	paths := []string{v.dir}
	for _, word := range pathWord.FindAll(text, -1) {
		if path := v.mounts.join(v.dir, string(word)); word[0] == '.' && (render.IsFile(path) || render.IsDir(path)) {
			paths = append(paths, path)
		}
	}
	return paths
}

// configs reads entries that are YAML, files or kustomizations.
func (v *visit) configs(entries []string) []render.Object {
	var configs render.Output
	for _, entry := range entries {
		if isInline(entry) {
			configs.AddFile(dump.Parse(v.ctx, FileIn(v.dir), []byte(entry)))
			continue
		}
		found, err := v.locate(entry)
		if err == nil && !render.IsDir(found.dir) {
			configs.AddFile(v.File(v.ctx, found.dir))
		} else if v.fail(err); err == nil {
			if dir := filepath.Join(v.copy, v.descend(found)); v.err == nil {
				objects, err := v.run(dir)
				configs.Objects = append(configs.Objects, objects...)
				v.fail(err)
			}
		}
	}
	for _, problem := range configs.Problems {
		v.fail(fmt.Errorf("%s: %s", problem.Where(), problem.Cause))
	}
	return configs.Objects
}

func (v *visit) addConfig(config render.Object) string {
	var fields map[string]any
	v.fail(json.Unmarshal(config.JSON, &fields))
	v.configFiles(fields)
	replacements, _ := fields["replacements"].([]any)
	for _, replacement := range replacements {
		if fields, ok := replacement.(map[string]any); ok {
			v.configFiles(fields)
		}
	}
	text, err := json.Marshal(fields)
	v.fail(err)
	return v.addResources(v.freshName(), text, nil)
}

// configFiles copies the files that a built-in plugin would load. Kustomize matches keys in any case, so one that
// is spelt unusually is refused rather than left to name a URL.
func (v *visit) configFiles(fields map[string]any) {
	patch := func(text string) string { v.checkPatch(text); return text }
	parsed := func(ref string) string {
		if isInline(ref) {
			return patch(ref)
		}
		return v.addFile(ref, v.readYAML)
	}
	handlers := map[string]func(string) string{
		"path": parsed, "paths": parsed, "targetFilePath": parsed, "files": v.addData, "envs": v.addData, "env": v.addData,
		"patch": patch, "patches": patch, "jsonOp": patch, "replacements": func(text string) string { return text },
	}
	for _, key := range slices.Sorted(maps.Keys(fields)) {
		for name, handle := range handlers {
			if key == name {
				fields[key] = mapStrings(fields[key], handle)
			} else if strings.EqualFold(key, name) {
				v.fail(fmt.Errorf("a plugin of %s has the field %s, which is spelt %s", v.dir, key, name))
			}
		}
	}
}

// mapStrings takes a string or a list of them.
func mapStrings(value any, change func(string) string) any {
	switch value := value.(type) {
	case string:
		if value != "" {
			return change(value)
		}
	case []any:
		for i := range value {
			value[i] = mapStrings(value[i], change)
		}
	}
	return value
}
