package cli

import "github.com/spf13/cobra"

func (a *app) backupCoverageCommand() *cobra.Command {
	return &cobra.Command{Use: "coverage", Hidden: true}
}
