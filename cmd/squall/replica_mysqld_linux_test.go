package main

import (
	"database/sql"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/go-sql-driver/mysql"

	"github.com/squall-k8s/squall/internal/testcluster"
)

// mysqld is a real server. Tests write to it in the terms of 8.4, which it puts in those of its own version.
type mysqld struct {
	t       *testing.T
	dir     string
	port    int
	db      *sql.DB
	version string
	stop    func(syscall.Signal)
	args    []string
	program string
}

// startMySQL starts servers that each have the table app.t and the users monitor and nobody, and an empty log.
func startMySQL(t *testing.T, count int) (servers []*mysqld) {
	if testing.Short() {
		t.Skip("needs a real MySQL")
	}
	program, root := testcluster.Program(t, "mysqld", "mysql-server=8"), t.TempDir()
	prefix := filepath.Dir(filepath.Dir(program))
	common := []string{"--no-defaults", "--basedir=" + prefix, "--lc-messages-dir=" + filepath.Join(prefix, "share", "mysql"),
		"--innodb-buffer-pool-size=16M", "--innodb-log-file-size=4M",
		"--innodb-flush-log-at-trx-commit=0", "--innodb-flush-method=nosync", "--skip-innodb-doublewrite", "--innodb-use-native-aio=0", "--sync-binlog=0", "--secure-file-priv=NULL"}
	if os.Geteuid() == 0 {
		common = append(common, "--user=root")
	}
	template := filepath.Join(root, "template")
	dbRun(t, dbCommand(nil, program, append(common, "--initialize-insecure", "--datadir="+template)...))
	dbMust(t, os.Remove(filepath.Join(template, "auto.cnf")))
	for i := range count {
		m := &mysqld{t: t, dir: filepath.Join(root, fmt.Sprint(i)), port: dbFreePort(t), program: program}
		dbMust(t, os.CopyFS(m.dir, os.DirFS(template)))
		m.args = append([]string{}, common...)
		m.args = append(m.args, "--datadir="+m.dir, "--bind-address=127.0.0.1", fmt.Sprint("--port=", m.port), "--socket=s", "--loose-mysqlx=OFF",
			fmt.Sprint("--server-id=", i+1), "--log-bin=binlog", "--relay-log=relay", "--gtid-mode=ON", "--enforce-gtid-consistency", "--skip-slave-start",
			"--loose-master-info-repository=TABLE", "--loose-relay-log-info-repository=TABLE")
		m.start()
		m.exec("CREATE DATABASE app", "CREATE TABLE app.t (id varchar(64) PRIMARY KEY)",
			"CREATE USER monitor IDENTIFIED BY '"+dbPassword+"', nobody IDENTIFIED BY '"+dbPassword+"', repl IDENTIFIED BY '"+dbPassword+"'",
			"GRANT REPLICATION CLIENT ON *.* TO monitor", "GRANT SELECT ON performance_schema.replication_connection_status TO monitor",
			"GRANT REPLICATION SLAVE ON *.* TO repl")
		servers = append(servers, m)
	}
	return servers
}

func (m *mysqld) start(args ...string) {
	config := mysql.NewConfig()
	config.User, config.Net, config.Addr, config.Logger = "root", "tcp", fmt.Sprint("127.0.0.1:", m.port), &mysql.NopLogger{}
	connector, err := mysql.NewConnector(config)
	dbMust(m.t, err)
	db := sql.OpenDB(connector)
	db.SetMaxOpenConns(1) // so that session variables last
	m.t.Cleanup(func() { _ = db.Close() })
	m.db = db
	m.stop = dbServe(m.t, dbCommand(nil, m.program, append(m.args, args...)...), m.dir+".log", syscall.SIGKILL,
		func() bool { return db.QueryRow("SELECT @@version").Scan(&m.version) == nil })
}

func (m *mysqld) old() bool { return strings.HasPrefix(m.version, "5.") }

func (m *mysqld) dialect(statement string) string {
	if m.old() || strings.HasPrefix(m.version, "8.0.") {
		statement = strings.Replace(statement, "RESET BINARY LOGS AND GTIDS", "RESET MASTER", 1)
	}
	if m.old() {
		statement = strings.NewReplacer("REPLICATION SOURCE", "MASTER", "REPLICATION", "REPLICATION", "REPLICA", "SLAVE", "SOURCE_", "MASTER_").Replace(statement)
	}
	return statement
}

