// Package demo is the saved cluster behind --demo.
package demo

import (
	_ "embed"
	"io"

	"github.com/squall-k8s/squall/internal/sketch"
)

//go:embed cluster.yaml
var brief []byte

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
