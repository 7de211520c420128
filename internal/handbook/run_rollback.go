package handbook

import (
	"slices"

	"github.com/squall-k8s/squall/internal/cluster"
	"github.com/squall-k8s/squall/internal/handbook/page"
	"github.com/squall-k8s/squall/internal/object"
)

const rollbackHeading page.Literal = "Roll it back"

// rollsBack is false for what has no revisions to go back to.
func (a *app) rollsBack() bool {
	return !a.ofPlatform && a.Style != cluster.Static && a.Style != cluster.Bare && (a.undoes() || a.Controller == nil || !a.plain(a.Controller.Kind))
}

// controllerUnread reports whether only its pods tell of a Deployment, a StatefulSet or a DaemonSet.
func (a *app) controllerUnread() bool {
	return a.Controller == nil && a.operator == nil && a.Style != cluster.Foreign &&
		slices.ContainsFunc([]object.Kind{object.Deployments, object.StatefulSets, object.DaemonSets}, func(kind object.Kind) bool { return kind.Info().Kind == a.Kind })
}

// undoes reports whether `kubectl rollout undo` takes hold.
func (a *app) undoes() bool {
	return a.plain(object.Deployments, object.StatefulSets, object.DaemonSets)
}

func (b *book) rollback(a *app) (*runbook, bool) {
	if !a.rollsBack() {
		return nil, false
	}
	r := new(runbook)
	if a.deployer != nil {
		r.need("If there is time, revert the commit in Git and let %s deploy that. These steps are for when there is not.", said(a.deployer.tool()))
	}
	if len(a.claims) > 0 || a.role.keepsData() {
		r.first(page.Warn("this rolls back the program and not its data. An older version may not read what a newer one wrote, so have a fresh backup."))
	}
	if a.Namespace == "kube-system" && a.deployer == nil && b.platform != "" && b.platform != kubeadm {
		r.first(page.Warn("if it came with %s, that may put it back as it was. Choose the version of the add-on there instead.", said(string(b.platform))))
	}
	r.then(b.pause(a.deployer)...)
	r.undo(b.pause(a.deployer)...)
	var undo step
	switch release := a.release(); {
	case release.Name != "":
		name := words(operand(release.Name), inNamespace(release.Namespace))
		r.need("Helm installed it, so Helm rolls it back, with all else in the release. See that the revision before the last is the one that you want:")
		r.first(page.Shell("helm history " + name))
		undo = step{}.runs("helm rollback "+name).until(say("it has all its pods, and the fault is gone."), b.awaitWhole(a))
	case a.undoes():
		r.need("This goes back one revision of the pod template. It does not bring back ConfigMaps or Secrets. See that there is an earlier one, and add `--to-revision` if you want another:")
		r.first(page.Shell(a.controller().kubectl("rollout history")))
		undo = b.undoRollout(a)
	case a.controllerUnread():
		r.first(page.Warn("its %s was not read, so what deploys it is not known. GitOps, Helm or an operator may undo this: look at its labels, annotations and owners first.", said(a.Kind)),
			page.Shell(a.resource().kubectl("describe"), a.resource().kubectl("rollout history")))
		undo = step{}.runs(a.resource().kubectl("rollout undo")).until(say("it has all its pods, and the fault is gone."), a.resource().kubectl("rollout status", "--timeout=10m"))
	case a.Kind == object.Rollouts.Info().Kind:
		name := words(operand(a.Name), inNamespace(a.Namespace))
		r.need("You need the kubectl plugin of Argo Rollouts. If the bad release is still under way, `kubectl argo rollouts abort` is quicker.")
		undo = step{}.runs("kubectl argo rollouts undo "+name).until(say("it is `Healthy`. Promote it if it waits at a step."), "kubectl argo rollouts status "+name)
	default:
		r.need("An operator makes its pods, and would reverse a `kubectl rollout undo`. The change has to be taken back in the operator's resource, which keeps no history: look up what it said before, and whether the operator can downgrade.")
		undo = step{}.runs(a.resource().kubectl("edit")).until(say("the operator replaces the pods, and all are ready."), b.awaitWhole(a))
	}
	undo.title = say("Go back to the release before")
	r.then(undo)
	source := say("Revert the change wherever its manifest or its values are kept, or the next deployment brings the fault back.")
	if a.deployer != nil {
		source = say("Revert the commit%s, and merge that. Otherwise %s brings the fault back.", when(a.deployer.source != nil, " that changed %s", a.deployer.source), said(a.deployer.tool()))
	}
	r.then(newStep("Make it last").says("%s", source).until(say("the source has the images that this prints."), b.showImages(a)))
	r.then(b.resume(a.deployer)...)
	undo.title = say("Return to the newer release")
	undo.do = append([]page.Block{page.P(choose[page.Literal](a.undoes() || a.controllerUnread(), "A second undo takes back the first.", "Put back what you changed.") + " Take back the revert in the source too.")}, undo.do...)
	undo.check = say("it has all its pods.")
	r.undo(undo)
	r.undo(b.resume(a.deployer)...)
	return r, true
}

