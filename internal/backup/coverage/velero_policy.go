package coverage

import (
	"cmp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/squall-k8s/squall/internal/object"
)

// action returns that of the first policy to match, or "". It follows internal/resourcepolicies.
func (r *rules) action(c *claim) (action string, known bool) {
	switch {
	case r.policyName == "":
		return "", true
	case r.policies == nil || c.pv == nil:
		return "", false
	}
	for i := range r.policies.VolumePolicies {
		policy := &r.policies.VolumePolicies[i]
		if when := &policy.Conditions; meets(c, policy) {
			// A path and the attributes can hold secrets, so neither side of those conditions is kept.
			return policy.Action.Type, (when.NFS == nil || !bool(when.NFS.Path)) && (when.CSI == nil || !bool(when.CSI.Attributes))
		}
	}
	return "", true
}

func meets(c *claim, policy *object.VolumePolicy) bool {
	when, source := &policy.Conditions, &c.pv.Spec
	among := func(list []string, value string) bool { return len(list) == 0 || slices.Contains(list, value) }
	return inRange(when.Capacity, source.Capacity.Storage()) &&
		among(when.StorageClass, c.storageClass()) && among(when.VolumeTypes, volumeType(c.pv)) && among(when.PVCPhase, string(corev1.ClaimBound)) &&
		labels.SelectorFromValidatedSet(when.PVCLabels).Matches(labels.Set(c.api.Labels)) &&
		(when.NFS == nil || source.NFS != nil && strings.EqualFold(cmp.Or(when.NFS.Server, source.NFS.Server), source.NFS.Server)) &&
		(when.CSI == nil || source.CSI != nil && cmp.Or(when.CSI.Driver, source.CSI.Driver) == source.CSI.Driver)
}

// inRange takes "LEAST,MOST". Both are included, and one that is empty or zero is no bound.
func inRange(bounds string, size *resource.Quantity) bool {
	from, to, _ := strings.Cut(bounds, ",")
	least, most := bound(from), bound(to)
	return least.Cmp(*size) <= 0 && (most.IsZero() || most.Cmp(*size) >= 0)
}

func bound(text string) resource.Quantity {
	// An exponent can make a number of any length, and no size needs one.
	if text = strings.TrimSpace(text); strings.ContainsAny(strings.TrimRight(text, "Ei"), "eE") {
		return resource.Quantity{}
	}
	quantity, _ := resource.ParseQuantity(text) // Velero refuses the backup for a bad one, which then shows as failing
	return quantity
}
