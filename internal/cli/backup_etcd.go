package cli

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/squall-k8s/squall/internal/backup/etcd"
	"github.com/squall-k8s/squall/internal/backup/record"
	"github.com/squall-k8s/squall/internal/backup/store"
	"github.com/squall-k8s/squall/internal/report"
)

const s3Help = `

For s3://, the keys come from AWS_ACCESS_KEY_ID, AWS_SECRET_ACCESS_KEY and AWS_SESSION_TOKEN, or from the
AWS_PROFILE in ~/.aws/credentials.`

func (a *app) backupEtcdCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "etcd",
		Short: "Save snapshots of etcd, and prove that they restore",
		Example: a.examples("backup etcd save /var/backups/etcd/ --endpoints https://10.0.0.2:2379 --cacert ca.crt --cert client.crt --key client.key",
			"backup etcd verify /var/backups/etcd/ --rpo 7h", "check --etcd-backups /var/backups/etcd/"),
	}
	return withSubcommands(cmd, a.etcdSaveCommand(), a.etcdVerifyCommand())
}

func addS3Flags(flags *pflag.FlagSet, options *store.S3Options) {
	flags.StringVar(&options.Endpoint, "s3-endpoint", "", "the `URL` of the server for s3:// (default $AWS_ENDPOINT_URL_S3, $AWS_ENDPOINT_URL, or Amazon's)")
	flags.StringVar(&options.Region, "s3-region", "", "the `REGION` for s3:// (default $AWS_REGION, or the bucket's)")
	flags.StringVar(&options.CACert, "s3-cacert", "", "trust the authorities in this PEM `FILE` for s3:// (default $AWS_CA_BUNDLE)")
}

// etcdStorage is the flags that save and verify share.
type etcdStorage struct {
	format   *choice
	s3       store.S3Options
	record   string
	noRecord bool
}

func (s *etcdStorage) addFlags(cmd *cobra.Command) {
	s.format = addFormat(cmd)
	addS3Flags(cmd.Flags(), &s.s3)
	cmd.Flags().StringVar(&s.record, "record", "", "keep the record in this `FILE|DIR|s3://...`; squall's own snapshots have one beside them as well")
	cmd.Flags().BoolVar(&s.noRecord, "no-record", false, "leave no record")
	notTogether(cmd, "record", "no-record")
}

// ledgers returns the one beside the snapshots, and then that of --record if it is another.
func (s *etcdStorage) ledgers(snapshots store.Store) ([]etcd.Ledger, error) {
	ledgers := []etcd.Ledger{etcd.LedgerBeside(snapshots)}
	if s.record == "" {
		return ledgers, nil
	}
	place, err := store.Destination(s.record, false, s.s3)
	if err != nil {
		return nil, fmt.Errorf("--record: %w", err)
	}
	if own := etcd.LedgerAt(place, snapshots); own.String() != ledgers[0].String() {
		ledgers = append(ledgers, own)
	}
	return ledgers, nil
}

// noteSnapshots returns where the record now is, or "". Keys that may only write, or only read, are common, so it is an error
// only if the record of --record cannot be kept.
func (a *app) noteSnapshots(ctx context.Context, s *etcdStorage, ledgers []etcd.Ledger, entries []record.Snapshot) (where string, err error) {
	if s.noRecord {
		return "", nil
	}
	for i, ledger := range ledgers {
		switch err := ledger.Note(ctx, entries...); {
		case err == nil && len(entries) > 0:
			where = ledger.String()
		case err == nil:
		case s.record != "" && i == len(ledgers)-1:
			return "", fmt.Errorf("keep the record: %w", err)
		case s.record == "":
			a.warn(fmt.Sprintf("left no record, so check and --keep will not know of this: %v\n--record keeps one elsewhere, and --no-record keeps none", err))
		}
	}
	return where, nil
}

func (p *progress) ofSnapshot(step etcd.Step, name string, done, total int64) {
	if p.width > 0 {
		p.show(report.EtcdProgress(step, name, done, total))
	}
}

func oneLocation(what string) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if len(args) != 1 {
			return fmt.Errorf("%s takes one %s: a file, a directory or s3://BUCKET/PREFIX\n%s", nameOf(cmd), what, seeHelp(cmd))
		}
		return nil
	}
}
