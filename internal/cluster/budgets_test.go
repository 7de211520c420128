package cluster

import (
	"slices"
	"testing"
)

func TestBudgetArithmetic(t *testing.T) {
	ofSet, ofOperator := ownedBy("apps/v1", "ReplicaSet", "web-a"), ownedBy("example.com/v1", "Database", "db")
	ofDeployment := ownedBy("apps/v1", "Deployment", "web")
	deployment := func(replicas, running int, more ...string) []string {
		return slices.Concat(pods("web-a", running, ofSet), more,
			[]string{controller("Deployment", "web", replicas, ""), controller("ReplicaSet", "web-a", running, ofDeployment)})
	}
	const web = "selector: {matchLabels: {app: web}}, "
	for _, test := range []struct {
		name, spec, status       string
		objects                  []string
		healthy, needed, allowed int32
	}{
		{"a count", web + "minAvailable: 2", "", deployment(3, 3), 3, 2, 1},
		{"minAvailable rounds up", web + "minAvailable: 50%", "", deployment(3, 3), 3, 2, 1},
		{"maxUnavailable rounds up", web + "maxUnavailable: 10%", "", deployment(3, 3), 3, 2, 1},
		{"more unavailable than there are", web + "maxUnavailable: 5", "", deployment(3, 3), 3, 0, 3},
		{"none unavailable", web + "maxUnavailable: 0", "", deployment(3, 3), 3, 3, 0},
		{"a missing pod spends it", web + "maxUnavailable: 1", "", deployment(3, 2), 2, 2, 0},
		{"an unready pod spends it", web + "maxUnavailable: 1", "", deployment(3, 2, podWith("web-a-x", ofSet, "", unreadyStatus)), 2, 2, 0},
		{"a terminating pod spends it", web + "maxUnavailable: 1", "", deployment(3, 2, pod("web-a-x", ofSet+"deletionTimestamp: 2026-01-01T00:00:00Z", "")), 2, 2, 0},
		{"a rollout counts its Deployment once", web + "maxUnavailable: 1", "", deployment(3, 3,
			controller("ReplicaSet", "web-b", 1, ofDeployment), pod("web-b-0", ownedBy("apps/v1", "ReplicaSet", "web-b"), "")), 4, 2, 2},
		{"two owners add up", web + "maxUnavailable: 1", "", deployment(2, 2,
			controller("StatefulSet", "db", 2, ""), pod("db-0", ownedBy("apps/v1", "StatefulSet", "db"), "")), 3, 3, 0},
		{"a bare pod is healthy but not expected", web + "maxUnavailable: 1", "", deployment(2, 2, pod("bare", "", "")), 3, 1, 2},
		{"only bare pods", web + "maxUnavailable: 1", "", pods("bare", 2, ""), 2, 0, 0},
		{"a count needs no owner", web + "minAvailable: 1", "", pods("bare", 2, ""), 2, 1, 1},
		{"a Job has no scale", web + "maxUnavailable: 1", "", deployment(2, 2, pod("job", ownedBy("batch/v1", "Job", "job"), "")), 3, 0, 0},
		{"no limit", web, "", deployment(2, 2), 2, 0, 0},
		{"no selector selects nothing", "minAvailable: 0", "", deployment(2, 2), 0, 0, 0},
		{"an empty selector selects its namespace", "selector: {}, minAvailable: 1", "", deployment(2, 2, pod("far", "namespace: other", "")), 2, 1, 1},
		{"an operator's scale comes from the status", web + "maxUnavailable: 1", "observedGeneration: 1, expectedPods: 3", pods("db", 2, ofOperator), 2, 2, 0},
		{"an unread owner's scale comes from the status", web + "maxUnavailable: 1", "observedGeneration: 1, expectedPods: 3", pods("web-a", 2, ofSet), 2, 2, 0},
		{"with no status its pods are counted", web + "maxUnavailable: 1", "", pods("web-a", 2, ofSet), 2, 1, 1},
		{"a stale status loses to the owner", web + "maxUnavailable: 1", "observedGeneration: 1, expectedPods: 9", deployment(2, 2), 2, 1, 1},
	} {
		t.Run(test.name, func(t *testing.T) {
			pdb := manifest("policy/v1", "PodDisruptionBudget", "pdb", "", "spec: {"+test.spec+"}, status: {"+test.status+"}")
			budget := buildZoned(t, append(test.objects, pdb)...).Budgets[0]
			expect(t, "healthy, needed, allowed", [3]int32{budget.Healthy, budget.Needed, budget.Allowed(budget.Healthy)}, [3]int32{test.healthy, test.needed, test.allowed})
		})
	}
}
