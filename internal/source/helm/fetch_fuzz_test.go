package helm

import (
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"path"
	"strings"
	"sync"
	"testing"
)

func FuzzIndex(f *testing.F) {
	f.Add("entries: {db: [{version: 1.0.0, urls: [a.tgz]}, {version: 1.2.0, urls: [b.tgz], digest: ab}, {version: 2.0.0}]}", "^1")
	f.Add("entries:\n  web: &all\n  - {version: v1.0.0+a, urls: ['oci://host/db:1']}\n  db: *all\n", "")
	f.Add("entries: {db: 3}", "1.0.0")
	f.Fuzz(func(t *testing.T, index, version string) {
		if entry, err := findEntry([]byte(index), "db", version); err == nil && len(entry.URLs) == 0 {
			t.Errorf("it chose %+v, which cannot be downloaded", entry)
		}
	})
}

// FuzzRegistry varies each answer but the address for tokens, so that every request stays with the test's server.
func FuzzRegistry(f *testing.F) {
	const blob = "a chart"
	var (
		mu      sync.Mutex
		answers struct{ token, tags, link, manifest string }
		pulled  string
	)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		mu.Lock()
		defer mu.Unlock()
		var body string
		switch {
		case r.URL.Path == "/token":
			body = answers.token
		case r.Header.Get("Authorization") == "":
			w.Header().Set("WWW-Authenticate", `Bearer realm="http://`+r.Host+`/token"`)
			w.WriteHeader(http.StatusUnauthorized)
		case r.URL.Path == "/v2/db/tags/list":
			if body = answers.tags; r.URL.RawQuery == "" {
				w.Header().Set("Link", answers.link)
			}
		case strings.HasPrefix(r.URL.Path, "/v2/db/blobs/"):
			body, pulled = blob, path.Base(r.URL.Path)
		default:
			body = answers.manifest
		}
		_, _ = io.WriteString(w, body) // the client tells of a failure
	}))
	f.Cleanup(server.Close)
	address, err := url.Parse(server.URL)
	if err != nil {
		f.Fatal(err)
	}
	const token, tags, link = `{"token": "t"}`, `{"tags": ["1.0.0", "1.1.0_a", "latest"]}`, `</v2/db/tags/list?last=a>; rel="next"`
	manifest := `{"layers": [{"mediaType": "application/tar+gzip", "digest": "` + digestOf(blob) + `"}]}`
	f.Add(token, tags, link, manifest, "^1")
	f.Add(`{"access_token": "t"}`, "", "", strings.Replace(manifest, digestOf(blob), digestOf("another"), 1), "latest")
	f.Fuzz(func(t *testing.T, gotToken, gotTags, gotLink, gotManifest, version string) {
		mu.Lock()
		answers.token, answers.tags, answers.link, answers.manifest, pulled = gotToken, gotTags, gotLink, gotManifest, ""
		mu.Unlock()
		data, err := pull(t.Context(), address.Host, "db", version)
		mu.Lock()
		defer mu.Unlock()
		if err == nil && (string(data) != blob || !strings.HasSuffix(strings.ToLower(pulled), strings.TrimPrefix(digestOf(blob), "sha256:"))) {
			t.Errorf("it took %q for the layer %q", data, pulled)
		}
		if sound := gotToken == token && gotTags == tags && gotLink == link && gotManifest == manifest && version == "^1"; sound && err != nil {
			t.Errorf("sound answers gave %v", err)
		}
	})
}
