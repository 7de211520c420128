package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
)

const walRemoved = "has already been removed|can no longer access replication slot"

// TestReplicaPostgres drives real servers through each state, and then lets them confirm the verdict.
func TestReplicaPostgres(t *testing.T) {
	t.Parallel()
	in := installPostgres(t)
	for name, run := range map[string]func(*testing.T, *postgresInstall){
		"no slot": postgresWithoutSlot, "slot": postgresWithSlot, "shut down": postgresShutDown, "replay": postgresReplay,
		"frozen": postgresFrozen, "archive": postgresArchive, "cascade": postgresCascade, "failover": postgresFailover, "wrong servers and rights": postgresWrongServers,
	} {
		t.Run(name, func(t *testing.T) { run(t, in) })
	}
}

func wantWALMargin(t *testing.T, v replicaVerdict, leastMiB, mostMiB int64) {
	t.Helper()
	if v.Margin == nil || v.Margin.Bytes == nil || *v.Margin.Bytes < leastMiB<<20 || *v.Margin.Bytes > mostMiB<<20 {
		t.Errorf("the margin is %+v, want %d to %d MiB", v.Margin, leastMiB, mostMiB)
	}
}

func postgresWithoutSlot(t *testing.T, in *postgresInstall) {
	primary := in.primary(t, "wal_keep_size = 8MB")
	standby := primary.standby(primary.port, "")
	wantWALMargin(t, wantReplica(t, "0 healthy/following", standby.against(primary)...), 7, 8)
	wantReplica(t, "3 unknown/following?no-source", standby.url("monitor"))

	standby.catchesUp(primary)
	standby.disconnect(primary)
	primary.fill(5)
	primary.query("CHECKPOINT")
	wantWALMargin(t, wantReplica(t, "1 can-resume/stopped", standby.against(primary)...), 2, 4)
	wantReplica(t, "1 unknown/stopped?no-source", standby.url("monitor"))
	wantReplica(t, "1 unknown/stopped?source-grant", standby.url("monitor"), "--source", primary.url("nobody"))
	standby.set("primary_conninfo", upstreamAt(primary.port)+" user=absent")
	standby.logs("absent")
	wantReplica(t, "1 blocked/cannot-connect", standby.against(primary)...)
	standby.set("primary_conninfo", upstreamAt(primary.port))
	standby.catchesUp(primary)

	standby.disconnect(primary)
	primary.fill(10)
	wantWALMargin(t, wantReplica(t, "1 can-resume/stopped", standby.against(primary)...), 0, 0)
	primary.query("CHECKPOINT")
	wantReplica(t, "1 needs-rebuild/purged", standby.against(primary)...)
	standby.set("primary_conninfo", upstreamAt(primary.port))
	standby.logs(walRemoved)
	wantReplica(t, "1 needs-rebuild/purged", standby.against(primary)...)
}

func postgresWithSlot(t *testing.T, in *postgresInstall) {
	primary := in.primary(t)
	standby := primary.standby(primary.port, "one")
	if margin := wantReplica(t, "0 healthy/following", standby.against(primary)...).Margin; !margin.Unlimited {
		t.Errorf("the margin is %+v, want no limit", margin)
	}
	standby.catchesUp(primary)
	standby.disconnect(primary)
	primary.query("SELECT pg_drop_replication_slot('one')")
	next := wantReplica(t, "1 blocked/slot-missing", standby.against(primary)...).Next
	standby.set("primary_conninfo", upstreamAt(primary.port))
	standby.logs(`slot "one" does not exist`)
	primary.query(strings.Split(next, "`")[1])
	standby.catchesUp(primary)

	// A slot that is made anew says "reserved", and holds nothing of what was removed before.
	standby.disconnect(primary)
	primary.query("SELECT pg_drop_replication_slot('one')")
	primary.fill(3)
	primary.query("CHECKPOINT")
	primary.query("SELECT pg_create_physical_replication_slot('one', true)")
	wantReplica(t, "1 needs-rebuild/purged", standby.against(primary)...)
	standby.set("primary_conninfo", upstreamAt(primary.port))
	standby.logs(walRemoved)
}

func postgresShutDown(t *testing.T, in *postgresInstall) {
	primary := in.primary(t, "max_slot_wal_keep_size = 8MB")
	standby := primary.standby(primary.port, "one")
	bySlot := []string{"--source", primary.url("monitor"), "--slot", "one"}
	shutDown := func() {
		standby.catchesUp(primary)
		wantReplica(t, "0 healthy/following", bySlot...)
		standby.stop(syscall.SIGINT)
		primary.await("NOT active FROM pg_replication_slots")
	}
	shutDown()
	primary.fill(4)
	primary.query("CHECKPOINT")
	wantWALMargin(t, wantReplica(t, "1 can-resume/disconnected", bySlot...), 3, 5)
	wantReplica(t, "1 can-resume/disconnected?replica-unread", append(bySlot, standby.url("monitor"))...)
	wantReplicaError(t, "add --slot one", standby.against(primary)...)
	wantReplica(t, "1 unknown/slot-missing", "--source", primary.url("monitor"), "--slot", "two")
	standby.start()

	shutDown()
	primary.fill(10)
	primary.await("wal_status = 'unreserved' FROM pg_replication_slots")
	wantWALMargin(t, wantReplica(t, "1 can-resume/disconnected", bySlot...), 0, 0)
	standby.start()

	shutDown()
	primary.fill(10)
	primary.query("CHECKPOINT")
	wantReplica(t, "1 needs-rebuild/purged", bySlot...)
	standby.start()
	standby.logs(walRemoved)
	wantReplica(t, "1 needs-rebuild/purged", standby.against(primary)...)
}

