package object

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// VeleroSpec says what a Backup holds. A Schedule's template is one too.
type VeleroSpec struct {
	IncludedNamespaces []string `json:"includedNamespaces,omitempty"`
	ExcludedNamespaces []string `json:"excludedNamespaces,omitempty"`
	IncludedResources  []string `json:"includedResources,omitempty"`
	ExcludedResources  []string `json:"excludedResources,omitempty"`
	ScopedResources    `json:",inline"`

	IncludeClusterResources *bool                  `json:"includeClusterResources,omitzero"`
	LabelSelector           *metav1.LabelSelector  `json:"labelSelector,omitzero"`
	OrLabelSelectors        []metav1.LabelSelector `json:"orLabelSelectors,omitempty"`

	SnapshotVolumes          *bool `json:"snapshotVolumes,omitzero"`
	SnapshotMoveData         *bool `json:"snapshotMoveData,omitzero"`
	DefaultVolumesToFsBackup *bool `json:"defaultVolumesToFsBackup,omitzero"`
	// DefaultVolumesToRestic is the name that the field above had until Velero 1.10.
	DefaultVolumesToRestic *bool `json:"defaultVolumesToRestic,omitzero"`

	StorageLocation string   `json:"storageLocation,omitzero"`
	ResourcePolicy  NameOnly `json:"resourcePolicy,omitzero"`
}

// NameOnly refers to an object of a known kind in the same namespace.
type NameOnly struct {
	Name string `json:"name,omitzero"`
}

// ScopedResources are the filters that Velero 1.11 added. They cannot be used with the older ones.
type ScopedResources struct {
	IncludedClusterScoped   []string `json:"includedClusterScopedResources,omitempty"`
	ExcludedClusterScoped   []string `json:"excludedClusterScopedResources,omitempty"`
	IncludedNamespaceScoped []string `json:"includedNamespaceScopedResources,omitempty"`
	ExcludedNamespaceScoped []string `json:"excludedNamespaceScopedResources,omitempty"`
}

// VeleroBackup is one run of Velero. Its phase does not say which volumes it holds.
type VeleroBackup struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata"`
	Spec              VeleroSpec `json:"spec"`
	Status            struct {
		RunStatus  `json:",inline"`
		Expiration Moment `json:"expiration,omitzero"`
		// The first two count snapshots by a provider's plugin.
		NativeAttempted int32 `json:"volumeSnapshotsAttempted,omitzero"`
		NativeCompleted int32 `json:"volumeSnapshotsCompleted,omitzero"`
		CSIAttempted    int32 `json:"csiVolumeSnapshotsAttempted,omitzero"`
		CSICompleted    int32 `json:"csiVolumeSnapshotsCompleted,omitzero"`
	} `json:"status,omitzero"`
}

// RunStatus is how far one of Velero's operations has come. Its message is left out, as that can quote a URL.
type RunStatus struct {
	Phase     string `json:"phase,omitzero"`
	Started   Moment `json:"startTimestamp,omitzero"`
	Completed Moment `json:"completionTimestamp,omitzero"`
}

// VeleroSchedule makes Backups.
type VeleroSchedule struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata"`
	Spec              struct {
		Schedule string     `json:"schedule"`
		Paused   bool       `json:"paused,omitzero"`
		Template VeleroSpec `json:"template"`
	} `json:"spec"`
	Status struct {
		Phase string `json:"phase,omitzero"`
		// LastBackup is when one was last submitted, whatever became of it.
		LastBackup Moment `json:"lastBackup,omitzero"`
	} `json:"status,omitzero"`
}

// VeleroLocation is a BackupStorageLocation.
type VeleroLocation struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata"`
	Spec              struct {
		Provider   string `json:"provider,omitzero"`
		Default    bool   `json:"default,omitzero"`
		AccessMode string `json:"accessMode,omitzero"`
		Config     struct {
			// Endpoint is reduced to its host. It is "" for the provider's own service.
			Endpoint string `json:"s3Url,omitzero"`
		} `json:"config,omitzero"`
		ObjectStorage struct {
			Bucket string `json:"bucket,omitzero"`
		} `json:"objectStorage,omitzero"`
	} `json:"spec"`
	Status struct {
		Phase     string `json:"phase,omitzero"`
		Validated Moment `json:"lastValidationTime,omitzero"`
	} `json:"status,omitzero"`
}

// CopyTags tie the copy of one volume to its Backup and its claim. Trim gathers them from the metadata, of which
// it then keeps only the name: a cluster can have tens of thousands of copies.
type CopyTags struct {
	Backup   string `json:"backup,omitzero"`
	Claim    string `json:"pvc-name,omitzero"`
	ClaimUID string `json:"pvc-uid,omitzero"`
}

// PodVolumeBackup records the file-system backup of one volume of one pod.
type PodVolumeBackup struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata"`
	Spec              struct {
		Pod struct {
			Namespace string `json:"namespace,omitzero"`
			Name      string `json:"name,omitzero"`
		} `json:"pod"`
		// Volume is the name that the pod has for it.
		Volume   string   `json:"volume,omitzero"`
		Location string   `json:"backupStorageLocation,omitzero"`
		Tags     CopyTags `json:"tags,omitzero"`
	} `json:"spec"`
	Status RunStatus `json:"status,omitzero"`
}

// DataUpload records that the data of one CSI snapshot was moved to a location.
type DataUpload struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata"`
	Spec              struct {
		SourceNamespace string   `json:"sourceNamespace,omitzero"`
		SourcePVC       string   `json:"sourcePVC,omitzero"`
		Location        string   `json:"backupStorageLocation,omitzero"`
		Tags            CopyTags `json:"tags,omitzero"`
	} `json:"spec"`
	Status RunStatus `json:"status,omitzero"`
}
