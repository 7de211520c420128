// Package fields compares a manifest with the object that a cluster has, field by field. It tells what people
// changed from what the API server and controllers did, and shows no value that may be secret.
package fields

import (
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"
)

// Pair is the two sides of one object, as JSON.
type Pair struct {
	Kind      schema.GroupVersionKind
	Git, Live []byte
	// Twin is Git as it might also have been rendered, or nil. What differs between the two is not compared.
	Twin []byte
	// Shared compares only the fields that both have, as when they are of different API versions.
	Shared bool
	// Trimmed says that both went through object.Trim, which leaves stand-ins for variables, commands and probes.
	Trimmed bool
	// Scaled says that an autoscaler owns the count, and Private that all free text is to be hidden.
	Scaled, Private bool
	// Controllers holds the field managers that the cluster shows to be controllers.
	Controllers map[string]bool
}

// Change is how the cluster departs from Git. The values appear in JSON output.
type Change string

// The changes.
const (
	Changed Change = "changed"
	Added   Change = "added"
	Removed Change = "removed"
)

// Excuse is why a difference is no drift. The values appear in JSON output.
type Excuse string

// The excuses.
const (
	ByController Excuse = "controller"
	ByAutoscaler Excuse = "autoscaler"
	// ByAdmission is for a field that no manager owns, as with what a webhook adds.
	ByAdmission Excuse = "admission"
	// Routine is the trace of a restart.
	Routine Excuse = "routine"
	// Unsure is for a field that cannot be rendered as its tool would, and Unjudged for an added one that may be a default.
	Unsure   Excuse = "unsure"
	Unjudged Excuse = "unjudged"
)

// Difference is one field.
type Difference struct {
	// Path names list items by their keys, as in "spec.containers[name=app].image".
	Path string
	// InGit and InCluster are the steps of its JSON pointer on each side, as far as that side has them.
	InGit, InCluster []string
	Change           Change
	// Git and Live are fit to show, and "" on a side that lacks the field.
	Git, Live string
	Managers  []string
	// Excuse is "" for drift.
	Excuse Excuse
	// Immutable says that the API server would refuse Git's value, and Unknown that it has no such field.
	Immutable, Unknown bool
	// Replaced says that it is in a list which Git has, and which applying replaces as a whole.
	Replaced bool
	// Recorded says that the last-applied annotation has it, and Scaled that it was set through the scale subresource.
	Recorded, Scaled bool
	// Shrinks says that Git asks for a smaller claim, which the API server refuses.
	Shrinks bool
	// Anchors make sure that the indexes of InCluster still lead to the same items.
	Anchors []Anchor
	// Parts are the fields that it stands for, if it tells of several at once.
	Parts []Difference
}

// Anchor is the key of a list's item in the cluster, as JSON.
type Anchor struct {
	Steps []string
	Value string
}

// Compare returns the differences in order of path. It is safe for concurrent use.
func (s *Schemas) Compare(p Pair) ([]Difference, error) {
	reader := idleParsers.Get().(*parser)
	defer reader.release()
	var sides [3]*node
	for i, text := range [][]byte{p.Git, p.Live, p.Twin} {
		var err error
		if sides[i], err = reader.parse(text); err != nil {
			return nil, fmt.Errorf("compare %s: %w", p.Kind.Kind, errUnreadable)
		}
	}
	git, live, twin := sides[0], sides[1], sides[2]
	if twin == nil {
		twin = git
	}
	root := place{git: git, live: live, twin: twin, field: field{shape: s.of(p.Kind)}, claims: claimsOn(live)}
	root.applied, _ = reader.parse([]byte(live.get("metadata", "annotations", lastApplied).String())) // one that is malformed tells nothing
	c := &comparison{Pair: p, custom: root.typeName() == "", hasApplied: root.applied != nil, root: &root, trials: mostTrials}
	c.managed = root.claims.accountFor(git, live)
	metadata := c.member(&root, "metadata")
	metadata.shape = objectMeta
	found := slices.Concat(c.compare(c.member(metadata, "annotations")), c.compare(c.member(metadata, "labels")))
	for _, key := range keysOf(git, live) {
		// An Application's operation is a request to sync, which its controller takes away again.
		if !slices.Contains(header, key) && key != "status" && (key != "operation" || git.get(key) != nil) {
			found = append(found, c.compare(c.member(&root, key))...)
		}
	}
	return found, nil
}

const lastApplied = "kubectl.kubernetes.io/last-applied-configuration"

var (
	errUnreadable = fmt.Errorf("it is malformed, or nested more than %d deep", maxDepth)
	header        = []string{"apiVersion", "kind", "metadata"}
	objectMeta    = &shape{name: "ObjectMeta", fields: map[string]field{
		"labels": {shape: &shape{element: &shape{name: "string"}}}, "annotations": {shape: &shape{element: &shape{name: "string"}}},
	}}
)
