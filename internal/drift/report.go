package drift

import (
	"github.com/squall-k8s/squall/internal/declared"
	"github.com/squall-k8s/squall/internal/drift/hidden"
	"github.com/squall-k8s/squall/internal/fields"
	"github.com/squall-k8s/squall/internal/finding"
	"github.com/squall-k8s/squall/internal/object"
	"github.com/squall-k8s/squall/internal/source/tree"
)

// Report is the same on any number of cores.
type Report struct {
	Namespace string
	// HasRepository is false where the cluster was only held against itself.
	HasRepository bool
	// Environment is the one that was compared, of Environments. Both are empty if there is only one.
	Environment  string
	Environments []string
	// Findings has the worst first.
	Findings []Finding
	Waived   []Waived
	// Ignored holds, for each object, the differences that are no drift.
	Ignored []Finding
	// Nodes and Workloads are the cluster's.
	Nodes, Workloads int
	PodsUnread       bool
	// Defined counts the repository's objects, and Compared those that were held against the cluster's.
	Defined, Compared int
	Omissions         []Omission
	Problems          []object.Problem
	// Elsewhere tells of the GitOps objects that only the cluster has, and that were not rendered.
	Elsewhere []object.Problem
	// Unjudged says why some paths could not be judged dead or alive.
	Unjudged []object.Problem
	Hidden   hidden.Report
	// Inferred holds the namespaces that were taken for manifests which name none, and Charts those that no GitOps
	// object installs.
	Inferred, Charts []string
	// WholeRepository says that it has no GitOps root, and so counts as applied whole.
	WholeRepository bool
}

// Finding is one rule and one object. Which of its other fields are set goes by the rule.
type Finding struct {
	Rule     finding.Rule
	Severity finding.Severity
	object.ID
	// Origin is where the object is written, or the dead path.
	Origin object.Origin
	Fields []fields.Difference
	Source Source
	// Unserved says that a missing object's kind is missing too.
	Unserved bool
	Hidden   *hidden.Drift
	Orphan   *hidden.Orphan
	Stray    *Stray
	Dead     *tree.DeadPath
}

// Waived is a finding that a waiver keeps out of the report.
type Waived struct {
	Finding
	By declared.Waiver
}

// Omission is some objects that were not compared, for one reason.
type Omission struct {
	Reason Reason
	// Subject is the kind, the GitOps object or the doubt that Reason speaks of, or "".
	Subject string
	Objects []object.ID
}

// Reason is why objects were not compared.
type Reason uint8

// The reasons.
const (
	// Unrendered objects are the cluster's, and come from a GitOps object whose output is not at hand.
	Unrendered Reason = iota
	// Unattributed objects are the cluster's, and may come from what could not be read.
	Unattributed
	// Unsigned workloads are in the distribution's namespaces, with nothing to tell who made them.
	Unsigned
	// Unread objects are Git's, and of a kind or a namespace that the cluster's side does not speak for.
	Unread
	Secret
	Doubted
	// The rest were compared in part.
	OtherVersion
	Trimmed
	UnsureFields
	UnjudgedFields
)

// Worst returns the severity of the worst finding, or 0.
func (r *Report) Worst() finding.Severity {
	if len(r.Findings) == 0 {
		return 0
	}
	return r.Findings[0].Severity
}
