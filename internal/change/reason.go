package change

// Cause names a reason to refuse, or something to know. Scripts see these names.
type Cause string

// The causes of refusals.
const (
	NotFound          Cause = "not-found"
	BeingDeleted      Cause = "being-deleted"
	Busy              Cause = "busy"
	Unfinished        Cause = "unfinished"
	WhichTemplate     Cause = "which-template"
	Shrink            Cause = "shrink"
	CannotExpand      Cause = "cannot-expand"
	UnknownClass      Cause = "unknown-class"
	ClaimNotBound     Cause = "claim-not-bound"
	QuotaExceeded     Cause = "quota-exceeded"
	MissingRight      Cause = "missing-right"
	Rejected          Cause = "rejected"
	Rollout           Cause = "rollout"
	Partition         Cause = "partition"
	PodsUnready       Cause = "pods-unready"
	SelectorMisses    Cause = "selector"
	TemplatesDiffer   Cause = "claim-templates"
	WouldRestart      Cause = "would-restart"
	WebhookMutates    Cause = "mutated-on-create"
	WouldDeletePods   Cause = "would-delete-pods"
	Finalizers        Cause = "finalizers"
	OperatorResizes   Cause = "operator-resizes"
	OperatorRestarts  Cause = "operator-restarts"
	OperatorReverts   Cause = "operator-reverts"
	OwnerForces       Cause = "owner-forces"
	SourceDiffers     Cause = "source-differs"
	OwnerUnreadable   Cause = "owner-unreadable"
	PauseUndone       Cause = "pause-undone"
	NeedsConfirmation Cause = "needs-confirmation"
	Declined          Cause = "declined"
)

// The causes of notes.
const (
	KeptRestartMark  Cause = "kept-restart-mark"
	KeptReplicas     Cause = "kept-replicas"
	OnlyNewClaims    Cause = "only-new-claims"
	OnlyNewPods      Cause = "only-new-pods"
	QuotasUnread     Cause = "quotas-unread"
	UnknownOperator  Cause = "unknown-operator"
	OwnerUnseen      Cause = "owner-unseen"
	OwnerRunning     Cause = "owner-running"
	OwnerSyncing     Cause = "owner-syncing"
	AlreadyPaused    Cause = "already-paused"
	OwnerGone        Cause = "owner-gone"
	OwnerUnconfirmed Cause = "owner-unconfirmed"
	LeftPaused       Cause = "left-paused"
	HeldByOnDelete   Cause = "held-by-on-delete"
	ManagersLost     Cause = "managers-lost"
)

// Reason is a cause with its particulars. None of them is a value from a pod template.
type Reason struct {
	Cause Cause
	// Subject is the template, class, quota, field, step or holder that it concerns.
	Subject string
	// Names are pods, claims, fields or rights.
	Names      []string
	Have, Want string
	// Owner is the operator's resource, Application, Kustomization or HelmRelease that it concerns.
	Owner Ref
	// Detail is what the API server said.
	Detail string
}

// passes reports whether the reason may go away by itself within moments.
func (r Reason) passes() bool { return r.Cause == Rollout || r.Cause == PodsUnready }

// The steps that Rejected names as its subject.
const (
	CreateStep  = "create"
	DeleteStep  = "delete"
	GrowStep    = "grow"
	JournalStep = "journal"
	PauseStep   = "pause"
	SourceStep  = "source"
)
