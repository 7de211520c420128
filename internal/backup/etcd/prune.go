package etcd

import (
	"context"
	"crypto/sha256"
	"errors"
	"io/fs"
	"slices"
	"strings"

	"github.com/squall-k8s/squall/internal/backup/record"
	"github.com/squall-k8s/squall/internal/backup/store"
)

// Pruned is what Prune has done.
type Pruned struct {
	Removed []string
	// Verified were kept only for being the newest to have restored, under their own name or another.
	Verified []string
	// Ahead were kept since they have a later time or revision than the new one, so that it does not stand in for them.
	Ahead []string
}

// Prune removes all but the newest of the snapshots that squall has named for the cluster of the one just saved.
// It removes nothing unless it can read every ledger.
func Prune(ctx context.Context, s store.Store, saved *Saved, keep int, ledgers []Ledger) (pruned Pruned, err error) {
	defer s.Lock()()
	known, err := Known(ctx, ledgers)
	if err != nil {
		return pruned, err
	}
	files, err := s.List(ctx)
	if err != nil {
		return pruned, err
	}
	plan := planPruning(files, known, &saved.Snapshot, keep)
	pruned.Verified, pruned.Ahead = plan.Verified, plan.Ahead
	for _, name := range slices.Backward(plan.Removed) {
		if err := s.Remove(ctx, name); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return pruned, err
		}
		pruned.Removed = append(pruned.Removed, name)
	}
	return pruned, nil
}

// planPruning lists the newest first. A snapshot that is known to be damaged takes none of the places.
func planPruning(files []store.File, known *record.Record, saved *record.Snapshot, keep int) (plan Pruned) {
	entries, restored := map[string]record.Snapshot{}, map[string]bool{}
	for _, entry := range known.Snapshots {
		if entry.In == "" && !entry.VerifiedAt.Before(entries[entry.Name].VerifiedAt) {
			entries[entry.Name] = entry
		}
		if entry.Restored() && entry.Hash != "" && !ownName.MatchString(entry.Name) {
			restored[entry.Hash] = true
		}
	}
	slices.SortFunc(files, func(a, b store.File) int { return strings.Compare(b.Name, a.Name) })
	kept, verified, linked := 1, false, false
	for _, file := range files {
		taken, cluster, own := parseOwnName(file.Name)
		if !own || cluster != saved.Cluster || file.Name == saved.Name {
			continue
		}
		entry := entries[file.Name]
		whole := entry.Damage == "" && file.Size%sectorBytes == sha256.Size
		// One that restored under another name may have done so through a link, such as latest.db. But that may have been
		// a copy, so it does not stand in for an older one that restored itself.
		newestVerified := !verified && whole && (entry.Restored() || !linked && restored[entry.Hash])
		verified, linked = verified || whole && entry.Restored(), linked || newestVerified
		switch {
		case taken.After(saved.TakenAt) || whole && entry.Revision > saved.Revision:
			plan.Ahead = append(plan.Ahead, file.Name)
		case kept < keep && whole:
			kept++
		case kept < keep:
		case newestVerified:
			plan.Verified = append(plan.Verified, file.Name)
		default:
			plan.Removed = append(plan.Removed, file.Name)
		}
	}
	return plan
}
