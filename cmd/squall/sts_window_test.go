package main

import (
	"slices"
	"sync/atomic"

	registrationv1 "k8s.io/api/admissionregistration/v1"
	appsv1 "k8s.io/api/apps/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/squall-k8s/squall/internal/testcluster"
)

// orphan deletes db without its pods, as someone other than squall.
func (d *database) orphan() {
	d.must(d.c.Client.AppsV1().StatefulSets(d.namespace).Delete(d.t.Context(), "db", metav1.DeleteOptions{PropagationPolicy: new(metav1.DeletePropagationOrphan)}))
	d.awaitGone()
}

// killedAt leaves the journal of a resize that died at a call, with its lease run out.
func (d *database) killedAt(call string) {
	d.resize(d.changer(quickTimings(0), &fault{kind: killed, point: call + " #1"}), 20)
	d.patch("v1", "Secret", "squall-sts-db", `{"metadata":{"annotations":{"squall/holder":null}}}`)
}

func (d *database) awaitGone() {
	d.await("db to go", func() bool {
		_, err := d.c.Client.AppsV1().StatefulSets(d.namespace).Get(d.t.Context(), "db", metav1.GetOptions{})
		return apierrors.IsNotFound(err)
	})
}

// windowCases have things happen between the delete and the create.
func windowCases() stsCases {
	return stsCases{
		"rival-old": func(d *database) {
			d.start(2)
			d.proxy.before(createSet, func() { d.must(d.apply(d.manifest)) })
			d.squall(2, resizeTo("20Gi")...).says("deployer created the StatefulSet again first, without the change", "2 of 2 pods kept")
			d.intact("6Gi")
			d.squall(0, resizeTo("20Gi")...)
			d.grown("20Gi")
		},
		"rival-new": func(d *database) {
			d.start(1)
			d.proxy.before(createSet, func() { d.must(d.apply(d.edited(sized("20Gi")))) })
			d.squall(0, resizeTo("20Gi")...).says("with the same change")
			d.grown("20Gi")
		},
		"pod-dies": func(d *database) {
			d.start(3, claimsFollow)
			d.proxy.before(createSet, func() {
				d.must(d.c.Client.CoreV1().Pods(d.namespace).Delete(d.t.Context(), "db-1", metav1.DeleteOptions{}))
			})
			d.squall(1, resizeTo("20Gi")...).says("pod db-1 died during the change, and has been replaced", "2 of 3 pods kept")
			d.uids["db-1"] = d.identities()["db-1"]
			d.grown("20Gi")
		},
		"edited-meanwhile": func(d *database) {
			d.start(1)
			d.proxy.before(deleteSet, func() { d.patchSet(`{"spec":{"minReadySeconds":1}}`) })
			d.squall(0, resizeTo("20Gi")...)
			d.grown("20Gi")
			if d.set().Spec.MinReadySeconds != 1 {
				d.t.Error("the edit is lost")
			}
		},
		"deleted-meanwhile": func(d *database) {
			d.start(1)
			d.proxy.before("PATCH persistentvolumeclaims/data-db-0", d.orphan)
			d.squall(2, resizeTo("20Gi")...).says("someone else has deleted it")
			d.squall(0, "resume", "db", "--yes").says("1 of 1 pod kept")
			d.grown("20Gi")
		},
		"deleted-while-stalled": func(d *database) {
			d.start(1)
			d.must(d.c.SetResize(d.namespace, "data-db-0", testcluster.Ignored))
			d.squall(2, resizeTo("20Gi", "--timeout", "1ms")...).says("stalled")
			d.orphan()
			d.squall(2, "resume", "db", "--timeout", "1ms").says("stalled", "the StatefulSet is in place")
			d.must(d.c.SetResize(d.namespace, "data-db-0", testcluster.Online))
			d.squall(0, "resume", "db")
			d.grown("20Gi")
		},
		"owner-deleted": func(d *database) {
			gone, stays := d.owner("Widget", "metadata: {name: gone}"), d.create("v1", "ConfigMap", d.namespace, "metadata: {name: stays}")
			reborn := d.create("v1", "ConfigMap", d.namespace, "metadata: {name: reborn}")
			d.start(1, claimsFollow, ownedBy(gone), func(s *appsv1.StatefulSet) {
				for _, owner := range []*unstructured.Unstructured{reborn, stays} {
					s.OwnerReferences = append(s.OwnerReferences, metav1.OwnerReference{APIVersion: "v1", Kind: "ConfigMap", Name: owner.GetName(), UID: owner.GetUID()})
				}
			})
			d.killedAt(deleteSet)
			d.awaitGone()
			for _, owner := range []*unstructured.Unstructured{gone, reborn} {
				d.must(d.resource(owner.GetAPIVersion(), owner.GetKind(), d.namespace).Delete(d.t.Context(), owner.GetName(), metav1.DeleteOptions{}))
			}
			d.create("v1", "ConfigMap", d.namespace, "metadata: {name: reborn}")
			d.squall(1, "resume", "db").says("Widget owner-deleted/gone was deleted meanwhile", "1 of 1 pod kept")
			d.grown("20Gi")
			if owners := d.set().OwnerReferences; len(owners) != 1 || owners[0].UID != stays.GetUID() {
				d.t.Errorf("its owners are %v", owners)
			}
		},
		"owner-unreadable": func(d *database) {
			gone := d.owner("Widget", "metadata: {name: gone}")
			d.start(1, claimsFollow, ownedBy(gone))
			d.killedAt(deleteSet)
			d.awaitGone()
			d.must(d.resource(gone.GetAPIVersion(), gone.GetKind(), d.namespace).Delete(d.t.Context(), "gone", metav1.DeleteOptions{}))
			d.proxy.forbid("GET widgets/gone")
			d.squall(1, "resume", "db").says("you may not read Widget", string(gone.GetUID()), "1 of 1 pod kept")
			d.grown("20Gi")
		},
		"uninstalled": func(d *database) {
			d.start(1)
			d.killedAt("PATCH statefulsets/db")
			d.must(d.c.Client.AppsV1().StatefulSets(d.namespace).Delete(d.t.Context(), "db", metav1.DeleteOptions{}))
			d.awaitGone()
			d.squall(2, "resume", "db").says("someone else has deleted it")
			d.squall(0, "resume", "db", "--abort").says("Gave up")
			if slices.Contains(d.proxy.takeWrites(), createSet) || d.hasJournal() {
				d.t.Error("the StatefulSet was brought back, or the journal is left")
			}
		},
		"create-rejected": func(d *database) {
			d.start(2)
			var denyNew, denyAll atomic.Bool
			d.admit(registrationv1.Create, func(set *appsv1.StatefulSet) (string, string) {
				if denyAll.Load() || denyNew.Load() && set.Spec.VolumeClaimTemplates[0].Spec.Resources.Requests.Storage().String() != "6Gi" {
					return "", "a new policy forbids " + password
				}
				return "", ""
			})
			d.proxy.before(deleteSet, func() { denyNew.Store(true) })
			d.squall(2, resizeTo("20Gi")...).says("the original is back", "a new policy forbids")
			d.intact("6Gi")

			denyNew.Store(false)
			d.proxy.before(deleteSet, func() { denyAll.Store(true) })
			d.squall(2, resizeTo("20Gi")...).says("may be deleted", "sts resume db")
			denyAll.Store(false)
			d.squall(0, "resume", "db", "--abort", "--yes").says("Gave up", "2 of 2 pods kept")
			d.intact("6Gi")
		},
		"late-webhook": func(d *database) {
			d.start(1)
			var active atomic.Bool
			d.admit(registrationv1.Create, func(*appsv1.StatefulSet) (string, string) {
				return map[bool]string{true: injectLabel}[active.Load()], ""
			})
			d.proxy.before(deleteSet, func() { active.Store(true) })
			d.squall(1, resizeTo("20Gi")...).says("updateStrategy is now OnDelete")
			if d.identities()["db-0"] != d.uids["db-0"] || d.set().Spec.UpdateStrategy.Type != appsv1.OnDeleteStatefulSetStrategyType {
				d.t.Error("the pod is not safe from a restart")
			}
		},
	}
}
