package dump

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"

	"github.com/go-json-experiment/json/jsontext"
)

var errTooLarge = fmt.Errorf("one object is larger than %d MiB", MaxObjectBytes>>20)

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
		err = fmt.Errorf("invalid JSON: %w", syntax.Err)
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
	if rest := bytes.TrimSpace(unread); len(rest) > 0 && (rest[0] == '{' || rest[0] == '[') {
		return true, nil
	}
	s.source.unread(unread)
	s.decoder.Reset(s.source, lenientSyntax)
	inLogs := false
	for {
		line, err := s.source.readLine()
		text := bytes.TrimSpace(line)
		switch {
		case inLogs:
			inLogs = !bytes.Contains(text, []byte("==== END logs for "))
		case bytes.HasPrefix(text, []byte("==== START logs for ")):
			inLogs = true
		case len(text) == 0, text[0] == '#', string(text) == "---", string(text) == "null",
			bytes.HasPrefix(text, []byte("Cluster info dumped to ")):
		default:
			s.source.unread(line)
			return true, nil
		}
		if errors.Is(err, io.EOF) && inLogs {
			return false, errCut
		} else if errors.Is(err, io.EOF) {
			return false, nil
		} else if err != nil {
			return false, err
		}
	}
}

func (s *jsonSplitter) value() error {
	s.source.sinceObject = 0
	switch s.decoder.PeekKind() {
	case '{':
		return s.object()
	case '[':
		return s.items(&list{file: s.file, complete: true})
	}
	if err := s.decoder.SkipValue(); err != nil {
		return err
	}
	return errors.New("invalid JSON: a value that is neither an object nor a list")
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
			return errors.New("this is the format of `kubectl cluster-info dump` before Kubernetes 1.12, whose objects " +
				"have no kind or metadata; save the cluster again with a newer kubectl")
		}
		isItems, start := string(name) == `"items"`, len(rest)
		rest = append(append(rest, name...), ':')
		if isItems && s.decoder.PeekKind() == '[' {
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
	for s.decoder.PeekKind() != ']' && s.ctx.Err() == nil {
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
