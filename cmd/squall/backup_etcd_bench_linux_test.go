package main

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"
	"time"

	clientv3 "go.etcd.io/etcd/client/v3"
	"go.uber.org/zap"

	"github.com/squall-k8s/squall/internal/testcluster"
)

// BenchmarkEtcdSave saves a database of 1 GB by turns with etcdctl and with squall, to the same disk, and then with
// squall to MinIO. It reports squall's times as multiples of etcdctl's, and its peak memory.
func BenchmarkEtcdSave(b *testing.B) {
	e, u := testcluster.StartEtcd(b, testcluster.EtcdOptions{}), newEtcdUser(b)
	u.withMinIO()
	client, err := clientv3.New(clientv3.Config{Endpoints: e.URLs, Logger: zap.NewNop()})
	u.ok(err)
	random, value := rand.NewChaCha8([32]byte{}), make([]byte, 1e6)
	for i := range 1000 {
		_, _ = random.Read(value) // it cannot fail
		_, err := client.Put(b.Context(), fmt.Sprint("/registry/configmaps/default/", i), string(value))
		u.ok(err)
	}
	u.ok(client.Close())
	file := filepath.Join(u.dir, "snapshot.db")
	e.Etcdctl("snapshot", "save", file) // so that both find the database in the page cache
	info, err := os.Stat(file)
	u.ok(err)

	times, peaks := map[string]time.Duration{}, map[string]float64{}
	run := func(name string, args ...string) {
		began := time.Now()
		cmd, output := u.command("squall", append([]string{"backup", "etcd"}, args...)...)
		u.ok(cmd.Start())
		ended, peak := make(chan error), make(chan float64)
		go func() {
			most, _ := watchPeak(cmd.Process.Pid, ended)
			peak <- most
		}()
		u.expect(cmd, output, 0)
		close(ended)
		times[name] += time.Since(began)
		peaks[name] = max(peaks[name], <-peak)
	}
	for b.Loop() {
		u.ok(os.Remove(file))
		began := time.Now()
		e.Etcdctl("snapshot", "save", file)
		times["etcdctl"] += time.Since(began)
		u.ok(os.Remove(file))
		run("file", "save", file, "--endpoints", e.URLs[0])
	}
	for range b.N {
		run("s3", "save", "s3://backups/snapshot.db", "--endpoints", e.URLs[0])
	}
	run("verify", "verify", file)
	b.ReportMetric(float64(info.Size())/1e6, "snapshot-MB")
	b.ReportMetric(times["etcdctl"].Seconds()/float64(b.N), "etcdctl-s")
	b.ReportMetric(times["verify"].Seconds(), "verify-s")
	for _, name := range []string{"file", "s3"} {
		b.ReportMetric(times[name].Seconds()/times["etcdctl"].Seconds(), name+"-x-etcdctl")
		b.ReportMetric(peaks[name], name+"-peak-MiB")
	}
	b.ReportMetric(0, "ns/op")
}
