package rule

import (
	"cmp"
	"time"

	"github.com/squall-k8s/squall/internal/backup/record"
	"github.com/squall-k8s/squall/internal/cluster"
	"github.com/squall-k8s/squall/internal/finding"
)

// EtcdBackupKind is that of the object which the findings on etcd's snapshots name.
const EtcdBackupKind = "EtcdBackup"

// EtcdBackups is a record of snapshots, and where it was read.
type EtcdBackups struct {
	Source string
	Record *record.Record
	// ReadAt stands in for the cluster's own moment if its objects give none.
	ReadAt time.Time
}

// EtcdLapse is a snapshot that is too long ago, or is lacking.
type EtcdLapse struct {
	Source string
	// Last is nil if there is none, and then Age is 0.
	Last       *record.Snapshot
	Age, Limit time.Duration
}

// EtcdStale is that no snapshot which may restore has been taken lately.
type EtcdStale EtcdLapse

// Rule names the rule.
func (EtcdStale) Rule() finding.Rule { return finding.BackupStale }

// EtcdUnverified is that no snapshot has been restored lately, or that Last has failed to restore.
type EtcdUnverified EtcdLapse

// Rule names the rule.
func (EtcdUnverified) Rule() finding.Rule { return finding.RestoreUnverified }

// Judge holds the record to the limits, at the moment at which the cluster was saved. b may be nil.
func (b *EtcdBackups) Judge(c *cluster.Cluster) (hits []Hit) {
	if b == nil {
		return nil
	}
	now := c.SavedAt
	if now.IsZero() {
		now = b.ReadAt
	}
	maxAge := cmp.Or(c.Declared.EtcdBackups.MaxAge, record.DefaultMaxAge)
	maxUnverified := cmp.Or(c.Declared.EtcdBackups.MaxUnverifiedAge, record.DefaultMaxUnverifiedAge)
	standings := b.Record.Standings()
	for _, s := range standings {
		name := "etcd"
		if len(standings) > 1 && s.Cluster != "" {
			name += "-" + s.Cluster
		}
		report := func(fact Fact) {
			hits = append(hits, Hit{Fact: fact, Severity: finding.High, Layer: finding.ControlPlane, Workload: cluster.None, Kind: EtcdBackupKind, Name: name})
		}
		if s.Newest == nil {
			report(EtcdStale{b.Source, nil, 0, maxAge})
		} else if age := now.Sub(s.Newest.TakenAt); age > maxAge {
			report(EtcdStale{b.Source, s.Newest, age, maxAge})
		}
		switch {
		case s.Failed != nil:
			report(EtcdUnverified{b.Source, s.Failed, now.Sub(s.Failed.VerifiedAt), maxUnverified})
		case s.Restored == nil:
			report(EtcdUnverified{b.Source, nil, 0, maxUnverified})
		case now.Sub(s.Restored.VerifiedAt) > maxUnverified:
			report(EtcdUnverified{b.Source, s.Restored, now.Sub(s.Restored.VerifiedAt), maxUnverified})
		}
	}
	return hits
}
