package dump

import (
	"archive/tar"
	"bufio"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"path"
	"regexp"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const sniffBytes = 4096

var (
	errCut   = errors.New("the file is cut short")
	errEmpty = errors.New("the file is empty")

	startsAsJSON = regexp.MustCompile(`^(?:\s|---|#.*\n)*(?:\{\s*(?:["}]|$)|\[\s*(?:\{\s*["}]|["\]]|$))`)
	namesAKind   = regexp.MustCompile(`(?m)^(?:- |  )?(?:apiVersion|kind): |"(?:apiVersion|kind)"\s*:`)
)

// stream tells the format from the content, never from the name.
func (r *reader) stream(f *file, content io.Reader, depth int) {
	buffered := bufio.NewReaderSize(content, sniffBytes)
	head, _ := buffered.Peek(sniffBytes) // a read error comes back on the next read
	isGzip := bytes.HasPrefix(head, []byte{0x1f, 0x8b})
	isTar := len(head) > 262 && string(head[257:262]) == "ustar" && bytes.IndexByte(head[:257], 0) >= 0
	switch {
	case (isGzip || isTar) && depth >= MaxNesting:
		r.report(f, 0, fmt.Errorf("archives are nested more than %d deep", MaxNesting))
	case isGzip:
		r.gunzip(f, buffered, depth)
	case isTar:
		r.untar(f, buffered, depth)
	default:
		r.text(f, transform.NewReader(buffered, unicode.BOMOverride(transform.Nop)))
	}
}

func (r *reader) gunzip(f *file, content io.Reader, depth int) {
	packed := &countingReader{Reader: content}
	unpacked, err := gzip.NewReader(packed)
	if err != nil {
		r.report(f, 0, readError(err))
		return
	}
	r.stream(f, &expansionGuard{countingReader{Reader: unpacked}, packed}, depth+1)
}

func (r *reader) untar(f *file, content io.Reader, depth int) {
	counted := &countingReader{Reader: content}
	archive := tar.NewReader(counted)
	for r.ctx.Err() == nil {
		before := counted.count
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
			// An archive ends in two empty blocks, and its compression in a checksum.
			if _, err = io.Copy(io.Discard, counted); err == nil && counted.count-before < 1024 {
				err = errCut
			}
			if err == nil {
				return
			}
		}
		if err != nil {
			r.report(f, 0, readError(err))
			return
		}
		if header.Typeflag == tar.TypeReg && !passOver(header.Name) {
			r.stream(f.input.member(f.name+path.Clean("/"+header.Name)), archive, depth+1)
		}
	}
}

func (r *reader) text(f *file, content io.Reader) {
	text := bufio.NewReaderSize(content, 64<<10)
	head, err := text.Peek(sniffBytes)
	switch {
	case !f.strict && !namesAKind.Match(head):
	case err != nil && !errors.Is(err, io.EOF):
		r.report(f, 0, readError(err))
	case err != nil && len(bytes.TrimSpace(head)) == 0:
		r.report(f, 0, errEmpty)
	case bytes.IndexByte(head, 0) >= 0:
		if f.strict {
			r.report(f, 0, errors.New("it is not JSON, YAML, gzip or tar; unpack other archives first"))
		}
	case f.isErrorList():
		r.errorList(f, head)
	case startsAsJSON.Match(head):
		r.splitJSON(f, text)
	default:
		r.splitYAML(f, text)
	}
}

// errorList reports a kind that Troubleshoot failed to collect, which would otherwise pass for empty.
func (r *reader) errorList(f *file, head []byte) {
	if kind, ok := f.impliedKind(); ok && bytes.ContainsRune(head, '"') {
		r.report(f, 0, fmt.Errorf("the bundle's collector could not list %s", kind))
	}
}

func readError(err error) error {
	if errors.Is(err, io.ErrUnexpectedEOF) {
		return errCut
	}
	return withoutPath(err)
}

type countingReader struct {
	io.Reader
	count int64
}

func (c *countingReader) Read(p []byte) (int, error) {
	n, err := c.Reader.Read(p)
	c.count += int64(n)
	return n, err
}

// expansionGuard stops a small file from unpacking without end.
type expansionGuard struct {
	unpacked countingReader
	packed   *countingReader
}

func (g *expansionGuard) Read(p []byte) (int, error) {
	if g.unpacked.count > MaxObjectBytes+MaxExpansion*g.packed.count {
		return 0, fmt.Errorf("it unpacks to more than %d times its size; unpack it first", MaxExpansion)
	}
	return g.unpacked.Read(p)
}
