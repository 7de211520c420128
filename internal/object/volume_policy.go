package object

import (
	"encoding/json"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"
)

// policyAnnotation holds, on a trimmed ConfigMap, Velero's resource policies as JSON.
const policyAnnotation = "squall/resource-policies"

// ResourcePolicies is the ConfigMap that a Backup's resourcePolicy names. Decoding is its allowlist.
type ResourcePolicies struct {
	VolumePolicies []VolumePolicy  `json:"volumePolicies,omitempty"`
	Resources      ScopedResources `json:"includeExcludePolicy,omitzero"`
}

// VolumePolicy decides for the volumes that meet all its conditions.
type VolumePolicy struct {
	Conditions struct {
		Capacity     string            `json:"capacity,omitempty"`
		StorageClass []string          `json:"storageClass,omitempty"`
		VolumeTypes  []string          `json:"volumeTypes,omitempty"`
		PVCLabels    map[string]string `json:"pvcLabels,omitempty"`
		PVCPhase     []string          `json:"pvcPhase,omitempty"`
		NFS          *struct {
			Server string `json:"server,omitempty"`
			Path   Stated `json:"path,omitempty"`
		} `json:"nfs,omitempty"`
		CSI *struct {
			Driver     string `json:"driver,omitempty"`
			Attributes Stated `json:"volumeAttributes,omitempty"`
		} `json:"csi,omitempty"`
	} `json:"conditions"`
	Action struct {
		Type string `json:"type"`
	} `json:"action"`
}

// Stated keeps of a value only that there is one.
type Stated bool

// UnmarshalJSON never fails.
func (s *Stated) UnmarshalJSON(text []byte) error {
	value := string(text)
	*s = value != "null" && value != `""` && value != "{}" && value != "false"
	return nil
}

// ResourcePoliciesOf returns nil for a trimmed ConfigMap that holds none.
func ResourcePoliciesOf(c *corev1.ConfigMap) *ResourcePolicies {
	return parsePolicies(c.Annotations[policyAnnotation])
}

func parsePolicies(text string) *ResourcePolicies {
	const mostBytes = 64 << 10
	var policies ResourcePolicies
	if len(text) > mostBytes || !mentionsPolicies(text) || yaml.Unmarshal([]byte(text), &policies) != nil {
		return nil
	}
	return &policies
}

func mentionsPolicies(text string) bool {
	return strings.Contains(text, "volumePolicies") || strings.Contains(text, "includeExcludePolicy")
}

// notePolicies reports whether a ConfigMap holds policies. Velero takes them from one with a single key.
func notePolicies(c *corev1.ConfigMap) bool {
	for _, value := range c.Data {
		if len(c.Data) == 1 && trimPolicies(value) != "" {
			metav1.SetMetaDataAnnotation(&c.ObjectMeta, policyAnnotation, value) // trimMeta reduces it
		}
	}
	return trimPolicies(c.Annotations[policyAnnotation]) != ""
}

// trimPolicies returns "" for text that holds none.
func trimPolicies(text string) string {
	encoded, _ := json.Marshal(parsePolicies(text)) // plain structs have no failing path
	if !mentionsPolicies(string(encoded)) {
		return ""
	}
	return string(encoded)
}
