package main

import (
	"encoding/json"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/rest"

	"github.com/squall-k8s/squall/internal/object"
	"github.com/squall-k8s/squall/internal/source/live"
)

func chartRight(verb, group, resource, namespace string) string {
	return verb + " " + schema.GroupResource{Group: group, Resource: resource}.String() + " in " + namespace
}

// rightsUsed reads from a server that has every kind, and returns what RBAC would be asked. Discovery is open to all.
func rightsUsed(t *testing.T) []string {
	var groups metav1.APIGroupList
	served := map[string][]metav1.APIResource{}
	for kind := range object.KindCount {
		if info := kind.Info(); info.Custom {
			version := metav1.GroupVersionForDiscovery{GroupVersion: info.GroupVersion().String(), Version: info.Version}
			groups.Groups = append(groups.Groups, metav1.APIGroup{Name: info.Group, Versions: []metav1.GroupVersionForDiscovery{version}})
			served[version.GroupVersion] = append(served[version.GroupVersion], metav1.APIResource{Name: info.Resource})
		}
	}
	var mu sync.Mutex
	used := map[string]bool{}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		path := strings.TrimPrefix(strings.Replace(r.URL.Path, "/api/", "/apis//", 1), "/apis/")
		switch parts := strings.Split(path, "/"); {
		case path == "/apis":
			_ = json.NewEncoder(w).Encode(groups)
		case len(parts) <= 2:
			_ = json.NewEncoder(w).Encode(metav1.APIResourceList{GroupVersion: path, APIResources: served[path]})
		default:
			group, namespace, rest := parts[0], "all", parts[2:]
			if len(rest) > 2 && rest[0] == "namespaces" {
				namespace, rest = rest[1], rest[2:]
			}
			verb := r.Method
			if verb == http.MethodGet && len(rest) == 1 && !r.URL.Query().Has("watch") {
				verb = "list"
			}
			mu.Lock()
			defer mu.Unlock()
			used[chartRight(verb, group, strings.Join(rest, "/"), namespace)] = true
			http.NotFound(w, r)
		}
	}))
	defer server.Close()
	if err := live.Read(t.Context(), &rest.Config{Host: server.URL}, live.Options{}, new(object.Set)); err != nil {
		t.Fatal(err)
	}
	return slices.Sorted(maps.Keys(used))
}

func TestChartGrantsExactlyWhatIsRead(t *testing.T) {
	t.Parallel()
	manifests := renderOwnChart(t)
	var granted []string
	grant := func(rules []rbacv1.PolicyRule, namespace string) {
		for _, rule := range rules {
			granted = append(granted, rule.NonResourceURLs...)
			for _, group := range rule.APIGroups {
				for _, resource := range rule.Resources {
					granted = append(granted, chartRight(strings.Join(rule.Verbs, ","), group, resource, namespace))
				}
			}
		}
	}
	for _, role := range renderedAs[rbacv1.ClusterRole](t, manifests, "ClusterRole") {
		grant(role.Rules, "all")
	}
	for _, role := range renderedAs[rbacv1.Role](t, manifests, "Role") {
		grant(role.Rules, role.Namespace)
	}
	slices.Sort(granted)
	if diff := cmp.Diff(rightsUsed(t), granted); diff != "" {
		t.Errorf("charts/squall/files/resources.yaml is not what squall reads (-read +granted):\n%s", diff)
	}
	for _, right := range granted {
		if !strings.HasPrefix(right, "list ") || strings.Contains(right, "secrets") || strings.ContainsAny(right, "*/") {
			t.Errorf("the chart grants %s", right)
		}
	}
}
