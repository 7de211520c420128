package etcd

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"time"

	"github.com/squall-k8s/squall/internal/backup/record"
	"github.com/squall-k8s/squall/internal/backup/store"
)

// candidates returns the files to try, with the newest first as far as can be told from outside.
func (v *verifier) candidates(ctx context.Context) (trials []Trial, err error) {
	if v.place.Name != "" {
		file, err := v.place.Stat(ctx, v.place.Name)
		return []Trial{v.newTrial(file)}, err
	}
	files, err := v.place.List(ctx)
	for _, file := range files {
		if !passedOver(file.Name) {
			trials = append(trials, v.newTrial(file))
		}
	}
	slices.SortFunc(trials, func(a, b Trial) int { return cmp.Or(b.TakenAt.Compare(a.TakenAt), cmp.Compare(b.Name, a.Name)) })
	cluster, found := v.Cluster, v.Cluster == ""
	trials = slices.DeleteFunc(trials, func(t Trial) bool {
		if cluster = cmp.Or(cluster, t.Cluster); t.Cluster == cluster {
			found = true
			return false
		}
		if t.Cluster != "" && !slices.Contains(v.result.OtherClusters, t.Cluster) {
			v.result.OtherClusters = append(v.result.OtherClusters, t.Cluster)
		}
		return t.Cluster != "" || v.Cluster != ""
	})
	if err == nil && !found {
		err = fmt.Errorf("%s holds no snapshot with the tag %q in its name", v.place, v.Cluster)
	}
	return trials, err
}

func (v *verifier) newTrial(file store.File) Trial {
	t := Trial{File: file, Where: v.place.Where(file.Name), TakenAt: file.Modified.UTC(), Basis: FromFileTime}
	taken, cluster, own := parseOwnName(file.Name)
	basis, exact := FromOwnName, true
	if t.Cluster = cluster; !own {
		basis = FromName
		taken, exact = timeInName(file.Name)
	}
	// A date alone stands for its midnight, unless the file's time falls within that day.
	if !taken.IsZero() && taken.Before(v.result.At.Add(clockSkew)) && (exact || t.TakenAt.Sub(taken) > 24*time.Hour) {
		t.TakenAt, t.Basis, t.dated = taken, basis, exact
	}
	return t
}

// date improves the time of a snapshot that has been read.
func (v *verifier) date(t *Trial) {
	saved := slices.IndexFunc(v.Known.Snapshots, func(s record.Snapshot) bool {
		return s.Saved && s.Hash == t.Hash && s.TakenAt.Before(v.result.At.Add(clockSkew))
	})
	if known := v.Known.Find("", t.Name); t.Basis == FromOwnName && known != nil &&
		(known.Hash != "" && known.Hash != t.Hash || !known.TakenAt.Equal(t.TakenAt)) {
		// Another snapshot has been put under the name, as this verification or an earlier one has found.
		t.TakenAt, t.Basis, t.dated = t.Modified.UTC(), FromFileTime, false
	}
	switch {
	case t.Basis == FromOwnName:
	case saved >= 0:
		t.TakenAt, t.Basis, t.Cluster = v.Known.Snapshots[saved].TakenAt, FromRecord, v.Known.Snapshots[saved].Cluster
	case !t.Contents.Heartbeat.IsZero():
		t.TakenAt, t.Basis = t.Contents.Heartbeat, FromHeartbeat
	case t.Basis == FromFileTime && !t.Contents.Stamp.IsZero():
		t.TakenAt, t.Basis = t.Contents.Stamp, FromStamp
	case t.Basis == FromName && t.TakenAt.Sub(t.Modified) > clockSkew && t.TakenAt.Sub(t.Modified) <= widestZone+clockSkew:
		// It was not taken after it was written, so its name is in a local time.
		t.TakenAt, t.Basis = t.Modified.UTC(), FromFileTime
	}
}

// newer compares two that restore. A revision says more than a time that a copy resets.
func newer(a, b *Trial) bool {
	byTime, byRevision := a.TakenAt.Compare(b.TakenAt), cmp.Compare(a.Contents.Revision, b.Contents.Revision)
	if a.Basis == FromFileTime || b.Basis == FromFileTime {
		return cmp.Or(byRevision, byTime) > 0
	}
	return cmp.Or(byTime, byRevision) > 0
}

// olderThan compares like with like, as a damaged file has no contents to be dated by.
func olderThan(damaged, best *Trial) bool {
	switch {
	case damaged.dated && best.dated:
		return false // it was tried first
	case damaged.Basis == FromFileTime:
		return damaged.Modified.Before(best.Modified)
	case damaged.dated:
		return damaged.TakenAt.Before(best.TakenAt)
	}
	return damaged.TakenAt.AddDate(0, 0, 1).Before(best.TakenAt)
}

// isSomethingElse reports whether nothing says that a file with no snapshot in it was meant to hold one.
func (v *verifier) isSomethingElse(t *Trial) bool {
	sizedAsSnapshot := t.Size > 16<<10 && t.Size%4096 == sha256.Size
	known := v.Known.Find("", t.Name)
	wasSnapshot := known != nil && known.Revision > 0
	inSeries := v.result.Best != nil && namedAlike(t.Name, v.result.Best.Name)
	return (t.Damage.Kind == record.NotSnapshot || t.Damage.Kind == record.Empty) && !namedAsSnapshot(t.Name) && !sizedAsSnapshot && !wasSnapshot && !inSeries
}
