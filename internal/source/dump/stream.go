package dump

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/squall-k8s/squall/internal/userfile"
)

const (
	sniffBytes  = 4096
	bufferBytes = 512 << 10
)

var (
	errCut        = errors.New("the file is cut short")
	errEmpty      = errors.New("the file is empty")
	errTooLarge   = fmt.Errorf("one object is larger than %d MiB", MaxObjectBytes>>20)
	errManyValues = fmt.Errorf("one object holds more than %d values", MaxValues)
	errLongLine   = fmt.Errorf("one line is longer than %d MiB", MaxObjectBytes>>20)

	startsAsJSON = regexp.MustCompile(`^(?:\s|---|(?:#|//).*\n)*(?:\{\s*(?:["}]|$)|\[\s*(?:\{\s*["}]|["\]]|$))`)
	// A file with another extension must start as a saved object does. Notes and web pages only quote them.
	startsAsObject = regexp.MustCompile(`^(?:\s|---|(?:[#%]|//).*\n)*(?:(?:- +)?(?:apiVersion|kind|items|metadata):\s|[{\[](?s:.*)\b(?:apiVersion|kind)"?\s*:)`)
)

// read reads a file from its start.
func (r *reader) read(f *file, content io.Reader) {
	if f.collected != nil {
		content = untilSaved{content, f.collected}
	}
	outermost := &meter{Reader: content}
	r.stream(f, outermost, nesting{outermost: outermost})
}

// buffer returns the reader's buffer for one level of nesting, so that many small files make no garbage.
func (r *reader) buffer(level int, content io.Reader) *bufio.Reader {
	if r.buffers[level] == nil {
		r.buffers[level] = bufio.NewReaderSize(nil, bufferBytes)
	}
	r.buffers[level].Reset(content)
	return r.buffers[level]
}

// stream tells the format from the content, never from the name.
func (r *reader) stream(f *file, content io.Reader, within nesting) {
	buffered := r.buffer(within.depth, content)
	head, _ := buffered.Peek(sniffBytes) // a read error comes back on the next read
	isGzip := bytes.HasPrefix(head, []byte{0x1f, 0x8b})
	isTar := len(head) > 262 && string(head[257:262]) == "ustar" && bytes.IndexByte(head[:257], 0) >= 0
	switch {
	case (isGzip || isTar) && f.collected != nil:
		f.collected.markSaved()
	case (isGzip || isTar) && within.depth >= MaxNesting:
		r.report(f, 0, fmt.Errorf("archives are nested more than %d deep", MaxNesting))
	case isGzip:
		r.gunzip(f, buffered, within)
	case isTar:
		r.untar(f, buffered, within)
	default:
		r.text(f, r.buffer(within.depth+1, transform.NewReader(buffered, unicode.BOMOverride(transform.Nop))))
	}
}

func (r *reader) text(f *file, text *bufio.Reader) {
	head, err := text.Peek(sniffBytes)
	switch {
	case !f.strict && !startsAsObject.Match(head):
	case errors.Is(err, io.EOF) && len(bytes.TrimSpace(head)) == 0:
		r.report(f, 0, errEmpty)
	case err != nil && !errors.Is(err, io.EOF):
		r.report(f, 0, readError(err))
	case bytes.IndexByte(head, 0) >= 0:
		if f.strict {
			r.report(f, 0, errors.New("it is not JSON, YAML, gzip or tar; unpack other archives first, and save text as UTF-8"))
		}
	case f.isErrorList():
		r.errorList(f, head)
	case startsAsJSON.Match(head):
		r.splitJSON(f, text)
	default:
		r.splitYAML(f, text)
	}
}

func readError(err error) error {
	if errors.Is(err, io.ErrUnexpectedEOF) {
		return errCut
	}
	return userfile.Cause(err)
}
