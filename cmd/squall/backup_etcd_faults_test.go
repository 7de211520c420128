//go:build unix

package main

import (
	"crypto/sha256"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/minio/minio-go/v7"

	"github.com/squall-k8s/squall/internal/testcluster"
)

// largeSnapshot has a right hash, and fills several parts of an upload.
func largeSnapshot(sound []byte) []byte {
	database := slices.Concat(sound[:len(sound)-sha256.Size], make([]byte, 20<<20))
	sum := sha256.Sum256(database)
	return append(database, sum[:]...)
}

// badMembers returns the endpoints of members that fail a save, by what squall must say of each.
func (u *etcdUser) badMembers() map[string]string {
	large := largeSnapshot(u.soundSnapshot())
	changed := slices.Clone(large)
	changed[len(changed)/2]++
	return map[string]string{
		"hash-mismatch":      u.serve(&fakeMember{snapshot: changed}),
		"cut-short":          u.serve(&fakeMember{snapshot: large[:9000]}),
		"no-hash":            u.serve(&fakeMember{snapshot: large[:len(large)-sha256.Size]}),
		"broke off":          u.serve(&fakeMember{snapshot: large[:18<<20], err: errors.New("disk failed")}),
		"connection refused": u.closedPort(),
	}
}

func TestEtcdFailedSaveChangesNoDirectory(t *testing.T) {
	t.Parallel()
	u := newEtcdUser(t)
	good := u.serve(&fakeMember{snapshot: u.soundSnapshot()})
	u.env = append(u.env, "ETCDCTL_ENDPOINTS="+good)
	for _, destination := range []string{"out/", "out", "out/latest.db"} {
		u.run("save "+destination, 0)
	}
	before := u.files("out")
	unchanged := func(after string) {
		t.Helper()
		if now := u.files("out"); !maps.Equal(before, now) {
			t.Fatalf("after %s, the directory holds %v", after, slices.Collect(maps.Keys(now)))
		}
	}
	bad := u.badMembers()
	for cause, endpoint := range bad {
		u.run("save out --keep 1 --endpoints "+endpoint, 2, cause, "nothing was saved")
		u.run("save out/latest.db --endpoints "+endpoint, 2, cause)
		unchanged(cause)
	}

	// A limit on the size of files fails a write as a full disk does.
	for _, line := range []string{"save out --keep 1", "verify out"} {
		cmd, output := u.command("sh", "-c", "ulimit -f 8; exec squall backup etcd "+line)
		u.expect(cmd, output, 2, "file too large")
		unchanged("a full disk")
	}
	// This is room for the copy, and not for etcd's log.
	cmd, output := u.command("sh", "-c", "ulimit -f 2000; exec squall backup etcd verify out")
	u.expect(cmd, output, 2, "file too large", "--temp-dir")
	if unchanged("a restore with no room"); len(u.files(u.tmp)) > 0 {
		t.Error("a failed restore left files")
	}

	hanging := u.serve(&fakeMember{snapshot: largeSnapshot(u.soundSnapshot())[:1<<20], hangs: true})
	u.run("save out --keep 1 --command-timeout 300ms --endpoints "+hanging, 2, "longer than --command-timeout")
	for _, signal := range []syscall.Signal{syscall.SIGINT, syscall.SIGKILL} {
		cmd, output := u.command("squall", "backup", "etcd", "save", "out", "--keep", "1", "--endpoints", hanging)
		u.ok(cmd.Start())
		u.await("the first bytes", func() bool {
			return slices.ContainsFunc(slices.Collect(maps.Values(u.files("out"))), func(sum [32]byte) bool {
				return sum != sha256.Sum256(nil) && !slices.Contains(slices.Collect(maps.Values(before)), sum)
			})
		})
		if u.ok(cmd.Process.Signal(signal)); signal == syscall.SIGINT {
			u.expect(cmd, output, 2, "interrupt", "nothing was saved")
			unchanged("Ctrl-C")
		} else {
			u.expect(cmd, output, -1)
		}
	}
	if len(u.snapshots()) != 2 {
		t.Errorf("after a kill: %v", u.snapshots())
	}
	u.run("save out --endpoints "+bad["broke off"]+","+good, 0, "skipped "+bad["broke off"], "Cleared what 1 killed save had left")
	if len(u.files("out")) != len(before)+1 {
		t.Errorf("in the end: %v", slices.Collect(maps.Keys(u.files("out"))))
	}
}

