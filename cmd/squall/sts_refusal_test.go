package main

import (
	"os"
	"strings"

	registrationv1 "k8s.io/api/admissionregistration/v1"
	appsv1 "k8s.io/api/apps/v1"
	authorizationv1 "k8s.io/api/authorization/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/squall-k8s/squall/internal/testcluster"
)

const injectLabel = `[{"op": "add", "path": "/spec/template/metadata/labels/injected", "value": "yes"}]`

func (d *database) quota(hard string) {
	quota := d.create("v1", "ResourceQuota", d.namespace, "metadata: {name: cap}\nspec: {hard: "+hard+"}")
	d.await("the quota to be counted", func() bool {
		counted, err := d.c.Client.CoreV1().ResourceQuotas(d.namespace).Get(d.t.Context(), quota.GetName(), metav1.GetOptions{})
		return err == nil && len(counted.Status.Used) == len(counted.Spec.Hard)
	})
}

// grant gives a user rules in the namespace, and the right to list its pods.
func (d *database) grant(user, rules string) {
	const rbac = "rbac.authorization.k8s.io/v1"
	d.create(rbac, "Role", d.namespace, "metadata: {name: "+user+"}\nrules:\n- {apiGroups: [''], resources: [pods], verbs: [list]}\n"+rules)
	d.create(rbac, "RoleBinding", d.namespace, "metadata: {name: "+user+"}\nroleRef: {kind: Role, name: "+user+"}\nsubjects: [{kind: User, name: "+user+"}]")
	d.await("the role", func() bool {
		review, err := d.c.Client.AuthorizationV1().SubjectAccessReviews().Create(d.t.Context(), &authorizationv1.SubjectAccessReview{
			Spec: authorizationv1.SubjectAccessReviewSpec{User: user, ResourceAttributes: &authorizationv1.ResourceAttributes{Namespace: d.namespace, Verb: "list", Resource: "pods"}},
		}, metav1.CreateOptions{})
		return err == nil && review.Status.Allowed
	})
}

