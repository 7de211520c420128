package dump

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"regexp"
	"strconv"

	"sigs.k8s.io/yaml"
)

// yamlSplitter cuts YAML into documents, and a list into its items, by indentation alone. A list is one
// document, and parsing a large one whole would take gigabytes.
type yamlSplitter struct {
	*reader
	file *file
	// outer is the document less the items that were split off, and outerLine is where it began.
	outer     []byte
	outerLine int
	// list is set once the document has shown itself to be a list.
	list *list
	// entry is the item being read, which began on entryLine with a dash at column indent.
	entry     []byte
	entryLine int
	indent    int
	// awaitsItems is set while the next line of content could be the first item.
	awaitsItems bool
	// anchored is set once an anchor was seen. What follows may refer to it, so it is no longer split.
	anchored bool
}

var (
	itemsKey      = regexp.MustCompile(`^items:\s*(?:#.*)?$`)
	definesAnchor = regexp.MustCompile(`^[\s-]*(?:[\w./"-]+: +)?&[\w-]+(?:\s|$)`)
)

func (r *reader) splitYAML(f *file, text io.Reader) {
	s := &yamlSplitter{reader: r, file: f}
	s.begin(1)
	lines := bufio.NewScanner(text)
	lines.Buffer(nil, MaxObjectBytes)
	number := 0
	var err error
	for err == nil && lines.Scan() {
		if number++; number%4096 == 0 && r.ctx.Err() != nil {
			return
		}
		err = s.add(lines.Bytes(), number)
	}
	if err == nil {
		err = lines.Err()
	}
	if errors.Is(err, bufio.ErrTooLong) {
		err = errTooLarge
	}
	if err == nil {
		err = s.end()
	}
	if err != nil {
		r.report(f, number, readError(err))
	}
}

func (s *yamlSplitter) begin(line int) {
	*s = yamlSplitter{reader: s.reader, file: s.file, outer: s.outer[:0], entry: s.entry[:0], outerLine: line, awaitsItems: true}
}

// startsWithToken reports whether line begins with token, standing alone.
func startsWithToken(line []byte, token string) bool {
	return bytes.HasPrefix(line, []byte(token)) && (len(line) == len(token) || line[len(token)] == ' ' || line[len(token)] == '\t')
}

func (s *yamlSplitter) add(line []byte, number int) error {
	if startsWithToken(line, "---") || startsWithToken(line, "...") {
		if err := s.end(); err != nil {
			return err
		}
		s.begin(number)
		line = bytes.TrimLeft(line[3:], " \t")
	} else if len(s.outer) == 0 && bytes.HasPrefix(line, []byte("%")) {
		line = nil // a directive
	}
	content := bytes.TrimLeft(line, " ")
	column := len(line) - len(content)
	if blank := len(bytes.TrimSpace(content)) == 0 || content[0] == '#'; !blank {
		if err := s.track(content, column, number); err != nil {
			return err
		}
	}
	if len(s.entry) > 0 || s.entryLine == number {
		s.entry = append(append(s.entry, line...), '\n')
	} else {
		s.outer = append(append(s.outer, line...), '\n')
	}
	if len(s.entry)+len(s.outer) > MaxObjectBytes {
		return errTooLarge
	}
	return nil
}

// track notices where items begin and end.
func (s *yamlSplitter) track(content []byte, column, number int) (err error) {
	dash := startsWithToken(content, "-")
	switch {
	case len(s.entry) > 0 && column == s.indent && dash:
		if !s.anchored {
			s.emitEntry()
			s.entryLine = number
		}
	case len(s.entry) > 0 && column <= s.indent:
		s.emitEntry()
	case s.awaitsItems && dash && !s.anchored && s.list == nil:
		s.indent, s.entryLine = column, number
		header, parseErr := yaml.YAMLToJSON(s.outer)
		if parseErr != nil {
			header = nil // it is reported when the document ends
		}
		s.list, err = s.openList(s.file, header)
		if err == nil && string(header) == "null" {
			s.list.complete = true // a bare sequence has no kind to wait for
		}
	}
	s.awaitsItems = column == 0 && content[0] == 'i' && itemsKey.Match(content)
	s.anchored = s.anchored || bytes.IndexByte(content, '&') >= 0 && definesAnchor.Match(content)
	return err
}

func (s *yamlSplitter) emitEntry() {
	s.emit(item{file: s.file, list: s.list, line: s.entryLine, yaml: true}, s.entry)
	s.entry = s.entry[:0]
}

func (s *yamlSplitter) end() error {
	if len(s.entry) > 0 {
		s.emitEntry()
	}
	if s.list == nil {
		s.emit(item{file: s.file, line: s.outerLine, yaml: true}, s.outer)
		return nil
	}
	outer, err := yaml.YAMLToJSON(s.outer)
	if err != nil {
		_, cause := yamlError(err)
		return cause
	}
	return s.closeList(s.list, outer)
}

var (
	yamlErrorLine = regexp.MustCompile(`^(?:yaml: )?(?:line (\d+): )?`)
	// The parser quotes the input in some messages, and the input may be a password.
	yamlErrorQuote = regexp.MustCompile("(?s) (?:'[^']{2,}'|`.*|map\\[.*|\\[\\]interface.*)|, key: .*")
)

// yamlError returns the line within the parsed text, counted from 0, and the cause.
func yamlError(err error) (int, error) {
	match := yamlErrorLine.FindStringSubmatch(err.Error())
	line, _ := strconv.Atoi(match[1]) // some errors have no line
	return max(line-1, 0), errors.New("invalid YAML: " + yamlErrorQuote.ReplaceAllString(err.Error()[len(match[0]):], ""))
}
