package serve

import (
	"context"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/squall-k8s/squall/internal/check"
)

func TestOnlyReadsFromLoopbackNamesAreAnswered(t *testing.T) {
	routes := newRig(t, nil).routes(true)
	status := func(listening net.IP, method, host string) int {
		request, answer := httptest.NewRequest(method, "/metrics", nil), httptest.NewRecorder()
		request.Host = host
		guarded(routes, &net.TCPAddr{IP: listening}).ServeHTTP(answer, request)
		if h := answer.Header(); h.Get("X-Content-Type-Options") != "nosniff" || h.Get("Cache-Control") != "no-store" || h.Get("Content-Security-Policy") == "" {
			t.Errorf("%s %s has the headers %v", method, host, h)
		}
		return answer.Code
	}
	for host, want := range map[string]int{
		"localhost": 200, "LocalHost.:9000": 200, "127.0.0.1:8080": 200, "[::1]:8080": 200, "[::1]": 200,
		"": 403, "example.com": 403, "localhost.example.com:8080": 403, "127.0.0.1.example.com": 403, "example.com:localhost": 403, "192.0.2.1": 403,
	} {
		if got := status(net.IPv4(127, 0, 0, 1), http.MethodGet, host); got != want {
			t.Errorf("on loopback, host %q gets %d, want %d", host, got, want)
		}
		if got := status(net.IPv6unspecified, http.MethodGet, host); got != 200 {
			t.Errorf("on every interface, host %q gets %d", host, got)
		}
	}
	for method, want := range map[string]int{"HEAD": 200, "POST": 405, "PUT": 405, "DELETE": 405, "OPTIONS": 405, "TRACE": 405} {
		if got := status(net.IPv6loopback, method, "localhost"); got != want {
			t.Errorf("%s gets %d, want %d", method, got, want)
		}
	}
}

func TestListenersAndShutdown(t *testing.T) {
	listen := func() net.Listener {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		if err != nil {
			t.Fatal(err)
		}
		return listener
	}
	// The second check never ends, and must not hold up the shutdown.
	good, checks, second, release := finds(t, "web"), 0, make(chan struct{}), make(chan struct{})
	defer close(release)
	options := Options{Interval: time.Millisecond, Timeout: time.Hour, Listener: listen(), MetricsListener: listen(), Log: func(string) {}}
	options.Check = func(ctx context.Context) ([]*check.Report, error) {
		if checks++; checks == 2 {
			close(second)
			<-release
		}
		return good(ctx)
	}
	ctx, stop := context.WithCancel(t.Context())
	ended := make(chan error)
	go func() { ended <- Run(ctx, options) }()
	<-second
	status := func(listener net.Listener, path string) int {
		answer, err := http.Get("http://" + listener.Addr().String() + path)
		if err != nil {
			return 0
		}
		defer answer.Body.Close()
		_, _ = io.Copy(io.Discard, answer.Body)
		return answer.StatusCode
	}
	for path, want := range map[string][2]int{
		"/": {200, 404}, "/?partial": {200, 404}, "/report.json": {200, 404}, "/metrics": {200, 200}, "/healthz": {200, 200}, "/readyz": {200, 200}, "/other": {404, 404},
	} {
		if got := [2]int{status(options.Listener, path), status(options.MetricsListener, path)}; got != want {
			t.Errorf("%s gets %v from the two listeners, want %v", path, got, want)
		}
	}
	stop()
	if err := <-ended; err != nil || status(options.Listener, "/") != 0 || status(options.MetricsListener, "/metrics") != 0 {
		t.Errorf("it ended with %v, or still listens", err)
	}
}
