package cli

import "github.com/spf13/cobra"

func (a *app) backupEtcdCommand() *cobra.Command { return &cobra.Command{Use: "etcd", Hidden: true} }
