package live

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"

	"github.com/squall-k8s/squall/internal/object"
	"github.com/squall-k8s/squall/internal/source/snapshot"
)

// A fault answers in place of the healthy server, whose answer it is given.
type fault struct {
	answer func(w http.ResponseWriter, r *http.Request, healthy *httptest.ResponseRecorder)
	cause  string
}

func status(code int, retryAfter string) fault {
	return fault{func(w http.ResponseWriter, r *http.Request, _ *httptest.ResponseRecorder) {
		w.Header().Set("Retry-After", retryAfter)
		refuse(code, metav1.StatusReasonUnknown)(w, r)
	}, "HTTP status " + strconv.Itoa(code)}
}

// half sends that much of the answer, and then does what it is given.
func half(cause string, then func(*http.Request)) fault {
	return fault{func(w http.ResponseWriter, r *http.Request, healthy *httptest.ResponseRecorder) {
		w.Header().Set("Content-Type", healthy.Header().Get("Content-Type"))
		_, _ = w.Write(healthy.Body.Next(healthy.Body.Len() / 2))
		w.(http.Flusher).Flush()
		then(r)
	}, cause}
}

func faults() map[string]fault {
	hang, drop := func(r *http.Request) { <-r.Context().Done() }, func(*http.Request) { panic(http.ErrAbortHandler) }
	return map[string]fault{
		"throttles":              status(http.StatusTooManyRequests, ""),
		"throttles with a delay": status(http.StatusTooManyRequests, "2"),
		"fails":                  status(http.StatusInternalServerError, ""),
		"is unavailable":         status(http.StatusServiceUnavailable, "0"),
		"times out":              status(http.StatusGatewayTimeout, "1"),
		"never answers":          {func(_ http.ResponseWriter, r *http.Request, _ *httptest.ResponseRecorder) { hang(r) }, "timed out"},
		"hangs up":               {func(_ http.ResponseWriter, r *http.Request, _ *httptest.ResponseRecorder) { drop(r) }, "dropped"},
		"stalls in the body":     half("timed out", hang),
		"drops in the body":      half("dropped", drop),
		"cuts the body":          half("the answer is not", func(*http.Request) {}),
		"sends a web page": {func(w http.ResponseWriter, _ *http.Request, _ *httptest.ResponseRecorder) {
			fmt.Fprint(w, "<html>hunter2</html>")
		}, "the answer is not"},
		"dribbles": {func(w http.ResponseWriter, r *http.Request, _ *httptest.ResponseRecorder) {
			for {
				fmt.Fprint(w, " ")
				w.(http.Flusher).Flush()
				select {
				case <-r.Context().Done():
					return
				case <-time.After(time.Second):
				}
			}
		}, "timed out"},
	}
}

const (
	settingsPath = "/apis/longhorn.io/v1beta2/settings"
	forever      = 24 * time.Hour
)

func healthyCluster() routes {
	return routes{
		podsPath: pagedPods(pageSize + 1), "/apis": groups("longhorn.io/v1beta2"),
		"/apis/longhorn.io/v1beta2": answerJSON(`{"groupVersion":"longhorn.io/v1beta2","resources":[{"name":"settings","kind":"Setting","verbs":["list","create"]}]}`),
		settingsPath:                answerJSON(`{"kind":"SettingList","items":[{"metadata":{"name":"` + object.LonghornNodeDownSetting + `"},"value":"do-nothing"}]}`),
	}
}

// afflicted has the fault in the requests that match, from the first of them and for some time.
func afflicted(t *testing.T, f fault, lasts time.Duration, matches func(*http.Request) bool) *rest.Config {
	healthy, since := healthyCluster().handler(t), sync.OnceValue(time.Now)
	return listen(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if !matches(r) || time.Since(since()) >= lasts {
			healthy(w, r)
			return
		}
		answer := httptest.NewRecorder()
		healthy(answer, r)
		f.answer(w, r, answer)
	}))
}

func at(path string) func(*http.Request) bool {
	return func(r *http.Request) bool { return r.URL.Path == path }
}

func secondPage(r *http.Request) bool { return r.FormValue("continue") != "" }

func everyList(r *http.Request) bool { return r.URL.Path != "/version" }

// outcome is what a read gave, and how long it took on the clock of synctest.
type outcome struct {
	saved string
	took  time.Duration
	err   error
}

