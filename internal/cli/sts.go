package cli

import "github.com/spf13/cobra"

func (a *app) stsCommand() *cobra.Command { return &cobra.Command{Use: "sts", Hidden: true} }
