package main

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/google/go-cmp/cmp"
	appsv1 "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/squall-k8s/squall/internal/testcluster"
)

func fluxMark(tool, name string) setEdit {
	return func(s *appsv1.StatefulSet) {
		s.Labels = map[string]string{tool + ".toolkit.fluxcd.io/name": name, tool + ".toolkit.fluxcd.io/namespace": s.Namespace}
	}
}

// argoMark names the Application that has the namespace's name.
func argoMark(s *appsv1.StatefulSet) {
	s.Annotations = map[string]string{"argocd.argoproj.io/tracking-id": s.Namespace + ":apps/StatefulSet:" + s.Namespace + "/db"}
}

func controllerRef(owner *unstructured.Unstructured) metav1.OwnerReference {
	return *metav1.NewControllerRef(owner, owner.GroupVersionKind())
}

func ownedBy(owner *unstructured.Unstructured) setEdit {
	return func(s *appsv1.StatefulSet) { s.OwnerReferences = []metav1.OwnerReference{controllerRef(owner)} }
}

// pausedField is a field of an owner, and what it must hold in the window.
type pausedField struct {
	owner *unstructured.Unstructured
	want  any
	path  []string
}

// resizePausing wants the fields paused when the StatefulSet is deleted, and their owners as they were afterwards.
func (d *database) resizePausing(args []string, fields ...pausedField) printed {
	d.t.Helper()
	d.proxy.before(deleteSet, func() {
		for _, f := range fields {
			got, _, _ := unstructured.NestedFieldNoCopy(d.reread(f.owner).Object, f.path...)
			if diff := cmp.Diff(f.want, got); diff != "" {
				d.t.Errorf("%s is not paused in %v:\n%s", f.owner.GetKind(), f.path, diff)
			}
		}
	})
	output := d.squall(0, args...)
	d.grown("20Gi")
	for _, f := range fields {
		d.asItWas(f.owner)
	}
	return output
}

func (d *database) asItWas(owner *unstructured.Unstructured) {
	d.t.Helper()
	now := d.reread(owner)
	if diff := cmp.Diff(owner.Object["spec"], now.Object["spec"]) + cmp.Diff(owner.GetAnnotations(), now.GetAnnotations()) + cmp.Diff(owner.GetLabels(), now.GetLabels()); diff != "" {
		d.t.Errorf("%s is not as it was:\n%s", owner.GetKind(), diff)
	}
}

