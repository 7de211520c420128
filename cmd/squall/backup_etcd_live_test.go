//go:build unix

package main

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"encoding/base64"
	"encoding/pem"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/minio/minio-go/v7"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/squall-k8s/squall/internal/testcluster"
)

func TestEtcdSnapshotRestoresTheCluster(t *testing.T) {
	c, u := testcluster.Start(t), newEtcdUser(t)
	s3 := u.withMinIO()
	c.AddNode(testcluster.Node{Name: "w1"})
	c.Create(testcluster.Deployment("web", 3), testcluster.StatefulSet("db", 1, testcluster.Claim("data", testcluster.Local)),
		&corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: "default", Name: "db"}, StringData: map[string]string{"password": "not-to-be-printed"}})
	c.WaitReady()
	objects := func(c *testcluster.Cluster) string {
		return c.Kubectl("get", "-A", "nodes,namespaces,deployments,statefulsets,pods,pvc,pv,secrets,clusterroles", "-o",
			`jsonpath={range .items[*]}{.kind} {.metadata.name} {.metadata.uid} {.spec} {.data} {.rules}{"\n"}{end}`)
	}
	want := objects(c)

	u.run("save s3://backups/prod --endpoints "+c.EtcdURL, 0)
	if text := u.run("verify s3://backups/prod --rpo 1h --all", 0, "4 Pod", "1, not encrypted", "aws s3 cp"); strings.Contains(text, "not-to-be-printed") {
		t.Errorf("a Secret is printed:\n%s", text)
	}
	verified, counts := u.verified("s3://backups/prod/"), map[string]int{}
	for _, kind := range verified.Kinds {
		counts[kind.Kind] = kind.Count
	}
	for _, kind := range []string{"Node", "Namespace", "Deployment", "StatefulSet", "Pod", "PersistentVolumeClaim", "PersistentVolume", "Secret", "ClusterRole"} {
		if served := strings.Count("\n"+want, "\n"+kind+" "); served == 0 || counts[kind] != served {
			t.Errorf("%s: counted %d, and the API server has %d", kind, counts[kind], served)
		}
	}

	// Under another name and with a fresh file time, only its contents can date it.
	file := filepath.Join(u.dir, "download")
	u.ok(s3.FGetObject(t.Context(), "backups", strings.TrimPrefix(verified.Path, "s3://backups/"), file, minio.GetObjectOptions{}))
	if got := u.verified(file); got.TakenAtFrom != "heartbeat" || got.AgeSeconds > 300 {
		t.Errorf("got %+v", got)
	}
	encryption := filepath.Join(u.dir, "encryption.yaml")
	u.ok(os.WriteFile(encryption, fmt.Appendf(nil, `apiVersion: apiserver.config.k8s.io/v1
kind: EncryptionConfiguration
resources: [{resources: [secrets], providers: [{aescbc: {keys: [{name: first, secret: "%s"}]}}, {identity: {}}]}]`, base64.StdEncoding.EncodeToString(make([]byte, 32))), 0o600))
	restored := testcluster.StartEtcd(t, testcluster.EtcdOptions{Snapshot: file}).APIServer("--encryption-provider-config=" + encryption)
	if diff := cmp.Diff(want, objects(restored)); diff != "" {
		t.Errorf("the restored cluster differs:\n%s", diff)
	}

	restored.Kubectl("create", "secret", "generic", "new", "--from-literal=a=b")
	u.run("save encrypted.db --endpoints "+restored.EtcdURL, 0)
	u.run("verify encrypted.db", 0, "2, of which 1 encrypted", "key first (aescbc)", "by the record of its save")
}

// certificate returns the files of one that is its own authority, and serves for both ends on the loopback address.
func (u *etcdUser) certificate(name string) (cert, key string) {
	private, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	u.ok(err)
	template := &x509.Certificate{NotAfter: time.Now().Add(time.Hour), IsCA: true, BasicConstraintsValid: true, IPAddresses: []net.IP{{127, 0, 0, 1}},
		KeyUsage: x509.KeyUsageCertSign | x509.KeyUsageDigitalSignature}
	template.Subject.CommonName = name
	der, err := x509.CreateCertificate(rand.Reader, template, template, &private.PublicKey, private)
	u.ok(err)
	secret, err := x509.MarshalPKCS8PrivateKey(private)
	u.ok(err)
	cert, key = filepath.Join(u.dir, name+".crt"), filepath.Join(u.dir, name+".key")
	u.ok(os.WriteFile(cert, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: der}), 0o600))
	u.ok(os.WriteFile(key, pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: secret}), 0o600))
	return cert, key
}

