package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/squall-k8s/squall/internal/testcluster"
)

// postgresInstall is a place where the servers' user can run PostgreSQL and keep data.
type postgresInstall struct {
	bin, root string
	user      *syscall.Credential
}

func installPostgres(t *testing.T) *postgresInstall {
	if testing.Short() {
		t.Skip("needs a real PostgreSQL")
	}
	root, err := os.MkdirTemp("", "squall-postgres-") //nolint:usetesting // t.TempDir lies in a folder that only its owner may enter
	dbMust(t, err)
	t.Cleanup(func() { dbMust(t, os.RemoveAll(root)) })
	program := testcluster.ProgramInPlace(t, "postgres", "postgresql=18", filepath.Join(root, "env"))
	in := &postgresInstall{bin: filepath.Dir(program), root: root}
	if os.Geteuid() == 0 {
		// PostgreSQL refuses to run as root.
		const nobody = 65534
		in.user = &syscall.Credential{Uid: nobody, Gid: nobody}
		dbMust(t, os.Chown(root, nobody, nobody))
	}
	in.initialize(t)
	return in
}

func (in *postgresInstall) initialize(t *testing.T) {
	dbRun(t, in.command("initdb", "-D", filepath.Join(in.root, "template"), "-U", "postgres", "--auth=trust", "--no-sync", "--no-locale", "--wal-segsize=1"))
}

func (in *postgresInstall) command(name string, args ...string) *exec.Cmd {
	return dbCommand(in.user, filepath.Join(in.bin, name), args...)
}

// postmaster is a real server.
type postmaster struct {
	*postgresInstall
	t    *testing.T
	dir  string
	port int
	stop func(syscall.Signal)
}

func (in *postgresInstall) copyOf(t *testing.T, dir string) *postmaster {
	p := &postmaster{postgresInstall: in, t: t, port: dbFreePort(t)}
	p.dir = filepath.Join(in.root, fmt.Sprint(p.port))
	dbRun(t, dbCommand(in.user, "cp", "-a", dir, p.dir))
	t.Cleanup(func() { dbMust(t, os.RemoveAll(p.dir)) })
	return p
}

// primary has the table t, and the users monitor and nobody, who need their password.
func (in *postgresInstall) primary(t *testing.T, settings ...string) *postmaster {
	p := in.copyOf(t, filepath.Join(in.root, "template"))
	dbMust(t, os.WriteFile(filepath.Join(p.dir, "pg_hba.conf"),
		[]byte("host all,replication postgres 127.0.0.1/32 trust\nhost all all 127.0.0.1/32 scram-sha-256\n"), 0o600))
	p.configure("listen_addresses = '127.0.0.1'", "unix_socket_directories = ''", "fsync = off", "shared_buffers = 2MB", "autovacuum = off", "max_connections = 20",
		"min_wal_size = 2MB", "max_wal_size = 64MB", "wal_retrieve_retry_interval = 50ms", "password_encryption = 'scram-sha-256'", "wal_receiver_status_interval = 1")
	p.configure(settings...)
	p.start()
	p.query("CREATE TABLE t (v text); CREATE USER nobody PASSWORD '" + dbPassword + "'; CREATE USER monitor PASSWORD '" + dbPassword + "' IN ROLE pg_monitor")
	return p
}

// standby returns one that has caught up. It streams by way of a port.
func (p *postmaster) standby(port int, slot string, settings ...string) *postmaster {
	p.t.Helper()
	s := &postmaster{postgresInstall: p.postgresInstall, t: p.t, port: dbFreePort(p.t)}
	s.dir = filepath.Join(p.root, fmt.Sprint(s.port))
	p.t.Cleanup(func() { dbMust(p.t, os.RemoveAll(s.dir)) })
	if slot != "" {
		p.query("SELECT pg_create_physical_replication_slot('" + slot + "', true)")
	}
	dbRun(p.t, p.command("pg_basebackup", "-d", upstreamAt(p.port), "-D", s.dir, "-R", "--checkpoint=fast", "--no-sync", "--no-manifest"))
	dbMust(p.t, os.Truncate(filepath.Join(s.dir, "postgresql.auto.conf"), 0))
	s.configure(append(settings, "primary_conninfo = '"+upstreamAt(port)+"'", "primary_slot_name = '"+slot+"'", fmt.Sprintf("cluster_name = 's%d'", s.port))...)
	s.start()
	s.streams()
	return s
}

