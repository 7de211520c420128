package object

import (
	"cmp"
	"strings"
)

// scanner finds the hosts in free text: values, command lines and configuration files. It knows no format in
// full. It goes by keys and by the shape of words, takes time in proportion to the text, and where a word could be
// either a host or part of a password, leaves it out.
type scanner struct {
	found []sighting
	// command says that the text is a command line or a script.
	command bool
	tool    tool
}

// sighting is an address, with the flag that it was given to, if any.
type sighting struct {
	address
	flag string
}

// key is what stands before a value.
type key struct {
	role role
	flag string
	// inline says that it was found in the text, and is not the name of the text as a whole.
	inline bool
}

// hostsIn returns the addresses in the value of a variable or of a ConfigMap's key.
func hostsIn(name, value string) []sighting {
	var s scanner
	s.value(key{role: roleOf(name)}, value)
	return s.found
}

// hostOf returns the host of a field that holds one address or URL, or "".
func hostOf(text string) string {
	if a, ok := parseAddress(text); ok {
		return a.host
	}
	var s scanner
	if s.value(key{role: hostKey}, text); len(s.found) == 0 {
		return ""
	}
	return s.found[0].host
}

// originOf reduces a URL to scheme://host:port, or to "".
func originOf(text string) string {
	var s scanner
	scheme, _, _ := strings.Cut(text, "://")
	if s.value(key{role: secret}, text); len(s.found) == 0 || !isKnownScheme(scheme) {
		return ""
	}
	return scheme + "://" + s.found[0].String()
}

// arguments scans a command line.
func (s *scanner) arguments(arguments []string) {
	s.command = true
	var next key
	for _, argument := range arguments {
		k := next
		next = key{}
		name, value, hasValue := strings.Cut(argument, "=")
		switch {
		case k.role == secret && !strings.HasPrefix(argument, "--"):
			s.value(k, argument)
		case mayHoldPassword(argument) && (hasValue || !isFlag(name)):
			s.value(key{role: secret}, argument)
		case isFlag(name) && hasValue:
			s.value(s.flag(name, true), value)
		case isFlag(name):
			next = s.flag(name, false)
		case hasValue && isIdentifier(name) && roleOf(name) == secret:
			s.value(key{role: secret}, value)
		default:
			if s.value(k, argument) == secret {
				next.role = secret
			}
		}
	}
}

// flag names the flag only where it cannot be a value that happens to start with a dash.
func (s *scanner) flag(name string, hasValue bool) key {
	k := key{role: flagRole(name), inline: true}
	if name == "-h" && s.tool == databaseClient {
		k.role = hostKey
	}
	if strings.HasPrefix(name, "--") && hasValue || k.role == hostKey {
		k.flag = name
	}
	return k
}

// value scans text of any length, and returns the role of whatever would follow it.
func (s *scanner) value(k key, text string) role {
	switch text = strings.TrimSpace(text); {
	case k.role == unused:
		return plain
	case strings.Contains(text, "\n"):
		s.file(k, text)
		return plain
	}
	return s.line(k, text, false)
}

// A password that was pasted into a URL often brings its line break along.
var rejoinLogins = strings.NewReplacer("\r\n@", "@", "\n@", "@")

// file scans several lines. As in YAML, a line belongs to the nearest one above it that is indented less.
func (s *scanner) file(root key, text string) {
	type parent struct {
		indent int
		role   role
	}
	parents := []parent{{indent: -1}}
	if root.role == secret {
		parents[0].role = secret
	}
	for line := range strings.Lines(rejoinLogins.Replace(text)) {
		indent := len(line) - len(strings.TrimLeft(line, " \t"))
		line, isItem := strings.CutPrefix(strings.TrimSpace(line), "- ")
		if line == "" || line[0] == '#' || strings.HasPrefix(line, "//") {
			continue
		}
		if isItem { // which may stand level with its key
			indent++
		}
		for parents[len(parents)-1].indent >= indent {
			parents = parents[:len(parents)-1]
		}
		k := key{role: parents[len(parents)-1].role, flag: root.flag}
		if k.role == unused {
			continue
		}
		if !isItem && k.role != secret {
			k.role = plain
		}
		s.tool = otherTool
		next := s.line(k, line, !s.command)
		if isItem {
			indent++
		}
		if k.role != secret {
			parents = append(parents, parent{indent, next})
		}
	}
}

func isFlag(word string) bool {
	name := strings.TrimPrefix(strings.TrimPrefix(word, "-"), "-")
	return name != word && name != "" && isLetter(name[0]) && isIdentifier(name)
}

func isIdentifier(word string) bool {
	return word != "" && all(word, func(c byte) bool { return isLetter(c) || isDigit(c) || c == '-' || c == '_' || c == '.' })
}

func (s *scanner) add(a address, k, root key) {
	s.found = append(s.found, sighting{a, cmp.Or(k.flag, root.flag)})
}
