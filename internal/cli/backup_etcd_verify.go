package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/squall-k8s/squall/internal/backup/etcd"
	"github.com/squall-k8s/squall/internal/backup/record"
	"github.com/squall-k8s/squall/internal/backup/store"
	"github.com/squall-k8s/squall/internal/report"
)

type etcdVerifyOptions struct {
	etcd.VerifyOptions
	etcdStorage
	timeout time.Duration
	all     bool
}

func (a *app) etcdVerifyCommand() *cobra.Command {
	options := etcdVerifyOptions{VerifyOptions: etcd.VerifyOptions{MaxBytes: etcd.DefaultMaxBytes}}
	cmd := &cobra.Command{
		Use:   "verify SOURCE",
		Short: "Restore a stored snapshot, boot it and read it back",
		Long: `Restore a stored snapshot in a private temporary directory, boot etcd on it with no listener, and read back every
key. Tell its revision, its age, its objects by kind, whether its Secrets need a key, and how to restore it.

SOURCE is a file, a directory or s3://BUCKET/PREFIX. Of many snapshots, it tries the newest first and names the
newest that restores. They may come from any tool and from etcd 3.4 to 3.7, and be packed with gzip, zstd, bzip2,
xz, zip or tar. It leaves a record beside them for ` + "`check --etcd-backups` and for `save --keep`." + s3Help + `

Exit status: 0 the newest snapshot restores; 1 it is damaged, there is none, or it is older than --rpo;
2 the verification could not be done.`,
		Example: a.examples("backup etcd verify before-upgrade.db", "backup etcd verify s3://backups/prod/ --rpo 7h",
			"backup etcd verify /var/lib/rancher/k3s/server/db/snapshots --rpo 13h --record /var/lib/squall/"),
		Args: oneLocation("source"),
		RunE: func(cmd *cobra.Command, args []string) error {
			return a.runEtcdVerify(cmd.Context(), args[0], &options)
		},
	}
	options.addFlags(cmd)
	flags := cmd.Flags()
	addPositiveDuration(flags, &options.RPO, "rpo", 0, "exit 1 if the newest snapshot that restores is older than this, such as 7h or 2d")
	flags.Func("max-size", "refuse a snapshot that unpacks to more than `SIZE` (default 16Gi)", func(text string) error {
		size, err := resource.ParseQuantity(text)
		if options.MaxBytes = size.Value(); err != nil || options.MaxBytes < 1<<20 {
			return errors.New("want a size of at least 1Mi, such as 32Gi")
		}
		return nil
	})
	flags.StringVar(&options.Cluster, "cluster", "", "where clusters share a place, verify the one with this `TAG` in its snapshots' names")
	flags.BoolVar(&options.SkipHashCheck, "skip-hash-check", false, "accept a file with no hash, such as a copy of member/snap/db; a wrong hash still fails")
	flags.StringVar(&options.TempDir, "temp-dir", "", "restore in this `DIR`, which needs room for twice the snapshot (default $TMPDIR)")
	addDuration(flags, &options.timeout, "timeout", 2*time.Hour, "how long the whole verification may take; 0 waits for ever")
	flags.BoolVar(&options.all, "all", false, "in text, list every kind of object")
	return cmd
}

func (a *app) runEtcdVerify(ctx context.Context, source string, options *etcdVerifyOptions) error {
	ctx, stop := untilInterrupted(ctx, options.timeout, "--timeout")
	defer stop()
	place, err := store.Find(ctx, source, options.s3)
	if err != nil {
		return err
	} else if options.Cluster != "" && place.Name != "" {
		return fmt.Errorf("--cluster chooses among the snapshots of a directory or a prefix, and %s is one file", place)
	}
	ledgers, err := options.ledgers(place.Store)
	if err != nil {
		return err
	}
	options.Known, _ = etcd.Known(ctx, ledgers) // it only helps with dates, and an error is told of afterwards
	progress := a.newProgress()
	options.Progress = progress.ofSnapshot
	verification, err := etcd.Verify(ctx, place, options.VerifyOptions)
	if progress.clear(); err != nil {
		return fmt.Errorf("%w\nthis says nothing of whether the snapshot is good", cmp.Or(context.Cause(ctx), err))
	}
	result := report.EtcdVerification{Verification: verification, S3: options.s3}
	// --keep needs the record beside squall's snapshots. Another tool's directory need not be written to.
	if len(ledgers) > 1 && !slices.ContainsFunc(verification.Entries(), func(s record.Snapshot) bool { return s.Cluster != "" }) {
		ledgers = ledgers[1:]
	}
	var unnoted error
	result.Record, unnoted = a.noteSnapshots(ctx, &options.etcdStorage, ledgers, verification.Entries())
	if options.format.isJSON() {
		err = result.JSON(a.Out)
	} else {
		err = result.Text(a.Out, a.style(options.all))
	}
	if err = errors.Join(err, unnoted); err == nil && !verification.Passed() {
		return errFindings
	}
	return err
}
