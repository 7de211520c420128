// Package record is what saves and verifications of etcd snapshots leave behind, for pruning and for check.
package record

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const (
	// Name is hidden, so that a script that takes the newest file of a directory gets a snapshot.
	Name = ".squall-etcd-record.json"
	// Version is the newest format that this build reads.
	Version = 1
	// MaxBytes bounds the file.
	MaxBytes = 8 << 20

	kind = "EtcdBackupRecord"
	// maxEntries bounds the snapshots that are remembered for no reason but that they are there.
	maxEntries = 1000
)

// Record holds nothing secret.
type Record struct {
	Kind    string `json:"kind"`
	Version int    `json:"version"`
	// Snapshots has the newest first.
	Snapshots []Snapshot `json:"snapshots"`
}

// Snapshot is a file that squall has saved or verified.
type Snapshot struct {
	Name string `json:"name"`
	// In is the directory or prefix of the file, or "" if it is that of the record.
	In string `json:"in,omitempty"`
	// Cluster is the tag in the names of squall's snapshots. ClusterUID is that of the namespace kube-system.
	Cluster    string    `json:"cluster,omitempty"`
	ClusterUID string    `json:"clusterUID,omitempty"`
	TakenAt    time.Time `json:"takenAt"`
	// Saved says that squall took it, so that TakenAt is exact.
	Saved    bool  `json:"saved,omitempty"`
	Revision int64 `json:"revision,omitempty"`
	// Hash is the SHA-256 that ends the snapshot.
	Hash string `json:"hash,omitempty"`
	// VerifiedAt is the last time that it was tried, and Damage is "" if it restored then.
	VerifiedAt time.Time `json:"verifiedAt,omitzero"`
	Damage     Damage    `json:"damage,omitempty"`
	// Gone says that the file has been removed or replaced.
	Gone bool `json:"gone,omitempty"`
}

// Damage is why a file does not restore.
type Damage string

// The kinds of damage.
const (
	Empty        Damage = "empty"
	NotSnapshot  Damage = "not-a-snapshot"
	BadArchive   Damage = "bad-archive"
	Cut          Damage = "cut-short"
	NoHash       Damage = "no-hash"
	HashMismatch Damage = "hash-mismatch"
	ExtraBytes   Damage = "extra-bytes"
	BadDatabase  Damage = "bad-database"
	NoRestore    Damage = "restore-failed"
	NoBoot       Damage = "boot-failed"
	NoRead       Damage = "read-failed"
)

// Restored reports whether its last verification succeeded.
func (s *Snapshot) Restored() bool { return !s.VerifiedAt.IsZero() && s.Damage == "" }

// Parse reads a record.
func Parse(text []byte) (*Record, error) {
	if len(text) > MaxBytes {
		return nil, fmt.Errorf("it is larger than %d MiB, which no record is", MaxBytes>>20)
	}
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), text)
	if err != nil {
		return nil, err
	}
	var r Record
	err = json.Unmarshal(text, &r)
	syntax, broken := errors.AsType[*json.SyntaxError](err)
	switch {
	case broken:
		return nil, fmt.Errorf("line %d: it is cut short or is no JSON, so it is no record of `backup etcd`", 1+bytes.Count(text[:min(int(syntax.Offset), len(text))], []byte("\n")))
	case r.Kind != kind:
		return nil, fmt.Errorf("it is no record of `backup etcd`, which has the kind %s", kind)
	case r.Version > Version || r.Version < 1 && err == nil:
		return nil, fmt.Errorf("it has format version %d, and this squall reads version %d", r.Version, Version)
	case err != nil:
		return nil, err
	}
	for i, s := range r.Snapshots {
		if s.Name == "" || s.TakenAt.IsZero() {
			return nil, fmt.Errorf("snapshot %d lacks its name or takenAt", i+1)
		}
	}
	r.sort()
	return &r, nil
}

// Marshal returns the file.
func (r *Record) Marshal() ([]byte, error) {
	text, err := json.MarshalIndent(Record{kind, Version, append([]Snapshot{}, r.Snapshots...)}, "", "  ")
	return append(text, '\n'), err
}

func (r *Record) sort() {
	slices.SortStableFunc(r.Snapshots, func(a, b Snapshot) int { return cmp.Or(b.TakenAt.Compare(a.TakenAt), cmp.Compare(a.Name, b.Name)) })
}

// Find returns what is known of a file that is still there, or nil.
func (r *Record) Find(in, name string) *Snapshot {
	for i := range r.Snapshots {
		if s := &r.Snapshots[i]; s.In == in && s.Name == name && !s.Gone {
			return s
		}
	}
	return nil
}

// Add notes a save or a verification.
func (r *Record) Add(s Snapshot) {
	switch old := r.Find(s.In, s.Name); {
	case old == nil:
		r.Snapshots = append(r.Snapshots, s)
	case s.Damage != "":
		// A damaged file tells nothing of itself.
		old.VerifiedAt, old.Damage = s.VerifiedAt, s.Damage
	case s.VerifiedAt.IsZero() || old.Hash != s.Hash:
		// The name has passed to a new file. That the old one restored stays true.
		old.Gone = true
		r.Snapshots = append(r.Snapshots, s)
	default:
		s.Cluster, s.Saved = cmp.Or(s.Cluster, old.Cluster), old.Saved
		*old = s
	}
	r.sort()
}

// Reconcile marks the files of one directory or prefix that are no longer there.
func (r *Record) Reconcile(in string, present func(name string) bool) {
	for i := range r.Snapshots {
		if s := &r.Snapshots[i]; s.In == in && !present(s.Name) {
			s.Gone = true
		}
	}
}

// Trim forgets what bears on nothing. Of the files that are gone, that is all but each cluster's last to pass a
// verification and last to fail one.
func (r *Record) Trim() {
	type outcome struct {
		cluster  string
		restored bool
	}
	outcomeOf := func(s *Snapshot) outcome { return outcome{s.identity(), s.Restored()} }
	last := map[outcome]time.Time{}
	for i := range r.Snapshots {
		if s := &r.Snapshots[i]; s.VerifiedAt.After(last[outcomeOf(s)]) {
			last[outcomeOf(s)] = s.VerifiedAt
		}
	}
	present := 0
	r.Snapshots = slices.DeleteFunc(r.Snapshots, func(s Snapshot) bool {
		if s.VerifiedAt.IsZero() && !s.Gone {
			present++
			return present > maxEntries
		}
		return s.Gone && (s.VerifiedAt.IsZero() || s.VerifiedAt.Before(last[outcomeOf(&s)]))
	})
}

// identity is the same before and after a cluster is restored, where it can be told.
func (s *Snapshot) identity() string { return cmp.Or(s.ClusterUID, s.Cluster) }
