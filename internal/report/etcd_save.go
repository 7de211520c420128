package report

import (
	"fmt"
	"io"
	"time"

	"github.com/squall-k8s/squall/internal/backup/etcd"
	"github.com/squall-k8s/squall/internal/backup/store"
)

// EtcdSave is what `backup etcd save` has done.
type EtcdSave struct {
	*etcd.Saved
	Destination string
	S3          store.S3Options
	Pruned      etcd.Pruned
	// Swept counts the unfinished files of earlier runs that were removed.
	Swept int
	// Record is where the save is noted, or "".
	Record string
}

// EtcdSaveWarnings tells of the members that were not healthy.
func EtcdSaveWarnings(saved *etcd.Saved) (warnings []string) {
	for _, s := range saved.Skipped {
		warnings = append(warnings, fmt.Sprintf("skipped %s: %v", s.Endpoint, s.Cause))
	}
	if saved.Unhealthy != nil {
		warnings = append(warnings, fmt.Sprintf("saved from %s, which is not healthy: %v", saved.Endpoint, saved.Unhealthy))
	}
	return warnings
}

// Text writes it for people.
func (s *EtcdSave) Text(w io.Writer, style Style) error {
	p := newPage(w, style)
	p.line(piece{green, "Saved "}, piece{bold, s.Where})
	p.sentence(plain, "  ", fmt.Sprintf("%s at revision %d, from %s (etcd %s). Its hash is right.", byteSize(float64(s.Bytes)), s.Revision, s.Endpoint, s.Version))
	if s.Swept > 0 {
		p.sentence(plain, "  ", "Cleared what "+counted(s.Swept, "killed save")+" had left.")
	}
	if n := len(s.Pruned.Removed); n > 0 {
		p.sentence(plain, "  ", "Pruned "+counted(n, "snapshot")+": "+some(s.Pruned.Removed, 3))
	}
	if len(s.Pruned.Verified) > 0 {
		p.sentence(plain, "  ", "Kept "+some(s.Pruned.Verified, 2)+", the newest that verified.")
	}
	if len(s.Pruned.Ahead) > 0 {
		p.sentence(yellow, "  ", "Kept "+some(s.Pruned.Ahead, 3)+", with a later time or revision than this one. Has the clock gone back, or has etcd lost data?")
	}
	p.line(piece{faint, "To prove that it restores: " + p.Program + " backup etcd verify " + shellWord(s.Destination) +
		s3Flags(s.Destination, s.S3, "--s3-endpoint", "--s3-region", "--s3-cacert")})
	return p.flush()
}

// JSON writes it for programs.
func (s *EtcdSave) JSON(w io.Writer) error {
	type skipped struct {
		Endpoint string `json:"endpoint"`
		Reason   string `json:"reason"`
	}
	skips := []skipped{}
	for _, skip := range s.Skipped {
		skips = append(skips, skipped{skip.Endpoint, skip.Cause.Error()})
	}
	return JSON(w, struct {
		SchemaVersion int       `json:"schemaVersion"`
		Snapshot      string    `json:"snapshot"`
		Bytes         int64     `json:"bytes"`
		Hash          string    `json:"hash"`
		TakenAt       time.Time `json:"takenAt"`
		Revision      int64     `json:"revision"`
		Cluster       string    `json:"cluster"`
		Endpoint      string    `json:"endpoint"`
		EtcdVersion   string    `json:"etcdVersion"`
		Healthy       bool      `json:"healthy"`
		Skipped       []skipped `json:"skipped"`
		Pruned        []string  `json:"pruned"`
		KeptVerified  []string  `json:"keptVerified,omitempty"`
		KeptAhead     []string  `json:"keptAhead,omitempty"`
		Swept         int       `json:"swept"`
		Record        string    `json:"record,omitempty"`
	}{
		SchemaVersion, s.Where, s.Bytes, s.Hash, s.TakenAt, s.Revision, s.Cluster, s.Endpoint, s.Version, s.Unhealthy == nil,
		skips, append([]string{}, s.Pruned.Removed...), s.Pruned.Verified, s.Pruned.Ahead, s.Swept, s.Record,
	})
}
