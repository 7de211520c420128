package object

import (
	"cmp"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// The only Longhorn settings that are kept. Others can hold credentials.
const (
	LonghornNodeDownSetting = "node-down-pod-deletion-policy"
	LonghornDrainSetting    = "node-drain-policy"
)

// LonghornSetting is one of Longhorn's settings, whose value stands beside its metadata.
type LonghornSetting struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata"`
	Value             string `json:"value"`
}

// LonghornReplica is one copy of a volume's data.
type LonghornReplica struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata"`
	Spec              struct {
		VolumeName string `json:"volumeName"`
		NodeID     string `json:"nodeID"`
		// HealthyAt and FailedAt are times, or empty if that has not happened.
		HealthyAt string `json:"healthyAt,omitzero"`
		FailedAt  string `json:"failedAt,omitzero"`
	} `json:"spec"`
}

// LonghornVolume has the name that is its PersistentVolume's handle.
type LonghornVolume struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata"`
	Spec              struct {
		BackupTarget string `json:"backupTargetName,omitzero"`
	} `json:"spec,omitzero"`
	Status struct {
		LastBackupAt  Moment `json:"lastBackupAt,omitzero"`
		CurrentNodeID string `json:"currentNodeID,omitzero"`
		State         string `json:"state,omitzero"`
	} `json:"status"`
}

// LonghornTarget is a BackupTarget. Longhorn makes one with no URL when it is installed.
type LonghornTarget struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata"`
	Spec              struct {
		// URL is reduced to its scheme and, for a file server, its host.
		URL string `json:"backupTargetURL,omitzero"`
	} `json:"spec"`
	Status struct {
		Available *bool `json:"available,omitzero"`
	} `json:"status,omitzero"`
}

// Host returns that of a file server, and UnknownHost for an object store, whose endpoint is in a Secret.
func (t *LonghornTarget) Host() string {
	_, host, _ := strings.Cut(t.Spec.URL, "://")
	return cmp.Or(host, UnknownHost)
}

// LonghornBackup is one copy of a volume in a target.
type LonghornBackup struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata"`
	Status            struct {
		State  string `json:"state,omitzero"`
		Volume string `json:"volumeName,omitzero"`
		Target string `json:"backupTargetName,omitzero"`
		Taken  Moment `json:"snapshotCreatedAt,omitzero"`
		Stored Moment `json:"backupCreatedAt,omitzero"`
	} `json:"status,omitzero"`
}

// LonghornSnapshot is kept in a volume's own replicas. Those that Longhorn takes to rebuild one are left out.
type LonghornSnapshot struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata"`
	Spec              struct {
		Volume string `json:"volume"`
	} `json:"spec"`
	Status struct {
		Taken       Moment `json:"creationTime,omitzero"`
		ReadyToUse  bool   `json:"readyToUse,omitzero"`
		UserCreated bool   `json:"userCreated,omitzero"`
	} `json:"status,omitzero"`
}

// LonghornJob is a RecurringJob. A volume's labels name its jobs and its groups.
type LonghornJob struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata"`
	Spec              struct {
		Task   string   `json:"task"`
		Cron   string   `json:"cron"`
		Groups []string `json:"groups,omitempty"`
	} `json:"spec"`
}