func TestEtcdTLSAndDeadMembers(t *testing.T) {
	t.Parallel()
	u := newEtcdUser(t)
	cert, key := u.certificate("etcd")
	u.certificate("stranger")
	e := testcluster.StartEtcd(t, testcluster.EtcdOptions{Members: 3, CACert: cert, Cert: cert, Key: key})
	u.env = append(u.env, "ETCDCTL_CACERT="+cert, "ETCDCTL_CERT="+cert, "ETCDCTL_KEY="+key, "ETCDCTL_ENDPOINTS="+strings.Join(e.URLs, ","))
	u.run("save out/ --cacert stranger.crt", 2, "x509:", "check --cacert")
	u.run("save out/ --cert stranger.crt --key stranger.key", 2, "--cert and --key")
	u.run("save out/ --cacert missing.crt", 2, "missing.crt")
	if len(u.files("out")) > 0 {
		t.Fatal("a refused save left files")
	}

	// This one takes connections and never answers, like a machine that has frozen.
	silent, err := net.Listen("tcp", "127.0.0.1:0")
	u.ok(err)
	defer silent.Close()
	u.run("save out/ --dial-timeout 3s --endpoints https://"+silent.Addr().String()+","+e.URLs[1], 0, "no answer within --dial-timeout", "from "+e.URLs[1])
	e.Kill(0)
	u.await("a save from another member", func() bool { // there may be an election first
		cmd, output := u.command("squall", "backup", "etcd", "save", "out")
		return cmd.Run() == nil && strings.Contains(output.String(), "skipped "+e.URLs[0]+": dial tcp")
	})
	if got := u.verified("out").RestoreCommands; len(got) != 3 || !strings.Contains(got[2], "--name m2") {
		t.Errorf("got %q", got)
	}

	address := testcluster.StartMinIO(t, cert, key)
	u.env = append(u.env, "AWS_ENDPOINT_URL_S3=https://"+address, "AWS_ACCESS_KEY_ID="+testcluster.MinIOAccessKey, "AWS_SECRET_ACCESS_KEY="+testcluster.MinIOSecretKey)
	u.run("verify s3://backups/", 2, "x509:")
	u.run("verify s3://backups/ --s3-cacert "+cert, 2, `no bucket "backups"`) // which only the server can have said

	e.Kill(1)
	u.run("save out --dial-timeout 2s", 2, "--allow-unhealthy")
	u.run("save out --dial-timeout 2s --allow-unhealthy", 0, "saved from "+e.URLs[2]+", which is not healthy")
}

func TestEtcdUsersAlarmsAndCopiedDatabase(t *testing.T) {
	t.Parallel()
	u := newEtcdUser(t)
	e := testcluster.StartEtcd(t, testcluster.EtcdOptions{Flags: []string{"--quota-backend-bytes=100000"}})
	u.env = append(u.env, "ETCDCTL_ENDPOINTS="+e.URLs[0])
	e.Etcdctl("user", "add", "root:right-password")
	e.Etcdctl("user", "grant-role", "root", "root")
	e.Etcdctl("put", "large", strings.Repeat("x", 60000))
	e.Etcdctl("auth", "enable")
	u.run("save s.db", 2, "--user")
	if text := u.run("save s.db --user root:wrong-password", 2, "authentication failed"); strings.Contains(text, "wrong-password") {
		t.Error(text)
	}
	if _, err := e.TryEtcdctl("--user=root:right-password", "put", "larger", strings.Repeat("x", 110000)); err == nil {
		t.Fatal("the database is not full")
	}
	u.await("the alarm", func() bool {
		return strings.Contains(e.Etcdctl("--user=root:right-password", "alarm", "list"), "NOSPACE")
	})
	u.env = append(u.env, "ETCDCTL_USER=root", "ETCDCTL_PASSWORD=right-password")
	u.run("save s.db", 0)
	u.run("verify s.db", 0, "alarm NOSPACE", "authentication is on", "no Kubernetes object")

	e.Kill(0)
	u.run("verify --no-record "+e.Database(), 1, "hash is missing", "--skip-hash-check")
	u.run("verify --no-record --skip-hash-check "+e.Database(), 0, "with 1 key", "db --skip-hash-check")
}
