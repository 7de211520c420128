package object

import (
	"cmp"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"time"
)

// Sink takes objects from a source. It is safe for concurrent use.
type Sink interface {
	// Add takes ownership of obj. An error means that the object is unusable, and says why.
	Add(kind Kind, obj Object) error
	Coverage() *Coverage
}

// Problem is a part of the input that could not be read.
type Problem struct {
	// Source is a file, or the resource of a live list.
	Source string `json:"source"`
	Line   int    `json:"line,omitzero"`
	Cause  string `json:"cause"`
	// Affects names the resource whose objects may be missing as a result. It is AnyKind where
	// there is no telling, and empty if it is none that squall reads.
	Affects string `json:"affects,omitzero"`
	// Except names a namespace that was read in full all the same.
	Except string `json:"except,omitzero"`
	// Deployer is the namespace and name of an object that was read, where it is what that deploys that was not.
	Deployer string `json:"deployer,omitzero"`
	// Unfetched says that nothing is known to be wrong but that a download was not allowed.
	Unfetched bool `json:"unfetched,omitzero"`
}

const (
	// AnyKind stands in Problem.Affects for objects of unknown kinds.
	AnyKind = "*"
	// CustomKinds stands in Problem.Affects for all the kinds that are found by discovery.
	CustomKinds = "custom resources"
)

// Where returns the source and, if known, the line.
func (p Problem) Where() string {
	if p.Line == 0 {
		return p.Source
	}
	return p.Source + ":" + strconv.Itoa(p.Line)
}

// Coverage records what was read and what was not, because absent is not empty.
type Coverage struct {
	listed [KindCount]atomic.Bool

	mu            sync.Mutex
	problems      []Problem
	serverVersion string
	savedAt       time.Time
	oldestFormat  int
}

func (c *Coverage) copyTo(other *Coverage) {
	for kind := range KindCount {
		other.listed[kind].Store(c.Listed(kind))
	}
	other.oldestFormat = c.OldestFormat()
	other.problems, other.serverVersion, other.savedAt = c.Problems(), c.ServerVersion(), c.SavedAt()
}

// MarkListed records that the input speaks for a kind, even if with an empty list.
func (c *Coverage) MarkListed(kind Kind) { c.listed[kind].Store(true) }

// Unlist takes back MarkListed.
func (c *Coverage) Unlist(kind Kind) { c.listed[kind].Store(false) }

// Listed reports whether the input speaks for a kind.
func (c *Coverage) Listed(kind Kind) bool { return c.listed[kind].Load() }

// SawFormat records that some of the input was saved in a snapshot of that format.
func (c *Coverage) SawFormat(format int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.oldestFormat = min(cmp.Or(c.oldestFormat, format), format)
}

// OldestFormat returns that of the oldest snapshot in the input, or 0 if there is none.
func (c *Coverage) OldestFormat() int {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.oldestFormat
}

// BeforeVolumes reports whether objects may lack what format 3 began to keep: the sizes that operators' resources
// state, the capacity and age of volumes, and all that tells of backups.
func (c *Coverage) BeforeVolumes() bool { return c.OldestFormat() == 1 || c.OldestFormat() == 2 }

// Shallow reports whether objects may lack what format 1 did not keep: liveness probes and probe handlers, hosts,
// rollout strategies, deployers, squall's annotations, addresses, and all of a Service but its selector.
func (c *Coverage) Shallow() bool { return c.OldestFormat() == 1 }

// Report records a part of the input that could not be read.
func (c *Coverage) Report(p Problem) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.problems = append(c.problems, p)
}

// Problems returns what could not be read, in a fixed order.
func (c *Coverage) Problems() []Problem {
	c.mu.Lock()
	defer c.mu.Unlock()
	slices.SortFunc(c.problems, func(a, b Problem) int {
		return cmp.Or(cmp.Compare(a.Source, b.Source), cmp.Compare(a.Line, b.Line), cmp.Compare(a.Cause, b.Cause),
			cmp.Compare(a.Affects, b.Affects), cmp.Compare(a.Except, b.Except))
	})
	c.problems = slices.Compact(c.problems)
	return slices.Clone(c.problems)
}

// Damage returns a test of whether objects of a kind may be missing from a namespace because of a problem.
// The namespace "" stands for the whole cluster.
func (c *Coverage) Damage(kind Kind) func(namespace string) bool {
	spared := map[string]bool{}
	for _, p := range c.Problems() {
		if p.Affects == AnyKind || p.Affects == kind.String() || p.Affects == CustomKinds && kind.Info().Custom {
			spared[p.Except] = true
		}
	}
	return func(namespace string) bool {
		return len(spared) > 1 || len(spared) == 1 && (namespace == "" || !spared[namespace])
	}
}

// SetServerVersion records the API server's version, such as "v1.34.3".
func (c *Coverage) SetServerVersion(version string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.serverVersion = max(c.serverVersion, version)
}

// ServerVersion returns the API server's version, or "" if the input does not say.
func (c *Coverage) ServerVersion() string {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.serverVersion
}

// SawTime records a moment at which the cluster was known to exist.
func (c *Coverage) SawTime(t time.Time) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if t.After(c.savedAt) {
		c.savedAt = t.UTC().Truncate(time.Second)
	}
}

// SavedAt returns the newest moment that the input speaks of. It is "now" for that cluster.
func (c *Coverage) SavedAt() time.Time {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.savedAt
}