func (m *mysqld) exec(statements ...string) {
	m.t.Helper()
	for _, statement := range statements {
		if _, err := m.db.Exec(m.dialect(statement)); err != nil {
			m.t.Fatalf("%s: %v", statement, err)
		}
	}
}

// last returns a column of the last row.
func (m *mysqld) last(query, column string) (value string) {
	m.t.Helper()
	rows, err := m.db.Query(m.dialect(query))
	dbMust(m.t, err)
	defer rows.Close()
	names, err := rows.Columns()
	dbMust(m.t, err)
	into := make([]any, len(names))
	var wanted sql.NullString
	for i, name := range names {
		if into[i] = new(sql.RawBytes); strings.NewReplacer("Slave", "Replica", "Master", "Source").Replace(name) == column {
			into[i] = &wanted
		}
	}
	for rows.Next() {
		dbMust(m.t, rows.Scan(into...))
	}
	dbMust(m.t, rows.Err())
	return wanted.String
}

func (m *mysqld) status(column string) string { return m.last("SHOW REPLICA STATUS", column) }

func (m *mysqld) await(column, part string) {
	m.t.Helper()
	dbAwait(m.t, column+" has "+part, func() bool { return strings.Contains(m.status(column), part) })
}

func (m *mysqld) url(user string) string {
	return fmt.Sprintf("mysql://%s:%s@127.0.0.1:%d?defaults-file=%s", user, dbPassword, m.port, os.DevNull)
}

func (m *mysqld) write() { m.exec("INSERT INTO app.t VALUES (UUID())") }

// purge drops all that was logged so far. A sender that has yet to notice that its replica left holds a log back.
func (m *mysqld) purge() {
	m.exec("FLUSH BINARY LOGS")
	newest := m.last("SHOW BINARY LOGS", "Log_name")
	dbAwait(m.t, "the logs are purged", func() bool {
		m.exec("PURGE BINARY LOGS TO '" + newest + "'")
		logs, _ := filepath.Glob(filepath.Join(m.dir, "binlog.0*"))
		return len(logs) == 1
	})
}

func (m *mysqld) reset() {
	m.exec("STOP REPLICA", "RESET REPLICA ALL", "DELETE FROM app.t", "RESET BINARY LOGS AND GTIDS")
}

func (m *mysqld) follow(port int, settings, channel string) {
	if !m.old() {
		settings += ", GET_SOURCE_PUBLIC_KEY=1"
	}
	m.exec(fmt.Sprintf("CHANGE REPLICATION SOURCE TO SOURCE_HOST='127.0.0.1', SOURCE_PORT=%d, SOURCE_USER='repl', SOURCE_PASSWORD='%s', "+
		"SOURCE_CONNECT_RETRY=1, SOURCE_RETRY_COUNT=1000, SOURCE_HEARTBEAT_PERIOD=0.2, %s FOR CHANNEL '%s'", port, dbPassword, settings, channel), "START REPLICA")
}

// catchesUp is the judge of "healthy" and "can resume": a new row must arrive, with all before it.
func (m *mysqld) catchesUp(source *mysqld) {
	m.t.Helper()
	source.write()
	query := "SELECT GTID_SUBSET('" + source.last("SELECT @@GLOBAL.gtid_executed AS g", "g") + "', @@GLOBAL.gtid_executed) AS done"
	dbAwait(m.t, "the replica catches up", func() bool { return m.last(query, "done") == "1" })
}

func (m *mysqld) receives(source *mysqld) {
	dbAwait(m.t, "the replica receives all", func() bool {
		return m.status("Source_Log_File") == source.last("SHOW BINARY LOGS", "Log_name") && m.status("Read_Source_Log_Pos") == source.last("SHOW BINARY LOGS", "File_size")
	})
}

// isRefused is the judge of "needs a rebuild".
func (m *mysqld) isRefused() {
	m.t.Helper()
	m.exec("START REPLICA")
	m.await("Last_IO_Error", "1236")
	m.await("Replica_IO_Running", "No")
}
