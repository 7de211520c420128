package dump

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"

	"github.com/go-json-experiment/json/jsontext"
)

// jsonErrorQuote matches where the decoder quotes the input, which may be a password. Punctuation is harmless.
var jsonErrorQuote = regexp.MustCompile("(invalid character) '[^,:{}\\[\\]\"]\\S*'|(escape sequence|surrogate pair) .* in string")

// jsonSplitter walks a stream of JSON values and hands on each object without decoding it.
type jsonSplitter struct {
	*reader
	file    *file
	source  *lineCounter
	decoder *jsontext.Decoder
}

func (r *reader) splitJSON(f *file, text *bufio.Reader) {
	s := &jsonSplitter{reader: r, file: f, source: &lineCounter{text: text}}
	s.decoder = jsontext.NewDecoder(s.source, lenientSyntax)
	for r.ctx.Err() == nil {
		more, err := s.skipText()
		if err == nil && more {
			err = s.value()
		}
		if err != nil {
			s.fail(err)
		}
		if err != nil || !more {
			return
		}
	}
}

// line returns the line that the decoder has reached.
func (s *jsonSplitter) line() int {
	return 1 + s.source.lines - bytes.Count(s.decoder.UnreadBuffer(), newline)
}

func (s *jsonSplitter) fail(err error) {
	line := s.line()
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		unread := s.decoder.UnreadBuffer()
		line += bytes.Count(unread[:min(max(syntax.ByteOffset-s.decoder.InputOffset(), 0), int64(len(unread)))], newline)
		if err = syntax.Err; !errors.Is(err, io.ErrUnexpectedEOF) {
			err = fmt.Errorf("invalid JSON: %s", jsonErrorQuote.ReplaceAllString(err.Error(), "$1$2"))
		}
	}
	if s.source.err != nil {
		err = s.source.err
	}
	s.report(s.file, line, readError(err))
}

// skipText passes over what stands between values, and reports whether another value follows. There,
// `kubectl cluster-info dump` prints logs and a closing sentence, and people put comments and "---".
func (s *jsonSplitter) skipText() (bool, error) {
	unread := s.decoder.UnreadBuffer()
	if rest := bytes.TrimLeft(unread, " \t\r\n"); len(rest) > 0 && (rest[0] == '{' || rest[0] == '[') {
		return true, nil
	}
	s.source.takeBack(unread)
	s.decoder.Reset(s.source, lenientSyntax)
	var logs logFilter
	for s.ctx.Err() == nil {
		next, err := s.source.skipSpace()
		switch {
		case errors.Is(err, io.EOF) && logs.inLogs:
			return false, errCut
		case errors.Is(err, io.EOF):
			return false, nil
		case err != nil:
			return false, err
		case !logs.inLogs && (next == '{' || next == '['):
			return true, nil
		}
		line, err := readLine(s.source.text)
		if err != nil {
			return false, err
		}
		if !logs.drops(line) && next != '#' && !bytes.HasPrefix(line, []byte("//")) && string(bytes.TrimSpace(line)) != "null" {
			return false, errors.New("invalid JSON: text that is neither an object nor a list")
		}
		s.source.lines += bytes.Count(line, newline)
	}
	return false, nil
}

func (s *jsonSplitter) value() error {
	s.source.sinceObject = 0
	if s.decoder.PeekKind() == '[' {
		return s.items(&list{file: s.file, complete: true})
	}
	return s.object()
}

// object reads an object that may turn out to be a list. Its items are streamed, and the rest is kept.
func (s *jsonSplitter) object() error {
	if _, err := s.decoder.ReadToken(); err != nil {
		return err
	}
	line := s.line()
	var items *list
	rest := []byte{'{'}
	for s.decoder.PeekKind() != '}' {
		name, err := s.decoder.ReadValue()
		if err != nil {
			return err
		}
		if string(name) == `"Items"` {
			return errors.New("this is the format of `kubectl cluster-info dump` in old releases such as 1.9, whose " +
				"objects have no kind or metadata; save the cluster again with a newer kubectl")
		}
		isItems, start := string(name) == `"items"`, len(rest)
		rest = append(append(rest, name...), ':')
		if isItems && s.decoder.PeekKind() == '[' {
			if items != nil {
				return errors.New("invalid JSON: a list has items twice")
			}
			rest = rest[:start]
			if items, err = s.openList(s.file, closeObject(bytes.Clone(rest))); err != nil {
				return err
			}
			if err := s.items(items); err != nil {
				return err
			}
			continue
		}
		value, err := s.decoder.ReadValue()
		if err != nil {
			return err
		}
		rest = append(append(rest, value...), ',')
	}
	if _, err := s.decoder.ReadToken(); err != nil {
		return err
	}
	if items != nil {
		return s.closeList(items, closeObject(rest))
	}
	s.emit(item{file: s.file, line: line}, closeObject(rest))
	return nil
}

func closeObject(members []byte) []byte {
	return append(bytes.TrimSuffix(members, []byte{','}), '}')
}

func (s *jsonSplitter) items(l *list) error {
	if _, err := s.decoder.ReadToken(); err != nil {
		return err
	}
	if kind, ok := s.file.impliedKind(); ok {
		s.sink.Coverage().MarkListed(kind)
	}
	for begun := false; s.ctx.Err() == nil; begun = true {
		if s.quickItems(l, begun); s.decoder.PeekKind() == ']' {
			break
		}
		s.source.sinceObject = 0
		value, err := s.decoder.ReadValue()
		if err != nil {
			return err
		}
		s.emit(item{file: s.file, list: l, line: s.line() - bytes.Count(value, newline)}, value)
	}
	_, err := s.decoder.ReadToken()
	return err
}

// quickItems takes the items from under the decoder for as long as they are plain, valid objects. Whatever else
// comes, faults included, is left to it.
func (s *jsonSplitter) quickItems(l *list, begun bool) {
	source, depth := s.source, s.decoder.StackDepth()
	source.takeBack(s.decoder.UnreadBuffer())
	for s.ctx.Err() == nil {
		if source.text.Buffered() < bufferBytes/4 {
			_, _ = source.text.Peek(bufferBytes) // a read error comes back on the next read
		}
		window, _ := source.text.Peek(source.text.Buffered())
		text, separated := bytes.CutPrefix(bytes.TrimLeft(window, " \t\r\n"), []byte{','})
		if text = bytes.TrimLeft(text, " \t\r\n"); separated != begun || len(text) == 0 || text[0] != '{' {
			break
		}
		s.compacted = slices.Grow(s.compacted[:0], len(text))
		read, written, lines := compact(s.compacted[:len(text)], text)
		if read == 0 {
			break
		}
		source.lines += bytes.Count(window[:len(window)-len(text)], newline)
		s.emit(item{file: s.file, list: l, line: source.lines + 1}, s.compacted[:written])
		source.lines, begun = source.lines+lines, true
		_, _ = source.text.Discard(len(window) - len(text) + read) // it is buffered
	}
	// The decoder starts afresh, on text that brings it to the same place in a list.
	s.decoder.Reset(source, lenientSyntax)
	if source.preface = []string{1: `[`, 2: `{"":[`}[depth]; begun {
		source.preface += "{}"
	}
	for end := int64(len(source.preface)); s.decoder.InputOffset() < end; {
		_, _ = s.decoder.ReadToken() // it is valid
	}
}
