package etcd

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"github.com/klauspost/compress/zstd"
	"go.etcd.io/bbolt"

	"github.com/squall-k8s/squall/internal/backup/record"
	"github.com/squall-k8s/squall/internal/backup/store"
)

func TestMain(m *testing.M) {
	ServeChild()
	os.Exit(m.Run())
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// fixture returns what etcdctl saved of a real etcd of that version. Each has authentication on, a compacted history,
// a deleted key, a key with a lease, and an encrypted Secret.
func fixture(version string) []byte {
	return must(must(zstd.NewReader(nil)).DecodeAll(must(os.ReadFile("testdata/etcd-"+version+".db.zst")), nil))
}

func sound() []byte { return fixture("3.6.4") }

func unhashed(snapshot []byte) []byte { return slices.Clone(snapshot[:len(snapshot)-sha256.Size]) }

func hashed(database []byte) []byte {
	sum := sha256.Sum256(database)
	return slices.Concat(database, sum[:])
}

func flipped(content []byte, at int) []byte {
	content = slices.Clone(content)
	content[at] ^= 0x55
	return content
}

// edited returns a snapshot with a right hash, whose database has been changed.
func edited(t *testing.T, edit func(*bbolt.Tx) error) []byte {
	path := write(t, t.TempDir(), "db", unhashed(sound()))
	db := must(bbolt.Open(path, 0o600, &bbolt.Options{NoSync: true}))
	var out bytes.Buffer
	if err := errors.Join(db.Update(edit), db.View(func(tx *bbolt.Tx) error { _, err := tx.WriteTo(&out); return err }), db.Close()); err != nil {
		t.Fatal(err)
	}
	return hashed(out.Bytes())
}

func gzipped(content []byte) []byte {
	var out bytes.Buffer
	w := gzip.NewWriter(&out)
	must(w.Write(content))
	must(0, w.Close())
	return out.Bytes()
}

type entry struct {
	name    string
	content []byte
}

func zipped(entries ...entry) []byte {
	var out bytes.Buffer
	w := zip.NewWriter(&out)
	for _, e := range entries {
		must(must(w.Create(e.name)).Write(e.content))
	}
	must(0, w.Close())
	return out.Bytes()
}

func tarred(entries ...entry) []byte {
	var out bytes.Buffer
	w := tar.NewWriter(&out)
	for _, e := range entries {
		must(0, w.WriteHeader(&tar.Header{Name: e.name, Size: int64(len(e.content)), Mode: 0o600}))
		must(w.Write(e.content))
	}
	must(0, w.Close())
	return out.Bytes()
}

func packedBy(t *testing.T, program string, content []byte) []byte {
	if _, err := exec.LookPath(program); err != nil {
		t.Skipf("no %s to test against: %v", program, err)
	}
	cmd := exec.Command(program, "-c")
	cmd.Stdin = bytes.NewReader(content)
	return must(cmd.Output())
}

func write(t *testing.T, dir, name string, content []byte) string {
	t.Helper()
	if err := os.WriteFile(filepath.Join(dir, name), content, 0o600); err != nil {
		t.Fatal(err)
	}
	return filepath.Join(dir, name)
}

// verify also holds every run to leaving nothing behind.
func verify(t *testing.T, path string, options VerifyOptions) (*Verification, error) {
	t.Helper()
	options.TempDir, options.Known, options.Progress = t.TempDir(), new(record.Record), func(Step, string, int64, int64) {}
	if options.MaxBytes == 0 {
		options.MaxBytes = DefaultMaxBytes
	}
	v, err := Verify(t.Context(), must(store.Find(t.Context(), path, store.S3Options{})), options)
	if left := must(os.ReadDir(options.TempDir)); len(left) > 0 {
		t.Errorf("left %v behind", left)
	}
	return v, err
}

func verifyBytes(t *testing.T, content []byte, options VerifyOptions) (*Verification, error) {
	t.Helper()
	return verify(t, write(t, t.TempDir(), "file", content), options)
}