func readFrom(t *testing.T, server func(*testing.T) *rest.Config) (o outcome) {
	synctest.Test(t, func(t *testing.T) {
		var text bytes.Buffer
		start, saved := time.Now(), new(snapshot.Snapshot)
		o.err = Read(t.Context(), server(t), Options{}, saved)
		o.took = time.Since(start)
		saved.Coverage().SawTime(start.Add(forever))
		if err := saved.Write(&text); err != nil {
			t.Fatal(err)
		}
		o.saved = text.String()
	})
	return o
}

func (o outcome) header() string {
	header, _, _ := strings.Cut(o.saved, "\n")
	return header
}

func readHealthy(t *testing.T) outcome {
	o := readFrom(t, func(t *testing.T) *rest.Config { return serve(t, healthyCluster()) })
	if o.err != nil || o.took != 0 || !strings.Contains(o.header(), `"problems":[]`) || strings.Count(o.saved, "\n") != pageSize+4 {
		t.Fatalf("a healthy server gives %s after %v: %v", o.header(), o.took, o.err)
	}
	return o
}

func TestAPassingFaultLeavesNoTrace(t *testing.T) {
	want := readHealthy(t)
	for name, f := range faults() {
		for place, matches := range map[string]func(*http.Request) bool{
			"version": at("/version"), "groups": at("/apis"), "a group": at("/apis/longhorn.io/v1beta2"),
			"a custom kind": at(settingsPath), "second page": secondPage, "every list": everyList,
		} {
			got := readFrom(t, func(t *testing.T) *rest.Config { return afflicted(t, f, 25*time.Second, matches) })
			if got.err != nil || got.saved != want.saved || got.took == 0 {
				t.Errorf("%s at %s: after %v, error %v and %s", name, place, got.took, got.err, got.header())
			}
		}
	}
}

func TestALastingFaultEndsAndIsNamed(t *testing.T) {
	for name, f := range faults() {
		for source, matches := range map[string]func(*http.Request) bool{
			"pods": secondPage, "settings.longhorn.io": at(settingsPath), "API discovery": at("/apis"),
			"limitranges": at("/api/v1/limitranges"), "nodes": everyList, "connect to": at("/version"),
		} {
			got := readFrom(t, func(t *testing.T) *rest.Config { return afflicted(t, f, forever, matches) })
			said, longest := got.header(), 2*time.Minute
			if got.err != nil {
				said = got.err.Error()
			} else {
				_, said, _ = strings.Cut(said, `"problems"`)
			}
			if name == "dribbles" {
				longest = 3 * time.Minute
			}
			if !strings.Contains(said, source) || !strings.Contains(said, f.cause) || strings.Contains(said, "hunter2") || got.took > longest {
				t.Errorf("%s at %s: after %v, %s", name, source, got.took, said)
			}
		}
	}
}

func TestRetryAfterIsHeeded(t *testing.T) {
	for header, want := range map[string]time.Duration{"45": 45 * time.Second, "Sat, 01 Jan 2000 00:00:07 GMT": 7 * time.Second, "3600": 0, "99999999999999": 0} {
		got := readFrom(t, func(t *testing.T) *rest.Config {
			return afflicted(t, status(http.StatusTooManyRequests, header), time.Second, secondPage)
		})
		if got.took != want || strings.Contains(got.header(), "429") != (want == 0) {
			t.Errorf("Retry-After %s: after %v, %s", header, got.took, got.header())
		}
	}
}

func TestAShortTimeoutEndsAReadSoon(t *testing.T) {
	got := readFrom(t, func(t *testing.T) *rest.Config {
		config := afflicted(t, faults()["never answers"], forever, secondPage)
		config.Timeout = time.Second
		return config
	})
	if got.took > 4*time.Second || !strings.Contains(got.header(), "timed out") {
		t.Errorf("after %v, %s", got.took, got.header())
	}
}

