package dump

import (
	"bytes"
	"slices"

	"go.yaml.in/yaml/v3"
)

// definesAnchor reports whether later YAML could refer to a part of text. Only a parser can tell: the
// scripts and ConfigMaps of real clusters are full of strings that look like anchors.
func definesAnchor(text []byte) bool {
	var root yaml.Node
	return mayDefineAnchor(text) && yaml.Unmarshal(text, &root) == nil && hasAnchor(&root)
}

func mayDefineAnchor(text []byte) bool {
	for {
		before, after, found := bytes.Cut(text, []byte{'&'})
		if !found || len(after) == 0 {
			return false
		}
		startsToken := len(before) == 0 || bytes.ContainsAny(before[len(before)-1:], " \t\n[{,:")
		if startsToken && after[0] != '&' && after[0] > ' ' {
			return true
		}
		text = after[1:]
	}
}

func hasAnchor(node *yaml.Node) bool {
	return node.Anchor != "" || slices.ContainsFunc(node.Content, hasAnchor)
}
