// Package live reads a running cluster through its API server, and cannot write to it.
package live

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"sync/atomic"
	"time"

	"github.com/go-json-experiment/json"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/version"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/rest"

	"github.com/squall-k8s/squall/internal/object"
	"github.com/squall-k8s/squall/internal/workers"
)

// Options say how to read a cluster.
type Options struct {
	// Namespace is read in place of the whole cluster for any kind where that is forbidden.
	Namespace string
	// HelmReleases lets ReadWhole list the Secrets in which Helm keeps its releases, and no others.
	HelmReleases bool
	// Progress, if set, is called from several goroutines with the number of objects read so far.
	Progress func(objects int)
}

const (
	// parallelLists keeps a busy API server's share of the work small.
	parallelLists = 4
	// defaultTimeout bounds each request, as the API server itself does.
	defaultTimeout = time.Minute
	// defaultSilence ends a request sooner if nothing comes. Kubernetes' own objective for a whole list is 30 s.
	defaultSilence = 30 * time.Second
)

// Read adds the cluster's objects to sink. A request that fails is tried again for a while. A list that still fails
// is reported to the sink's coverage and the rest goes on. An error means that the cluster cannot be reached at all,
// or that ctx ended.
func Read(ctx context.Context, config *rest.Config, options Options, sink object.Sink) error {
	r, err := connect(ctx, config, options, sink)
	if err == nil {
		_, err = r.readKinds(ctx)
	}
	return err
}

func (r *reader) readKinds(ctx context.Context) (discovered, error) {
	lists, _ := workers.New(ctx, parallelLists)
	start := func(kind object.Kind, version string) {
		lists.Go(func() error {
			r.readKind(ctx, kind, version)
			return ctx.Err()
		})
	}
	// Pods take longest, so they go first.
	for kind := object.KindCount; kind > 0; {
		if kind--; !kind.Info().Custom {
			start(kind, kind.Info().Version)
		}
	}
	found := r.discover(ctx)
	for kind, version := range found.customVersions() {
		start(kind, version)
	}
	return found, cmp.Or(lists.Wait(), ctx.Err())
}

func connect(ctx context.Context, config *rest.Config, options Options, sink object.Sink) (*reader, error) {
	config = rest.CopyConfig(config)
	silence := cmp.Or(config.Timeout, defaultSilence)
	config.Timeout = cmp.Or(config.Timeout, defaultTimeout)
	config.Wrap(func(next http.RoundTripper) http.RoundTripper {
		return readOnly{watched{next, silence}, options.HelmReleases}
	})
	config.QPS = -1 // parallelLists is the limit
	config.WarningHandler = rest.NoWarnings{}
	client, err := discovery.NewDiscoveryClientForConfig(config)
	r := &reader{client: client, options: options, sink: sink}
	if err == nil {
		err = r.readVersion(ctx)
	}
	if err != nil {
		return nil, fmt.Errorf("connect to %s: %w", withoutPassword(config.Host), cmp.Or(ctx.Err(), causeOf(err)))
	}
	sink.Coverage().SawTime(time.Now())
	return r, nil
}

type reader struct {
	client  *discovery.DiscoveryClient
	options Options
	sink    object.Sink
	objects atomic.Int64
	// wasted sums the time of the requests that were given up.
	wasted atomic.Int64
}

// readVersion does without a version that the user may not read.
func (r *reader) readVersion(ctx context.Context) error {
	// A server that was never reached is more likely mistyped than restarting.
	ifReached := func(err error) time.Duration {
		if _, never := errors.AsType[unreachable](err); never {
			return 0
		}
		return patienceWith(err)
	}
	err := r.persist(ctx, ifReached, func(ctx context.Context) error {
		body, err := r.client.RESTClient().Get().AbsPath("/version").Do(ctx).Raw()
		var info version.Info
		if err == nil && json.Unmarshal(body, &info) != nil {
			return garbled("that of an API server")
		}
		r.sink.Coverage().SetServerVersion(info.GitVersion)
		return err
	})
	if statusOf(err) != 0 && patienceWith(err) == 0 {
		return nil
	}
	return err
}

func (r *reader) readKind(ctx context.Context, kind object.Kind, version string) {
	// The Lease only refines a time by seconds.
	optional := kind.Optional() || kind == object.Leases
	var last error
	problem, failed := r.listOrNarrow(kind.String(), kind.Info().Namespaced && kind != object.Leases, func(namespace string) error {
		if kind == object.Leases {
			namespace = metav1.NamespaceSystem
		}
		last = r.list(ctx, kind, version, namespace)
		return last
	})
	// A user may have no rights to an optional kind. A server that fails to list it would give another answer next time.
	if withheld := last == nil || apierrors.IsForbidden(last) || apierrors.IsNotFound(last); failed && (!optional || !withheld) {
		r.sink.Coverage().Report(problem)
	}
}

// listOrNarrow falls back on the user's own namespace where the whole cluster is forbidden.
func (r *reader) listOrNarrow(resource string, namespaced bool, list func(namespace string) error) (problem object.Problem, failed bool) {
	err := list(metav1.NamespaceAll)
	if err == nil {
		return problem, false
	}
	problem = object.Problem{Source: resource, Cause: describe(err), Affects: resource}
	if apierrors.IsForbidden(err) && namespaced && r.options.Namespace != "" && list(r.options.Namespace) == nil {
		problem.Cause, problem.Except = "forbidden to list outside namespace "+r.options.Namespace, r.options.Namespace
	}
	return problem, true
}

func withoutPassword(host string) string {
	if parsed, err := url.Parse(host); err == nil {
		return parsed.Redacted()
	}
	return host
}
