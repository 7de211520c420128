package handbook

import (
	"slices"
	"strconv"

	"github.com/squall-k8s/squall/internal/handbook/page"
	"github.com/squall-k8s/squall/internal/object"
)

// The steps that the runbooks on volumes share.

const retain = `{"spec":{"persistentVolumeReclaimPolicy":"Retain"}}`

// reserve returns the patch that frees a volume for the next claim of a name.
func reserve(c *claim) string {
	return `{"spec":{"claimRef":{"name":` + yamlText(c.Name) + `,"uid":null,"resourceVersion":null}}}`
}

func retainVolumes(claims []*claim) step {
	var lines, tests []string
	for _, c := range claims {
		lines, tests = append(lines, c.volume().patch(retain)), append(tests, c.volume().await(".spec.persistentVolumeReclaimPolicy", "Retain", "30s"))
		tests = append(tests, c.subject().await(".spec.volumeName", c.api.Spec.VolumeName, "30s"))
	}
	return newStep("Keep the old volumes").says("With `Retain`, deleting a claim leaves its data. The way back depends on that.").runs(lines...).
		until(say("this succeeds. If a claim has another volume by now, stop, and write the handbook again."), tests...)
}

func (b *book) sharedClaims(a *app, claims []*claim) page.Block {
	var others []*app
	for _, c := range claims {
		for _, user := range c.users {
			if user != a && !slices.Contains(others, user) {
				others = append(others, user)
			}
		}
	}
	return page.Paragraph{Role: page.Warning, Text: when(len(others) > 0, "these use the same claims, and must be stopped for as long: %s.", some(others, 8, (*app).link))}
}

// stop is for a Deployment or a StatefulSet.
func (b *book) stop(a *app) step {
	s, lines := newStep("Stop the application"), []string{a.controller().kubectl("scale", "--replicas=0")}
	if a.Controller.Kind == object.StatefulSets {
		s = s.says("The first line stops you if scaling down would delete its claims. Set `whenScaled` to `Retain` in that case.")
		lines = chain(`test "$(`+a.controller().field(".spec.persistentVolumeClaimRetentionPolicy.whenScaled")+`)" != Delete`, lines[0])
	}
	if a.Scaler != nil && a.Scaler.Kind == object.ScaledObjects.Info().Kind {
		s = s.says("KEDA would start it again, so that is paused too.")
		lines = append([]string{a.keda().kubectl("annotate", "autoscaling.keda.sh/paused=true --overwrite")}, lines...)
	}
	pods, _ := b.pods(a, a.Pods)
	return s.runs(lines...).until(say("its pods are gone."), words("kubectl wait", pods, "--for=delete --timeout=10m"))
}

func (a *app) keda() subject {
	return subject{object.ScaledObjects.String(), a.Namespace, a.Scaler.Name}
}

func (b *book) start(a *app) step {
	lines := []string{a.controller().kubectl("scale", "--replicas="+strconv.Itoa(int(a.Desired)))}
	if a.Scaler != nil {
		lines[0] = a.controller().kubectl("scale", "--replicas="+strconv.Itoa(int(a.Scaler.Min)))
		if a.Scaler.Kind == object.ScaledObjects.Info().Kind {
			lines = append(lines, a.keda().kubectl("annotate", "autoscaling.keda.sh/paused-"))
		}
	}
	return newStep("Start the application").runs(lines...).until(say("it has all its pods, and shows its data."), b.awaitWhole(a))
}

// rebindOld deletes a claim only if it is on another volume, so it is harmless at any point.
func (b *book) rebindOld(claims []*claim) step {
	var lines, tests []string
	for _, c := range claims {
		create := manifest(append(claimManifest(c, c.Name, c.className(), false), "  volumeName: "+yamlText(c.api.Spec.VolumeName))...)
		lines = slices.Concat(lines, []string{`test "$(` + c.subject().field(".spec.volumeName") + `)" = ` + quote(c.api.Spec.VolumeName) + " || {"},
			chain(c.volume().kubectl("get"), c.subject().kubectl("delete", "--ignore-not-found"), c.volume().patch(reserve(c)), create[0]), create[1:], []string{"}"})
		tests = append(tests, c.subject().await(".spec.volumeName", c.api.Spec.VolumeName, "30s"), c.subject().await(".status.phase", "Bound", "2m"))
	}
	return newStep("Bind the claims to their old volumes").says("The application loses what it wrote to the new ones.").runs(lines...).until(say("each claim is bound to its old volume."), tests...)
}
