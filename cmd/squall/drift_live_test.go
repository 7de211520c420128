package main

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"

	"github.com/squall-k8s/squall/internal/testcluster"
)

type driftOutput struct {
	Summary  struct{ Defined, Compared int }
	Findings []struct {
		Rule, Kind, Namespace, Name string
		Steps                       []string
		Fields                      []struct {
			Path, Git, Live string
			Managers        []string
		}
	}
}

// brief has a line for each field that differs, and for each other finding.
func (o *driftOutput) brief(withManagers bool) (lines []string) {
	for _, f := range o.Findings {
		line := fmt.Sprintf("%s %s/%s", f.Rule, f.Kind, f.Name)
		for _, field := range f.Fields {
			lines = append(lines, fmt.Sprintf("%s %s: %s -> %s", line, field.Path, field.Git, field.Live))
			if withManagers && len(field.Managers) > 0 {
				lines[len(lines)-1] += " by " + strings.Join(field.Managers, ",")
			}
		}
		if len(f.Fields) == 0 {
			lines = append(lines, line)
		}
	}
	slices.Sort(lines)
	return lines
}

// driftTrial is a real control plane, and a repository that is applied to it.
type driftTrial struct {
	*testcluster.Cluster
	t    *testing.T
	repo string
	// kinds is what saved asks for. The tests add none after their first dump.
	kinds string
}

func startDriftTrial(t *testing.T) *driftTrial {
	t.Parallel()
	c := &driftTrial{testcluster.Start(t), t, t.TempDir(), ""}
	// The test cluster's own storage is as unmanaged as anything else that a person made.
	c.Kubectl("delete", "storageclasses,csidrivers", "--all")
	return c
}

func (c *driftTrial) drift(stdin string, args ...string) (output driftOutput) {
	c.t.Helper()
	if stdin == "" {
		args = append(args, "--kubeconfig="+c.Kubeconfig(testcluster.Admin))
	} else {
		args = append(args, "-f", "-")
	}
	stdout, status := squall(c.t, stdin, append([]string{"drift", "--repo", c.repo, "-o", "json", "--show-ignored", "--fail-on", "never"}, args...)...)
	if err := json.Unmarshal([]byte(stdout), &output); err != nil || status != 0 || strings.Contains(stdout, password) {
		c.t.Fatalf("status %d, error %v, or the password, in %s", status, err, stdout)
	}
	return output
}

// saved returns every object that can be listed and made, as kubectl prints it.
func (c *driftTrial) saved(flags ...string) string {
	if c.kinds == "" {
		kinds, _ := c.TryKubectl("api-resources", "--verbs=list,create", "-o", "name") // it fails for an APIService with no pods
		c.kinds = strings.Join(strings.Fields(kinds), ",")
	}
	return c.Kubectl(append([]string{"get", c.kinds, "-A"}, flags...)...)
}

// expect wants the same from the cluster and from its dumps, with and without what tells who set each field.
func (c *driftTrial) expect(want ...string) driftOutput {
	c.t.Helper()
	slices.Sort(want)
	live := c.drift("")
	if diff := cmp.Diff(want, live.brief(true)); diff != "" {
		c.t.Errorf("live (-want +got):\n%s", diff)
	}
	plain := c.saved("-o", "json")
	for name, dump := range map[string]string{
		"managed fields": c.saved("-o", "json", "--show-managed-fields"),
		"plain":          plain,
		"bare":           regexp.MustCompile(`(?m)^( *"kubectl.kubernetes.io/last-applied-configuration": ).*"`).ReplaceAllString(plain, `$1"{}"`),
	} {
		saved := c.drift(dump)
		if diff := cmp.Diff(live.brief(false), saved.brief(false)); diff != "" || saved.Summary != live.Summary {
			c.t.Errorf("%s dump has %v for %v (-live +saved):\n%s", name, saved.Summary, live.Summary, diff)
		}
	}
	return live
}

func (c *driftTrial) commit(from, to string) string {
	text, err := os.ReadFile(from)
	if err != nil {
		c.t.Fatal(err)
	}
	return saveFile(c.t, c.repo, to, text)
}

