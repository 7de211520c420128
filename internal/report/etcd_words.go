package report

import (
	"fmt"
	"time"

	"github.com/squall-k8s/squall/internal/backup/etcd"
	"github.com/squall-k8s/squall/internal/backup/record"
)

var snapshotDamageWords = map[record.Damage]string{
	record.Empty:        "the file is empty",
	record.NotSnapshot:  "it is not an etcd snapshot, or its first bytes are corrupt",
	record.BadArchive:   "its compression or archive is corrupt or cut short",
	record.Cut:          "it is cut short",
	record.NoHash:       "its SHA-256 hash is missing, so nothing shows that it is whole",
	record.HashMismatch: "its SHA-256 hash does not match its contents, so bytes have changed since it was taken",
	record.ExtraBytes:   "it has the wrong size for a database and its hash, so bytes were added or changed, as by a transfer in text mode",
	record.BadDatabase:  "the database in it is corrupt, or is not etcd's",
	record.NoRestore:    "etcd's restore fails on it",
	record.NoBoot:       "etcd does not start on it",
	record.NoRead:       "etcd starts on it, but cannot read all its keys",
}

func snapshotDamage(d *etcd.Damage) string {
	text := snapshotDamageWords[d.Kind]
	switch {
	case d.Kind == record.BadArchive:
		return fmt.Sprintf("its %s data is corrupt or cut short", d.Packing)
	case d.Kind == record.Cut && d.Want > 0:
		return fmt.Sprintf("%s, with %d of its %d bytes", text, d.Size, d.Want)
	case d.Kind == record.NoHash:
		return text + "; for a copy of member/snap/db, which has none, pass --skip-hash-check"
	}
	return text
}

var snapshotBasisWords = map[etcd.Basis]string{
	etcd.FromOwnName:   "by the name that squall gave it",
	etcd.FromRecord:    "by the record of its save",
	etcd.FromHeartbeat: "by the control plane's last heartbeat in it",
	etcd.FromName:      "by the time in its name, read as UTC",
	etcd.FromStamp:     "by the newest object in it, so it may be younger",
	etcd.FromFileTime:  "by the file's time, which a copy resets, so it may be older",
}

func snapshotTime(t time.Time) string { return t.UTC().Format(time.DateTime) + " UTC" }

// EtcdProgress words a step of a save or a verification.
func EtcdProgress(step etcd.Step, name string, done, total int64) string {
	if step == etcd.Restoring {
		return "restoring " + name
	}
	return fmt.Sprintf("%s: %s of %s", choose(step == etcd.Saving, "saving", "reading "+name), byteSize(float64(done)), byteSize(float64(total)))
}
