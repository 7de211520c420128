package object

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// The marks that Helm leaves on what it installs.
const (
	releaseNameAnnotation      = "meta.helm.sh/release-name"
	releaseNamespaceAnnotation = "meta.helm.sh/release-namespace"
)

// releaseOf returns the zero Key for an object that Helm did not install.
func releaseOf(obj metav1.Object) Key {
	return Key{obj.GetAnnotations()[releaseNamespaceAnnotation], obj.GetAnnotations()[releaseNameAnnotation]}
}
