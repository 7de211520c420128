package admit_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/squall-k8s/squall/internal/admit"
	"github.com/squall-k8s/squall/internal/object"
	"github.com/squall-k8s/squall/internal/profile"
)

// refusals maps a part of each cause to a manifest that an API server refuses.
func refusals() map[string]string {
	spec := func(spec string) string { return workload("Deployment", "bad", spec, "") }
	pod := func(pod string) string { return workload("Deployment", "bad", "", pod) }
	spread := func(fields string) string { return pod("topologySpreadConstraints: [{" + fields + "}],") }
	return map[string]string{
		"does not match":                  strings.Replace(spec(""), "{app: bad}", "{app: other}", 1),
		"selector is missing":             strings.Replace(spec(""), "selector: {matchLabels: {app: bad}},", "", 1),
		"containers is empty":             pod("containers: []"),
		"replicas is negative":            spec("replicas: -1,"),
		"both 0":                          spec("strategy: {rollingUpdate: {maxSurge: 0, maxUnavailable: 0%}},"),
		"neither a count":                 spec("strategy: {rollingUpdate: {maxSurge: many}},"),
		"the type is Recreate":            spec("strategy: {type: Recreate, rollingUpdate: {}},"),
		`type is "recreate"`:              spec("strategy: {type: recreate},"),
		"maxUnavailable must be 0":        workload("DaemonSet", "bad", "updateStrategy: {rollingUpdate: {maxSurge: 1}},", ""),
		"podManagementPolicy":             workload("StatefulSet", "bad", "podManagementPolicy: parallel,", ""),
		"partition is negative":           workload("StatefulSet", "bad", "updateStrategy: {rollingUpdate: {partition: -1}},", ""),
		"start is negative":               workload("StatefulSet", "bad", "ordinals: {start: -1},", ""),
		"[0].maxSkew is below 1":          spread("maxSkew: 0, topologyKey: a, whenUnsatisfiable: DoNotSchedule"),
		"whenUnsatisfiable is missing":    spread("maxSkew: 1, topologyKey: a"),
		"needs DoNotSchedule":             spread("maxSkew: 1, topologyKey: a, whenUnsatisfiable: ScheduleAnyway, minDomains: 2"),
		"whose topologyKey is missing":    pod("affinity: {podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{labelSelector: {}}]}},"),
		"effect must be NoExecute":        pod("tolerations: [{key: a, operator: Exists, tolerationSeconds: 5}],"),
		"operator must be Exists":         pod("tolerations: [{effect: NoSchedule}],"),
		"restartPolicy":                   pod("restartPolicy: Never,"),
		"more cpu than its limit":         pod("containers: [{name: a, image: a, resources: {requests: {cpu: 2}, limits: {cpu: 1}}}]"),
		"a negative amount":               manifest("v1", "Pod", "bad", "spec: {containers: [{name: a, image: a, resources: {requests: {cpu: -2}}}]}"),
		"maxReplicas is below 1 or below": autoscaler("bad", "minReplicas: 3, maxReplicas: 2"),
	}
}

func TestWhatIsRefusedIsLeftOut(t *testing.T) {
	cases := refusals()
	cases["asks for more than"] = workload("Deployment", "bad", "replicas: 2000000000,", "")
	cases["its 2000000000 pods"] = cnpg("instances: 2000000000")
	cases["is not a count"] = cnpg("instances: '${COUNT}'")
	cases["spec.resources has a bad value at /requests/cpu"] = cnpg("resources: {requests: {cpu: '1e-999999999'}}")
	cases["in its pods, topologySpreadConstraints[0].maxSkew"] = cnpg("topologySpreadConstraints: [{}]")
	cases["more than 1000 groups"] = clickhouse("shardsCount: 2000000000")
	cases["the Deployment gone, which was not read"] = resourceOf("argoproj.io/v1alpha1", "Rollout")("workloadRef: {name: gone}")
	for cause, document := range cases {
		set, in := madeUp(t, 1), read(t, workload("Deployment", "good", "", ""), document)
		expect(t, cause+": problems before Apply", in.Coverage().Problems(), nil)
		expect(t, cause+": rollouts", summary(in.Apply(set)), "good -0 +1")
		if problems := set.Coverage().Problems(); len(problems) != 1 || problems[0].Line != 4 || !strings.Contains(problems[0].Cause, cause) {
			t.Errorf("got %v, want %q on line 4", problems, cause)
		}
	}
}

