package gitops

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"sigs.k8s.io/yaml"

	"github.com/squall-k8s/squall/internal/source/dump"
	"github.com/squall-k8s/squall/internal/source/render"
)

// applyCompared is apply just as Flux does it, with a stand-in for each variable that is secret or may be.
func (v variables) applyCompared(obj render.Object, twin bool, varies *bool) (dump.File, error) {
	text, err := yaml.JSONToYAML(obj.JSON)
	if err != nil {
		return dump.File{}, errNotYAML
	}
	defaults := map[string][]string{}
	for _, match := range withDefault.FindAllStringSubmatch(string(text), -1) {
		defaults[match[1]] = append(defaults[match[1]], match[2])
	}
	return substituted(text, obj.Origin, func(name string) string {
		if !v.settled[name] {
			v.guessed[name] = true
		}
		value, isSet := v.values[name]
		value = strings.ReplaceAll(value, "\n", "")
		if !v.secret[name] && (v.sure[name] || !v.open) {
			return value
		}
		*varies = true
		switch {
		case twin && isSet:
			return unlike(append([]string{value}, defaults[name]...)...)
		case twin:
			return unlike(defaults[name]...)
		case !isSet && defaults[name] == nil:
			return asWritten(name)
		}
		return value
	})
}

var numberWithUnit = regexp.MustCompile(`^(\d{1,9})([a-zA-Z]{0,2})$`)

// unlike returns none of values, but of the first one's type if it can, so that a chart still takes it.
func unlike(values ...string) string {
	for step := 1; ; step++ {
		other := "unknown" + strings.Repeat("x", step-1)
		if len(values) > 0 {
			if match := numberWithUnit.FindStringSubmatch(values[0]); match != nil {
				number, _ := strconv.Atoi(match[1]) // it is a few digits
				other = strconv.Itoa(number+step) + match[2]
			} else if step == 1 && (values[0] == "true" || values[0] == "false") {
				other = strconv.FormatBool(values[0] != "true")
			}
		}
		if !slices.Contains(values, other) {
			return other
		}
	}
}
