package live

import (
	"net/http"
	"net/http/httptest"
	"testing"
)

type transportSpy struct{ reached bool }

func (s *transportSpy) RoundTrip(*http.Request) (*http.Response, error) {
	s.reached = true
	return &http.Response{Body: http.NoBody}, nil
}

func TestReadOnly(t *testing.T) {
	for _, c := range []struct {
		method, path, upgrade string
		allowed               bool
	}{
		{"GET", "/api/v1/pods", "", true},
		{"GET", "/api/v1/namespaces/secrets", "", true},
		{"GET", "/api/v1/namespaces/secrets/pods", "", true},
		{"GET", "/clusters/secrets/version", "", true},
		{"POST", "/api/v1/pods", "", false},
		{"PUT", "/api/v1/nodes/n1", "", false},
		{"PATCH", "/api/v1/nodes/n1", "", false},
		{"DELETE", "/api/v1/nodes/n1", "", false},
		{"GET", "/api/v1/namespaces/shop/pods/web/exec", "websocket", false},
		{"GET", "/api/v1/secrets", "", false},
		{"GET", "/api/v1/pods/..//secrets/", "", false},
		{"GET", "/api/v1/watch/secrets", "", false},
		{"GET", "/api/v1/namespaces/namespaces/secrets", "", false},
		{"GET", "/clusters/c1/api/v1/namespaces/shop/secrets/db", "", false},
	} {
		request, spy := httptest.NewRequestWithContext(t.Context(), c.method, c.path, nil), new(transportSpy)
		request.Header.Set("Upgrade", c.upgrade)
		response, err := readOnly{next: spy}.RoundTrip(request)
		if err == nil {
			err = response.Body.Close()
		}
		if spy.reached != c.allowed || (err == nil) != c.allowed {
			t.Errorf("%s %s: sent %t, error %v", c.method, c.path, spy.reached, err)
		}
	}
}

func TestOnlyHelmsSecretsAreReadOnRequest(t *testing.T) {
	const selector = "?fieldSelector=type%3Dhelm.sh%2Frelease.v1"
	for path, allowed := range map[string]bool{"/api/v1/secrets" + selector: true, "/api/v1/secrets": false, "/api/v1/namespaces/shop/secrets/db" + selector: false} {
		for _, asked := range []bool{true, false} {
			spy := new(transportSpy)
			if response, err := (readOnly{spy, asked}).RoundTrip(httptest.NewRequestWithContext(t.Context(), "GET", path, nil)); err == nil {
				_ = response.Body.Close()
			}
			if spy.reached != (allowed && asked) {
				t.Errorf("%s, asked for %t: sent %t", path, asked, spy.reached)
			}
		}
	}
}
