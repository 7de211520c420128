package main

import (
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/client-go/rest"

	"github.com/squall-k8s/squall/internal/change"
	"github.com/squall-k8s/squall/internal/profile"
	"github.com/squall-k8s/squall/internal/testcluster"
)

type faultKind string

const (
	// killed lets the request arrive, and then nothing more comes of the process.
	killed faultKind = "killed"
	// failing answers 503 to the request and to all like it, while the process goes on and can tidy up.
	failing faultKind = "failing"
	// lossy lets every request arrive, and loses the answer to the first of each kind and to a quarter of the rest.
	lossy faultKind = "lossy"
)

// fault is a transport that fails at one point of a run. A point is a call and how often the run has come to it.
// Polls of one object count once, since their number varies.
type fault struct {
	kind  faultKind
	point string
	next  http.RoundTripper

	mu     sync.Mutex
	points []string
	counts map[string]int
	last   string
	struck string
	lost   map[string]bool
	chance *rand.Rand
}

func (f *fault) RoundTrip(r *http.Request) (*http.Response, error) {
	call := callOf(r)
	if r.Method == http.MethodPatch && strings.HasPrefix(call, "PATCH secrets") && r.ContentLength < 500 {
		call = "heartbeat"
	}
	f.mu.Lock()
	dead := f.kind == killed && f.struck != ""
	if repeat := r.Method == http.MethodGet && call == f.last || call == "heartbeat" && f.counts[call] > 0; !repeat {
		f.counts[call]++
		point := fmt.Sprintf("%s #%d", call, f.counts[call])
		if f.points = append(f.points, point); point == f.point {
			f.struck = call
		}
	}
	if call != "heartbeat" {
		f.last = call
	}
	hit, loses := f.struck == call, f.kind == lossy && (!f.lost[call] || f.chance.IntN(4) == 0)
	f.lost[call] = true
	f.mu.Unlock()

	switch {
	case dead:
		return nil, errors.New("the process is dead")
	case hit && f.kind == failing:
		return &http.Response{StatusCode: http.StatusServiceUnavailable, Header: http.Header{}, Body: io.NopCloser(strings.NewReader("unavailable")), Request: r}, nil
	}
	response, err := f.next.RoundTrip(r)
	if err == nil && (hit || loses) {
		return nil, errors.Join(errors.New("the answer is lost"), response.Body.Close())
	}
	return response, err
}

func (d *database) changer(timings change.Timings, f *fault) *change.Changer {
	config := rest.CopyConfig(d.c.Config)
	if f != nil {
		f.counts, f.lost, f.chance = map[string]int{}, map[string]bool{}, rand.New(rand.NewPCG(1, 2))
		config.Wrap(func(next http.RoundTripper) http.RoundTripper {
			f.next = next
			return f
		})
	}
	changer, err := change.New(config, profile.Set{}, timings)
	d.must(err)
	return changer
}

// resize returns nil if it could not plan.
func (d *database) resize(changer *change.Changer, gibibytes int) *change.Result {
	request := change.Request{Namespace: d.namespace, Name: "db", Size: resource.NewQuantity(int64(gibibytes)<<30, resource.BinarySI)}
	plan, err := changer.Plan(d.t.Context(), request)
	if err != nil {
		return nil
	}
	return changer.Apply(d.t.Context(), plan)
}

func quickTimings(retry time.Duration) change.Timings {
	timings := change.DefaultTimings()
	timings.Lease, timings.Poll, timings.Retry = 500*time.Millisecond, 100*time.Millisecond, retry
	return timings
}

// testEveryFault kills a resize, and fails the API under it, at each of its requests. Each database has a Flux owner to
// pause and claims that a cascade would delete, grows by 1Gi a case, and must keep its first pods through all of them.
func testEveryFault(t *testing.T, c *testcluster.Cluster) {
	// The first worker that is ready learns the points, for all of them.
	var queue chan *fault
	var learn sync.Once
	var running sync.WaitGroup
	for worker := range 6 {
		running.Go(func() {
			t.Run(fmt.Sprint(worker), func(t *testing.T) {
				d := newDatabase(t, c, fmt.Sprint("faults-", worker))
				owner := d.owner("Kustomization", "metadata: {name: apps}\nspec: {path: ./apps}")
				d.start(2, fluxMark("kustomize", "apps"), claimsFollow)
				size := 6
				if learn.Do(func() { queue, size = d.everyFault() }); queue == nil {
					return // that worker has failed the test
				}
				for f := range queue {
					if size = d.survive(f, size); t.Failed() {
						t.Fatalf("that was %s at %s", f.kind, f.point)
					}
					d.asItWas(owner)
				}
			})
		})
	}
	running.Wait()
}