func TestDriftOnTheRealAPIServer(t *testing.T) {
	c := startDriftTrial(t)
	c.Kubectl("apply", "-f", c.commit("testdata/drift/definitions.yaml", "definitions.yaml"))
	c.Kubectl("wait", "--for=condition=Established", "crd/gadgets.example.com")
	manifests := c.commit("testdata/drift/manifests.yaml", "manifests.yaml")
	c.Kubectl("create", "--save-config", "-f", manifests)
	c.Kubectl("wait", "--for=jsonpath={.spec.replicas}=3", "-n", "shop", "deployment/scaled", "--timeout=2m")
	c.Kubectl("wait", "--for=jsonpath={.status.phase}=Bound", "-n", "shop", "pvc/files", "--timeout=2m")
	c.Kubectl("rollout", "restart", "-n", "shop", "daemonset/agent")
	c.Kubectl("patch", "-n", "shop", "gadget/gadget", "--type=merge", "-p", `{"spec":{"ports":[{"port":53,"protocol":"UDP"},{"port":53}]}}`)
	if got := c.expect().Summary; got.Compared != got.Defined-1 {
		t.Errorf("all but the Secret should be compared: %+v", got)
	}
	snapshot, _ := squall(t, "", "snapshot", "--kubeconfig="+c.Kubeconfig(testcluster.Admin))
	if saved := c.drift(snapshot); len(saved.Findings) > 0 || saved.Summary.Compared == 0 {
		t.Errorf("a snapshot gives %v, of %+v", saved.brief(false), saved.Summary)
	}

	for _, edit := range []string{
		`scale deployment/web --replicas=5`,
		`set env deployment/web -c web LEVEL=debug EMPTY- DB_PASSWORD=` + password,
		`patch deployment/web -p '{"spec":{"template":{"spec":{"automountServiceAccountToken":null}}}}'`,
		`set image statefulset/db db=db:2`,
		`patch cronjob/export -p '{"spec":{"suspend":true}}'`,
		`patch configmap/settings -p '{"data":{"web.conf":"workers = 8\ntimeout = 30s\n"}}'`,
		`patch daemonset/agent -p '{"spec":{"template":{"spec":{"containers":[{"name":"agent","livenessProbe":{"httpGet":{"path":"/up","port":9100}}}]}}}}'`,
		`label service/web team=a`,
		`patch clusterrole/shop-read --type=json -p '[{"op":"add","path":"/rules/0","value":{"apiGroups":[""],"resources":["secrets"],"verbs":["get"]}}]'`,
		`patch networkpolicy/web --type=json -p '[{"op":"replace","path":"/spec/egress/0/to/0","value":{"podSelector":{}}}]'`,
		`delete pdb/web`,
		`create configmap by-hand`,
	} {
		c.Shell("kubectl -n shop " + edit)
	}
	const container = "spec.template.spec.containers"
	edited := c.expect(
		"drift-field Deployment/web spec.replicas: 2 -> 5 by kubectl",
		"drift-field Deployment/web "+container+"[name=web].env[name=LEVEL].value: info -> debug by kubectl-set",
		"drift-field Deployment/web "+container+"[name=web].env[name=EMPTY]: {name: EMPTY} -> ",
		"drift-field Deployment/web "+container+"[name=web].env[name=DB_PASSWORD]:  -> {name: DB_PASSWORD, value: (hidden)} by kubectl-set",
		"drift-field Deployment/web spec.template.spec.automountServiceAccountToken: false -> ",
		"drift-field StatefulSet/db "+container+"[name=db].image: db@sha256:"+strings.Repeat("0", 64)+" -> db:2 by kubectl-set",
		"drift-field CronJob/export spec.suspend:  -> true by kubectl-patch",
		"drift-field ConfigMap/settings data[web.conf]: line 1: workers = 4 -> line 1: workers = 8 by kubectl-patch",
		"drift-field DaemonSet/agent "+container+"[name=agent].livenessProbe:  -> {httpGet: {path: /up, port: 9100}} by kubectl-patch",
		"drift-field Service/web metadata.labels.team:  -> a by kubectl-label",
		`drift-field ClusterRole/shop-read rules[0]:  -> {apiGroups: [""], resources: [secrets], verbs: [get]} by kubectl-patch`,
		"drift-field NetworkPolicy/web spec.egress[0].to[0].namespaceSelector: {} ->  by kubectl-patch",
		"drift-field NetworkPolicy/web spec.egress[0].to[0].podSelector:  -> {} by kubectl-patch",
		"drift-missing PodDisruptionBudget/web",
		"drift-unmanaged ConfigMap/by-hand",
	)

	// Each finding's own commands close it.
	var steps []string
	for _, f := range edited.Findings {
		steps = append(steps, f.Steps...)
	}
	// Applying the one file moves list items, which the patches would notice and refuse, so it comes last.
	slices.Sort(steps)
	for _, step := range slices.Backward(slices.Compact(steps)) {
		c.Shell(step)
	}
	c.Kubectl("delete", "-n", "shop", "configmap/by-hand")
	if left := c.drift(""); len(left.Findings) > 0 {
		t.Errorf("the steps left %q", left.brief(true))
	}

	// What squall calls immutable, the API server refuses.
	text, _ := os.ReadFile(manifests)
	for _, change := range [][3]string{
		{"storage: 6144Mi", "storage: 20Gi", "StatefulSet/db"},
		{"serviceName: db", "serviceName: other", "StatefulSet/db"},
		{"serial: one", "serial: two", "Gadget/gadget"},
		{"migrate:1", "migrate:2", "Job/migrate"},
		{"provisioner: slow", "provisioner: fast", "StorageClass/slow"},
		{"kind: ClusterRole, name: shop-read", "kind: ClusterRole, name: view", "RoleBinding/readers"},
	} {
		documents := strings.Split(string(text), "\n---\n")
		at := slices.IndexFunc(documents, func(document string) bool { return strings.Contains(document, change[0]) })
		documents[at] = strings.Replace(documents[at], change[0], change[1], 1)
		saveFile(t, c.repo, "manifests.yaml", []byte(strings.Join(documents, "\n---\n")))
		found := c.drift("")
		if _, err := c.TryKubectl("apply", "--dry-run=server", "-f", saveFile(t, t.TempDir(), "changed.yaml", []byte(documents[at]))); err == nil || len(found.Findings) != 1 || !strings.HasPrefix(found.brief(false)[0], "drift-hidden "+change[2]) {
			t.Errorf("%s gives %q, and the API server says %v", change[1], found.brief(false), err)
		}
	}

	saveFile(t, c.repo, "manifests.yaml", text)
	c.mendRelease(testcluster.Program(t, "helm", "kubernetes-helm=4"))
}

