package object

import (
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// OperatorBackups is what an operator's resource says of the operator's own backups.
type OperatorBackups struct {
	Backup struct {
		// Barman is CloudNativePG's, and Schedule is Percona's.
		Barman   *BarmanStore `json:"barmanObjectStore,omitzero"`
		Schedule []struct{}   `json:"schedule,omitempty"`
	} `json:"backup,omitzero"`
	// Plugins are CloudNativePG's.
	Plugins []struct {
		Parameters struct {
			Store string `json:"barmanObjectName,omitzero"`
		} `json:"parameters,omitzero"`
	} `json:"plugins,omitempty"`
	// Schedules are an InnoDBCluster's, and Logical is Zalando's.
	Schedules []struct{} `json:"backupSchedules,omitempty"`
	Logical   bool       `json:"enableLogicalBackup,omitzero"`
}

// Backups returns what the resource says of backups.
func (r *OperatorResource) Backups() (stated OperatorBackups) {
	_ = json.Unmarshal([]byte(r.Spec.JSON), &stated) // an empty spec states nothing
	return stated
}

func isBackupKey(key string) bool {
	return slices.Contains([]string{"backup", "plugins", "backupSchedules", "enableLogicalBackup"}, key)
}

// keepBackups returns as much of one member of a spec as OperatorBackups holds, or nil.
func keepBackups(key string, value jsontext.Value) jsontext.Value {
	var stated OperatorBackups
	if json.Unmarshal([]byte(`{"`+key+`":`+string(value)+"}"), &stated) != nil {
		return nil // the same field has other shapes in other kinds
	}
	if store := stated.Backup.Barman; store != nil {
		store.Endpoint = endpointHost(store.Endpoint)
	}
	var members map[string]jsontext.Value
	encoded, _ := json.Marshal(stated) // plain structs have no failing path
	_ = json.Unmarshal(encoded, &members)
	return members[key]
}

// OperatorStatus is what a CloudNativePG Cluster says of its backups. Decoding is its allowlist.
type OperatorStatus struct {
	LastBackup Moment `json:"lastSuccessfulBackup,omitzero"`
	ByMethod   struct {
		Store    Moment `json:"barmanObjectStore,omitzero"`
		Plugin   Moment `json:"plugin,omitzero"`
		Snapshot Moment `json:"volumeSnapshot,omitzero"`
	} `json:"lastSuccessfulBackupByMethod,omitzero"`
	// Archives stands for the condition ContinuousArchiving, and is nil if that is not known.
	Archives *bool `json:"archives,omitzero"`
}

// UnmarshalJSON never fails: the same field has other shapes in other kinds.
func (s *OperatorStatus) UnmarshalJSON(text []byte) error {
	type plain OperatorStatus
	var stated struct {
		Conditions []struct {
			Type   string `json:"type"`
			Status string `json:"status"`
		} `json:"conditions"`
	}
	*s = OperatorStatus{}
	_, _ = json.Unmarshal(text, (*plain)(s)), json.Unmarshal(text, &stated)
	for _, c := range stated.Conditions {
		if c.Type == "ContinuousArchiving" && c.Status != "Unknown" {
			s.Archives = new(c.Status == "True")
		}
	}
	return nil
}
