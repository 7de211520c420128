package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/squall-k8s/squall/internal/admit"
	"github.com/squall-k8s/squall/internal/backup/coverage"
	"github.com/squall-k8s/squall/internal/cluster"
	"github.com/squall-k8s/squall/internal/config"
	"github.com/squall-k8s/squall/internal/declared"
	"github.com/squall-k8s/squall/internal/object"
	"github.com/squall-k8s/squall/internal/plan"
	"github.com/squall-k8s/squall/internal/source/tree"
	"github.com/squall-k8s/squall/internal/spelling"
)

// modelInput is the flags of commands that build a model and report on it.
type modelInput struct {
	input
	config, topology  string
	with, values, set []string
	fetch             bool
}

func (in *modelInput) addFlags(cmd *cobra.Command) {
	in.input.addFlags(cmd, "report on this `NAMESPACE` only; manifests that name none go there")
	flags := cmd.Flags()
	flags.Lookup("filename").Usage = "read a saved cluster or manifests from `PATH`: a file, directory, archive, chart, kustomization or - (repeatable)"
	addConfigFlag(cmd, &in.config)
	flags.StringArrayVar(&in.with, "with", nil, "lay the manifests in `PATH` over the cluster, and roll them out (repeatable)")
	flags.StringVar(&in.topology, "topology", "", "with no cluster, judge on `ZONESxNODES`[,cpu=N][,memory=N] (default 3x2)")
	flags.StringArrayVar(&in.values, "values", nil, "give a chart the values in `FILE` (repeatable)")
	flags.StringArrayVar(&in.set, "set", nil, "give a chart a value, as `KEY=VALUE` (repeatable)")
	flags.BoolVar(&in.fetch, "fetch", false, "download remote charts and bases, and cache them")
}

func addConfigFlag(cmd *cobra.Command, path *string) {
	cmd.Flags().StringVar(path, "config", "", "read settings from `FILE` (default "+config.DefaultPath+", if it exists)")
}

// model is one environment's cluster.
type model struct {
	plan.Model
	environment string
	unused      []tree.UnusedValue
	// today is the cluster without the change of --with, or nil.
	today *cluster.Cluster
	// objects is the cluster as it was read, and is nil for manifests alone.
	objects *object.Set
	// written is set for a dump with no running pods, which is judged as manifests but for its backups.
	written *object.Set
}

var errWithNoCluster = errors.New("--with needs a live or saved cluster, and -f names only manifests\nto judge manifests together, give -f for each")

// load reads the input and builds its models. With no cluster, pods are put on the targets as far as they can be.
// With errNoNamespace it returns the models too.
func (a *app) load(ctx context.Context, in *modelInput, targets ...string) (models []model, err error) {
	settings, err := in.settings()
	if err != nil {
		return nil, err
	}
	if len(in.files) == 0 {
		set := new(object.Set)
		if err := a.read(ctx, &in.input, set); err != nil {
			return nil, err
		}
		return a.loadCluster(ctx, in, settings, set)
	}
	environments, err := a.render(ctx, in, in.files, settings, a.treeOptions(in, "", len(in.with) == 0))
	if err != nil {
		return nil, err
	}
	if first := environments[0].Sink; len(environments) == 1 && first.Running() {
		return a.loadCluster(ctx, in, settings, first.Saved())
	} else if first.Running() {
		return nil, severalEnvironments(environments, func(e tree.Environment[*admit.Input]) string { return e.Name })
	} else if len(in.with) > 0 {
		return nil, errWithNoCluster
	}
	for _, environment := range environments {
		if err := holdsObjects(in.files, environment.Sink); err != nil {
			return nil, err
		}
		imagined, err := plan.Imagine(environment.Sink, settings, time.Now(), targets...)
		if err != nil {
			return nil, err
		}
		models = append(models, model{Model: imagined, environment: environment.Name, unused: environment.Unused})
		if set := environment.Sink.Set(); coverage.Recorded(set) {
			models[len(models)-1].written = set
		}
	}
	return models, checkNamespace(models, in.namespace())
}

func (in *modelInput) settings() (declared.Settings, error) {
	settings, err := config.Load(in.config)
	if err == nil && in.topology != "" {
		if settings.Topology, err = declared.ParseTopology(in.topology); err != nil {
			err = fmt.Errorf("--topology %s: %w", in.topology, err)
		}
	}
	return settings, err
}

