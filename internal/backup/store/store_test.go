package store

import (
	"bytes"
	"errors"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/minio/minio-go/v7"

	"github.com/squall-k8s/squall/internal/testcluster"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// isolate keeps the machine's own AWS settings out.
func isolate(t *testing.T) (home string) {
	for _, variable := range os.Environ() {
		if name, _, _ := strings.Cut(variable, "="); strings.HasPrefix(name, "AWS_") {
			t.Setenv(name, "")
		}
	}
	home = t.TempDir()
	t.Setenv("HOME", home)
	t.Setenv("TMPDIR", home)
	return home
}

func behaves(t *testing.T, s Store) {
	ctx := t.Context()
	for _, size := range []int{0, 100, partBytes, 5*partBytes + 1} {
		content := make([]byte, size)
		must(rand.NewChaCha8([32]byte{}).Read(content))
		must(0, Write(ctx, s, "a b", []byte("old")))
		for _, commit := range []bool{false, true} {
			upload := must(s.Create(ctx, "a b"))
			must(upload.Write(content))
			if swept := must(s.Sweep(ctx, func(string) bool { return true })); swept > 0 {
				t.Error("a living upload was swept")
			}
			if got := must(Read(ctx, s, "a b", 10)); string(got) != "old" {
				t.Errorf("before the commit, it holds %q", got)
			}
			if commit {
				must(0, upload.Commit())
			}
			upload.Discard()
		}
		if files := must(s.List(ctx)); len(files) != 1 || files[0].Size != int64(size) || !bytes.Equal(must(Read(ctx, s, "a b", 1<<30)), content) {
			t.Errorf("after writing %d bytes: %v", size, files)
		}
	}
	must(0, s.Remove(ctx, "a b"))
	if _, err := s.Open(ctx, "a b"); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("a removed file: %v", err)
	}
}

func TestDirectory(t *testing.T) { behaves(t, directory(filepath.Join(t.TempDir(), "new"))) }

func TestOnlyClaimsAreAbandoned(t *testing.T) {
	dir := t.TempDir()
	must(0, os.WriteFile(filepath.Join(dir, "squall-restore-20260101"), []byte("notes"), 0o600))
	claim := must(Claim(dir, "squall-restore-"))
	must(claim.WriteString("1"))
	must(0, claim.Close())
	if got := slices.Collect(Abandoned(dir, "squall-restore-")); !slices.Equal(got, []string{claim.Name()}) {
		t.Errorf("got %v", got)
	}
}

func TestLockOfAnotherProgramIsNotWaitedForForEver(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		d, began := directory(t.TempDir()), time.Now()
		defer d.Lock()()
		if d.Lock()(); runtime.GOOS != "windows" && time.Since(began) < lockPatience {
			t.Error("it did not wait at all")
		}
	})
}

func TestBucket(t *testing.T) {
	options := S3Options{Endpoint: "http://" + testcluster.StartMinIO(t, "", "")}
	home, ctx := isolate(t), t.Context()
	must(0, os.Mkdir(filepath.Join(home, ".aws"), 0o700))
	must(0, os.WriteFile(filepath.Join(home, ".aws", "credentials"), []byte("\uFEFF[default]\r\naws_access_key_id = nobody\r\n[backup]\r\naws_access_key_id = "+
		testcluster.MinIOAccessKey+"\r\naws_secret_access_key = "+testcluster.MinIOSecretKey+"\r\n"), 0o600))
	t.Setenv("AWS_PROFILE", "backup")
	b := must(newBucket("s3://backups/prod", options))
	must(0, b.client.MakeBucket(ctx, "backups", minio.MakeBucketOptions{}))
	for _, neighbour := range []string{"s3://backups/prod-2", "s3://backups/prod/below"} {
		must(0, Write(ctx, must(newBucket(neighbour, options)), "other", nil))
	}
	behaves(t, b)

	for location, want := range map[string]string{"s3://backups": "", "s3://backups/prod-2": "", "s3://backups/prod-2/other": "other"} {
		if got := must(Find(ctx, location, options)); got.Name != want {
			t.Errorf("%s is the file %q", location, got.Name)
		}
	}
	if _, err := Find(ctx, "s3://backups/pro", options); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("half a name: %v", err)
	}

	// These began on other machines, so there is no note of them here.
	for _, key := range []string{"prod/ours", "prod/theirs", "prod-2/ours"} {
		must(b.client.NewMultipartUpload(ctx, "backups", key, minio.PutObjectOptions{}))
	}
	ours := func(name string) bool { return name == "ours" }
	young, idle := must(b.Sweep(ctx, ours)), must(b.sweepIdle(ctx, ours, time.Now().Add(time.Minute)))
	if left := must(b.client.ListMultipartUploads(ctx, "backups", "", "", "", "", 10)).Uploads; young != 0 || idle != 1 || len(left) != 2 {
		t.Errorf("swept %d young and %d idle uploads, and left %v", young, idle, left)
	}
}

func TestDestination(t *testing.T) {
	t.Chdir(isolate(t))
	t.Setenv("AWS_ACCESS_KEY_ID", "id")
	t.Setenv("AWS_SECRET_ACCESS_KEY", "secret")
	must(0, os.Mkdir("old.db", 0o700))
	options := S3Options{Endpoint: "http://127.0.0.1:1"} // nothing is sent
	for location, want := range map[string][2]string{
		"new": {"new", ""}, "new/": {"", ""}, "new.db": {"new.db", "new.db"}, "old.db": {"", ""},
		"s3://bucket": {"", ""}, "s3://bucket/v1.2": {"", ""}, "s3://bucket/a/new.db": {"new.db", "new.db"}, "s3://bucket/new.db/": {"", ""},
	} {
		if got := [2]string{must(Destination(location, false, options)).Name, must(Destination(location, true, options)).Name}; got != want {
			t.Errorf("%s is the file %q, want %q", location, got, want)
		}
	}
	for _, location := range []string{"", "-", os.DevNull, "missing/new.db", "s3://", "gs://bucket", "s3://id:hunter2@bucket/a", "https://id:hunter2@host/bucket"} {
		if _, err := Destination(location, false, options); err == nil || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%q: %v", location, err)
		}
	}
}

const config = `# comment
[profile backup] ; comment
region = eu-north-1
s3 =
  endpoint_url = http://127.0.0.1:9000
AWS_Secret_Access_Key=a=b#c
[default]
hunter2
`

func TestParseProfile(t *testing.T) {
	want := map[string]string{"region": "eu-north-1", "s3.endpoint_url": "http://127.0.0.1:9000", "aws_secret_access_key": "a=b#c"}
	if diff := cmp.Diff(want, must(parseProfile(config, "backup"))); diff != "" {
		t.Error(diff)
	}
	if _, err := parseProfile(config, "default"); err == nil || err.Error() != "line 8: want KEY = VALUE" {
		t.Errorf("got %v", err)
	}
}

func FuzzParseProfile(f *testing.F) {
	f.Add(config)
	f.Fuzz(func(t *testing.T, text string) {
		if _, err := parseProfile(text, "backup"); err != nil && !strings.HasSuffix(err.Error(), ": want KEY = VALUE") {
			t.Errorf("it may quote a key: %v", err)
		}
	})
}
