// Package snapshot writes a cluster as one JSON file that holds only what squall reads.
package snapshot

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	jsonv1 "github.com/go-json-experiment/json/v1"

	"github.com/squall-k8s/squall/internal/object"
)

const (
	// Kind marks a file as a snapshot.
	Kind = "SquallSnapshot"
	// Version is the format that this build writes, and the newest that it reads.
	Version = 3
)

// Header is everything in a snapshot but its items, which are trimmed Kubernetes objects.
type Header struct {
	Kind          string    `json:"kind"`
	SchemaVersion int       `json:"schemaVersion"`
	SavedAt       time.Time `json:"savedAt,omitzero"`
	ServerVersion string    `json:"serverVersion,omitzero"`
	// Shallow says that the items came from a snapshot of format 1, and lack what that did not keep.
	Shallow bool `json:"shallow,omitzero"`
	// BeforeVolumes says the same of format 2.
	BeforeVolumes bool `json:"beforeVolumes,omitzero"`
	// Listed tells a kind that has no objects from one that was not read.
	Listed   []string         `json:"listed"`
	Problems []object.Problem `json:"problems"`
}

// Restore gives coverage what was known when the snapshot was taken.
func (h *Header) Restore(coverage *object.Coverage) error {
	if h.SchemaVersion < 1 {
		return errors.New("this snapshot has no schemaVersion; save it again")
	}
	if h.SchemaVersion > Version {
		return fmt.Errorf("this snapshot has format %d, and this squall reads up to format %d; upgrade squall", h.SchemaVersion, Version)
	}
	switch coverage.SawFormat(h.SchemaVersion); {
	case h.Shallow:
		coverage.SawFormat(1)
	case h.BeforeVolumes:
		coverage.SawFormat(2)
	}
	coverage.SawTime(h.SavedAt)
	coverage.SetServerVersion(h.ServerVersion)
	for kind := range object.KindCount {
		if slices.Contains(h.Listed, kind.String()) {
			coverage.MarkListed(kind)
		}
	}
	for _, problem := range h.Problems {
		coverage.Report(problem)
	}
	return nil
}

// Snapshot is a Sink that keeps objects in order to write them out.
type Snapshot struct {
	coverage object.Coverage
	encoded  [object.KindCount]object.Store[[]byte]
}

// Coverage returns the record of what was and was not read.
func (s *Snapshot) Coverage() *object.Coverage { return &s.coverage }

// Add trims obj and keeps it, unless the snapshot holds a newer copy.
func (s *Snapshot) Add(kind object.Kind, obj object.Object) error {
	keep, err := object.Trim(kind, obj, &s.coverage)
	if err != nil {
		return err
	}
	var encoded []byte
	if keep {
		// Empty and absent differ in Kubernetes (a selector of {} selects everything), so its own rules apply.
		if encoded, err = json.Marshal(obj, jsonv1.DefaultOptionsV1()); err != nil {
			return err
		}
	}
	s.encoded[kind].Put(obj, encoded, keep)
	return nil
}

// Forget drops the objects of a kind, which is then not listed.
func (s *Snapshot) Forget(kind object.Kind) {
	s.coverage.Unlist(kind)
	s.encoded[kind].Clear()
}

// Write writes the snapshot with one object on each line, in a fixed order.
func (s *Snapshot) Write(w io.Writer) error {
	header := Header{
		Kind: Kind, SchemaVersion: Version, Shallow: s.coverage.Shallow(), BeforeVolumes: s.coverage.BeforeVolumes(),
		SavedAt: s.coverage.SavedAt(), ServerVersion: s.coverage.ServerVersion(), Problems: s.coverage.Problems(),
	}
	for kind := range object.KindCount {
		if s.coverage.Listed(kind) {
			header.Listed = append(header.Listed, kind.String())
		}
	}
	encoded, err := json.Marshal(header, jsontext.AllowInvalidUTF8(true))
	if err != nil {
		return fmt.Errorf("encode snapshot: %w", err)
	}
	out := bufio.NewWriter(w) // it keeps the first error for Flush
	out.Write(encoded[:len(encoded)-1])
	out.WriteString(`,"items":[`)
	separator := "\n"
	for kind := range object.KindCount {
		for _, item := range s.encoded[kind].Sorted() {
			out.WriteString(separator)
			out.Write(item)
			separator = ",\n"
		}
	}
	out.WriteString("\n]}\n")
	if err := out.Flush(); err != nil {
		return fmt.Errorf("write snapshot: %w", err)
	}
	return nil
}
