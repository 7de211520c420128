package serve

import (
	"fmt"
	"io"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"runtime"
	"runtime/metrics"
	"strings"
	"time"

	"github.com/squall-k8s/squall/internal/report"
)

// partialQuery asks for the newest result, even if it is partial.
const partialQuery = "partial"

// routes serves metrics and health, and with withReport the report too.
func (c *checker) routes(withReport bool) http.Handler {
	mux := http.NewServeMux()
	if withReport {
		mux.Handle("/{$}", c.document("text/html; charset=utf-8", (*report.Watch).WritePage))
		mux.Handle("/report.json", c.document("application/json", (*report.Watch).WriteJSON))
	}
	mux.HandleFunc("/metrics", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/plain; version=0.0.4; charset=utf-8")
		_ = c.watch(time.Now(), false).WriteMetrics(w) // the client has gone
		writeRuntimeMetrics(w)
	})
	mux.Handle("/healthz", probe("checks hang, and only a restart ends them", func() bool { return !c.wedged() }))
	// Once ready, always ready: a pod that is not may go unscraped, just when its metrics say that it is stale.
	mux.Handle("/readyz", probe("the first check has not ended yet", func() bool { return c.watch(time.Now(), false).Staleness != report.StaleStarting }))
	return mux
}

func (c *checker) document(contentType string, write func(*report.Watch, io.Writer) error) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		watch := c.watch(time.Now(), r.URL.Query().Has(partialQuery))
		w.Header().Set("Content-Type", contentType)
		if watch.Shown == nil {
			w.WriteHeader(http.StatusServiceUnavailable)
		}
		_ = write(watch, w) // the client has gone
	}
}

// writeRuntimeMetrics shows a leak, under the names that Prometheus's own Go client gives these.
func writeRuntimeMetrics(w io.Writer) {
	const gauge = "# HELP %s %s\n# TYPE %[1]s gauge\n%[1]s %[3]d\n"
	heap := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(heap)
	fmt.Fprintf(w, gauge, "go_gc_heap_live_bytes", "Heap in use after the last collection.", heap[0].Value.Uint64())
	fmt.Fprintf(w, gauge, "go_goroutines", "Goroutines that exist.", runtime.NumGoroutine())
}

func probe(otherwise string, passes func() bool) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		if passes() {
			fmt.Fprintln(w, "ok")
		} else {
			http.Error(w, otherwise, http.StatusServiceUnavailable)
		}
	}
}

// guarded lets through only what reads. On loopback it also wants a loopback name: any web page can point a name of
// its own at 127.0.0.1, and read what answers there.
func guarded(next http.Handler, address net.Addr) http.HandlerFunc {
	local := IsLoopback(address)
	return func(w http.ResponseWriter, r *http.Request) {
		header := w.Header()
		header.Set("Cache-Control", "no-store")
		// The page brings the rest of its policy, but a browser takes this part only from a header.
		header.Set("Content-Security-Policy", "frame-ancestors 'none'")
		header.Set("Cross-Origin-Resource-Policy", "same-origin")
		header.Set("Referrer-Policy", "no-referrer")
		header.Set("X-Content-Type-Options", "nosniff")
		header.Set("X-Frame-Options", "DENY")
		switch {
		case local && !isLoopbackHost(r.Host):
			http.Error(w, "this server listens on loopback, and answers only to localhost, 127.0.0.1 and [::1]", http.StatusForbidden)
		case r.Method != http.MethodGet && r.Method != http.MethodHead:
			header.Set("Allow", "GET, HEAD")
			http.Error(w, "only GET and HEAD are allowed", http.StatusMethodNotAllowed)
		default:
			next.ServeHTTP(w, r)
		}
	}
}

// IsLoopback reports whether only this machine can reach a listener's address.
func IsLoopback(address net.Addr) bool {
	tcp, ok := address.(*net.TCPAddr)
	return ok && tcp.IP.IsLoopback()
}

// isLoopbackHost takes any port, since kubectl port-forward and ssh choose their own.
func isLoopbackHost(host string) bool {
	name := strings.TrimSuffix(strings.ToLower((&url.URL{Host: host}).Hostname()), ".")
	ip, err := netip.ParseAddr(name)
	return name == "localhost" || err == nil && ip.IsLoopback()
}
