package replica

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/url"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgservicefile"
	"github.com/jackc/pgx/v5/pgconn"
)

func postgresParams() []string {
	return []string{"host", "port", "dbname", "user", "password", "passfile", "service", "servicefile", "connect_timeout", "application_name", "options",
		"sslmode", "sslrootcert", "sslcert", "sslkey", "sslpassword", "sslcertmode", "sslsni", "sslnegotiation", "channel_binding", "require_auth"}
}

// postgresConfig leaves the environment, .pgpass and service files to the driver, but not the choice of a host.
func postgresConfig(t *target) (*pgconn.Config, error) {
	host := cmp.Or(t.params.Get("host"), t.url.Hostname())
	if service := t.params.Get("service"); host == "" && service != "" {
		var err error
		if host, err = serviceHost(t.params.Get("servicefile"), service); err != nil {
			return nil, fmt.Errorf("read the %s's service: %w", t.role, err)
		}
	}
	if host == "" || strings.Contains(host+t.url.Host, ",") {
		return nil, fmt.Errorf("the %s's URL must name one host\nwant postgres://HOST:PORT, postgres://?host=SOCKET_DIR, or postgres://?service=NAME of a service with a host", t.role)
	}
	params := url.Values{}
	for name := range t.params {
		params.Set(name, t.params.Get(name))
	}
	// The driver looks in .pgpass as it parses, so it must know the user and the database by then.
	if t.user != "" {
		params.Set("user", t.user)
	}
	database := strings.TrimPrefix(t.url.Path, "/")
	if cmp.Or(database, params.Get("dbname"), params.Get("service"), os.Getenv("PGDATABASE"), os.Getenv("PGSERVICE")) == "" {
		database = "postgres"
	}
	address := url.URL{Scheme: "postgres", Host: t.url.Host, Path: "/" + database, RawQuery: strings.ReplaceAll(params.Encode(), "+", "%20")}
	config, err := pgconn.ParseConfig(address.String())
	if err != nil {
		if parse, ok := errors.AsType[*pgconn.ParseConfigError](err); ok {
			parse.ConnString = ""
		}
		cause := peer{secrets: []string{t.password, params.Get("sslpassword")}}.scrub(strings.TrimPrefix(err.Error(), "cannot parse ``: "))
		return nil, fmt.Errorf("the %s's connection settings: %s", t.role, cause)
	}
	config.Password, config.Database = cmp.Or(t.password, config.Password), cmp.Or(config.Database, "postgres")
	config.ValidateConnect = nil // PGTARGETSESSIONATTRS cannot suit both servers
	config.RuntimeParams["default_transaction_read_only"] = "on"
	config.RuntimeParams["search_path"] = "pg_catalog"
	config.RuntimeParams["application_name"] = cmp.Or(config.RuntimeParams["application_name"], "squall")
	return config, nil
}

func serviceHost(path, name string) (string, error) {
	home, _ := os.UserHomeDir() // with none, the file is not found
	file, err := pgservicefile.ReadServicefile(cmp.Or(path, os.Getenv("PGSERVICEFILE"), filepath.Join(home, ".pg_service.conf")))
	if err != nil {
		return "", err
	}
	service, err := file.GetService(name)
	if err != nil {
		return "", err
	}
	return service.Settings["host"], nil
}

// postgresSession is one read-only connection.
type postgresSession struct {
	peer
	conn    *pgconn.PgConn
	timeout time.Duration
}

// unreachableError is for a server that gave no answer, and so may be shut down.
type unreachableError struct{ error }

func openPostgres(ctx context.Context, as role, config *pgconn.Config, timeout time.Duration) (*postgresSession, error) {
	_, address := pgconn.NetworkAddress(config.Host, config.Port)
	s := &postgresSession{peer: peer{as, address, []string{config.Password}}, timeout: timeout}
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	var err error
	if s.conn, err = pgconn.ConnectConfig(ctx, config); err != nil {
		// The driver lists every try, with TLS and without. A server's own answer says most, and else the last.
		if refusal, ok := errors.AsType[*pgconn.PgError](err); ok {
			err = refusal
		} else if dial, ok := errors.AsType[*net.OpError](err); ok {
			return nil, unreachableError{s.failed("connect to", dial)}
		} else if tries := strings.Split(err.Error(), "\n"); !errors.Is(err, context.DeadlineExceeded) {
			err = errors.New(strings.TrimSpace(tries[len(tries)-1]))
		}
		return nil, s.failed("connect to", err)
	}
	version := s.server().Version
	if major, _ := strconv.Atoi(strings.Split(version, ".")[0]); major < 13 {
		s.close(ctx)
		return nil, s.failed("judge", fmt.Errorf("its version is %q, and squall needs PostgreSQL 13 or later", version))
	}
	return s, nil
}

func (s *postgresSession) close(ctx context.Context) { _ = s.conn.Close(ctx) } // nothing was written

func (s *postgresSession) server() *Server {
	return &Server{s.address, release(s.conn.ParameterStatus("server_version"))}
}

// selectJSON decodes the one value that a query gives.
func selectJSON[T any](ctx context.Context, s *postgresSession, query string, into *T) error {
	ctx, cancel := context.WithTimeout(ctx, s.timeout)
	defer cancel()
	results, err := s.conn.Exec(ctx, query).ReadAll()
	const insufficientPrivilege = "42501"
	if refusal, ok := errors.AsType[*pgconn.PgError](err); ok && refusal.Code == insufficientPrivilege {
		return fmt.Errorf("query the %s at %s: %w: %s", s.role, s.address, errDenied, s.scrub(refusal.Message))
	}
	if err != nil {
		return s.failed("query", err)
	}
	if len(results) != 1 || len(results[0].Rows) != 1 || len(results[0].Rows[0]) != 1 {
		return s.failed("query", errors.New("the answer is not one value"))
	}
	if err := json.Unmarshal(results[0].Rows[0][0], into); err != nil {
		return s.failed("read", err)
	}
	return nil
}
