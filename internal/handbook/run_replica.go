package handbook

import (
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/squall-k8s/squall/internal/cluster"
	"github.com/squall-k8s/squall/internal/handbook/page"
	"github.com/squall-k8s/squall/internal/object"
)

// replicaName finds the StatefulSet in which a chart keeps only replicas.
var replicaName = regexp.MustCompile(`-(?:read|secondary|replicas?|slave|standby)$`)

func (b *book) hasReplicas(a *app) bool {
	return slices.Contains([]string{postgres, mysql, "Galera"}, a.role.software) && a.role.job == database && a.Style == cluster.Stateful &&
		len(a.Pods) > 0 && (a.Desired > 1 || replicaName.MatchString(a.Name))
}

const podWord = `"${REPLICA:?}"`

func (b *book) rebuildReplica(a *app) *runbook {
	r, ns := new(runbook), inNamespace(a.Namespace)
	pods, _ := b.pods(a, a.Pods)
	example := a.Pods[len(a.Pods)-1]
	if example == a.Primary {
		example = a.Pods[0]
	}
	r.need("Its members are %s.%s Name the one that is broken:", some(a.Pods, 9, func(pod cluster.PodID) text { return code(b.c.Pods[pod].Name) }),
		when(a.Primary != cluster.None, " Which is the primary changes, so look before you choose."))
	r.first(page.Listing{Language: "text", Lines: []string{"REPLICA=" + quote(b.c.Pods[example].Name)}}, page.Shell("kubectl get "+pods+" --show-labels"),
		page.Warn("never do this to the primary, to more than one member at a time, or while the others are not healthy. Have a fresh backup, as the copy puts load on the source."))
	if a.operator == nil {
		r.first(page.Warn("squall cannot see that these pods replicate. Go on only if its image or chart makes this member copy from the source when it starts empty. Otherwise it comes up as an empty database, and its Service sends callers to it. Many charts start the first member as a new primary."))
	}
	diagnosis, status := b.diagnoseReplica(a)
	r.then(diagnosis)
	if a.Kind == object.ZalandoClusters.Info().Kind {
		r.then(newStep("Have Patroni copy it again").says("Patroni refuses to do this to the leader.").runs(words("kubectl exec", podWord, ns, "-c postgres -- patronictl reinit --force --wait", operand(a.Name), podWord)).
			until(say("it is `streaming`, and its lag falls to 0."), status...))
		r.undo(newStep("If the copy fails").says("The replica's old data is gone, and the primary is untouched. Mend the cause, which its log gives, and run the step again.").until(say("the leader still runs."), status...))
		return r
	}
	// Only the claims with a pod's name in theirs are that member's alone.
	var claims []string
	last := &b.c.Pods[a.Pods[len(a.Pods)-1]]
	for _, id := range last.Class.Volumes {
		if before, after, own := strings.Cut(b.c.Volumes[id].Name, last.Name); own {
			claims = append(claims, scope{variable: podWord}.word("pvc/"+before, after))
		}
	}
	remove := newStep("Give it an empty volume").says(choose[page.Literal](a.operator != nil, "Its operator then makes the member again, and copies the data from another.",
		"The StatefulSet then makes the pod and its claim again. If it does not copy from the source by itself, keep callers away from it, and seed it with `pg_basebackup` or MySQL's `CLONE`."))
	guards := notPrimary(a)
	if len(guards) > 0 {
		remove = remove.says("The commands stop if it is labelled as the primary.")
	}
	if len(claims) > 0 {
		r.then(newStep("Keep its old volumes").says("It may hold transactions that no other member has.").
			runs("for claim in "+words(claims...)+"; do", "  "+words(`kubectl patch "pv/$(kubectl get "$claim"`, ns, `-o 'jsonpath={.spec.volumeName}')" --type merge -p`, quote(retain)), "done").
			until(say("its volumes have the policy `Retain`. Note their names."), "kubectl get pv"))
		remove = remove.runs(chain(append(guards, words("kubectl delete", words(claims...), ns, "--wait=false"), words("kubectl delete pod", podWord, ns))...)...).says("If the new pod stays Pending for want of its claim, delete the pod once more.")
	} else {
		remove = remove.runs(chain(append(guards, words("kubectl delete pod", podWord, ns))...)...)
	}
	r.then(remove.until(say("all members are ready, and the first step now finds it healthy."), append([]string{b.awaitWhole(a)}, status...)...))
	r.undo(newStep("If the copy fails").says("The other members are untouched. Mend the cause, which the new pod's log gives, and run the last step again. To read the old data, take `claimRef` out of the old volume, and name that volume in the `volumeName` of a new claim.").
		until(say("the other members still serve."), "kubectl get "+pods))
	return r
}

