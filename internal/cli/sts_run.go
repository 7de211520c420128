package cli

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"

	"github.com/spf13/cobra"
	"golang.org/x/term"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/squall-k8s/squall/internal/change"
	"github.com/squall-k8s/squall/internal/config"
	"github.com/squall-k8s/squall/internal/report"
)

// stsSession is one sts command's connection to its cluster and its user.
type stsSession struct {
	*app
	flags   *stsFlags
	changer *change.Changer
	words   report.Sts
}

// stsConnect also completes the request's namespace.
func (a *app) stsConnect(cmd *cobra.Command, flags *stsFlags, request change.Request) (*stsSession, change.Request, error) {
	settings, err := config.Load(flags.config)
	if err != nil {
		return nil, request, err
	}
	restConfig, namespace, err := flags.kube.restConfig()
	if err != nil {
		// Its advice to try -f or --demo is for the commands that read.
		cause, _, _ := strings.Cut(err.Error(), ", -f for a saved cluster")
		return nil, request, errors.New(cause)
	}
	request.Namespace = cmp.Or(request.Namespace, namespace)
	timings := change.DefaultTimings()
	timings.Expansion = flags.timeout
	s := &stsSession{app: a, flags: flags, words: report.Sts{Style: a.style(true)}}
	for _, name := range []string{"kubeconfig", "context", "cluster", "user", "as"} {
		if flag := cmd.Flag(name); flag.Changed {
			s.words.Connection = append(s.words.Connection, "--"+name, flag.Value.String())
		}
	}
	if s.changer, err = change.New(restConfig, settings.Profiles, timings); err != nil {
		return nil, request, err
	}
	s.changer.Progress = func(event change.Event) { fmt.Fprintln(a.Err, s.words.Event(event)) }
	return s, request, nil
}

func unchanged(request change.Request, err error) error {
	cause, next, _ := strings.Cut(err.Error(), "\n")
	return fmt.Errorf("statefulset %s/%s: %s; nothing was changed\n%s", request.Namespace, request.Name, cause, next)
}

func (a *app) stsChange(cmd *cobra.Command, flags *stsFlags, request change.Request) error {
	ctx := cmd.Context()
	s, request, err := a.stsConnect(cmd, flags, request)
	if err != nil {
		return err
	}
	request.NoPause = flags.noPause
	if flags.source != "" {
		if request.Source, err = a.readStatefulSet(ctx, flags.source, request.Namespace, request.Name); err != nil {
			return err
		}
		request.Source.SetNamespace(request.Namespace)
		flags.stdinUsed = flags.stdinUsed || flags.source == "-"
	}

	// If the journal may not be read, the plan names that right with all the others that are missing.
	pending, err := s.changer.Pending(ctx, request.Namespace, request.Name)
	switch {
	case err != nil && !apierrors.IsForbidden(err):
		return unchanged(request, err)
	case pending != nil && pending.Plan.Request.Same(request):
		return s.resume(ctx, pending, false)
	case pending != nil:
		return s.refuse(&change.Plan{Request: request}, change.Unfinished)
	}

	plan, err := s.changer.Plan(ctx, request)
	if err != nil {
		return unchanged(request, err)
	}
	if err := s.words.Plan(s.planOutput(), plan); err != nil {
		return err
	}
	switch {
	case len(plan.Refusals) > 0:
		return s.conclude(&change.Result{Plan: plan, Outcome: change.Refused})
	case plan.Idle():
		return s.conclude(&change.Result{Plan: plan, Outcome: change.Unchanged})
	}
	return s.carryOut(ctx, plan, func(ctx context.Context) *change.Result { return s.changer.Apply(ctx, plan) })
}

func (s *stsSession) resume(ctx context.Context, pending *change.Pending, abort bool) error {
	if err := s.words.Pending(s.planOutput(), pending, abort); err != nil {
		return err
	}
	return s.carryOut(ctx, pending.Plan, func(ctx context.Context) *change.Result { return s.changer.Resume(ctx, pending, abort) })
}

// planOutput keeps standard output for the one JSON document, and still shows a person what is being asked.
func (s *stsSession) planOutput() io.Writer {
	switch {
	case !s.flags.format.isJSON():
		return s.Out
	case s.flags.yes || s.flags.dryRun || !s.attended():
		return io.Discard
	}
	return s.Err
}

func (s *stsSession) attended() bool {
	file, ok := s.In.(*os.File)
	return ok && !s.flags.stdinUsed && term.IsTerminal(int(file.Fd()))
}

func (s *stsSession) carryOut(ctx context.Context, plan *change.Plan, act func(context.Context) *change.Result) error {
	switch {
	case s.flags.dryRun:
		return s.conclude(&change.Result{Plan: plan, Outcome: change.Planned})
	case s.flags.yes:
	case !s.attended():
		return s.refuse(plan, change.NeedsConfirmation)
	default:
		fmt.Fprint(s.Err, "\nGo ahead? [y/N] ")
		answer, _ := bufio.NewReader(s.In).ReadString('\n') // no answer is no
		if !slices.Contains([]string{"y", "yes"}, strings.ToLower(strings.TrimSpace(answer))) {
			return s.refuse(plan, change.Declined)
		}
	}
	// Neither a signal nor a closed terminal or pipe may end the process while the pods have no owner.
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	brokenPipes := make(chan os.Signal, 1)
	signal.Notify(brokenPipes, syscall.SIGPIPE)
	defer signal.Stop(brokenPipes)
	return s.conclude(act(ctx))
}

func (s *stsSession) refuse(plan *change.Plan, cause change.Cause) error {
	plan.Refusals = append(plan.Refusals, change.Reason{Cause: cause})
	return s.conclude(&change.Result{Plan: plan, Outcome: change.Refused})
}

func (s *stsSession) conclude(result *change.Result) error {
	write := s.words.Result
	if s.flags.format.isJSON() {
		write = s.words.JSON
	}
	err := write(s.Out, result)
	if problem := s.words.Problem(result); problem != "" {
		return errors.New(problem)
	} else if err == nil && result.Flawed() {
		return errFindings
	}
	return err
}
