package live

import (
	"fmt"
	"net/http"
	"path"
)

// readOnly is the transport of every command that only reads. Whatever the code above it does, and
// whatever rights the user has, no write and no request for Secrets leaves the process.
type readOnly struct{ next http.RoundTripper }

func (t readOnly) RoundTrip(request *http.Request) (*http.Response, error) {
	if request.Method != http.MethodGet || request.Header.Get("Upgrade") != "" || asksForSecrets(request.URL.Path) {
		if request.Body != nil {
			request.Body.Close()
		}
		return nil, fmt.Errorf("refused %s %s: this command only reads, and never Secrets", request.Method, request.URL.Path)
	}
	return t.next.RoundTrip(request)
}

func asksForSecrets(urlPath string) bool {
	parent, last := path.Dir(path.Clean(urlPath)), path.Base(urlPath)
	// A namespace may be called "secrets".
	return last == "secrets" && path.Base(parent) != "namespaces" ||
		path.Base(parent) == "secrets" && path.Base(path.Dir(parent)) != "namespaces"
}
