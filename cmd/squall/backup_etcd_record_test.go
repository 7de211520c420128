//go:build unix

package main

import (
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

func TestEtcdRecordKeptElsewhereCounts(t *testing.T) {
	t.Parallel()
	u := newEtcdUser(t)
	ours, theirs := u.serve(&fakeMember{cluster: 1, revision: 6, snapshot: u.soundSnapshot()}), u.serve(&fakeMember{cluster: 2, snapshot: u.soundSnapshot()})
	u.ok(os.Mkdir(filepath.Join(u.dir, "out"), 0o700))
	u.run("save out/nightly --endpoints "+ours, 0)
	u.run("verify out/nightly --record records/", 0, "by the record of its save")
	u.ok(os.Remove(filepath.Join(u.dir, "out", ".squall-etcd-record.json")))
	u.run("save out/nightly --record records/ --endpoints "+theirs, 2, "another cluster")

	// Only the record says that a file of this name is a snapshot.
	u.ok(os.Truncate(filepath.Join(u.dir, "out", "nightly"), 0))
	u.run("verify out --record records/", 1, "Damaged  out/nightly")
}

func TestEtcdCheckOfOneFile(t *testing.T) {
	t.Parallel()
	u := newEtcdUser(t)
	u.ok(os.WriteFile(filepath.Join(u.dir, "app.yaml"), []byte("{apiVersion: v1, kind: ConfigMap, metadata: {name: a}}"), 0o600))
	check := func(status int, text string) {
		t.Helper()
		cmd, output := u.command("squall", "check", "-f", "app.yaml", "--etcd-backups", "latest.db", "--fail-on", "high")
		u.expect(cmd, output, status, text)
	}
	u.env = append(u.env, "ETCDCTL_ENDPOINTS="+u.serve(&fakeMember{snapshot: u.soundSnapshot()}))
	u.run("save latest.db", 0)
	u.run("save other.db", 0)
	u.run("verify other.db", 0)
	check(1, "has never been restored")
	u.run("verify latest.db", 0)
	check(0, "no findings")
	u.ok(os.Truncate(filepath.Join(u.dir, "latest.db"), 9000))
	check(1, "has no snapshot")
}

func TestEtcdPrintedCommandsKeepTheServer(t *testing.T) {
	t.Parallel()
	u := newEtcdUser(t)
	server := u.withMinIO().EndpointURL().String()
	u.run("save s3://backups/prod --s3-endpoint "+server+" --endpoints "+u.serve(&fakeMember{snapshot: u.soundSnapshot()}), 0, "verify s3://backups/prod/ --s3-endpoint "+server)
	u.run("verify s3://backups/prod --s3-endpoint "+server, 0, "umask 077", ".db --endpoint-url "+server)
}

func TestEtcdSaveOutlivesAHangupUnderNohup(t *testing.T) {
	t.Parallel()
	u := newEtcdUser(t)
	cmd, output := u.command("nohup", "squall", "backup", "etcd", "save", "out/", "--endpoints", u.serve(&fakeMember{hangs: true}))
	u.ok(cmd.Start())
	u.await("the save to begin", func() bool { return len(u.files("out")) > 0 })
	// Of the two, the lower number is delivered first.
	u.ok(cmd.Process.Signal(syscall.SIGHUP))
	u.ok(cmd.Process.Signal(syscall.SIGTERM))
	if text := u.expect(cmd, output, 2, "terminated"); strings.Contains(text, "hangup") {
		t.Error(text)
	}
}
