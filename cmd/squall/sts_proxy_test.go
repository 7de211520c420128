package main

import (
	"bytes"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	admissionv1 "k8s.io/api/admission/v1"
	registrationv1 "k8s.io/api/admissionregistration/v1"
	appsv1 "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/yaml"

	"github.com/squall-k8s/squall/internal/cli"
	"github.com/squall-k8s/squall/internal/testcluster"
)

// apiProxy stands between squall and the API server. It records writes, and lets a test act just before one.
type apiProxy struct {
	kubeconfig string

	mu     sync.Mutex
	writes []string
	hooks  map[string]func()
	// stranger is a call that is made as a user with no rights.
	stranger string
}

// The writes that open and close the window in which the pods have no owner.
const deleteSet, createSet = "DELETE statefulsets/db", "POST statefulsets"

// callOf names a request without its namespace, such as "PATCH secrets/squall-sts-db".
func callOf(r *http.Request) string {
	path := r.URL.Path
	if _, rest, ok := strings.Cut(path, "/namespaces/"); ok {
		_, path, _ = strings.Cut(rest, "/")
	}
	if r.URL.Query().Has("dryRun") {
		path += " (dry run)"
	}
	return r.Method + " " + path
}

func isWrite(call string) bool {
	return !strings.HasPrefix(call, "GET ") && !strings.HasSuffix(call, "(dry run)") && !strings.HasSuffix(call, "selfsubjectaccessreviews")
}

func startProxy(t testing.TB, c *testcluster.Cluster) *apiProxy {
	target, _ := url.Parse(c.Config.Host)
	forward := httputil.NewSingleHostReverseProxy(target)
	forward.ErrorLog = log.New(io.Discard, "", 0)
	var err error
	if forward.Transport, err = rest.TransportFor(c.Config); err != nil {
		t.Fatal(err)
	}
	p := &apiProxy{kubeconfig: filepath.Join(t.TempDir(), "kubeconfig"), hooks: map[string]func(){}}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		call := callOf(r)
		p.mu.Lock()
		hook := p.hooks[call]
		if call == p.stranger {
			r.Header.Set("Impersonate-User", "stranger")
		}
		if delete(p.hooks, call); isWrite(call) {
			p.writes = append(p.writes, call)
		}
		p.mu.Unlock()
		if r.Method == http.MethodDelete && isWrite(call) && call != deleteSet && call != "DELETE secrets/squall-sts-db" {
			t.Errorf("squall sent %s", call)
		}
		if hook != nil {
			hook()
		}
		forward.ServeHTTP(w, r)
	}))
	t.Cleanup(server.Close)
	config := fmt.Sprintf("{clusters: [{name: c, cluster: {server: %q}}], contexts: [{name: c, context: {cluster: c}}], current-context: c}", server.URL)
	if err := os.WriteFile(p.kubeconfig, []byte(config), 0o600); err != nil {
		t.Fatal(err)
	}
	return p
}

// before has act run once, ahead of the next such call.
func (p *apiProxy) before(call string, act func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.hooks[call] = act
}

func (p *apiProxy) forbid(call string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.stranger = call
}

func (p *apiProxy) takeWrites() (writes []string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	writes, p.writes = p.writes, nil
	return writes
}

func (d *database) arguments(args []string) []string {
	// A test may hold a request for as long as another whole run takes.
	return append(append([]string{"sts"}, args...), "--request-timeout", "3m", "-n", d.namespace, "--kubeconfig", d.proxy.kubeconfig)
}

// squall runs an sts command, and returns both its streams together.
func (d *database) squall(wantStatus int, args ...string) printed {
	d.t.Helper()
	var out bytes.Buffer
	status := cli.Run(d.t.Context(), append([]string{"squall"}, d.arguments(args)...), cli.Streams{In: strings.NewReader(""), Out: &out, Err: &out})
	return d.ended(args, status, wantStatus, out.String())
}

func (d *database) ended(args []string, status, wantStatus int, output string) printed {
	d.t.Helper()
	d.t.Logf("$ squall sts %s\n%s", strings.Join(args, " "), output)
	if status != wantStatus {
		d.t.Fatalf("exit status %d, want %d", status, wantStatus)
	}
	if strings.Contains(output, password) {
		d.t.Error("the output holds the password")
	}
	return printed{d.t, output}
}