func refusalCases() stsCases {
	return stsCases{
		"requests": func(d *database) {
			d.start(2)
			d.refuses(resizeTo("5Gi"), "shrink from 6Gi to 5Gi")
			d.refuses(d.recreate(sized("5Gi")), "shrink")
			d.refuses([]string{"resize", "db", "--size", "20Gi"}, "--yes")
			d.refuses([]string{"resize", "other", "--size", "20Gi"}, "not found")
			d.refuses(resizeTo("5Gi", "-o", "json"), `"cause": "shrink"`, `"outcome": "refused"`)
			for phrase, edit := range map[string]setEdit{
				"would restart every pod: spec.template.spec.containers[app].env[PASSWORD].value": func(s *appsv1.StatefulSet) {
					s.Spec.Template.Spec.Containers[0].Env[0].Value = password + "2"
				},
				"would not adopt db-0, db-1": func(s *appsv1.StatefulSet) {
					s.Spec.Selector, s.Spec.Template.Labels = testcluster.Selector("new"), testcluster.Selector("new").MatchLabels
				},
				"from [data] to [data, logs]": func(s *appsv1.StatefulSet) {
					s.Spec.VolumeClaimTemplates = append(s.Spec.VolumeClaimTemplates, *testcluster.Claim("logs", testcluster.Shared))
				},
				"from [data] to [disk]":            func(s *appsv1.StatefulSet) { s.Spec.VolumeClaimTemplates[0].Name = "disk" },
				"would delete db-1":                func(s *appsv1.StatefulSet) { s.Spec.Replicas = new(int32(1)) },
				"would delete db-0":                func(s *appsv1.StatefulSet) { s.Spec.Ordinals = &appsv1.StatefulSetOrdinals{Start: 1} },
				`class "fast" does not exist`:      func(s *appsv1.StatefulSet) { s.Spec.VolumeClaimTemplates[0].Spec.StorageClassName = new("fast") },
				"would refuse the new StatefulSet": func(s *appsv1.StatefulSet) { s.Spec.PodManagementPolicy = "Sideways" },
			} {
				d.refuses(d.recreate(ordered, edit), phrase)
			}
			args := d.recreate(ordered)
			text, err := os.ReadFile(args[2])
			d.must(err)
			d.must(os.WriteFile(args[2], []byte(strings.Replace(string(text), "podManagementPolicy", "podManagmentPolicy", 1)), 0o600))
			d.refuses(args, "unknown field")

			d.strayClaim("{name: data-db-2, labels: {app: db}}")
			d.patchSet(`{"metadata":{"finalizers":["example.com/cleanup"]}}`)
			d.refuses(resizeTo("20Gi"), "2 reasons", "not bound", "data-db-2", "example.com/cleanup")

			d.must(d.c.Client.AppsV1().StatefulSets(d.namespace).Delete(d.t.Context(), "db", metav1.DeleteOptions{}))
			d.squall(2, resizeTo("20Gi", "-o", "json")...).says(`"cause": "being-deleted"`, "nothing was changed")
			if writes := d.proxy.takeWrites(); len(writes) > 0 {
				d.t.Errorf("it sent %v", writes)
			}
		},
		"grown-by-hand": func(d *database) {
			d.start(1)
			d.patch("v1", "PersistentVolumeClaim", "data-db-0", `{"spec":{"resources":{"requests":{"storage":"20Gi"}}}}`)
			d.refuses(resizeTo("10Gi"), "shrink from 20Gi to 10Gi")
			d.squall(0, resizeTo("20Gi")...)
			d.grown("20Gi")
		},
		"fixed-class": func(d *database) {
			d.start(1, func(s *appsv1.StatefulSet) { s.Spec.VolumeClaimTemplates[0].Spec.StorageClassName = new("local") })
			d.refuses(resizeTo("20Gi"), `storage class "local" cannot expand`)
			// One who may not read classes is told by the dry run.
			d.grant("tenant", "- {apiGroups: ['*'], resources: ['*'], verbs: ['*']}")
			d.refuses(resizeTo("20Gi", "--as", "tenant"), "would refuse to grow claim data-db-0")
		},
		"quota": func(d *database) {
			d.start(2)
			// Either claim would fit alone.
			d.quota("{requests.storage: 39Gi, shared.storageclass.storage.k8s.io/requests.storage: 30Gi}")
			d.refuses(resizeTo("20Gi"), "allows 39Gi of requests.storage, and this needs 40Gi", "allows 30Gi of shared.storageclass")
			d.squall(0, resizeTo("15Gi")...)
			d.grown("15Gi")
		},
		"object-quota": func(d *database) {
			d.start(0)
			d.quota("{secrets: 0, count/statefulsets.apps: 1}")
			d.refuses(resizeTo("20Gi"), "would refuse the journal", "would refuse the new StatefulSet", "exceeded quota")
		},
		"rights": func(d *database) {
			d.start(1)
			d.grant("reader", "- {apiGroups: ['', apps], resources: [statefulsets, persistentvolumeclaims], verbs: [get, list]}")
			d.refuses(resizeTo("20Gi", "--as", "reader"), "create secrets", "patch persistentvolumeclaims", "delete statefulsets.apps", "create statefulsets.apps")
			d.refuses(resizeTo("20Gi", "--as", "nobody"), "get statefulsets.apps")
			const most = `- {apiGroups: [''], resources: [persistentvolumeclaims], verbs: [list, patch]}
- {apiGroups: [''], resources: [secrets], verbs: [create]}
- {apiGroups: [''], resources: [secrets], resourceNames: [squall-sts-db], verbs: [get, patch, delete]}
- {apiGroups: [apps], resources: [statefulsets], verbs: [get, patch, delete`
			d.grant("deleter", most+"]}")
			d.refuses(resizeTo("20Gi", "--as", "deleter"), "permission to create statefulsets.apps;")
			d.grant("enough", most+", create]}")
			d.squall(0, resizeTo("20Gi", "--as", "enough")...).says("quotas could not be read")
			d.grown("20Gi")
		},
		"rollouts": func(d *database) {
			d.start(2, onDelete)
			seen := func() bool { set := d.set(); return set.Status.ObservedGeneration == set.Generation }
			d.patchSet(`{"spec":{"template":{"metadata":{"annotations":{"version":"2"}}}}}`)
			d.await("the controller", seen)
			d.refuses(resizeTo("20Gi"), "a rollout is in progress", "db-0, db-1")
			d.patchSet(`{"spec":{"updateStrategy":{"type":"RollingUpdate","rollingUpdate":{"partition":2}}}}`)
			d.await("the controller", seen)
			d.refuses(resizeTo("20Gi"), "partition 2")
		},
		"unready": func(d *database) {
			d.start(0, func(s *appsv1.StatefulSet) { s.Spec.Template.Spec.Containers[0].Image = "registry.invalid/app:broken" })
			d.patchSet(`{"spec":{"replicas":1}}`)
			d.await("the pod", func() bool { pods := d.pods(); return len(pods) == 1 && pods[0].Status.Phase == "Running" })
			d.refuses(resizeTo("20Gi"), "not ready: db-0")
		},
		"mutating-webhook": func(d *database) {
			d.start(1)
			d.admit(registrationv1.Create, func(*appsv1.StatefulSet) (string, string) { return injectLabel, "" })
			d.refuses(resizeTo("20Gi"), "webhook", "spec.template.metadata.labels.injected")
		},
		"denying-webhook": func(d *database) {
			d.start(0)
			d.admit(registrationv1.Create, func(set *appsv1.StatefulSet) (string, string) {
				return "", "no passwords such as " + set.Spec.Template.Spec.Containers[0].Env[0].Value
			})
			d.refuses(resizeTo("20Gi"), "no passwords such as (hidden)")
		},
		"protected": func(d *database) {
			d.start(0)
			d.admit(registrationv1.Delete, func(*appsv1.StatefulSet) (string, string) { return "", "databases are never deleted" })
			d.refuses(resizeTo("20Gi"), "would refuse to delete", "databases are never deleted")
		},
	}
}
