package cli

import (
	"context"
	"errors"
	"time"

	"github.com/spf13/cobra"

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
		Use:   "replica [URL] --source URL",
		Short: "Tell whether a MySQL or PostgreSQL replica can still catch up",
		Long: `Tell whether a MySQL or PostgreSQL replica can still catch up with its source, and how much margin is left.
It only reads, and connects only to the URLs that you give: mysql://, postgres:// or postgresql://.

States:
  healthy        it follows the source, within --max-lag
  lagging        it follows, but is further behind (medium; high if you give --max-lag)
  can-resume     it is stopped, and the source has all that it needs (high)
  blocked        the same, but a fault must be mended first (high)
  needs-rebuild  the source has dropped what it needs, or their histories differ (critical)
  unknown        a grant or some evidence is lacking (high if it is stopped)

A PostgreSQL standby that is shut down is judged by its slot: give --source and --slot.

Credentials come from SQUALL_REPLICA_USER and SQUALL_REPLICA_PASSWORD, SQUALL_SOURCE_USER and
SQUALL_SOURCE_PASSWORD, or else from where the client finds them: ~/.my.cnf and MYSQL_PWD, or PGUSER,
PGPASSWORD, ~/.pgpass and service files. The user needs REPLICATION CLIENT, or pg_monitor.
TLS is set in the URL, as in ?ssl-mode=VERIFY_CA&ssl-ca=FILE or ?sslmode=verify-full&sslrootcert=FILE.

Exit status: 0 nothing is at or above --fail-on; 1 something is; 2 the replica could not be judged;
3 nothing is, but a state is unknown or a server could not be read.`,
		Example: a.examples("replica mysql://monitor@db-1 --source mysql://monitor@db-0",
			"replica --replica postgres://127.0.0.1:5433 --source postgres://127.0.0.1:5432 --max-lag 30s -o json",
			"replica --source postgres://db-0 --slot db_1"),
		Args:              options.validate,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE:              func(cmd *cobra.Command, _ []string) error { return a.runReplica(cmd.Context(), &options) },
	}
	flags := cmd.Flags()
	flags.StringVar(&options.Replica, "replica", "", "the replica's `URL`, in place of the argument")
	flags.StringVar(&options.Source, "source", "", "the `URL` of the server that it replicates from; without it, little can be known")
	flags.StringVar(&options.Slot, "slot", "", "for a PostgreSQL standby that is shut down: the `NAME` of its slot on the source")
	flags.StringVar(&options.channel, "channel", "", "for MySQL: judge only the channel with this `NAME`")
	addDuration(flags, &options.MaxLag, "max-lag", time.Minute, "the most that a healthy replica trails by")
	// The default outlasts the 5 s that a PostgreSQL standby waits between tries to connect.
	addPositiveDuration(flags, &options.Watch, "watch", 6*time.Second, "how long to watch a replica that is behind or not connected, to see if it moves")
	addPositiveDuration(flags, &options.Timeout, "timeout", 10*time.Second, "when to give up on a connection or a query")
	options.format = addFormat(cmd)
	options.failOn = addChoice(cmd, "fail-on", "", finding.High.String(), finding.SeverityNames(), "exit 1 on a verdict at or above `SEVERITY`")
	return cmd
}

func (options *replicaOptions) validate(cmd *cobra.Command, args []string) error {
	switch {
	case len(args) > 1 || len(args) == 1 && options.Replica != "":
		return errors.New("name one replica, as an argument or with --replica\nthe source goes after --source")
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