func postgresReplay(t *testing.T, in *postgresInstall) {
	primary := in.primary(t)
	relay := newDBRelay(t, primary.port)
	standby := primary.standby(relay.port, "one")
	strict := standby.against(primary, "--max-lag", "1ms")
	standby.catchesUp(primary)
	standby.await("now() - pg_last_xact_replay_timestamp() > '100 ms'")
	wantReplica(t, "0 healthy/following", strict...) // an idle primary

	// An open transaction leaves the WAL ending inside a record.
	before := primary.query("SELECT pg_current_wal_flush_lsn()")
	go func() {
		_, _ = primary.try("INSERT INTO t SELECT repeat('x', 999) FROM generate_series(1, 99); SELECT pg_sleep(600)")
	}() // it is cancelled
	standby.await("pg_last_wal_receive_lsn() - '" + before + "' > 90000")
	wantReplica(t, "0 healthy/following", append(strict, "--watch", "3s")...)
	primary.await("bool_or(pg_cancel_backend(pid)) FROM pg_stat_activity WHERE wait_event = 'PgSleep'")
	standby.catchesUp(primary)

	standby.query("SELECT pg_wal_replay_pause()")
	primary.write()
	wantReplica(t, "1 can-resume/paused", strict...)
	standby.query("SELECT pg_wal_replay_resume()")
	standby.catchesUp(primary)
	wantReplica(t, "0 healthy/following", "--source", primary.url("monitor"), "--slot", "one")

	func() {
		relay.Lock()
		defer relay.Unlock()
		primary.write()
		wantReplica(t, "1 lagging/stalled", standby.against(primary)...)
		wantReplica(t, "0 lagging/behind", "--source", primary.url("monitor"), "--slot", "one")
	}()
	standby.catchesUp(primary)

	// A query on the standby holds replay back.
	standby.set("max_standby_streaming_delay", "-1")
	go func() { _, _ = standby.try("SELECT pg_sleep(600) FROM t") }() // it ends by being cancelled
	standby.await("EXISTS (SELECT FROM pg_stat_activity WHERE wait_event = 'PgSleep')")
	primary.query("TRUNCATE t")
	standby.await("pg_last_wal_receive_lsn() >= '" + primary.query("SELECT pg_current_wal_flush_lsn()") + "'")
	wantReplica(t, "1 lagging/behind", strict...)
	wantReplica(t, "0 healthy/following", standby.against(primary, "--max-lag", "1h", "--watch", "200ms")...)
	standby.query("SELECT pg_cancel_backend(pid) FROM pg_stat_activity WHERE wait_event = 'PgSleep'")
	standby.catchesUp(primary)

	standby.set("recovery_min_apply_delay", "1h")
	dbAwait(t, "replay is delayed", func() bool {
		primary.write()
		return standby.query("SELECT count(*) FROM pg_stat_activity WHERE wait_event = 'RecoveryApplyDelay'") == "1"
	})
	wantReplica(t, "0 lagging/delayed", append(strict, "--watch", "1m")...)
	wantReplica(t, "0 healthy/following", standby.against(primary, "--max-lag", "2h")...)
}

// postgresFrozen has a receiver that says "streaming" after the source has dropped it.
func postgresFrozen(t *testing.T, in *postgresInstall) {
	primary := in.primary(t)
	standby := primary.standby(primary.port, "")
	standby.catchesUp(primary)
	receiver, err := strconv.Atoi(standby.query("SELECT pid FROM pg_stat_wal_receiver"))
	dbMust(t, err)
	dbMust(t, syscall.Kill(receiver, syscall.SIGSTOP))
	func() {
		defer func() { dbMust(t, syscall.Kill(receiver, syscall.SIGCONT)) }()
		primary.await("count(pg_terminate_backend(pid)) = 0 FROM pg_stat_replication")
		wantReplica(t, "1 lagging/stalled", standby.against(primary)...)
		primary.fill(3)
		primary.query("CHECKPOINT")
		wantReplica(t, "1 needs-rebuild/purged", standby.against(primary)...)
	}()
	standby.logs(walRemoved)
}