// mendRelease wants Helm's next upgrade to work once a finding's steps have put a release back.
func (c *driftTrial) mendRelease(helm string) {
	chart := c.t.TempDir()
	if err := os.CopyFS(chart, fstest.MapFS{
		"Chart.yaml":          {Data: []byte("{apiVersion: v2, name: site, version: 1.0.0}")},
		"templates/site.yaml": {Data: []byte("apiVersion: v1\nkind: ConfigMap\nmetadata: {name: site}\ndata: {colour: {{ .Values.colour }} }\n")},
	}); err != nil {
		c.t.Fatal(err)
	}
	upgrade := helm + " upgrade --install site " + chart + " -n shop --set colour="
	c.Shell(upgrade + "blue")
	c.Kubectl("patch", "-n", "shop", "configmap/site", "-p", `{"data":{"colour":"red"}}`)
	for _, f := range c.drift("", "--helm-releases").Findings {
		if f.Rule == "drift-field" {
			c.Shell(strings.ReplaceAll(strings.Join(f.Steps, " && "), "helm ", helm+" "))
		}
	}
	if got := c.Kubectl("get", "-n", "shop", "configmap/site", "-o", "jsonpath={.data.colour}"); got != "blue" {
		c.t.Errorf("the steps left the colour %s", got)
	}
	c.Shell(upgrade + "green")
}

