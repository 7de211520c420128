package change

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/squall-k8s/squall/internal/object"
)

// applicationOf goes by Applications' inventories as well as by the mark: Argo CD can be told to use any label, and charts
// set the one that it used until 3.0. certain says that the mark is Argo CD's own.
func (c *Changer) applicationOf(ctx context.Context, deployed *unstructured.Unstructured, mark object.Deployer, certain bool) (*deployer, error) {
	ref, err := c.resolve(ctx, argoGroup, Ref{Kind: Application, Namespace: mark.Namespace, Name: mark.Name})
	if err != nil {
		return nil, err
	}
	unseen := &deployer{Ref: ref}
	var applications []unstructured.Unstructured
	if ref.Resource != "" {
		list, err := fetch(ctx, c, func() (*unstructured.UnstructuredList, error) {
			return c.dynamic.Resource(ref.resource()).List(ctx, metav1.ListOptions{})
		})
		switch {
		case err == nil:
			applications = list.Items
		case !rejected(err):
			return nil, fmt.Errorf("list Applications: %w", err)
		case mark.Name != "":
			ref.Namespace = cmp.Or(ref.Namespace, "argocd")
			if unseen, err = c.readOwner(ctx, argoGroup, ref); err != nil {
				return nil, err
			} else if unseen.object != nil {
				applications, unseen = append(applications, *unseen.object), &deployer{Ref: ref}
			}
		}
	}

	var best *deployer
	bestScore := 0
	for i := range applications {
		app := &applications[i]
		named := app.GetName() == mark.Name && (mark.Namespace == "" || mark.Namespace == app.GetNamespace())
		if score := claimScore(app, deployed, named, certain); score > bestScore {
			ref.Namespace, ref.Name = app.GetNamespace(), app.GetName()
			best, bestScore = &deployer{Ref: ref, object: app}, score
		}
	}
	switch {
	case best != nil:
		return best, nil
	case certain:
		return unseen, nil
	case unseen.forbidden && deployed.GetAnnotations()[helmRelease] == "":
		// The label may be only a chart's, so this is worth a warning and no refusal. Where Helm itself has installed
		// the object it is a chart's: Argo CD only renders charts, and leaves no such annotation.
		return &deployer{Ref: unseen.Ref}, nil
	}
	return nil, nil
}

// claimScore is how strong an Application's claim to an object is, or 0 if it has none.
func claimScore(app, deployed *unstructured.Unstructured, named, certain bool) int {
	inventory := objectsAt(app.Object, "status", "resources")
	listed := slices.ContainsFunc(inventory, func(entry map[string]any) bool {
		return entry["kind"] == deployed.GetKind() && entry["namespace"] == deployed.GetNamespace() && entry["name"] == deployed.GetName()
	})
	local := textAt(app.Object, "spec", "destination", "name") == "in-cluster" ||
		strings.HasPrefix(textAt(app.Object, "spec", "destination", "server"), "https://kubernetes.default.svc")
	target := textAt(app.Object, "spec", "destination", "namespace")
	switch {
	case named && listed:
		return 3
	case named && (certain || len(inventory) == 0 && (target == "" || target == deployed.GetNamespace())):
		return 2
	case listed && local && !certain:
		return 1
	}
	return 0
}
