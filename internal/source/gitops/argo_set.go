package gitops

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"

	"github.com/squall-k8s/squall/internal/source/dump"
	"github.com/squall-k8s/squall/internal/source/render"
)

// applicationSet is one that is being expanded.
type applicationSet struct {
	*expansion
	entry render.Object
	out   render.Output
	spec  struct {
		Generators        []generator    `json:"generators"`
		Template          map[string]any `json:"template"`
		TemplatePatch     string         `json:"templatePatch"`
		GoTemplate        bool           `json:"goTemplate"`
		GoTemplateOptions []string       `json:"goTemplateOptions"`
	}
	templates templates
}

// applicationSet returns the Applications of each generator that can be run, as those do not depend on the others.
func (e *expansion) applicationSet(entry render.Object) (render.Output, error) {
	s := &applicationSet{expansion: e, entry: entry}
	fields := struct {
		Spec any `json:"spec"`
	}{&s.spec}
	if err := decode(entry.JSON, &fields); err != nil {
		return s.out, err
	}
	s.templates = newTemplates(e.ctx, s.spec.GoTemplate, s.spec.GoTemplateOptions)
	var failure error
	for _, g := range s.spec.Generators {
		sets, err := s.generate(g, 0)
		for _, params := range sets {
			err = cmp.Or(err, s.addApplication(g.template(), params))
		}
		failure = cmp.Or(failure, err)
	}
	if failure != nil && e.Compared {
		failure = render.ReachError{Cause: failure, Reach: e.catalog.Paths(e.root, entry)}
	}
	return partly(entry, s.out, failure)
}

func (s *applicationSet) addApplication(override map[string]any, params parameters) error {
	filled, err := s.templates.fill(withDefaults(override, s.spec.Template), params)
	if err != nil {
		return err
	}
	app := filled.(map[string]any)
	metadata, ok := app["metadata"].(map[string]any)
	if !ok {
		return errors.New("its template has no metadata")
	}
	app["apiVersion"], app["kind"], metadata["namespace"] = s.entry.APIVersion, "Application", s.entry.Namespace
	text, err := json.Marshal(app)
	if s.spec.TemplatePatch != "" {
		var patch string
		if patch, err = s.templates.text(s.spec.TemplatePatch, params); err == nil {
			text, err = mergeYAML(app, []byte(patch))
		}
	}
	if err != nil {
		return fmt.Errorf("templatePatch: %w", err)
	}
	s.out.AddFile(dump.ParseRendered(text, s.entry.Origin))
	return nil
}

// withDefaults fills in what a mapping leaves out or empty, at any depth, and changes neither argument.
func withDefaults(values, defaults map[string]any) map[string]any {
	merged := map[string]any{}
	maps.Copy(merged, defaults)
	for key, value := range values {
		if inner, ok := value.(map[string]any); ok {
			innerDefaults, _ := defaults[key].(map[string]any)
			merged[key] = withDefaults(inner, innerDefaults)
		} else if _, has := defaults[key]; !has || value != nil && value != "" {
			merged[key] = value
		}
	}
	return merged
}
