package etcd

import (
	"bytes"
	"encoding/binary"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"go.etcd.io/bbolt"

	"github.com/squall-k8s/squall/internal/backup/record"
)

func TestEveryVersionRestores(t *testing.T) {
	for version, storage := range map[string]string{"3.4.16": "", "3.5.21": "", "3.6.4": "3.6", "3.7.4": "3.7"} {
		t.Run(version, func(t *testing.T) {
			t.Parallel()
			v := must(verify(t, "testdata/etcd-"+version+".db.zst", VerifyOptions{}))
			if !v.Passed() {
				t.Fatalf("%+v", v.Damaged[0].Damage)
			}
			got := v.Best.Contents
			if len(got.Members) != 1 || got.Members[0].Name != "cp1" {
				t.Errorf("members %v", got.Members)
			}
			want := &Contents{
				Revision: 6, StorageVersion: storage, Keys: 3, Auth: true, Members: got.Members, Stamp: time.Date(2025, 3, 1, 10, 0, 0, 0, time.UTC),
				Kinds:          []Kind{{"events", "Event", 1, 0}, {"secrets", "Secret", 1, 1}, {"widgets.example.com", "Widget", 1, 0}},
				EncryptionKeys: []EncryptionKey{{"aescbc", "key1"}},
			}
			if diff := cmp.Diff(want, got); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestDamageIsNamed(t *testing.T) {
	good := sound()
	for name, c := range map[string]struct {
		content []byte
		want    record.Damage
	}{
		"empty":               {nil, record.Empty},
		"text":                {[]byte("Error: context deadline exceeded\n"), record.NotSnapshot},
		"changed byte":        {flipped(good, len(good)/2), record.HashMismatch},
		"changed header":      {flipped(good, 58), record.HashMismatch},
		"changed hash":        {flipped(good, len(good)-1), record.HashMismatch},
		"cut at a page":       {good[:8192], record.Cut},
		"cut like a hash":     {good[:8192+32], record.Cut},
		"cut in the hash":     {good[:len(good)-1], record.Cut},
		"no hash":             {unhashed(good), record.NoHash},
		"line break added":    {append(slices.Clone(good), '\n'), record.ExtraBytes},
		"cut, then packed":    {gzipped(good[:9000]), record.Cut},
		"packed, then cut":    {gzipped(good)[:500], record.BadArchive},
		"gzip's checksum":     {flipped(gzipped(good), len(gzipped(good))-6), record.BadArchive},
		"archive of others":   {zipped(entry{"a.txt", []byte("a")}), record.NotSnapshot},
		"cut, then hashed":    {hashed(good[:8192]), record.Cut},
		"zeroed, then hashed": {hashed(slices.Concat(good[:8192], make([]byte, len(good)-8192-32))), record.BadDatabase},
		"another program's":   {edited(t, func(tx *bbolt.Tx) error { return tx.DeleteBucket([]byte("key")) }), record.BadDatabase},
		"bad lease": {edited(t, func(tx *bbolt.Tx) error {
			return tx.Bucket([]byte("lease")).Put(binary.BigEndian.AppendUint64(nil, 7), []byte("\xff\xff"))
		}), record.NoBoot},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			v := must(verifyBytes(t, c.content, VerifyOptions{}))
			if v.Passed() || len(v.Damaged) != 1 || v.Damaged[0].Damage.Kind != c.want {
				t.Errorf("got %+v, want %s", v.Damaged, c.want)
			}
		})
	}
}

func TestSkipHashCheckExcusesOnlyAMissingHash(t *testing.T) {
	if v := must(verifyBytes(t, unhashed(sound()), VerifyOptions{SkipHashCheck: true})); !v.Passed() || v.Best.Hash != "" {
		t.Errorf("no hash: %+v", v)
	}
	for _, content := range [][]byte{flipped(sound(), 9000), sound()[:8192]} {
		if must(verifyBytes(t, content, VerifyOptions{SkipHashCheck: true})).Passed() {
			t.Errorf("a damaged file of %d bytes passed", len(content))
		}
	}
}

// A member with a bad disk hashes what it reads, so the hash is right and the pages are not.
func TestCorruptPagesNeverCrashTheParent(t *testing.T) {
	t.Parallel()
	random, damaged := rand.New(rand.NewPCG(1, 2)), 0
	for range 12 {
		database := unhashed(sound())
		for page := 8192; page < len(database); page += 4096 {
			database[page+random.IntN(48)] = byte(random.Uint32())
		}
		v, err := verifyBytes(t, hashed(database), VerifyOptions{})
		if err != nil {
			t.Fatal(err)
		}
		damaged += len(v.Damaged)
	}
	if damaged == 0 {
		t.Error("none was found damaged")
	}
}

func TestWhatCannotBeJudgedIsNoDamage(t *testing.T) {
	good := sound()
	for want, content := range map[string][]byte{
		"encrypted":         []byte("age-encryption.org/v1\n-> X25519 abc\n"),
		"more than one":     tarred(entry{"a.db", good}, entry{"b.db", good}),
		"times over":        gzipped(gzipped(gzipped(gzipped(gzipped(good))))),
		"the limit of 1 Mi": gzipped(slices.Concat(good, make([]byte, 2<<20))),
		"than the limit":    zipped(entry{"a.db", good}, entry{"b", make([]byte, 600<<10)}, entry{"c", make([]byte, 600<<10)}),
		"limit of 1 MiB":    gzipped(tarred(entry{"padding", make([]byte, 2<<20)}, entry{"a.db", good})),
		"from etcd 3.9": edited(t, func(tx *bbolt.Tx) error {
			return tx.Bucket([]byte("meta")).Put([]byte("storageVersion"), []byte("3.9.0"))
		}),
	} {
		if _, err := verifyBytes(t, content, VerifyOptions{MaxBytes: 1 << 20}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestNewestThatRestores(t *testing.T) {
	const ours, theirs = "aaaaaaaaaaaa", "bbbbbbbbbbbb"
	dir, now := t.TempDir(), time.Now()
	name := func(hours int, cluster string) string {
		return snapshotName(now.Add(-time.Duration(hours)*time.Hour), cluster)
	}
	// The oldest is written last, as a copy may leave them.
	write(t, dir, name(1, ours), sound()[:9000])
	write(t, dir, name(2, theirs), sound())
	write(t, dir, name(7, ours), unhashed(sound()))
	write(t, dir, name(13, ours), sound())
	write(t, dir, name(19, ours), nil)
	write(t, dir, "README", []byte("snapshots"))
	write(t, dir, "pki.tar.gz.age", []byte("age-encryption.org/v1\n"))
	write(t, dir, "new.db.part", sound()[:100])
	v := must(verify(t, dir, VerifyOptions{RPO: 7 * time.Hour}))
	if v.Best.Name != name(13, ours) || v.Age().Round(time.Hour) != 13*time.Hour || !v.TooOld() || len(v.Damaged) != 2 || v.Untried != 1 ||
		!slices.Equal(v.OtherClusters, []string{theirs}) || len(v.Ignored) != 2 {
		t.Errorf("got %+v", v)
	}
	if v := must(verify(t, dir, VerifyOptions{RPO: 7 * time.Hour, Cluster: theirs})); !v.Passed() || v.Best.Name != name(2, theirs) {
		t.Errorf("got %+v", v)
	}
	if _, err := verify(t, dir, VerifyOptions{Cluster: "cccccccccccc"}); err == nil {
		t.Error("an unknown tag passed")
	}
	if must(verify(t, t.TempDir(), VerifyOptions{})).Passed() {
		t.Error("an empty directory passed")
	}
}

func TestContentsDateWhatNamesDoNot(t *testing.T) {
	later := edited(t, func(tx *bbolt.Tx) error {
		key, value := tx.Bucket([]byte("key")).Cursor().First()
		key = slices.Concat(binary.BigEndian.AppendUint64(nil, 9), key[8:])
		value = bytes.Replace(bytes.Replace(value, []byte("2025-03"), []byte("2025-04"), 1), []byte("shop/a"), []byte("shop/z"), 1)
		return tx.Bucket([]byte("key")).Put(key, value)
	})
	dir := t.TempDir()
	age := func(path string, d time.Duration) { must(0, os.Chtimes(path, time.Time{}, time.Now().Add(-d))) }
	age(write(t, dir, "monday.db", sound()), 0)
	age(write(t, dir, "friday.db", later), time.Hour)
	age(write(t, dir, "ancient.db", sound()[:100]), 100*time.Hour)
	if v := must(verify(t, dir, VerifyOptions{})); !v.Passed() || v.Best.Name != "friday.db" || v.Best.Basis != FromStamp || len(v.OldDamaged) != 1 {
		t.Errorf("got %+v, %+v", v, v.Best)
	}
	write(t, dir, "today.db", sound()[:100])
	if must(verify(t, dir, VerifyOptions{})).Passed() {
		t.Error("passed, though the newest file is cut")
	}
}

func TestEmptyFileOfASeriesIsDamaged(t *testing.T) {
	dir := t.TempDir()
	write(t, dir, "backup-2025-03-01-0600.gz", gzipped(sound()))
	write(t, dir, "backup-2025-03-02-0600.gz", gzipped(nil))
	write(t, dir, "pki-2025-03-02-0600.gz", gzipped([]byte("keys")))
	if v := must(verify(t, dir, VerifyOptions{})); len(v.Damaged) != 1 || !slices.Equal(v.Ignored, []string{"pki-2025-03-02-0600.gz"}) {
		t.Errorf("got %+v", v)
	}
}

func TestNameInLocalTimeMakesNothingYounger(t *testing.T) {
	written := time.Now().Add(-9 * time.Hour)
	path := write(t, t.TempDir(), written.UTC().Add(8*time.Hour).Format("etcd-20060102-1504.db"), sound())
	must(0, os.Chtimes(path, time.Time{}, written))
	if v := must(verify(t, path, VerifyOptions{RPO: 7 * time.Hour})); !v.TooOld() || v.Age().Round(time.Hour) != 9*time.Hour {
		t.Errorf("it is %v old", v.Age())
	}
}

func TestTimeInName(t *testing.T) {
	for name, want := range map[string]string{
		"etcd-snapshot-server-1-1740823200.zip":      "2025-03-01 10:00:00",
		"on-demand-ip-10-0-0-1-1740823200":           "2025-03-01 10:00:00",
		"snapshot_2025-03-01_100000.db":              "2025-03-01 10:00:00",
		"prod-2025-03-01T10:00:00Z.snap.zst":         "2025-03-01 10:00:00",
		"etcd-20250301-1000.db":                      "2025-03-01 10:00:00",
		"etcd-20250301100000.db":                     "2025-03-01 10:00:00",
		"etcd-2025-03-01.db":                         "2025-03-01 00:00:00",
		"etcd-2025-13-01.db":                         "0001-01-01 00:00:00",
		"etcd-3.5.21-192.168.120.11-before-patch.db": "0001-01-01 00:00:00",
	} {
		if got, _ := timeInName(name); got.Format(time.DateTime) != want {
			t.Errorf("%s: got %v, want %s", name, got, want)
		}
	}
}
