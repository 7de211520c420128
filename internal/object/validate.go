package object

import (
	"errors"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
)

// validatePod catches YAML that was cut inside a pod, which still parses. A pod that an API server gave a UID
// has a phase too, and kubectl prints that near the end.
func validatePod(p *corev1.Pod) error {
	if len(p.Spec.Containers) == 0 {
		return errors.New("it has no containers; the file may be cut short")
	}
	switch p.Status.Phase {
	case corev1.PodPending, corev1.PodRunning, corev1.PodSucceeded, corev1.PodFailed, corev1.PodUnknown:
		return nil
	case "":
		if p.UID == "" {
			return nil
		}
	}
	return errors.New("it has no valid status.phase; the file may be cut short")
}

// validateBudget refuses what the API server would have refused. Read leniently, such a budget would
// protect nothing, and a blocked drain would pass for a clean one.
func validateBudget(b *policyv1.PodDisruptionBudget) error {
	if _, err := metav1.LabelSelectorAsSelector(b.Spec.Selector); err != nil {
		return fmt.Errorf("spec.selector: %w", err)
	}
	if b.Spec.MinAvailable != nil && b.Spec.MaxUnavailable != nil {
		return errors.New("it sets both minAvailable and maxUnavailable")
	}
	for _, limit := range []*intstr.IntOrString{b.Spec.MinAvailable, b.Spec.MaxUnavailable} {
		if limit == nil {
			continue
		}
		if n, err := intstr.GetScaledValueFromIntOrPercent(limit, 100, true); err != nil || n < 0 {
			return errors.New("its limit is neither a count nor a percentage")
		}
	}
	return nil
}
