// Package coverage tells, for every claim, whether a copy of its data exists, how old that is, and why not.
//
// Two things are kept apart. Evidence is a record that one volume was copied, and only evidence makes a claim
// protected. The rules of each backup system say what should happen, which gives the reason where there is no
// evidence, and the interval that its age is held to.
package coverage

import (
	"time"

	"github.com/squall-k8s/squall/internal/cluster"
	"github.com/squall-k8s/squall/internal/object"
)

// Input is what to assess.
type Input struct {
	// Objects is the cluster as it was read.
	Objects *object.Set
	// Cluster is the model of those objects: see Model.
	Cluster *cluster.Cluster
	// Manifests says that the objects never met a cluster, and so hold no evidence.
	Manifests bool
}

// Report is the state of the backups. Every list is in order of namespace and name.
type Report struct {
	// Now is the moment from which ages are counted.
	Now       time.Time
	Volumes   []*Volume
	Schedules []*Schedule
	Locations []*Location
	Gaps      []Gap
	// VeleroIdle says that Velero is installed, and that the input holds neither a schedule nor a backup.
	VeleroIdle bool
	// Whole says that the input shows the cluster's own namespaces too, where a backup system would be.
	Whole bool
	// OneNode says that the cluster has no other.
	OneNode bool
}

// Protection is the best kind of copy that a volume has. A greater one is better.
type Protection uint8

// The protections.
const (
	None Protection = iota
	// Snapshot is kept by the storage system that holds the volume.
	Snapshot
	// Offsite is copied off that storage, to a Location.
	Offsite
)

func (p Protection) String() string { return [...]string{"none", "snapshot", "offsite"}[p] }

// State is the verdict on a volume.
type State uint8

// The states.
const (
	// Fresh and Stale have a copy, and Missing has none.
	Fresh State = iota
	Stale
	Missing
	// Awaited has none, as its first backup is not due yet.
	Awaited
	// Unchecked may have a better copy than any that was seen: Volume.Blind says where.
	Unchecked
	// Exempt needs none: Volume.Why says why.
	Exempt
)

func (s State) String() string {
	return [...]string{"fresh", "stale", "missing", "awaited", "unchecked", "exempt"}[s]
}

// Volume is one claim.
type Volume struct {
	Namespace, Name string
	State           State
	Protection      Protection
	// Last is the newest good copy that gives that protection, or nil.
	Last *Copy
	// Limit is the age past which Last is stale. RPO says that it was declared; otherwise Schedule sets it.
	Limit time.Duration
	RPO   bool
	// Schedule is the one that is counted on for the next copy, or nil.
	Schedule *Schedule
	// Why is what keeps it from a fresh copy off its storage.
	Why   Obstacle
	Blind Gap
	// Loss is the single failure that destroys it, or nil.
	Loss *Loss
	// InUse says that a pod mounts it.
	InUse bool
	// Durable says that its cloud keeps snapshots apart from the disks.
	Durable bool
	// Annotations holds those that are addressed to squall.
	Annotations map[string]string
}

// Copy is the evidence of one backup of one volume.
type Copy struct {
	Method Method
	// At is when it was begun, which is the moment whose data it holds.
	At time.Time
	// Backup names the run that made it, or is "".
	Backup string
	// Schedule and Location are nil if there is none, or if it was not read.
	Schedule *Schedule
	Location *Location
	// Counted says that the evidence is a Backup's count of snapshots, as Velero keeps no record of each.
	Counted bool
}

// Method is a way to make a copy.
type Method uint8

// The methods.
const (
	NoMethod Method = iota
	CSISnapshot
	ProviderSnapshot
	LonghornSnapshot
	DatabaseSnapshot
	FileSystem
	DataMover
	LonghornBackup
	DatabaseBackup
)

// Protection returns what a copy by the method gives.
func (m Method) Protection() Protection {
	switch {
	case m >= FileSystem:
		return Offsite
	case m > NoMethod:
		return Snapshot
	}
	return None
}

// ID names an object of a backup system.
type ID struct {
	Kind object.Kind
	object.Key
}

// Schedule is a Schedule of Velero, a RecurringJob of Longhorn or a ScheduledBackup of CloudNativePG.
type Schedule struct {
	ID
	Cron string
	// Interval is the longest time between two runs, or 0 if Cron cannot be read.
	Interval time.Duration
	Location *Location
	// LastRun is when a backup was last begun, and Latest the newest that has ended. Either may be zero.
	LastRun time.Time
	Latest  Run
	Fault   Fault
	created time.Time
}

// Run is one backup of a schedule.
type Run struct {
	Name, Phase string
	At          time.Time
}

// Location is a store that copies go to. That of a CloudNativePG Cluster has the Cluster's ID.
type Location struct {
	ID
	// Host is "" for a cloud's own service, and object.UnknownHost where the input does not tell.
	Host, Bucket string
	Default      bool
	// Inside is nil for a store outside the cluster.
	Inside *cluster.BackupStore
	Fault  Fault
}

// Fault is what is wrong with a schedule or a location.
type Fault uint8

// The faults.
const (
	Sound Fault = iota
	Paused
	Invalid
	// Failing and PartlyFailing are said of the latest backup.
	Failing
	PartlyFailing
	// Overdue has begun no backup for twice its interval.
	Overdue
	// NoLocation names a location that does not exist.
	NoLocation
	Unavailable
	ReadOnly
	// ArchivingFails is a database whose write-ahead log does not reach its store.
	ArchivingFails
)

func (f Fault) String() string {
	return [...]string{"sound", "paused", "invalid", "failing", "partly failing", "overdue", "no location", "unavailable", "read-only", "archiving fails"}[f]
}
