package live

import (
	"context"
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"path"
	"strconv"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/serializer/protobuf"
	"k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/rest"

	"github.com/squall-k8s/squall/internal/object"
)

// routes answer in place of a healthy, empty cluster, by path.
type routes map[string]http.HandlerFunc

func (overrides routes) handler(t *testing.T) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if r.Method != http.MethodGet || path.Base(r.URL.Path) == "secrets" {
			t.Errorf("the server got %s %s", r.Method, r.URL)
		}
		if handler, ok := overrides[r.URL.Path]; ok {
			handler(w, r)
		} else {
			emptyCluster(r.URL.Path)(w, r)
		}
	}
}

func serve(t *testing.T, overrides routes) *rest.Config { return listen(t, overrides.handler(t)) }

// listen serves over pipes, so that the clock of synctest can run while requests wait.
func listen(t *testing.T, handler http.Handler) *rest.Config {
	listener := &pipes{accepted: make(chan net.Conn), closed: make(chan struct{})}
	server, transport := &http.Server{Handler: handler}, &http.Transport{DialContext: listener.dial}
	go func() { _ = server.Serve(listener) }()
	t.Cleanup(func() {
		transport.CloseIdleConnections()
		_ = server.Close()
	})
	return &rest.Config{Host: "http://127.0.0.1", Transport: transport}
}

type pipes struct {
	accepted chan net.Conn
	closed   chan struct{}
}

func (p *pipes) dial(context.Context, string, string) (net.Conn, error) {
	client, server := net.Pipe()
	select {
	case p.accepted <- server:
		return client, nil
	case <-p.closed:
		return nil, net.ErrClosed
	}
}

func (p *pipes) Accept() (net.Conn, error) {
	select {
	case conn := <-p.accepted:
		return conn, nil
	case <-p.closed:
		return nil, net.ErrClosed
	}
}

func (p *pipes) Close() error {
	close(p.closed)
	return nil
}

func (p *pipes) Addr() net.Addr { return new(net.TCPAddr) }

func emptyCluster(urlPath string) http.HandlerFunc {
	switch urlPath {
	case "/version":
		return answerJSON(`{"gitVersion":"v1.34.3"}`)
	case "/api":
		return answerJSON(`{"kind":"APIVersions","versions":[]}`)
	case "/apis":
		return groups()
	}
	for kind := range object.KindCount {
		if info := kind.Info(); path.Base(urlPath) == info.Resource && strings.Contains(urlPath, info.GroupVersion().String()) {
			return answerJSON(fmt.Sprintf(`{"apiVersion":%q,"kind":"%sList","items":[]}`, info.GroupVersion(), info.Kind))
		}
	}
	return http.NotFound
}

func answerJSON(body string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", runtime.ContentTypeJSON)
		_, _ = w.Write([]byte(body))
	}
}

func groups(groupVersions ...string) http.HandlerFunc {
	var list metav1.APIGroupList
	for _, gv := range groupVersions {
		version := metav1.GroupVersionForDiscovery{GroupVersion: gv, Version: path.Base(gv)}
		list.Groups = append(list.Groups, metav1.APIGroup{Name: path.Dir(gv), Versions: []metav1.GroupVersionForDiscovery{version}, PreferredVersion: version})
	}
	body, _ := json.Marshal(list)
	return answerJSON(string(body))
}

func writeProtobuf(w http.ResponseWriter, code int, kind string, obj runtime.Object) {
	obj.GetObjectKind().SetGroupVersionKind(corev1.SchemeGroupVersion.WithKind(kind))
	w.Header().Set("Content-Type", runtime.ContentTypeProtobuf)
	w.WriteHeader(code)
	_ = protobuf.NewSerializer(scheme.Scheme, scheme.Scheme).Encode(obj, w)
}

func refuse(code int, reason metav1.StatusReason) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		writeProtobuf(w, code, "Status", &metav1.Status{Status: metav1.StatusFailure, Code: int32(code), Reason: reason, Message: "the server says no"})
	}
}

// pagedPods serves count pods to a client that asks for pages of protobuf.
func pagedPods(count int) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		start, _ := strconv.Atoi(r.FormValue("continue"))
		limit, _ := strconv.Atoi(r.FormValue("limit"))
		if limit == 0 || !strings.HasPrefix(r.Header.Get("Accept"), runtime.ContentTypeProtobuf) {
			w.WriteHeader(http.StatusNotAcceptable)
			return
		}
		var list corev1.PodList
		for i := start; i < min(start+limit, count); i++ {
			list.Items = append(list.Items, corev1.Pod{
				ObjectMeta: metav1.ObjectMeta{Namespace: "shop", Name: fmt.Sprint("web-", i)},
				Spec:       corev1.PodSpec{Containers: []corev1.Container{{Name: "web"}}},
			})
		}
		if start+limit < count {
			list.Continue = strconv.Itoa(start + limit)
		}
		writeProtobuf(w, http.StatusOK, "PodList", &list)
	}
}