// treeOptions says how to render. With takesValues, --values and --set go to the charts.
func (a *app) treeOptions(in *modelInput, version string, takesValues bool) tree.Options {
	options := tree.Options{Namespace: in.namespace(), KubeVersion: version, Fetch: in.fetch, CacheDir: cacheDir(), Stdin: a.In}
	if takesValues {
		options.Values, options.Set = in.values, in.set
	}
	return options
}

func (a *app) render(ctx context.Context, in *modelInput, paths []string, settings declared.Settings, options tree.Options) ([]tree.Environment[*admit.Input], error) {
	progress := a.newProgress()
	defer progress.clear()
	progress.show("reading " + strings.Join(paths, ", "))
	return tree.Read(ctx, paths, options, func() *admit.Input { return admit.NewInput(settings.Profiles, in.namespace()) })
}

// holdsObjects keeps input that gave nothing at all from passing for a cluster with no faults.
func holdsObjects(paths []string, sink *admit.Input) error {
	problems := sink.Coverage().Problems()
	for kind := range object.KindCount {
		if sink.Coverage().Listed(kind) {
			return nil
		}
	}
	if len(problems) == 0 || slices.ContainsFunc(problems, func(p object.Problem) bool { return p.Deployer != "" }) {
		return nil // it has objects, of kinds that have no bearing on failure
	}
	return errors.New(strings.Join(append([]string{"nothing could be read from " + strings.Join(paths, ", ")}, problemLines(problems)...), "\n"))
}

func (in *modelInput) buildCluster(set *object.Set, settings declared.Settings) (*cluster.Cluster, error) {
	switch {
	case in.topology != "":
		return nil, errors.New("--topology is for manifests alone; a cluster has its own nodes")
	case len(in.with) == 0 && len(in.files) == 0 && len(in.values)+len(in.set) > 0:
		return nil, errors.New("--values and --set go to a chart; name one with -f or --with")
	}
	return cluster.Build(set, settings)
}

func (a *app) loadCluster(ctx context.Context, in *modelInput, settings declared.Settings, set *object.Set) ([]model, error) {
	c, err := in.buildCluster(set, settings)
	if err != nil {
		return nil, err
	}
	m := model{Model: plan.Model{Cluster: c}, objects: set}
	if len(in.with) > 0 {
		environments, err := a.render(ctx, in, in.with, settings, a.treeOptions(in, c.Version, true))
		if err != nil {
			return nil, err
		}
		if len(environments) > 1 {
			return nil, severalEnvironments(environments, func(e tree.Environment[*admit.Input]) string { return e.Name })
		}
		if err := holdsObjects(in.with, environments[0].Sink); err != nil {
			return nil, err
		}
		if m.Model, err = plan.Overlay(environments[0].Sink, set, c); err != nil {
			return nil, err
		}
		m.today, m.unused = c, environments[0].Unused
	}
	return []model{m}, checkNamespace([]model{m}, in.namespace())
}

func severalEnvironments[T any](environments []T, name func(T) string) error {
	names := make([]string, len(environments))
	for i, environment := range environments {
		names[i] = name(environment)
	}
	return fmt.Errorf("the input describes several clusters: %s\nname the directory of one", strings.Join(names, ", "))
}

var errNoNamespace = errors.New("nothing was read from namespace")

// checkNamespace keeps a misspelt namespace from passing for one with no faults.
func checkNamespace(models []model, namespace string) error {
	if namespace == "" {
		return nil
	}
	known := []string{""}
	for _, m := range models {
		for name := range m.NamespaceAnnotations {
			known = append(known, name)
		}
		for i := range m.Workloads {
			known = append(known, m.Workloads[i].Namespace)
		}
		for _, problem := range m.Problems {
			if known = append(known, problem.Except); m.Imagined() {
				return nil // it may be in the part that was not rendered
			}
		}
	}
	if slices.Contains(known, namespace) {
		return nil
	}
	slices.Sort(known)
	return fmt.Errorf("%w %q\n%s", errNoNamespace, namespace, spelling.Suggest(namespace, slices.Compact(known)[1:]))
}