func upstreamAt(port int) string {
	return fmt.Sprintf("host=127.0.0.1 port=%d user=postgres password=%s gssencmode=disable", port, dbPassword)
}

func (p *postmaster) configure(settings ...string) {
	path := filepath.Join(p.dir, "postgresql.conf")
	dbMust(p.t, os.WriteFile(path, []byte(readDoc(p.t, path)+strings.Join(settings, "\n")+"\n"), 0o600))
}

func (p *postmaster) start() {
	p.stop = dbServe(p.t, p.command("postgres", "-D", p.dir, "-p", fmt.Sprint(p.port)), p.dir+".log", syscall.SIGQUIT, func() bool {
		_, err := p.try("SELECT 1")
		return err == nil
	})
}

func (p *postmaster) url(user string) string {
	return fmt.Sprintf("postgres://%s:%s@127.0.0.1:%d/postgres?sslmode=disable&passfile=%s", user, dbPassword, p.port, os.DevNull)
}

func (p *postmaster) try(query string) (value string, err error) {
	ctx := context.Background()
	conn, err := pgconn.Connect(ctx, p.url("postgres"))
	if err != nil {
		return "", err
	}
	defer conn.Close(ctx)
	results, err := conn.Exec(ctx, query).ReadAll()
	if err == nil && len(results[0].Rows) > 0 {
		value = string(results[0].Rows[0][0])
	}
	return value, err
}

func (p *postmaster) query(query string) string {
	p.t.Helper()
	value, err := p.try(query)
	dbMust(p.t, err)
	return value
}

func (p *postmaster) await(condition string) {
	p.t.Helper()
	dbAwait(p.t, condition, func() bool { return p.query("SELECT "+condition) == "t" })
}

func (p *postmaster) set(name, value string) {
	p.t.Helper()
	p.query("ALTER SYSTEM SET " + name + " = '" + value + "'")
	p.query("SELECT pg_reload_conf()")
	p.await("current_setting('" + name + "') = '" + value + "'")
}

func (p *postmaster) write() { p.query("INSERT INTO t VALUES ('" + dbRow + "')") }

// fill writes segments of 1 MiB.
func (p *postmaster) fill(segments int) {
	for range segments {
		p.write()
		p.query("SELECT pg_switch_wal()")
	}
	p.write()
}

func (p *postmaster) streams() {
	p.t.Helper()
	p.await("EXISTS (SELECT FROM pg_stat_wal_receiver WHERE status = 'streaming')")
}

func (p *postmaster) disconnect(source *postmaster) {
	p.t.Helper()
	p.set("primary_conninfo", "")
	p.await("NOT EXISTS (SELECT FROM pg_stat_wal_receiver)")
	source.await(fmt.Sprintf("NOT EXISTS (SELECT FROM pg_stat_replication WHERE application_name = 's%d')", p.port))
}

// catchesUp is the judge of "can resume".
func (p *postmaster) catchesUp(primary *postmaster) {
	p.t.Helper()
	primary.write()
	p.await("count(*) = " + primary.query("SELECT count(*) FROM t") + " FROM t")
}

// logs is the judge of "needs a rebuild".
func (p *postmaster) logs(text string) {
	p.t.Helper()
	dbAwait(p.t, "the log says "+text, func() bool { return regexp.MustCompile(text).MatchString(readDoc(p.t, p.dir+".log")) })
}

// against gives the arguments that judge a standby, as a user with just the rights that the manual asks for.
func (p *postmaster) against(source *postmaster, more ...string) []string {
	return append([]string{p.url("monitor"), "--source", source.url("monitor")}, more...)
}
