//go:build unix

package main

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/json"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/klauspost/compress/zstd"
	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/credentials"
	pb "go.etcd.io/etcd/api/v3/etcdserverpb"
	"google.golang.org/grpc"

	"github.com/squall-k8s/squall/internal/testcluster"
)

// etcdUser runs squall as a process with a home, a temporary directory and variables of its own.
type etcdUser struct {
	t        testing.TB
	dir, tmp string
	env      []string
}

func newEtcdUser(t testing.TB) *etcdUser {
	u := &etcdUser{t: t, dir: t.TempDir(), tmp: t.TempDir()}
	u.env = []string{"HOME=" + u.dir, "TMPDIR=" + u.tmp, "PATH=" + os.Getenv("PATH")}
	return u
}

func (u *etcdUser) ok(err error) {
	u.t.Helper()
	if err != nil {
		u.t.Fatal(err)
	}
}

func (u *etcdUser) command(program string, args ...string) (*exec.Cmd, *bytes.Buffer) {
	cmd, output := exec.CommandContext(u.t.Context(), program, args...), new(bytes.Buffer)
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = u.dir, u.env, output, output
	return cmd, output
}

// expect wants an exit status, and each of some texts in the output.
func (u *etcdUser) expect(cmd *exec.Cmd, output *bytes.Buffer, status int, texts ...string) string {
	u.t.Helper()
	if cmd.Process == nil {
		u.ok(cmd.Start())
	}
	_ = cmd.Wait() // the status says it
	missing := slices.DeleteFunc(slices.Clone(texts), func(text string) bool { return strings.Contains(output.String(), text) })
	if cmd.ProcessState.ExitCode() != status || len(missing) > 0 || strings.Contains(output.String(), "goroutine ") {
		u.t.Fatalf("%v: want status %d and %q, got %v:\n%s", cmd.Args, status, missing, cmd.ProcessState, output)
	}
	return output.String()
}

// run runs `squall backup etcd LINE`.
func (u *etcdUser) run(line string, status int, texts ...string) string {
	u.t.Helper()
	cmd, output := u.command("squall", strings.Fields("backup etcd "+line)...)
	return u.expect(cmd, output, status, texts...)
}

type etcdVerified struct {
	Path, TakenAtFrom string
	AgeSeconds        int
	Kinds             []struct {
		Kind  string
		Count int
	}
	Secrets, SecretsEncrypted int
	NeedsKey                  bool
	RestoreCommands           []string
}

func (u *etcdUser) verified(source string) etcdVerified {
	u.t.Helper()
	var document struct{ Snapshot etcdVerified }
	u.ok(json.Unmarshal([]byte(u.run("verify -o json "+source, 0)), &document))
	return document.Snapshot
}

// files returns the hash of each file in a directory, hidden ones too.
func (u *etcdUser) files(dir string) map[string][sha256.Size]byte {
	files := map[string][sha256.Size]byte{}
	if !filepath.IsAbs(dir) {
		dir = filepath.Join(u.dir, dir)
	}
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		content, _ := os.ReadFile(filepath.Join(dir, entry.Name()))
		files[entry.Name()] = sha256.Sum256(content)
	}
	return files
}

// snapshots lists those in the directory out.
func (u *etcdUser) snapshots() (paths []string) {
	paths, _ = filepath.Glob(filepath.Join(u.dir, "out", "squall-etcd-*.db"))
	return paths
}

func (u *etcdUser) await(what string, done func() bool) {
	u.t.Helper()
	await(u.t, what, 5*time.Millisecond, done)
}

// withMinIO starts one with the bucket "backups", and gives the user its address and keys.
func (u *etcdUser) withMinIO() *minio.Core {
	address := testcluster.StartMinIO(u.t, "", "")
	client, err := minio.NewCore(address, &minio.Options{Creds: credentials.NewStaticV4(testcluster.MinIOAccessKey, testcluster.MinIOSecretKey, "")})
	u.ok(err)
	u.ok(client.MakeBucket(u.t.Context(), "backups", minio.MakeBucketOptions{}))
	u.env = append(u.env, "AWS_ENDPOINT_URL=http://"+address, "AWS_ACCESS_KEY_ID="+testcluster.MinIOAccessKey, "AWS_SECRET_ACCESS_KEY="+testcluster.MinIOSecretKey)
	return client
}

// closedPort returns an address of this test's at which nothing listens.
func (u *etcdUser) closedPort() string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	u.ok(err)
	u.ok(listener.Close())
	return listener.Addr().String()
}

func (u *etcdUser) soundSnapshot() []byte {
	packed, err := os.ReadFile("../../internal/backup/etcd/testdata/etcd-3.5.21.db.zst")
	u.ok(err)
	snapshot, err := zstd.DecodeTo(nil, packed)
	u.ok(err)
	return snapshot
}

// fakeMember says that it is healthy, and sends what no real member can be made to.
type fakeMember struct {
	pb.UnimplementedKVServer
	pb.UnimplementedMaintenanceServer
	cluster  uint64
	revision int64
	snapshot []byte
	// After the bytes it hangs, or fails with err.
	hangs bool
	err   error
}

func (m *fakeMember) Range(context.Context, *pb.RangeRequest) (*pb.RangeResponse, error) {
	return &pb.RangeResponse{Header: &pb.ResponseHeader{ClusterId: m.cluster, Revision: m.revision}}, nil
}

func (m *fakeMember) Status(context.Context, *pb.StatusRequest) (*pb.StatusResponse, error) {
	return &pb.StatusResponse{Header: &pb.ResponseHeader{ClusterId: m.cluster}, Leader: 1, Version: "3.5.21"}, nil
}

func (m *fakeMember) Snapshot(_ *pb.SnapshotRequest, stream pb.Maintenance_SnapshotServer) error {
	for chunk := range slices.Chunk(m.snapshot, 32<<10) {
		if err := stream.Send(&pb.SnapshotResponse{Blob: chunk}); err != nil {
			return err
		}
	}
	if m.hangs {
		<-stream.Context().Done()
	}
	return m.err
}

// serve returns the member's endpoint.
func (u *etcdUser) serve(m *fakeMember) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	u.ok(err)
	server := grpc.NewServer()
	pb.RegisterKVServer(server, m)
	pb.RegisterMaintenanceServer(server, m)
	go func() { _ = server.Serve(listener) }() // it ends with Stop
	u.t.Cleanup(server.Stop)
	return listener.Addr().String()
}
