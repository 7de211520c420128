package handbook

import (
	"slices"
	"strings"

	"github.com/squall-k8s/squall/internal/object"
	"github.com/squall-k8s/squall/internal/profile"
)

// The steps for growing a volume whose size is in an operator's resource.

// operatorSwitch returns no command for an operator whose profile names no way to pause it.
func operatorSwitch(a *app, paused bool) []string {
	pause, value := a.operator.Pause, "null"
	if paused {
		value = yamlText(pause.Value)
	}
	switch {
	case pause.Field != "":
		return []string{a.resource().patch(nested(pause.Field, choose(paused && (pause.Value == "true" || pause.Value == "false"), pause.Value, value)))}
	case pause.Label+pause.Annotation != "":
		return []string{a.resource().patch(nested(choose(pause.Label != "", "metadata.labels", "metadata.annotations"), "{"+yamlText(pause.Label+pause.Annotation)+":"+value+"}"))}
	}
	return nil
}

func pauseOperator(a *app) step {
	lines := operatorSwitch(a, true)
	return newStep("Pause its operator").says("It would answer a new size by deleting the pods, and grow no claim.%s", when(lines == nil, " Scale the operator itself to zero.")).
		runs(lines...).until(say("it is paused."), a.resource().kubectl("get", "-o yaml"))
}

func (b *book) resumeOperator(a *app) step {
	return newStep("Let its operator go on").says("Only once the resource and the StatefulSet have the same size, or it restarts the pods.").
		runs(operatorSwitch(a, false)...).until(say("it has all its pods."), b.awaitWhole(a))
}

// raiseSize sets the size in an operator's resource.
func (b *book) raiseSize(a *app, claims []*claim, alike bool) step {
	size, field := twice(claims), a.Profile.StorageField
	s := newStep("Have the operator grow them").says("Its operator grows the claims when the size in its resource is raised.")
	check, tests := say(grown), awaitSize(claims, size)
	edited := words("kubectl get pvc", inNamespace(a.Namespace))
	if a.operator.Resize == profile.ResizesByRestart {
		s, edited = newStep("Set the size in its resource").says("The next step refuses to run until the resource has the same size as its command."), a.resource().kubectl("get", "-o yaml")
		check, tests = say("this shows the new size."), []string{edited}
	}
	var lines []string
	if a.operator.ResizeSwitch != "" {
		lines = append(lines, a.resource().patch(nested(a.operator.ResizeSwitch, "true")))
	}
	sized := slices.ContainsFunc(claims, func(c *claim) bool { first, size := claims[0].size(), c.size(); return size.Cmp(first) != 0 })
	if !alike || sized || !strings.HasPrefix(field, "spec.") || strings.ContainsAny(field, "[]") || a.Kind == object.Kafkas.Info().Kind {
		return s.says("Raise the size of the volume that is full%s.%s", when(field != "", ", such as %s", code(field)), when(a.Kind == object.Kafkas.Info().Kind, " With node pools, that is in the KafkaNodePool.")).
			runs(append(lines, a.resource().kubectl("edit"))...).until(say("this shows the new size."), edited)
	}
	return s.runs(append(lines, a.resource().patch(nested(field, `"`+size+`"`)))...).until(check, tests...)
}

// nested returns the merge patch that sets a field, such as "spec.storage.size", to some JSON.
func nested(field, value string) string {
	for _, key := range slices.Backward(strings.Split(field, ".")) {
		value = "{" + yamlText(key) + ":" + value + "}"
	}
	return value
}
