package etcd

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/squall-k8s/squall/internal/backup/record"
	"github.com/squall-k8s/squall/internal/backup/store"
)

const (
	// DefaultMaxBytes is twice the largest database that etcd advises.
	DefaultMaxBytes = 16 << 30
	// clockSkew is how far in the future a time may be and still be believed.
	clockSkew = 5 * time.Minute
	// widestZone is how far a local time can be ahead of UTC.
	widestZone = 14 * time.Hour
)

// Step is what a save or a verification is doing.
type Step int

// The steps.
const (
	Saving Step = iota
	Fetching
	Restoring
)

// Progress is told of a step on a file, and of its bytes if they are counted.
type Progress func(step Step, name string, done, total int64)

// VerifyOptions say what to verify, and how.
type VerifyOptions struct {
	// Cluster is a tag. Without it, the cluster is that of squall's newest snapshot.
	Cluster string
	// RPO is the greatest age that passes, or 0 for any.
	RPO           time.Duration
	SkipHashCheck bool
	// MaxBytes bounds a snapshot once it is unpacked.
	MaxBytes int64
	TempDir  string
	// Known is what the record says, or is empty.
	Known    *record.Record
	Progress Progress
}

// Basis is where the time of a snapshot comes from.
type Basis string

// The bases, from the best.
const (
	FromOwnName   Basis = "squall-name"
	FromRecord    Basis = "record"
	FromHeartbeat Basis = "heartbeat"
	FromName      Basis = "file-name"
	FromStamp     Basis = "newest-object"
	FromFileTime  Basis = "file-time"
)

// Trial is one file that was tried. It has either Damage or Contents.
type Trial struct {
	store.File
	Where   string
	Cluster string
	TakenAt time.Time
	Basis   Basis
	Layers  []Layer
	// Hash is "" if the file has none.
	Hash     string
	Damage   *Damage
	Contents *Contents

	// dated says that its place among the others is known without opening it.
	dated bool
}

// Verification is the result of Verify.
type Verification struct {
	Source string
	At     time.Time
	RPO    time.Duration
	// Best is the newest snapshot that restores, or nil.
	Best *Trial
	// Damaged are newer than Best. OldDamaged are not, and were met only because their names give no time.
	Damaged, OldDamaged []Trial
	// Untried counts the snapshots that are older than Best.
	Untried int
	// Ignored are files that hold no snapshot, and are not named as one.
	Ignored []string
	// OtherClusters are the tags of squall's snapshots that were left out.
	OtherClusters []string
}

// Age is that of the best snapshot.
func (v *Verification) Age() time.Duration { return max(v.At.Sub(v.Best.TakenAt), 0) }

// TooOld reports whether the best snapshot misses the RPO.
func (v *Verification) TooOld() bool { return v.Best != nil && v.RPO > 0 && v.Age() > v.RPO }

// Passed reports whether the newest snapshot restores, and is young enough.
func (v *Verification) Passed() bool { return v.Best != nil && len(v.Damaged) == 0 && !v.TooOld() }

type verifier struct {
	VerifyOptions
	place  store.Place
	result Verification
}

// Verify restores a file, or the snapshots of a store from the newest until one restores.
func Verify(ctx context.Context, place store.Place, options VerifyOptions) (*Verification, error) {
	v := &verifier{options, place, Verification{Source: place.String(), At: time.Now().UTC(), RPO: options.RPO}}
	trials, err := v.candidates(ctx)
	if err != nil {
		return nil, err
	}
	var damaged []Trial
	settled := false
	for i := range trials {
		t := &trials[i]
		if settled && t.dated {
			v.result.Untried++
			continue
		}
		switch err := v.try(ctx, t); {
		case place.Name == "" && errors.Is(err, errVanished): // a save has pruned it since the listing
		case place.Name == "" && errors.Is(err, errEncrypted) && !namedAsSnapshot(t.Name):
			v.result.Ignored = append(v.result.Ignored, t.Name)
		case err != nil:
			return nil, fmt.Errorf("verify %s: %w", t.Where, err)
		case t.Damage == nil:
			v.date(t)
			if settled = settled || t.dated; v.result.Best == nil || newer(t, v.result.Best) {
				v.result.Best = t
			}
		default:
			damaged = append(damaged, *t)
		}
	}
	for _, t := range damaged {
		switch best := v.result.Best; {
		case place.Name == "" && v.isSomethingElse(&t):
			v.result.Ignored = append(v.result.Ignored, t.Name)
		case best != nil && olderThan(&t, best):
			v.result.OldDamaged = append(v.result.OldDamaged, t)
		default:
			v.result.Damaged = append(v.result.Damaged, t)
		}
	}
	return &v.result, nil
}
