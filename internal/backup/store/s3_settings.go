package store

import (
	"cmp"
	"crypto/tls"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/credentials"

	"github.com/squall-k8s/squall/internal/userfile"
)

// S3Options come before the AWS variables, and those before the AWS files.
type S3Options struct {
	Endpoint, Region, CACert string
}

// connect makes a client, and sends nothing. It takes only keys that are written down: the usual chain goes on to
// ask a metadata address.
func connect(options S3Options) (*minio.Core, error) {
	profile, err := readProfile()
	if err != nil {
		return nil, err
	}
	id, secret, token := os.Getenv("AWS_ACCESS_KEY_ID"), os.Getenv("AWS_SECRET_ACCESS_KEY"), os.Getenv("AWS_SESSION_TOKEN")
	if id == "" && secret == "" {
		id, secret, token = profile["aws_access_key_id"], profile["aws_secret_access_key"], profile["aws_session_token"]
	}
	// A Secret that was made from a file ends in a line break.
	if id, secret, token = strings.TrimSpace(id), strings.TrimSpace(secret), strings.TrimSpace(token); id == "" || secret == "" {
		return nil, fmt.Errorf("no S3 credentials: set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or put both keys in the profile %q of ~/.aws/credentials", profileName())
	}
	endpoint, err := parseEndpoint(cmp.Or(options.Endpoint, os.Getenv("AWS_ENDPOINT_URL_S3"), os.Getenv("AWS_ENDPOINT_URL"),
		profile["s3.endpoint_url"], profile["endpoint_url"], "https://s3.amazonaws.com"))
	if err != nil {
		return nil, err
	}
	transport, err := minio.DefaultTransport(endpoint.Scheme == "https")
	if err != nil {
		return nil, err
	}
	if bundle := cmp.Or(options.CACert, os.Getenv("AWS_CA_BUNDLE"), profile["ca_bundle"]); bundle != "" {
		authorities, err := userfile.Authorities(bundle)
		if err != nil {
			return nil, fmt.Errorf("the CA bundle for S3: %w", err)
		}
		transport.TLSClientConfig = &tls.Config{RootCAs: authorities, MinVersion: tls.VersionTLS12}
	}
	return minio.NewCore(endpoint.Host, &minio.Options{
		Creds: credentials.NewStaticV4(id, secret, token), Secure: endpoint.Scheme == "https", Transport: transport, MaxRetries: 5,
		Region: cmp.Or(options.Region, os.Getenv("AWS_REGION"), os.Getenv("AWS_DEFAULT_REGION"), profile["region"]),
	})
}

// parseEndpoint does not quote what it refuses, which may hold a password.
func parseEndpoint(text string) (*url.URL, error) {
	if !isURL(text) {
		text = "https://" + text
	}
	u, err := url.Parse(strings.TrimSpace(text))
	if err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Host == "" || u.User != nil || strings.Trim(u.Path, "/") != "" || u.RawQuery != "" {
		return nil, errors.New("the S3 endpoint must be https://HOST[:PORT] or http://HOST[:PORT], with no user, bucket or path")
	}
	return u, nil
}

func profileName() string { return cmp.Or(os.Getenv("AWS_PROFILE"), "default") }

// readProfile merges the profile's settings from the AWS config and credentials files.
func readProfile() (map[string]string, error) {
	settings := map[string]string{}
	for _, file := range [][2]string{{"AWS_CONFIG_FILE", "config"}, {"AWS_SHARED_CREDENTIALS_FILE", "credentials"}} {
		path := os.Getenv(file[0])
		if path == "" {
			home, err := os.UserHomeDir()
			if err != nil {
				continue
			}
			path = filepath.Join(home, ".aws", file[1])
		}
		text, err := userfile.Read(path)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, fmt.Errorf("the AWS %s file: %w", file[1], err)
		}
		section, err := parseProfile(string(text), profileName())
		if err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
		maps.Copy(settings, section)
	}
	return settings, nil
}

// parseProfile returns one section of an AWS file, with nested keys as "s3.endpoint_url". Its errors quote nothing.
func parseProfile(text, name string) (map[string]string, error) {
	settings := map[string]string{}
	inside, parent, parentIndent := false, "", 0
	for i, raw := range strings.Split(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text), "\n") {
		line, indent := strings.TrimSpace(raw), len(raw)-len(strings.TrimLeft(raw, " \t"))
		key, value, assigns := strings.Cut(line, "=")
		key, value = strings.ToLower(strings.TrimSpace(key)), strings.TrimSpace(value)
		switch {
		case line == "" || line[0] == '#' || line[0] == ';':
		case line[0] == '[':
			title, _, _ := strings.Cut(line[1:], "]")
			inside, parent = strings.TrimSpace(strings.TrimPrefix(strings.TrimSpace(title), "profile ")) == name, ""
		case !inside:
		case !assigns:
			return nil, fmt.Errorf("line %d: want KEY = VALUE", i+1)
		case parent != "" && indent > parentIndent:
			settings[parent+"."+key] = value
		case value == "":
			parent, parentIndent = key, indent
		default:
			settings[key], parent = value, ""
		}
	}
	return settings, nil
}
