package live

import (
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"

	"github.com/google/go-cmp/cmp"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/squall-k8s/squall/internal/object"
)

const podsPath = "/api/v1/pods"

func read(t *testing.T, overrides routes, options Options, want ...object.Problem) *object.Set {
	t.Helper()
	set := new(object.Set)
	synctest.Test(t, func(t *testing.T) {
		if err := Read(t.Context(), serve(t, overrides), options, set); err != nil {
			t.Fatal(err)
		}
	})
	if diff := cmp.Diff(want, set.Coverage().Problems()); diff != "" {
		t.Errorf("problems (-want +got):\n%s", diff)
	}
	return set
}

func TestReadsEveryPageOfEveryKind(t *testing.T) {
	const count = 2*pageSize + 1
	var progressed atomic.Bool
	set := read(t, routes{podsPath: pagedPods(count)}, Options{Progress: func(n int) { progressed.CompareAndSwap(false, n == count) }})
	if len(set.Pods()) != count || !progressed.Load() || set.Coverage().ServerVersion() != "v1.34.3" {
		t.Errorf("%d pods, progress %t, version %q", len(set.Pods()), progressed.Load(), set.Coverage().ServerVersion())
	}
	for kind := range object.KindCount {
		if want := !kind.Info().Custom; set.Coverage().Listed(kind) != want {
			t.Errorf("%s listed = %t", kind, !want)
		}
	}
}

func TestAFailedListSparesTheRest(t *testing.T) {
	for name, c := range map[string]struct {
		handler http.HandlerFunc
		cause   string
	}{
		"forbidden":      {refuse(http.StatusForbidden, metav1.StatusReasonForbidden), "forbidden to list"},
		"not served":     {http.NotFound, "not served by this cluster"},
		"always expired": {refuse(http.StatusGone, metav1.StatusReasonExpired), "list failed: HTTP status 410 (Gone): the server says no"},
		"login page":     {answerJSON("<html>token=hunter2"), "list failed: the answer is not a NodeList"},
		"cut":            {answerJSON(`{"apiVersion":"v1","kind":"NodeList","items":[`), "list failed: the answer is not a NodeList"},
		"another kind":   {pagedPods(1), "list failed: the answer is not a NodeList"},
		"no last page":   {answerJSON(`{"apiVersion":"v1","kind":"NodeList","metadata":{"continue":"x"}}`), "list failed: the server sends the same page again and again"},
		"proxy error":    {func(w http.ResponseWriter, _ *http.Request) { http.Error(w, "token=hunter2", http.StatusBadGateway) }, "list failed: HTTP status 502 (Bad Gateway)"},
	} {
		t.Run(name, func(t *testing.T) {
			set := read(t, routes{podsPath: pagedPods(2), "/api/v1/nodes": c.handler}, Options{}, object.Problem{Source: "nodes", Cause: c.cause, Affects: "nodes"})
			if len(set.Pods()) != 2 || set.Coverage().Listed(object.Nodes) {
				t.Errorf("%d pods, nodes listed %t", len(set.Pods()), set.Coverage().Listed(object.Nodes))
			}
		})
	}
}

func TestRightsToOneNamespace(t *testing.T) {
	forbidden := refuse(http.StatusForbidden, metav1.StatusReasonForbidden)
	set := read(t, routes{
		"/version": forbidden, "/api/v1/nodes": forbidden,
		podsPath: forbidden, "/api/v1/namespaces/shop/pods": pagedPods(2),
		"/api/v1/services": forbidden, "/api/v1/namespaces/shop/services": forbidden,
		"/apis/coordination.k8s.io/v1/namespaces/kube-system/leases": forbidden,
	}, Options{Namespace: "shop"},
		object.Problem{Source: "nodes", Cause: "forbidden to list", Affects: "nodes"},
		object.Problem{Source: "pods", Cause: "forbidden to list outside namespace shop", Affects: "pods", Except: "shop"},
		object.Problem{Source: "services", Cause: "forbidden to list", Affects: "services"},
	)
	if len(set.Pods()) != 2 {
		t.Errorf("read %d pods", len(set.Pods()))
	}
}

func TestPartialDiscovery(t *testing.T) {
	set := read(t, routes{
		"/apis":                        groups("metrics.k8s.io/v1beta1", "longhorn.io/v1beta1"),
		"/apis/metrics.k8s.io/v1beta1": refuse(http.StatusServiceUnavailable, metav1.StatusReasonServiceUnavailable),
		"/apis/longhorn.io/v1beta1":    answerJSON(`{"groupVersion":"longhorn.io/v1beta1","resources":[{"name":"settings"}]}`),
		"/apis/longhorn.io/v1beta1/settings": answerJSON(
			`{"kind":"SettingList","items":[null,{"metadata":{"name":"` + object.LonghornNodeDownSetting + `"},"value":"do-nothing"}]}`),
	}, Options{}, object.Problem{Source: "API group metrics.k8s.io/v1beta1", Cause: "discovery failed: the service behind it does not answer"})
	if got := object.All[*object.LonghornSetting](set, object.LonghornSettings); len(got) != 1 || got[0].Value != "do-nothing" {
		t.Errorf("settings are %v", got)
	}
}

