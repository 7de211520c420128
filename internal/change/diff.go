package change

import (
	"cmp"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

const (
	podTemplatePath    = "spec.template"
	claimTemplatesPath = "spec.volumeClaimTemplates"
	sizeSuffix         = ".spec.resources.requests.storage"
)

// Difference is a field of the spec that changes. From and To are empty for what is not set, for what is not a plain
// value, and for all that is in the pod template or an annotation, where secrets are kept.
type Difference struct {
	Path string `json:"path"`
	From string `json:"from,omitempty"`
	To   string `json:"to,omitempty"`
}

func (d Difference) under(path string) bool {
	rest, ok := strings.CutPrefix(d.Path, path)
	return ok && (rest == "" || rest[0] == '.' || rest[0] == '[')
}

func (d Difference) inPodTemplate() bool { return d.under(podTemplatePath) }

// IsSize reports whether it is the size of a claim template.
func (d Difference) IsSize() bool {
	return d.under(claimTemplatesPath) && strings.HasSuffix(d.Path, sizeSuffix)
}

// Immutable reports whether the API server would reject it in an update.
func (d Difference) Immutable() bool {
	return slices.ContainsFunc([]string{claimTemplatesPath, "spec.selector", "spec.serviceName", "spec.podManagementPolicy"}, d.under)
}

func pathsOf(differences []Difference, wanted func(Difference) bool) (paths []string) {
	for _, d := range differences {
		if wanted(d) {
			paths = append(paths, d.Path)
		}
	}
	return paths
}

// differences compares the specs of two objects that both have the server's defaults.
func differences(from, to *unstructured.Unstructured) []Difference {
	return compare("spec", from.Object["spec"], to.Object["spec"])
}

func compare(path string, from, to any) (found []Difference) {
	if reflect.DeepEqual(from, to) {
		return nil
	}
	d := Difference{Path: path}
	fromMap, fromIsMap := from.(map[string]any)
	toMap, toIsMap := to.(map[string]any)
	if (fromIsMap || from == nil) && (toIsMap || to == nil) {
		keys := slices.AppendSeq(slices.Collect(maps.Keys(fromMap)), maps.Keys(toMap))
		slices.Sort(keys)
		for _, key := range slices.Compact(keys) {
			found = append(found, compare(path+"."+key, fromMap[key], toMap[key])...)
		}
		// An empty object is not always the same as none: emptyDir is one.
		if len(found) == 0 && fromIsMap != toIsMap && d.inPodTemplate() {
			return []Difference{d}
		}
		return found
	}
	if fromItems, toItems := itemsOf[map[string]any](from), itemsOf[map[string]any](to); len(fromItems) > 0 &&
		slices.EqualFunc(fromItems, toItems, func(a, b map[string]any) bool { return nameOf(a) != "" && nameOf(a) == nameOf(b) }) {
		for i := range fromItems {
			found = append(found, compare(path+"["+nameOf(fromItems[i])+"]", fromItems[i], toItems[i])...)
		}
		return found
	}
	if !d.inPodTemplate() && !strings.Contains(path, ".annotations.") {
		d.From, d.To = plainValue(from), plainValue(to)
	}
	if d.IsSize() && sameSize(d.From, d.To) {
		return nil
	}
	return []Difference{d}
}

func nameOf(item map[string]any) string {
	return cmp.Or(textAt(item, "name"), textAt(item, "metadata", "name"))
}

func plainValue(value any) string {
	switch value.(type) {
	case nil, map[string]any:
		return ""
	case []any:
		return strings.Join(itemsOf[string](value), ", ")
	}
	return fmt.Sprint(value)
}

func sameSize(a, b string) bool {
	first, errFirst := resource.ParseQuantity(a)
	second, errSecond := resource.ParseQuantity(b)
	return errFirst == nil && errSecond == nil && first.Equal(second)
}
