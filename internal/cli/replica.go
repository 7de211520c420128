package cli

import "github.com/spf13/cobra"

func (a *app) replicaCommand() *cobra.Command { return &cobra.Command{Use: "replica", Hidden: true} }
