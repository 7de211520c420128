package cli

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/squall-k8s/squall/internal/change"
)

// stsFlags are those that the sts commands share.
type stsFlags struct {
	kube                 input
	format               *choice
	config, source       string
	dryRun, yes, noPause bool
	timeout              time.Duration
	// stdinUsed says that standard input held a file, and cannot be asked.
	stdinUsed bool
}

func (f *stsFlags) add(cmd *cobra.Command) {
	flags := cmd.Flags()
	// Of the input flags only kubectl's apply: a saved cluster cannot be changed.
	var all cobra.Command
	f.kube.addFlags(&all, "the StatefulSet's `NAMESPACE`")
	all.Flags().VisitAll(func(flag *pflag.Flag) {
		if !slices.Contains([]string{"filename", "demo", "all-namespaces"}, flag.Name) {
			flags.AddFlag(flag)
		}
	})
	f.format = addFormat(cmd)
	flags.BoolVar(&f.dryRun, "dry-run", false, "show the plan, and change nothing")
	flags.BoolVarP(&f.yes, "yes", "y", false, "go ahead without asking")
	addPositiveDuration(flags, &f.timeout, "timeout", change.DefaultTimings().Expansion, "how long the claims get to grow")
	addConfigFlag(cmd, &f.config)
}

func (f *stsFlags) addOwnerFlags(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&f.noPause, "no-pause", false, "do not pause an Argo CD, Flux or operator owner")
	cmd.Flags().StringVar(&f.source, "source", "", "a `FILE` with what Argo CD or Flux would apply, to show that it has the change already")
}

func statefulSetName(arg string) string {
	kind, name, qualified := strings.Cut(arg, "/")
	if kind = strings.TrimSuffix(strings.ToLower(kind), ".apps"); qualified && slices.Contains([]string{"sts", "statefulset", "statefulsets"}, kind) {
		return name
	}
	return arg
}

func oneStatefulSet(cmd *cobra.Command, args []string) error {
	if len(args) != 1 {
		return fmt.Errorf("%s takes the name of one StatefulSet\n%s", nameOf(cmd), seeHelp(cmd))
	}
	if len(validation.IsDNS1123Subdomain(statefulSetName(args[0]))) > 0 {
		return fmt.Errorf("%q is not the name of a StatefulSet\nwrite NAME or statefulset/NAME, and give the namespace with -n", args[0])
	}
	return nil
}
