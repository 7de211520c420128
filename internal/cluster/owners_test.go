package cluster

import "testing"

func TestOwners(t *testing.T) {
	type workload struct {
		kind, name string
		style      Style
		desired    int32
		doubts     Doubts
	}
	ofSet := ownedBy("apps/v1", "ReplicaSet", "web-abc")
	for _, test := range []struct {
		name, meta string
		owners     []string
		want       workload
	}{
		{"bare", "", nil, workload{"Pod", "p", Bare, 1, 0}},
		{"static", ownedBy("v1", "Node", "n1"), nil, workload{"Pod", "p", Static, 1, 0}},
		{"Deployment", ofSet, []string{controller("Deployment", "web", 3, ""), controller("ReplicaSet", "web-abc", 1, ownedBy("apps/v1", "Deployment", "web"))},
			workload{"Deployment", "web", Replicated, 3, 0}},
		{"Deployment known by the hash", ofSet + "labels: {pod-template-hash: abc}", nil, workload{"Deployment", "web", Replicated, 1, 0}},
		{"ReplicaSet alone", ofSet, []string{controller("ReplicaSet", "web-abc", 2, "")}, workload{"ReplicaSet", "web-abc", Replicated, 2, 0}},
		{"Rollout", ofSet, []string{controller("ReplicaSet", "web-abc", 1, ownedBy("argoproj.io/v1alpha1", "Rollout", "web"))}, workload{"Rollout", "web", Replicated, 1, 0}},
		{"StatefulSet", ownedBy("apps/v1", "StatefulSet", "db"), []string{controller("StatefulSet", "db", 2, "")}, workload{"StatefulSet", "db", Stateful, 2, 0}},
		{"unread StatefulSet", ownedBy("apps/v1", "StatefulSet", "db"), nil, workload{"StatefulSet", "db", Stateful, 1, DoubtPolicy}},
		{"StatefulSet of another group", ownedBy("apps.kruise.io/v1beta1", "StatefulSet", "db"), nil, workload{"StatefulSet", "db", Foreign, 1, DoubtOwner}},
		{"DaemonSet", ownedBy("apps/v1", "DaemonSet", "agent"), nil, workload{"DaemonSet", "agent", Daemon, 1, 0}},
		{"unread Job", ownedBy("batch/v1", "Job", "job"), nil, workload{"Job", "job", Batch, 1, DoubtPolicy}},
	} {
		t.Run(test.name, func(t *testing.T) {
			c := buildZoned(t, append(test.owners, pod("p", test.meta, ""))...)
			w := c.Workloads[c.Pods[0].Workload]
			expect(t, "workload", workload{w.Kind, w.Name, w.Style, w.Desired, w.Doubts}, test.want)
			expect(t, "workloads", len(c.Workloads), 1)
		})
	}
}

func TestStatefulPodsAreInOrderOfOrdinal(t *testing.T) {
	c := buildZoned(t, pods("db", 11, ownedBy("apps/v1", "StatefulSet", "db"))...)
	expect(t, "last pod", c.Pods[c.Workloads[0].Pods[10]].Name, "db-10")
}
