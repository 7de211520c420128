package object

import (
	"cmp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	networkingv1 "k8s.io/api/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/squall-k8s/squall/internal/redact"
)

const (
	// WaiveAnnotation waives findings on the object that it is on.
	WaiveAnnotation = "squall/waive"
	// TargetAnnotation says how soon the object that it is on must recover.
	TargetAnnotation = "squall/recovery-target"
	// DefaultClassAnnotation marks the StorageClass of claims that name none.
	DefaultClassAnnotation = "storageclass.kubernetes.io/is-default-class"
)

func trimMeta(kind Kind, obj Object) {
	meta := obj.(metav1.ObjectMetaAccessor).GetObjectMeta().(*metav1.ObjectMeta)
	kept := metav1.ObjectMeta{
		Name:              meta.Name,
		ResourceVersion:   meta.ResourceVersion,
		Generation:        meta.Generation,
		DeletionTimestamp: meta.DeletionTimestamp,
		Labels:            trimLabels(kind, obj),
		OwnerReferences:   trimOwners(meta),
	}
	if kind.Info().Namespaced {
		kept.Namespace = namespaceOf(obj)
	}
	if kind.keepsAge() {
		kept.CreationTimestamp = meta.CreationTimestamp
	}
	if kind == Claims { // it tells a copy of this claim from one of an earlier claim of the same name
		kept.UID = meta.UID
	}
	kept.Annotations = trimAnnotations(kind, Key{kept.Namespace, kept.Name}, meta.Annotations)
	*meta = kept
}

func namespaceOf(obj metav1.Object) string {
	return cmp.Or(obj.GetNamespace(), metav1.NamespaceDefault)
}

func trimLabels(kind Kind, obj Object) map[string]string {
	switch obj.(type) {
	case *corev1.Pod, *corev1.Node, *corev1.Namespace, *corev1.PersistentVolume, *corev1.PersistentVolumeClaim, *OperatorResource:
		return obj.GetLabels()
	case *networkingv1.IngressClass: // a chart gives these to its controller's pods too
		return pick(obj.GetLabels(), "app.kubernetes.io/name", appInstance)
	case *discoveryv1.EndpointSlice:
		return pick(obj.GetLabels(), discoveryv1.LabelServiceName)
	}
	if kind.MakesPods() {
		return deployerLabels(obj.GetLabels())
	}
	return backupLabels(obj)
}

func trimOwners(obj metav1.Object) (kept []metav1.OwnerReference) {
	for _, ref := range slices.Compact([]*metav1.OwnerReference{metav1.GetControllerOfNoCopy(obj), operatorRef(obj)}) {
		if ref != nil {
			kept = append(kept, metav1.OwnerReference{APIVersion: ref.APIVersion, Kind: ref.Kind, Name: ref.Name, Controller: ref.Controller})
		}
	}
	return kept
}

func trimAnnotations(kind Kind, owner Key, all map[string]string) (kept map[string]string) {
	for key, value := range all {
		switch key {
		case WaiveAnnotation, TargetAnnotation, corev1.BetaStorageClassAnnotation, DefaultClassAnnotation, networkingv1.AnnotationIsDefaultIngressClass:
		case SnapshotClassKey, DefaultSnapshotClassAnnotation:
		case releaseNameAnnotation, releaseNamespaceAnnotation:
			if kind != Deployments && kind != StatefulSets && kind != DaemonSets {
				continue
			}
		case expiryAnnotation:
			value = formatExpiries(parseExpiries(value))
		case optInAnnotation, optOutAnnotation, unmountedAnnotation:
			value = volumeNames(value)
		case policyAnnotation:
			value = trimPolicies(value)
		case corev1.MirrorPodAnnotationKey:
			value = "mirror"
		case OptionsAnnotation:
			value = redact.OptionFile(value)
		case k3sArgsAnnotation, rke2ArgsAnnotation:
			value = trimNodeArgs(value)
		case argoTrackingAnnotation:
			if !kind.MakesPods() || !tracks(value, kind, owner) {
				continue
			}
		default:
			if !strings.HasPrefix(key, SnapshotClassKey+"_") {
				continue
			}
		}
		if kept == nil {
			kept = map[string]string{}
		}
		kept[key] = value
	}
	return kept
}

// ownAnnotations returns the annotations that are addressed to squall, or nil.
func ownAnnotations(obj metav1.Object) map[string]string {
	return pick(obj.GetAnnotations(), WaiveAnnotation, TargetAnnotation)
}

// pick returns the entries with the given keys, or nil if there are none.
func pick(all map[string]string, keys ...string) (picked map[string]string) {
	for _, key := range keys {
		if value, ok := all[key]; ok {
			if picked == nil {
				picked = map[string]string{}
			}
			picked[key] = value
		}
	}
	return picked
}
