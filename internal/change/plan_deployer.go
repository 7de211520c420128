package change

import (
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
)

const (
	argoSyncOptions   = "argocd.argoproj.io/sync-options"
	argoSkipReconcile = "argocd.argoproj.io/skip-reconcile"
	fluxForce         = "kustomize.toolkit.fluxcd.io/force"
)

// planDeployer keeps Argo CD and Flux from creating the old StatefulSet first, and from destroying the new one afterwards.
func (p *Plan) planDeployer(o *observed) {
	d := o.owners.deployer
	if op := o.owners.operator; d == nil || op != nil && op.profile != nil {
		return
	}
	retention := o.stored.Spec.PersistentVolumeClaimRetentionPolicy
	claimsFollow := retention != nil && retention.WhenDeleted == appsv1.DeletePersistentVolumeClaimRetentionPolicyType
	forces := d.forces(o.live, o.stored)
	switch {
	case o.source != nil:
		if paths := pathsOf(differences(o.source.whole, o.stored.whole), Difference.Immutable); len(paths) > 0 {
			p.refuse(Reason{Cause: SourceDiffers, Owner: d.Ref, Names: paths})
		}
	case p.Request.Source != nil: // the server refused it, and that is a refusal already
	case len(forces) > 0:
		// A pause is no cure, since it ends.
		reason := Reason{Cause: OwnerForces, Owner: d.Ref, Names: forces}
		if claimsFollow {
			reason.Subject = "whenDeleted: Delete"
		}
		p.refuse(reason)
	case d.forbidden || d.object == nil && claimsFollow:
		p.refuse(Reason{Cause: OwnerUnreadable, Owner: d.Ref})
		return
	}
	if d.object == nil {
		p.note(Reason{Cause: OwnerUnseen, Owner: d.Ref})
		return
	}
	if textAt(d.object.Object, "status", "operationState", "phase") == "Running" {
		p.note(Reason{Cause: OwnerSyncing, Owner: d.Ref})
	}
	if pauses := d.pauses(); len(pauses) > 0 {
		pauses[len(pauses)-1].Guards = len(forces) > 0
		p.planPauses(d.Ref, pauses...)
	}
}

// forces returns the settings by which the deployer answers an immutable field with deletion or replacement.
// A file may bring one that the live object lacks.
func (d *deployer) forces(live, stored *set) (settings []string) {
	var spec map[string]any
	if d.object != nil {
		spec, _ = d.object.Object["spec"].(map[string]any)
	}
	add := func(holds bool, setting string) {
		if holds && !slices.Contains(settings, setting) {
			settings = append(settings, setting)
		}
	}
	switch d.Kind {
	case Application:
		for _, option := range append(textsAt(spec, "syncPolicy", "syncOptions"), strings.Split(live.Annotations[argoSyncOptions]+","+stored.Annotations[argoSyncOptions], ",")...) {
			option = strings.TrimSpace(option)
			add(strings.EqualFold(option, "Replace=true") || strings.EqualFold(option, "Force=true"), option)
		}
	case Kustomization:
		add(spec["force"] == true, "spec.force")
		for _, marks := range []map[string]string{live.Annotations, live.Labels, stored.Annotations, stored.Labels} {
			add(strings.EqualFold(marks[fluxForce], "enabled"), fluxForce)
		}
	case HelmRelease:
		add(valueAt(spec, "upgrade", "force") == true, "spec.upgrade.force")
		add(valueAt(spec, "rollback", "force") == true, "spec.rollback.force")
		// The upgrade fails on the immutable field, and this is its remedy.
		add(textAt(spec, "upgrade", "remediation", "strategy") == "uninstall", "spec.upgrade.remediation.strategy: uninstall")
	}
	return settings
}

// pauses returns the edits that stop the deployer, outermost first. A parent puts back what its source states and
// leaves what was added, so under a parent a pause is an addition wherever it can be.
func (d *deployer) pauses() (pauses []Pause) {
	if d == nil || d.object == nil {
		return nil
	}
	object := d.object.Object
	if d.Kind != Application {
		if valueAt(object, "spec", "suspend") == false {
			pauses = d.parent.pauses()
		}
		return append(pauses, pauseOf(d.Ref, d.object, true, "spec", "suspend"))
	}

	skip := pauseOf(d.Ref, d.object, "true", "metadata", "annotations", argoSkipReconcile)
	automated := valueAt(object, "spec", "syncPolicy", "automated") != nil && valueAt(object, "spec", "syncPolicy", "automated", "enabled") != false
	switch {
	case skip.Before == skip.Value:
		return []Pause{skip}
	case !automated:
		return nil
	case d.parent == nil:
		// Removing it works in every release of Argo CD, which enabled: false does not.
		return []Pause{pauseOf(d.Ref, d.object, nil, "spec", "syncPolicy", "automated")}
	case d.parent.Kind != ApplicationSet || d.parent.object == nil:
		return []Pause{skip}
	}
	// An ApplicationSet undoes every edit, but for the annotations that it is told to preserve.
	generator, path := d.parent, []string{"spec", "preservedFields", "annotations"}
	preserved, _ := valueAt(generator.object.Object, path...).([]any)
	switch {
	case slices.Contains(textsAt(generator.object.Object, path...), argoSkipReconcile):
		return []Pause{skip}
	case valueAt(generator.object.Object, path[:2]...) == nil:
		return []Pause{pauseOf(generator.Ref, generator.object, map[string]any{"annotations": []any{argoSkipReconcile}}, path[:2]...), skip}
	}
	return []Pause{pauseOf(generator.Ref, generator.object, append(slices.Clone(preserved), argoSkipReconcile), path...), skip}
}
