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

	"golang.org/x/sync/errgroup"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/rest"

	"github.com/squall-k8s/squall/internal/object"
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
)

// Read adds the cluster's objects to sink. A list that fails is reported to the sink's coverage and the rest
// goes on. An error means that the cluster cannot be reached at all, or that ctx ended.
func Read(ctx context.Context, config *rest.Config, options Options, sink object.Sink) error {
	client, err := connect(config, options)
	if err != nil {
		return err
	}
	r := &reader{client: client.RESTClient(), options: options, sink: sink}
	version, err := client.ServerVersionWithContext(ctx)
	switch {
	case err == nil:
		sink.Coverage().SetServerVersion(version.GitVersion)
	case apierrors.IsUnauthorized(err) || !errors.As(err, new(apierrors.APIStatus)):
		return fmt.Errorf("connect to %s: %w", withoutPassword(config.Host), err)
	}
	sink.Coverage().SawTime(time.Now())

	var lists errgroup.Group
	lists.SetLimit(parallelLists)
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
	for kind, version := range r.discover(ctx, client) {
		start(kind, version)
	}
	return cmp.Or(lists.Wait(), ctx.Err())
}

func connect(config *rest.Config, options Options) (*discovery.DiscoveryClient, error) {
	config = rest.CopyConfig(config)
	config.Wrap(func(next http.RoundTripper) http.RoundTripper { return readOnly{next, options.HelmReleases} })
	config.QPS = -1 // parallelLists is the limit
	config.WarningHandler = rest.NoWarnings{}
	if config.Timeout == 0 {
		config.Timeout = defaultTimeout
	}
	client, err := discovery.NewDiscoveryClientForConfig(config)
	if err != nil {
		return nil, fmt.Errorf("connect to %s: %w", withoutPassword(config.Host), err)
	}
	return client, nil
}

type reader struct {
	client  rest.Interface
	options Options
	sink    object.Sink
	objects atomic.Int64
}

func (r *reader) readKind(ctx context.Context, kind object.Kind, version string) {
	if kind == object.Leases {
		// The Lease only refines a time by seconds, so doing without it is not worth a report.
		_ = r.list(ctx, kind, version, metav1.NamespaceSystem)
		return
	}
	list := func(namespace string) error { return r.list(ctx, kind, version, namespace) }
	if problem, failed := r.listOrNarrow(kind.String(), kind.Info().Namespaced, list); failed && !kind.Optional() {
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

func describe(err error) string {
	switch {
	case apierrors.IsForbidden(err):
		return "forbidden to list"
	case apierrors.IsNotFound(err):
		return "not served by this cluster"
	}
	// What answers in place of an API server can say anything, and may repeat the request's credentials.
	if status, ok := errors.AsType[*apierrors.StatusError](err); ok && apierrors.IsUnexpectedServerError(err) {
		return fmt.Sprintf("list failed: HTTP status %d", status.ErrStatus.Code)
	}
	return "list failed: " + err.Error()
}

func withoutPassword(host string) string {
	if parsed, err := url.Parse(host); err == nil {
		return parsed.Redacted()
	}
	return host
}
