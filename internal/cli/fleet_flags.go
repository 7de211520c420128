package cli

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"k8s.io/cli-runtime/pkg/genericclioptions"

	"github.com/squall-k8s/squall/internal/spelling"
)

// contextFlag is --context. Kubectl's would take the last of several, and say nothing of the others.
type contextFlag struct {
	names []string
	// first is where kubectl's flags look for it.
	first      *string
	repeatable bool
}

func (c *contextFlag) String() string { return strings.Join(c.names, ",") }
func (c *contextFlag) Type() string   { return "string" }

func (c *contextFlag) Set(name string) error {
	switch {
	case slices.Contains(c.names, name):
		return nil
	case len(c.names) > 0 && !c.repeatable:
		return fmt.Errorf("it is %q already, and only check takes several contexts", c.names[0])
	}
	c.names = append(c.names, name)
	*c.first = c.names[0]
	return nil
}

func (options *checkOptions) addFleetFlags(cmd *cobra.Command) {
	options.contexts.repeatable = true
	cmd.Flags().Lookup("context").Usage = "use the kubeconfig context `NAME` (repeatable)"
	cmd.Flags().BoolVar(&options.allContexts, "all-contexts", false, "check every context of the kubeconfig")
	notTogether(cmd, "all-contexts", "context")
}

// vetFleet refuses what speaks of one cluster. A token, above all, must not be sent to the others.
func (options *checkOptions) vetFleet() error {
	kube := options.kube
	for _, flag := range []struct {
		name  string
		given bool
	}{
		{"-f", len(options.files) > 0}, {"--demo", options.demo}, {"--with", len(options.with) > 0}, {"--topology", options.topology != ""},
		{"--values", len(options.values) > 0}, {"--set", len(options.set) > 0},
		{"--metrics", len(options.metrics) > 0}, {"--etcd-backups", options.etcdBackups != etcdBackupsInput{}},
		{"--server", *kube.APIServer != ""}, {"--cluster", *kube.ClusterName != ""}, {"--user", *kube.AuthInfoName != ""}, {"--token", *kube.BearerToken != ""},
	} {
		if flag.given {
			return fmt.Errorf("%s is for one cluster, and cannot go with several contexts\ncheck that cluster by itself", flag.name)
		}
	}
	return options.vetCompanions()
}

// fleetContexts returns the names in order. A misspelt one is the user's mistake, and no cluster that is down.
func (options *checkOptions) fleetContexts() ([]string, error) {
	raw, err := options.kube.ToRawKubeConfigLoader().RawConfig()
	if err != nil {
		return nil, fmt.Errorf("load kubeconfig: %w", withoutLogins(err))
	}
	known := slices.DeleteFunc(slices.Sorted(maps.Keys(raw.Contexts)), func(name string) bool { return name == "" })
	if len(known) == 0 {
		return nil, errors.New("no cluster to read: the kubeconfig has no contexts\nname another with --kubeconfig")
	} else if options.allContexts {
		return known, nil
	}
	for _, name := range options.contexts.names {
		if !slices.Contains(known, name) {
			return nil, fmt.Errorf("the kubeconfig has no context %q\n%s", name, spelling.Suggest(name, known))
		}
	}
	return slices.Sorted(slices.Values(options.contexts.names)), nil
}

// inContext returns the same flags for one context. ConfigFlags holds locks, so it is copied by field.
func (in modelInput) inContext(name string) *modelInput {
	k := in.kube
	in.kube = &genericclioptions.ConfigFlags{
		Context: &name, KubeConfig: k.KubeConfig, Namespace: k.Namespace, APIServer: k.APIServer, ClusterName: k.ClusterName, Timeout: k.Timeout, DisableCompression: k.DisableCompression,
		TLSServerName: k.TLSServerName, Insecure: k.Insecure, CAFile: k.CAFile, CertFile: k.CertFile, KeyFile: k.KeyFile,
		Impersonate: k.Impersonate, ImpersonateUID: k.ImpersonateUID, ImpersonateGroup: k.ImpersonateGroup, ImpersonateUserExtra: k.ImpersonateUserExtra,
	}
	return &in
}
