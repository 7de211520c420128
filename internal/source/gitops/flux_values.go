package gitops

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"sigs.k8s.io/yaml"

	"github.com/squall-k8s/squall/internal/source/dump"
	"github.com/squall-k8s/squall/internal/source/render"
)

// releaseValues puts valuesFrom first, then values, then the entries of valuesFrom that have a targetPath.
func (e *expansion) releaseValues(entry render.Object, release helmRelease, out *render.Output) ([]render.Values, error) {
	var whole, targeted []render.Values
	for _, ref := range release.Spec.ValuesFrom {
		found, err := e.data(entry, ref)
		key := cmp.Or(ref.ValuesKey, "values.yaml")
		text, ok := found.values[key]
		absent := found.Name == ""
		unknown := e.Compared && (absent && (!ref.Optional || !e.catalog.isSurelyAbsent(ref)) || found.encrypted && ok)
		out.Varies = out.Varies || unknown || e.Compared && found.secret
		switch {
		case unknown && ref.TargetPath != "":
			if e.Twin || !absent || !ref.Optional {
				targeted = append(targeted, targetedValue(ref.TargetPath, "", data{Object: entry, secret: true}, e.Twin))
			}
		case absent && ref.Optional && !unknown:
			continue
		case err != nil:
			return nil, err
		case found.encrypted:
			return nil, fmt.Errorf("its values are in %s, which is encrypted", found)
		case !ok:
			return nil, fmt.Errorf("%s has no key %s", found, key)
		case ref.TargetPath != "":
			targeted = append(targeted, targetedValue(ref.TargetPath, text, found, e.Twin))
		case found.secret:
			var values map[string]any
			if _, err := dump.CheckYAML([]byte(text)); err != nil || yaml.Unmarshal([]byte(text), &values) != nil {
				return nil, fmt.Errorf("%s of %s is not a mapping of values", key, found)
			}
			mask(values, e.Twin)
			whole = append(whole, render.Values{Inline: values, Origin: found.Origin})
		default:
			whole = append(whole, render.Values{Text: text, Origin: found.Origin})
		}
	}
	if len(release.Spec.Values) > 0 {
		whole = append(whole, render.Values{Inline: release.Spec.Values, Field: []string{"spec", "values"}, Origin: entry.Origin})
	}
	return slices.Concat(whole, targeted), nil
}

var switchOrCount = regexp.MustCompile(`^(?:true|false|\d\d?)$`)

func targetedValue(targetPath, text string, from data, twin bool) render.Values {
	if from.secret && !switchOrCount.MatchString(text) {
		text = withheld
	}
	if from.secret && twin {
		text = unlike(text)
	}
	quoted := len(text) > 1 && (text[0] == '"' || text[0] == '\'') && text[len(text)-1] == text[0]
	if quoted {
		text = text[1 : len(text)-1]
	}
	return render.Values{Set: targetPath + "=" + text, AsString: quoted, Origin: from.Origin}
}

// withheld stands in for a secret string.
const withheld = "withheld"

// mask keeps of values from a Secret their shape, switches and small counts, which decide what a chart renders.
func mask(value any, twin bool) any {
	const largestCount = 99
	switch value := value.(type) {
	case map[string]any:
		for key, member := range value {
			value[key] = mask(member, twin)
		}
	case []any:
		for i, element := range value {
			value[i] = mask(element, twin)
		}
	case string:
		switch {
		case value == "":
		case !twin:
			return withheld
		case strings.HasSuffix(value, ",type:bool]"): // SOPS has encrypted it, and withheld counts as true
			return false
		default:
			return unlike(withheld)
		}
	case float64:
		if value < 0 || value > largestCount {
			value = 1
		}
		if twin {
			value++
		}
		return value
	}
	return value
}
