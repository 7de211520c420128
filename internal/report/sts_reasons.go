package report

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/squall-k8s/squall/internal/change"
)

// reasonWords says what is wrong and, for a refusal, what to do about it.
func (s Sts) reasonWords(request change.Request, r change.Reason) (message, next string) {
	names, owner := some(r.Names, 5), refWords(r.Owner)
	switch r.Cause {
	case change.NotFound:
		return "it was not found", "check the name, and the namespace (-n)"
	case change.BeingDeleted:
		return "it is being deleted", "wait until it is gone, and create it as you want it"
	case change.Busy:
		return "another run of squall is at work on it" + choose(r.Subject == "", "", ": "+r.Subject), "wait for that to end; if it dies, run " + s.resume(request)
	case change.Unfinished:
		return "another change of it is unfinished, or still running", "finish that with " + s.resume(request) + ", or give it up by adding --abort"
	case change.NeedsConfirmation:
		return "there is no terminal to ask at", "add --yes to go ahead, or --dry-run to only see the plan"
	case change.Declined:
		return "the answer was not yes", "run it again when you are ready"
	case change.WhichTemplate:
		if len(r.Names) == 0 {
			return "it has no claim templates", "a claim that its pods name directly can be grown with kubectl patch"
		}
		return choose(r.Subject == "", "it has several claim templates", fmt.Sprintf("it has no claim template %q", r.Subject)), "name one with --template: " + strings.Join(r.Names, ", ")
	case change.Shrink:
		return fmt.Sprintf("%s would shrink from %s to %s, and volumes cannot shrink", r.Subject, r.Have, r.Want), "ask for " + r.Have + " or more, or copy the data into smaller claims"
	case change.CannotExpand:
		if r.Subject == "" {
			return "a claim with no storage class cannot expand: " + names, "create a larger claim and copy the data into it"
		}
		return fmt.Sprintf("storage class %q cannot expand volumes (%s)", r.Subject, names),
			"set allowVolumeExpansion on the class if its driver supports that, or create larger claims and copy the data into them"
	case change.UnknownClass:
		return fmt.Sprintf("storage class %q does not exist", r.Subject) + choose(names == "", "", ", so these cannot expand: "+names), "create the class, or name one that exists"
	case change.ClaimNotBound:
		return "only a bound claim can grow, and these are not bound or are being deleted: " + names, "wait for them, or delete those that are empty leftovers"
	case change.QuotaExceeded:
		return fmt.Sprintf("quota %q would be exceeded: it allows %s of %s, and this needs %s", r.Subject, r.Have, names, r.Want), "raise the quota, or ask for less"
	case change.MissingRight:
		return "you lack the permission to " + strings.Join(r.Names, ", "), "ask for those rights" +
			choose(strings.Contains(strings.Join(r.Names, " "), "secrets"), "; the only secret that squall touches is its journal, "+change.JournalName(request.Name), "")
	case change.Rejected:
		return "the API server would refuse " + map[string]string{
			change.CreateStep: "the new StatefulSet", change.DeleteStep: "to delete the old StatefulSet", change.GrowStep: "to grow claim " + names,
			change.JournalStep: "the journal, which is a Secret", change.PauseStep: "to pause " + names, change.SourceStep: "the StatefulSet in --source",
		}[r.Subject] + ": " + r.Detail, choose(strings.Contains(r.Detail, "exceeded quota"), "raise that quota", "mend that") + ", and try again"
	case change.Rollout:
		if len(r.Names) == 0 {
			return "a rollout is in progress: its controller has not seen the latest edit", "wait until it has"
		}
		return "a rollout is in progress, and these pods are not at its revision or count: " + names,
			choose(r.Subject == "OnDelete", "under OnDelete, finish it by deleting them one at a time, or undo it",
				"finish it or undo it; see `"+s.command("kubectl", request.Namespace, "rollout", "status", "statefulset/"+request.Name)+"`")
	case change.Partition:
		return "a partitioned rollout is in progress (partition " + r.Have + "), and a new StatefulSet would forget the older revision",
			"finish it by setting spec.updateStrategy.rollingUpdate.partition to 0, or undo it"
	case change.PodsUnready:
		return "these pods are not ready: " + names, "mend them first: while the StatefulSet is away, nothing replaces a pod"
	case change.SelectorMisses:
		return "the new selector would not adopt " + names, "choose a selector that matches the labels which the pods have now"
	case change.TemplatesDiffer:
		return fmt.Sprintf("a claim template is added, removed or renamed (from [%s] to [%s]), and running pods cannot change their volumes", r.Have, r.Want),
			"keep the same claim templates; other volumes need new pods"
	case change.WouldRestart:
		return "the pod template differs, which would restart every pod: " + names, "make the file's pod template the live one, and roll that change out separately"
	case change.WebhookMutates:
		return "an admission webhook or policy would change the pod template on create, which would restart every pod: " + names,
			"exempt this StatefulSet from it, or roll its change out first"
	case change.WouldDeletePods:
		return "the new StatefulSet would delete " + names + ", as outside its replicas and ordinals", "keep replicas and ordinals as they are, and scale separately"
	case change.Finalizers:
		return "its finalizers could leave the pods with no owner for long, or clean up after it: " + names, "remove them for the time of the change, if their controller allows that"
	case change.OperatorResizes:
		if r.Have == r.Want && names == "" {
			return "the operator of " + owner + " resizes its volumes by itself, and that resource says " + r.Have + " already",
				"see that resource's status and the operator's log for why it has not"
		}
		return "the operator of " + owner + " resizes its volumes by itself" + choose(r.Have == "", "", " (that resource says "+r.Have+")"),
			"set " + cmp.Or(r.Subject, "the size") + " to " + r.Want + choose(names == "", "", " and "+names+" to true") + " in that resource, and in Git"
	case change.OperatorRestarts:
		next = "pause the operator"
		if len(r.Names) == 2 {
			next = "set " + r.Names[0] + " to " + r.Names[1] + " in that resource"
		}
		return "the operator of " + owner + " deletes the StatefulSet with its pods when their sizes differ" + choose(r.Have == "", "", ", and that resource says "+r.Have),
			next + ", and only then " + cmp.Or(r.Subject, "the size") + " to " + r.Want + ", in Git too; run this again; then lift the pause"
	case change.OperatorReverts:
		return "the operator of " + owner + " makes this StatefulSet, and would undo " + names, "make the change in that resource"
	case change.OwnerForces:
		return owner + " force-replaces what it cannot update (" + names + "), so with the old values in its source it could delete the StatefulSet and its pods" +
				choose(r.Subject == "", "", ", and by "+r.Subject+" their claims"),
			"switch that off; or pause it, commit the change, and show that with --source FILE, where FILE is " + renderCommand(r.Owner)
	case change.SourceDiffers:
		return "the source of " + owner + " does not match the change, in " + names, "commit the change, and render the source again"
	case change.OwnerUnreadable:
		return owner + " deploys it but cannot be read, so whether it would force-replace the StatefulSet is unknown",
			"get the right to read it; or pause it, commit the change, and show that with --source FILE"
	case change.PauseUndone:
		return "something undid the pause of " + owner, "pause whatever manages that, or pause it in Git"
	}
	return noteWords(r), ""
}

