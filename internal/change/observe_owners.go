package change

import (
	"cmp"
	"context"
	"fmt"
	"slices"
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
	// deepestParent ends the walk where deployers deploy each other, or themselves.
	deepestParent = 3
)

// finder looks owners up, in whichever version the cluster serves them.
type finder struct {
	*Changer
	groups *metav1.APIGroupList
}

func (c *Changer) observeOwners(ctx context.Context, _ Request, o *observed) (err error) {
	f := &finder{Changer: c}
	if f.groups, err = fetch(ctx, c, func() (*metav1.APIGroupList, error) {
		groups := new(metav1.APIGroupList)
		return groups, c.client.Discovery().RESTClient().Get().AbsPath("/apis").Do(ctx).Into(groups)
	}); err != nil {
		return fmt.Errorf("list API groups: %w", err)
	}
	if o.owners.operator, err = f.operatorOf(ctx, o.live); err != nil {
		return err
	}
	// Operators copy their resource's labels, with its deployer's marks, to what they make. An owner that squall does not
	// know may be no operator, so there the StatefulSet's own marks count.
	deployed := o.live.whole
	if op := o.owners.operator; op != nil && op.profile != nil && op.object != nil {
		deployed = op.object
	}
	if annotations := deployed.GetAnnotations(); annotations["meta.helm.sh/release-name"] != "" {
		o.owners.release = &Ref{Kind: Release, Namespace: annotations["meta.helm.sh/release-namespace"], Name: annotations["meta.helm.sh/release-name"]}
	}
	o.owners.deployer, err = f.deployerOf(ctx, deployed, deepestParent)
	return err
}

// resolve fills in the version that the cluster prefers, and the kind's resource. It leaves both empty if that is not served.
func (f *finder) resolve(ctx context.Context, group string, ref Ref) (Ref, error) {
	at := slices.IndexFunc(f.groups.Groups, func(g metav1.APIGroup) bool { return g.Name == group })
	if at < 0 {
		return ref, nil
	}
	for _, version := range f.groups.Groups[at].Versions {
		resources, err := fetch(ctx, f.Changer, func() (*metav1.APIResourceList, error) {
			list := new(metav1.APIResourceList)
			return list, f.client.Discovery().RESTClient().Get().AbsPath("/apis", version.GroupVersion).Do(ctx).Into(list)
		})
		if err != nil {
			return ref, fmt.Errorf("list the resources of %s: %w", version.GroupVersion, err)
		}
		for _, resource := range resources.APIResources {
			if resource.Kind == ref.Kind && !strings.Contains(resource.Name, "/") {
				if ref.APIVersion, ref.Resource = version.GroupVersion, resource.Name; !resource.Namespaced {
					ref.Namespace = ""
				}
				return ref, nil
			}
		}
	}
	return ref, nil
}

func (c *Changer) getOwner(ctx context.Context, ref Ref) (*unstructured.Unstructured, error) {
	return fetch(ctx, c, func() (*unstructured.Unstructured, error) {
		return c.dynamic.Resource(ref.resource()).Namespace(ref.Namespace).Get(ctx, ref.Name, metav1.GetOptions{})
	})
}

// read returns a deployer with no object where there is none, or it may not be read.
func (f *finder) read(ctx context.Context, group string, ref Ref) (d *deployer, err error) {
	d = new(deployer)
	if d.Ref, err = f.resolve(ctx, group, ref); err != nil || d.Resource == "" {
		return d, err
	}
	d.object, err = f.getOwner(ctx, d.Ref)
	if d.forbidden = apierrors.IsForbidden(err); err != nil && !rejected(err) {
		return nil, fmt.Errorf("read %s %s: %w", ref.Kind, ref.Name, err)
	}
	return d, nil
}

func (f *finder) operatorOf(ctx context.Context, live *set) (*operator, error) {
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
	if known, name, part := f.profiles.OperatorOf(pod, owner.APIVersion, owner.Kind, owner.Name); known != nil {
		group, op.Kind, op.Name, op.profile, op.part = known.Group, known.Kind, name, known, part
	} else if !strings.Contains(owner.APIVersion, "/") {
		return nil, nil // nothing of the core group runs a StatefulSet
	}
	found, err := f.read(ctx, group, op.Ref)
	if err != nil {
		return nil, err
	}
	// A chart may set the labels by which an operator is known. With no such resource there is no operator.
	if op.Ref, op.object = found.Ref, found.object; op.Kind != owner.Kind && found.object == nil && !found.forbidden {
		return nil, nil
	}
	return op, nil
}

func (f *finder) deployerOf(ctx context.Context, deployed *unstructured.Unstructured, depth int) (d *deployer, err error) {
	if depth == 0 {
		return nil, nil
	}
	if owner := metav1.GetControllerOf(deployed); owner != nil && owner.Kind == ApplicationSet {
		return f.read(ctx, argoGroup, Ref{Kind: ApplicationSet, Namespace: deployed.GetNamespace(), Name: owner.Name})
	}
	marks := &metav1.ObjectMeta{Labels: deployed.GetLabels(), Annotations: deployed.GetAnnotations()}
	// A tracking ID that names another object is a copy.
	if kind := deployed.GroupVersionKind(); !strings.HasSuffix(marks.Annotations[argoTracking], ":"+kind.Group+"/"+kind.Kind+":"+deployed.GetNamespace()+"/"+deployed.GetName()) {
		delete(marks.Annotations, argoTracking)
	}
	if mark := object.DeployerOf(marks); mark.Name != "" && mark.Kind != object.Applications {
		info := mark.Kind.Info()
		d, err = f.read(ctx, info.Group, Ref{Kind: info.Kind, Namespace: cmp.Or(mark.Namespace, deployed.GetNamespace()), Name: mark.Name})
	} else {
		d, err = f.applicationOf(ctx, deployed, mark, object.TrackedByArgo(marks))
	}
	if err != nil || d == nil || d.object == nil {
		return d, err
	}
	d.parent, err = f.deployerOf(ctx, d.object, depth-1)
	return d, err
}
