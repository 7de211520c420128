package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"slices"
	"sync"
	"time"

	"github.com/spf13/cobra"

	"github.com/squall-k8s/squall/internal/check"
	"github.com/squall-k8s/squall/internal/report"
	"github.com/squall-k8s/squall/internal/serve"
	"github.com/squall-k8s/squall/internal/source/dump"
	"github.com/squall-k8s/squall/internal/source/tree"
	"github.com/squall-k8s/squall/internal/userfile"
)

type serveOptions struct {
	checkInput
	listen, metricsListen string
	interval, timeout     time.Duration
	mostSeries            int
}

func (a *app) serveCommand() *cobra.Command {
	var options serveOptions
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Check on a schedule, and serve the report and Prometheus metrics",
		Long: `Run check again and again, reading the cluster, the files and the config anew each time, and serve:

  /             the HTML report
  /report.json  its JSON
  /metrics      Prometheus metrics
  /healthz      200 while the process is sound
  /readyz       200 once the first check has ended, whatever its result

After a check that fails or cannot read everything, the last good result stays, and is marked as stale.
There is no login, so the report is on loopback unless --listen says otherwise.

Exit status: 0 a signal has stopped it; 2 it could not start, or rendering passed its limit of memory.` + inputHelp + `
In a pod with no kubeconfig, serve reads that pod's cluster with its service account.`,
		Example:           a.examples("serve --demo", "serve --interval 1m --baseline known.json", "serve --metrics-listen :9090"),
		Args:              noArguments,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE:              func(cmd *cobra.Command, _ []string) error { return a.runServe(cmd.Context(), &options) },
	}
	options.addFlags(cmd)
	flags := cmd.Flags()
	flags.Lookup("filename").Usage = "read a saved cluster or manifests from `PATH`: a file, directory, archive, chart or kustomization (repeatable)"
	flags.Lookup("baseline").Usage = "accept the findings in `FILE`, the JSON of an earlier check, so that only new ones count"
	flags.StringVar(&options.listen, "listen", "127.0.0.1:8080", "serve everything on this `HOST:PORT`")
	flags.StringVar(&options.metricsListen, "metrics-listen", "", "also serve /metrics, /healthz and /readyz, but not the report, on this `HOST:PORT`")
	addPositiveDuration(flags, &options.interval, "interval", 5*time.Minute, "the time from the start of one check to the next")
	addPositiveDuration(flags, &options.timeout, "timeout", 5*time.Minute, "when to give up on a check")
	flags.IntVar(&options.mostSeries, "max-series", 1000, "give only the worst `N` findings a series of squall_finding")
	return cmd
}

// vetServe refuses at the start what no later check could get past. A cluster that is down is not that.
func (a *app) vetServe(options *serveOptions) error {
	if options.mostSeries < 0 {
		return errors.New("--max-series must not be negative")
	}
	for _, path := range slices.Concat(options.files, options.with, options.values) {
		info, err := os.Stat(path)
		if path == dump.Stdin || err == nil && !info.IsDir() && !info.Mode().IsRegular() {
			return fmt.Errorf("serve reads its input anew for each check, and %s can be read only once\nsave it to a file", path)
		} else if err != nil {
			return userfile.Unreadable(path, err)
		}
	}
	if err := options.vetCompanions(); err != nil {
		return err
	}
	if _, err := options.settings(); err != nil {
		return err
	}
	if _, err := a.readBaseline(options.baseline); err != nil || !options.live() {
		return err
	}
	_, _, err := options.restConfig()
	return err
}

func listen(ctx context.Context, flag, address string) (net.Listener, error) {
	// An empty address or port would be any port, and the first on every interface.
	if _, port, err := net.SplitHostPort(address); err != nil || port == "" {
		return nil, fmt.Errorf("%s %q: want HOST:PORT, such as 127.0.0.1:8080, or :8080 for every interface", flag, address)
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", address)
	if failure, ok := errors.AsType[*net.OpError](err); ok {
		return nil, fmt.Errorf("cannot listen on %s: %w\nchoose another address with %s", address, failure.Err, flag)
	}
	return listener, err
}

func (a *app) runServe(ctx context.Context, options *serveOptions) (err error) {
	if err := a.vetServe(options); err != nil {
		return err
	}
	ctx, stop := untilInterrupted(ctx, 0, "")
	defer stop()
	options.transport = new(heldTransport)
	var logging sync.Mutex
	server := serve.Options{
		Interval: options.interval, Timeout: options.timeout, MostSeries: options.mostSeries, Fatal: tree.ErrRunaway,
		Style: report.Style{Program: a.program, Dir: a.style(false).Dir, Version: currentVersion().Version},
		Check: func(ctx context.Context) ([]*check.Report, error) {
			return a.silent().checkAll(ctx, &options.checkInput, true)
		},
		Log: func(message string) {
			logging.Lock()
			defer logging.Unlock()
			a.warn(message)
		},
	}
	if server.Listener, err = listen(ctx, "--listen", options.listen); err != nil {
		return err
	}
	defer server.Listener.Close()
	if options.metricsListen != "" {
		if server.MetricsListener, err = listen(ctx, "--metrics-listen", options.metricsListen); err != nil {
			return err
		}
	}
	a.warn(fmt.Sprintf("serving the report at http://%s/", server.Listener.Addr()))
	if !serve.IsLoopback(server.Listener.Addr()) {
		a.warn("it has no login, and tells whoever can reach it where the cluster is weak")
	}
	if server.MetricsListener != nil {
		a.warn(fmt.Sprintf("serving metrics at http://%s/metrics", server.MetricsListener.Addr()))
	}
	return serve.Run(ctx, server)
}

// silent is for work that must not draw a line of progress.
func (a *app) silent() *app {
	quiet := *a
	quiet.Err = io.Discard
	return &quiet
}
