package cli

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/squall-k8s/squall/internal/check"
	"github.com/squall-k8s/squall/internal/report"
)

// These are several times the report of the largest cluster. An object takes memory however short it is.
const maxBaselineBytes, maxBaselineObjects = 128 << 20, 2_000_000

func (a *app) readBaseline(path string) ([]check.Known, error) {
	if path == "" {
		return nil, nil
	}
	file, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("baseline %s does not exist\nsave today's findings there with `%s check -o json`, and the same input", path, a.program)
	} else if err != nil {
		return nil, fmt.Errorf("read baseline: %w", err)
	}
	defer file.Close()
	text, err := io.ReadAll(io.LimitReader(transform.NewReader(file, unicode.BOMOverride(transform.Nop)), maxBaselineBytes+1))
	switch {
	case err != nil:
		return nil, fmt.Errorf("read baseline %s: %w", path, err)
	case len(text) > maxBaselineBytes || bytes.Count(text, []byte("{")) > maxBaselineObjects:
		return nil, fmt.Errorf("baseline %s: it is larger than %d MiB, or holds more than %d objects", path, maxBaselineBytes>>20, maxBaselineObjects)
	}
	known, err := report.ParseBaseline(text)
	if err != nil {
		return nil, fmt.Errorf("baseline %s: %w", path, err)
	}
	return known, nil
}
