package replica

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"slices"
	"strings"
)

type role string

const (
	replicaRole role = "replica"
	sourceRole  role = "source"
)

// target is a server as the user named it.
type target struct {
	role   role
	engine Engine
	url    *url.URL
	params url.Values
	// user and password are from the URL or from squall's own variables. If empty, the client's usual places decide.
	user, password string
}

// parseTarget returns nil for an empty text. Its errors quote nothing, since any part of a malformed URL may be
// part of a password.
func parseTarget(as role, text string) (*target, error) {
	if text == "" {
		return nil, nil
	}
	scheme, rest, _ := strings.Cut(text, "://")
	engine := map[string]Engine{"mysql": MySQL, "postgres": PostgreSQL, "postgresql": PostgreSQL}[scheme]
	if engine == "" {
		return nil, fmt.Errorf("the %s must be a URL that starts with mysql://, postgres:// or postgresql://", as)
	}
	malformed := fmt.Errorf("the %s's URL is malformed, and is not shown as it may hold a password\n"+
		"want %s://USER@HOST:PORT, with any of / ? # @ %% in a name or password percent-encoded", as, scheme)
	// In user:123/abc@host, a parser sees the host "user" and the port 123.
	if end := strings.IndexAny(rest, "/?"); strings.Contains(rest, "#") || end >= 0 && strings.Contains(rest[end:], "@") {
		return nil, malformed
	}
	parsed, err := url.Parse(text)
	if err != nil {
		return nil, malformed
	}
	params, err := url.ParseQuery(strings.ReplaceAll(parsed.RawQuery, "+", "%2B")) // to libpq a plus is no space
	if err != nil {
		return nil, malformed
	}
	known := mysqlParams()
	if engine == PostgreSQL {
		known = postgresParams()
	}
	for name := range params {
		if !slices.Contains(known, name) {
			return nil, fmt.Errorf("the %s's URL has an unknown parameter\nwant one of %s", as, strings.Join(known, ", "))
		}
	}
	password, _ := parsed.User.Password()
	prefix := "SQUALL_" + strings.ToUpper(string(as))
	return &target{as, engine, parsed, params,
		cmp.Or(params.Get("user"), parsed.User.Username(), os.Getenv(prefix+"_USER")),
		cmp.Or(params.Get("password"), password, os.Getenv(prefix+"_PASSWORD"))}, nil
}

// peer is a server to talk to.
type peer struct {
	role    role
	address string
	secrets []string
}

// failed words a driver's error. It does not wrap it, so that nothing can print what was taken out.
func (p peer) failed(doing string, err error) error {
	text := err.Error()
	if errors.Is(err, context.DeadlineExceeded) {
		text = "no answer within --timeout"
	}
	return fmt.Errorf("%s the %s at %s: %s", doing, p.role, p.address, p.scrub(text))
}

func (p peer) scrub(text string) string {
	for _, secret := range p.secrets {
		if secret != "" {
			text = strings.ReplaceAll(text, secret, "***")
		}
	}
	return text
}

// release returns "8.4.2" of "8.4.2-log".
func release(version string) string {
	return version[:len(version)-len(strings.TrimLeft(version, "0123456789."))]
}
