package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/squall-k8s/squall/internal/backup/etcd"
	"github.com/squall-k8s/squall/internal/backup/record"
	"github.com/squall-k8s/squall/internal/backup/store"
	"github.com/squall-k8s/squall/internal/report"
)

type etcdSaveOptions struct {
	etcd.SaveOptions
	etcdStorage
	keep    int
	timeout time.Duration
}

func (a *app) etcdSaveCommand() *cobra.Command {
	var options etcdSaveOptions
	etcdctl := options.etcdctlFlags()
	cmd := &cobra.Command{
		Use:   "save DEST",
		Short: "Take a snapshot from a healthy member",
		Long: `Take a snapshot from the first healthy member among --endpoints. It gets its name only once all of it has come and
its hash is right. It is a plain snapshot, which etcdutl and etcdctl restore, and only its owner can read it.

DEST is a file, a directory or s3://BUCKET/PREFIX. In a directory or prefix, squall chooses the name.

Each flag that etcdctl has too can be set by its variable, such as ETCDCTL_ENDPOINTS or ETCDCTL_PASSWORD.` + s3Help + `

Exit status: 0 saved; 2 nothing was saved, or the snapshot was saved and pruning failed.`,
		Example: a.examples("backup etcd save /var/backups/etcd/ --keep 28 --endpoints https://127.0.0.1:2379 \\\n"+
			"    --cacert /etc/kubernetes/pki/etcd/ca.crt --cert /etc/kubernetes/pki/etcd/healthcheck-client.crt \\\n"+
			"    --key /etc/kubernetes/pki/etcd/healthcheck-client.key",
			"backup etcd save before-upgrade.db", "backup etcd save s3://backups/prod/ --s3-endpoint https://minio.example.com:9000"),
		Args: oneLocation("destination"),
		RunE: func(cmd *cobra.Command, args []string) error {
			if cmd.Flags().Changed("keep") && options.keep < 1 {
				return errors.New("--keep must be at least 1\nwithout it, nothing is pruned")
			} else if err := options.complete(etcdctl); err != nil {
				return err
			}
			return a.runEtcdSave(cmd.Context(), args[0], &options)
		},
	}
	options.addFlags(cmd)
	flags := cmd.Flags()
	flags.AddFlagSet(etcdctl)
	flags.IntVar(&options.keep, "keep", 0, "after the save, remove all but the newest `N` that squall saved of this cluster, and the newest that verified")
	flags.BoolVar(&options.AllowUnhealthy, "allow-unhealthy", false, "if no member is healthy, as when quorum is lost, save from the one with the highest revision")
	flags.BoolVar(&options.Overwrite, "overwrite", false, "replace a file even if the record shows that it holds another cluster or a later revision")
	return cmd
}

func (o *etcdSaveOptions) etcdctlFlags() *pflag.FlagSet {
	flags := pflag.NewFlagSet("etcdctl", pflag.ContinueOnError)
	flags.StringSliceVar(&o.Endpoints, "endpoints", nil, "the members' client URLs, as `URL,...` in order of preference")
	flags.StringVar(&o.CACert, "cacert", "", "trust the authorities in this PEM `FILE` for etcd")
	flags.StringVar(&o.Cert, "cert", "", "present the client certificate in this PEM `FILE`")
	flags.StringVar(&o.Key, "key", "", "the PEM `FILE` with the key of --cert")
	flags.StringVar(&o.User, "user", "", "authenticate as `NAME[:PASSWORD]`")
	flags.StringVar(&o.Password, "password", "", "the `PASSWORD` of --user")
	flags.BoolVar(&o.InsecureTransport, "insecure-transport", true, "use no TLS for an endpoint with no scheme, unless a certificate is given")
	flags.BoolVar(&o.InsecureSkipVerify, "insecure-skip-tls-verify", false, "accept any certificate from etcd")
	addPositiveDuration(flags, &o.DialTimeout, "dial-timeout", 5*time.Second, "how long a member has to show that it is healthy")
	addDuration(flags, &o.timeout, "command-timeout", 0, "how long the whole save may take (default no limit)")
	addDuration(flags, &o.KeepAliveTime, "keepalive-time", 10*time.Second, "how long a connection may be silent before it is tested")
	addDuration(flags, &o.KeepAliveTimeout, "keepalive-timeout", 20*time.Second, "how long that test waits for an answer")
	return flags
}

// complete fills in from the environment what no flag has set.
func (o *etcdSaveOptions) complete(etcdctl *pflag.FlagSet) (err error) {
	etcdctl.VisitAll(func(flag *pflag.Flag) {
		variable := "ETCDCTL_" + strings.ToUpper(strings.ReplaceAll(flag.Name, "-", "_"))
		if value := strings.TrimRight(os.Getenv(variable), "\r\n"); value != "" && !flag.Changed && flag.Value.Set(value) != nil {
			err = fmt.Errorf("%s is no valid value for --%s", variable, flag.Name)
		}
	})
	for i := range o.Endpoints {
		o.Endpoints[i] = strings.TrimSuffix(strings.TrimSpace(o.Endpoints[i]), "/")
	}
	if o.Password == "" {
		o.User, o.Password, _ = strings.Cut(o.User, ":")
	}
	switch {
	case err != nil:
		return err
	case len(o.Endpoints) == 0:
		return errors.New("say where etcd is, with --endpoints or ETCDCTL_ENDPOINTS\non a control-plane node that is usually https://127.0.0.1:2379")
	case (o.Cert == "") != (o.Key == ""):
		return errors.New("--cert and --key go together\ngive both, or neither")
	}
	return nil
}

func (a *app) runEtcdSave(ctx context.Context, destination string, options *etcdSaveOptions) error {
	ctx, stop := untilInterrupted(ctx, options.timeout, "--command-timeout")
	defer stop()
	place, err := store.Destination(destination, options.keep > 0, options.s3)
	if err != nil {
		return err
	} else if options.keep > 0 && place.Name != "" {
		return fmt.Errorf("--keep needs a directory or a prefix, and %s is one file", place)
	}
	ledgers, err := options.ledgers(place.Store)
	if err != nil {
		return err
	}
	if options.Known = new(record.Record); place.Name != "" {
		// A record that cannot be read must not stop a backup. It is told of afterwards.
		options.Known, _ = etcd.Known(ctx, ledgers)
	}
	// Sweeping comes first, as what it clears may be what fills the disk.
	swept, unswept := etcd.Sweep(ctx, place)
	progress := a.newProgress()
	options.Progress = progress.ofSnapshot
	saved, err := etcd.Save(ctx, place, options.SaveOptions)
	if progress.clear(); err != nil {
		return fmt.Errorf("%w\nnothing was saved, and nothing was pruned", err)
	}
	if unswept != nil {
		a.warn("could not clear what earlier saves may have left: " + unswept.Error())
	}
	for _, warning := range report.EtcdSaveWarnings(saved) {
		a.warn(warning)
	}
	result := report.EtcdSave{Saved: saved, Swept: swept, Destination: place.String(), S3: options.s3}
	if options.keep > 0 {
		if result.Pruned, err = etcd.Prune(ctx, place.Store, saved, options.keep, ledgers); err != nil {
			err = fmt.Errorf("the snapshot was saved, but pruning stopped: %w", err)
		}
	}
	var unnoted error
	result.Record, unnoted = a.noteSnapshots(ctx, &options.etcdStorage, ledgers, []record.Snapshot{saved.Snapshot})
	if options.format.isJSON() {
		return errors.Join(result.JSON(a.Out), err, unnoted)
	}
	return errors.Join(result.Text(a.Out, a.style(false)), err, unnoted)
}
