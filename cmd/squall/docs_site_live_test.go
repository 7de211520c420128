package main

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/squall-k8s/squall/internal/sim"
	"github.com/squall-k8s/squall/internal/testcluster"
)

// operator follows the runbooks of a real cluster's handbook, from its Markdown.
type operator struct {
	t     *testing.T
	c     *testcluster.Cluster
	files handbookFiles
	// prelude puts squall and the usual tools on the PATH, behind the cluster's kubectl.
	prelude string
}

func newOperator(t *testing.T, c *testcluster.Cluster) *operator {
	_, files := writeHandbook(t, "", "--kubeconfig", c.Kubeconfig(testcluster.Admin), "--only", "markdown")
	checkHandbook(t, files)
	return &operator{t, c, files, "set -e; PATH=\"$PATH\":'" + os.Getenv("PATH") + "'; cd '" + t.TempDir() + "'\n"}
}

// follow runs every command of a section as it is written, and fails if one does. Before each step it calls
// byHand, which does what only a person can, and reports whether to go on.
func (o *operator) follow(file, section string, byHand func(step runbookStep) bool) {
	o.t.Helper()
	for _, step := range o.files.steps(o.t, file, section) {
		if !byHand(step) {
			return
		}
		for _, block := range step.commands {
			// The shell takes no notice of a failure within an && list, so each line of a check must end well by itself.
			o.c.Shell(o.prelude + strings.NewReplacer("echo paused", "echo paused || exit 1").Replace(block))
		}
	}
}

// serving returns the nodes of a workload's pods that serve.
func (o *operator) serving(app string) (nodes []string) {
	for _, pod := range o.c.Pods() {
		if pod.Labels["app"] == app && o.c.Serves(pod) {
			nodes = append(nodes, pod.Spec.NodeName)
		}
	}
	return nodes
}

func (o *operator) awaitServing(when string, want map[string]string) {
	o.t.Helper()
	for app, nodes := range want {
		o.c.Await(when+", "+app+" to serve on ["+nodes+"]", func() bool { return strings.Join(o.serving(app), " ") == nodes })
	}
}

// withClaim returns a Deployment of one pod, and its claim.
func withClaim(name string, storage testcluster.Storage) []runtime.Object {
	d := testcluster.Deployment(name, 1)
	testcluster.UseClaim(&d.Spec.Template.Spec, name)
	return []runtime.Object{testcluster.Claim(name, storage), d}
}

func TestDeadNodeRunbook(t *testing.T) {
	t.Parallel()
	// Nothing is evicted by waiting, so whatever moves does so because of the runbook.
	c := testcluster.StartWith(t, testcluster.Options{Toleration: 3600e9})
	c.AddNode(testcluster.Node{Name: "n1"}, testcluster.Node{Name: "n2"})
	clinging := testcluster.StatefulSet("clinging", 1)
	clinging.Spec.Template.Spec.Tolerations = []corev1.Toleration{{Operator: corev1.TolerationOpExists, Effect: corev1.TaintEffectNoExecute}}
	c.Create(testcluster.DaemonSet("agent"))
	c.CreateOn([]string{"n1"}, slices.Concat(withClaim("disk", testcluster.Attachable), withClaim("pinned", testcluster.Local),
		[]runtime.Object{testcluster.StatefulSet("db", 1, testcluster.Claim("data", testcluster.Attachable)), clinging, testcluster.Pod("bare")})...)
	c.WaitReady()
	o := newOperator(t, c)
	c.Inflict(testcluster.Failure{Mode: sim.Crash, Nodes: []string{"n1"}})
	o.follow("nodes/n1.md", "If it dies", func(step runbookStep) bool {
		switch {
		case strings.HasSuffix(step.title, ": Fence"):
			o.awaitServing("before fencing", map[string]string{"db": "", "disk": ""})
		case strings.HasSuffix(step.title, ": See the applications come back") && !strings.Contains(step.text, "| [default/pinned]"):
			t.Errorf("it does not say that the pinned one stays down:\n%s", step.text)
		case strings.HasSuffix(step.title, ": Start the mended machine"):
			o.awaitServing("after fencing", map[string]string{"db": "n2", "disk": "n2", "clinging": "n2", "pinned": ""})
			c.Inflict(testcluster.Failure{Mode: sim.Reboot, Nodes: []string{"n1"}})
		case step.title == "If it never comes back":
			o.awaitServing("after the way back", map[string]string{"db": "n2", "pinned": "n1"})
		}
		return true
	})
	c.Await("the Node to be deleted", func() bool { return len(c.Nodes()) == 1 })
}

