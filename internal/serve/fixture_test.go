package serve

import (
	"context"
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/prometheus/common/expfmt"
	"github.com/prometheus/common/model"

	"github.com/squall-k8s/squall/internal/check"
	"github.com/squall-k8s/squall/internal/cluster"
	"github.com/squall-k8s/squall/internal/declared"
	"github.com/squall-k8s/squall/internal/object"
	"github.com/squall-k8s/squall/internal/sketch"
	"github.com/squall-k8s/squall/internal/source/dump"
)

const (
	interval = 5 * time.Minute
	timeout  = time.Minute
)

type checkFunc = func(context.Context) ([]*check.Report, error)

// finds returns a check of a cluster whose only workload has one replica.
func finds(t *testing.T, workload string, unread ...object.Problem) checkFunc {
	t.Helper()
	must := func(err error) {
		if err != nil {
			t.Fatal(err)
		}
	}
	var saved strings.Builder
	s := sketch.Sketch{Nodes: []sketch.Node{{Name: "n1"}, {Name: "n2"}}, Workloads: []sketch.Workload{{Name: workload, Pods: []string{"n1"}}}}
	must(s.Write(&saved))
	set := new(object.Set)
	must(dump.Read(t.Context(), []string{dump.Stdin}, strings.NewReader(saved.String()), set))
	c, err := cluster.Build(set, declared.Settings{})
	must(err)
	c.Problems = unread
	r, err := check.Run(t.Context(), c, check.Options{})
	must(err)
	must(r.Narrate(t.Context(), nil))
	return func(context.Context) ([]*check.Report, error) { return []*check.Report{r}, nil }
}

func fails(message string) checkFunc {
	return func(context.Context) ([]*check.Report, error) { return nil, fmt.Errorf("%s", message) }
}

// rig is a checker whose next check a test chooses.
type rig struct {
	*checker
	t *testing.T

	lock   sync.Mutex
	next   checkFunc
	starts []time.Time
	log    string
}

func newRig(t *testing.T, first checkFunc) *rig {
	r := &rig{t: t, next: first}
	options := &Options{Interval: interval, Timeout: timeout, MostSeries: 10}
	options.Check = func(ctx context.Context) ([]*check.Report, error) {
		r.lock.Lock()
		next := r.next
		r.starts = append(r.starts, time.Now())
		r.lock.Unlock()
		return next(ctx)
	}
	options.Log = func(message string) {
		r.lock.Lock()
		defer r.lock.Unlock()
		r.log += message + "\n"
	}
	r.checker = &checker{Options: options, state: newState(options)}
	return r
}

func (r *rig) then(next checkFunc) {
	r.lock.Lock()
	defer r.lock.Unlock()
	r.next = next
}

func (r *rig) get(path string) *httptest.ResponseRecorder {
	answer := httptest.NewRecorder()
	guarded(r.routes(true), &net.TCPAddr{IP: net.IPv6loopback}).ServeHTTP(answer, httptest.NewRequest(http.MethodGet, "http://localhost"+path, nil))
	return answer
}

// metric returns the value of a series, written as in the text, or -1 if there is none.
func (r *rig) metric(series string) (value float64) {
	r.t.Helper()
	text, parser := r.get("/metrics").Body.String(), expfmt.NewTextParser(model.LegacyValidation)
	if _, err := parser.TextToMetricFamilies(strings.NewReader(text)); err != nil {
		r.t.Fatal(err)
	}
	_, rest, _ := strings.Cut(text, "\n"+series+" ")
	if _, err := fmt.Sscan(rest, &value); err != nil {
		return -1
	}
	return value
}

// expect holds the page, the JSON and the metrics to one story: why it is stale, or "", and whose finding is shown, or "".
func (r *rig) expect(reason, workload string) {
	r.t.Helper()
	var d struct {
		SchemaVersion int
		Stale         bool
		Status        struct{ Reason string }
		Findings      []struct{ Name string }
	}
	page, answer := r.get("/"), r.get("/report.json")
	if err := json.Unmarshal(answer.Body.Bytes(), &d); err != nil {
		r.t.Fatal(err)
	}
	stale, html := reason != "", page.Body.String()
	if d.SchemaVersion != 1 || d.Stale != stale || d.Status.Reason != reason {
		r.t.Fatalf("the JSON has %+v, want the reason %q", d, reason)
	}
	if strings.Contains(html, `id="stale"`) != stale || strings.Contains(html, "<title>Stale: ") != stale || (r.metric("squall_check_stale") == 1) != stale {
		r.t.Fatalf("the page or the metrics disagree with the reason %q", reason)
	}
	if workload == "" {
		if d.Findings != nil || page.Code != 503 || answer.Code != 503 || r.metric(`squall_findings{severity="high"}`) != -1 {
			r.t.Fatalf("with no result, the page has status %d and the JSON is %s", page.Code, answer.Body)
		}
		return
	}
	if len(d.Findings) == 0 || d.Findings[0].Name != workload || page.Code != 200 || !strings.Contains(html, "deployment/"+workload) ||
		!strings.Contains(r.get("/metrics").Body.String(), `name="`+workload+`"`) {
		r.t.Fatalf("want the finding on %s everywhere; the JSON has %+v", workload, d.Findings)
	}
}

func (r *rig) expectStatus(path string, want int) {
	r.t.Helper()
	if got := r.get(path).Code; got != want {
		r.t.Errorf("%s has status %d, want %d", path, got, want)
	}
}
