package etcd

import (
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/squall-k8s/squall/internal/backup/record"
	"github.com/squall-k8s/squall/internal/backup/store"
)

func TestPruningKeepsItsPromises(t *testing.T) {
	const ours, theirs, size = "aaaaaaaaaaaa", "bbbbbbbbbbbb", 20512
	now := time.Date(2026, 1, 10, 0, 0, 0, 0, time.UTC)
	rapid.Check(t, func(t *rapid.T) {
		saved := &record.Snapshot{Name: snapshotName(now, ours), Cluster: ours, TakenAt: now, Revision: 100}
		files, known := []store.File{{Name: saved.Name, Size: size}}, map[string]record.Snapshot{}
		untouchable, sound, verified := []string{saved.Name}, []string{saved.Name}, ""
		for i, kind := range rapid.SliceOfN(rapid.SampledFrom([]string{"plain", "plain", "verified", "damaged", "cut", "theirs", "foreign", "renamed", "future", "ahead"}), 0, 15).Draw(t, "older") {
			taken := now.Add(-time.Duration(i+1) * time.Hour)
			file := store.File{Name: snapshotName(taken, ours), Size: size}
			switch kind {
			case "verified":
				if known[file.Name] = (record.Snapshot{VerifiedAt: now}); verified == "" {
					verified = file.Name
				}
			case "damaged":
				known[file.Name] = record.Snapshot{VerifiedAt: now, Damage: record.HashMismatch}
			case "cut":
				file.Size = 8192
			case "theirs":
				file.Name = snapshotName(taken, theirs)
			case "foreign":
				file.Name = taken.Format("etcd-20060102T150405Z.db")
			case "renamed":
				file.Name += ".keep"
			case "future":
				file.Name = snapshotName(taken.AddDate(1, 0, 0), ours)
			case "ahead":
				known[file.Name] = record.Snapshot{Revision: 101}
			}
			if files = append(files, file); kind == "plain" || kind == "verified" {
				sound = append(sound, file.Name)
			} else if kind != "damaged" && kind != "cut" {
				untouchable = append(untouchable, file.Name)
			}
		}
		keep := rapid.IntRange(1, 5).Draw(t, "keep")
		var r record.Record
		for name, entry := range known {
			entry.Name = name
			r.Snapshots = append(r.Snapshots, entry)
		}
		removed := planPruning(rapid.Permutation(files).Draw(t, "listing"), &r, saved, keep).Removed
		for _, name := range untouchable {
			if slices.Contains(removed, name) {
				t.Fatalf("removed %s", name)
			}
		}
		for i, name := range sound {
			if want := i >= keep && name != verified; slices.Contains(removed, name) != want {
				t.Fatalf("%s: removed is not %v", name, want)
			}
		}
	})
}

func TestPruningKeepsWhatVerifiedUnderAnotherName(t *testing.T) {
	const ours = "aaaaaaaaaaaa"
	now := time.Date(2026, 1, 10, 0, 0, 0, 0, time.UTC)
	name := func(hours int) string { return snapshotName(now.Add(-time.Duration(hours)*time.Hour), ours) }
	var files []store.File
	for hours := range 6 {
		files = append(files, store.File{Name: name(hours), Size: 20512})
	}
	known := &record.Record{Snapshots: []record.Snapshot{
		{Name: name(2), Hash: "2"}, {Name: "latest.db", Hash: "2", VerifiedAt: now},
		{Name: name(3), Hash: "3"}, {Name: "monthly.db", Hash: "3", VerifiedAt: now},
		{Name: name(4), Hash: "4", VerifiedAt: now},
	}}
	plan := planPruning(files, known, &record.Snapshot{Name: name(0), Cluster: ours, TakenAt: now}, 1)
	if !slices.Equal(plan.Removed, []string{name(1), name(3), name(5)}) || !slices.Equal(plan.Verified, []string{name(2), name(4)}) {
		t.Errorf("got %+v", plan)
	}
}
