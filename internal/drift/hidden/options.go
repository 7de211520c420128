package hidden

import (
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/squall-k8s/squall/internal/object"
	"github.com/squall-k8s/squall/internal/profile"
	"github.com/squall-k8s/squall/internal/redact"
)

// Options is an option file whose copy in a ConfigMap is not what the resource has.
type Options struct {
	Field, ConfigMap, Key string
	Settings              []Setting
}

// Setting differs between the two. A value is nil where it is not set, and is fit to show.
type Setting struct {
	Name             string
	Stated, Rendered *string
}

func (s *search) compareOptions(id object.ID, operator *profile.Operator, recipe profile.Options, env profile.Env) {
	o := Options{Field: string(recipe.From), ConfigMap: env.Text(recipe.ConfigMap), Key: recipe.Key}
	s.made[object.ConfigMaps.ID(id.Namespace, o.ConfigMap)] = true
	statedText := env.Eval(recipe.From).String()
	var renderedText string
	trimmed := object.Get[*corev1.ConfigMap](s.Objects, object.ConfigMaps, id.Namespace, o.ConfigMap)
	switch whole := s.Whole[object.ConfigMaps.ID(id.Namespace, o.ConfigMap)]; {
	case whole != nil && s.Whole[id] != nil:
		renderedText = profile.ValueOf(whole).Get("data", recipe.Key).String()
	case trimmed != nil && recipe.Key == object.OptionsKey && !s.Objects.Coverage().BeforeVolumes():
		statedText, renderedText = redact.OptionFile(statedText), trimmed.Annotations[object.OptionsAnnotation]
	default:
		return
	}
	stated, rendered := redact.Settings(statedText), redact.Settings(renderedText)
	both := maps.Clone(stated)
	maps.Copy(both, rendered)
	for _, setting := range slices.SortedFunc(maps.Keys(both), redact.Setting.Compare) {
		want, isStated := stated[setting]
		have, isRendered := rendered[setting]
		if setting.Plain() && (want != have || isStated != isRendered) {
			o.Settings = append(o.Settings, Setting{setting.Name, shown(setting, want, isStated), shown(setting, have, isRendered)})
		}
	}
	if len(o.Settings) > 0 {
		d := s.of(id, operator)
		d.Options = append(d.Options, o)
	}
}

func shown(setting redact.Setting, value string, isSet bool) *string {
	if !isSet {
		return nil
	}
	return new(redact.Value(setting.Name, value))
}
