package object

import (
	"bytes"
	"strconv"

	"github.com/go-json-experiment/json"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Count is a number that may be written as a string. Anything else reads as 0, which stands for "not stated":
// the same field has other meanings in other kinds.
type Count int32

// UnmarshalJSON never fails.
func (c *Count) UnmarshalJSON(text []byte) error {
	*c = 0
	if n, err := strconv.ParseInt(string(bytes.Trim(text, `" `)), 10, 32); err == nil && n > 0 {
		*c = Count(n)
	}
	return nil
}

// OperatorResource is a custom resource that an operator makes pods for. Its labels are kept.
type OperatorResource struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata"`
	Spec              OperatorSpec   `json:"spec,omitzero"`
	Status            OperatorStatus `json:"status,omitzero"`
}

// Members returns how many pods a CloudNativePG Cluster or an EtcdCluster wants, and 0 for the other kinds,
// whose controllers say so.
func (r *OperatorResource) Members() int32 {
	var stated struct {
		Instances Count `json:"instances"`
		Size      Count `json:"size"`
	}
	_ = json.Unmarshal([]byte(r.Spec.JSON), &stated) // an empty spec states nothing
	switch r.Kind {
	case CNPGClusters.Info().Kind:
		return int32(stated.Instances)
	case EtcdClusters.Info().Kind:
		return int32(stated.Size)
	}
	return 0
}

// Kafka is a Strimzi cluster.
type Kafka struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata"`
	Spec              struct {
		Kafka struct {
			Config struct {
				ReplicationFactor Count `json:"default.replication.factor,omitzero"`
				MinInSyncReplicas Count `json:"min.insync.replicas,omitzero"`
			} `json:"config"`
			Rack struct {
				TopologyKey string `json:"topologyKey,omitzero"`
			} `json:"rack,omitzero"`
		} `json:"kafka"`
	} `json:"spec"`
}