func TestEtcdFailedSaveChangesNoBucket(t *testing.T) {
	t.Parallel()
	u := newEtcdUser(t)
	s3 := u.withMinIO()
	large := largeSnapshot(u.soundSnapshot())
	u.env = append(u.env, "ETCDCTL_ENDPOINTS="+u.serve(&fakeMember{snapshot: large}))
	u.run("save s3://backups/prod", 0)
	u.run("save s3://backups/prod", 0)
	objects := func() (tags []string) {
		for object := range s3.ListObjectsIter(t.Context(), "backups", minio.ListObjectsOptions{Recursive: true}) {
			tags = append(tags, object.Key+" "+object.ETag)
		}
		return tags
	}
	unfinished := func() int {
		listed, err := s3.ListMultipartUploads(t.Context(), "backups", "", "", "", "", 10)
		u.ok(err)
		return len(listed.Uploads)
	}
	before := objects()
	unchanged := func(after string, uploads int) {
		t.Helper()
		if now := objects(); !slices.Equal(before, now) || unfinished() != uploads {
			t.Fatalf("after %s, the bucket holds %v and %d unfinished uploads", after, now, unfinished())
		}
	}
	for cause, endpoint := range u.badMembers() {
		u.run("save s3://backups/prod --keep 1 --endpoints "+endpoint, 2, cause, "nothing was saved")
		unchanged(cause, 0)
	}
	u.run("save s3://missing/prod", 2, `no bucket "missing"`)
	for variable, cause := range map[string]string{"AWS_SECRET_ACCESS_KEY=wrong-secret": "credentials were refused", "AWS_ACCESS_KEY_ID=wrong-secret": "credentials were refused", "AWS_ACCESS_KEY_ID=": "no S3 credentials"} {
		stranger := *u
		stranger.env = append(slices.Clone(u.env), variable)
		output := stranger.run("save s3://backups/prod --keep 1", 2, cause) + stranger.run("verify s3://backups/prod", 2, cause)
		if unchanged(variable, 0); strings.Contains(output, "wrong-secret") || strings.Contains(output, testcluster.MinIOSecretKey) {
			t.Errorf("a key is printed:\n%s", output)
		}
	}

	cmd, output := u.command("squall", "backup", "etcd", "save", "s3://backups/prod", "--keep", "1", "--endpoints", u.serve(&fakeMember{snapshot: large[:18<<20], hangs: true}))
	u.ok(cmd.Start())
	u.await("the upload to begin", func() bool {
		return slices.ContainsFunc(slices.Collect(maps.Values(u.files(u.tmp))), func(sum [32]byte) bool { return sum != sha256.Sum256(nil) })
	})
	u.ok(cmd.Process.Kill())
	u.expect(cmd, output, -1)
	unchanged("a kill", 1)
	u.run("verify s3://backups/prod --no-record", 0)
	u.run("save s3://backups/prod --keep 1", 0, "Cleared what 1 killed save had left", "Pruned 2 snapshots")
	if unfinished() != 0 || len(objects()) != 2 || len(u.files(u.tmp)) > 0 {
		t.Errorf("in the end: %v, %d unfinished, and %d temporary files", objects(), unfinished(), len(u.files(u.tmp)))
	}
}

