package change

import (
	"cmp"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/squall-k8s/squall/internal/profile"
)

// The kinds of the owners that deploy.
const (
	Application    = "Application"
	ApplicationSet = "ApplicationSet"
	Kustomization  = "Kustomization"
	HelmRelease    = "HelmRelease"
	// Release is one of plain Helm's. It is no object, and nothing runs that could be paused.
	Release = "Release"
)

// Ref names an owner. Resource is empty if the cluster does not serve its kind.
type Ref struct {
	APIVersion string `json:"apiVersion,omitempty"`
	Resource   string `json:"resource,omitempty"`
	Kind       string `json:"kind"`
	Namespace  string `json:"namespace,omitempty"`
	Name       string `json:"name"`
}

// QualifiedResource returns the name by which kubectl and RBAC know its kind.
func (r Ref) QualifiedResource() string { return r.resource().GroupResource().String() }

func (r Ref) resource() schema.GroupVersionResource {
	version, _ := schema.ParseGroupVersion(r.APIVersion) // the server gave it
	return version.WithResource(r.Resource)
}

// Owner is something that has its own idea of the StatefulSet, and must be told of the change.
type Owner struct {
	Ref
	// Operator says that it is an operator's resource. Field is then where it keeps the size, and Declared what that says.
	Operator bool   `json:"operator,omitempty"`
	Field    string `json:"field,omitempty"`
	Declared string `json:"declared,omitempty"`
	// Path is where in its repository a deployer reads.
	Path string `json:"path,omitempty"`
}

// owners are as observed. Any may be nil.
type owners struct {
	operator *operator
	// deployer applies the StatefulSet or, if there is a known operator, the operator's resource.
	deployer *deployer
	release  *Ref
}

type operator struct {
	Ref
	// profile and part are nil for an operator that squall does not know, and object for a resource that could not be read.
	profile *profile.Operator
	part    *profile.Part
	object  *unstructured.Unstructured
}

type deployer struct {
	Ref
	// object is nil if it is forbidden, or not in this cluster.
	object    *unstructured.Unstructured
	forbidden bool
	// parent applies or generates this one.
	parent *deployer
}

func (o owners) list() (list []Owner) {
	if op := o.operator; op != nil {
		owner := Owner{Ref: op.Ref, Operator: true, Declared: op.declared()}
		if op.part != nil {
			owner.Field = op.part.StorageField
		}
		list = append(list, owner)
	}
	if d := o.deployer; d != nil {
		owner := Owner{Ref: d.Ref}
		if d.object != nil {
			owner.Path = cmp.Or(textAt(d.object.Object, "spec", "path"), textAt(d.object.Object, "spec", "source", "path"))
		}
		return append(list, owner)
	}
	if o.release != nil {
		list = append(list, Owner{Ref: *o.release})
	}
	return list
}
