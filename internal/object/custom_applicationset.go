package object

import (
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// ApplicationSet makes Applications, and undoes changes to them but for those that it is told to ignore.
type ApplicationSet struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata"`
	Spec              struct {
		Ignored []struct {
			// Name is "" for all of its Applications.
			Name         string   `json:"name,omitzero"`
			JSONPointers []string `json:"jsonPointers,omitempty"`
		} `json:"ignoreApplicationDifferences,omitempty"`
	} `json:"spec"`
}

// LeavesSyncPolicy reports whether an Application's automated sync can be switched off without the set undoing that.
func (s *ApplicationSet) LeavesSyncPolicy(application string) bool {
	for _, ignored := range s.Spec.Ignored {
		covers := slices.Contains(ignored.JSONPointers, "/spec/syncPolicy") || slices.Contains(ignored.JSONPointers, "/spec/syncPolicy/automated")
		if covers && (ignored.Name == "" || ignored.Name == application) {
			return true
		}
	}
	return false
}

// AutomatedSync is the policy by which Argo CD syncs with nobody asking.
type AutomatedSync struct {
	// Enabled is true where it is nil.
	Enabled    *bool `json:"enabled,omitzero"`
	Prune      bool  `json:"prune,omitzero"`
	SelfHeal   bool  `json:"selfHeal,omitzero"`
	AllowEmpty bool  `json:"allowEmpty,omitzero"`
}

// Automated returns nil for an Application that syncs only when someone asks.
func (a *Application) Automated() *AutomatedSync {
	if policy := a.Spec.SyncPolicy.Automated; policy != nil && (policy.Enabled == nil || *policy.Enabled) {
		return policy
	}
	return nil
}

// Remote reports whether an Application deploys to another cluster than its own, as far as its destination tells.
func (a *Application) Remote() bool {
	to := &a.Spec.Destination
	return to.Server != "" && !strings.HasPrefix(to.Server, "kubernetes.default") || to.Name != "" && to.Name != "in-cluster"
}

// trimResources keeps, of all that an Application deploys, the kinds that squall reads.
func trimResources(resources []Reference) (kept []Reference) {
	for _, r := range resources {
		if _, known := Lookup(r.Group+"/v1", r.Kind); known {
			kept = append(kept, r)
		}
	}
	return kept
}
