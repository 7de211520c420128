package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/squall-k8s/squall/internal/cli"
	"github.com/squall-k8s/squall/internal/object"
	"github.com/squall-k8s/squall/internal/sketch"
	"github.com/squall-k8s/squall/internal/source/dump"
)

// These hold the commands to what internal/source/live tests on a fake clock. No fault here leads to a pause.

// pagingServer serves a small cluster's built-in kinds, each in two pages.
type pagingServer struct {
	items map[string][]json.RawMessage
	// fault may answer a list's second page, and is told how often that was asked for.
	fault func(w http.ResponseWriter, r *http.Request, asked int) (answered bool)
	// deleted adds an object to the first page of each list, until its second has been asked for.
	deleted bool

	mu    sync.Mutex
	asked map[string]int
}

func (s *pagingServer) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Content-Type", "application/json")
	if body, ok := map[string]string{
		"/version": `{"gitVersion":"v1.34.3"}`, "/api": `{"versions":[]}`,
		"/apis":         `{"groups":[{"name":"apps","versions":[{"groupVersion":"apps/v1","version":"v1"}]}]}`,
		"/apis/apps/v1": `{"groupVersion":"apps/v1","resources":[{"name":"deployments","kind":"Deployment","namespaced":true,"verbs":["list","create"]}]}`,
	}[r.URL.Path]; ok {
		fmt.Fprint(w, body)
		return
	}
	for kind := range object.KindCount {
		if info := kind.Info(); !info.Custom && info.Resource == path.Base(r.URL.Path) {
			s.list(w, r, info)
		}
	}
}

func (s *pagingServer) list(w http.ResponseWriter, r *http.Request, info *object.KindInfo) {
	key, second := r.URL.Path+r.Header.Get("Accept"), r.FormValue("continue") != ""
	s.mu.Lock()
	asked := s.asked[key]
	if second {
		s.asked[key]++
	}
	s.mu.Unlock()
	all := s.items[info.Kind]
	items, token := all[:len(all)/2:len(all)/2], "more"
	if second {
		if items, token = all[len(all)/2:], ""; s.fault != nil && s.fault(w, r, asked) {
			return
		}
	} else if s.deleted && asked == 0 && len(all) > 0 {
		var ghost map[string]any
		_ = json.Unmarshal(all[0], &ghost) // it came from the dump
		ghost["metadata"].(map[string]any)["name"] = "deleted"
		text, _ := json.Marshal(ghost)
		items = append(items, text)
	}
	_ = json.NewEncoder(w).Encode(map[string]any{
		"apiVersion": info.GroupVersion().String(), "kind": info.Kind + "List", "metadata": map[string]string{"continue": token}, "items": items,
	})
}

var timestamp = regexp.MustCompile(`\d{4}-\d\d-\d\d[T ]\d\d:\d\d(?::\d\d)?`)

// answer runs a command on a server of its own, and returns all that it says and writes, less the times.
func (s *pagingServer) answer(t *testing.T, command string) (said string, status int) {
	s.items, s.asked = map[string][]json.RawMessage{}, map[string]int{}
	for _, d := range dump.Parse(t.Context(), "", []byte(dumpOf(t, sketch.Random(1, 4, 24, 0.5)))).Documents {
		s.items[d.Kind] = append(s.items[d.Kind], d.JSON)
	}
	server, dir := httptest.NewServer(s), t.TempDir()
	defer server.Close()
	kubeconfig := filepath.Join(dir, "kubeconfig")
	text := fmt.Sprintf("current-context: c\ncontexts: [{name: c, context: {cluster: c}}]\nclusters: [{name: c, cluster: {server: %q}}]\n", server.URL)
	if err := os.WriteFile(kubeconfig, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	var out bytes.Buffer
	args := append(strings.Fields("squall "+strings.ReplaceAll(command, "DIR", filepath.Join(dir, "book"))), "--kubeconfig", kubeconfig)
	status = cli.Run(t.Context(), args, cli.Streams{Out: &out, Err: &out})
	return timestamp.ReplaceAllString(strings.ReplaceAll(out.String(), dir, ""), ""), status
}

func liveCommands(t *testing.T) []string {
	repo := t.TempDir()
	if err := os.WriteFile(filepath.Join(repo, "a.yaml"), []byte("{apiVersion: v1, kind: Namespace, metadata: {name: default}}"), 0o600); err != nil {
		t.Fatal(err)
	}
	return []string{"check -o json", "snapshot", "drift -o json --repo " + repo, "docs -o json --out DIR", "backup coverage -o json"}
}

func TestPassingFaultsChangeNoCommandsAnswer(t *testing.T) {
	once := func(answer func(http.ResponseWriter)) func(http.ResponseWriter, *http.Request, int) bool {
		return func(w http.ResponseWriter, _ *http.Request, asked int) bool {
			if asked == 0 {
				answer(w)
			}
			return asked == 0
		}
	}
	for _, command := range liveCommands(t) {
		want, wantStatus := new(pagingServer).answer(t, command)
		if wantStatus > 1 {
			t.Fatalf("%s exits %d on a healthy server: %s", command, wantStatus, want)
		}
		for name, server := range map[string]*pagingServer{
			"throttled": {fault: once(func(w http.ResponseWriter) { w.WriteHeader(http.StatusTooManyRequests) })},
			"cut":       {fault: once(func(w http.ResponseWriter) { fmt.Fprint(w, `{"items":[`) })},
			"expired":   {fault: once(func(w http.ResponseWriter) { w.WriteHeader(http.StatusGone) }), deleted: true},
		} {
			if got, status := server.answer(t, command); got != want || status != wantStatus {
				t.Errorf("%s, %s, exits %d:\n%s", command, name, status, cmp.Diff(want, got))
			}
		}
	}
}

func TestALastingFaultIsNeverSafe(t *testing.T) {
	server := &pagingServer{fault: func(w http.ResponseWriter, r *http.Request, _ int) bool {
		refused := path.Base(r.URL.Path) == "pods"
		if refused {
			w.Header().Set("Retry-After", "3600")
			w.WriteHeader(http.StatusTooManyRequests)
		}
		return refused
	}}
	const cause = "pods: list failed: HTTP status 429"
	for _, command := range liveCommands(t) {
		if command != "snapshot" && !strings.HasPrefix(command, "docs") {
			command += " --fail-on critical"
		}
		said, status := server.answer(t, command)
		if status != 3 || !strings.Contains(said, cause) {
			t.Errorf("%s exits %d: %s", command, status, said)
		}
		if header, _, _ := strings.Cut(said, "\n"); command == "snapshot" && !strings.Contains(header, `"affects":"pods"`) {
			t.Errorf("the snapshot does not remember: %s", header)
		}
	}
}
