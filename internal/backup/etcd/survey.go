package etcd

import (
	"context"
	"crypto/sha256"
	"slices"
	"time"

	"github.com/squall-k8s/squall/internal/backup/record"
	"github.com/squall-k8s/squall/internal/backup/store"
)

// Survey returns what check goes by. A record that is named is taken at its word. In a store, the record is held to
// the files that are there, and a name of squall's counts as a save even if that could leave no record.
// A snapshot that is named stands for what its store knows of that name.
func Survey(ctx context.Context, place store.Place, now time.Time) (*record.Record, error) {
	only := ""
	if namedAsSnapshot(place.Name) && !passedOver(place.Name) {
		only, place.Name = place.Name, ""
	}
	r, err := LedgerAt(place, place.Store).read(ctx)
	if err != nil {
		return nil, err
	}
	if place.Name == "" {
		files, err := place.List(ctx)
		if err != nil {
			return nil, err
		}
		// Each had the size of a snapshot when it got its name.
		files = slices.DeleteFunc(files, func(file store.File) bool {
			known := r.Find("", file.Name)
			saved := ownName.MatchString(file.Name) || known != nil && known.Saved
			return saved && file.Size%sectorBytes != sha256.Size && (known == nil || known.Damage == "")
		})
		reconcile(r, "", files)
		for _, file := range files {
			if taken, cluster, own := parseOwnName(file.Name); own && r.Find("", file.Name) == nil {
				r.Add(record.Snapshot{Name: file.Name, Cluster: cluster, TakenAt: taken, Saved: true})
			}
		}
	}
	// What a wrong clock has dated in the future would pass for fresh until then.
	latest := now.Add(clockSkew)
	r.Snapshots = slices.DeleteFunc(r.Snapshots, func(s record.Snapshot) bool {
		return only != "" && s.Name != only || s.Damage == "" && (s.TakenAt.After(latest) || s.VerifiedAt.After(latest))
	})
	return r, nil
}