func TestOnlyAServerThatWasReachedIsWaitedFor(t *testing.T) {
	refusing := func(after time.Duration) func(*testing.T) *rest.Config {
		return func(t *testing.T) *rest.Config {
			config, start := serve(t, healthyCluster()), time.Now()
			transport := config.Transport.(*http.Transport)
			dial, dialled := transport.DialContext, new(atomic.Bool)
			transport.DisableKeepAlives, transport.DialContext = true, func(ctx context.Context, network, address string) (net.Conn, error) {
				if (dialled.Swap(true) || after == forever) && time.Since(start) < after {
					return nil, &net.OpError{Op: "dial", Err: syscall.ECONNREFUSED}
				}
				return dial(ctx, network, address)
			}
			return config
		}
	}
	if got := readFrom(t, refusing(20*time.Second)); got.saved != readHealthy(t).saved {
		t.Errorf("a restart gives %s: %v", got.header(), got.err)
	}
	if got := readFrom(t, refusing(forever)); got.took != 0 || got.err == nil || !strings.Contains(got.err.Error(), "refused") {
		t.Errorf("a closed port gives %v after %v", got.err, got.took)
	}
}

func TestAGroupThatIsDownCostsLittle(t *testing.T) {
	got := readFrom(t, func(t *testing.T) *rest.Config {
		return serve(t, routes{"/apis": groups("metrics.k8s.io/v1beta1"), "/apis/metrics.k8s.io/v1beta1": refuse(http.StatusServiceUnavailable, "")})
	})
	if got.took > 2*patienceWithOthers || !strings.Contains(got.header(), "API group metrics.k8s.io/v1beta1") {
		t.Errorf("after %v, %s", got.took, got.header())
	}
}

func TestTheEndOfTheContextStopsAReadAtOnce(t *testing.T) {
	const deadline = 1300 * time.Millisecond
	for name, f := range faults() {
		for _, matches := range []func(*http.Request) bool{at("/version"), at("/apis"), everyList} {
			synctest.Test(t, func(t *testing.T) {
				ctx, cancel := context.WithTimeout(t.Context(), deadline)
				defer cancel()
				start := time.Now()
				if err := Read(ctx, afflicted(t, f, forever, matches), Options{}, new(object.Set)); !errors.Is(err, context.DeadlineExceeded) || time.Since(start) != deadline {
					t.Errorf("%s: %v after %v", name, err, time.Since(start))
				}
			})
		}
	}
}

// abandoned serves a list that has one good page and then fails, and after that the true one.
func abandoned(first string, second, then http.HandlerFunc) http.HandlerFunc {
	var requests atomic.Int32
	return func(w http.ResponseWriter, r *http.Request) {
		[]http.HandlerFunc{answerJSON(first), second, then}[min(requests.Add(1)-1, 2)](w, r)
	}
}

func TestNothingIsLeftOfAnAbandonedList(t *testing.T) {
	const pods = `{"apiVersion":"v1","kind":"PodList","metadata":{"continue":"x"},"items":[{"metadata":{"name":"deleted","namespace":"shop"},"spec":{"containers":[{"name":"a"}]}}]}`
	const settings = `{"kind":"SettingList","metadata":{"continue":"x"},"items":[{"metadata":{"name":"odd"},"value":[]}]}`
	expired := refuse(http.StatusGone, metav1.StatusReasonExpired)
	for name, second := range map[string]http.HandlerFunc{"expires": expired, "repeats": answerJSON(pods)} {
		server := func(t *testing.T) *rest.Config {
			cluster := healthyCluster()
			cluster[podsPath], cluster[settingsPath] = abandoned(pods, second, cluster[podsPath]), abandoned(settings, expired, cluster[settingsPath])
			return serve(t, cluster)
		}
		if got := readFrom(t, server); got.saved != readHealthy(t).saved {
			t.Errorf("a token that %s gives %s, and the deleted pod: %t", name, got.header(), strings.Contains(got.saved, "deleted"))
		}
		set := new(object.Set)
		if err := Read(t.Context(), server(t), Options{}, set); err != nil || slices.ContainsFunc(set.Pods(), func(p *object.Pod) bool { return p.Name == "deleted" }) {
			t.Errorf("a token that %s leaves the deleted pod: %v", name, err)
		}
	}
}

func TestAListWithNoEnd(t *testing.T) {
	for cause, next := range map[error]func(int) int{errCircle: func(n int) int { return (n + 1) % 3 }, errEndless: func(n int) int { return n + 1 }} {
		read(t, routes{podsPath: func(w http.ResponseWriter, r *http.Request) {
			n, _ := strconv.Atoi(r.FormValue("continue"))
			answerJSON(fmt.Sprintf(`{"apiVersion":"v1","kind":"PodList","metadata":{"continue":"%d"}}`, next(n)))(w, r)
		}}, Options{}, object.Problem{Source: "pods", Cause: describe(cause), Affects: "pods"})
	}
}
