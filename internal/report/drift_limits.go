package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/squall-k8s/squall/internal/drift"
	"github.com/squall-k8s/squall/internal/fields"
)

func driftGaps(r *drift.Report) []gap {
	list := unreadGaps(r.Problems)
	for i, problem := range r.Problems {
		if problem.Deployer != "" {
			list[i].Reason += "; what it deploys is not compared"
		}
	}
	if !r.HasRepository {
		list = append(list, gap{Subject: "Git against the cluster", Reason: "not compared; name the repository with --repo"})
	}
	if len(r.Elsewhere) > 0 {
		g := gap{Subject: "what " + counted(len(r.Elsewhere), "GitOps object") + " in the cluster " + choose(len(r.Elsewhere) == 1, "deploys", "deploy"), Reason: "not compared, as it comes from elsewhere"}
		for _, problem := range r.Elsewhere {
			g.Workloads = append(g.Workloads, cmp.Or(problem.Deployer, problem.Cause))
		}
		list = append(list, g)
	}
	for _, o := range r.Omissions {
		g := omissionWords(o)
		for _, id := range o.Objects {
			g.Workloads = append(g.Workloads, objectName(id.Kind, id.Namespace, id.Name))
		}
		list = append(list, g)
	}
	for _, problem := range r.Unjudged {
		list = append(list, gap{Subject: "dead paths, because of " + problem.Where(), Reason: problem.Cause})
	}
	if r.PodsUnread {
		list = append(list, gap{Subject: "unused claims, and pods on an old revision", Reason: "the input holds no Pods"})
	}
	return append(list, hiddenGaps(&r.Hidden)...)
}

func omissionWords(o drift.Omission) gap {
	objects := counted(len(o.Objects), "object")
	switch o.Reason {
	case drift.Unrendered:
		return gap{Subject: objects + " of " + o.Subject, Reason: "not compared, as its output is not at hand" +
			choose(strings.HasPrefix(o.Subject, "Helm"), "; --fetch or --helm-releases would supply it", "")}
	case drift.Unattributed:
		return gap{Subject: objects + " with no known source", Reason: "not compared, as they may come from what was not rendered"}
	case drift.Unsigned:
		return gap{Subject: objects + " with no known source", Reason: "not called unmanaged, as the distribution may have made them; the live cluster, or a dump with --show-managed-fields, would tell"}
	case drift.Unread:
		return gap{Subject: objects + " of kind " + o.Subject, Reason: "not compared, as the cluster's side does not speak for that kind or namespace"}
	case drift.Secret:
		return gap{Subject: counted(len(o.Objects), "Secret"), Reason: "not compared, as squall reads no Secrets"}
	case drift.Doubted:
		return gap{Subject: objects, Reason: "not compared: " + o.Subject}
	case drift.OtherVersion:
		return gap{Subject: "added and removed fields of " + objects, Reason: "not compared, as the cluster's side has another API version than Git"}
	case drift.Trimmed:
		return gap{Subject: "most fields of " + objects, Reason: "not compared, as a snapshot keeps only what bears on failure; use the live cluster, or kubectl get -o json --show-managed-fields"}
	case drift.UnsureFields:
		return gap{Subject: "some fields of " + objects, Reason: "not compared, as they are rendered from secrets, from chance or from the cluster"}
	}
	return gap{Subject: "fields that Git does not have, in " + objects, Reason: "not compared, as they may be defaults; the live cluster, or a dump with --show-managed-fields and the CRDs, would tell"}
}

func driftAssumptions(r *drift.Report, showIgnored bool) []string {
	list := []string{}
	if r.HasRepository {
		list = append(list, "The repository's files, as they are on disk, are what should run.")
	}
	if r.WholeRepository {
		list = append(list, "It has no Application or Flux Kustomization, so all of it counts as applied.")
	}
	if len(r.Environments) > 1 {
		others := slices.DeleteFunc(slices.Clone(r.Environments), func(name string) bool { return name == r.Environment })
		list = append(list, fmt.Sprintf("This cluster is its environment %s. --environment chooses another: %s.", r.Environment, some(others, 5)))
	}
	if len(r.Inferred) > 0 {
		list = append(list, "Manifests that name no namespace belong in "+strings.Join(r.Inferred, " or ")+".")
	}
	for _, chart := range r.Charts {
		list = append(list, "Chart "+chart+" was installed with its own values, and any of --values and --set.")
	}
	hidden := 0
	for _, f := range r.Ignored {
		hidden += len(slices.DeleteFunc(slices.Clone(f.Fields), func(d fields.Difference) bool { return d.Excuse == fields.Unsure }))
	}
	if hidden > 0 && !showIgnored {
		list = append(list, "What controllers own or an ignore rule hides is no drift. --show-ignored lists "+counted(hidden, "such field")+".")
	}
	return list
}

var excuseWords = map[fields.Excuse]string{
	fields.ByController: "a controller owns it",
	fields.ByAutoscaler: "an autoscaler owns it",
	fields.ByAdmission:  "admission added it",
	fields.Routine:      "it records a restart or a cause",
	fields.Unsure:       "it cannot be rendered",
	fields.Unjudged:     "it may be a default",
	drift.ByRule:        "an ignore rule hides it",
}
