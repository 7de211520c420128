package coverage

import (
	"github.com/squall-k8s/squall/internal/object"
)

// assessment is the work in progress.
type assessment struct {
	Input
	*Report
	pods   []*object.Pod
	claims []*claim
	byName map[object.Key]*claim
	// namespaces holds the claims of each.
	namespaces map[string][]*claim
	// damaged holds, for each kind, a test of whether a problem may have cost a namespace some objects.
	damaged [object.KindCount]func(namespace string) bool
}

// Assess judges every claim. Its time is linear in the records.
func Assess(in Input) *Report {
	a := &assessment{Input: in, pods: in.Objects.Pods(), Report: &Report{Now: in.Objects.Coverage().SavedAt(), OneNode: in.Cluster.NodeCount == 1}}
	a.addClaims()
	a.addVelero()
	a.addLonghorn()
	a.addDatabases()
	a.addOthers()
	a.addLosses()
	a.markStores()
	for _, c := range a.claims {
		a.judge(c)
	}
	a.addGaps()
	return a.Report
}
