package config

import (
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"strings"

	"github.com/squall-k8s/squall/internal/declared"
)

// login cannot start with a dash, which a command would take for an option.
var login = regexp.MustCompile(`^(?:\w[\w.-]*@)?(?:\w[\w.-]*|[0-9A-Fa-f]*:[0-9A-Fa-f]*:[0-9A-Fa-f:.]+)$`)

func (p *parser) consoles() shape {
	seen := declareOnce{}
	return table(checkConsoleTarget, func(target string, line int) shape {
		c := declared.Console{Target: target, Line: line}
		return record(
			optional("url", text(&c.URL, checkConsoleURL), "Its web console, with no login or query."),
			optional("ssh", text(&c.SSH, checkLogin), "[USER@]HOST for a shell on it."),
			optional("ipmi", text(&c.IPMI, checkLogin), "[USER@]HOST of its management controller."),
			optional("note", text(&c.Note), "What else to know, such as where the password is kept. The handbook shows it as it is."),
		).then(func(int) error {
			if c.URL+c.SSH+c.IPMI+c.Note == "" {
				return errorAt(line, "%s has no way in; give it url, ssh, ipmi or note", target)
			}
			p.Consoles = append(p.Consoles, c)
			return seen.add(target, line)
		})
	})
}

func checkConsoleTarget(target string) error {
	if kind, name, _ := strings.Cut(target, "/"); !kindName.MatchString(kind) || !plainName.MatchString(name) {
		return fmt.Errorf("%.60q names no one machine; write node/NAME, external/NAME, or a domain such as hypervisor/pve1", target)
	}
	return nil
}

// Neither check repeats the value, which may hold a password.
func checkConsoleURL(address string) error {
	u, err := url.Parse(address)
	if err != nil || u.Scheme != "https" && u.Scheme != "http" || u.Host == "" || strings.ContainsAny(address, "@?") {
		return errors.New("want an http or https address with no login or query, as the handbook prints it")
	}
	return nil
}

func checkLogin(text string) error {
	if !login.MatchString(text) {
		return errors.New("want HOST or USER@HOST, with no password, port or options")
	}
	return nil
}