func TestCustomKindsAreReadWhereTheyAreServed(t *testing.T) {
	const gateway = "/apis/gateway.networking.k8s.io"
	set := read(t, routes{
		"/apis": answerJSON(`{"groups":[{"name":"keda.sh","versions":[{"groupVersion":"keda.sh/v1alpha1","version":"v1alpha1"}]},
			{"name":"gateway.networking.k8s.io","preferredVersion":{"version":"v1"},"versions":[
			{"groupVersion":"gateway.networking.k8s.io/v1alpha2","version":"v1alpha2"},{"groupVersion":"gateway.networking.k8s.io/v1","version":"v1"}]}]}`),
		"/apis/keda.sh/v1alpha1":         refuse(http.StatusServiceUnavailable, metav1.StatusReasonServiceUnavailable),
		gateway + "/v1":                  answerJSON(`{"groupVersion":"gateway.networking.k8s.io/v1","resources":[{"name":"httproutes"}]}`),
		gateway + "/v1alpha2":            answerJSON(`{"groupVersion":"gateway.networking.k8s.io/v1alpha2","resources":[{"name":"httproutes"},{"name":"grpcroutes"}]}`),
		gateway + "/v1alpha2/grpcroutes": answerJSON(`{"kind":"GRPCRouteList","items":[]}`),
		gateway + "/v1/httproutes": answerJSON(
			`{"kind":"HTTPRouteList","items":[{"metadata":{"name":"odd"},"spec":{"hostnames":"hunter2"}},{"metadata":{"name":"shop"}}]}`),
	}, Options{},
		object.Problem{Source: object.HTTPRoutes.String(), Cause: "odd: one of its fields has a type that squall does not expect", Affects: object.HTTPRoutes.String()},
		object.Problem{Source: "scaledobjects.keda.sh", Cause: "discovery failed: the service behind it does not answer", Affects: "scaledobjects.keda.sh"},
	)
	if c := set.Coverage(); len(object.All[*object.Route](set, object.HTTPRoutes)) != 1 || !c.Listed(object.GRPCRoutes) || c.Listed(object.Gateways) {
		t.Errorf("routes are %v", object.All[*object.Route](set, object.HTTPRoutes))
	}
}

func TestManagedEndpointSlicesAreNotFetched(t *testing.T) {
	const path = "/apis/discovery.k8s.io/v1/endpointslices"
	var selector atomic.Value
	read(t, routes{path: func(w http.ResponseWriter, r *http.Request) {
		selector.Store(r.FormValue("labelSelector"))
		emptyCluster(path)(w, r)
	}}, Options{})
	if got := selector.Load(); got != "endpointslice.kubernetes.io/managed-by!=endpointslice-controller.k8s.io" {
		t.Errorf("the selector is %v", got)
	}
}

func TestFailedDiscovery(t *testing.T) {
	read(t, routes{"/apis": refuse(http.StatusForbidden, metav1.StatusReasonForbidden)}, Options{},
		object.Problem{Source: "API discovery", Cause: "forbidden to list", Affects: object.CustomKinds})
}

func TestARefusedUserIsToldSo(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		config := serve(t, routes{"/version": refuse(http.StatusUnauthorized, metav1.StatusReasonUnauthorized)})
		config.Host = strings.Replace(config.Host, "//", "//me:hunter2@", 1)
		err := Read(t.Context(), config, Options{}, new(object.Set))
		if err == nil || !strings.HasPrefix(err.Error(), "connect to ") || !strings.Contains(err.Error(), "Unauthorized") || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("got %v", err)
		}
	})
}

func TestARedirectDoesNotReachSecrets(t *testing.T) {
	set := new(object.Set)
	config := serve(t, routes{podsPath: http.RedirectHandler("/api/v1/secrets", http.StatusFound).ServeHTTP})
	if err := Read(t.Context(), config, Options{}, set); err != nil {
		t.Fatal(err)
	}
	if got := set.Coverage().Problems(); len(got) != 1 || !strings.Contains(got[0].Cause, "never Secrets") {
		t.Errorf("problems are %v", got)
	}
}

type panickingSink struct{ *object.Set }

func (panickingSink) Add(object.Kind, object.Object) error { panic("a bug") }

func TestAPanicReachesTheCaller(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		defer func() {
			if value := recover(); !strings.HasPrefix(fmt.Sprint(value), "a bug") {
				t.Errorf("recovered %v", value)
			}
		}()
		_ = Read(t.Context(), serve(t, routes{podsPath: pagedPods(2*pageSize + 1)}), Options{}, panickingSink{new(object.Set)})
	})
}
