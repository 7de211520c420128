package report

import (
	"io"
	"time"

	"github.com/squall-k8s/squall/internal/backup/etcd"
	"github.com/squall-k8s/squall/internal/backup/record"
)

type etcdVerificationJSON struct {
	SchemaVersion int               `json:"schemaVersion"`
	Source        string            `json:"source"`
	VerifiedAt    time.Time         `json:"verifiedAt"`
	Passed        bool              `json:"passed"`
	Message       string            `json:"message"`
	RPOSeconds    float64           `json:"rpoSeconds,omitempty"`
	TooOld        bool              `json:"tooOld"`
	Snapshot      *etcdSnapshotJSON `json:"snapshot"`
	Damaged       []etcdDamagedJSON `json:"damaged"`
	Untried       int               `json:"untried"`
	OtherClusters []string          `json:"otherClusters"`
	Warnings      []string          `json:"warnings"`
	Record        string            `json:"record,omitempty"`
}

type etcdDamagedJSON struct {
	Path    string        `json:"path"`
	Damage  record.Damage `json:"damage"`
	Message string        `json:"message"`
}

type etcdSnapshotJSON struct {
	Path             string          `json:"path"`
	Bytes            int64           `json:"bytes"`
	Packing          []etcd.Packing  `json:"packing"`
	Hash             string          `json:"hash,omitempty"`
	Cluster          string          `json:"cluster,omitempty"`
	TakenAt          time.Time       `json:"takenAt"`
	TakenAtFrom      etcd.Basis      `json:"takenAtFrom"`
	AgeSeconds       int64           `json:"ageSeconds"`
	Revision         int64           `json:"revision"`
	StorageVersion   string          `json:"storageVersion,omitempty"`
	Keys             int             `json:"keys"`
	Objects          int             `json:"objects"`
	Kinds            []etcdKindJSON  `json:"kinds"`
	Secrets          int             `json:"secrets"`
	SecretsEncrypted int             `json:"secretsEncrypted"`
	NeedsKey         bool            `json:"needsKey"`
	EncryptionKeys   []etcdCryptJSON `json:"encryptionKeys"`
	Alarms           []string        `json:"alarms"`
	FetchCommands    []string        `json:"fetchCommands"`
	RestoreCommands  []string        `json:"restoreCommands"`
}

type etcdKindJSON struct {
	Resource  string `json:"resource"`
	Name      string `json:"kind,omitempty"`
	Count     int    `json:"count"`
	Encrypted int    `json:"encrypted"`
}

type etcdCryptJSON struct {
	Provider string `json:"provider"`
	Name     string `json:"name"`
}

// JSON writes it for programs.
func (v *EtcdVerification) JSON(w io.Writer) error {
	document := etcdVerificationJSON{
		SchemaVersion: SchemaVersion, Source: v.Source, VerifiedAt: v.At, Passed: v.Passed(), Message: v.verdict(), RPOSeconds: v.RPO.Seconds(),
		TooOld: v.TooOld(), Damaged: []etcdDamagedJSON{}, Untried: v.Untried, OtherClusters: append([]string{}, v.OtherClusters...),
		Warnings: append([]string{}, v.warnings()...), Record: v.Record,
	}
	for _, t := range v.Damaged {
		document.Damaged = append(document.Damaged, etcdDamagedJSON{t.Where, t.Damage.Kind, snapshotDamage(t.Damage)})
	}
	if v.Best != nil {
		document.Snapshot = v.snapshotJSON()
	}
	return JSON(w, document)
}

func (v *EtcdVerification) snapshotJSON() *etcdSnapshotJSON {
	t, c := v.Best, v.Best.Contents
	fetch, restore := v.restoreCommands()
	s := &etcdSnapshotJSON{
		Path: t.Where, Bytes: t.Size, Packing: []etcd.Packing{}, Hash: t.Hash, Cluster: t.Cluster, TakenAt: t.TakenAt, TakenAtFrom: t.Basis,
		AgeSeconds: int64(v.Age().Seconds()), Revision: c.Revision, StorageVersion: c.StorageVersion, Keys: c.Keys, Objects: c.Objects(),
		Kinds: []etcdKindJSON{}, NeedsKey: needsEncryptionKey(c), EncryptionKeys: []etcdCryptJSON{}, Alarms: append([]string{}, c.Alarms...),
		FetchCommands: append([]string{}, fetch...), RestoreCommands: restore,
	}
	s.Secrets, s.SecretsEncrypted = c.Secrets()
	for _, layer := range t.Layers {
		s.Packing = append(s.Packing, layer.Packing)
	}
	for _, kind := range c.Kinds {
		s.Kinds = append(s.Kinds, etcdKindJSON(kind))
	}
	for _, key := range c.EncryptionKeys {
		s.EncryptionKeys = append(s.EncryptionKeys, etcdCryptJSON(key))
	}
	return s
}
