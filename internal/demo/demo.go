// Package demo is the saved cluster and the repository behind --demo.
package demo

import (
	"embed"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"github.com/squall-k8s/squall/internal/sketch"
)

//go:embed cluster.yaml
var brief []byte

//go:embed git
var repository embed.FS

//go:embed squall.yaml
var settings []byte

// Config returns the sites, machines and consoles that the demo's handbook shows.
func Config() []byte { return slices.Clone(settings) }

// WriteRepository puts the Git repository of the demo cluster under a directory, and returns its path.
func WriteRepository(dir string) (string, error) {
	if err := os.CopyFS(dir, repository); err != nil {
		return "", fmt.Errorf("write the demo's repository: %w", err)
	}
	return filepath.Join(dir, "git"), nil
}

// Cluster returns the demo cluster as a dump.
func Cluster() io.Reader {
	reader, writer := io.Pipe()
	go func() {
		s, err := sketch.Parse(brief)
		if err == nil {
			err = s.Write(writer)
		}
		writer.CloseWithError(err)
	}()
	return reader
}
