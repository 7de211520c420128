package cluster

import (
	"testing"
	"time"
)

func TestReplacement(t *testing.T) {
	type next struct {
		cpu   int64
		nodes string
	}
	main := func(resources string) string { return "containers: [{name: main, resources: {" + resources + "}}]," }
	sidecar := func(cpu string) string {
		return "initContainers: [{name: proxy, restartPolicy: Always, resources: {requests: {cpu: " + cpu + "}}}],"
	}
	replicaSet := func(meta, spec string) string {
		return manifest("apps/v1", "ReplicaSet", "web", meta, "spec: {"+template(spec)+"}")
	}
	statefulSet := func(strategy, spec string) string {
		return manifest("apps/v1", "StatefulSet", "web", "", "spec: {updateStrategy: {"+strategy+"}, "+template(spec)+"}, status: {updateRevision: new}")
	}
	const (
		small, large, anywhere = "requests: {cpu: 100m}", "requests: {cpu: 500m}", "n1 n2 n3"
		inZoneA, inZoneB       = "nodeSelector: {topology.kubernetes.io/zone: a},", "nodeSelector: {topology.kubernetes.io/zone: b},"
		resized                = "generation: 2,"
	)
	managed, ofSet := ownedBy("apps/v1", "Deployment", "web"), ownedBy("apps/v1", "ReplicaSet", "web")
	onRevision := func(revision string) string {
		return ownedBy("apps/v1", "StatefulSet", "web") + "labels: {app: web, controller-revision-hash: " + revision + "}"
	}
	storage := []string{claim("far", "volumeName: far"), volume("far", "", csiDisk+inZone("b")), claim("data-web-0", "volumeName: near"), volume("near", "", csiDisk+inZone("a"))}
	for _, test := range []struct {
		name, owner, meta, spec string
		want                    next
	}{
		{"admission raised the request", replicaSet(managed, main(small)), ofSet, main(large), next{500, anywhere}},
		{"admission lowered it, and may not again", replicaSet(managed, main(large)), ofSet, main(small), next{500, anywhere}},
		{"admission added a sidecar and a selector", replicaSet(managed, main(small)), ofSet, main(small) + sidecar("50m") + inZoneA, next{150, "n1 n2"}},
		{"resized up", replicaSet(managed, main(small)), ofSet + resized, main(large), next{100, anywhere}},
		{"resized down", replicaSet(managed, main(large)), ofSet + resized, main(small), next{500, anywhere}},
		{"resized down from a limit", replicaSet(managed, main("limits: {cpu: 500m}")), ofSet + resized, main(small), next{500, anywhere}},
		{"sidecar resized down", replicaSet(managed, sidecar("300m")), ofSet + resized, sidecar("50m"), next{300, anywhere}},
		{"a lone ReplicaSet was edited", replicaSet("", inZoneB), ofSet, inZoneA, next{0, "n3"}},
		{"a lone ReplicaSet got a volume", replicaSet("", mounts("far")), ofSet, "", next{0, "n3"}},
		{"a RuntimeClass selects nodes", replicaSet("", "runtimeClassName: kata"), ofSet, "runtimeClassName: kata," + inZoneA, next{0, "n1 n2"}},
		{"current revision", statefulSet("", main(small)), onRevision("new"), main(small) + inZoneA, next{100, "n1 n2"}},
		{"old revision", statefulSet("", main(large)+inZoneB), onRevision("old"), main(small) + inZoneA, next{500, "n3"}},
		{"old revision keeps its injected sidecar", statefulSet("", main(large)), onRevision("old"), main(small) + sidecar("50m"), next{550, anywhere}},
		{"old revision below the partition", statefulSet("rollingUpdate: {partition: 1}", main(large)), onRevision("old"), main(small), next{100, anywhere}},
		{"new revision adds a volume", statefulSet("", mounts("far")), onRevision("old"), "", next{0, "n3"}},
		{"a claim template outranks a volume of its name", statefulSet("", "volumes: [{name: data, persistentVolumeClaim: {claimName: far}}]"),
			onRevision("old"), mounts("data-web-0"), next{0, "n1 n2"}},
	} {
		t.Run(test.name, func(t *testing.T) {
			c := buildZoned(t, append(storage, test.owner, pod("web-0", test.meta, test.spec))...)
			class := c.Pods[0].Next
			nodes := append(NodeSet(nil), class.Selected...)
			nodes.Keep(class.Reachable)
			expect(t, "replacement", next{class.CPU, c.names(nodes)}, test.want)
			for _, v := range class.Volumes {
				expect(t, "users of "+c.Volumes[v].Name, len(c.Volumes[v].Users), 1)
			}
		})
	}
}

func TestReplacementOfOldRevisionIsAdmitted(t *testing.T) {
	c := buildZoned(t,
		manifest("scheduling.k8s.io/v1", "PriorityClass", "high", "", "value: 1000, preemptionPolicy: Never"),
		manifest("apps/v1", "StatefulSet", "db", "", "spec: {"+template("priorityClassName: high")+"}, status: {updateRevision: new}"),
		pod("db-0", ownedBy("apps/v1", "StatefulSet", "db")+"labels: {controller-revision-hash: old}", "tolerations: [{operator: Exists}]"))
	p := c.Pods[0]
	expect(t, "eviction of the pod", p.Class.EvictUnreachable, Never)
	expect(t, "eviction of its replacement", p.Next.EvictUnreachable, 5*time.Minute)
	expect(t, "priority", p.Next.Priority, 1000)
	expect(t, "NeverPreempts", p.Next.NeverPreempts, true)
}
