package gitops

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/fluxcd/pkg/envsubst"
	"sigs.k8s.io/yaml"

	"github.com/squall-k8s/squall/internal/object"
	"github.com/squall-k8s/squall/internal/source/dump"
	"github.com/squall-k8s/squall/internal/source/render"
)

type postBuild struct {
	Substitute     map[string]string `json:"substitute"`
	SubstituteFrom []dataReference   `json:"substituteFrom"`
	Strategy       string            `json:"substituteStrategy"`
}

// variables are those of one Kustomization.
type variables struct {
	// values has a secret variable as ${NAME}, so that it stays as it is written.
	values map[string]string
	// incomplete says that a source is not in the input, so any variable may have a value there.
	incomplete bool
	// absent says why required sources could not be had. settled has the variables that win over them all, and
	// guessed those in use that do not.
	absent           []string
	settled, guessed map[string]bool
	// open says that some source, optional or not, may hold anything. sure has the variables that win over all such,
	// and secret those that come from a Secret.
	open         bool
	sure, secret map[string]bool
}

func asWritten(name string) string { return "${" + name + "}" }

func (e *expansion) variables(entry render.Object, from postBuild) variables {
	vars := variables{values: map[string]string{}, settled: map[string]bool{}, guessed: map[string]bool{}, sure: map[string]bool{}, secret: map[string]bool{}}
	for _, ref := range from.SubstituteFrom {
		found, err := e.data(entry, ref)
		// Secrets are seldom in Git, so an optional one is not taken to be absent from the cluster.
		vars.incomplete = vars.incomplete || err != nil && (!ref.Optional || ref.Kind == "Secret")
		if err != nil && !ref.Optional {
			vars.absent = append(vars.absent, err.Error())
			clear(vars.settled)
		}
		if err != nil && (!ref.Optional || !e.catalog.isSurelyAbsent(ref)) {
			vars.open = true
			clear(vars.sure)
		}
		for name, value := range found.values {
			vars.settled[name], vars.sure[name], vars.secret[name] = true, true, found.secret
			if vars.values[name] = value; found.secret {
				vars.values[name] = asWritten(name)
			}
		}
	}
	for name, value := range from.Substitute {
		vars.values[name], vars.settled[name], vars.sure[name], vars.secret[name] = value, true, true, false
	}
	return vars
}

// substitute mirrors SubstituteVariables of fluxcd/pkg/kustomize.
func (e *expansion) substitute(entry render.Object, from postBuild, out *render.Output) error {
	vars := e.variables(entry, from)
	if len(vars.values) == 0 && !vars.incomplete && (!e.Compared || !vars.open) && from.Strategy != "Always" {
		return nil
	}
	objects := out.Objects
	out.Objects = nil
	for _, obj := range objects {
		if !bytes.Contains(obj.JSON, []byte("$")) || substitutionDisabled(obj) {
			out.Objects = append(out.Objects, obj)
			continue
		}
		var file dump.File
		var err error
		if e.Compared {
			file, err = vars.applyCompared(obj, e.Twin, &out.Varies)
		} else {
			file, err = vars.apply(e.ctx, obj)
		}
		if err != nil {
			return fmt.Errorf("%s: %w", obj, err)
		}
		out.AddMade(file, obj.Onward(), obj.Doubt)
	}
	if len(vars.absent) > 0 && len(vars.guessed) > 0 {
		outcome := "the cluster may have other values for %s; give -f a file that holds it"
		if e.Compared {
			outcome = "fields that use %s are not compared"
		}
		out.Report(entry.Origin, fmt.Sprintf("%s: %s, so "+outcome,
			entry, strings.Join(vars.absent, " and "), strings.Join(slices.Sorted(maps.Keys(vars.guessed)), ", ")))
	}
	return nil
}

func substitutionDisabled(obj render.Object) bool {
	const key = "kustomize.toolkit.fluxcd.io/substitute"
	var fields struct {
		Metadata commonMetadata `json:"metadata"`
	}
	_ = obj.Decode(&fields) // reported when the object is read
	return fields.Metadata.Labels[key] == "disabled" || fields.Metadata.Annotations[key] == "disabled"
}

var (
	withDefault        = regexp.MustCompile(`\$\{(\w+):?[-=]([^$}]*)`)
	errNotYAML         = errors.New("it cannot be printed as YAML")
	errSubstitutedSize = fmt.Errorf("its variables make it larger than %d MiB", dump.MaxObjectBytes>>20)
	errBadVariable     = errors.New("a ${...} in it is not valid for substitution; write $${...} to keep it")
)

// apply makes an unset variable empty, as Flux does. But where it stands for a number, a quantity or a whole name,
// that would pass for a default, so it is left for the decoder to report.
func (v variables) apply(ctx context.Context, obj render.Object) (dump.File, error) {
	// Flux substitutes in YAML that it has printed anew, so "${N}" loses its quotes and may become a number.
	text, err := yaml.JSONToYAML(obj.JSON)
	if err != nil {
		return dump.File{}, errNotYAML
	}
	defaulted := map[string]bool{}
	for _, match := range withDefault.FindAllSubmatch(text, -1) {
		defaulted[string(match[1])] = true
	}
	anyUnset := false
	evaluate := func(keepUnset bool) (dump.File, error) {
		return substituted(text, obj.Origin, func(name string) string {
			if !v.settled[name] {
				v.guessed[name] = true
			}
			value, ok := v.values[name]
			if !ok && !defaulted[name] {
				if anyUnset = true; keepUnset {
					value = asWritten(name)
				}
			}
			return strings.ReplaceAll(value, "\n", "")
		})
	}
	kept, err := evaluate(true)
	if err != nil || !anyUnset || v.incomplete || len(kept.Documents) == 1 && kept.Documents[0].BrokenByVariable(ctx) {
		return kept, err
	}
	return evaluate(false)
}

// replacesAll matches ${NAME//old/new}, which can make each byte of a value as long as the rest of the expression.
var replacesAll = regexp.MustCompile(`\$\{(\w+)//([^$}]*)(\$)?`)

func substituted(text []byte, origin object.Origin, valueOf func(name string) string) (dump.File, error) {
	made, growth, nested := 0, map[string]int{}, map[string]bool{}
	for _, match := range replacesAll.FindAllStringSubmatch(string(text), -1) {
		growth[match[1]], nested[match[1]] = max(growth[match[1]], len(match[2])), nested[match[1]] || match[3] != ""
	}
	result, err := envsubst.Eval(string(text), func(name string) (string, bool) {
		value, factor := valueOf(name), 1+growth[name]
		if nested[name] {
			factor += made // the variables within it have been looked up already
		}
		if made = min(made+len(value)*factor, dump.MaxObjectBytes+1); made > dump.MaxObjectBytes {
			return "", true
		}
		return value, true
	})
	switch {
	case made > dump.MaxObjectBytes:
		return dump.File{}, errSubstitutedSize
	case err != nil:
		return dump.File{}, errBadVariable
	}
	return dump.ParseRendered([]byte(result), origin), nil
}
