package helm

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
	"helm.sh/helm/v4/pkg/chart/v2/loader"
	"helm.sh/helm/v4/pkg/strvals"

	"github.com/squall-k8s/squall/internal/object"
	"github.com/squall-k8s/squall/internal/userfile"
)

var errNotValues = errors.New("values must be a map that JSON can hold; quote a value that starts with {{")

// Values are what a release lays over the chart's defaults. Later layers win. Helm puts every --values before any --set.
type Values []Layer

// Layer is one source of values. It never changes, and may be shared.
type Layer struct {
	// origin stands for the keys that written does not hold.
	origin  object.Origin
	values  map[string]any
	written []writing
	// An expression is parsed into the layers below it, so that "a[1].b=c" changes a list and does not replace it.
	expression string
	parse      func(expression string, into map[string]any) error
}

// ReadValues reads a file, as --values does.
func ReadValues(path string) (Layer, error) {
	file, err := os.Open(path)
	if err != nil {
		return Layer{}, fmt.Errorf("read values %s: %w", path, userfile.Cause(err))
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, maxYAMLBytes+1))
	if err != nil {
		return Layer{}, fmt.Errorf("read values %s: %w", path, userfile.Cause(err))
	}
	return ParseValues(data, object.Origin{File: path, Line: 1})
}

// ParseValues reads YAML or JSON whose first line is at start. If start has no line, neither have the keys.
func ParseValues(data []byte, start object.Origin) (Layer, error) {
	text, roots, failure := parseYAML(data)
	if failure != nil {
		return Layer{}, fmt.Errorf("read values %w", failure.at(position(start)))
	}
	values, err := loader.LoadValues(bytes.NewReader(text))
	if err != nil {
		return Layer{}, fmt.Errorf("read values %s: %w", start.File, errNotValues)
	}
	layer := Layer{origin: start, values: values}
	for _, root := range roots {
		layer.written = append(layer.written, writing{root, position(start)})
	}
	return layer, nil
}

// InlineValues takes values as encoding/json decodes them, from the object at origin.
func InlineValues(values map[string]any, origin object.Origin) Layer {
	return Layer{origin: origin, values: cloneMap(values)}
}

// WrittenAt gives keys their own lines, and shows which of them hold anchors. The mapping is a node of file,
// such as a HelmRelease's spec.values. It need not hold every key: patches may have added some. Later calls win.
func (l Layer) WrittenAt(file string, mapping *yaml.Node) Layer {
	if mapping != nil && new(expansion).add(mapping, 0, false) == nil {
		l.written = append(l.written[:len(l.written):len(l.written)], writing{mapping, position{File: file, Line: 1}})
	}
	return l
}

// Set takes an expression of --set, such as "a.b=1,c={x,y}". Origin is zero for the command line.
func Set(expression string, origin object.Origin) (Layer, error) {
	return parseExpression(expression, origin, strvals.ParseInto)
}

// SetString is Set for --set-string: every value is a string.
func SetString(expression string, origin object.Origin) (Layer, error) {
	return parseExpression(expression, origin, strvals.ParseIntoString)
}

func parseExpression(expression string, origin object.Origin, parse func(string, map[string]any) error) (Layer, error) {
	layer := Layer{origin: origin, values: map[string]any{}, expression: expression, parse: parse}
	if listItems(expression) > maxSetItems {
		return Layer{}, fmt.Errorf("%s: list indexes add up to more than the limit of %d", layer.flag(), maxSetItems)
	}
	// What follows a stray comma in a password is taken for a key, so not even Helm's error is safe to show.
	if parse(expression, layer.values) != nil {
		return Layer{}, fmt.Errorf(`%s: want KEY=VALUE, with "," between pairs and "\," for a comma in a value`, layer.flag())
	}
	return layer, nil
}

var listIndex = regexp.MustCompile(`\[\+?(\d+)\]`)

// listItems is how many items an expression makes, as an index fills the list up to it.
func listItems(expression string) (total float64) {
	for _, match := range listIndex.FindAllStringSubmatch(expression, -1) {
		index, _ := strconv.ParseFloat(match[1], 64)
		total += index + 1
	}
	return total
}

// flag names an expression by its first key.
func (l Layer) flag() string {
	key, _, ok := strings.Cut(l.expression, "=")
	if !ok {
		return "--set"
	}
	return fmt.Sprintf("--set %.100s", key)
}

// merge returns a map that the caller may change.
func (v Values) merge() (map[string]any, error) {
	merged := map[string]any{}
	for _, layer := range v {
		if layer.parse == nil {
			merged = loader.MergeMaps(merged, cloneMap(layer.values))
		} else if layer.parse(layer.expression, merged) != nil {
			return nil, fmt.Errorf("%s: an earlier value on that path is not the map or list that it needs", layer.flag())
		}
	}
	return merged, nil
}

func cloneMap(values map[string]any) map[string]any {
	if values == nil {
		return nil
	}
	cloned := make(map[string]any, len(values))
	for key, value := range values {
		cloned[key] = clone(value)
	}
	return cloned
}

func clone(value any) any {
	switch value := value.(type) {
	case map[string]any:
		return cloneMap(value)
	case []any:
		cloned := make([]any, len(value))
		for i, item := range value {
			cloned[i] = clone(item)
		}
		return cloned
	}
	return value
}

// Hides reports whether the layer decides the value at a path, whatever the layers below it say.
func (l Layer) Hides(path []string) bool {
	values := l.values
	for _, key := range path {
		value, set := values[key]
		below, isMap := value.(map[string]any)
		if !isMap {
			return set
		}
		values = below
	}
	return true
}
