package helm

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"reflect"
	"regexp"
	"strconv"
	"strings"
	"text/template"

	"github.com/Masterminds/sprig/v3"
)

// functions are laid over the engine's own: the guard's calls, and Sprig's functions with their sizes checked.
func (g *guard) functions(replacements template.FuncMap) template.FuncMap {
	functions := sprig.TxtFuncMap()
	// Helm removes these, or has its own. Its getHostByName asks no resolver.
	for _, name := range []string{"env", "expandenv", "getHostByName", "fail", "toJson", "mustToJson", "fromJson"} {
		delete(functions, name)
	}
	maps.Copy(functions, replacements)
	return g.checked(functions)
}

// checked changes the map that it is given.
func (g *guard) checked(functions template.FuncMap) template.FuncMap {
	maps.Copy(functions, template.FuncMap{
		"print": fmt.Sprint, "printf": fmt.Sprintf, "println": fmt.Sprintln,
		"html": template.HTMLEscaper, "js": template.JSEscaper, "urlquery": template.URLQueryEscaper,
	})
	for name, function := range functions {
		functions[name] = g.wrap(name, reflect.ValueOf(function))
	}
	maps.Copy(functions, template.FuncMap{
		callEnter: g.enter, callLeave: g.leave, callAt: g.at, callText: g.text, callPrint: g.print,
		callWeigh: g.print, callTpl: g.prepareTpl, callYAML: g.checkYAML, callTOML: g.checkTOML,
	})
	return functions
}

// wrap keeps the function's type, on which the conversion of its arguments depends.
func (g *guard) wrap(name string, function reflect.Value) any {
	return reflect.MakeFunc(function.Type(), func(given []reflect.Value) []reflect.Value {
		call, arguments := function.Call, given
		if last := len(given) - 1; function.Type().IsVariadic() {
			call, arguments = function.CallSlice, given[:last:last]
			for _, argument := range given[last].Seq2() {
				arguments = append(arguments, argument)
			}
		}
		g.checkArguments(name, arguments)
		results := call(given)
		if !selects(name) {
			bytes := ownBytes(results[0])
			g.fit(float64(bytes))
			g.make(bytes)
		}
		return results
	}).Interface()
}

// selects is for functions that make nothing, and look no deeper than their arguments' tops.
func selects(name string) bool {
	switch name {
	case "default", "empty", "coalesce", "all", "any", "ternary", "get", "set", "unset", "hasKey", "dig",
		"first", "mustFirst", "last", "mustLast", "kindIs", "kindOf", "typeIs", "typeIsLike", "typeOf":
		return true
	}
	return false
}

func ownBytes(value reflect.Value) int {
	switch value.Kind() {
	case reflect.String:
		return value.Len()
	case reflect.Interface:
		return ownBytes(value.Elem())
	case reflect.Slice, reflect.Map:
		return value.Len() * itemBytes
	}
	return 0
}

// checkArguments lets a value that holds itself be passed around, as some charts do with their context, but not be walked.
func (g *guard) checkArguments(name string, arguments []reflect.Value) {
	switch name {
	case "list", "tuple", "append", "mustAppend", "push", "mustPush", "prepend", "mustPrepend", "pick", "omit", "pluck", "keys", "values":
	case "dict":
		for i := 0; i < len(arguments); i += 2 {
			g.weigh(arguments[i])
		}
	case "merge", "mustMerge", "mergeOverwrite", "mustMergeOverwrite":
		// A merge descends only where two maps have a key, so one of them may be endless.
		endless := false
		for _, argument := range arguments {
			if endless {
				g.weigh(argument)
			} else {
				endless = weight(argument, 0, maxValueBytes) > maxValueBytes
			}
		}
	default:
		if selects(name) {
			return
		}
		total := 0
		for _, argument := range arguments {
			total += g.weigh(argument)
			g.fit(float64(total))
		}
		if name == "deepCopy" || name == "mustDeepCopy" {
			g.make(total / itemBytes) // strings are shared, and most copies are soon dropped
		}
		g.fit(growth(name, arguments, total))
	}
}