// gitOpsObjects has no controllers behind it: it shows that the patches are accepted, and put back what was there.
const gitOpsObjects = `
{apiVersion: argoproj.io/v1alpha1, kind: Application, metadata: {name: root, namespace: default}, spec: {syncPolicy: {automated: {}}},
  status: {resources: [{group: argoproj.io, kind: ApplicationSet, namespace: default, name: set}]}}
---
{apiVersion: argoproj.io/v1alpha1, kind: ApplicationSet, metadata: {name: set, namespace: default}, spec: {}}
---
{apiVersion: argoproj.io/v1alpha1, kind: Application, spec: {syncPolicy: {automated: {selfHeal: true, prune: true}}},
  metadata: {name: shop, namespace: default, ownerReferences: [{apiVersion: argoproj.io/v1alpha1, kind: ApplicationSet, name: set, uid: SET, controller: true}]},
  status: {resources: [{group: apps, kind: Deployment, namespace: default, name: web}]}}
---
{apiVersion: kustomize.toolkit.fluxcd.io/v1, kind: Kustomization, metadata: {name: apps, namespace: default}, spec: {suspend: false}}
`

func addGitOps(t *testing.T, c *testcluster.Cluster) {
	apply := func(manifests string) {
		file := filepath.Join(t.TempDir(), "objects.yaml")
		if err := os.WriteFile(file, []byte(manifests), 0o600); err != nil {
			t.Fatal(err)
		}
		c.Kubectl("create", "-f", file)
	}
	var definitions []string
	for _, kind := range [][3]string{{"argoproj.io", "v1alpha1", "Application"}, {"argoproj.io", "v1alpha1", "ApplicationSet"}, {"kustomize.toolkit.fluxcd.io", "v1", "Kustomization"}} {
		plural := strings.ToLower(kind[2]) + "s"
		definitions = append(definitions, "{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: "+plural+"."+kind[0]+"}, spec: {group: "+kind[0]+
			", scope: Namespaced, names: {plural: "+plural+", kind: "+kind[2]+"}, versions: [{name: "+kind[1]+
			", served: true, storage: true, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}]}}")
	}
	apply("---\n" + strings.Join(definitions, "\n---\n"))
	c.Kubectl("wait", "customresourcedefinitions", "--all", "--for=condition=Established", "--timeout=2m")
	objects := strings.SplitAfterN(gitOpsObjects, "spec: {}}\n", 2)
	apply("---" + objects[0])
	apply(strings.Replace(objects[1], "SET", c.Kubectl("get", "applicationset/set", "-n", "default", "-o", "jsonpath={.metadata.uid}"), 1))
}

