package object

import (
	"strings"
	"testing"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	policyv1 "k8s.io/api/policy/v1"
	"sigs.k8s.io/yaml"
)

func parse(t *testing.T, kind Kind, text string) Object {
	t.Helper()
	obj := kind.Info().New()
	if err := yaml.UnmarshalStrict([]byte("metadata: {name: x}\n"+text), obj); err != nil {
		t.Fatal(err)
	}
	return obj
}

func TestWhatIsKept(t *testing.T) {
	const containers = "spec: {containers: [{name: web}]}\n"
	for _, c := range []struct {
		kind       Kind
		text, want string
	}{
		{Pods, containers, "kept"},
		{Pods, containers + "status: {phase: Succeeded}", "dropped"},
		{Pods, containers + "status: {phase: Runn}", "no valid status.phase"},
		{Pods, "", "no containers"},
		{ReplicaSets, "spec: {replicas: 0}", "dropped"},
		{ReplicaSets, "spec: {replicas: 0}\nstatus: {replicas: 1}", "kept"},
		{Deployments, "spec: {replicas: 0}", "kept"},
		{Jobs, "status: {conditions: [{type: Complete, status: 'True'}]}", "dropped"},
		{Jobs, "status: {conditions: [{type: Failed, status: 'False'}]}", "kept"},
		{Services, "", "kept"},
		{APIServices, "spec: {service: null}", "dropped"},
		{ConfigMaps, "data: {level: debug}", "dropped"},
		{ConfigMaps, "data: {db.host: db}", "kept"},
		{Leases, "", "dropped"},
		{LonghornSettings, "value: s3://key@bucket", "dropped"},
		{Budgets, "spec: {minAvailable: 50%}", "kept"},
		{Budgets, "spec: {minAvailable: half}", "neither a count nor a percentage"},
		{Budgets, "spec: {maxUnavailable: -1}", "neither a count nor a percentage"},
		{Budgets, "spec: {minAvailable: 1, maxUnavailable: 1}", "both"},
		{Budgets, "spec: {selector: {matchExpressions: [{key: a, operator: Like}]}}", "spec.selector"},
	} {
		keep, err := Trim(c.kind, parse(t, c.kind, c.text), new(Coverage))
		got := map[bool]string{true: "kept", false: "dropped"}[keep]
		if err != nil {
			got = err.Error()
		}
		if !strings.Contains(got, c.want) {
			t.Errorf("%s %q: %s, want %s", c.kind, c.text, got, c.want)
		}
	}
}

func TestAnEmptyBudgetSelectorKeepsItsMeaning(t *testing.T) {
	for version, selectsAll := range map[string]bool{"policy/v1": true, "policy/v1beta1": false} {
		budget := parse(t, Budgets, "apiVersion: "+version+"\nspec: {selector: {}}").(*policyv1.PodDisruptionBudget)
		if _, err := Trim(Budgets, budget, new(Coverage)); err != nil || (budget.Spec.Selector != nil) != selectsAll || budget.APIVersion != "policy/v1" {
			t.Errorf("%s: got %v, %v", version, budget, err)
		}
	}
}

func TestTimingFlags(t *testing.T) {
	for text, want := range map[string]string{
		"--token=hunter2 --node-monitor-grace-period=1m30s":                           "--node-monitor-grace-period=1m30s",
		"--secondary-node-eviction-rate 0.5 --node-eviction-rate='1'":                 "--secondary-node-eviction-rate=0.5 --node-eviction-rate=1",
		`["--kube-controller-manager-arg","node-monitor-period\u003d2s","--token"]`:   "--node-monitor-period=2s",
		"--disable-force-detach-on-timeout --v=2":                                     "--disable-force-detach-on-timeout=true",
		"--disable-force-detach-on-timeout=False":                                     "--disable-force-detach-on-timeout=False",
		"--disable-force-detach-on-timeout=$(OFF) --node-monitor-grace-period=hunter": "",
	} {
		if got := joinFlags(timingFlags(text)); got != want || joinFlags(timingFlags(got)) != want {
			t.Errorf("%s gives %q, want %q", text, got, want)
		}
	}
}

func TestAWebhookKeepsTheDefaultsOfItsVersion(t *testing.T) {
	for version, want := range map[string]admissionv1.FailurePolicyType{"v1": admissionv1.Fail, "v1beta1": admissionv1.Ignore} {
		text := "apiVersion: admissionregistration.k8s.io/" + version + "\nwebhooks: [{clientConfig: {url: 'https://a:hunter2@hook:8443/hunter2'}}]"
		hook := trimmed[*admissionv1.MutatingWebhookConfiguration](t, MutatingWebhooks, text).Webhooks[0]
		if *hook.FailurePolicy != want || *hook.ClientConfig.URL != "https://hook:8443" {
			t.Errorf("%s: got %v", version, &hook)
		}
	}
}

func TestOnlySlicesThatPodsDoNotExplainAreKept(t *testing.T) {
	for manager, want := range map[string]bool{"": true, "endpointslicemirroring-controller.k8s.io": true, EndpointSliceController: false} {
		slice := parse(t, EndpointSlices, "")
		slice.SetLabels(map[string]string{discoveryv1.LabelManagedBy: manager, discoveryv1.LabelServiceName: "db"})
		if keep, err := Trim(EndpointSlices, slice, new(Coverage)); keep != want || err != nil || slice.GetLabels()[discoveryv1.LabelServiceName] != "db" {
			t.Errorf("%q: kept %t, %v, labels %v", manager, keep, err, slice.GetLabels())
		}
	}
}

func TestMembers(t *testing.T) {
	for kind, want := range map[Kind]int32{CNPGClusters: 3, EtcdClusters: 5, InnoDBClusters: 0} {
		if got := trimmed[*OperatorResource](t, kind, "spec: {instances: 3, size: 5}").Members(); got != want {
			t.Errorf("%s has %d members, want %d", kind, got, want)
		}
	}
}

func TestAnExternalNameKeepsNoLogin(t *testing.T) {
	for written, want := range map[string]string{
		"db.example.com.": "db.example.com.", "app:hunter2@db.example.com": "invalid", "mysql://app:hunter2@db.example.com:3306/x": "invalid",
	} {
		service := parse(t, Services, "spec: {externalName: '"+written+"'}").(*corev1.Service)
		if _, err := Trim(Services, service, new(Coverage)); err != nil || service.Spec.ExternalName != want {
			t.Errorf("%s: got %q, %v", written, service.Spec.ExternalName, err)
		}
	}
}
