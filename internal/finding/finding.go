// Package finding names what squall can find: the rules, their layers and severities, and what each means.
package finding

import "slices"

// Rule is the fixed name of a root cause.
type Rule string

// The rules.
const (
	SingleReplica           Rule = "single-replica"
	ColocatedReplicas       Rule = "colocated-replicas"
	SingleDomain            Rule = "single-domain"
	StatefulSetStuck        Rule = "statefulset-stuck"
	StatefulSetOrdered      Rule = "statefulset-ordered"
	SlowEviction            Rule = "slow-eviction"
	EvictionHalted          Rule = "eviction-halted"
	NodePinned              Rule = "node-pinned"
	VolumePinned            Rule = "volume-pinned"
	VolumeAttachStuck       Rule = "volume-attach-stuck"
	NoCapacity              Rule = "no-capacity"
	PlacementBlocked        Rule = "placement-blocked"
	Preempted               Rule = "preempted"
	NeverReady              Rule = "never-ready"
	UnmanagedPod            Rule = "unmanaged-pod"
	EphemeralState          Rule = "ephemeral-state"
	JobStuck                Rule = "job-stuck"
	JobFailed               Rule = "job-failed"
	DrainBlocked            Rule = "drain-blocked"
	DrainUnguarded          Rule = "drain-unguarded"
	QuorumLost              Rule = "quorum-lost"
	ControlPlaneQuorum      Rule = "control-plane-quorum"
	WebhookDeadlock         Rule = "webhook-deadlock"
	DependencyDown          Rule = "dependency-down"
	StartupLoop             Rule = "startup-loop"
	TrafficGap              Rule = "traffic-gap"
	SpreadNotEnforced       Rule = "spread-not-enforced"
	RolloutBlocked          Rule = "rollout-blocked"
	ReadinessMissing        Rule = "readiness-missing"
	LivenessSameAsReadiness Rule = "liveness-same-as-readiness"
	LivenessExternal        Rule = "liveness-external"
	StartupMissing          Rule = "startup-missing"
	EtcdUnhealthy           Rule = "etcd-unhealthy"
	VersionEOL              Rule = "version-eol"
	VersionSkew             Rule = "version-skew"
	TargetMissed            Rule = "target-missed"
	ValuesUnused            Rule = "values-unused"
	WaiverUnused            Rule = "waiver-unused"
	DriftHidden             Rule = "drift-hidden"
	DriftField              Rule = "drift-field"
	DriftMissing            Rule = "drift-missing"
	DriftUnmanaged          Rule = "drift-unmanaged"
	DriftDeadPath           Rule = "drift-dead-path"
	VolumeOrphan            Rule = "volume-orphan"
	BackupMissing           Rule = "backup-missing"
	BackupStale             Rule = "backup-stale"
	BackupNotOffsite        Rule = "backup-not-offsite"
	RestoreUnverified       Rule = "restore-unverified"
)

// IsDrift reports whether `squall drift` gives findings of the rule, some of which a check cannot see.
func (r Rule) IsDrift() bool {
	return slices.ContainsFunc(driftDocs, func(doc Doc) bool { return doc.Rule == r })
}

// Rules lists the names of all rules, in the order of their pages.
func Rules() (names []string) {
	for _, doc := range Docs() {
		names = append(names, string(doc.Rule))
	}
	return names
}

// Layer is the part of the chain that a finding is in.
type Layer string

// The layers.
const (
	Node         Layer = "node"
	Zone         Layer = "zone"
	ControlPlane Layer = "control-plane"
	App          Layer = "app"
	Data         Layer = "data"
)

// Severity follows consequence. A greater one is worse.
type Severity uint8

// The severities. Never is above them all, so that nothing is at or above it.
const (
	Low Severity = iota + 1
	Medium
	High
	Critical
	Never
)

var severityNames = [...]string{Low: "low", Medium: "medium", High: "high", Critical: "critical", Never: "never"}

func (s Severity) String() string { return severityNames[s] }

// SeverityNames lists the names of the severities, from the least.
func SeverityNames() []string { return slices.Clone(severityNames[Low:]) }

// SeverityNamed is the inverse of String, for one of SeverityNames.
func SeverityNamed(name string) Severity { return Severity(slices.Index(severityNames[:], name)) }
