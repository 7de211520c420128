package page

import (
	"crypto/sha256"
	"encoding/hex"
	"regexp"
	"strconv"
	"strings"
	"unicode"
)

const longestName = 64

var (
	// portable has no capitals, as macOS and Windows take no notice of case, and no underscore, which marks a changed name.
	portable = regexp.MustCompile(`^[a-z0-9](?:[a-z0-9.-]*[a-z0-9])?$`)
	// Windows keeps these for devices, with any extension. The others would pass for a page's own files.
	reserved   = regexp.MustCompile(`^(?:con|prn|aux|nul|com\d|lpt\d)(?:\.|$)|\.(?:md|html)$|^readme$`)
	unportable = regexp.MustCompile(`[^a-z0-9]+`)
)

// FileName returns a name for a file or directory that any system takes. Different names give different ones.
func FileName(name string) string {
	if len(name) <= longestName && portable.MatchString(name) && !reserved.MatchString(name) {
		return name
	}
	sum := sha256.Sum256([]byte(name))
	digest := hex.EncodeToString(sum[:6])
	hint := strings.Trim(unportable.ReplaceAllString(strings.ToLower(name), "-"), "-")
	if hint == "" {
		hint = "x"
	}
	return hint[:min(len(hint), longestName-len(digest)-1)] + "_" + digest
}

// anchorOf returns the anchor that GitHub and GitLab give a heading.
func anchorOf(heading string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case r == ' ':
			return '-'
		case r == '-' || r == '_' || unicode.IsLetter(r) || unicode.IsNumber(r):
			return unicode.ToLower(r)
		}
		return -1
	}, heading)
}

// anchors numbers the repeats of a heading, as those do.
type anchors map[string]int

func (seen anchors) next(heading Text) string {
	anchor := anchorOf(heading.String())
	if seen[anchor]++; seen[anchor] > 1 {
		return anchor + "-" + strconv.Itoa(seen[anchor]-1)
	}
	return anchor
}

// href returns the address of a reference from a file, where file names the files of that form.
func href(from string, to Ref, file func(path string) string) string {
	address := relative(from, file(to.Path))
	switch {
	case to.Heading != "" && file(to.Path) == from:
		return "#" + anchorOf(string(to.Heading))
	case to.Heading != "":
		return address + "#" + anchorOf(string(to.Heading))
	}
	return address + to.Fragment
}
