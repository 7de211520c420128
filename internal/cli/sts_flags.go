package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/squall-k8s/squall/internal/change"
	"github.com/squall-k8s/squall/internal/config"
	"github.com/squall-k8s/squall/internal/source/dump"
	"github.com/squall-k8s/squall/internal/source/render"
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
	f.kube.addFlags(&all, "the StatefulSet's namespace")
	all.Flags().VisitAll(func(flag *pflag.Flag) {
		if !slices.Contains([]string{"filename", "demo", "all-namespaces"}, flag.Name) {
			flags.AddFlag(flag)
		}
	})
	f.format = addFormat(cmd)
	flags.BoolVar(&f.dryRun, "dry-run", false, "show the plan, and change nothing")
	flags.BoolVarP(&f.yes, "yes", "y", false, "go ahead without asking")
	flags.DurationVar(&f.timeout, "timeout", change.DefaultTimings().Expansion, "how long the claims get to grow")
	flags.StringVar(&f.config, "config", "", "read operators' profiles from `FILE` (default "+config.DefaultPath+", if it exists)")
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
		return fmt.Errorf("%s takes the name of one StatefulSet\nsee `%s --help`", cmd.Name(), cmd.CommandPath())
	}
	if len(validation.IsDNS1123Subdomain(statefulSetName(args[0]))) > 0 {
		return fmt.Errorf("%q is not the name of a StatefulSet\nwrite NAME or statefulset/NAME, and give the namespace with -n", args[0])
	}
	return nil
}

// readStatefulSet returns the one StatefulSet in a file that has the namespace and the name, where those are not empty.
func (a *app) readStatefulSet(ctx context.Context, path, namespace, name string) (*unstructured.Unstructured, error) {
	var text []byte
	var err error
	if path != dump.Stdin {
		text, err = render.ReadFile(path)
	} else if text, err = io.ReadAll(io.LimitReader(a.In, dump.MaxObjectBytes+1)); len(text) > dump.MaxObjectBytes {
		err = fmt.Errorf("standard input is larger than %d MiB", dump.MaxObjectBytes>>20)
	} else {
		path = "standard input"
	}
	if err != nil {
		return nil, err
	}
	file := dump.Parse(ctx, path, text)
	if len(file.Problems) > 0 {
		return nil, errors.New(strings.Join(problemLines(file.Problems), "\n"))
	}
	var found []dump.Document
	var others []string
	for _, d := range file.Documents {
		if d.Kind != "StatefulSet" || d.APIVersion != appsv1.SchemeGroupVersion.String() {
			continue
		}
		if others = append(others, d.String()); cmp.Or(name, d.Name) == d.Name && (namespace == "" || cmp.Or(d.Namespace, namespace) == namespace) {
			found = append(found, d)
		}
	}
	switch {
	case len(others) == 0:
		return nil, fmt.Errorf("%s holds no StatefulSet of apps/v1", path)
	case len(found) == 0:
		return nil, fmt.Errorf("%s holds no StatefulSet %s/%s, only %s", path, cmp.Or(namespace, "*"), cmp.Or(name, "*"), strings.Join(others, ", "))
	case len(found) > 1:
		return nil, fmt.Errorf("%s holds %s\nsay which with NAME and -n", path, strings.Join(others, ", "))
	}
	d, whole := found[0], new(unstructured.Unstructured)
	// Unlike those of the API server, this error quotes no value.
	if err = d.Decode(new(appsv1.StatefulSet)); err == nil && len(validation.IsDNS1123Subdomain(d.Name)) > 0 {
		err = errors.New("it has no valid name")
	} else if err == nil && whole.UnmarshalJSON(d.JSON) != nil {
		err = errors.New("it is not valid JSON")
	}
	if err != nil {
		return nil, fmt.Errorf("%s:%d: %s: %w", path, d.Origin.Line, d, err)
	}
	return whole, nil
}