// notPrimary returns commands that fail for the pod that is the primary when they run.
func notPrimary(a *app) (lines []string) {
	for _, match := range a.Profile.Primary {
		if len(match.Labels) > 0 {
			found := words("kubectl get pods", inNamespace(a.Namespace), "-l", quote(labels.Set(match.Labels).String()), "--field-selector metadata.name="+podWord, "-o name")
			lines = append(lines, "primary=$("+found+`) && test -z "$primary"`)
		}
	}
	return lines
}

// diagnoseReplica returns the step that tells whether it is time, and the commands that show a member's state.
func (b *book) diagnoseReplica(a *app) (step, []string) {
	s, ns := newStep("Tell whether it is time"), inNamespace(a.Namespace)
	logs := words("kubectl logs", podWord, ns, "--all-containers --tail=100")
	if a.Kind == object.InnoDBClusters.Info().Kind || a.role.software == "Galera" {
		status := []string{a.resource().kubectl("get")}
		return s.says("A member of a group catches up by itself when it starts, and copies everything if it is too far behind. So restart it first. Rebuild it only if it fails to join again: its data is damaged, or it has transactions that the group lacks.").
			runs(logs).until(say("the log shows that it cannot join, and the others are online and a majority."), status...), status
	}
	scheme, port := choose(a.role.software == mysql, "mysql", "postgres"), choose(a.role.software == mysql, "3306", "5432")
	judge := words(b.Style.Program, "replica", scheme+"://127.0.0.1:1"+port, "--source", scheme+"://127.0.0.1:2"+port)
	source := b.c.Pods[a.Pods[0]].Name
	if a.Primary != cluster.None {
		source = b.c.Pods[a.Primary].Name
	} else if replicaName.MatchString(a.Name) {
		source = "name-of-the-primary"
	}
	s = s.says("Lag alone is no reason. It is time when the source has dropped what the replica still needs: %s. Name the source, and put a monitoring login in `SQUALL_REPLICA_USER`, `SQUALL_REPLICA_PASSWORD`, `SQUALL_SOURCE_USER` and `SQUALL_SOURCE_PASSWORD`:",
		say(choose[page.Literal](scheme == "mysql", "binary logs that were purged, which shows as error 1236", "a slot that is `lost`, or a WAL segment that was removed and is in no archive"))).
		with(page.Listing{Language: "text", Lines: []string{"SOURCE=" + quote(source)}}).
		runs(words("kubectl port-forward", podWord, ns, "1"+port+":"+port, "&"), words(`kubectl port-forward "${SOURCE:?}"`, ns, "2"+port+":"+port, "&"), "sleep 3", judge).
		says("End the two forwards with `kill` when you are done. A forward ends with its pod, so start it again after the rebuild.")
	var status []string
	if a.Kind == object.ZalandoClusters.Info().Kind {
		status = []string{words("kubectl exec", podWord, ns, "-c postgres -- patronictl list")}
	} else if a.operator != nil {
		status = []string{a.resource().kubectl("get")}
	}
	return s.until(say("it says `needs-rebuild`. For `lagging`, wait. For `can-resume` or `blocked`, do as it says and stop here. If the replica does not start at all, its log must tell:"), logs), status
}