func TestEtcdKeepAndOverwrite(t *testing.T) {
	t.Parallel()
	u := newEtcdUser(t)
	member := func(cluster uint64, revision int64) string {
		return " --endpoints " + u.serve(&fakeMember{cluster: cluster, revision: revision, snapshot: u.soundSnapshot()})
	}
	ours, wiped, theirs := member(1, 6), member(1, 1), member(2, 6)
	u.run("save out/"+theirs, 0)
	u.run("save out/by-hand.db"+ours, 0)
	u.run("save out/by-hand.db"+wiped, 2, "holds revision 6", "--overwrite")
	u.run("save out/by-hand.db"+theirs, 2, "another cluster")
	u.run("save out/by-hand.db --keep 1"+ours, 2, "--keep needs a directory")
	u.run("save out"+ours, 0)
	other, verified := u.snapshots()[0], u.snapshots()[1]
	u.run("verify "+verified, 0)
	u.run("save out"+ours, 0)
	u.run("save out --keep 1"+ours, 0, "Pruned 1 snapshot", "Kept "+filepath.Base(verified))
	u.run("save out --keep 1"+wiped, 0, "has etcd lost data?")
	if left := u.snapshots(); len(left) != 4 || left[0] != other || left[1] != verified || len(u.files("out")) != 6 {
		t.Errorf("left %v", left)
	}
	for name := range u.files("out") {
		if info, err := os.Stat(filepath.Join(u.dir, "out", name)); err != nil || info.Mode() != 0o600 {
			t.Errorf("%s is not private: %v", name, info.Mode())
		}
	}
	u.run("save out/by-hand.db --overwrite"+wiped, 0)

	// With no telling which snapshot has verified, none may go.
	u.ok(os.WriteFile(filepath.Join(u.dir, "out", ".squall-etcd-record.json"), []byte(`{"kind":"EtcdBackupRecord","version":2}`), 0o600))
	if u.run("save out --keep 1"+ours, 2, "was saved, but pruning stopped", "format version 2"); len(u.snapshots()) != 5 {
		t.Errorf("left %v", u.snapshots())
	}
}

func TestEtcdVerifyFallsBackAndCleansUp(t *testing.T) {
	t.Parallel()
	u := newEtcdUser(t)
	u.env = append(u.env, "ETCDCTL_ENDPOINTS="+u.serve(&fakeMember{snapshot: largeSnapshot(u.soundSnapshot())}))
	u.run("save out/", 0)
	for _, signal := range []syscall.Signal{syscall.SIGINT, syscall.SIGKILL} {
		cmd, output := u.command("kubectl-squall", "backup", "etcd", "verify", "out")
		u.ok(cmd.Start())
		var dirs []string
		u.await("the restore", func() bool {
			dirs, _ = filepath.Glob(filepath.Join(u.tmp, "*.d"))
			return len(dirs) > 0
		})
		if info, err := os.Stat(dirs[0]); err == nil && info.Mode().Perm() != 0o700 {
			t.Errorf("the restore is not private: %v", info.Mode())
		}
		u.ok(cmd.Process.Signal(signal))
		if _ = cmd.Wait(); signal == syscall.SIGINT && len(u.files(u.tmp)) > 0 || strings.Contains(output.String(), "Damaged") {
			t.Errorf("after %v, there are %d files:\n%s", signal, len(u.files(u.tmp)), output)
		}
	}
	u.run("save out/", 0)
	older, newest := u.snapshots()[0], u.snapshots()[1]
	u.ok(os.Truncate(newest, 9000))
	cmd, output := u.command("kubectl-squall", "backup", "etcd", "verify", "out", "--rpo", "1d")
	text := u.expect(cmd, output, 1, "Damaged  out/"+filepath.Base(newest), "cut short", "Restores out/"+filepath.Base(older), "--bump-revision 1000000000 --mark-compacted")
	if strings.Contains(text, "not-to-be-printed") || len(u.files(u.tmp)) > 0 {
		t.Errorf("%d files are left, after:\n%s", len(u.files(u.tmp)), text)
	}
	u.run("verify "+older+" --rpo 1ms", 1, "past the RPO")
	u.run("verify missing.db", 2, "missing.db")

	// A name counts for nothing once other bytes are under it.
	u.ok(os.WriteFile(older, u.soundSnapshot(), 0o600))
	for range 2 {
		u.run("verify "+older+" --rpo 1d", 1, "by the newest object in it")
	}

	u.ok(os.Mkdir(filepath.Join(u.dir, "k3s"), 0o700))
	u.ok(os.Rename(older, filepath.Join(u.dir, "k3s", "etcd-snapshot-server-1740823200")))
	if u.run("verify k3s --record records/", 0, "2025-03-01 10:00:00 UTC"); len(u.files("k3s")) != 1 || len(u.files("records")) != 1 {
		t.Errorf("the record is not where it was asked for")
	}
}