func TestDriftOfPublishedManifests(t *testing.T) {
	if _, err := os.Stat(publishedCorpus); err != nil {
		t.Skip(err)
	}
	c := startDriftTrial(t)
	// The corpus has no definitions.
	var definitions string
	for kind, plural := range map[string]string{"Prometheus": "prometheuses", "Alertmanager": "alertmanagers", "ServiceMonitor": "servicemonitors"} {
		definitions += fmt.Sprintf(`---
{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: %[2]s.monitoring.coreos.com}, spec: {
  group: monitoring.coreos.com, scope: Namespaced, names: {kind: %[1]s, plural: %[2]s},
  versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}]}}
`, kind, plural)
	}
	c.Kubectl("apply", "-f", saveFile(t, c.repo, "definitions.yaml", []byte(definitions)))
	c.Kubectl("wait", "--for=condition=Established", "crd", "--all")
	for i, release := range []struct{ file, flags, namespace string }{
		{"argo-cd-install/ha-install.yaml", "apply --server-side -n argocd", "argocd"},
		{"online-boutique/kubernetes-manifests.yaml", "apply -n boutique", "boutique"},
		{"cert-manager/default.yaml", "create", "cert-manager"},
		{"ingress-nginx/cloud.yaml", "apply", ""},
		{"longhorn/longhorn.yaml", "apply --server-side", ""},
	} {
		if release.namespace != "" {
			c.Kubectl("create", "namespace", release.namespace)
		}
		c.Kubectl(append(strings.Fields(release.flags), "-f", c.commit(filepath.Join(publishedCorpus, release.file), fmt.Sprint(i, ".yaml")))...)
	}
	monitoring := filepath.Join(c.repo, "monitoring")
	if err := os.CopyFS(monitoring, os.DirFS(filepath.Join(publishedCorpus, "kube-prometheus"))); err != nil {
		t.Fatal(err)
	}
	c.Kubectl("apply", "-f", filepath.Join(monitoring, "setup"), "-f", monitoring)
	c.expect()

	for _, edit := range []string{
		`-n boutique scale deployment/frontend --replicas=3`,
		`-n boutique set env deployment/cartservice LOG_LEVEL=debug`,
		`-n boutique set resources deployment/adservice --limits=memory=1Gi`,
		`-n argocd set image statefulset/argocd-application-controller '*=argocd:next'`,
		`-n argocd patch configmap/argocd-cm -p '{"data":{"admin.enabled":"false"}}'`,
		`-n ingress-nginx patch service/ingress-nginx-controller-admission -p '{"spec":{"type":"NodePort"}}'`,
		`-n cert-manager annotate serviceaccount/cert-manager owner=ops`,
		`-n monitoring patch prometheus/k8s --type=merge -p '{"spec":{"replicas":1}}'`,
		`-n monitoring delete pdb/prometheus-adapter`,
		`-n longhorn-system create deployment debug --image=debug:1`,
	} {
		c.Shell("kubectl " + edit)
	}
	const container = "spec.template.spec.containers"
	c.expect(
		"drift-field Deployment/frontend spec.replicas:  -> 3 by kubectl",
		"drift-field Deployment/cartservice "+container+"[name=server].env[name=LOG_LEVEL]:  -> {name: LOG_LEVEL, value: debug} by kubectl-set",
		"drift-field Deployment/adservice "+container+"[name=server].resources.limits.memory: 300Mi -> 1Gi by kubectl-set",
		"drift-field StatefulSet/argocd-application-controller "+container+"[name=argocd-application-controller].image: q.registry.example/argoproj/argocd:v3.5.1 -> argocd:next by kubectl-set",
		"drift-field ConfigMap/argocd-cm data[admin.enabled]:  -> false by kubectl-patch",
		"drift-field Service/ingress-nginx-controller-admission spec.type: ClusterIP -> NodePort by kubectl-patch",
		"drift-field ServiceAccount/cert-manager metadata.annotations.owner:  -> ops by kubectl-annotate",
		"drift-field Prometheus/k8s spec.replicas: 2 -> 1 by kubectl-patch",
		"drift-missing PodDisruptionBudget/prometheus-adapter",
		"drift-unmanaged Deployment/debug",
	)
}
