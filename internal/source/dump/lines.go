package dump

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"slices"
)

var newline = []byte{'\n'}

// lineCounter is the source of a JSON decoder. It counts lines for error messages, holds one object to
// MaxObjectBytes, and takes back what the decoder read ahead.
type lineCounter struct {
	text *bufio.Reader
	// pushed is read before text.
	pushed      []byte
	lines       int
	sinceObject int
	// err is the first failure to read, which the decoder would wrap in words of its own.
	err error
}

func (c *lineCounter) Read(p []byte) (n int, err error) {
	switch {
	case c.sinceObject > MaxObjectBytes:
		err = errTooLarge
	case len(c.pushed) > 0:
		n = copy(p, c.pushed)
		c.pushed = c.pushed[n:]
	default:
		n, err = c.text.Read(p[:min(len(p), 64<<10)])
	}
	if err != nil && !errors.Is(err, io.EOF) {
		c.err = err
	}
	c.lines += bytes.Count(p[:n], newline)
	c.sinceObject += n
	return n, err
}

func (c *lineCounter) unread(p []byte) {
	c.pushed = slices.Concat(p, c.pushed)
	c.lines -= bytes.Count(p, newline)
}

// readLine returns the next line with its end, or a buffer's worth of a very long one.
func (c *lineCounter) readLine() (line []byte, err error) {
	if end := bytes.IndexByte(c.pushed, '\n'); end >= 0 {
		line, c.pushed = c.pushed[:end+1], c.pushed[end+1:]
	} else {
		line, err = c.text.ReadSlice('\n')
		line, c.pushed = append(c.pushed, line...), nil
	}
	if errors.Is(err, bufio.ErrBufferFull) {
		err = nil
	}
	c.lines += bytes.Count(line, newline)
	return line, err
}
