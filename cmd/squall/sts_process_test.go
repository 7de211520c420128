package main

import (
	"bytes"
	"os"
	"os/exec"
	"slices"
	"time"
)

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
			d.squall(0, "resume", "db").says("nothing replaces a pod that dies", "3 of 3 pods kept", "no owner for about")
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
