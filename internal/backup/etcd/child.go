package etcd

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/Masterminds/semver/v3"
	"go.etcd.io/bbolt"
	"go.etcd.io/etcd/api/v3/version"
	"go.etcd.io/etcd/client/pkg/v3/types"
	"go.etcd.io/etcd/etcdutl/v3/snapshot"
	"go.etcd.io/etcd/server/v3/config"
	"go.etcd.io/etcd/server/v3/etcdserver"
	"go.etcd.io/etcd/server/v3/features"
	"go.etcd.io/etcd/server/v3/storage/mvcc"
	"go.etcd.io/etcd/server/v3/storage/schema"
	"go.uber.org/zap"
	"go.uber.org/zap/zapcore"

	"github.com/squall-k8s/squall/internal/backup/record"
)

const (
	childArgument = "--restore-etcd-snapshot-in"
	snapshotFile  = "snapshot.db"
	// The member is never reached at this URL, as nothing listens and it has no peers.
	memberName, memberURL = "verify", "http://127.0.0.1:0"
	pageKeys              = 128
)

// childReport is a line of the child's output. It says what a crash from here on would mean, or how the work ended.
type childReport struct {
	Stage    record.Damage `json:",omitempty"`
	Trouble  string        `json:",omitempty"`
	Contents *Contents     `json:",omitempty"`
}

// ServeChild must come first in main. If Verify started this process, it restores a snapshot and exits. That takes a
// process of its own, because bbolt and etcd answer a bad database with a panic, a memory fault or os.Exit.
func ServeChild() {
	if len(os.Args) != 3 || os.Args[1] != childArgument || !strings.HasPrefix(filepath.Base(os.Args[2]), workspacePrefix) {
		return
	}
	dir, reports := os.Args[2], json.NewEncoder(os.Stdout)
	tell := func(report childReport) { _ = reports.Encode(report) } // it fails only once nobody listens
	go func() {
		// The parent holds the other end, so this ends if it is killed.
		_, _ = io.Copy(io.Discard, os.Stdin)
		_ = os.RemoveAll(dir)
		os.Exit(1)
	}()
	contents, err := restore(dir, func(stage record.Damage) { tell(childReport{Stage: stage}) })
	if errno, ok := errors.AsType[syscall.Errno](err); ok {
		tell(childReport{Trouble: errno.Error()})
	} else if newer, ok := errors.AsType[tooNew](err); ok {
		tell(childReport{Trouble: newer.Error()})
	} else if err != nil {
		fmt.Fprintln(os.Stderr, err)
	} else {
		tell(childReport{Contents: contents})
	}
	os.Exit(0)
}

type tooNew struct{ storage string }

func (e tooNew) Error() string {
	return fmt.Sprintf("it is from etcd %s, and this squall has etcd %s", e.storage, version.Version)
}

func restore(dir string, begin func(record.Damage)) (*Contents, error) {
	logger := zap.New(zapcore.NewCore(zapcore.NewConsoleEncoder(zap.NewProductionEncoderConfig()), os.Stderr, zap.DPanicLevel))
	path, data := filepath.Join(dir, snapshotFile), filepath.Join(dir, "data")
	c := &census{latest: time.Now().Add(clockSkew), kinds: map[string]Kind{}}

	begin(record.BadDatabase)
	if err := inspect(path, &c.Contents); err != nil {
		return nil, err
	}
	manager := snapshot.NewV3(logger)
	if _, err := manager.Status(path); err != nil { // it checks every page
		return nil, err
	}

	begin(record.NoRestore)
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	if err := manager.Restore(snapshot.RestoreConfig{
		SnapshotPath: path, OutputDataDir: data, Name: memberName, PeerURLs: []string{memberURL}, InitialCluster: memberName + "=" + memberURL,
		SkipHashCheck: info.Size()%sectorBytes == 0, // the parent has refused such a file, unless it was told not to
	}); err != nil {
		return nil, err
	}
	if err := os.Remove(path); err != nil {
		return nil, err
	}

	begin(record.NoBoot)
	server, err := newServer(data, logger)
	if err != nil {
		return nil, err
	}
	// Once it runs, leases expire and take their keys along.
	c.Revision = server.KV().Rev()
	server.Start()
	select {
	case <-server.ReadyNotify():
	case <-server.StopNotify():
		return nil, errors.New("etcd stopped")
	}

	begin(record.NoRead)
	return readBack(server, c)
}

