package metrics

import (
	"errors"
	"net/url"
	"os"
	"strings"

	"github.com/squall-k8s/squall/internal/userfile"
)

// source is a URL, or else a file whose path is its name. The name is safe to print.
type source struct {
	name string
	url  *url.URL
}

func locate(given string) (source, error) {
	scheme, rest, hasScheme := strings.Cut(given, "://")
	if !hasScheme {
		_, err := os.Stat(given)
		return source{name: given}, userfile.Cause(err)
	}
	if !strings.EqualFold(scheme, "http") && !strings.EqualFold(scheme, "https") {
		return source{}, errors.New("only http and https URLs can be read")
	}
	// After an unescaped / in a password, its start would pass for the host and its end for the path.
	if end := strings.IndexAny(rest, "/?#"); end >= 0 && strings.Contains(rest[end:], "@") {
		return source{}, errors.New("it has an @ after the host; percent-encode that, and any / ? or # in the password")
	}
	u, err := url.Parse(given)
	if err != nil || u.Hostname() == "" {
		return source{}, errors.New("it is not a valid URL") // the parser's error quotes the URL
	}
	if u.Path == "" || u.Path == "/" {
		u.Path = "/metrics"
	}
	return source{name: u.Scheme + "://" + u.Host + u.EscapedPath(), url: u}, nil
}

// redact drops all that could be userinfo or a query from what may be a mistyped URL, which no parser can split.
func redact(given string) string {
	start, end := strings.LastIndex(given, "@")+1, len(given)
	if query := strings.IndexAny(given, "?#"); query >= 0 {
		end = query
	}
	shown := given[min(start, end):end]
	if start > 0 {
		shown = "...@" + shown
	}
	if end < len(given) {
		shown += "..."
	}
	return shown
}
