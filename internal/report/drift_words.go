package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/squall-k8s/squall/internal/drift"
	"github.com/squall-k8s/squall/internal/fields"
	"github.com/squall-k8s/squall/internal/finding"
	"github.com/squall-k8s/squall/internal/object"
)

// toldDrift is a finding of drift in words.
type toldDrift struct {
	consequence string
	account
	evidence
}

func tellDrift(f *drift.Finding) (t toldDrift) {
	switch f.Rule {
	case finding.DriftHidden:
		t.consequence, t.account, t.evidence = tellHidden(f.Hidden)
		if len(f.Hidden.Immutable) > 0 {
			t.tables = append(t.tables, fieldTable(f.Fields))
		}
		if f.Source.Status == "Synced" {
			t.why += "; " + deployerWords(f.Source.Deployer) + " says Synced"
		}
		// The manifest of a StatefulSet that is written as it is applied can be named.
		for i, step := range t.steps {
			if f.Source.File != "" && f.Is(object.StatefulSets) {
				t.steps[i] = strings.Replace(step, "-f FILE", "-f "+shellWord(f.Source.File), 1)
			}
		}
	case finding.DriftField:
		t = tellChanged(f)
	case finding.DriftMissing:
		t = tellGone(f)
	case finding.DriftUnmanaged:
		t = tellStray(f)
	case finding.DriftDeadPath:
		t = tellDead(f)
	default:
		t.consequence, t.account, t.evidence = tellOrphan(*f.Orphan)
	}
	return t
}

const notSet = "(not set)"

func fieldTable(differences []fields.Difference) table {
	t := table{Columns: []string{"field", "Git", "cluster", "manager"}}
	for _, d := range differences {
		t.add(d.Path, cmp.Or(d.Git, notSet), cmp.Or(d.Live, choose(d.Unknown, "(no such field)", notSet)), strings.Join(d.Managers, ", "))
	}
	return t
}

// fieldSentences tell the first few fields, for the formats that have only a message.
func fieldSentences(f *drift.Finding) (sentences []string) {
	const most = 4
	if f.Rule != finding.DriftField {
		return nil
	}
	for _, d := range f.Fields[:min(len(f.Fields), most)] {
		sentences = append(sentences, fmt.Sprintf("%s is %s in Git and %s in the cluster%s", d.Path, cmp.Or(d.Git, "not set"), cmp.Or(d.Live, "not set"),
			choose(len(d.Managers) == 0, "", ", set by "+strings.Join(d.Managers, " and "))))
	}
	if len(f.Fields) > most {
		sentences = append(sentences, fmt.Sprintf("%d more", len(f.Fields)-most))
	}
	return sentences
}

func deployerWords(id object.ID) string {
	return choose(id.Is(object.Applications), "Argo CD's ", "Flux's ") + id.Kind + " " + id.Name
}

// policyWords says whether the GitOps tool will do something, such as "revert it".
func policyWords(s *drift.Source, repair string) string {
	who := deployerWords(s.Deployer)
	switch s.Policy {
	case drift.Reverts:
		return who + " will " + repair
	case drift.NoSelfHeal:
		return who + " will not " + repair + " until Git changes, as selfHeal is off"
	case drift.Manual:
		return who + " will not " + repair + ", as it is synced only by hand"
	case drift.Suspended:
		return who + " is suspended, and will not " + repair
	case drift.NoDetection:
		return who + " will not " + repair + ", as drift detection is off by default"
	case drift.Warns:
		return who + " will not " + repair + ", as its drift detection only warns"
	case drift.Exempt:
		return who + " will not " + repair + ", as an annotation exempts the object"
	case drift.Absent:
		return who + " is not in the cluster, so it will not " + repair
	}
	return "no GitOps tool is known to " + repair
}

