package cli

import (
	"net/http"
	"sync"

	utilnet "k8s.io/apimachinery/pkg/util/net"
)

// heldTransport lets one read of a cluster after another share a connection. client-go caches a transport only while
// someone holds it, and leaves the connections of one that it has dropped open, so in a server they would pile up.
type heldTransport struct {
	mu   sync.Mutex
	last http.RoundTripper
}

// hold is a transport wrapper that changes nothing. It gets a new transport where the TLS settings have changed, and
// each time through a proxy.
func (h *heldTransport) hold(next http.RoundTripper) http.RoundTripper {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.last != next {
		utilnet.CloseIdleConnectionsFor(h.last)
	}
	h.last = next
	return next
}
