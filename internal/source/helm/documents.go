package helm

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"go.yaml.in/yaml/v3"

	"github.com/squall-k8s/squall/internal/object"
)

// separator is that of SplitManifests in Helm 4.3, which also splits where YAML would not: "---apiVersion: v1".
var separator = regexp.MustCompile(`(?m)^---[ \t]*`)

func (r rendering) documents(unknown *unknowns) ([]Document, error) {
	var documents []Document
	for _, name := range slices.Sorted(maps.Keys(r.outputs)) {
		if strings.HasSuffix(name, "NOTES.txt") {
			continue
		}
		out := unmark(r.outputs[name])
		first := len(out.text) - len(strings.TrimLeftFunc(out.text, unicode.IsSpace))
		start, ends := first, separator.FindAllStringIndex(out.text[first:], maxObjects+1)
		if len(ends)+len(documents) > maxObjects {
			return nil, fmt.Errorf("%s: the chart makes more than the limit of %d objects", out.file, maxObjects)
		}
		for _, end := range append(ends, []int{len(out.text) - first, 0}) {
			document, err := out.document(start, first+end[0], unknown != nil)
			if err != nil {
				return nil, err
			}
			if document.YAML != nil {
				if unknown != nil && document.Doubt == "" {
					document.Doubt = unknown.doubts[out.file]
				}
				documents = append(documents, document)
			}
			start = first + end[1]
		}
	}
	return documents, nil
}

// document has no YAML if the text between two offsets holds no object, or without allHooks none that stays.
func (o output) document(start, end int, allHooks bool) (Document, error) {
	text := strings.TrimLeftFunc(o.text[start:end], unicode.IsSpace)
	if text == "" {
		return Document{}, nil
	}
	sourceOf := func(line int) position {
		rest := text
		for ; line > 1 && strings.Contains(strings.TrimSpace(rest), "\n"); line-- {
			_, rest, _ = strings.Cut(rest, "\n")
		}
		return o.source(min(end-len(strings.TrimLeft(rest, " \t")), end-1))
	}
	// Helm ends each document with a newline, which a block scalar at its end keeps.
	data, roots, failure := parseYAML([]byte(text + "\n"))
	if failure != nil {
		return Document{}, fmt.Errorf("%s: what it renders is not valid YAML: %s", sourceOf(failure.line), failure.problem)
	}
	if len(roots) == 0 || roots[0].Tag == "!!null" {
		return Document{}, nil
	}
	root := roots[0]
	if root.Kind != yaml.MappingNode {
		return Document{}, fmt.Errorf("%s: what it renders is not an object", sourceOf(root.Line))
	}
	if len(root.Content) == 0 || !allHooks && !stays(root) {
		return Document{}, nil
	}
	document := Document{Origin: object.Origin(sourceOf(root.Line)), YAML: data}
	if allHooks && scalarAt(root, "metadata", "annotations", "helm.sh/hook") != "" {
		document.Doubt = HookDoubt
	}
	return document, nil
}

// stays says whether an object is still at work once an install or an upgrade is over.
func stays(root *yaml.Node) bool {
	annotation := func(name string) []string {
		return strings.Fields(strings.ToLower(strings.ReplaceAll(scalarAt(root, "metadata", "annotations", name), ",", " ")))
	}
	events := annotation("helm.sh/hook")
	if len(events) == 0 {
		return true
	}
	// Helm waits for these to finish.
	if kind := scalarAt(root, "kind"); kind == "Job" || kind == "Pod" {
		return false
	}
	return !slices.Contains(annotation("helm.sh/hook-delete-policy"), "hook-succeeded") && slices.ContainsFunc(events, func(event string) bool {
		return slices.Contains([]string{"pre-install", "post-install", "pre-upgrade", "post-upgrade"}, event)
	})
}
