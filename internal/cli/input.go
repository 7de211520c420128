package cli

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"k8s.io/cli-runtime/pkg/genericclioptions"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/squall-k8s/squall/internal/demo"
	"github.com/squall-k8s/squall/internal/object"
	"github.com/squall-k8s/squall/internal/source/dump"
	"github.com/squall-k8s/squall/internal/source/live"
)

const inputHelp = `

With no -f or --demo, the cluster is the current kubeconfig context. All of kubectl's connection flags work,
such as --server, --token, --as and --request-timeout.`

// input is the flags that say which cluster to read.
type input struct {
	files []string
	demo  bool
	kube  *genericclioptions.ConfigFlags
	// contexts has each --context. Only a command that checks a fleet takes more than one.
	contexts contextFlag
	// transport is set by a command that reads again and again.
	transport *heldTransport
}

func (in *input) addFlags(cmd *cobra.Command, namespaceHelp string) {
	flags := cmd.Flags()
	flags.StringArrayVarP(&in.files, "filename", "f", nil, "read a saved cluster from `PATH`: a file, directory, archive or - (repeatable)")
	flags.BoolVar(&in.demo, "demo", false, "read the built-in example cluster")
	notTogether(cmd, "filename", "demo")

	in.kube = genericclioptions.NewConfigFlags(false)
	kubeFlags := pflag.NewFlagSet("kubectl", pflag.ContinueOnError)
	in.kube.AddFlags(kubeFlags)
	// People type this one out of habit, and it is what squall does anyway.
	kubeFlags.BoolP("all-namespaces", "A", true, "")
	kubeFlags.VisitAll(func(flag *pflag.Flag) { flag.Hidden = true })
	for name, usage := range map[string]string{"namespace": namespaceHelp, "context": "use the kubeconfig context `NAME`", "kubeconfig": "use this kubeconfig `FILE`"} {
		kubeFlags.Lookup(name).Hidden, kubeFlags.Lookup(name).Usage = false, usage
	}
	in.contexts.first = in.kube.Context
	kubeFlags.Lookup("context").Value = &in.contexts
	flags.AddFlagSet(kubeFlags)
}

func (in *input) namespace() string { return *in.kube.Namespace }

func (in *input) live() bool { return !in.demo && len(in.files) == 0 }

// read fills sink, and fails if it ends up with no word on pods.
func (a *app) read(ctx context.Context, in *input, sink object.Sink) error {
	err := a.readAny(ctx, in, sink, func(ctx context.Context, config *rest.Config, options live.Options) error {
		return live.Read(ctx, config, options, sink)
	})
	if err != nil || sink.Coverage().Listed(object.Pods) {
		return err
	}
	return in.noPods(sink.Coverage().Problems())
}

// readAny fills sink with whatever there is, and leaves a live cluster to readLive.
func (a *app) readAny(ctx context.Context, in *input, sink object.Sink, readLive func(context.Context, *rest.Config, live.Options) error) error {
	progress := a.newProgress()
	defer progress.clear()
	switch {
	case in.demo:
		return dump.Read(ctx, []string{dump.Stdin}, demo.Cluster(), sink)
	case len(in.files) > 0:
		progress.show("reading " + strings.Join(in.files, ", "))
		return dump.Read(ctx, in.files, a.In, sink)
	}
	restConfig, namespace, err := in.restConfig()
	if err != nil {
		return err
	}
	progress.show("reading the cluster")
	if in.transport != nil {
		restConfig.Wrap(in.transport.hold)
	}
	restConfig.Wrap(func(next http.RoundTripper) http.RoundTripper { return noEcho{next} })
	return readLive(ctx, restConfig, live.Options{
		Namespace: namespace,
		Progress:  func(objects int) { progress.show(fmt.Sprintf("reading the cluster: %d objects", objects)) },
	})
}

func (in *input) noPods(problems []object.Problem) error {
	lines := []string{"no Pods were read, so there is nothing to judge"}
	if len(in.files) == 0 {
		problems = slices.DeleteFunc(problems, func(p object.Problem) bool { return p.Affects != object.Pods.String() })
	} else if len(problems) == 0 {
		lines = []string{"no Pods in " + strings.Join(in.files, ", ") + ", so there is nothing to judge", "a snapshot is of a running cluster; `check -f` takes manifests as they are"}
	}
	return errors.New(strings.Join(append(lines, problemLines(problems)...), "\n"))
}

func problemLines(problems []object.Problem) (lines []string) {
	const mostShown = 20
	for _, problem := range problems[:min(len(problems), mostShown)] {
		lines = append(lines, problem.Where()+": "+problem.Cause)
	}
	if slices.ContainsFunc(problems, func(p object.Problem) bool { return p.Cause == live.Forbidden }) {
		lines = append(lines, "if your rights cover one namespace, name it with -n")
	}
	return lines
}

// restConfig refuses kubectl's last resort, localhost:8080, where the user never pointed.
func (in *input) restConfig() (*rest.Config, string, error) {
	loader := in.kube.ToRawKubeConfigLoader()
	raw, rawErr := loader.RawConfig()
	// In a pod, client-go would read the pod's own cluster under that context's name.
	if entry := raw.Contexts[*in.kube.Context]; entry != nil && raw.Clusters[entry.Cluster] == nil && *in.kube.APIServer == "" && *in.kube.ClusterName == "" {
		return nil, "", fmt.Errorf("load kubeconfig: context %q names the cluster %q, which is not in it", *in.kube.Context, entry.Cluster)
	}
	restConfig, err := loader.ClientConfig()
	if err != nil && !clientcmd.IsEmptyConfig(err) {
		return nil, "", fmt.Errorf("load kubeconfig: %w", withoutLogins(err))
	}
	named := err == nil && (restConfig.Host != clientcmd.ClusterDefaults.Server || *in.kube.APIServer != "")
	if err == nil && rawErr == nil {
		for _, entry := range raw.Clusters {
			named = named || entry.Server == restConfig.Host
		}
	}
	if !named {
		return nil, "", errors.New("no cluster to read: there is no current kubeconfig context\nuse --kubeconfig or --context, -f for a saved cluster, or --demo to try squall")
	}
	restConfig.UserAgent = "squall/" + currentVersion().Version
	namespace, _, err := loader.Namespace()
	if err != nil {
		return nil, "", fmt.Errorf("load kubeconfig: %w", err)
	}
	return restConfig, namespace, nil
}

// cacheDir is where remote charts and bases are kept, or "" if the user has no such place.
func cacheDir() string {
	dir, err := os.UserCacheDir()
	if err != nil {
		return ""
	}
	return filepath.Join(dir, "squall")
}
