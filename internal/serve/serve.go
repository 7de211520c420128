package serve

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/squall-k8s/squall/internal/check"
	"github.com/squall-k8s/squall/internal/report"
)

// Options say what to check, how often, and where to serve it.
type Options struct {
	// Check reads the input anew, and returns narrated reports. Whoever can see the report can see its error.
	Check             func(context.Context) ([]*check.Report, error)
	Interval, Timeout time.Duration
	// Fatal is an error of Check that the process must not outlive, so Run returns it.
	Fatal error
	// MostSeries bounds the series of squall_finding.
	MostSeries int
	Style      report.Style
	// Listener gets every path. MetricsListener, if set, gets only metrics and health.
	Listener, MetricsListener net.Listener
	// Log is told of each check that is not complete, and of the next that is.
	Log func(message string)
}

// shutdownGrace is how long the requests under way get, well within the 30 s that a pod has.
const shutdownGrace = 5 * time.Second

// Run serves until ctx ends, which is no error, and closes the listeners.
func Run(ctx context.Context, options Options) error {
	c := &checker{Options: &options, state: newState(&options)}
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error { return serveOn(ctx, options.Listener, c.routes(true)) })
	if options.MetricsListener != nil {
		group.Go(func() error { return serveOn(ctx, options.MetricsListener, c.routes(false)) })
	}
	group.Go(func() error { return c.loop(ctx) })
	return group.Wait()
}

func serveOn(ctx context.Context, listener net.Listener, routes http.Handler) error {
	server := &http.Server{
		Handler: guarded(routes, listener.Addr()), DisableGeneralOptionsHandler: true, MaxHeaderBytes: 64 << 10,
		ReadHeaderTimeout: 10 * time.Second, ReadTimeout: 30 * time.Second, IdleTimeout: 2 * time.Minute,
		// A large cluster's page has megabytes, and may go through a port-forward.
		WriteTimeout: 2 * time.Minute,
	}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	select {
	case err := <-failed:
		return fmt.Errorf("serve on %s: %w", listener.Addr(), errors.Join(err, server.Close()))
	case <-ctx.Done():
	}
	grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), shutdownGrace)
	defer cancel()
	if server.Shutdown(grace) != nil {
		_ = server.Close() // a slow client is no reason to fail
	}
	<-failed
	return nil
}
