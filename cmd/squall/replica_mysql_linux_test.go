package main

import (
	"encoding/pem"
	"fmt"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/squall-k8s/squall/internal/replica"
)

const (
	byGTID     = "SOURCE_AUTO_POSITION=1"
	byPosition = "SOURCE_AUTO_POSITION=0, SOURCE_LOG_FILE='binlog.000001', SOURCE_LOG_POS=4"
)

// TestReplicaMySQL drives a real pair through each state, and then lets the servers confirm the verdict.
func TestReplicaMySQL(t *testing.T) {
	t.Parallel()
	servers := startMySQL(t, 3)
	source, follower, other := servers[0], servers[1], servers[2]
	relay := newDBRelay(t, source.port)
	alone := []string{follower.url("monitor")}
	both := []string{"--replica", follower.url("monitor"), "--source", source.url("monitor")}
	// scenario starts from a replica that has caught up.
	scenario := func(name string, port int, settings string, run func(t *testing.T)) {
		t.Run(name, func(t *testing.T) {
			for _, m := range []*mysqld{follower, source, other} {
				m.t = t
				m.reset()
			}
			follower.follow(port, settings, "")
			follower.catchesUp(source)
			run(t)
		})
	}

	for name, settings := range map[string]string{"GTID": byGTID, "position": byPosition} {
		scenario(name+"/stopped, then purged", source.port, settings, func(t *testing.T) {
			wantReplica(t, "0 healthy/following", both...)
			wantReplica(t, "3 unknown/following?no-source", alone...)
			follower.exec("STOP REPLICA")
			source.write()
			wantReplica(t, "1 can-resume/stopped", both...)
			wantReplica(t, "0 can-resume/stopped", append(both, "--fail-on", "critical")...)
			wantReplica(t, "1 unknown/stopped?no-source", alone...)
			follower.exec("START REPLICA")
			follower.catchesUp(source)

			follower.exec("STOP REPLICA")
			source.write()
			source.purge()
			wantReplica(t, "1 needs-rebuild/purged", both...)
			follower.isRefused()
			wantReplica(t, "1 needs-rebuild/purged", both...)
			wantReplica(t, "1 needs-rebuild/purged?no-source", alone...)
		})
		scenario(name+"/purged, but in the relay log", source.port, settings, func(t *testing.T) {
			follower.exec("STOP REPLICA SQL_THREAD")
			source.write()
			source.purge()
			follower.receives(source)
			follower.exec("STOP REPLICA")
			wantReplica(t, "1 can-resume/stopped+relay-log-only", both...)
			follower.exec("START REPLICA")
			follower.catchesUp(source)
		})
		scenario(name+"/source reset", source.port, settings, func(t *testing.T) {
			follower.catchesUp(source)
			follower.exec("STOP REPLICA")
			source.exec("RESET BINARY LOGS AND GTIDS")
			wantReplica(t, "1 needs-rebuild/ahead", both...)
			follower.isRefused()
			wantReplica(t, "1 needs-rebuild/ahead?no-source", alone...)
		})
		scenario(name+"/frozen connection", relay.port, settings, func(t *testing.T) {
			func() {
				relay.Lock()
				defer relay.Unlock()
				source.write()
				follower.await("Seconds_Behind_Source", "0")
				wantReplica(t, "1 lagging/stalled", both...)
			}()
			wantReplica(t, "0 healthy/following", both...)
		})
	}
	scenario("position purged with nothing missed", source.port, byPosition, func(t *testing.T) {
		follower.exec("STOP REPLICA")
		source.purge()
		wantReplica(t, "1 blocked/position-purged", both...)
		follower.isRefused()
		follower.exec("STOP REPLICA", "CHANGE REPLICATION SOURCE TO "+byGTID, "START REPLICA")
		follower.catchesUp(source)
	})
	scenario("log removed from disk", source.port, byGTID, func(t *testing.T) {
		follower.exec("STOP REPLICA")
		source.write()
		source.exec("FLUSH BINARY LOGS")
		log := filepath.Join(source.dir, "binlog.000001")
		dbMust(t, os.Rename(log, log+".away"))
		wantReplica(t, "1 unknown/stopped?log-unreadable", both...)
		follower.isRefused()
		dbMust(t, os.Rename(log+".away", log))
	})
	scenario("margin", source.port, byGTID, func(t *testing.T) {
		if source.old() {
			t.Skip("MySQL 5.7 counts in days")
		}
		source.exec("SET GLOBAL binlog_expire_logs_seconds = 3600")
		defer source.exec("SET GLOBAL binlog_expire_logs_seconds = DEFAULT")
		follower.exec("STOP REPLICA")
		stopped := time.Now()
		source.write()
		source.exec("FLUSH BINARY LOGS")
		dbAwait(t, "the log has aged", func() bool { return time.Since(stopped) > 2*time.Second })
		if left := *wantReplica(t, "1 can-resume/stopped", both...).Margin.Seconds; left > 3598 || left < 3300 {
			t.Errorf("the margin is %v s, want a little under an hour", left)
		}
		source.exec("SET GLOBAL binlog_expire_logs_seconds = 1")
		if left := *wantReplica(t, "1 can-resume/stopped", both...).Margin.Seconds; left != 0 {
			t.Errorf("the margin is %v s, want none", left)
		}
		dbAwait(t, "the log expires", func() bool {
			source.exec("FLUSH BINARY LOGS")
			return source.last("SELECT @@gtid_purged AS g", "g") != ""
		})
		wantReplica(t, "1 needs-rebuild/purged", both...)
	})
	scenario("lag", source.port, byGTID, func(t *testing.T) {
		follower.exec("LOCK TABLES app.t WRITE")
		defer follower.exec("UNLOCK TABLES")
		source.write()
		follower.receives(source)
		dbAwait(t, "it lags", func() bool { lag := follower.status("Seconds_Behind_Source"); return lag != "0" && lag != "1" })
		wantReplica(t, "1 lagging/behind", append(both, "--max-lag", "1s")...)
		wantReplica(t, "1 lagging/behind?no-source", append(alone, "--max-lag", "1s")...)
		wantReplica(t, "0 healthy/following", append(both, "--max-lag", "1h")...)
	})
	scenario("delayed", source.port, byGTID, func(t *testing.T) {
		follower.exec("STOP REPLICA", "CHANGE REPLICATION SOURCE TO SOURCE_DELAY=3600", "START REPLICA")
		source.write()
		follower.await("Replica_SQL_Running_State", "_DELAY")
		wantReplica(t, "0 lagging/delayed", append(both, "--max-lag", "10m", "--watch", "1m")...)
		wantReplica(t, "0 healthy/following", append(both, "--max-lag", "2h")...)
		follower.exec("STOP REPLICA", "CHANGE REPLICATION SOURCE TO SOURCE_DELAY=0")
	})
	scenario("errant transaction, then an applier error", source.port, byGTID, func(t *testing.T) {
		insert := "INSERT INTO app.t VALUES ('" + dbRow + "')"
		follower.exec(insert)
		wantReplica(t, "0 healthy/following+errant-transactions", both...)
		source.exec(insert)
		follower.await("Replica_SQL_Running", "No")
		wantReplica(t, "1 blocked/applier-error+errant-transactions", both...)
		follower.exec("DELETE FROM app.t WHERE id = '"+dbRow+"'", "START REPLICA")
		follower.catchesUp(source)
	})
	scenario("connecting", source.port, byGTID, func(t *testing.T) {
		follower.exec("STOP REPLICA", "CHANGE REPLICATION SOURCE TO SOURCE_PASSWORD='wrong'", "START REPLICA")
		follower.await("Last_IO_Errno", "1045")
		wantReplica(t, "1 blocked/cannot-connect", both...)
		follower.exec("STOP REPLICA", "CHANGE REPLICATION SOURCE TO SOURCE_PASSWORD='"+dbPassword+"'", "START REPLICA")
		follower.catchesUp(source)
	})
	scenario("same server ID", source.port, byGTID, func(t *testing.T) {
		follower.exec("STOP REPLICA", "SET GLOBAL server_id = 1")
		wantReplica(t, "1 blocked/same-server-id", both...)
		follower.exec("START REPLICA")
		follower.await("Last_IO_Error", "server ids")
		follower.exec("SET GLOBAL server_id = 2", "START REPLICA")
		follower.catchesUp(source)
	})
	scenario("no positions stored", source.port, byGTID, func(t *testing.T) {
		if follower.old() {
			t.Skip("GTID_ONLY came with MySQL 8.0")
		}
		follower.exec("STOP REPLICA", "CHANGE REPLICATION SOURCE TO GTID_ONLY=1, REQUIRE_ROW_FORMAT=1", "START REPLICA IO_THREAD")
		source.write()
		source.purge()
		follower.receives(source)
		follower.exec("STOP REPLICA")
		wantReplica(t, "1 can-resume/stopped+relay-log-only", both...)
		follower.exec("START REPLICA")
		follower.catchesUp(source)
		wantReplica(t, "0 healthy/following", both...)
	})
	scenario("tagged", source.port, byGTID, func(t *testing.T) {
		if source.version < "8.3" {
			t.Skip("tags came with MySQL 8.3")
		}
		source.exec("SET gtid_next = 'AUTOMATIC:batch'")
		defer source.exec("SET gtid_next = 'AUTOMATIC'")
		follower.catchesUp(source)
		source.purge()
		wantReplica(t, "0 healthy/following", both...)
		follower.exec("STOP REPLICA")
		source.write()
		source.purge()
		wantReplica(t, "1 needs-rebuild/purged", both...)
		follower.isRefused()
	})
	scenario("two channels", source.port, byGTID, func(t *testing.T) {
		follower.follow(other.port, byGTID, "second")
		follower.catchesUp(other)
		wantReplica(t, "3 healthy/following unknown/other-source?source-unconfirmed", both...)
		wantReplica(t, "0 healthy/following", append(both, "--channel", "")...)
		follower.exec("STOP REPLICA FOR CHANNEL 'second'")
		next := wantReplica(t, "1 can-resume/stopped", follower.url("monitor"), "--source", other.url("monitor"), "--channel", "second").Next
		follower.exec(strings.Split(next, "`")[1])
		follower.catchesUp(other)
		wantReplicaError(t, `no channel "third"`, append(both, "--channel", "third")...)
	})
	scenario("wrong servers and rights", source.port, byGTID, func(t *testing.T) {
		wantReplicaError(t, "is not this replica's source", follower.url("monitor"), "--source", other.url("monitor"))
		wantReplicaError(t, "is not a replica", source.url("monitor"), "--source", follower.url("monitor"))
		wantReplicaError(t, "same server UUID", follower.url("monitor"), "--source", follower.url("monitor"))
		wantReplicaError(t, "Access denied", follower.url("absent"))
		wantReplica(t, "3 unknown/status-hidden?replica-grant", follower.url("nobody"), "--source", source.url("monitor"))
		wantReplica(t, "0 healthy/following?source-grant", follower.url("monitor"), "--source", source.url("nobody"))
		wantReplica(t, "3 unknown/following?source-unread", follower.url("monitor"), "--source", source.url("absent"))
		if logged := source.last("SELECT @@GLOBAL.gtid_executed AS g", "g"); !strings.HasSuffix(logged, ":1") {
			t.Errorf("the source logged %s, want only the one write", logged)
		}
	})
	scenario("TLS", source.port, byGTID, func(t *testing.T) {
		if follower.old() {
			t.Skip("this build of MySQL 5.7 makes no certificates")
		}
		own, foreign := filepath.Join(follower.dir, "ca.pem"), filepath.Join(t.TempDir(), "ca.pem")
		dbMust(t, os.WriteFile(foreign, foreignCertificate(), 0o600))
		follower.exec("ALTER USER monitor REQUIRE SSL")
		defer follower.exec("ALTER USER monitor REQUIRE NONE")
		for _, setting := range []string{"", "&ssl-mode=required", "&ssl-ca=" + own} {
			wantReplica(t, "3 unknown/following?no-source", alone[0]+setting)
		}
		wantReplicaError(t, "Access denied", alone[0]+"&ssl-mode=DISABLED")
		wantReplicaError(t, "unknown authority", alone[0]+"&ssl-ca="+foreign)
		wantReplicaError(t, "certificate", alone[0]+"&ssl-mode=VERIFY_IDENTITY&ssl-ca="+own)
	})
	scenario("GTID arithmetic", source.port, byGTID, func(t *testing.T) { compareGTIDArithmetic(t, source) })
	scenario("relay log discarded by a restart", source.port, byGTID, func(t *testing.T) {
		follower.exec("STOP REPLICA SQL_THREAD")
		source.write()
		source.purge()
		follower.receives(source)
		wantReplica(t, "1 can-resume/stopped+relay-log-only", both...)
		follower.stop(syscall.SIGTERM)
		follower.start("--relay-log-recovery")
		wantReplica(t, "1 needs-rebuild/purged", both...)
		follower.isRefused()
	})
}

