package tree

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/squall-k8s/squall/internal/object"
	"github.com/squall-k8s/squall/internal/source/dump"
	"github.com/squall-k8s/squall/internal/source/gitops"
	"github.com/squall-k8s/squall/internal/source/helm"
	"github.com/squall-k8s/squall/internal/source/render"
)

// Repository is what a repository applies, and what lies in it unapplied.
type Repository struct {
	// Environments has at least one, and none has the objects of a dead path.
	Environments []Manifests
	Dead         []DeadPath
	// Rooted says that it has a GitOps root. Without one it counts as applied whole.
	Rooted bool
	// Unjudged says why some paths could not be judged dead or alive.
	Unjudged []object.Problem
}

// DeadPath is a file of manifests that nothing applies, or the topmost directory in which nothing is applied.
type DeadPath struct {
	// Path is as the user would name it, like Origin.File.
	Path    string
	Dir     bool
	Objects int
	// Listing is the nearest kustomization file that could list it, or "".
	Listing string
}

// Gap is a reason why some or all of what a GitOps object applies is not known.
type Gap struct {
	// Of is an Application, ApplicationSet, Kustomization or HelmRelease. It is zero for what none of them applies.
	Of      render.ID
	Problem object.Problem
}

// ReadRepository is Render for drift. inCluster holds the cluster's own Applications, ApplicationSets, Flux objects
// and ConfigMaps, whole.
func ReadRepository(ctx context.Context, dir string, inCluster []dump.Document, options Options) (Repository, error) {
	return withinMemory(ctx, dir, maxRenderBytes, func(ctx context.Context) (Repository, error) {
		return readRepository(ctx, dir, inCluster, options)
	})
}

func readRepository(ctx context.Context, dir string, inCluster []dump.Document, options Options) (Repository, error) {
	r := &repositoryReading{reading: newReading(ctx, options)}
	r.inCluster = gitops.NewInCluster(inCluster)
	r.builder.Compared, r.builder.APIVersions = true, options.APIVersions
	if err := r.readValues(); err != nil {
		return Repository{}, err
	}
	if err := r.survey(dir); err != nil {
		return Repository{}, cmp.Or(ctx.Err(), err)
	}
	roots, rooted := r.liveRoots()
	names := namer{r.inputs, options}
	repository := Repository{Rooted: rooted}
	if rooted {
		repository.Dead, repository.Unjudged = r.deadPaths(roots, names)
	}
	r.addTwins(roots)
	if err := ctx.Err(); err != nil {
		return Repository{}, err
	}
	if len(r.values) > 0 && !slices.ContainsFunc(roots, func(root *root) bool { return root.kind == chartRoot }) {
		return Repository{}, fmt.Errorf("--values and --set need a chart, and %s has none but those that Flux, Argo CD or a kustomization installs", dir)
	}
	r.reportLinks(roots)
	for _, root := range roots {
		r.trim(root)
		r.forgiveGenerators(root)
	}
	if err := r.checkNotEmpty(roots, names); err != nil && len(repository.Dead) == 0 {
		return Repository{}, err
	}
	for _, manifests := range environments(roots, false) {
		manifests.Problems, manifests.Gaps = append(manifests.Problems, r.passedOver...), append(manifests.Gaps, r.gaps...)
		for _, gap := range r.gaps {
			manifests.Problems = append(manifests.Problems, gap.Problem)
		}
		repository.Environments = append(repository.Environments, finish(manifests, names))
	}
	return repository, nil
}

// repositoryReading is one call of ReadRepository.
type repositoryReading struct {
	*reading
	in    *input
	found *listing
	// candidates are all that could be a root. manifests has the objects of each file that has any.
	candidates []*root
	manifests  map[string][]dump.Document
	// otherTools has the directories whose manifests something else applies.
	otherTools map[string]bool
	// bootstraps are the roots that are applied once, by hand.
	bootstraps []*root
	// gaps belong to every environment.
	gaps []Gap
}

// checkNotEmpty lets a chart or a kustomization that was not rendered pass, as that is plainly a repository.
func (r *repositoryReading) checkNotEmpty(roots []*root, names namer) error {
	problems := slices.Clone(r.found.unreadable)
	for _, root := range roots {
		if len(root.out.Objects) > 0 || root.kind != fileRoot && len(root.out.Problems) > 0 {
			return nil
		}
		problems = append(problems, root.out.Problems...)
	}
	if len(problems) == 0 {
		return errNoManifests(r.in.given)
	}
	first := names.problem(problems[0].Problem)
	return fmt.Errorf("%s holds no Kubernetes manifests that can be read: %s: %s", r.in.given, first.Where(), first.Cause)
}

// trim leaves of a root's output what a cluster should have.
func (r *repositoryReading) trim(root *root) {
	isBootstrap := slices.Contains(r.bootstraps, root)
	var kept []render.Object
	for _, obj := range root.out.Objects {
		byHand := obj.Applier.Name == ""
		if obj.Origin == gitops.ClusterOrigin || byHand && isToolSettings(obj.Document) {
			continue
		}
		if isBootstrap && byHand && !gitops.IsEntry(obj) && !obj.Remote {
			obj.Doubt = bootstrapDoubt
		}
		if obj.Applier.Kind == object.Applications && obj.Doubt == "" && isArgoHook(obj) {
			obj.Doubt = helm.HookDoubt
		}
		obj.DropSOPS()
		kept = append(kept, obj)
	}
	root.out.Objects = kept
}

const bootstrapDoubt = "it is applied once to bootstrap a cluster, and nothing keeps it up"

func isArgoHook(obj render.Object) bool {
	var fields struct {
		Metadata struct {
			Annotations map[string]string `json:"annotations"`
		} `json:"metadata"`
	}
	if bytes.Contains(obj.JSON, []byte(`/hook"`)) {
		_ = obj.Decode(&fields) // reported when it is compared
	}
	return fields.Metadata.Annotations["argocd.argoproj.io/hook"]+fields.Metadata.Annotations["helm.sh/hook"] != ""
}