func ownerCases() stsCases {
	suspend, skip := []string{"spec", "suspend"}, []string{"metadata", "annotations", "argocd.argoproj.io/skip-reconcile"}
	const automated = "spec: {source: {path: apps/db}, syncPolicy: {automated: {selfHeal: true, prune: true}}}"
	return stsCases{
		"flux": func(d *database) {
			parent := d.owner("Kustomization", "metadata: {name: root}\nspec: {path: ./clusters}")
			// Its source states suspend, so the parent would put that back.
			child := d.owner("Kustomization", "metadata: {name: apps, labels: {kustomize.toolkit.fluxcd.io/name: root}}\nspec: {path: ./apps, suspend: false}")
			d.start(1, fluxMark("kustomize", "apps"))
			d.writesNothing(0, "resize", "db", "--size", "20Gi", "--no-pause", "--dry-run").says("is not paused")
			d.grant("tenant", "- {apiGroups: ['', apps], resources: ['*'], verbs: ['*']}")
			d.refuses(resizeTo("20Gi", "--as", "tenant"), "cannot be read")
			d.resizePausing(resizeTo("20Gi"), pausedField{parent, true, suspend}, pausedField{child, true, suspend}).says("Flux Kustomization flux/apps, path ./apps")
		},
		"flux-force": func(d *database) {
			owner := d.owner("Kustomization", "metadata: {name: apps}\nspec: {force: true, suspend: true}")
			d.start(1, fluxMark("kustomize", "apps"), claimsFollow)
			d.refuses(resizeTo("20Gi"), "force-replaces", "spec.force", "their claims")
			d.refuses(resizeTo("20Gi", "--source", d.file()), "does not match", "volumeClaimTemplates[data]")
			d.resizePausing(resizeTo("20Gi", "--source", d.file(sized("20Gi"))), pausedField{owner, true, suspend}).says("stays paused")
		},
		"flux-force-stalls": func(d *database) {
			owner := d.owner("Kustomization", "metadata: {name: apps}\nspec: {force: true}")
			d.start(1, fluxMark("kustomize", "apps"))
			d.must(d.c.SetResize(d.namespace, "data-db-0", testcluster.Ignored))
			d.squall(2, resizeTo("20Gi", "--source", d.file(sized("20Gi")), "--timeout", "1s")...).says("stays paused, lest")
			if paused, _, _ := unstructured.NestedBool(d.reread(owner).Object, suspend...); !paused {
				d.t.Error("Flux is free to replace the StatefulSet")
			}
			d.must(d.c.SetResize(d.namespace, "data-db-0", testcluster.Online))
			d.resizePausing([]string{"resume", "db", "--yes"}, pausedField{owner, true, suspend})
		},
		"flux-object-force": func(d *database) {
			d.owner("Kustomization", "metadata: {name: apps}\nspec: {}")
			d.start(0, fluxMark("kustomize", "apps"), func(s *appsv1.StatefulSet) {
				s.Annotations = map[string]string{"kustomize.toolkit.fluxcd.io/force": "Enabled"}
			})
			d.refuses(resizeTo("20Gi"), "force-replaces")
			d.patchSet(`{"metadata":{"annotations":null}}`)
			d.settle()
			d.refuses(d.recreate(ordered), "force-replaces")
		},
		"helm-release": func(d *database) {
			d.owner("HelmRelease", "metadata: {name: db}\nspec: {upgrade: {force: true, remediation: {strategy: uninstall}}}")
			d.start(0, fluxMark("helm", "db"))
			d.refuses(resizeTo("20Gi"), "spec.upgrade.force", "uninstall")
		},
		"pause-undone": func(d *database) {
			owner := d.owner("HelmRelease", "metadata: {name: db}\nspec: {interval: 1m}")
			d.start(1, fluxMark("helm", "db"))
			d.proxy.before("PATCH persistentvolumeclaims/data-db-0", func() { d.patch(owner.GetAPIVersion(), "HelmRelease", "db", `{"spec":{"suspend":null}}`) })
			d.squall(2, resizeTo("20Gi")...).says("undid the pause", "the StatefulSet is in place")
			d.resizePausing([]string{"resume", "db", "--yes"}, pausedField{owner, true, suspend})
		},
		"argo": func(d *database) {
			app := d.owner("Application", "metadata: {name: argo}\n"+automated)
			d.start(1, argoMark)
			d.patchSet(`{"metadata":{"annotations":{"argocd.argoproj.io/sync-options":"Prune=false, Force=true"}}}`)
			d.refuses(resizeTo("20Gi"), "Force=true", "argocd app manifests argo")
			d.patchSet(`{"metadata":{"annotations":{"argocd.argoproj.io/sync-options":null}}}`)
			d.settle()
			d.resizePausing(resizeTo("20Gi"), pausedField{app, nil, []string{"spec", "syncPolicy", "automated"}}).says("Argo CD Application argo/argo, path apps/db")
		},
		"argo-left-paused": func(d *database) {
			app := d.owner("Application", "metadata: {name: argo-left-paused}\nspec: {syncPolicy: {automated: {prune: true}, syncOptions: [Force=true]}}")
			d.start(1, argoMark)
			d.must(d.c.SetResize(d.namespace, "data-db-0", testcluster.Ignored))
			d.squall(2, resizeTo("20Gi", "--source", d.file(sized("20Gi")), "--timeout", "1ms")...).says("stays paused")
			_, undo, _ := strings.Cut(d.squall(0, "resume", "db", "--abort").says("is left paused", "$ kubectl patch").text, "$ ")
			d.c.Shell(undo)
			d.asItWas(app)
		},
		"helm-not-argo": func(d *database) {
			d.start(1, claimsFollow, func(s *appsv1.StatefulSet) {
				s.Labels = map[string]string{"app.kubernetes.io/instance": "shop"}
				s.Annotations = map[string]string{"meta.helm.sh/release-name": "shop", "meta.helm.sh/release-namespace": s.Namespace}
			})
			d.grant("tenant", "- {apiGroups: ['', apps], resources: ['*'], verbs: ['*']}")
			d.squall(0, resizeTo("20Gi", "--as", "tenant")...).says("from Helm release helm-not-argo/shop")
			d.grown("20Gi")
		},
		"argo-replace": func(d *database) {
			// Argo CD may be set to track by any label, so its inventory must be enough.
			d.owner("Application", `metadata: {name: tracks-otherwise}
spec: {destination: {server: "https://kubernetes.default.svc"}, syncPolicy: {syncOptions: [Replace=true]}}
status: {resources: [{group: apps, kind: StatefulSet, namespace: argo-replace, name: db}]}`)
			d.start(0)
			d.refuses(resizeTo("20Gi"), "Replace=true")
		},
		"argo-generated": func(d *database) {
			generator := d.owner("ApplicationSet", "metadata: {name: all}\nspec: {generators: []}")
			app := d.owner("Application", "metadata: {name: argo-generated, ownerReferences: [{apiVersion: argoproj.io/v1alpha1, kind: ApplicationSet, name: all, controller: true, uid: "+
				string(generator.GetUID())+"}]}\n"+automated)
			d.start(1, argoMark)
			d.resizePausing(resizeTo("20Gi"), pausedField{app, "true", skip}, pausedField{generator, []any{skip[2]}, []string{"spec", "preservedFields", "annotations"}})
		},
		"argo-elsewhere": func(d *database) {
			d.start(0, argoMark)
			d.writesNothing(0, resizeTo("20Gi", "--dry-run")...).says("cannot be seen from here")
			d.must(d.apply(d.edited(claimsFollow)))
			d.settle()
			d.refuses(resizeTo("20Gi"), "cannot be read")
		},
		"operator-never": func(d *database) {
			cluster := d.owner("InnoDBCluster", "metadata: {name: db}\nspec: {datadirVolumeClaimTemplate: {resources: {requests: {storage: 20Gi}}}}")
			d.start(1, ownedBy(cluster), func(s *appsv1.StatefulSet) {
				s.Spec.Template.Labels = map[string]string{"app": "db", "component": "mysqld", "tier": "mysql", "mysql.oracle.com/cluster": "db"}
			})
			d.squall(0, resizeTo("20Gi")...).says("20Gi  declared in", "spec.datadirVolumeClaimTemplate.resources.requests.storage: 20Gi")
			d.grown("20Gi")
			if !metav1.IsControlledBy(d.set(), cluster) {
				d.t.Error("the StatefulSet has lost its owner")
			}
		},
		"operator-all": func(d *database) {
			d.start(0, ownedBy(d.owner("RabbitmqCluster", "metadata: {name: db}\nspec: {persistence: {storage: 6Gi}}")))
			d.refuses(resizeTo("20Gi"), "by itself", "set spec.persistence.storage to 20Gi")
			d.refuses(d.recreate(ordered), "would undo spec.podManagementPolicy")
			d.patch(ownerKinds["RabbitmqCluster"], "RabbitmqCluster", "db", `{"spec":{"persistence":{"storage":"20Gi"}}}`)
			d.refuses(resizeTo("20Gi"), "says 20Gi already", "the operator's log")
		},
		"operator-claims": func(d *database) {
			owner := d.owner("RedisReplication", "metadata: {name: db}\nspec: {}")
			d.start(1, ownedBy(owner))
			d.refuses(resizeTo("20Gi"), "by itself")
			d.patch(owner.GetAPIVersion(), owner.GetKind(), "db", `{"spec":{"storage":{"volumeClaimTemplate":{"spec":{"resources":{"requests":{"storage":"20Gi"}}}}}}}`)
			d.squall(0, resizeTo("20Gi")...)
			d.grown("20Gi")
		},
		"operator-restarts": func(d *database) {
			owner := d.owner("Prometheus", "metadata: {name: db}\nspec: {}")
			d.start(1, ownedBy(owner))
			d.refuses(resizeTo("20Gi"), "with its pods", "set spec.paused to true")
			d.patch(owner.GetAPIVersion(), owner.GetKind(), "db", `{"spec":{"paused":true,"storage":{"volumeClaimTemplate":{"spec":{"resources":{"requests":{"storage":"20Gi"}}}}}}}`)
			d.resizePausing(resizeTo("20Gi"), pausedField{d.reread(owner), true, []string{"spec", "paused"}}).says("stays paused")
		},
		"operator-own": func(d *database) {
			owner := d.owner("Widget", "metadata: {name: db}\nspec: {disk: 6Gi}")
			d.start(1, ownedBy(owner))
			d.writesNothing(0, resizeTo("20Gi", "--dry-run")...).says("no profile says")
			config := filepath.Join(d.t.TempDir(), "squall.yaml")
			d.must(os.WriteFile(config, []byte(`profiles:
  operators:
  - {group: example.com, kind: Widget, resize: never, recreates: true, pause: {label: example.com/paused, value: "yes"}, parts: [{storageField: spec.disk}]}`), 0o600))
			d.resizePausing(resizeTo("20Gi", "--config", config), pausedField{owner, "yes", []string{"metadata", "labels", "example.com/paused"}}).says("spec.disk: 20Gi")
		},
	}
}