// inspect reads what a restore discards.
func inspect(path string, into *Contents) error {
	db, err := bbolt.Open(path, 0o400, &bbolt.Options{ReadOnly: true})
	if err != nil {
		return err
	}
	defer db.Close()
	return db.View(func(tx *bbolt.Tx) error {
		// etcd would take any other program's database for an empty one of its own.
		if tx.Bucket(schema.Key.Name()) == nil || tx.Bucket(schema.Meta.Name()) == nil {
			return errors.New("it is not etcd's")
		}
		if stored := schema.ReadStorageVersionFromSnapshot(tx); stored != nil {
			into.StorageVersion = fmt.Sprintf("%d.%d", stored.Major, stored.Minor)
			if theirs, err := semver.NewVersion(into.StorageVersion); err == nil && theirs.GreaterThan(semver.MustParse(version.Version)) {
				return tooNew{into.StorageVersion}
			}
		}
		members := tx.Bucket(schema.Members.Name())
		if members == nil {
			return nil
		}
		return members.ForEach(func(_, value []byte) error {
			var peer Peer
			if json.Unmarshal(value, &peer) == nil && len(peer.PeerURLs) > 0 && peer.Name != "" && !peer.IsLearner {
				into.Members = append(into.Members, peer)
			}
			return nil
		})
	})
}

// newServer makes etcd's server without its listeners, which package embed would add.
func newServer(data string, logger *zap.Logger) (*etcdserver.EtcdServer, error) {
	urls := types.MustNewURLs([]string{memberURL})
	return etcdserver.NewServer(config.ServerConfig{
		Name: memberName, DataDir: data, PeerURLs: urls, InitialPeerURLsMap: types.URLsMap{memberName: urls}, Logger: logger,
		TickMs: 10, ElectionTicks: 10, InitialElectionTickAdvance: true, PreVote: true, UnsafeNoFsync: true,
		SnapshotCount: etcdserver.DefaultSnapshotCount, SnapshotCatchUpEntries: etcdserver.DefaultSnapshotCatchUpEntries,
		QuotaBackendBytes: -1, MaxRequestBytes: 1 << 20, MaxTxnOps: 128, MaxLearners: 1, BackendFreelistType: bbolt.FreelistMapType,
		AuthToken: "simple", BcryptCost: 10, TokenTTL: 300, WarningApplyDuration: time.Hour, WarningUnaryRequestDuration: time.Hour,
		V2Deprecation: config.V2DeprDefault, ServerFeatureGate: features.NewDefaultServerFeatureGate(memberName, logger),
	})
}

// readBack reads every key and value. It goes to the store behind the API, which etcd's own users may lock.
func readBack(server *etcdserver.EtcdServer, c *census) (*Contents, error) {
	for from := []byte{0}; ; {
		page, err := server.KV().Range(context.Background(), from, []byte{}, mvcc.RangeOptions{Limit: pageKeys, Rev: c.Revision})
		if err != nil {
			return nil, err
		} else if len(page.KVs) == 0 {
			break
		}
		for _, kv := range page.KVs {
			c.add(kv.Key, kv.Value)
		}
		from = append(page.KVs[len(page.KVs)-1].Key, 0)
	}
	for _, alarm := range server.Alarms() {
		c.Alarms = append(c.Alarms, alarm.Alarm.String())
	}
	slices.Sort(c.Alarms)
	slices.SortFunc(c.Members, func(a, b Peer) int { return strings.Compare(a.Name, b.Name) })
	c.Alarms, c.Auth = slices.Compact(c.Alarms), server.AuthStore().IsAuthEnabled()
	return c.finish(), nil
}
