package object

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// VolumeSnapshot is a CSI snapshot of a claim.
type VolumeSnapshot struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata"`
	Spec              struct {
		Source struct {
			Claim string `json:"persistentVolumeClaimName,omitzero"`
		} `json:"source"`
	} `json:"spec"`
	Status struct {
		ReadyToUse bool   `json:"readyToUse,omitzero"`
		Taken      Moment `json:"creationTime,omitzero"`
	} `json:"status,omitzero"`
}

// VolumeSnapshotClass lets the volumes of a CSI driver have snapshots.
type VolumeSnapshotClass struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata"`
	Driver            string `json:"driver"`
}

// CNPGBackup is one base backup of a CloudNativePG Cluster.
type CNPGBackup struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata"`
	Spec              struct {
		Cluster NameOnly `json:"cluster"`
		Method  string   `json:"method,omitzero"`
	} `json:"spec"`
	Status struct {
		Method  string `json:"method,omitzero"`
		Phase   string `json:"phase,omitzero"`
		Started Moment `json:"startedAt,omitzero"`
		Stopped Moment `json:"stoppedAt,omitzero"`
	} `json:"status,omitzero"`
}

// BarmanStore is where CloudNativePG sends backups.
type BarmanStore struct {
	// Endpoint is reduced to its host. It is "" for a cloud's own service.
	Endpoint string `json:"endpointURL,omitzero"`
}

// CNPGSchedule is a ScheduledBackup. Its schedule starts with a field for seconds.
type CNPGSchedule struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata"`
	Spec              struct {
		Cluster  NameOnly `json:"cluster"`
		Method   string   `json:"method,omitzero"`
		Schedule string   `json:"schedule"`
		Suspend  bool     `json:"suspend,omitzero"`
	} `json:"spec"`
}

// CNPGStore is an ObjectStore of CloudNativePG's Barman Cloud plugin.
type CNPGStore struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata"`
	Spec              struct {
		Configuration BarmanStore `json:"configuration"`
	} `json:"spec"`
}

// OtherBackup is an object of a backup system that squall can name and cannot judge.
type OtherBackup struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata"`
	Spec              struct {
		// SourcePVC is the one claim that a ReplicationSource of VolSync copies.
		SourcePVC string `json:"sourcePVC,omitzero"`
	} `json:"spec,omitzero"`
}

// StoreHosts returns the host of every store for backups as a name, with the namespace that it is looked up from.
func StoreHosts(s *Set) (hosts []Key) {
	add := func(namespace, host string) {
		if host != "" && host != UnknownHost {
			hosts = append(hosts, Key{namespace, host})
		}
	}
	for _, l := range All[*VeleroLocation](s, VeleroLocations) {
		add(l.Namespace, l.Spec.Config.Endpoint)
	}
	for _, t := range All[*LonghornTarget](s, LonghornTargets) {
		add(t.Namespace, t.Host())
	}
	for _, store := range All[*CNPGStore](s, CNPGStores) {
		add(store.Namespace, store.Spec.Configuration.Endpoint)
	}
	for _, database := range All[*OperatorResource](s, CNPGClusters) {
		if store := database.Backups().Backup.Barman; store != nil {
			add(database.Namespace, store.Endpoint)
		}
	}
	return hosts
}