func postgresArchive(t *testing.T, in *postgresInstall) {
	archive := filepath.Join(in.root, "archive")
	dbRun(t, dbCommand(in.user, "mkdir", archive))
	primary := in.primary(t, "archive_mode = on", "archive_command = 'cp %p "+archive+"/%f'")
	standby := primary.standby(primary.port, "", "restore_command = 'test -e "+archive+"/open && cp "+archive+"/%f %p'")
	standby.catchesUp(primary)
	standby.disconnect(primary)
	primary.fill(3)
	primary.await("NOT EXISTS (SELECT FROM pg_ls_archive_statusdir() WHERE name LIKE '%.ready')")
	primary.query("CHECKPOINT")
	wantReplica(t, "1 lagging/archive-only", standby.against(primary, "--max-lag", "1ms")...)
	standby.set("primary_conninfo", upstreamAt(primary.port))
	standby.logs(walRemoved)
	wantReplica(t, "1 unknown/needs-archive", standby.against(primary)...)
	dbMust(t, os.WriteFile(filepath.Join(archive, "open"), nil, 0o644))
	standby.catchesUp(primary)
	wantReplica(t, "0 healthy/following", standby.against(primary)...)
}

func postgresCascade(t *testing.T, in *postgresInstall) {
	primary := in.primary(t, "wal_keep_size = 16MB")
	middle := primary.standby(primary.port, "")
	last := middle.standby(middle.port, "")
	last.catchesUp(primary)
	wantReplica(t, "0 healthy/following", last.against(middle)...)
	wantReplica(t, "3 unknown/other-source?source-unconfirmed", last.against(primary)...)
	last.disconnect(middle)
	middle.catchesUp(primary)
	wantReplica(t, "1 can-resume/stopped", last.against(middle)...)
	last.set("primary_conninfo", upstreamAt(middle.port))
	last.catchesUp(primary)
}

func postgresFailover(t *testing.T, in *postgresInstall) {
	old := in.primary(t, "wal_keep_size = 32MB")
	promoted, early, late := old.standby(old.port, ""), old.standby(old.port, ""), old.standby(old.port, "")
	early.catchesUp(old)
	early.disconnect(old)
	promoted.catchesUp(old)
	promoted.query("SELECT pg_promote()")
	late.catchesUp(old)
	late.disconnect(old)
	wantReplica(t, "1 needs-rebuild/promoted", promoted.against(old)...)
	wantReplicaError(t, "is not a replica", promoted.url("monitor"))

	gap := wantReplica(t, "1 unknown/stopped?source-grant", late.against(promoted)...).NotChecked[0].Reason
	promoted.query(strings.Split(gap, "`")[1] + " monitor")
	wantReplica(t, "1 needs-rebuild/diverged", late.against(promoted)...)
	late.set("primary_conninfo", upstreamAt(promoted.port))
	late.logs("forked off current database system timeline")
	wantReplica(t, "1 needs-rebuild/diverged", late.against(promoted)...)

	wantReplica(t, "1 can-resume/stopped", early.against(promoted)...)
	early.set("primary_conninfo", upstreamAt(promoted.port))
	early.catchesUp(promoted)
	wantReplica(t, "0 healthy/following", early.against(promoted)...)
	early.disconnect(promoted)
	wantReplica(t, "1 can-resume/stopped", early.against(promoted)...)
	wantReplica(t, "1 needs-rebuild/diverged", early.against(old)...)
}

func postgresWrongServers(t *testing.T, in *postgresInstall) {
	primary := in.primary(t)
	standby := primary.standby(primary.port, "one")
	standby.catchesUp(primary)
	wantReplicaError(t, "swapped", primary.against(standby)...)
	wantReplicaError(t, "the same server", standby.against(standby)...)
	wantReplicaError(t, "authentication failed", standby.url("absent"))
	wantReplicaError(t, "TLS", strings.Replace(standby.url("monitor"), "disable", "require", 1))
	wantReplica(t, "3 unknown/status-hidden?replica-grant", standby.url("nobody"), "--source", primary.url("nobody"))
	wantReplica(t, "3 unknown/following?source-unread", standby.url("monitor"), "--source", primary.url("absent"))

	dir := t.TempDir()
	services, passwords := filepath.Join(dir, "services"), filepath.Join(dir, "pgpass")
	dbMust(t, os.WriteFile(services, fmt.Appendf(nil, "[standby]\nhost=127.0.0.1\nport=%d\nuser=monitor\npassword=%s\n", standby.port, dbPassword), 0o600))
	dbMust(t, os.WriteFile(passwords, fmt.Appendf(nil, "127.0.0.1:%d:postgres:monitor:%s\n", primary.port, dbPassword), 0o600))
	wantReplica(t, "0 healthy/following", "postgresql://?service=standby&servicefile="+services,
		"--source", fmt.Sprintf("postgresql://monitor@127.0.0.1:%d?passfile=%s", primary.port, passwords))

	another := &postgresInstall{in.bin, filepath.Join(in.root, "another"), in.user}
	another.initialize(t)
	wantReplicaError(t, "system identifier", standby.against(another.primary(t))...)
}
