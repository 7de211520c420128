package tree

import (
	"context"

	"github.com/squall-k8s/squall/internal/object"
	"github.com/squall-k8s/squall/internal/source/dump"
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
func ReadRepository(ctx context.Context, dir string, _ []dump.Document, options Options) (Repository, error) {
	tree, err := Render(ctx, []string{dir}, options)
	return Repository{Environments: tree.Environments}, err
}
