package cli

import "github.com/spf13/cobra"

func (a *app) backupCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "backup",
		Short:   "Tell whether there is a copy of the data, and whether it restores",
		Long:    "Tell whether there is a copy of the data in volumes and in etcd, and whether it restores. None of these commands changes a cluster.",
		Example: a.examples("backup coverage", "backup etcd save /var/backups/etcd/", "backup etcd verify /var/backups/etcd/"),
	}
	return withSubcommands(cmd, a.backupCoverageCommand(), a.backupEtcdCommand())
}
