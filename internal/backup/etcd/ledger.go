package etcd

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"strings"

	"github.com/squall-k8s/squall/internal/backup/record"
	"github.com/squall-k8s/squall/internal/backup/store"
)

// Ledger is where a record is kept, and the store whose snapshots it is about.
type Ledger struct {
	record    store.Place
	snapshots store.Store
	// in is how the record names that store.
	in string
}

// LedgerBeside returns the record that is kept with the snapshots.
func LedgerBeside(snapshots store.Store) Ledger {
	return Ledger{store.Place{Store: snapshots, Name: record.Name}, snapshots, ""}
}

// LedgerAt returns one that is kept at a place of the user's choice.
func LedgerAt(place store.Place, snapshots store.Store) Ledger {
	place.Name = cmp.Or(place.Name, record.Name)
	if absolute(place.Store) == absolute(snapshots) {
		return Ledger{place, snapshots, ""}
	}
	return Ledger{place, snapshots, absolute(snapshots)}
}

func absolute(s store.Store) string {
	if path, err := filepath.Abs(s.Where("")); err == nil && !strings.HasPrefix(s.Where(""), "s3://") {
		return path
	}
	return s.Where("")
}

func (l Ledger) String() string { return l.record.String() }

// read returns the record as it is stored. It is empty if there is none, and after an error.
func (l Ledger) read(ctx context.Context) (*record.Record, error) {
	text, err := store.Read(ctx, l.record.Store, l.record.Name, record.MaxBytes)
	if errors.Is(err, fs.ErrNotExist) {
		return new(record.Record), nil
	} else if err != nil {
		return new(record.Record), err
	}
	r, err := record.Parse(text)
	if err != nil {
		return new(record.Record), fmt.Errorf("%s: %w", l, err)
	}
	return r, nil
}

// Known joins the ledgers of one store, as if all were kept beside it. With an error comes what could be read.
func Known(ctx context.Context, ledgers []Ledger) (known *record.Record, failed error) {
	known = new(record.Record)
	for _, l := range ledgers {
		r, err := l.current(ctx)
		failed = cmp.Or(failed, err)
		for _, s := range r.Snapshots {
			switch s.In {
			case l.in:
				s.In = ""
			case "":
				s.In = absolute(l.record.Store)
			}
			known.Snapshots = append(known.Snapshots, s)
		}
	}
	return known, failed
}

// current is read, with the files that have been removed marked so.
func (l Ledger) current(ctx context.Context) (*record.Record, error) {
	r, err := l.read(ctx)
	if err != nil || len(r.Snapshots) == 0 {
		return r, err
	}
	files, err := l.snapshots.List(ctx)
	if err == nil {
		reconcile(r, l.in, files)
	}
	return r, err
}

func reconcile(r *record.Record, in string, files []store.File) {
	present := map[string]bool{}
	for _, file := range files {
		present[file.Name] = true
	}
	r.Reconcile(in, func(name string) bool { return present[name] })
}

// Note adds to the record. It leaves alone one that it cannot read.
func (l Ledger) Note(ctx context.Context, snapshots ...record.Snapshot) error {
	defer l.record.Lock()()
	r, err := l.current(ctx)
	if err != nil || len(r.Snapshots)+len(snapshots) == 0 {
		return err
	}
	for _, s := range snapshots {
		s.In = l.in
		r.Add(s)
	}
	r.Trim()
	text, err := r.Marshal()
	if err != nil {
		return err
	}
	return store.Write(ctx, l.record.Store, l.record.Name, text)
}

// Entries returns what a verification adds to the record.
func (v *Verification) Entries() (entries []record.Snapshot) {
	for _, t := range v.Damaged {
		entries = append(entries, record.Snapshot{Name: t.Name, Cluster: t.Cluster, TakenAt: t.TakenAt, VerifiedAt: v.At, Damage: t.Damage.Kind})
	}
	if t := v.Best; t != nil {
		entries = append(entries, record.Snapshot{Name: t.Name, Cluster: t.Cluster, ClusterUID: t.Contents.ClusterUID, TakenAt: t.TakenAt,
			Revision: t.Contents.Revision, Hash: t.Hash, VerifiedAt: v.At})
	}
	return entries
}
