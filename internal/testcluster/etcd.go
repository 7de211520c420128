package testcluster

import (
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"k8s.io/client-go/rest"
)

// Etcd is etcd with no Kubernetes. It ends with the test that started it.
type Etcd struct {
	// URLs are where the members serve clients.
	URLs []string

	c       *Cluster
	members []*process
}

// EtcdOptions change how etcd runs.
type EtcdOptions struct {
	// Members is 1 unless it is set.
	Members int
	// Snapshot is a file to restore with etcdctl first.
	Snapshot string
	// CACert, Cert and Key are PEM files. With them etcd serves TLS, and demands client certificates.
	CACert, Cert, Key string
	Flags             []string
}

func bare(t testing.TB) *Cluster {
	t.Helper()
	if testing.Short() {
		t.Skip("real servers are not started under -short")
	}
	return &Cluster{t: t, ctx: t.Context(), bin: binaries(t), dir: t.TempDir()}
}

// StartEtcd returns once every member is healthy.
func StartEtcd(t testing.TB, options EtcdOptions) *Etcd {
	t.Helper()
	e := &Etcd{c: bare(t)}
	scheme, flags, client := "http://", options.Flags, []string{}
	if options.Cert != "" {
		scheme, client = "https://", []string{"--cacert", options.CACert, "--cert", options.Cert, "--key", options.Key}
		flags = append(flags, "--client-cert-auth", "--trusted-ca-file="+options.CACert, "--cert-file="+options.Cert, "--key-file="+options.Key)
	}
	var peers []string
	for i := range max(options.Members, 1) {
		peers = append(peers, fmt.Sprintf("m%d=http://%s:%s", i, loopback, e.c.freePort()))
		e.URLs = append(e.URLs, scheme+loopback+":"+e.c.freePort())
	}
	for i, peer := range peers {
		name, url, _ := strings.Cut(peer, "=")
		identity := []string{"--name=" + name, "--data-dir=" + e.dataDir(i), "--initial-advertise-peer-urls=" + url, "--initial-cluster=" + strings.Join(peers, ",")}
		if options.Snapshot != "" {
			e.Etcdctl(append([]string{"snapshot", "restore", options.Snapshot}, identity...)...)
		}
		identity = append(identity, "--listen-peer-urls="+url, "--listen-client-urls="+e.URLs[i], "--advertise-client-urls="+e.URLs[i])
		e.members = append(e.members, e.c.serve("etcd", append(identity, flags...)...))
	}
	e.c.Await("etcd", func() bool {
		for _, member := range e.members {
			if !member.running() {
				t.Fatal(member.lastWords())
			}
		}
		_, err := e.TryEtcdctl(append(client, "endpoint", "health", "--command-timeout=500ms")...)
		return err == nil
	})
	return e
}

func (e *Etcd) dataDir(member int) string { return filepath.Join(e.c.dir, fmt.Sprint("m", member)) }

// Database returns the path of the first member's own file.
func (e *Etcd) Database() string { return filepath.Join(e.dataDir(0), "member", "snap", "db") }

// Kill ends a member.
func (e *Etcd) Kill(member int) { e.members[member].stop() }

// Etcdctl runs the real etcdctl on the members, and returns what it prints.
func (e *Etcd) Etcdctl(args ...string) string {
	e.c.t.Helper()
	output, err := e.TryEtcdctl(args...)
	e.c.must("etcdctl: "+output, err)
	return output
}

// TryEtcdctl is Etcdctl for a command that may fail.
func (e *Etcd) TryEtcdctl(args ...string) (string, error) {
	output, err := e.c.command("etcdctl", append([]string{"--endpoints=" + strings.Join(e.URLs, ",")}, args...)...).CombinedOutput()
	return string(output), err
}

// APIServer starts one on the first member. With no controllers, it changes next to nothing. Of the Cluster, only the
// clients and kubectl work.
func (e *Etcd) APIServer(flags ...string) *Cluster {
	c := e.c
	c.Config, c.EtcdURL = &rest.Config{QPS: -1, WarningHandler: rest.NoWarnings{}}, e.URLs[0]
	flags = append(c.writeCredentials(), append(flags, c.startEgress())...)
	c.serveOnFreePorts(func() (p *process, up func() bool) { return c.startAPIServer(c.EtcdURL, flags) })
	return c
}

// The keys of MinIO's one user.
const (
	MinIOAccessKey = "squall-test"
	MinIOSecretKey = "squall-test-secret-key"
)

// StartMinIO returns the address of a real S3 server with no buckets. With a certificate and its key, as PEM files,
// it serves TLS.
func StartMinIO(t testing.TB, cert, key string) (address string) {
	t.Helper()
	c := bare(t)
	// A shell gives it its variables, since servers inherit none.
	program := Program(t, "minio", "minio-server")
	c.bin = "/bin"
	for name, from := range map[string]string{"public.crt": cert, "private.key": key} {
		if from != "" {
			c.must("give MinIO its certificate", os.Symlink(from, filepath.Join(c.dir, name)))
		}
	}
	c.serveOnFreePorts(func() (*process, func() bool) {
		address = loopback + ":" + c.freePort()
		p := c.serve("sh", "-c", `MINIO_UPDATE=off MINIO_BROWSER=off MINIO_ROOT_USER="$1" MINIO_ROOT_PASSWORD="$2" exec "$0" server --address "$3" --certs-dir "$HOME" "$HOME/data"`,
			program, MinIOAccessKey, MinIOSecretKey, address)
		return p, func() bool {
			log, _ := os.ReadFile(p.log)
			conn, err := net.Dial("tcp", address)
			return err == nil && conn.Close() == nil && strings.Contains(string(log), "API:")
		}
	})
	return address
}