// growth foretells the size of a result that can be far larger than the arguments, which weigh total.
func growth(name string, arguments []reflect.Value, total int) float64 {
	number := func(i int) float64 { return float64(arguments[i].Int()) }
	length := func(i int) float64 { return float64(arguments[i].Len()) }
	count := func(i int, part string) float64 { return float64(strings.Count(arguments[i].String(), part)) }
	switch name {
	case "repeat":
		return number(0) * length(1)
	case "indent", "nindent":
		return number(0) * (count(1, "\n") + 1)
	case "randAlphaNum", "randAlpha", "randAscii", "randNumeric", "randBytes":
		return number(0)
	case "until":
		return math.Abs(number(0)) * itemBytes
	case "untilStep":
		return sequenceBytes(number(0), number(1), number(2))
	case "seq":
		switch len(arguments) {
		case 1:
			return sequenceBytes(1, number(0), 1)
		case 2:
			return sequenceBytes(number(0), number(1), 1)
		case 3:
			return sequenceBytes(number(0), number(2), number(1))
		}
	case "replace":
		return count(2, arguments[0].String()) * length(1)
	case "split", "splitList":
		return count(1, arguments[0].String()) * itemBytes
	case "join":
		return float64(ownBytes(arguments[1])/itemBytes) * length(0)
	case "wrapWith":
		return length(2) / max(number(0), 1) * length(1)
	case "regexReplaceAll", "mustRegexReplaceAll", "regexReplaceAllLiteral", "mustRegexReplaceAllLiteral":
		return replacementBytes(arguments[0].String(), arguments[1].String(), arguments[2].String())
	case "printf":
		return formatBytes(arguments[0].String(), total)
	}
	return 0
}

func sequenceBytes(start, stop, step float64) float64 {
	// Near the largest int, Sprig's counter wraps round and never stops.
	if math.Abs(stop)+math.Abs(step) > math.MaxInt64/2 {
		return math.Inf(1)
	}
	return math.Abs(stop-start) / max(math.Abs(step), 1) * itemBytes
}

func replacementBytes(pattern, text, replacement string) float64 {
	groups := float64(strings.Count(replacement, "$")) * float64(len(text))
	if most := float64(len(text)+1)*float64(len(replacement)) + groups; most <= maxValueBytes {
		return most
	}
	expression, err := regexp.Compile(pattern)
	if err != nil {
		return 0
	}
	matches := 0.0
	expression.ReplaceAllStringFunc(text, func(string) string { matches++; return "" })
	return matches*float64(len(replacement)) + groups
}

var paddedVerb = regexp.MustCompile(`%[-+# 0]*(?:\[\d+\])?(\d+|\*)?(?:\.(\d+|\*))?(\[)?`)

// formatBytes counts widths, and verbs that name an argument and so can repeat it.
func formatBytes(format string, total int) float64 {
	const widest = 1e6 // in package fmt
	bytes := 0.0
	for _, verb := range paddedVerb.FindAllStringSubmatch(format, -1) {
		for _, width := range verb[1:3] {
			if width == "*" {
				bytes += widest
			} else if n, err := strconv.ParseFloat(width, 64); err == nil {
				bytes += min(n, widest)
			}
		}
		if strings.Contains(verb[0], "[") {
			bytes += float64(total)
		}
	}
	return bytes
}

// checkYAML leaves mistakes to fromYaml, which returns them to the template as data.
func (g *guard) checkYAML(text string) string {
	g.make(len(text))
	if len(text) > maxYAMLBytes || strings.Contains(text, "&") && strings.Contains(text, "*") {
		if _, _, failure := parseYAML([]byte(text)); failure != nil && failure.overLimit {
			g.stop(errors.New("the text given to fromYaml: " + failure.problem))
		}
	}
	return text
}

// checkTOML is there because that parser recurses without a limit.
func (g *guard) checkTOML(text string) string {
	g.make(len(text))
	if strings.Count(text, "[")+strings.Count(text, "{") > maxActions {
		g.stop(fmt.Errorf("the text given to fromToml has more than the limit of %d tables and arrays", maxActions))
	}
	return text
}