func renderCommand(owner change.Ref) string {
	switch owner.Kind {
	case change.Application:
		return "the output of `argocd app manifests " + shellWord(owner.Name) + "`"
	case change.Kustomization:
		return "the output of `flux build kustomization`"
	}
	return "the output of `helm template`"
}

func noteWords(r change.Reason) string {
	names, owner := some(r.Names, 5), refWords(r.Owner)
	switch r.Cause {
	case change.KeptRestartMark:
		return "the pod template keeps its restartedAt annotation, which the file lacks: without it every pod would restart"
	case change.KeptReplicas:
		return "replicas stays at " + r.Have + ", not the file's " + r.Want + ", since an autoscaler decides it"
	case change.OnlyNewClaims:
		return "existing claims stay as they are, and only new ones get " + names
	case change.OnlyNewPods:
		return fmt.Sprintf("each pod keeps its DNS name under %q until it is replaced, so keep that Service until then", r.Have)
	case change.QuotasUnread:
		return "quotas could not be read, so each claim was tried against them alone, and not all together"
	case change.UnknownOperator:
		return owner + " owns it, and no profile says what its operator does: it may create the StatefulSet first, or replace it later. Pause it if you can"
	case change.OwnerUnseen:
		return "it has the mark of " + owner + ", which cannot be seen from here: pause that yourself, and make sure that it does not force-replace"
	case change.OwnerRunning:
		return owner + " is not paused, and may create the StatefulSet again before squall does"
	case change.OwnerSyncing:
		return owner + " is in the middle of a sync, which a pause may not stop"
	case change.AlreadyPaused:
		return owner + " is paused already, and stays paused"
	case change.LeftPaused:
		return owner + " is left paused (" + r.Subject + "): its source has the change and the cluster does not, so it would replace the StatefulSet with its pods"
	case change.OwnerGone:
		return owner + " was deleted meanwhile, so the StatefulSet no longer names it as an owner: Kubernetes would have deleted it with its pods"
	case change.OwnerUnconfirmed:
		return "you may not read " + owner + ", so the StatefulSet no longer names it as an owner: were it gone, Kubernetes would delete the pods. " +
			"If it still has this uid, put this back in metadata.ownerReferences: " + r.Subject
	case change.HeldByOnDelete:
		return "a webhook changed the new pod template (" + names + "), so updateStrategy is now OnDelete, lest every pod restart: put it back when they may"
	case change.ManagersLost:
		return "its fields could not be handed back to their managers, so the next server-side apply needs --force-conflicts: " + r.Detail
	}
	return string(r.Cause)
}
