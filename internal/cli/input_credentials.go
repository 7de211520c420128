package cli

import (
	"bytes"
	"errors"
	"io"
	"net/http"
	"regexp"
	"strings"

	"github.com/squall-k8s/squall/internal/redact"
)

// Errors end up in reports and on serve's page, so no credential may be in one.

var loginInURL = regexp.MustCompile(`://[^/\s"]*@`)

// withoutLogins cleans an error of the kubeconfig loader, which quotes a proxy's URL whole.
func withoutLogins(err error) error {
	if !loginInURL.MatchString(err.Error()) {
		return err
	}
	return errors.New(loginInURL.ReplaceAllLiteralString(err.Error(), "://"+redact.Hidden+"@"))
}

// noEcho takes a request's own credential out of a refusal, whose words client-go repeats.
type noEcho struct{ next http.RoundTripper }

func (t noEcho) RoundTrip(request *http.Request) (*http.Response, error) {
	// Hiding a shorter one could garble the refusal.
	const shortest, longestRefusal = 8, 1 << 20
	response, err := t.next.RoundTrip(request)
	_, credential, _ := strings.Cut(request.Header.Get("Authorization"), " ")
	if err != nil || response.StatusCode < http.StatusBadRequest || len(credential) < shortest {
		return response, err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(io.LimitReader(response.Body, longestRefusal))
	if err != nil {
		return nil, err
	}
	// The length stays, as protobuf states it.
	response.Body = io.NopCloser(bytes.NewReader(bytes.ReplaceAll(body, []byte(credential), bytes.Repeat([]byte("*"), len(credential)))))
	return response, nil
}
