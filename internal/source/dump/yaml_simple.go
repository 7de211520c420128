package dump

import (
	"bytes"
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// Past these, a document is left to the parser, which has limits of its own.
const (
	maxSimpleDepth = 64
	maxSimpleKey   = 256
)

// simpleYAML converts the YAML that most manifests keep to: block mappings and sequences, of ASCII scalars that fit
// on one line or are literal blocks. It gives the parser's bytes several times faster, and gives up on anything else, faults included.
type simpleYAML struct {
	// content is the current line from column indent on. At the end of the text, indent is -1.
	content, rest []byte
	indent        int
	out           []byte
	members       []simpleMember
}

// simpleMember is a key, and where it stands in out with its value and a comma.
type simpleMember struct {
	key        []byte
	start, end int
}

func simpleToJSON(text []byte) ([]byte, bool) {
	for _, c := range text {
		if c > '~' || c < ' ' && c != '\n' {
			return nil, false
		}
	}
	s := simpleYAML{rest: text, out: make([]byte, 0, len(text))}
	s.next()
	ok := s.indent >= 0 && s.block(0) && s.indent < 0
	return s.out, ok
}

func (s *simpleYAML) next() {
	for len(s.rest) > 0 {
		var line []byte
		line, s.rest, _ = bytes.Cut(s.rest, newline)
		if s.content = bytes.TrimLeft(line, " "); len(s.content) > 0 && s.content[0] != '#' {
			s.indent, s.content = len(line)-len(s.content), bytes.TrimRight(s.content, " ")
			return
		}
	}
	s.indent, s.content = -1, nil
}

func (s *simpleYAML) atEntry() bool { return startsWithToken(s.content, "-") }

func (s *simpleYAML) block(depth int) bool {
	if depth > maxSimpleDepth {
		return false
	}
	if s.atEntry() {
		return s.sequence(depth)
	}
	return s.mapping(depth)
}

func (s *simpleYAML) sequence(depth int) bool {
	s.out = append(s.out, '[')
	indent := s.indent
	for s.indent == indent && s.atEntry() {
		entry := bytes.TrimLeft(s.content[1:], " ")
		s.indent, s.content = indent+len(s.content)-len(entry), entry
		if _, _, isMapping := cutKey(entry); isMapping && !s.block(depth+1) || !isMapping && !s.scalar(entry, indent) {
			return false
		}
		s.out = append(s.out, ',')
	}
	s.out[len(s.out)-1] = ']'
	return s.indent <= indent
}

func (s *simpleYAML) mapping(depth int) bool {
	s.out = append(s.out, '{')
	indent, first := s.indent, len(s.members)
	for s.indent == indent {
		key, value, ok := cutKey(s.content)
		if !ok {
			return false
		}
		start := len(s.out)
		s.out, _ = jsontext.AppendQuote(s.out, key) // ASCII is valid
		s.out = append(s.out, ':')
		if len(value) > 0 {
			ok = s.scalar(value, indent)
		} else if s.next(); s.indent > indent || s.indent == indent && s.atEntry() {
			ok = s.block(depth + 1)
		} else {
			s.out = append(s.out, "null"...)
		}
		if !ok {
			return false
		}
		s.out = append(s.out, ',')
		s.members = append(s.members, simpleMember{key, start, len(s.out)})
	}
	ok := s.sort(s.members[first:])
	s.members, s.out[len(s.out)-1] = s.members[:first], '}'
	return ok && s.indent < indent
}

// sort puts the members that end out in order, and reports false if a key is repeated.
func (s *simpleYAML) sort(members []simpleMember) bool {
	byKey := func(a, b simpleMember) int { return bytes.Compare(a.key, b.key) }
	if start := members[0].start; !slices.IsSortedFunc(members, byKey) {
		slices.SortFunc(members, byKey)
		written := bytes.Clone(s.out[start:])
		s.out = s.out[:start]
		for _, m := range members {
			s.out = append(s.out, written[m.start-start:m.end-start]...)
		}
	}
	return len(slices.CompactFunc(members, func(a, b simpleMember) bool { return byKey(a, b) == 0 })) == len(members)
}

// cutKey takes keys with no space that start with a letter, and the "." of managed fields.
func cutKey(line []byte) (key, value []byte, ok bool) {
	word, value, _ := bytes.Cut(line, []byte{' '})
	key, ok = bytes.CutSuffix(word, []byte{':'})
	if !ok || len(key) == 0 || len(key) > maxSimpleKey || !isLetter(key[0]) && string(key) != "." || isKeyword(key) {
		return nil, nil, false
	}
	return key, bytes.TrimLeft(value, " "), true
}

// literal reads the lines of a block that stands under a key or a dash at column parent.
func (s *simpleYAML) literal(parent int, keepsEnd bool) bool {
	indent := len(s.rest) - len(bytes.TrimLeft(s.rest, " "))
	if indent <= parent || indent == len(s.rest) || s.rest[indent] == '\n' {
		return false
	}
	var text []byte
	for len(s.rest) > 0 {
		line, rest, ended := bytes.Cut(s.rest, newline)
		if spaces := len(line) - len(bytes.TrimLeft(line, " ")); !ended || spaces > 0 && spaces == len(line) {
			return false
		} else if spaces < indent && len(line) > 0 {
			break
		}
		text, s.rest = append(append(text, line[min(indent, len(line)):]...), '\n'), rest
	}
	if text = bytes.TrimRight(text, "\n"); keepsEnd {
		text = append(text, '\n')
	}
	s.out, _ = jsontext.AppendQuote(s.out, text) // ASCII is valid
	return true
}

// scalar leaves it to its caller to give up if the next line carries the value on.
func (s *simpleYAML) scalar(value []byte, parent int) bool {
	switch text := string(value); {
	case len(value) == 0:
		return false
	case text == "{}", text == "[]", text == "true", text == "false", text == "null", isCount(value):
		s.out = append(s.out, value...)
	case text == "|" || text == "|-":
		if !s.literal(parent, text == "|") {
			return false
		}
	case value[0] == '"' || value[0] == '\'':
		inner, closed := bytes.CutSuffix(value[1:], value[:1])
		if !closed || bytes.IndexByte(inner, value[0]) >= 0 || bytes.IndexByte(inner, '\\') >= 0 {
			return false
		}
		s.out, _ = jsontext.AppendQuote(s.out, inner) // ASCII is valid
	case isPlainString(value):
		s.out, _ = jsontext.AppendQuote(s.out, value) // as above
	default:
		return false
	}
	s.next()
	return true
}

func isCount(value []byte) bool {
	const maxDigits = 9
	return len(value) <= maxDigits && (value[0] != '0' || len(value) == 1) && !slices.ContainsFunc(value, func(c byte) bool { return !isDigit(c) })
}

// isPlainString takes words, paths, flags, and what starts with a digit and is neither a number nor a date.
func isPlainString(value []byte) bool {
	if bytes.Contains(value, []byte(": ")) || bytes.Contains(value, []byte(" #")) || value[len(value)-1] == ':' {
		return false
	}
	if isDigit(value[0]) {
		digits := strings.ReplaceAll(string(value), "_", "")
		_, asInteger := strconv.ParseUint(digits, 0, 64)
		_, asFloat := strconv.ParseFloat(digits, 64)
		return errors.Is(asInteger, strconv.ErrSyntax) && errors.Is(asFloat, strconv.ErrSyntax) && strings.IndexByte(digits, '-') != len("2026") && !strings.HasPrefix(digits, "0b")
	}
	return isLetter(value[0]) && !isKeyword(value) || value[0] == '/' || bytes.HasPrefix(value, []byte("--"))
}

// isKeyword knows the words that YAML 1.1 may take for a boolean or null.
func isKeyword(word []byte) bool {
	return len(word) <= len("false") && slices.ContainsFunc([]string{"y", "n", "yes", "no", "on", "off", "true", "false", "null"},
		func(keyword string) bool { return len(keyword) == len(word) && bytes.EqualFold(word, []byte(keyword)) })
}

func isLetter(c byte) bool { return 'a' <= c|0x20 && c|0x20 <= 'z' }
func isDigit(c byte) bool  { return '0' <= c && c <= '9' }
