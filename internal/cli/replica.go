package cli

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"
	"unicode"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/squall-k8s/squall/internal/finding"
	"github.com/squall-k8s/squall/internal/replica"
	"github.com/squall-k8s/squall/internal/report"
)

type replicaOptions struct {
	replica.Options
	output
	channel string
	// lagSeverity is higher for a limit that the user set than for the default.
	lagSeverity finding.Severity
}

func (a *app) replicaCommand() *cobra.Command {
	var options replicaOptions
	cmd := &cobra.Command{
		Use:   "replica [REPLICA_URL] --source URL",
		Short: "Tell whether a MySQL or PostgreSQL replica can still catch up",
		Long: `Tell whether a MySQL or PostgreSQL replica can still catch up with its source, and how much margin is left.
It only reads, and connects only to the URLs that you give: mysql://, postgres:// or postgresql://.

States:
  healthy        it follows the source, within --max-lag
  lagging        it follows, but is further behind (medium; high if you give --max-lag; low if it is set to delay)
  can-resume     it is stopped, and the source has all that it needs (high)
  blocked        the same, but a fault must be mended first (high)
  needs-rebuild  the source has dropped what it needs, or their histories differ (critical)
  unknown        a grant or some evidence is lacking (exit 3, or high if it is stopped)

A PostgreSQL standby that is shut down is judged by its slot: give --source and --slot.

Credentials come from SQUALL_REPLICA_USER and SQUALL_REPLICA_PASSWORD, SQUALL_SOURCE_USER and
SQUALL_SOURCE_PASSWORD, or else from where the client finds them: ~/.my.cnf and MYSQL_PWD, or PGUSER,
PGPASSWORD, ~/.pgpass and service files. The user needs REPLICATION CLIENT, or pg_monitor.
TLS is set in the URL, as in ?ssl-mode=VERIFY_CA&ssl-ca=FILE or ?sslmode=verify-full&sslrootcert=FILE.`,
		Example: a.examples("replica mysql://monitor@db-1 --source mysql://monitor@db-0",
			"replica --replica postgres://127.0.0.1:5433 --source postgres://127.0.0.1:5432 --max-lag 30s -o json",
			"replica --source postgres://db-0 --slot db_1"),
		Args:              options.validate,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE:              func(cmd *cobra.Command, _ []string) error { return a.runReplica(cmd.Context(), &options) },
	}
	flags := cmd.Flags()
	flags.StringVar(&options.Replica, "replica", "", "the replica's `URL`")
	flags.StringVar(&options.Source, "source", "", "the `URL` of the server that it replicates from; without it, little can be known")
	flags.StringVar(&options.Slot, "slot", "", "for a PostgreSQL standby that is shut down: the `NAME` of its slot on the source")
	flags.StringVar(&options.channel, "channel", "", "for MySQL: judge only the channel with this `NAME`")
	flags.DurationVar(&options.MaxLag, "max-lag", time.Minute, "the most that a healthy replica trails by")
	// The default outlasts the 5 s that a PostgreSQL standby waits between tries to connect.
	flags.DurationVar(&options.Watch, "watch", 6*time.Second, "how long to watch a replica that is behind or not connected, to see if it moves")
	flags.DurationVar(&options.Timeout, "timeout", 10*time.Second, "when to give up on a connection or a query")
	options.format = addFormat(cmd)
	options.failOn = addChoice(cmd, "fail-on", "", finding.High.String(), finding.SeverityNames(), "exit 1 on a verdict at or above `SEVERITY`")
	cmd.SetFlagErrorFunc(flagErrorWithoutValue)
	return cmd
}

// flagErrorWithoutValue stands in for pflag's errors, which quote what was typed: a URL, or mysql's -pPASSWORD.
func flagErrorWithoutValue(cmd *cobra.Command, err error) error {
	cause := "a flag is not known, and is not shown as it may hold a password"
	if invalid, ok := errors.AsType[*pflag.InvalidValueError](err); ok {
		want := "want a duration such as 30s"
		if _, isChoice := invalid.GetFlag().Value.(*choice); isChoice {
			want = invalid.Unwrap().Error()
		}
		cause = "invalid value for --" + invalid.GetFlag().Name + ": " + want
	} else if missing, ok := errors.AsType[*pflag.ValueRequiredError](err); ok {
		cause = "--" + missing.GetFlag().Name + " needs a value"
	} else if unknown, ok := errors.AsType[*pflag.NotExistError](err); ok && unknown.GetSpecifiedShortnames() == "" && isFlagName(unknown.GetSpecifiedName()) {
		cause = "unknown flag: --" + unknown.GetSpecifiedName()
	}
	return fmt.Errorf("%s\nsee `%s --help`", cause, cmd.CommandPath())
}

func isFlagName(text string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool { return r != '-' && !unicode.IsLower(r) })
}

func (options *replicaOptions) validate(cmd *cobra.Command, args []string) error {
	switch {
	case len(args) > 1 || len(args) == 1 && options.Replica != "":
		return errors.New("name one replica, as an argument or with --replica\nthe source goes after --source")
	case options.MaxLag < 0 || options.Watch <= 0 || options.Timeout <= 0:
		return errors.New("--watch and --timeout must be above 0, and --max-lag not below it")
	case len(args) == 1:
		options.Replica = args[0]
	}
	if cmd.Flags().Changed("channel") {
		options.Channel = &options.channel
	}
	if options.lagSeverity = finding.Medium; cmd.Flags().Changed("max-lag") {
		options.lagSeverity = finding.High
	}
	return nil
}

func (a *app) runReplica(ctx context.Context, options *replicaOptions) error {
	result, err := replica.Check(ctx, options.Options)
	if err != nil {
		return err
	}
	if options.format.isJSON() {
		err = report.ReplicaJSON(a.Out, result, options.lagSeverity)
		for _, gap := range result.Verdicts[0].Gaps { // every channel has the same servers
			if gap.Unread() {
				a.warn("could not " + gap.Detail)
			}
		}
	} else {
		err = report.ReplicaText(a.Out, result, options.lagSeverity, a.style(false))
	}
	if err != nil {
		return err
	}
	for _, verdict := range result.Verdicts {
		if verdict.Severity(options.lagSeverity) >= options.threshold() {
			return errFindings
		}
		if verdict.Incomplete() {
			err = errIncomplete
		}
	}
	return err
}