func TestMaintenanceAndRollbackRunbooks(t *testing.T) {
	t.Parallel()
	c := testcluster.Start(t)
	c.AddNode(testcluster.Node{Name: "n1"}, testcluster.Node{Name: "n2"})
	db, manual := testcluster.StatefulSet("db", 2), testcluster.StatefulSet("manual", 2)
	db.Labels = map[string]string{"kustomize.toolkit.fluxcd.io/name": "apps", "kustomize.toolkit.fluxcd.io/namespace": "default"}
	manual.Spec.UpdateStrategy.Type = appsv1.OnDeleteStatefulSetStrategyType
	c.CreateOn([]string{"n2"}, db, manual, testcluster.Deployment("web", 1))
	c.CreateOn([]string{"n1"}, append(withClaim("pinned", testcluster.Local), testcluster.Deployment("cart", 1), testcluster.Budget("cart", 1),
		testcluster.StatefulSet("held", 1), testcluster.Budget("held", 1), testcluster.Pod("bare"))...)
	addGitOps(t, c)
	c.WaitReady()
	o := newOperator(t, c)

	watcher := c.Watch()
	o.follow("nodes/n1.md", "Maintenance", func(step runbookStep) bool {
		if strings.HasSuffix(step.title, ": Do the work") {
			o.awaitServing("once drained", map[string]string{"cart": "n2", "held": "n2", "pinned": "", "bare": ""})
		}
		return true
	})
	o.awaitServing("after maintenance", map[string]string{"pinned": "n1"})
	if history := watcher.Histories()[testcluster.Workload{Kind: "Deployment", Namespace: "default", Name: "cart"}]; history.Min() != 1 {
		t.Errorf("the cart was to keep serving: %v", history)
	}

	images := func(app string) (all []string) {
		for _, pod := range c.Pods() {
			if pod.Labels["app"] == app && pod.DeletionTimestamp == nil {
				all = append(all, pod.Spec.Containers[0].Image)
			}
		}
		return slices.Compact(all)
	}
	policies := func() string {
		return c.Kubectl("get", "applications,kustomizations", "-n", "default", "-o", "jsonpath={.items[*].spec}")
	}
	good, newer, broken, before := images("web")[0], "registry.invalid/app:2", "registry.invalid/app:broken", policies()
	c.Kubectl("set", "image", "deployment/web", "statefulset/manual", "-n", "default", "app="+newer)
	c.Kubectl("set", "image", "statefulset/db", "-n", "default", "app="+broken)
	c.Kubectl("delete", "pod/manual-1", "-n", "default")
	c.Await("the bad releases", func() bool {
		return slices.Equal(images("web"), []string{newer}) && slices.Contains(images("db"), broken) && slices.Contains(images("manual"), newer)
	})
	for app, file := range map[string]string{"web": "deployment-web", "db": "statefulset-db", "manual": "statefulset-manual"} {
		o.follow("applications/default/"+file+".md", "Roll it back", func(step runbookStep) bool {
			switch {
			case strings.HasSuffix(step.title, ": Go back to the release before") && (policies() == before) != (app == "manual"):
				t.Errorf("%s: the wrong things are paused: %s", app, policies())
			case strings.HasPrefix(step.title, "The way back, 1"):
				c.Await(app+" to be rolled back", func() bool { return slices.Equal(images(app), []string{good}) })
				return app == "web"
			}
			return true
		})
		if after := policies(); after != before {
			t.Errorf("%s: GitOps was %s, and is left as %s", app, before, after)
		}
	}
	c.Await("web to be on the newer release again", func() bool { return slices.Equal(images("web"), []string{newer}) })
}

// No container runs here, so the copy itself is not made: the test goes on once its pod has both claims.
func TestMoveVolumeRunbook(t *testing.T) {
	t.Parallel()
	c := testcluster.Start(t)
	c.AddNode(testcluster.Node{Name: "n1"})
	c.Create(testcluster.StatefulSet("db", 1, testcluster.Claim("data", testcluster.Local)))
	c.WaitReady()
	o := newOperator(t, c)
	const file = "runbooks/move-volume/default/statefulset-db.md"
	o.files[file] = strings.NewReplacer("{.status.phase}=Succeeded", "{.status.phase}=Running", "squall check -n default", "").Replace(o.files[file])
	claim := func() string {
		return c.Kubectl("get", "pvc/data-db-0", "-n", "default", "-o", "jsonpath={.spec.storageClassName} {.spec.volumeName}")
	}
	before, always := claim(), func(runbookStep) bool { return true }
	o.follow(file, "Steps", always)
	if o.awaitServing("once moved", map[string]string{"db": "n1"}); strings.HasPrefix(claim(), "local ") {
		t.Errorf("the claim is still %s", claim())
	}
	o.follow(file, "The way back", always)
	if o.awaitServing("once moved back", map[string]string{"db": "n1"}); claim() != before {
		t.Errorf("the claim was %s, and is %s", before, claim())
	}
}
