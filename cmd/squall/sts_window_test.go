package main

import (
	"bytes"
	"os"
	"os/exec"
	"slices"
	"sync/atomic"
	"time"

	registrationv1 "k8s.io/api/admissionregistration/v1"
	appsv1 "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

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
			sets := d.c.Client.AppsV1().StatefulSets(d.namespace)
			d.proxy.before("PATCH persistentvolumeclaims/data-db-0", func() {
				d.must(sets.Delete(d.t.Context(), "db", metav1.DeleteOptions{PropagationPolicy: new(metav1.DeletePropagationOrphan)}))
				d.await("it to go", func() bool { _, err := sets.Get(d.t.Context(), "db", metav1.GetOptions{}); return err != nil })
			})
			d.squall(2, resizeTo("20Gi")...).says("someone else has deleted it")
			d.squall(0, "resume", "db", "--yes").says("1 of 1 pod kept")
			d.grown("20Gi")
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

// signalled runs a resize as a process of its own, and sends it a signal ahead of the last of some calls.
func (d *database) signalled(signal os.Signal, wantStatus int, calls ...string) printed {
	d.t.Helper()
	var output bytes.Buffer
	args := resizeTo("20Gi")
	cmd := exec.Command("squall", d.arguments(args)...) // TestMain has put it on PATH
	cmd.Stdout, cmd.Stderr = &output, &output
	started := make(chan struct{})
	act := func() {
		<-started
		d.must(cmd.Process.Signal(signal))
		time.Sleep(300 * time.Millisecond) // for the signal to arrive before the answer
	}
	for _, call := range slices.Backward(calls) {
		next := act
		act = func() { d.proxy.before(call, next) }
	}
	act()
	d.must(cmd.Start())
	close(started)
	_ = cmd.Wait() // the status is checked
	return d.ended(args, cmd.ProcessState.ExitCode(), wantStatus, output.String())
}

// processCases use the real program, and its default timings.
func processCases() stsCases {
	return stsCases{
		"sigkill": func(d *database) {
			d.start(3, claimsFollow)
			d.signalled(os.Kill, -1, deleteSet, "GET statefulsets/db")
			begun := time.Now()
			d.proxy.before(createSet, func() {
				if took := time.Since(begun); took > 30*time.Second {
					d.t.Errorf("resume took over after %v", took)
				}
			})
			d.squall(0, "resume", "db", "--yes").says("nothing replaces a pod that dies", "3 of 3 pods kept", "no owner for about")
			d.grown("20Gi")
		},
		"sigint-in-window": func(d *database) {
			d.start(2)
			d.signalled(os.Interrupt, 0, deleteSet).says("2 of 2 pods kept")
			d.grown("20Gi")
		},
		"sigint-before": func(d *database) {
			owner := d.owner("Kustomization", "metadata: {name: apps}\nspec: {path: ./apps}")
			d.start(1, fluxMark("kustomize", "apps"))
			d.signalled(os.Interrupt, 2, "PATCH persistentvolumeclaims/data-db-0").says("interrupted", "the StatefulSet is in place")
			d.asItWas(owner)
			d.squall(0, "resume", "db", "--yes")
			d.grown("20Gi")
		},
		"two-at-once": func(d *database) {
			d.start(1)
			// One has planned before the other begins, and one comes while the other is at work.
			d.proxy.before("POST secrets", func() {
				d.proxy.before("PATCH persistentvolumeclaims/data-db-0", func() {
					d.squall(2, resizeTo("20Gi")...).says("another run of squall is at work", "nothing was changed")
				})
				d.squall(0, resizeTo("20Gi")...).says("1 of 1 pod kept")
			})
			d.squall(0, resizeTo("20Gi")...).says("Nothing to do")
			d.grown("20Gi")
		},
	}
}
