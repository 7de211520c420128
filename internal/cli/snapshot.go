package cli

import (
	"github.com/spf13/cobra"

	"github.com/squall-k8s/squall/internal/source/snapshot"
)

func (a *app) snapshotCommand() *cobra.Command {
	var in input
	cmd := &cobra.Command{
		Use:   "snapshot",
		Short: "Save what squall reads from a cluster, with no secrets",
		Long: `Write what squall reads from a cluster to standard output, as one JSON file. It gives the same findings as
the cluster, and holds no Secrets. Of ConfigMaps, environment values, arguments and probes it keeps only
the hosts and ports that they name.

Exit status: 0 saved; 2 nothing was saved; 3 saved, but part of the cluster could not be read.` + inputHelp,
		Example:           a.examples("snapshot > cluster.json", "snapshot -f must-gather.tar.gz > cluster.json", "check -f cluster.json"),
		Args:              noArguments,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, _ []string) error {
			saved := new(snapshot.Snapshot)
			if err := a.read(cmd.Context(), &in, saved); err != nil {
				return err
			}
			if err := saved.Write(a.Out); err != nil {
				return err
			}
			if problems := saved.Coverage().Problems(); len(problems) > 0 {
				a.warnUnread(problems)
				return errIncomplete
			}
			return nil
		},
	}
	in.addFlags(cmd, "read this `NAMESPACE` if the whole cluster is forbidden")
	return cmd
}
