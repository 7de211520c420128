package change

import (
	"context"
	"fmt"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/dynamic"
)

func dryRun() []string { return []string{metav1.DryRunAll} }

func (c *Changer) sets(namespace string) dynamic.ResourceInterface {
	return c.dynamic.Resource(appsv1.SchemeGroupVersion.WithResource("statefulsets")).Namespace(namespace)
}

// absent tells the API server's word that an object is not there from the 404 of a proxy that has lost its way.
func absent(err error) bool {
	return apierrors.IsNotFound(err) && !apierrors.IsUnexpectedServerError(err)
}

// getSet returns nil if there is none.
func (c *Changer) getSet(ctx context.Context, namespace, name string) (*set, error) {
	whole, err := fetch(ctx, c, func() (*unstructured.Unstructured, error) {
		return c.sets(namespace).Get(ctx, name, metav1.GetOptions{})
	})
	if absent(err) {
		return nil, nil
	} else if err != nil {
		return nil, fmt.Errorf("read the StatefulSet: %w", err)
	}
	return setOf(whole)
}

func (c *Changer) listPods(ctx context.Context, namespace, selector string) ([]corev1.Pod, error) {
	list, err := fetch(ctx, c, func() (*corev1.PodList, error) {
		return c.client.CoreV1().Pods(namespace).List(ctx, metav1.ListOptions{LabelSelector: selector})
	})
	if err != nil {
		return nil, fmt.Errorf("list pods: %w", err)
	}
	return list.Items, nil
}

func (c *Changer) listClaims(ctx context.Context, namespace string) ([]corev1.PersistentVolumeClaim, error) {
	list, err := fetch(ctx, c, func() (*corev1.PersistentVolumeClaimList, error) {
		return c.client.CoreV1().PersistentVolumeClaims(namespace).List(ctx, metav1.ListOptions{})
	})
	if err != nil {
		return nil, fmt.Errorf("list claims: %w", err)
	}
	return list.Items, nil
}

func (c *Changer) createSet(ctx context.Context, manifest *unstructured.Unstructured, dryRun []string) (*unstructured.Unstructured, error) {
	return fetch(ctx, c, func() (*unstructured.Unstructured, error) {
		options := metav1.CreateOptions{DryRun: dryRun, FieldManager: fieldManager, FieldValidation: metav1.FieldValidationStrict}
		return c.sets(manifest.GetNamespace()).Create(ctx, manifest, options)
	})
}
