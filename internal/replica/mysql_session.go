package replica

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/go-sql-driver/mysql"
)

// errDenied is the answer to a query that the user has no right to.
var errDenied = errors.New("the user lacks a privilege")

// mysqlSession is one read-only connection.
type mysqlSession struct {
	peer
	pool    *sql.DB
	conn    *sql.Conn
	timeout time.Duration
	// variables are the global ones that matter, where this version has them.
	variables row
	oldTerms  bool
}

// row holds values by their names since MySQL 8.0.22, in lower case. NULL is empty.
type row map[string]string

func openMySQL(ctx context.Context, as role, config *mysql.Config, timeout time.Duration) (*mysqlSession, error) {
	s := &mysqlSession{peer: peer{as, config.Addr, []string{config.Passwd}}, timeout: timeout}
	connector, err := mysql.NewConnector(config)
	if err != nil {
		return nil, s.failed("connect to", err)
	}
	s.pool = sql.OpenDB(connector)
	dialing, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	if s.conn, err = s.pool.Conn(dialing); err != nil {
		_ = s.pool.Close()
		// So as not to tell who its users are, MySQL picks a plugin by chance for one that it does not know.
		const pluginNotLoaded = 1524
		if refusal, ok := errors.AsType[*mysql.MySQLError](err); ok && refusal.Number == pluginNotLoaded {
			err = fmt.Errorf("%w. Access denied: there is no such user, or it needs that plugin", err)
		}
		return nil, s.failed("connect to", err)
	}
	if err := s.begin(ctx); err != nil {
		s.close()
		return nil, err
	}
	return s, nil
}

func (s *mysqlSession) begin(ctx context.Context) error {
	if _, err := s.query(ctx, "SET SESSION TRANSACTION READ ONLY"); err != nil {
		return err
	}
	rows, err := s.query(ctx, `SHOW GLOBAL VARIABLES WHERE Variable_name IN ('version', 'server_uuid', 'server_id', 'log_bin', 'gtid_mode',
		'binlog_expire_logs_seconds', 'binlog_expire_logs_auto_purge', 'expire_logs_days', 'relay_log_recovery')`)
	if err != nil {
		return err
	}
	s.variables = row{}
	for _, r := range rows {
		s.variables[r["variable_name"]] = r["value"]
	}
	if s.oldTerms, err = mysqlDialect(s.variables["version"]); err != nil {
		return s.failed("judge", err)
	}
	return nil
}

// mysqlDialect tells whether a version says "slave" and "master", and refuses those that squall cannot judge.
func mysqlDialect(version string) (oldTerms bool, err error) {
	var major, minor, patch int
	_, err = fmt.Sscanf(version, "%d.%d.%d", &major, &minor, &patch)
	switch number := major*10000 + minor*100 + patch; {
	case strings.Contains(version, "MariaDB"):
		return false, errors.New("it is MariaDB, whose GTIDs and replication differ from MySQL's and are not supported")
	case err != nil || number < 50700:
		return false, fmt.Errorf("its version is %q, and squall needs MySQL 5.7 or later", release(version))
	default:
		return number < 80022, nil
	}
}

func (s *mysqlSession) close() {
	_ = s.conn.Close() // nothing was written
	_ = s.pool.Close()
}

func (s *mysqlSession) server() *Server { return &Server{s.address, release(s.variables["version"])} }

func (s *mysqlSession) query(ctx context.Context, statement string) ([]row, error) {
	ctx, cancel := context.WithTimeout(ctx, s.timeout)
	defer cancel()
	rows, err := s.conn.QueryContext(ctx, statement)
	var all []row
	if err == nil {
		all, err = scanRows(rows)
	}
	const tableDenied, columnDenied, privilegeNeeded = 1142, 1143, 1227
	if refusal, ok := errors.AsType[*mysql.MySQLError](err); ok &&
		(refusal.Number == tableDenied || refusal.Number == columnDenied || refusal.Number == privilegeNeeded) {
		return nil, fmt.Errorf("query the %s at %s: %w", s.role, s.address, errDenied)
	}
	if err != nil {
		return nil, s.failed("query", err)
	}
	return all, nil
}

func scanRows(rows *sql.Rows) (all []row, err error) {
	defer rows.Close()
	names, err := rows.Columns()
	if err != nil {
		return nil, err
	}
	values, into := make([]sql.NullString, len(names)), make([]any, len(names))
	modern := strings.NewReplacer("master", "source", "slave", "replica")
	for i, name := range names {
		names[i], into[i] = modern.Replace(strings.ToLower(name)), &values[i]
	}
	for rows.Next() {
		if err := rows.Scan(into...); err != nil {
			return nil, err
		}
		r := row{}
		for i, name := range names {
			r[name] = values[i].String
		}
		all = append(all, r)
	}
	return all, rows.Err()
}
