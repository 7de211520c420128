package cli

import (
	"context"
	"fmt"
	"time"

	"github.com/spf13/pflag"

	"github.com/squall-k8s/squall/internal/backup/etcd"
	"github.com/squall-k8s/squall/internal/backup/store"
	"github.com/squall-k8s/squall/internal/rule"
)

// etcdBackupsInput is the flags that point check at the record of `backup etcd`.
type etcdBackupsInput struct {
	location string
	s3       store.S3Options
}

func (in *etcdBackupsInput) addFlags(flags *pflag.FlagSet) {
	flags.StringVar(&in.location, "etcd-backups", "", "judge etcd's snapshots by the record that backup etcd left in `FILE|DIR|s3://...`")
	addS3Flags(flags, &in.s3)
}

// read returns nil if no record was asked for.
func (in *etcdBackupsInput) read(ctx context.Context) (backups *rule.EtcdBackups, err error) {
	if in.location == "" {
		return nil, nil
	}
	place, err := store.Find(ctx, in.location, in.s3)
	if err == nil {
		backups = &rule.EtcdBackups{Source: place.String(), ReadAt: time.Now()}
		backups.Record, err = etcd.Survey(ctx, place, backups.ReadAt)
	}
	if err != nil {
		return nil, fmt.Errorf("--etcd-backups: %w", err)
	}
	return backups, nil
}