func (b *book) showImages(a *app) string {
	if a.Controller == nil {
		return a.resource().kubectl("get", "-o yaml")
	}
	return a.controller().kubectl("get", "-o wide")
}

func (b *book) undoRollout(a *app) step {
	c, s := a.controller(), step{}
	undo, check := c.kubectl("rollout undo"), say("it has all its pods, and the fault is gone.")
	switch {
	case a.Controller.Paused:
		return s.says("It is paused, and kubectl undoes nothing until it is resumed. That also rolls out any change that was waiting.").
			runs(c.kubectl("rollout resume"), undo).until(check, c.kubectl("rollout status", "--timeout=10m"))
	case a.Controller.Kind == object.DaemonSets && a.onDelete():
		return s.says("Its strategy is `OnDelete`, so after this delete its pods yourself, one node at a time.").runs(undo).until(check, b.awaitWhole(a))
	case a.Controller.Kind != object.StatefulSets || a.selector() == "":
		return s.runs(undo).until(check, b.awaitWhole(a))
	}
	ns := inNamespace(a.Namespace)
	eachBad := "for pod in $(" + words("kubectl get pods", ns, "-l", quote(a.selector()+",controller-revision-hash=")+`"$bad"`, "-o name") + "); do"
	lines := []string{
		"bad=$(" + c.field(".status.updateRevision") + ") &&", undo + " &&",
		eachBad, "  " + words(`kubectl wait "$pod"`, ns, `--for=condition=Ready --timeout=0 || kubectl delete "$pod"`, ns, "--ignore-not-found"), "done",
	}
	s = s.says("A StatefulSet can wait for ever on a pod of the bad revision that is not Ready, so this deletes those after the undo.")
	if a.onDelete() {
		s = s.says("Its strategy is `OnDelete`, so the second loop replaces the rest, each once all are Ready.")
		lines[len(lines)-1] += " &&"
		lines = append(lines, eachBad, "  "+words("sleep 5 &&", b.awaitWhole(a), `&& kubectl delete "$pod"`, ns, "|| break"), "done")
	}
	return s.runs(lines...).until(check, b.awaitWhole(a))
}

func (w *writer) rollbackRunbook(p *page.Page) {
	p.Say("How to roll back depends on what deploys an application: GitOps undoes a `kubectl rollout undo`, and so does an operator. Each application's page has its own steps.")
	table := page.NewTable("Roll back", "By", "First pause")
	for _, a := range w.apps {
		if !a.rollsBack() || a.ref.Path == "" {
			continue
		}
		var paused text
		way := choose[page.Literal](a.undoes() || a.controllerUnread(), "`kubectl rollout undo`", "its own resource")
		if a.release().Name != "" {
			way = "`helm rollback`"
		} else if a.deployer != nil && a.deployer.acts() {
			paused = w.ownerLink(a)
		}
		table.Row(page.Link(said(a.title), a.ref.At(rollbackHeading)), say(way), paused)
	}
	p.Add(w.pagelessNote())
	w.spill(p, "rollbacks", table, mostRows)
}
