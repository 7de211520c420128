package dump

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	yamlv2 "go.yaml.in/yaml/v2"
)

// maxAliasGrowth bounds how many times its own size YAML may grow to through aliases, past the first 64 KiB.
// The parser bounds only the number of values, and one value can be a very long string.
const maxAliasGrowth = 100

// yamlToJSON converts one document, with the parser that kubectl uses. Unlike sigs.k8s.io/yaml, it bounds
// the result and does not ignore text after the document.
func yamlToJSON(text []byte) ([]byte, error) {
	if err := checkValues(text); err != nil {
		return nil, err
	}
	if converted, ok := simpleToJSON(text); ok {
		return converted, nil
	}
	return parseToJSON(text)
}

// checkValues goes by the marks that can start a value, in strings too. Parsed, a value of two bytes takes hundreds.
func checkValues(text []byte) error {
	if len(text) <= MaxValues {
		return nil
	}
	count := 0
	for _, mark := range []string{",", "{", "[", "- ", "-\n", ": ", ":\n", "? "} {
		count += bytes.Count(text, []byte(mark))
	}
	if count > MaxValues {
		return errManyValues
	}
	return nil
}

func parseToJSON(text []byte) ([]byte, error) {
	decoder := yamlv2.NewDecoder(bytes.NewReader(text))
	var document, extra any
	if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
		return []byte("null"), nil
	} else if err != nil {
		return nil, err
	}
	if err := decoder.Decode(&extra); err == nil {
		return nil, errors.New("a document does not start on a line of its own; save the file with LF or CRLF line ends")
	} else if !errors.Is(err, io.EOF) {
		return nil, err
	}
	return boundedJSON(document, len(text))
}

// CheckYAML refuses text that is invalid or past a limit, before it reaches a library that has no limits. It
// returns the line of the fault, counted from 0.
func CheckYAML(text []byte) (int, error) {
	if err := checkValues(text); err != nil {
		return 0, err
	}
	decoder := yamlv2.NewDecoder(bytes.NewReader(text))
	var documents []any
	for {
		var document any
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			converted, err := boundedJSON(documents, len(text))
			return 0, cmp.Or(err, checkDepth(converted))
		} else if err != nil {
			return yamlError(err)
		}
		documents = append(documents, document)
	}
}

// boundedJSON takes what was parsed from size bytes of YAML.
func boundedJSON(document any, size int) ([]byte, error) {
	limit := min(64<<10+maxAliasGrowth*size, 4*MaxObjectBytes)
	out := appendJSON(make([]byte, 0, size), document, limit)
	if len(out) > limit {
		return nil, fmt.Errorf("aliases make it more than %d times its size, or more than %d MiB", maxAliasGrowth, 4*MaxObjectBytes>>20)
	}
	return out, nil
}

// appendJSON gives up once out is longer than limit.
func appendJSON(out []byte, value any, limit int) []byte {
	if len(out) > limit {
		return out
	}
	switch v := value.(type) {
	case nil:
		return append(out, "null"...)
	case bool, int, int64, uint64:
		return fmt.Append(out, v)
	case float64:
		if !math.IsNaN(v) && !math.IsInf(v, 0) {
			return strconv.AppendFloat(out, v, 'f', -1, 64)
		}
	case []any:
		out = append(out, '[')
		for _, element := range v {
			out = append(appendJSON(out, element, limit), ',')
		}
		return append(bytes.TrimSuffix(out, []byte{','}), ']')
	case map[any]any:
		return appendMapping(out, v, limit)
	}
	out, _ = jsontext.AppendQuote(out, scalarText(value)) // it replaces invalid UTF-8, as the JSON decoder does
	return out
}

// appendMapping sorts the keys, so that of two bad fields the same one is always reported.
func appendMapping(out []byte, mapping map[any]any, limit int) []byte {
	type member struct {
		name  string
		value any
	}
	members := make([]member, 0, len(mapping))
	for key, value := range mapping {
		members = append(members, member{scalarText(key), value})
	}
	slices.SortFunc(members, func(a, b member) int { return strings.Compare(a.name, b.name) })
	out = append(out, '{')
	for _, m := range members {
		if len(out) > limit {
			break
		}
		out, _ = jsontext.AppendQuote(out, m.name) // as above
		out = append(appendJSON(append(out, ':'), m.value, limit), ',')
	}
	return closeObject(out)
}

func scalarText(value any) string {
	if text, ok := value.(string); ok {
		return text
	}
	return fmt.Sprint(value)
}

var (
	yamlErrorLine = regexp.MustCompile(`^(?:yaml: )?(?:line (\d+): )?`)
	// The parser quotes the input in these messages, and the input may be a password.
	yamlErrorQuote = regexp.MustCompile("(?s)(anchor) '.*'|(cannot decode \\S+) `.*|(invalid map key):.*|(unmarshal errors):.*")
	// The parser counts lines from 0 in these messages, and from 1 in the others.
	yamlErrorFromZero = regexp.MustCompile(`^did not find expected (?:key|node content|'-' indicator|',' or|<document start>)`)
)

// yamlError returns the line within the parsed text, counted from 0, and the cause.
func yamlError(err error) (int, error) {
	if errors.Is(err, errManyValues) {
		return 0, err
	}
	match := yamlErrorLine.FindStringSubmatch(err.Error())
	cause := err.Error()[len(match[0]):]
	line, _ := strconv.Atoi(match[1]) // some errors have no line
	if !yamlErrorFromZero.MatchString(cause) {
		line = max(line-1, 0)
	}
	return line, errors.New("invalid YAML: " + yamlErrorQuote.ReplaceAllString(cause, "$1$2$3$4"))
}