func compareGTIDArithmetic(t *testing.T, server *mysqld) {
	origins := []string{"aaaaaaaa-0000-0000-0000-000000000000", "BBBBBBBB-0000-0000-0000-000000000000"}
	if server.version >= "8.3" {
		origins = append(origins, origins[0]+":x", origins[0]+":Y_1")
	}
	sets := rapid.Custom(func(t *rapid.T) string {
		var entries []string
		for range rapid.IntRange(0, 6).Draw(t, "entries") {
			first := rapid.IntRange(1, 12).Draw(t, "first")
			entries = append(entries, fmt.Sprintf("%s:%d-%d", rapid.SampledFrom(origins).Draw(t, "origin"), first, first+rapid.IntRange(0, 8).Draw(t, "more")))
		}
		return strings.Join(entries, ",\n")
	})
	for seed := range 300 {
		a, b := sets.Example(2*seed), sets.Example(2*seed+1)
		var within bool
		var rest string
		dbMust(t, server.db.QueryRow("SELECT GTID_SUBSET(?, ?), GTID_SUBTRACT(?, ?)", a, b, a, b).Scan(&within, &rest))
		left, err := replica.ParseGTIDSet(a)
		dbMust(t, err)
		right, err := replica.ParseGTIDSet(b)
		dbMust(t, err)
		if got := left.Minus(right).String(); left.Within(right) != within || got != strings.ReplaceAll(rest, "\n", "") {
			t.Fatalf("%q less %q is %q, but the server says %q, and %v for a subset", a, b, got, rest, within)
		}
	}
}

func foreignCertificate() []byte {
	server := httptest.NewTLSServer(nil)
	defer server.Close()
	return pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})
}
