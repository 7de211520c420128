package dump

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"
)

var (
	errAnchoredList = fmt.Errorf("a list that uses anchors is larger than %d MiB", MaxObjectBytes>>20)
	errJoined       = errors.New("invalid YAML: two documents with no --- between them")

	itemsKey = regexp.MustCompile(`^items:(?:\s+#.*|\s*)$`)
)

// yamlSplitter cuts YAML into documents, and a list into its items, by indentation alone. A list is one
// document, and parsing a large one whole would take gigabytes.
type yamlSplitter struct {
	*reader
	file *file
	// outer is the document less the items that were split off, and outerLine is where it began.
	outer     []byte
	outerLine int
	// skipped is how many lines the items took.
	skipped int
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
	// hasKind and hasItems say that the document has had that key.
	hasKind, hasItems bool
}

func (r *reader) splitYAML(f *file, text *bufio.Reader) {
	s := &yamlSplitter{reader: r, file: f, awaitsItems: true}
	if line, err := s.split(text); err != nil {
		r.report(f, line, readError(err))
	}
}

// split returns the line at which it stopped.
func (s *yamlSplitter) split(text *bufio.Reader) (int, error) {
	var logs logFilter
	for number := 1; number%4096 != 0 || s.ctx.Err() == nil; number++ {
		line, err := readLine(text)
		switch {
		case errors.Is(err, io.EOF) && logs.inLogs:
			return number - 1, errCut
		case errors.Is(err, io.EOF):
			return number - 1, s.end()
		case err != nil:
		case logs.drops(line):
			err = s.end()
		default:
			err = s.add(bytes.TrimRight(line, "\r\n"), number)
		}
		if err != nil {
			return number, err
		}
	}
	return 0, nil
}

// startsWithToken reports whether line begins with token, standing alone.
func startsWithToken(line []byte, token string) bool {
	return bytes.HasPrefix(line, []byte(token)) && (len(line) == len(token) || line[len(token)] == ' ' || line[len(token)] == '\t')
}

func (s *yamlSplitter) add(line []byte, number int) error {
	isMarker := startsWithToken(line, "---") || startsWithToken(line, "...")
	if isMarker || s.startsOver(line) {
		if err := s.end(); err != nil {
			return err
		}
	}
	if isMarker {
		line = bytes.TrimLeft(line[3:], " \t")
	}
	content := bytes.TrimLeft(line, " ")
	text := bytes.TrimLeft(content, " \t")
	// Comments and directives. Where CR alone ends lines, what looks like one of them is the whole file.
	blank := len(text) == 0 || (text[0] == '#' || s.outerLine == 0 && line[0] == '%') && bytes.IndexByte(text, '\r') < 0
	if s.outerLine == 0 {
		if blank {
			return nil
		}
		s.outerLine = number
	}
	if !blank {
		if err := s.track(content, len(line)-len(content), number); err != nil {
			return err
		}
	}
	if s.entryLine > 0 {
		s.entry = append(append(s.entry, line...), '\n')
	} else {
		s.outer = append(append(s.outer, line...), '\n')
	}
	switch {
	case len(s.entry)+len(s.outer) <= MaxObjectBytes:
		return nil
	case s.anchored:
		return errAnchoredList
	}
	return errTooLarge
}

// startsOver reports whether line repeats the key that the document began with, as it does where the output
// of one kubectl was appended to another's. A parser would keep only the last of them.
func (s *yamlSplitter) startsOver(line []byte) bool {
	for _, key := range [...]string{"apiVersion:", "kind:"} {
		if startsWithToken(line, key) && startsWithToken(s.outer, key) {
			return true
		}
	}
	return false
}

// track notices where items begin and end.
func (s *yamlSplitter) track(content []byte, column, number int) (err error) {
	dash := startsWithToken(content, "-")
	switch {
	case s.entryLine > 0 && column == s.indent && dash:
		if s.anchored = s.anchored || definesAnchor(s.entry); !s.anchored {
			s.emitEntry()
			s.entryLine = number
		}
	case s.entryLine > 0 && column == 0 && !dash && content[0] != '\t':
		// Any other line that is out of place stays in its item, and spoils only that one.
		s.emitEntry()
		s.skipped = number - s.outerLine - bytes.Count(s.outer, newline)
	case s.awaitsItems && dash:
		err = s.openItems(column, number)
	}
	isKind := column == 0 && startsWithToken(content, "kind:")
	isItems := column == 0 && startsWithToken(content, "items:")
	if isKind && s.hasKind || isItems && s.hasItems {
		return errJoined
	}
	s.hasKind, s.hasItems = s.hasKind || isKind, s.hasItems || isItems
	s.awaitsItems = isItems && itemsKey.Match(content)
	return err
}

func (s *yamlSplitter) openItems(column, number int) error {
	header, err := yamlToJSON(s.outer)
	if s.anchored = definesAnchor(s.outer); s.anchored || err != nil {
		return nil //nolint:nilerr // the document is parsed whole when it ends, and any fault is reported then
	}
	s.indent, s.entryLine = column, number
	if len(s.outer) == 0 {
		s.list = &list{file: s.file, complete: true} // a bare sequence has no kind to wait for
		return nil
	}
	s.list, err = s.openList(s.file, header)
	return err
}

func (s *yamlSplitter) emitEntry() {
	s.emit(item{file: s.file, list: s.list, line: s.entryLine, yaml: true}, s.entry)
	s.entry, s.entryLine = s.entry[:0], 0
}

// end finishes the document, and makes ready for the next.
func (s *yamlSplitter) end() (err error) {
	if s.entryLine > 0 {
		s.emitEntry()
	}
	if s.list != nil {
		err = s.endList()
	} else if s.outerLine > 0 {
		s.emit(item{file: s.file, line: s.outerLine, yaml: true}, s.outer)
	}
	*s = yamlSplitter{reader: s.reader, file: s.file, outer: s.outer[:0], entry: s.entry, awaitsItems: true}
	return err
}

func (s *yamlSplitter) endList() error {
	outer, err := yamlToJSON(s.outer)
	if err != nil {
		line, cause := yamlError(err) // what came before the items has been parsed already
		s.report(s.file, s.outerLine+s.skipped+line, cause)
		return nil
	}
	if !s.hasItems && string(outer) != "null" {
		return errors.New("invalid YAML: a sequence is followed by something that is not one of its entries")
	}
	// YAML has no closing bracket, but kubectl ends a list with its kind.
	if t := typeOf(outer); t.APIVersion != "" && !isList(t) && nameOf(outer) == unnamed {
		return fmt.Errorf("%w: the list does not end in its kind", errCut)
	}
	return s.closeList(s.list, outer)
}
