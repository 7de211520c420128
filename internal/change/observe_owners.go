package change

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/squall-k8s/squall/internal/object"
	"github.com/squall-k8s/squall/internal/profile"
)

const (
	argoGroup    = "argoproj.io"
	argoTracking = "argocd.argoproj.io/tracking-id"
	helmRelease  = "meta.helm.sh/release-name"
	// deepestParent ends the walk where deployers deploy each other, or themselves.
	deepestParent = 3
)

func (c *Changer) observeOwners(ctx context.Context, _ Request, o *observed) (err error) {
	if o.owners.operator, err = c.operatorOf(ctx, o.live); err != nil {
		return err
	}
	// Operators copy their resource's labels, with its deployer's marks, to what they make. An owner that squall does not
	// know may be no operator, so there the StatefulSet's own marks count.
	deployed := o.live.whole
	if op := o.owners.operator; op != nil && op.profile != nil && op.object != nil {
		deployed = op.object
	}
	if annotations := deployed.GetAnnotations(); annotations[helmRelease] != "" {
		o.owners.release = &Ref{Kind: Release, Namespace: annotations["meta.helm.sh/release-namespace"], Name: annotations[helmRelease]}
	}
	o.owners.deployer, err = c.deployerOf(ctx, deployed, deepestParent)
	return err
}

func (c *Changer) getOwner(ctx context.Context, ref Ref) (*unstructured.Unstructured, error) {
	return fetch(ctx, c, func() (*unstructured.Unstructured, error) {
		return c.dynamic.Resource(ref.resource()).Namespace(ref.Namespace).Get(ctx, ref.Name, metav1.GetOptions{})
	})
}

// readOwner returns a deployer with no object where there is none, or it may not be read.
func (c *Changer) readOwner(ctx context.Context, group string, ref Ref) (d *deployer, err error) {
	d = new(deployer)
	if d.Ref, err = c.resolve(ctx, group, ref); err != nil || d.Resource == "" {
		return d, err
	}
	d.object, err = c.getOwner(ctx, d.Ref)
	if d.forbidden = apierrors.IsForbidden(err); err != nil && !rejected(err) {
		return nil, fmt.Errorf("read %s %s: %w", ref.Kind, ref.Name, err)
	}
	return d, nil
}

func (c *Changer) operatorOf(ctx context.Context, live *set) (*operator, error) {
	pod := profile.Pod{Labels: live.Spec.Template.Labels}
	for _, container := range live.Spec.Template.Spec.Containers {
		pod.Images = append(pod.Images, profile.ImagePath(container.Image))
	}
	var owner metav1.OwnerReference
	if controller := metav1.GetControllerOf(live); controller != nil {
		owner = *controller
	} else if len(live.OwnerReferences) > 0 {
		owner = live.OwnerReferences[0]
	}
	group, _, _ := strings.Cut(owner.APIVersion, "/")
	op := &operator{Ref: Ref{Kind: owner.Kind, Namespace: live.Namespace, Name: owner.Name}}
	if known, name, part := c.profiles.OperatorOf(pod, owner.APIVersion, owner.Kind, owner.Name); known != nil {
		group, op.Kind, op.Name, op.profile, op.part = known.Group, known.Kind, name, known, part
	} else if !strings.Contains(owner.APIVersion, "/") {
		return nil, nil // nothing of the core group runs a StatefulSet
	}
	found, err := c.readOwner(ctx, group, op.Ref)
	if err != nil {
		return nil, err
	}
	// A chart may set the labels by which an operator is known. With no such resource there is no operator.
	if op.Ref, op.object = found.Ref, found.object; op.Kind != owner.Kind && found.object == nil && !found.forbidden {
		return nil, nil
	}
	return op, nil
}

func (c *Changer) deployerOf(ctx context.Context, deployed *unstructured.Unstructured, depth int) (d *deployer, err error) {
	if depth == 0 {
		return nil, nil
	}
	if owner := metav1.GetControllerOf(deployed); owner != nil && owner.Kind == ApplicationSet {
		return c.readOwner(ctx, argoGroup, Ref{Kind: ApplicationSet, Namespace: deployed.GetNamespace(), Name: owner.Name})
	}
	marks := &metav1.ObjectMeta{Labels: deployed.GetLabels(), Annotations: deployed.GetAnnotations()}
	// A tracking ID that names another object is a copy.
	if kind := deployed.GroupVersionKind(); !strings.HasSuffix(marks.Annotations[argoTracking], ":"+kind.Group+"/"+kind.Kind+":"+deployed.GetNamespace()+"/"+deployed.GetName()) {
		delete(marks.Annotations, argoTracking)
	}
	if mark := object.DeployerOf(marks); mark.Name != "" && mark.Kind != object.Applications {
		info := mark.Kind.Info()
		d, err = c.readOwner(ctx, info.Group, Ref{Kind: info.Kind, Namespace: cmp.Or(mark.Namespace, deployed.GetNamespace()), Name: mark.Name})
	} else {
		d, err = c.applicationOf(ctx, deployed, mark, object.TrackedByArgo(marks))
	}
	if err != nil || d == nil || d.object == nil {
		return d, err
	}
	d.parent, err = c.deployerOf(ctx, d.object, depth-1)
	return d, err
}