func tellChanged(f *drift.Finding) (t toldDrift) {
	s := &f.Source
	t.consequence = "differs from " + choose(s.Release == "", "Git", "Helm release "+s.Release) + " in " + counted(len(f.Fields), "field")
	t.tables, t.general = []table{fieldTable(f.Fields)}, "each differs from Git"
	unnoticed := slices.DeleteFunc(slices.Clone(f.Fields), func(d fields.Difference) bool { return s.Notices(&d) })
	t.why = policyWords(s, "revert it")
	switch {
	case s.Policy == drift.ByHand || len(unnoticed) == 0:
	case len(unnoticed) == len(f.Fields):
		t.why = deployerWords(s.Deployer) + choose(s.Status == "", "", " says "+s.Status+" and") + " will not revert it, as it compares only the fields that Git has"
	default:
		t.why = policyWords(s, "revert the change") + ", and takes no notice of what was added"
	}
	t.mend = "commit what is wanted, or put Git's version back"
	if slices.ContainsFunc(f.Fields, func(d fields.Difference) bool { return d.Unknown }) {
		t.mend = "correct in Git the field that this kind does not have; for any other, " + t.mend
	}
	if len(unnoticed) > 0 {
		t.steps = []string{removal(f, unnoticed)}
	}
	if at := slices.IndexFunc(f.Fields, func(d fields.Difference) bool { return d.Shrinks }); at >= 0 {
		t.why, t.mend = "no volume can shrink, so the API server refuses Git's version", "commit the size that it has, "+f.Fields[at].Live
	} else if len(unnoticed) < len(f.Fields) {
		t.steps = append(t.steps, reapply(f)...)
	}
	return t
}

func tellGone(f *drift.Finding) (t toldDrift) {
	t.consequence, t.why = "is not in the cluster", policyWords(&f.Source, "make it again")
	switch {
	case f.Unserved:
		t.why = "the cluster serves no such kind"
	case f.Source.Policy == drift.Reverts:
		t.why = deployerWords(f.Source.Deployer) + " should have made it, so see whether applying it fails"
	}
	t.general, t.steps = "each is defined, and not in the cluster; "+t.why, reapply(f)
	t.mend = choose(f.Unserved, "install its CustomResourceDefinition and apply it", "apply it again") + ", or remove it from " + choose(f.Source.Release == "", "Git", "the release")
	return t
}

func tellStray(f *drift.Finding) (t toldDrift) {
	s := f.Stray
	t.consequence, t.mend = "comes from no source", "commit its manifest, or delete it if it is not wanted"
	t.steps = []string{kubectl("get", qualified(f.Group, f.Kind), f.Namespace, f.Name, "-o yaml")}
	origin := ""
	switch {
	case s.Gone:
		origin = deployerWords(s.Deployer) + " applied it, and is gone"
	case s.Deployer.Name != "":
		origin, t.mend = deployerWords(s.Deployer)+" no longer has it, and has not pruned it", "delete it if it is not wanted, or else commit it again"
		if f.Is(object.Namespaces, object.Claims, object.Volumes) || f.Kind == "CustomResourceDefinition" {
			t.mend += "; deleting it destroys what it holds"
		} else {
			t.steps = []string{kubectl("delete", qualified(f.Group, f.Kind), f.Namespace, f.Name)}
		}
	case s.Release.Name != "":
		origin, t.mend = "Helm release "+s.Release.Namespace+"/"+s.Release.Name+" was installed by hand", "commit the chart with the release's values, or uninstall it"
		if s.ChartInGit {
			origin, t.mend = "Helm release "+s.Release.Namespace+"/"+s.Release.Name+" has it, and its chart in Git does not", "give --values the release's values, or upgrade it from the chart"
		}
		t.steps = []string{"helm get values " + shellWord(s.Release.Name) + " -n " + shellWord(s.Release.Namespace)}
	}
	t.why = cmp.Or(origin, "it is part of "+s.Application+choose(s.Maker == "", "", ", and was made by "+s.Maker))
	t.general = s.Application + " comes from no source" + choose(origin == "", "", ": "+origin)
	return t
}

func tellDead(f *drift.Finding) (t toldDrift) {
	t.consequence, t.general = "is applied by nothing", "nothing applies these paths"
	t.why = choose(f.Dead.Objects == 0, "", "it holds "+counted(f.Dead.Objects, "object")+", and ") + "no Application, Kustomization or kustomization reaches it"
	t.mend = choose(f.Dead.Listing == "", "point an Application or a Kustomization at it", "list it in "+f.Dead.Listing) + ", or delete it"
	t.steps = []string{"git rm -r -- " + shellWord(f.Dead.Path)}
	return t
}
