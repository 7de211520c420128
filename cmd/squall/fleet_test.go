package main

import (
	"encoding/json"
	"encoding/pem"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"

	"github.com/squall-k8s/squall/internal/object"
	"github.com/squall-k8s/squall/internal/sketch"
)

// TestFleetTranscripts runs testdata/fleet/*.txtar, whose clusters are sketches behind a mock of the API server.
func TestFleetTranscripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir:           "testdata/fleet",
		UpdateScripts: *update,
		Cmds:          map[string]func(*testscript.TestScript, bool, []string){"status": expectStatus, "context": addContext},
	})
}

// context NAME down|echo|SKETCH [FORBIDDEN...] adds a context to $KUBECONFIG. The server of down hangs up, and that of
// echo refuses the token and repeats it.
func addContext(ts *testscript.TestScript, _ bool, args []string) {
	name := args[0]
	var handler http.HandlerFunc
	switch args[1] {
	case "down":
		handler = func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }
	case "echo":
		handler = func(w http.ResponseWriter, r *http.Request) {
			refuseRequest(w, http.StatusBadRequest, "BadRequest", "no such token: "+r.Header.Get("Authorization"))
		}
	default:
		lists, err := listsOf(ts.ReadFile(args[1]))
		ts.Check(err)
		handler = mockAPIServer(lists, args[2:])
	}
	server := httptest.NewUnstartedServer(handler)
	server.EnableHTTP2, server.Config.ErrorLog = true, log.New(io.Discard, "", 0)
	server.StartTLS()
	ts.Defer(server.Close)

	file := ts.MkAbs("kubeconfig")
	config, err := clientcmd.LoadFromFile(file)
	if os.IsNotExist(err) {
		config, err = clientcmdapi.NewConfig(), nil
	}
	ts.Check(err)
	config.Clusters[name] = &clientcmdapi.Cluster{Server: server.URL, CertificateAuthorityData: pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})}
	config.AuthInfos[name], config.Contexts[name] = &clientcmdapi.AuthInfo{Token: password}, &clientcmdapi.Context{Cluster: name, AuthInfo: name}
	ts.Check(clientcmd.WriteToFile(*config, file))
	ts.Setenv("KUBECONFIG", file)
}

// listsOf returns a sketch's objects by kind.
func listsOf(text string) (map[string][]string, error) {
	s, err := sketch.Parse([]byte(text))
	if err != nil {
		return nil, err
	}
	var saved strings.Builder
	if err := s.Write(&saved); err != nil {
		return nil, err
	}
	var all struct{ Items []json.RawMessage }
	lists := map[string][]string{}
	err = json.NewDecoder(strings.NewReader(saved.String())).Decode(&all)
	for _, item := range all.Items {
		var typed struct{ Kind string }
		_ = json.Unmarshal(item, &typed) // it has been parsed once
		lists[typed.Kind] = append(lists[typed.Kind], string(item))
	}
	return lists, err
}

func refuseRequest(w http.ResponseWriter, code int, reason, message string) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(code)
	fmt.Fprintf(w, `{"apiVersion": "v1", "kind": "Status", "status": "Failure", "code": %d, "reason": %q, "message": %q}`, code, reason, message)
}

func mockAPIServer(lists map[string][]string, forbidden []string) http.HandlerFunc {
	answers := map[string]string{"version": `{}`, "api": `{"kind": "APIVersions", "versions": []}`, "apis": `{"kind": "APIGroupList", "groups": []}`}
	for kind := range object.KindCount {
		if info := kind.Info(); !info.Custom {
			answers[info.Resource] = fmt.Sprintf(`{"apiVersion": %q, "kind": "%sList", "items": [%s]}`, info.GroupVersion(), info.Kind, strings.Join(lists[info.Kind], ","))
		}
	}
	return func(w http.ResponseWriter, r *http.Request) {
		if resource := path.Base(r.URL.Path); slices.Contains(forbidden, resource) {
			refuseRequest(w, http.StatusForbidden, "Forbidden", "forbidden")
		} else if answer, ok := answers[resource]; ok {
			w.Header().Set("Content-Type", "application/json")
			fmt.Fprint(w, answer)
		} else {
			http.NotFound(w, r)
		}
	}
}