type printed struct {
	t    testing.TB
	text string
}

func (p printed) says(phrases ...string) printed {
	p.t.Helper()
	for _, phrase := range phrases {
		if !strings.Contains(p.text, phrase) {
			p.t.Errorf("the output lacks %q", phrase)
		}
	}
	return p
}

func resizeTo(size string, more ...string) []string {
	return append([]string{"resize", "db", "--size", size, "--yes"}, more...)
}

// file saves db's manifest with some edits.
func (d *database) file(edits ...setEdit) string {
	text, err := yaml.Marshal(d.edited(edits...))
	d.must(err)
	path := filepath.Join(d.t.TempDir(), "db.yaml")
	d.must(os.WriteFile(path, text, 0o600))
	return path
}

func (d *database) recreate(edits ...setEdit) []string {
	return []string{"recreate", "-f", d.file(edits...), "--yes"}
}

// writesNothing runs a command that must leave the cluster alone.
func (d *database) writesNothing(wantStatus int, args ...string) printed {
	d.t.Helper()
	d.proxy.takeWrites()
	uid := d.set().UID
	output := d.squall(wantStatus, args...)
	if writes := d.proxy.takeWrites(); len(writes) > 0 {
		d.t.Errorf("it sent %v", writes)
	}
	if set := d.set(); set.UID != uid || set.DeletionTimestamp != nil {
		d.t.Error("the StatefulSet was deleted")
	}
	return output
}

func (d *database) refuses(args []string, phrases ...string) {
	d.t.Helper()
	d.writesNothing(2, args...).says(append(phrases, "nothing was changed")...)
}

// admit puts a webhook in front of one operation on the namespace's StatefulSets. It returns a JSON patch, or a denial.
func (d *database) admit(operation registrationv1.OperationType, judge func(set *appsv1.StatefulSet) (patch, denial string)) {
	called := make(chan struct{})
	signal := sync.OnceFunc(func() { close(called) })
	server := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var review admissionv1.AdmissionReview
		var set appsv1.StatefulSet
		_ = json.NewDecoder(r.Body).Decode(&review)
		_ = json.Unmarshal(review.Request.Object.Raw, &set) // a delete has none
		patch, denial := judge(&set)
		review.Response = &admissionv1.AdmissionResponse{UID: review.Request.UID, Allowed: denial == "", Result: &metav1.Status{Message: denial}}
		if patch != "" {
			review.Response.Patch, review.Response.PatchType = []byte(patch), new(admissionv1.PatchTypeJSONPatch)
		}
		signal()
		_ = json.NewEncoder(w).Encode(review)
	}))
	d.t.Cleanup(server.Close)
	_, err := d.c.Client.AdmissionregistrationV1().MutatingWebhookConfigurations().Create(d.t.Context(), &registrationv1.MutatingWebhookConfiguration{
		ObjectMeta: metav1.ObjectMeta{Name: d.namespace},
		Webhooks: []registrationv1.MutatingWebhook{{
			Name: "policy.squall.test", NamespaceSelector: testcluster.Namespaces(d.namespace),
			SideEffects: new(registrationv1.SideEffectClassNone), AdmissionReviewVersions: []string{"v1"},
			ClientConfig: registrationv1.WebhookClientConfig{URL: &server.URL, CABundle: pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})},
			Rules: []registrationv1.RuleWithOperations{{
				Operations: []registrationv1.OperationType{operation},
				Rule:       registrationv1.Rule{APIGroups: []string{"apps"}, APIVersions: []string{"v1"}, Resources: []string{"statefulsets"}},
			}},
		}},
	}, metav1.CreateOptions{})
	d.must(err)
	d.await("the webhook", func() bool {
		sets, dry := d.c.Client.AppsV1().StatefulSets(d.namespace), []string{metav1.DryRunAll}
		_, _ = sets.Create(d.t.Context(), d.manifest, metav1.CreateOptions{DryRun: dry})
		_ = sets.Delete(d.t.Context(), "db", metav1.DeleteOptions{DryRun: dry})
		select {
		case <-called:
			return true
		default:
			return false
		}
	})
}
