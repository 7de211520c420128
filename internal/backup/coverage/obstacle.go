package coverage

// Obstacle is why a volume has no fresh copy off its storage.
type Obstacle struct {
	Cause Cause
	// By is the schedule or the backup that it is true of. Its name may be "".
	By ID
	// Detail names the pod, node, driver, resource or phase, as the cause says.
	Detail string
}

// Cause is a kind of obstacle. Where several schedules pass a claim over, the greatest is told: that schedule
// came nearest to copying it.
type Cause uint8

// The causes.
const (
	// NoSystem: nothing that could copy it is set up.
	NoSystem Cause = iota
	// Unscheduled: something could, and no schedule takes it in.
	Unscheduled
	NamespaceLeftOut
	NamespaceExcluded
	// ResourceLeftOut has the resource as its detail.
	ResourceLeftOut
	NotSelected
	LabelledOut
	// PolicySkips has the ConfigMap as its detail.
	PolicySkips
	// SnapshotsOff: and nothing asks for file-system backup.
	SnapshotsOff
	// NoSnapshots: nothing asks for file-system backup, and its type, the detail, has no snapshots.
	NoSnapshots
	CSIOff
	NoStorageClass
	// NoSnapshotClass has the driver as its detail.
	NoSnapshotClass
	// OptedOut, PodStopped and Unmounted have the pod as their detail, and NoAgent the node.
	OptedOut
	NoPod
	PodStopped
	Unmounted
	BlockMode
	NoAgent
	HostPath
	// NoTarget and Detached are Longhorn's.
	NoTarget
	Detached
	// InPlace: it is meant to have snapshots only.
	InPlace
	// NeverRan: no backup that would hold it has ended.
	NeverRan
	// NoRecord: one has, with the phase in the detail, and nothing shows that it held this volume.
	NoRecord
	// NoRecords: nor any other, as the input holds none of that kind of record.
	NoRecords
	// Expired: the backup that held it has expired, or is being deleted.
	Expired
	// EarlierClaim: the copies are of another claim that had this name.
	EarlierClaim
	// CopyFailed has the phase of the volume's record as its detail, and BackupFailed that of the whole backup.
	CopyFailed
	BackupFailed

	// Unbound, Ephemeral and HoldsBackups are why a claim is Exempt.
	Unbound
	Ephemeral
	HoldsBackups
)

// Chosen reports whether someone has said that the claim is to be left out.
func (c Cause) Chosen() bool {
	return c == NamespaceExcluded || c == LabelledOut || c == PolicySkips || c == OptedOut
}
