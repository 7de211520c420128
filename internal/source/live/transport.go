package live

import (
	"fmt"
	"net/http"
	"path"
	"regexp"
)

// readOnly is the transport of every command that only reads. Whatever the code above it does, and
// whatever rights the user has, no write and no request for Secrets leaves the process.
type readOnly struct {
	next http.RoundTripper
	// helmReleases lets through a list of Helm's release Secrets, which the user has asked for.
	helmReleases bool
}

const helmReleaseType = "type=helm.sh/release.v1"

func (t readOnly) RoundTrip(request *http.Request) (*http.Response, error) {
	clean := path.Clean(request.URL.Path)
	forReleases := t.helmReleases && path.Base(clean) == "secrets" && request.URL.Query().Get("fieldSelector") == helmReleaseType
	if request.Method != http.MethodGet || request.Header.Get("Upgrade") != "" || secretsPath.MatchString(clean) && !forReleases {
		if request.Body != nil {
			_ = request.Body.Close() // the refusal is the error that matters
		}
		return nil, fmt.Errorf("refused %s %s: this command only reads, and never Secrets", request.Method, request.URL.Path)
	}
	return t.next.RoundTrip(request)
}

// secretsPath allows for a proxy's prefix, and for namespaces called "secrets" or "namespaces".
var secretsPath = regexp.MustCompile(`/api/v1/(?:watch/)?(?:namespaces/[^/]+/)?secrets(?:/|$)`)
