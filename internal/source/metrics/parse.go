package metrics

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/squall-k8s/squall/internal/object"
	"github.com/squall-k8s/squall/internal/vitals"
)

const (
	maxLineBytes = 1 << 20
	// These count only the series that squall reads.
	maxSamples, maxScrapes = 1_000_000, 50_000
)

// text is what one source held. Its processes are named only if they have an instance label, and nothing has a Source yet.
type text struct {
	vitals.Readings
	problems []object.Problem
}

func failed(cause error) (t text) {
	t.report(0, cause.Error())
	return t
}

func (t *text) report(line int, cause string) {
	t.problems = append(t.problems, object.Problem{Line: line, Cause: cause})
}

// parse reads Prometheus text that was scraped at taken, which is zero if unknown. describe words a read error.
// No problem quotes the text, which may be an error page that echoes a URL, or the wrong file altogether.
func parse(ctx context.Context, content io.Reader, taken time.Time, describe func(error) error) (t text) {
	lines := bufio.NewReaderSize(transform.NewReader(content, unicode.BOMOverride(transform.Nop)), maxLineBytes)
	samples, found := newSampleParser(), newScrapes(taken)
	var number, firstBad, bad int
	var err error
	for err == nil && ctx.Err() == nil && !found.overfull() {
		var line []byte
		number++
		// A line that an error cut short is dropped, as a part of a number is another number.
		if line, err = lines.ReadSlice('\n'); err != nil && !errors.Is(err, io.EOF) {
			break
		}
		// Each of several joined files may have brought its byte order mark.
		line = bytes.TrimSpace(bytes.TrimPrefix(line, []byte("\ufeff")))
		if len(line) == 0 || line[0] == '#' || canSkip(line) {
			continue
		}
		if s, ok := samples.parse(line); !ok || !found.add(s) {
			if bad++; bad == 1 {
				firstBad = number
			}
		}
	}

	t.Readings = found.readings()
	empty := len(t.Etcd)+len(t.APIServers) == 0
	switch {
	case bad > 0 && empty:
		t.report(firstBad, "it is not Prometheus text; give what /metrics answers, unpacked")
	case bad == 1:
		t.report(firstBad, "this line is not a Prometheus sample, and was left out")
	case bad > 1:
		t.report(firstBad, fmt.Sprintf("%d lines, from this one on, are not Prometheus samples, and were left out", bad))
	}
	switch {
	case found.overfull():
		// Part of a histogram would mislead.
		t = text{}
		t.report(number, fmt.Sprintf("it has more than %d samples of the series that squall reads, or more than %d scrapes", maxSamples, maxScrapes))
	case errors.Is(err, bufio.ErrBufferFull):
		t.report(number, fmt.Sprintf("this line is over %d bytes long, so the rest was not read", maxLineBytes))
	case err != nil && !errors.Is(err, io.EOF):
		t.report(0, describe(err).Error())
	case bad == 0 && empty:
		t.report(0, "it holds none of the series that squall reads from etcd or an API server")
	}
	return t
}
