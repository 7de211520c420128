package replica

import (
	"path/filepath"
	"strings"
	"testing"
)

// configured returns whom a URL would log in as and where, and connects to nothing.
func configured(as role, text string) (string, error) {
	t, err := parseTarget(as, text)
	if err != nil {
		return "", err
	}
	if t.engine == MySQL {
		config, err := mysqlConfig(t)
		if err != nil {
			return "", err
		}
		return config.User + ":" + config.Passwd + "@" + config.Addr, nil
	}
	config, err := postgresConfig(t)
	if err != nil {
		return "", err
	}
	if config.RuntimeParams["default_transaction_read_only"] != "on" {
		return "a session that may write", nil
	}
	return config.User + ":" + config.Password + "@" + config.Host, nil
}

func isolate(t *testing.T) (home string) {
	home = t.TempDir()
	t.Setenv("HOME", home)
	for _, name := range strings.Fields("PGUSER PGPASSWORD PGPASSFILE PGSERVICE PGSERVICEFILE PGDATABASE PGPORT PGHOST MYSQL_PWD MYSQL_HOME MYSQL_GROUP_SUFFIX " +
		"SQUALL_REPLICA_USER SQUALL_REPLICA_PASSWORD SQUALL_SOURCE_USER SQUALL_SOURCE_PASSWORD") {
		t.Setenv(name, "")
	}
	return home
}

func TestCredentials(t *testing.T) {
	home := isolate(t)
	want := func(as role, text, want string) {
		t.Helper()
		if got, err := configured(as, text); got != want {
			t.Errorf("%s as the %s gives %s (%v), want %s", text, as, got, err, want)
		}
	}
	t.Setenv("MYSQL_PWD", "env")
	want(replicaRole, "mysql://u@db.invalid?defaults-file="+writeFile(t, filepath.Join(home, "empty"), ""), "u:env@db.invalid:3306")
	writeFile(t, filepath.Join(home, ".my.cnf"), "[client]\nuser=file\npassword=filed\nhost=other.invalid\nport=1\nsocket=/other\n")
	want(replicaRole, "mysql://db.invalid", "file:filed@db.invalid:3306")
	want(replicaRole, "mysql://root:@db.invalid", "root:@db.invalid:3306")
	want(replicaRole, "mysql://[::1]:7", "file:filed@[::1]:7")

	writeFile(t, filepath.Join(home, ".pgpass"), "db.invalid:5432:postgres:a:of-a\ndb.invalid:5432:postgres:b:of-b\n")
	t.Setenv("PGUSER", "a")
	t.Setenv("SQUALL_SOURCE_USER", "b")
	want(replicaRole, "postgres://db.invalid", "a:of-a@db.invalid")
	want(sourceRole, "postgres://db.invalid", "b:of-b@db.invalid")
	t.Setenv("PGPASSWORD", "env")
	t.Setenv("SQUALL_SOURCE_PASSWORD", "own")
	want(replicaRole, "postgresql://db.invalid", "a:env@db.invalid")
	want(sourceRole, "postgresql://db.invalid", "b:own@db.invalid")
	want(sourceRole, "mysql://db.invalid", "b:own@db.invalid:3306")
	want(sourceRole, "postgres://c:p%2F@ss@db.invalid", "c:p/@ss@db.invalid")
	want(sourceRole, "postgres://db.invalid?password=a+b%20c", "b:a+b c@db.invalid")
}

func TestBadURLsAreRefusedAndNotShown(t *testing.T) {
	home := isolate(t)
	writeFile(t, filepath.Join(home, ".pg_service.conf"), "[hostless]\npassword=hunter2\n")
	t.Setenv("PGHOST", "db.invalid")
	for text, want := range map[string]string{
		"u:hunter2@tcp(db.invalid)/":                         "must be a URL",
		"host=db.invalid password=hunter2":                   "must be a URL",
		"mysql://u:hunter2":                                  "malformed",
		"mysql://u:12/hunter2@db.invalid":                    "malformed",
		"mysql://u:12?hunter2@db.invalid":                    "malformed",
		"postgres://u:12#hunter2@db.invalid":                 "malformed",
		"postgres://u:hunter2%@db.invalid":                   "malformed",
		"postgres://db.invalid?password=a&hunter2":           "unknown parameter",
		"mysql://u:hunter2@":                                 "names no host",
		"postgres://u:hunter2@/db":                           "must name one host",
		"postgres://?service=hostless":                       "must name one host",
		"postgres://u:hunter2@a.invalid,b.invalid":           "must name one host",
		"postgres://u:hunter2@db.invalid?sslmode=no":         "sslmode",
		"postgres://db.invalid?password=hunter2&port=0":      "port",
		"mysql://u:hunter2@db.invalid?ssl-mode=no":           "ssl-mode must be",
		"mysql://u:hunter2@db.invalid?ssl-mode=VERIFY_CA":    "needs ssl-ca",
		"mysql://u:hunter2@db.invalid?defaults-file=/absent": "/absent",
	} {
		if _, err := configured(replicaRole, text); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s: got %v, want %s", text, err, want)
		}
	}
}
