package replica

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"os"
	"os/user"
	"strings"

	"github.com/go-sql-driver/mysql"

	"github.com/squall-k8s/squall/internal/userfile"
)

func mysqlParams() []string {
	return []string{"user", "password", "socket", "ssl-mode", "ssl-ca", "ssl-cert", "ssl-key", "defaults-file", "defaults-group-suffix"}
}

// mysqlConfig takes the address from the URL alone. Option files give credentials and TLS settings.
func mysqlConfig(t *target) (*mysql.Config, error) {
	config := mysql.NewConfig()
	switch socket, host := t.params.Get("socket"), t.url.Hostname(); {
	case socket != "":
		config.Net, config.Addr = "unix", socket
	case host != "":
		config.Net, config.Addr = "tcp", net.JoinHostPort(host, cmp.Or(t.url.Port(), "3306"))
	default:
		return nil, fmt.Errorf("the %s's URL names no host\nwant mysql://HOST:PORT or mysql://?socket=PATH", t.role)
	}
	settings, err := readOptionFiles(t.params.Get("defaults-file"), cmp.Or(t.params.Get("defaults-group-suffix"), os.Getenv("MYSQL_GROUP_SUFFIX")))
	if err != nil {
		return nil, fmt.Errorf("read MySQL options: %w", err)
	}
	for name := range t.params {
		settings[name] = t.params.Get(name)
	}
	if config.User = cmp.Or(t.user, settings["user"]); config.User == "" {
		login, err := user.Current()
		if err != nil {
			return nil, fmt.Errorf("the %s's URL names no user: %w", t.role, err)
		}
		config.User = login.Username
	}
	config.Passwd = cmp.Or(t.password, settings["password"], os.Getenv("MYSQL_PWD"))
	if password, given := t.url.User.Password(); given && !t.params.Has("password") {
		config.Passwd = password // "root:@" is an account with none, whatever the option files hold for another
	}
	config.Logger = &mysql.NopLogger{}
	if err := configureTLS(config, t.url.Hostname(), settings); err != nil {
		return nil, fmt.Errorf("set up TLS to the %s: %w", t.role, err)
	}
	return config, nil
}

// configureTLS gives ssl-mode the meanings that it has for the mysql client.
func configureTLS(config *mysql.Config, host string, settings map[string]string) error {
	mode := strings.ToUpper(settings["ssl-mode"])
	if mode == "" && settings["ssl-ca"] != "" {
		mode = "VERIFY_CA"
	}
	secure := &tls.Config{ServerName: host, InsecureSkipVerify: mode != "VERIFY_IDENTITY"}
	switch mode {
	case "DISABLED":
		return nil
	case "", "PREFERRED":
		config.AllowFallbackToPlaintext = true
	case "REQUIRED", "VERIFY_IDENTITY":
	case "VERIFY_CA":
		if settings["ssl-ca"] == "" {
			return errors.New("ssl-mode VERIFY_CA needs ssl-ca") // any public certificate would pass
		}
		secure.VerifyConnection = func(state tls.ConnectionState) error {
			chain := x509.VerifyOptions{Roots: secure.RootCAs, Intermediates: x509.NewCertPool()}
			for _, certificate := range state.PeerCertificates[1:] {
				chain.Intermediates.AddCert(certificate)
			}
			_, err := state.PeerCertificates[0].Verify(chain)
			return err
		}
	default:
		return errors.New("ssl-mode must be DISABLED, PREFERRED, REQUIRED, VERIFY_CA or VERIFY_IDENTITY")
	}
	if path := settings["ssl-ca"]; path != "" {
		authorities, err := userfile.Authorities(path)
		if err != nil {
			return err
		}
		secure.RootCAs = authorities
	}
	if path := settings["ssl-cert"]; path != "" {
		pair, err := tls.LoadX509KeyPair(path, cmp.Or(settings["ssl-key"], path))
		if err != nil {
			return err
		}
		secure.Certificates = []tls.Certificate{pair}
	}
	config.TLS = secure
	return nil
}
