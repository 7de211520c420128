package dump

import (
	"bufio"
	"bytes"
	"errors"
	"io"
)

// lendBytes is small because what the decoder has not used yet is counted again for every object.
const lendBytes = 8 << 10

var newline = []byte{'\n'}

// lineCounter is the source of a JSON decoder. It counts lines for error messages, holds one object to
// MaxObjectBytes, and takes back what the decoder read ahead.
type lineCounter struct {
	text *bufio.Reader
	// lent is the length of the last Read, which stays in text until the next one so that it can be taken back.
	lent        int
	lines       int
	sinceObject int
	// preface is read before any more of text.
	preface string
	// err is the first failure to read, which the decoder would wrap in words of its own.
	err error
}

func (c *lineCounter) Read(p []byte) (int, error) {
	if c.preface != "" {
		n := copy(p, c.preface)
		c.preface = c.preface[n:]
		return n, nil
	}
	c.takeBack(nil)
	_, err := c.text.Peek(1)
	if c.sinceObject > MaxObjectBytes {
		err = errTooLarge
	}
	if err != nil {
		if !errors.Is(err, io.EOF) {
			c.err = err
		}
		return 0, err
	}
	buffered, _ := c.text.Peek(min(c.text.Buffered(), lendBytes)) // what is buffered cannot fail
	c.lent = copy(p, buffered)
	c.lines += bytes.Count(p[:c.lent], newline)
	c.sinceObject += c.lent
	return c.lent, nil
}

// takeBack leaves unused, the end of the last Read, to be read again.
func (c *lineCounter) takeBack(unused []byte) {
	_, _ = c.text.Discard(c.lent - len(unused)) // it is buffered
	c.lent = 0
	c.lines -= bytes.Count(unused, newline)
}

// skipSpace passes over white space and "---", and returns the byte that follows without reading it.
func (c *lineCounter) skipSpace() (byte, error) {
	for {
		next, err := c.text.Peek(3)
		switch {
		case len(next) == 0 || err != nil && !errors.Is(err, io.EOF):
			return 0, err
		case string(next) == "---":
		case next[0] == '\n':
			c.lines++
			next = next[:1]
		case next[0] == ' ' || next[0] == '\t' || next[0] == '\r':
			next = next[:1]
		default:
			return next[0], nil
		}
		_, _ = c.text.Discard(len(next)) // it is buffered
	}
}

// readLine returns the next line with its end, valid until text is read again. The last line may have no end.
// A bufio.Scanner would take quadratic time over a very long line.
func readLine(text *bufio.Reader) ([]byte, error) {
	line, err := text.ReadSlice('\n')
	if errors.Is(err, bufio.ErrBufferFull) {
		line = bytes.Clone(line)
	}
	for errors.Is(err, bufio.ErrBufferFull) {
		if len(line) > MaxObjectBytes {
			return nil, errLongLine
		}
		var part []byte
		part, err = text.ReadSlice('\n')
		line = append(line, part...)
	}
	if len(line) > 0 && errors.Is(err, io.EOF) {
		err = nil
	}
	return line, err
}
