package redact

import (
	"maps"
	"slices"
	"strings"
	"unicode"
)

// Setting names a line of an option file, such as MySQL's.
type Setting struct{ Section, Name string }

// Settings reads an option file as MySQL does: the last of a name counts, and a dash in one is an underscore.
// Values are as written, and may be secret.
func Settings(text string) map[Setting]string {
	settings, section := map[Setting]string{}, ""
	for line := range strings.Lines(text) {
		line, _, _ = strings.Cut(line, " #")
		switch line = strings.TrimSpace(line); {
		case line == "" || line[0] == '#' || line[0] == ';':
		case line[0] == '[':
			section = strings.Trim(line, "[] ")
		default:
			name, value, _ := strings.Cut(line, "=")
			settings[Setting{section, strings.ReplaceAll(strings.TrimSpace(name), "-", "_")}] = strings.TrimFunc(value, isPadding)
		}
	}
	return settings
}

func isPadding(r rune) bool { return unicode.IsSpace(r) || r == '"' || r == '\'' }

// OptionFile returns the settings of an option file in order, with no comments and nothing that may be secret.
func OptionFile(text string) string {
	settings, section := Settings(text), ""
	var out strings.Builder
	for _, s := range slices.SortedFunc(maps.Keys(settings), Setting.Compare) {
		if !s.Plain() {
			continue
		}
		if s.Section != section {
			section = s.Section
			out.WriteString("[" + section + "]\n")
		}
		out.WriteString(s.Name + "=" + Value(s.Name, settings[s]) + "\n")
	}
	return out.String()
}

// Plain reports whether the line's name may be shown. One that is no setting at all may not.
func (s Setting) Plain() bool {
	return s.Name != "" && isPlain(s.Section) && isPlain(s.Name) && !strings.ContainsAny(s.Section+s.Name, " :")
}

// Compare orders settings by section, then name.
func (s Setting) Compare(other Setting) int {
	return strings.Compare(s.Section+"\x00"+s.Name, other.Section+"\x00"+other.Name)
}
