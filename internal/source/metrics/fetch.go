package metrics

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"

	"github.com/squall-k8s/squall/internal/userfile"
)

const maxRedirects = 5

var (
	errRedirectAway = errors.New("it redirects to another host, port or scheme, which is not followed; give the final URL")
	errRedirectLoop = errors.New("it redirects too many times")
)

// fetcher scrapes URLs.
type fetcher struct {
	client   *http.Client
	maxBytes int64
}

func newFetcher(options Options) (*fetcher, error) {
	config, err := options.tlsConfig()
	if err != nil {
		return nil, err
	}
	return &fetcher{maxBytes: cmp.Or(options.MaxBytes, DefaultMaxBytes), client: &http.Client{
		Transport:     &http.Transport{Proxy: http.ProxyFromEnvironment, TLSClientConfig: config, ForceAttemptHTTP2: true, DisableKeepAlives: true},
		Timeout:       cmp.Or(options.Timeout, DefaultTimeout),
		CheckRedirect: stayOnHost,
	}}, nil
}

func (o Options) tlsConfig() (*tls.Config, error) {
	config := &tls.Config{}
	if o.CACert != "" {
		authorities, err := userfile.Authorities(o.CACert)
		if err != nil {
			return nil, fmt.Errorf("the CA certificate for metrics: %w", err)
		}
		config.RootCAs = authorities
	}
	if (o.Cert == "") != (o.Key == "") {
		return nil, errors.New("a client certificate and its key must be given together")
	}
	if o.Cert != "" {
		pair, err := tls.LoadX509KeyPair(o.Cert, o.Key)
		if err != nil {
			return nil, fmt.Errorf("read client certificate %s and key %s: %w", o.Cert, o.Key, err)
		}
		config.Certificates = []tls.Certificate{pair}
	}
	return config, nil
}

// stayOnHost keeps the client certificate, which may open all of etcd, for the server that the user named.
func stayOnHost(next *http.Request, via []*http.Request) error {
	if first := via[0].URL; next.URL.Scheme != first.Scheme || next.URL.Host != first.Host {
		return errRedirectAway
	}
	if len(via) > maxRedirects {
		return errRedirectLoop
	}
	return nil
}

func (f *fetcher) fetch(ctx context.Context, u *url.URL) text {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, u.String(), nil)
	if err != nil {
		return failed(f.describe(err))
	}
	request.Header.Set("Accept", "text/plain;version=0.0.4")
	response, err := f.client.Do(request)
	if err != nil {
		return failed(f.describe(err))
	}
	defer response.Body.Close()
	if code := response.StatusCode; code != http.StatusOK {
		var hint string
		if code == http.StatusUnauthorized || code == http.StatusForbidden {
			hint = "; for an API server, save the output of `kubectl get --raw /metrics` and give that file"
		}
		return failed(fmt.Errorf("it answered %d %s%s", code, http.StatusText(code), hint))
	}
	// The start time is by the server's clock, so the present must be too. Without a date, uptime is unknown.
	taken, _ := http.ParseTime(response.Header.Get("Date"))
	return parse(ctx, http.MaxBytesReader(nil, response.Body, f.maxBytes), taken, f.describe)
}

// describe passes on only errors of known types. Others may quote the URL, or an answer that echoes it.
func (f *fetcher) describe(err error) error {
	if netErr, ok := errors.AsType[net.Error](err); ok && netErr.Timeout() {
		return fmt.Errorf("it did not answer in full within %v", f.client.Timeout)
	}
	if _, ok := errors.AsType[*http.MaxBytesError](err); ok {
		return fmt.Errorf("its answer is over the limit of %d bytes", f.maxBytes)
	}
	if certErr, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return fmt.Errorf("its certificate is not trusted: %w", certErr.Err)
	}
	if opErr, ok := errors.AsType[*net.OpError](err); ok {
		return fmt.Errorf("the connection failed: %w", opErr.Err)
	}
	for _, known := range []error{errRedirectAway, errRedirectLoop, http.ErrSchemeMismatch} {
		if errors.Is(err, known) {
			return known
		}
	}
	if errors.Is(err, io.ErrUnexpectedEOF) {
		return errors.New("its answer was cut short")
	}
	return errors.New("it gave no valid HTTP answer; check the port, and whether it needs https or a client certificate")
}