// everyFault learns the points from a sound run. It also returns the size that the database has afterwards.
func (d *database) everyFault() (queue chan *fault, size int) {
	sound, size := &fault{}, 6
	for _, f := range []*fault{sound, {kind: lossy}} {
		size++
		if result := d.resize(d.changer(quickTimings(time.Minute), f), size); result == nil || result.Outcome != change.Changed || result.Rival != nil {
			d.t.Fatalf("a run that is %q gave %+v", f.kind, result)
		}
		d.grown(fmt.Sprint(size, "Gi"))
	}
	if !slices.Contains(sound.points, deleteSet+" #1") || !slices.Contains(sound.points, createSet+" #1") {
		d.t.Fatalf("the points are %v", sound.points)
	}
	d.t.Logf("%d points: %s", len(sound.points), strings.Join(sound.points, "; "))
	queue = make(chan *fault, 2*len(sound.points))
	for _, point := range sound.points {
		queue <- &fault{kind: killed, point: point}
		queue <- &fault{kind: failing, point: point}
	}
	close(queue)
	return queue, size
}

// survive returns the size that the database has after the fault and a resume.
func (d *database) survive(f *fault, size int) int {
	// Quick heartbeats are costly, and only their own point needs them.
	timings := quickTimings(20 * time.Millisecond)
	if !strings.HasPrefix(f.point, "heartbeat") {
		timings.Lease = change.DefaultTimings().Lease
	}
	result := d.resize(d.changer(timings, f), size+1)
	journaled := d.hasJournal()
	if result != nil && !result.Exposed && d.set().DeletionTimestamp != nil {
		d.t.Error("the run said that the StatefulSet is in place")
	}
	// How often a run polls, or meets a conflict, varies. The first call of each kind does not.
	if call, first := strings.CutSuffix(f.point, " #1"); f.struck == "" && first && call != "heartbeat" {
		d.t.Error("the run never came to the point")
	}
	healthy := d.changer(quickTimings(time.Minute), nil)
	pending, err := healthy.Pending(d.t.Context(), d.namespace, "db")
	d.must(err)
	if pending != nil {
		if result = healthy.Resume(d.t.Context(), pending, false); result.Outcome != change.Changed || result.Flawed() || result.Rival != nil {
			d.t.Errorf("resume gave %+v, with %+v", result, result.Plan)
		}
	}
	// With no journal, either the run had finished or it had not begun.
	if journaled || slices.Contains(f.points, createSet+" #1") {
		size++
	}
	d.grown(fmt.Sprint(size, "Gi"))
	for _, entry := range d.set().ManagedFields {
		if entry.Manager != "deployer" && entry.Subresource != "status" {
			d.t.Errorf("%s manages fields", entry.Manager)
		}
	}
	return size
}

// BenchmarkUnownedWindow reports the time from sending the delete until all three pods are seen to be adopted.
func BenchmarkUnownedWindow(b *testing.B) {
	d := newDatabase(b, stsCluster(b), "bench")
	d.start(3)
	changer := d.changer(change.DefaultTimings(), nil)
	var windows []time.Duration
	for b.Loop() {
		result := d.resize(changer, 7+len(windows))
		if result == nil || result.Outcome != change.Changed {
			b.Fatalf("got %+v", result)
		}
		windows = append(windows, result.Unowned)
	}
	d.grown(fmt.Sprint(6+len(windows), "Gi"))
	slices.Sort(windows)
	b.ReportMetric(float64(windows[len(windows)/2].Microseconds())/1000, "median-unowned-ms")
	b.ReportMetric(float64(windows[len(windows)-1].Microseconds())/1000, "worst-unowned-ms")
}