func TestFixedFieldsStayFixed(t *testing.T) {
	for cause, document := range map[string]string{
		"spec.selector":             strings.ReplaceAll(workload("StatefulSet", "db", withClaim, ""), "app: db", "app: other"),
		"spec.podManagementPolicy":  workload("StatefulSet", "db", withClaim+"podManagementPolicy: Parallel,", newImage),
		"spec.volumeClaimTemplates": workload("StatefulSet", "db", strings.Replace(withClaim, "1Gi", "2Gi", 1), newImage),
	} {
		set := running(t, workload("StatefulSet", "db", withClaim, ""))
		expect(t, "rollouts", summary(read(t, document).Apply(set)), "")
		if problems := set.Coverage().Problems(); len(problems) != 1 || !strings.Contains(problems[0].Cause, cause) || problems[0].Affects != "" {
			t.Errorf("got %v, want %q", problems, cause)
		}
	}
}

func TestAnObjectWrittenTwice(t *testing.T) {
	web := func(replicas int, meta string) string {
		return strings.Replace(workload("Deployment", "web", fmt.Sprintf("replicas: %d,", replicas), ""), "metadata: {", "metadata: {"+meta, 1)
	}
	for name, c := range map[string]struct {
		documents []string
		want      string
		problems  int
	}{
		"alike":            {[]string{web(2, ""), web(2, "")}, "web -0 +2", 0},
		"the later counts": {[]string{web(3, ""), web(2, "")}, "web -0 +2", 1},
		"the newer counts": {[]string{web(3, "resourceVersion: '9', "), web(2, "resourceVersion: '8', ")}, "web -0 +3", 0},
		"a resource":       {[]string{zalando("numberOfInstances: 3"), zalando("numberOfInstances: 2")}, "a -0 +2", 1},
		"a known resource": {[]string{cnpg("instances: 3"), cnpg("instances: 2")}, "a -0 +2", 1},
	} {
		set := madeUp(t, 1)
		expect(t, name, summary(read(t, c.documents...).Apply(set)), c.want)
		expect(t, name+": problems", len(set.Coverage().Problems()), c.problems)
	}
}

func TestRunning(t *testing.T) {
	node, noPods := manifest("v1", "Node", "m", "spec: {}"), "{apiVersion: v1, kind: PodList, items: []}"
	pod := func(spec, rest string) string { return manifest("v1", "Pod", "p", "spec: {"+spec+newImage+"},"+rest) }
	for name, c := range map[string]struct {
		documents []string
		want      bool
	}{
		"workloads":             {[]string{workload("Deployment", "web", "", ""), node}, false},
		"a bare Pod":            {[]string{pod("", "")}, false},
		"a bare Pod and a Node": {[]string{pod("", ""), node}, false},
		"a pinned bare Pod":     {[]string{pod("nodeName: m,", "")}, false},
		"a pod that runs":       {[]string{pod("nodeName: m,", "status: {phase: Running}")}, true},
		"an empty cluster":      {[]string{noPods, node}, true},
	} {
		expect(t, name, read(t, c.documents...).Running(), c.want)
	}
}

func TestNamespaceOfWhatNamesNone(t *testing.T) {
	in := readInto(t, admit.NewInput(profile.Set{}, "shop"), workload("Deployment", "web", "", ""), cnpg(""), manifest("v1", "Node", "m", "spec: {}"))
	set := new(object.Set)
	for _, r := range in.Apply(set) {
		expect(t, "namespace", r.New[0].Namespace, "shop")
	}
	expect(t, "lines", []int{in.Origin("Deployment", "shop", "web").Line, in.Origin("Cluster", "shop", "a").Line, in.Origin("Node", "", "m").Line}, []int{2, 4, 6})
	for kind := range object.KindCount {
		expect(t, kind.String()+" listed", set.Coverage().Listed(kind), false)
	}
}

func TestWhatAsksForTooMuchIsRefused(t *testing.T) {
	claims := strings.Repeat("{metadata: {name: data}, spec: "+claimSpec+"},", 6)
	for cause, documents := range map[string][]string{
		"its 600000 claims": {workload("StatefulSet", "db", "replicas: 100000, volumeClaimTemplates: ["+claims+"],", "")},
		"its 300001 pods":   {workload("Deployment", "web", "replicas: 300001,", "")},
	} {
		set := madeUp(t, 1)
		rollouts := read(t, documents...).Apply(set)
		if problems := set.Coverage().Problems(); len(rollouts) > 0 || len(problems) != 1 || !strings.Contains(problems[0].Cause, cause) {
			t.Errorf("%d rollouts and problems %v, want %q", len(rollouts), problems, cause)
		}
	}
}
